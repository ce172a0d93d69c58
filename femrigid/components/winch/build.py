"""Lay out a line that starts on a winch.

All nodes exist from the start. The last stowed one follows the mount, and those before it idle.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from femrigid import _checks as checks
from femrigid.components.context import BuildContext
from femrigid.components.lines import shapes
from femrigid.components.lines.cable import Cable
from femrigid.components.lines.kernels import LINK, SEGMENT
from femrigid.components.signals.compiler import SignalCompiler
from femrigid.components.signals.kernels import Op, Program, drive
from femrigid.components.signals.signals import Column, Input
from femrigid.components.winch.drum import DRIVEN, LOOSE, OUTPUTS, PULLED, Feed
from femrigid.components.winch.events import WinchEvents
from femrigid.components.winch.kernels import (
    DRUM,
    FEED,
    LONGEST,
    RESTING_DRUM,
    ROOT_LINK,
    ROOT_SEGMENT,
)
from femrigid.components.winch.winch import Winch, is_law
from femrigid.engine.assembled import AssembledSystem
from femrigid.engine.builder import Instances, Site, SystemBuilder
from femrigid.engine.frames import Frames
from femrigid.engine.system import Batch, System
from femrigid.errors import ModelError


class PaidOut(NamedTuple):
    """The part of a line that is off the drum at the start. Its nodes are local."""

    length: float
    positions: np.ndarray
    velocities: np.ndarray
    speed: float  # that of the drum which strains the line least
    shortfall: float = 0.0
    loose: float = 0.0  # m of chain that lie at the winch besides


def from_shape(
    context: BuildContext,
    winch: Winch,
    rigid: bool,
    length: float,
    positions: np.ndarray,
    ends: np.ndarray,
) -> PaidOut:
    """`ends` has the velocity of the mount, and that of the far end if it is attached."""
    tangents = np.diff(positions, axis=0) / (shapes.chords(positions)[:, None] + 1e-300)
    tangents = np.vstack([tangents, tangents[-1]])
    taut = np.linalg.norm(positions[-1] - positions[0]) > length * (1 - 1e-6)
    speed = drawn = float(tangents[0] @ (ends[-1] - ends[0])) if taut else 0.0
    # A chain starts in step with its far end; the drum then gives it what it lacks, at a blow.
    if winch.speed is not None and not (rigid and (len(ends) > 1 or not taut)):
        speed = _asked(context, winch)
        if winch.max_tension is not None and len(ends) > 1:
            speed = max(speed, drawn)
    fraction = np.linspace(0, len(ends) - 1, len(positions))[:, None]
    velocities = (1 - fraction) * (ends[0] + speed * tangents) + fraction * ends[-1]
    return PaidOut(length, positions, velocities, speed)


def from_state(context: BuildContext, line: Any, rest: float) -> PaidOut:
    """Read a line's record, which may lie between frames, or have had another winch or none."""
    record, label = context.records[line], context.label(line)
    length = checks.positive(record.length, f"{label}: length in the starting state")
    line.start._check_holds(label, length)
    winch = context.records.get(line.start)
    speed, shortfall, loose = (getattr(winch, x, 0.0) for x in ("speed", "shortfall", "loose"))
    length -= loose
    like = np.zeros((len(record.nodes), 3))
    positions = context.local(context.start(line, "nodes", like))
    velocities = context.local_velocity(context.start(line, "velocities", like))
    was = getattr(record, "segment_length", length / (len(like) - 1))
    if abs(was - rest) > 1e-9 * rest:
        raise ModelError(
            f"{label}: its segments are {rest:g} m long, but {was:g} m in the starting state. "
            "Give it the length and the segments that it had."
        )
    lengths = getattr(record, "rest_lengths", np.full(len(like) - 1, rest))
    count = int(np.count_nonzero(lengths))
    # Between two frames with different roots, some nodes are stowed in one of them.
    mixed = len(lengths) - count != getattr(record, "stowed", 0)
    if mixed:
        count = max(1, math.ceil(length / rest - LONGEST) + 1)
    positions, velocities = positions[-count - 1 :].copy(), velocities[-count - 1 :].copy()
    mount = context.motion(context.parts(line.start))
    positions[0] = mount[0]
    if mixed:
        uneven = np.flatnonzero(abs(lengths[-count:] - rest) > 1e-9 * rest)
        sound = min(count, uneven.max(initial=0) + 2)
        wanted = np.append(0, length - rest * np.arange(count)[::-1])[: sound + 1]
        positions[: sound + 1] = shapes.at_fractions(positions[: sound + 1], wanted / wanted[-1])
        velocities[1:sound], shortfall = velocities[sound], 0.0
    if loose:
        root = positions[1] - positions[0]
        speed = root @ (velocities[1] - mount[1]) / np.linalg.norm(root)
    return PaidOut(length, positions, velocities, speed, shortfall, loose)


