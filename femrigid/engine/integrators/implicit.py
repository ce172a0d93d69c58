"""The implicit method: an L-stable, stiffly accurate ESDIRK of third order, with error control."""

import math

import numpy as np

from femrigid._numba.jit import inline, part, routine
from femrigid._numba.simd import dot, zero
from femrigid._numba.structs import Compiled
from femrigid._numba.threads import halves, shared
from femrigid.engine.assembly import assemble, measure, run, update_dependents
from femrigid.engine.integrators.contraction import (
    begin_step,
    distrust,
    measure_contraction,
    predicted,
)
from femrigid.engine.integrators.dense_output import (
    RATE,
    SHIFT,
    accept_held,
    hold,
    interpolate,
    pass_frames,
)
from femrigid.engine.integrators.events import OVERSHOT, meets_event
from femrigid.engine.integrators.newton import NEGLIGIBLE, Stages, initialize, solve_stage
from femrigid.engine.integrators.step_control import (
    AGAIN,
    ARRIVED,
    STALLED,
    STEP,
    SWITCH,
    arrive,
    copy,
    group_norm,
    passes_frames,
    prepare,
    raise_peak,
    should_switch,
    store_frame,
    track,
)
from femrigid.engine.integrators.step_size import after_acceptance, after_rejection
from femrigid.engine.linalg.block_lu import LEAST_REGULARIZATION
from femrigid.engine.system import END, FAILED, WITHIN, System

# The error estimate of a steady spin is zero, but a point on the body still goes round.
_LARGEST_TURN = 0.7
# The estimate is of second order, as the method is under constraints. Without them it does better.
_UNCONSTRAINED = 0.2
# Where an undamped load starts or stops, its error counts this many times: it makes energy.
_CORNER = 12.0
# After a step that took more Newton iterations than the first, the next so many count as rough.
_LABOUR, _ROUGH_STEPS = 20, 30
# Near a singular position, unregularized constraints would amplify rounding into the next step's
# start.
_STEP_REGULARIZATION = 1e-6


def tableau(gamma: float) -> np.ndarray:
    """Butcher's matrix, the stage times, and the weights of the two error estimates.

    Every stage has order 2 and the last has order 3, and from the third on, each damps out
    infinitely stiff modes. The diagonal 9/40 gives Kennedy and Carpenter's ESDIRK3(2)5L[2]SA.
    """
    times = np.array([0, 2 * gamma, (2 + math.sqrt(2)) * gamma, 3 / 5, 1])
    stiff = np.array([1.0, -1, 0, 0, 0])  # each stage's value for an infinitely stiff mode
    moments = np.array([times**0, times, times**2 / 2])
    a = np.diag([0, *[gamma] * 4])
    for stage, order in (1, 1), (2, 2), (3, 2), (4, 3):
        integrals = times[stage] * moments[:order, stage] / np.arange(1, order + 1)
        conditions = np.vstack([moments[:order], stiff])[:stage, :stage]
        wanted = np.append(integrals - gamma * moments[:order, stage], 0)[:stage]
        a[stage, :stage] = np.linalg.solve(conditions, wanted)
    # Both estimates take a second difference of the stages. The first stays bounded for stiff
    # modes, and is scaled to h³ x''' / 100. The second is h² x'' / 8: what a chord misses.
    motion = np.linalg.pinv(np.vstack([moments, stiff])) @ [0, 0, 1 / 100, 0]
    load = np.linalg.pinv(moments) @ [0, 0, 1 / 8]
    return np.vstack([a, times, motion, load])


@Compiled
def advance(system: System, stages: Stages) -> int:
    """Step through `targets`, storing a frame at each, until done or out of budget."""
    while True:
        if stages.held:
            status = pass_frames(system, stages)
            if status != AGAIN:
                return status
        if stages.uninitialized:
            system.step, stages.uninitialized = 0.0, False
            copy(system, system.q, system.q_start)
            if not (
                run(system, system.drives) and initialize(system, stages, LEAST_REGULARIZATION)
            ):
                return FAILED
            track(system, stages)
            stages.extrapolates = False
        status = prepare(system, stages, stages.proposal, passes_frames(stages, stages.proposal))
        if status == STEP:
            start, iterations = system.time, stages.iterations
            status = _approach(system, stages)
            # A hard step counts as several, or Ctrl-C would wait for a slice of them.
            iterations = stages.iterations - iterations
            stages.budget -= iterations // 12
            switch = should_switch(stages, stages.cost * iterations, system.time - start)
            if switch and status == AGAIN and not stages.held:
                return SWITCH
        if status != AGAIN:
            return status


