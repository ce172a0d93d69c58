"""A measure as a function of a model's parameters, and its differences."""

import inspect
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from femrigid import _checks as checks
from femrigid.analysis.fitting.at_rest import Balance
from femrigid.analysis.fitting.replay import logged_run
from femrigid.components.model import Model
from femrigid.errors import FemrigidWarning, ModelError, SolverError
from femrigid.results.state import State

TOLERANCE = 1e-8  # of a run
# Fractions of a parameter: the step of a difference, and those tried for the forces at rest.
STEP, _FORCE_STEPS = 1e-4, (1e-6, 1e-9)
NOISE = 1e-11  # of a measure: less than this is no change
_OF_A_RUN = "save_every", "until", "method", "step", "tolerance"
_FREE = -np.inf, np.inf

Parameters = dict[str, float]


class _Discontinuity(Exception):
    """A small change gives another kind of model, or of measure."""


@contextmanager
def quietly() -> Iterator[list[warnings.WarningMessage]]:
    """Hold warnings back: a model that is built again would give the same again."""
    with warnings.catch_warnings(record=True) as held:
        warnings.simplefilter("always", FemrigidWarning)
        yield held


class Study:
    """The arguments that `sensitivity` and `fit` share. `caller` is the name of which."""

    def __init__(
        self,
        caller: str,
        build: Callable[..., Model],
        parameters: Mapping[str, float],
        measure: Callable[[Any], Any],
        duration: float | None,
        start: Any,
        options: dict[str, Any],
    ) -> None:
        self.caller, self._build, self._measure = caller, build, measure
        for name, function in ("build", build), ("measure", measure):
            if not callable(function):
                raise checks.refuse(f"{caller}: {name}", function, "Give a function.")
        self.parameters = self._checked(parameters)
        self.duration = checks.optional(checks.positive)(duration, f"{caller}: duration")
        if not (start is None or isinstance(start, State) or callable(start)):
            remedy = "Give a State, or a function of the model such as equilibrium."
            raise checks.refuse(f"{caller}: start", start, remedy)
        given = {**options, **({} if start is None else {"start": start})}
        for name in given.keys() - ({*_OF_A_RUN, "start"} if duration else {"friction"}):
            raise ModelError(
                f"{caller} takes no {name!r} {'with' if duration else 'without'} a duration. A run "
                f"takes start, {', '.join(_OF_A_RUN)}; an equilibrium takes friction."
            )
        self._start, self._friction = start, options.pop("friction", True)
        self._options = {**options, "tolerance": options.get("tolerance") or TOLERANCE}

    def _checked(self, parameters: Any) -> Parameters:
        what = f"{self.caller}: parameters"
        if not (isinstance(parameters, Mapping) and parameters):
            raise checks.refuse(what, parameters, "Give a dict from names to numbers.")
        try:
            signature = inspect.signature(self._build)
            signature.bind(**parameters)
        except TypeError as error:
            raise checks.refuse(what, parameters, f"They do not fit build: {error}.") from None
        except ValueError:  # it has no signature
            pass
        return {name: checks.number(x, f"{what}[{name!r}]") for name, x in parameters.items()}

    def model(self, parameters: Parameters) -> Model:
        what = f"{self.caller}: what build returns"
        return checks.instance(Model, "a Model")(self._build(**parameters), what)

    def measured(self, outcome: Any) -> np.ndarray:
        value, remedy = self._measure(outcome), "Return a finite number, or an array of them."
        try:
            shape = np.shape(value)
        except ValueError:
            shape = ()
        return checks.array(value, f"{self.caller}: what measure returns", shape, remedy)

    def run(self, model: Model, steps: np.ndarray | None = None) -> Any:
        start = self._start(model) if callable(self._start) else self._start
        assert self.duration is not None
        return logged_run(model, self.duration, steps, start=start, progress=False, **self._options)

    def balance(self, model: Model) -> Balance:
        return Balance(model, self._friction, self.caller)


class Difference(NamedTuple):
    """The measure after a step down and a step up in one parameter."""

    down: np.ndarray
    up: np.ndarray
    span: float  # from the lower value of the parameter to the higher

    @property
    def derivative(self) -> np.ndarray:
        return (self.up - self.down) / self.span


