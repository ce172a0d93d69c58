"""What acts along the axis of a hinge or a slider: motor, spring, damper, friction and stops.

One kernel serves both, since the effort acts on two nodes of one kind: two rotations, or two
points. Its tangent holds where the joint's constraints do.
"""

import math
from dataclasses import replace

from femrigid._numba.jit import inline, routine
from femrigid._numba.simd import Vec, cross, dot, outer, skew, vec, zero
from femrigid._numba.structs import Compiled, Floats
from femrigid.components.contact.friction import (
    _STICK,
    AT_REST,
    limited,
    state_derivative,
    trial_state,
)
from femrigid.components.contact.impacts import press_error, tighten
from femrigid.components.joints.turns import axis_of, whole_angle
from femrigid.engine.system import OK, Batch, Element, System
from femrigid.generated.joint_spring import spring_effort
from femrigid.generated.penalty_forces import contact_push

# The parameters after a `Coupling.dial`. MODE is that of the friction, CARRIERS are two nodes, and
# STOP is the first four of a `Penalty`, in the units of the travel.
IS_HINGE, INITIAL, STIFFNESS, DAMPING, FRICTION, MODE, LOWER, UPPER, CARRIERS = range(9, 18)
STOP = CARRIERS + 2
# These change: the friction state, and the travel at which it held; the trial and the guess of the
# last tangent; whether a stop was touched in this step, and the speed of that impact.
STATE, TRAVEL, TRIAL, GUESS, TOUCHED, IMPACT, COLUMNS = range(STOP + 4, STOP + 11)
# The stop's damper has no upper bound, so it takes an impact within the spring's first stages.
_MOST_DAMPING = 1e30
# A step may end in a rebound of this fraction of the impact, or this slow: nothing may bring the
# joint back. Beyond that its error is at most _SETBACK, which halves it.
_REBOUND, _SLOW, _SETBACK = 5e-4, 1e-5, 6.0


@routine
def _motion(system: System, batch: Batch, i: int) -> tuple[Vec, float, float]:
    """The axis, the travel and the speed."""
    a, b, row = batch.nodes[i, 0], batch.nodes[i, 1], batch.parameters[i]
    axis = axis_of(system, batch.nodes[i, 2], row)
    if row[IS_HINGE]:
        moved = whole_angle(system, a, b, row, system.signals[batch.signals[i, 2]])
    else:
        moved = dot(axis, system.q[b] - system.q[a])
    return axis, row[INITIAL] + moved, dot(axis, system.v[b] - system.v[a])


@inline
def _nearer_stop(row: Floats, travel: float) -> tuple[float, float]:
    """1 for the upper one or -1 for the lower, and how far it is pressed in."""
    above, below = travel - row[UPPER], row[LOWER] - travel
    return (1.0, above) if above > below else (-1.0, below)


@routine
def _stop(row: Floats, depth: float, rate: float) -> tuple[float, float, float, float]:
    law = row[STOP], row[STOP + 1], row[STOP + 2], row[STOP + 3]
    return contact_push(*law, 0.0, _MOST_DAMPING, depth, rate)


@inline
def _slipped(row: Floats, travel: float) -> float:
    """The friction state at this travel. It follows the slip itself, so it cannot creep."""
    return limited(vec(row[STATE] + (travel - row[TRAVEL]) / _STICK, 0.0, 0.0))[0]


@inline
def _friction(system: System, row: Floats, travel: float, speed: float) -> tuple[float, ...]:
    """As a fraction of the most, and its derivatives by travel and by speed."""
    unit = vec(1.0, 0.0, 0.0)
    by_travel = trial_state(system, AT_REST, zero(), unit, zero())[0][0]
    by_speed = trial_state(system, int(row[MODE]), zero(), zero(), unit)[0][0]
    trial, slope = row[STATE] + by_travel * (travel - row[TRAVEL]) + by_speed * speed, 0.0
    if system.linearize:
        derivative, guess = state_derivative(trial * unit, row[TRIAL] * unit, row[GUESS] * unit)
        slope, row[TRIAL], row[GUESS] = derivative[0][0], trial, guess[0]
    return limited(trial * unit)[0], slope * by_travel, slope * by_speed


