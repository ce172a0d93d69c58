"""What a time stepper keeps between steps, and the rules that every method shares."""

import math

from femrigid._numba.jit import inline, routine
from femrigid._numba.simd import dot
from femrigid._numba.structs import FloatRows, Floats, IntRows, Ints, Struct, VecRows, Vecs
from femrigid._numba.threads import halves, shared
from femrigid.engine.assembly import assemble, measure, run
from femrigid.engine.builder import ROTATION, STATES
from femrigid.engine.integrators.events import Locator, meets_event
from femrigid.engine.rigid import turned
from femrigid.engine.system import AFTER, BEFORE, FAILED, OK, System

DEFAULT_TOLERANCE = 1e-6

# Why a stepper returned, besides FAILED and REBUILD.
ARRIVED, PAUSED, STALLED, SWITCH, EVENT, HELD = 1, 3, 4, 5, 8, 9
# What its loop does next.
AGAIN, STEP = 6, 7
# As `uninitialized`: only a speed has jumped, so all is as stiff as it was.
ONLY_RATES = 2

# A gap of this fraction of a step is crossed without one: constraints lose all digits there.
_SLIVER = 1e-7

# Steps pass frames that are under this many steps apart. Beyond that, to land on one costs about
# what it does to interpolate it.
_CLOSE_FRAMES = 4.0
_FAR = 1e3  # steps: as good as no stop

# Motion smaller than this fraction of a component's size is not resolved relative to itself.
_LEAST_MOTION = 1e-3
# Below this fraction of a coordinate, an error would drown in rounding.
_ROUNDING = 1e-11


class StepControl(Struct):
    """A run's progress, its tolerances, and room for frames."""

    tolerance: float
    load_tolerance: float
    fixed_step: float  # 0 for error control
    proposal: float  # the next step
    uninitialized: int  # the accelerations must be worked out again first; perhaps `ONLY_RATES`
    budget: int  # steps left before a return to Python
    steps: int
    rejected: int
    iterations: int
    factorizations: int
    rebuilds: int

    # Of the explicit method.
    stable: float  # the longest safe step
    limit: float  # the same, times `refinement` and `safety`
    refinement: float  # below 1 for a tight tolerance
    safety: float  # falls below 1 while the steps add energy
    energy_drift: float  # J that they have added since it last fell
    energy_excess: float  # as in `System`
    reference_energy: float  # the most energy that what takes it has held
    strictness: float  # turns h² δa into an error
    semi_implicit: int  # whether steps may pass `limit`: see the module of that name
    outer_limit: float  # then the longest safe one
    load_proposal: float  # and the longest that resolves the fused batches' loads
    age: int  # macro steps since `stable` was worked out

    # Work is counted in nominal ns, so that method switching never depends on the system.
    other_cost: float  # what the other method would cost for each second of the run
    excess_cost: float  # how far this one has fallen behind it of late
    switch_threshold: float  # the excess cost at which to switch; 0 for never
    explicit_span: float  # of explicit steps, after the next switch
    explicit: int  # which is in use
    since_switch: float  # seconds of the run since the last switch
    explicit_time: float
    whole_time: float

    moving: Ints  # the free points, states and rotations, in that order
    uncontrolled: Ints  # nodes whose errors do not bound the step
    slender: Ints  # rotations whose errors do so only about their own x axis
    # A group is the nodes of one component, or its rotation: first node, end, and kind.
    groups: IntRows
    sizes: Floats  # the group's length, or 1 rad
    extents: Floats  # how far it has moved from `q_initial`
    q_initial: Vecs
    # A monitor is the loads of one component: first output, end, stride, its first node, end;
    # and whether they are undamped.
    monitors: IntRows
    monitor_peaks: Floats
    outputs: Floats  # of all batches
    stored: Floats  # those, and then the batches' histories
    locator: Locator
    peaks: Floats  # the largest of each output over all steps up to the last frame
    interval_peaks: Floats  # and over those since
    peak_times: Floats  # when each of the latter came
    correction: Vecs  # Newton's last one, or the last error estimate: it shows who is at fault

    targets: Floats  # the times of the frames to come
    due: int  # how many of them this call is to reach
    frame: int  # how many of them are stored
    frame_nodes: VecRows  # q, v and force of all nodes, then the reference
    # The same rows. After those come `stored`, kinetic energy, potential energy and work.
    frame_values: FloatRows
    frame_peaks: FloatRows  # `interval_peaks`, then `peak_times`

    # See `dense_output`.
    frame_interval: float  # if steps may pass frames; else infinite. 0 until that is decided
    end: float  # no step passes this time
    held: int  # whether a step is
    held_kernel: int  # the address of the present method's `store_passed`, once it is needed
    held_start: float
    held_end: float
    held_resume: float  # the time to go on from after it
    held_frame: float  # the time of the last frame in it, or its start
    held_nodes: VecRows
    held_outputs: Floats


