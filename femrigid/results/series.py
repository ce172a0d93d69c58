"""Histories to plot, read in blocks so that a stored run of any length will do."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from femrigid import _checks as checks
from femrigid.errors import ModelError
from femrigid.results.history import History
from femrigid.results.state import Record, State
from femrigid.results.wraps import as_drawn

_BLOCK = 2**19  # numbers read at a time
_OVERHEAD = 32
_BINS = 2000  # more than a plot has pixels across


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
    return math.prod(field.shape[1:])


def pieces(field: Any) -> Iterator[tuple[slice, np.ndarray]]:
    """The frames of each block of a field, and their values."""
    # The checksums of a stored frame take the room of some numbers more.
    return ((some, field[some]) for some in blocks(len(field), _OVERHEAD + width(field)))


def greatest_of(field: Any) -> np.ndarray:
    """Over the frames."""
    return reduce(np.maximum, (part.max(axis=0) for _, part in pieces(field)))


def field_of(record: Record, field: Any, what: str) -> Any:
    """A field that a user names, stored or derived."""
    if not (isinstance(field, str) and field in (*record.fields, *record._derived())):
        known = ", ".join([*record._exported(), *record._derived()])
        remedy = f"Choose from: {known}." if known else f"A {record.kind} has none that changes."
        raise checks.refuse(what, field, remedy)
    return record._series(field)


def require_finite(result: History, frames: slice, values: np.ndarray, what: str) -> None:
    if not (finite := np.isfinite(values)).all():
        time = result._time[frames.start + np.nonzero(~finite)[0][0]]
        raise ModelError(f"{what} is not finite at t = {time:g} s. Take a window without that.")


def endings(axes: str, shape: tuple[int, ...]) -> Iterator[str]:
    """What tells apart the numbers in one frame of a field, such as "[3].x"."""
    shape, ends = (shape[:-1], [f".{x}" for x in axes]) if axes else (shape, [""])
    return ("".join(f"[{i}]" for i in index) + end for index in np.ndindex(shape) for end in ends)


def _frames_at_once(result: History) -> int:
    widths = [width(field) for r in result.records.values() for field in r.fields.values()]
    # Each field of a file takes a while to find, so with many, more is read at a time.
    return max(1, max(_BLOCK, 4096 * len(widths)) // (sum(widths) + 4))


def excerpts(result: History, frames: range | None = None) -> Iterator[tuple[int, History]]:
    """All frames, or some, as results that fit in memory, each with the count before it."""
    frames = range(len(result.time)) if frames is None else frames
    for first in range(0, len(frames), step := _frames_at_once(result)):
        some = frames[first : first + step]
        yield first, result._excerpt(slice(some.start, some.stop, some.step))


def states(result: History, frames: range) -> Iterator[State]:
    """As they are drawn: see `wraps.as_drawn`."""
    for _, part in excerpts(result, frames):
        yield from map(as_drawn, map(part.at, part.time))


def chosen(result: Any, start: Any, end: Any, every: Any, caller: str) -> range:
    """Every so many of the frames between two times, of a run or of its stress."""
    time, step = require_frames(result), checks.count(every, f"{caller}: every")
    first = time[0] if start is None else checks.number(start, f"{caller}: start")
    last = time[-1] if end is None else checks.number(end, f"{caller}: end")
    margin = 1e-9 * max(abs(time[0]), abs(time[-1]))
    frames = range(
        0 if start is None else bisect_left(time, first - margin),
        len(time) if end is None else bisect_right(time, last + margin),
        step,
    )
    if not frames:
        raise ModelError(
            f"{caller}: no frame lies from {first:g} to {last:g} s. "
            f"The frames cover {time[0]:g} to {time[-1]:g} s."
        )
    return frames


def curve(name: str, time: np.ndarray, values: np.ndarray, bins: int = _BINS) -> Curve:
    """A history, thinned if it is long, with all its visible peaks and troughs."""
    kept = extremes(values, bins)
    return Curve(name, time[kept], values[kept])


def extremes(values: np.ndarray, bins: int) -> np.ndarray:
    """The indices of the ends, and of the least and the greatest in each of so many bins."""
    if len(values) <= 2 * (bins := min(bins, _BINS)):
        return np.arange(len(values))
    size = -(-len(values) // bins)
    rows = np.pad(values, (0, -len(values) % size), "edge").reshape(-1, size)
    found = size * np.arange(len(rows)) + np.array([rows.argmin(axis=1), rows.argmax(axis=1)])
    return np.unique([0, *found.ravel(), len(values) - 1])


def decimals(times: np.ndarray, spare: int) -> int:
    """The fewest decimals that give these times exactly; at most `spare` more than part them."""
    steps = np.diff(times) if len(times) > 1 else abs(times)
    step = float(steps[steps > 0].min()) if steps.any() else 1.0
    most = int(np.clip(np.ceil(-np.log10(step) - 1e-6) + spare, 0, 15))
    exact = (n for n in range(most) if abs(times.round(n) - times).max() <= 1e-6 * step)
    return next(exact, most)


def snapshots(result: History, count: int) -> list[State]:
    """States at even times from the first frame to the last, as they are drawn."""
    if len(time := require_frames(result)) <= _frames_at_once(result):
        result = result._excerpt(slice(None))
    times = np.linspace(time[0], time[-1], count if len(time) > 1 else 1)
    return [as_drawn(result.at(t)) for t in times]


def prefixed(largest: float, unit: str) -> tuple[float, str]:
    """The factor and the name of the multiple of a unit that suits a value."""
    power = (
        int(np.clip(np.log10(largest / 2) // 3, -2, 4)) if largest > 1e-9 and unit[0] != "1" else 0
    )
    return 1000.0**power, ("µ", "m", "", "k", "M", "G", "T")[power + 2] + unit


def require_frames(result: Any) -> Any:
    """Returns their times, which may be in a file."""
    if not len(time := result._time if isinstance(result, History) else result.time):
        raise ModelError("The result has no frames, so there is nothing to show.")
    return time
