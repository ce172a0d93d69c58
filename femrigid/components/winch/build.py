"""Build a line that starts on a winch.

All nodes exist from the start. The last stowed one follows the mount, and those before it idle.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

import numpy as np

from femrigid._numba.structs import Compiled
from femrigid.components.context import BuildContext
from femrigid.components.lines.cable import Cable
from femrigid.components.lines.impulses import ImpulseWatch
from femrigid.components.lines.kernels import LINK, SEGMENT, axial_law
from femrigid.components.lines.lines import Line, LinkChain
from femrigid.components.lines.parts import LINE_FIELDS, LineParts
from femrigid.components.lines.sections import segment_count
from femrigid.components.signals.kernels import Op, Program, drive
from femrigid.components.signals.signals import Column, Input, is_symbolic
from femrigid.components.winch.drum import DRIVEN, HISTORY, LOOSE, OUTPUTS, PULLED, Feed
from femrigid.components.winch.events import WinchEvents
from femrigid.components.winch.initial import (
    PaidOut,
    asked_speed,
    from_shape,
    from_state,
    restore_history,
)
from femrigid.components.winch.kernels import DRUM, FEED, RESTING_DRUM, ROOT_LINK, ROOT_SEGMENT
from femrigid.engine.assembled import AssembledSystem
from femrigid.engine.builder import Instances, Site, SystemBuilder
from femrigid.engine.frames import Frames
from femrigid.engine.system import Batch, Element, System
from femrigid.errors import ModelError
from femrigid.results import fields
from femrigid.results.fields import FieldInfo

_FIELDS = {
    **{name: FieldInfo("m", restart=True) for name in ("length", "shortfall", "loose")},
    "speed": FieldInfo("m/s", restart=True),
    "tension": fields.TENSION,
    "work": FieldInfo("J", restart=True),
    "stowed": LINE_FIELDS["stowed"],
    "drum_history": fields.HISTORY,
    "capacity": fields.LENGTH,
}


def is_law(tension: Any) -> bool:
    """Whether a tension is a function of length and speed, rather than a signal."""
    return callable(tension) and not is_symbolic(tension)


@dataclass
class WinchParts:
    """See `lines.parts.FeederParts`."""

    mount: int
    stowed: int
    root: int
    drum_node: int
    first: int  # the index of the root segment at the start
    drum: WinchEvents
    outputs: Instances  # the drum's
    pieces: Instances  # the whole segments, from the far end
    holds: np.ndarray | None  # the multipliers of a chain's links that are out at the start

    def springs(self, builder: SystemBuilder) -> tuple[Instances, np.ndarray | None]:
        if self.holds is None:
            return self.pieces, None
        drum, nodes = self.drum, self.drum.line[self.first :]
        parameters = np.zeros((len(nodes) - 1, 5))
        parameters[:, 0] = drum.rest
        parameters[0, 0] = drum.length - (len(nodes) - 2) * drum.rest
        pairs = np.column_stack([nodes[:-1], nodes[1:]])
        return builder.add(SEGMENT, pairs, parameters), self.holds

    def keep_out(self, index: int, label: str) -> None:
        drum = self.drum
        if index <= self.first:
            raise ModelError(
                f"{label}: it is attached to a node that {drum.label} has stowed in the starting "
                "state. Start from a state with more paid out."
            )
        if index - 1 < drum.last:
            drum.least += (drum.last - index + 1) * drum.rest
            drum.last = index - 1

    def slip_at_rest(self, assembled: AssembledSystem) -> bool:
        return self.drum.slip_at_rest(assembled)

    def read(self, frames: Frames) -> dict[str, np.ndarray]:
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


class _Kind(NamedTuple):
    """What differs between a tether and a chain."""

    segment: Element
    root: Element
    parameters: tuple[float, ...]  # the last of both
    multipliers: np.ndarray | None  # the root's, then one for each whole link


def build_line(context: BuildContext, winch: Any, line: Line) -> LineParts:
    builder, cable, rigid = context.builder, line.cable, isinstance(line, LinkChain)
    site, end = context.parts(winch), line.end and context.site(line.end)
    described, rest, paid = _paid_out(context, winch, line, [site, end] if end else [site])
    count = math.ceil(min(winch.capacity / rest * (1 - 1e-9), 1e18))
    what = f"{context.label(line)}: its winch's capacity over the length of a segment"
    count = segment_count(count, what)
    index = count + 1 - len(paid.positions)
    nodes = _add_nodes(context, paid, index, described, site, end)

    lengths = np.where(np.arange(count) < index, 0.0, rest)
    lengths[index] += paid.length - lengths.sum()
    rests = builder.signal_rows(lengths)
    stowed, root, ratio = builder.signal_rows([winch.capacity - paid.length, index, 1.0]).tolist()
    mount, feed = builder.dependent(site), Feed()
    monitored = None if rigid else nodes
    tensions = builder.add(FEED, np.zeros((count, 0)), batch=feed, monitored=monitored)
    kind = _chain(builder, line, nodes, index, mount, rest) if rigid else _tether(cable, rest)
    links = None if kind.multipliers is None else kind.multipliers[1:]
    rows = np.column_stack([nodes[:-1], nodes[1:], *([] if links is None else [links])])
    parameters = rest, cable.mass_per_length * rest, *kind.parameters
    # From the far end, so that a count says which are paid out.
    whole = builder.add(kind.segment, rows[::-1], parameters, batch=Batch())

    if kind.multipliers is not None:
        ImpulseWatch(context, tensions, kind.multipliers, described)

    with builder.owned_by(context.label(winch)):
        feed.drum = drum = WinchEvents(builder.owner, links, line=nodes, mount=mount)
        drum.set(root=Batch(), pieces=whole.batch, rigid=rigid, index=index, last=count - 1)
        drum.set(rest=rest, density=cable.mass_per_length, capacity=winch.capacity)
        drum.set(least=min(0.005 * described, 0.05 * rest))
        drum.set(rests=int(rests[0]), stowed=stowed, ratio=ratio)
        control(context, winch, drum, paid)
        outputs = _add_root(context, winch, feed, kind, described)

    holds = kind.multipliers
    if holds is not None:
        holds = np.append(holds[0], holds[index + 2 :])
    node = int(outputs.nodes[0, 0])
    parts = WinchParts(mount, stowed, root, node, index, drum, outputs, whole, holds)
    return LineParts(nodes, rest, rests, [tensions], described, parts)


def _paid_out(
    context: BuildContext, winch: Any, line: Line, sites: list[Site]
) -> tuple[float, float, PaidOut]:
    """The length that the line is described with, that of a segment, and what is out."""
    resumed, ends = line in context.records, np.array([context.motion(site) for site in sites])
    if resumed:
        length = line.length or line._shape(context, line._described_ends(context))[0]
    else:
        length, positions = line._shape(context, ends[:, 0])
    winch._check_holds(context.label(line), length)
    # A line that starts shorter than one segment is all root.
    count = line._count(length)
    rest = length / count if count > 1 else max(length, line.segment_length or 0.0)
    if resumed:
        return length, rest, from_state(context, line, rest)
    rigid = isinstance(line, LinkChain)
    return length, rest, from_shape(context, winch, rigid, length, positions, ends[:, 1])


def _add_nodes(
    context: BuildContext, paid: PaidOut, stowed: int, size: float, mount: Site, end: Site | None
) -> np.ndarray:
    builder, waiting = context.builder, np.repeat(context.motion(mount)[:, None], stowed, axis=1)
    motion = np.concatenate([waiting, [paid.positions, paid.velocities]], axis=1)
    nodes = builder.points(motion[0], motion[1], size=size)
    for node, carrier in (nodes[stowed], mount), (nodes[-1], end):
        if carrier is not None:
            builder.attach(node, carrier)
            builder.judge_by(carrier, size)
    return nodes


def _tether(cable: Cable, rest: float) -> _Kind:
    return _Kind(SEGMENT, ROOT_SEGMENT, axial_law(cable, rest), None)


def _chain(
    builder: SystemBuilder, line: Line, nodes: np.ndarray, index: int, mount: int, rest: float
) -> _Kind:
    attached = line.end is not None
    closes = attached and builder.closes_loop(mount, nodes[-1])
    multipliers = builder.multipliers(len(nodes), redundant=closes)
    builder.join(nodes[index + 1 : len(nodes) - attached], mount)
    return _Kind(LINK, ROOT_LINK, (line.cable.diameter or rest / 100,), multipliers)


def _add_root(context: BuildContext, winch: Any, feed: Feed, kind: _Kind, size: float) -> Instances:
    """Add the drum's node, the root segment that it feeds, and the drum's own element."""
    builder, drum = context.builder, cast(WinchEvents, feed.drum)
    carried = builder.range_of(context.parts(winch).point).free
    drum.absorbs_jumps = not (drum.rigid or drum.limit_row >= 0 or carried)
    (node,) = builder.coordinates(drum.length, drum.speed, scale=size)
    drum.root_load = cast(Compiled, kind.root.load).address
    multiplier = () if kind.multipliers is None else kind.multipliers[:1]
    builder.add(
        kind.root,
        [drum.mount, *drum.line[drum.index : drum.index + 2], node, *multiplier],
        (0.0, drum.capacity, drum.density, *kind.parameters),
        [drum.ratio],
        batch=drum.root,
        monitored=None if drum.rigid else np.array([node]),
    )
    outputs = add_drum(context, winch, drum, node, RESTING_DRUM if drum.at_rest else DRUM)
    context.before_pattern.insert(0, lambda _: drum.set(tensions=feed.outputs[:, 0]))
    return outputs


def add_drum(
    context: BuildContext, winch: Any, drum: WinchEvents, node: int, element: Element
) -> Instances:
    """Add the drum's element on its node, and give the winch its results."""
    outputs = context.builder.add(element, [node], batch=drum, history=len(HISTORY))
    # Each winch must have stowed its nodes before any looks at the forces.
    context.before_pattern.insert(0, drum.begin)
    if not drum.at_rest:
        context.afterwards.append(drum.start)

    def read(frames: Frames) -> dict[str, np.ndarray]:
        return {**_outputs(frames, outputs), "drum_history": frames.history(outputs)}

    context.report(winch, "winch", read, _FIELDS, capacity=drum.capacity)
    return outputs


