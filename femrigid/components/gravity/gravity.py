"""Gravity toward a centre, and the reference point that falls with a model in orbit."""

from collections.abc import Callable
from functools import partial
from typing import Any, Self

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
    OBLATE_MASS,
    OBLATE_SEGMENT,
    TOGETHER,
)
from femrigid.components.gravity.reference import LOWEST, PERTURBED_FALL, Lowest, Orbit
from femrigid.engine.builder import POINT, SystemBuilder
from femrigid.engine.frames import Frames
from femrigid.engine.system import GROUND
from femrigid.errors import ModelError
from femrigid.results.fields import POSITION

# Half of a link's mass this far from each end has the moment of inertia of the whole link.
_LINK_INSET = (1 - 3**-0.5) / 2
_GRAZE = 1e-7  # of the radius: so far may what stands on the surface sink into it unnoticed
# The tide strains a tether by parts in a billion, so errors are judged by this fraction of its
# length.
_FINER = 0.01
# By kind of record, the field that holds its point nodes.
_PLACES = {"point": "position", "body": "center_of_mass", "line": "nodes"}


def _oblateness(value: Any, what: str) -> float:
    if not abs(checks.number(value, what)) <= 0.5:
        raise checks.refuse(what, value, "Give a pure number up to 0.5; the Earth's is 1.0826e-3.")
    return float(value)


@public
class CentralGravity(Field):
    """The gravity of a planet at the origin, with its pole along +z, for `Model(gravity=...)`.

    It pulls on lines, point masses and bodies, and puts the gravity-gradient torque on bodies.
    The potential energy is zero at infinity.

    A model that nothing holds is computed relative to a point that falls freely from its centre
    of mass, and one that only driven things hold, relative to the first of those. Results then also
    give places from that point, in m and world axes, with all their digits: `relative_position` of
    a point mass, `relative_center_of_mass` of a body and `relative_nodes` of a line.

    Parameters
    ----------
    mu : m³/s², the gravitational parameter; the Earth's is 3.986004418e14.
    j2 : the oblateness. It acts on all masses, but a body's gradient torque stays a sphere's.
    radius : m, at the equator. `j2` and an `Atmosphere` need it. To get under it earns a warning.
    spin : rad/s about +z, from the world's axes at t = 0. Air and magnetic field turn with it.
    """

    mu = Checked(checks.positive)
    j2 = Checked(_oblateness, 0.0)
    radius = Checked(checks.optional(checks.positive), None)
    spin = Checked(checks.number, 0.0)

    def __init__(
        self, mu: float, *, j2: float = 0, radius: float | None = None, spin: float = 0
    ) -> None:
        self.mu, self.j2, self.radius, self.spin = mu, j2, radius, spin
        self._check()

    @classmethod
    def earth(cls) -> Self:
        """The Earth of WGS 84 and EGM96, with its oblateness and its spin."""
        return cls(3.986004418e14, j2=1.08262668e-3, radius=6378137, spin=7.292115e-5)

    def __repr__(self) -> str:
        given = (f", {x}={getattr(self, x)!r}" for x in ("j2", "radius", "spin") if x in vars(self))
        return f"CentralGravity({self.mu!r}{''.join(given)})"

    def _check(self) -> None:
        if self.j2 and self.radius is None:
            raise checks.refuse("CentralGravity: j2", self.j2, "Give the radius that it refers to.")

    def _prepare(self, context: BuildContext) -> None:
        self._check()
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
        if self.radius and masses.any():
            _watch_surface(context, self.radius)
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
            self._let_fall(context)
        elastic = (line.nodes[0] for _, line in context.having(Segments) if not line.rigid)
        for first in {builder.range_of(node).nodes[0] for node in elastic}:
            builder.range_of(first).size *= _FINER
        for name, report in context.reports.items():
            if report.kind in _PLACES:
                field = _PLACES[report.kind]
                read = partial(_relative, report.read, field)
                context.reports[name] = report.extended(read, {f"relative_{field}": POSITION})

    @property
    def _oblateness(self) -> float:
        return self.j2 and self.j2 * self.radius**2

    def _let_fall(self, context: BuildContext) -> None:
        builder = context.builder
        if not (self.j2 or any(getattr(x, "_perturbs_orbit", False) for x in context.model)):
            conic = [self.mu, context.time, *builder.reference[:2, :3].ravel()]
            builder.add(FREE_FALL, np.zeros((1, 0)), conic)
            return
        orbit = Orbit.starting(self.mu, self._oblateness, context.time, builder.reference)
        nodes, densities, amounts, _ = _mass_table(context)
        builder.add(
            PERTURBED_FALL, nodes[:, None], densities[:, None], amounts[:, None], batch=orbit
        )
        # It moves every point between steps, and must do so before any other element looks.
        builder.batches = {orbit: builder.batches[orbit], **builder.batches}

    def _pull(self, builder: SystemBuilder, item: Mass | Segments) -> Any:
        """Add the elements that pull on it, and return the mass on each of its points."""
        on_mass, on_segment, *oblate = (
            (OBLATE_MASS, OBLATE_SEGMENT, self._oblateness)
            if self.j2
            else (CENTRAL_MASS, CENTRAL_SEGMENT)
        )
        if isinstance(item, Mass):
            builder.add(
                on_mass, [item.point], [self.mu, 1, *oblate], builder.signal_rows(item.mass)
            )
            if item.inertia is not None:
                inertia = item.inertia[np.triu_indices(3)]
                builder.add(CENTRAL_GRADIENT, [item.point, item.rotation], [self.mu, *inertia])
            return item.mass
        density, inset = item.cable.mass_per_length, _LINK_INSET if item.rigid else 0.0
        builder.add(on_segment, item.pairs, [self.mu, density, inset, *oblate], item.rests[:, None])
        lengths = np.convolve([builder.signals[row] for row in item.rests], [0.5, 0.5])
        if winch := item.winch:
            builder.add(on_mass, [winch.mount], [self.mu, density, *oblate], [winch.stowed])
            lengths[0] += builder.signals[winch.stowed]
        return density * lengths


