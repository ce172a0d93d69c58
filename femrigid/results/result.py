"""The frames of a run, with all that can be made of them."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from femrigid._pickles import moved, public
from femrigid.results import series, window
from femrigid.results.files import PathLike, as_path, replacing
from femrigid.results.history import History
from femrigid.results.state import Energy
from femrigid.results.statistics import Statistics, statistics

if TYPE_CHECKING:
    from matplotlib.figure import Figure


__getattr__ = moved(__name__)


@public
class Result(History):
    """A run. `result[component]` or `result["name"]` gives arrays with frames first.

    `time` is `(frames,)` in s; `energy` has `kinetic`, `potential` and `total`, in J.
    `events` lists each `Event`, such as a winch's stop, in the order that they happened.
    `complete` is false after a failure, and for a file whose run was stopped or still goes on.
    """

    def window(self, start: float | None = None, end: float | None = None) -> "Result":
        """The frames from `start` to `end` in s, both included. Those of a file stay there.

        Its `peak_tension` covers every step between its first and last frames, and no other. Its
        `events` are all up to its end, as a restart needs them; `stats` are the whole run's.
        """
        frames = series.chosen(self, start, end, 1, "window")
        last = self._time[frames[-1]]
        past = [event for event in self.events if event.time <= last + 1e-9 * abs(last)]
        part = self._holding(frames, window.records_in(self, frames), self._names, past)
        part.complete = self.complete
        return part

    def statistics(
        self, component: Any, field: str = "tension", *, magnitude: bool = False
    ) -> Statistics:
        """The minimum, mean, maximum and standard deviation of a component's field.

        `magnitude` first takes the size of each vector. An angle is followed past ±π.
        """
        return statistics(self, component, field, magnitude)

    def plot(self, path: PathLike | None = None, *, color: Any = None) -> "Figure":
        """Draw the shapes over time, the tension and the energy, and return the figure.

        With `path` (.png, .pdf, .svg) it is written there; without, `pyplot.show()` shows it.
        `color` is what lines are coloured by: "time", "tension", "curvature" or "torque". Or it is
        "stress", for that of flexible bodies, or a `Stress` of this run or a list of those. By
        default it is "stress" if the run has a `FlexibleBody`, and else "time".
        """
        from femrigid.results.plotting.plot import plot

        quantity = self._colouring(color, "plot", "time")
        return plot(self, None if path is None else as_path(path, "plot: path"), quantity)

    def animate(
        self, path: PathLike, *, fps: float = 20, speed: float | None = None, color: Any = None
    ) -> Path:
        """Write an animation, as .gif or, with ffmpeg installed, as .mp4.

        `fps` is pictures, and `speed` simulated seconds, for each second of animation. By default
        it is in real time, but lasts from 3 to 10 s. `color` is as in `plot`, with "tension" for
        "time".
        """
        from femrigid.results.plotting.animation import animate

        quantity = self._colouring(color, "animate", "tension")
        animate(self, path := as_path(path, "animate: path"), fps, speed, quantity)
        return path

    def save(self, path: PathLike, *, overwrite: bool = False) -> Path:
        """Write an HDF5 file for `load_result`. It replaces a file only with `overwrite`."""
        from femrigid.results.storage.writer import save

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
        from femrigid.results.export.table import write_csv

        frames = series.chosen(self, start, end, every, "to_csv")
        write_csv(self, path := as_path(path, "to_csv: path"), frames, components, fields)
        return path

    def to_pandas(
        self, *, components: Iterable[Any] | None = None, fields: Iterable[str] | None = None
    ) -> Any:
        """A `DataFrame` with the columns of `to_csv`, by `time`. It needs the extra `tables`."""
        from femrigid.results.export.labelled import data_frame

        return data_frame(self, components, fields)

    def to_xarray(self, component: Any) -> Any:
        """A `Dataset` of one component's fields, each with `units`. It needs the extra `tables`.

        Its dimensions are `time`, `node`, `segment`, `xyz` and `wxyz`.
        """
        from femrigid.results.export.labelled import dataset

        return dataset(self, component)

    def to_paraview(
        self,
        folder: PathLike,
        *,
        start: float | None = None,
        end: float | None = None,
        every: int = 1,
        overwrite: bool = False,
    ) -> Path:
        """Write VTU files, and return the path of `result.pvd`, which ParaView opens.

        `start` and `end`, in s, and `every` choose frames. It replaces an earlier export in the
        folder, but a `result.pvd` from another program only with `overwrite`.
        """
        from femrigid.results.export.paraview import write_collection

        frames = series.chosen(self, start, end, every, "to_paraview")
        return write_collection(self, as_path(folder, "to_paraview: folder"), frames, overwrite)

    def to_html(
        self,
        path: PathLike,
        *,
        start: float | None = None,
        end: float | None = None,
        color: Any = None,
    ) -> Path:
        """Write a 3D viewer as one page that works offline.

        A long run is thinned to fit a browser, and keeps its peaks; `start` and `end`, in s, choose
        a part to see whole.
        `color` is as in `animate`. With a `Rod` in the run, the page offers all of a line's.
        """
        from femrigid.results.export.viewer import page

        path = as_path(path, "to_html: path")
        frames = series.chosen(self, start, end, 1, "to_html")
        text = page(self, frames, path.stem, self._colouring(color, "to_html", "tension", frames))
        with replacing(path) as draft:
            draft.write_text(text, encoding="utf-8")
        return path

    def _repr_html_(self) -> str | None:
        """The viewer, for Jupyter."""
        from femrigid.results.export.viewer import inline

        return inline(self, self._colouring(None, "Result", "tension")) if len(self.time) else None

    def _colouring(self, color: Any, what: str, default: str, frames: range | None = None) -> Any:
        from femrigid.results.stress_colours import colouring

        return colouring(self, color, what, default, frames)

    def _holding(self, frames: range, *parts: Any) -> "Result":
        """A result of these frames, given their records, names and events."""
        time, *energy = (window.part_of(x, frames) for x in (self.time, *self.energy))
        return Result(time, parts[0], Energy(*energy), self.stats, *parts[1:])

    def __repr__(self) -> str:
        return self._summary(len(self.time))

    def _summary(self, frames: int) -> str:
        remark = "" if self.complete else ", unfinished"
        return f"<Result of {len(self.records)} components in {frames} frames{remark}>"
