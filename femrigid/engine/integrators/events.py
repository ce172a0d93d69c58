"""Find the zeros of event functions, by regula falsi on the length of the step.

A step that ends too far past a zero is tried again, up to the time at which the function should
be in the middle of its band, from 0 to 1. Python then calls the handler.
"""

import math

import numpy as np

from femrigid._numba.jit import inline
from femrigid._numba.structs import Compiled, Floats, Struct, call
from femrigid.engine.assembly import run
from femrigid.engine.system import AFTER, BEFORE, END, OK, WITHIN, System

# The error of a step that has passed an event: it is rejected, but was not too long.
OVERSHOT = 1.001
_MET = 2


class Locator(Struct):
    kernel: int  # the address of `_locate`, which a model without events need not compile
    # By event function.
    start_values: Floats  # at the start of the step
    aims: Floats  # s: where a rejected step put the zero
    misses: Floats  # the value at the end of that step

    @classmethod
    def of(cls, system: System) -> "Locator":
        count = len(system.event_values)
        locator = cls(kernel=_locate.address if len(system.events) else 0)
        locator.start_values, locator.aims = np.full((2, count), -np.inf)
        locator.misses = np.full(count, np.inf)
        return locator


@inline
def meets_event(system: System, locator: Locator, moment: int) -> bool:
    """BEFORE or AFTER a step: whether one is due. WITHIN it or at its END: whether it overshot."""
    if not locator.kernel:
        return False
    system.moment = moment
    return call(locator.kernel, system, locator) == _MET


@Compiled
def _locate(system: System, locator: Locator) -> int:
    # An accepted step has better constraint forces than its last stage, so look again after it.
    run(system, system.events)
    met = False
    for i in range(len(system.event_values)):
        if not system.armed[i]:
            continue
        if system.moment == WITHIN or system.moment == END:
            met |= _overshot(system, locator, i)
            continue
        if system.moment == AFTER:
            locator.misses[i] = math.inf
        locator.start_values[i] = system.event_values[i]
        if system.event_values[i] > 0.0:
            met, locator.aims[i] = True, -math.inf
        ahead = locator.aims[i] - system.time
        if (
            system.moment == BEFORE
            and 0.0 < ahead < system.reach
            and system.time + ahead < system.stop
        ):
            system.stop = system.resume = system.time + ahead
    return _MET if met else OK


@inline
def _overshot(system: System, locator: Locator, i: int) -> bool:
    value, first, step = system.event_values[i], locator.start_values[i], system.step
    # A function may jump over its band, or get noisier as the step gets shorter.
    least = 1e-4 if value >= locator.misses[i] else 1e-9 * (1.0 + abs(system.time))
    if not value > 1.0 or step < least or (system.moment == END and system.error > 1.0):
        return False
    fraction = min(0.9, max(0.01, (0.5 - first) / (value - first)))
    locator.aims[i], locator.misses[i] = system.time - (1.0 - fraction) * step, value
    return True
