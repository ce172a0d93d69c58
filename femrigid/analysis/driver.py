"""Move a run on, and hand its frames to the recorder, the watchers and the file.

A short call of `advance` is one compiled call. Its frame waits in the stepper's buffer, and is
recorded with many others.
"""

import math
from collections.abc import Callable
from functools import cached_property
from time import monotonic
from typing import TYPE_CHECKING

import numpy as np

from femrigid import _checks as checks
from femrigid._numba.cache import announcing
from femrigid._numba.threads import LARGE
from femrigid.analysis.present import Present
from femrigid.analysis.recorder import Recorder
from femrigid.analysis.size import check_steps
from femrigid.analysis.until import Ending
from femrigid.components.context import BuildContext
from femrigid.components.signals.inputs import feed
from femrigid.engine.frames import Frame, Frames
from femrigid.engine.integrators.single_frame import BAD_INPUT, NOT_FINITE, Request, reach
from femrigid.engine.integrators.step_control import ARRIVED, PAUSED
from femrigid.engine.integrators.stepper import Stepper
from femrigid.errors import ModelError, SolverError
from femrigid.results.result import Result
from femrigid.results.state import State

if TYPE_CHECKING:
    from femrigid.analysis.stream import Stream

_FEW_FRAMES = 8  # a call with more goes through them in slices
_WAITING = 512  # frames
_PATIENCE = 0.1  # s of wall time, after which frames wait no longer
_LATENESS = 16  # a watcher is never further behind than one call in so many