class Point:
    """The measure at some values of the parameters. Their steps are fractions of `sizes`."""

    def __init__(
        self, study: Study, parameters: Parameters, sizes: Parameters | None = None
    ) -> None:
        self._study, self.parameters = study, parameters
        self._sizes = sizes or {name: abs(x) or 1.0 for name, x in parameters.items()}
        self.model = study.model(parameters)
        solve: Any = study.run if study.duration else study.balance
        self._found = solve(self.model)
        self.value = study.measured(self._found.result if study.duration else self._found.state)
        self._drives_free_motion: set[str] = set()
        self.warnings: list[str] = []  # those of its run, if they were held back

    @cached_property
    def _centre(self) -> np.ndarray:
        """The value, with the errors that those beside it have."""
        return self._solved(self.model, "", replays=True) if self._study.duration else self.value

    def difference(
        self, name: str, fraction: float = STEP, bounds: Any = _FREE, replays: bool = True
    ) -> Difference:
        """Where one side is out of bounds, or fails, it is one-sided."""
        value, step, found = self.parameters[name], fraction * self._sizes[name], {}
        failure: Exception = ModelError("its bounds leave no room.")
        with quietly():
            rate = self._rate(name)
            for change in (x for x in (-step, step) if bounds[0] <= value + x <= bounds[1]):
                try:
                    model = self._study.model({**self.parameters, name: value + change})
                    near = None if rate is None else self._found.state_near(model, change * rate)
                    found[change] = (
                        self._measured(near, name) if near else self._solved(model, name, replays)
                    )
                except _Discontinuity as error:
                    raise ModelError(str(error)) from None
                except (ModelError, SolverError) as error:
                    failure = error
            centre = self._centre if len(found) == 1 else self.value
        if not found:
            raise (SolverError if isinstance(failure, SolverError) else ModelError)(
                f"{self._study.caller}: {name} cannot be changed from {value:g} by a little, so "
                f"it has no derivative: {failure}"
            )
        return Difference(found.get(-step, centre), found.get(step, centre), step * len(found))

    def checked(self, name: str, first: Difference, bounds: Any = _FREE) -> np.ndarray:
        """The derivative, with a warning if its two sides disagree however they are found."""
        caller = self._study.caller
        if name in self._drives_free_motion:
            checks.warn(
                f"{caller}: a change in {name} sets a free motion going, so no equilibrium is "
                "near. Its derivatives leave that motion out."
            )
        if first.span < 1.5 * STEP * self._sizes[name]:
            return first.derivative
        with quietly():
            centre = self._centre
        if not (bend := self._disagreement(first, centre)):
            return first.derivative
        # A strong curvature falls with the square of the step; a corner, a jump and noise do not.
        if self._disagreement(found := self.difference(name, STEP / 8, bounds), centre) < bend / 24:
            return found.derivative
        # Where the parameter moves an event, the short steps that follow it must move too.
        if self._study.duration:
            found = self.difference(name, STEP, bounds, replays=False)
            if not self._disagreement(found, self.value):
                return found.derivative
        below, above = (
            2 / first.span * np.reshape([centre - first.down, first.up - centre], (2, -1))
        )
        worst = abs(above - below).argmax()
        checks.warn(
            f"{caller}: the measure is not smooth in {name}: its derivative is {below[worst]:.4g} "
            f"from below, and {above[worst]:.4g} from above. After a snap or an impact, or in "
            "chaos, measure sooner, or take a mean. Else try a smaller tolerance."
        )
        return first.derivative

    def _disagreement(self, found: Difference, centre: np.ndarray) -> float:
        """The second difference, if it is not small beside the first."""
        bend = abs((found.up - centre) + (found.down - centre)).max(initial=0)
        allowed = 0.05 * abs(found.up - found.down).max(initial=0) + 100 * self.noise
        return float(bend) if bend > allowed else 0.0

    @property
    def noise(self) -> float:
        return NOISE * float(abs(self.value).max(initial=0)) + 1e-15

    def _rate(self, name: str) -> np.ndarray | None:
        """At rest, that of the nodes by the parameter. None if the model must be solved again."""
        for fraction in _FORCE_STEPS if not self._study.duration and self._found.is_smooth else ():
            value, step = self.parameters[name], fraction * self._sizes[name]
            try:
                models = [
                    self._study.model({**self.parameters, name: value + x}) for x in (-step, step)
                ]
                found = self._found.rate(*models, step)
            except (ModelError, SolverError):
                return None
            if found:
                self._drives_free_motion |= {name} if found[1] else set()
                return found[0]
        return None

    def _solved(self, model: Model, name: str, replays: bool) -> np.ndarray:
        study = self._study
        if study.duration:
            outcome, _, context = study.run(model, self._found.steps if replays else None)
            if replays and self._found.misses_events_of(outcome):
                return self._solved(model, name, replays=False)
        else:
            outcome, context = (balance := study.balance(model)).state, balance.context
        before, after = (len(x.assembled.kinds) for x in (self._found.context, context))
        if before != after:
            raise _Discontinuity(
                f"{study.caller}: a small change in {name} takes the model from {before} nodes to "
                f"{after}, so it has no derivative. Fix the count of segments."
            )
        return self._measured(outcome, name)

    def _measured(self, outcome: Any, name: str) -> np.ndarray:
        if (value := self._study.measured(outcome)).shape != self.value.shape:
            raise _Discontinuity(
                f"{self._study.caller}: a small change in {name} takes the measure from the shape "
                f"{self.value.shape} to {value.shape}. Return one shape for all."
            )
        return value
