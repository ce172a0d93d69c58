"""The greatest loads along lines, with the peaks that come between the frames of a picture."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from femrigid.results import series
from femrigid.results.geometry import of_kind
from femrigid.results.history import History
from femrigid.results.quantities import TENSION, Quantity
from femrigid.results.series import Curve
from femrigid.results.state import Record, State

_BETWEEN = "interval_peak_tension"
# As a fraction of a line's peak: less than this cannot be seen in a chart.
_VISIBLE = 0.005
_MOST_BINS = 50_000  # of all the curves of a chart


class Samples(NamedTuple):
    """Consecutive frames. `peaks` cover the steps since the frame before."""

    time: np.ndarray  # (frames,), s
    values: np.ndarray  # (frames, segments)
    peaks: np.ndarray  # (frames, segments)
    peak_time: np.ndarray  # (frames,), s: that of the greatest in each row


class Peak(NamedTuple):
    value: float
    segment: int
    frame: int | None = None  # the first at or after it, counted among those chosen
    time: float | None = None  # s


class Envelope(NamedTuple):
    """One line over some frames.

    Attributes
    ----------
    curves : the greatest value along it in each frame; and the least, if it goes below zero.
    spikes : (3, n), for the peaks that the curves miss: the time of the frame that follows each,
        the greatest value in that frame, and the peak.
    peak : the value of greatest size whose time is known.
    untimed : the whole run's `peak_tension`, where it is greater than any whose time is known.
    low, high : the range of all these.
    """

    name: str
    curves: list[Curve]
    spikes: np.ndarray
    peak: Peak
    untimed: Peak | None
    low: float
    high: float

    @property
    def size(self) -> float:
        return max(-self.low, self.high)


def of_lines(result: History, quantity: Quantity, frames: range | None = None) -> list[Envelope]:
    """The envelope of each line and strut. `frames` are consecutive."""
    lines = dict(of_kind(result, "line", "strut"))
    frames = frames or range(len(result.time))
    found = []
    for name, line in lines.items():
        one = envelope(name, samples(result, name, quantity, frames), len(lines))
        # An older run has no other peaks, and an unfinished one has steps after its last frame.
        incomplete = _BETWEEN not in line.fields or len(frames) == len(result.time)
        if quantity is TENSION and incomplete and "peak_tension" in line.constants:
            peaks = np.ravel(line.peak_tension)
            if (peak := float(peaks.max())) > one.high + 1e-6 * one.size:
                one = one._replace(untimed=Peak(peak, int(peaks.argmax())), high=peak)
        found.append(one)
    return found


def samples(result: History, name: str, quantity: Quantity, frames: range) -> Iterator[Samples]:
    """Some consecutive frames of a line, in blocks that fit in memory."""
    line = result[name]
    for block in series.blocks(len(frames), series.width(line.fields["nodes"])):
        some = slice(frames.start + block.start, frames.start + block.stop)
        time, values = result.time[some], quantity.of(line, some)
        if quantity is not TENSION or _BETWEEN not in line.fields:
            yield Samples(time, values, values, time)
            continue
        peaks, when = (np.array(line.fields[key][some]) for key in (_BETWEEN, f"{_BETWEEN}_time"))
        if not block.start:  # the steps before the first frame are no part of these frames
            peaks[0], when[0] = values[0], time[0]
        yield Samples(time, values, peaks, when)


def envelope(name: str, blocks: Iterable[Samples], among: int = 1) -> Envelope:
    """The more lines that it is `among`, the more its curves are thinned."""
    rows = [
        (time, values.min(1), values.argmin(1), values.max(1), peaks.max(1), peaks.argmax(1), when)
        for time, values, peaks, when in blocks
    ]
    columns = map(np.concatenate, zip(*rows, strict=True))
    time, least, least_at, greatest, peaks, peak_at, peak_time = columns
    low, high = float(least.min()), float(peaks.max())
    if high >= -low:
        frame = int(peaks.argmax())
        peak = Peak(high, int(peak_at[frame]), frame, float(peak_time[frame]))
    else:
        frame = int(least.argmin())
        peak = Peak(low, int(least_at[frame]), frame, float(time[frame]))

    visible, bins = _VISIBLE * abs(peak.value), max(50, _MOST_BINS // among)
    curves = [series.curve(name, time, greatest, bins)]
    if np.any(least < np.minimum(greatest, 0) - visible):
        curves.append(series.curve(name, time, least, bins))
    missed = peaks > np.maximum(greatest, np.append(greatest[0], greatest[:-1])) + visible
    kept = series.extremes(np.where(missed, peaks, low), bins)
    spikes = np.array([time, greatest, peaks])[:, kept[missed[kept]]]
    return Envelope(name, curves, spikes, peak, None, low, high)


def value_range(envelopes: list[Envelope]) -> tuple[float, float]:
    """The ends of a colour scale. It includes zero."""
    low, high = min([0.0, *(x.low for x in envelopes)]), max([0.0, *(x.high for x in envelopes)])
    return low, high if high > low else low + 1


def reached(blocks: Iterable[Samples], times: np.ndarray, width: int) -> np.ndarray:
    """(times, width): each segment's value of greatest size since the time before, or 0."""
    found = np.zeros((len(times), width))
    for block in blocks:
        for time, values in (block.time, block.values), (block.peak_time, block.peaks):
            rows = np.minimum(times.searchsorted(time), len(times) - 1)
            rows, starts = np.unique(rows, return_index=True)
            for extreme in np.minimum, np.maximum:
                found[rows] = larger(found[rows], extreme.reduceat(values, starts))
    return found


def painted(
    result: History, name: str, quantity: Quantity, states: list[State], frames: range | None = None
) -> np.ndarray:
    """(states, drawn segments): the value of greatest size in each, or since the one before."""
    blocks = samples(result, name, quantity, frames or range(len(result.time)))
    times = np.array([state.time for state in states])
    between = reached(blocks, times, series.width(result[name].fields["tension"]))
    own = np.array([quantity.of(state[name]) for state in states])
    return larger(own, between[:, drawn_segments(states[0][name])])


def drawn_segments(line: Record) -> np.ndarray:
    """The segment of the run that each segment of a drawn line belongs to."""
    return np.asarray(line.constants.get("drawn_segments", range(np.size(line.tension))))


def larger(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """By size, with its sign."""
    return np.where(abs(second) > abs(first), second, first)