@inline
def raise_peak(control: StepControl, output: int, value: float, time: float) -> None:
    peak, when = control.interval_peaks[output], control.peak_times[output]
    # Without a branch, a loop of these runs in SIMD lanes.
    control.interval_peaks[output] = value if value > peak else peak
    control.peak_times[output] = time if value > peak else when


@shared
def raise_peaks(first: int, end: int, control: StepControl, time: float) -> None:
    for i in range(first, end):
        raise_peak(control, i, control.outputs[i], time)


@routine
def track(system: System, control: StepControl) -> None:
    """After a step: update the peaks, and the error that each node is allowed."""
    raise_peaks(halves(system.worker, len(control.outputs)), control, system.time)
    for g in range(len(control.monitors)):
        peak = control.monitor_peaks[g]
        for i in range(control.monitors[g, 0], control.monitors[g, 1], control.monitors[g, 2]):
            peak = max(peak, abs(control.outputs[i]))
        control.monitor_peaks[g] = peak
    for g in range(len(control.groups)):
        first, end = control.groups[g, 0], control.groups[g, 1]
        moved = far = 0.0
        for node in range(first, end):
            change = system.q[node] - control.q_initial[node]
            moved += dot(change, change) + change[3] * change[3]
            far += dot(system.q[node], system.q[node])
        # A quaternion changes by half the angle.
        moved = (1 + (control.groups[g, 2] == ROTATION)) * math.sqrt(moved / (end - first))
        control.extents[g] = extent = max(control.extents[g], moved)
        size = control.sizes[g]
        allowed = control.tolerance * min(size, max(extent, _LEAST_MOTION * size))
        allowed = max(allowed, _ROUNDING * math.sqrt(far / (end - first)))
        for node in range(first, end):
            system.precision[node] = 1.0 / (allowed * allowed)


@routine
def group_norm(system: System, control: StepControl, change: Vecs, on_states: float) -> float:
    """The largest root mean square of any group, in allowed errors. NaN counts as infinite.

    The changes of first-order states are multiplied by `on_states`.
    """
    worst = 0.0
    for g in range(len(control.groups)):
        first, end = control.groups[g, 0], control.groups[g, 1]
        squares = change[first] * change[first]
        for node in range(first + 1, end):
            squares += change[node] * change[node]
        mean = (squares[0] + squares[1] + squares[2]) * system.precision[first] / (end - first)
        if control.groups[g, 2] == STATES:
            mean *= on_states * on_states
        if not mean <= worst:
            worst = mean if mean > worst else math.inf
    return math.sqrt(worst)


@inline
def passes_frames(control: StepControl, step: float) -> bool:
    return 0.0 < control.frame_interval < _CLOSE_FRAMES * step


