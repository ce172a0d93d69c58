"""Points that move: by their own mass, or by a signal."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from femrigid import _checks as checks
from femrigid._checks import Checked
from femrigid._pickles import public
from femrigid.components.base import Attachment, Component
from femrigid.components.bodies.kernels import DRIVEN_POINT, MASS
from femrigid.components.capabilities import Collider, Mass, Volume
from femrigid.components.context import BuildContext
from femrigid.components.report import Getter
from femrigid.components.signals.signals import Signal, is_input, vector_signal
from femrigid.engine.builder import Site
from femrigid.results import fields

_FIELDS = {
    "position": fields.POSITION,
    "velocity": fields.VELOCITY,
    "force": fields.FORCE,
    "radius": fields.LENGTH,
    "first_position": fields.POSITION,
}


@public
class PointMass(Component, Attachment):
    """A particle. Its results are `position` in m and `velocity` in m/s.

    Parameters
    ----------
    mass : kg. It may be zero where a line ends on the point.
    position : (3,), m, world axes.
    velocity : (3,), m/s, world axes.
    volume : m³ of water that it displaces.
    drag_area : m², Cd·A.
    added_mass_coefficient : added mass over the displaced mass.
    radius : m. How far its centre stays from a floor. It passes through the water's surface as a
        sphere of this radius, or by default as one of its volume.
    """

    _load_order = 1
    _starts_from = "point"
    mass = Checked(checks.non_negative)
    position = Checked(checks.vector)
    velocity = Checked(checks.vector)
    volume = Checked(checks.non_negative)
    drag_area = Checked(checks.non_negative)
    added_mass_coefficient = Checked(checks.non_negative)
    radius = Checked(checks.non_negative)

    def __init__(
        self,
        mass: float,
        position: ArrayLike,
        velocity: ArrayLike = (0, 0, 0),
        *,
        volume: float = 0,
        drag_area: float = 0,
        added_mass_coefficient: float = 0,
        radius: float = 0,
        name: str | None = None,
    ) -> None:
        super().__init__(name)
        self.mass, self.position, self.velocity = mass, position, velocity
        self.volume, self.drag_area, self.radius = volume, drag_area, radius
        self.added_mass_coefficient = added_mass_coefficient

    def _build(self, context: BuildContext) -> Site:
        position = context.local(context.start(self, "position", self.position))
        velocity = context.local_velocity(context.start(self, "velocity", self.velocity))
        node = int(context.builder.points([position], velocity)[0])
        context.builder.add(MASS, [node], [self.mass])
        site = Site(node)
        volume = Volume(site, self.volume, self.radius, self.drag_area, self.added_mass_coefficient)
        context.declare(self, Mass(node, self.mass), volume, Collider(site, self.radius))
        context.report(self, "point", _motion(node), _FIELDS, radius=self.radius)
        return site

    def _cannot_touch(self) -> str | None:
        return None if self.radius else "Its radius is 0. Give it one."

    def _site(self, context: BuildContext) -> Site:
        return context.parts(self)

    def _described(self, context: BuildContext) -> np.ndarray:
        return self.position


@public
class DrivenPoint(Component, Attachment):
    """A point that follows `position`, a vector signal in m and world axes.

    Its results are `position`, `velocity`, and `force`: all that pulls on it, in N.
    """

    _massless = True
    position = Checked(vector_signal)

    def __init__(self, position: Any, *, name: str | None = None) -> None:
        super().__init__(name)
        self.position = position

    def _build(self, context: BuildContext) -> Site:
        node = driven_node(context, self)
        context.report(
            self,
            "point",
            {**_motion(node), "force": lambda frames: frames.force[:, node, :3]},
            _FIELDS,
            **first_inputs(context, self, "position"),
        )
        return Site(node)

    def _site(self, context: BuildContext) -> Site:
        return context.parts(self)

    def _described(self, context: BuildContext) -> np.ndarray:
        return first_value(context, self, "position")

    def _motions(self, record: Any) -> list[tuple[Signal, float, bool]]:
        return [(*pair, False) for pair in zip(self.position, record.position, strict=True)]


def first_value(context: BuildContext, driven: Any, name: str) -> np.ndarray:
    """A component's vector signal at t = 0. What an `Input` was then, only the state knows."""
    signals = getattr(driven, name)
    values = context.sample(signals, name, 0.0)[0]
    kept = getattr(context.records.get(driven), f"first_{name}", values)
    return np.where(list(map(is_input, signals)), kept, values)


def first_inputs(context: BuildContext, driven: Any, *names: str) -> dict[str, Any]:
    """The constants for its results from which `first_value` reads after a restart."""
    steered = (name for name in names if any(map(is_input, getattr(driven, name))))
    return {f"first_{name}": first_value(context, driven, name) for name in steered}


def driven_node(context: BuildContext, driven: Any) -> int:
    """Add a prescribed point that follows a component's `position`."""
    signals: tuple[Signal, ...] = driven.position
    position, velocity = context.sample(signals, "position")
    if not np.isfinite(velocity).all():
        what = f"{context.builder.owner}: the rate of its position at t = {context.time:g} s"
        raise checks.refuse(what, velocity, "Give a signal that starts at a finite speed.")
    last: Any = getattr(context.records.get(driven), "position", position)
    if (jump := abs(last - position) * list(map(is_input, signals))).max() > 1e-9 * abs(last).max():
        checks.warn(
            f"{context.builder.owner} jumps by {np.linalg.norm(jump):g} m at the start, because "
            "its Input is not where the starting state has it. Set the Input's value first."
        )
    nodes = context.builder.points(
        [context.local(position)], context.local_velocity(velocity), free=False
    )
    context.builder.add(
        DRIVEN_POINT, nodes, signals=context.signals(signals, "position", moves=True)
    )
    return int(nodes[0])


def _motion(node: int) -> dict[str, Getter]:
    return {"position": lambda x: x.position(node), "velocity": lambda x: x.velocity(node)}
