"""Newton's method for one implicit stage, and the accelerations that a step starts from.

The unknown is each node's acceleration `a`. With the stage's weight w, the velocity is
base_velocity + w a, and the shift from the start of the step is base_shift + w velocity. So the
tangent is M + w C + w² K. For a first-order state the unknown is its rate, and the shift is
base_shift + w a.
"""

import math

from femrigid._numba.jit import inline, part, routine
from femrigid._numba.simd import dot, norm, zero
from femrigid._numba.structs import FloatRows, Floats, VecRows, Vecs
from femrigid._numba.threads import halves, shared
from femrigid.engine.assembly import assemble, decompose, update_dependents
from femrigid.engine.integrators.step_control import (
    DEFAULT_TOLERANCE,
    StepControl,
    copy,
    group_norm,
)
from femrigid.engine.linalg.block_lu import LEAST_REGULARIZATION, solve
from femrigid.engine.rigid import turn_rate, turned
from femrigid.engine.system import ACCELERATION, POSITION, VELOCITY, System

# A correction of this many allowed errors ends the iteration, if the forces balance too.
_CONVERGED = 0.1
# An error this far below the allowed one is never chased, whatever force goes with it.
NEGLIGIBLE = 1e-3
# An old tangent serves while each correction is at most this fraction of the one before.
_FAST_RATE = 0.03
_CONTRACTING = 0.1  # with friction, a stage ends on at most this fraction of the correction before
# A line that comes taut does so one segment in each iteration. A shorter step would cost more.
_PATIENCE = 100
_FULL_STEPS = 3  # before the line search starts: a stiff line overshoots once, and recovers
# With a nonsmooth element, full steps converge for longer. A stage that has not done so by then,
# or whose corrections are still this many allowed errors, is cheaper with a shorter step.
_FULL_STEPS_NONSMOOTH, _PATIENCE_NONSMOOTH, _ASTRAY = 8, 30, 100.0
# s. In a far shorter step, positions converge while a hard impact leaves the velocities wild.
_IMPACT_TIME = 2e-5


class Stages(StepControl):
    """The work arrays of the implicit method."""

    tableau: FloatRows  # Butcher's matrix, then rows of stage times and of two error weights
    tableaus: FloatRows  # one for smooth motion, above one for rough
    roughness: int  # steps left of the second
    rejections: float  # rejected steps of late
    crossing_step: float  # a long step from before them
    crossing: int  # the next step is that one
    base_shift: Vecs
    base_velocity: Vecs
    rates: VecRows  # of the shift, by stage
    accelerations: VecRows
    stage_outputs: FloatRows
    previous: Vecs  # the last correction that was applied
    factored_weight: float  # w of the factors in the matrix; 0 if there are none
    cost: float  # of an iteration
    has_history: int  # whether an element `needs_step_ends`
    # See `step_size`.
    waited: int  # steps since the last choice
    longest: float  # s: the longest step that all of those would allow
    # See `contraction`. The first five are sizes of corrections, in allowed errors.
    trusted: float  # an inner stage whose first is smaller needs no second
    unchecked: float  # the largest in this step that had no second
    largest: float  # the largest first one in this step
    first_size: float  # in the last stage, as are the next two
    second_size: float
    first_outputs: Floats  # before the first correction
    rate: float  # of contraction: the highest of late
    keeps_factors: int  # for the next step
    extrapolates: int  # whether its stages start from `predictor`
    predictor: FloatRows  # by stage: weights on `accelerations`


@routine
def place(system: System, stages: Stages, weight: float, rates: Vecs) -> None:
    """Set positions and velocities from the accelerations."""
    q, v, a = system.q, system.v, system.a
    _place_points(halves(system.worker, len(system.points)), system, stages, weight, rates)
    for i in range(len(system.states)):
        node = system.states[i]
        v[node] = rates[node] = a[node]
        q[node] = system.q_start[node] + (stages.base_shift[node] + weight * a[node])
    # A processor overlaps the work of several rotations only in short loops.
    for i in range(len(system.rotations)):
        node = system.rotations[i]
        v[node] = spin = stages.base_velocity[node] + weight * a[node]
        rates[node] = turn_rate(stages.base_shift[node] + weight * spin, spin)
    for i in range(len(system.rotations)):
        node = system.rotations[i]
        rates[node] = turn_rate(stages.base_shift[node] + weight * rates[node], v[node])
    for i in range(len(system.rotations)):
        node = system.rotations[i]
        q[node] = turned(system.q_start[node], stages.base_shift[node] + weight * rates[node])
    update_dependents(system)


@shared
def _place_points(
    first: int, end: int, system: System, stages: Stages, weight: float, rates: Vecs
) -> None:
    for i in range(first, end):
        node = system.points[i]
        system.v[node] = rates[node] = v = stages.base_velocity[node] + weight * system.a[node]
        system.q[node] = system.q_start[node] + (stages.base_shift[node] + weight * v)


