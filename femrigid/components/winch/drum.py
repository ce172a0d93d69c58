"""A winch's drum: how much is paid out, what drives it, and the forces on it.

The drum is one generalized coordinate: the length paid out. It is prescribed while a speed drives
it or it stands at an end of the cable, and free while a tension does.
"""

import math

from femrigid._numba.jit import inline, routine
from femrigid._numba.simd import dot, mat, norm, vec, zero
from femrigid._numba.structs import Compiled, Floats, Ints, Vecs, call
from femrigid.components.signals.kernels import Program
from femrigid.engine.system import OK, Batch, System

# Modes.
DRIVEN, PULLED, STOPPED = 0, 1, 2
# A winch cannot push a chain. What the chain does not draw lies LOOSE at the winch, and counts as
# stowed: the drum is then free, under no tension, unless the chain has run all the way back in.
TAUT, LOOSE, BLOCKED = 0, 1, 2
_GAUSS = math.sqrt(0.15)

OUTPUTS = "length", "speed", "tension", "work", "stowed", "shortfall", "loose"

# What a restart cannot tell from those. `since` says whether a state lies on a frame, and
# `offset_time` is zero in an equilibrium.
HISTORY = (
    *("since", "mode", "side", "slack", "warned", "fastest", "strongest"),
    *("offset", "offset_rate", "offset_since", "offset_time"),
)


class Drum(Batch):
    """Nodes: the drum. Outputs: the columns of `OUTPUTS`. History: the fields of `HISTORY`."""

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
    warned: int  # a bit for each side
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
    impulses: Floats  # `System.impulses` at the same instant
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


class Feed(Batch):
    """One instance for each segment, whose output is its tension."""

    drum: Drum


@inline
def whole_length(drum: Drum) -> float:
    return drum.pieces.count * drum.rest


@routine
def quadrature(drum: Drum, start: float, end: float) -> float:
    """The integral of the speed, by Gauss's three points."""
    total = 0.0
    for i in range(-1, 2):
        drum.clock.time = start + (end - start) * (0.5 + i * _GAUSS)
        call(drum.evaluate, drum.clock, drum.program)
        total += (8 - 3 * abs(i)) * drum.clock.signals[0][0]
    return total * (end - start) / 18


@inline
def is_plain(system: System, drum: Drum) -> bool:
    """Whether the ends of the step tell all about the speed in between."""
    step, speed = system.time - drum.since, system.signals[drum.speed_row]
    bend = step * (speed[1] - drum.asked_gain)
    miss = speed[0] - drum.asked - step * (speed[1] + drum.asked_gain) / 2
    return drum.evaluate == 0 or step * (1e-3 * abs(bend) + abs(miss)) <= 1e-11 * drum.rest


@inline
def is_free(drum: Drum) -> bool:
    return drum.mode == PULLED or drum.slack == LOOSE


@inline
def _note_power(system: System, drum: Drum) -> None:
    node, own = drum.nodes[0, 0], drum.root.outputs[0]
    chord = system.q[drum.line[drum.index + 1]] - system.q[drum.mount]
    turnover = system.v[node][0] / (system.q[node][0] - whole_length(drum))
    drum.pull = own[1] + drum.other_pull
    drum.power = own[2] - drum.pull * norm(chord) * turnover


@routine
def look_again(system: System, drum: Drum) -> None:
    """Bring the pull and the power up to date: Newton's last correction has no `load` after it."""
    if system.settled:
        return
    force, nodes, linearize = system.force, drum.root.nodes[0], system.linearize
    kept = force[nodes[0]], force[nodes[1]], force[nodes[2]], force[nodes[3]]
    last = force[nodes[len(nodes) - 1]]
    system.linearize = False
    call(drum.root_load, system, drum.root)
    system.linearize, force[nodes[len(nodes) - 1]] = linearize, last
    force[nodes[0]], force[nodes[1]], force[nodes[2]], force[nodes[3]] = kept
    _note_power(system, drum)


@Compiled
def turn(system: System, drum: Drum) -> int:
    if system.step > 0.0 and drum.loaded_at > drum.since and not system.inner_stage:
        # The nodes are still those of the stage before.
        look_again(system, drum)
        drum.middle_time, drum.middle_power = drum.loaded_at, drum.power
    x = min(1.0, (system.time - drum.offset_since) / drum.offset_time)
    y, first, derivative = (
        1.0 - x,
        drum.offset,
        3 * drum.offset + drum.offset_rate * drum.offset_time,
    )
    line = first + derivative * x
    system.signals[drum.ratio] = vec(
        1.0 + y * y * y * line,
        y * y * (y * derivative - 3 * line) / drum.offset_time,
        6 * y * (line - y * derivative) / (drum.offset_time * drum.offset_time),
    )
    if drum.mode == PULLED:
        return OK
    length, speed, gain = drum.paid, 0.0, 0.0
    if drum.mode == DRIVEN and not drum.at_rest:
        step, signal = system.time - drum.since, system.signals[drum.speed_row]
        speed, gain = signal[0], signal[1]
        if is_plain(system, drum):
            length += step * ((drum.asked + speed) / 2 + step * (drum.asked_gain - gain) / 12)
        else:
            length += quadrature(drum, drum.since, system.time)
        if system.step == 0.0 and jumps(system, drum) and not drum.absorbs_jumps:
            speed = drum.speed  # until its event has dealt out the impulse
    drum.paid_now = length
    if drum.slack == BLOCKED:
        length, speed, gain = drum.length, 0.0, 0.0
    if drum.slack != LOOSE:
        node = drum.nodes[0, 0]
        system.q[node], system.v[node] = vec(length, 0.0, 0.0), vec(speed, 0.0, 0.0)
        system.a[node] = vec(gain, 0.0, 0.0)
    return OK


