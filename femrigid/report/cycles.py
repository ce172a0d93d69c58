"""Rainflow counting by ASTM E1049, of a whole record or of one that comes in pieces."""

from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from rainflow import extract_cycles

from femrigid.report.records import numbers


class Cycles(NamedTuple):
    """The `ranges` and `means` of a record's cycles, in its unit. Each of `counts` is 1 or 0.5."""

    ranges: np.ndarray
    means: np.ndarray
    counts: np.ndarray


def rainflow(values: ArrayLike) -> Cycles:
    """Count the cycles of a record `(n,)` by ASTM E1049, without bins.

    What is left over counts as half cycles.
    """
    return Counter().add(numbers(values, "rainflow: values", flat=True), last=True)


class Counter:
    """Its pieces give the very cycles that the whole record would."""

    def __init__(self) -> None:
        self._open = np.zeros(0)  # the turning points whose ranges may yet close

    def add(self, values: np.ndarray, last: bool) -> Cycles:
        """The cycles that these values settle."""
        points = _turning_points(np.append(self._open, values))
        found = np.fromiter(chain.from_iterable(extract_cycles(points.tolist())), float)
        ranges, means, counts, starts, _ = found.reshape(-1, 5).T
        settled = len(ranges)
        if not last:
            # What was left over comes at the end: half cycles, each smaller than the one before.
            while settled and counts[settled - 1] == 0.5:
                if settled < len(ranges) and ranges[settled - 1] <= ranges[settled]:
                    break
                settled -= 1
            self._open = np.append(points[starts[settled:].astype(int)], points[-1:])
        return Cycles(ranges[:settled], means[:settled], counts[:settled])


def _turning_points(values: np.ndarray) -> np.ndarray:
    """With the first and the last. The library would find them too, but far more slowly."""
    values = values[np.diff(values, prepend=np.nan) != 0]
    rises = values[1:] > values[:-1]
    return values if len(values) < 3 else values[np.r_[True, rises[1:] != rises[:-1], True]]
