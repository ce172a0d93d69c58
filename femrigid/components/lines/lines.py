"""Lines: tethers of springs and chains of rigid links. Both are a row of point nodes."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from femrigid import _checks as checks
from femrigid._checks import Checked
from femrigid._pickles import public
from femrigid.components.base import Component, attachment
from femrigid.components.capabilities import Segments
from femrigid.components.context import BuildContext
from femrigid.components.lines import shapes
from femrigid.components.lines.cable import Cable
from femrigid.components.lines.impulses import ImpulseWatch
from femrigid.components.lines.kernels import LINK
from femrigid.components.lines.nodes import Junction, LineNode
from femrigid.components.lines.parts import (
    LINE_FIELDS,
    Feeder,
    Guide,
    LineParts,
    guides,
    not_a_winch,
    pairs_of,
)
from femrigid.components.lines.sections import (
    Division,
    Section,
    cable_or_sections,
    count_or_counts,
    segment_count,
    segments_in,
    shared_out,
)
from femrigid.components.lines.segments import add_bending, add_springs, creep_strain
from femrigid.components.report import Getter
from femrigid.engine.builder import Instances, Site
from femrigid.engine.frames import Frames
from femrigid.errors import ModelError

_DEFAULT_SEGMENTS = 20
# A line this much longer than it is unstretched was most likely given in the wrong unit.
OVERSTRETCHED = 1.11


def _path(value: Any, what: str) -> np.ndarray:
    remedy = "Give two or more points (x, y, z), from start to end, that are not all the same."
    path = checks.array(value, what, (-1, 3), remedy)
    if not shapes.chords(path).any():
        raise checks.refuse(what, value, remedy)
    return path


class Line(Component):
    """A line between two attachments.

    Its results, with frames first, are `nodes` and `velocities` (segments + 1, 3), `tension`
    (segments,), `curvature` at the nodes, `length`, and `start_force` and `end_force` (3,): the
    whole force of the line on that attachment. `peak_tension` (segments,) covers every step.
    `laid_length` is the unstretched m on the floor, and `touchdown` (3,) where it last leaves that.
    On a `Winch` the arrays cover its capacity: the first `stowed` segments sit at the winch, and
    `rest_lengths` (segments,) has the unstretched length of each. A viscoelastic line has
    `creep_strain` (segments,), the slow part of its strain.

    Parameters
    ----------
    cable : what it is made of. Or its sections, from start to end: a list of `(cable, length)` or
        `(cable, length, segments)`, in place of `length`. It then has `rest_lengths` too.
    start, end : attachments. Without `end` that end is free, and `path` is needed. `start` may be
        a `Winch`; then the other arguments describe the part that is paid out at t = 0.
    length : m, unstretched; by default that of the starting shape.
    segments : how many; 20 by default. Sections without their own share them by length, as
        do the spans between sheaves. For those it may also be a sequence, with a count for each.
    segment_length : m, the longest allowed, in place of `segments`.
    path : (k, 3), m, world axes: the starting shape, from start to end. Without it the line is
        straight, or hangs in a curve if it is longer than the gap.
    sheaves : for a `Tether`: each `Sheave` that it runs over, from start to end. Each wrap counts
        in `length`, and is one more segment in the results, whose `velocities` are the rope's.
    """

    _load_order = 0
    _starts_from = "line"
    cable = Checked(cable_or_sections)
    start = Checked(attachment)
    end = Checked(checks.optional(not_a_winch))
    length = Checked(checks.optional(checks.positive))
    segments = Checked(checks.optional(count_or_counts))
    segment_length = Checked(checks.optional(checks.positive))
    path = Checked(checks.optional(_path))
    sheaves = Checked(guides, ())

    def __init__(
        self,
        cable: Cable | Sequence[tuple[Any, ...]],
        start: Any,
        end: Any = None,
        *,
        length: float | None = None,
        segments: int | Sequence[int] | None = None,
        segment_length: float | None = None,
        path: ArrayLike | None = None,
        sheaves: Sequence[Guide] = (),
        name: str | None = None,
    ) -> None:
        super().__init__(name)
        self.cable, self.start, self.end, self.path = cable, start, end, path
        self.length, self.segments, self.segment_length = length, segments, segment_length
        self.sheaves = sheaves
        if segments is not None and segment_length is not None:
            raise ModelError(
                f"{self.label}: segments is {segments} and segment_length is {segment_length}. "
                "Give only one."
            )
        if end is None and path is None:
            raise ModelError(f"{self.label}: it has no end and no path. Give one, or both.")
        self._check()
        if self._length is not None:
            self._count(self._length)
            if isinstance(start, Feeder):
                start._check_holds(self.label, self.length)

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name == "segments" and value is not None:
            self.segment_length = None  # which would overrule it

    def node(self, index: int) -> LineNode:
        """An attachment at a node: 0 is the start, and -1 the end.

        On a winch, these are the nodes paid out at t = 0, and it stops short of one that is used.
        """
        return LineNode(self, index)

    def junction(self, index: int) -> LineNode:
        """An attachment at the node after a section, counted from 0."""
        return Junction(self, index)

    @property
    def _sections(self) -> tuple[Section, ...]:
        return () if isinstance(self.cable, Cable) else self.cable

    @property
    def _cables(self) -> list[Cable]:
        return [section[0] for section in self._sections] or [self.cable]

    @property
    def _length(self) -> float | None:
        """m, unstretched, unless the starting shape decides it."""
        return sum(section[1] for section in self._sections) or self.length

    def _needs(self) -> list[Component]:
        return [*super()._needs(), *self.sheaves]

    def _check(self) -> None:
        """The settings that depend on each other, and may be set one at a time."""
        if self._sections and self.length is not None:
            remedy = "Its sections give its length: leave this out."
            raise checks.refuse(f"{self.label}: length", self.length, remedy)
        if self.sheaves:
            self.sheaves[0]._check_line(self)
        elif isinstance(self.segments, tuple):
            remedy = "Give one number: a count for each span is for a line with sheaves."
            raise checks.refuse(f"{self.label}: segments", self.segments, remedy)
        for cable in self._cables:
            cable._check()
            self._check_cable(cable)
        if isinstance(self.start, Feeder):
            stretches = not isinstance(self, LinkChain)
            if kind := "sections" if self._sections else self.cable._special_law * stretches:
                raise ModelError(
                    f"{self.label}: a Winch cannot feed a line of {kind}. Let it feed a plain "
                    "line, and join the rest to that by a PointMass."
                )

    def _check_cable(self, cable: Cable) -> None:
        if isinstance(cable.ei, tuple):
            remedy = "Only a Rod bends about two axes. Give one number, or use a Rod."
            raise checks.refuse(f"{self.label}: its cable's ei", cable.ei, remedy)

    def _cannot_touch(self) -> str | None:
        thick = all(cable.diameter for cable in self._cables)
        return None if thick else "Its cable's diameter is 0. Give it one."

    def _count(self, length: float) -> int:
        return segment_count(sum(self._divide(length).counts), f"{self.label}: segments")

    def _divide(self, length: float) -> Division:
        """`length`, in m, is for a line that has no sections."""
        cables, lengths, counts = zip(*self._sections or [(self.cable, length, None)], strict=True)
        open_ = [size for size, count in zip(lengths, counts, strict=True) if count is None]
        if self.segment_length is not None:
            what = f"{self.label}: length / segment_length"
            shares = [segments_in(size, self.segment_length, what) for size in open_]
        else:
            total = sum(self.segments) if isinstance(self.segments, tuple) else self.segments
            total = total or _DEFAULT_SEGMENTS
            shares = shared_out(total, open_) if len(open_) > 1 else [total]
        counts = tuple(count or shares.pop(0) for count in counts)
        return Division(cables, counts, np.divide(lengths, counts).tolist())

    def _build(self, context: BuildContext) -> LineParts:
        self._check()
        if self.sheaves:
            return self.sheaves[0]._build_line(context, self)
        if isinstance(self.start, Feeder):
            parts = self.start._build_line(context, self)
            division = Division([self.cable], [len(parts.rests)], [parts.rest])
        else:
            parts = self._build_plain(context)
            division = self._divide(parts.length)
        rigid = isinstance(self, LinkChain)
        for cable, span, rest in division:
            nodes, rests = parts.nodes[span.start : span.stop + 1], parts.rests[span]
            ends = (self.start,) * (span.start == 0) + (self.end,) * (span.stop == len(parts.rests))
            context.declare(self, Segments(nodes, rest, rests, cable, rigid, ends, parts.winch))
        self._report(context, parts, division)
        self._add_bending(context, parts, division)
        return parts

    def _report(self, context: BuildContext, parts: LineParts, division: Division) -> None:
        span = slice(int(parts.nodes[0]), int(parts.nodes[-1]) + 1)
        first, last, sectioned = span.start, span.stop - 1, bool(self._sections)

        def tension(frames: Frames) -> np.ndarray:
            tensions = [frames.output(segments)[..., 0] for segments in parts.segments]
            return np.hstack(tensions) if sectioned else tensions[0]

        read: dict[str, Getter] = {
            "nodes": lambda frames: frames.position(span),
            "velocities": lambda frames: frames.velocity(span),
            "tension": tension,
            "length": lambda frames: np.full(len(frames.time), parts.length),
            "start_force": lambda frames: frames.force[:, first, :3],
            "end_force": lambda frames: frames.force[:, last, :3],
        }
        if self.end is None:
            read["end_force"] = lambda frames: np.zeros((len(frames.time), 3))
        if sectioned:
            read["rest_lengths"] = lambda frames: np.tile(division.rests, (len(frames.time), 1))
        if isinstance(self, Tether) and any(cable.dynamic_ea for cable in division.cables):
            read["creep_strain"] = partial(creep_strain, parts, division)

        diameters = division.each(lambda cable, _: cable.diameter) if sectioned else None
        constants = {"diameter": self.cable.diameter if diameters is None else diameters}
        if sectioned:
            constants["section_segments"] = np.array(division.counts)
        if parts.winch:
            constants["segment_length"] = parts.rest
        peaks = {"peak_tension": parts.segments}
        context.report(self, "line", read, LINE_FIELDS, peaks, **constants)
        if parts.winch:
            context.add_fields(self, parts.winch.read, {})

    def _build_plain(self, context: BuildContext) -> LineParts:
        builder = context.builder
        sites = [context.site(end) for end in (self.start, self.end) if end is not None]
        length, positions, velocities = self._begin(context, sites)
        nodes = builder.points(positions, velocities, size=length)
        for node, site in zip(nodes[[0, -1]], sites, strict=False):
            builder.attach(node, site)
            builder.judge_by(site, length)
        division = self._divide(length)
        rests = builder.signal_rows(division.rests)
        segments = self._add_segments(context, nodes, division)
        return LineParts(nodes, length / len(rests), rests, segments, length)

    def _described_ends(self, context: BuildContext) -> np.ndarray:
        """The local positions of its attachments at t = 0, whatever state the run starts from."""
        ends = [end._described(context) for end in (self.start, self.end) if end is not None]
        return context.local(np.array(ends))

    def _begin(
        self, context: BuildContext, sites: list[Site]
    ) -> tuple[float, np.ndarray, np.ndarray]:
        """The unstretched length, and the nodes' local positions and velocities at the start."""
        ends = np.array([context.motion(site) for site in sites])
        if self in context.records:
            length = self._length or float(context.start(self, "length", np.zeros(())))
            like = np.zeros((self._count(length) + 1, 3))
            positions = context.local(context.start(self, "nodes", like))
            return (
                length,
                positions,
                context.local_velocity(context.start(self, "velocities", like)),
            )
        length, positions = self._shape(context, ends[:, 0])
        rests = self._divide(length).rests
        return length, positions, shapes.between(ends[0, 1], ends[-1, 1], rests)

    def _path_between(self, context: BuildContext, ends: np.ndarray) -> np.ndarray:
        """Its path, or else a straight one, for ends at these local positions."""
        label = context.label(self)
        path = ends if self.path is None else context.local(self.path)
        drawn = float(shapes.chords(path).sum())
        for index, word, end in zip((0, -1), ("start", "end"), ends, strict=False):
            if (miss := np.linalg.norm(path[index] - end)) > 0.01 * drawn:
                raise ModelError(
                    f"{label}: path[{index}] is {miss:g} m from the line's {word}. "
                    "Let the path run from the start to the end."
                )
            path[index] = end
        return path

    def _shape(self, context: BuildContext, ends: np.ndarray) -> tuple[float, np.ndarray]:
        """The unstretched length and the nodes, for ends at these local positions."""
        label, path = context.label(self), self._path_between(context, ends)
        drawn = float(shapes.chords(path).sum())
        length = self._length or drawn
        if length == 0:
            raise ModelError(f"{label}: its ends are at the same place. Give it a length.")
        rests = self._divide(length).rests
        if self.path is not None or length <= drawn * (1 + 1e-9):
            points = self._fit(label, shapes.along(path, rests), length, drawn)
            if points is not None:
                return length, points
        curve = shapes.hanging(ends, rests, context.down(ends[0]), context.floor)
        even = shapes.evened_above(curve, rests, context.floor)
        points = self._fit(label, curve if even is None else even, length, length)
        if points is None:
            raise ModelError(
                f"{label}: {len(rests)} links of {rests.max():g} m cannot join ends that are "
                f"{np.linalg.norm(ends[-1] - ends[0]):g} m apart. Give more segments."
            )
        if self.path is not None:
            checks.warn(
                f"{label} is {length:g} m long, and its links cannot follow its path of "
                f"{drawn:g} m. It starts in a hanging curve."
            )
        return length, points

    def _fit(
        self, label: str, points: np.ndarray, length: float, drawn: float
    ) -> np.ndarray | None:
        """Make a starting shape, `drawn` m long, one that this kind of line can take, if any."""
        division = self._divide(length)
        if drawn > OVERSTRETCHED * length:
            compliance = (division.rests / division.each(lambda cable, _: cable.ea)).sum()
            checks.warn(
                f"{label} starts stretched from {length:g} m to {drawn:g} m, which takes "
                f"{(drawn - length) / compliance:.3g} N. Check its length and its ends."
            )
        return points

    def _add_segments(
        self, context: BuildContext, nodes: np.ndarray, division: Division
    ) -> list[Instances]:
        raise NotImplementedError

    def _add_bending(self, context: BuildContext, parts: LineParts, division: Division) -> None:
        add_bending(context, parts, division)


