"""The length of the next implicit step.

The error of an oscillation passes through zero twice in each period. A step that followed it would
be rejected soon after, and would need new factors each time. So the step has a dead band, and
grows only as far as several steps in a row allow.
"""

from femrigid._numba.jit import inline
from femrigid.engine.integrators.newton import Stages

_WINDOW = 6  # steps
# Of the growth that an error allows: the dead band, and what is taken at once.
_LOWER, _UPPER, _AT_ONCE = 0.93, 1.15, 2.5


@inline
def _growth(error: float) -> float:
    return 0.9 / max(error, 1e-6) ** (1 / 3)


@inline
def after_rejection(stages: Stages, step: float, error: float) -> None:
    shorter = step * max(0.25, _growth(error))
    stages.proposal, stages.waited = max(stages.crossing_step * stages.crossing, shorter), 0


@inline
def after_acceptance(
    stages: Stages, step: float, error: float, most_growth: float, erratic: bool
) -> None:
    """An `erratic` error, as among many contacts, says nothing of the next and is not waited on."""
    allowed = step * _growth(error)
    if stages.fixed_step:
        stages.proposal = min(stages.fixed_step, 2.0 * stages.proposal)
    elif erratic and allowed < step:
        stages.proposal, stages.waited = allowed, 0
    elif allowed < _LOWER * step:
        stages.proposal, stages.waited = 0.97 * allowed, 0
    else:
        stages.longest = min(stages.longest, allowed) if stages.waited else allowed
        at_once = erratic or stages.longest > _AT_ONCE * step
        stages.waited = 0 if at_once else (stages.waited + 1) % _WINDOW
        if not stages.waited and stages.longest > _UPPER * step:
            # A step that a frame cut short says nothing against the longer one.
            stages.proposal = max(stages.proposal, min(stages.longest, most_growth * step))