@routine
def prepare(system: System, control: StepControl, reach: float, passing: bool) -> int:
    """Store a frame if one is due, or else find how far the next step may go: then STEP."""
    if control.frame == control.due:
        return ARRIVED
    target, system.step = control.targets[control.frame], 0.0
    if system.time >= target:
        system.linearize = False
        if not (assemble(system) and measure(system)):
            return FAILED
        store_frame(system, control)
        return AGAIN
    if control.budget <= 0:
        return PAUSED
    control.budget -= 1

    system.stop = system.resume = (
        min(control.end, system.time + _FAR * reach) if passing else target
    )
    system.reach = reach
    status = run(system, system.bounds)
    if passing and target <= system.stop and not passes_frames(control, system.reach):
        system.stop = system.resume = target
    if status and meets_event(system, control.locator, BEFORE):
        return EVENT
    if status != OK:
        return status
    gap = system.stop - system.time
    if gap > _SLIVER * min(system.reach, control.proposal):
        return STEP
    for i in range(len(control.moving)):
        node = control.moving[i]
        shift, rotates = gap * system.v[node], i >= len(control.moving) - len(system.rotations)
        system.q[node] = turned(system.q[node], shift) if rotates else system.q[node] + shift
        system.v[node] += gap * system.a[node]
    system.time, control.uninitialized = system.resume, True
    return AGAIN


@routine
def arrive(system: System, control: StepControl, at_stop: bool) -> int:
    """Accept a step."""
    track(system, control)
    status = run(system, system.commits)
    if at_stop and system.resume > system.stop:
        system.time, control.uninitialized = system.resume, True
    # At once, so that no frame shows a limit passed. After a jump the forces are out of date.
    if status and meets_event(system, control.locator, AFTER) and not control.uninitialized:
        system.step = 0.0
        return EVENT
    return AGAIN if status == OK else status


@inline
def should_switch(control: StepControl, work: float, seconds: float) -> bool:
    """Note the work that these seconds of the run took. True once the other method is clearly
    cheaper."""
    # Savings carry over up to a limit, so that they cover a short costly stretch only. It grows
    # with what a needless switch would cost.
    most_saved = 0.25 * control.explicit_span * control.switch_threshold
    excess = control.excess_cost + work - control.other_cost * seconds
    control.excess_cost = max(-most_saved, excess)
    control.since_switch += seconds
    control.whole_time += seconds
    control.explicit_time += seconds * control.explicit
    return 0.0 < control.switch_threshold < control.excess_cost


@routine
def copy(system: System, source: Vecs, target: Vecs) -> None:
    _copy(halves(system.worker, len(source)), source, target)


@shared
def _copy(first: int, end: int, source: Vecs, target: Vecs) -> None:
    for node in range(first, end):
        target[node] = source[node]


@routine
def store_frame(system: System, control: StepControl) -> None:
    """Copy the state, which must be assembled and measured, into the next frame."""
    nodes, values = control.frame_nodes[control.frame], control.frame_values[control.frame]
    count, outputs = len(system.q), len(control.stored)
    for node in range(count):
        nodes[node] = system.q[node]
        nodes[count + node] = system.v[node]
        nodes[2 * count + node] = system.force[node]
    for i in range(3):
        nodes[3 * count + i] = system.reference[i]
    first = 12 * (count + 1)
    for i in range(outputs):
        values[first + i] = control.stored[i]
    values[first + outputs], values[first + outputs + 1] = system.kinetic, system.potential
    values[first + outputs + 2] = system.work
    close_interval(control, system.time)
    control.frame += 1


@inline
def close_interval(control: StepControl, time: float) -> None:
    """Give the next frame the peaks since the one before, its own outputs included."""
    stored, count = control.frame_peaks[control.frame], len(control.outputs)
    for i in range(count):
        raise_peak(control, i, control.outputs[i], time)
        stored[i], stored[count + i] = control.interval_peaks[i], control.peak_times[i]
        control.peaks[i] = max(control.peaks[i], control.interval_peaks[i])
        control.interval_peaks[i] = -math.inf
