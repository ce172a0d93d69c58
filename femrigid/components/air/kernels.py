"""The elements of air. Before its law runs, each instance gets its layer and the water's level."""

from femrigid._numba.jit import part, routine
from femrigid._numba.simd import norm
from femrigid._numba.structs import Compiled, FloatRows, Floats
from femrigid.engine.system import Batch, Element, System
from femrigid.generated import body_in_air, half_segment_in_air, hull_in_air, point_in_air

# The first parameters of all. A half segment has the level at its other end next.
INTERCEPT, SLOPE, LEVEL = range(3)


class InAir(Batch):
    """Signals: the wind, and for a half segment its unstretched length."""

    radius: float  # m, of the planet; 0 where the altitude is z
    spin: float
    floors: Floats  # the altitude at which each layer but the first begins
    layers: FloatRows  # the logarithm of the density at an altitude of zero, and its slope


@routine
def _find_layers(system: System, batch: InAir) -> None:
    for i in range(batch.skip, batch.count if len(batch.floors) else 0):
        place = system.q[batch.nodes[i, 0]] + system.reference[0]
        altitude = norm(place) - batch.radius if batch.radius else place[2]
        low, high = 0, len(batch.floors)
        while low < high:
            middle = (low + high) >> 1
            low, high = (middle + 1, high) if batch.floors[middle] <= altitude else (low, middle)
        batch.parameters[i, INTERCEPT] = batch.layers[low, 0]
        batch.parameters[i, SLOPE] = batch.layers[low, 1]


_on_half, _on_point = part(half_segment_in_air.load), part(point_in_air.load)
_on_body, _on_hull = part(body_in_air.load), part(hull_in_air.load)


@Compiled
def _load_halves(system: System, batch: InAir) -> int:
    _find_layers(system, batch)
    return _on_half(system, batch)


@Compiled
def _load_points(system: System, batch: InAir) -> int:
    _find_layers(system, batch)
    return _on_point(system, batch)


@Compiled
def _load_bodies(system: System, batch: InAir) -> int:
    _find_layers(system, batch)
    return _on_body(system, batch)


@Compiled
def _load_hulls(system: System, batch: InAir) -> int:
    _find_layers(system, batch)
    return _on_hull(system, batch)


# Nodes: its own end, and the other. Further parameters: the level at that, the diameter, and the
# normal and axial drag of a `hydrodynamics.Section`.
HALF_SEGMENT = Element("air on segment", load=_load_halves, batch=InAir, divisible=True)
# Nodes: a point. Further parameters: a radius, and half the drag area.
POINT = Element("air on point", load=_load_points, batch=InAir)
# Nodes: a point and a rotation. Further parameters: in body axes the centre of drag, half the drag
# area and half the angular drag; then a radius.
BODY = Element("air on body", load=_load_bodies, batch=InAir)
# The same, with the dry share and three spreads in place of the radius.
HULL = Element("air on hull", load=_load_hulls, batch=InAir)
