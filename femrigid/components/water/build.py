"""The elements by which water acts on all segments, volumes and hulls."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from femrigid._numba.structs import aligned
from femrigid.components.capabilities import Hull, Mass, Segments, Volume
from femrigid.components.context import BuildContext
from femrigid.components.water.ambient import Ambient, bodies_with
from femrigid.components.water.floating import FloatingMesh
from femrigid.components.water.flow import KNOT, LEVEL, PROBES, SAMPLE, VELOCITY, Probes
from femrigid.components.water.kernels import (
    BODY_IN_FLOW,
    HULL_ENERGY,
    HULL_ENTRY,
    HULL_IN_CURRENT,
    HULL_IN_FLOW,
    POINT_IN_FLOW,
    SUBMERGED_BODY,
)
from femrigid.components.water.morison import WET_LINES, in_lanes
from femrigid.engine.system import UPRIGHT, Element

# A sample serves over this phase of the shortest wave, in rad. It is then right to 5e-7.
_DRIFT = 1e-3
_MANY_CELLS = 16
_TRAVEL = 0.15, 0.8  # rad of the highest wave and of the shortest: see `Probes.travel`


class Immersion:
    """What a `Water` is built into."""

    def __init__(self, context: BuildContext, water: Any, ambient: Ambient) -> None:
        self.context, self.density, self._water = context, water.density, water
        self.probes = new_probes(ambient, context.builder.reference[0, 2])
        current = ambient.current
        self.uniform = len(ambient.waves) + len(current.signals) == 0 and len(current.heights) == 1
        # Those of lines are a batch apart, which the explicit method can take over.
        self._line_probes = new_probes(ambient, context.builder.reference[0, 2])
        self._line_probes.settled = ambient.sea.settled
        self._diffracting = bodies_with(context, "_diffracting")
        self.batches: dict[Element, Any] = {}
        # Rows of point, rotation, reach, shelter and offset.
        self._places: dict[Probes, list[np.ndarray]] = {self.probes: [], self._line_probes: []}
        self._counts = dict.fromkeys(self._places, 0)
        self._loads: list[tuple[str, Element, Any, Any, Any, Any]] = []
        self._hulls: list[tuple[FloatingMesh, int, bool]] = []  # its first probe; whether loaded
        context.act_on_all()
        for component, segments in context.having(Segments):
            self._line(component, segments)
        for component, mass in context.having(Mass):
            for item in context.at_mass(component, mass, Volume, Hull):
                if component in self._diffracting:
                    item = replace(item, added_mass_coefficient=0.0)
                add: Any = self._point if item.site.rotation < 0 else self._body
                (self._hull if isinstance(item, Hull) else add)(component, item)
        self._install()

    def _line(self, line: Any, parts: Segments) -> None:
        cable, half = parts.cable, self.density / 2
        if cable.diameter == 0:
            return
        displaced = self.density * math.pi / 4 * cable.diameter**2
        parameters: Any = (
            cable.diameter,
            displaced,
            half * cable.normal_drag * cable.diameter,
            half * cable.axial_drag * math.pi * cable.diameter,
            displaced * cable.normal_added_mass,
            displaced * cable.axial_added_mass,
        )
        if len(parts.wraps):
            parameters = np.tile(parameters, (len(parts.rests), 1))
            parameters[parts.wraps, 2:] = 0.0
        signals = parts.rests[:, None]
        if not self.uniform:
            rows = self._probe(parts.nodes, parts.reach, of_line=True)
            signals = np.column_stack([signals, rows[:-1], rows[1:]])
        self._load(line, WET_LINES, parts.pairs, parameters, signals)

    def _point(self, component: Any, item: Volume) -> None:
        if item.volume or item.drag_area:
            radius = item.radius or _radius(item.volume, item.drag_area)
            displaced, drag = self.density * item.volume, self.density * item.drag_area / 2
            parameters = radius, displaced, drag, displaced * item.added_mass_coefficient
            probe = self._probe([item.site.point], radius)
            self._load(component, POINT_IN_FLOW, [item.site.point], parameters, probe)

    def _body(self, component: Any, item: Volume) -> None:
        site, volume = item.site, item.volume
        area = np.max(item.drag_area) or np.max(item.angular_drag) ** 0.4
        if volume or area:
            radius = item.radius or _radius(volume, area)
            resistance = self._resistance(item, volume)
            parameters = radius, self.density * volume, *site.offset, *resistance
            sheltered = component in self._diffracting
            probe = self._probe([site.point], radius, site.rotation, site.offset, sheltered)
            element = SUBMERGED_BODY if item.submerged else BODY_IN_FLOW
            self._load(component, element, site[:2], parameters, probe)

    def _hull(self, component: Any, item: Hull) -> None:
        sheltered = component in self._diffracting
        hull = FloatingMesh(self.context, component, item, self._water, self.probes, sheltered)
        count, site = len(hull.cells.states), item.site
        resistance = self._resistance(item, 1.0)
        tilted = self.context.builder.gravity[0, :2].any()
        # Whether the water has an acceleration that the pressure leaves out.
        uneven = self.probes.convects and (self.probes.sea.ramp or not self.probes.plain)
        accelerates = (uneven and not sheltered) or len(self.probes.stream.signals)
        loaded = bool(resistance.any() or accelerates or tilted)
        # Probes that reach nowhere sum no waves, but still pace the step.
        reach = 0.0 if loaded else -math.inf
        probes = self._probe([site.point] * count, reach, site.rotation, sheltered=sheltered)
        self._hulls.append((hull, probes[0], loaded))
        element = HULL_IN_CURRENT if self.uniform else HULL_IN_FLOW
        loads = [(element if loaded else HULL_ENERGY, [self.density, *resistance])]
        if np.any(item.added_mass_coefficient):
            radius = _radius(hull.cells.wholes[:, 3, 3].sum(), 0.0)
            loads.append((HULL_ENTRY, [*resistance[3:6], radius]))
        for element, parameters in loads:
            batch = element.batch(wet=hull.cells.wet)
            self._load(component, element, [site[:2]] * count, parameters, probes[:, None], batch)

    def _resistance(self, item: Volume | Hull, volume: float) -> np.ndarray:
        per_axis = item.drag_area / 2, volume * item.added_mass_coefficient, item.angular_drag / 2
        return self.density * np.concatenate([np.broadcast_to(x, 3) for x in per_axis])

    def _probe(
        self,
        points: Any,
        reach: float,
        rotation: int = UPRIGHT,
        offset: ArrayLike = (0, 0, 0),
        sheltered: bool = False,
        of_line: bool = False,
    ) -> np.ndarray:
        """Sample the flow at these points, and return their rows of the samples."""
        places, probes = np.zeros((len(points), 8)), self._line_probes if of_line else self.probes
        places[:, 0], places[:, 1:4], places[:, 4:7] = points, (rotation, reach, sheltered), offset
        self._places[probes].append(places)
        self._counts[probes] += len(points)
        return np.arange(self._counts[probes] - len(points), self._counts[probes])

    def _load(
        self,
        owner: Any,
        element: Element,
        nodes: Any,
        parameters: Any,
        rows: Any,
        batch: Any = None,
    ) -> None:
        """Without a batch of their own, the instances of an element share one."""
        if batch is None:
            batch = self.batches[element] = self.batches.get(element) or element.batch()
        self._loads.append((self.context.label(owner), element, nodes, parameters, rows, batch))

    def _install(self) -> None:
        """Batches run in the order that they are added: hulls, then probes, then loads."""
        builder, probes, water = self.context.builder, self.probes, self.context.builder.owner
        places = {x: np.concatenate([np.zeros((0, 8)), *rows]) for x, rows in self._places.items()}
        shared = {x: allocate(x, rows[:, 4:]) for x, rows in places.items()}
        # Knots leave a body without drag a small false drift, so only many cells are worth them.
        if all(len(hull.cells.states) < _MANY_CELLS for hull, _, _ in self._hulls):
            probes.settled = math.inf
        for hull, probe, loaded in self._hulls:
            offsets = probes.offsets[probe : probe + len(hull.cells.states)]
            hull.install(offsets, loaded, shared[probes])
        for batch, rows in places.items():
            if len(rows) and not self.uniform:
                builder.add(PROBES, rows[:, :2], rows[:, 2:4], batch=batch)
        for builder.owner, element, nodes, parameters, rows, batch in self._loads:
            batch.set(**shared[self._line_probes if element is WET_LINES else probes])
            builder.add(element, nodes, parameters, rows, batch=batch)
        builder.owner = water
        if lines := self.batches.get(WET_LINES):
            parameters = np.concatenate([part.parameters for part in builder.batches[lines][1]])
            lines.set(uniform=self.uniform, sections=in_lanes(parameters), probes=self._line_probes)


def new_probes(ambient: Ambient, reference: float) -> Probes:
    """Heights are measured from `reference`."""
    sea, current = ambient.sea, ambient.current
    rises = current.profile[:, 2].any()
    return Probes(
        surface=ambient.surface - reference,
        current=current.profile,
        stream=current,
        sea=sea,
        convects=not sea.superposed and bool(len(sea.waves) or rises),
        plain=len(current.heights) == 1 and not (rises or len(current.signals)),
        drift=sea.length(math.inf, _DRIFT) if len(sea.waves) else 0.0,
        travel=sea.length(*_TRAVEL),
        # Knots round off the ends of a ramp, which would leave a body without drag adrift.
        settled=sea.ramp + 2 * sea.interval if sea.ramp else sea.settled,
        time=math.nan,
    )


def allocate(probes: Probes, offsets: np.ndarray) -> dict[str, Any]:
    """Give probes their arrays. Returns the fields that the elements which read them share."""
    probes.offsets, probes.samples = offsets, aligned(len(offsets), SAMPLE, 4)
    probes.knots = aligned(len(offsets) * bool(len(probes.sea.waves)), 4 * KNOT, 4)
    probes.samples[:, VELOCITY], probes.samples[:, LEVEL, 0] = probes.current[0], probes.surface
    return {name: getattr(probes, name) for name in ("surface", "current", "samples")}


def _radius(volume: float, area: float) -> float:
    """That of the sphere with this volume, or else with this cross-section."""
    return (0.75 * volume / math.pi) ** (1 / 3) or math.sqrt(area / math.pi)
