"""Build a line that runs over sheaves.

Its nodes are one row of points, in which each wrap is a segment between two dependent nodes. Other
features act on that row. The line's own laws find the ends of a wrap from the sheave instead.
"""

import math
from functools import partial
from typing import Any

import numpy as np

from femrigid._numba.structs import aligned
from femrigid.components.capabilities import Segments
from femrigid.components.context import BuildContext
from femrigid.components.lines.kernels import is_undamped
from femrigid.components.lines.parts import LineParts
from femrigid.components.lines.regularization import RELATIVE_INERTIA
from femrigid.components.sheaves import kernels
from femrigid.components.sheaves.capstan import FRICTION, SPRING, Capstans
from femrigid.components.sheaves.feed import add_feed
from femrigid.components.sheaves.initial import Mounted, Start, from_shape, from_state
from femrigid.components.sheaves.report import Revision, report, watch_wraps
from femrigid.components.sheaves.rope import (
    MEETS,
    NODE,
    OfRope,
    Rope,
)
from femrigid.components.sheaves.segments import Layout
from femrigid.components.winch.winch import Winch
from femrigid.engine.assembled import AssembledSystem
from femrigid.engine.builder import Instances, Site, SystemBuilder
from femrigid.engine.frames import Frames
from femrigid.engine.system import GROUND
from femrigid.errors import SolverError

# A span has run out at the first fraction of its starting length, or the second of a radius.
_SPENT, _SPENT_AT_SHEAVE = 1e-4, 0.1
# Rope that sticks gives as much as this fraction of the shorter span would.
_STICK = 1e-3


class Spans(Rope):
    """A rope that stops its run when a span has run out. `labels` are those of all span ends."""

    def __init__(self, label: str, labels: list[str], **fields: Any) -> None:
        super().__init__(**fields)
        self.label, self.labels = label, labels

    def rebuild(self, assembled: AssembledSystem) -> None:
        first, second = self.labels[self.spent : self.spent + 2]
        fault = f"{self.label} has run out between {first} and {second}"
        if assembled.builder.static:
            raise SolverError(
                f"There is no equilibrium: {fault}. Balance the loads on the two sides, or give "
                "it more rope."
            )
        raise SolverError(
            f"The run cannot go on at t = {assembled.system.time:.9g} s: {fault}. Stop the motion "
            "sooner, or give that span more rope."
        )


