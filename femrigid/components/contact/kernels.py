"""The force between primitives that overlap, with its tangent."""

from dataclasses import replace

from femrigid._numba.jit import inline, routine
from femrigid._numba.simd import Mat, Vec, cross, dot, eye, mat, norm, outer, skew, vec, zero
from femrigid._numba.structs import Compiled, Vecs
from femrigid.components.contact.broad_phase import (
    FRACTION,
    GAP,
    GUESS,
    IMPACT,
    OVERLAP,
    ROW,
    SINCE,
    STATE,
    TOUCHED,
    TRIAL,
    A,
    B,
    ContactBatch,
    bound,
    check_passage,
    travelled,
)
from femrigid.components.contact.depenetration import ignored_fraction, recovery_rate
from femrigid.components.contact.friction import (
    AT_REST,
    limited,
    next_state,
    state_derivative,
    trial_state,
    with_friction,
)
from femrigid.components.contact.impacts import impact_error, press_error, tighten
from femrigid.components.contact.narrow_phase import Nearest, nearest
from femrigid.components.contact.primitives import SEGMENTS, Primitives, holder, measure_travel
from femrigid.engine.rigid import add_resultant, rigid_motion
from femrigid.engine.system import OK, Element, System
from femrigid.generated.penalty_forces import contact_push

HISTORY_WIDTH = 4


@inline
def _depth(system: System, batch: ContactBatch, p: int) -> tuple[float, Nearest]:
    """The overlap, less what is still ignored."""
    keys, values = batch.keys[p], batch.values[p]
    found = nearest(system, batch.a, batch.b, keys[A], keys[B], batch.taper, values[FRACTION])
    depth = batch.a.radius + batch.b.radius - found[0]
    if values[OVERLAP] > 0.0:
        depth -= values[OVERLAP] * ignored_fraction(system.time - values[SINCE])
    return depth, found


@inline
def _velocity(
    system: System, v: Vecs, primitives: Primitives, i: int, fraction: float, point: Vec
) -> Vec:
    first, second = v[primitives.nodes[i, 0]], v[primitives.nodes[i, 1]]
    if primitives.kind == SEGMENTS:
        return first + fraction * (second - first)
    return rigid_motion(first, second, point - system.q[primitives.nodes[i, 0]])


@inline
def _closing(system: System, v: Vecs, batch: ContactBatch, p: int, found: Nearest) -> Vec:
    """The velocity of a's point, seen from b's, when the nodes have the velocities `v`."""
    a, b, (_, s, t, point, apart, _, _) = batch.a, batch.b, found
    velocity = _velocity(system, v, a, holder(a, batch.keys[p, A]), s, point)
    return velocity - _velocity(system, v, b, holder(b, batch.keys[p, B]), t, point - apart)


@inline
def _flow(primitives: Primitives, i: int, fraction: float) -> Vec:
    flows = primitives.flows
    return flows[i] + fraction * (flows[i + 1] - flows[i]) if len(flows) else zero()


@routine
def _shift(system: System, primitives: Primitives, i: int, fraction: float, point: Vec) -> Vec:
    """How far a point has moved since `q_start`, for small turns."""
    m, n = primitives.nodes[i, 0], primitives.nodes[i, 1]
    first = system.q[m] - system.q_start[m]
    if primitives.kind == SEGMENTS:
        return first + fraction * (system.q[n] - system.q_start[n] - first)
    now, then = system.q[n], system.q_start[n]
    axis, old = vec(now[1], now[2], now[3]), vec(then[1], then[2], then[3])
    turn = 2.0 * (then[0] * axis - now[0] * old + cross(old, axis))
    return rigid_motion(first, turn, point - system.q[m])


@inline
def _apply(
    system: System, primitives: Primitives, i: int, fraction: float, point: Vec, force: Vec
) -> None:
    m, n = primitives.nodes[i, 0], primitives.nodes[i, 1]
    if primitives.kind == SEGMENTS:
        system.force[m] += (1.0 - fraction) * force
        system.force[n] += fraction * force
    else:
        add_resultant(system.force, m, n, point - system.q[m], force)


