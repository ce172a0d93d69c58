"""The elements of a winch, and its event function. `events` has the handler."""

import math
from dataclasses import replace

from femrigid._numba.jit import inline, routine
from femrigid._numba.simd import dot, norm
from femrigid._numba.structs import Compiled
from femrigid.components.winch.drum import (
    BLOCKED,
    DRIVEN,
    LOOSE,
    OUTPUTS,
    PULLED,
    STOPPED,
    Drum,
    Feed,
    balance,
    feed_root,
    gather_tensions,
    is_free,
    is_plain,
    jumps,
    look_again,
    paid_out,
    passed_on,
    quadrature,
    set_tension,
    turn,
    whole_length,
)
from femrigid.engine.system import BEFORE, END, OK, REBUILD, WITHIN, Element, System
from femrigid.generated import root_link, root_segment

# Events. JUMP is one in the speed that drives the drum, JERK one in the velocity of a chain.
NOTHING, JUMP, STOP, START, SLIP, STICK, LOOSEN, TIGHTEN, BLOCK, JERK = range(10)
# The root splits and merges at these fractions of a segment.
LONGEST, SHORTEST = 1.5, 0.4

# How closely a step lands on an event: fractions of the capacity, the tension and the top speed.
_LENGTH_BAND, _FORCE_BAND, _SPEED_BAND = 1e-7, 2e-3, 1e-3


@routine
def _margin(system: System, drum: Drum) -> float:
    """How far the nearest event is past, in widths of its band. It is left in `event`."""
    node = drum.nodes[0, 0]
    length, speed, paid = system.q[node][0], system.v[node][0], paid_out(system, drum)
    asked = 0.0 if drum.speed_row < 0 or drum.at_rest else system.signals[drum.speed_row][0]
    # The floors of the bands lie far below a segment a second, and the force that gives it that.
    slow = _SPEED_BAND * max(drum.fastest, abs(asked)) + 1e-9 * drum.rest
    weak, near = drum.density * drum.rest * slow, _LENGTH_BAND * drum.capacity
    tension, excess = set_tension(system, drum), -1e300
    if tension < math.inf and not (drum.slack or (drum.at_rest and drum.speed_row >= 0)):
        excess = (drum.pull - tension) / (_FORCE_BAND * tension + weak)

    if drum.mode != STOPPED:
        # A speed that ends just at the end of the cable is no overrun.
        margin, drum.event = max(paid - drum.capacity, drum.least - paid) / near - 1.0, STOP
    elif drum.speed_row < 0:
        margin, drum.event = -1.0 if drum.slack else -drum.side * excess, START
    elif drum.side > 0:
        margin, drum.event = min(-asked / slow - 1e-6, -excess), START
    else:
        margin, drum.event = max(asked / slow - 1e-6, excess), START

    if drum.mode == DRIVEN:
        margin = _sooner(drum, margin, excess, SLIP)
    if drum.mode == PULLED and drum.speed_row >= 0:
        margin = _sooner(drum, margin, (asked - speed) / slow - 0.01, STICK)
    pulls = drum.pull / (_FORCE_BAND * drum.strongest + weak)
    if drum.slack:
        margin = _sooner(drum, margin, (length - paid) / near - 1.0, TIGHTEN)
    if drum.slack == LOOSE:
        margin = _sooner(drum, margin, (drum.least - length) / near - 1.0, BLOCK)
    elif drum.slack == BLOCKED:
        margin = _sooner(drum, margin, pulls - 1.0, LOOSEN)
    elif drum.rigid and drum.mode != PULLED and not drum.at_rest and length > drum.least + near:
        margin = _sooner(drum, margin, -pulls - 1.0, LOOSEN)
    return margin


@inline
def _sooner(drum: Drum, margin: float, other: float, event: int) -> float:
    if other > margin:
        drum.event = event
    return max(margin, other)


@routine
def _accept(system: System, drum: Drum) -> None:
    node = drum.nodes[0, 0]
    drum.since = drum.middle_time = system.time
    drum.length, drum.speed = system.q[node][0], system.v[node][0]
    drum.paid = drum.paid_now = paid_out(system, drum)
    if drum.speed_row >= 0:
        signal = system.signals[drum.speed_row]
        drum.asked, drum.asked_gain = signal[0], signal[1]
    drum.fastest, drum.first_power = max(drum.fastest, abs(drum.speed)), drum.power


@Compiled
def _bound(system: System, drum: Drum) -> int:
    before = drum.speed
    _accept(system, drum)
    cable, ratio = drum.length - whole_length(drum), system.signals[drum.ratio][0]
    if drum.absorbs_jumps and drum.speed != before:
        # The half of the root at the outlet takes the new speed at once.
        velocity = system.v[drum.line[drum.index]]
        chord = system.q[drum.line[drum.index + 1]] - system.q[drum.mount]
        change = chord * ((drum.speed - before) / cable)
        velocity += system.reference[1] - 0.5 * change
        drum.work += drum.density * cable / 2 * dot(velocity, change)

    # The static solver locates no events, so there the drum changes its mode between iterations.
    if not (drum.at_rest and _margin(system, drum) > 0.0):
        drum.event = NOTHING
    splits = min(1.0, ratio) * cable >= LONGEST * drum.rest
    merges = cable <= SHORTEST * drum.rest
    if drum.event or (splits and drum.index > 0) or (merges and drum.index < drum.last):
        drum.stale = True
        return REBUILD

    # Half of the root may go in one step, and a whole segment may come.
    travel = drum.rest if drum.speed > 0.0 else cable / 2
    longest = travel / (abs(drum.speed) + 1e-300)
    if longest < system.reach and system.time + longest < system.stop:
        system.stop = system.resume = system.time + longest
    return OK


