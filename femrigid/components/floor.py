"""A level floor: the seabed, or the ground."""

from typing import Any

import numpy as np

from femrigid.components import checks
from femrigid.components.base import Component
from femrigid.components.checks import Checked
from femrigid.components.lines import Line, LineParts
from femrigid.components.model import Field, Model
from femrigid.components.points import PointMass
from femrigid.components.scene import Scene
from femrigid.elements.floor import FLOOR, FloorBatch
from femrigid.elements.friction import MODES
from femrigid.engine.structs import aligned
from femrigid.errors import ModelError

# By default, a thing's own weight presses it in by this share of its size.
_SINK = 1e-3
_POINT_SIZE = 0.05  # m, for a point mass without a radius


class Floor(Component):
    """A level plane that carries every line, point mass and body. It never pulls.

    A line's node is pushed once its centre is under the floor, so an anchor may lie at `height`.
    A point mass stays its `radius` above.

    Parameters
    ----------
    height : m, along the world's z.
    friction : Coulomb's coefficient, for sticking and sliding alike.
    stiffness : Pa/m, on a line's diameter × length. By default, each line's own weight presses it
        in by a thousandth of its diameter, or of a tenth of a segment if that is more.
    damping : Pa·s/m, on the same area; critical by default.
    """

    _stage = 0
    height = Checked(checks.number)
    friction = Checked(checks.non_negative)
    stiffness = Checked(checks.optional(checks.positive))
    damping = Checked(checks.optional(checks.non_negative))

    def __init__(
        self,
        height: float,
        *,
        friction: float = 0,
        stiffness: float | None = None,
        damping: float | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(name)
        self.height, self.friction = height, friction
        self.stiffness, self.damping = stiffness, damping

    def _join(self, model: Model) -> None:
        if other := next((part for part in model if isinstance(part, Floor)), None):
            raise ModelError(
                f"{self.label}: the model already has {other.label}, at {other.height:g} m. "
                "Change that one, or add an Obstacle."
            )

    def _expand(self, scene: Scene) -> None:
        scene.floor = self.height
        scene.report(self, "floor", height=self.height)
        lines = [self._under_line(scene, *line) for line in scene.all(Line)]
        # A bare joint between lines is carried by their ends.
        points = [
            self._under_point(scene, point, site.point)
            for point, site in scene.all(PointMass)
            if point.mass or point.radius
        ]
        for group in lines, points:
            if group:
                self._carry(scene, *map(np.concatenate, zip(*group, strict=True)))

    def _carry(
        self, scene: Scene, nodes: np.ndarray, parameters: Any, rests: Any, overlaps: np.ndarray
    ) -> None:
        mode = MODES[scene.regime]
        batch = FloorBatch(friction=self.friction * bool(mode), mode=mode, began=scene.time)
        batch.overlaps, batch.grips = overlaps, aligned(len(nodes), 3, 4)
        scene.layout.add(FLOOR, nodes[:, None], parameters, rests, batch=batch)

    def _under_line(self, scene: Scene, line: Line, parts: LineParts) -> tuple[np.ndarray, ...]:
        cable, nodes = line.cable, parts.nodes
        if not cable.diameter and (self.stiffness or self.damping):
            raise ModelError(
                f"{scene.label(self)}: its stiffness and damping act on a line's diameter, but "
                f"that of {scene.label(line)} is 0. Give the cable one, or leave both out."
            )
        size = max(cable.diameter, parts.rest / 10)
        stiffness = cable.mass_per_length * _pull(scene) / (_SINK * size)
        if self.stiffness is not None:
            stiffness = self.stiffness * cable.diameter
        damping = 2 * np.sqrt(stiffness * cable.mass_per_length)
        if self.damping is not None:
            damping = self.damping * cable.diameter
        none = scene.layout.signal_rows([0.0])
        rests = np.column_stack([np.append(none, parts.rests), np.append(parts.rests, none)])
        heights = scene.layout.run_of(nodes[0]).q[:, 2]
        overlaps = self._overlaps(scene, line, heights, size) * (self.stiffness is None)
        return nodes, np.tile((self.height, stiffness, damping), (len(nodes), 1)), rests, overlaps

    def _under_point(self, scene: Scene, point: PointMass, node: int) -> tuple[Any, ...]:
        mass = point.mass + sum(
            line.cable.mass_per_length * parts.rest / 2
            for line, parts in scene.all(Line)
            if point in (line.start, line.end)
        )
        size = max(2 * point.radius, _POINT_SIZE)
        stiffness = mass * _pull(scene) / (_SINK * size)
        parameters = self.height + point.radius, stiffness, 2 * np.sqrt(stiffness * mass)
        lowest = scene.motion(scene.site(point))[:1, 2] - point.radius
        rests = scene.layout.signal_rows([1.0]).repeat(2)
        return [node], [parameters], [rests], self._overlaps(scene, point, lowest, size)

    def _overlaps(self, scene: Scene, item: Component, heights: np.ndarray, size: float) -> Any:
        """How far these local heights start under the floor, where that is to be eased out."""
        depths = np.maximum(self.height - scene.layout.reference[0, 2] - heights, 0.0)
        if scene.regime != "motion" or (self in scene.records and item in scene.records):
            return 0.0 * depths
        if depths.max() > size / 2 and (self.stiffness is None or isinstance(item, PointMass)):
            raise ModelError(
                f"{scene.label(item)} starts {depths.max():g} m deep in {scene.label(self)}. "
                "Raise it, or lower the floor."
            )
        return depths


def _pull(scene: Scene) -> float:
    """The acceleration that default stiffnesses are made for, in m/s²: the Earth's at least."""
    gravity = scene.model.gravity
    return max(9.81, 0.0 if isinstance(gravity, Field) else float(np.linalg.norm(gravity)))
