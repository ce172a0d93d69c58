"""The starting shape of a line with sheaves: its tangent points, its wraps and its spans."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from femrigid import _checks as checks
from femrigid.components.lines import shapes
from femrigid.errors import ModelError

# rad. Rope that all but touches a sheave passes it, and does not go once round.
_CLEAR = math.radians(5)
# Within this many radii of a sheave's centre, the points of a path stand for its wrap.
_ON_SHEAVE = 1.5
# A path may miss a sheave by this fraction of its length.
_MISS = 0.01
# The chord that is tangent to a sheave spans at least the first number of radii, if its span does.
# At a fleet angle φ, it spans the second times (1 - cos φ) / cos² φ.
_AIM, _AIM_ASIDE = 2.0, 20.0
_LEAST_WRAP = -0.02  # rad: that which the guard in `laws` allows
_GUARDED = np.radians([-160, 65])  # from a span's first direction to its far end, round the sheave
_SIDES = np.array([-1.0, 1.0])

Spans = list[np.ndarray]  # the points of each, from start to end


class Grooves(NamedTuple):
    """The sheaves of a line at one instant, in local coordinates."""

    labels: list[str]
    centres: np.ndarray  # (k, 3)
    radii: np.ndarray
    planes: np.ndarray  # (k, 2, 3): angles go from the first unit vector toward the second
    turns: np.ndarray  # whole ones, beyond the least wrap

    def points(self, angles: np.ndarray) -> np.ndarray:
        """`(k, 2, 3)`, for two angles on each sheave."""
        outward = np.array([np.cos(angles), np.sin(angles)]).transpose(1, 2, 0) @ self.planes
        return self.centres[:, None] + self.radii[:, None, None] * outward

    def polar(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The distances from each axis, and the angles, of points `(k, n, 3)`."""
        flat = (points - self.centres[:, None]) @ self.planes.mT
        return np.hypot(flat[..., 0], flat[..., 1]), np.arctan2(flat[..., 1], flat[..., 0])

    def tangents(self, neighbours: np.ndarray) -> np.ndarray:
        """The angles `(k, 2)` of rope that comes from, and goes to, these points `(k, 2, 3)`."""
        distances, angles = self.polar(neighbours)
        radii = self.radii[:, None]
        angles -= _SIDES * np.arccos(radii / np.maximum(distances, radii + 1e-300))
        return angles * (radii > 0)


