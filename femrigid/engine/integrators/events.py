"""Find the zeros of event functions, by regula falsi on the length of the step.

A step that ends too far past a zero is tried again, up to the time at which the function should
be in the middle of its band, from 0 to 1. Python then calls the handler.
"""

import math

from femrigid._numba.jit import inline, routine
from femrigid._numba.structs import Floats, Struct
from femrigid.engine.assembly import run
from femrigid.engine.system import System

# The error of a step that has passed an event: it is rejected, but was not too long.
OVERSHOT = 1.001


class Locator(Struct):
    """By event function."""

    start_values: Floats  # at the start of the step
    aims: Floats  # s: where a rejected step put the zero
    misses: Floats  # the value at the end of that step


@routine
def begin_step(system: System, locator: Locator) -> bool:
    """True if an event is due now. Otherwise, stop the next step where one is expected."""
    system.interior = False
    run(system, system.events)
    for i in range(len(system.event_values)):
        locator.start_values[i], ahead = system.event_values[i], locator.aims[i] - system.time
        if 0.0 < ahead < system.reach and system.time + ahead < system.stop:
            system.stop = system.resume = system.time + ahead
    return _is_due(system, locator)


@inline
def _is_due(system: System, locator: Locator) -> bool:
    due = False
    for i in range(len(system.event_values)):
        if system.event_values[i] > 0.0 and system.armed[i]:
            due, locator.aims[i] = True, -math.inf
    return due


@routine
def overshoots(system: System, locator: Locator, start: float, interior: bool) -> bool:
    """Whether the step from `start` has gone too far past an event, by now."""
    system.interior, step, found = interior, system.time - start, False
    run(system, system.events)
    for i in range(len(system.event_values) if interior or system.error <= 1.0 else 0):
        value, first = system.event_values[i], locator.start_values[i]
        # A function may jump over its band, or get noisier as the step gets shorter.
        least = 1e-4 if value >= locator.misses[i] else 1e-9 * (1.0 + abs(system.time))
        if value > 1.0 and system.armed[i] and step >= least:
            locator.aims[i] = start + step * min(0.9, max(0.01, (0.5 - first) / (value - first)))
            locator.misses[i], found = value, True
    return found


@routine
def end_step(system: System, locator: Locator) -> bool:
    """True if an event is due. The accepted step has better constraint forces than its stages."""
    for i in range(len(locator.misses)):
        locator.misses[i] = math.inf
    run(system, system.events)
    return _is_due(system, locator)
