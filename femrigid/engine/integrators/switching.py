"""Which method steps, and why.

What implicit steps will cost cannot be told beforehand, so "auto" starts with them and counts the
work. Once that outruns what explicit steps would take, those run for a spell. Then implicit steps
are tried again, ever more seldom, so the trials stay a small share of the whole.
"""

import numpy as np

from femrigid.engine.assembled import Machine
from femrigid.engine.integrators.explicit_setup import cost
from femrigid.engine.integrators.newton import Stages
from femrigid.errors import ModelError

METHODS = "auto", "implicit", "explicit"

_TRIAL = 600  # Newton iterations that the implicit method may fall behind by
_FIRST_SPELL, _LONGER = 8, 6  # in trials


def choose(machine: Machine, march: Stages, method: str) -> str:
    """Set `march` up for a method. Returns why it will be the only one, or "" if it may not be."""
    if method == "implicit":
        return "it was asked for"
    fusion = machine.layout.fuse(machine)
    if method == "explicit":
        if fusion.refusal:
            raise ModelError(
                f"method is 'explicit', which cannot run {fusion.refusal}. Use method='auto'."
            )
        march.explicit = True
        return "it was asked for"
    if fusion.refusal:
        return f"the explicit method cannot run {fusion.refusal}"
    if march.fixed_step:
        return "the step is fixed, and this method is safe at any step"
    if not fusion.step < np.inf:
        return "the explicit method gains only where every tether has many segments"
    march.rival = cost(machine, fusion) / (fusion.step * march.refinement)
    loads = sum(fusion.costs[batch] for batch in machine.batches)
    march.cost = 150.0 + 35.0 * np.count_nonzero(machine.free) + loads
    march.credit, march.spell = _TRIAL * march.cost, _FIRST_SPELL
    return ""


def switch(march: Stages) -> None:
    """Change to the other method, after a stepper returned SWITCH."""
    if march.explicit:
        march.rival, march.credit = march.debt / max(march.stint, 1e-300), _TRIAL * march.cost
        march.spell *= _LONGER
    else:
        march.rival, march.credit = 0.0, march.spell * _TRIAL * march.cost
    march.explicit, march.unsettled = not march.explicit, True
    march.debt = march.stint = 0.0


def summary(march: Stages, reason: str) -> tuple[str, str]:
    """The method that covered most of the run, and why."""
    if reason:
        return METHODS[1 + march.explicit], reason
    if not (share := march.explicit_time / max(march.whole_time, 1e-300)):
        return "implicit", "it cost less than explicit steps would"
    method = "explicit" if share > 0.5 else "implicit"
    return method, f"it cost less over {max(share, 1 - share):.0%} of the run"
