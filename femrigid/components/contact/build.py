"""Set up the contact of two colliders: its primitives, its stiffness, and the overlap at the
start."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any, Protocol

import numpy as np

from femrigid._numba.structs import aligned
from femrigid.components.base import Component
from femrigid.components.capabilities import SELF_CONTACT
from femrigid.components.contact.broad_phase import GAP, OVERLAP, STATE, A, B, ContactBatch, bound
from femrigid.components.contact.bundles import Bundle, neighbours
from femrigid.components.contact.colliders import LineCollider, RigidCollider
from femrigid.components.contact.friction import MODES
from femrigid.components.contact.kernels import CONTACT, GROUNDING, HISTORY_WIDTH
from femrigid.components.contact.penalty import penalty
from femrigid.components.contact.primitives import Primitives
from femrigid.components.contact.solids import Ball, ground, spikes, supports
from femrigid.components.context import BuildContext
from femrigid.components.lines import shapes
from femrigid.engine.assembled import AssembledSystem
from femrigid.engine.frames import Frames
from femrigid.engine.system import GROUND, System
from femrigid.errors import ModelError
from femrigid.results.fields import HISTORY

# Overlaps are judged by a thickness: a line's diameter, or this fraction of the smaller solid's
# size.
_THICKNESS = 0.005
_TAPER = 0.005  # the fraction of it by which a segment is thinner at its ends
_BOUNDLESS = 1e30  # m
# Diameters along a line: within the first it does not touch itself, and within the second not
# what it is tied to.
_NEIGHBOURS, _LEAD = 2.0 * (1 - 1e-9), 4.0
# The deepest overlap at the start: of a line in diameters, and of a solid in its size.
_DEEP_LINE, _DEEP_SOLID = 0.55, 0.03
# Friction states that a frame holds: for a line, beyond one for each segment; and for a solid.
_SPARE_ROWS, _SOLID_ROWS = 8, 16


class Surfaces(Protocol):
    """What a `Contact` and a `Floor` say about them."""

    friction: Any
    restitution: Any


class ContactPair:
    """The batches between two colliders. A floor is a `b` whose solid is None.

    The friction states go into results as the internal field `kept_in`: a component and a name.
    """

    def __init__(
        self,
        context: BuildContext,
        owner: Component,
        a: LineCollider | RigidCollider,
        b: LineCollider | RigidCollider,
        surfaces: Surfaces,
        kept_in: tuple[Component, str],
    ) -> None:
        keeper, field = self._kept_in = kept_in
        self._context, self._owner, self._sign = context, owner, 1.0
        if isinstance(a, RigidCollider) and isinstance(b, LineCollider):
            a, b, self._sign = b, a, -1.0
        self.a, self.b = a, b
        if isinstance(a, LineCollider) and a.label == b.label:
            context.shared(SELF_CONTACT, set).add(a.parts.nodes[0])
        self._floor = isinstance(b, RigidCollider) and b.solid is None
        self._size = a.size if self._floor else min(a.size, b.size)
        if isinstance(a, LineCollider):
            self._thickness = self._size if isinstance(b, LineCollider) else a.size
        else:
            self._thickness = _THICKNESS * self._size
        # Two solids meet both ways: the edges of each against the faces of the other.
        mutual = isinstance(a, RigidCollider) and not self._floor
        self._batches = [self._batch(surfaces) for _ in range(1 + mutual)]
        element = GROUNDING if self._floor else CONTACT
        rows = len(a.pairs) + _SPARE_ROWS if isinstance(a, LineCollider) else _SOLID_ROWS
        size = HISTORY_WIDTH * rows * bool(self._batches[0].friction)
        self._rows = [
            context.builder.add(element, [GROUND] * 4, batch=batch, history=size)
            for batch in self._batches
        ]
        self._friction = context.history(keeper, field, size * len(self._rows))
        if not (pairs := context.shared(ContactPair, list)):
            context.afterwards.append(partial(_begin_all, pairs))
        pairs.append(self)

    def read(self, frames: Frames) -> dict[str, np.ndarray]:
        first, *others = (frames.output(rows)[:, 0] for rows in self._rows)
        force = first[:, :3] - sum(other[:, :3] for other in others)
        return {"force": self._sign * force, "overlap": np.max([first, *others], axis=0)[:, 3]}

    def _batch(self, surfaces: Surfaces) -> ContactBatch:
        context, mode = self._context, MODES[self._context.regime]
        moves = context.regime == "motion"
        mass, restitution = min(self.a.mass, self.b.mass), surfaces.restitution * moves
        # A line's nodes land all the time, and each holds little of the energy.
        solid = any(
            isinstance(x, RigidCollider) and math.isfinite(x.mass) for x in (self.a, self.b)
        )
        return ContactBatch(
            **penalty(context, mass, self._thickness, restitution)._asdict(),
            impacts=moves and (solid or restitution > 0),
            a=Primitives(),
            b=Primitives(),
            thickness=self._thickness,
            friction=surfaces.friction * bool(mode),
            mode=mode,
            coupled=math.isfinite(max(self.a.mass, self.b.mass)),
            time=context.time,
            scratch=aligned(8, 3, 4),
        )

    def _begin(self, assembled: AssembledSystem) -> None:
        """List the first pairs. An overlap that reaches the cores calls for smaller cores."""
        a, b, system = self.a, self.b, assembled.system
        if isinstance(a, LineCollider) and isinstance(b, LineCollider):
            self._exclude_neighbours(assembled, a, b)
        elif isinstance(a, LineCollider) and isinstance(b, RigidCollider):
            a.clear = self._lead(assembled, a, b, 0), self._lead(assembled, a, b, -1)
        for sets in self._choices():
            found = list(map(partial(self._survey, assembled), self._batches, sets))
            depth, cut = max(depth for depth, _ in found), any(cut for _, cut in found)
            if not cut:
                break
        deep = _DEEP_LINE if isinstance(a, LineCollider) else _DEEP_SOLID
        deep *= self._thickness if isinstance(a, LineCollider) else self._size
        # The static solver lifts a body out of the floor from any depth.
        lifted = self._floor and self._context.regime != "motion"
        if (cut or depth > deep) and not lifted:
            self._refuse("" if cut and not self._floor else f", by {depth:.3g} m")
        if not self._floor and (_within(system, a, b) or _within(system, b, a)):
            self._refuse("")

        # What carried a load in the starting state goes on doing so.
        loaded = float(getattr(self._context.records.get(self._owner), "overlap", 0.0))
        for batch in self._batches:
            overlaps = batch.values[: batch.pairs, OVERLAP]
            overlaps[:] = 0.0 if lifted else np.maximum(0.0, overlaps - loaded * (1 + 1e-6))
        if self._friction.size:
            self._keep_friction()

    def _keep_friction(self) -> None:
        """Take the friction states from the starting state, and put them in the results."""
        tables = self._friction.reshape(len(self._batches), -1, HISTORY_WIDTH)
        for batch, (others, *rows) in zip(self._batches, tables, strict=True):
            keys, states = batch.keys[: batch.pairs], batch.vectors[: batch.pairs, STATE, :3]
            stored = {row[0]: row[1:] for row in rows}
            for p in np.flatnonzero(batch.values[: batch.pairs, GAP] < 0):
                states[p] = stored.get(1 + keys[p, A] * batch.b.count + keys[p, B], others[1:])
        keeper, field = self._kept_in

        def read(frames: Frames) -> dict[str, np.ndarray]:
            return {field: np.hstack([frames.history(rows) for rows in self._rows])}

        self._context.add_fields(keeper, read, {field: HISTORY})

    def _refuse(self, amount: str) -> None:
        a, b = self.a.label, self.b.label
        if isinstance(self.a, LineCollider) and isinstance(self.b, LineCollider):
            batch = self._batches[0]
            deepest = batch.keys[batch.values[: batch.pairs, GAP].argmin()]
            a, b = self.a.label_at(deepest[A]), self.b.label_at(deepest[B])
        whom = "itself" if a == b else b
        opening = "" if self._floor else f"{self._context.label(self._owner)}: "
        hint = "; a line's path must keep half its diameter clear" * isinstance(
            self.a, LineCollider
        )
        raise ModelError(f"{opening}{a} starts deep inside {whom}{amount}. Move them apart{hint}.")

    def _survey(
        self, assembled: AssembledSystem, batch: ContactBatch, sets: tuple[Primitives, Primitives]
    ) -> tuple[float, bool]:
        """The deepest overlap, and whether the cores cut each other."""
        (batch.a, batch.b), reach = sets, sets[0].radius + sets[1].radius
        batch.set(taper=8 * _TAPER * self._thickness * reach, pairs=0, outdated=True)
        # With the taper, primitives that cut may seem up to 0.71 of its root apart.
        batch.core = reach - 0.75 * math.sqrt(batch.taper)
        batch.rebuild(assembled)
        bound(assembled.system, batch)
        batch.stale = False
        depth = -batch.values[: batch.pairs, GAP].min(initial=0.0)
        return depth, depth > 0.9 * batch.core

    def _choices(self) -> Iterator[list[tuple[Primitives, Primitives]]]:
        """The primitive sets of each batch, with ever more rounding."""
        a, b, size, skin = self.a, self.b, self._size, 2 * self._thickness
        if isinstance(a, LineCollider):
            if isinstance(b, LineCollider):
                yield [(a.primitives(), b.primitives())]
                return
            for rounding in 0.0, min(a.size / 2, b.solid.wall / 2):
                stride = max(a.parts.rest, 4 * a.size)
                yield [(a.primitives(), b.primitives(b.solid.faces(rounding), skin / 8, stride))]
            return
        assert isinstance(b, RigidCollider)
        if self._floor:
            data = spikes(supports(a.solid, b.field), 0.0), ground(size, b.field)
            yield [
                (a.primitives(data[0], _BOUNDLESS, _BOUNDLESS), b.primitives(data[1], skin, size))
            ]
            return
        counts = [len(getattr(collider.solid, "triangles", "o")) for collider in (a, b)]
        # Between fine meshes, a wide margin would pair everything with everything.
        stride = size * np.clip(4 / math.sqrt(max(counts)), 0.02, 0.5)
        for fraction in _THICKNESS / 2, 2 * _THICKNESS, _DEEP_SOLID:
            first, second = (min(fraction * size, collider.solid.wall / 3) for collider in (a, b))
            yield [
                (
                    one.primitives(one.solid.edges(own), skin / 2, stride),
                    other.primitives(other.solid.faces(theirs), skin / 2, stride),
                )
                for one, own, other, theirs in [(a, first, b, second), (b, second, a, first)]
            ]

    def _exclude_neighbours(
        self, assembled: AssembledSystem, a: LineCollider, b: LineCollider
    ) -> None:
        batch, q, sites = self._batches[0], assembled.system.q, assembled.builder.sites
        near, ties = _NEIGHBOURS * max(a.size, b.size), []
        if isinstance(a, Bundle) or isinstance(b, Bundle):
            batch.set(neighbours=neighbours(assembled, a, b, near), one_set=a is b)
            return
        batch.apart = near if a.parts is b.parts else 0.0
        first, second = a.parts.nodes, b.parts.nodes
        for m in first[[0, -1]].tolist():
            ties += [
                (m, n)
                for n in second[[0, -1]].tolist()
                if m != n and m in sites and n in sites and np.linalg.norm(q[m] - q[n]) < near
            ]
            if a.parts is not b.parts and m in second[[0, -1]]:
                ties.append((m, m))  # the junction of two sections
            if m in sites and sites[m].point in second:
                ties.append((m, sites[m].point))
        for n in second[[0, -1]].tolist():
            if n in sites and sites[n].point in first:
                ties.append((sites[n].point, n))
        batch.junctions = np.reshape(
            [(m - first[0], n - second[0], near) for m, n in ties], (-1, 3)
        )

    def _lead(
        self, assembled: AssembledSystem, line: LineCollider, other: RigidCollider, end: int
    ) -> float:
        """How much of a line does not touch the solid that this end is tied to, in m."""
        system, nodes = assembled.system, line.nodes(assembled.system)[:: end or 1]
        winch = None if end else line.parts.winch
        site = assembled.builder.sites.get(int(winch.mount if winch else nodes[0]))
        if site is None:
            return 0.0
        path = other.to_own(system, system.q[nodes, :3])
        probes = path[0] + line.size * np.vstack([np.eye(3), -np.eye(3), _DIAGONALS])
        inside = [other.solid.contains(probe) for probe in probes]
        fixed = math.isinf(other.mass)
        if site.point != other.point and not (
            fixed and not assembled.free[site.point] and any(inside)
        ):
            return 0.0
        lead = _LEAD * line.size
        if not all(inside):
            return lead
        if not fixed:
            # The solid may turn, and the line then leaves it anywhere.
            return lead + np.linalg.norm(other.solid.surface()[0] - path[0], axis=1).max()
        arcs = np.append(0, np.cumsum(shapes.chords(path)))
        buried = line.size
        while buried < arcs[-1] and other.solid.contains(
            np.array([np.interp(buried, arcs, axis) for axis in path.T])
        ):
            buried *= 1.2
        return lead + 1.5 * buried if buried < arcs[-1] else 0.0


def _begin_all(pairs: list[ContactPair], assembled: AssembledSystem) -> None:
    assembled.place()
    for pair in pairs:
        pair._begin(assembled)
    assembled.build_pattern()


_DIAGONALS = (np.indices((2, 2, 2)).reshape(3, 8).T - 0.5) * 1.2


def _within(
    system: System, inner: LineCollider | RigidCollider, outer: LineCollider | RigidCollider
) -> bool:
    """Whether one lies wholly inside the other, where no surfaces meet."""
    if isinstance(outer, LineCollider):
        return False
    if isinstance(inner, LineCollider):
        nodes, (start, end) = inner.nodes(system), np.array(inner.clear) / inner.parts.rest
        points = system.q[nodes[math.ceil(start) : max(0, len(nodes) - math.ceil(end))], :3]
    else:
        own = np.zeros((1, 3)) if isinstance(inner.solid, Ball) else inner.solid.surface()[0]
        points = inner.to_system(system, own)
    samples = outer.to_own(system, points[:: max(1, len(points) // 8)])
    # A line whose centre lies in the surface is not inside.
    samples = (samples[:, None] + 0.05 * _DIAGONALS * min(inner.size, outer.size)).reshape(-1, 3)
    return len(samples) > 0 and all(map(outer.solid.contains, samples))
