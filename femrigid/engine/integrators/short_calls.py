"""Go on by a short time in one compiled call, for a controller that comes back often."""

import math

from femrigid._numba.jit import inline
from femrigid._numba.simd import dot, zero
from femrigid._numba.structs import Compiled, Floats, IntRows, Struct, call
from femrigid.engine.assembly import run
from femrigid.engine.integrators.step_control import ARRIVED, ONLY_RATES, StepControl
from femrigid.engine.system import FAILED, OK, System

FIRST_STEP = 1e-3  # of the time to the first frame
FEW_FRAMES = 8  # the most in a short call
NEAR = 1e-6  # of the time between frames: one that is so near the end of a call is at its end

# What a kernel that takes in inputs returns, besides OK, and FAILED for one that is not finite.
RATE_JUMPS, VALUE_JUMPS = OK + 1, OK + 2
# Why `advance` returned, besides the reasons of a stepping loop. After the first two, nothing has
# changed. After the others, it has arrived.
NO_ROOM, DECLINED, NOT_FINITE, LOOK = -1, -2, -3, -4


class Calls(Struct):
    """Frames go into the stepper's buffer, after those that are there."""

    control: StepControl
    loop: int  # the addresses of the stepping loop, and of what it works with
    work: int
    feeds: IntRows  # the kernels that take in inputs, for the time up to `System.stop`
    span: Floats  # (1,): of this call, in s
    longest: float
    carry: float  # s: what rounding has left out of the calls so far
    origin: float  # the time of the run's first frame
    interval: float  # between frames; 0 for one at the end of each call
    earlier: int  # frames before those in the buffer
    room: int  # for frames in it
    kept: int  # of those that are planned. The one at the end of a call may be only for its state
    last: Floats  # (2,): the row of the present frame, and its time
    budget: int
    calls_left: int  # until LOOK


@Compiled
def advance(system: System, calls: Calls) -> int:
    control, now, span = calls.control, system.time, calls.span[0]
    # A compensated sum, so that many small calls still land on round times.
    end, first, count = now + (span + calls.carry), calls.earlier + control.frame, 1.0
    if calls.interval:
        count = ((end - calls.origin) / calls.interval + NEAR) // 1.0 + 1.0 - first
    if not (0.0 < span < calls.longest and end > now and count < FEW_FRAMES):
        return DECLINED
    if control.frame + count >= calls.room:
        return NO_ROOM
    system.stop = end
    change = run(system, calls.feeds)
    if change == FAILED:
        return DECLINED
    if change == VALUE_JUMPS:
        control.uninitialized = True
    elif change == RATE_JUMPS and not control.uninitialized:
        control.uninitialized = ONLY_RATES

    row, calls.kept = control.frame, control.frame + int(count)
    for k in range(int(count) if calls.interval else 0):
        control.targets[row] = calls.origin + (first + k) * calls.interval
        row += control.targets[row] < end - NEAR * calls.interval
    control.targets[row], control.due, control.budget = end, row + 1, calls.budget
    calls.carry = span + calls.carry - (end - now)
    # What an input will be after this call is not known.
    control.end = end if len(calls.feeds) else math.inf
    if control.proposal == 0.0:
        control.proposal = FIRST_STEP * (control.targets[control.frame] - now)
    before, status = control.frame, call(calls.loop, system, calls.work)
    if control.frame > before:
        calls.last[0], calls.last[1] = control.frame - 1, control.targets[control.frame - 1]
    if status != ARRIVED:
        return status
    if row == calls.kept:
        # The next frame takes its place, and its peaks.
        control.frame, outputs = row, len(control.outputs)
        for i in range(outputs):
            control.interval_peaks[i] = control.frame_peaks[row, i]
            control.peak_times[i] = control.frame_peaks[row, outputs + i]
    calls.calls_left -= 1
    if not _is_finite(control, row):
        return NOT_FINITE
    return ARRIVED if calls.calls_left > 0 else LOOK


@inline
def _is_finite(control: StepControl, row: int) -> bool:
    vectors, total = control.frame_nodes[row], zero()
    for i in range(len(vectors)):
        total += 0.0 * vectors[i]
    return dot(total, total) + total[3] == 0.0
