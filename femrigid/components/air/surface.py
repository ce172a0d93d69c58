"""What is out of the water. These run before the elements of air, and set their parameters."""

from femrigid._numba.jit import inline
from femrigid._numba.simd import eye, outer, put, vec, zero
from femrigid._numba.structs import Compiled, Floats
from femrigid.components.air.kernels import LEVEL, InAir
from femrigid.components.water.wave_kinematics import Sea, elevation
from femrigid.components.water.wet_volume import FLOODED, MOMENTS, SCALES, Cells
from femrigid.engine.system import OK, Batch, Element, System
from femrigid.generated.dry_part import spreads

_CENTRE, _SHARE = LEVEL + 1, LEVEL + 10  # among a hull's parameters; its spreads come last


class Waterline(Batch):
    air: InAir
    ends: int  # how many of each instance's nodes need the level
    reaches: Floats  # m, by instance: how far from the surface it may be partly wet
    sea: Sea
    surface: float  # in the world


@Compiled
def _follow_waves(system: System, batch: Waterline) -> int:
    air, sea = batch.air, batch.sea
    for i in range(air.count):
        for end in range(batch.ends):
            place, level = system.q[air.nodes[i, end]], batch.surface
            if abs(place[2] + system.reference[0][2] - level) < sea.crest + batch.reaches[i]:
                level += elevation(sea, sea.axes[0].T @ place, system.time)[0][0]
            air.parameters[i, LEVEL + end] = level
    return OK


class Freeboard(Batch):
    """Of one hull."""

    air: InAir
    row: int
    cells: Cells


@inline
def _dry(cells: Cells, i: int, j: int, k: int) -> float:
    """An entry of the moments of a cell's dry part; j is at most k."""
    return cells.wholes[i, j][k] - cells.wet[i, MOMENTS + j][k]


@Compiled
def _find_dry_part(system: System, batch: Freeboard) -> int:
    cells, volume, first, second = batch.cells, 0.0, zero(), eye(0.0)
    for i in range(len(cells.states)):
        if cells.states[i] == FLOODED:
            continue
        own, origin = _dry(cells, i, 3, 3), put(cells.origins[i], 3, 0.0)
        moment = vec(_dry(cells, i, 0, 3), _dry(cells, i, 1, 3), _dry(cells, i, 2, 3))
        volume, first = volume + own, first + moment + own * origin
        second += outer(origin, moment + own * origin) + outer(moment, origin)
        for j in range(3):
            for k in range(3):
                entry = _dry(cells, i, min(j, k), max(j, k))
                second += outer(put(zero(), j, entry), put(zero(), k, 1.0))
    x, y, z, scales = second[0], second[1], second[2], cells.wet[0, SCALES]
    moments = x[0], x[1], x[2], first[0], y[1], y[2], first[1], z[2], first[2], max(0.0, volume)
    found, row = spreads(*moments, scales[2]), batch.air.parameters[batch.row]
    row[_SHARE] = volume * scales[0] if volume * scales[0] > 1e-9 else 0.0
    for k in range(12):
        row[_CENTRE + k if k < 3 else _SHARE + k - 2] = found[k] if row[_SHARE] else 0.0
    return OK


WATERLINE = Element("waterline", load=_follow_waves, batch=Waterline)
FREEBOARD = Element("freeboard", load=_find_dry_part, batch=Freeboard)
