"""The shapes that lines start in."""

import math
from collections.abc import Callable

import numpy as np

from femrigid.spatial import cross

# The floor's height under points `(..., 3)`, in their coordinates.
Ground = Callable[[np.ndarray], np.ndarray]


def chords(points: np.ndarray) -> np.ndarray:
    steps = points[1:] - points[:-1]
    return np.sqrt((steps * steps).sum(axis=1))


def along(path: np.ndarray, rests: np.ndarray) -> np.ndarray:
    """Points along a polyline, whose distances are in the proportions of `rests`."""
    return at_fractions(path, _fractions(rests))


def between(first: np.ndarray, last: np.ndarray, rests: np.ndarray) -> np.ndarray:
    """A vector for each node, which changes evenly along the line."""
    return first + np.outer(_fractions(rests), last - first)


def _fractions(rests: np.ndarray) -> np.ndarray:
    # A running sum would strain a long, stiff line by its rounding.
    if (rests == rests[0]).all():
        return np.linspace(0, 1, len(rests) + 1)
    reached = np.append(0, np.cumsum(rests))
    return reached / reached[-1]


def at_fractions(path: np.ndarray, fractions: np.ndarray) -> np.ndarray:
    """The points at these fractions of a polyline's length."""
    reached = np.append(0, np.cumsum(chords(path)))
    return np.column_stack([np.interp(fractions * reached[-1], reached, axis) for axis in path.T])


def hanging(
    ends: np.ndarray, rests: np.ndarray, down: np.ndarray, floor: Ground | None
) -> np.ndarray:
    """A catenary between two points, which lies on the `floor` where it would go below."""
    chord, length, fractions = ends[1] - ends[0], math.fsum(rests), _fractions(rests)
    rise = -chord @ down
    across = chord + rise * down
    gap = float(np.linalg.norm(across))
    if gap < 1e-9 * length:
        across = cross(down, np.eye(3)[np.argmin(abs(down))])
    across /= np.linalg.norm(across)
    # A doubled line needs room to turn.
    span = max(gap, min(rests.max(), math.sqrt(length**2 - rise**2) / 2))

    def bed(x: np.ndarray) -> np.ndarray:
        """The floor's height over that under the start."""
        assert floor is not None
        return floor(ends[0] + np.outer(x, across)) - floor(ends[0])

    x, z = _catenary(span, rise, length, length * fractions)
    aside = np.zeros(len(x))
    heights = None if floor is None else np.maximum(ends[:, 2] - floor(ends), 0)
    if heights is not None and down[2] < -0.5 and (z - bed(x)).min() < -heights[0] - 1e-12 * length:
        # Lay it on a level floor, and shear that to the true one, which adds some length.
        level = length
        for _ in range(4):
            x, z = _grounded(span, heights, level, level * fractions)
            steps = np.hypot(np.diff(x), np.diff(z))
            aside = _zigzag(steps, rests * (level / length))
            z = z + bed(x)
            level = length - (np.hypot(np.diff(x), np.diff(z)) - steps).sum()
            level = max(level, length / 2)
    points = ends[0] + np.outer(x, across) - np.outer(z, down)
    points += np.outer(aside, cross(down, across))
    return points + np.outer(fractions, ends[1] - points[-1])


def unstretched(
    points: np.ndarray, rests: np.ndarray, drawn: float, free_end: bool
) -> np.ndarray | None:
    """A like shape whose chords are `rests`, if one is found. `drawn` is the length of its path."""
    length = math.fsum(rests)
    if free_end:
        steps = np.diff(points, axis=0)
        # A path that doubles back exactly has a chord of no length at its turn.
        steps[~steps.any(axis=1)] = 1.0
        steps *= rests[:, None] / np.linalg.norm(steps, axis=1, keepdims=True)
        return np.cumsum([points[0], *steps], axis=0)
    if (abs(chords(points) - rests) < 2e-9 * rests).all():
        return points
    if length <= np.linalg.norm(points[-1] - points[0]) * (1 + 1e-9):
        return along(points[[0, -1]], rests)
    if abs(drawn - length) > 1e-3 * length:
        # A rough path keeps its form, and takes the line's length.
        scaled = bellied(points, rests)
        return None if scaled is None else evened(along(scaled, rests), rests)
    return evened(points, rests)


def bellied(points: np.ndarray, rests: np.ndarray) -> np.ndarray | None:
    """A shape's offsets from its chord, scaled until it has their length. None if it has none."""
    length = math.fsum(rests)
    chord = between(points[0], points[-1], rests)
    offsets = points - chord
    axis = (points[-1] - points[0]) / (np.linalg.norm(points[-1] - points[0]) + 1e-300)
    if abs(offsets - np.outer(offsets @ axis, axis)).max() < 1e-9 * length:
        return None
    scale = _root(lambda x: chords(chord + x * offsets).sum() - length, 1e-12, 1e12)
    return chord + scale * offsets


def evened(points: np.ndarray, chord: np.ndarray) -> np.ndarray | None:
    """The nearest shape with the same ends whose chords have these lengths, if one is found."""
    from scipy.linalg import solve_banded

    points = points.copy()
    rounding = 1e-13 * chord.max() + 1e-15 * abs(points).max()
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
        strain = (chords(np.pad(shift, ((1, 1), (0, 0)))) / chord).max()
        points[1:-1] += shift / max(1.0, 3 * strain)
    return None


def evened_above(points: np.ndarray, rests: np.ndarray, floor: Ground | None) -> np.ndarray | None:
    """As `evened`, but what that pushes through a floor is folded back up."""
    even = evened(points, rests)
    for _ in range(20 * (floor is not None)):
        if even is None or floor is None:
            break
        depths = floor(even) - even[:, 2]
        depths -= max(0.0, depths[0], depths[-1])
        if depths.max() < 1e-3 * rests.min():
            break
        lifted = even + np.outer(2 * depths.clip(0), (0, 0, 1))
        even = even if (again := evened(lifted, rests)) is None else again
    return even


def _zigzag(chords: np.ndarray, rest: np.ndarray) -> np.ndarray:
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
    def legs(radius: float) -> list[float]:
        return [math.sqrt(height * (height + 2 * radius)) for height in heights.tolist()]

    def excess(radius: float) -> float:
        return length - span + sum(radius * math.asinh(x / radius) - x for x in legs(radius))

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