def _load(system: System, batch: ContactBatch) -> int:
    a, b = batch.a, batch.b
    measure_travel(system, a)
    measure_travel(system, b)
    total, deepest, energy = zero(), 0.0, 0.0
    for p in range(batch.pairs):
        if batch.values[p, GAP] > travelled(batch, p):
            continue
        depth, found = _depth(system, batch, p)
        if depth <= 0.0:
            continue
        distance, s, t, point, apart, _, _ = found
        i, j = holder(a, batch.keys[p, A]), holder(b, batch.keys[p, B])
        gradient, velocity = apart * (1.0 / distance), _closing(system, system.v, batch, p, found)
        if len(a.flows) or len(b.flows):
            # Rope that runs through its nodes rubs, but only they can close a gap.
            velocity -= apart * (dot(apart, _flow(a, i, s) - _flow(b, j, t)) / dot(apart, apart))
        values = batch.values[p]
        rate = values[OVERLAP] * recovery_rate(system.time - values[SINCE]) - dot(
            gradient, velocity
        )
        push, by_depth, by_rate, stored = contact_push(
            batch.stiffness,
            batch.damping,
            batch.stage_depth,
            batch.ratio,
            batch.least,
            batch.most,
            depth,
            rate,
        )
        deepest, energy, values[TOUCHED] = max(deepest, depth), energy + stored, 1.0
        if push == 0.0:
            continue

        # `by_motion` is minus the derivative of the force by the motion of the two points as they
        # move with their holders, and `by_turn` that by a change of the vector between them.
        direction, by_motion = gradient, eye(0.0)
        by_turn = eye(-push / distance)
        if batch.friction > 0.0:
            history, length = batch.vectors[p], norm(apart)
            normal, slip = apart * (1.0 / length), zero()
            if batch.mode == AT_REST:
                slip = _shift(system, a, i, s, point) - _shift(system, b, j, t, point - apart)
            whole, weight = trial_state(system, batch.mode, history[STATE], slip, velocity)
            trial = whole - dot(whole, normal) * normal
            direction -= batch.friction * limited(trial)
            if system.linearize:
                derivative, history[GUESS] = state_derivative(trial, history[TRIAL], history[GUESS])
                history[TRIAL] = trial
                derivative *= batch.friction * push
                flat = derivative - outer(derivative @ normal, normal)
                by_motion = weight * flat
                by_turn -= (dot(whole, normal) * flat + outer(derivative @ normal, trial)) * (
                    1 / length
                )

        force = push * direction
        _apply(system, a, i, s, point, force)
        _apply(system, b, j, t, point - apart, -force)
        total -= force
        if system.linearize:
            weight = system.stiffness_weight
            weighted = by_depth * weight + by_rate * system.damping_weight
            by_motion += outer(weighted * direction + weight * push / distance * gradient, gradient)
            # In fast sliding, the damper feels every turn of the normal.
            damper = (weight * by_rate) * direction
            by_motion -= outer(damper * (dot(gradient, velocity) / distance), gradient)
            by_turn = weight * by_turn + outer(damper, velocity / distance)
            shear = _shear(system, a, i, found, 0) + _shear(system, b, j, found, 2)
            by_slide = by_turn @ found[5] + outer(damper, shear.T @ gradient)
            _linearize(system, batch, p, found, force, by_motion + by_turn, by_slide)
    if batch.impacts and deepest > 0.0:
        _tighten(system, a, batch.stage_depth)
        _tighten(system, b, batch.stage_depth)
    for k in range(3):
        batch.outputs[0, k] = total[k]
    batch.outputs[0, 3], batch.energy = deepest, energy
    return OK


@routine
def _tighten(system: System, primitives: Primitives, stage_depth: float) -> None:
    if primitives.kind != SEGMENTS:
        tighten(system, primitives.nodes[0, 0], stage_depth)
        tighten(system, primitives.nodes[0, 1], stage_depth / max(primitives.size, stage_depth))


