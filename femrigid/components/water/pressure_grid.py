"""The pressure of waves at many points near each other, from a grid that is filled on demand.

A hull has thousands of vertices and a sea many waves, so summing the one at each of the other
would be slow. The pressure is a cubic Hermite spline through knots that are fixed in space, and at
a knot it is a cubic in time. Places are in the sea's axes, and pressures are heads, in m.
"""

import math
from typing import Any

import numpy as np

from femrigid._numba.jit import inline, part, routine
from femrigid._numba.simd import Vec, differ, dot, put, vec, vec4, zero
from femrigid._numba.structs import Compiled, Floats, Ints, Struct, VecRows, Vecs, call
from femrigid.components.water.wave_kinematics import (
    Sea,
    accelerated,
    elevation,
    instants,
    kinematics,
)
from femrigid.engine.system import OK

SURFACE = -1  # in place of a row
COLUMNS = 2**28  # more than a hull ever passes
# That a knot keeps: the four of its cubic, and one more since stages and frames go back in time.
INSTANTS = 5


class Grid(Struct):
    """Knots in columns along x, lines along y and rows down from the still level."""

    sea: Sea
    gravity: float
    spacing: float
    columns: int  # a power of two, as are the next and the number of `knots`
    lines: int  # 1 in a long-crested sea
    # Three vectors for now, and three for each of its instants: (column, line, row, time); the
    # head and its rate by row, then the rates of both by line; the rates of those by column.
    # On the surface, the elevation and the head that is left there stand for the first two.
    knots: VecRows
    # In a long-crested sea, the spline between two columns and under a row, for as many slots: its
    # factors of 1, x, x² and x³. Their lanes are the factors of the same powers of depth; on the
    # surface, its two quantities.
    patches: Vecs
    numbers: Ints  # of the patch in each slot
    times: Floats
    stride: float  # in numbers, from row to row. Its low bits keep a hull's rows in separate slots
    offset: float  # Bernoulli's constant, as a head under full-grown waves
    layer: float  # m under the surface, over which the head is brought to zero there
    # `fill` is called by its address, or each place that reads a knot would compile it again.
    kernel: int
    slot: int
    key: Vecs  # (1,)


@part
def _exact(grid: Grid, place: Vec, time: float) -> tuple[Vec, Vec]:
    """The two vectors of a knot, with rates by metre and upward."""
    sea, per_gravity = grid.sea, 1.0 / grid.gravity
    found = kinematics(sea, place, time, False)
    pressure = found[6]
    if not sea.superposed:
        grown = 1.0 if time >= sea.ramp else math.sin(0.5 * math.pi * max(time, 0.0) / sea.ramp)
        grown = grown * grown if sea.ramp > 0.0 else 1.0
        pressure += grown * grown * grid.offset * grid.gravity - 0.5 * dot(found[0], found[0])
    # The water's acceleration is minus the gradient of its pressure over density.
    gain, bend = accelerated(sea, found)
    return (
        per_gravity * vec4(pressure, -gain[2], -gain[1], -bend[1][2]),
        per_gravity * vec4(-gain[0], -bend[0][2], -bend[0][1], 0.0),
    )


@part
def _sum(grid: Grid, slot: int, first: int, key: Vec) -> None:
    spacing, time = grid.spacing, key[3]
    place, down = spacing * vec(key[0], key[1], -key[2]), -spacing
    level = bend = zero()
    if key[2] == SURFACE:
        level, bend = elevation(grid.sea, place, time)
        place = put(place, 2, max(-grid.sea.depth, min(0.0, level[0])))
    value, by_x = _exact(grid, place, time)
    if key[2] == SURFACE:
        above, rising, down = max(0.0, level[0]), value[1] - 1.0, 1.0
        miss_by_x = by_x[0] + above * by_x[1] + rising * level[1]
        miss_by_y = value[2] + above * value[3] + rising * level[2]
        miss_twist = by_x[2] + by_x[1] * level[2] + value[3] * level[1] + rising * bend[1]
        value = vec4(level[0], value[0] + above * value[1] - level[0], level[2], miss_by_y)
        by_x = vec4(level[1], miss_by_x, bend[1], miss_twist)
    scale, knot = vec4(1.0, down, spacing, down * spacing), grid.knots[slot]
    knot[first], knot[first + 1], knot[first + 2] = key, scale * value, spacing * scale * by_x


