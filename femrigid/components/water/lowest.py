"""Track how low some points get, between frames too."""

from femrigid._numba.structs import Compiled, Floats
from femrigid.engine.system import OK, Batch, Element, System


class Watched(Batch):
    """Nodes: a point."""

    lowest: Floats  # its least height so far


@Compiled
def _lower(system: System, batch: Watched) -> int:
    for i in range(batch.count):
        batch.lowest[i] = min(batch.lowest[i], system.q[batch.nodes[i, 0]][2])
    return OK


WATCH = Element("lowest point", commit=_lower, batch=Watched)