@inline
def _shear(system: System, primitives: Primitives, i: int, found: Nearest, node: int) -> Mat:
    """How the velocity between the two points changes as this set's point slides."""
    slides, second = _own(found[5], node), system.v[primitives.nodes[i, 1]]
    if primitives.kind != SEGMENTS:
        return skew(second) @ slides
    change = (second - system.v[primitives.nodes[i, 0]]) * (1.0 - node)
    free = vec(dot(slides[0], slides[0]) > 0.0, dot(slides[1], slides[1]) > 0.0, 0.0)
    return outer(change, free)


@inline
def _inverse(m: Mat) -> Mat:
    """Of a symmetric matrix."""
    first = cross(m[1], m[2])
    return mat(first, cross(m[2], m[0]), cross(m[0], m[1])) * (1.0 / dot(m[0], first))


@routine
def _linearize(
    system: System,
    batch: ContactBatch,
    p: int,
    found: Nearest,
    force: Vec,
    both: Mat,
    sliding: Mat,
) -> None:
    """Add a pair's blocks. Its nearest points slide as the four nodes move, and that counts.

    `both` is minus the derivative of the force by the motion of the points on their holders, and
    `sliding` that by their places along the slides.
    """
    _, s, t, point, apart, slides, bend = found
    a, b, work, blocks = batch.a, batch.b, batch.scratch, system.matrix.blocks
    i, j = holder(a, batch.keys[p, A]), holder(b, batch.keys[p, B])
    curvature = slides.T @ slides + mat(
        vec(bend[0], 0.0, 0.0), vec(0.0, bend[1], 0.0), vec(0.0, 0.0, bend[2])
    )
    inverse, pull = _inverse(curvature), system.stiffness_weight * force

    # By node: how the force changes, then how the three places along the slides change.
    for n in range(4):
        primitives, sign, fraction = (a, 1.0, s) if n < 2 else (b, -1.0, t)
        if primitives.kind == SEGMENTS:
            weight, lane = sign * (fraction if n & 1 else 1.0 - fraction), slides[n >> 1]
            swing = (1.0 if n & 1 else -1.0) * sign * (dot(lane, lane) > 0.0)
            change = both * weight
            places = inverse @ slides.T * -weight - outer(swing * inverse[n >> 1], apart)
        else:
            lever = eye(sign)
            places = slides.T * sign
            if n & 1:
                arm = _arm(system, primitives, point if n < 2 else point - apart)
                lever = skew(-sign * arm)
                places = slides.T @ lever + (skew(-apart) @ _own(slides, n)).T
            change, places = both @ lever, -(inverse @ places)
        work[n], work[4 + n] = change + sliding @ places, places

    row = batch.keys[p, ROW]
    for m in range(0, 4, 2):
        primitives, sign, fraction, own = (
            (a, 1.0, s, i) if m == 0 else (b, -1.0, t, len(a.nodes) + j)
        )
        lane = slides[m >> 1]
        for n in range(4):
            if n >> 1 == m >> 1:
                first, second = batch.slots[own, n - m], batch.slots[own, 4 + n - m]
            elif row >= 0:
                first, second = batch.slots[row, 4 * m + n], batch.slots[row, 4 * m + 4 + n]
            else:
                continue
            change, places = work[n] * sign, work[4 + n]
            if primitives.kind == SEGMENTS:
                passed = outer(pull * (sign * (dot(lane, lane) > 0.0)), places.T[m >> 1])
                blocks[first] += change * (1.0 - fraction) + passed
                blocks[second] += change * fraction - passed
            else:
                arm = skew(_arm(system, primitives, point if m == 0 else point - apart))
                blocks[first] += change
                blocks[second] += arm @ change + skew(pull) @ _own(slides, m) @ places
                if n == m + 1:
                    blocks[second] -= skew(sign * pull) @ arm


@inline
def _arm(system: System, primitives: Primitives, point: Vec) -> Vec:
    return point - system.q[primitives.nodes[0, 0]]


@inline
def _own(slides: Mat, node: int) -> Mat:
    """The columns that belong to the set of this node."""
    return mat(slides[0], zero(), zero()) if node < 2 else mat(zero(), slides[1], slides[2])


