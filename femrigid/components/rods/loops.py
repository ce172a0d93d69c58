"""Warn when a rod that cannot untwist comes near itself, with no contact to keep it out."""

import numpy as np

from femrigid import _checks as checks
from femrigid.components.capabilities import SELF_CONTACT
from femrigid.components.context import BuildContext

_MOST_FRAMES = 16  # that are looked at in each slice of a run


def watch_loops(context: BuildContext, label: str, nodes: np.ndarray, reach: float) -> None:
    """`reach`, m, is as near as two nodes must come for their segments to be able to cross."""
    span, warned = slice(nodes[0], nodes[-1] + 1), context.shared(SELF_CONTACT, set)

    def look(shapes: np.ndarray) -> bool:
        if nodes[0] not in warned and (pair := _meeting(shapes, reach)):
            warned.add(nodes[0])
            checks.warn(
                f"{label} meets itself near its nodes {pair[0]} and {pair[1]}, and nothing keeps "
                "it from passing through, which would lose two turns of twist. Give its cable a "
                "diameter, and add Contact(rod, rod)."
            )
        return False

    context.at_rest.append(lambda assembled: look(assembled.system.q[None, span, :3]))
    context.watchers.append(
        lambda frames, _: look(frames.q[:: -(1 + len(frames.time) // _MOST_FRAMES), span, :3])
    )


def _meeting(shapes: np.ndarray, reach: float) -> tuple[int, int] | None:
    """Two nodes of `(frames, nodes, 3)` that are near in space, and far apart along the rod."""
    chords = np.diff(shapes, axis=1)
    lengths = np.linalg.norm(chords, axis=2, keepdims=True)
    turns = np.linalg.norm(np.diff(chords / lengths, axis=1), axis=2).sum(axis=1)
    # A curve that comes back to itself turns by over half a turn.
    for points in shapes[turns > np.pi]:
        from scipy.spatial import KDTree

        first, second = KDTree(points).query_pairs(reach, output_type="ndarray").T
        arcs = np.append(0, np.cumsum(lengths[0]))
        apart = arcs[second] - arcs[first]
        # The two ends of a ring may be clamped together.
        for k in np.flatnonzero(np.minimum(apart, arcs[-1] - apart) > 4 * reach)[:1]:
            return int(first[k]), int(second[k])
    return None
