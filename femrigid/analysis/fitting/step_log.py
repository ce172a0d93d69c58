"""Note the steps of a run, and have another take the same.

Error control would choose other steps for a model that differs by a little, and the difference of
the two runs would then be mostly that of their errors.
"""

from typing import Any

import numpy as np

from femrigid._numba.jit import inline, routine
from femrigid._numba.structs import Compiled, FloatRows
from femrigid.engine.integrators.newton import Stages
from femrigid.engine.system import OK, REBUILD, Batch, Element, System

# A row for each step, or macro step: when it ends, how long each step in it is, and its method.
END, LENGTH, METHOD = range(3)
SMOOTH, ROUGH, EXPLICIT = range(3)
SLACK = 1e-3  # of a step: by so much it may grow to reach a stop that has moved


class StepLog(Batch):
    control: Stages
    rows: FloatRows
    used: int  # rows so far; in a replay, the row of the next step
    began: float  # s, the step under way
    steps: int  # the count of steps then
    tableaus: FloatRows  # for a replay, as `Stages.tableaus` were

    def rebuild(self, _: Any) -> None:
        self.rows = np.pad(self.rows, ((0, 3 * len(self.rows)), (0, 0)))


@Compiled
def _make_room(system: System, log: StepLog) -> int:
    log.began, log.steps = system.time, log.control.steps
    log.stale = log.used == len(log.rows)
    return REBUILD if log.stale else OK


@Compiled
def _note(system: System, log: StepLog) -> int:
    control, row = log.control, log.rows[log.used]
    row[END], row[LENGTH] = system.time, (system.time - log.began) / (control.steps - log.steps)
    is_smooth = control.tableau[1, 1] == control.tableaus[1, 1]
    row[METHOD] = EXPLICIT if control.explicit else SMOOTH if is_smooth else ROUGH
    log.used += 1
    return OK


@inline
def _next(system: System, log: StepLog) -> Any:
    """Past the end of the log, its last step goes on."""
    while log.used + 1 < len(log.rows):
        if log.rows[log.used, END] > system.time + SLACK * log.rows[log.used, LENGTH]:
            break
        log.used += 1
    return log.rows[log.used]


@routine
def _set_up(system: System, log: StepLog) -> None:
    control, row, size = log.control, _next(system, log), len(log.control.tableau)
    control.fixed_step = control.proposal = (1.0 + 2.0 * SLACK) * row[LENGTH]
    # A fixed step takes the second tableau.
    for i in range(size):
        for j in range(len(control.rates)):
            control.tableaus[size + i, j] = log.tableaus[i + size * int(row[METHOD] == ROUGH), j]
    switches = (row[METHOD] == EXPLICIT) != (control.explicit != 0)
    control.other_cost, control.excess_cost = 0.0, 2.0
    control.switch_threshold = 1.0 if switches else 0.0


@Compiled
def follow(system: System, log: StepLog) -> int:
    _set_up(system, log)
    return OK


@Compiled
def _stop(system: System, log: StepLog) -> int:
    row, log.control.switch_threshold = _next(system, log), 0.0
    if system.time < row[END] < system.stop - SLACK * row[LENGTH]:
        system.stop = system.resume = row[END]
    return OK


NOTING = Element("step log", bound=_make_room, commit=_note, batch=StepLog)
FOLLOWING = Element("step replay", bound=_stop, commit=follow, batch=StepLog)
