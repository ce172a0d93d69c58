"""The elements by which air acts on all segments, volumes and hulls."""

import math
from typing import Any

import numpy as np

from femrigid.components.air.kernels import BODY, HALF_SEGMENT, HULL, POINT, InAir
from femrigid.components.air.surface import FREEBOARD, WATERLINE, Freeboard, Waterline
from femrigid.components.capabilities import Hull, Mass, Segments, Volume
from femrigid.components.context import BuildContext
from femrigid.components.water.ambient import ambient
from femrigid.components.water.build import _radius
from femrigid.components.water.wet_volume import Cells
from femrigid.engine.system import Element
from femrigid.fem.properties import mass_properties

_NO_WATER = -1e30  # m, its level


class Exposure:
    """What an `Atmosphere` is built into. `shared` are the fields of every `InAir`."""

    def __init__(self, context: BuildContext, wind: list[int], **shared: Any) -> None:
        self._context, self._wind, self._shared = context, wind, shared
        self._water = ambient(context)
        self._level = self._water.surface if self._water else _NO_WATER
        # By element: the owner, nodes, own parameters, own signals and reach of each.
        self.loads: dict[Element, list[tuple[Any, Any, list[float], Any, float]]] = {}
        context.act_on_all()
        for line, segments in context.having(Segments):
            self._line(line, segments)
        for component, mass in context.having(Mass):
            for item in context.at_mass(component, mass, Volume, Hull):
                if np.any(item.drag_area) or np.any(item.angular_drag):
                    self._solid(component, item)
        for element, loads in self.loads.items():
            self._install(element, loads)

    def _line(self, line: Any, parts: Segments) -> None:
        cable, diameter = parts.cable, parts.cable.diameter
        drags = cable.normal_drag * diameter / 2, cable.axial_drag * math.pi * diameter / 2
        if any(drags):
            pairs, rests = (np.delete(x, list(parts.wraps), 0) for x in (parts.pairs, parts.rests))
            nodes, rests = np.vstack([pairs, pairs[:, ::-1]]), np.tile(rests, 2)
            parameters, reach = [self._level, diameter, *drags], parts.reach
            load = line, nodes, parameters, rests[:, None], reach
            self.loads.setdefault(HALF_SEGMENT, []).append(load)

    def _solid(self, component: Any, item: Volume | Hull) -> None:
        site, areas = item.site, (item.drag_area, item.angular_drag)
        drags = np.concatenate([np.broadcast_to(area, 3) for area in areas]) / 2
        if isinstance(item, Hull):
            centre, spreads = _extent(item)
            element, parameters, reach = HULL, [*centre, *drags, 1.0, *spreads.ravel()], 0.0
        else:
            area = np.max(item.drag_area) or np.max(item.angular_drag) ** 0.4
            radius = item.radius or _radius(item.volume, area)
            element, parameters = BODY, [*site.offset, *drags, radius]
            if site.rotation < 0:
                element, parameters = POINT, [radius, drags[0]]
            reach = radius + math.hypot(*site.offset)
        nodes = [site[: 1 if element is POINT else 2]]
        load = component, nodes, parameters, np.zeros((1, 0), int), reach
        self.loads.setdefault(element, []).append(load)

    def _install(self, element: Element, loads: list[Any]) -> None:
        context, builder, air = self._context, self._context.builder, InAir(**self._shared)
        water, no_nodes = self._water, np.zeros((1, 0))
        if water and element is HULL:
            context.parts(context.model.water)  # type: ignore[attr-defined]
            hulls = (x for x in builder.batches.items() if isinstance(x[0], Cells))
            cells = {int(parts[0].nodes[0, 0]): batch for batch, (_, parts) in hulls}
            for row, (_, nodes, *_) in enumerate(loads):
                freeboard = Freeboard(air=air, row=row, cells=cells[nodes[0][0]])
                builder.add(FREEBOARD, no_nodes, batch=freeboard)
        elif water and len(water.waves):
            reaches = np.repeat([load[4] for load in loads], [len(load[1]) for load in loads])
            waterline = Waterline(air=air, ends=1 + (element is HALF_SEGMENT), reaches=reaches)
            waterline.set(sea=water.sea, surface=water.surface)
            builder.add(WATERLINE, no_nodes, batch=waterline)
        for owner, nodes, parameters, signals, _ in loads:
            rows = np.column_stack([np.tile(self._wind, (len(signals), 1)), signals])
            with builder.owned_by(context.label(owner)):
                builder.add(
                    element, nodes, [*air.layers[0], self._level, *parameters], rows, batch=air
                )


def _extent(hull: Hull) -> tuple[np.ndarray, np.ndarray]:
    """The centre of its volume from its point, and the spreads of that volume as rows."""
    solid, given = mass_properties(hull.mesh, 1.0), hull.center_of_buoyancy
    covariance = (np.trace(solid.inertia) / 2 * np.eye(3) - solid.inertia) / solid.mass
    centre = solid.center_of_mass if given is None else given
    return centre + hull.site.offset, np.linalg.cholesky(covariance).T
