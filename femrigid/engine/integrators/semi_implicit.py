"""Steps of the explicit method beyond its limit, while the loads in damped lines change smoothly.

A fused batch solves for its damping anyway, and its stiffest springs fit into the same system. That
is Newmark's method, with the least β that keeps the step safe. All else stays explicit. Such steps
no longer resolve the fastest waves, so they are under error control, which may take them back as
far as the limit.
"""

import math

from femrigid._numba.jit import inline
from femrigid.engine.integrators.step_control import StepControl
from femrigid.engine.system import System

_BEYOND = 1.001  # times the limit
_MOST_GROWTH = 2.0
_MOST_ERROR = 6.0  # a step aims at an error of 1/2, and is taken again from this one on
# At the limit, steps are mostly far shorter than the motion needs. Longer ones keep some of that.
_MOTION_MARGIN = 5.0


@inline
def position_weight(control: StepControl, step: float) -> float:
    """s²: β times the square of the step."""
    stable = control.stable
    return 0.25 * (step * step - stable * stable) if step > _BEYOND * stable else 0.0


@inline
def set_outer_limit(system: System, control: StepControl, square: float, fused: bool) -> None:
    """`square` is that of the highest angular frequency of all that is not fused."""
    control.outer_limit = 0.0
    if fused and control.semi_implicit and not system.nonsmooth:
        # With β at 1/4, the limit of what stays explicit is lower by √2.
        rates = 1 / system.semi_implicit_reach**2 + 2 * square / (1.8 * 1.8)
        control.outer_limit = control.refinement / math.sqrt(rates + 1e-300)


@inline
def longest_step(control: StepControl) -> float:
    return min(control.proposal, control.load_proposal, control.outer_limit)


@inline
def judge(system: System, control: StepControl, step: float, error: float) -> bool:
    """After a macro step whose motion has this error. True if it must be taken again, shorter."""
    if control.outer_limit <= control.limit:
        return False
    growth = 0.8 / max(system.load_error, _MOTION_MARGIN * error, 1e-6) ** (1 / 3)
    proposal = step * growth
    if growth > _MOST_GROWTH:
        # A step that a frame cut short says nothing against the longer one.
        proposal = max(control.load_proposal, step * _MOST_GROWTH)
    control.load_proposal = min(proposal, control.refinement * system.semi_implicit_reach)
    resolved = system.load_error < _MOST_ERROR and error < math.inf
    return step > _BEYOND * control.limit and not resolved
