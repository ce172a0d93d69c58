"""Water on point masses and bodies. Masses and drag coefficients include the density.

A probe is named by its row of `Immersed.samples`, in a column of `Batch.signals`.
"""

from dataclasses import replace
from types import ModuleType

from femrigid._numba.jit import routine
from femrigid._numba.structs import Compiled, VecRows
from femrigid.components.water.flow import LEVEL, Immersed
from femrigid.engine.system import Element, System
from femrigid.generated import (
    body_in_flow,
    hull_entry,
    hull_in_current,
    hull_in_flow,
    point_in_flow,
    point_off_surface,
    submerged_body,
)


class Afloat(Immersed):
    wet: VecRows  # the `Cells.wet` of one hull


def immersed(module: ModuleType, batch: type[Immersed] = Immersed) -> Element:
    load = Compiled(module.load, System, batch)
    measure = Compiled(module.measure, System, batch) if hasattr(module, "measure") else None
    return Element(module.NAME, load=load, measure=measure, batch=batch)


_load_crossing, _load_off_surface = routine(point_in_flow.load), routine(point_off_surface.load)


def _load_points(system: System, batch: Immersed) -> int:
    for i in range(batch.count):
        depth = batch.samples[batch.signals[i, 0], LEVEL][0] - system.q[batch.nodes[i, 0]][2]
        if abs(depth) < 2.0 * batch.parameters[i, 0]:
            return _load_crossing(system, batch)
    return _load_off_surface(system, batch)


# Nodes: a point. Parameters: radius, displaced mass, drag, added mass. Signals: its probe.
POINT_IN_FLOW = replace(immersed(point_in_flow), load=Compiled(_load_points, System, Immersed))
# Nodes: a point and a rotation. Parameters: radius, displaced mass, then in body axes the centre of
# buoyancy from the point, drag, added mass and angular drag. Signals: the probe at that centre.
BODY_IN_FLOW = immersed(body_in_flow)
# The same, wherever the surface is. The buoyancy acts at the point, and the rest at the centre.
SUBMERGED_BODY = immersed(submerged_body)
# Nodes: the same, for each cell of a hull. Parameters: the water's density, then in body axes the
# hull's drag, its added mass for each m³ and its angular drag. Signals: the cell's probe.
HULL_IN_FLOW, HULL_IN_CURRENT = immersed(hull_in_flow, Afloat), immersed(hull_in_current, Afloat)
# The same, for a hull that feels only the pressure: it gives the potential of that.
HULL_ENERGY = replace(HULL_IN_CURRENT, load=None)
# The same nodes and signals. Parameters: the added mass for each m³, and the radius of a sphere of
# the hull's volume.
HULL_ENTRY = immersed(hull_entry, Afloat)