def _measure(system: System, batch: ContactBatch) -> int:
    system.potential += batch.energy
    if len(batch.history):
        _store_friction(batch)
    return OK


@inline
def _store_friction(batch: ContactBatch) -> None:
    """Rows of a pair's code and its friction state. The first is for all that do not fit."""
    history, used, others = batch.history, HISTORY_WIDTH, zero()
    for k in range(len(history)):
        history[k] = 0.0
    for p in range(batch.pairs):
        state = limited(batch.vectors[p, TRIAL if batch.mode == AT_REST else STATE])
        if dot(state, state) == 0.0:
            continue
        if used == len(history):
            history[0], others = history[0] + 1.0, others + state
            continue
        history[used] = 1 + batch.keys[p, A] * batch.b.count + batch.keys[p, B]
        for k in range(3):
            history[used + 1 + k] = state[k]
        used += HISTORY_WIDTH
    for k in range(3):
        history[1 + k] = others[k] / max(1.0, history[0])


@routine
def _judge_impacts(system: System, batch: ContactBatch) -> None:
    for p in range(batch.pairs):
        values = batch.values[p]
        if not (values[TOUCHED] or values[GAP] < 0.0):
            values[IMPACT] = 0.0
            continue
        depth, found = _depth(system, batch, p)
        normal = found[4] * (-1.0 / found[0])
        before = dot(normal, _closing(system, system.v_start, batch, p, found))
        after = dot(normal, _closing(system, system.v, batch, p, found))
        values[TOUCHED], values[IMPACT] = 0.0, max(values[IMPACT], before)
        rebound = impact_error(batch.damping, batch.least, before, after, values[IMPACT])
        pressed = press_error(depth + min(0.0, values[GAP]), batch.stage_depth)
        system.error = max(system.error, rebound, pressed)


def _check_impacts(system: System, batch: ContactBatch) -> int:
    _judge_impacts(system, batch)
    return OK


def _check(system: System, batch: ContactBatch) -> int:
    check_passage(system, batch)
    if batch.impacts:
        _judge_impacts(system, batch)
    return OK


def _commit(system: System, batch: ContactBatch) -> int:
    """The last `load` has measured the travel."""
    for p in range(batch.pairs):
        values, history, depth = batch.values[p], batch.vectors[p], -1.0
        if values[GAP] <= travelled(batch, p) and batch.friction + values[OVERLAP] > 0.0:
            depth, found = _depth(system, batch, p)
            if depth > 0.0 and batch.friction > 0.0:
                normal, velocity = (
                    found[4] / norm(found[4]),
                    _closing(system, system.v, batch, p, found),
                )
                flat = eye(1.0) - outer(normal, normal)
                history[STATE] = next_state(
                    system, flat @ history[STATE], history[TRIAL], flat @ velocity
                )
        if depth <= 0.0:
            history[STATE] = history[TRIAL] = zero()
            if values[OVERLAP] > 0.0:
                # What has come out by itself is not let back in.
                fraction = ignored_fraction(system.time - values[SINCE])
                values[OVERLAP] = max(0.0, values[OVERLAP] + depth / max(fraction, 1e-300))
    return OK


# Its component sets the nodes. Outputs: the force on set b, and the deepest overlap.
CONTACT = Element(
    "contact",
    load=Compiled(_load, System, ContactBatch),
    measure=Compiled(_measure, System, ContactBatch),
    bound=bound,
    check=Compiled(_check, System, ContactBatch),
    commit=Compiled(_commit, System, ContactBatch),
    outputs=4,
    batch=ContactBatch,
    nonsmooth=True,
    needs_step_ends=with_friction,
    implicit_only=lambda batch: with_friction(batch) or "contacts",
)
# Against a plane. Nothing can pass through that, if its pairs are all listed from the start.
GROUNDING = replace(
    CONTACT,
    name="grounding",
    check=Compiled(_check_impacts, System, ContactBatch),
    nonsmooth=False,
    implicit_only=with_friction,
)
