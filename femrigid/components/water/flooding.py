"""The event at which the rim of a hold goes under water."""

import math
from collections.abc import Callable

from femrigid._numba.structs import Compiled, Ints, Vecs
from femrigid.components.water.flow import Immersed
from femrigid.components.water.pressure_grid import Grid, surface
from femrigid.engine.assembled import AssembledSystem
from femrigid.engine.system import OK, Element, System


class Rims(Immersed):
    """The holds of one hull. Nodes: its point and its rotation, for each."""

    vertices: Vecs  # of all rims, from that point, in body axes
    starts: Ints  # each rim's first vertex, and the end
    flooded: Ints
    band: float  # m that a rim may be under water when the event is found
    grid: Grid

    def __init__(self, flood: Callable[[AssembledSystem, int], str | None]) -> None:
        super().__init__()
        self._flood = flood

    def on_event(self, assembled: AssembledSystem, row: int, column: int) -> str | None:
        return self._flood(assembled, row)


@Compiled
def _sound(system: System, rims: Rims) -> int:
    """How far each dry hold's rim is under the surface."""
    place, axes = system.q[rims.nodes[0, 0]], system.rotation[rims.nodes[0, 1]]
    for i in range(rims.count):
        if rims.flooded[i]:
            rims.events[i, 0] = -1.0
            continue
        deepest = -math.inf
        for j in range(rims.starts[i], rims.starts[i + 1]):
            point = place + axes @ rims.vertices[j]
            depth = rims.surface - point[2]
            if rims.grid.sea.crest > 0.0:
                depth += surface(rims.grid, point, system.time)[0][0]
            deepest = max(deepest, depth)
        rims.events[i, 0] = deepest / rims.band
    return OK


@Compiled
def _record(system: System, rims: Rims) -> int:
    for i in range(rims.count):
        rims.history[i] = rims.flooded[i]
    return OK


RIMS = Element("rim of hold", event=_sound, measure=_record, events=1, batch=Rims)
