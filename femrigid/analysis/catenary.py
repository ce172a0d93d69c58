"""Give a lumped line the tangent of a continuous one, where it leaves the floor.

A lumped line turns about the last node on the floor, and a continuous one about its touchdown,
which lies up to half a segment from there. So that node is pinned, and the segment that rises from
it gets the stiffness of the catenary from the true touchdown to its far end. The rest of the line
is the midpoint rule for the same integral, and needs no change.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from femrigid.components.capabilities import Segments
from femrigid.components.context import BuildContext
from femrigid.components.floor.kernels import CHECKED_FLOOR, FLOOR, PENALTY_FLOOR
from femrigid.components.lines.lines import Line
from femrigid.components.lines.parts import LineParts
from femrigid.engine.builder import MULTIPLIER, STATES, Site
from femrigid.spatial import rigid_map

_PINNED = 1e6  # times the stiffness across the segment
# The midpoint rule is within 1 % if the line turns by less than this, in rad, at its first lifted
# node, and has this many segments off the floor.
_SHARPEST, _FEWEST = 0.15, 12
# Without the correction, the error falls only as fast as the segments' length.
_FEWEST_UNCORRECTED = 150


class _Segment(NamedTuple):
    """One that has a node on the floor, seen from that node."""

    near: int
    far: int
    length: float  # m, unstretched
    weight: float  # N/m, less its buoyancy
    tension: float  # N
    cable: Any
    depth: float  # m: the deepest that its section presses into the floor
    rises: bool
    line: Any
    lifted: int  # how many segments of that are off the floor


class _Touchdown(NamedTuple):
    segment: _Segment
    axes: np.ndarray  # rows: along the floor, its normal, and across
    flexibility: np.ndarray  # (2, 2), m/N, along the first two, without stretch
    pinned: bool
    inner: list[int] | None


class Touchdowns:
    """Those of a model at rest. `held` are the nodes whose stiffness is asked for.

    `coarseness` says, for each line that has one, how many times too long its segments are.
    """

    def __init__(self, context: BuildContext, held: list[int]) -> None:
        self._context, self._system = context, context.assembled.system
        self._held = held
        self._found: list[_Touchdown] = []
        self.coarseness: dict[Any, float] = {}
        context.assembled.assemble()
        context.assembled.measure()
        meeting = defaultdict(list)
        for line, parts in context.all(Line) if context.floor and context.uniform else ():
            for segment in self._on_the_floor(line, parts):
                meeting[self._site(segment.near)].append(segment)
        for segments in meeting.values():
            self._found += filter(None, (self._touchdown(x, segments) for x in segments if x.rises))

    @property
    def inner_nodes(self) -> list[int]:
        """Those of the segments that are replaced, which must be left out of the unknowns."""
        return [node for found in self._found for node in found.inner or ()]

    @property
    def carriers(self) -> list[int]:
        """The points whose rows `corrected` needs, even if they are prescribed."""
        return [self._site(node).point for found in self._found for node in found.segment[:2]]

    def corrected(self, tangent: Any) -> Any:
        """The sparse stiffness, with three rows for each node."""
        from scipy.sparse import coo_array

        entries = []
        for found in self._found:
            segment, axes, flexibility, pinned, _ = found
            (near, at_near), (far, at_far) = map(self._motion, segment[:2])
            lumped = -tangent[far[0] : far[0] + 3, near[0] : near[0] + 3].toarray()
            relative = np.hstack([-at_near, at_far])
            own = self._change(found, axes @ lumped @ axes.T)
            change = relative.T @ axes.T @ own @ axes @ relative
            change[:3, :3] += pinned * _PINNED / flexibility[1, 1] * np.outer(axes[1], axes[1])
            places = np.append(near, far)
            entries.append((change.ravel(), *np.meshgrid(places, places, indexing="ij")))
        if not entries:
            return tangent
        values, rows, columns = (np.concatenate(x, axis=None) for x in zip(*entries, strict=True))
        return (tangent + coo_array((values, (rows, columns)), tangent.shape)).tocsr()

    def _on_the_floor(self, line: Any, parts: LineParts) -> Iterator[_Segment]:
        context, system = self._context, self._system
        assert context.floor is not None
        points = system.q[parts.nodes, :3]
        clearance = points[:, 2] - context.floor(points)
        lies = clearance <= 1e-9 * parts.rest
        tensions = np.concatenate([x.batch.outputs[x.rows, 0] for x in parts.segments]).clip(0)
        # Of a row of nodes on the floor, only the ends matter.
        inside: Any = sliding_window_view(np.pad(lies, 1), 4).all(axis=1)
        for section in context.of(line, Segments):
            first, lengths = section.nodes[0] - parts.nodes[0], system.signals[section.rests, 0]
            depth = max(0.0, -clearance[first : first + len(section.nodes)].min())
            for k, length in enumerate(lengths.tolist(), first):
                for near, far in () if inside[k] or length <= 0 else ((k, k + 1), (k + 1, k)):
                    if lies[near]:
                        yield _Segment(
                            int(parts.nodes[near]),
                            int(parts.nodes[far]),
                            length,
                            self._weight(section.cable, points[near, 2]),
                            tensions[k],
                            section.cable,
                            depth,
                            rises=not lies[far],
                            line=line,
                            lifted=int(
                                np.count_nonzero(~lies[1:] & (system.signals[parts.rests, 0] > 0))
                            )
                            or 1,
                        )

    def _inner(self, segment: _Segment) -> list[int] | None:
        """Its multiplier or its states. None if it joins more than two points, as a rod's does."""
        assembled, label = self._context.assembled, self._context.label(segment.line)
        ends, found = sorted(segment[:2]), []
        for part in assembled.instances():
            if part.owner == label and part.width and part.nodes.shape[1] > 1:
                rows = part.batch.nodes[: part.batch.count]
                found += rows[(rows[:, :2] == ends).all(axis=1), 2:].tolist()
        inner = [node for row in found for node in row]
        plain = found and np.isin(assembled.kinds[inner], (MULTIPLIER, STATES)).all()
        return inner if plain else None

    def _weight(self, cable: Any, height: float) -> float:
        context, mass = self._context, cable.mass_per_length
        water = next((x for x in context.model if getattr(x, "_is_water", False)), None)
        if water and height + context.builder.reference[0, 2] < water.surface:
            mass -= water.density * math.pi / 4 * cable.diameter**2
        return -context.builder.gravity[0, 2] * mass

    def _touchdown(self, segment: _Segment, meeting: list[_Segment]) -> _Touchdown | None:
        """None where the line does turn about the node: at an anchor, or a clump weight."""
        site, chord, axes = self._site(segment.near), self._chord(segment), self._axes(segment)
        pull, lift, _ = axes @ chord * segment.tension / np.linalg.norm(chord)
        weight, length = segment.weight * axes[1, 2], segment.length
        if weight <= 0 or site.point == self._site(segment.far).point:
            return None
        pull, at_node = max(pull, 1e-6 * weight * length), lift - weight * length / 2
        flexibility = _catenary(pull, max(at_node, 0), lift + weight * length / 2) / weight
        others = [x for x in meeting if x is not segment and x.weight > 0]
        free = self._context.assembled.free[site.point] and site.rotation < 0
        pinned = bool(free and site.point not in self._held)
        if at_node > 0:
            beyond = at_node - self._point_load(site, meeting) if pinned and others else 0.0
            if beyond <= 0:
                return None
            behind = others[0]
            # On a soft floor, the touchdown lies further back than where the line comes out of it.
            most = (
                behind.weight * behind.length / 2 + 2 * (pull * behind.weight * behind.depth) ** 0.5
            )
            flexibility += _catenary(pull, 0, min(beyond, most)) / behind.weight
        needed = max(weight * length / pull / _SHARPEST, _FEWEST / segment.lifted)
        # Bending spreads a touchdown over several segments, and the catenary does not hold there.
        spread = np.sqrt(np.max(segment.cable.ei) / max(pull, weight * length)) / length
        inner = self._inner(segment)
        if spread * max(1.0, needed) > 1 or (spread and inner is None):
            needed = max(needed, _FEWEST_UNCORRECTED / segment.lifted)
        self.coarseness[segment.line] = max(needed, self.coarseness.get(segment.line, 0.0))
        return None if spread > 1 else _Touchdown(segment, axes, flexibility, pinned, inner)

    def _point_load(self, site: Site, meeting: list[_Segment]) -> float:
        """N, downward: all that a point carries besides its lines, from its balance."""
        load = self._floor_forces[site.point, 2]
        for segment in meeting:
            chord = self._chord(segment)
            load += segment.tension * chord[2] / (np.linalg.norm(chord) or 1.0)
            load -= segment.weight * segment.length / 2
        return max(0.0, load)

    @cached_property
    def _floor_forces(self) -> np.ndarray:
        assembled, loads = self._context.assembled, self._system.loads
        floors = FLOOR, PENALTY_FLOOR, CHECKED_FLOOR
        batches = [
            x.address for x, (kind, _) in assembled.builder.batches.items() if kind in floors
        ]
        self._system.loads = loads[np.isin(loads[:, 1], batches)]
        forces = assembled.assemble(place=False).copy()
        self._system.loads = loads
        return forces

    def _axes(self, segment: _Segment) -> np.ndarray:
        assert self._context.floor is not None
        chord, point = self._chord(segment), self._system.q[segment.near, :3]
        steps = 1e-3 * segment.length * np.eye(3)[:2]
        slopes = (self._context.floor(point + steps) - self._context.floor(point - steps)) / 2
        normal = _unit(np.append(-slopes / steps[0, 0], 1.0))
        across = np.cross(chord, normal)
        if np.linalg.norm(across) < 1e-9 * segment.length:  # it hangs straight down
            across = np.cross((1, 0, 0), normal)
        across = _unit(across)
        return np.array([np.cross(normal, across), normal, across])

    def _change(self, found: _Touchdown, lumped: np.ndarray) -> np.ndarray:
        """What turns a segment's `lumped` stiffness into the catenary's, both in its `axes`."""
        segment, axes, flexibility, _, inner = found
        chord = axes @ self._chord(segment)
        along, across = _unit(chord), segment.tension / np.linalg.norm(chord)
        if inner is None:
            # Its stiffness is not all between its points, so only that across it is changed.
            rise = np.array([-along[1], along[0], 0])
            return (1 / (rise[:2] @ flexibility @ rise[:2]) - across) * np.outer(rise, rise)
        kinds, axial = self._context.assembled.kinds[inner], along @ lumped @ along
        # That leaves out a creep state, and is nothing in a slack segment.
        if len(kinds) or axial < 1e-9 * segment.cable.ea / segment.length:
            axial = np.inf if MULTIPLIER in kinds else segment.cable.ea / segment.length
        continuous = np.diag([0, 0, across])
        continuous[:2, :2] = np.linalg.inv(flexibility + np.outer(along[:2], along[:2]) / axial)
        return continuous - lumped

    def _chord(self, segment: _Segment) -> np.ndarray:
        return (self._system.q[segment.far] - self._system.q[segment.near])[:3]

    def _site(self, node: int) -> Site:
        return self._context.builder.sites.get(node, Site(node))

    def _motion(self, node: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows of what carries a node, and the map from those to its shift."""
        point, rotation, _ = self._site(node)
        if rotation < 0:
            return 3 * point + np.arange(3), np.eye(3)
        arm = (self._system.q[node] - self._system.q[point])[:3]
        return (3 * np.array([[point], [rotation]]) + np.arange(3)).ravel(), rigid_map(arm)


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / np.linalg.norm(vector)


def _catenary(pull: float, low: float, high: float) -> np.ndarray:
    """The flexibility `(2, 2)` of a catenary, times its weight per length.

    It is the integral of (I - t tᵀ) / T over the vertical force, from `low` to `high`, with the
    horizontal force `pull`.
    """

    def integral(lift: float) -> np.ndarray:
        slope = lift / pull
        secant = math.hypot(1, slope)
        sine, drop = slope / secant, -(slope**2) / (secant * (1 + secant))
        along = math.asinh(slope) - sine if slope > 1e-3 else slope**3 / 3
        return np.array([[along, drop], [drop, sine]])

    return integral(high) - integral(low)
