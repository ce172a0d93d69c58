"""The frames of a run, as data."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from femrigid.errors import ModelError
from femrigid.results.state import Energy, Record, Records, State
from femrigid.spatial import slerp


@dataclass(frozen=True)
class Stats:
    """What the solver did. `reason` says why it used this `method`."""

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
    ) -> None:
        super().__init__(records, names)
        self.time, self.energy, self.stats = time, energy, stats

    def at(self, t: float) -> State:
        """The state at time `t` in s: linear between frames, and by SLERP for orientations."""
        times = self.time
        margin = 1e-9 * max(abs(times[0]), abs(times[-1])) if len(times) else 0
        if not (len(times) and times[0] - margin <= t <= times[-1] + margin):
            span = f"{times[0]:g} to {times[-1]:g} s" if len(times) else "no time at all"
            raise ModelError(f"Result.at: t is {t} s, but the frames cover {span}.")
        after = min(int(np.searchsorted(times, t - margin)), len(times) - 1)
        before = after if times[after] <= t + margin else after - 1
        fraction = 0.0 if before == after else (t - times[before]) / (times[after] - times[before])

        def between(values: Any, name: str = "") -> Any:
            first, last = values[0], values[-1]
            if name == "orientation" and fraction:
                return slerp(first, last, fraction)
            return first + fraction * (last - first)

        pair = self._excerpt(slice(before, after + 1))
        records = {
            name: Record(r.kind, {key: between(x, key) for key, x in r.fields.items()}, r.constants)
            for name, r in pair.records.items()
        }
        return State(float(t), records, Energy(*map(between, pair.energy)), self._names)

    def _excerpt(self, frames: slice) -> "History":
        """Some frames, in memory."""
        records = {
            name: Record(r.kind, {key: x[frames] for key, x in r.fields.items()}, r.constants)
            for name, r in self.records.items()
        }
        energy = Energy(*(values[frames] for values in self.energy))
        return History(self.time[frames], records, energy, self.stats, self._names)
