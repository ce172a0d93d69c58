"""The assembler: run every batch, then map what acts on dependent nodes to the nodes that carry
them.

A dependent node moves by the rigid map T = [I, -skew(arm)], so its force goes to its carriers as Tᵀ
f and its tangent as Tᵀ K T. Thus an element between points works between any two attachments.
"""

from femrigid._numba.jit import inline, routine
from femrigid._numba.simd import cross, eye, mat, put, skew, vec, zero
from femrigid._numba.structs import IntRows, call
from femrigid._numba.threads import halves, shared
from femrigid.engine.linalg.block_lu import factor
from femrigid.engine.rigid import add_resultant, lever, rigid_motion
from femrigid.engine.system import FAILED, OK, System
from femrigid.spatial import column_parts


@routine
def run(system: System, phase: IntRows) -> int:
    """Call each kernel of a phase. The result is FAILED, or the highest status."""
    highest = OK
    for i in range(len(phase)):
        status = call(phase[i, 0], system, phase[i, 1])
        if status == FAILED:
            return FAILED
        highest = max(highest, status)
    return highest


@routine
def update_dependents(system: System) -> None:
    """Bring rotation matrices and dependent nodes up to date with the other nodes."""
    q, v, a = system.q, system.v, system.a
    for i in range(1, len(system.all_rotations)):  # the first is UPRIGHT
        node = system.all_rotations[i]
        system.rotation[node] = eye(0.0) + column_parts(q[node])
    for i in range(len(system.dependents)):
        node, point, turn = (
            system.dependents[i, 0],
            system.dependents[i, 1],
            system.dependents[i, 2],
        )
        q[node], v[node], a[node] = q[point], v[point], a[point]
        if turn >= 0:
            arm = system.rotation[turn] @ system.offsets[i]
            q[node] += arm
            v[node] = rigid_motion(v[point], v[turn], arm)
            a[node] += rigid_motion(cross(v[turn], cross(v[turn], arm)), a[turn], arm)
            system.arms[i], system.levers[i] = arm, lever(arm)


@routine
def assemble(system: System) -> int:
    """Fill `force`, and the matrix if `linearize`. A dependent node keeps the force that it passes
    on."""
    _clear_forces(halves(system.worker, len(system.force)), system)
    status = load(system, system.loads)
    pass_on(system)
    return status


@routine
def measure(system: System) -> int:
    system.kinetic = system.potential = system.work = 0.0
    return run(system, system.measures)


@shared
def _clear_forces(first: int, end: int, system: System) -> None:
    for node in range(first, end):
        system.force[node] = zero()


@shared
def _clear_blocks(first: int, end: int, system: System) -> None:
    for slot in range(first, end):
        system.matrix.blocks[slot] = eye(0.0)


@routine
def load(system: System, loads: IntRows) -> int:
    """Run these kernels on an empty matrix, adding to `force` as it is."""
    if system.linearize:
        _clear_blocks(halves(system.worker, len(system.matrix.blocks)), system)
    return run(system, loads)


@routine
def pass_on(system: System) -> None:
    """Hand what acts on each dependent node to its carriers."""
    force, blocks = system.force, system.matrix.blocks
    for i in range(len(system.dependents)):
        pull, turn = force[system.dependents[i, 0]], system.dependents[i, 2]
        add_resultant(force, system.dependents[i, 1], turn, system.arms[i], pull)
        if turn >= 0 and system.linearize:
            turning = skew(system.stiffness_weight * pull) @ skew(system.arms[i])
            blocks[system.twists[i]] -= turning
    if system.linearize:
        _fold(system)


@inline
def _fold(system: System) -> None:
    blocks = system.matrix.blocks
    for i in range(len(system.folds)):
        fold = system.folds[i]
        block, row, column = blocks[fold[0]], fold[1], fold[2]
        blocks[fold[3]] += block
        if column >= 0:
            blocks[fold[4]] += block @ system.levers[column]
        if row >= 0:
            moment = skew(system.arms[row]) @ block
            blocks[fold[5]] += moment
            if column >= 0:
                blocks[fold[6]] += moment @ system.levers[column]


@routine
def decompose(system: System) -> None:
    """Factor the assembled matrix.

    A constraint that may be redundant first gets a small negative diagonal, in proportion to the
    mobility of what it holds, so that no unit matters. The residual stays exact.
    """
    blocks = system.matrix.blocks
    for i in range(len(system.regularized)):
        node, slot = system.regularized[i, 0], system.regularized[i, 1]
        mobility, play = zero(), zero()
        for j in range(system.regularized[i, 2], system.regularized[i, 3]):
            gradient, inertia = blocks[system.holds[j, 1]], blocks[system.holds[j, 2]]
            squares = gradient[0] * gradient[0] + gradient[1] * gradient[1]
            squares += gradient[2] * gradient[2]
            mobility += squares / (abs(inertia[0][0]) + abs(inertia[1][1]) + abs(inertia[2][2]))
            play += squares / system.precision[system.holds[j, 0]]
        compliance = system.regularization * system.regularization_weights[node] * mobility
        # A row that holds nothing gets a pivot of one.
        own = blocks[slot]
        taken = compliance + abs(vec(own[0][0], own[1][1], own[2][2]))
        compliance += vec(taken[0] == 0.0, taken[1] == 0.0, taken[2] == 0.0)
        blocks[slot] -= mat(
            put(zero(), 0, compliance[0]),
            put(zero(), 1, compliance[1]),
            put(zero(), 2, compliance[2]),
        )
        system.precision[node] = 1.0 / (play[0] + play[1] + play[2] + 1e-24)
    factor(system.matrix)
