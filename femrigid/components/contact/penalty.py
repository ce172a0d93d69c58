"""How stiff a contact is, from the model alone."""

import math
from typing import NamedTuple

import numpy as np

from femrigid.components.base import Field
from femrigid.components.context import Scene
from femrigid.components.lines.lines import Line

# Shares of the thickness: how far a piece's own weight presses it in, and the depth of each of the
# spring's five stages.
_SINK, _GIVE = 0.005, 0.0175
_LEAST_RATIO = 30.0
_HARDEST_LOAD = 100.0  # times the model's weight: the last stage carries at least this


class Spring(NamedTuple):
    """The parameters of `symbolic.touch.contact_force`."""

    stiffness: float
    damping: float
    give: float
    ratio: float


def pull(scene: Scene) -> float:
    """The acceleration that default stiffnesses are made for, in m/s²: the Earth's at least."""
    gravity = scene.model.gravity
    return max(9.81, 0.0 if isinstance(gravity, Field) else float(np.linalg.norm(gravity)))


def spring(scene: Scene, mass: float, thickness: float) -> Spring:
    """For a piece of this mass in kg, whose overlap must stay under a tenth of `thickness`, m."""
    whole = sum(getattr(item, "mass", 0.0) for item in scene.model) + sum(
        line.cable.mass_per_length * parts.rest * len(parts.rests)
        for line, parts in scene.all(Line)
    )
    sink, give = _SINK * thickness, _GIVE * thickness
    ratio = (_HARDEST_LOAD * whole / mass * sink / give) ** (1 / 4)
    # Damping is critical under the piece's own weight.
    damping = 2 / math.sqrt(pull(scene) * sink)
    return Spring(mass * pull(scene) / sink, damping, give, max(_LEAST_RATIO, ratio))