class Route:
    """A line's way from `start` to `end`. It begins as straight spans, or as the parts of a path.

    `angles` `(k, 2)` are where it meets and leaves each sheave. There it is tangent to the chord to
    the node that is `aims` `(k, 2)` segments away.
    """

    def __init__(
        self, label: str, grooves: Grooves, ends: np.ndarray, path: np.ndarray | None
    ) -> None:
        self.label, self.grooves, self._ends = label, grooves, ends
        count = len(grooves.radii)
        self.aims, self._wound = np.ones((count, 2), int), False
        self._vias, swept = [np.zeros((0, 3))] * (count + 1), np.zeros(count)
        if path is not None:
            self._vias, swept = self._cut(path)
        self.spans = self._drawn(np.stack([grooves.centres] * 2, axis=1))
        self.angles = grooves.tangents(self._neighbours())
        self._settle(self._drawn)
        wraps = (self.angles[:, 1] - self.angles[:, 0] + _CLEAR) % (2 * np.pi) - _CLEAR
        turns = np.maximum(grooves.turns, np.round((swept - wraps) / (2 * np.pi)))
        self.angles[:, 1] = self.angles[:, 0] + wraps + 2 * np.pi * turns * (grooves.radii > 0)
        self._wound = True
        if wraps.min() < _LEAST_WRAP:
            self._settle(self._drawn)
        self._check()

    @property
    def halves(self) -> np.ndarray:
        """m: half of each wrap, between zeros for the line's two ends."""
        halves = self.grooves.radii * (self.angles[:, 1] - self.angles[:, 0]) / 2
        return np.concatenate([[0.0], halves, [0.0]])

    def lengths(self) -> np.ndarray:
        """m: each span as it is drawn, from the middle of one wrap to that of the next."""
        halves = self.halves
        return [shapes.chords(span).sum() for span in self.spans] + halves[:-1] + halves[1:]

    def guarded(self) -> np.ndarray:
        """`(k, 2)`: whether each span gets the guard in `laws`. One of a single segment needs none,
        and one whose path turns back, as round an obstacle, can have none."""
        several = np.array([len(span) > 2 for span in self.spans])
        return self._is_clear() & np.column_stack([several[:-1], several[1:]])

    def _is_clear(self) -> np.ndarray:
        """`(k, 2)`: whether the far end of each span is well clear of that guard."""
        stops = np.vstack([self.spans[0][0], self.grooves.centres, self.spans[-1][-1]])
        angles = self.grooves.polar(np.stack([stops[:-2], stops[2:]], axis=1))[1]
        turns = (_SIDES * (angles - self.angles) + np.pi / 2) % (2 * np.pi) - np.pi
        return (self.grooves.radii[:, None] == 0) | ((_GUARDED[0] < turns) & (turns < _GUARDED[1]))

    def slack_shares(self, down: np.ndarray) -> np.ndarray:
        """The fractions of any slack with which all spans hang at about one horizontal tension."""
        chords = np.array([span[-1] - span[0] for span in self.spans])
        squares = (chords**2).sum(axis=1)
        weights = (squares - (chords @ down) ** 2) ** 2 / np.sqrt(squares)
        if weights.max() < 1e-9 * squares.max() ** 1.5:
            weights = np.sqrt(squares)
        weights *= weights > 1e-4 * weights.max()
        return weights / weights.sum()

    def divide(self, counts: np.ndarray, length: float | None) -> np.ndarray:
        """Put nodes along it, evenly stretched. Returns the unstretched `lengths`."""
        drawn = self._aim(counts)
        if counts.max() == 1 and not any(map(len, self._vias)):
            return drawn * (length or drawn.sum()) / drawn.sum()

        def nodes(points: np.ndarray) -> Spans:
            nonlocal drawn
            self.spans = self._drawn(points)
            drawn, halves = self.lengths(), self.halves
            # The segment at each end of a span also takes the stretch of half a wrap.
            gains = halves * max(0.0, drawn.sum() / (length or np.inf) - 1)
            spans = []
            for k, (span, count) in enumerate(zip(self.spans, counts, strict=True)):
                first, last = gains[k : k + 2] / (drawn[k] - halves[k] - halves[k + 1])
                fractions = np.linspace(first, 1 - last, count + 1)
                fractions[0], fractions[-1] = 0.0, 1.0
                spans.append(shapes.at_fractions(span, fractions))
            return spans

        self._settle(nodes)
        self._check()
        return drawn * (length or drawn.sum()) / drawn.sum()

    def hang(
        self, counts: np.ndarray, length: float, down: np.ndarray, floor: shapes.Ground | None
    ) -> np.ndarray | None:
        """As `divide`, in hanging curves. None where the rope would not stay on its sheaves so."""
        shares = self.slack_shares(down) * (counts > 1)
        before = self.angles, self.spans, self.aims
        if not shares.any():
            return None
        rests = 0 * self._aim(counts)

        def nodes(points: np.ndarray) -> Spans:
            self.spans = self._drawn(points)
            drawn = self.lengths()
            slack = max(0.0, length - drawn.sum()) * shares / shares.sum()
            rests[:] = drawn + slack
            spans = zip(self.spans, slack, counts, strict=True)
            return [_hanging(ends, extra, count, down, floor) for ends, extra, count in spans]

        lowest = np.minimum(self.halves, 0.0)
        stays = self._settle(nodes, 1e-9) and (self.halves >= lowest).all()
        if stays and (self._is_tangent() & self._is_clear()).all():
            return rests * length / rests.sum()
        self.angles, self.spans, self.aims = before
        return None

    def _aim(self, counts: np.ndarray) -> np.ndarray:
        """Choose `aims` for spans of so many segments, and return `lengths`."""
        drawn, halves = self.lengths(), self.halves
        sides = np.arange(len(counts) - 1)[:, None] + (0, 1)
        rests = (drawn - halves[:-1] - halves[1:]) / counts
        # Out of the plane, the spring bears a load. On a short chord that would kink the rope.
        chords = self._neighbours() - self.grooves.points(self.angles)
        squares = ((chords @ self.grooves.planes.mT) ** 2).sum(axis=2) / (chords**2).sum(axis=2)
        reach = np.maximum(_AIM, _AIM_ASIDE * (1 - np.sqrt(squares)) / (squares + 1e-9))
        wanted = np.ceil(np.round(reach * self.grooves.radii[:, None] / rests[sides], 6))
        self.aims = np.clip(wanted, 1, counts[sides]).astype(int)
        return drawn

    def _drawn(self, points: np.ndarray) -> Spans:
        starts, ends = [self._ends[0], *points[:, 1]], [*points[:, 0], self._ends[1]]
        spans = zip(starts, self._vias, ends, strict=True)
        return [np.concatenate([[start], vias, [end]]) for start, vias, end in spans]

    def _neighbours(self) -> np.ndarray:
        pairs = zip(self.spans, self.spans[1:], self.aims.tolist(), strict=False)
        return np.array([(before[-1 - m], after[n]) for before, after, (m, n) in pairs])

    def _changes(self, neighbours: np.ndarray) -> np.ndarray:
        """rad: how far the ends of the wraps are from their places."""
        change = self.grooves.tangents(neighbours) - self.angles
        change -= 2 * np.pi * np.rint(change / (2 * np.pi))
        if not self._wound:
            return change
        lack = np.maximum(0.0, _LEAST_WRAP - (self.angles + change) @ _SIDES)
        return change + lack[:, None] * _SIDES / 2

    def _settle(self, shape: Callable[[np.ndarray], Spans], tolerance: float = 1e-12) -> bool:
        """Move the tangent points until the spans that `shape` gives for them are tangent."""
        for iteration in range(100):
            self.spans = shape(self.grooves.points(self.angles))
            change = self._changes(self._neighbours())
            if abs(change).max() <= tolerance:
                return True
            self.angles = self.angles + change * (1.0 if iteration < 10 else 0.5)
        return False

    def _is_tangent(self) -> np.ndarray:
        distances, _ = self.grooves.polar(neighbours := self._neighbours())
        radii, change = self.grooves.radii[:, None], self._changes(neighbours)
        return (radii == 0) | ((distances > radii * (1 + 1e-12)) & (np.cos(change) > 1 - 1e-6))

    def _check(self) -> None:
        names = ["its start", *self.grooves.labels, "its end"]
        lengths = np.array([shapes.chords(span).sum() for span in self.spans])
        for k in np.flatnonzero(lengths <= 1e-9 * lengths.sum()):
            raise ModelError(
                f"{self.label}: it has no room between {names[k]} and {names[k + 1]}. "
                "Move them apart."
            )
        for j, side in np.argwhere(~self._is_tangent()):
            raise ModelError(
                f"{self.label}: it cannot run between {names[j + 1]} and {names[j + 2 * side]}, "
                f"because seen along the axis it has no tangent to a radius of "
                f"{self.grooves.radii[j]:g} m. Check the radius and the axis, or move them apart."
            )

    def _cut(self, path: np.ndarray) -> tuple[Spans, np.ndarray]:
        """The points of the path within each span, and the angle that it sweeps on each sheave."""
        grooves, steps = self.grooves, np.diff(path, axis=0)
        offsets = grooves.centres[:, None] - path[:-1]
        along = np.clip((offsets * steps).sum(axis=2) / ((steps**2).sum(axis=1) + 1e-300), 0, 1)
        distances = np.linalg.norm(offsets - along[..., None] * steps, axis=2)
        legs = _in_order(abs(distances - grooves.radii[:, None]) + 1e-9 * distances, along)
        drawn, reach = shapes.chords(path).sum(), _ON_SHEAVE * grooves.radii
        for j, leg in enumerate(legs):
            if leg < 0 or distances[j, leg] > reach[j] + _MISS * drawn:
                raise checks.refuse(
                    f"{self.label}: path",
                    path,
                    f"Let it pass {grooves.labels[j]}, and all the sheaves in their order.",
                )
        bounds, swept = [1], np.zeros(len(legs))
        for j, leg in enumerate(legs):
            near = np.linalg.norm(path - grooves.centres[j], axis=1)
            near = near <= max(reach[j], distances[j, leg] * (1 + 1e-9)) + 1e-9 * drawn
            low = high = leg + 1
            while low > bounds[-1] and near[low - 1]:
                low -= 1
            while high < len(path) - 1 and near[high]:
                high += 1
            bounds += [low, max(high, bounds[-1])]
            if high - low > 2 and grooves.radii[j]:
                angles = np.unwrap(grooves.polar(path[None, low:high])[1][j])
                swept[j] = angles[-1] - angles[0]
        bounds.append(len(path) - 1)
        return [path[low:high] for low, high in np.reshape(bounds, (-1, 2))], swept


