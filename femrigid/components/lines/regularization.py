"""Regularization for statics: tangents with no force, which leave the answer alone."""

from femrigid._numba.simd import dot, eye, outer
from femrigid._numba.structs import Compiled
from femrigid.engine.system import OK, Batch, Element, System


@Compiled
def _add_inertia(system: System, batch: Batch) -> int:
    blocks = system.matrix.blocks
    for i in range(batch.count if system.linearize else 0):
        slots, block = batch.slots[i], eye(system.mass_weight * batch.parameters[i, 0])
        blocks[slots[0]] += block
        blocks[slots[1]] -= block
        blocks[slots[2]] -= block
        blocks[slots[3]] += block
    return OK


# Nodes: two points. Parameters: an inertia in kg, against their relative motion.
# It comes last, because a line with sheaves takes earlier blocks for those of loads.
RELATIVE_INERTIA = Element("relative inertia", load=_add_inertia, loads_last=True)


@Compiled
def _add_axial_stiffness(system: System, batch: Batch) -> int:
    blocks = system.matrix.blocks
    for i in range(batch.count if system.linearize else 0):
        nodes, slots = batch.nodes[i], batch.slots[i]
        chord = system.q[nodes[1]] - system.q[nodes[0]]
        stiffness = system.stiffness_weight * abs(system.a[nodes[2]][0])
        block = outer(chord * (stiffness / (dot(chord, chord) ** 1.5 + 1e-300)), chord)
        blocks[slots[0]] += block
        blocks[slots[1]] -= block
        blocks[slots[3]] -= block
        blocks[slots[4]] += block
    return OK


# Makes a rigid link as stiff along itself as its tension makes it across. No allowed motion feels
# that, but without it the pivots along a light chain drown in rounding.
# Nodes: two points, and the link's multiplier.
AXIAL_STIFFNESS = Element("axial stiffness", load=_add_axial_stiffness)
