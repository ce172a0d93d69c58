"""The explicit method: central differences, with mass and damping solved for.

A step moves the nodes with their old accelerations, and corrects those once, by
(M + h C / 2) δa = force. That is of second order, and damping does not limit it. *Strands*, runs
of nodes that a fused kernel handles by itself, solve their own part. The few other nodes go
through the sparse solver, and under error control. Steps come in *leaps* of up to 32; the
elements' `bound`, `check` and `commit` phases see a leap as one step.
"""

import math

import numpy as np

from femrigid._numba.jit import inline, part, routine
from femrigid._numba.simd import Vec, cross, dot, mat, put, zero
from femrigid._numba.structs import Compiled, Floats, IntRows, Ints, Mats, Struct, Vecs, call
from femrigid._numba.threads import halves, shared
from femrigid.engine.assembly import follow, load, pass_on, run
from femrigid.engine.integrators.step_control import (
    AGAIN,
    STALLED,
    STEP,
    SWITCH,
    March,
    arrive,
    copy,
    is_outrun,
    prepare,
    raise_peaks,
    track,
)
from femrigid.engine.linalg.block_lu import factor, solve
from femrigid.engine.rigid import turned
from femrigid.engine.system import FAILED, System

_LEAP = 32
_LEAPS_BETWEEN_LIMITS = 16
_HEAT = 5e-3  # the share of its energy that a line may gain before the step is shortened
_LEAST_CAUTION = 0.25


class Leaps(Struct):
    """What the method works with. Nothing here outlasts a leap."""

    march: March
    unfused: IntRows  # the rest of `System.loads`
    # The strands' kernels, in the same form. See `leaping.Kernels`.
    gathers: IntRows
    drifts: IntRows
    loads: IntRows
    corrections: IntRows
    scatters: IntRows
    middle: int  # the strands from this one on may go to a second thread
    # By tip of a strand: its node, its diagonal block, and its row of `ends` or -1.
    tips: IntRows
    tip_forces: Vecs
    tip_blocks: Mats
    tip_kicks: Vecs  # what the strand's damping adds to the force
    touched: Ints  # the nodes whose force a step needs
    watched: Ints  # the nodes under error control
    stiff: IntRows  # the nodes that unfused elements act on, and the block of each
    masses: Vecs  # by row of `stiff`
    ends: Ints  # rows of `System.followers`, or ~node: the moving ends of damped strands
    mobilities: Mats  # of each of those
    change: Vecs  # by node: δa
    kick: Vecs  # by node: room for a second right-hand side, left at zero
    a_start: Vecs
    peaks: Floats  # at the start of the leap, as are the outputs
    outputs: Floats
    cost: float  # of a step


@Compiled
def advance(system: System, leaps: Leaps) -> int:
    """Step through `targets`, storing a frame at each, until done or out of budget."""
    march = leaps.march
    while True:
        if march.unsettled:
            system.step, march.age, march.unsettled = 0.0, 0, False
            if not _settle(system, leaps):
                return FAILED
            track(system, march)
        if march.age == 0:
            march.age = 1
            _estimate_limit(system, leaps)
        shortest = min(march.limit, march.proposal)
        longest = shortest * (1 if len(system.checks) else _LEAP)
        status = prepare(system, march, longest)
        if status == STEP:
            # A leap that a signal has cut short may be all of its shortest wave.
            paced = system.reach < longest and not march.fixed_step
            status = _approach(
                system, leaps, min(shortest, system.reach / 8) if paced else shortest
            )
        if status != AGAIN:
            return status


@part
def _approach(system: System, leaps: Leaps, longest: float) -> int:
    march, start, gap = leaps.march, system.time, system.stop - system.time
    if longest < 4e-15 * max(abs(start), abs(system.stop)):
        return STALLED
    total = max(1.0, np.ceil(gap / longest - 1e-6))
    step = gap / total
    count = int(min(total, max(1.0, system.reach / step), 1 if len(system.checks) else _LEAP))
    error = _leap(
        system, leaps, step, count, system.stop if count == total else start + count * step
    )

    growth = 0.9 / max(error, 1e-6) ** (1 / 3)
    if error > 1.0:
        _undo(system, leaps, start)
        march.rejected += count
        march.proposal, march.age = step * max(0.25, growth), 0
    else:
        # Each change of step disturbs the energy a little, so it grows seldom and slowly.
        if march.fixed_step:
            march.proposal = min(march.fixed_step, 1.1 * march.proposal)
        elif growth > 1.3:
            march.proposal = min(max(march.proposal, step * min(growth, 2.0)), 2 * march.limit)
        march.steps += count
        march.age = (march.age + 1) % _LEAPS_BETWEEN_LIMITS
        _watch_energy(system, march)
        status = arrive(system, march, count == total)
        if status != AGAIN:
            return status
    return SWITCH if is_outrun(march, count * leaps.cost, system.time - start) else AGAIN


