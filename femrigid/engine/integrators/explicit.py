"""The explicit method: central differences, with mass and damping solved for.

A step moves the nodes with their old accelerations, and corrects those once, by
(M + h C / 2) δa = force. That is of second order, and damping does not limit it. *Fused batches*,
runs of nodes that a fused kernel handles by itself, solve their own part. The few other nodes go
through the sparse solver, and under error control. Steps come in *macro steps* of up to 32; the
elements' `bound`, `check` and `commit` phases see a macro step as one step. First-order states
follow the trapezoidal rule. `semi_implicit` lets steps pass the limit of the fused batches.
"""

import math

import numpy as np

from femrigid._numba.jit import inline, part
from femrigid._numba.simd import dot, put, zero
from femrigid._numba.structs import Compiled, IntRows, Ints, Struct
from femrigid._numba.threads import halves
from femrigid.engine.assembly import assemble, measure, run, update_dependents
from femrigid.engine.integrators.dense_output import accept_held, hold, interpolate, pass_frames
from femrigid.engine.integrators.events import OVERSHOT, meets_event
from femrigid.engine.integrators.explicit_step import (
    MacroSteps,
    correct,
    drift,
    load_after_step,
    load_all,
)
from femrigid.engine.integrators.semi_implicit import judge, longest_step, set_outer_limit
from femrigid.engine.integrators.step_control import (
    AGAIN,
    ARRIVED,
    ONLY_RATES,
    STALLED,
    STEP,
    SWITCH,
    StepControl,
    arrive,
    copy,
    passes_frames,
    prepare,
    raise_peaks,
    should_switch,
    store_frame,
    track,
)
from femrigid.engine.system import END, FAILED, OK, WITHIN, Batch, System

_MACRO_STEP = 32
_LIMIT_PERIOD = 16
_MOST_DRIFT = 1e-3  # the fraction by which a line's energy may drift before the step is shortened
_LEAST_SAFETY = 0.25


class OtherSlots(Struct):
    """Where a batch's blocks go in the matrix that is not in use."""

    batch: Batch
    slots: IntRows


@Compiled
def swap_slots(system: System, other: OtherSlots) -> int:
    other.slots, other.batch.slots = other.batch.slots, other.slots
    return OK


@Compiled
def advance(whole: System, macro: MacroSteps) -> int:
    """Step through `targets`, storing a frame at each, until done or out of budget."""
    macro.system.time = whole.time
    run(whole, macro.swaps)
    status = _advance(macro.system, macro)
    run(whole, macro.swaps)
    whole.time = macro.system.time
    return status


@part
def _advance(system: System, macro: MacroSteps) -> int:
    control = macro.control
    while True:
        if control.held:
            status = pass_frames(system, control)
            if status != AGAIN:
                return status
        if control.uninitialized:
            control.age *= control.uninitialized == ONLY_RATES
            system.step, control.uninitialized = 0.0, False
            if not _initialize(system, macro):
                return FAILED
            track(system, control)
        if control.age == 0:
            control.age = 1
            _estimate_limit(system, macro)
        shortest = min(control.limit, control.proposal)
        passing = passes_frames(control, shortest)
        shortest = max(shortest, longest_step(control))
        longest = shortest * (1 if system.nonsmooth else _MACRO_STEP)
        status = prepare(system, control, longest, passing)
        if status == STEP:
            # A macro step that a signal has cut short may be all of its shortest wave.
            paced = system.reach < longest and not control.fixed_step
            step = min(shortest, system.reach / 8) if paced else shortest
            # Only the last step of a macro step could be interpolated.
            status = _approach(system, macro, step, system.nonsmooth or passing)
        if status != AGAIN:
            return status


@part
def _approach(system: System, macro: MacroSteps, longest: float, single: int) -> int:
    control, start, gap = macro.control, system.time, system.stop - system.time
    if longest < 4e-15 * max(abs(start), abs(system.stop)):
        return STALLED
    total = max(1.0, np.ceil(gap / longest - 1e-6))
    step = gap / total
    count = int(min(total, max(1.0, system.reach / step), 1 if single else _MACRO_STEP))
    error = _macro_step(
        system, macro, step, count, system.stop if count == total else start + count * step
    )

    growth = 0.9 / max(error, 1e-6) ** (1 / 3)
    unresolved = judge(system, control, step, error)
    if error > 1.0 or unresolved:
        _undo(system, macro, start)
        control.rejected += count
        if not unresolved:
            control.proposal, control.age = step * max(0.25, growth), 0
    else:
        # Each change of step disturbs the energy a little, so it grows seldom and slowly.
        if control.fixed_step:
            control.proposal = min(control.fixed_step, 1.1 * control.proposal)
        elif growth > 1.3:
            most = 2 * max(control.limit, control.outer_limit)
            control.proposal = min(max(control.proposal, step * min(growth, 2.0)), most)
        control.steps += count
        control.age = (control.age + 1) % _LIMIT_PERIOD
        _watch_energy(system, control)
        if not hold(system, control, start, count == total, macro.a_start):
            status = arrive(system, control, count == total)
            if status != AGAIN:
                return status
    if should_switch(control, count * macro.cost, system.time - start) and not control.held:
        return SWITCH
    # Otherwise `prepare` finds all forces anew.
    is_known = macro.serves_frames and not (control.held or control.uninitialized)
    if is_known and system.time >= control.targets[control.frame]:
        if not (load_after_step(system, macro) and measure(system)):
            return FAILED
        store_frame(system, control)
    return AGAIN