def build_line(context: BuildContext, line: Any) -> LineParts:
    builder, cable, label = context.builder, line.cable, context.label(line)
    winch = line.start if isinstance(line.start, Winch) else None
    sites = [context.parts(winch) if winch else context.site(line.start)]
    sites += [] if line.end is None else [context.site(line.end)]
    mounts = [Mounted.of(context, sheave) for sheave in line.sheaves]
    if line in context.records:
        start = from_state(context, line, mounts)
    else:
        start = from_shape(context, line, mounts, sites)
    if winch:
        winch._check_holds(label, start.length)

    labels = [context.label(winch) if winch else "its start", *map(context.label, line.sheaves)]
    rope = Spans(label, [*labels, "its end"], ea=cable.ea, true_ea=cable.ea, ei=cable.ei)
    rope.set(ba=cable.axial_damping, density=cable.mass_per_length, loaded=True)
    rope.set(slowness=math.sqrt(rope.density / cable.ea), origin=0.0 if winch else -start.length)
    rope.set(at_rest=builder.static, sticks=context.regime == "rest with friction")
    rope.radii = [sheave.radius for sheave in line.sheaves]
    nodes, last = _add_nodes(context, line, rope, start, mounts, sites)
    rests, layout = _add_rests(builder, rope, start), Layout(builder, rope)
    layout.add_spans(start.aims)
    numbers = rope.sheaves[:, NODE]
    sheaves = builder.add(kernels.TENSIONS, numbers[:, None], batch=OfRope(rope=rope))
    revisions = _add_friction(context, line, rope, start)
    if rope.radii.any():
        guards = layout.add_wraps([sheave.inertia for sheave in line.sheaves], start.guarded)
        revisions.append(watch_wraps(context, line, sheaves, guards))
    # The wraps are judged only once the rope has slid.
    context.at_rest.append(lambda assembled: any(revise(assembled) for revise in revisions))
    feed = add_feed(context, winch, rope, start) if winch else None
    tensions = builder.add(
        kernels.ROPE,
        np.zeros((len(rests), 0)),
        (0.0, 0.0, cable.ea),
        batch=rope,
        monitored=np.array([nodes[0], last]),
        history=4 * len(nodes),
    )
    rest = start.described / start.counts.sum()
    tensions.undamped = is_undamped(cable.ea, cable.axial_damping, cable.mass_per_length, rest)
    if feed:
        feed.tensions = tensions
    if cable.ei:
        layout.add_bending(nodes, rests)
    if builder.static:
        # With slack on both sides a sheave has no stiffness, and next to no mass.
        inertia = 0.1 * cable.mass_per_length * start.length
        pairs = np.column_stack([numbers, np.full(len(numbers), GROUND)])
        builder.add(RELATIVE_INERTIA, pairs, [inertia], batch=OfRope(rope=rope))

    ends, reeving = (line.start, line.end), (rope.sheaves[:, MEETS], rope.flows)
    longest = (winch.capacity if winch else start.length) / start.counts.min()
    context.declare(line, Segments(nodes, rest, rests, cable, False, ends, feed, *reeving, longest))
    parts = LineParts(nodes, rest, rests, [tensions], start.length, feed)
    report(context, line, parts, sheaves, start)
    return parts


def finish_line(context: BuildContext, line: Any) -> None:
    """Once all other features have added their elements."""
    parts = context.parts(line)
    rope = parts.segments[0].batch
    context.builder.add(kernels.RESTORE, np.zeros((1, 0)), batch=OfRope(rope=rope))

    def look(assembled: AssembledSystem) -> None:
        rubs = any(sheave.friction for sheave in line.sheaves)
        touched = context.shared(finish_line, partial(_touched, assembled))
        rope.loaded = bool(rubs or touched[parts.nodes].any())

    context.afterwards.append(look)


def _touched(assembled: AssembledSystem) -> np.ndarray:
    """By node: whether an element of another feature acts on it."""
    touched = np.zeros(len(assembled.kinds), bool)
    for batch, (element, _) in assembled.builder.batches.items():
        if not (isinstance(batch, OfRope) or element is RELATIVE_INERTIA):
            touched[batch.nodes] = True
    return touched


