"""Move a run on, and hand its frames to the recorder, the watchers and the file.

A short call of `advance` is one compiled call. Its frame waits in the stepper's buffer, and is
recorded with many others.
"""

import math
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from femrigid import _checks as checks
from femrigid._numba.cache import announcing
from femrigid._numba.threads import LARGE
from femrigid.analysis.present import Layout, Present
from femrigid.analysis.recorder import Recorder
from femrigid.analysis.size import MAX_STEPS, check_steps
from femrigid.analysis.until import Ending
from femrigid.components.context import BuildContext
from femrigid.components.signals.inputs import feed
from femrigid.engine.frames import Frames
from femrigid.engine.integrators import short_calls
from femrigid.engine.integrators.short_calls import DECLINED, LOOK, NEAR, NO_ROOM, NOT_FINITE, Calls
from femrigid.engine.integrators.step_control import ARRIVED, PAUSED
from femrigid.engine.integrators.stepper import Stepper
from femrigid.errors import ModelError, SolverError
from femrigid.results.result import Result
from femrigid.results.state import State

if TYPE_CHECKING:
    from femrigid.analysis.stream import Stream

_WAITING = 1024  # frames
_LATENESS = 16  # a watcher is never further behind than one call in so many


class Driver:
    """`interval` is the time between frames in s, or None for one at the end of each call."""

    def __init__(self, context: BuildContext, stepper: Stepper, interval: float | None) -> None:
        self.context, self.stepper = context, stepper
        self.recorder = Recorder(context, stepper)
        self.stream: Stream | None = None
        self._system, self._control = context.assembled.system, stepper.control
        self.calls = calls = Calls(control=self._control, span=[0.0], last=[-1.0, 0.0])
        calls.origin, calls.interval = self._system.time, interval or 0.0
        # A large model shares its steps with a second thread, which only a slice starts.
        if len(self._system.q) < LARGE:
            calls.longest = MAX_STEPS * self._control.fixed_step or math.inf
        self._span: Any = memoryview(calls.span)
        self._last: Any = memoryview(calls.last)
        self._call: Callable[[], int] = lambda: NO_ROOM
        self._places: list[tuple[Any, Any]] = []
        self._watched = self._looked = self._stride = 0

    def advance(self, dt: float) -> None:
        if self.stream:
            self._begin_streamed()
        for source, place in self._places:
            self._inputs[place] = source._value
        self._span[0] = dt
        if (status := self._call()) != ARRIVED:
            self._attend(status, dt)

    def state(self) -> State:
        state, row = Present.__new__(Present), int(self._last[0])
        state._layout, state._made, state.time = self._layout, {}, self._last[1]
        state._row = (self._present if row < 0 else self._rows[row]).copy()
        return state

    def stand_at(self, frames: Frames) -> None:
        """Take the last of these as the present frame."""
        self._present, self._last[0], self._last[1] = frames.last_row(), -1.0, frames.time[-1]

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
                    self.stand_at(frames)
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
    def _layout(self) -> Layout:
        return Layout(self.context, self._present)

    def _attach(self, error: SolverError) -> None:
        error.result = self._recorded()
        error.result.complete = False

    def _recorded(self) -> Result:
        return (self.stream or self.recorder).result()

    def _begin_streamed(self) -> None:
        assert self.stream is not None
        if self.stream.closed:
            raise ModelError("advance: the output is closed. Make a Simulation with resume=True.")
        self._was_resumable, self.stream.resumable = self.stream.resumable, False

    def _attend(self, status: int, dt: float) -> None:
        """Do what the compiled call has left to Python."""
        calls, control, stream = self.calls, self._control, self.stream
        if status == NO_ROOM and calls.longest:
            self._enter()
            status = self._call()
        if status in (NO_ROOM, DECLINED):
            self._advance_in_slices(dt)
        elif status == NOT_FINITE:
            self._leave()  # the recorder names the culprit
        elif status not in (ARRIVED, LOOK):
            # An event, a new pattern, a pause for Ctrl-C, or a failure.
            times, stored = control.targets[control.frame : control.due], calls.kept - control.frame
            self._leave()
            self.run(times, stored, end=control.end, status=status)
        if calls.calls_left <= 0:
            self._looked += self._stride
            self._stride = 1 if stream else 1 + self._looked // _LATENESS
            calls.calls_left = self._stride
            if self.context.watchers and calls.room and self._watched < control.frame:
                first, self._watched = self._watched, control.frame
                self._watch(self.stepper.frames(control.targets[: control.frame], first))
        if stream:
            stream.resumable, stream.carry = True, calls.carry
            if stream.due or not calls.room:
                self._leave()
                stream.offer()

    def _advance_in_slices(self, dt: float) -> None:
        calls, now, compiler = self.calls, self._system.time, self.context.compiler
        if self.stream:
            self.stream.resumable = self._was_resumable
        checks.positive(dt, "advance: dt")
        check_steps(dt, self._control.fixed_step or None)
        if (end := now + (dt + calls.carry)) <= now:
            raise checks.refuse("advance: dt", dt, f"It is lost in rounding at t = {now:g} s.")
        compiler.check_inputs()
        self._leave()
        times, stored, recorder = np.array([end]), 1, self.recorder
        if interval := calls.interval:
            due = (end - calls.origin) / interval
            stored = math.floor(min(due, 1e18) + NEAR) + 1 - recorder.count
            (recorder.check_streamed if self.stream else recorder.reserve)(stored)
            times = calls.origin + (recorder.count + np.arange(stored)) * interval
            times = np.append(times[times < end - NEAR * interval], end)
        else:
            recorder.reserve(1)
        calls.carry = dt + calls.carry - (end - now)
        if self.stream:
            self.stream.resumable = False
        if compiler.read_inputs(now, end):
            self.stepper.restart()
        self.stepper.space_frames(interval or None)
        self.run(times, stored, end=end if compiler.uses else math.inf)

    def _enter(self) -> None:
        """Give short calls an empty buffer."""
        calls, stepper, compiler = self.calls, self.stepper, self.context.compiler
        self._leave()
        compiler.check_inputs()
        compiler.unwrap()
        stepper.space_frames(calls.interval or None)
        stepper.reserve(_WAITING)
        self._rows, self._control.frame = self._control.frame_values, 0
        self._control.targets = np.zeros(len(self._rows))
        self._inputs, self._places, feeds = compiler.feeds
        for source, place in self._places:
            self._inputs[place] = source._value
        with announcing():
            loop, work = stepper.loop()
            calls.loop, calls.work, calls.budget = loop.address, work.address, stepper.budget
            calls.feeds = np.reshape([(feed.address, x.address) for x in feeds], (-1, 2))
            self._call = short_calls.advance.bound(self._system, calls)
        calls.earlier, calls.room = self.recorder.count, min(len(self._rows), self.recorder.room)

    def _leave(self) -> None:
        """Record the frames that wait in the buffer, and give it back."""
        calls, control = self.calls, self._control
        if not calls.room:
            return
        calls.room, count, first, self._watched = 0, control.frame, self._watched, 0
        if (row := int(self._last[0])) >= 0:
            self._present, self._last[0] = self._rows[row].copy(), -1.0
        try:
            if count:
                self.recorder.add(self.stepper.frames(control.targets[:count]))
            if count > first:
                self._watch(self.stepper.frames(control.targets[:count], first))
        except SolverError as error:
            self._attach(error)
            raise

    def _watch(self, frames: Frames) -> None:
        for watch in tuple(self.context.watchers):
            watch(frames, self.stepper.peaks)
