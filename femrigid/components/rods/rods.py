"""A line that bends, twists and pushes, and an end of it that cannot turn."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from femrigid import _checks as checks
from femrigid._checks import Checked
from femrigid._pickles import public
from femrigid.components.base import Attachment, FixedPoint, attachment
from femrigid.components.bodies.bodies import BodyPoint
from femrigid.components.bodies.points import DrivenPoint
from femrigid.components.context import BuildContext
from femrigid.components.lines import shapes
from femrigid.components.lines.cable import Cable
from femrigid.components.lines.lines import Line
from femrigid.components.lines.parts import Feeder, LineParts
from femrigid.components.lines.sections import Division
from femrigid.components.rods.build import Held, RodBuild
from femrigid.components.rods.orientations import transported
from femrigid.engine.builder import Instances, Site
from femrigid.engine.system import UPRIGHT
from femrigid.errors import ModelError
from femrigid.spatial import cross


def _carrier(value: Any, what: str) -> Attachment:
    found = value if isinstance(value, Attachment) else attachment(value, what)
    if not isinstance(found, FixedPoint | DrivenPoint | BodyPoint):
        remedy = "It cannot take a moment. Give a fixed point, a DrivenPoint or body.point(...)."
        raise checks.refuse(what, value, remedy)
    return found


@public
class Clamp(Attachment):
    """An end of a `Rod` that cannot turn. A body that carries it feels the moment.

    Parameters
    ----------
    at : a fixed point, a `DrivenPoint`, or `body.point(...)`, with which it turns.
    direction : (3,), world axes at t = 0: the rod's tangent there, from its start toward its end.
        By default that of the starting shape.
    """

    _refusal = "Only an end of a Rod can be clamped. Give what the Clamp is at, or use a Rod."
    at = Checked(_carrier)
    direction = Checked(checks.optional(checks.direction))

    def __init__(self, at: Any, direction: ArrayLike | None = None) -> None:
        self.at, self.direction = at, direction

    def __repr__(self) -> str:
        return f"Clamp({self.at!r})"

    @property
    def _owner(self) -> Any:
        return getattr(self.at, "_owner", self.at)

    def _site(self, context: BuildContext) -> Site:
        return self.at._site(context)

    def _described(self, context: BuildContext) -> np.ndarray:
        return self.at._described(context)

    def _held(self, context: BuildContext, end: int) -> Held:
        if not isinstance(self.at, BodyPoint):
            return Held(end, UPRIGHT, np.array([1.0, 0, 0, 0]), self.direction)
        x, y, _ = self._owner._pose(context)[1].T
        return Held(end, context.site(self).rotation, transported(x[None], y)[0], self.direction)


def _end(value: Any, what: str) -> Attachment:
    if isinstance(value, Feeder):
        remedy = "A Winch cannot feed a Rod. Use a Tether with ei, or give the winch's mount."
        raise checks.refuse(what, value, remedy)
    return value if isinstance(value, Clamp) else attachment(value, what)


def _natural_curvature(value: Any, what: str) -> Any:
    if isinstance(value, str) and value == "path":
        return value
    return checks.array(value, what, (3,), "Give three finite numbers, in 1/m, or 'path'.")


@public
class Rod(Line):
    """A geometrically exact rod, with stretch, shear, bending about two axes, and torsion.

    A cross-section's x runs along the rod, its y is `normal` at the start, and z = x × y. These
    axes are carried along the starting shape without twist, and then turned by `twist`.

    Its results are those of a `Tether`; `tension` is negative in compression. With frames first, it
    also has `torque` (segments + 1,), N·m about x, positive under right-handed twist;
    `bending_moment` (segments + 1, 2), N·m about y and z; `orientations` (segments, 4), from a
    cross-section's axes to the world's, and their `angular_velocities` (segments, 3); and
    `start_torque` and `end_torque` (3,): its moment on that attachment, N·m about the end node, in
    world axes.

    Parameters
    ----------
    cable : a `Cable` with `ei` and `gj`, or sections as for a `Tether`.
    start, end : a `Clamp`, or any other attachment for a ball joint. Without `end` that end is
        free.
    length, segments, segment_length, path : as for a `Tether`. A curved shape is fitted to the
        length, so that it starts unstretched.
    sheaves : refused; only a `Tether` runs over them.
    normal : (3,), world axes at t = 0. It is needed with a pair `ei`, or a natural bend in numbers.
    twist : rad, right-handed, of the end against the start. It is spread evenly, and may be many
        turns.
    natural_curvature : (3,), 1/m about x, y and z: that of the unloaded rod. With "path", the
        starting shape is free of stress, but for `twist`.
    """

    start = Checked(_end)
    end = Checked(checks.optional(_end))
    normal = Checked(checks.optional(checks.direction))
    twist = Checked(checks.number)
    natural_curvature = Checked(_natural_curvature)

    def __init__(
        self,
        cable: Cable | Sequence[tuple[Any, ...]],
        start: Any,
        end: Any = None,
        *,
        length: float | None = None,
        segments: int | None = None,
        segment_length: float | None = None,
        path: ArrayLike | None = None,
        sheaves: Sequence[Any] = (),
        normal: ArrayLike | None = None,
        twist: float = 0,
        natural_curvature: ArrayLike | str = (0, 0, 0),
        name: str | None = None,
    ) -> None:
        self.name = name  # for the messages of the next line
        self.normal, self.twist, self.natural_curvature = normal, twist, natural_curvature
        sizes: Any = {"length": length, "segments": segments, "segment_length": segment_length}
        super().__init__(cable, start, end, **sizes, path=path, sheaves=sheaves, name=name)

    @property
    def _numeric(self) -> bool:
        return not isinstance(self.natural_curvature, str)

    def _check_cable(self, cable: Cable) -> None:
        for name in "ei", "gj":
            if not getattr(cable, name):
                remedy = f"Give the Cable its {name}, in N·m², or use a Tether."
                raise checks.refuse(f"{self.label}: its cable's {name}", 0, remedy)
        if kind := cable._special_law:
            raise ModelError(
                f"{self.label} cannot be made of {kind}. Give it one ea, or use a Tether."
            )
        curved = self._numeric and self.natural_curvature[1:].any()
        if self.normal is None and (curved or isinstance(cable.ei, tuple)):
            raise ModelError(
                f"{self.label}: "
                f"{'its natural_curvature bends it' if curved else 'its ei is a pair'}, so its "
                "cross-section needs axes. Give normal, the direction of their y at the start."
            )

    def _clamps(self, context: BuildContext) -> list[Held]:
        ends = (0, self.start), (-1, self.end)
        return [end._held(context, k) for k, end in ends if isinstance(end, Clamp)]

    def _fit(
        self, label: str, points: np.ndarray, length: float, drawn: float
    ) -> np.ndarray | None:
        # Chords cut the corners of a path, and a rod would push against that with all its EA.
        rests, gap = self._divide(length).rests, np.linalg.norm(points[-1] - points[0])
        fitted = None
        if drawn > gap * (1 + 1e-9) and self.end is None:
            fitted = shapes.unstretched(points, rests, drawn, free_end=True)
        elif min(drawn, length) > gap * (1 + 1e-9):
            # Moving single nodes would leave a kink at each end.
            scaled = shapes.bellied(points, rests)
            fitted = None if scaled is None else shapes.evened(scaled, rests)
        return super()._fit(label, points, length, drawn) if fitted is None else fitted

    def _begin(
        self, context: BuildContext, sites: list[Site]
    ) -> tuple[float, np.ndarray, np.ndarray]:
        length, points, velocities = super()._begin(context, sites)
        if self not in context.records and (clamps := self._clamps(context)):
            # It turns with what it is clamped to.
            spin = np.mean([context.builder.start(x.rotation)[1, :3] for x in clamps], axis=0)
            chord = shapes.between(
                points[0], points[-(self.end is not None)], self._divide(length).rests
            )
            velocities = velocities + cross(spin, points - chord)
        return length, points, velocities

    def _add_segments(
        self, context: BuildContext, nodes: np.ndarray, division: Division
    ) -> list[Instances]:
        return [self._builder(context, division).add_segments(nodes)]

    def _add_bending(self, context: BuildContext, parts: LineParts, division: Division) -> None:
        self._builder(context, division).add_bends(parts)

    def _builder(self, context: BuildContext, division: Division) -> RodBuild:
        return context.shared((Rod, self), lambda: RodBuild(context, self, division))
