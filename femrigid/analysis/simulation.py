"""Motion in time."""

import weakref
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, Self

import numpy as np

from femrigid import _checks as checks
from femrigid._numba.cache import announcing
from femrigid._pickles import public
from femrigid.analysis.changes import ChangeWatch
from femrigid.analysis.driver import Driver
from femrigid.analysis.first_run import foreseeing
from femrigid.analysis.progress import progress_bar
from femrigid.analysis.recorder import Recorder
from femrigid.analysis.restart import stepped_to
from femrigid.analysis.setup import prepare, stepper_for
from femrigid.analysis.size import check_steps
from femrigid.analysis.until import Ending, value_of
from femrigid.components.context import BuildContext
from femrigid.components.model import Model
from femrigid.engine.integrators.stepper import Stepper
from femrigid.engine.integrators.switching import METHODS
from femrigid.errors import ModelError
from femrigid.results.files import PathLike, as_path, require_free
from femrigid.results.result import Result
from femrigid.results.state import State

_DEFAULT_FRAMES = 200
_DEFAULT_BYTES = 100e6  # a large model gets fewer frames by default
_BLOCK = 4096  # frames
_LAYOUT = "{l_bar}{bar}| {n:.4g}/{total:.4g} s [{elapsed}<{remaining}]"


def simulate(
    model: Model,
    duration: float,
    *,
    save_every: float | None = None,
    start: State | None = None,
    until: Callable[[State], float] | None = None,
    method: str = "auto",
    step: float | None = None,
    tolerance: float | None = None,
    output: PathLike | None = None,
    resume: bool = False,
    overwrite: bool = False,
    progress: bool | None = None,
) -> Result:
    """Run a model, and return frames at 0, `save_every`, ... `duration` after the start.

    Parameters
    ----------
    duration : s.
    save_every : s between frames; by default there are 200 intervals.
    start : a state to go on from, at its time. Components are matched by identity or by name.
        Without one, the model starts as described: nothing is settled first.
    until : a function of a `State` that gives a number, checked at each frame. When its sign
        changes, the run ends at the zero, which is the last frame.
    method : "auto", "implicit" or "explicit".
    step : s. Fixes the step, and turns error control off.
    tolerance : the error allowed in a step, relative to each component's motion; 1e-6 by default.
    output : an HDF5 file that takes the frames as they come, so that they need no memory and
        outlive a kill. The result reads from it.
    resume : go on with the run in `output`, or start it if there is no such file. The model and
        the settings must be the same; `duration` may be longer.
    overwrite : replace `output` if it exists.
    progress : whether to show a bar; by default, only on a terminal.

    Raises
    ------
    ModelError : before any step, for a model or an argument that cannot be used.
    SolverError : if the run cannot go on. Its `result` holds the frames so far.
    """
    settings = {"start": start, "method": method, "step": step, "tolerance": tolerance}
    storage = output, resume, overwrite
    return run_through(
        Simulation, model, duration, save_every, until, storage, progress, **settings
    )


