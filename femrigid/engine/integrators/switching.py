"""Method switching: which method steps, and why.

What implicit steps will cost cannot be told beforehand, so "auto" starts with them and counts the
work. Once that outruns what explicit steps would take, those run for a while. Then implicit steps
are tried again, ever more seldom, so the trials stay a small fraction of the whole.
"""

import numpy as np

from femrigid.engine.assembled import AssembledSystem
from femrigid.engine.builder import MULTIPLIER
from femrigid.engine.integrators.explicit_setup import Fuse, cost
from femrigid.engine.integrators.newton import Stages
from femrigid.errors import ModelError

METHODS = "auto", "implicit", "explicit"

_TRIAL = 600  # Newton iterations that the implicit method may fall behind by
_RETRIAL = 300  # the same after explicit steps, when it need not get over the start
_FIRST_SPAN, _LONGER = 8, 6  # in trials


def choose(assembled: AssembledSystem, control: Stages, method: str, fuse: Fuse) -> str:
    """Set `control` up for a method. Returns why it will be the only one, or "" if it may not
    be."""
    if method == "implicit":
        return "it was asked for"
    refusal = _refusal(assembled)
    if method == "explicit":
        if refusal:
            raise ModelError(
                f"method is 'explicit', which cannot run {refusal}. Use method='auto'."
            )
        control.explicit = True
        return "it was asked for"
    if refusal:
        return f"the explicit method cannot run {refusal}"
    if control.fixed_step:
        return "the step is fixed, and this method is safe at any step"
    fusion = fuse(assembled)
    if not fusion.step < np.inf:
        return fusion.no_gain
    control.other_cost = cost(assembled, fusion) / (fusion.step * control.refinement)
    loads = sum(kind.cost_of(batch) for batch, (kind, _) in assembled.builder.batches.items())
    control.cost = 150.0 + 35.0 * np.count_nonzero(assembled.free) + loads
    control.switch_threshold, control.explicit_span = _TRIAL * control.cost, _FIRST_SPAN
    return ""


def _refusal(assembled: AssembledSystem) -> str:
    """What the explicit method cannot run, if anything."""
    if len(multipliers := np.flatnonzero(assembled.kinds == MULTIPLIER)):
        return f"the constraints of {assembled.owner(multipliers[0])}"
    for batch, (element, parts) in assembled.builder.batches.items():
        if reason := element.implicit_only(batch):
            return f"the {reason} of {parts[0].owner}"
    return ""


def switch(control: Stages) -> None:
    """Change to the other method, after a stepper returned SWITCH."""
    if control.explicit:
        control.other_cost, control.switch_threshold = (
            control.excess_cost / max(control.since_switch, 1e-300),
            _RETRIAL * control.cost,
        )
        control.explicit_span *= _LONGER
    else:
        control.other_cost, control.switch_threshold = (
            0.0,
            control.explicit_span * _TRIAL * control.cost,
        )
    control.explicit, control.uninitialized = not control.explicit, True
    control.excess_cost = control.since_switch = 0.0


def summary(control: Stages, reason: str) -> tuple[str, str]:
    """The method that covered most of the run, and why."""
    if reason:
        return METHODS[1 + control.explicit], reason
    if not (fraction := control.explicit_time / max(control.whole_time, 1e-300)):
        return "implicit", "it cost less than explicit steps would"
    method = "explicit" if fraction > 0.5 else "implicit"
    return method, f"it cost less over {max(fraction, 1 - fraction):.0%} of the run"