@Compiled
def _check(system: System, drum: Drum) -> int:
    step, length = system.time - drum.since, system.q[drum.nodes[0, 0]][0]
    cable, before = length - whole_length(drum), drum.length - whole_length(drum)
    if cable < 0.3 * before or cable > before + 1.5 * drum.rest:
        system.error = max(system.error, 8.0)
    if drum.mode == DRIVEN and not is_plain(system, drum):
        middle = drum.since + step / 2
        halves = quadrature(drum, drum.since, middle) + quadrature(drum, middle, system.time)
        miss = abs(drum.paid + halves - drum.paid_now) / (1e-10 * drum.capacity)
        system.error = max(system.error, miss ** (3 / 7))
    return OK


@Compiled
def _event(system: System, drum: Drum) -> int:
    """Inside a step a chain's force is mostly noise, so only the ends count."""
    if system.moment == WITHIN:
        drum.events[0, 0] = -1.0
        return OK
    # After the end of a step, only the projection onto constraints changes the pull.
    if system.moment == END or (system.moment != BEFORE and len(system.multipliers)):
        look_again(system, drum)
    margin = _margin(system, drum)
    if system.moment == BEFORE:
        if margin <= 0.0:
            drum.event = NOTHING
        _find_jumps(system, drum)
    drum.events[0, 0] = 1.0 if drum.event == JUMP or drum.event == JERK else margin
    return OK


@inline
def _find_jumps(system: System, drum: Drum) -> None:
    """Those that have come between two steps."""
    if drum.mode == DRIVEN and not drum.slack and drum.event != STOP and jumps(system, drum):
        drum.event = JUMP
    if drum.has_velocities and not is_free(drum):
        far = drum.line[drum.index + 1]
        jerk = norm(system.v[far] - drum.velocities[far])
        jerk += norm(system.v[drum.mount] - drum.velocities[drum.mount])
        if jerk > 1e-6 * (norm(system.v[far]) + drum.rest):
            drum.event = JERK
    drum.has_velocities = False


@Compiled
def _commit(system: System, drum: Drum) -> int:
    """Integrate the power, by a parabola through a stage where the step had one."""
    if drum.rigid:
        look_again(system, drum)
        gather_tensions(system, drum)
    step, first, last = system.time - drum.since, drum.first_power, drum.power
    x = (drum.middle_time - drum.since) / step
    bulge = 0.0
    if 0.05 < x < 0.95:
        bulge = (drum.middle_power - first - x * (last - first)) / (6 * x * (1 - x))
    drum.work += step * ((first + last) / 2 + bulge)
    drum.strongest = max(drum.strongest, drum.pull)
    _accept(system, drum)
    for node in range(len(drum.velocities)):
        drum.velocities[node], drum.impulses[node] = system.v[node], system.impulses[node]
    drum.has_velocities = len(drum.velocities) > 0
    return OK


@Compiled
def _measure(system: System, drum: Drum) -> int:
    node, outputs = drum.nodes[0, 0], drum.outputs[0]
    length, paid = system.q[node][0], paid_out(system, drum)
    outputs[0], outputs[1] = min(drum.capacity, max(drum.least, paid)), system.v[node][0]
    if drum.slack:
        outputs[1] = system.signals[drum.speed_row][0] if drum.mode == DRIVEN else 0.0
    outputs[2], outputs[3], outputs[4] = passed_on(system, drum), drum.work, drum.index
    outputs[5] = (1.0 - system.signals[drum.ratio][0]) * (length - whole_length(drum))
    outputs[6] = max(0.0, paid - length)
    history = drum.history
    history[0], history[1], history[2], history[3] = system.time, drum.mode, drum.side, drum.slack
    history[4], history[5], history[6] = drum.warned, drum.fastest, drum.strongest
    history[7], history[8] = drum.offset, drum.offset_rate
    history[9], history[10] = drum.offset_since, 0.0 if drum.at_rest else drum.offset_time
    system.kinetic += drum.root.outputs[0, 3]
    system.work += drum.work
    return OK


DRUM = Element(
    "winch",
    load=balance,
    measure=_measure,
    drive=turn,
    bound=_bound,
    check=_check,
    commit=_commit,
    event=_event,
    outputs=len(OUTPUTS),
    events=1,
    batch=Drum,
    nonsmooth=True,
    loads_last=True,
)
RESTING_DRUM = replace(DRUM, check=None, nonsmooth=False)
FEED = Element("winch feed", load=feed_root, outputs=1, batch=Feed)
# Nodes: mount, outlet, the root's far end, the drum, and for a link a multiplier. Parameters: the
# length of the whole segments paid out, capacity, mass per length; then a tether's `axial_law`, or
# the diameter. Signals: the root's length over its cable's.
ROOT_SEGMENT = Element.generated(root_segment)
ROOT_LINK = Element.generated(root_link)
