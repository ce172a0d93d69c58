"""The head of water at a hull's vertices, four at a time, and its gradient at one.

It must vanish at the surface as it is now. Superposed waves are stretched to reach there from the
bed (Wheeler). That would spoil the mean of Bernoulli's pressure at every depth, so what the latter
misses by, which is of second order, is taken off within a layer. Places are in the sea's axes.
"""

import math
from typing import Any

import numpy as np

from femrigid._numba.gather import four_from
from femrigid._numba.jit import inline, routine, select
from femrigid._numba.lanes import plus, spread, times
from femrigid._numba.simd import Mat, Vec, put, splat, vec, vec4
from femrigid._numba.structs import FloatRows, Floats, Struct, VecRows, Vecs, aligned
from femrigid.components.water.pressure_grid import (
    SURFACE,
    Grid,
    between_lines,
    dynamic_head,
    evaluate,
    on_patch,
    on_surface,
)

# The head of a vertex that is surely dry, until a cut triangle needs it.
_UNKNOWN = -1e30
_SKIPPED = SURFACE - 1.0  # in place of its row

# The rows of `Heads.fours`. X, Y and BELOW are in spacings of the grid. BELOW counts from ROW.
# UNDER is the depth under the surface, and MISS the head to be taken off.
_X, _Y, _Z, _ROW, _BELOW, _UNDER, _MISS, _HEAD = range(8)


class Heads(Struct):
    grid: Grid
    clearance: float  # m over the surface, beyond which a vertex is surely dry
    vertices: VecRows  # (fours, 3): x, y and z in body axes
    fours: VecRows  # (8, fours)
    singles: FloatRows  # the same memory, by vertex
    values: Floats  # its last row
    splines: Vecs  # by vertex, the lanes of its patch

    @classmethod
    def of(cls, vertices: np.ndarray, grid: Grid) -> "Heads":
        padded = np.pad(vertices, ((0, -len(vertices) % 4), (0, 0)), "edge")
        fours = aligned(_HEAD + 1, len(padded) // 4, 4)
        heads = cls(grid=grid, clearance=0.05 * grid.spacing, splines=aligned(len(padded), 4))
        heads.set(fours=fours, singles=fours.reshape(len(fours), -1), values=fours[_HEAD].ravel())
        heads.vertices = aligned(len(padded) // 4, 3, 4)
        heads.vertices[:] = padded.reshape(-1, 4, 3).mT
        return heads


@routine
def find_heads(heads: Heads, origin: Vec, to_sea: Mat, time: float) -> None:
    """Fill `values`, for a body with this origin and these axes."""
    fours, count, waves = heads.fours, len(heads.vertices), heads.grid.sea.crest > 0.0
    per_metre = 1.0 / heads.grid.spacing
    for i in range(count):
        place = spread(origin)
        for k in range(3):
            place = plus(place, times(heads.vertices[i, k], spread(to_sea[k])))
        fours[_X, i], fours[_Y, i] = per_metre * place[0], per_metre * place[1]
        fours[_Z, i], fours[_ROW, i], fours[_HEAD, i] = place[2], splat(SURFACE), -place[2]
    if not waves:
        return
    _look_up(heads, 0, count, time)
    for i in range(count):
        found = heads.splines[four_from(4 * i, 4 * i + 4)[0]]
        fours[_UNDER, i], fours[_MISS, i] = found[0] - fours[_Z, i], found[1]
    # In a long-crested sea a head costs so little that those near the surface are found unasked.
    reach = heads.grid.spacing if heads.grid.lines == 1 else heads.clearance
    _add_waves(heads, 0, count, time, reach)


@inline
def find_unknown(heads: Heads, vertex: int, time: float) -> None:
    if heads.values[vertex] == _UNKNOWN:
        _add_waves(heads, vertex // 4, vertex // 4 + 1, time, math.inf)


@routine
def _look_up(heads: Heads, first: int, end: int, time: float) -> None:
    grid, splines, rows = heads.grid, heads.splines, heads.singles[_ROW]
    x, y = heads.singles[_X], heads.singles[_Y]
    for j in range(4 * first, 4 * end if grid.lines == 1 else 0):
        if rows[j] >= SURFACE:
            splines[j] = on_patch(grid, x[j], rows[j], time)[0]
    for j in range(4 * first, 4 * end if grid.lines > 1 else 0):
        if rows[j] >= SURFACE:
            splines[j] = between_lines(grid, x[j], y[j], int(rows[j]), time)


@inline
def _stretch(grid: Grid, level: Any) -> Any:
    return 1.0 / max(1.0 + level / grid.sea.depth, 0.1)


@inline
def _taken_off(share: Any) -> Any:
    """The fraction of the miss, at this share of the layer under the surface."""
    return 1.0 - share * share * (3.0 - 2.0 * share)


@routine
def _add_waves(heads: Heads, first: int, end: int, time: float, reach: float) -> None:
    """For the vertices of these fours that are less than `reach` over the surface."""
    grid, fours, superposed = heads.grid, heads.fours, heads.grid.sea.superposed
    per_metre, per_layer = 1.0 / grid.spacing, 1.0 / grid.layer
    for i in range(first, end):
        under, z = fours[_UNDER, i], fours[_Z, i]
        depth = under * _stretch(grid, under + z) if superposed else -z
        below = per_metre * min(depth, grid.sea.depth)
        row = math.floor(max(below, 0.0))
        fours[_ROW, i], fours[_BELOW, i] = select(under + reach, row, _SKIPPED), below - row
    _look_up(heads, first, end, time)
    for i in range(first, end):
        under, below = fours[_UNDER, i], fours[_BELOW, i]
        value, rate, _ = evaluate(max(below, 0.0), heads.splines[four_from(4 * i, 4 * i + 4)[0]])
        # Going on in a straight line above the water puts the waterline right on a long edge.
        value += min(below, 0.0) * rate - fours[_Z, i]
        if not superposed:
            share = min(max(under * per_layer, 0.0), 1.0)
            value -= _taken_off(share) * fours[_MISS, i]
        value = select(under + heads.clearance, value, min(value, 0.0))
        fours[_HEAD, i] = select(under + reach, value, _UNKNOWN)


@routine
def gradient(grid: Grid, place: Vec, time: float) -> Vec:
    """That of the head."""
    sea, down = grid.sea, vec(0.0, 0.0, -1.0)
    if sea.crest == 0.0:
        return down
    per_metre = 1.0 / grid.spacing
    x, y, z = place[0] * per_metre, place[1] * per_metre, place[2]
    level, miss = on_surface(grid, x, y, time)
    under = level[0] - z
    stretch = _stretch(grid, level[0])
    found = dynamic_head(grid, x, y, -under * stretch if sea.superposed else z, time)
    if sea.superposed:
        rising = found[3] * stretch
        slope = vec(0.0, level[1], level[2]) * (1.0 - under * stretch / sea.depth)
        found = put(found, 3, rising) - rising * slope
    elif under < grid.layer:
        share = max(0.0, under / grid.layer)
        fading = 6.0 * share * (1.0 - share) * miss[0] / grid.layer
        found -= _taken_off(share) * miss
        found += fading * vec4(0.0, level[1], level[2], -1.0)
    return down + vec(per_metre * found[1], per_metre * found[2], found[3])