def run_through(
    kind: "Callable[..., Simulation]",
    model: Model,
    duration: float,
    save_every: float | None = None,
    until: Callable[[State], float] | None = None,
    storage: tuple[PathLike | None, bool, bool] = (None, False, False),
    progress: bool | None = None,
    **settings: Any,
) -> Result:
    """`simulate`, with a `Simulation` that `kind` makes. `storage` is output, resume, overwrite."""
    (output, resume, overwrite), step = storage, settings.get("step")
    duration = checks.positive(duration, "simulate: duration")
    if not (until is None or callable(until)):
        raise checks.refuse("simulate: until", until, "Give a function of a State.")
    path = _destination(output, resume, overwrite)
    check_steps(duration, checks.optional(checks.positive)(step, "step"))
    resume = bool(path and resume and path.exists())
    with _as_begun(path if resume else None, model):
        run = kind(model, save_every=save_every, **settings)
        origin, sign = run.time, np.sign(value_of(until, run.state)) if until else 0.0
        if path and resume and save_every is None:
            from femrigid.analysis.resume import stored_setup

            run._save_every = stored_setup(path)["settings"]["save_every"]
        interval = run._save_every = run._save_every or run._default_interval(duration)
        count = max(1.0, np.ceil(duration / interval - 1e-6))
        if path:
            run._recorder.check_streamed(count + 1)
            run._stream_to(path, resume, overwrite, int(count) + 1, origin + duration)
        else:
            run._recorder.reserve(count)
    # The few frames of the default cost next to no steps, and are more exact at the ends of those.
    run._stepper.space_frames(None if save_every is None else interval)
    if resume:
        run._hold_inputs(origin + duration)
    with run, progress_bar(progress, duration, run.time - origin, _LAYOUT) as show:
        ending = run._end_where(until, sign, resumed=run.time > origin) if until else None
        # The times come in blocks, since those of a long run would fill more than its frames do.
        for first in range(1, int(count) + 1, _BLOCK):
            if ending and ending.reached:
                break
            frames = np.arange(first, min(first + _BLOCK, count + 1))
            times = origin + np.where(frames < count, frames * interval, duration)
            times = times[run._ahead(times)] if resume else times
            run._driver.run(times, len(times), lambda time: show(time - origin), ending)
    return run.result


