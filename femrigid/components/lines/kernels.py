"""The segments of a line, each with its own mass and weight, and the bending between them."""

import math
from typing import Any

from femrigid._numba.jit import inline
from femrigid._numba.simd import Vec, dot, eye, outer
from femrigid._numba.structs import Compiled
from femrigid.engine.system import OK, Batch, Element, System
from femrigid.generated import link, segment
from femrigid.generated.bend import derivatives, energy, second_derivatives

# Nodes: two points. Parameters: rest length, mass, EA, BA, buckling load. Outputs: tension.
SEGMENT = Element.generated(segment)
# Nodes: two points and a multiplier. Parameters: length, mass, diameter. Outputs: tension.
LINK = Element.generated(link, holds_distance=True)


@inline
def _corner(system: System, batch: Batch, i: int) -> tuple[Vec, Vec, Any]:
    """The two chords, and the arguments of the law."""
    q, nodes, rests = system.q, batch.nodes[i], batch.signals[i]
    u, w = q[nodes[1]] - q[nodes[0]], q[nodes[2]] - q[nodes[1]]
    ei, whole = batch.parameters[i, 0], batch.parameters[i, 1]
    rest_u, rest_w = system.signals[rests[0]][0], system.signals[rests[1]][0]
    return u, w, (dot(u, u), dot(w, w), dot(u, w), ei, whole, rest_u, rest_w)


@Compiled
def _load(system: System, batch: Batch) -> int:
    force, blocks, weight = system.force, system.matrix.blocks, system.stiffness_weight
    for i in range(batch.skip, batch.count):
        nodes, slots = batch.nodes[i], batch.slots[i]
        u, w, law = _corner(system, batch, i)
        # Subscripts 1, 2 and 3 are derivatives by u·u, w·w and u·w.
        e1, e2, e3 = derivatives(*law)
        by_u, by_w = 2 * e1 * u + e3 * w, 2 * e2 * w + e3 * u
        force[nodes[0]] += by_u
        force[nodes[1]] += by_w - by_u
        force[nodes[2]] -= by_w
        if system.linearize and weight:
            e11, e12, e13, e22, e23, e33 = second_derivatives(*law)
            e3_by_u, e3_by_w = 2 * e13 * u + e33 * w, 2 * e23 * w + e33 * u
            uu = eye(2 * e1) + outer(u, 4 * e11 * u + 2 * e13 * w) + outer(w, e3_by_u)
            ww = eye(2 * e2) + outer(w, 4 * e22 * w + 2 * e23 * u) + outer(u, e3_by_w)
            uw = eye(e3) + outer(u, 4 * e12 * w + 2 * e13 * u) + outer(w, e3_by_w)
            uu, ww, uw = weight * uu, weight * ww, weight * uw
            wu = uw.T
            blocks[slots[0]] += uu
            blocks[slots[1]] += uw - uu
            blocks[slots[2]] -= uw
            blocks[slots[3]] += wu - uu
            blocks[slots[4]] += uu + ww - uw - wu
            blocks[slots[5]] += uw - ww
            blocks[slots[6]] -= wu
            blocks[slots[7]] += wu - ww
            blocks[slots[8]] += ww
    return OK


@Compiled
def _measure(system: System, batch: Batch) -> int:
    for i in range(batch.skip, batch.count):
        law = _corner(system, batch, i)[2]
        system.potential += energy(*law)[0]
    return OK


# Nodes: three points in a row. Parameters: EI, the length of a whole segment.
# Signals: the unstretched lengths of the two segments.
BEND = Element("bend", load=_load, measure=_measure, divisible=True)


def axial_law(cable: Any, rest: float) -> tuple[float, float, float]:
    """The last parameters of `SEGMENT`. The buckling load is Euler's, for pinned ends."""
    return cable.ea, cable.axial_damping, math.pi**2 * cable.ei / rest**2


def is_undamped(ea: float, ba: float, mass_per_length: float, rest: float) -> bool:
    """Whether even the fastest vibration of such segments has next to no damping."""
    return ba < 5e-4 * rest * math.sqrt(ea * mass_per_length)
