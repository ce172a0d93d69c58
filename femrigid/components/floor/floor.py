"""A level floor: the seabed, or the ground."""

from collections import Counter
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from femrigid import _checks as checks
from femrigid._checks import Checked
from femrigid._numba.structs import aligned
from femrigid._pickles import public
from femrigid.components.base import Component
from femrigid.components.capabilities import Collider, Mass, Segments
from femrigid.components.contact.build import ContactPair
from femrigid.components.contact.colliders import (
    RigidCollider,
    carried_mass,
    is_solid,
    rigid_collider,
)
from femrigid.components.contact.contact import Contact
from femrigid.components.contact.friction import MODES
from femrigid.components.contact.penalty import penalty, pull, zero_to_one
from femrigid.components.context import BuildContext
from femrigid.components.floor.kernels import (
    CHECKED_FLOOR,
    FLOOR,
    HISTORY_WIDTH,
    PENALTY_FLOOR,
    FloorBatch,
)
from femrigid.components.model import Model
from femrigid.engine.builder import Instances, Site
from femrigid.engine.frames import Frames
from femrigid.engine.system import Element
from femrigid.errors import ModelError
from femrigid.results.fields import HISTORY, LENGTH, FieldInfo

# By default, a line's own weight presses it in by this fraction of its size.
_SINK = 1e-3
_POINT_SIZE = 0.05  # m, for a point mass without a radius
_POINT_THICKNESS = 0.005  # m


_SLIGHT = 1e-6  # m: an overlap whose depenetration is not worth a field in every frame
_FIELDS = {"overlap": FieldInfo("m", restart=True), "height": LENGTH}


class _Points(NamedTuple):
    """The rows of a `FloorBatch` for one part of a component."""

    element: Element
    item: Component
    field: str
    nodes: Any
    parameters: np.ndarray
    rests: Any
    overlaps: np.ndarray


