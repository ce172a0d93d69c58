"""A floor under single points: the nodes of lines, and point masses."""

from dataclasses import replace
from typing import Any, TypeAlias

from femrigid._numba.jit import inline
from femrigid._numba.simd import Mat, Vec, dot, eye, outer, put, vec, zero
from femrigid._numba.structs import Compiled, FloatRows, Floats, IntRows, VecRows, Vecs
from femrigid.components.contact.depenetration import ignored_fraction, recovery_rate
from femrigid.components.contact.friction import (
    AT_REST,
    limited,
    next_state,
    state_derivative,
    trial_state,
    with_friction,
)
from femrigid.components.contact.height_field import HeightField, penetration
from femrigid.components.contact.impacts import PRESS, impact_error, press_error, tighten
from femrigid.engine.system import OK, Batch, Element, System
from femrigid.generated.penalty_forces import contact_push, floor_push

HISTORY_WIDTH = 3  # for each point: its friction state in x and y, and the overlap still ignored

# The depth along the normal, that normal, and minus its derivative by the point's position.
Touch: TypeAlias = tuple[float, Any, Any]


class FloorBatch(Batch):
    """Nodes: a point. Signals: the unstretched lengths of the two segments that meet at it.

    Parameters: the world height under which it is pushed, or over a height field its radius; then
    stiffness and damping per length. With `PENALTY_FLOOR`, a `Penalty` follows the first.
    """

    field: HeightField
    origin: Vecs  # of the height field in the world; empty for a level floor
    friction: float  # the greater coefficient
    across: float  # the coefficients across and along a line, over that
    along: float
    neighbours: IntRows  # the points before and after each; empty where friction is isotropic
    mode: int
    began: float  # s
    overlaps: Floats  # m, under depenetration
    states: VecRows  # the friction state; then the trial and the guess of the last tangent
    impacts: FloatRows  # of point masses: whether it touched in this step; its speed of impact


@inline
def _touch(system: System, batch: FloorBatch, i: int) -> Touch:
    point, first = system.q[batch.nodes[i, 0]], batch.parameters[i, 0]
    if len(batch.origin):
        return penetration(batch.field, point + (system.reference[0] - batch.origin[0]), first)
    return first - system.reference[0][2] - point[2], vec(0.0, 0.0, 1.0), eye(0.0)


@inline
def _length(system: System, batch: FloorBatch, i: int) -> float:
    return 0.5 * (system.signals[batch.signals[i, 0]][0] + system.signals[batch.signals[i, 1]][0])


@inline
def _velocity(system: System, batch: FloorBatch, i: int) -> Vec:
    return system.v[batch.nodes[i, 0]] + system.reference[1]


@inline
def _push(
    system: System, batch: FloorBatch, i: int, depth: float, normal: Vec
) -> tuple[float, float, float, float]:
    parameters, length = batch.parameters[i], _length(system, batch, i)
    depth -= batch.overlaps[i] * ignored_fraction(system.time - batch.began)
    rate = -dot(normal, _velocity(system, batch, i))
    rate += batch.overlaps[i] * recovery_rate(system.time - batch.began)
    if len(parameters) > 3:
        spring = length * parameters[1], parameters[2], parameters[3], parameters[4]
        return contact_push(*spring, parameters[5], parameters[6], depth, rate)
    return floor_push(length * parameters[1], length * parameters[2], depth, rate)


@inline
def _ellipse(system: System, batch: FloorBatch, i: int, normal: Vec) -> Mat:
    """The map from the unit ball to the friction ellipse, which lies in the tangent plane.

    Friction is this times the friction state, and slip enters the state through it too. That is
    the law of maximum dissipation.
    """
    plane = eye(1.0) - outer(normal, normal)
    if not len(batch.neighbours):
        return plane
    axis = plane @ (system.q[batch.neighbours[i, 1]] - system.q[batch.neighbours[i, 0]])
    excess = (batch.along - batch.across) / (dot(axis, axis) + 1e-20)
    return batch.across * plane + outer(excess * axis, axis)


