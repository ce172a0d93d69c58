"""A run that notes its steps, or takes those of another."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from femrigid.analysis.fitting.step_log import END, FOLLOWING, LENGTH, NOTING, StepLog, follow
from femrigid.analysis.simulation import Simulation, run_through
from femrigid.components.context import BuildContext
from femrigid.components.model import Model
from femrigid.results.result import Result

_FIRST_ROWS = 16_384


class Run(NamedTuple):
    result: Result
    steps: np.ndarray  # the rows of a `StepLog`
    context: BuildContext

    def misses_events_of(self, replay: Result) -> bool:
        """Whether an event of a replay has moved away from the short steps that it needs."""
        if len(replay.events) != len(self.result.events):
            return True
        for own, other in zip(self.result.events, replay.events, strict=True):
            first = np.searchsorted(self.steps[:, END], own.time)
            shortest = self.steps[first : first + 4, LENGTH].min(initial=np.inf)
            if abs(other.time - own.time) > max(0.1 * shortest, 1e-8 * (1 + abs(own.time))):
                return True
        return False


class _Logged(Simulation):
    def __init__(
        self, log: StepLog, replays: bool, made: list[Any], *model: Any, **settings: Any
    ) -> None:
        self._log, self._replays = log, replays
        super().__init__(*model, **settings)
        log.control = control = self._stepper.control
        # Explicit steps must stay under the limit of a model that is a little stiffer.
        control.refinement, control.semi_implicit = min(control.refinement, 0.99), False
        if replays:
            log.tableaus = control.tableaus.copy()
            follow(self._context.assembled.system, log)
        made.append(self._context)

    def _extend(self, context: BuildContext) -> None:
        context.builder.add(
            FOLLOWING if self._replays else NOTING, np.zeros((1, 0)), batch=self._log
        )


def logged_run(model: Model, duration: float, steps: np.ndarray | None, **options: Any) -> Run:
    """As `simulate`. With the `steps` of an earlier run, it takes those."""
    replays, made = steps is not None and len(steps) > 0, list[BuildContext]()
    log = StepLog(rows=steps if replays else np.zeros((_FIRST_ROWS, 3)))
    result = run_through(partial(_Logged, log, replays, made), model, duration, **options)
    return Run(result, log.rows[: log.used].copy(), made[0])