@Compiled
def fill(grid: Grid) -> int:
    """Find the knot that `key` names, and put it into its `slot`."""
    key, knot, value, rate = grid.key[0], grid.knots[grid.slot], zero(), zero()
    first, weights = instants(grid.sea, key[3])
    smooth, oldest = key[3] >= grid.sea.settled, first % INSTANTS
    for k in range(4 if smooth else 1):
        then = put(key, 3, (first + k) * grid.sea.interval) if smooth else key
        instant = oldest + k if oldest + k < INSTANTS else oldest + k - INSTANTS
        start, weight = 3 + 3 * instant, weights[k] if smooth else 1.0
        if differ(knot[start], then):
            _sum(grid, grid.slot, start, then)
        value, rate = value + weight * knot[start + 1], rate + weight * knot[start + 2]
    knot[0], knot[1], knot[2] = key, value, rate
    return OK


@inline
def _slot(grid: Grid, column: int, line: int, row: int) -> int:
    slot = ((row + 1) * grid.lines + (line & (grid.lines - 1))) * grid.columns
    return (slot + (column & (grid.columns - 1))) & (len(grid.knots) - 1)


@inline
def _knot(grid: Grid, column: int, line: int, row: int, time: float) -> tuple[Vec, Vec]:
    slot, key = _slot(grid, column, line, row), vec4(column, line, row, time)
    if differ(grid.knots[slot, 0], key):
        grid.slot, grid.key[0] = slot, key
        call(grid.kernel, grid)
    return grid.knots[slot, 1], grid.knots[slot, 2]


@inline
def _cubic(first: Any, second: Any) -> Any:
    """The factors of the cubic that has these values and derivatives at 0 and at 1."""
    rise = second[0] - first[0]
    cubic = first[1] + second[1] - 2.0 * rise
    return first[0], first[1], rise - first[1] - cubic, cubic


@inline
def evaluate(x: float, factors: Any) -> tuple[Vec, Vec, Vec]:
    """A cubic and two derivatives of it."""
    linear, square, cubic = factors[1], factors[2], factors[3]
    value = factors[0] + x * (linear + x * (square + x * cubic))
    return value, linear + x * (2.0 * square + (3.0 * x) * cubic), 2.0 * square + (6.0 * x) * cubic


@inline
def _hermite(x: float, first: tuple[Vec, Vec], second: tuple[Vec, Vec]) -> tuple[Vec, Vec, Vec]:
    return evaluate(x, _cubic(first, second))


@routine
def _make_patch(grid: Grid, slot: int, column: int, row: int, time: float) -> None:
    patches = grid.patches
    for down in range(1 if row == SURFACE else 2):
        ends = (
            _knot(grid, column, 0, row + down, time),
            _knot(grid, column + 1, 0, row + down, time),
        )
        factors = _cubic(ends[0], ends[1])
        for k in range(4):
            at = 4 * slot + k
            patches[at] = vec4(*_cubic(patches[at], factors[k])) if down else factors[k]


@inline
def on_patch(grid: Grid, x: float, row: float, time: float) -> tuple[Vec, Vec, Vec]:
    """The lanes of a patch at `x`, and two derivatives of them."""
    column = np.floor(x)
    number = int(row * grid.stride + column)
    slot, patches = number & (len(grid.numbers) - 1), grid.patches
    if grid.numbers[slot] != number or grid.times[slot] != time:
        _make_patch(grid, slot, int(column), int(row), time)
        grid.numbers[slot], grid.times[slot] = number, time
    at = 4 * slot
    return evaluate(x - column, (patches[at], patches[at + 1], patches[at + 2], patches[at + 3]))


@inline
def _on_line(grid: Grid, x: float, line: int, row: int, time: float) -> tuple[Vec, Vec, Vec]:
    column = math.floor(x)
    ends = _knot(grid, column, line, row, time), _knot(grid, column + 1, line, row, time)
    return _hermite(x - column, ends[0], ends[1])


