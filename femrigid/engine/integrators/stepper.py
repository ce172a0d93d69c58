"""Drive the compiled stepping loop from Python, in slices of about a fifth of a second."""

import time
from collections.abc import Iterator
from contextlib import nullcontext

import numpy as np

from femrigid._numba.cache import announcing
from femrigid._numba.structs import Compiled, Struct, aligned
from femrigid._numba.threads import LARGE, running
from femrigid.engine.assembled import AssembledSystem
from femrigid.engine.builder import MULTIPLIER
from femrigid.engine.frames import Frames
from femrigid.engine.integrators import explicit, implicit, switching
from femrigid.engine.integrators.contraction import predictor
from femrigid.engine.integrators.dense_output import HELD_ROWS
from femrigid.engine.integrators.diagnosis import diagnose, endless_event
from femrigid.engine.integrators.events import Locator
from femrigid.engine.integrators.explicit_setup import ExplicitSetup, Fuse, Fusion
from femrigid.engine.integrators.newton import Stages
from femrigid.engine.integrators.short_calls import FIRST_STEP
from femrigid.engine.integrators.step_control import (
    ARRIVED,
    DEFAULT_TOLERANCE,
    EVENT,
    HELD,
    PAUSED,
    SWITCH,
)
from femrigid.engine.system import REBUILD
from femrigid.errors import ModelError, SolverError

_SLICE = 0.2  # s of wall time between returns
_BUFFER = 2**21  # bytes of frames between returns
_MOST_REPEATS = 1000  # events at one instant
_LOAD_TOLERANCE = 1e-2  # at the default tolerance


