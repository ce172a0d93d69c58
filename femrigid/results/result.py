"""The frames of a run."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from femrigid.errors import ModelError
from femrigid.results.files import PathLike, as_path
from femrigid.results.state import Energy, Record, Records, State
from femrigid.spatial import slerp

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Stats:
    """What the solver did. `reason` says why it used this `method`."""

    method: str
    reason: str
    steps: int
    rejected_steps: int
    iterations: int
    factorizations: int


class Result(Records):
    """A run. `result[component]` or `result["name"]` gives arrays with frames first.

    `time` is `(frames,)` in s; `energy` has `kinetic`, `potential` and `total`, in J.
    """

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
        margin = 1e-9 * abs(times).max(initial=0)
        if not (len(times) and times[0] - margin <= t <= times[-1] + margin):
            span = f"{times[0]:g} to {times[-1]:g} s" if len(times) else "no time at all"
            raise ModelError(f"Result.at: t is {t} s, but the frames cover {span}.")
        after = min(int(np.searchsorted(times, t - margin)), len(times) - 1)
        before = after if times[after] <= t + margin else after - 1
        share = 0.0 if before == after else (t - times[before]) / (times[after] - times[before])

        def between(values: Any, name: str = "") -> Any:
            if name == "orientation" and share:
                return slerp(values[before], values[after], share)
            return values[before] + share * (values[after] - values[before])

        records = {
            name: Record(r.kind, {key: between(x, key) for key, x in r.fields.items()}, r.constants)
            for name, r in self.records.items()
        }
        return State(float(t), records, Energy(*map(between, self.energy)), self._names)

    def plot(self, path: PathLike | None = None) -> "Figure":
        """Draw the shapes over time, the tension and the energy, and return the figure.

        With `path` (.png, .pdf, .svg) it is written there; without, `pyplot.show()` shows it.
        """
        from femrigid.results.plot import plot

        return plot(self, None if path is None else as_path(path, "plot: path"))

    def animate(self, path: PathLike, *, fps: float = 20, speed: float | None = None) -> Path:
        """Write a film, as .gif or, with ffmpeg installed, as .mp4.

        `speed` is simulated seconds for each second of film. By default the film is in real
        time, but lasts from 3 to 10 s.
        """
        from femrigid.results.animation import animate

        animate(self, path := as_path(path, "animate: path"), fps, speed)
        return path

    def __repr__(self) -> str:
        return f"<Result of {len(self.records)} components in {len(self.time)} frames>"