@inline
def _tangential(state: Vec, normal: Vec) -> Vec:
    """The friction state in the tangent plane that has this x and y."""
    return put(state, 2, -(normal[0] * state[0] + normal[1] * state[1]) / normal[2])


def _load(system: System, batch: FloorBatch) -> int:
    for i in range(batch.skip, batch.count):
        depth, normal, bend = _touch(system, batch, i)
        if depth < 0.0:
            continue
        node, velocity = batch.nodes[i, 0], _velocity(system, batch, i)
        push, by_depth, by_rate, _ = _push(system, batch, i, depth, normal)
        if len(batch.impacts):
            batch.impacts[i, 0] = 1.0
            tighten(system, node, batch.parameters[i, 3])
        direction, derivative = normal, eye(0.0)
        if batch.friction > 0.0:
            states, ellipse = batch.states[i], _ellipse(system, batch, i, normal)
            slip, state = system.q[node] - system.q_start[node], _tangential(states[0], normal)
            trial, weight = trial_state(
                system, batch.mode, state, ellipse @ slip, ellipse @ velocity
            )
            direction -= batch.friction * (ellipse @ limited(trial))
            if system.linearize:
                derivative, states[2] = state_derivative(trial, states[1], states[2])
                derivative = ellipse @ derivative @ ellipse * (batch.friction * push * weight)
                states[1] = trial
        system.force[node] += push * direction
        if system.linearize:
            weighted = by_depth * system.stiffness_weight + by_rate * system.damping_weight
            derivative += outer(weighted * direction, normal)
            if len(batch.origin):
                turning = push * bend - outer(by_rate * direction, bend.T @ velocity)
                derivative += system.stiffness_weight * turning
            system.matrix.blocks[batch.slots[i, 0]] += derivative
    return OK


def _measure(system: System, batch: FloorBatch) -> int:
    for i in range(batch.skip, batch.count):
        depth, normal, _ = _touch(system, batch, i)
        system.potential += _push(system, batch, i, depth, normal)[3]
    ignored = ignored_fraction(system.time - batch.began)
    for i in range(len(batch.history) // HISTORY_WIDTH):
        state = limited(batch.states[i, 1 if batch.mode == AT_REST else 0])
        batch.history[HISTORY_WIDTH * i], batch.history[HISTORY_WIDTH * i + 1] = state[0], state[1]
        batch.history[HISTORY_WIDTH * i + 2] = ignored * batch.overlaps[i]
    return OK


def _check(system: System, batch: FloorBatch) -> int:
    for i in range(batch.count):
        node, (depth, normal, _) = batch.nodes[i, 0], _touch(system, batch, i)
        sunk = min(depth, dot(normal, system.q_start[node] - system.q[node]))
        if sunk > PRESS * batch.parameters[i, 3] and _length(system, batch, i) > 0.0:
            system.error = max(system.error, 3.0)
    return OK


def _check_impacts(system: System, batch: FloorBatch) -> int:
    for i in range(batch.count):
        node, (depth, normal, _) = batch.nodes[i, 0], _touch(system, batch, i)
        law, impact = batch.parameters[i], batch.impacts[i]
        sunk = dot(normal, system.q_start[node] - system.q[node])
        if not (impact[0] or depth > sunk):
            impact[1] = 0.0
            continue
        before, after = -dot(normal, system.v_start[node]), -dot(normal, system.v[node])
        impact[0], impact[1] = 0.0, max(impact[1], before)
        rebound = impact_error(law[2], law[5], before, after, impact[1])
        system.error = max(system.error, rebound, press_error(min(depth, sunk), law[3]))
    return OK


def _commit(system: System, batch: FloorBatch) -> int:
    fraction = ignored_fraction(system.time - batch.began)
    if fraction == 0.0 and batch.friction == 0.0:
        return OK
    for i in range(batch.count):
        states, (depth, normal, _) = batch.states[i], _touch(system, batch, i)
        velocity = _ellipse(system, batch, i, normal) @ _velocity(system, batch, i)
        state = _tangential(states[0], normal)
        states[0] = next_state(system, state, states[1], velocity) if depth > 0.0 else zero()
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
    needs_step_ends=with_friction,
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