@Compiled
def _load(system: System, batch: Batch) -> int:
    blocks = system.matrix.blocks
    for i in range(batch.count):
        a, b, row, slots = batch.nodes[i, 0], batch.nodes[i, 1], batch.parameters[i], batch.slots[i]
        axis, travel, speed = _motion(system, batch, i)
        motor, rest = system.signals[batch.signals[i, 0]][0], system.signals[batch.signals[i, 1]][0]
        stiffness, damping = row[STIFFNESS], row[DAMPING]
        effort, energy = spring_effort(stiffness, damping, rest, travel, speed)
        effort += motor
        if row[FRICTION] > 0.0:
            fraction, by_travel, by_speed = _friction(system, row, travel, speed)
            effort -= row[FRICTION] * fraction
            stiffness += row[FRICTION] * by_travel
            damping += row[FRICTION] * by_speed
        side, depth = _nearer_stop(row, travel)
        if depth > 0.0:
            push, by_travel, by_speed, stored = _stop(row, depth, side * speed)
            effort, energy, row[TOUCHED] = effort - side * push, energy + stored, 1.0
            stiffness, damping = stiffness + by_travel, damping + by_speed
            for k in range(2):
                tighten(system, int(row[CARRIERS + k]), row[STOP + 2])

        system.force[b] += effort * axis
        system.force[a] -= effort * axis
        for k in range(3):
            batch.outputs[i, k] = row[IS_HINGE] * effort * axis[k]
        batch.outputs[i, 3], batch.outputs[i, 4] = energy, _slipped(row, travel)
        if system.linearize:
            weight = system.stiffness_weight
            along = outer((weight * stiffness + system.damping_weight * damping) * axis, axis)
            # The axis turns with the first body.
            turning = skew(weight * effort * axis)
            turning += outer(weight * damping * axis, cross(axis, system.v[b] - system.v[a]))
            for k in range(2):
                sign = 2.0 * k - 1.0
                blocks[slots[3 * k]] -= along * sign
                blocks[slots[3 * k + 1]] += along * sign
                blocks[slots[3 * k + 2]] += turning * sign
    return OK


@Compiled
def _measure(system: System, batch: Batch) -> int:
    for i in range(batch.count):
        system.potential += batch.outputs[i, 3]
    return OK


@Compiled
def commit(system: System, batch: Batch) -> int:
    for i in range(batch.count):
        row, travel = batch.parameters[i], _motion(system, batch, i)[1]
        if not math.isnan(row[TRAVEL]):
            # What has slid into place in a static solution sticks there.
            row[STATE] = _slipped(row, travel) * (1.0 if system.step else 1.0 - 1e-9)
        row[TRAVEL] = travel
    return OK


@Compiled
def _check(system: System, batch: Batch) -> int:
    for i in range(batch.count):
        a, b, row = batch.nodes[i, 0], batch.nodes[i, 1], batch.parameters[i]
        axis, travel, speed = _motion(system, batch, i)
        side, depth = _nearer_stop(row, travel)
        earlier = _nearer_stop(row, row[TRAVEL])[1]
        if not (row[TOUCHED] or earlier > 0.0):
            row[IMPACT] = 0.0
            continue
        before = side * dot(axis, system.v_start[b] - system.v_start[a])
        impact = max(row[IMPACT], before, -earlier / system.step)
        # Once the impact is over, other loads may take the joint off its stop as fast as they like.
        is_over = earlier > 0.0 and before <= _REBOUND * impact
        row[TOUCHED], row[IMPACT] = 0.0, 0.0 if is_over else impact
        rebound = (
            0.0 if is_over else (min(before, 0.0) - side * speed) / (_REBOUND * impact + _SLOW)
        )
        pressed = press_error(depth - max(0.0, earlier), row[STOP + 2])
        system.error = max(system.error, pressed, min(rebound, _SETBACK))
    return OK


# Nodes: the two that it acts on, and the rotation that carries the axis. Signals: the motor's
# effort, the rest travel, and a hinge's row of `turns`. Outputs: the torque on the second body,
# the energy, and the friction state.
EFFORT = Element(
    "joint effort",
    load=_load,
    measure=_measure,
    commit=commit,
    outputs=5,
    needs_step_ends=lambda batch: batch.parameters[:, FRICTION].any(),
)
STOPPED_EFFORT = replace(EFFORT, check=_check, needs_step_ends=lambda batch: True)