@public
class Tether(Line):
    __doc__ = f"Lumped masses on springs that push only if the cable has `ei`. {Line.__doc__}"

    def _add_segments(
        self, context: BuildContext, nodes: np.ndarray, division: Division
    ) -> list[Instances]:
        return add_springs(context, self, nodes, division)


@public
class LinkChain(Line):
    __doc__ = f"Rigid solid cylinders on ball joints; EA and BA are not used. {Line.__doc__}"

    def _fit(
        self, label: str, points: np.ndarray, length: float, drawn: float
    ) -> np.ndarray | None:
        gap = float(np.linalg.norm(points[-1] - points[0]))
        if self.end is not None and length < gap * (1 - 1e-9):
            raise ModelError(
                f"{label}: length is {length:g} m, but its ends are {gap:g} m apart, and rigid "
                "links cannot stretch. Lengthen it, or use a Tether."
            )
        return shapes.unstretched(points, self._divide(length).rests, drawn, self.end is None)

    def _add_segments(
        self, context: BuildContext, nodes: np.ndarray, division: Division
    ) -> list[Instances]:
        builder = context.builder
        # Links are redundant only when a chain that closes a loop is pulled straight.
        closes = self.end is not None and builder.closes_loop(nodes[0], nodes[-1])
        multipliers = builder.multipliers(len(nodes) - 1, redundant=closes)
        builder.join(nodes[1 : len(nodes) - (self.end is not None)], nodes[0])
        parameters = division.each(
            lambda cable, rest: (rest, cable.mass_per_length * rest, cable.diameter or rest / 100)
        )
        links = builder.add(LINK, np.column_stack([pairs_of(nodes), multipliers]), parameters)
        ImpulseWatch(context, links, multipliers, division.rests.sum())
        return [links]
