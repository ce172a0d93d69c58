"""From a solid's reduced basis to the nodes and batches of a flexible body."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid._numba.structs import aligned
from femrigid.components.context import BuildContext
from femrigid.components.flexible.kernels import COUPLING, MODE, SHIFT, SPARE_ROWS, TURN, Coupling
from femrigid.components.flexible.ties import interface_motion, tie_values
from femrigid.engine.builder import Site
from femrigid.engine.frames import Frames
from femrigid.errors import ModelError
from femrigid.fem.basis import Basis
from femrigid.fem.faces import Patch
from femrigid.fem.solid import Solid, products
from femrigid.results.fields import FieldInfo

_LARGEST_TURN = 0.2  # rad of an interface from the frame, beyond which the basis cannot be trusted
# Error control follows the modes by their strain energy, as it does a line by its tension. Their
# motion only says how little is worth following: it is judged by this many times the body's size.
_MODAL_SCALE = 50.0
_FIELDS = {
    "amplitudes": FieldInfo("m", restart=True),
    "amplitude_rates": FieldInfo("m/s", restart=True),
    "frequencies": FieldInfo("Hz"),
    "shapes": FieldInfo(internal=True),
    "points": FieldInfo("m", "xyz", internal=True),
    "vertex_nodes": FieldInfo(internal=True),
    "tets": FieldInfo(internal=True),
    "material": FieldInfo("Pa", internal=True),
}


def add_flexibility(
    context: BuildContext,
    body: Any,
    frame: Site,
    solid: Solid,
    basis: Basis,
    patches: Sequence[Patch],
) -> list[Site]:
    """Let a built rigid body deform. Returns the site at the centre of each patch."""
    builder, count = context.builder, len(basis.squares)
    size = builder.range_of(frame.point).size
    q, v = _starting_amplitudes(context, body, solid, basis)
    nodes = _add_modes(context, body, basis, q, v, size)
    masses, taken = _tie_masses(basis.linear[2:], body.mass)
    motions = tie_values(basis.linear[2:], basis.quadratic[2:], q, v)
    sites, multipliers = [], []
    for k, patch in enumerate(patches):
        place = patch.centre - body.center_of_mass
        sites.append(site := _add_site(context, frame, place, motions[2 * k : 2 * k + 2], size))
        multipliers += [*builder.multipliers(2, redundant=False)]
        builder.add(SHIFT, [*frame[:2], site.point, multipliers[-2]], [*place, masses[2 * k]])
        builder.add(TURN, [frame.rotation, site.rotation, multipliers[-1]], [masses[2 * k + 1]])
    if _are_dependent(basis.linear[2:]):
        for site in sites:
            builder.closes_loop(frame.point, site.point)
    builder.add(COUPLING, [frame.rotation, *nodes, *multipliers], batch=_coupling(basis, taken))

    def read(frames: Frames) -> dict[str, np.ndarray]:
        own = (x[:, nodes, :3].reshape(len(x), -1)[:, :count] for x in (frames.q, frames.v))
        return dict(zip(("amplitudes", "amplitude_rates"), own, strict=True))

    context.add_fields(
        body,
        read,
        _FIELDS,
        frequencies=np.sqrt(basis.squares) / (2 * np.pi),
        vertices=solid.mesh.points[solid.skin[0]],
        triangles=solid.skin[1],
        vertex_nodes=solid.skin[0],
        shapes=basis.shapes,
        points=solid.mesh.points,
        tets=solid.mesh.tets,
        material=solid.material,
    )
    return sites


def _starting_amplitudes(
    context: BuildContext, body: Any, solid: Solid, basis: Basis
) -> np.ndarray:
    """(2, m): q and its rate. A state may come from another basis, as with other interfaces."""
    shapes = getattr(context.records.get(body), "shapes", None)
    if shapes is None:
        return np.zeros((2, len(basis.squares)))
    if shapes.shape[1:] != basis.shapes.shape[1:]:
        raise ModelError(
            f"{context.label(body)}: its mesh has {basis.shapes.shape[1]} nodes, and that of the "
            f"starting state has {shapes.shape[1]}. Start from a state with the same mesh."
        )
    like = np.zeros(len(shapes))
    motion = np.array([context.start(body, x, like) for x in ("amplitudes", "amplitude_rates")])
    if shapes is basis.shapes or np.array_equal(shapes, basis.shapes):
        return motion
    momenta = solid.inertial(np.moveaxis(np.tensordot(motion, shapes, 1), 0, 2))
    return products(momenta, np.moveaxis(basis.shapes, 0, 2)) / body.mass


def _add_modes(
    context: BuildContext, body: Any, basis: Basis, q: np.ndarray, v: np.ndarray, size: float
) -> np.ndarray:
    """Add consecutive nodes, with three amplitudes on each but the last."""
    builder, count = context.builder, len(q)
    scale = size * (_MODAL_SCALE if context.regime == "motion" else 1.0)
    whole = count // 3 * 3
    followed = min(whole, -(-basis.modes // 3) * 3)
    first = builder.count
    for start, end in (0, followed), (followed, whole), (whole, count):
        if width := min(3, end - start):
            motion = (x[start:end].reshape(-1, width) for x in (q, v))
            builder.coordinates(*motion, scale=scale)
            # The static fields ring far too fast to follow, and hardly move.
            builder.ranges[-1].controlled = end == followed
    index = np.arange(count)
    rows = np.column_stack(
        [
            np.eye(3)[index % 3],
            np.full(count, body.mass),
            np.sqrt(basis.squares),
            np.full(count, body.damping_ratio),
        ]
    )
    for part, monitored in (index[: basis.modes], ()), (index[basis.modes :], None):
        if len(part):
            builder.add(MODE, first + part[:, None] // 3, rows[part], monitored=monitored)
    return np.arange(first, builder.count)


def _tie_masses(gradients: np.ndarray, mass: float) -> tuple[np.ndarray, np.ndarray]:
    """The mass of each tie's relative motion, and the (m, m) modal mass that they take in all.

    Each has as much as it can, while at least half of every mode's is left.
    """
    squares = gradients.mT @ gradients
    shares = 1 / np.einsum("tii->t", squares)
    taken = np.tensordot(shares, squares, 1)
    gain = mass / 2 / max(1.0, np.linalg.eigvalsh(taken)[-1])
    return gain * shares, gain * taken


def _are_dependent(gradients: np.ndarray) -> bool:
    """Whether some motion of the interfaces fixes another, so that joints may be redundant."""
    rows = gradients.reshape(-1, gradients.shape[2])
    rows = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    return len(rows) > 0 and np.linalg.matrix_rank(rows, 1e-7) < len(rows)


def _add_site(
    context: BuildContext, frame: Site, place: np.ndarray, ties: np.ndarray, size: float
) -> Site:
    """Add an interface's nodes. `ties` (2, 2, 3) are its shift and turn, each with its rate."""
    builder = context.builder
    if not np.linalg.norm(ties[1, 0]) < 2:
        raise ModelError(f"{builder.owner}: its amplitudes in the starting state are too large.")
    (centre, velocity), (orientation, spin) = map(builder.start, frame[:2])
    motion = interface_motion((centre[:3], velocity[:3], orientation, spin[:3]), place, ties)
    (point,) = builder.points([motion[0]], motion[1], size=size)
    rotation = builder.rotation(*motion[2:])
    # They follow the frame and the amplitudes, whose own errors are controlled or not.
    for nodes in builder.ranges[-2:]:
        nodes.controlled = False
    return Site(int(point), rotation)


