"""The elements by which water acts on all segments, volumes and hulls."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from femrigid._numba.structs import aligned
from femrigid.components.capabilities import Hull, Mass, Segments, Volume
from femrigid.components.context import BuildContext
from femrigid.components.signals.signals import Table
from femrigid.components.water.dispersion import SeaState
from femrigid.components.water.floating import FloatingMesh
from femrigid.components.water.flow import LEVEL, PROBES, SAMPLE, VELOCITY, Probes
from femrigid.components.water.kernels import (
    BODY_IN_FLOW,
    HULL_ENERGY,
    HULL_ENTRY,
    HULL_IN_CURRENT,
    HULL_IN_FLOW,
    POINT_IN_FLOW,
)
from femrigid.components.water.morison import WET_LINES, in_lanes
from femrigid.components.water.wave_kinematics import Sea
from femrigid.engine.system import UPRIGHT, Element

# A sample serves over this phase of the shortest wave, in rad. It is then right to 5e-7.
_DRIFT = 1e-3


class Immersion:
    """What a `Water` is built into."""

    def __init__(self, context: BuildContext, water: Any, sea: SeaState) -> None:
        self.context, self.density, self._water = context, water.density, water
        self.probes = _probes(water, sea, context.builder.reference[0, :3])
        self.uniform = len(sea.waves) == 0 and len(self.probes.current) == 1
        self.batches: dict[Element, Any] = {}
        self._places: list[np.ndarray] = []  # rows of point, rotation, reach and offset
        self._loads: list[tuple[str, Element, Any, Any, Any, Any]] = []
        self._hulls: list[tuple[FloatingMesh, int, bool]] = []  # its first probe; whether loaded
        self._count = 0
        context.act_on_all()
        for component, segments in context.having(Segments):
            self._line(component, segments)
        for component, mass in context.having(Mass):
            for item in context.at_mass(component, mass, Volume, Hull):
                add: Any = self._point if item.site.rotation < 0 else self._body
                (self._hull if isinstance(item, Hull) else add)(component, item)
        self._install()

    def _line(self, line: Any, parts: Segments) -> None:
        cable, half = parts.cable, self.density / 2
        if cable.diameter == 0:
            return
        displaced = self.density * math.pi / 4 * cable.diameter**2
        parameters = (
            cable.diameter,
            displaced,
            half * cable.normal_drag * cable.diameter,
            half * cable.axial_drag * math.pi * cable.diameter,
            displaced * cable.normal_added_mass,
            displaced * cable.axial_added_mass,
        )
        signals = parts.rests[:, None]
        if not self.uniform:
            # Twice a segment allows for stretch, and for the longer one at a winch.
            rows = self._probe(parts.nodes, 2 * parts.rest + cable.diameter)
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
            probe = self._probe([site.point], radius, site.rotation, site.offset)
            self._load(component, BODY_IN_FLOW, site[:2], parameters, probe)

    def _hull(self, component: Any, item: Hull) -> None:
        hull = FloatingMesh(self.context, component, item, self._water, self.probes)
        count, site = len(hull.cells.states), item.site
        probes = self._probe([site.point] * count, 0.0, site.rotation)
        resistance = self._resistance(item, 1.0)
        tilted = self.context.builder.gravity[0, :2].any()
        loaded = bool(resistance.any() or self.probes.convects or tilted)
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
        self, points: Any, reach: float, rotation: int = UPRIGHT, offset: ArrayLike = (0, 0, 0)
    ) -> np.ndarray:
        """Sample the flow at these points, and return their rows of the samples."""
        places = np.zeros((len(points), 7))
        places[:, 0], places[:, 1:3], places[:, 3:6] = points, (rotation, reach), offset
        self._places.append(places)
        self._count += len(points)
        return np.arange(self._count - len(points), self._count)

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
        places = np.concatenate([np.zeros((0, 7)), *self._places])
        probes.offsets, probes.samples = places[:, 3:], aligned(len(places), SAMPLE, 4)
        probes.samples[:, VELOCITY], probes.samples[:, LEVEL, 0] = probes.current[0], probes.surface
        shared = {n: getattr(probes, n) for n in ("surface", "current", "heading", "samples")}
        for hull, probe, loaded in self._hulls:
            hull.install(probes.offsets[probe : probe + len(hull.cells.states)], loaded, shared)
        if len(places) and not self.uniform:
            builder.owner = water
            builder.add(PROBES, places[:, :2], places[:, 2:3], batch=probes)
        for builder.owner, element, nodes, parameters, rows, batch in self._loads:
            batch.set(**shared)
            builder.add(element, nodes, parameters, rows, batch=batch)
        builder.owner = water
        if lines := self.batches.get(WET_LINES):
            parameters = np.concatenate([part.parameters for part in builder.batches[lines][1]])
            lines.set(uniform=self.uniform, sections=in_lanes(parameters))


def _probes(water: Any, sea: SeaState, reference: np.ndarray) -> Probes:
    """The current and the waves, measured from the reference point."""
    heights, current, waves = np.zeros(1), water.current, sea.waves
    if isinstance(current, Table):
        heights, current = current.times, current.values
    current = np.pad(np.atleast_2d(current), ((0, 0), (0, 1)))
    amplitude, kx, ky, omega, phase = waves.T
    k, heading = np.hypot(kx, ky), water.waves.heading if len(waves) else 0.0
    table = np.column_stack([amplitude, k, omega, phase + kx * reference[0] + ky * reference[1]])
    ramp = water.waves.ramp if len(waves) else 0.0
    return Probes(
        surface=water.surface - reference[2],
        heights=heights - reference[2],
        current=current,
        heading=[(math.cos(heading), math.sin(heading), 0, 0)],
        sea=Sea.of(table, sea.depth, ramp, sea.current, sea.superposed),
        convects=not sea.superposed and bool(len(waves) or current[:, 2].any()),
        drift=_DRIFT / k.max() if len(waves) else 0.0,
        time=math.nan,
    )


def _radius(volume: float, area: float) -> float:
    """That of the sphere with this volume, or else with this cross-section."""
    return (0.75 * volume / math.pi) ** (1 / 3) or math.sqrt(area / math.pi)
