"""Drive the compiled stepping loop from Python, in slices of about a fifth of a second."""

import time
from collections.abc import Iterator
from contextlib import nullcontext

import numpy as np

from femrigid._numba.cache import announcing
from femrigid._numba.structs import aligned
from femrigid._numba.threads import LARGE, helping
from femrigid.engine.assembled import Machine
from femrigid.engine.builder import MULTIPLIER, ROTATION
from femrigid.engine.frames import Frames
from femrigid.engine.integrators import implicit
from femrigid.engine.integrators import switching as choice
from femrigid.engine.integrators.diagnosis import diagnose
from femrigid.engine.integrators.explicit_setup import Leaper
from femrigid.engine.integrators.newton import Stages
from femrigid.engine.integrators.step_control import ARRIVED, PAUSED, SWITCH
from femrigid.engine.system import REWIRE
from femrigid.errors import ModelError, SolverError

DEFAULT_TOLERANCE = 1e-6

_SLICE = 0.2  # s of wall time between returns
_BUFFER = 2**21  # bytes of frames between returns
_LOAD_TOLERANCE = 1e-2  # at the default tolerance


class Stepper:
    """Advances a machine in time. `step` in s fixes the step; `tolerance` is relative."""

    def __init__(
        self,
        machine: Machine,
        method: str,
        step: float | None,
        tolerance: float | None,
        tableau: np.ndarray | None = None,
    ) -> None:
        self.machine = machine
        self._leaper: tuple[int, Leaper] | None = None
        tolerance = tolerance or DEFAULT_TOLERANCE
        if len(machine.system.multipliers):
            # Under constraints the order is two, and the error would fall slower than asked.
            tolerance *= min(1.0, tolerance / DEFAULT_TOLERANCE) ** 0.25
        smooth, rough = _TABLEAUS if tableau is None else (tableau, tableau)
        count, outputs = len(machine.kinds), len(machine.outputs)
        self.march = march = Stages(
            tolerance=tolerance,
            load_tolerance=_LOAD_TOLERANCE * (tolerance / DEFAULT_TOLERANCE) ** (2 / 3),
            fixed_step=step or 0.0,
            proposal=step or 0.0,
            unsettled=True,
            refinement=min(1.0, tolerance / DEFAULT_TOLERANCE) ** (1 / 3),
            caution=1.0,
            strictness=(DEFAULT_TOLERANCE / tolerance) ** 0.5 / 6,
            tableau=smooth.copy(),
            tableaus=np.vstack([smooth, rough]),
            outputs=machine.outputs,
            peaks=np.full(outputs, -np.inf),
            q_initial=machine.system.q.copy(),
        )
        march.base_shift, march.base_velocity, march.correction, march.previous = aligned(
            4, count, 4
        )
        march.rates, march.accelerations = aligned(2, smooth.shape[1], count, 4)
        march.stage_outputs = np.zeros((smooth.shape[1], outputs))
        self._set_groups()
        self._rewired()
        self._room = max(1, _BUFFER // (96 * count + 8 * outputs))
        self._budget = max(1, 20_000 // count)
        self._only_reason = choice.choose(machine, march, method)
        if march.explicit and step:
            self._check_explicit_step()

    @property
    def method(self) -> str:
        return choice.summary(self.march, self._only_reason)[0]

    @property
    def reason(self) -> str:
        return choice.summary(self.march, self._only_reason)[1]

    def restart(self) -> None:
        """Note a jump in the state or in a signal."""
        self.march.unsettled = True

    def run(self, times: np.ndarray) -> Iterator[Frames]:
        """Step through these times, in s. Each slice yields its frames, which may be none.

        The frames share a buffer, and hold only until the next slice. Raises `SolverError`.
        """
        march, system = self.march, self.machine.system
        if not march.proposal and (ahead := times[times > system.time]).size:
            march.proposal = 1e-3 * (ahead[0] - system.time)
        self._reserve(min(len(times), self._room))
        while len(times):
            march.targets, march.frame = times[: len(march.frame_nodes)], 0
            with helping(system.crew) if len(system.q) >= LARGE else nullcontext():
                status = self._slice()
            yield self._frames(times[: march.frame])
            times = times[march.frame :]
            if status not in (ARRIVED, PAUSED):
                raise SolverError(diagnose(self.machine, march))

    def _slice(self) -> int:
        march, began = self.march, time.perf_counter()
        march.budget = self._budget
        while (status := self._advance()) in (REWIRE, SWITCH):
            if status == SWITCH:
                choice.switch(march)
            else:
                self.machine.rewire()
                self._rewired()
            if time.perf_counter() - began > _SLICE:
                return PAUSED
        if status == PAUSED:
            # Steps differ in cost, so the budget grows slowly.
            spent = time.perf_counter() - began
            self._budget = max(1, int(self._budget * min(4.0, _SLICE / (spent + 1e-9))))
        return status

    def _advance(self) -> int:
        machine, march = self.machine, self.march
        if not march.explicit:
            return implicit.advance(machine.system, march)
        if self._leaper is None or self._leaper[0] != march.rewirings:
            with announcing():
                self._leaper = march.rewirings, Leaper(machine, march, machine.layout.fuse(machine))
        return self._leaper[1].advance()

    def _check_explicit_step(self) -> None:
        march = self.march
        self._advance()  # with no target, this only settles and finds the limit
        if march.fixed_step > march.stable:
            raise ModelError(
                f"step is {march.fixed_step:g} s, but the explicit method's limit for this model "
                f"is {march.stable:.3g} s. Shorten it, leave it out, or use method='implicit'."
            )

    def _rewired(self) -> None:
        self.march.rewirings += 1
        system = self.machine.system
        self.march.correction[:] = 0.0
        self.march.moving = np.append(system.points, system.rotations)
        # Stowed nodes would dilute a line's error, so each group starts at its first free node.
        free = np.append(np.flatnonzero(self.machine.free), len(self.machine.free))
        groups = self.march.groups
        groups[:, 0] = np.minimum(free[np.searchsorted(free, self._firsts)], groups[:, 1] - 1)
        self.restart()

    def _reserve(self, frames: int) -> None:
        march = self.march
        if len(march.frame_nodes) < frames:
            march.frame_nodes = aligned(frames, 3 * len(self.machine.kinds) + 3, 4)
            march.frame_values = np.zeros((frames, len(march.outputs) + 3))

    def _frames(self, times: np.ndarray) -> Frames:
        nodes, values = self.march.frame_nodes[: len(times)], self.march.frame_values[: len(times)]
        n = len(self.machine.kinds)
        state = nodes[:, :n], nodes[:, n : 2 * n], nodes[:, 2 * n : 3 * n], nodes[:, 3 * n :]
        return Frames(times, *state, values[:, :-3], values[:, -3:])

    def _set_groups(self) -> None:
        machine, march = self.machine, self.march
        runs = [run for run in machine.layout.runs if run.free and run.kind != MULTIPLIER]
        groups = [(run.nodes[0], run.nodes[-1] + 1, run.kind == ROTATION) for run in runs]
        march.groups = np.reshape(groups, (-1, 3))
        self._firsts = march.groups[:, 0].copy()
        sizes = machine.sizes()
        march.sizes, march.extents = sizes[march.groups[:, 0]], np.zeros(len(runs))
        machine.system.precision[:] = (march.tolerance * sizes) ** -2
        gauges = []
        for part in machine.instances():
            if part.gauged is not None:
                nodes = (part.gauged[0], part.gauged[-1] + 1) if len(part.gauged) else (0, 0)
                gauges.append((part.outputs.start, part.outputs.stop, part.width, *nodes))
        march.gauges, march.gauge_peaks = np.reshape(gauges, (-1, 5)), np.zeros(len(gauges))


_TABLEAUS = implicit.tableau(9 / 40), implicit.tableau(0.28)