@inline
def _weigh(system: System, weight: float) -> None:
    system.mass_weight, system.damping_weight = 1.0, weight
    system.stiffness_weight, system.state_weight = weight * weight, weight


@routine
def solve_stage(system: System, stages: Stages, weight: float, rates: Vecs) -> bool:
    """Iterate from the accelerations in place. False if they do not converge."""
    _weigh(system, weight)
    system.level, system.constraint_scale = POSITION, 1.0 / (weight * weight)
    last, push, fraction = math.inf, 0.0, 1.0
    place(system, stages, weight, rates)
    nonsmooth = system.nonsmooth != 0 and not stages.fixed_step
    full_steps = _FULL_STEPS_NONSMOOTH if nonsmooth else _FULL_STEPS
    scale = weight * weight
    if nonsmooth and stages.roughness:
        stages.factored_weight = 0.0
        # What a loose tolerance would leave in stiff contacts makes them chatter without end.
        scale *= max(1.0, stages.tolerance / DEFAULT_TOLERANCE)
    for iteration in range(_PATIENCE_NONSMOOTH if nonsmooth else _PATIENCE):
        system.linearize = fresh = abs(stages.factored_weight - weight) > 1e-6 * weight
        if not assemble(system):
            return False
        stages.iterations += 1
        back = _line_search(system, stages, push, fraction) if iteration > full_steps else 0.0
        if back:
            fraction *= 1.0 - back
            place(system, stages, weight, rates)
            continue

        gap = _regularize(system, stages, weight)
        _correct(system, stages, weight)
        size = scale * group_norm(system, stages, stages.correction, 1.0 / weight)
        if iteration == 1:
            stages.second_size = size
        if not fresh and size > 0.5 * last:
            stages.factored_weight = 0.0
            continue
        if size == math.inf or (nonsmooth and iteration > 1 and size > _ASTRAY):
            return False
        _add(system, stages.correction, 1.0)
        place(system, stages, weight, rates)

        system.settled = size < NEGLIGIBLE and len(system.multipliers) == 0
        if iteration == 0 and _needs_no_second(system, stages, size):
            return True
        converged = _is_converged(system, stages, weight, iteration, size, last, gap)
        if not _reuse_factors(converged, iteration, full_steps, size, last, gap):
            stages.factored_weight = 0.0
        # The first correction from old factors may be far too small, as when a line slackens.
        if converged and (fresh or iteration > 0):
            return True
        last = max(size, 1e-2 * NEGLIGIBLE)
        if iteration >= full_steps:
            push, fraction = _along(stages, stages.correction, system.force), 1.0
            copy(system, stages.correction, stages.previous)
    return False


@part
def _line_search(system: System, stages: Stages, push: float, fraction: float) -> float:
    """Where the force along the last correction has reversed, go back to its zero.

    `push` is that force before it, and `fraction` of it is applied. Returns the part taken back.
    """
    if not (fraction > 0.01 and push > 0.0):
        return 0.0
    reverse = _along(stages, stages.previous, system.force)
    if not reverse < -0.5 * push:
        return 0.0
    back = min(0.9, reverse / (reverse - push))
    _add(system, stages.previous, -back * fraction)
    return back


@part
def _regularize(system: System, stages: Stages, weight: float) -> float:
    """Returns the largest residual of a regularized constraint, in allowed errors.

    Off the constraints, redundant ones seem independent and would take huge forces. So their
    regularization grows with the gap (Wright's stabilised SQP).
    """
    worst = 0.0
    for i in range(len(system.regularized)):
        node = system.regularized[i, 0]
        worst = max(worst, dot(system.force[node], system.force[node]) * system.precision[node])
    gap = weight * weight * math.sqrt(worst)
    system.regularization = min(1e-3, max(LEAST_REGULARIZATION, stages.tolerance * gap))
    return gap


@part
def _needs_no_second(system: System, stages: Stages, size: float) -> bool:
    """Whether a stage may end with its first correction, which has this size."""
    stages.largest = max(stages.largest, size)
    if not system.inner_stage:
        stages.first_size, stages.second_size = size, math.inf
        for i in range(len(stages.outputs)):
            stages.first_outputs[i] = stages.outputs[i]
    elif size < stages.trusted and _balanced(system, stages, size):
        stages.unchecked = max(stages.unchecked, size)
        return True
    return False