@inline
def _watch_energy(system: System, march: March) -> None:
    march.heat += system.heat
    march.heated = max(march.heated, system.heated)
    if march.heat > _HEAT * march.heated and march.caution > _LEAST_CAUTION:
        march.caution, march.heat, march.age = 0.7 * march.caution, 0.0, 0


@part
def _leap(system: System, leaps: Leaps, step: float, count: int, end: float) -> float:
    """Take `count` steps, and return the largest error as a share of what is allowed."""
    march, start = leaps.march, system.time
    copy(system, system.q, system.q_start)
    copy(system, system.v, system.v_start)
    copy(system, system.a, leaps.a_start)
    for i in range(len(march.outputs)):
        leaps.peaks[i], leaps.outputs[i] = march.peaks[i], march.outputs[i]
    run(system, leaps.gathers)
    system.error = system.heat = system.heated = worst = 0.0
    for k in range(1, count + 1):
        system.step = k * step
        system.time = end if k == count else start + system.step
        if not (_drift(system, leaps, step) and _correct(system, leaps, k == 1)):
            return math.inf
        for i in range(len(leaps.watched)):
            change = leaps.change[leaps.watched[i]]
            worst = max(worst, dot(change, change) * system.precision[leaps.watched[i]])
        # What is checked after each step has corners, which one correction can leave chattering.
        if len(system.checks) and not _correct(system, leaps, False):
            return math.inf
        raise_peaks(halves(system.crew, len(march.outputs)), march)
    if not march.fixed_step:
        system.error = step * step * math.sqrt(worst) * march.strictness
    run(system, leaps.scatters)
    follow(system)
    total = zero()
    for i in range(len(system.a)):
        total += system.a[i]
    if not (math.isfinite(dot(total, total)) and run(system, system.checks)):
        return math.inf
    return system.error


@routine
def _drift(system: System, leaps: Leaps, step: float) -> bool:
    """Move on with the old accelerations."""
    q, v, a = system.q, system.v, system.a
    for i in range(len(system.points)):
        node = system.points[i]
        q[node] += step * (v[node] + (0.5 * step) * a[node])
        v[node] += step * a[node]
    for i in range(len(system.rotations)):
        node = system.rotations[i]
        q[node] = turned(q[node], step * (v[node] + (0.5 * step) * a[node]))
        v[node] += step * a[node]
    system.mass_weight, system.damping_weight, system.stiffness_weight = 1.0, 0.5 * step, 0.0
    _run_strands(system, leaps, leaps.drifts)
    return run(system, system.drives) != FAILED


@routine
def _run_strands(system: System, leaps: Leaps, phase: IntRows) -> None:
    _run_rows((system.crew, leaps.middle, len(phase)), system, phase)


@shared
def _run_rows(first: int, end: int, system: System, phase: IntRows) -> None:
    for i in range(first, end):
        call(phase[i, 0], system, phase[i, 1])


@routine
def _correct(system: System, leaps: Leaps, first: bool) -> bool:
    """Correct the accelerations, and with them the velocities."""
    change, order = leaps.change, system.matrix.order
    if not _load(system, leaps):
        return False
    factor(system.matrix)
    if first:
        _find_mobilities(system, leaps)
    for i in range(len(order)):
        change[order[i]] = system.force[order[i]]
    solve(system.matrix, change)
    for i in range(len(leaps.ends)):
        change[_end_node(system, leaps.ends[i])] = _motion(system, leaps.ends[i], change)
    _run_strands(system, leaps, leaps.corrections)

    if len(leaps.ends):
        kick = leaps.kick
        for i in range(len(leaps.tips)):
            if leaps.tips[i, 2] >= 0 and system.damping_weight > 0.0:
                _push(system, leaps.ends[leaps.tips[i, 2]], leaps.tip_kicks[i], kick)
        solve(system.matrix, kick)
        for i in range(len(order)):
            change[order[i]] += kick[order[i]]
            kick[order[i]] = zero()
    for i in range(len(order)):
        system.a[order[i]] += change[order[i]]
        system.v[order[i]] += system.damping_weight * change[order[i]]
    return True


