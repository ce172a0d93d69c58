"""A winch's drum: how much is paid out, what drives it, and when that must change.

The drum is a point whose x is the length paid out. It is held while a speed drives it or it stands
at an end of the cable, and free while a tension does. The kernels only find the events; the
component's `rewire` acts on them.
"""

import math
from dataclasses import replace

from femrigid._jit import inline, routine
from femrigid.elements.signals import Program
from femrigid.engine.structs import Compiled, Floats, Ints, Vecs, call
from femrigid.engine.system import OK, REWIRE, Batch, Element, System
from femrigid.engine.vectors import dot, mat, norm, vec, zero
from femrigid.generated import root_link, root_segment

# Modes.
DRIVEN, PULLED, STOPPED = 0, 1, 2
# A winch cannot push a chain. What the chain does not draw lies LOOSE at the winch, and counts as
# stowed: the drum is then free, under no tension, unless the chain has run all the way back in.
TAUT, LOOSE, BLOCKED = 0, 1, 2
# Events. JUMP is one in the speed that drives the drum, JERK one in the velocity of a chain.
NOTHING, JUMP, STOP, START, SLIP, GRIP, LOOSEN, TIGHTEN, BLOCK, JERK = range(10)
# The root splits and merges at these shares of a segment.
LONGEST, SHORTEST = 1.5, 0.4

# How closely a step lands on an event: shares of the capacity, the tension and the top speed.
_LENGTH_BAND, _FORCE_BAND, _SPEED_BAND = 1e-7, 2e-3, 1e-3
_GAUSS = math.sqrt(0.15)

OUTPUTS = "length", "speed", "tension", "work", "stowed", "shortfall", "loose"


class Drum(Batch):
    """Nodes: the drum. Outputs: the columns of `OUTPUTS`."""

    line: Ints  # all of its nodes
    mount: int
    rest: float  # m, of a whole segment
    density: float  # kg/m
    capacity: float
    least: float  # m: it reels in no further
    last: int  # the highest index that the root may have
    root: Batch
    root_load: int  # the address of its kernel
    rigid: int
    pieces: Batch  # the whole segments, from the far end; `count` of them are paid out
    tensions: Floats  # of all segments, from the start
    # Rows of `System.signals`; -1 for none.
    rests: int  # that of the first segment
    stowed: int
    ratio: int
    speed_row: int
    tension_row: int
    limit_row: int
    # The speed's own program, which integrates it, or else the tension's law.
    program: Program
    evaluate: int  # the address of the kernel that runs it, or 0
    clock: System  # to run it at other times
    at_rest: int
    absorbs_jumps: int  # nothing but the root feels a jump in speed

    index: int  # of the root
    mode: int
    side: int  # 1 if stopped with all paid out, -1 if reeled in
    noticed: int  # a bit for each side
    event: int
    slack: int
    # The last accepted instant.
    since: float
    length: float  # of the drum's node, as is `speed`
    speed: float
    paid: float  # m: that length and what lies loose
    asked: float  # the speed signal, and its rate
    asked_gain: float
    fastest: float
    strongest: float
    work: float
    first_power: float
    velocities: Vecs  # of all nodes, for a chain that may slip or is anchored
    has_velocities: int
    # The root's length over its cable's returns to 1 from this offset and rate.
    offset: float
    offset_rate: float
    offset_since: float
    offset_time: float

    # Of the step under way.
    paid_now: float
    loaded_at: float
    other_pull: float  # the part of `pull` that other elements give
    pull: float  # N on the outlet, along the root
    power: float
    middle_time: float
    middle_power: float
    first_margin: float
    aim: float  # a time at which a rejected step met an event
    missed_by: float  # the margin at the end of that step


class Feed(Batch):
    """One instance for each segment, whose output is its tension."""

    drum: Drum


@inline
def _whole(drum: Drum) -> float:
    return drum.pieces.count * drum.rest


@routine
def _quadrature(drum: Drum, start: float, end: float) -> float:
    """The integral of the speed, by Gauss's three points."""
    total = 0.0
    for i in range(-1, 2):
        drum.clock.time = start + (end - start) * (0.5 + i * _GAUSS)
        call(drum.evaluate, drum.clock, drum.program)
        total += (8 - 3 * abs(i)) * drum.clock.signals[0][0]
    return total * (end - start) / 18


@inline
def _is_plain(system: System, drum: Drum) -> bool:
    """Whether the ends of the step tell all about the speed in between."""
    step, speed = system.time - drum.since, system.signals[drum.speed_row]
    bend = step * (speed[1] - drum.asked_gain)
    miss = speed[0] - drum.asked - step * (speed[1] + drum.asked_gain) / 2
    return drum.evaluate == 0 or step * (1e-3 * abs(bend) + abs(miss)) <= 1e-11 * drum.rest


