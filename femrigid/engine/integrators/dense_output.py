"""Frames that lie within a step.

A step that passes a frame is *held*: solved, but not yet accepted. Each such frame is found on the
cubic through the step's ends. Where the frames that were asked for run out, the system is left at
the last one and the step stays held. So no step depends on where a run ends or pauses.
"""

import math

from femrigid._numba.jit import inline, routine
from femrigid._numba.simd import Vec, norm, vec, vec4
from femrigid._numba.structs import Vecs, call
from femrigid.engine.assembly import assemble, run, update_dependents
from femrigid.engine.integrators.step_control import (
    AGAIN,
    HELD,
    SWITCH,
    StepControl,
    arrive,
    should_switch,
)
from femrigid.engine.rigid import turn_rate, turned
from femrigid.engine.system import FAILED, System
from femrigid.spatial import product_parts

# The rows of `StepControl.held_nodes`. The last two are at the frame: the shift since the start of
# the step, and its rate.
Q_END, V_END, A_END, A_START, SHIFT, RATE, HELD_ROWS = range(7)


@routine
def hold(system: System, control: StepControl, start: float, at_stop: bool, a_start: Vecs) -> bool:
    """Hold the step that has just been solved, if it passes the next frame."""
    control.held_resume = system.resume if at_stop else system.time
    if control.targets[control.frame] >= control.held_resume:
        return False
    control.held, control.held_start, control.held_end = True, start, system.time
    control.held_frame, rows = start, control.held_nodes
    for node in range(len(system.q)):
        rows[Q_END, node], rows[V_END, node] = system.q[node], system.v[node]
        rows[A_END, node], rows[A_START, node] = system.a[node], a_start[node]
    for i in range(len(control.outputs)):
        control.held_outputs[i] = control.outputs[i]
    return True


@inline
def pass_frames(system: System, control: StepControl) -> int:
    """Store the frames of the held step. A run that holds none need not compile the kernel."""
    return call(control.held_kernel, system, control) if control.held_kernel else HELD


@inline
def _turn_between(first: Vec, last: Vec) -> Vec:
    w, x, y, z = product_parts(last, vec4(first[0], -first[1], -first[2], -first[3]))
    sine = norm(vec(x, y, z))
    return 2.0 * math.atan2(sine, w) / (sine + 1e-300) * vec(x, y, z)


@inline
def _cubic(whole: Vec, early: Vec, late: Vec, step: float, x: float) -> tuple[Vec, Vec]:
    """A change and its rate at the fraction x of a step, from its whole and its end rates."""
    cubic = early + late - (2.0 / step) * whole
    square = 0.5 * (late - early - 3.0 * cubic)
    return x * step * (early + x * (square + x * cubic)), early + x * (
        2.0 * square + 3.0 * x * cubic
    )


@routine
def interpolate(system: System, control: StepControl, time: float) -> None:
    """Put the system at a time within the held step."""
    rows, step = control.held_nodes, control.held_end - control.held_start
    system.time, system.step = time, time - control.held_start
    x, first_rotation = system.step / step, len(control.moving) - len(system.rotations)
    for i in range(len(control.moving)):
        node, turns = control.moving[i], i >= first_rotation
        q, early, late = system.q_start[node], system.v_start[node], rows[V_END, node]
        gain, system.a[node] = _cubic(late - early, rows[A_START, node], rows[A_END, node], step, x)
        whole = _turn_between(q, rows[Q_END, node]) if turns else rows[Q_END, node] - q
        shift, rate = _cubic(whole, early, turn_rate(whole, late) if turns else late, step, x)
        system.q[node], system.v[node] = turned(q, shift) if turns else q + shift, early + gain
        rows[SHIFT, node], rows[RATE, node] = shift, rate
    for i in range(len(system.states)):
        node = system.states[i]
        system.v[node] = system.a[node] = rows[RATE, node]
    run(system, system.drives)
    update_dependents(system)


@routine
def accept_held(system: System, control: StepControl) -> int:
    """Accept the whole step; or, after a jump in an input, only its part up to the last frame."""
    control.held, rows = False, control.held_nodes
    if not control.uninitialized:
        system.time, system.step = control.held_end, control.held_end - control.held_start
        for node in range(len(system.q)):
            system.q[node], system.v[node] = rows[Q_END, node], rows[V_END, node]
            system.a[node] = rows[A_END, node]
        run(system, system.drives)
        update_dependents(system)
        # The elements take their history from their last load.
        if not assemble(system):
            return FAILED
        for i in range(len(control.outputs)):
            control.outputs[i] = control.held_outputs[i]
    system.stop, system.resume = control.held_end, control.held_resume
    status = arrive(system, control, not control.uninitialized)
    return SWITCH if status == AGAIN and should_switch(control, 0.0, 0.0) else status
