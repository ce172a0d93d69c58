"""The frames of a run, as data."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from femrigid.errors import ModelError
from femrigid.results.interpolation import interpolated
from femrigid.results.state import Energy, Event, Record, Records, State


@dataclass(frozen=True)
class Stats:
    """What the solver did in a run: `result.stats`.

    Attributes
    ----------
    method : "implicit" or "explicit", whichever covered most of the run.
    reason : why it was used.
    steps, rejected_steps : how many were accepted, and how many were tried again shorter.
    iterations, factorizations : the counts of Newton's iterations, and of factored tangents.
    """

    method: str
    reason: str
    steps: int
    rejected_steps: int
    iterations: int
    factorizations: int


class History(Records):
    """Records with frames first. Storage, plots and exports take one; `Result` calls them."""

    complete = True

    def __init__(
        self,
        time: np.ndarray,
        records: Mapping[str, Record],
        energy: Energy,
        stats: Stats,
        names: Mapping[Any, str],
        events: Iterable[Event] = (),
    ) -> None:
        super().__init__(records, names, events)
        self.time, self.energy, self.stats = time, energy, stats

    @property
    def _time(self) -> Any:
        """`time`, of which a stored run reads only what is asked for."""
        return self.time

    def at(self, t: float) -> State:
        """The state at time `t` in s.

        Between frames, positions follow a cubic through the velocities. A run that starts from such
        a state steps there from the frame before.
        """
        times = self.time
        margin = 1e-9 * max(abs(times[0]), abs(times[-1])) if len(times) else 0
        if not (len(times) and times[0] - margin <= t <= times[-1] + margin):
            span = f"{times[0]:g} to {times[-1]:g} s" if len(times) else "no time at all"
            raise ModelError(f"Result.at: t is {t} s, but the frames cover {span}.")
        after = min(int(np.searchsorted(times, t - margin)), len(times) - 1)
        before = after if times[after] <= t + margin else after - 1
        pair = self._excerpt(slice(before, after + 1))
        if before == after:
            return pair._frame(0, float(t), margin)
        first, last = (pair._frame(k, float(pair.time[k]), margin) for k in (0, 1))
        return interpolated(first, last, float(t))

    def _frame(self, k: int, time: float, margin: float) -> State:
        records = {
            name: r._with({key: x[k] + 0 for key, x in r.fields.items()})
            for name, r in self.records.items()
        }
        energy = Energy(*(x[k] for x in self.energy))
        past = (event for event in self.events if event.time <= time + margin)
        return State(time, records, energy, self._names, events=past)

    def _excerpt(self, frames: slice) -> "History":
        """Some frames, in memory."""
        records = {
            name: r._with({key: x[frames] for key, x in r.fields.items()})
            for name, r in self.records.items()
        }
        energy = Energy(*(values[frames] for values in self.energy))
        return History(self.time[frames], records, energy, self.stats, self._names, self.events)