@inline
def _is_free(drum: Drum) -> bool:
    return drum.mode == PULLED or drum.slack == LOOSE


@inline
def _note_power(system: System, drum: Drum) -> None:
    node, own = drum.nodes[0, 0], drum.root.outputs[0]
    chord = system.q[drum.line[drum.index + 1]] - system.q[drum.mount]
    turnover = system.v[node][0] / (system.q[node][0] - _whole(drum))
    drum.pull = own[1] + drum.other_pull
    drum.power = own[2] - drum.pull * norm(chord) * turnover


@routine
def _look_again(system: System, drum: Drum) -> None:
    """Bring the pull and the power up to date: Newton's last correction has no `load` after it."""
    force, nodes, linearize = system.force, drum.root.nodes[0], system.linearize
    kept = force[nodes[0]], force[nodes[1]], force[nodes[2]], force[nodes[3]]
    last = force[nodes[len(nodes) - 1]]
    system.linearize = False
    call(drum.root_load, system, drum.root)
    system.linearize, force[nodes[len(nodes) - 1]] = linearize, last
    force[nodes[0]], force[nodes[1]], force[nodes[2]], force[nodes[3]] = kept
    _note_power(system, drum)


@Compiled
def _drive(system: System, drum: Drum) -> int:
    if system.step > 0.0 and drum.loaded_at > drum.since:
        # The nodes are still those of the stage before.
        _look_again(system, drum)
        drum.middle_time, drum.middle_power = drum.loaded_at, drum.power
    x = min(1.0, (system.time - drum.offset_since) / drum.offset_time)
    y, first, slope = 1.0 - x, drum.offset, 3 * drum.offset + drum.offset_rate * drum.offset_time
    line = first + slope * x
    system.signals[drum.ratio] = vec(
        1.0 + y * y * y * line,
        y * y * (y * slope - 3 * line) / drum.offset_time,
        6 * y * (line - y * slope) / (drum.offset_time * drum.offset_time),
    )
    if drum.mode == PULLED:
        return OK
    length, speed, gain = drum.paid, 0.0, 0.0
    if drum.mode == DRIVEN and not drum.at_rest:
        step, signal = system.time - drum.since, system.signals[drum.speed_row]
        speed, gain = signal[0], signal[1]
        if _is_plain(system, drum):
            length += step * ((drum.asked + speed) / 2 + step * (drum.asked_gain - gain) / 12)
        else:
            length += _quadrature(drum, drum.since, system.time)
        if system.step == 0.0 and _jumps(system, drum) and not drum.absorbs_jumps:
            speed = drum.speed  # until `rewire` has dealt out the impulse
    drum.paid_now = length
    if drum.slack == BLOCKED:
        length, speed, gain = drum.length, 0.0, 0.0
    if drum.slack != LOOSE:
        node = drum.nodes[0, 0]
        system.q[node], system.v[node] = vec(length, 0.0, 0.0), vec(speed, 0.0, 0.0)
        system.a[node] = vec(gain, 0.0, 0.0)
    return OK


@inline
def _jumps(system: System, drum: Drum) -> bool:
    return abs(system.signals[drum.speed_row][0] - drum.speed) > 1e-6 * drum.fastest + 1e-12


@inline
def _paid(system: System, drum: Drum) -> float:
    return drum.paid_now if drum.slack else system.q[drum.nodes[0, 0]][0]


@Compiled
def _feed(system: System, feed: Feed) -> int:
    """Before the line's other elements: tell them the root's length, and how its cable moves."""
    drum = feed.drum
    node, outlet = drum.nodes[0, 0], drum.line[drum.index]
    length, speed, gain = system.q[node][0], system.v[node][0], system.a[node][0]
    cable = length - _whole(drum)
    system.signals[drum.rests + drum.index] = vec(cable, speed, gain)
    system.signals[drum.stowed] = vec(drum.capacity - length, -speed, -gain)
    chord = system.q[drum.line[drum.index + 1]] - system.q[drum.mount]
    system.v[outlet] = system.v[drum.mount] + chord * (speed / cable)
    if drum.at_rest:
        # Statics softens a tether's segments, and the root goes along.
        if not drum.rigid:
            drum.root.parameters[0, 3] = drum.pieces.parameters[0, 2]
        # It also backs off from a force that is not finite: the root must not turn inside out.
        if cable < 0.3 * (drum.length - _whole(drum)):
            system.force[node] += vec(math.nan, 0.0, 0.0)
    if drum.evaluate and drum.speed_row < 0:
        drum.program.registers[1], drum.program.registers[2] = length, speed
        call(drum.evaluate, system, drum.program)
    return OK


@inline
def _limit(system: System, drum: Drum) -> float:
    return math.inf if drum.limit_row < 0 else max(0.0, system.signals[drum.limit_row][0])


