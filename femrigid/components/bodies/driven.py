"""The nodes of a `DrivenBody`, which follow its signals or the waves."""

from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid.components.bodies.kernels import DRIVEN_POINT, DRIVEN_ROTATION
from femrigid.components.bodies.points import driven_node
from femrigid.components.bodies.rao import Rao
from femrigid.components.context import BuildContext
from femrigid.engine.builder import Site
from femrigid.engine.system import Batch
from femrigid.errors import ModelError
from femrigid.spatial import exponential_map, quaternion_product, rotation_matrix

_JUMP = 1e-6  # m or rad


def motion_table(value: Any, what: str) -> Rao:
    checks.instance(Rao, "a Rao, such as the motion that load_hydro finds in a .4 file")(
        value, what
    )
    if (count := value._count(what)) != 1:
        raise ModelError(f"{what} has the modes of {count} bodies. Make a Rao of one body's six.")
    return value


def level_point(value: Any, what: str) -> tuple[float, ...]:
    return tuple(checks.array(value, what, (2,), "Give x and y, two finite numbers.").tolist())


def euler_turn(angles: np.ndarray, rates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The quaternion and the angular velocity after turns about x, then y, then z."""
    orientation, spin = np.array([1.0, 0, 0, 0]), np.zeros(3)
    for turn, rate in zip(exponential_map(np.diag(angles)), np.diag(rates), strict=True):
        orientation, spin = (
            quaternion_product(turn, orientation),
            rotation_matrix(turn) @ spin + rate,
        )
    return orientation, spin


def driven_site(context: BuildContext, body: Any) -> Site:
    """Add the point and the rotation."""
    if body.rao is not None and (site := _in_waves(context, body)):
        return site
    point, builder = driven_node(context, body), context.builder
    rotation = builder.rotation(*euler_turn(*context.sample(body.angles, "angles")), free=False)
    signals = context.signals(body.angles, "angles", moves=True)
    builder.add(DRIVEN_ROTATION, [rotation], signals=signals)
    return Site(point, rotation)


def _in_waves(context: BuildContext, body: Any) -> Site | None:
    """None where there are no waves."""
    builder, mean = context.builder, (*body.position, *body.angles)
    if not all(isinstance(value, float) for value in mean):
        raise ModelError(
            f"{builder.owner} moves by a Rao about one place, but its position or its angles are "
            "signals. Give numbers."
        )
    water = next((part for part in context.model if getattr(part, "_is_water", False)), None)
    if water is None:
        checks.warn(f"{builder.owner} stands still, because the model has no Water with waves.")
        return None
    if not (found := water._response(context, lambda waves: _transfer(context, body, waves), mean)):
        return None
    rows, start = found
    (point,) = builder.points([context.local(start[0, :3])], start[1, :3], free=False)
    orientation, spin = euler_turn(*start[:, 3:])
    rotation = builder.rotation(orientation, spin, free=False)
    # A batch that other bodies share might run before the waves are summed.
    builder.add(DRIVEN_POINT, [point], signals=rows[:3], batch=Batch())
    builder.add(DRIVEN_ROTATION, [rotation], signals=rows[3:], batch=Batch())
    _note_jump(context, body, start[0, :3], orientation)
    return Site(int(point), rotation)


def _transfer(context: BuildContext, body: Any, waves: np.ndarray) -> np.ndarray:
    """`(waves, 6)`: position in world axes and angles, for a phase at the world's origin."""
    what, heading = f"{context.builder.owner}: rao", body.angles[2]
    rao, (amplitude, kx, ky, omega, _) = motion_table(body.rao, what), waves.T
    remedy = "Give more headings, or load them with mirror=True."
    values = rao._at(omega, np.arctan2(ky, kx) - heading, what, remedy).astype(complex)
    rao._note_short_waves(amplitude, omega, what)
    axes = rotation_matrix(exponential_map((0, 0, heading)))
    values[:, :3] = values[:, :3] @ axes.T
    x, y, _ = body.position + axes[:, :2] @ body.phase_origin
    return values * np.exp(1j * (kx * x + ky * y))[:, None]


def _note_jump(context: BuildContext, body: Any, place: np.ndarray, turn: np.ndarray) -> None:
    """What hangs from it would be jolted."""
    if (record := context.records.get(body)) is None or not context._massive:
        return
    shift = np.linalg.norm(place - record.position)
    angle = 2 * min(np.linalg.norm(turn + sign * record.orientation) for sign in (-1, 1))
    if max(shift, angle) > _JUMP * (1 + 1e-3 * abs(place).max()):
        checks.warn(
            f"{context.builder.owner} jumps by {shift:.3g} m and {np.degrees(angle):.3g}° at the "
            "start, to where the waves have it. From an equilibrium, give the waves a ramp."
        )