@routine
def _load(system: System, leaps: Leaps) -> bool:
    follow(system)
    for i in range(len(leaps.touched)):
        system.force[leaps.touched[i]] = zero()
    system.linearize = True
    status = load(system, leaps.unfused)
    _run_strands(system, leaps, leaps.loads)
    for i in range(len(leaps.tips)):
        system.force[leaps.tips[i, 0]] += leaps.tip_forces[i]
        system.matrix.blocks[leaps.tips[i, 1]] += leaps.tip_blocks[i]
    pass_on(system)
    return status != FAILED


@inline
def _end_node(system: System, end: int) -> int:
    return system.followers[end, 0] if end >= 0 else ~end


@routine
def _motion(system: System, end: int, motions: Vecs) -> Vec:
    """That of an end, from those of the free nodes. Held nodes have none."""
    if end < 0:
        return motions[~end]
    motion, turn = motions[system.followers[end, 1]], system.followers[end, 2]
    return motion + cross(motions[turn], system.arms[end]) if turn >= 0 else motion


@routine
def _push(system: System, end: int, force: Vec, forces: Vecs) -> None:
    forces[system.followers[end, 1] if end >= 0 else ~end] += force
    if end >= 0 and system.followers[end, 2] >= 0:
        forces[system.followers[end, 2]] += cross(system.arms[end], force)


@part
def _find_mobilities(system: System, leaps: Leaps) -> None:
    for i in range(len(leaps.ends)):
        end = leaps.ends[i]
        leaps.mobilities[i] = mat(
            _yield(system, leaps, end, 0),
            _yield(system, leaps, end, 1),
            _yield(system, leaps, end, 2),
        )


@routine
def _yield(system: System, leaps: Leaps, end: int, axis: int) -> Vec:
    """How an end accelerates under a unit force."""
    _push(system, end, put(zero(), axis, 1.0), leaps.kick)
    solve(system.matrix, leaps.kick)
    motion = _motion(system, end, leaps.kick)
    for i in range(len(system.matrix.order)):
        leaps.kick[system.matrix.order[i]] = zero()
    return motion


@part
def _settle(system: System, leaps: Leaps) -> bool:
    copy(system, system.q, system.q_start)
    run(system, leaps.gathers)
    found = _drift(system, leaps, 0.0) and _correct(system, leaps, True)
    run(system, leaps.scatters)
    follow(system)
    return found


@part
def _estimate_limit(system: System, leaps: Leaps) -> None:
    """The longest safe step: from the strands' own bound, and the stiffness of all the rest."""
    march, blocks = leaps.march, system.matrix.blocks
    system.step, system.reach = 0.0, math.inf
    run(system, leaps.gathers)
    strands, square = system.reach, 0.0
    for weight in range(2):
        system.mass_weight, system.damping_weight = 1.0 - weight, 0.0
        system.stiffness_weight = float(weight)
        _load(system, leaps)
        for i in range(len(leaps.stiff)):
            block = blocks[leaps.stiff[i, 1]]
            diagonal = put(put(block[0], 1, block[1][1]), 2, block[2][2])
            if weight == 0:
                leaps.kick[leaps.stiff[i, 0]] = diagonal + leaps.masses[i]
            else:
                # Twice a node's own stiffness bounds what its neighbours add.
                ratios = abs(diagonal) / leaps.kick[leaps.stiff[i, 0]]
                square = max(square, 2 * (ratios[0] + ratios[1] + ratios[2]))
                leaps.kick[leaps.stiff[i, 0]] = zero()
    march.stable = 1 / math.sqrt(1 / (strands * strands) + square / (1.8 * 1.8) + 1e-300)
    march.limit = march.stable * (1.0 if march.fixed_step else march.refinement * march.caution)


@part
def _undo(system: System, leaps: Leaps, start: float) -> None:
    system.time, system.step = start, 0.0
    copy(system, system.q_start, system.q)
    copy(system, system.v_start, system.v)
    copy(system, leaps.a_start, system.a)
    for i in range(len(leaps.outputs)):
        leaps.march.peaks[i], leaps.march.outputs[i] = leaps.peaks[i], leaps.outputs[i]
    for i in range(len(leaps.kick)):
        leaps.kick[i] = zero()
    run(system, system.drives)
    follow(system)
