"""The least, mean and greatest values of a field, from one pass over its frames."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from femrigid import _checks as checks
from femrigid.errors import ModelError
from femrigid.results import along, series, style
from femrigid.results.fields import interval_peaks
from femrigid.results.files import PathLike
from femrigid.results.history import History
from femrigid.results.state import Record

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Statistics:
    """One field of one component, over the frames of a run. It prints as a table.

    Attributes
    ----------
    minimum, mean, maximum, std : in the field's `unit`, with the shape of one frame. `std` is the
        standard deviation over n.
    time_of_maximum : s, of the first frame that has each maximum.
    distance : for a field along a line, the unstretched m from its start to each node, or to each
        segment's middle; else None. On a winch, it holds when the most line is out.
    peak_tension : for tension, N, over all steps; else None.
    time_of_peak : s, of the greatest of those; None if the run does not say.
    """

    component: str
    field: str
    unit: str
    axes: str
    minimum: Any
    mean: Any
    maximum: Any
    std: Any
    time_of_maximum: Any
    distance: Any = None
    peak_tension: Any = None
    time_of_peak: float | None = None

    def plot(self, path: PathLike | None = None) -> "Figure":
        """Draw the range graph of a field along a line, and return the figure.

        With `path` (.png, .pdf, .svg) it is written there; without, `pyplot.show()` shows it.
        """
        from femrigid.results.plotting.ranges import range_graph

        if self.distance is None:
            raise ModelError(
                f"Statistics.plot: {self.field} of {self.component!r} is not a field along a line, "
                "so it has no range graph. Print the statistics instead."
            )
        return range_graph(self, path)

    def __repr__(self) -> str:
        columns: dict[str, Any] = {"": list(series.endings(self.axes, np.shape(self.mean)))}
        if self.distance is not None:
            columns["distance, m"] = np.repeat(self.distance, len(self.axes) or 1)
        columns |= {name: getattr(self, name) for name in ("minimum", "mean", "maximum", "std")}
        columns["time of maximum, s"] = self.time_of_maximum
        if self.peak_tension is not None:
            columns["peak"] = self.peak_tension
        title = f"{self.field} of {style.shown(self.component)}" + f", {self.unit}" * bool(
            self.unit
        )
        return f"{title}\n{style.table(columns)}"


def statistics(result: History, component: Any, field: str, magnitude: bool) -> Statistics:
    record, name = result[component], result._name(component)
    checks.flag(magnitude, "statistics: magnitude")
    values = series.field_of(record, field, f"statistics: the field of {name!r}")
    series.require_frames(result)
    info, spread = record.info(field), _Spread()
    for frames, part in _pieces(values, info.interpolation == "angle"):
        series.require_finite(result, frames, part, f"statistics: {field} of {name!r}")
        if magnitude:
            part = np.linalg.norm(part, axis=-1) if info.axes else abs(part)
        spread.add(part, result._time[frames])
    extras: dict[str, Any] = {"distance": along.distance(record, field)}
    if field == "tension" and "peak_tension" in record.constants:
        extras["peak_tension"] = np.reshape(record.peak_tension, spread.mean.shape)[()]
        extras["time_of_peak"] = _time_of_peak(record, spread)
    labels = f"|{field}|" if magnitude else field, info.unit, "" if magnitude else info.axes
    return Statistics(name, *labels, *spread.found(), **extras)


def _pieces(values: Any, are_angles: bool) -> Iterator[tuple[slice, np.ndarray]]:
    """An angle goes on past ±π, or one that swings about π would have a mean of zero."""
    last = None
    for frames, part in series.pieces(values):
        if are_angles:
            joined = np.concatenate([part[:1] if last is None else last, part])
            part = np.unwrap(joined, axis=0)[1:]
            last = part[-1:]
        yield frames, part


class _Spread:
    """Blocks are merged by their means and their squares about those, which loses no digits."""

    def __init__(self) -> None:
        self.count = 0
        self.mean = self.squares = self.time = np.zeros(())
        self.minimum, self.maximum = np.array(np.inf), np.array(-np.inf)

    def add(self, values: np.ndarray, time: np.ndarray) -> None:
        mean, maximum, count = values.mean(axis=0), values.max(axis=0), len(values)
        shift, share = mean - self.mean, count / (self.count + count)
        squares = ((values - mean) ** 2).sum(axis=0) + shift**2 * self.count * share
        self.mean, self.squares = self.mean + share * shift, self.squares + squares
        self.time = np.where(maximum > self.maximum, time[values.argmax(axis=0)], self.time)
        self.minimum = np.minimum(self.minimum, values.min(axis=0))
        self.maximum = np.maximum(self.maximum, maximum)
        self.count += count

    def found(self) -> list[Any]:
        std = np.sqrt(self.squares / self.count)
        return [x[()] for x in (self.minimum, self.mean, self.maximum, std, self.time)]


def _time_of_peak(line: Record, spread: _Spread) -> float | None:
    """None for a peak between the frames of an older run, or after the last frame."""
    between, when = interval_peaks("peak_tension")
    peak = np.max(line.peak_tension)
    for frames, part in series.pieces(line.fields.get(between, np.zeros((0, 1)))):
        if (rows := np.flatnonzero(part.max(axis=1) >= peak)).size:
            return float(line.fields[when][frames.start + rows[0]])
    shown = np.ravel(spread.maximum)
    return float(np.ravel(spread.time)[shown.argmax()]) if shown.max() >= peak else None
