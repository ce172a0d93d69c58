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

# No mooring is drawn with this strain; a length or a position is most likely wrong.
_OVERSTRETCHED = 0.1
_SHARPEST = 1.0  # the change of direction at a node of a starting shape: 60°
_MOST_ROUNDS = 500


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
    """A catenary that is rounded at its clamps and its folds; None if it needs none, or is taut."""
    start, end = places = np.array([x.position for x in ends])
    if rests.sum() <= math.dist(start, end) * (1 + 1e-6):
        return None
    down = np.array([0, 0, -1.0])
    points = shapes.hanging(places, rests, down, lambda x: ground.height_at(*x.T[:2]))
    ways = _unit(np.diff(points, axis=0))
    for count in range(_MOST_ROUNDS):
        first, last = (
            ways[k] if x.leaves is None else sign * x.leaves
            for x, k, sign in zip(ends, (0, -1), (1, -1), strict=True)
        )
        changes = np.diff([first, *ways, last], axis=0)
        excess = np.linalg.norm(changes, axis=1, keepdims=True) - _SHARPEST
        miss = end - start - rests @ ways
        if excess.max() < 0.2 and (count == 0 or np.linalg.norm(miss) < 1e-9 * rests[0]):
            return start + np.cumsum([(0, 0, 0), *rests[:, None] * ways], axis=0) if count else None
        # Spread each sharp turn to its neighbours. Opposite directions need a push to one side.
        pulls = 0.4 * excess.clip(0) * changes * (excess.max() >= 0.2)
        ways = _unit(ways + np.diff(pulls, axis=0) + 1e-3 * (count == 0) * np.array([1, 2, -3]))
        # Then close the gap, by the least turns of all segments.
        across = np.eye(3) - ways[:, :, None] * ways[:, None]
        turn = np.linalg.lstsq(across.T @ rests, end - start - rests @ ways)[0]
        ways = _unit(ways + across @ turn / max(1, np.linalg.norm(turn)))
    return None


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
