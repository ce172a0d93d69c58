"""One step of the explicit method: a drift, and a correction of the accelerations."""

from femrigid._numba.jit import inline, part, routine
from femrigid._numba.simd import Vec, mat, put, zero
from femrigid._numba.structs import Floats, IntRows, Ints, Mats, Struct, Vecs, call
from femrigid._numba.threads import shared
from femrigid.engine.assembly import load, pass_on, run, update_dependents
from femrigid.engine.integrators.semi_implicit import position_weight
from femrigid.engine.integrators.step_control import StepControl
from femrigid.engine.linalg.block_lu import factor, solve
from femrigid.engine.rigid import add_resultant, rigid_motion, turned
from femrigid.engine.system import FAILED, System


class MacroSteps(Struct):
    """What the method works with. Nothing here outlasts a macro step."""

    control: StepControl
    system: System  # on the same state, without the inner nodes of fused batches
    swaps: IntRows  # `swap_slots` for each unfused batch
    unfused: IntRows  # the rest of `System.loads`
    # The fused batches' kernels, in the same form. See `explicit_setup.Kernels`.
    gathers: IntRows
    drifts: IntRows
    loads: IntRows
    corrections: IntRows
    scatters: IntRows
    clears: IntRows
    middle: int  # the fused batches from this one on may go to a second thread
    # By tip of a fused batch: its node, its diagonal block, and its row of `ends` or -1.
    tips: IntRows
    tip_forces: Vecs
    tip_blocks: Mats
    tip_kicks: Vecs  # what the fused batch's damping adds to the force
    tip_accelerations: Vecs  # those that the forces were found for
    touched: Ints  # the nodes whose force a step needs
    watched: Ints  # the nodes under error control
    watched_states: Ints
    stiff: IntRows  # the nodes that unfused elements act on, and the block of each
    masses: Vecs  # by row of `stiff`
    ends: Ints  # rows of `System.dependents`, or ~node: the moving ends of damped fused batches
    mobilities: Mats  # of each of those
    change: Vecs  # by node: δa
    kick: Vecs  # by node: room for a second right-hand side, left at zero
    a_start: Vecs
    peaks: Floats  # at the start of the macro step, as are their times and the outputs
    peak_times: Floats
    outputs: Floats
    cost: float  # of a step
    limit: float  # as in `explicit_setup.Fusion`, as is the next
    serves_frames: int


@routine
def drift(system: System, macro: MacroSteps, step: float) -> bool:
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
    for i in range(len(system.states)):
        q[system.states[i]] += step * a[system.states[i]]
    system.mass_weight, system.stiffness_weight, system.settled = 1.0, 0.0, False
    system.damping_weight = system.state_weight = 0.5 * step
    system.position_weight = position_weight(macro.control, step)
    _run_fused(system, macro, macro.drifts)
    return run(system, system.drives) != FAILED


@routine
def _run_fused(system: System, macro: MacroSteps, phase: IntRows) -> None:
    _run_rows((system.worker, macro.middle, len(phase)), system, phase)


@shared
def _run_rows(first: int, end: int, system: System, phase: IntRows) -> None:
    for i in range(first, end):
        call(phase[i, 0], system, phase[i, 1])


@routine
def correct(system: System, macro: MacroSteps, first: bool) -> bool:
    """Correct the accelerations, and with them the velocities."""
    change, order = macro.change, system.matrix.order
    if not load_all(system, macro):
        return False
    factor(system.matrix)
    if first:
        _find_mobilities(system, macro)
    for i in range(len(order)):
        change[order[i]] = system.force[order[i]]
    solve(system.matrix, change)
    for i in range(len(macro.ends)):
        change[_end_node(system, macro.ends[i])] = _motion(system, macro.ends[i], change)
    _run_fused(system, macro, macro.corrections)

    if len(macro.ends):
        kick = macro.kick
        for i in range(len(macro.tips)):
            if macro.tips[i, 2] >= 0 and system.damping_weight > 0.0:
                _push(system, macro.ends[macro.tips[i, 2]], macro.tip_kicks[i], kick)
        solve(system.matrix, kick)
        for i in range(len(order)):
            change[order[i]] += kick[order[i]]
            kick[order[i]] = zero()
    for i in range(len(order)):
        system.a[order[i]] += change[order[i]]
        system.v[order[i]] += system.damping_weight * change[order[i]]
    if system.position_weight:
        _shift(system, change)
    for i in range(len(system.states)):
        node = system.states[i]
        system.q[node] += system.state_weight * change[node]
        system.v[node] = system.a[node]
    return True


@inline
def _shift(system: System, change: Vecs) -> None:
    q, weight = system.q, system.position_weight
    for i in range(len(system.points)):
        q[system.points[i]] += weight * change[system.points[i]]
    for i in range(len(system.rotations)):
        node = system.rotations[i]
        q[node] = turned(q[node], weight * change[node])


@routine
def load_all(system: System, macro: MacroSteps) -> bool:
    update_dependents(system)
    for i in range(len(macro.touched)):
        system.force[macro.touched[i]] = zero()
    system.linearize = True
    status = load(system, macro.unfused)
    _run_fused(system, macro, macro.loads)
    for i in range(len(macro.tips)):
        system.force[macro.tips[i, 0]] += macro.tip_forces[i]
        system.matrix.blocks[macro.tips[i, 1]] += macro.tip_blocks[i]
        macro.tip_accelerations[i] = system.a[macro.tips[i, 0]]
    pass_on(system)
    return status != FAILED


@part
def load_after_step(system: System, macro: MacroSteps) -> bool:
    """The forces at the end of a step. Those of the fused batches are known from its correction."""
    for node in range(len(system.force)):
        system.force[node] = zero()
    system.linearize, system.step = False, 0.0
    status = load(system, macro.unfused)
    for i in range(len(macro.tips)):
        node = macro.tips[i, 0]
        inertia = macro.tip_blocks[i] @ (system.a[node] - macro.tip_accelerations[i])
        system.force[node] += macro.tip_forces[i] + macro.tip_kicks[i] - inertia
    pass_on(system)
    return status != FAILED


@inline
def _end_node(system: System, end: int) -> int:
    return system.dependents[end, 0] if end >= 0 else ~end


@routine
def _motion(system: System, end: int, motions: Vecs) -> Vec:
    """That of an end, from those of the free nodes. Prescribed nodes have none."""
    if end < 0:
        return motions[~end]
    motion, turn = motions[system.dependents[end, 1]], system.dependents[end, 2]
    return rigid_motion(motion, motions[turn], system.arms[end]) if turn >= 0 else motion


@routine
def _push(system: System, end: int, force: Vec, forces: Vecs) -> None:
    if end < 0:
        forces[~end] += force
    else:
        carriers = system.dependents[end]
        add_resultant(forces, carriers[1], carriers[2], system.arms[end], force)


@part
def _find_mobilities(system: System, macro: MacroSteps) -> None:
    for i in range(len(macro.ends)):
        end = macro.ends[i]
        macro.mobilities[i] = mat(
            _mobility(system, macro, end, 0),
            _mobility(system, macro, end, 1),
            _mobility(system, macro, end, 2),
        )


@routine
def _mobility(system: System, macro: MacroSteps, end: int, axis: int) -> Vec:
    """How an end accelerates under a unit force."""
    _push(system, end, put(zero(), axis, 1.0), macro.kick)
    solve(system.matrix, macro.kick)
    motion = _motion(system, end, macro.kick)
    for i in range(len(system.matrix.order)):
        macro.kick[system.matrix.order[i]] = zero()
    return motion