class Stepper:
    """Advances a system in time. `step` in s fixes the step; `tolerance` is relative.

    `fuse` finds the fused batches for the explicit method.
    """

    def __init__(
        self,
        assembled: AssembledSystem,
        method: str,
        step: float | None,
        tolerance: float | None,
        *,
        fuse: Fuse = lambda _: Fusion(),
        tableau: np.ndarray | None = None,
    ) -> None:
        self.assembled, self._fuse = assembled, fuse
        self._repeats = -np.inf, 0  # the time of the last event, and how many came then
        self._explicit: tuple[int, ExplicitSetup] | None = None
        tolerance = tolerance or DEFAULT_TOLERANCE
        if len(assembled.system.multipliers):
            # Under constraints the order is two, and the error would fall slower than asked.
            tolerance *= min(1.0, tolerance / DEFAULT_TOLERANCE) ** 0.25
        smooth, rough = _TABLEAUS if tableau is None else (tableau, tableau)
        count, outputs = len(assembled.kinds), len(assembled.outputs)
        self.control = control = Stages(
            tolerance=tolerance,
            load_tolerance=_LOAD_TOLERANCE * (tolerance / DEFAULT_TOLERANCE) ** (2 / 3),
            fixed_step=step or 0.0,
            proposal=step or 0.0,
            uninitialized=True,
            refinement=min(1.0, tolerance / DEFAULT_TOLERANCE) ** (1 / 3),
            safety=1.0,
            semi_implicit=not step,
            strictness=(DEFAULT_TOLERANCE / tolerance) ** 0.5 / 6,
            tableau=smooth.copy(),
            tableaus=np.vstack([smooth, rough]),
            outputs=assembled.outputs,
            stored=assembled.stored,
            locator=Locator.of(assembled.system),
            uncontrolled=np.flatnonzero(~assembled.by_node("controlled")),
            slender=np.flatnonzero(assembled.by_node("slender")),
            peaks=np.full(outputs, -np.inf),
            interval_peaks=np.full(outputs, -np.inf),
            peak_times=np.zeros(outputs),
            q_initial=assembled.system.q.copy(),
        )
        control.base_shift, control.base_velocity, control.correction, control.previous = aligned(
            4, count, 4
        )
        control.rates, control.accelerations = aligned(2, smooth.shape[1], count, 4)
        control.stage_outputs = np.zeros((smooth.shape[1], outputs))
        control.first_outputs = np.zeros(outputs)
        batches = assembled.builder.batches.items()
        control.has_history = any(kind.needs_step_ends(batch) for batch, (kind, _) in batches)
        if tableau is None:
            control.predictor = _PREDICTOR
        self._set_groups()
        self._rebuilt()
        self._room = max(1, _BUFFER // (96 * count + 8 * len(assembled.stored) + 16 * outputs))
        self.budget = max(1, 20_000 // count)
        self._only_reason = switching.choose(assembled, control, method, fuse)
        if control.explicit and step:
            self._check_explicit_step()

    @property
    def method(self) -> str:
        return switching.summary(self.control, self._only_reason)[0]

    @property
    def reason(self) -> str:
        return switching.summary(self.control, self._only_reason)[1]

    @property
    def peaks(self) -> np.ndarray:
        """The largest of each output over all steps so far."""
        return np.maximum(self.control.peaks, self.control.interval_peaks)

    def reopen_interval(self, frames: Frames) -> None:
        """The run stands at the last of these, which is not kept: the next takes over its peaks."""
        self.control.interval_peaks[:], self.control.peak_times[:] = frames.peaks[-1]

    def restart(self) -> None:
        """Note a jump in the state or in a signal."""
        self.control.uninitialized = True

    def space_frames(self, interval: float | None) -> None:
        """Let steps pass frames that are so many s apart, where the model allows.

        With None they land on each. Only the first call counts, so a resumed run keeps its own.
        """
        control, assembled = self.control, self.assembled
        if control.frame_interval:
            return
        lands = assembled.system.nonsmooth or control.has_history
        if interval is None or lands or control.fixed_step:
            control.frame_interval = np.inf
        else:
            control.frame_interval, control.held_outputs = interval, np.zeros(len(control.outputs))
            control.held_nodes = aligned(HELD_ROWS, len(assembled.kinds), 4)

    def run(self, times: np.ndarray, end: float = np.inf, status: int = PAUSED) -> Iterator[Frames]:
        """Step through these times, in s. Each slice yields its frames, which may be none.

        The frames share a buffer, and hold only until the next slice. No step passes `end`.
        `status` is what a call of `loop` has just returned. Raises `SolverError`.
        """
        control, system = self.control, self.assembled.system
        control.end = end
        if not control.proposal and (ahead := times[times > system.time]).size:
            control.proposal = FIRST_STEP * (ahead[0] - system.time)
        self.reserve(len(times))
        while len(times):
            control.targets, control.frame = times[: len(control.frame_nodes)], 0
            control.due = len(control.targets)
            try:
                with running(system.worker) if len(system.q) >= LARGE else nullcontext():
                    status = self._slice(status)
            except SolverError:  # from a batch's handler
                yield self.frames(times[: control.frame])
                raise
            yield self.frames(times[: control.frame])
            times = times[control.frame :]
            if status == EVENT:
                raise SolverError(endless_event(self.assembled))
            if status not in (ARRIVED, PAUSED):
                raise SolverError(diagnose(self.assembled, control))

    def _slice(self, status: int) -> int:
        control, began = self.control, time.perf_counter()
        control.budget = self.budget
        if status in (ARRIVED, PAUSED):
            status = self._advance()
        while status in (REBUILD, SWITCH, EVENT, HELD):
            if status == HELD:
                method = explicit if control.explicit else implicit
                with announcing():
                    control.held_kernel = method.store_passed.address
            elif status == SWITCH:
                switching.switch(control)
                control.held_kernel = 0
            elif status == EVENT and self._is_endless():
                return EVENT
            else:
                if status == EVENT:
                    self.assembled.handle_events()
                self.assembled.rebuild()
                self._rebuilt()
            # A held step may pause only at one of its frames.
            if status != HELD and time.perf_counter() - began > _SLICE:
                return PAUSED
            status = self._advance()
        if status == PAUSED:
            # Steps differ in cost, so the budget grows slowly.
            spent = time.perf_counter() - began
            self.budget = max(1, int(self.budget * min(4.0, _SLICE / (spent + 1e-9))))
        return status

    def _advance(self) -> int:
        advance, work = self.loop()
        return advance(self.assembled.system, work)

    def loop(self) -> tuple[Compiled, Struct]:
        """The stepping loop of the present method, and what it takes after the system."""
        assembled, control = self.assembled, self.control
        if not control.explicit:
            return implicit.advance, control
        if self._explicit is None or self._explicit[0] != control.rebuilds:
            with announcing():
                self._explicit = (
                    control.rebuilds,
                    ExplicitSetup(assembled, control, self._fuse(assembled)),
                )
        return explicit.advance, self._explicit[1].macro

    def _is_endless(self) -> bool:
        """Count the events at this instant."""
        now, (last, count) = self.assembled.system.time, self._repeats
        self._repeats = now, count * (now == last) + 1
        return self._repeats[1] > _MOST_REPEATS

    def _check_explicit_step(self) -> None:
        control = self.control
        self._advance()  # with no target, this only initializes and finds the limit
        if control.fixed_step > control.stable:
            raise ModelError(
                f"step is {control.fixed_step:g} s, but the explicit method's limit for this model "
                f"is {control.stable:.3g} s. Shorten it, leave it out, or use method='implicit'."
            )

    def _rebuilt(self) -> None:
        assembled, control, system = self.assembled, self.control, self.assembled.system
        control.rebuilds += 1
        control.correction[:] = 0.0
        control.moving = np.concatenate([system.points, system.states, system.rotations])
        # Prescribed nodes would dilute a group's error, so it starts at its first free node.
        free = np.append(np.flatnonzero(assembled.free), len(assembled.free))
        firsts = free[np.searchsorted(free, self._ranges[:, 0])]
        if (freed := (firsts < self._ranges[:, 1])[self._prescribed]).any():
            self._add_groups(self._prescribed[freed])
        ends = control.groups[:, 1]
        control.groups[:, 0] = np.minimum(
            firsts[np.searchsorted(self._ranges[:, 1], ends)], ends - 1
        )
        self.restart()

    def _add_groups(self, ranges: np.ndarray) -> None:
        """Put these ranges of nodes under error control, if they are not yet."""
        control, new = self.control, self._ranges[ranges]
        if len(control.groups):
            new = new[~np.isin(new[:, 1], control.groups[:, 1])]
        control.groups = np.vstack([control.groups, new])
        control.sizes = np.append(control.sizes, self._sizes[new[:, 0]])
        control.extents = np.append(control.extents, np.zeros(len(new)))

    def reserve(self, frames: int) -> None:
        """Make the buffer hold this many frames, as far as it may."""
        control, frames = self.control, min(frames, self._room)
        if len(control.frame_nodes) < frames:
            width = 3 * (len(self.assembled.kinds) + 1) + (len(control.stored) + 6) // 4
            control.frame_nodes = aligned(frames, width, 4)
            control.frame_values = control.frame_nodes.reshape(frames, -1)
            control.frame_peaks = np.zeros((frames, 2 * len(control.outputs)))

    def frames(self, times: np.ndarray, first: int = 0) -> Frames:
        """Those in the buffer from `first` on. All that it holds are at these times."""
        control, rows = self.control, slice(first, len(times))
        peaks = control.frame_peaks[rows].reshape(len(times) - first, 2, len(control.outputs))
        return Frames.of_rows(times[rows], control.frame_values[rows], self.assembled, peaks)

    def _set_groups(self) -> None:
        assembled, control = self.assembled, self.control
        ranges, self._sizes = assembled.builder.ranges, assembled.sizes()
        self._ranges = np.array([(r.nodes[0], r.nodes[-1] + 1, r.kind) for r in ranges])
        self._prescribed = np.flatnonzero([not r.free for r in ranges])
        control.groups = np.zeros((0, 3))
        self._add_groups(np.flatnonzero([r.free and r.kind != MULTIPLIER for r in ranges]))
        assembled.system.precision[:] = (control.tolerance * self._sizes) ** -2
        monitors = []
        for part in assembled.instances():
            if part.monitored is not None:
                nodes = (
                    (part.monitored[0], part.monitored[-1] + 1) if len(part.monitored) else (0, 0)
                )
                monitors.append(
                    (part.outputs.start, part.outputs.stop, part.width, *nodes, part.undamped)
                )
        control.monitors, control.monitor_peaks = (
            np.reshape(monitors, (-1, 6)),
            np.zeros(len(monitors)),
        )


_TABLEAUS = implicit.tableau(9 / 40), implicit.tableau(0.28)
_PREDICTOR = predictor(_TABLEAUS[0][5])
