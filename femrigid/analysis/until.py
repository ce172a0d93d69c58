"""End a run where a function of its state changes sign.

The stepper goes ahead by a block of frames, on trial. If the sign changes there, it is put back
and steps again, so that no peak, event or warning from beyond the end is left in the result.
"""

import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid.analysis.setup import state_of
from femrigid.components.context import BuildContext
from femrigid.engine.frames import Frames
from femrigid.engine.integrators.checkpoint import Checkpoints
from femrigid.engine.integrators.stepper import Stepper
from femrigid.errors import FemrigidWarning, SolverError
from femrigid.results.state import State

# A block grows while it takes fewer steps than this, so that its snapshot costs little beside it.
_STEPS, _MOST_FRAMES, _MOST_NODES = 400, 256, 50_000
_RESOLUTION = 1e-9  # of the time between two frames
_REMEDY = "Return a finite number that passes zero where the run should end, such as a height."


def value_of(until: Callable[[State], Any], state: State) -> float:
    value, what = until(state), f"simulate: until(state) at t = {state.time:g} s"
    with suppress(ValueError):
        if not isinstance(value, np.bool_):
            return checks.number(value, what)
    raise checks.refuse(what, value, _REMEDY)


class Ending:
    """`sign` is that of the function so far, or 0 if it has not left zero yet."""

    def __init__(
        self, until: Callable[[State], Any], context: BuildContext, stepper: Stepper, sign: float
    ) -> None:
        self._until, self._context, self._stepper, self._sign = until, context, stepper, sign
        self._checkpoints, self._size = Checkpoints(stepper), 1
        self.reached = False

    def is_past(self, state: State) -> bool:
        value = value_of(self._until, state)
        self._sign = self._sign or np.sign(value)
        return bool(self._sign) and self._sign * value <= 0

    def run(self, times: np.ndarray) -> Iterator[Frames]:
        """As `Stepper.run`, but the last frame may come sooner, at the zero."""
        control = self._stepper.control
        most = int(np.clip(_MOST_NODES // len(self._context.assembled.kinds), 1, _MOST_FRAMES))
        while len(times) and not self.reached:
            block, times = times[: self._size], times[self._size :]
            go_back, steps = self._mark(), control.steps
            with warnings.catch_warnings(record=True) as held:
                frames, end, failure = self._try(block)
            if end is not None:
                go_back()
                yield from self._stepper.run(block[: len(frames)])
                zero = self._find_zero(end)
                yield from self._stepper.run(np.array([zero]), zero)
                self.reached = True
                return
            for x in held:
                warnings.warn_explicit(x.message, x.category, x.filename, x.lineno)
            if frames:
                yield Frames(*map(np.concatenate, zip(*frames, strict=True)))
            if failure:
                raise failure
            quick = control.steps - steps < _STEPS
            self._size = min(most, 2 * self._size) if quick else max(1, self._size // 2)

    def _try(self, times: np.ndarray) -> tuple[list[Frames], float | None, SolverError | None]:
        """The frames before the zero; a time past it, if there is one; and what stopped the run."""
        kept: list[Frames] = []
        try:
            for frames in self._quietly(times):
                for k in range(len(frames.time)):
                    frame = Frames(*(part[k : k + 1].copy() for part in frames))
                    if self.is_past(state_of(self._context, frame)):
                        return kept, float(frame.time[0]), None
                    kept.append(frame)
        except SolverError as failure:
            # What fails beyond the end is no failure.
            with suppress(SolverError, ValueError), np.errstate(all="ignore"):
                if self.is_past(last := state_of(self._context)):
                    return kept, last.time, None
            return kept, None, failure
        return kept, None, None

    def _quietly(self, times: np.ndarray, end: float = np.inf) -> Iterator[Frames]:
        """Even a filter that turns warnings into errors must wait until the steps are kept."""
        warnings.simplefilter("always", FemrigidWarning)
        return self._stepper.run(times, end)

    def _find_zero(self, end: float) -> float:
        """The first time tried at which it has passed zero. The stepper stays where it is."""
        from scipy.optimize import brentq

        start, go_back, past = self._context.assembled.system.time, self._mark(), [end]

        def margin(time: float) -> float:
            try:
                *_, frames = self._quietly(np.array([time]), time)
                value = self._sign * value_of(self._until, state_of(self._context, frames))
            except SolverError:
                value = -1.0
            go_back()
            if value <= 0 and time > start:
                past.append(time)
            return value

        resolution = _RESOLUTION * (end - start)
        # Stepping again may put a zero that lay on a frame just beyond it.
        with warnings.catch_warnings(record=True), suppress(ValueError):
            brentq(margin, start, end, xtol=resolution, disp=False)
        return max(min(past), start + resolution)

    def _mark(self) -> Callable[[], None]:
        """A function that puts the run back to where it is now."""
        context, snapshot = self._context, self._checkpoints.snapshot()
        events = len(context.events())

        def go_back() -> None:
            self._checkpoints.rewind(snapshot)
            del context.events()[events:]

        return go_back
