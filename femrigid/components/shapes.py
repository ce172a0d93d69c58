"""The shapes that lines start in."""

import math
from collections.abc import Callable

import numpy as np


def chords(points: np.ndarray) -> np.ndarray:
    return np.linalg.norm(np.diff(points, axis=0), axis=1)


def along(path: np.ndarray, segments: int) -> np.ndarray:
    """`segments + 1` points at equal distances along a polyline."""
    return at_shares(path, np.linspace(0, 1, segments + 1))


def at_shares(path: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The points at these shares of a polyline's length."""
    reached = np.append(0, np.cumsum(chords(path)))
    return np.column_stack([np.interp(shares * reached[-1], reached, axis) for axis in path.T])


def hanging(
    ends: np.ndarray, length: float, segments: int, down: np.ndarray, floor: float | None
) -> np.ndarray:
    """A catenary between two points, which lies on the level `floor` where it would go below."""
    chord = ends[1] - ends[0]
    rise = -chord @ down
    across = chord + rise * down
    gap = float(np.linalg.norm(across))
    if gap < 1e-9 * length:
        across = np.cross(down, np.eye(3)[np.argmin(abs(down))])
    across /= np.linalg.norm(across)
    # A doubled line needs room to turn.
    span = max(gap, min(length / segments, math.sqrt(length**2 - rise**2) / 2))

    arc = np.linspace(0, length, segments + 1)
    x, z = _catenary(span, rise, length, arc)
    heights = None if floor is None else np.maximum(ends[:, 2] - floor, 0)
    if heights is not None and down[2] < -0.5 and z.min() < -heights[0]:
        x, z = _grounded(span, heights, length, arc)
    points = ends[0] + np.outer(x, across) - np.outer(z, down)
    return points + np.outer(arc / length, ends[1] - points[-1])


def bellied(points: np.ndarray, length: float) -> np.ndarray | None:
    """A shape's offsets from its chord, scaled until it has this length. None if it has none."""
    chord = np.linspace(points[0], points[-1], len(points))
    offsets = points - chord
    axis = (points[-1] - points[0]) / (np.linalg.norm(points[-1] - points[0]) + 1e-300)
    if abs(offsets - np.outer(offsets @ axis, axis)).max() < 1e-9 * length:
        return None
    scale = _root(lambda x: chords(chord + x * offsets).sum() - length, 1e-12, 1e12)
    return chord + scale * offsets


def evened(points: np.ndarray, chord: float) -> np.ndarray | None:
    """The nearest shape with the same ends whose chords all have this length, if one is found."""
    from scipy.linalg import solve_banded

    points = points.copy()
    rounding = 1e-13 * chord + 1e-15 * abs(points).max()
    for _ in range(200):
        lengths = chords(points)
        if abs(lengths - chord).max() < rounding:
            return points
        if len(lengths) == 1 or lengths.min() == 0:
            break
        axes = np.diff(points, axis=0) / lengths[:, None]
        bands = np.full((3, len(axes)), 2.0 + 1e-14)
        bands[1, [0, -1]] -= 1
        bands[0, 1:] = bands[2, :-1] = -np.sum(axes[1:] * axes[:-1], axis=1)
        pulls = solve_banded((1, 1), bands, lengths - chord)[:, None] * axes
        shift = np.diff(pulls, axis=0)
        strain = chords(np.pad(shift, ((1, 1), (0, 0)))).max() / chord
        points[1:-1] += shift / max(1.0, 3 * strain)
    return None


def _catenary(span: float, rise: float, length: float, arc: np.ndarray) -> tuple[np.ndarray, ...]:
    slack = math.sqrt(length**2 - rise**2) / span
    half = _root(lambda x: math.sinh(x) / x - slack, 1e-9, 50.0)
    radius = span / (2 * half)
    first = math.atanh(rise / length) - half
    angles = np.arcsinh(math.sinh(first) + arc / radius)
    heights = 2 * np.sinh((angles + first) / 2) * np.sinh((angles - first) / 2)
    return radius * (angles - first), radius * heights


def _grounded(
    span: float, heights: np.ndarray, length: float, arc: np.ndarray
) -> tuple[np.ndarray, ...]:
    def legs(radius: float) -> np.ndarray:
        return np.sqrt(heights * (heights + 2 * radius))

    def excess(radius: float) -> float:
        return length - span + sum(radius * np.arcsinh(legs(radius) / radius) - legs(radius))

    radius = _root(excess, 1e-6 * length, 1e6 * length)
    first, second = legs(radius)
    lying = np.clip(arc, first, max(first, length - second))
    # Where the line is too long to lie straight, it lies slack.
    squeeze = max(0.0, 1 - excess(radius) / max(length - first - second, 1e-9 * length))
    x = radius * np.arcsinh((arc - lying) / radius) + squeeze * lying
    return x - x[0], np.hypot(radius, arc - lying) - radius - heights[0]


def _root(rising: Callable[[float], float], low: float, high: float) -> float:
    """Bisection on a logarithmic scale. Importing SciPy's would cost more than a short run."""
    for _ in range(60):
        middle = math.sqrt(low * high)
        low, high = (middle, high) if rising(middle) < 0 else (low, middle)
    return high