@part
def _approach(system: System, stages: Stages) -> int:
    """Try one of the equal steps that reach `stop`."""
    start, gap = system.time, system.stop - system.time
    reach = stages.proposal if stages.fixed_step else system.reach
    count = max(1.0, np.ceil(gap / reach - 1e-6))
    step = gap / count
    if reach < 4e-15 * max(abs(start), abs(system.stop)):
        return STALLED

    _choose_tableau(stages)
    iterations = stages.iterations
    error = _attempt(system, stages, step, system.stop if count == 1.0 else start + step)
    # The first step is a guess, and its failure says nothing of the motion.
    if stages.steps and (error == math.inf or stages.iterations - iterations > _LABOUR):
        stages.roughness = _ROUGH_STEPS
    laboured = stages.roughness > _ROUGH_STEPS - 8
    if system.loops and not system.nonsmooth:
        error = _cross_singularity(stages, step, error)
    if error > 1.0:
        _undo(system, stages, start)
        stages.rejected += 1
        after_rejection(stages, step, error)
        return AGAIN

    erratic = system.loops != 0 or (laboured and system.nonsmooth != 0)
    after_acceptance(stages, step, error, 1.3 if laboured else 3.0, erratic)
    stages.steps += 1
    if hold(system, stages, start, count == 1.0, stages.accelerations[0]):
        return AGAIN
    _note_peaks(stages, start, step, -math.inf, math.inf)
    return arrive(system, stages, count == 1.0)


@Compiled
def store_passed(system: System, stages: Stages) -> int:
    """Store the frames within the held step, and then accept it.

    The cubic alone would strain stiff elements and open constraints. So each frame is solved as one
    more stage about it, with the step's own factors.
    """
    start, last = stages.held_start, len(stages.rates) - 1
    step = stages.held_end - start
    weight, rows = step * stages.tableau[last, last], stages.held_nodes
    while not stages.uninitialized:
        if stages.frame == stages.due:
            return ARRIVED
        time = stages.targets[stages.frame]
        if time >= stages.held_resume:
            _note_peaks(stages, start, step, stages.held_frame, math.inf)
            break
        interpolate(system, stages, time)
        for i in range(len(stages.moving)):
            node = stages.moving[i]
            stages.base_shift[node] = rows[SHIFT, node] - weight * rows[RATE, node]
            stages.base_velocity[node] = system.v[node] - weight * system.a[node]
        solved = solve_stage(system, stages, weight, stages.rates[last])
        system.linearize = False
        if solved and len(system.multipliers):
            solved = initialize(system, stages, _STEP_REGULARIZATION)
        elif solved:
            solved = assemble(system) != FAILED
        if not (solved and measure(system)):
            # Step to this frame instead.
            _undo(system, stages, start)
            stages.held, stages.proposal = False, stages.frame_interval / 8
            stages.steps, stages.rejected = stages.steps - 1, stages.rejected + 1
            return AGAIN
        _note_peaks(stages, start, step, stages.held_frame, time)
        store_frame(system, stages)
        stages.held_frame = time
    return accept_held(system, stages)


@inline
def _cross_singularity(stages: Stages, step: float, error: float) -> float:
    """Get a loop over a singular position. Returns the error that the step is judged by.

    The constraint forces grow without limit there, though the motion is smooth. Ever shorter steps
    would creep up to it, and drown in rounding. So after a few setbacks, the next step is a long
    one, and may have a larger error.
    """
    if stages.crossing:
        error /= max(1.0, min(1e3, 1e-5 / stages.tolerance))
        # Where there is no way over, the steps must shrink until the run stalls.
        stages.crossing_step *= 0.5 if error > 1.0 else 1.0
    stages.rejections = max(0.0, stages.rejections + (1.0 if error > 1.0 else -0.2))
    stages.crossing = error > 1.0 and stages.rejections > 2.5 and not stages.crossing
    if stages.rejections == 0.0:
        stages.crossing_step = max(2 * step, 0.9 * stages.crossing_step)
    elif stages.crossing:
        stages.rejections = 1.0
    return error


@inline
def _choose_tableau(stages: Stages) -> None:
    """Take the damped method where Newton's has laboured of late, or nothing controls the error.

    The other hardly damps anything. Where a stiff line slackens and snaps within a step, it gains
    energy.
    """
    rows = len(stages.tableau)
    first = rows if stages.roughness > 0 or stages.fixed_step else 0
    stages.roughness = max(0, stages.roughness - 1)
    for i in range(rows):
        for j in range(len(stages.rates)):
            stages.tableau[i, j] = stages.tableaus[first + i, j]


