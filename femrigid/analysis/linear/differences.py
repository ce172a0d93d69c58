"""Central differences whose step finds itself.

A taut line is smooth only within its own stretch, and a joint that sticks within 50 µm. So the step
shrinks until two in a row agree, for each entry of the function by itself.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

_SHRINK, _AGREEMENT, _FAIR = 16.0, 1e-7, 1e-3
_ROUNDING = 8 * np.finfo(float).eps


class Slope(NamedTuple):
    value: np.ndarray
    error: np.ndarray
    corner: np.ndarray  # half of the jump in the slope, if the function has a corner there


def slope(
    change: Callable[[float], np.ndarray], longest: float, shortest: float, magnitude: Any
) -> Slope:
    """The derivative at 0 of a function whose `change` from there is given.

    `magnitude` is that of the numbers that are rounded in it.
    """

    def differences(step: float) -> tuple[np.ndarray, np.ndarray]:
        ahead, behind = change(step), change(-step)
        return (ahead - behind) / (2 * step), abs(ahead + behind) / (2 * step)

    step, (central, gap) = longest, differences(longest)
    best = Slope(np.zeros_like(central), np.full(central.shape, np.inf), np.zeros_like(central))
    open_ = np.ones(central.shape, bool)
    while step > shortest and open_.any():
        step /= _SHRINK
        (finer, finer_gap), noise = differences(step), _ROUNDING * magnitude / step
        miss = abs(central - finer)
        # Once a smooth entry's steps agree less than before, rounding has taken over.
        is_good = np.maximum(best.error, best.corner) < _FAIR * abs(best.value)
        open_ &= ~(is_good & (miss > best.error))
        better = open_ & (miss + noise < best.error)
        # Where it is smooth, the two sides come together as the step shrinks.
        corner = finer_gap * (finer_gap > gap / 4 + noise)
        for kept, new in zip(best, (central, miss + noise, corner), strict=True):
            kept[better] = new[better]
        open_ &= ~(miss <= _AGREEMENT * abs(central) + noise)
        central, gap = finer, finer_gap
    return best