@dataclass(frozen=True)
class WinchParts:
    """What other elements need to know of a line's winch."""

    mount: int  # a dependent node at the winch, which carries the stowed cable
    stowed: int  # the row of `System.signals` with the stowed length in m
    root: int  # the row with the index of the root segment; those before it are stowed
    first: int  # that index at the start
    drum: WinchEvents
    outputs: Instances  # the drum's
    pieces: Instances  # the whole segments, from the far end
    holds: np.ndarray | None  # the multipliers of a chain's links that are out at the start

    @property
    def drum_node(self) -> int:
        return int(self.outputs.nodes[0, 0])

    def springs(self, builder: SystemBuilder) -> tuple[Instances, np.ndarray | None]:
        """For statics: springs whose EA may be changed, and the multipliers they stand in for."""
        if self.holds is None:
            return self.pieces, None
        drum, nodes = self.drum, self.drum.line[self.first :]
        parameters = np.zeros((len(nodes) - 1, 4))
        parameters[:, 0] = drum.rest
        parameters[0, 0] = drum.length - (len(nodes) - 2) * drum.rest
        return builder.add(
            SEGMENT, np.column_stack([nodes[:-1], nodes[1:]]), parameters
        ), self.holds

    def keep_out(self, index: int, label: str) -> None:
        """Something holds on to the line's node `index`, so the winch must stop short of it."""
        drum = self.drum
        if index <= self.first:
            raise ModelError(
                f"{label}: it is attached to a node that {drum.label} has stowed in the starting "
                "state. Start from a state with more paid out."
            )
        if index - 1 < drum.last:
            drum.least += (drum.last - index + 1) * drum.rest
            drum.last = index - 1

    def read(self, frames: Frames) -> dict[str, np.ndarray]:
        """The fields that differ from those of a line without a winch."""
        values, line = _outputs(frames, self.outputs), self.drum.line
        index, span = values["stowed"].astype(int), slice(line[0], line[-1] + 1)
        stowed = (np.arange(len(line)) <= index[:, None])[..., None]
        rest = self.drum.rest
        lengths = rest * ~stowed[:, :-1, 0]
        lengths[np.arange(len(index)), index] = values["length"] - lengths.sum(axis=1)
        return {
            "rest_lengths": lengths,
            "nodes": np.where(stowed, frames.position(self.mount)[:, None], frames.position(span)),
            "velocities": np.where(
                stowed, frames.velocity(self.mount)[:, None], frames.velocity(span)
            ),
            "length": values["length"],
            "start_force": frames.force[np.arange(len(index)), line[index], :3],
            "stowed": values["stowed"],
        }


def lay_out(
    context: BuildContext,
    winch: Winch,
    cable: Cable,
    rigid: bool,
    end: Site | None,
    paid: PaidOut,
    sizes: tuple[float, float, int],
) -> tuple[np.ndarray, np.ndarray, Instances, WinchParts]:
    """Return a winched line's nodes, its rows of rest lengths, its tensions and its winch.

    `sizes` are the described length, that of a segment, and the count of all segments.
    """
    builder, site = context.builder, context.parts(winch)
    described, rest, count = sizes
    index = count + 1 - len(paid.positions)
    stowed_motion = np.repeat(context.motion(site)[:, None], index, axis=1)
    motion = np.concatenate([stowed_motion, [paid.positions, paid.velocities]], axis=1)
    nodes = builder.points(motion[0], motion[1], size=described)
    for node, carrier in (nodes[index], site), (nodes[-1], end):
        if carrier is not None:
            builder.attach(node, carrier)
            builder.judge_by(carrier, described)
    lengths = np.where(np.arange(count) < index, 0.0, rest)
    lengths[index] += paid.length - lengths.sum()
    rests = builder.signal_rows(lengths)
    stowed, root, ratio = builder.signal_rows([winch.capacity - paid.length, index, 1.0]).tolist()
    mount = builder.dependent(site)

    feed, pieces, root_batch = Feed(), Batch(), Batch()
    tensions = builder.add(
        FEED, np.zeros((count, 0)), batch=feed, monitored=None if rigid else nodes
    )
    pairs = np.column_stack([nodes[:-1], nodes[1:]])
    mass, links = cable.mass_per_length * rest, None
    if rigid:
        closes = end is not None and builder.closes_loop(mount, nodes[-1])
        held = builder.multipliers(count + 1, redundant=closes)
        builder.join(nodes[index + 1 : len(nodes) - (end is not None)], mount)
        links, own = held[1:], (cable.diameter or rest / 100,)
        pairs = np.column_stack([pairs, links])
    else:
        own = cable.ea, cable.axial_damping  # type: ignore[assignment]
    # From the far end, so that a count says which are paid out.
    whole = builder.add(LINK if rigid else SEGMENT, pairs[::-1], (rest, mass, *own), batch=pieces)

    line, builder.owner = builder.owner, context.label(winch)
    drum = WinchEvents(
        builder.owner, links, line=nodes, mount=mount, root=root_batch, pieces=pieces
    )
    drum.set(rest=rest, density=cable.mass_per_length, capacity=winch.capacity, index=index)
    drum.set(least=min(0.005 * described, 0.05 * rest), last=count - 1)
    drum.set(rests=int(rests[0]), stowed=stowed, ratio=ratio, rigid=rigid)
    _control(context, winch, drum, paid)
    drum.absorbs_jumps = not (rigid or drum.limit_row >= 0 or builder.range_of(site.point).free)
    (node,) = builder.points([(paid.length, 0, 0)], (drum.speed, 0, 0), size=described)
    parameters = 0.0, winch.capacity, cable.mass_per_length, *own
    root_nodes = [mount, *nodes[index : index + 2], node, *(held[:1] if rigid else ())]
    builder.add(
        ROOT_LINK if rigid else ROOT_SEGMENT,
        root_nodes,
        parameters,
        [ratio],
        batch=root_batch,
        monitored=None if rigid else np.array([node]),
    )
    instances = builder.add(RESTING_DRUM if drum.at_rest else DRUM, [node], batch=drum)
    feed.drum, builder.owner = drum, line

    def begin(assembled: AssembledSystem) -> None:
        drum.tensions = feed.outputs[:, 0]
        drum.begin(assembled)

    # Each winch must have stowed its nodes before any looks at the forces.
    context.afterwards.insert(0, begin)
    if not drum.at_rest:
        _resume_blending(drum, paid)
        context.afterwards.append(drum.start)
    context.report(
        winch, "winch", lambda frames: _outputs(frames, instances), capacity=winch.capacity
    )
    holds = np.append(held[0], held[index + 2 :]) if rigid else None
    return (
        nodes,
        rests,
        tensions,
        WinchParts(mount, stowed, root, index, drum, instances, whole, holds),
    )


