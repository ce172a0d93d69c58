"""The angle of a hinge, with its whole turns.

A row of `System.signals` holds the angle at the last step, and the time of that. Of the angles
that fit the two bodies, the true one is the nearest to where that leads.
"""

import math

from femrigid._numba.jit import inline
from femrigid._numba.simd import Vec, cross, dot, vec
from femrigid._numba.structs import Compiled, Floats
from femrigid.engine.system import OK, Batch, Element, System


@inline
def _column(row: Floats, first: int) -> Vec:
    return vec(row[first], row[first + 1], row[first + 2])


@inline
def axis_of(system: System, a: int, dial: Floats) -> Vec:
    """In world axes. `dial` starts with a `Coupling.dial`, and `a` is the rotation of its marks."""
    return system.rotation[a] @ cross(_column(dial, 0), _column(dial, 3))


@inline
def whole_angle(system: System, a: int, b: int, dial: Floats, last: Vec) -> float:
    spoke = system.rotation[a].T @ (system.rotation[b] @ _column(dial, 6))
    angle = math.atan2(dot(spoke, _column(dial, 3)), dot(spoke, _column(dial, 0)))
    speed = dot(axis_of(system, a, dial), system.v[b] - system.v[a])
    expected = last[0] + max(0.0, system.time - last[1]) * speed
    return angle + math.tau * math.floor((expected - angle) / math.tau + 0.5)


@Compiled
def _count(system: System, batch: Batch) -> int:
    for i in range(batch.count):
        a, b, row = batch.nodes[i, 0], batch.nodes[i, 1], batch.signals[i, 0]
        batch.outputs[i, 0] = whole_angle(system, a, b, batch.parameters[i], system.signals[row])
        system.signals[row] = vec(batch.outputs[i, 0], system.time, 0.0)
    return OK


# Nodes: two rotations. Parameters: a dial. Signals: the row that it keeps. Outputs: the last angle.
# The static solver commits nothing, but calls `bound` in each iteration.
TURN_COUNT = Element("turn count", bound=_count, commit=_count, outputs=1)
