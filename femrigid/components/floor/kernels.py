"""A level floor under single points: the nodes of lines, and point masses."""

from dataclasses import replace

from femrigid._numba.jit import inline
from femrigid._numba.simd import eye, mat, outer, put, vec, zero
from femrigid._numba.structs import Compiled, FloatRows, Floats, VecRows
from femrigid.components.contact.depenetration import ignored_fraction, recovery_rate
from femrigid.components.contact.friction import (
    AT_REST,
    limited,
    next_state,
    state_derivative,
    trial_state,
    with_friction,
)
from femrigid.components.contact.impacts import PRESS, impact_error, press_error, tighten
from femrigid.engine.system import OK, Batch, Element, System
from femrigid.generated.penalty_forces import contact_push, floor_push

HISTORY_WIDTH = 3  # for each point: its friction state in x and y, and the overlap still ignored


class FloorBatch(Batch):
    """Nodes: a point. Signals: the unstretched lengths of the two segments that meet at it.

    Parameters: the world height under which it is pushed, and stiffness and damping per length.
    With `PENALTY_FLOOR`, they are the height and a `Penalty`.
    """

    friction: float
    mode: int
    began: float  # s
    overlaps: Floats  # m, under depenetration
    states: VecRows  # the friction state; then the trial and the guess of the last tangent
    impacts: FloatRows  # of point masses: whether it touched in this step; its speed of impact


@inline
def _depth(system: System, batch: FloorBatch, i: int) -> float:
    return batch.parameters[i, 0] - system.reference[0][2] - system.q[batch.nodes[i, 0]][2]


@inline
def _length(system: System, batch: FloorBatch, i: int) -> float:
    return 0.5 * (system.signals[batch.signals[i, 0]][0] + system.signals[batch.signals[i, 1]][0])


@inline
def _push(system: System, batch: FloorBatch, i: int) -> tuple[float, float, float, float]:
    parameters, length = batch.parameters[i], _length(system, batch, i)
    depth = _depth(system, batch, i) - batch.overlaps[i] * ignored_fraction(
        system.time - batch.began
    )
    rate = -system.v[batch.nodes[i, 0]][2] - system.reference[1][2]
    rate += batch.overlaps[i] * recovery_rate(system.time - batch.began)
    if len(parameters) > 3:
        spring = length * parameters[1], parameters[2], parameters[3], parameters[4]
        return contact_push(*spring, parameters[5], parameters[6], depth, rate)
    return floor_push(length * parameters[1], length * parameters[2], depth, rate)


def _load(system: System, batch: FloorBatch) -> int:
    up = vec(0.0, 0.0, 1.0)
    for i in range(batch.skip, batch.count):
        if _depth(system, batch, i) < 0.0:
            continue
        node = batch.nodes[i, 0]
        push, by_depth, by_rate, _ = _push(system, batch, i)
        if len(batch.impacts):
            batch.impacts[i, 0] = 1.0
            tighten(system, node, batch.parameters[i, 3])
        direction, derivative = up, eye(0.0)
        if batch.friction > 0.0:
            states, velocity = batch.states[i], put(system.v[node] + system.reference[1], 2, 0.0)
            slip = put(system.q[node] - system.q_start[node], 2, 0.0)
            trial, weight = trial_state(system, batch.mode, states[0], slip, velocity)
            direction -= batch.friction * limited(trial)
            if system.linearize:
                derivative, states[2] = state_derivative(trial, states[1], states[2])
                derivative = mat(derivative[0], derivative[1], zero()) * (
                    batch.friction * push * weight
                )
                states[1] = trial
        system.force[node] += push * direction
        if system.linearize:
            weighted = by_depth * system.stiffness_weight + by_rate * system.damping_weight
            system.matrix.blocks[batch.slots[i, 0]] += derivative + outer(weighted * direction, up)
    return OK


def _measure(system: System, batch: FloorBatch) -> int:
    for i in range(batch.skip, batch.count):
        system.potential += _push(system, batch, i)[3]
    ignored = ignored_fraction(system.time - batch.began)
    for i in range(len(batch.history) // HISTORY_WIDTH):
        state = limited(batch.states[i, 1 if batch.mode == AT_REST else 0])
        batch.history[HISTORY_WIDTH * i], batch.history[HISTORY_WIDTH * i + 1] = state[0], state[1]
        batch.history[HISTORY_WIDTH * i + 2] = ignored * batch.overlaps[i]
    return OK


def _check(system: System, batch: FloorBatch) -> int:
    for i in range(batch.count):
        node, depth = batch.nodes[i, 0], _depth(system, batch, i)
        sunk = min(depth, system.q_start[node][2] - system.q[node][2])
        if sunk > PRESS * batch.parameters[i, 3] and _length(system, batch, i) > 0.0:
            system.error = max(system.error, 3.0)
    return OK


def _check_impacts(system: System, batch: FloorBatch) -> int:
    for i in range(batch.count):
        node, depth = batch.nodes[i, 0], _depth(system, batch, i)
        law, impact = batch.parameters[i], batch.impacts[i]
        sunk = system.q_start[node][2] - system.q[node][2]
        if not (impact[0] or depth > sunk):
            impact[1] = 0.0
            continue
        before, after = -system.v_start[node][2], -system.v[node][2]
        impact[0], impact[1] = 0.0, max(impact[1], before)
        rebound = impact_error(law[2], law[5], before, after, impact[1])
        system.error = max(system.error, rebound, press_error(min(depth, sunk), law[3]))
    return OK


def _commit(system: System, batch: FloorBatch) -> int:
    fraction = ignored_fraction(system.time - batch.began)
    if fraction == 0.0 and batch.friction == 0.0:
        return OK
    for i in range(batch.count):
        states, depth = batch.states[i], _depth(system, batch, i)
        velocity = put(system.v[batch.nodes[i, 0]] + system.reference[1], 2, 0.0)
        states[0] = next_state(system, states[0], states[1], velocity) if depth > 0.0 else zero()
        if depth < fraction * batch.overlaps[i]:
            batch.overlaps[i] = max(depth, 0.0) / fraction if fraction > 0.0 else 0.0
    return OK


FLOOR = Element(
    "floor",
    load=Compiled(_load, System, FloorBatch),
    measure=Compiled(_measure, System, FloorBatch),
    commit=Compiled(_commit, System, FloorBatch),
    batch=FloorBatch,
    divisible=True,
    implicit_only=with_friction,
)
# For point masses, which may be pressed in by much more than their own weight.
PENALTY_FLOOR = replace(
    FLOOR, name="penalty floor", check=Compiled(_check_impacts, System, FloorBatch)
)
# The same for lines in a contact, whose overlaps are held to a fraction of their diameter.
CHECKED_FLOOR = replace(
    PENALTY_FLOOR,
    check=Compiled(_check, System, FloorBatch),
    nonsmooth=True,
    implicit_only=lambda batch: with_friction(batch) or "contacts",
)
