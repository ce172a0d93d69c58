"""How much of a line lies on the floor, and where it leaves it, from its nodes alone.

Near the floor, the slope of a hanging line grows evenly from zero at the touchdown. So the slopes
of the first two lifted segments say where that is between two nodes. At rest this is exact for the
lumped line; in motion it is still continuous in the positions of the nodes.
"""

from typing import Any, NamedTuple

import numpy as np

from femrigid.results.floors import floor_height

_STEEPEST = 10.0  # slope
# A change of slope below this is a node that hops on the floor, and no curve to follow back.
_LEAST_BEND = 2e-3
# A node has left the floor once it is this fraction as high as a bend lifts the next one.
_CLEAR = 0.25


class _Lift(NamedTuple):
    """By node, `(..., nodes)`. The last three are the fractions of `lengths` that are lifted."""

    lengths: np.ndarray  # m, unstretched: half of each segment that meets there
    ahead: np.ndarray  # by the line that follows
    behind: np.ndarray
    own: np.ndarray  # with the node itself

    @property
    def laid(self) -> np.ndarray:
        return self.lengths * (1 - self.ahead - self.behind - self.own).clip(0)


def laid_length(nodes: np.ndarray, rests: np.ndarray, floor: Any) -> np.ndarray:
    """`(...,)`, unstretched m, from `nodes` `(..., n + 1, 3)` and `rests` `(..., n)`."""
    if floor is None:
        return np.zeros(nodes.shape[:-2])
    return _lift(nodes, rests, floor).laid.sum(axis=-1)


def touchdown(nodes: np.ndarray, rests: np.ndarray, floor: Any) -> np.ndarray:
    """`(..., 3)`, m: where it last leaves the floor; or, if it never does, where it lands."""
    if floor is None:
        return np.full((*nodes.shape[:-2], 3), np.nan)
    lift = _lift(nodes, rests, floor)
    total, lies = rests.sum(axis=-1), lift.laid > 0
    # Nodes of no length, such as those on a winch, do not part what lies on the floor.
    to_the_end = _from_the_end(np.logical_and, lies | (lift.lengths == 0))
    leaves = lies & ~to_the_end
    leaving = total - _lifted_at_the_end(lift.lengths, lift.ahead + lift.own, leaves)
    mirrored = (x[..., ::-1] for x in (lift.lengths, lift.behind + lift.own, lies))
    landing = np.where(to_the_end[..., 0], total, _lifted_at_the_end(*mirrored))
    distance = np.where(leaves.any(axis=-1), leaving, landing)[..., None]

    passed = _ratio(distance - np.cumsum(rests, axis=-1) + rests, rests).clip(0, 1)
    passed[(rests == 0) & (np.cumsum(rests, axis=-1) <= distance)] = 1.0
    point = nodes[..., 0, :] + np.einsum("...s,...sx->...x", passed, np.diff(nodes, axis=-2))
    point[..., 2] = floor_height(floor, point[..., 0], point[..., 1])
    return np.where(lies.any(axis=-1, keepdims=True), point, np.nan)


def _lift(nodes: np.ndarray, rests: np.ndarray, floor: Any) -> _Lift:
    x, y, z = np.moveaxis(nodes, -1, 0)
    heights = (z - floor_height(floor, x, y)).clip(0)
    rises = np.diff(heights)
    slopes = _ratio(rises, np.maximum(np.hypot(np.diff(x), np.diff(y)), abs(rises) / _STEEPEST))
    lengths = (_padded(rests, 1, 0) + _padded(rests, 0, 1)) / 2
    bends = np.maximum(_padded(np.diff(slopes), 1, 1), _LEAST_BEND)
    radii = lengths / bends
    ahead = _padded(slopes.clip(0) * radii[..., 1:], 0, 1)
    behind = _padded((-slopes).clip(0) * radii[..., :-1], 1, 0)
    lifts = _padded(np.minimum(bends, 1) * lengths, 1, 1)
    scale = np.maximum(np.maximum(lifts[..., :-2], lifts[..., 2:]), _LEAST_BEND * lengths)
    own = _ratio(heights, _CLEAR * scale)
    return _Lift(lengths, _ratio(ahead, lengths), _ratio(behind, lengths), own)


def _lifted_at_the_end(lengths: np.ndarray, lifted: np.ndarray, lies: np.ndarray) -> np.ndarray:
    """m from the end back to the last row of nodes that lie, and into it as far as it is lifted."""
    beyond = ~_from_the_end(np.logical_or, lies)
    fractions = np.where(beyond, 1.0, lies * lifted.clip(0, 1))
    return (lengths * _from_the_end(np.multiply, fractions)).sum(axis=-1)


def _from_the_end(operation: np.ufunc, values: np.ndarray) -> np.ndarray:
    return operation.accumulate(values[..., ::-1], axis=-1)[..., ::-1]


def _padded(values: np.ndarray, before: int, after: int) -> np.ndarray:
    return np.pad(values, [(0, 0)] * (values.ndim - 1) + [(before, after)])


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return np.divide(above, below, np.zeros(above.shape), where=below > 0)