@part
def _is_converged(
    system: System,
    stages: Stages,
    weight: float,
    iteration: int,
    size: float,
    last: float,
    gap: float,
) -> bool:
    """In allowed errors: the `size` of the correction, the `last` one, and the constraints' gap."""
    # Where friction sticks and slips, what a slow iteration leaves would grow from step to step.
    slow = size > _CONTRACTING * last and iteration <= _FULL_STEPS
    if slow and stages.has_history and not system.nonsmooth:
        return False
    if system.nonsmooth and size * _IMPACT_TIME > _CONVERGED * weight:
        return False
    # Near a singular position of a loop, a small gap stands for a far larger error. But there,
    # rounding may not allow it to be this small.
    strict = system.loops != 0 and iteration <= _FULL_STEPS
    close = size < 0.01 and gap <= NEGLIGIBLE if strict else size < _CONVERGED and gap <= 1.0
    return close and _balanced(system, stages, size)


@inline
def _reuse_factors(
    converged: bool, iteration: int, full_steps: int, size: float, last: float, gap: float
) -> bool:
    """Whether the next iteration, or the next stage, may do without a new tangent."""
    if converged:
        # After many iterations, something has slackened or touched: old factors would mislead.
        return iteration < _FULL_STEPS
    return iteration < full_steps and not (size > _FAST_RATE * last or size < 0.01 * gap)


@routine
def _correct(system: System, stages: Stages, weight: float) -> None:
    """Solve for the correction that the assembled force asks for."""
    if system.linearize:
        decompose(system)
        stages.factored_weight = weight
        stages.factorizations += 1
    _take_forces(halves(system.worker, len(system.matrix.order)), system, stages.correction)
    solve(system.matrix, stages.correction)


@shared
def _take_forces(first: int, end: int, system: System, x: Vecs) -> None:
    order = system.matrix.order
    for i in range(first, end):
        x[order[i]] = system.force[order[i]]


@routine
def _balanced(system: System, stages: Stages, size: float) -> bool:
    """Whether no monitored load could be off by its tolerance."""
    force = system.force
    # A loose tolerance must not leave a stiff line stretched: that would feed it energy.
    if size < NEGLIGIBLE * min(1.0, 1e-5 / stages.tolerance):
        return True
    for g in range(len(stages.monitors)):
        allowed = 0.3 * stages.load_tolerance * stages.monitor_peaks[g]
        for node in range(stages.monitors[g, 3], stages.monitors[g, 4]):
            # Only a free node has a correction; the force on any other is a reaction.
            if dot(force[node], force[node]) > allowed * allowed:  # noqa: SIM102
                if dot(stages.correction[node], stages.correction[node]) > 0.0:
                    return False
    return True


@routine
def initialize(system: System, stages: Stages, regularization: float) -> bool:
    """Put the velocities on the constraints, and find the accelerations and multipliers."""
    _weigh(system, 0.0)
    system.constraint_scale, system.regularization, system.linearize = 1.0, regularization, True
    if len(system.multipliers):
        if not _project(system, stages, VELOCITY):
            return False
        for i in range(len(stages.moving)):
            system.v[stages.moving[i]] += stages.correction[stages.moving[i]]
        for i in range(len(system.multipliers) if system.step == 0.0 else 0):
            node = system.multipliers[i]
            system.impulses[node] = max(system.impulses[node], norm(stages.correction[node]))
    if not _project(system, stages, ACCELERATION):
        return False
    _add(system, stages.correction, 1.0)
    if system.loops:
        # Starting from zero gives redundant constraints the least forces that do their job.
        system.regularization, system.linearize = LEAST_REGULARIZATION, True
        for i in range(len(system.multipliers)):
            system.a[system.multipliers[i]] = zero()
        if not _project(system, stages, ACCELERATION):
            return False
        for i in range(len(system.multipliers)):
            system.a[system.multipliers[i]] = stages.correction[system.multipliers[i]]
    for i in range(len(system.states)):
        system.v[system.states[i]] = system.a[system.states[i]]
    update_dependents(system)
    return assemble(system) != 0


@part
def _project(system: System, stages: Stages, level: int) -> bool:
    system.level = level
    update_dependents(system)
    if not assemble(system):
        return False
    for i in range(len(stages.moving) if level == VELOCITY else 0):
        system.force[stages.moving[i]] = zero()
    _correct(system, stages, 0.0)
    system.linearize = False
    return group_norm(system, stages, stages.correction, 1.0) < math.inf


@routine
def _add(system: System, correction: Vecs, fraction: float) -> None:
    _add_part(halves(system.worker, len(system.matrix.order)), system, correction, fraction)


@shared
def _add_part(first: int, end: int, system: System, correction: Vecs, fraction: float) -> None:
    order = system.matrix.order
    for i in range(first, end):
        system.a[order[i]] += fraction * correction[order[i]]


@routine
def _along(stages: Stages, direction: Vecs, force: Vecs) -> float:
    total = 0.0
    for i in range(len(stages.moving)):
        total += dot(direction[stages.moving[i]], force[stages.moving[i]])
    return total