def _add_nodes(
    context: BuildContext,
    line: Any,
    rope: Rope,
    start: Start,
    mounts: list[Mounted],
    sites: list[Site],
) -> tuple[np.ndarray, int]:
    """Fill the rope's tables. Returns the line's points, and the last node whose forces must
    balance as well as theirs."""
    builder, size, fed = context.builder, start.length, isinstance(line.start, Winch)
    nodes = builder.points(start.positions, start.velocities, size=size)
    own, centres = [], []
    for sheave, mount, (q, v) in zip(line.sheaves, mounts, start.coordinates, strict=True):
        with builder.owned_by(context.label(sheave)):
            centres.append(builder.dependent(mount.site))
            width = 3 if sheave.radius else 1
            own.append(int(builder.coordinates(q[:width], v[:width], scale=size)[0]))
    drum = GROUND
    if fed:
        with builder.owned_by(context.label(line.start)):
            (drum,) = builder.coordinates(start.length, start.speed, scale=size)
    for node, site in zip(nodes[[0, -1]], sites, strict=False):
        builder.attach(node, site)
        builder.judge_by(site, size)

    firsts = np.append(0, np.cumsum(start.counts + 1)[:-1])
    spans, radii = start.spans(), np.concatenate([[0.0], rope.radii, [0.0]])
    near = np.minimum(_SPENT_AT_SHEAVE * np.maximum(radii[:-1], radii[1:]), spans / 2)
    rope.first, rope.least = int(nodes[0]), np.maximum(_SPENT * spans, near)
    rope.spans = np.column_stack([firsts, start.counts, [drum, *own], [*own, GROUND]])
    rope.factors, rope.planes = aligned(len(firsts), 2, 4), aligned(len(own), 2, 4)
    rope.factors[0, 0, 0], rope.factors[1:, 0, 0], rope.factors[:-1, 1, 0] = -float(fed), 1.0, 1.0
    rope.factors[1:, 0, 1], rope.factors[:-1, 1, 1] = rope.radii > 0, -1.0 * (rope.radii > 0)
    rope.planes[..., :3] = [mount.plane for mount in mounts]
    meets = firsts[1:] - 1
    for mount, pair in zip(mounts, meets[:, None] + (0, 1), strict=True):
        for node, place in zip(
            nodes[pair], mount.sites(builder, start.positions[pair]), strict=True
        ):
            builder.attach(node, place)
        builder.judge_by(mount.site, size)
    turns = [mount.rotation for mount in mounts]
    rope.sheaves = np.column_stack([centres, turns, own, meets, 0 * meets, 0 * meets])
    rope.loads, rope.kept = aligned(len(nodes) + len(own), 4), aligned(len(nodes), 3, 4)
    rope.last_spans, rope.last_sheaves = np.zeros(len(spans)), aligned(len(own), 4)
    rope.ends, rope.flows = np.zeros((len(nodes) - 1, 2)), aligned(len(nodes), 4)
    return nodes, max(drum, own[-1])


def _add_rests(builder: SystemBuilder, rope: Rope, start: Start) -> np.ndarray:
    lengths = np.repeat(start.spans() / start.counts, start.counts + 1)
    lengths[rope.sheaves[:, MEETS]] = np.maximum(0.0, 2 * start.coordinates[:, 0, 1])
    # The last row is for the last node, which has no segment after it.
    rests = builder.signal_rows(lengths)[:-1]
    rope.rests = int(rests[0])
    return rests


def _add_friction(context: BuildContext, line: Any, rope: Rope, start: Start) -> list[Revision]:
    coefficients = [sheave.friction or 0.0 for sheave in line.sheaves]
    if context.regime == "rest" or not any(coefficients):
        return []
    count, spans = len(coefficients), start.spans()
    batch = Capstans(rope=rope, at_rest=context.builder.static, trials=aligned(count, 2, 4))
    batch.forces = np.zeros((count, 3))
    batch.forces[:, SPRING] = [context.history(x, "friction_history", 1)[0] for x in line.sheaves]
    parameters = np.column_stack([coefficients, _STICK * np.minimum(spans[:-1], spans[1:])])
    rows = rope.sheaves[:, NODE, None]
    capstans = context.builder.add(kernels.CAPSTAN, rows, parameters, batch=batch, history=count)

    def add_fields(_: AssembledSystem) -> None:
        for j, sheave in enumerate(line.sheaves):
            context.add_fields(sheave, partial(_friction_history, capstans, j), {})

    def unlock(assembled: AssembledSystem) -> bool:
        """Rope with no tension yet has no friction, and would run off before it had any."""
        if not batch.locked:
            return False
        assembled.assemble()
        held, batch.locked = batch.forces[:, FRICTION].copy(), False
        assembled.assemble()
        return bool((batch.forces[:, FRICTION] != held).any())

    batch.locked = batch.at_rest
    context.afterwards.append(add_fields)
    return [unlock]


def _friction_history(capstans: Instances, j: int, frames: Frames) -> dict[str, np.ndarray]:
    return {"friction_history": frames.history(capstans)[:, j : j + 1]}
