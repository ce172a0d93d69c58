"""Points and bodies that ride on a body, and have names and results of their own."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from femrigid import _checks as checks
from femrigid.components.bodies.bodies import Body, BodyPoint
from femrigid.components.bodies.points import PointMass
from femrigid.components.context import Scene
from femrigid.components.lines.lines import Line
from femrigid.engine.builder import Site
from femrigid.engine.frames import Frames
from femrigid.spatial import quaternion_product, rotation_matrix


class MountedPoint(PointMass):
    """A point on a body, which adds its mass and its loads in water to the body's.

    Its results are `position`, `velocity`, and `force`: the pull of the lines that end on it.
    """

    def __init__(self, at: BodyPoint, mass: float, position: ArrayLike, **options: Any) -> None:
        super().__init__(mass, position, **options)
        self.at = at

    def _expand(self, scene: Scene) -> Site:
        own = super()._expand(scene)
        scene.layout.attach(own.point, scene.site(self.at))
        name = scene.model._names[self]
        report = scene.reports[name]
        lines = [part for part in scene.model if isinstance(part, Line)]
        ends = [(line, 0) for line in lines if line.start is self]
        ends += [(line, -1) for line in lines if line.end is self]

        def read(frames: Frames) -> dict[str, np.ndarray]:
            nodes = [scene.parts(line).nodes[index] for line, index in ends]
            return {**report.read(frames), "force": frames.force[:, nodes, :3].sum(axis=1)}

        scene.reports[name] = replace(report, read=read)
        return own

    def _described(self, scene: Scene) -> np.ndarray:
        return self.at._described(scene)


class MountedBody(Body):
    """A massless body that is fixed to `carrier`, with its pose given in the carrier's frame.

    It shares the carrier's nodes. So joints see the carrier's axes, while `point` and the results
    use its own.
    """

    def __init__(
        self, carrier: Body, position: ArrayLike, orientation: np.ndarray, name: str
    ) -> None:
        super().__init__(name)
        self.origin, self.orientation, self.mesh = carrier.point(position), orientation, None

    def point(self, where: ArrayLike | str = (0, 0, 0)) -> BodyPoint:
        offset = checks.vector(where, f"{self.label}: point")
        return BodyPoint(self, rotation_matrix(self.orientation) @ offset)

    def _expand(self, scene: Scene) -> Site:
        origin = scene.site(self.origin)
        node = scene.layout.follower(origin)

        def read(frames: Frames) -> dict[str, np.ndarray]:
            return {
                "position": frames.position(node),
                "velocity": frames.velocity(node),
                "orientation": quaternion_product(frames.q[:, origin.rotation], self.orientation),
                "angular_velocity": frames.v[:, origin.rotation, :3],
                "center_of_mass": frames.position(node),
            }

        scene.report(self, "body", read)
        return origin

    def _pose(self, scene: Scene) -> tuple[np.ndarray, np.ndarray]:
        return self.origin._described(scene), self.origin._owner._pose(scene)[1]
