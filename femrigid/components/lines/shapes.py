"""The shapes that lines start in."""

import math
from collections.abc import Callable

import numpy as np


def chords(points: np.ndarray) -> np.ndarray:
    return np.linalg.norm(np.diff(points, axis=0), axis=1)


def along(path: np.ndarray, segments: int) -> np.ndarray:
    """`segments + 1` points at equal distances along a polyline."""
    return at_fractions(path, np.linspace(0, 1, segments + 1))


def at_fractions(path: np.ndarray, fractions: np.ndarray) -> np.ndarray:
    """The points at these fractions of a polyline's length."""
    reached = np.append(0, np.cumsum(chords(path)))
    return np.column_stack([np.interp(fractions * reached[-1], reached, axis) for axis in path.T])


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
    aside = np.zeros(segments + 1)
    heights = None if floor is None else np.maximum(ends[:, 2] - floor, 0)
    if heights is not None and down[2] < -0.5 and z.min() < -heights[0]:
        x, z = _grounded(span, heights, length, arc)
        aside = _zigzag(np.hypot(np.diff(x), np.diff(z)), length / segments)
    points = ends[0] + np.outer(x, across) - np.outer(z, down)
    points += np.outer(aside, np.cross(down, across))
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


def evened_above(points: np.ndarray, chord: float, floor: float | None) -> np.ndarray | None:
    """As `evened`, but what that pushes through a floor is folded back up."""
    level = -np.inf if floor is None else min(floor, points[0, 2], points[-1, 2])
    even = evened(points, chord)
    for _ in range(20):
        if even is None or even[:, 2].min() > level - 1e-3 * chord:
            break
        lifted = even.copy()
        lifted[:, 2] = np.maximum(even[:, 2], 2 * level - even[:, 2])
        even = even if (again := evened(lifted, chord)) is None else again
    return even


def _zigzag(chords: np.ndarray, rest: float) -> np.ndarray:
    """Sideways offsets that take up the slack of a line on a floor, so that it does not buckle."""
    offsets = [0.0]
    for step in np.sqrt(np.maximum(rest**2 - chords**2, 0)) * (chords < 0.99 * rest):
        offsets.append(offsets[-1] - math.copysign(step, offsets[-1]))
    return np.array(offsets)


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
