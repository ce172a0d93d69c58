"""Put a floor under every line, point mass and body of a model."""

from collections import Counter
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from femrigid._numba.structs import aligned
from femrigid.components.base import Component
from femrigid.components.capabilities import Collider, Footprint, Mass, Segments
from femrigid.components.contact.build import ContactPair
from femrigid.components.contact.colliders import (
    RigidCollider,
    carried_mass,
    is_solid,
    rigid_collider,
)
from femrigid.components.contact.contact import Contact
from femrigid.components.contact.friction import MODES
from femrigid.components.contact.height_field import HeightField, depths_in, height_field
from femrigid.components.contact.penalty import penalty, pull
from femrigid.components.context import BuildContext
from femrigid.components.floor.kernels import (
    CHECKED_FLOOR,
    FLOOR,
    HISTORY_WIDTH,
    PENALTY_FLOOR,
    FloorBatch,
)
from femrigid.engine.builder import Instances, Site
from femrigid.engine.frames import Frames
from femrigid.engine.system import Element
from femrigid.errors import ModelError
from femrigid.results.fields import HISTORY, LENGTH, FieldInfo
from femrigid.results.floors import grid_height

# By default, a line's own weight presses it in by this fraction of its size.
_SINK = 1e-3
_POINT_SIZE = 0.05  # m, for a point mass without a radius
_POINT_THICKNESS = 0.005  # m
_SLIGHT = 1e-6  # m: an overlap whose depenetration is not worth a field in every frame
_FIELDS = {"overlap": FieldInfo("m", restart=True)} | dict.fromkeys(
    ("height", "x", "y", "heights"), LENGTH
)


class _Points(NamedTuple):
    """The rows of a `FloorBatch` for one part of a component."""

    element: Element
    item: Component
    field: str
    nodes: Any
    parameters: np.ndarray
    rests: Any
    overlaps: np.ndarray


