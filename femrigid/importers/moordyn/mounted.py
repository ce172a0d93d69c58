"""Points and bodies that are mounted on a body, and have names and results of their own."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from femrigid import _checks as checks
from femrigid.components.bodies.bodies import BODY_FIELDS, Body, BodyPoint
from femrigid.components.bodies.points import PointMass
from femrigid.components.context import BuildContext
from femrigid.components.lines.lines import Line
from femrigid.components.lines.release import Release
from femrigid.engine.builder import Site
from femrigid.engine.frames import Frames
from femrigid.results.fields import FORCE
from femrigid.spatial import quaternion_product, rotation_matrix


class MountedPoint(PointMass):
    """A point on a body, which adds its mass and its loads in water to the body's.

    Its results are `position`, `velocity`, and `force`: the pull of the lines that end on it.
    """

    at: BodyPoint

    def __init__(self, at: BodyPoint, mass: float, position: ArrayLike, **options: Any) -> None:
        super().__init__(mass, position, **options)
        self.at = at

    def _build(self, context: BuildContext) -> Site:
        own = super()._build(context)
        context.builder.attach(own.point, context.site(self.at))
        lines = [part for part in context.model if isinstance(part, Line)]
        ends = [(line, 0) for line in lines if line.start is self]
        ends += [(line, -1) for line in lines if line.end is self]
        names = context.model._names
        releases = [names[x] for x in context.model if isinstance(x, Release) and x.at is self]

        def force(frames: Frames) -> np.ndarray:
            nodes = [context.parts(line).nodes[index] for line, index in ends]
            held = sum(context.reports[name].read(frames)["force"] for name in releases)
            return frames.force[:, nodes, :3].sum(axis=1) + held

        context.add_fields(self, {"force": force}, {"force": FORCE})
        return own

    def _described(self, context: BuildContext) -> np.ndarray:
        return self.at._described(context)


class MountedBody(Body):
    """A massless body that is fixed to `carrier`, with its pose given in the carrier's frame.

    It shares the carrier's nodes. So joints see the carrier's axes, while `point` and the results
    use its own.
    """

    origin: BodyPoint
    orientation: np.ndarray

    def __init__(
        self, carrier: Body, position: ArrayLike, orientation: np.ndarray, name: str
    ) -> None:
        super().__init__(name)
        self.origin, self.orientation, self.mesh = carrier.point(position), orientation, None

    def point(self, where: ArrayLike | str = (0, 0, 0)) -> BodyPoint:
        offset = checks.vector(where, f"{self.label}: point")
        return BodyPoint(self, rotation_matrix(self.orientation) @ offset)

    def _build(self, context: BuildContext) -> Site:
        origin = context.site(self.origin)
        node = context.builder.dependent(origin)

        def read(frames: Frames) -> dict[str, np.ndarray]:
            return {
                "position": frames.position(node),
                "velocity": frames.velocity(node),
                "orientation": quaternion_product(frames.q[:, origin.rotation], self.orientation),
                "angular_velocity": frames.v[:, origin.rotation, :3],
                "center_of_mass": frames.position(node),
            }

        context.report(self, "body", read, BODY_FIELDS)
        return origin

    def _pose(self, context: BuildContext) -> tuple[np.ndarray, np.ndarray]:
        return self.origin._described(context), self.origin._owner._pose(context)[1]
