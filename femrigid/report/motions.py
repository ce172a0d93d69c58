"""The statistics and the spectra of a body's or a point's motions, read a piece at a time."""

from typing import Any, NamedTuple

import numpy as np

from femrigid.report import spectra
from femrigid.results import series
from femrigid.results.history import History
from femrigid.results.modes import MOTIONS
from femrigid.results.state import Record
from femrigid.results.statistics import statistics

_FEWEST = 16  # frames for a spectrum
_SEGMENT = 64, 2**14  # frames: fewer would resolve nothing, and more are more than a chart shows
_STILL = 1e-7  # m or degrees: a smaller range is what the solver leaves over


class Motions(NamedTuple):
    """Along and about the world's axes, in m and degrees. A point has only the first three."""

    figures: np.ndarray  # (4, motions): minimum, mean, maximum and standard deviation
    moves: np.ndarray  # (motions,), bool
    spectrum: spectra.Spectrum | None

    @property
    def names(self) -> tuple[str, ...]:
        return MOTIONS[: len(self.moves)]


class Sampling(NamedTuple):
    """For Welch's method: the frames that are evenly spaced, their step in s, and a segment's."""

    frames: int
    step: float
    segment: int


def sampling(result: History) -> Sampling | None:
    """None for frames that are too few, or uneven. A run's last interval may be short."""
    time = result._time
    if len(time) < _FEWEST:
        return None
    count, step = len(time), (time[-2] - time[0]) / (len(time) - 2)
    count -= abs(time[-1] - time[-2] - step) > spectra.UNEVEN * step
    for some in series.blocks(count - 1, 64):
        if abs(np.diff(time[some.start : some.stop + 1]) - step).max() > spectra.UNEVEN * step:
            return None
    least, most = _SEGMENT
    size = np.clip(round((count - 1) / spectra.SEGMENTS), min(least, count // 2), most)
    return Sampling(int(count), float(step), int(size))


def motions(result: History, name: str, samples: Sampling | None) -> Motions:
    record, columns = result[name], []
    for field, unit in ("position", 1.0), ("angles", np.degrees(1)):
        if field == "position" or field in record._derived():
            found = statistics(result, name, field, False)
            columns.append(unit * np.array([found.minimum, found.mean, found.maximum, found.std]))
    low, mean, high, _ = figures = np.hstack(columns)
    moves = high - low > _STILL + 1e-14 * abs(mean)
    if not (samples and moves.any()):
        return Motions(figures, moves, None)
    return Motions(figures, moves, spectra.welch(_Coordinates(record, len(moves)), *samples))


class _Coordinates:
    """As an array `(frames, motions)`, of which a slice reads only those frames."""

    def __init__(self, record: Record, count: int) -> None:
        self._record, self.shape = record, (len(record.fields["position"]), count)

    def __getitem__(self, frames: slice) -> Any:
        position = self._record.fields["position"][frames]
        if self.shape[1] == 3:
            return position
        angles = np.unwrap(self._record._series("angles")[frames], axis=0)
        return np.hstack([position, np.degrees(angles)])