@inline
def _halves(found: tuple[Vec, Vec, Vec]) -> tuple[Vec, Vec]:
    value, rate, _ = found
    return vec4(value[0], value[1], rate[0], rate[1]), vec4(value[2], value[3], rate[2], rate[3])


@routine
def _across(grid: Grid, x: float, y: float, row: int, time: float) -> tuple[Vec, Vec, Vec]:
    """The two quantities of a row and their rates by column; and two derivatives of those by y."""
    line = math.floor(y)
    near, far = _on_line(grid, x, line, row, time), _on_line(grid, x, line + 1, row, time)
    return _hermite(y - line, _halves(near), _halves(far))


@inline
def _on_row(grid: Grid, x: float, y: float, row: int, time: float) -> tuple[Vec, Vec]:
    """Each of the two quantities of a row, with its rates by column and by line."""
    value, rate, _ = _across(grid, x, y, row, time)
    return vec(value[0], value[2], rate[0]), vec(value[1], value[3], rate[1])


@inline
def on_surface(grid: Grid, x: float, y: float, time: float) -> tuple[Vec, Vec]:
    if grid.lines > 1:
        return _on_row(grid, x, y, SURFACE, time)
    value, rate, _ = on_patch(grid, x, SURFACE, time)
    return vec(value[0], rate[0], 0.0), vec(value[1], rate[1], 0.0)


@routine
def surface(grid: Grid, place: Vec, time: float) -> tuple[Vec, Vec]:
    """The elevation and its slopes, and its curvatures xx, xy and yy. All is in world axes."""
    per_metre, axes = 1.0 / grid.spacing, grid.sea.axes[0]
    own = per_metre * (axes.T @ place)
    x, y, line, xy, yy = own[0], own[1], 0, 0.0, 0.0
    level = on_surface(grid, x, y, time)[0]
    if grid.lines == 1:
        xx = on_patch(grid, x, SURFACE, time)[2][0]
    else:
        line, (_, rate, bend) = math.floor(y), _across(grid, x, y, SURFACE, time)
        near = _on_line(grid, x, line, SURFACE, time)[2]
        far = _on_line(grid, x, line + 1, SURFACE, time)[2]
        ends = _halves((near, near, near)), _halves((far, far, far))
        xx, xy, yy = _hermite(y - line, ends[0], ends[1])[0][0], rate[2], bend[0]
    slope, c, s = axes @ vec(level[1], level[2], 0.0), axes[0][0], axes[0][1]
    turned = xx * vec(c * c, c * s, s * s) + yy * vec(s * s, -c * s, c * c)
    turned += xy * vec(-2.0 * c * s, c * c - s * s, 2.0 * c * s)
    return vec(level[0], per_metre * slope[0], per_metre * slope[1]), per_metre**2 * turned


@inline
def dynamic_head(grid: Grid, x: float, y: float, z: float, time: float) -> Vec:
    """The waves' head at height `z`, its rates by column and by line, and its derivative by z."""
    per_metre = 1.0 / grid.spacing
    below = min(-z, grid.sea.depth) * per_metre
    rows = max(0.0, below)
    row = math.floor(rows)
    down = rows - row
    if grid.lines == 1:
        factors, by_x, _ = on_patch(grid, x, row, time)
        (own, by_row, _), (along, twist, _) = evaluate(down, factors), evaluate(down, by_x)
        value, rate = vec(own, along, 0.0), vec(by_row, twist, 0.0)
    else:
        ends = _on_row(grid, x, y, row, time), _on_row(grid, x, y, row + 1, time)
        value, rate, _ = _hermite(down, ends[0], ends[1])
    # Going on in a straight line above the water puts the waterline right on a long edge.
    value += min(0.0, below) * rate
    return put(value, 3, -rate[0] * per_metre * (-z <= grid.sea.depth))


@inline
def between_lines(grid: Grid, x: float, y: float, row: int, time: float) -> Vec:
    """What the lanes of a patch are in a long-crested sea, for a short-crested one."""
    near = _across(grid, x, y, row, time)[0]
    return near if row == SURFACE else vec4(*_cubic(near, _across(grid, x, y, row + 1, time)[0]))