@inline
def _set_tension(system: System, drum: Drum) -> float:
    """What a free drum holds."""
    if drum.tension_row < 0:
        return _limit(system, drum)
    tension = system.signals[drum.tension_row][0]
    # Written so that NaN comes through.
    return (
        0.0
        if tension < 0.0
        else _limit(system, drum)
        if tension > _limit(system, drum)
        else tension
    )


@inline
def _passed_on(system: System, drum: Drum) -> float:
    """The pull that the mount feels. A frame at a jump comes before the slip that it causes."""
    slips = drum.mode == DRIVEN and not drum.at_rest
    return min(drum.pull, _limit(system, drum)) if slips else drum.pull


@routine
def _gather_tensions(system: System, drum: Drum) -> None:
    """A chain's are gathered only between steps: within a very short one they are mostly noise."""
    pieces = drum.pieces
    drum.tensions[drum.index] = drum.root.outputs[0, 0]
    for i in range(pieces.count):
        tension = system.a[pieces.nodes[i, 2]][0] if drum.rigid else pieces.outputs[i, 0]
        drum.tensions[len(drum.tensions) - 1 - i] = tension


@Compiled
def _balance(system: System, drum: Drum) -> int:
    """After all other elements, so that the pull includes what they put on half of the root."""
    node, own = drum.nodes[0, 0], drum.root.outputs[0]
    chord = system.q[drum.line[drum.index + 1]] - system.q[drum.mount]
    pull = dot(system.force[drum.line[drum.index]], chord) / (norm(chord) + 1e-300)
    drum.other_pull, drum.loaded_at = pull - own[1], system.time
    _note_power(system, drum)

    if system.step == 0.0 or not drum.rigid:
        _gather_tensions(system, drum)

    if _is_free(drum):
        tension = 0.0 if drum.slack else _set_tension(system, drum)
        system.force[node] += vec(drum.other_pull - tension, 0.0, 0.0)
        if system.linearize and drum.evaluate and drum.tension_row >= 0 and not drum.slack:
            law = system.signals[drum.tension_row]
            slope = system.stiffness_weight * law[1] + system.damping_weight * law[2]
            slope = slope if law[0] == tension else 0.0
            system.matrix.blocks[drum.slots[0, 0]] += mat(vec(slope, 0.0, 0.0), zero(), zero())
    else:
        system.force[node] = zero()  # a reaction, but on no attachment
    if system.step == 0.0 and _passed_on(system, drum) < drum.pull:
        excess = drum.pull - _passed_on(system, drum)
        system.force[drum.line[drum.index]] -= chord * (excess / norm(chord))
    return OK


@routine
def _margin(system: System, drum: Drum) -> float:
    """How far the nearest event is past, in widths of its band. It is left in `event`."""
    node = drum.nodes[0, 0]
    length, speed, paid = system.q[node][0], system.v[node][0], _paid(system, drum)
    asked = 0.0 if drum.speed_row < 0 or drum.at_rest else system.signals[drum.speed_row][0]
    # The floors of the bands lie far below a segment a second, and the force that gives it that.
    slow = _SPEED_BAND * max(drum.fastest, abs(asked)) + 1e-9 * drum.rest
    weak, near = drum.density * drum.rest * slow, _LENGTH_BAND * drum.capacity
    tension, excess = _set_tension(system, drum), -1e300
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
        margin = _sooner(drum, margin, (asked - speed) / slow - 0.01, GRIP)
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
    drum.paid = drum.paid_now = _paid(system, drum)
    if drum.speed_row >= 0:
        signal = system.signals[drum.speed_row]
        drum.asked, drum.asked_gain = signal[0], signal[1]
    drum.fastest, drum.first_power = max(drum.fastest, abs(drum.speed)), drum.power


@Compiled
def _bound(system: System, drum: Drum) -> int:
    before = drum.speed
    _accept(system, drum)
    cable, ratio = drum.length - _whole(drum), system.signals[drum.ratio][0]
    if drum.absorbs_jumps and drum.speed != before:
        # The half of the root at the outlet takes the new speed at once.
        velocity = system.v[drum.line[drum.index]]
        chord = system.q[drum.line[drum.index + 1]] - system.q[drum.mount]
        change = chord * ((drum.speed - before) / cable)
        velocity += system.reference[1] - 0.5 * change
        drum.work += drum.density * cable / 2 * dot(velocity, change)

    drum.first_margin = _margin(system, drum)
    if drum.first_margin <= 0.0:
        drum.event = NOTHING
    driven = drum.mode == DRIVEN and not (drum.at_rest or drum.slack)
    if driven and drum.event != STOP and _jumps(system, drum):
        drum.event = JUMP
    if drum.has_velocities and not (drum.at_rest or _is_free(drum)):
        far = drum.line[drum.index + 1]
        jerk = norm(system.v[far] - drum.velocities[far])
        jerk += norm(system.v[drum.mount] - drum.velocities[drum.mount])
        if jerk > 1e-6 * (norm(system.v[far]) + drum.rest):
            drum.event = JERK
    drum.has_velocities = False
    splits = min(1.0, ratio) * cable >= LONGEST * drum.rest
    merges = cable <= SHORTEST * drum.rest
    if drum.event or (splits and drum.index > 0) or (merges and drum.index < drum.last):
        drum.stale = True
        return REWIRE

    # Half of the root may go in one step, and a whole segment may come.
    travel = drum.rest if drum.speed > 0.0 else cable / 2
    longest = travel / (abs(drum.speed) + 1e-300)
    if drum.aim > system.time:
        longest = min(longest, drum.aim - system.time)
    if longest < system.reach and system.time + longest < system.stop:
        system.stop = system.resume = system.time + longest
    return OK


