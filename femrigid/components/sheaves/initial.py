"""The nodes and coordinates of a line with sheaves at the start: as described, or from a state."""

import math
from typing import Any, NamedTuple

import numpy as np

from femrigid import _checks as checks
from femrigid.components.bodies.bodies import BodyPoint
from femrigid.components.context import BuildContext
from femrigid.components.lines import shapes
from femrigid.components.lines.lines import OVERSTRETCHED
from femrigid.components.lines.sections import segment_count, segments_in, shared_out
from femrigid.components.sheaves.route import Grooves, Route
from femrigid.components.winch.initial import asked_speed
from femrigid.components.winch.winch import Winch
from femrigid.engine.builder import Site, SystemBuilder
from femrigid.engine.system import UPRIGHT
from femrigid.errors import ModelError
from femrigid.spatial import rigid_motion, rotation_matrix


class Mounted(NamedTuple):
    """A sheave on its carrier."""

    site: Site
    rotation: int  # the node that turns its axis
    plane: np.ndarray  # (2, 3): unit vectors across the axis, in the axes of that node
    # At the start, in world axes: those of that node, and its angular velocity.
    axes: np.ndarray
    spin: np.ndarray

    @classmethod
    def of(cls, context: BuildContext, sheave: Any) -> "Mounted":
        site, still = context.site(sheave.at), (np.eye(3), np.zeros(3))
        if not sheave.radius:
            return cls(site, UPRIGHT, np.zeros((2, 3)), *still)
        turns = isinstance(sheave.at, BodyPoint)
        x, y, z = sheave.axis @ sheave.at._owner._pose(context)[1] if turns else sheave.axis
        a, b, c = (-y, x, 0.0) if abs(z) < 0.8 else (0.0, -z, y)
        plane = np.array([(a, b, c), (y * c - z * b, z * a - x * c, x * b - y * a)])
        plane /= math.hypot(a, b, c)
        if not turns:
            return cls(site, UPRIGHT, plane, *still)
        orientation, spin = context.builder.start(site.rotation)
        return cls(site, site.rotation, plane, rotation_matrix(orientation), spin[:3])

    def sites(self, builder: SystemBuilder, ends: np.ndarray) -> list[Site]:
        """Those of the two ends of its wrap, which start at these local positions."""
        if not self.plane.any():
            return [self.site] * 2
        offsets = (ends - builder.start(self.site.point)[0, :3]) @ self.axes
        return [Site(self.site.point, self.rotation, tuple(x)) for x in offsets.tolist()]


class Start(NamedTuple):
    """Positions and velocities are local, and those of the nodes rather than of the rope."""

    length: float  # m, unstretched
    described: float  # the same when the first run began, which sizes floors and contacts
    speed: float  # of a winch
    counts: np.ndarray  # of segments, by span
    positions: np.ndarray
    velocities: np.ndarray
    coordinates: np.ndarray  # (sheaves, 2, 3): the three of `laws`, and their rates
    aims: np.ndarray  # see `Route`, also for the next
    guarded: np.ndarray

    def spans(self) -> np.ndarray:
        """m: the unstretched length of each, without the wraps."""
        middles, halves, _ = self.coordinates[:, 0].T
        return np.append(middles - halves, 0.0) - np.append(-self.length, middles + halves)


def from_shape(context: BuildContext, line: Any, mounts: list[Mounted], sites: list[Site]) -> Start:
    """`sites` are those of the line's start, and of its end if that is attached."""
    label, sheaves = context.label(line), line.sheaves
    ends = np.array([context.motion(site) for site in sites])
    centres = np.array([context.motion(mount.site) for mount in mounts])
    planes = np.array([mount.plane @ mount.axes.T for mount in mounts])
    spins = np.array([mount.spin for mount in mounts])
    radii, turns = np.array([(sheave.radius, sheave.turns) for sheave in sheaves]).T
    grooves = Grooves(list(map(context.label, sheaves)), centres[:, 0], radii, planes, turns)
    path = None if line.path is None else line._path_between(context, ends[:, 0])
    route = Route(label, grooves, ends[:, 0] if path is None else path[[0, -1]], path)
    counts, rests = _divide(context, line, route)

    halves, middles = route.halves[1:-1], radii * route.angles.mean(axis=1)
    values = np.column_stack([np.cumsum(rests)[:-1] - rests.sum(), halves, middles])
    arms = grooves.points(route.angles) - centres[:, :1]
    at_sheaves = rigid_motion(centres[:, 1:], spins[:, None], arms)
    last = ends[-1, 1] if len(ends) > 1 else at_sheaves[-1, 1]
    carried = np.vstack([ends[0, 1], *at_sheaves, last]).reshape(-1, 2, 3)
    speed, rates, velocities = _run(context, line, route.spans, rests, carried)
    coordinates = np.stack([values, np.outer(rates, (1, 0, 0))], axis=1)
    motion = np.vstack(route.spans), velocities, coordinates
    start = Start(rests.sum(), rests.sum(), speed, counts, *motion, route.aims, route.guarded())
    if start.spans().min() <= 0:
        raise _too_short(label, start.length, route)
    return start