def _outputs(frames: Frames, drum: Instances) -> dict[str, np.ndarray]:
    return dict(zip(OUTPUTS, frames.output(drum)[:, 0].T, strict=True))


def control(context: BuildContext, winch: Any, drum: WinchEvents, paid: PaidOut) -> None:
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
    drum.offset_since = drum.middle_time = drum.loaded_at = context.time
    drum.paid = drum.paid_now = paid.length
    drum.speed = 0.0 if drum.at_rest else paid.speed
    drum.work = float(getattr(context.records.get(winch), "work", 0.0))
    if (speed := winch.speed) is not None:
        asked = asked_speed(context, winch)
        drum.asked = asked
        if paid.loose and drum.rigid and not drum.at_rest:
            drum.mode, drum.slack = DRIVEN, LOOSE
            drum.paid = drum.paid_now = paid.length + paid.loose
        elif winch.max_tension is None or drum.speed <= asked + 1e-9:
            drum.mode, drum.speed = DRIVEN, asked
        is_input = isinstance(speed, Column) and isinstance(speed.source, Input)
        if not (is_input or isinstance(speed, float)):
            drum.set(program=context.compiler.apart(speed), evaluate=drive.address)
            drum.clock = System(signals=np.zeros((1, 4)))
    drum.fastest = abs(drum.speed)
    if not drum.at_rest:
        restore_history(context, winch, drum, paid)


def _law(function: Any, row: int) -> Program:
    from femrigid.components.winch.laws import tension_law

    line = tension_law(function)
    code = np.reshape([(Op[op], *rest) for op, *rest in line.code], (-1, 5))
    return Program(registers=line.registers, code=code, results=[(row, *line.results)])
