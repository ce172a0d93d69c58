"""What there is to see in a state: the shapes that pictures, the viewer and exports share."""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from femrigid.results.floors import floor_height
from femrigid.results.state import Record, Records, State
from femrigid.spatial import rotation_matrix

# A model that travels this many times its own size is shown from a frame that moves with it.
_TRAVELS = 30
_MOST_PHASES = 2**19  # complex numbers at a time
_FLOOR_GRID = 65  # vertices each way

CORNERS = np.array(list(product((0, 1), repeat=3)))
_BOX_FACES = np.array(
    [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
)


class Surface(NamedTuple):
    vertices: np.ndarray  # (n, 3), m
    triangles: np.ndarray  # (m, 3), wound outward


def of_kind(records: Records, *kinds: str) -> Iterator[tuple[str, Record]]:
    return ((name, record) for name, record in records.records.items() if record.kind in kinds)


def paid_out(line: Record) -> tuple[np.ndarray, np.ndarray]:
    """The nodes and tensions of a line or strut at one instant, less what a winch has stowed."""
    tension = np.atleast_1d(line.tension)
    first = min(int(line.fields.get("stowed", 0)), len(tension) - 1)
    if "rest_lengths" in line.fields:
        # Between two frames, a segment may be out that the first of them has stowed.
        first = min(first, int(np.argmax(line.rest_lengths > 0)))
    return line.nodes[first:], tension[first:]


def own_surface(record: Record) -> Surface | None:
    """A component's surface in its own axes: its mesh and members, or else its inertia's box."""
    constants = record.constants
    parts = [
        Surface(np.asarray(constants[f"{x}vertices"]), np.asarray(constants[f"{x}triangles"]))
        for x in ("", "member_")
        if f"{x}vertices" in constants and f"{x}triangles" in constants
    ]
    if parts:
        return joined(parts)
    if record.kind != "body" or "inertia" not in constants:
        return None
    moments, axes = np.linalg.eigh(record.inertia)
    squares = 6 * (moments.sum() - 2 * moments) / record.mass
    sides = np.sqrt(np.maximum(squares, 1e-4 * squares.max()))
    centre, origin, turn = (
        np.ravel(record.fields[field][:1] if _has_frames(record) else record.fields[field])
        for field in ("center_of_mass", "position", "orientation")
    )
    corners = (CORNERS - 0.5) * sides @ (axes * np.linalg.det(axes)).T
    triangles = _BOX_FACES[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    return Surface(corners + (centre - origin) @ rotation_matrix(turn), triangles)


def joined(parts: list[Surface]) -> Surface:
    firsts = np.cumsum([0, *(len(part.vertices) for part in parts[:-1])])
    triangles = [part.triangles + first for part, first in zip(parts, firsts, strict=True)]
    return Surface(np.vstack([part.vertices for part in parts]), np.vstack(triangles))


def surface(record: Record) -> Surface | None:
    """The surface of a body or an obstacle at one instant, in world axes."""
    own = own_surface(record)
    if own is None or record.kind != "body":
        return own
    nodes = record.constants.get("vertex_nodes")
    return Surface(placed(record, own.vertices, nodes), own.triangles)


def is_flexible(body: Record) -> bool:
    return "shapes" in body.constants


def placed(body: Record, points: np.ndarray, nodes: Any) -> np.ndarray:
    """Points of a body in world axes, at one instant. A flexible one moves them as `nodes`."""
    if is_flexible(body):
        points = points + np.tensordot(body.amplitudes, body.shapes, 1)[nodes]
    return points @ rotation_matrix(body.orientation).T + body.position


def drawn(records: Records, *kinds: str) -> Iterator[tuple[str, Record]]:
    """As `of_kind`, less the bare interfaces of flexible bodies, which would hide their stress."""
    for name, record in of_kind(records, *kinds):
        if "interface_of" not in record.constants or "member_vertices" in record.constants:
            yield name, record


def wave_elevation(waves: np.ndarray, ramp: Any, x: Any, y: Any, time: Any) -> np.ndarray:
    """m over the still surface, at x and y in m and times in s, which broadcast.

    A row of `waves` is amplitude, kx, ky, angular frequency and phase. `ramp` is in s: one for all
    rows, or one for each.
    """
    if np.ndim(ramp):
        parts = (wave_elevation(waves[ramp == one], one, x, y, time) for one in {0.0, *ramp})
        return np.asarray(sum(parts))
    x, y, time = (np.asarray(values, float)[..., None] for values in (x, y, time))
    height = np.zeros(np.broadcast(x, y, time).shape[:-1])
    # Space and time stay apart until the sum, and few waves at a time go with many points.
    count = max(1, _MOST_PHASES // max(1, np.broadcast(x, y).size, time.size))
    for first in range(0, len(waves), count):
        amplitude, kx, ky, omega, phase = waves[first : first + count].T
        in_space = amplitude * np.exp(1j * (x * kx + y * ky + phase))
        height += np.vecdot(np.exp(1j * time * omega), in_space).real
    return height * (1 - np.cos(np.pi * np.clip(time[..., 0] / ramp, 0, 1))) / 2 if ramp else height


def elevation(water: Record, x: Any, y: Any, time: Any) -> np.ndarray:
    """The height of the water's surface in m, with the axes of `time` and then those of x, y."""
    waves = np.reshape(water.constants.get("waves", ()), (-1, 5))
    time = np.reshape(time, np.shape(time) + (1,) * np.ndim(x))
    return water.surface + wave_elevation(waves, water.constants.get("ramp", 0.0), x, y, time)


def floor_surface(floor: Record, box: np.ndarray) -> Surface:
    """The part of a floor that lies under or over a box `(2, 3)`."""
    points, triangles = sheet(box, _FLOOR_GRID if "heights" in floor.constants else 2)
    points[:, 2] = floor_height(floor, *points[:, :2].T)
    return Surface(points, triangles)


def sheet(box: np.ndarray, count: int) -> Surface:
    """A level grid of count × count vertices over a box `(2, 3)`, at z = 0."""
    x, y = np.meshgrid(*np.linspace(box[0, :2], box[1, :2], count).T)
    first = np.arange(count * count).reshape(count, count)[:-1, :-1].reshape(-1, 1)
    triangles = first + np.array([0, 1, count + 1, 0, count + 1, count])
    return Surface(np.column_stack([x.ravel(), y.ravel(), 0 * x.ravel()]), triangles.reshape(-1, 3))


def ball(count: int = 20) -> Surface:
    """The unit sphere."""
    turn, rise = np.meshgrid(np.linspace(0, 2 * np.pi, count), np.linspace(np.pi, 0, count))
    points = np.stack([np.cos(turn) * np.sin(rise), np.sin(turn) * np.sin(rise), np.cos(rise)], -1)
    return Surface(points.reshape(-1, 3), sheet(np.zeros((2, 3)), count).triangles)


def bounds(*clouds: np.ndarray) -> np.ndarray:
    """The least and greatest coordinates `(2, 3)` of some arrays of points."""
    points = np.concatenate([np.reshape(cloud, (-1, 3)) for cloud in clouds or [np.zeros(3)]])
    return np.array([points.min(axis=0), points.max(axis=0)])


def span(box: np.ndarray) -> float:
    return float((box[1] - box[0]).max())


def moving_bounds(state: State) -> np.ndarray:
    """The box around all that is not scenery."""
    clouds = [line.nodes for _, line in of_kind(state, "line", "strut")]
    for _, record in of_kind(state, "point", "body"):
        shape, radius = surface(record), record.constants.get("radius", 0.0)
        clouds.append(shape.vertices if shape else record.position + np.outer([-1, 1], radius))
    return bounds(*clouds)


class Framing(NamedTuple):
    """The part of the world to show. `origins` `(states, 3)` are subtracted from positions."""

    box: np.ndarray
    origins: np.ndarray

    @property
    def follows(self) -> bool:
        return bool(self.origins.any())


def framing(states: list[State]) -> Framing:
    """Frame the motion, and the scenery near it."""
    boxes = np.array([moving_bounds(state) for state in states])
    origins, first = np.array([_falling_centre(state) for state in states]), states[0]
    scenery = list(of_kind(first, "water", "floor", "obstacle"))
    # A body on its own has nothing to show but its path.
    alone = not any(of_kind(first, "line", "strut")) and len([*drawn(first, "point", "body")]) < 2
    travels = span(bounds(boxes - origins[:, None])) > _TRAVELS * max(map(span, boxes))
    if alone:
        origins[:] = 0
    elif travels and not scenery:
        origins = boxes.mean(axis=1)
    box = bounds(boxes - origins[:, None])
    size = span(box) or 1.0
    near = box + np.array([[-size], [size]])
    for _, record in scenery:
        if record.kind == "obstacle":
            box = bounds(box, np.clip(bounds(record.vertices), *near))
            continue
        if record.kind == "floor":
            heights = floor_surface(record, box).vertices[:, 2]
            if heights.max() >= near[0, 2] and heights.min() <= near[1, 2]:
                low, high = np.clip([heights.min(), heights.max()], *near[:, 2])
                box[:, 2] = min(box[0, 2], low), max(box[1, 2], high)
            continue
        level = record.surface
        if near[0, 2] <= level <= near[1, 2]:
            amplitudes = np.reshape(record.constants.get("waves", ()), (-1, 5))[:, 0]
            crest = min(abs(amplitudes).sum(), 2.5 * np.linalg.norm(amplitudes))
            box[:, 2] = min(box[0, 2], level - crest), max(box[1, 2], level + crest)
    margin = 0.05 * (span(box) or 10.0)
    return Framing(box + np.array([[-margin], [margin]]), origins)


def _falling_centre(state: State) -> np.ndarray:
    """In free orbit, the point that `relative_nodes` are measured from; else the origin."""
    for _, line in of_kind(state, "line"):
        if "relative_nodes" in line.fields:
            return line.nodes[0] - line.relative_nodes[0]
    return np.zeros(3)


def _has_frames(body: Record) -> bool:
    return len(body.fields["position"].shape) == 2
