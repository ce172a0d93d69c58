"""Gravity toward a centre, and the reference point that falls with a model in orbit."""

from functools import partial
from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid._checks import Checked
from femrigid._pickles import public
from femrigid.components.base import Component, Field
from femrigid.components.bodies.kernels import DRIVEN_POINT
from femrigid.components.capabilities import Mass, Segments
from femrigid.components.context import BuildContext
from femrigid.components.gravity.kernels import (
    CENTRAL_GRADIENT,
    CENTRAL_MASS,
    CENTRAL_SEGMENT,
    FOLLOWING,
    FREE_FALL,
)
from femrigid.components.report import Reader
from femrigid.engine.builder import POINT, SystemBuilder
from femrigid.engine.frames import Frames
from femrigid.engine.system import GROUND
from femrigid.errors import ModelError
from femrigid.results.fields import POSITION

# Half of a link's mass this far from each end has the moment of inertia of the whole link.
_LINK_INSET = (1 - 3**-0.5) / 2
# Masses farther apart than this fraction of their distance from the centre share no orbit.
_TOGETHER = 0.1
# The tide strains a tether by parts in a billion, so errors are judged by this fraction of its
# length.
_FINER = 0.01
# By kind of record, the field that holds its point nodes.
_PLACES = {"point": "position", "body": "center_of_mass", "line": "nodes"}


@public
class CentralGravity(Field):
    """The gravity of a sphere centred on the origin, for `Model(gravity=...)`.

    It pulls on lines, point masses and bodies, and puts the gravity-gradient torque on bodies.
    The potential energy is zero at infinity.

    A model that nothing holds is computed relative to a point that falls freely from its centre
    of mass, and one that only driven things hold, relative to the first of those. Results then also
    give places from that point, in m and world axes, with all their digits: `relative_position` of
    a point mass, `relative_center_of_mass` of a body and `relative_nodes` of a line.

    Parameters
    ----------
    mu : m³/s², the gravitational parameter; the Earth's is 3.986004418e14.
    """

    mu = Checked(checks.positive)

    def __init__(self, mu: float) -> None:
        self.mu = mu

    def __repr__(self) -> str:
        return f"CentralGravity({self.mu!r})"

    def _prepare(self, context: BuildContext) -> None:
        # Any place in the model keeps the digits until the centre of mass is known.
        context._anchored = False

    def _apply(self, context: BuildContext) -> None:
        builder = context.builder
        context.act_on_all()
        masses = np.zeros(builder.count)
        for component, item in _massive(context):
            nodes = _points(item)
            places = builder.starts(nodes)[0] + builder.reference[0, :3]
            if not places.any(axis=1).all():
                raise ModelError(
                    f"{context.label(component)} is at the origin, which is the centre of "
                    f"{self!r}. Measure its position from the centre of the planet."
                )
            masses[nodes] += self._pull(builder, item)
        anchors, driven = _anchors(context), _driven(builder)
        if anchors - set(driven) or not masses.any() or (anchors and context.regime != "motion"):
            return
        if context.regime != "motion":
            raise ModelError(
                f"Nothing holds the model against {self!r}, so it has no state of rest. "
                "Simulate its orbit, or attach it to a fixed point."
            )
        if anchors:
            _follow(context, *next(iter(driven.items())))
        else:
            _restore_digits(context)
            _centre(context, masses)
            orbit = [self.mu, context.time, *builder.reference[:2, :3].ravel()]
            builder.add(FREE_FALL, np.zeros((1, 0)), orbit)
        elastic = (line.nodes[0] for _, line in context.having(Segments) if not line.rigid)
        for first in {builder.range_of(node).nodes[0] for node in elastic}:
            builder.range_of(first).size *= _FINER
        for name, report in context.reports.items():
            if report.kind in _PLACES:
                field = _PLACES[report.kind]
                read = partial(_relative, report.read, field)
                context.reports[name] = report.extended(read, {f"relative_{field}": POSITION})

    def _pull(self, builder: SystemBuilder, item: Mass | Segments) -> Any:
        """Add the elements that pull on it, and return the mass on each of its points."""
        if isinstance(item, Mass):
            builder.add(CENTRAL_MASS, [item.point], [self.mu, 1], builder.signal_rows(item.mass))
            if item.inertia is not None:
                inertia = item.inertia[np.triu_indices(3)]
                builder.add(CENTRAL_GRADIENT, [item.point, item.rotation], [self.mu, *inertia])
            return item.mass
        density, inset = item.cable.mass_per_length, _LINK_INSET if item.rigid else 0.0
        builder.add(CENTRAL_SEGMENT, item.pairs, [self.mu, density, inset], item.rests[:, None])
        lengths = np.convolve([builder.signals[row] for row in item.rests], [0.5, 0.5])
        if winch := item.winch:
            builder.add(CENTRAL_MASS, [winch.mount], [self.mu, density], [winch.stowed])
            lengths[0] += builder.signals[winch.stowed]
        return density * lengths