def _massive(context: BuildContext) -> list[tuple[Component, Any]]:
    """Lines come first."""
    return context.having(Segments) + context.having(Mass)


def _points(item: Mass | Segments) -> np.ndarray:
    return np.array([item.point]) if isinstance(item, Mass) else item.nodes


def _mass_table(context: BuildContext) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each point with mass: its node, a density and the signal that this multiplies, its owner."""
    (one,), rows = context.builder.signal_rows(1.0), list[Any]()
    for k, (_, item) in enumerate(_massive(context)):
        if isinstance(item, Mass):
            rows.append([[item.point, item.mass, one, k]])
        else:
            # A node counts as the segment behind it, and so as nothing while it is stowed.
            rests, count = np.append(item.rests[0], item.rests), len(item.nodes)
            densities = np.full(count, item.cable.mass_per_length)
            rows.append(np.column_stack([item.nodes, densities, rests, np.full(count, k)]))
    table = np.concatenate(rows)
    nodes, densities, amounts, owners = table[np.sort(np.unique(table[:, 0], True)[1])].T
    return nodes.astype(int), densities, amounts.astype(int), owners.astype(int)


def _watch_surface(context: BuildContext, radius: float) -> None:
    """Warn once, of the first thing that gets under the surface."""
    nodes, _, amounts, owners = _mass_table(context)
    lowest, limit = Lowest(distances=np.full(len(nodes), np.inf)), [radius * (1 - _GRAZE)]

    def look(places: np.ndarray) -> bool:
        distances = np.minimum(lowest.distances, np.linalg.norm(places[..., :3], axis=1))
        distances[context.assembled.system.signals[amounts, 0] == 0] = np.inf
        if distances.min() < limit[0]:
            part, limit[0] = _massive(context)[owners[distances.argmin()]][0], 0.0
            checks.warn(
                f"{context.label(part)} gets {radius - distances.min():.4g} m under the planet's "
                "radius, and nothing stops it there. Measure positions from the centre, and end a "
                "descent with simulate(until=...)."
            )
        return False

    context.at_rest.append(lambda x: look(x.system.q[nodes] + x.system.reference[0]))
    if context.regime == "motion":
        context.builder.add(LOWEST, nodes[:, None], signals=amounts[:, None], batch=lowest)
        context.watchers.append(lambda x, _: look(x.q[-1, nodes] + x.reference[-1, 0]))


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
    reach = TOGETHER * np.linalg.norm(first + builder.reference[0])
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


def _relative(read: Callable[[Frames], Any], field: str, frames: Frames) -> dict[str, np.ndarray]:
    unmoved = frames._replace(reference=np.zeros_like(frames.reference))
    return {f"relative_{field}": read(unmoved)[field]}