def _coupling(basis: Basis, taken: np.ndarray) -> Coupling:
    count, tables = len(basis.squares), 1 + len(basis.linear)
    size = -(-count // 3)
    # A column of a block is for one amplitude, and its lanes are the three numbers of a table.
    a, b = np.triu_indices(size)
    linear, quadratic = aligned(tables, 3 * size, 4), aligned(tables, len(a), 3, 3, 4)
    linear[1:, :count, :3] = basis.linear.mT
    padded = np.zeros((tables, 3, 3 * size, 3 * size))
    padded[0, :, :count, :count], padded[1:, :, :count, :count] = basis.coriolis.mT, basis.quadratic
    by_pair = padded.reshape(tables, 3, size, 3, size, 3).transpose(0, 2, 4, 5, 3, 1)
    quadratic[..., :3] = by_pair[:, a, b]
    masses = aligned(size, size, 3, 4)
    masses[..., :3] = (
        -np.pad(taken, (0, -count % 3)).reshape(size, 3, size, 3).transpose(0, 2, 3, 1)
    )
    return Coupling(
        size=size,
        linear=linear.reshape(-1, 3, 4),
        quadratic=quadratic.reshape(-1, 3, 4),
        masses=masses.reshape(-1, 3, 4),
        work=aligned((tables + SPARE_ROWS) * size, 3, 4),
        known=np.full((size, 4), np.nan),
        weights=aligned(tables, 4),
    )


def watch_turn(context: BuildContext, label: str, frame: int, rotation: int) -> None:
    """Warn once for each body, if an interface turns too far from its frame."""
    warned: set[int] = context.shared(watch_turn, set)

    def look(q: np.ndarray) -> bool:
        cosine = abs(np.vecdot(q[..., frame, :], q[..., rotation, :])).min(initial=1.0)
        if frame not in warned and (turn := 2 * np.arccos(cosine)) > _LARGEST_TURN:
            warned.add(frame)
            checks.warn(
                f"{label} turns {turn:.2g} rad from its body's mean axes, and beyond "
                f"{_LARGEST_TURN} rad the results lose accuracy. Split the body into several that "
                "are welded together, or use a Rod."
            )
        return False

    context.watchers.append(lambda frames, _: look(frames.q))
    context.at_rest.append(lambda assembled: look(assembled.system.q))
