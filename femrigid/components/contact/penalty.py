"""The penalty law of a contact, from the model alone."""

import math
from typing import Any, NamedTuple

import numpy as np

from femrigid import _checks as checks
from femrigid.components.base import Field
from femrigid.components.context import BuildContext
from femrigid.generated.penalty_forces import MOST_DAMPING

# Fractions of the thickness: how far a primitive's own weight presses it in, and the depth of each
# of the spring's five stages.
_SINK, _STAGE_DEPTH = 0.005, 0.0175
_LEAST_RATIO = 30.0
_HARDEST_LOAD = 100.0  # times the model's weight: the last stage carries at least this


class Penalty(NamedTuple):
    """The parameters of `laws.contact_force`."""

    stiffness: float
    damping: float
    stage_depth: float
    ratio: float
    least: float
    most: float


def pull(context: BuildContext) -> float:
    """The acceleration that default stiffnesses are made for, in m/s²: the Earth's at least."""
    gravity = context.model.gravity
    return max(9.81, 0.0 if isinstance(gravity, Field) else float(np.linalg.norm(gravity)))


def penalty(
    context: BuildContext, mass: float, thickness: float, restitution: float = 0.0
) -> Penalty:
    """For a primitive of this mass in kg, whose overlap must stay under a tenth of `thickness`,
    m."""
    whole = context.total_mass
    sink, stage_depth = _SINK * thickness, _STAGE_DEPTH * thickness
    ratio = (_HARDEST_LOAD * whole / mass * sink / stage_depth) ** (1 / 4)
    # Damping is critical under the primitive's own weight.
    damping = 2 / math.sqrt(pull(context) * sink)
    most = 1 / max(restitution, 1 / (1 + MOST_DAMPING))
    stiffness, ratio = mass * pull(context) / sink, max(_LEAST_RATIO, ratio)
    return Penalty(stiffness, damping, stage_depth, ratio, restitution**2 * most, most)


def zero_to_one(value: Any, what: str) -> float:
    if not 0 <= checks.number(value, what) <= 1:
        raise checks.refuse(what, value, "Give a number from 0, for no bounce, to 1.")
    return float(value)
