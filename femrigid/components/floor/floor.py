"""A level floor: the seabed, or the ground."""

from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid._checks import Checked
from femrigid._numba.structs import aligned
from femrigid.components.base import Component
from femrigid.components.bodies.bodies import RigidBody
from femrigid.components.bodies.points import PointMass
from femrigid.components.contact.build import Meeting
from femrigid.components.contact.colliders import Rigid, carried_mass, party
from femrigid.components.contact.contact import Contact
from femrigid.components.contact.friction import MODES
from femrigid.components.contact.penalty import pull, spring
from femrigid.components.context import Scene
from femrigid.components.floor.kernels import CHECKED_FLOOR, FIRM_FLOOR, FLOOR, FloorBatch
from femrigid.components.lines.lines import Line, LineParts
from femrigid.components.model import Model
from femrigid.engine.builder import Site
from femrigid.engine.frames import Frames
from femrigid.engine.system import Element
from femrigid.errors import ModelError

# By default, a line's own weight presses it in by this share of its size.
_SINK = 1e-3
_POINT_SIZE = 0.05  # m, for a point mass without a radius
_POINT_THICKNESS = 0.005  # m


class Floor(Component):
    """A level plane that carries every line, point mass and body. It never pulls.

    A line's node is pushed once its centre is under the floor, so an anchor may lie at `height`.
    A point mass stays its `radius` above. A body rests on its mesh, or without one on its centre
    of mass; the result `overlap`, m, is the deepest that any body presses in.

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
        rows = [self._under_line(scene, *line) for line in scene.all(Line)]
        for point, _ in scene.all(PointMass):
            # A bare joint between lines is carried by their ends.
            if point.mass or point.radius:
                mass = carried_mass(scene, point) or 1.0
                rows.append(self._under_point(scene, point, mass, point.radius))
        bodies = [body for body, _ in scene.all(RigidBody)]
        rows += [self._under_point(scene, b, b.mass, 0.0) for b in bodies if b.mesh is None]
        for element in FLOOR, FIRM_FLOOR, CHECKED_FLOOR:
            if group := [row[1:] for row in rows if row[0] is element]:
                self._carry(scene, element, *map(np.concatenate, zip(*group, strict=True)))
        meetings = [self._under_body(scene, body) for body in bodies if body.mesh is not None]

        def read(frames: Frames) -> dict[str, np.ndarray]:
            overlaps = [meeting.read(frames)["overlap"] for meeting in meetings]
            return {"overlap": np.max(overlaps, axis=0)} if overlaps else {}

        scene.report(self, "floor", read, height=self.height)

    def _under_body(self, scene: Scene, body: RigidBody) -> Meeting:
        level = (0, 0, self.height - scene.layout.reference[0, 2])
        ground = Rigid(scene.label(self), None, int(scene.layout.points([level], free=False)[0]))
        return Meeting(scene, self, party(scene, body), ground, self.friction)

    def _carry(
        self, scene: Scene, element: Element, nodes: Any, parameters: Any, rests: Any, overlaps: Any
    ) -> None:
        mode = MODES[scene.regime]
        batch = FloorBatch(friction=self.friction * bool(mode), mode=mode, began=scene.time)
        batch.overlaps, batch.grips = overlaps, aligned(len(nodes), 3, 4)
        scene.layout.add(element, nodes[:, None], parameters, rests, batch=batch)

    def _under_line(self, scene: Scene, line: Line, parts: LineParts) -> tuple[Any, ...]:
        cable, nodes = line.cable, parts.nodes
        if not cable.diameter and (self.stiffness or self.damping):
            raise ModelError(
                f"{scene.label(self)}: its stiffness and damping act on a line's diameter, but "
                f"that of {scene.label(line)} is 0. Give the cable one, or leave both out."
            )
        size = max(cable.diameter, parts.rest / 10)
        stiffness = cable.mass_per_length * pull(scene) / (_SINK * size)
        if self.stiffness is not None:
            stiffness = self.stiffness * cable.diameter
        damping = 2 * np.sqrt(stiffness * cable.mass_per_length)
        if self.damping is not None:
            damping = self.damping * cable.diameter
        element = FLOOR
        law: tuple[float, ...] = stiffness, damping
        if self.stiffness is None and self.damping is None and _in_contact(scene, line):
            element, law = CHECKED_FLOOR, spring(scene, cable.mass_per_length, cable.diameter)
        none = scene.layout.signal_rows([0.0])
        rests = np.column_stack([np.append(none, parts.rests), np.append(parts.rests, none)])
        heights = scene.layout.run_of(nodes[0]).q[:, 2]
        overlaps = self._overlaps(scene, line, heights, size) * (self.stiffness is None)
        return element, nodes, np.tile((self.height, *law), (len(nodes), 1)), rests, overlaps

    def _under_point(
        self, scene: Scene, item: Component, mass: float, radius: float
    ) -> tuple[Any, ...]:
        node = scene.parts(item).point
        parameters = np.array([(self.height + radius, *spring(scene, mass, _POINT_THICKNESS))])
        lowest = scene.motion(scene.layout.sites.get(node, Site(node)))[:1, 2] - radius
        overlaps = self._overlaps(scene, item, lowest, max(2 * radius, _POINT_SIZE))
        rests = scene.layout.signal_rows([1.0]).repeat(2)
        return FIRM_FLOOR, [node], parameters, [rests], overlaps

    def _overlaps(self, scene: Scene, item: Component, heights: np.ndarray, size: float) -> Any:
        """How far these local heights start under the floor, where that is to be eased out."""
        depths = np.maximum(self.height - scene.layout.reference[0, 2] - heights, 0.0)
        if scene.regime != "motion" or (self in scene.records and item in scene.records):
            return 0.0 * depths
        if depths.max() > size / 2 and (self.stiffness is None or not isinstance(item, Line)):
            raise ModelError(
                f"{scene.label(item)} starts {depths.max():g} m deep in {scene.label(self)}. "
                "Raise it, or lower the floor."
            )
        return depths


def _in_contact(scene: Scene, line: Line) -> bool:
    return any(isinstance(item, Contact) and line in (item.a, item.b) for item in scene.model)
