"""Step control for impacts.

The error estimate looks at positions, and an impact is over within a distance that it cannot see.
A step that is too long for it gives a rebound by chance, and may add energy. So each step in which
a point has touched is held against the contact law.
"""

from femrigid._numba.jit import inline
from femrigid.engine.system import System

# A step may press a stiffening spring in by this many stages. The force alone does not see to that:
# a step can end deep inside, but on the way out, where the damper cancels the spring.
PRESS = 2.5
# Fractions of the speed of impact: the most rebound that a step may give where there should be
# none, and the most that it may change the speed where there is restitution.
_REBOUND, _CHANGE = 0.02, 0.02
_RESOLUTION = 0.1  # of a stage: the largest error allowed while a point touches


@inline
def impact_error(damping: float, least: float, before: float, after: float, impact: float) -> float:
    """The error of a step, for `System.error`. `damping` and `least` are those of the `Penalty`.

    The closing speeds are in m/s: at the two ends of the step, and the highest since the touch.
    """
    if least > 0.0:
        # The less an impact loses, the less error it can hide.
        return (abs(after - before) / max(_CHANGE * (1.1 - least) * impact, 0.25 / damping)) ** 3
    # The law stops pushing once the two part at 1 / damping.
    excess = (min(before, 0.0) - after) / max(_REBOUND * impact, 2.0 / damping)
    return excess**3 if excess > 1.0 else 0.0


@inline
def press_error(sunk: float, stage_depth: float) -> float:
    excess = sunk / (PRESS * stage_depth)
    return max(1.5, excess) ** 3 if excess > 1.0 else 0.0


@inline
def tighten(system: System, node: int, stage_depth: float) -> None:
    """Until the end of this step, let no tolerance allow errors as large as a stage."""
    if system.step > 0.0:
        system.precision[node] = max(system.precision[node], (_RESOLUTION * stage_depth) ** -2)