@public
class Simulation(checks.Settings):
    """A run that goes on in pieces, for controllers and co-simulation.

    The arguments are those of `simulate`. Without `save_every`, each `advance` stores one frame.
    With `output`, end it by `close` or a `with` block; after `resume`, `time` says where it stands.
    It reads the model once. From then on only an `Input` reaches it, and any other change warns.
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
        output: PathLike | None = None,
        resume: bool = False,
        overwrite: bool = False,
    ) -> None:
        path = _destination(output, resume, overwrite)
        optional_time = checks.optional(checks.positive)
        self._save_every = optional_time(save_every, "save_every")
        self._step = optional_time(step, "step")
        checks.one_of(*METHODS)(method, "method")
        if tolerance is not None and not 1e-14 <= checks.number(tolerance, "tolerance") <= 0.1:
            raise checks.refuse("tolerance", tolerance, "Give a number from 1e-14 to 0.1.")
        tolerance = None if tolerance is None else float(tolerance)
        self._settings: dict[str, Any] = {
            "method": method,
            "step": self._step,
            "tolerance": tolerance,
        }
        # Such a start is a result itself, and depends on the version.
        self._derived = isinstance(start, State) and bool(
            start.residual is not None or start._neighbours
        )
        with _as_begun(path if resume else None, model), foreseeing(model, method):
            self._begin(model, start)
            if path:
                self._stream_to(path, resume and path.exists(), overwrite, _BLOCK, None)
        self._watch = ChangeWatch(model)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, *_: Any) -> None:
        self._driver.close(complete=kind is None)

    def close(self) -> None:
        """Finish the `output` file, if there is one, and let others write to it."""
        self.__exit__(None)

    @property
    def time(self) -> float:
        """The time that the run has reached, in s."""
        return self._context.assembled.system.time

    @property
    def state(self) -> State:
        """The `State` at `time`. A field is worked out when it is read.

        A state that you keep stays as it was when the run goes on.
        """
        return self._driver.state()

    @property
    def result(self) -> Result:
        """A `Result` of the frames so far. The run can go on afterwards."""
        return self._driver.result()

    def advance(self, dt: float) -> None:
        """Go on by `dt` seconds, with the present value of every `Input`.

        A warning that comes from frames may be late by a sixteenth of the calls so far. At the
        latest it comes with `result` or `close`.
        """
        if type(dt) is not float:
            dt = checks.positive(dt, "advance: dt")
        self._watch.check()
        self._driver.advance(dt)

    def _hold_inputs(self, end: float) -> None:
        """Give each `Input` its present value, for the rest of a run that `simulate` resumes."""
        assert self._driver.stream is not None
        changed = self._context.compiler.changed_inputs()
        for source, moves in changed:
            if moves:
                self._driver.stream.abandon()
                raise ModelError(
                    f"simulate: {source!r} is a position or an angle, and the stored run has it "
                    f"elsewhere at t = {self.time:g} s. Set it back, or move it with a Simulation."
                )
        if changed:
            checks.warn(
                f"{changed[0][0]!r} had another value in the stored run. Its frames stand, and "
                "the new value holds only after them."
            )
        if end > self.time and self._context.compiler.read_inputs(self.time, end):
            self._stepper.restart()

    def _end_where(self, until: Callable[[State], float], sign: float, resumed: bool) -> Ending:
        """`sign` is that at the start of the whole run."""
        stored = self.result if resumed and not sign else None
        for time in stored.time[stored.time <= self.time] if stored else ():
            if stored and (sign := np.sign(value_of(until, stored.at(time)))):
                break
        ending = Ending(until, self._context, self._stepper, sign)
        ending.reached = resumed and ending.is_past(self.state)
        return ending

    def _begin(self, model: Any, start: State | None) -> None:
        """Build the engine, and record its first frame."""
        self._context = prepare(model, stepped_to(model, start), extend=self._extend)
        self._began = self.time
        self._stepper = stepper_for(self._context, **self._settings)
        self._driver = Driver(self._context, self._stepper, self._save_every)
        self._recorder = self._driver.recorder
        weakref.finalize(self, self._driver.close, False)
        with announcing():
            self._driver.run(np.array([self.time]), 1)

    def _extend(self, context: BuildContext) -> None:
        """For an analysis that adds elements of its own."""

    def _begin_again(self, state: State) -> tuple[Stepper, Recorder]:
        from femrigid.analysis.resume import inputs_as_in

        with inputs_as_in(state, model := self._context.model) as angles:
            self._begin(model, state)
        self._context.compiler.wrapped.update(angles)
        return self._stepper, self._recorder

    def _stream_to(
        self,
        path: Path,
        resume: bool,
        overwrite: bool,
        frames: int,
        end: float | None,
    ) -> None:
        from femrigid.analysis.resume import setup_of
        from femrigid.analysis.stream import Stream

        model = self._context.model
        setup = setup_of(model, {**self._settings, "save_every": self._save_every})
        setup["derived_start"] = self._derived
        stream = Stream(path, (self._stepper, self._recorder), setup)
        if resume:
            origin = self.time
            last = stream.resume(end, model, self.state, self._begin_again)
            self._driver.calls.set(origin=origin, carry=stream.carry)  # it may be a new one
            if last:
                self._driver.stand_at(last)
            # A later checkpoint has the whole turns of the inputs.
            if self.time != self._began:
                self._context.compiler.wrapped.clear()
        else:
            stream.create(frames, overwrite)
        self._driver.stream = stream

    def _ahead(self, times: np.ndarray) -> np.ndarray:
        """Which frames a resumed run has yet to store."""
        assert self._driver.stream is not None and self._save_every is not None
        return times > self._driver.stream.last_frame + 1e-7 * self._save_every

    def _default_interval(self, duration: float) -> float:
        frames = max(10, min(_DEFAULT_FRAMES, _DEFAULT_BYTES // self._recorder.shown_bytes))
        if self._step:
            return self._step * np.ceil(duration / frames / self._step - 1e-6)
        return duration / frames


def _as_begun(path: Path | None, model: Model) -> AbstractContextManager[None]:
    if not (path and path.exists()):
        return nullcontext()
    from femrigid.analysis.resume import as_begun

    return as_begun(path, model)


def _destination(output: PathLike | None, resume: bool, overwrite: bool) -> Path | None:
    for name, value in ("resume", resume), ("overwrite", overwrite):
        checks.instance(bool | np.bool_, "True or False")(value, name)
    if output is None:
        if resume:
            raise ModelError("resume is True, but there is no output. Give the file of the run.")
        return None
    if resume and overwrite:
        raise ModelError("resume and overwrite are both True. Give only one.")
    path = as_path(output, "output")
    if not (resume or overwrite):
        require_free(path, "Pass resume=True to go on with it, or overwrite=True to replace it.")
    return path