@Compiled
def _check(system: System, drum: Drum) -> int:
    step, length = system.time - drum.since, system.q[drum.nodes[0, 0]][0]
    cable, before = length - _whole(drum), drum.length - _whole(drum)
    if cable < 0.3 * before or cable > before + 1.5 * drum.rest:
        system.error = max(system.error, 8.0)
    if drum.mode == DRIVEN and not _is_plain(system, drum):
        middle = drum.since + step / 2
        halves = _quadrature(drum, drum.since, middle) + _quadrature(drum, middle, system.time)
        miss = abs(drum.paid + halves - drum.paid_now) / (1e-10 * drum.capacity)
        system.error = max(system.error, miss ** (3 / 7))
    _look_again(system, drum)
    margin = _margin(system, drum)
    # A force may jump past its band, and a chain's gets noisier as the step gets shorter.
    futile = step < (1e-4 if margin >= drum.missed_by else 1e-9 * (1.0 + abs(system.time)))
    if margin > 1.0 and not futile and system.error <= 1.0:
        share = (0.5 - drum.first_margin) / (margin - drum.first_margin)
        drum.missed_by = margin
        drum.aim = drum.since + step * min(0.9, max(0.01, share))
        system.error = 1.001
    return OK


@Compiled
def _commit(system: System, drum: Drum) -> int:
    """Integrate the power, by a parabola through a stage where the step had one."""
    if drum.rigid:
        _look_again(system, drum)
        _gather_tensions(system, drum)
    step, first, last = system.time - drum.since, drum.first_power, drum.power
    x = (drum.middle_time - drum.since) / step
    bulge = 0.0
    if 0.05 < x < 0.95:
        bulge = (drum.middle_power - first - x * (last - first)) / (6 * x * (1 - x))
    drum.work += step * ((first + last) / 2 + bulge)
    drum.strongest, drum.missed_by = max(drum.strongest, drum.pull), math.inf
    _accept(system, drum)
    for node in range(len(drum.velocities)):
        drum.velocities[node] = system.v[node]
    drum.has_velocities = len(drum.velocities) > 0
    # Slip at once, so that no frame shows more than the limit.
    if drum.limit_row >= 0 and _margin(system, drum) > 0.0 and drum.event == SLIP:
        drum.stale = True
        return REWIRE
    return OK


@Compiled
def _measure(system: System, drum: Drum) -> int:
    node, outputs = drum.nodes[0, 0], drum.outputs[0]
    length, paid = system.q[node][0], _paid(system, drum)
    outputs[0], outputs[1] = min(drum.capacity, max(drum.least, paid)), system.v[node][0]
    if drum.slack:
        outputs[1] = system.signals[drum.speed_row][0] if drum.mode == DRIVEN else 0.0
    outputs[2], outputs[3], outputs[4] = _passed_on(system, drum), drum.work, drum.index
    outputs[5] = (1.0 - system.signals[drum.ratio][0]) * (length - _whole(drum))
    outputs[6] = max(0.0, paid - length)
    system.kinetic += drum.root.outputs[0, 3]
    system.work += drum.work
    return OK


DRUM = Element(
    "winch",
    load=_balance,
    measure=_measure,
    drive=_drive,
    bound=_bound,
    check=_check,
    commit=_commit,
    outputs=len(OUTPUTS),
    batch=Drum,
)
# Statics takes a `check` for a sign of obstacles, and needs no event to be met exactly.
RESTING_DRUM = replace(DRUM, check=None)
FEED = Element("winch feed", load=_feed, outputs=1, batch=Feed)
# Nodes: mount, outlet, the root's far end, the drum, and for a link a multiplier. Parameters: the
# length of the whole segments paid out, capacity, mass per length; then EA and BA, or the diameter.
# Signals: the root's length over its cable's.
ROOT_SEGMENT = Element.printed(root_segment)
ROOT_LINK = Element.printed(root_link)
