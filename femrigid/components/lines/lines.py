"""Lines: tethers of springs and chains of rigid links. Both are a row of point nodes."""

import math
import operator
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from femrigid import _checks as checks
from femrigid._checks import Checked
from femrigid._pickles import public
from femrigid.components.base import Attachment, Component, attachment
from femrigid.components.capabilities import Segments
from femrigid.components.context import BuildContext
from femrigid.components.lines import shapes
from femrigid.components.lines.cable import Cable
from femrigid.components.lines.impulses import ImpulseWatch
from femrigid.components.lines.kernels import BEND, LINK, SEGMENT, axial_law, is_undamped
from femrigid.components.lines.parts import LINE_FIELDS, Feeder, LineParts, not_a_winch
from femrigid.engine.builder import Instances, Site
from femrigid.engine.frames import Frames
from femrigid.errors import ModelError

MAX_SEGMENTS = 1_000_000
_DEFAULT_SEGMENTS = 20
# A line this much longer than it is unstretched was most likely given in the wrong unit.
_OVERSTRETCHED = 1.11


def segment_count(value: Any, what: str) -> int:
    if checks.count(value, what) > MAX_SEGMENTS:
        raise checks.refuse(what, value, f"The limit is {MAX_SEGMENTS:,}: use longer segments.")
    return int(value)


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
    On a `Winch` the arrays cover its capacity: the first `stowed` segments sit at the winch, and
    `rest_lengths` (segments,) has the unstretched length of each.

    Parameters
    ----------
    cable : what it is made of.
    start, end : attachments. Without `end` that end is free, and `path` is needed. `start` may be
        a `Winch`; then the other arguments describe the part that is paid out at t = 0.
    length : m, unstretched; by default that of the starting shape.
    segments : how many; 20 by default.
    segment_length : m, the longest allowed, in place of `segments`.
    path : (k, 3), m, world axes: the starting shape, from start to end. Without it the line is
        straight, or hangs in a curve if it is longer than the gap.
    """

    _load_order = 0
    _starts_from = "line"
    cable = Checked(checks.instance(Cable, "a Cable"))
    start = Checked(attachment)
    end = Checked(checks.optional(not_a_winch))
    length = Checked(checks.optional(checks.positive))
    segments = Checked(checks.optional(segment_count))
    segment_length = Checked(checks.optional(checks.positive))
    path = Checked(checks.optional(_path))

    def __init__(
        self,
        cable: Cable,
        start: Any,
        end: Any = None,
        *,
        length: float | None = None,
        segments: int | None = None,
        segment_length: float | None = None,
        path: ArrayLike | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(name)
        self.cable, self.start, self.end, self.path = cable, start, end, path
        self.length, self.segments, self.segment_length = length, segments, segment_length
        if segments is not None and segment_length is not None:
            raise ModelError(
                f"{self.label}: segments is {segments} and segment_length is {segment_length}. "
                "Give only one."
            )
        if end is None and path is None:
            raise ModelError(f"{self.label}: it has no end and no path. Give one, or both.")
        if length is not None:
            self._count(self.length)
            if isinstance(start, Feeder):
                start._check_holds(self.label, self.length)

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name == "segments" and value is not None:
            self.segment_length = None  # which would overrule it

    def node(self, index: int) -> "LineNode":
        """An attachment at a node: 0 is the start, and -1 the end.

        On a winch, these are the nodes paid out at t = 0, and it stops short of one that is used.
        """
        return LineNode(self, index)

    def _cannot_touch(self) -> str | None:
        return None if self.cable.diameter else "Its cable's diameter is 0. Give it one."

    def _count(self, length: float) -> int:
        if self.segment_length is None:
            return self.segments or _DEFAULT_SEGMENTS
        count = min(length / self.segment_length * (1 - 1e-9), 1e18)
        return segment_count(math.ceil(count), f"{self.label}: length / segment_length")

    def _build(self, context: BuildContext) -> LineParts:
        fed = isinstance(self.start, Feeder)
        parts = self.start._build_line(context, self) if fed else self._build_plain(context)
        nodes = parts.nodes
        span, ends = slice(nodes[0], nodes[-1] + 1), (self.start, self.end)
        rigid = isinstance(self, LinkChain)
        context.declare(
            self, Segments(nodes, parts.rest, parts.rests, self.cable, rigid, ends, parts.winch)
        )

        def read(frames: Frames) -> dict[str, np.ndarray]:
            return {
                "nodes": frames.position(span),
                "velocities": frames.velocity(span),
                "tension": frames.output(parts.segments)[..., 0],
                "length": np.full(len(frames.time), parts.length),
                "start_force": frames.force[:, nodes[0], :3],
                "end_force": frames.force[:, nodes[-1], :3] * (self.end is not None),
                **(parts.winch.read(frames) if parts.winch else {}),
            }

        constants = {"segment_length": parts.rest} if parts.winch else {}
        peaks = {"peak_tension": parts.segments}
        context.report(
            self, "line", read, LINE_FIELDS, peaks, diameter=self.cable.diameter, **constants
        )
        if self.cable.ei and len(parts.rests) > 1:
            # The moment acts at each inner node, so the ends stay pinned.
            corners, rests = sliding_window_view(nodes, 3), sliding_window_view(parts.rests, 2)
            context.builder.add(BEND, corners, [self.cable.ei, parts.rest], rests)
        return parts

    def _build_plain(self, context: BuildContext) -> LineParts:
        builder = context.builder
        sites = [context.site(end) for end in (self.start, self.end) if end is not None]
        length, positions, velocities = self._begin(context, sites)
        nodes = builder.points(positions, velocities, size=length)
        for node, site in zip(nodes[[0, -1]], sites, strict=False):
            builder.attach(node, site)
            builder.judge_by(site, length)
        rest = length / (len(nodes) - 1)
        rests = builder.signal_rows(np.full(len(nodes) - 1, rest))
        return LineParts(nodes, rest, rests, self._add_segments(context, nodes, rest), length)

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
            length = self.length or float(context.start(self, "length", np.zeros(())))
            like = np.zeros((self._count(length) + 1, 3))
            positions = context.local(context.start(self, "nodes", like))
            return (
                length,
                positions,
                context.local_velocity(context.start(self, "velocities", like)),
            )
        length, positions = self._shape(context, ends[:, 0])
        return length, positions, np.linspace(ends[0, 1], ends[-1, 1], len(positions))

    def _shape(self, context: BuildContext, ends: np.ndarray) -> tuple[float, np.ndarray]:
        """The unstretched length and the nodes, for ends at these local positions."""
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
        drawn = float(shapes.chords(path).sum())
        length = self.length or drawn
        if length == 0:
            raise ModelError(f"{label}: its ends are at the same place. Give it a length.")
        count = self._count(length)
        if self.path is not None or length <= drawn * (1 + 1e-9):
            points = self._fit(label, shapes.along(path, count), length, drawn)
            if points is not None:
                return length, points
        floor = None if context.floor is None else context.floor - context.builder.reference[0, 2]
        curve = shapes.hanging(ends, length, count, context.down(ends[0]), floor)
        even = shapes.evened_above(curve, length / count, floor)
        points = self._fit(label, curve if even is None else even, length, length)
        if points is None:
            raise ModelError(
                f"{label}: {count} links of {length / count:g} m cannot join ends that are "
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
        raise NotImplementedError

    def _add_segments(self, context: BuildContext, nodes: np.ndarray, rest: float) -> Instances:
        raise NotImplementedError


@public
class Tether(Line):
    __doc__ = f"Lumped masses on springs that push only if the cable has `ei`. {Line.__doc__}"

    def _fit(
        self, label: str, points: np.ndarray, length: float, drawn: float
    ) -> np.ndarray | None:
        if drawn > _OVERSTRETCHED * length:
            checks.warn(
                f"{label} starts stretched from {length:g} m to {drawn:g} m, which takes "
                f"{self.cable.ea * (drawn / length - 1):.3g} N. Check its length and its ends."
            )
        return points

    def _add_segments(self, context: BuildContext, nodes: np.ndarray, rest: float) -> Instances:
        cable = self.cable
        parameters = rest, cable.mass_per_length * rest, *axial_law(cable, rest)
        pairs = np.column_stack([nodes[:-1], nodes[1:]])
        segments = context.builder.add(SEGMENT, pairs, parameters, monitored=nodes)
        segments.undamped = is_undamped(cable.ea, cable.axial_damping, cable.mass_per_length, rest)
        return segments


@public
class LinkChain(Line):
    __doc__ = f"Rigid solid cylinders on ball joints; EA and BA are not used. {Line.__doc__}"

    def _fit(
        self, label: str, points: np.ndarray, length: float, drawn: float
    ) -> np.ndarray | None:
        link = length / (len(points) - 1)
        if self.end is None:
            steps = np.diff(points, axis=0)
            # A path that doubles back exactly has a chord of no length at its turn.
            steps[~steps.any(axis=1)] = 1.0
            steps *= link / np.linalg.norm(steps, axis=1, keepdims=True)
            return np.cumsum([points[0], *steps], axis=0)
        gap = float(np.linalg.norm(points[-1] - points[0]))
        if length < gap * (1 - 1e-9):
            raise ModelError(
                f"{label}: length is {length:g} m, but its ends are {gap:g} m apart, and rigid "
                "links cannot stretch. Lengthen it, or use a Tether."
            )
        if abs(shapes.chords(points) - link).max() < 2e-9 * link:
            return points
        if length <= gap * (1 + 1e-9):
            return np.linspace(points[0], points[-1], len(points))
        if abs(drawn - length) > 1e-3 * length:
            # A rough path keeps its form, and takes the chain's length.
            scaled = shapes.bellied(points, length)
            return (
                None
                if scaled is None
                else shapes.evened(shapes.along(scaled, len(points) - 1), link)
            )
        return shapes.evened(points, link)

    def _add_segments(self, context: BuildContext, nodes: np.ndarray, rest: float) -> Instances:
        builder, cable = context.builder, self.cable
        # Links are redundant only when a chain that closes a loop is pulled straight.
        closes = self.end is not None and builder.closes_loop(nodes[0], nodes[-1])
        multipliers = builder.multipliers(len(nodes) - 1, redundant=closes)
        builder.join(nodes[1 : len(nodes) - (self.end is not None)], nodes[0])
        parameters = rest, cable.mass_per_length * rest, cable.diameter or rest / 100
        links = builder.add(LINK, np.column_stack([nodes[:-1], nodes[1:], multipliers]), parameters)
        ImpulseWatch(context, links, multipliers, rest * len(multipliers))
        return links


class LineNode(Attachment):
    index: int

    def __init__(self, line: Line, index: int) -> None:
        try:
            self._owner, self.index = line, operator.index(index)
        except TypeError:
            raise checks.refuse(f"{line.label}: node", index, "Give a whole number.") from None
        if line.length is not None or line.segment_length is None:
            self._check(line._count(line.length or 0.0))

    def __repr__(self) -> str:
        return f"{self._owner!r}.node({self.index})"

    def _check(self, segments: int) -> None:
        if not -segments - 1 <= self.index <= segments:
            remedy = f"Give 0 to {segments}, or count back from -1."
            raise checks.refuse(f"{self._owner.label}: node", self.index, remedy)

    def _site(self, context: BuildContext) -> Site:
        parts = context.parts(self._owner)
        count = self._owner._count(parts.length) if parts.winch else len(parts.rests)
        self._check(count)
        index = len(parts.rests) - count + self.index % (count + 1)
        if parts.winch and self.index % (count + 1) == 0:
            return Site(parts.winch.mount)
        if parts.winch:
            parts.winch.keep_out(index, context.builder.owner)
        return Site(int(parts.nodes[index]))

    def _described(self, context: BuildContext) -> np.ndarray:
        points = self._owner._shape(context, self._owner._described_ends(context))[1]
        return points[self.index] + context.builder.reference[0, :3]
