"""The pressure of waves at many points near each other, from a grid that is filled on demand.

A hull has thousands of vertices and a sea many waves, so summing the one at each of the other
would be slow. The pressure is a cubic Hermite surface through knots that are fixed in space.
"""

import math

from femrigid._numba.jit import inline, routine
from femrigid._numba.simd import Vec, vec, vec4
from femrigid._numba.structs import Struct, VecRows
from femrigid.components.water.wave_kinematics import Sea, growth, kinematics


class Grid(Struct):
    """Knots along the heading and down from the still level. Pressures are heads, in m."""

    sea: Sea
    gravity: float
    spacing: float
    columns: int  # a power of two, as is the number of `knots`
    # (column, row, time); the head, its rate by row and the elevation; their rates by column
    knots: VecRows
    offset: float  # Bernoulli's constant, as a head under full-grown waves
    layer: float  # m under the surface, over which the head is brought to zero there


@routine
def _fill(grid: Grid, slot: int, column: int, row: int, time: float) -> None:
    sea, spacing = grid.sea, grid.spacing
    motion, rate, level, bend = kinematics(sea, column * spacing, -row * spacing, time, False)
    grown = growth(sea, time)
    motion, gain, level, bend = grown * motion, grown * rate, grown * level, grown * bend
    pressure = level[2]
    if not sea.superposed:
        u, w, u_s, u_z = motion[0], motion[1], motion[2], motion[3]
        pressure += grown * grown * grid.offset * grid.gravity - 0.5 * (u * u + w * w)
        gain += (sea.current + u) * vec4(u_s, u_z, 0.0, bend[1]) + w * vec4(
            u_z, -u_s, 0.0, -bend[0]
        )
    per_gravity = 1.0 / grid.gravity
    grid.knots[slot, 0] = vec(column, row, time)
    # The water's acceleration is minus the gradient of its pressure over density.
    grid.knots[slot, 1] = vec(per_gravity * pressure, per_gravity * spacing * gain[1], level[0])
    grid.knots[slot, 2] = spacing * vec(
        -per_gravity * gain[0], per_gravity * spacing * gain[3], level[1]
    )


@inline
def _knot(grid: Grid, column: int, row: int, time: float) -> tuple[Vec, Vec]:
    slot = (row * grid.columns + (column & (grid.columns - 1))) & (len(grid.knots) - 1)
    key = grid.knots[slot, 0]
    if key[0] != column or key[1] != row or key[2] != time:
        _fill(grid, slot, column, row, time)
    return grid.knots[slot, 1], grid.knots[slot, 2]


@inline
def _hermite(x: float, first: tuple[Vec, Vec], second: tuple[Vec, Vec]) -> tuple[Vec, Vec]:
    """The value and the derivative of the cubic that has these at 0 and at 1."""
    rise = second[0] - first[0]
    cubic = first[1] + second[1] - 2.0 * rise
    square = rise - first[1] - cubic
    value = first[0] + x * (first[1] + x * (square + x * cubic))
    return value, first[1] + x * (2.0 * square + (3.0 * x) * cubic)


@inline
def _along(grid: Grid, s: float, row: int, time: float) -> tuple[Vec, Vec]:
    """On a row: the head and its rate by column, and the rates of both by row."""
    column = math.floor(s)
    ends = _knot(grid, column, row, time), _knot(grid, column + 1, row, time)
    value, rate = _hermite(s - column, ends[0], ends[1])
    return vec(value[0], rate[0], 0.0), vec(value[1], rate[1], 0.0)


@inline
def surface(grid: Grid, s: float, time: float) -> Vec:
    """The elevation of the waves, its slope and its curvature."""
    per_metre = 1.0 / grid.spacing
    column = math.floor(s * per_metre)
    first, second = _knot(grid, column, 0, time), _knot(grid, column + 1, 0, time)
    x = s * per_metre - column
    value, rate = _hermite(x, first, second)
    rise = second[0] - first[0]
    bend = (6.0 - 12.0 * x) * rise + (6.0 * x - 4.0) * first[1] + (6.0 * x - 2.0) * second[1]
    return vec(value[2], rate[2] * per_metre, bend[2] * per_metre * per_metre)


@routine
def _dynamic(grid: Grid, s: float, z: float, time: float) -> Vec:
    """The waves' head at height `z` over the still level, and its derivatives by s and z."""
    per_metre = 1.0 / grid.spacing
    below = min(-z, grid.sea.depth) * per_metre
    rows = max(0.0, below)
    row = math.floor(rows)
    ends = _along(grid, s * per_metre, row, time), _along(grid, s * per_metre, row + 1, time)
    value, rate = _hermite(rows - row, ends[0], ends[1])
    # Going on in a straight line above the water puts the waterline right on a long edge.
    value += min(0.0, below) * rate
    return vec(value[0], value[1] * per_metre, -rate[0] * per_metre * (-z <= grid.sea.depth))


@inline
def head(grid: Grid, s: float, z: float, time: float) -> Vec:
    """The whole head at height `z` over the still level, and its derivatives by s and z.

    It must vanish at the surface as it is now. Superposed waves are stretched to reach there from
    the bed (Wheeler). That would spoil the mean of Bernoulli's pressure at every depth, so what
    the latter misses by, which is of second order, is taken off within a layer.
    """
    level, still = surface(grid, s, time), vec(-z, 0.0, -1.0)
    elevation, slope = level[0], level[1]
    if grid.sea.superposed:
        stretch = 1.0 / max(0.1, 1.0 + elevation / grid.sea.depth)
        below = (elevation - z) * stretch
        found = _dynamic(grid, s, -below, time)
        rising = found[2] * stretch
        by_s = found[1] - rising * slope * (1.0 - below / grid.sea.depth)
        return still + vec(found[0], by_s, rising)
    whole, x = still + _dynamic(grid, s, z, time), max(0.0, (elevation - z) / grid.layer)
    if x >= 1.0:
        return whole
    top = _dynamic(grid, s, elevation, time)
    miss, miss_by_s = top[0] - elevation, top[1] + (top[2] - 1.0) * slope
    weight, fading = 1.0 - x * x * (3.0 - 2.0 * x), 6.0 * x * (1.0 - x) * miss / grid.layer
    return whole - vec(miss * weight, miss_by_s * weight - fading * slope, fading)
