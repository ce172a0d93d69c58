"""A line of a MoorDyn file, as a `Tether`, or as a `Rod` where it is clamped."""

import math
from typing import Any, NamedTuple

import numpy as np

from femrigid import _checks as checks
from femrigid.components.floor.floor import Floor
from femrigid.components.lines import shapes
from femrigid.components.lines.lines import Line, Tether
from femrigid.components.rods.rods import Clamp, Rod
from femrigid.importers.moordyn import tables
from femrigid.spatial import exponential_map, rotation_matrix

# No mooring is drawn with this strain; a length or a position is most likely wrong.
_OVERSTRETCHED = 0.1
_SHARPEST = math.pi / 3  # rad at each node, where a line turns from its clamp into its catenary


class End(NamedTuple):
    """Where a line can end."""

    at: Any  # the attachment
    position: np.ndarray  # in the world at t = 0
    leaves: np.ndarray | None = None  # the direction of a line with EI, away from its clamp


def make_line(line: tables.Line, ends: list[End], ground: Floor, name: str) -> Line:
    segment, ei = line.length / line.segments, line.type.section["ei"]
    sizes: Any = {"length": line.length, "segments": line.segments, "name": name}
    if (strain := math.dist(*(x.position for x in ends)) / line.length - 1) > _OVERSTRETCHED:
        checks.warn(
            f"{line.row.place}: {name} starts stretched from {line.length:g} m to "
            f"{(1 + strain) * line.length:g} m, which takes {line.type.ea * strain:.3g} N. Check "
            "its length and its ends."
        )
    if not ei or all(end.leaves is None for end in ends):
        return Tether(line.type.cable(segment), ends[0].at, ends[1].at, **sizes)
    start, end = (
        x.at if x.leaves is None else Clamp(x.at, sign * x.leaves)
        for x, sign in zip(ends, (1, -1), strict=True)
    )
    path = _path(ends, np.full(line.segments, segment), ground)
    return Rod(line.type.cable(segment, gj=ei), start, end, **sizes, path=path)


def _path(ends: list[End], rests: np.ndarray, ground: Floor) -> np.ndarray | None:
    """A catenary that curves into each clamp; None if it leaves along them as it is."""
    places = np.array([end.position for end in ends])
    points = shapes.between(places[0], places[1], rests)
    if rests.sum() > math.dist(*places) * (1 + 1e-9):
        down = np.array([0, 0, -1.0])
        points = shapes.hanging(places, rests, down, lambda x: ground.height_at(*x.T[:2]))
    chords, changed = np.diff(points, axis=0), False
    for end, sign in zip(ends, (1, -1), strict=True):
        outward = sign * chords[::sign]
        if end.leaves is None:
            continue
        axis = np.cross(outward[0], end.leaves)
        angle = math.atan2(np.linalg.norm(axis), outward[0] @ end.leaves)
        if np.linalg.norm(axis) < 1e-9 * rests[0]:
            axis = np.linalg.svd(outward[:1])[2][1]
        for k in range(min(int(angle / _SHARPEST), len(rests) // 2)):
            turn = (angle - (k + 0.5) * _SHARPEST) * axis / np.linalg.norm(axis)
            chords[::sign][k] = rotation_matrix(exponential_map(turn)) @ chords[::sign][k]
            changed = True
    points = places[0] + np.cumsum(np.pad(chords, ((1, 0), (0, 0))), axis=0)
    return points + shapes.between(np.zeros(3), places[1] - points[-1], rests) if changed else None
