"""The elements of a rod."""

import math

from femrigid._numba.simd import vec4
from femrigid._numba.structs import Compiled
from femrigid.engine.system import OK, REBUILD, Batch, Element, System
from femrigid.generated import rod_bend, rod_segment
from femrigid.spatial import product_parts

# rad between two cross-sections. At π their rotation vector would wrap, and a turn be lost.
LARGEST_TURN = 0.9 * math.pi
_LEAST_COSINE = math.cos(LARGEST_TURN / 2)

# Nodes: two points and a rotation. Parameters: rest length, mass, EA, GA, BA, the moments of
# inertia about y and z, and a prestress. Outputs: tension.
ROD_SEGMENT = Element.generated(rod_segment, implicit_only=lambda batch: "shear")
# Nodes: two rotations. Parameters: the length between them, damping, (GJ, EI, EI), the natural
# curvature, and the offset by columns. Outputs: the moment in the section's axes, the torque on the
# first node in world axes, and the curvature.
ROD_BEND = Element.generated(rod_bend)


class TurnLimit(Batch):
    """Nodes: those of a `ROD_BEND`. Parameters: its offset as a quaternion.

    A quaternion changes sign in a whole turn, so none can pass unseen within a step.
    """

    exceeded: int  # the instance that has turned too far


@Compiled
def _look(system: System, batch: TurnLimit) -> int:
    for i in range(batch.count):
        offset, nodes = batch.parameters[i], batch.nodes[i]
        w, x, y, z = product_parts(
            system.q[nodes[0]], vec4(offset[0], offset[1], offset[2], offset[3])
        )
        other = system.q[nodes[1]]
        if w * other[0] + x * other[1] + y * other[2] + z * other[3] < _LEAST_COSINE:
            batch.exceeded, batch.stale = i, True
            return REBUILD
    return OK


# The static solver runs `bound`; after a step, `commit` comes before any frame is stored.
TURN_LIMIT = Element("turn limit", bound=_look, commit=_look, batch=TurnLimit)
