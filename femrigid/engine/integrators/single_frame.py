"""Step to one more frame in one compiled call, for a controller that comes back often."""

import math

from femrigid._numba.jit import inline
from femrigid._numba.simd import dot, zero
from femrigid._numba.structs import Compiled, IntRows, Struct, call
from femrigid.engine.assembly import run
from femrigid.engine.integrators.step_control import ARRIVED, ONLY_RATES, StepControl
from femrigid.engine.system import FAILED, OK, System

FIRST_STEP = 1e-3  # of the time to the first frame

# What a kernel that takes in inputs returns, besides OK, and FAILED for one that is not finite.
RATE_JUMPS, VALUE_JUMPS = OK + 1, OK + 2
# Why `reach` returned, besides the reasons of a stepping loop.
BAD_INPUT, NOT_FINITE = -1, -2


class Request(Struct):
    """The frame goes into the stepper's buffer, after those that are there."""

    control: StepControl
    loop: int  # the addresses of the stepping loop, and of what it works with
    work: int
    feeds: IntRows  # the kernels that take in inputs, for the time up to `System.stop`
    budget: int
    time: float  # of the frame
    end: float  # of the controller's call
    fed: float  # the `end` for which inputs were last taken in
    passing: float  # 1 if the frame is not kept: the next then takes its place, and its peaks
    row: int  # of the last frame


@Compiled
def reach(system: System, request: Request) -> int:
    control = request.control
    if request.fed != request.end and len(request.feeds):
        system.stop = request.end
        change = run(system, request.feeds)
        if change == FAILED:
            return BAD_INPUT
        request.fed = request.end
        if change == VALUE_JUMPS:
            control.uninitialized = True
        elif change == RATE_JUMPS and not control.uninitialized:
            control.uninitialized = ONLY_RATES
    # What an input will be after this call is not known.
    control.end = request.end if len(request.feeds) else math.inf
    if control.proposal == 0.0:
        control.proposal = FIRST_STEP * (request.time - system.time)
    row = control.frame
    control.targets[row], control.due, control.budget = request.time, row + 1, request.budget
    status = call(request.loop, system, request.work)
    if status != ARRIVED:
        return status
    request.row = row
    if request.passing:
        control.frame, count = row, len(control.outputs)
        for i in range(count):
            control.interval_peaks[i] = control.frame_peaks[row, i]
            control.peak_times[i] = control.frame_peaks[row, count + i]
    return ARRIVED if _is_finite(control, row) else NOT_FINITE


@inline
def _is_finite(control: StepControl, row: int) -> bool:
    nodes, values, vectors, total = control.frame_nodes[row], control.frame_values[row], zero(), 0.0
    for i in range(len(nodes)):
        vectors += nodes[i]
    for i in range(len(values)):
        total += values[i]
    return math.isfinite(dot(vectors, vectors) + total)
