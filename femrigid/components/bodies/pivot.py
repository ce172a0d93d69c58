"""What the solver needs of a node without mass."""

from femrigid._numba.simd import eye
from femrigid._numba.structs import Compiled
from femrigid.engine.system import OK, Batch, Element, System


@Compiled
def _load(system: System, batch: Batch) -> int:
    for i in range(batch.count if system.linearize else 0):
        system.matrix.blocks[batch.slots[i, 0]] += eye(system.mass_weight * batch.parameters[i, 0])
    return OK


# An inertia in the tangent alone, so that forces and energies stay exact. Nodes: a point or a
# rotation. Parameters: that inertia.
PIVOT = Element("pivot", load=_load)
