"""The fatigue of lines in tension, by Miner's sum."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from femrigid import _checks as checks
from femrigid._checks import Checked
from femrigid.errors import ModelError
from femrigid.report.cycles import Counter, Cycles, rainflow
from femrigid.report.records import numbers, refuse_failure
from femrigid.results import along, series, style
from femrigid.results.fields import interval_peaks
from femrigid.results.history import History
from femrigid.results.state import Record

YEAR = 365.25 * 86400  # s
# The frames are too far apart if the peaks between them raise the damage by this factor,
_MISSED = 1.25
_HARMLESS = 1e5  # unless the line would last this many years even so


class TNCurve(checks.Settings):
    """A line lasts k / Rᵐ cycles, where R is the tension range over `breaking_strength`, in N."""

    __module__ = "femrigid.report"
    k = Checked(checks.positive)
    m = Checked(checks.positive)
    breaking_strength = Checked(checks.positive)

    def __init__(self, k: float, m: float, breaking_strength: float) -> None:
        self.k, self.m, self.breaking_strength = k, m, breaking_strength

    def __repr__(self) -> str:
        return f"TNCurve({self.k:g}, {self.m:g}, breaking_strength={self.breaking_strength:g})"

    def damage(self, values: ArrayLike) -> float:
        """Miner's sum for one record of tension `(n,)`, in N. At 1 the line fails."""
        return self._sum(rainflow(numbers(values, "TNCurve.damage: values", flat=True)))

    def _sum(self, cycles: Cycles) -> float:
        return float(cycles.counts @ (cycles.ranges / self.breaking_strength) ** self.m / self.k)


@dataclass(frozen=True, eq=False, repr=False)
class Fatigue:
    """For each segment of a line, `(segments,)`. It prints as a table.

    Attributes
    ----------
    damage : Miner's sum in the result.
    life : years of 365.25 days of such weather; `inf` without damage. No safety factor is applied.
    distance : the unstretched m from the line's start to the segment's middle.
    """

    damage: np.ndarray
    life: np.ndarray
    distance: np.ndarray

    def __repr__(self) -> str:
        columns = {"distance, m": self.distance, "damage": self.damage, "life, years": self.life}
        return style.table(columns)


def fatigue(result: History, line: Any, curve: TNCurve | Sequence[TNCurve]) -> Fatigue:
    """The damage that the tension in a run's frames does to each segment of a line, and its life.

    It warns where the frames are too far apart to show the cycles.

    Parameters
    ----------
    result : a run, or a window of it that leaves out the start.
    line : the line, or its name.
    curve : a `TNCurve`; or a list, with one for each of the line's sections.
    """
    refuse_failure(result, "fatigue: result")
    checks.instance(History, "a Result")(result, "fatigue: result")
    record, name = result[line], result._name(line)
    if record.kind != "line":
        raise checks.refuse("fatigue: line", name, f"That is a {record.kind}. Give a line.")
    curves, tension = _by_segment(curve, record, name), record.fields["tension"]
    if len(tension) < 2:
        raise ModelError("fatigue: the result has no duration. Give two or more frames.")

    def checked() -> Iterator[np.ndarray]:
        for frames, part in series.pieces(tension):
            series.require_finite(result, frames, part, f"fatigue: the tension of {name!r}")
            yield part

    damage, years = _damage(checked(), curves), (result._time[-1] - result._time[0]) / YEAR
    _note_overload(record, name, curves)
    worst = int(damage.argmax() if damage.any() else np.argmax(getattr(record, "peak_tension", 0)))
    fuller = _damage(_with_peaks(record, worst), [curves[worst]])[0]
    if fuller > max(_MISSED * damage[worst], years / _HARMLESS):
        checks.warn(
            f"fatigue: the frames miss cycles in {name!r}. With the peaks between them, segment "
            f"{worst} has a damage of at least {fuller:.3g}, not {damage[worst]:.3g}. Run with a "
            "smaller save_every."
        )
    life = np.divide(years, damage, np.full(len(damage), np.inf), where=damage > 1e-300)
    return Fatigue(damage, life, np.asarray(along.distance(record, "tension")))


def _by_segment(curve: Any, line: Record, name: str) -> list[TNCurve]:
    counts = line.constants.get("section_segments", line.fields["tension"].shape[1:])
    given = list(curve) if isinstance(curve, list | tuple) else [curve] * len(counts)
    if not all(isinstance(x, TNCurve) for x in given):
        remedy = "Give a TNCurve, or a list with one for each section."
        raise checks.refuse("fatigue: curve", curve, remedy)
    if len(given) != len(counts):
        raise ModelError(
            f"fatigue: curve is a list of {len(given)}, but {name!r} has {len(counts)} "
            f"section{'s' * (len(counts) > 1)}. Give one TNCurve, or one for each."
        )
    return [x for x, count in zip(given, counts, strict=True) for _ in range(count)]


def _damage(pieces: Iterable[np.ndarray], curves: list[TNCurve]) -> np.ndarray:
    """By column of the pieces."""
    counters = [Counter() for _ in curves]

    def of(piece: np.ndarray, last: bool) -> np.ndarray:
        columns = zip(curves, counters, piece.T, strict=True)
        return np.array([curve._sum(counter.add(x, last)) for curve, counter, x in columns])

    return sum(of(piece, False) for piece in pieces) + of(np.zeros((0, len(curves))), True)


def _with_peaks(line: Record, segment: int) -> Iterator[np.ndarray]:
    """A segment's tension, with the peak between each two frames. Nothing in an older run."""
    peaks = line.fields.get(interval_peaks("peak_tension")[0])
    for frames, part in series.pieces(peaks) if peaks is not None else ():
        both = np.column_stack([part[:, segment], line.fields["tension"][frames, segment]])
        yield both.reshape(-1, 1)[int(not frames.start) :]


def _note_overload(line: Record, name: str, curves: list[TNCurve]) -> None:
    strengths = np.array([curve.breaking_strength for curve in curves])
    if (loads := getattr(line, "peak_tension", 0.0) / strengths).max() > 1:
        worst = loads.argmax()
        checks.warn(
            f"fatigue: {name!r} reaches {line.peak_tension[worst]:.4g} N, which is above its "
            f"breaking_strength of {strengths[worst]:.4g} N. It would break, whatever its life."
        )
