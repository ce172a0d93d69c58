"""When one Newton iteration is enough for a stage, and when factors outlast their step.

The last stage of a step always takes a second iteration, with the oldest factors of the step. That
measures the rate of contraction, which says how large a first correction the inner stages of the
next step may make without one. It also checks those of its own step.
"""

from femrigid._numba.jit import inline, part
from femrigid.engine.integrators.newton import NEGLIGIBLE, Stages
from femrigid.engine.system import System

# In allowed errors: what a stage may leave in the motion, and in the loads that it reports.
_LEFT_IN_MOTION, _LEFT_IN_LOADS = 0.03, 0.1
_MARGIN = 5.0  # by this factor a step may turn out to have left more
_SLOW = 0.3  # a rate that says nothing of the error, as when a line has slackened


@part
def measure_contraction(system: System, stages: Stages) -> bool:
    """After the last stage. False if an inner one should have had a second iteration."""
    first, left = max(stages.first_size, 1e-2 * NEGLIGIBLE), stages.second_size / _LEFT_IN_MOTION
    trusted = 0.0
    if stages.second_size < _SLOW * first and not (system.loops or stages.fixed_step):
        trusted = first / max(left, _stale_loads(stages) / _LEFT_IN_LOADS, 1e-300)
    stages.trusted = 0.0 if system.nonsmooth and stages.roughness else trusted
    stages.keeps_factors = stages.trusted > 0.0 and left < 0.5
    return stages.unchecked <= _MARGIN * trusted


@inline
def _stale_loads(stages: Stages) -> float:
    """How far the monitored loads were off before the first correction, in allowed errors."""
    worst = 0.0
    for g in range(len(stages.monitors)):
        change, peak = 0.0, stages.monitor_peaks[g] + 1e-150
        for i in range(stages.monitors[g, 0], stages.monitors[g, 1], stages.monitors[g, 2]):
            change = max(change, abs(stages.outputs[i] - stages.first_outputs[i]))
            peak = max(peak, abs(stages.outputs[i]))
        worst = max(worst, change / peak)
    return worst / stages.load_tolerance
