"""A line's sections, and their division into segments."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid.components.lines.cable import Cable

MAX_SEGMENTS = 1_000_000

# A cable, its unstretched length in m, and its own count of segments, if it has one.
Section = tuple[Cable, float, int | None]


def segment_count(value: Any, what: str) -> int:
    if checks.count(value, what) > MAX_SEGMENTS:
        raise checks.refuse(what, value, f"The limit is {MAX_SEGMENTS:,}: use longer segments.")
    return int(value)


def count_or_counts(value: Any, what: str) -> int | tuple[int, ...]:
    if not (isinstance(value, list | tuple) or np.ndim(value) == 1):
        return segment_count(value, what)
    counts = tuple(segment_count(count, f"{what}[{k}]") for k, count in enumerate(value))
    segment_count(sum(counts), f"{what} in all")
    return counts


def segments_in(length: float, longest: float, what: str) -> int:
    """The fewest segments that divide a length, if none may be longer than `longest`."""
    return segment_count(math.ceil(min(length / longest * (1 - 1e-9), 1e18)), what)


def shared_out(total: int, lengths: Sequence[float]) -> list[int]:
    """At least one segment for each length, and the rest so that the longest is shortest."""
    sizes = np.array(lengths)
    counts = np.maximum(1, (max(0, total - len(sizes)) * sizes / sizes.sum()).astype(int))
    for _ in range(total - counts.sum()):
        counts[np.argmax(sizes / counts)] += 1
    return counts.tolist()


def cable_or_sections(value: Any, what: str) -> Cable | tuple[Section, ...]:
    if isinstance(value, Cable):
        return value
    if not (isinstance(value, list | tuple) and value):
        raise checks.refuse(what, value, "Give a Cable, or a list of (cable, length).")
    return tuple(_section(item, f"{what}[{k}]") for k, item in enumerate(value))


def _section(value: Any, what: str) -> Section:
    if not (isinstance(value, list | tuple) and len(value) in (2, 3)):
        raise checks.refuse(what, value, "Give (cable, length), or (cable, length, segments).")
    cable, length, count = (*value, None)[:3]
    return (
        checks.instance(Cable, "a Cable, and then its length")(cable, f"{what}[0]"),
        checks.positive(length, f"{what}: length"),
        checks.optional(segment_count)(count, f"{what}: segments"),
    )


@dataclass(frozen=True)
class Division:
    """By section: its cable, how many segments it has, and their unstretched length in m."""

    cables: Sequence[Cable]
    counts: Sequence[int]
    lengths: Sequence[float]

    def __iter__(self) -> Iterator[tuple[Cable, slice, float]]:
        """Each section's cable, its segments, and their length."""
        first = 0
        for cable, count, rest in zip(self.cables, self.counts, self.lengths, strict=True):
            yield cable, slice(first, first := first + count), rest

    @property
    def rests(self) -> np.ndarray:
        """m, by segment."""
        return np.repeat(self.lengths, self.counts)

    def each(self, value: Callable[[Cable, float], Any]) -> np.ndarray:
        """By segment: a number or a row, from its cable and its length."""
        return np.repeat([value(cable, rest) for cable, _, rest in self], self.counts, axis=0)


def in_series(lengths: np.ndarray, stiffnesses: np.ndarray) -> np.ndarray:
    """At each inner node: the stiffness, such as EI, of its two half segments together."""
    with np.errstate(divide="ignore"):
        flexibilities = lengths / stiffnesses
    return (lengths[:-1] + lengths[1:]) / (flexibilities[:-1] + flexibilities[1:])
