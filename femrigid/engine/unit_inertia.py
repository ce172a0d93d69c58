"""The engine's one element: the term -dx/dt of each state, and a pivot for each unused unknown."""

import numpy as np

from femrigid._numba.simd import mat, vec
from femrigid._numba.structs import Compiled
from femrigid.engine.builder import STATES, NodeRange, SystemBuilder
from femrigid.engine.system import OK, Batch, Element, System

# s. At rest a state must relax at once, however slow it is, and one that nothing drives must stay.
_STATIC_INERTIA = 1e-9


@Compiled
def _load(system: System, batch: Batch) -> int:
    for i in range(batch.count):
        node, row = batch.nodes[i, 0], batch.parameters[i]
        x, y, z = vec(row[0], 0.0, 0.0), vec(0.0, row[1], 0.0), vec(0.0, 0.0, row[2])
        system.force[node] -= (x + y + z) * system.a[node]
        if system.linearize:
            system.matrix.blocks[batch.slots[i, 0]] += system.mass_weight * mat(x, y, z)
    return OK


# Nodes: one of generalized coordinates or states. Parameters: the inertia of each unknown.
UNIT_INERTIA = Element("unit inertia", load=_load, cost=lambda batch: 0.0)


def add_unit_inertia(builder: SystemBuilder) -> None:
    for nodes in builder.ranges:
        if nodes.kind == STATES or nodes.width < 3:
            with builder.owned_by(nodes.owner):
                builder.add(UNIT_INERTIA, nodes.nodes[:, None], _inertia(nodes, builder.static))


def _inertia(nodes: NodeRange, static: bool) -> np.ndarray:
    own = (_STATIC_INERTIA if static else 1.0) if nodes.kind == STATES else 0.0
    return np.where(np.arange(3) < nodes.width, own, 1.0)