class FloorBuild:
    def __init__(self, context: BuildContext, floor: Any) -> None:
        self._context, self._floor = context, floor
        self._counts: Counter[Component] = Counter()
        context.floor = self._local_height
        context.act_on_all()
        rows = [self._under_line(*found) for found in context.having(Segments)]
        solids = []
        footprints = {item: found.segments for item, found in context.having(Footprint)}
        rows += [self._under_line(item, x) for item, x in footprints.items() if x.cable.diameter]
        # A body that lies on a cylinder does not rest on its centre of mass too.
        carried = {context.builder.sites[x.nodes[0]].point for x in footprints.values()}
        for item, mass in context.having(Mass):
            if item in footprints:
                continue
            for shape in context.at_mass(item, mass, Collider):
                if is_solid(shape):
                    solids.append((item, shape, self._history_name(item)))
                elif (mass.mass or shape.radius) and mass.point not in carried:
                    # A bare joint is carried by the ends of its lines.
                    rows.append(self._under_point(item, mass, shape.radius))
        for element in FLOOR, PENALTY_FLOOR, CHECKED_FLOOR:
            if group := [points for points in rows if points.element is element]:
                self._carry(group)
        pairs = [self._under_body(*solid) for solid in solids]

        def read(frames: Frames) -> dict[str, np.ndarray]:
            overlaps = [pair.read(frames)["overlap"] for pair in pairs]
            return {"overlap": np.max(overlaps, axis=0)} if overlaps else {}

        grid = {}
        if floor._relief:
            x, y, relief = floor._relief
            grid = {"x": x, "y": y, "heights": relief + floor.height}
        context.report(floor, "floor", read, _FIELDS, height=floor.height, **grid)

    @property
    def _reference(self) -> np.ndarray:
        return self._context.builder.reference[0, :3]

    @cached_property
    def _field(self) -> HeightField | None:
        """About the point of the floor's mean level that lies under the reference."""
        if self._floor._relief is None:
            return None
        x, y, relief = self._floor._relief
        return height_field(x - self._reference[0], y - self._reference[1], relief)

    def _local_height(self, points: np.ndarray) -> np.ndarray:
        x, y, _ = np.moveaxis(points + self._reference, -1, 0)
        return grid_height(self._floor._relief, x, y) + self._floor.height - self._reference[2]

    def _history_name(self, item: Component) -> str:
        """The name under which an item's results keep the history of its next part."""
        self._counts[item] += 1
        return f"floor_history{self._counts[item]}"

    def _under_body(self, item: Component, shape: Collider, field: str) -> ContactPair:
        context, floor = self._context, self._floor
        (point,) = context.builder.points([(0, 0, floor.height - self._reference[2])], free=False)
        ground = RigidCollider(context.label(floor), None, int(point), field=self._field)
        body = rigid_collider(context, item, shape)
        return ContactPair(context, floor, body, ground, floor, (item, field))

    def _carry(self, group: list[_Points]) -> None:
        """One batch for these points, which goes on from the history in the starting state."""
        context, floor, element = self._context, self._floor, group[0].element
        mode, sizes = MODES[context.regime], [HISTORY_WIDTH * len(x.nodes) for x in group]
        nodes, parameters, rests, overlaps = map(np.concatenate, [*zip(*group, strict=True)][3:])
        batch = FloorBatch(friction=floor.friction * bool(mode), mode=mode, began=context.time)
        batch.overlaps, batch.states = overlaps, aligned(len(nodes), 3, 4)
        batch.impacts = np.zeros((len(nodes) * (element is PENALTY_FLOOR), 2))
        if self._field:
            batch.field, batch.origin = self._field, [(*self._reference[:2], floor.height, 0)]
        along = floor.axial_friction
        if mode and element is not PENALTY_FLOOR and along not in (None, floor.friction):
            most = batch.friction = max(floor.friction, along)
            batch.across, batch.along = floor.friction / most, along / most
            padded = [np.pad(points.nodes, 1, "edge") for points in group]
            batch.neighbours = np.vstack([np.column_stack([x[:-2], x[2:]]) for x in padded])
        if floor in context.records:
            stored = [
                context.history(x.item, x.field, n) for x, n in zip(group, sizes, strict=True)
            ]
            history = np.concatenate(stored).reshape(-1, HISTORY_WIDTH)
            batch.states[:, 0, :2], batch.overlaps = history[:, :2], overlaps + history[:, 2]
        kept = bool(batch.friction or batch.overlaps.max() > _SLIGHT)
        instances = context.builder.add(
            element, nodes[:, None], parameters, rests, batch=batch, history=kept * sum(sizes)
        )
        for points, end, size in zip(group * kept, np.cumsum(sizes), sizes, strict=False):
            read = partial(_history, instances, points.field, slice(end - size, end))
            context.add_fields(points.item, read, {points.field: HISTORY})

    def _under_line(self, line: Component, parts: Segments) -> _Points:
        context, floor, cable, nodes = self._context, self._floor, parts.cable, parts.nodes
        if not cable.diameter and (floor.stiffness or floor.damping):
            raise ModelError(
                f"{context.label(floor)}: its stiffness and damping act on a line's diameter, but "
                f"that of {context.label(line)} is 0. Give the cable one, or leave both out."
            )
        size = max(cable.diameter, parts.rest / 10)
        stiffness = cable.mass_per_length * pull(context) / (_SINK * size)
        if floor.stiffness is not None:
            stiffness = floor.stiffness * cable.diameter
        damping = 2 * np.sqrt(stiffness * cable.mass_per_length)
        if floor.damping is not None:
            damping = floor.damping * cable.diameter
        element = FLOOR
        law: tuple[float, ...] = stiffness, damping
        if floor.stiffness is None and floor.damping is None and _in_contact(context, line):
            element, law = CHECKED_FLOOR, penalty(context, cable.mass_per_length, cable.diameter)
        none = context.builder.signal_rows([0.0])
        rests = np.column_stack([np.append(none, parts.rests), np.append(parts.rests, none)])
        overlaps = np.zeros(len(nodes))
        if not floor.stiffness:
            overlaps = self._overlaps(line, context.builder.starts(nodes)[0, :, :3], 0.0, size)
        parameters = np.tile((self._level(0.0), *law), (len(nodes), 1))
        return _Points(element, line, self._history_name(line), nodes, parameters, rests, overlaps)

    def _under_point(self, item: Component, own: Mass, radius: float) -> _Points:
        context, node = self._context, own.point
        restitution = self._floor.restitution * (context.regime == "motion")
        mass = carried_mass(context, item, own) or 1.0
        law = penalty(context, mass, _POINT_THICKNESS, restitution)
        centre = context.motion(context.builder.sites.get(node, Site(node)))[:1]
        overlaps = self._overlaps(item, centre, radius, max(2 * radius, _POINT_SIZE))
        rests, field = context.builder.signal_rows([1.0]).repeat(2), self._history_name(item)
        parameters = np.array([(self._level(radius), *law)])
        return _Points(PENALTY_FLOOR, item, field, [node], parameters, [rests], overlaps)

    def _level(self, radius: float) -> float:
        """The first parameter of a row."""
        return radius if self._floor._relief else self._floor.height + radius

    def _overlaps(self, item: Component, centres: np.ndarray, radius: float, size: float) -> Any:
        """How deep balls at these local points start in the floor, where depenetration applies."""
        context, floor = self._context, self._floor
        if context.regime != "motion" or (floor in context.records and item in context.records):
            return np.zeros(len(centres))
        centres = centres - (0, 0, floor.height - self._reference[2])
        depths = depths_in(self._field, centres, radius) if self._field else radius - centres[:, 2]
        if depths.max() > size / 2:
            raise ModelError(
                f"{context.label(item)} starts {depths.max():g} m deep in {context.label(floor)}. "
                "Raise it, or lower the floor."
            )
        return np.maximum(depths, 0.0)


def _in_contact(context: BuildContext, line: Component) -> bool:
    contacts = (item for item in context.model if isinstance(item, Contact))
    return line in context.shared(FloorBuild, lambda: {x for c in contacts for x in c._needs()})


def _history(
    instances: Instances, field: str, part: slice, frames: Frames
) -> dict[str, np.ndarray]:
    return {field: frames.history(instances)[:, part]}
