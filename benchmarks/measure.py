"""Timing, and the table that every benchmark prints."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

Value = TypeVar("Value")


@dataclass(frozen=True)
class Row:
    """One piece of work done by femrigid and by a peer. Times are CPU seconds."""

    work: str
    peer: str
    seconds: float
    peer_seconds: float
    error: float
    peer_error: float
    allowed_error: float
    target: float
    remark: str = ""

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.seconds

    @property
    def verdict(self) -> str:
        if not self.error <= self.allowed_error:
            return "INACCURATE"
        verdict = "met" if self.ratio >= self.target else "MISSED"
        return verdict if self.peer_error <= self.allowed_error else f"{verdict}; peer inaccurate"


def timed(work: Callable[[], Value], repeats: int = 3) -> tuple[float, Value]:
    """The least CPU time of several runs, which leaves compilation out, and the last value."""
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        value = work()
        seconds.append(time.process_time() - start)
    return min(seconds), value


def in_turns(ours: Callable[[], Any], peer: Callable[[], Any], turns: int) -> list[Any]:
    """The quickest answer of each side, whose first item is its time.

    The sides take turns, so that a busy spell of the machine falls on both. The peer gets one BLAS
    thread: idle ones spin, and that would count in its CPU time.
    """
    answers = []
    for _ in range(turns):
        own = ours()
        with threadpool_limits(1):
            answers.append((own, peer()))
    return [min(side, key=lambda answer: answer[0]) for side in zip(*answers, strict=True)]


def show(rows: Iterable[Row]) -> None:
    """Print rows as a Markdown table."""
    print("| work | peer | femrigid, s | peer, s | ratio | target | error | peer's | allowed | |")
    print("|---" * 10 + "|")
    for row in rows:
        print(
            f"| {row.work} | {row.peer} | {row.seconds:.3g} | {row.peer_seconds:.3g} "
            f"| {row.ratio:.3g}× | {row.target:.3g}× | {row.error:.2g} | {row.peer_error:.2g} "
            f"| {row.allowed_error:g} | {'; '.join(filter(None, (row.verdict, row.remark)))} |",
            flush=True,
        )