def _in_order(costs: np.ndarray, along: np.ndarray) -> list[int]:
    """The leg of a path for each sheave, with the least sum of costs; -1 from where none is left.

    Both arguments are `(sheaves, legs)`. `along` says where on a leg each sheave is nearest.
    """
    totals = [costs[0]]
    for j in range(1, len(costs)):
        earlier = np.append(np.inf, np.minimum.accumulate(totals[-1])[:-1])
        same = np.where(along[j] > along[j - 1], totals[-1], np.inf)
        totals.append(costs[j] + np.minimum(earlier, same))
        if np.isinf(totals[-1]).all():
            return [*_in_order(costs[:j], along[:j]), *[-1] * (len(costs) - j)]
    legs = [int(totals[-1].argmin())]
    for j in range(len(costs) - 1, 0, -1):
        shared = along[j, legs[0]] > along[j - 1, legs[0]]
        legs.insert(0, int(totals[j - 1][: legs[0] + shared].argmin()))
    return legs


def _hanging(
    ends: np.ndarray, slack: float, count: int, down: np.ndarray, floor: shapes.Ground | None
) -> np.ndarray:
    length = float(shapes.chords(ends)[0]) + slack
    rests = np.full(count, length / count)
    if slack <= 1e-9 * length:
        return shapes.along(ends, rests)
    curve = shapes.hanging(ends, rests, down, floor)
    even = shapes.evened_above(curve, rests, floor)
    return curve if even is None else even
