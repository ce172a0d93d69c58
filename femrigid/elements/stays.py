"""Stiffness with no force: it steadies a search for equilibrium, and leaves the answer alone."""

from femrigid.engine.structs import Compiled
from femrigid.engine.system import OK, Batch, Element, System
from femrigid.engine.vectors import eye


@Compiled
def _stiffen(system: System, batch: Batch) -> int:
    blocks = system.matrix.blocks
    for i in range(batch.count if system.linearize else 0):
        slots, block = batch.slots[i], eye(system.mass_weight * batch.parameters[i, 0])
        blocks[slots[0]] += block
        blocks[slots[1]] -= block
        blocks[slots[2]] -= block
        blocks[slots[3]] += block
    return OK


# Nodes: two points. Parameters: an inertia in kg, against their relative motion.
STAY = Element("stay", load=_stiffen)
