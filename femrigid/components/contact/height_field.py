"""A height field: a bilinear surface over a grid, which is level across each edge beyond it.

Its normal would jump at each grid line, and Newton's method would cycle in a trough. So the
creases are rounded: for a point over a thousandth of a cell, and for a ball widely enough that it
touches in one place.
"""

import math

import numpy as np

from femrigid._numba.jit import inline, routine
from femrigid._numba.simd import Mat, Vec, dot, eye, mat, outer, put, vec, zero
from femrigid._numba.structs import Compiled, FloatRows, Struct, Vecs

# The columns of a grid line: its coordinate; one over the spacing before and after it, or zero at
# an edge; the lesser spacing; and the greatest change of slope across it.
_AT, _BEFORE, _AFTER, _SPACING, _CREASE = range(5)
_ROUNDING = 1e-3  # of a cell, to each side
_BALL_ROUNDING = 0.75  # of the radius, for each unit of the change of slope


class HeightField(Struct):
    x: FloatRows
    y: FloatRows
    heights: FloatRows  # with a spare row or column at each edge


def height_field(x: np.ndarray, y: np.ndarray, heights: np.ndarray) -> HeightField:
    """Of `heights[i, j]` at `x[i]`, `y[j]`."""

    def lines(at: np.ndarray, rows: np.ndarray) -> np.ndarray:
        inverse = np.pad(1 / np.diff(at), 1)
        slopes = np.diff(np.pad(rows, ((1, 1), (0, 0)), "edge"), axis=0) * inverse[:, None]
        spacing = 1 / np.maximum(np.maximum(inverse[:-1], inverse[1:]), 1e-9)
        creases = abs(np.diff(slopes, axis=0)).max(axis=1)
        return np.column_stack([at, inverse[:-1], inverse[1:], spacing, creases])

    return HeightField(x=lines(x, heights), y=lines(y, heights.T), heights=np.pad(heights, 1))


@inline
def _weights(lines: FloatRows, x: float, radius: float) -> tuple[int, Vec, Vec, Vec]:
    """The nearest grid line; the weights of it and its two neighbours, with two derivatives."""
    low, high = 0, len(lines) - 1
    while low < high:
        middle = (low + high) >> 1
        beyond = 2.0 * x > lines[middle, _AT] + lines[middle + 1, _AT]
        low, high = (middle + 1, high) if beyond else (low, middle)
    line = lines[low]
    width = max(_ROUNDING * line[_SPACING], _BALL_ROUNDING * radius * line[_CREASE])
    width, u = min(width, 0.5 * line[_SPACING]), x - line[_AT]
    past = min(1.0, max(0.0, 0.5 + 0.5 * u / width))
    ramp = width * past * past + max(0.0, u - width)
    before, after = vec(-1.0, 1.0, 0.0) * line[_BEFORE], vec(0.0, -1.0, 1.0) * line[_AFTER]
    value = vec(0.0, 1.0, 0.0) + (u - ramp) * before + ramp * after
    bend = (after - before) * (0.5 / width * (abs(u) < width))
    return low, value, (1.0 - past) * before + past * after, bend


@routine
def penetration(field: HeightField, centre: Vec, radius: float) -> tuple[float, Vec, Mat]:
    """How deep a ball is in the surface, along the normal. Then that normal, and minus its
    derivative by the ball's position."""
    x, y = centre[0], centre[1]
    for _ in range(60):
        i, wx, dx, ddx = _weights(field.x, x, radius)
        j, wy, dy, ddy = _weights(field.y, y, radius)
        a, b, c = field.heights[i], field.heights[i + 1], field.heights[i + 2]
        near = mat(
            vec(a[j], b[j], c[j]),
            vec(a[j + 1], b[j + 1], c[j + 1]),
            vec(a[j + 2], b[j + 2], c[j + 2]),
        )
        level, across = near @ wy, near @ dy
        normal = vec(-dot(dx, level), -dot(wx, across), 1.0)
        normal = normal * (1.0 / math.sqrt(dot(normal, normal)))
        # A ball touches where the normal points at its centre.
        miss = centre - radius * normal - vec(x, y, dot(wx, level))
        if abs(miss[0]) + abs(miss[1]) <= 1e-9 * radius:
            break
        x, y = x + miss[0], y + miss[1]
    twist = dot(dx, across)
    second = mat(vec(dot(ddx, level), twist, 0.0), vec(twist, dot(wx, near @ ddy), 0.0), zero())
    return -dot(normal, miss), normal, (eye(1.0) - outer(normal, normal)) @ second * normal[2]


class _Balls(Struct):
    radius: float
    rows: Vecs  # the centre, and then the depth


@Compiled
def _measure(field: HeightField, balls: _Balls) -> int:
    for i in range(len(balls.rows)):
        centre = balls.rows[i]
        balls.rows[i] = put(centre, 3, penetration(field, centre, balls.radius)[0])
    return 1


def depths_in(field: HeightField, centres: np.ndarray, radius: float) -> np.ndarray:
    """The penetration in m of balls at `centres` `(n, 3)`."""
    balls = _Balls(radius=radius, rows=np.pad(centres, ((0, 0), (0, 1))))
    _measure(field, balls)
    return balls.rows[:, 3]
