"""The frames of a run."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from femrigid.errors import ModelError
from femrigid.results import series
from femrigid.results.files import PathLike, as_path, replacing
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
    `complete` is false after a failure, and for a file whose run was stopped or still goes on.
    """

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
        share = 0.0 if before == after else (t - times[before]) / (times[after] - times[before])

        def between(values: Any, name: str = "") -> Any:
            first, last = values[0], values[-1]
            if name == "orientation" and share:
                return slerp(first, last, share)
            return first + share * (last - first)

        pair = self._excerpt(slice(before, after + 1))
        records = {
            name: Record(r.kind, {key: between(x, key) for key, x in r.fields.items()}, r.constants)
            for name, r in pair.records.items()
        }
        return State(float(t), records, Energy(*map(between, pair.energy)), self._names)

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

    def save(self, path: PathLike, *, overwrite: bool = False) -> Path:
        """Write an HDF5 file for `load_result`. It replaces a file only with `overwrite`."""
        from femrigid.results.writer import save

        save(self, path := as_path(path, "save: path"), overwrite)
        return path

    def to_csv(
        self,
        path: PathLike,
        *,
        components: Iterable[Any] | None = None,
        fields: Iterable[str] | None = None,
        start: float | None = None,
        end: float | None = None,
        every: int = 1,
    ) -> Path:
        """Write a table with a row for each frame, and a column for each number, in SI units.

        `components` and `fields` choose columns. `start` and `end`, in s, and `every` choose rows.
        """
        from femrigid.results.table import write_csv

        frames = series.chosen(self, start, end, every, "to_csv")
        write_csv(self, path := as_path(path, "to_csv: path"), frames, components, fields)
        return path

    def to_paraview(
        self,
        folder: PathLike,
        *,
        start: float | None = None,
        end: float | None = None,
        every: int = 1,
    ) -> Path:
        """Write VTU files, and return the path of `result.pvd`, which ParaView opens.

        `start` and `end`, in s, and `every` choose frames.
        """
        from femrigid.results.paraview import write_collection

        frames = series.chosen(self, start, end, every, "to_paraview")
        return write_collection(self, as_path(folder, "to_paraview: folder"), frames)

    def to_html(
        self, path: PathLike, *, start: float | None = None, end: float | None = None
    ) -> Path:
        """Write a 3D viewer as one page that works offline.

        A long run is thinned to fit a browser; `start` and `end`, in s, choose a part to see whole.
        """
        from femrigid.results.viewer import page

        path = as_path(path, "to_html: path")
        text = page(self, series.chosen(self, start, end, 1, "to_html"), path.stem)
        with replacing(path) as draft:
            draft.write_text(text, encoding="utf-8")
        return path

    def _repr_html_(self) -> str | None:
        """The viewer, for Jupyter."""
        from femrigid.results.viewer import inline

        return inline(self) if len(self.time) else None

    def __repr__(self) -> str:
        return self._summary(len(self.time))

    def _summary(self, frames: int) -> str:
        remark = "" if self.complete else ", unfinished"
        return f"<Result of {len(self.records)} components in {frames} frames{remark}>"

    def _excerpt(self, frames: slice) -> "Result":
        """Some frames, in memory."""
        records = {
            name: Record(r.kind, {key: x[frames] for key, x in r.fields.items()}, r.constants)
            for name, r in self.records.items()
        }
        energy = Energy(*(values[frames] for values in self.energy))
        return Result(self.time[frames], records, energy, self.stats, self._names)