def _outputs(frames: Frames, drum: Instances) -> dict[str, np.ndarray]:
    return dict(zip(OUTPUTS, frames.output(drum)[:, 0].T, strict=True))


def _control(context: BuildContext, winch: Winch, drum: WinchEvents, paid: PaidOut) -> None:
    """Give the drum its signals, and its state at the start."""
    drum.at_rest = context.regime != "motion"
    for name, row in (
        ("speed", "speed_row"),
        ("tension", "tension_row"),
        ("max_tension", "limit_row"),
    ):
        value = getattr(winch, name)
        if value is None:
            setattr(drum, row, -1)
        elif is_law(value):
            drum.tension_row = int(context.builder.signal_rows([0.0])[0])
            drum.set(program=_law(value, drum.tension_row), evaluate=drive.address)
        else:
            setattr(drum, row, context.signals([value], name)[0])

    drum.set(mode=PULLED, length=paid.length, since=context.time, offset_time=1.0)
    drum.missed_by = math.inf
    drum.offset_since = drum.middle_time = drum.loaded_at = context.time
    drum.paid = drum.paid_now = paid.length
    drum.speed = 0.0 if drum.at_rest else paid.speed
    drum.work = float(getattr(context.records.get(winch), "work", 0.0))
    if (speed := winch.speed) is not None:
        asked = _asked(context, winch)
        drum.asked = asked
        if paid.loose and drum.rigid and not drum.at_rest:
            drum.mode, drum.slack = DRIVEN, LOOSE
            drum.paid = drum.paid_now = paid.length + paid.loose
        elif winch.max_tension is None or drum.speed <= asked + 1e-9:
            drum.mode, drum.speed = DRIVEN, asked
        is_held = isinstance(speed, Column) and isinstance(speed.source, Input)
        if not (is_held or isinstance(speed, float)):
            compiler = SignalCompiler()
            compiler.add(speed, 0)
            compiler._load()
            drum.set(program=compiler.program, evaluate=drive.address)
            drum.clock = System(signals=np.zeros((1, 4)))
    drum.fastest = abs(drum.speed)


def _asked(context: BuildContext, winch: Winch) -> float:
    """The speed that the signal asks for at the start."""
    return float(context.sample([winch.speed], "speed")[0, 0]) * (context.regime == "motion")


def _law(function: Any, row: int) -> Program:
    from femrigid.components.winch.laws import tension_law

    line = tension_law(function)
    code = np.reshape([(Op[op], *rest) for op, *rest in line.code], (-1, 5))
    return Program(registers=line.registers, code=code, results=[(row, *line.results)])


def _resume_blending(drum: WinchEvents, paid: PaidOut) -> None:
    cable = paid.length - (len(paid.positions) - 2) * drum.rest
    if 0 < abs(paid.shortfall) < 0.9 * cable:
        drum.offset = -paid.shortfall / cable
        drum.offset_time = 1 / max(abs(paid.speed) / drum.rest, 0.1)
