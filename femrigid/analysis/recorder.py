"""Gather raw frames into a result, in memory."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np

from femrigid.components.context import BuildContext
from femrigid.engine.frames import Frames, Unshifted
from femrigid.engine.integrators.stepper import Stepper
from femrigid.errors import ModelError, SolverError
from femrigid.results.history import History, Stats
from femrigid.results.result import Result
from femrigid.results.series import width
from femrigid.results.state import Energy, Event

MAX_FRAMES = 10_000_000
MAX_BYTES = 8 * 2**30
MAX_STREAMED_FRAMES = 100_000_000
MAX_STREAMED_BYTES = 2**40

Columns = dict[tuple[str, str], np.ndarray]


def frame_type(context: BuildContext) -> type[Frames]:
    """The quickest to read, for a reader that copies what it keeps."""
    return Unshifted if context.uniform and not context.builder.reference.any() else Frames


class Recorder:
    """Arrays with frames first, keyed by component and field. The run's own have the name "".

    Of the run's `count` frames it holds those from `first` on; earlier ones are in a file.
    """

    def __init__(self, context: BuildContext, stepper: Stepper) -> None:
        self._context, self._stepper = context, stepper
        self._reports = {name: x.with_interval_peaks() for name, x in context.reports.items()}
        self._kind, self.first, self.count = frame_type(context), 0, 0
        self._columns: Columns = {}

    @cached_property
    def frame_bytes(self) -> int:
        return sum(8 * width(x) for x in self._laid_out().values())

    @property
    def shown_bytes(self) -> int:
        """Of a frame, without its internal fields."""
        return sum(
            8 * width(x)
            for (name, field), x in self._laid_out().items()
            if not (name and self._reports[name].record({}).info(field).internal)
        )

    @property
    def field_count(self) -> int:
        return len(self._laid_out())

    @property
    def room(self) -> int:
        """How many more frames it may take."""
        return min(MAX_FRAMES, MAX_BYTES // self.frame_bytes) - (self.count - self.first)

    def reserve(self, frames: float) -> None:
        """Make room for this many more frames, or refuse."""
        held = self.count - self.first
        needed, room = held + frames, len(self._laid_out()["", "time"])
        most = held + self.room
        if needed > most:
            raise ModelError(
                f"The run would store {needed:,.0f} frames, in "
                f"{needed * self.frame_bytes / 2**30:,.1f} GiB. The limits are {MAX_FRAMES:,} "
                f"frames and {MAX_BYTES // 2**30} GiB in memory. Raise save_every, or pass output."
            )
        if needed > room:
            grown = int(min(most, max(needed, 2 * room)))
            for key, old in self._columns.items():
                self._columns[key] = new = np.empty((grown, *old.shape[1:]))
                new[:held] = old[:held]

    def check_streamed(self, frames: float) -> None:
        """Refuse a file of this many frames, if it is beyond all real use."""
        if frames > MAX_STREAMED_FRAMES or frames * self.frame_bytes > MAX_STREAMED_BYTES:
            raise ModelError(
                f"The run would store {frames:,.0f} frames, in "
                f"{frames * self.frame_bytes / 2**30:,.1f} GiB. The limits for a file are "
                f"{MAX_STREAMED_FRAMES:,} frames and {MAX_STREAMED_BYTES // 2**40} TiB. "
                "Raise save_every."
            )

    def add(self, frames: Frames) -> None:
        """Store frames, up to the first that is not finite."""
        columns, good, fault = self._read(frames), len(frames.time), None
        self._columns = self._columns or _empty(columns)
        self.reserve(good)
        held = self.count - self.first
        for key, values in columns.items():
            stored = self._columns[key][held : held + good]
            _copy(values[:good], stored)
            if np.count_nonzero(finite := np.isfinite(stored)) < finite.size:
                good, fault = int(np.nonzero(~finite)[0][0]), key
        self.count += good
        if fault:
            # The energy is the whole model's, and the fastest node has the most of it.
            fastest = int(np.nan_to_num(abs(frames.v[good]), nan=np.inf).max(axis=1).argmax())
            culprit = repr(fault[0]) if fault[0] else self._context.assembled.owner(fastest)
            raise SolverError(
                f"The run cannot go on at t = {frames.time[good]:.9g} s: {fault[1]} of "
                f"{culprit} is not finite. Look for a load that grows without limit."
            )

    def skip_to(self, count: int) -> None:
        """Forget the frames held, and go on as if `count` had been stored."""
        self.first = self.count = count

    def carry_over(self, earlier: History) -> None:
        """Go on after the frames of a run, with its peaks and its counts."""
        control, stats = self._stepper.control, earlier.stats
        self.skip_to(len(earlier.time))
        control.set(steps=stats.steps, rejected=stats.rejected_steps)
        control.set(iterations=stats.iterations, factorizations=stats.factorizations)
        control.whole_time = float(earlier.time[-1] - earlier.time[0])
        control.explicit_time = control.whole_time * (stats.method == "explicit")
        for name, report in self._reports.items():
            for field in report.peaks:
                control.peaks[report.peak_places(field)] = earlier[name].constants[field]

    def recall(self, events: Iterable[Event]) -> None:
        """Take these as all the events so far."""
        self._context.past = list(events)

    @property
    def event_count(self) -> int:
        return len(self._context.events())

    def names(self) -> dict[Any, str]:
        return dict(self._context.model._names)

    def result(self) -> Result:
        stepper, control = self._stepper, self._stepper.control
        fields: dict[str, dict[str, np.ndarray]] = {name: {} for name in ("", *self._reports)}
        for (name, field), values in self._laid_out().items():
            fields[name][field] = values[: self.count - self.first]
        records, largest = {}, stepper.peaks
        for name, report in self._reports.items():
            peaks = {
                field: np.nan_to_num(largest[report.peak_places(field)], neginf=0.0)
                for field in report.peaks
            }
            records[name] = report.record(fields[name], **peaks)
        counts = control.steps, control.rejected, control.iterations, control.factorizations
        stats = Stats(stepper.method, stepper.reason, *counts)
        time, energy = fields[""]["time"], Energy(*fields[""]["energy"].T)
        return Result(time, records, energy, stats, self.names(), self._context.events())

    def _laid_out(self) -> Columns:
        """The columns. As a rule the first frame has given them their shapes."""
        self._columns = self._columns or _empty(self._read(Frames.now(self._context.assembled)))
        return self._columns

    def _read(self, frames: Frames) -> Columns:
        columns, frames = {}, self._kind(*frames)
        with np.errstate(all="ignore"):
            for name, report in self._reports.items():
                columns.update({(name, field): x for field, x in report.read(frames).items()})
        return {**columns, ("", "time"): frames.time, ("", "energy"): frames.energy}


def _copy(source: np.ndarray, target: np.ndarray) -> None:
    if source.shape[2:] == (3,):
        # NumPy loops over the last axis innermost, and three numbers make a slow loop.
        for axis in range(3):
            target[..., axis] = source[..., axis]
    else:
        target[:] = source


def _empty(columns: Columns) -> Columns:
    return {key: x[:0] for key, x in columns.items()}
