"""The elements that `laws` gives whole. The outputs of a load are its torque about its point."""

from femrigid._numba.jit import inline, routine
from femrigid._numba.structs import Compiled, VecRows
from femrigid.components.water.current import Current, current_at
from femrigid.engine.system import Batch, Element, System
from femrigid.generated import hydro_matrices, linear_hydrostatics, slow_pose


class InCurrent(Batch):
    current: Current
    flows: VecRows  # by instance: the four vectors of `current_at`


@inline
def sample_current(system: System, batch: InCurrent, i: int, height: float) -> None:
    flow = current_at(system, batch.current, height)
    for k in range(4):
        batch.flows[i, k] = flow[k]


_load_sampled = routine(hydro_matrices.load)


@Compiled
def _load_matrices(system: System, batch: InCurrent) -> int:
    for i in range(batch.count):
        sample_current(system, batch, i, system.q[batch.nodes[i, 0]][2])
    return _load_sampled(system, batch)


# Nodes: a point and a rotation. Parameters: added mass, damping and quadratic damping, row by row.
MATRICES = Element(
    hydro_matrices.NAME,
    load=_load_matrices,
    measure=Compiled(hydro_matrices.measure, System, Batch),
    outputs=hydro_matrices.OUTPUTS,
    batch=InCurrent,
    cost=lambda batch: 250.0,
)
# The same nodes. Parameters: the point's height in the level pose, the buoyancy there, the x and y
# of its centre from the point, and the stiffness in heave, roll and pitch.
HYDROSTATICS = Element.generated(linear_hydrostatics)
# Nodes: those, then the states of x, y and yaw, and of their rates. Parameters: the corner's ω.
SLOW_POSE = Element.generated(slow_pose)
