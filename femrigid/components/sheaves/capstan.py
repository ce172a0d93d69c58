"""The tensions at each sheave, and the friction on one that does not turn.

Rope that sticks is held by a stiff spring beside a damper, whose force is cut back to the capstan
law's when it slides, as in `contact.friction`.
"""

import math

from femrigid._numba.jit import inline
from femrigid._numba.simd import cross, dot, norm, outer, put, vec
from femrigid._numba.structs import Compiled, FloatRows, VecRows
from femrigid.components.contact.friction import lag, state_derivative
from femrigid.components.sheaves.rope import MEETS, OfRope, Rope
from femrigid.engine.system import OK, Batch, System
from femrigid.generated.sheave_forces import capstan

# Columns of `Capstans.forces`, in N: that of the spring; the whole friction; and its limit.
SPRING, FRICTION, LIMIT = range(3)
_DAMPER = 1e-3  # s


class Capstans(OfRope):
    """Nodes: a sheave's coordinates. Parameters: its coefficient of friction, and the length of
    rope that is as stiff as the spring. History: the spring's force."""

    at_rest: int
    locked: int  # nothing slides: statics loads the model so at first
    forces: FloatRows
    trials: VecRows  # the trial and the guess of the last tangent, as fractions of the limit


@inline
def _collect(rope: Rope, segments: Batch) -> None:
    for i in range(segments.count):
        index, found = segments.signals[i, 0], segments.outputs[i]
        rope.outputs[index, 0] = found[0]
        rope.ends[index, 0], rope.ends[index, 1] = found[1], found[2]


@inline
def _angle(system: System, batch: Capstans, j: int) -> float:
    rope, q = batch.rope, system.q
    if rope.radii[j] > 0.0:
        return 2.0 * q[batch.nodes[j, 0]][1] / rope.radii[j]
    node = rope.first + rope.sheaves[j, MEETS]
    before, after = q[node] - q[node - 1], q[node + 2] - q[node + 1]
    return math.atan2(norm(cross(before, after)), dot(before, after))


@inline
def _rub(system: System, batch: Capstans, j: int, first: float, second: float) -> None:
    rope, node, forces = batch.rope, batch.nodes[j, 0], batch.forces[j]
    meets, mu = rope.sheaves[j, MEETS], batch.parameters[j, 0]
    slides = vec(-1.0, 0.0, 1.0 if rope.radii[j] > 0.0 else 0.0)
    speed, stiffness = dot(slides, system.v[node]), rope.ea / batch.parameters[j, 1]
    angle = _angle(system, batch, j)
    limit, grip = capstan(first, second, speed, mu, angle, rope.ea, rope.density)
    if batch.locked:
        limit = 1e100
    if batch.at_rest and system.step == 0.0:
        trial = forces[SPRING] + stiffness * dot(slides, system.q[node] - system.q_start[node])
        weight = stiffness * system.stiffness_weight
    else:
        damping = stiffness * (lag(system) + _DAMPER)
        trial, weight = forces[SPRING] + damping * speed, damping * system.damping_weight
    forces[FRICTION], forces[LIMIT] = min(limit, max(-limit, trial)), limit

    # The two segments have applied the last grip to their tensions, for the sake of its tangent.
    system.force[node] -= (forces[FRICTION] - rope.loads[meets][3] * (first + second)) * slides
    grip = math.copysign(grip, trial) if abs(trial) > limit > 0.0 else 0.0
    for index in range(meets, meets + 2):
        rope.loads[index] = put(rope.loads[index], 3, grip)
    if system.linearize:
        trials, fraction = batch.trials[j], vec(trial / (limit + 1e-30), 0.0, 0.0)
        derivative, trials[1] = state_derivative(fraction, trials[0], trials[1])
        trials[0] = fraction
        system.matrix.blocks[batch.slots[j, 0]] += outer(weight * derivative[0][0] * slides, slides)


@Compiled
def collect_tensions(system: System, batch: OfRope) -> int:
    rope = batch.rope
    _collect(rope, rope.running)
    _collect(rope, rope.tangent)
    least = -math.inf if rope.ei > 0.0 else 0.0
    for j in range(batch.count):
        meets, outputs = rope.sheaves[j, MEETS], batch.outputs[j]
        outputs[0] = -2.0 * system.q[batch.nodes[j, 0]][1]
        outputs[1] = max(least, rope.ends[meets - 1, 1])
        outputs[2] = max(least, rope.ends[meets + 1, 0])
        rope.outputs[meets, 0] = (outputs[1] + outputs[2]) / 2
    return OK


@Compiled
def rub(system: System, batch: Capstans) -> int:
    rope = batch.rope
    for j in range(batch.count):
        if batch.parameters[j, 0] > 0.0:
            meets = rope.sheaves[j, MEETS]
            _rub(system, batch, j, rope.ends[meets - 1, 1], rope.ends[meets + 1, 0])
    return OK


@Compiled
def commit_friction(system: System, batch: Capstans) -> int:
    for j in range(batch.count):
        forces, rates = batch.forces[j], system.v[batch.nodes[j, 0]]
        if system.step == 0.0:
            forces[SPRING] = (1.0 - 1e-9) * forces[FRICTION]
        else:
            gain = batch.rope.ea / batch.parameters[j, 1] * lag(system)
            trial = forces[SPRING] + gain * (rates[2] - rates[0])
            forces[SPRING] = min(forces[LIMIT], max(-forces[LIMIT], trial))
    return OK


@Compiled
def store_friction(system: System, batch: Capstans) -> int:
    for j in range(batch.count):
        batch.history[j] = batch.forces[j, FRICTION if batch.at_rest else SPRING]
    return OK
