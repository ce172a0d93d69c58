"""When one Newton iteration is enough for a stage, and when factors outlast their step.

The last stage of a step always takes a second iteration, with the oldest factors of the step. That
measures the rate of contraction, which says how large a first correction the inner stages of the
next step may make without one. It also checks those of its own step.
"""

import numpy as np

from femrigid._numba.jit import inline, part
from femrigid._numba.simd import Vec, zero
from femrigid.engine.integrators.newton import NEGLIGIBLE, Stages
from femrigid.engine.integrators.step_control import group_norm
from femrigid.engine.system import System

# In allowed errors: what a stage may leave in the loads that it reports, and in the motion. The
# latter adds up in the velocities, so it must be below the method's own error there.
_LEFT_IN_LOADS, _LEFT_IN_MOTION = 0.01, 1e-3
_MARGIN = 5.0  # by this factor a step may turn out to have left more
_SLOW = 0.3  # a rate that says nothing of the error, as when a line has slackened
_BETTER = 0.1  # the most of a constant guess's error that a useful prediction leaves


def predictor(times: np.ndarray) -> np.ndarray:
    """For each of five stages, a parabola through the accelerations of three others.

    The rows of later stages are still those of the step before.
    """
    weights = np.zeros((5, 5))
    for stage, others in enumerate([(1, 3, 0), (3, 0, 1), (0, 1, 2), (0, 1, 2)], 1):
        known = np.array([times[j] - (j >= stage) for j in others])
        weights[stage, others] = np.linalg.solve(np.vander(known).T, times[stage] ** np.r_[2, 1, 0])
    return weights


@inline
def begin_step(stages: Stages) -> None:
    stages.factored_weight *= stages.keeps_factors
    stages.unchecked, stages.largest, stages.keeps_factors = 0.0, 0.0, False


@inline
def distrust(stages: Stages) -> None:
    """After a failure, the step before says nothing of the next."""
    stages.trusted, stages.extrapolates = 0.0, False


@part
def measure_contraction(system: System, stages: Stages) -> bool:
    """After the last stage. False if an inner one should have had a second iteration."""
    first = max(stages.first_size, 1e-2 * NEGLIGIBLE)
    rate = stages.second_size / first + 1e-300
    stages.rate = min(1.0, max(rate, 0.5 * stages.rate))
    if not rate < _SLOW or system.loops or stages.fixed_step or not len(stages.predictor):
        distrust(stages)
        return stages.unchecked == 0.0
    # As for the tolerance on loads, the method's own error falls with the square of the step.
    left = _LEFT_IN_MOTION * min(1.0, 100 * stages.load_tolerance)
    by_loads = _LEFT_IN_LOADS * first / _stale_loads(stages)
    if system.nonsmooth and stages.roughness:
        distrust(stages)
    else:
        stages.trusted = min(left / stages.rate, by_loads)
        stages.keeps_factors = 1.5 * rate * stages.largest < left
        stiff = stages.roughness > 0 or len(system.multipliers) > 0 or by_loads < first
        stages.extrapolates = not stiff and _is_predictable(system, stages)
    return stages.unchecked <= _MARGIN * min(left / rate, by_loads)


@inline
def predicted(stages: Stages, stage: int, node: int) -> Vec:
    guess = zero()
    for j in range(len(stages.rates)):
        guess += stages.predictor[stage, j] * stages.accelerations[j, node]
    return guess


@inline
def _is_predictable(system: System, stages: Stages) -> bool:
    """Whether the last stage was."""
    for i in range(len(stages.moving)):
        node = stages.moving[i]
        stages.correction[node] = system.a[node] - predicted(stages, 4, node)
        stages.previous[node] = system.a[node] - stages.accelerations[3, node]
    miss = group_norm(system, stages, stages.correction, 1.0)
    return miss < _BETTER * group_norm(system, stages, stages.previous, 1.0)


@inline
def _stale_loads(stages: Stages) -> float:
    """How far the monitored loads were off before the first correction, in allowed errors."""
    worst = 1e-150
    for g in range(len(stages.monitors)):
        change, peak = 0.0, stages.monitor_peaks[g] + 1e-150
        for i in range(stages.monitors[g, 0], stages.monitors[g, 1], stages.monitors[g, 2]):
            change = max(change, abs(stages.outputs[i] - stages.first_outputs[i]))
            peak = max(peak, abs(stages.outputs[i]))
        worst = max(worst, change / peak)
    return worst / stages.load_tolerance
