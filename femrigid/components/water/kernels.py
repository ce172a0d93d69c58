"""Water on point masses and bodies. Masses and drag coefficients include the density.

A probe is named by its row of `Immersed.samples`, in a column of `Batch.signals`.
"""

from types import ModuleType

from femrigid._numba.structs import Compiled, VecRows
from femrigid.components.water.flow import Immersed
from femrigid.engine.system import Element, System
from femrigid.generated import body_in_flow, hull_in_flow, point_in_flow


class Afloat(Immersed):
    wet: VecRows  # a row for each instance: the `HullBatch.wet` of its body


def immersed(module: ModuleType, batch: type[Immersed] = Immersed) -> Element:
    load, measure = (Compiled(kernel, System, batch) for kernel in (module.load, module.measure))
    return Element(module.NAME, load=load, measure=measure, batch=batch)


# Nodes: a point. Parameters: radius, displaced mass, drag, added mass. Signals: its probe.
POINT_IN_FLOW = immersed(point_in_flow)
# Nodes: a point and a rotation. Parameters: radius, displaced mass, then in body axes the centre of
# buoyancy from the point, drag, added mass and angular drag. Signals: the probe at that centre.
BODY_IN_FLOW = immersed(body_in_flow)
# The same, but only the displaced mass comes before the drag. `hull_pressure` gives the rest.
HULL_IN_FLOW = immersed(hull_in_flow, Afloat)
