"""Put the lines, point masses and rigid bodies of a scene into its water."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from femrigid._numba.structs import aligned
from femrigid.components.bodies.bodies import RigidBody
from femrigid.components.bodies.points import PointMass
from femrigid.components.context import BuildContext
from femrigid.components.lines.lines import Line
from femrigid.components.lines.parts import LineParts
from femrigid.components.signals.signals import Table
from femrigid.components.water.flow import LEVEL, PROBES, SAMPLE, VELOCITY, Probes
from femrigid.components.water.hull_mesh import hull_of
from femrigid.components.water.hull_pressure import HULL, WET, Hull
from femrigid.components.water.kernels import BODY_IN_FLOW, HULL_IN_FLOW, POINT_IN_FLOW
from femrigid.components.water.morison import WET_LINES, in_lanes
from femrigid.components.water.wave_kinematics import Sea
from femrigid.engine.builder import Site
from femrigid.engine.system import UPRIGHT, Element

# A sample serves over this phase of the shortest wave, in rad. It is then right to 5e-7.
_DRIFT = 1e-3


class Immersion:
    """What a `Water` expands into. `waves` has rows of amplitude, kx, ky, frequency and phase."""

    def __init__(self, context: BuildContext, water: Any, waves: np.ndarray) -> None:
        self.context, self.density = context, water.density
        self.probes = _probes(water, waves, context.builder.reference[0, :3])
        self.uniform = len(waves) == 0 and len(self.probes.current) == 1
        self.batches: dict[Element, Any] = {}
        self._places: list[np.ndarray] = []  # rows of point, rotation, reach and offset
        self._loads: list[tuple[str, Element, Any, Any, Any]] = []
        self._hulls: list[tuple[str, Site, Hull, int]] = []  # the last is its probe
        self._count = 0
        for kind, add in (Line, self._line), (PointMass, self._point), (RigidBody, self._body):
            for component, parts in context.all(kind):
                add(component, parts)
        self._install()

    def _line(self, line: Any, parts: LineParts) -> None:
        cable, half = line.cable, self.density / 2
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

    def _point(self, point: Any, site: Site) -> None:
        if point.volume or point.drag_area:
            radius = point.radius or _radius(point.volume, point.drag_area)
            displaced, drag = self.density * point.volume, self.density * point.drag_area / 2
            parameters = radius, displaced, drag, displaced * point.added_mass_coefficient
            probe = self._probe([site.point], radius)
            self._load(point, POINT_IN_FLOW, [site.point], parameters, probe)

    def _body(self, body: Any, origin: Site) -> None:
        if body._solid and body.volume is None and body.mesh is not None:
            return self._hull(body, origin)
        volume = body.volume or 0.0
        area = body.drag_area.max() or body.angular_drag.max() ** 0.4
        if volume or area:
            given, radius = body.center_of_buoyancy, _radius(volume, area)
            centre = np.zeros(3) if given is None else given - body.center_of_mass
            parameters = radius, self.density * volume, *centre, *self._resistance(body, volume)
            probe = self._probe([origin.point], radius, origin.rotation, centre)
            self._load(body, BODY_IN_FLOW, origin[:2], parameters, probe)

    def _hull(self, body: RigidBody, origin: Site) -> None:
        gravity, sea = -self.context.builder.gravity[0, 2], self.probes.sea
        hull = hull_of(body.mesh, body.center_of_mass, body.center_of_buoyancy, sea, gravity)
        volume = hull.whole[0, 3]
        probe = self._probe([origin.point], hull.radius, origin.rotation)
        self._hulls.append((self.context.label(body), origin, hull, probe[0]))
        parameters = self.density * volume, *self._resistance(body, volume)
        self._load(body, HULL_IN_FLOW, origin[:2], parameters, probe)

    def _resistance(self, body: RigidBody, volume: float) -> np.ndarray:
        per_axis = body.drag_area / 2, volume * body.added_mass_coefficient, body.angular_drag / 2
        return self.density * np.concatenate(per_axis)

    def _probe(
        self, points: Any, reach: float, rotation: int = UPRIGHT, offset: ArrayLike = (0, 0, 0)
    ) -> np.ndarray:
        """Sample the flow at these points, and return their rows of the samples."""
        places = np.zeros((len(points), 7))
        places[:, 0], places[:, 1:3], places[:, 3:6] = points, (rotation, reach), offset
        self._places.append(places)
        self._count += len(points)
        return np.arange(self._count - len(points), self._count)

    def _load(self, owner: Any, element: Element, nodes: Any, parameters: Any, rows: Any) -> None:
        self._loads.append((self.context.label(owner), element, nodes, parameters, rows))

    def _install(self) -> None:
        """Batches run in the order that they are added: hulls, then probes, then loads."""
        builder, probes, water = self.context.builder, self.probes, self.context.builder.owner
        places = np.concatenate([np.zeros((0, 7)), *self._places])
        probes.offsets, probes.samples = places[:, 3:], aligned(len(places), SAMPLE, 4)
        probes.samples[:, VELOCITY], probes.samples[:, LEVEL, 0] = probes.current[0], probes.surface
        shared = {n: getattr(probes, n) for n in ("surface", "current", "heading", "samples")}
        wet = aligned(len(self._hulls), WET, 4)
        self.batches[HULL_IN_FLOW] = HULL_IN_FLOW.batch(wet=wet, **shared)
        for row, (builder.owner, origin, hull, probe) in zip(wet, self._hulls, strict=True):
            offset = probes.offsets[probe : probe + 1]
            hull.set(density=self.density, wet=row, offset=offset, **shared)
            builder.add(HULL, origin[:2], batch=hull)
        if len(places) and not self.uniform:
            builder.owner = water
            builder.add(PROBES, places[:, :2], places[:, 2:3], batch=probes)
        for builder.owner, element, nodes, parameters, rows in self._loads:
            if element not in self.batches:
                self.batches[element] = element.batch(**shared)
            builder.add(element, nodes, parameters, rows, batch=self.batches[element])
        builder.owner = water
        if lines := self.batches.get(WET_LINES):
            parameters = np.concatenate([part.parameters for part in builder.batches[lines][1]])
            lines.set(uniform=self.uniform, sections=in_lanes(parameters))


def _probes(water: Any, waves: np.ndarray, reference: np.ndarray) -> Probes:
    """The current and the waves, measured from the reference point."""
    heights, current = np.zeros(1), water.current
    if isinstance(current, Table):
        heights, current = current.times, current.values
    amplitude, kx, ky, omega, phase = waves.T
    k, heading = np.hypot(kx, ky), water.waves.heading if len(waves) else 0.0
    table = np.column_stack([amplitude, k, omega, phase + kx * reference[0] + ky * reference[1]])
    return Probes(
        surface=water.surface - reference[2],
        heights=heights - reference[2],
        current=np.pad(np.atleast_2d(current), ((0, 0), (0, 1))),
        heading=[(math.cos(heading), math.sin(heading), 0, 0)],
        sea=Sea.of(table, water.depth or math.inf, water.waves.ramp if len(waves) else 0.0),
        drift=_DRIFT / k.max() if len(waves) else 0.0,
        time=math.nan,
    )


def _radius(volume: float, area: float) -> float:
    """That of the sphere with this volume, or else with this cross-section."""
    return (0.75 * volume / math.pi) ** (1 / 3) or math.sqrt(area / math.pi)
