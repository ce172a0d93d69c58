"""Histories to plot, read in blocks so that a stored run of any length will do."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from femrigid.errors import ModelError
from femrigid.results.geometry import of_kind
from femrigid.results.state import State

if TYPE_CHECKING:
    from femrigid.results.result import Result

_BLOCK = 2**19  # numbers read at a time
_BINS = 2000  # more than a plot has pixels across
_MOST_CURVES = 8


class Curve(NamedTuple):
    name: str
    time: np.ndarray
    values: np.ndarray


def blocks(frames: int, width: int) -> Iterator[slice]:
    """Runs of frames that fit in memory, at `width` numbers a frame."""
    step = max(1, _BLOCK // max(1, width))
    return (slice(first, min(first + step, frames)) for first in range(0, frames, step))


def width(field: Any) -> int:
    """How many numbers a field has in each frame."""
    return int(np.prod(field.shape[1:]))


def curve(name: str, time: np.ndarray, values: np.ndarray) -> Curve:
    """A history, thinned if it is long, with all its visible peaks and troughs."""
    if len(time) <= 2 * _BINS:
        return Curve(name, time, values)
    size = -(-len(time) // _BINS)
    rows = np.pad(values, (0, -len(time) % size), "edge").reshape(-1, size)
    extremes = size * np.arange(len(rows)) + np.array([rows.argmin(axis=1), rows.argmax(axis=1)])
    kept = np.unique([0, *extremes.ravel(), len(time) - 1])
    return Curve(name, time[kept], values[kept])


def tensions(result: "Result") -> list[Curve]:
    """The greatest tension along each line or strut; of many, only the most loaded."""
    curves = []
    for name, record in of_kind(result, "line", "strut"):
        field = record.fields["tension"]
        parts = (field[part] for part in blocks(len(field), width(field)))
        greatest = np.concatenate([part.reshape(len(part), -1).max(axis=1) for part in parts])
        curves.append(curve(name, result.time, greatest))
    if len(curves) > _MOST_CURVES:
        curves.sort(key=lambda curve: -abs(curve.values).max())
    return curves[:_MOST_CURVES]


def tension_range(states: list[State]) -> tuple[float, float]:
    """N: the ends of a colour scale for these states. It includes zero."""
    low = high = 0.0
    for state in states:
        for _, line in of_kind(state, "line", "strut"):
            low, high = min(low, np.min(line.tension)), max(high, np.max(line.tension))
    return float(low), float(high if high > low else low + 1)


def snapshots(result: "Result", count: int) -> list[State]:
    """States at even times from the first frame to the last."""
    if not len(time := result.time):
        raise ModelError("The result has no frames, so there is nothing to show.")
    return [result.at(t) for t in np.linspace(time[0], time[-1], count if len(time) > 1 else 1)]


def prefixed(largest: float, unit: str) -> tuple[float, str]:
    """The factor and the name of the multiple of a unit that suits a value."""
    power = int(np.clip(np.log10(largest / 2) // 3, -2, 4)) if largest > 1e-9 else 0
    return 1000.0**power, ("µ", "m", "", "k", "M", "G", "T")[power + 2] + unit
