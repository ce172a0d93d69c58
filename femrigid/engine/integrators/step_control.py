"""What a time stepper keeps between steps, and the rules that every method shares."""

import math

from femrigid._numba.jit import inline, routine
from femrigid._numba.simd import dot
from femrigid._numba.structs import FloatRows, Floats, IntRows, Ints, Struct, VecRows, Vecs
from femrigid._numba.threads import halves, shared
from femrigid.engine.assembly import assemble, measure, run
from femrigid.engine.rigid import turned
from femrigid.engine.system import FAILED, OK, System

# Why a stepper returned, besides FAILED and REWIRE.
ARRIVED, PAUSED, STALLED, SWITCH = 1, 3, 4, 5
# What its loop does next.
AGAIN, STEP = 6, 7

# A gap of this share of a step is crossed without one: constraints lose all digits there.
_SLIVER = 1e-7

# Motion smaller than this share of a component's size is not resolved relative to itself.
_LEAST_MOTION = 1e-3
# Below this share of a coordinate, an error would drown in rounding.
_ROUNDING = 1e-11


class March(Struct):
    """A run's progress, its tolerances, and room for frames."""

    tolerance: float
    load_tolerance: float
    fixed_step: float  # 0 for error control
    proposal: float  # the next step
    unsettled: int  # the accelerations must be worked out again before the next step
    budget: int  # steps left before a return to Python
    steps: int
    rejected: int
    iterations: int
    factorizations: int
    rewirings: int

    # Of the explicit method.
    stable: float  # the longest safe step
    limit: float  # the same, times `refinement` and `caution`
    refinement: float  # below 1 for a tight tolerance
    caution: float  # falls below 1 while the steps add energy
    heat: float  # J that they have added since it last fell
    heated: float  # the most energy that what takes it has held
    strictness: float  # turns h² δa into an error
    age: int  # leaps since `stable` was worked out

    # Work is counted in nominal ns, so that the choice of method never depends on the machine.
    rival: float  # what the other method would cost for each second of the run
    debt: float  # how far this one has fallen behind it of late
    credit: float  # the debt at which to switch; 0 for never
    spell: float  # of explicit steps, after the next switch
    explicit: int  # which is in use
    stint: float  # seconds of the run since the last switch
    explicit_time: float
    whole_time: float

    moving: Ints  # the free points, then the free rotations
    # A group is the nodes of one component, or its rotation: first node, end, is a rotation.
    groups: IntRows
    sizes: Floats  # the group's length, or 1 rad
    extents: Floats  # how far it has moved from `q_initial`
    q_initial: Vecs
    # A gauge is the loads of one component: first output, end, stride, its first node, end.
    gauges: IntRows
    gauge_peaks: Floats
    outputs: Floats  # of all batches
    peaks: Floats  # the largest of each output over all steps
    correction: Vecs  # Newton's last one, or the last error estimate: it shows who is at fault

    targets: Floats  # the times of the frames to come
    frame: int  # how many of them are stored
    frame_nodes: VecRows  # q, v and force of all nodes, then the reference
    frame_values: FloatRows  # outputs, then kinetic energy, potential energy and work


@shared
def raise_peaks(first: int, end: int, march: March) -> None:
    for i in range(first, end):
        march.peaks[i] = max(march.peaks[i], march.outputs[i])


@routine
def track(system: System, march: March) -> None:
    """After a step: update the peaks, and the error that each node is allowed."""
    raise_peaks(halves(system.crew, len(march.outputs)), march)
    for g in range(len(march.gauges)):
        peak = march.gauge_peaks[g]
        for i in range(march.gauges[g, 0], march.gauges[g, 1], march.gauges[g, 2]):
            peak = max(peak, abs(march.outputs[i]))
        march.gauge_peaks[g] = peak
    for g in range(len(march.groups)):
        first, end = march.groups[g, 0], march.groups[g, 1]
        moved = far = 0.0
        for node in range(first, end):
            change = system.q[node] - march.q_initial[node]
            moved += dot(change, change) + change[3] * change[3]
            far += dot(system.q[node], system.q[node])
        # A quaternion changes by half the angle.
        moved = (1 + march.groups[g, 2]) * math.sqrt(moved / (end - first))
        march.extents[g] = extent = max(march.extents[g], moved)
        size = march.sizes[g]
        allowed = march.tolerance * min(size, max(extent, _LEAST_MOTION * size))
        allowed = max(allowed, _ROUNDING * math.sqrt(far / (end - first)))
        for node in range(first, end):
            system.precision[node] = 1.0 / (allowed * allowed)