@part
def _attempt(system: System, stages: Stages, step: float, end: float) -> float:
    """Take a step, and return its error as a fraction of what is allowed."""
    table, last = stages.tableau, len(stages.rates) - 1
    start, weight = system.time, step * table[last, last]
    copy(system, system.q, system.q_start)
    copy(system, system.v, system.v_start)
    copy(system, system.v, stages.rates[0])
    begin_step(stages)
    for stage in range(last + 1):
        if stage > 0:
            system.step = step * table[last + 1, stage]
            system.time = end if stage == last else min(end, start + system.step)
            _begin_stage(halves(system.worker, len(stages.moving)), system, stages, stage, step)
            system.inner_stage = stage < last
            run(system, system.drives)
            if not solve_stage(system, stages, weight, stages.rates[stage]):
                distrust(stages)
                return math.inf
            if stage < last and meets_event(system, stages.locator, WITHIN):
                return OVERSHOT
        copy(system, system.a, stages.accelerations[stage])
        for i in range(len(stages.outputs)):
            stages.stage_outputs[stage, i] = stages.outputs[i]

    if not measure_contraction(system, stages):
        return OVERSHOT
    system.error = 0.0 if stages.fixed_step else _estimate(system, stages, step)
    if not run(system, system.checks):
        return math.inf
    if meets_event(system, stages.locator, END):
        return OVERSHOT
    # Backward Euler needs no projection, which would throw light links into what they lie on.
    drifts = len(system.multipliers) > 0 and last > 1
    if system.error <= 1.0 and drifts and not initialize(system, stages, _STEP_REGULARIZATION):
        return math.inf
    return system.error


@shared
def _begin_stage(
    first: int, end: int, system: System, stages: Stages, stage: int, step: float
) -> None:
    for i in range(first, end):
        node = stages.moving[i]
        shift, gain = zero(), zero()
        for j in range(stage):
            shift += stages.tableau[stage, j] * stages.rates[j, node]
            gain += stages.tableau[stage, j] * stages.accelerations[j, node]
        stages.base_shift[node] = step * shift
        stages.base_velocity[node] = system.v_start[node] + step * gain
        if stages.extrapolates:
            system.a[node] = predicted(stages, stage, node)


@part
def _estimate(system: System, stages: Stages, step: float) -> float:
    """The larger of the error in the motion and that in the monitored loads.

    Velocities are left out: they would chase the axial ringing of a stiff line. The monitors follow
    that ringing only where it is a visible fraction of the line's peak load.
    """
    count = len(stages.rates)
    load_weights = stages.tableau[count + 2]
    _estimate_motion(halves(system.worker, len(stages.moving)), stages, step)
    for i in range(len(stages.uncontrolled)):
        stages.correction[stages.uncontrolled[i]] = zero()
    for i in range(len(stages.slender)):
        node = stages.slender[i]
        axis = system.rotation[node][0]
        stages.correction[node] = dot(axis, stages.correction[node]) * axis
    motion = group_norm(system, stages, stages.correction, 1.0)
    if len(system.multipliers) == 0:
        motion *= _UNCONSTRAINED
    for i in range(len(system.rotations)):
        spin = system.v[system.rotations[i]]
        motion = max(motion, (dot(spin, spin) * (step / _LARGEST_TURN) ** 2) ** 1.5)

    worst = 0.0
    for g in range(len(stages.monitors)):
        first, end, stride = stages.monitors[g, 0], stages.monitors[g, 1], stages.monitors[g, 2]
        squares, peak = 0.0, stages.monitor_peaks[g] + 1e-150
        for i in range(first, end, stride):
            miss = 0.0
            for j in range(count):
                miss += load_weights[j] * stages.stage_outputs[j, i]
            if stages.monitors[g, 5] and _has_corner(stages, i):
                miss *= _CORNER
            squares += miss * miss
            peak = max(peak, abs(stages.outputs[i]))
        worst = max(worst, math.sqrt(squares * stride / (end - first)) / peak)
    return max(motion, min((worst / stages.load_tolerance) ** 1.5, motion / NEGLIGIBLE))


@inline
def _has_corner(stages: Stages, output: int) -> bool:
    """Whether it is zero in some stages of the step, but not in all."""
    zeros = 0
    for j in range(len(stages.rates)):
        zeros += stages.stage_outputs[j, output] == 0.0
    return 0 < zeros < len(stages.rates)


@shared
def _estimate_motion(first: int, end: int, stages: Stages, step: float) -> None:
    weights = stages.tableau[len(stages.rates) + 1]
    for i in range(first, end):
        node, error = stages.moving[i], zero()
        for j in range(len(stages.rates)):
            error += weights[j] * stages.rates[j, node]
        stages.correction[node] = step * error


@routine
def _note_peaks(stages: Stages, start: float, step: float, after: float, until: float) -> None:
    """The stages sample a monitored load between the ends of the step, and so find its peak."""
    for j in range(1, len(stages.rates)):
        time = start + step * stages.tableau[len(stages.rates), j]
        for g in range(len(stages.monitors) if after < time <= until else 0):
            for i in range(stages.monitors[g, 0], stages.monitors[g, 1], stages.monitors[g, 2]):
                raise_peak(stages, i, stages.stage_outputs[j, i], time)


@routine
def _undo(system: System, stages: Stages, start: float) -> None:
    system.time, system.inner_stage = start, False
    copy(system, system.q_start, system.q)
    copy(system, system.v_start, system.v)
    copy(system, stages.accelerations[0], system.a)
    for i in range(len(stages.outputs)):
        stages.outputs[i] = stages.stage_outputs[0, i]
    run(system, system.drives)
    update_dependents(system)
