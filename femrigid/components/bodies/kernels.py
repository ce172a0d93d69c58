"""Inertia and weight, and prescribed nodes that follow three signals."""

import math

from femrigid._numba.jit import inline
from femrigid._numba.simd import Mat, cross, mat, vec, vec4
from femrigid._numba.structs import Compiled
from femrigid.engine.rigid import turned
from femrigid.engine.system import OK, Batch, Element, System
from femrigid.generated import point_mass, rotary_inertia


@inline
def _orders(system: System, batch: Batch, i: int) -> Mat:
    """Columns: the three signals' values, rates and second derivatives."""
    rows, signals = batch.signals[i], system.signals
    return mat(signals[rows[0]], signals[rows[1]], signals[rows[2]]).T


@Compiled
def _move(system: System, batch: Batch) -> int:
    for i in range(batch.count):
        node, motion = batch.nodes[i, 0], _orders(system, batch, i)
        system.q[node] = motion[0] - system.reference[0]
        system.v[node] = motion[1] - system.reference[1]
        system.a[node] = motion[2] - system.reference[2]
    return OK


@Compiled
def _turn(system: System, batch: Batch) -> int:
    for i in range(batch.count):
        node, motion = batch.nodes[i, 0], _orders(system, batch, i)
        (roll, pitch, yaw), rates = (motion[0][0], motion[0][1], motion[0][2]), motion[1]
        q = turned(vec4(1.0, 0.0, 0.0, 0.0), vec(roll, 0.0, 0.0))
        system.q[node] = turned(turned(q, vec(0.0, pitch, 0.0)), vec(0.0, 0.0, yaw))

        # Each angle's axis is carried round by the angles applied after it.
        level = math.cos(pitch)
        axes = mat(
            vec(math.cos(yaw) * level, math.sin(yaw) * level, -math.sin(pitch)),
            vec(-math.sin(yaw), math.cos(yaw), 0.0),
            vec(0.0, 0.0, 1.0),
        )
        rolling, pitching, yawing = rates[0] * axes[0], rates[1] * axes[1], rates[2] * axes[2]
        system.v[node] = axes @ rates
        system.a[node] = (
            axes @ motion[2] + cross(yawing, pitching) + cross(yawing + pitching, rolling)
        )
    return OK


# Nodes: a prescribed point. Signals: x, y, z.
DRIVEN_POINT = Element("driven point", drive=_move)
# Nodes: a prescribed rotation. Signals: roll, pitch, yaw.
DRIVEN_ROTATION = Element("driven rotation", drive=_turn)


# Nodes: a point. Parameters: mass.
MASS = Element.generated(point_mass)
# Nodes: a rotation. Parameters: the inertia's xx, yy, zz, xy, xz and yz, in body axes.
ROTARY_INERTIA = Element.generated(rotary_inertia)