@routine
def group_norm(system: System, march: March, change: Vecs) -> float:
    """The largest root mean square of any group, in allowed errors. NaN counts as infinite."""
    worst = 0.0
    for g in range(len(march.groups)):
        first, end = march.groups[g, 0], march.groups[g, 1]
        squares = change[first] * change[first]
        for node in range(first + 1, end):
            squares += change[node] * change[node]
        mean = (squares[0] + squares[1] + squares[2]) * system.precision[first] / (end - first)
        if not mean <= worst:
            worst = mean if mean > worst else math.inf
    return math.sqrt(worst)


@routine
def prepare(system: System, march: March, reach: float) -> int:
    """Store a frame if one is due, or else find how far the next step may go: then STEP."""
    if march.frame == len(march.targets):
        return ARRIVED
    target, system.step = march.targets[march.frame], 0.0
    if system.time >= target:
        system.linearize = False
        if not (assemble(system) and measure(system)):
            return FAILED
        _store_frame(system, march)
        return AGAIN
    if march.budget <= 0:
        return PAUSED
    march.budget -= 1

    system.reach, system.stop, system.resume = reach, target, target
    status = run(system, system.bounds)
    if status != OK:
        return status
    gap = system.stop - system.time
    if gap > _SLIVER * min(system.reach, march.proposal):
        return STEP
    for i in range(len(march.moving)):
        node = march.moving[i]
        shift, rotates = gap * system.v[node], i >= len(march.moving) - len(system.rotations)
        system.q[node] = turned(system.q[node], shift) if rotates else system.q[node] + shift
        system.v[node] += gap * system.a[node]
    system.time, march.unsettled = system.resume, True
    return AGAIN


@routine
def arrive(system: System, march: March, at_stop: bool) -> int:
    """Accept a step."""
    track(system, march)
    status = run(system, system.commits)
    if at_stop and system.resume > system.stop:
        system.time, march.unsettled = system.resume, True
    return AGAIN if status == OK else status


@inline
def is_outrun(march: March, work: float, seconds: float) -> bool:
    """Note the work that these seconds of the run took. True once the rival is clearly cheaper."""
    # What a quiet spell saves may pay for a burst, but not for a storm.
    march.debt = max(-10 * march.credit, march.debt + work - march.rival * seconds)
    march.stint += seconds
    march.whole_time += seconds
    march.explicit_time += seconds * march.explicit
    return 0.0 < march.credit < march.debt


@routine
def copy(system: System, source: Vecs, target: Vecs) -> None:
    _copy(halves(system.crew, len(source)), source, target)


@shared
def _copy(first: int, end: int, source: Vecs, target: Vecs) -> None:
    for node in range(first, end):
        target[node] = source[node]


@inline
def _store_frame(system: System, march: March) -> None:
    """Copy the state, which must be assembled and measured, into the next frame."""
    nodes, values = march.frame_nodes[march.frame], march.frame_values[march.frame]
    count, outputs = len(system.q), len(march.outputs)
    for node in range(count):
        nodes[node] = system.q[node]
        nodes[count + node] = system.v[node]
        nodes[2 * count + node] = system.force[node]
    for i in range(3):
        nodes[3 * count + i] = system.reference[i]
    for i in range(outputs):
        values[i] = march.outputs[i]
        march.peaks[i] = max(march.peaks[i], march.outputs[i])
    values[outputs], values[outputs + 1] = system.kinetic, system.potential
    values[outputs + 2] = system.work
    march.frame += 1