@inline
def jumps(system: System, drum: Drum) -> bool:
    return abs(system.signals[drum.speed_row][0] - drum.speed) > 1e-6 * drum.fastest + 1e-12


@inline
def paid_out(system: System, drum: Drum) -> float:
    return drum.paid_now if drum.slack else system.q[drum.nodes[0, 0]][0]


@Compiled
def feed_root(system: System, feed: Feed) -> int:
    """Before the line's other elements: tell them the root's length, and how its cable moves."""
    drum = feed.drum
    node, outlet = drum.nodes[0, 0], drum.line[drum.index]
    length, speed, gain = system.q[node][0], system.v[node][0], system.a[node][0]
    cable = length - whole_length(drum)
    system.signals[drum.rests + drum.index] = vec(cable, speed, gain)
    system.signals[drum.stowed] = vec(drum.capacity - length, -speed, -gain)
    chord = system.q[drum.line[drum.index + 1]] - system.q[drum.mount]
    system.v[outlet] = system.v[drum.mount] + chord * (speed / cable)
    if drum.at_rest:
        # Continuation lowers the stiffness of a tether's segments, and the root goes along.
        if not drum.rigid:
            drum.root.parameters[0, 3] = drum.pieces.parameters[0, 2]
        # It also backs off from a force that is not finite: the root must not turn inside out.
        if cable < 0.3 * (drum.length - whole_length(drum)):
            system.force[node] += vec(math.nan, 0.0, 0.0)
    evaluate_law(system, drum)
    return OK


@inline
def evaluate_law(system: System, drum: Drum) -> None:
    """Bring the tension's row up to date, if it is a function of length and speed."""
    if drum.evaluate and drum.speed_row < 0:
        node, registers = drum.nodes[0, 0], drum.program.registers
        registers[1], registers[2] = system.q[node][0], system.v[node][0]
        call(drum.evaluate, system, drum.program)


@inline
def law_derivative(system: System, drum: Drum, tension: float) -> float:
    """The weighted derivative of the `tension` that it holds, where that is its law's."""
    if not drum.evaluate or drum.tension_row < 0 or drum.slack:
        return 0.0
    law = system.signals[drum.tension_row]
    derivative = system.stiffness_weight * law[1] + system.damping_weight * law[2]
    return derivative if law[0] == tension else 0.0


@inline
def _limit(system: System, drum: Drum) -> float:
    return math.inf if drum.limit_row < 0 else max(0.0, system.signals[drum.limit_row][0])


@inline
def set_tension(system: System, drum: Drum) -> float:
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
def passed_on(system: System, drum: Drum) -> float:
    """The pull that the mount feels. A frame at a jump comes before the slip that it causes."""
    slips = drum.mode == DRIVEN and not drum.at_rest
    return min(drum.pull, _limit(system, drum)) if slips else drum.pull


@routine
def gather_tensions(system: System, drum: Drum) -> None:
    """A chain's are gathered only between steps: within a very short one they are mostly noise."""
    pieces = drum.pieces
    drum.tensions[drum.index] = drum.root.outputs[0, 0]
    for i in range(pieces.count):
        tension = system.a[pieces.nodes[i, 2]][0] if drum.rigid else pieces.outputs[i, 0]
        drum.tensions[len(drum.tensions) - 1 - i] = tension


@Compiled
def balance(system: System, drum: Drum) -> int:
    """After all other elements, so that the pull includes what they put on half of the root."""
    node, own = drum.nodes[0, 0], drum.root.outputs[0]
    chord = system.q[drum.line[drum.index + 1]] - system.q[drum.mount]
    pull = dot(system.force[drum.line[drum.index]], chord) / (norm(chord) + 1e-300)
    drum.other_pull, drum.loaded_at = pull - own[1], system.time
    _note_power(system, drum)

    if system.step == 0.0 or not drum.rigid:
        gather_tensions(system, drum)

    if is_free(drum):
        tension = 0.0 if drum.slack else set_tension(system, drum)
        system.force[node] += vec(drum.other_pull - tension, 0.0, 0.0)
        if system.linearize:
            derivative = law_derivative(system, drum, tension)
            system.matrix.blocks[drum.slots[0, 0]] += mat(vec(derivative, 0.0, 0.0), zero(), zero())
    else:
        system.force[node] = zero()  # a reaction, but on no attachment
    if system.step == 0.0 and passed_on(system, drum) < drum.pull:
        excess = drum.pull - passed_on(system, drum)
        system.force[drum.line[drum.index]] -= chord * (excess / norm(chord))
    return OK