@public
class Floor(Component):
    """A level plane that carries every line, point mass and body. It never pulls.

    A line's node is pushed once its centre is under the floor, so an anchor may lie at `height`.
    A point mass stays its `radius` above. A body rests on its mesh, or without one on its centre
    of mass; the result `overlap`, m, is the deepest that any body presses in.

    Parameters
    ----------
    height : m, along the world's z.
    friction : Coulomb's coefficient, for sticking and sliding alike.
    restitution : Newton's coefficient for point masses and bodies, from 0 to 1: the speed of a
        rebound over that of its impact.
    stiffness : Pa/m, on a line's diameter × length. By default, each line's own weight presses it
        in by a thousandth of its diameter, or of a tenth of a segment if that is more.
    damping : Pa·s/m, on the same area; critical by default.
    """

    _stage = 0
    height = Checked(checks.number)
    friction = Checked(checks.non_negative)
    restitution = Checked(zero_to_one, 0.0)
    stiffness = Checked(checks.optional(checks.positive))
    damping = Checked(checks.optional(checks.non_negative))

    def __init__(
        self,
        height: float,
        *,
        friction: float = 0,
        restitution: float = 0,
        stiffness: float | None = None,
        damping: float | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(name)
        self.height, self.friction, self.restitution = height, friction, restitution
        self.stiffness, self.damping = stiffness, damping

    @property
    def _has_friction(self) -> bool:
        return self.friction > 0

    def _join(self, model: Model) -> None:
        if other := next((part for part in model if isinstance(part, Floor)), None):
            raise ModelError(
                f"{self.label}: the model already has {other.label}, at {other.height:g} m. "
                "Change that one, or add an Obstacle."
            )

    def _build(self, context: BuildContext) -> None:
        context.floor = lambda points: (
            0 * points[..., 2] + self.height - context.builder.reference[0, 2]
        )
        context.act_on_all()
        counts: Counter[Component] = Counter()

        def field(item: Component) -> str:
            """The name under which an item's results keep the history of its next part."""
            counts[item] += 1
            return f"floor_history{counts[item]}"

        rows, solids = [], []
        for item, segments in context.having(Segments):
            rows.append(self._under_line(context, item, segments, field(item)))
        for item, mass in context.having(Mass):
            for shape in context.at_mass(item, mass, Collider):
                if is_solid(shape):
                    solids.append((item, shape, field(item)))
                elif mass.mass or shape.radius:  # a bare joint is carried by the ends of its lines
                    rows.append(self._under_point(context, item, mass, shape.radius, field(item)))
        for element in FLOOR, PENALTY_FLOOR, CHECKED_FLOOR:
            if group := [points for points in rows if points.element is element]:
                self._carry(context, group)
        pairs = [self._under_body(context, *solid) for solid in solids]

        def read(frames: Frames) -> dict[str, np.ndarray]:
            overlaps = [pair.read(frames)["overlap"] for pair in pairs]
            return {"overlap": np.max(overlaps, axis=0)} if overlaps else {}

        context.report(self, "floor", read, _FIELDS, height=self.height)

    def _under_body(
        self, context: BuildContext, item: Component, shape: Collider, field: str
    ) -> ContactPair:
        level = (0, 0, self.height - context.builder.reference[0, 2])
        (point,) = context.builder.points([level], free=False)
        ground = RigidCollider(context.label(self), None, int(point))
        body = rigid_collider(context, item, shape)
        return ContactPair(context, self, body, ground, self, (item, field))

    def _carry(self, context: BuildContext, group: list[_Points]) -> None:
        """One batch for these points, which goes on from the history in the starting state."""
        mode, sizes = MODES[context.regime], [HISTORY_WIDTH * len(x.nodes) for x in group]
        nodes, parameters, rests, overlaps = map(np.concatenate, [*zip(*group, strict=True)][3:])
        batch = FloorBatch(friction=self.friction * bool(mode), mode=mode, began=context.time)
        batch.overlaps, batch.states = overlaps, aligned(len(nodes), 3, 4)
        batch.impacts = np.zeros((len(nodes) * (group[0].element is PENALTY_FLOOR), 2))
        if self in context.records:
            stored = [
                context.history(x.item, x.field, n) for x, n in zip(group, sizes, strict=True)
            ]
            history = np.concatenate(stored).reshape(-1, HISTORY_WIDTH)
            batch.states[:, 0, :2], batch.overlaps = history[:, :2], overlaps + history[:, 2]
        kept = bool(batch.friction or batch.overlaps.max() > _SLIGHT)
        instances = context.builder.add(
            group[0].element,
            nodes[:, None],
            parameters,
            rests,
            batch=batch,
            history=kept * sum(sizes),
        )
        for points, end, size in zip(group * kept, np.cumsum(sizes), sizes, strict=False):
            read = partial(_history, instances, points.field, slice(end - size, end))
            context.add_fields(points.item, read, {points.field: HISTORY})

    def _under_line(
        self, context: BuildContext, line: Component, parts: Segments, field: str
    ) -> _Points:
        cable, nodes = parts.cable, parts.nodes
        if not cable.diameter and (self.stiffness or self.damping):
            raise ModelError(
                f"{context.label(self)}: its stiffness and damping act on a line's diameter, but "
                f"that of {context.label(line)} is 0. Give the cable one, or leave both out."
            )
        size = max(cable.diameter, parts.rest / 10)
        stiffness = cable.mass_per_length * pull(context) / (_SINK * size)
        if self.stiffness is not None:
            stiffness = self.stiffness * cable.diameter
        damping = 2 * np.sqrt(stiffness * cable.mass_per_length)
        if self.damping is not None:
            damping = self.damping * cable.diameter
        element = FLOOR
        law: tuple[float, ...] = stiffness, damping
        if self.stiffness is None and self.damping is None and _in_contact(context, line):
            element, law = CHECKED_FLOOR, penalty(context, cable.mass_per_length, cable.diameter)
        none = context.builder.signal_rows([0.0])
        rests = np.column_stack([np.append(none, parts.rests), np.append(parts.rests, none)])
        heights = context.builder.starts(nodes)[0, :, 2]
        overlaps = (
            np.zeros(len(nodes)) if self.stiffness else self._overlaps(context, line, heights, size)
        )
        parameters = np.tile((self.height, *law), (len(nodes), 1))
        return _Points(element, line, field, nodes, parameters, rests, overlaps)

    def _under_point(
        self, context: BuildContext, item: Component, own: Mass, radius: float, field: str
    ) -> _Points:
        node, mass = own.point, carried_mass(context, item, own) or 1.0
        law = penalty(
            context, mass, _POINT_THICKNESS, self.restitution * (context.regime == "motion")
        )
        parameters = np.array([(self.height + radius, *law)])
        lowest = context.motion(context.builder.sites.get(node, Site(node)))[:1, 2] - radius
        overlaps = self._overlaps(context, item, lowest, max(2 * radius, _POINT_SIZE))
        rests = context.builder.signal_rows([1.0]).repeat(2)
        return _Points(PENALTY_FLOOR, item, field, [node], parameters, [rests], overlaps)

    def _overlaps(
        self, context: BuildContext, item: Component, heights: np.ndarray, size: float
    ) -> Any:
        """How far these local heights start under the floor, where depenetration applies."""
        depths = np.maximum(self.height - context.builder.reference[0, 2] - heights, 0.0)
        if context.regime != "motion" or (self in context.records and item in context.records):
            return 0.0 * depths
        if depths.max() > size / 2:
            raise ModelError(
                f"{context.label(item)} starts {depths.max():g} m deep in {context.label(self)}. "
                "Raise it, or lower the floor."
            )
        return depths


def _in_contact(context: BuildContext, line: Component) -> bool:
    contacts = (item for item in context.model if isinstance(item, Contact))
    return line in context.shared(Floor, lambda: {x for c in contacts for x in (c.a, c.b)})


def _history(
    instances: Instances, field: str, part: slice, frames: Frames
) -> dict[str, np.ndarray]:
    return {field: frames.history(instances)[:, part]}
