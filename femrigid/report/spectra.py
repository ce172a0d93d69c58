"""Power spectra, by Welch's method."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from femrigid import _checks as checks
from femrigid.errors import ModelError
from femrigid.report.records import numbers
from femrigid.results import series
from femrigid.results.files import PathLike

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SEGMENTS = 16  # in a record, by default, without their overlap
SHORTEST = 4  # samples in a segment
UNEVEN = 1e-3  # of a step: more than the rounding of times that were printed
_SHOWN = 0.999  # of the variance


@dataclass(frozen=True, eq=False, repr=False)
class Spectrum:
    """A one-sided spectrum, whose area is the variance.

    Attributes
    ----------
    frequencies : (k,), Hz, from 0.
    density : (k, ...), the record's unit squared, per Hz.
    """

    frequencies: np.ndarray
    density: np.ndarray

    def moment(self, n: float) -> Any:
        """mₙ = ∫ fⁿ S df, with f in Hz. A negative `n` leaves out f = 0."""
        first = int(checks.number(n, "moment: n") < 0)
        weights = self.frequencies[first:] ** float(n) * self.frequencies[1]
        return np.tensordot(weights, self.density[first:], 1)[()]

    @property
    def peak_period(self) -> Any:
        """s, at the greatest density above 0 Hz. NaN for a record that does not vary."""
        peaks = self.frequencies[1 + self.density[1:].argmax(axis=0)]
        return np.where(self.density[1:].any(axis=0), 1 / peaks, np.nan)[()]

    @property
    def zero_crossing_period(self) -> Any:
        """s: √(m₀ / m₂). NaN for a record that does not vary."""
        with np.errstate(invalid="ignore"):
            return np.sqrt(self.moment(0) / self.moment(2))

    def plot(self, path: PathLike | None = None) -> "Figure":
        """Draw the density, up to the frequency beyond which there is next to none.

        With `path` (.png, .pdf, .svg) it is written there; without, `pyplot.show()` shows it.
        """
        from femrigid.results import style
        from femrigid.results.plotting.ranges import add_legend, panels

        with panels(1, path, "Spectrum.plot") as (axes,):
            axes.set_prop_cycle(color=style.CURVES)
            self._draw(axes, names := list(series.endings("", self.density.shape[1:])), "unit²")
            axes.figure.suptitle("Spectrum", x=0.01, ha="left", weight="bold")
            if 1 < len(names) <= len(style.CURVES):
                add_legend(axes, len(names))
        return axes.figure  # type: ignore[return-value]

    def __repr__(self) -> str:
        step, last = self.frequencies[[1, -1]]
        return f"<Spectrum from 0 to {last:.4g} Hz, in steps of {step:.4g} Hz>"

    def _draw(self, axes: Any, names: list[str], unit: str) -> None:
        columns = self.density.reshape(len(self.density), -1)
        areas = columns.cumsum(axis=0).sum(axis=1)
        shown = slice(max(int(1.3 * np.argmax(areas >= _SHOWN * areas[-1])), 8) + 2)
        for name, density in zip(names, columns.T, strict=True):
            axes.plot(self.frequencies[shown], density[shown], lw=1.2, label=name)
        axes.set(xlabel="frequency, Hz", ylabel=f"density, {unit}/Hz", xmargin=0, ylim=(0, None))


def spectrum(time: ArrayLike, values: ArrayLike, *, resolution: float | None = None) -> Spectrum:
    """Welch's estimate, from segments that overlap by half, each less its mean, in a Hann window.

    Parameters
    ----------
    time : (n,), s, evenly spaced.
    values : (n, ...): a record, or one in each column.
    resolution : Hz between frequencies, to within the rounding to whole samples. By default it is
        16 over the duration. A finer one averages fewer segments, so it is noisier.
    """
    times = numbers(time, "spectrum: time", flat=True)
    records = numbers(values, "spectrum: values")
    if len(records) != len(times) or len(times) < SHORTEST or not records.size:
        raise ModelError(
            f"spectrum: time has {len(times)} samples, and values has the shape {records.shape}. "
            f"Give a row of values for each time, and at least {SHORTEST}."
        )
    step = _even_step(times)
    duration = step * (len(times) - 1)
    given = checks.optional(checks.positive)(resolution, "spectrum: resolution")
    size = round(min(1 / (given or SEGMENTS / duration) / step, 1e18))
    if not SHORTEST <= size <= len(times):
        raise ModelError(
            f"spectrum: resolution is {given or SEGMENTS / duration:.4g} Hz, but {duration:g} s in "
            f"steps of {step:g} s allow {1 / (step * len(times)):.4g} to "
            f"{1 / (step * SHORTEST):.4g} Hz. Give one of those, or a longer record."
        )
    return welch(records, len(records), step, size)


def welch(records: Any, count: int, step: float, size: int) -> Spectrum:
    """Of the first `count` samples, in segments of `size`. Only some are read at a time."""
    from scipy import signal

    hop = size - size // 2
    segments, total = (count - size) // hop + 1, np.zeros(())
    for some in series.blocks(segments, 4 * size * series.width(records)):
        part = records[some.start * hop : (some.stop - 1) * hop + size]
        # Less its first sample, a record that does not vary leaves no rounding.
        frequencies, density = signal.welch(part - part[0], 1 / step, nperseg=size, axis=0)
        total = total + density * (some.stop - some.start)
    return Spectrum(frequencies, total / segments)


def _even_step(times: np.ndarray) -> float:
    steps = np.diff(times)
    usual = np.median(steps)
    if (uneven := (abs(steps - usual) > UNEVEN * usual) | (steps <= 0)).any():
        k = int(uneven.argmax())
        last = k == len(steps) - 1
        raise ModelError(
            f"spectrum: time is uneven. It goes from {times[k]:.9g} to {times[k + 1]:.9g} s, and "
            f"its usual step is {usual:.9g} s. "
            + ("Leave out the last frame." if last else "Give rising times in equal steps.")
        )
    return float(steps.mean())