def _massive(context: BuildContext) -> list[tuple[Component, Any]]:
    """Lines come first."""
    return context.having(Segments) + context.having(Mass)


def _points(item: Mass | Segments) -> np.ndarray:
    return np.array([item.point]) if isinstance(item, Mass) else item.nodes


def _anchors(context: BuildContext) -> set[int]:
    """The points that are fixed in the world, or driven through it."""
    builder = context.builder
    held = (r.nodes.tolist() for r in builder.ranges if r.kind == POINT and not r.free)
    anchors = {node for nodes in held for node in nodes} - {GROUND, *builder.sites}
    return anchors | {GROUND for component in context.model if component._stage == 0}


def _driven(builder: SystemBuilder) -> dict[int, np.ndarray]:
    """The rows of `System.signals` that move each driven point."""
    batches = (parts for element, parts in builder.batches.values() if element is DRIVEN_POINT)
    return {int(part.nodes[0, 0]): part.signals[0] for parts in batches for part in parts}


def _restore_digits(context: BuildContext, shift: np.ndarray | None = None) -> None:
    """Give back what a starting state lost in rounding to world coordinates.

    At 7000 km that is a nanometre, which is more than a short tether stretches. `shift` is the
    local place that the state's relative positions are from, if that is known.
    """
    builder = context.builder
    rounding = 8 * np.spacing(np.linalg.norm(builder.reference[0]))
    for component, item in _massive(context):
        nodes = builder.range_of(_points(item)[0]).nodes  # of all sections together
        record = context.records.get(component)
        relative = record and getattr(record, f"relative_{_PLACES.get(record.kind)}", None)
        if relative is None or np.size(relative) != 3 * len(nodes):
            continue
        relative, rounded = np.reshape(relative, (-1, 3)), builder.starts(nodes)[0]
        shift = rounded[0] - relative[0] if shift is None else shift
        # A state whose world positions were edited keeps them.
        if abs(relative + shift - rounded).max() <= rounding:
            node_range = builder.range_of(nodes[0])
            node_range.q[nodes - node_range.nodes[0], :3] = relative + shift


def _centre(context: BuildContext, masses: np.ndarray) -> None:
    """Move the reference to the centre of mass, and give it the velocity of that centre."""
    builder = context.builder
    q = np.concatenate([node_range.q for node_range in builder.ranges])
    v = np.concatenate([node_range.v for node_range in builder.ranges])
    # The centre of two distant orbits may lie anywhere, even in the planet. Lines need the digits
    # most, so the first one chooses.
    groups = (_points(item) for _, item in _massive(context))
    first = q[next(nodes[0] for nodes in groups if masses[nodes[0]] or len(nodes) > 1)]
    reach = _TOGETHER * np.linalg.norm(first + builder.reference[0])
    weights = masses * (np.linalg.norm(q - first, axis=1) <= reach)
    _move_reference(builder, np.array([weights @ q, weights @ v]) / weights.sum())


def _follow(context: BuildContext, node: int, signals: np.ndarray) -> None:
    """Let the reference move with a driven point, whose own rounding then strains nothing."""
    builder = context.builder
    _restore_digits(context, builder.start(node)[0, :3])
    _move_reference(builder, builder.start(node))
    points = np.concatenate([_points(item) for _, item in _massive(context)])
    batch = builder.add(FOLLOWING, points[:, None], [-np.inf], signals).batch
    builder.batches = {batch: builder.batches[batch], **builder.batches}


def _move_reference(builder: SystemBuilder, motion: np.ndarray) -> None:
    """Add a position and a velocity `(2, 4)` to the reference, and take them from every point."""
    before = builder.reference.copy()
    builder.reference[:2] += motion
    shift = builder.reference - before
    for node_range in builder.ranges:
        if node_range.kind == POINT:
            node_range.q -= shift[0]
            node_range.v -= shift[1]


def _relative(read: Reader, field: str, frames: Frames) -> dict[str, np.ndarray]:
    unmoved = frames._replace(reference=np.zeros_like(frames.reference))
    return {f"relative_{field}": read(unmoved)[field]}