class Driver:
    """`interval` is the time between frames in s, or None for one at the end of each call."""

    def __init__(self, context: BuildContext, stepper: Stepper, interval: float | None) -> None:
        self.context, self.stepper, self.interval = context, stepper, interval
        self.recorder = Recorder(context, stepper)
        self.stream: Stream | None = None
        self._system, self._control = context.assembled.system, stepper.control
        self.origin = self._system.time  # s: that of the run's first frame
        self.carry = 0.0  # s: what rounding has left out of the calls so far
        self.last: Frames  # the present frame, unless the buffer has a later one
        self._request: Request | None = None  # while frames go one at a time
        # A large model shares its steps with a second thread, which a slice starts.
        self._few = _FEW_FRAMES * (len(self._system.q) < LARGE)
        self._fed, self._deadline = -math.inf, 0.0
        self._waiting = self._watched = self._room = self._calls = self._next_look = 0

    def advance(self, dt: float) -> None:
        now, stream = self._system.time, self.stream
        # A compensated sum, so that many small calls still land on round times.
        end = now + (dt + self.carry)
        if end <= now:
            raise checks.refuse("advance: dt", dt, f"It is lost in rounding at t = {now:g} s.")
        if self._control.fixed_step:
            check_steps(dt, self._control.fixed_step)
        if stream and stream.closed:
            raise ModelError("advance: the output is closed. Make a Simulation with resume=True.")
        if not (interval := self.interval):
            self._reach(end, end, True) if self._few else self._run_to(end, range(1))
        else:
            count = self.recorder.count + self._waiting
            due = math.floor(min((end - self.origin) / interval, 1e18) + 1e-6) + 1
            if due - count >= self._few:
                self._run_to(end, range(count, due))
            else:
                for frame in range(count, due):
                    if (time := self.origin + frame * interval) < end - 1e-6 * interval:
                        self._reach(time, end, True)
                self._reach(end, end, due > self.recorder.count + self._waiting)
        self.carry = dt + self.carry - (end - now)
        self._calls += 1
        if stream:
            stream.resumable, stream.carry = True, self.carry
        if self._calls >= self._next_look or monotonic() > self._deadline:
            self._look()

    def state(self) -> State:
        if (request := self._request) is None or (row := request.row) < 0:
            last = self.last
            nodes = np.concatenate([last.q, last.v, last.force, last.reference], axis=1)
            time, values = float(last.time[0]), np.hstack([last.outputs, last.energy])
        else:
            time, rows = self._times.item(row), slice(row, row + 1)
            nodes, values = self._nodes[rows].copy(), self._values[rows].copy()
        return self._present.state(Frame(time, nodes, values), time, values[0, -3:].tolist())

    def result(self) -> Result:
        self._leave()
        return self._recorded()

    def close(self, complete: bool) -> None:
        try:
            self._leave()
        finally:
            if self.stream:
                self.stream.close(complete)

    def run(
        self,
        times: np.ndarray,
        stored: int,
        show: Callable[[float], object] | None = None,
        ending: Ending | None = None,
        end: float = math.inf,
        status: int = PAUSED,
    ) -> None:
        """Step through these times, and keep the frames of the first `stored`.

        `end` and `status` are as in `Stepper.run`.
        """
        if not (left := len(times)):
            return
        if stream := self.stream:
            stream.resumable = False
        try:
            for frames in ending.run(times) if ending else self.stepper.run(times, end, status):
                if len(frames.time):
                    self.last = Frames(*(part[-1:].copy() for part in frames))
                    if stored > 0:
                        self.recorder.add(kept := Frames(*(part[:stored] for part in frames)))
                        self._watch(kept)
                    stored -= len(frames.time)
                    if stored < 0:
                        self.stepper.reopen_interval(frames)
                left -= len(frames.time)
                if stream:
                    # A controller can go on only from the end of one of its calls.
                    stream.resumable = bool(show)
                    stream.offer()
                    stream.resumable = bool(show) and not left
                if show:
                    show(self._system.time)
            if stream and show:
                stream.resumable = True
        except SolverError as error:
            self._attach(error)
            raise

    @cached_property
    def _present(self) -> Present:
        return Present(self.context, self.last)

    def _attach(self, error: SolverError) -> None:
        error.result = self._recorded()
        error.result.complete = False

    def _recorded(self) -> Result:
        return (self.stream or self.recorder).result()

    def _run_to(self, end: float, due: range) -> None:
        """A whole call in slices. `due` has the numbers of its frames."""
        self._leave()
        (self.recorder.check_streamed if self.stream else self.recorder.reserve)(len(due))
        times = np.array([end])
        if self.interval:
            times = self.origin + np.arange(due.start, due.stop) * self.interval
            times = np.append(times[times < end - 1e-6 * self.interval], end)
        if self.stream:
            self.stream.resumable = False
        if self.context.compiler.read_inputs(self._system.time, end):
            self.stepper.restart()
        self.stepper.space_frames(self.interval)
        self.run(times, len(due), end=end if self.context.compiler.uses else math.inf)

    def _reach(self, time: float, end: float, keep: bool) -> None:
        """Go on to one more frame, in a call that lasts until `end`."""
        if (request := self._request) is None or self._waiting >= self._room:
            request = self._enter()
        for source, place in self._places:
            self._inputs[place] = source._value
        if self.stream:
            self.stream.resumable = False
        request.time, request.end, request.passing = time, end, not keep
        if (status := self._call()) == ARRIVED:
            self._waiting += keep
        elif status == BAD_INPUT:
            if self.stream:
                self.stream.resumable = True
            self.context.compiler.check_inputs()
        else:
            # Python has to step in: for an event, a new pattern, Ctrl-C or a failure.
            if status == NOT_FINITE:
                self._control.frame = request.row + 1
            self._leave()
            self.run(np.array([time]), keep, end=self._control.end, status=status)

    def _enter(self) -> Request:
        """Get the buffer ready for frames that come one at a time."""
        stepper, control, compiler = self.stepper, self._control, self.context.compiler
        self._leave()
        self.recorder.reserve(1)
        compiler.unwrap()
        stepper.space_frames(self.interval)
        stepper.reserve(_WAITING)
        self._nodes, self._values = control.frame_nodes, control.frame_values
        control.targets = self._times = np.zeros(len(self._nodes))
        control.frame, self._room = 0, min(len(self._times), self.recorder.room)
        self._inputs, self._places, feeds = compiler.feeds
        with announcing():
            loop, work = stepper.loop()
            request = Request(control=control, loop=loop.address, work=work.address, row=-1)
            request.feeds = np.reshape([(feed.address, x.address) for x in feeds], (-1, 2))
            request.budget, request.fed = stepper.budget, self._fed
            self._call = reach.bound(self._system, request)
        self._request = request
        return request

    def _leave(self) -> None:
        """Record the frames that wait, and give the buffer back."""
        if (request := self._request) is None:
            return
        self._request, self._fed = None, request.fed
        frames = self.stepper.frames(self._times[: max(request.row + 1, self._control.frame)])
        if request.row >= 0:
            self.last = Frames(*(part[request.row :][:1].copy() for part in frames))
        count, first, self._waiting, self._watched = self._control.frame, self._watched, 0, 0
        try:
            if count:
                self.recorder.add(Frames(*(part[:count] for part in frames)))
            if count > first:
                self._watch(Frames(*(part[first:count] for part in frames)))
        except SolverError as error:
            self._attach(error)
            raise

    def _look(self) -> None:
        """Between two calls: show the watchers what is new, and store what has waited too long."""
        self._next_look = self._calls + self._calls // _LATENESS + 1
        if monotonic() > self._deadline:
            self._deadline = monotonic() + _PATIENCE
            if self.stream:
                self._leave()
                self.stream.offer()
        if self.context.watchers and self._watched < self._waiting:
            first, self._watched = self._watched, self._waiting
            self._watch(self.stepper.frames(self._times[: self._waiting], first))

    def _watch(self, frames: Frames) -> None:
        for watch in tuple(self.context.watchers):
            watch(frames, self.stepper.peaks)
