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
    knots: VecRows  # (column, row, time); the head and its rate by row; their rates by column


@routine
def _fill(grid: Grid, slot: int, column: int, row: int, time: float) -> None:
    spacing = grid.spacing
    _, gain, level = kinematics(grid.sea, column * spacing, -row * spacing, time, False)
    scale = growth(grid.sea, time) / grid.gravity
    grid.knots[slot, 0] = vec(column, row, time)
    # The water's acceleration is minus the gradient of its pressure over density.
    grid.knots[slot, 1] = scale * vec(level[2], spacing * gain[1], 0.0)
    grid.knots[slot, 2] = scale * spacing * vec(-gain[0], spacing * gain[3], 0.0)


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
def head(grid: Grid, s: float, z: float, time: float) -> Vec:
    """The whole head at height `z` over the still level, its derivatives by s and z, and the depth.

    The wave's profile is stretched to reach from the bed to the surface as it is now (Wheeler),
    so the pressure vanishes just there.
    """
    per_metre = 1.0 / grid.spacing
    surface = _along(grid, s * per_metre, 0, time)[0]
    elevation, slope = surface[0], surface[1] * per_metre
    stretch = 1.0 / max(0.1, 1.0 + elevation / grid.sea.depth)
    below = (elevation - z) * stretch
    if below > grid.sea.depth:
        below, stretch = grid.sea.depth, 0.0
    rows = max(0.0, below * per_metre)
    row = math.floor(rows)
    ends = _along(grid, s * per_metre, row, time), _along(grid, s * per_metre, row + 1, time)
    value, rate = _hermite(rows - row, ends[0], ends[1])
    # Going on in a straight line above the water puts the waterline right on a long edge.
    value += min(0.0, below * per_metre) * rate
    sinking = rate[0] * per_metre * stretch
    by_s = value[1] * per_metre + sinking * slope * (1.0 - below / grid.sea.depth)
    return vec4(value[0] - z, by_s, -1.0 - sinking, elevation - z)