def _divide(context: BuildContext, line: Any, route: Route) -> tuple[np.ndarray, np.ndarray]:
    """Put nodes on the route. Returns each span's count, and its length with half of each wrap."""
    drawn, wraps = route.lengths(), 2 * route.halves.sum()
    slack = (line.length or drawn.sum()) - drawn.sum()
    if drawn.sum() > OVERSTRETCHED * (drawn.sum() + slack):
        raise _too_short(route.label, line.length, route)
    if abs(slack + wraps) < 0.01 * wraps and wraps > 1e-3 * drawn.sum():
        checks.warn(
            f"{route.label} starts stretched from {line.length:g} m to {drawn.sum():g} m. If its "
            f"length leaves out the wraps, add their {wraps:g} m."
        )
    if line.path is None and slack > 1e-9 * drawn.sum():
        down = context.down(route.spans[0][0])
        counts = _counts(line, route.label, drawn + slack * route.slack_shares(down))
        if (rests := route.hang(counts, line.length, down, context.floor)) is not None:
            return counts, rests
    counts = _counts(line, route.label, drawn * (1 + slack / drawn.sum()))
    return counts, route.divide(counts, line.length)


def _too_short(label: str, length: float, route: Route) -> ModelError:
    return ModelError(
        f"{label}: length is {length:g} m, which is too short for its route of "
        f"{route.lengths().sum():g} m over the sheaves, with the wraps. Lengthen it, or check "
        "that it goes round each axis right-handed."
    )


def _counts(line: Any, label: str, lengths: np.ndarray) -> np.ndarray:
    if line.segment_length is not None:
        what = f"{label}: length / segment_length"
        counts = [segments_in(length, line.segment_length, what) for length in lengths]
        segment_count(sum(counts), what)
        return np.array(counts)
    if isinstance(line.segments, tuple):
        return np.array(line.segments)
    # Spans that are equal but for rounding get the same counts on any machine.
    return np.array(shared_out(line._count(1.0), np.round(lengths / lengths.sum(), 9).tolist()))


def _run(
    context: BuildContext,
    line: Any,
    spans: list[np.ndarray],
    rests: np.ndarray,
    carried: np.ndarray,
) -> tuple[float, np.ndarray, np.ndarray]:
    """The motion that stretches the spans least, whose ends have the velocities `carried`.

    Returns the speed of a winch, the rate of σ at each sheave, and the velocities of the nodes.
    """
    directions = [(x[1:] - x[:-1]) / (shapes.chords(x)[:, None] + 1e-300) for x in spans]
    means = np.array([unit.sum(axis=0) / len(unit) for unit in directions])
    growth = (means * (carried[:, 1] - carried[:, 0])).sum(axis=1)
    winch, speed = line.start, 0.0
    if isinstance(winch, Winch):
        speed = drawn = float(growth.sum()) * (line.end is not None)
        if winch.speed is not None:
            speed = asked_speed(context, winch)
            if winch.max_tension is not None and line.end is not None:
                speed = max(speed, drawn)
    if line.end is not None:
        growth -= (growth.sum() - speed) * rests / rests.sum()
    rates = np.cumsum(growth[:-1]) - speed
    velocities = [
        a + np.arange(len(x))[:, None] / (len(x) - 1) * (b - a)
        for (a, b), x in zip(carried, spans, strict=True)
    ]
    if line.end is None:
        # The tail is drawn along itself.
        tail = directions[-1]
        velocities[-1][1:] -= rates[-1] * tail * np.arange(1, len(tail) + 1)[:, None] / len(tail)
    return speed, rates, np.vstack(velocities)


def from_state(context: BuildContext, line: Any, mounts: list[Mounted]) -> Start:
    record, label = context.records[line], context.label(line)
    counts = np.asarray(record.constants.get("span_segments", ()), int)
    if len(counts) != len(mounts) + 1:
        raise ModelError(
            f"{label}: it has {len(mounts)} sheaves, but {max(len(counts) - 1, 0)} in the starting "
            "state. Give it those that it had, or another name, to start it as described."
        )
    had = tuple(counts.tolist()) if isinstance(line.segments, tuple) else int(counts.sum())
    if line.segments not in (None, had):
        remedy = f"The starting state has {had}: give it those."
        raise checks.refuse(f"{label}: segments", line.segments, remedy)
    stored = checks.positive(record.length, f"{label}: length in the starting state")
    fed = isinstance(line.start, Winch)
    length = stored if fed else line.length or stored
    like = np.zeros((counts.sum() + len(counts), 3))
    positions = context.local(context.start(line, "nodes", like))
    velocities = context.start(line, "velocities", like) - context.start(line, "flows", like)
    coordinates = np.array(
        [_coordinates(context, *pair) for pair in zip(line.sheaves, mounts, strict=True)]
    )
    coordinates[:, :, 0] *= length / stored
    speed = float(getattr(context.records.get(line.start), "speed", 0.0)) if fed else 0.0
    records = [context.records[sheave] for sheave in line.sheaves]
    aims, guarded = np.array([(x.aims, x.guarded) for x in records], int).swapaxes(0, 1)
    velocities = context.local_velocity(velocities)
    start = Start(
        length, record.described, speed, counts, positions, velocities, coordinates, aims, guarded
    )
    if not start.spans().min() > 0:
        raise ModelError(
            f"{label}: its sheaves are not in the order of the starting state. Give them as they "
            "were, or give the line another name, to start it as described."
        )
    return start


def _coordinates(context: BuildContext, sheave: Any, mount: Mounted) -> np.ndarray:
    was = getattr(context.records.get(sheave), "constants", {}).get("groove")
    if was is None or not np.allclose(was, sheave.radius * mount.plane, 1e-9, 1e-12):
        raise ModelError(
            f"{context.label(sheave)}: the starting state has no such sheave, with this radius and "
            "axis. Give it those that it had, or give its line another name, to start that as "
            "described."
        )
    return context.start(sheave, "coordinates", np.zeros(6)).reshape(2, 3)