@Compiled
def store_passed(system: System, control: StepControl) -> int:
    """Store the frames within the held step, and then accept it."""
    system.linearize = False
    system.damping_weight = 0.5 * (control.held_end - control.held_start)
    while not control.uninitialized:
        if control.frame == control.due:
            return ARRIVED
        if control.targets[control.frame] >= control.held_resume:
            break
        interpolate(system, control, control.targets[control.frame])
        system.step = 0.0
        if not (assemble(system) and measure(system)):
            return FAILED
        store_frame(system, control)
    return accept_held(system, control)


@inline
def _watch_energy(system: System, control: StepControl) -> None:
    control.energy_drift += system.energy_drift
    control.energy_excess = system.energy_excess
    control.reference_energy = max(control.reference_energy, system.reference_energy)
    if (
        abs(control.energy_drift) > _MOST_DRIFT * control.reference_energy
        and control.safety > _LEAST_SAFETY
    ):
        control.safety, control.energy_drift, control.age = 0.7 * control.safety, 0.0, 0


@part
def _macro_step(system: System, macro: MacroSteps, step: float, count: int, end: float) -> float:
    """Take `count` steps, and return the largest error as a fraction of what is allowed."""
    control, start = macro.control, system.time
    copy(system, system.q, system.q_start)
    copy(system, system.v, system.v_start)
    copy(system, system.a, macro.a_start)
    for i in range(len(control.outputs)):
        macro.peaks[i], macro.peak_times[i] = control.interval_peaks[i], control.peak_times[i]
        macro.outputs[i] = control.outputs[i]
    system.semi_implicit_reach = macro.limit / 2
    run(system, macro.gathers)
    system.error = system.energy_drift = system.reference_energy = worst = worst_state = 0.0
    system.energy_excess, system.load_error = control.energy_excess, 0.0
    for k in range(1, count + 1):
        system.step = k * step
        system.time = end if k == count else start + system.step
        if not (drift(system, macro, step) and correct(system, macro, k == 1)):
            return math.inf
        worst = _worst(system, macro, macro.watched, worst)
        worst_state = _worst(system, macro, macro.watched_states, worst_state)
        # One correction can leave a force with corners chattering.
        if system.nonsmooth and not correct(system, macro, False):
            return math.inf
        # The last step's peaks count once it is accepted, after any frames within it.
        if k < count:
            raise_peaks(halves(system.worker, len(control.outputs)), control, system.time)
            if meets_event(system, control.locator, WITHIN):
                return OVERSHOT
    if not control.fixed_step:
        system.error = step * step * math.sqrt(worst) * control.strictness
        if worst_state:
            # A state's correction is of second order in the step, and its error of third.
            cubed = (step * math.sqrt(worst_state)) ** 1.5 * math.sqrt(control.tolerance)
            system.error = max(system.error, cubed * control.strictness)
    run(system, macro.scatters)
    update_dependents(system)
    total = zero()
    for i in range(len(system.a)):
        total += system.a[i]
    if not (math.isfinite(dot(total, total)) and run(system, system.checks)):
        return math.inf
    if meets_event(system, control.locator, END):
        return OVERSHOT
    return system.error


@inline
def _worst(system: System, macro: MacroSteps, nodes: Ints, worst: float) -> float:
    """The largest square of a correction so far, in allowed errors."""
    for i in range(len(nodes)):
        change = macro.change[nodes[i]]
        worst = max(worst, dot(change, change) * system.precision[nodes[i]])
    return worst


@part
def _initialize(system: System, macro: MacroSteps) -> bool:
    copy(system, system.q, system.q_start)
    run(system, macro.gathers)
    found = drift(system, macro, 0.0) and correct(system, macro, True)
    run(system, macro.scatters)
    update_dependents(system)
    return found


@part
def _estimate_limit(system: System, macro: MacroSteps) -> None:
    """The longest safe step: from the fused batches' own bound, and the stiffness of all the
    rest."""
    control, blocks = macro.control, system.matrix.blocks
    system.step, system.reach = 0.0, macro.limit
    system.semi_implicit_reach = macro.limit / 2
    run(system, macro.gathers)
    fused, square = system.reach, 0.0
    for weight in range(2):
        system.mass_weight, system.damping_weight = 1.0 - weight, 0.0
        system.stiffness_weight, system.state_weight = float(weight), 0.0
        load_all(system, macro)
        for i in range(len(macro.stiff)):
            block = blocks[macro.stiff[i, 1]]
            diagonal = put(put(block[0], 1, block[1][1]), 2, block[2][2])
            if weight == 0:
                macro.kick[macro.stiff[i, 0]] = diagonal + macro.masses[i]
            else:
                # Twice a node's own stiffness bounds what its neighbours add.
                ratios = abs(diagonal) / macro.kick[macro.stiff[i, 0]]
                square = max(square, 2 * (ratios[0] + ratios[1] + ratios[2]))
                macro.kick[macro.stiff[i, 0]] = zero()
    control.stable = 1 / math.sqrt(1 / (fused * fused) + square / (1.8 * 1.8) + 1e-300)
    set_outer_limit(system, control, square, len(macro.gathers) > 0)
    control.limit = control.stable * (
        1.0 if control.fixed_step else control.refinement * control.safety
    )


@part
def _undo(system: System, macro: MacroSteps, start: float) -> None:
    control, system.time, system.step = macro.control, start, 0.0
    copy(system, system.q_start, system.q)
    copy(system, system.v_start, system.v)
    copy(system, macro.a_start, system.a)
    for i in range(len(macro.outputs)):
        control.interval_peaks[i], control.peak_times[i] = macro.peaks[i], macro.peak_times[i]
        control.outputs[i] = macro.outputs[i]
    for i in range(len(macro.kick)):
        macro.kick[i] = macro.change[i] = zero()
    run(system, macro.clears)
    run(system, system.drives)
    update_dependents(system)
