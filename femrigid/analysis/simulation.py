"""Motion in time."""

import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from femrigid._jit import announcing
from femrigid.analysis.recorder import Recorder
from femrigid.analysis.setup import prepare, state_of
from femrigid.components import checks
from femrigid.components.model import Model
from femrigid.engine.stepper import METHODS, Frames, Stepper
from femrigid.errors import SolverError
from femrigid.results.result import Result
from femrigid.results.state import State

_DEFAULT_FRAMES = 200
_DEFAULT_BYTES = 100e6  # a large model gets fewer frames by default


def simulate(
    model: Model,
    duration: float,
    *,
    save_every: float | None = None,
    start: State | None = None,
    method: str = "auto",
    step: float | None = None,
    tolerance: float | None = None,
    progress: bool | None = None,
) -> Result:
    """Run a model, and return frames at 0, `save_every`, ... `duration` after the start.

    Parameters
    ----------
    duration : s.
    save_every : s between frames; by default there are 200 intervals.
    start : a state to go on from, at its time. Components are matched by identity or by name.
        Without one, the model starts as described: nothing is settled first.
    method : "auto", "implicit" or "explicit".
    step : s. Fixes the step, and turns error control off.
    tolerance : the error allowed in a step, relative to each component's motion; 1e-6 by default.
    progress : whether to show a bar; by default, only on a terminal.

    Raises
    ------
    ModelError : before any step, for a model or an argument that cannot be used.
    SolverError : if the run cannot go on. Its `result` holds the frames so far.
    """
    duration = checks.positive(duration, "simulate: duration")
    run = Simulation(
        model, save_every=save_every, start=start, method=method, step=step, tolerance=tolerance
    )
    interval = run._save_every or run._default_interval(duration)
    count = max(1.0, np.ceil(duration / interval - 1e-6))
    run._recorder.reserve(count)
    times = run.time + np.append(np.arange(1, count) * interval, duration)
    with _progress_bar(progress, run.time, duration) as show:
        run._run(times, len(times), show)
    return run.result


class Simulation:
    """A run that goes on in pieces, for controllers and co-simulation.

    The arguments are those of `simulate`. Without `save_every`, each `advance` stores one frame.
    """

    def __init__(
        self,
        model: Model,
        *,
        save_every: float | None = None,
        start: State | None = None,
        method: str = "auto",
        step: float | None = None,
        tolerance: float | None = None,
    ) -> None:
        optional_time = checks.optional(checks.positive)
        self._save_every = optional_time(save_every, "save_every")
        self._step = optional_time(step, "step")
        checks.one_of(*METHODS)(method, "method")
        if tolerance is not None and not 1e-14 <= checks.number(tolerance, "tolerance") <= 0.1:
            raise checks.refuse("tolerance", tolerance, "Give a number from 1e-14 to 0.1.")
        self._scene = prepare(model, start)
        self._stepper = Stepper(self._scene.machine, method, self._step, tolerance)
        self._recorder = Recorder(self._scene, self._stepper)
        self._origin, self._carry = self.time, 0.0
        self._recorder.reserve(1)
        with announcing():
            self._run(np.array([self.time]), 1)

    @property
    def time(self) -> float:
        """s."""
        return self._scene.machine.system.time

    @property
    def state(self) -> State:
        """The model now."""
        return state_of(self._scene, self._last)

    @property
    def result(self) -> Result:
        """The frames so far."""
        return self._recorder.result()

    def advance(self, dt: float) -> None:
        """Go on by `dt` seconds, with the present value of every `Input`."""
        dt = checks.positive(dt, "advance: dt")
        # A compensated sum, so that many small calls still land on round times.
        end = self.time + (dt + self._carry)
        self._carry = dt + self._carry - (end - self.time)
        if end <= self.time:
            raise checks.refuse(
                "advance: dt", dt, f"It is lost in rounding at t = {self.time:g} s."
            )
        times, stored = np.array([end]), 1
        if interval := self._save_every:
            due = (end - self._origin) / interval
            stored = math.floor(min(due, 1e18) + 1e-6) + 1 - self._recorder.count
            self._recorder.reserve(stored)
            times = self._origin + (self._recorder.count + np.arange(stored)) * interval
            times = np.append(times[times < end - 1e-6 * interval], end)
        else:
            self._recorder.reserve(1)
        if self._scene.clockwork.read_inputs(self.time, end):
            self._stepper.restart()
        self._run(times, stored)

    def _run(
        self, times: np.ndarray, stored: int, show: Callable[[float], None] | None = None
    ) -> None:
        """Step through these times, and keep the frames of the first `stored`."""
        try:
            for frames in self._stepper.run(times):
                if len(frames.time):
                    self._last = Frames(*(part[-1:].copy() for part in frames))
                    if stored > 0:
                        self._recorder.add(Frames(*(part[:stored] for part in frames)))
                    stored -= len(frames.time)
                if show:
                    show(self.time)
        except SolverError as error:
            error.result = self.result
            raise

    def _default_interval(self, duration: float) -> float:
        frames = max(10, min(_DEFAULT_FRAMES, _DEFAULT_BYTES // self._recorder.frame_bytes))
        if self._step:
            return self._step * np.ceil(duration / frames / self._step - 1e-6)
        return duration / frames


@contextmanager
def _progress_bar(
    wanted: bool | None, start: float, duration: float
) -> Iterator[Callable[[float], None] | None]:
    if not (wanted or (wanted is None and sys.stderr is not None and sys.stderr.isatty())):
        yield None
        return
    from tqdm import tqdm

    layout = "{l_bar}{bar}| {n:.4g}/{total:.4g} s [{elapsed}<{remaining}]"
    with tqdm(total=duration, bar_format=layout, delay=0 if wanted else 0.5) as bar:
        yield lambda time: bar.update(min(time - start, duration) - bar.n) and None
