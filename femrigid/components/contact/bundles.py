"""Many lines as one collider, so that a net is one batch and not one for each pair of its lines."""

import heapq
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from femrigid.components.contact.colliders import LineCollider
from femrigid.engine.assembled import AssembledSystem


@dataclass(eq=False)
class Bundle(LineCollider):
    """Lines of one diameter, on no winch or sheave. Its `parts` have the lightest segments."""

    members: list[LineCollider] = field(default_factory=list)

    @property
    def lines(self) -> list[LineCollider]:
        return self.members


def bundled(colliders: list[Any]) -> list[Any]:
    """The same colliders, with as few for the lines as can be."""
    groups: dict[Any, list[Any]] = defaultdict(list)
    for item in colliders:
        plain = isinstance(item, LineCollider) and not (item.parts.winch or len(item.parts.wraps))
        groups[item.size if plain else item].append(item)
    return [
        Bundle("", min(group, key=lambda x: x.mass).parts, members=group) if group[1:] else group[0]
        for group in groups.values()
    ]


def neighbours(
    assembled: AssembledSystem, a: LineCollider, b: LineCollider, near: float
) -> np.ndarray:
    """The pairs of segments within `near` m of each other along the lines and through their knots.

    Each is its index in `a` times the count of `b`, plus its index in `b`. They ascend.
    """
    paths = _paths(assembled, {*a.lines, *b.lines}, near)
    ending: dict[int, list[int]] = defaultdict(list)
    for j, pair in enumerate(others := b.pairs.tolist()):
        for node in pair:
            ending[node].append(j)
    codes = set()
    for i, pair in enumerate(a.pairs.tolist()):
        reached, pending = set(), [(0.0, node) for node in sorted(pair)]
        while pending:
            distance, node = heapq.heappop(pending)
            if distance < near and node not in reached:
                reached.add(node)
                for other, length in paths[node]:
                    heapq.heappush(pending, (distance + length, other))
        codes |= {i * len(others) + j for node in reached for j in ending[node]}
    return np.array(sorted(codes), np.int64)


def _paths(
    assembled: AssembledSystem, lines: set[LineCollider], near: float
) -> dict[int, list[tuple[int, float]]]:
    """From each node: the next ones, and how far it is to each."""
    from scipy.spatial import KDTree

    sites = assembled.builder.sites
    links = [(m, n, line.parts.rest) for line in lines for m, n in line.parts.pairs.tolist()]
    ends = sorted({int(line.parts.nodes[k]) for line in lines for k in (0, -1)} & set(sites))
    links += [(end, sites[end].point, 0.0) for end in ends if sites[end].rotation < 0]
    close = KDTree(assembled.system.q[ends, :3]).query_pairs(near)
    paths = defaultdict(list)
    for m, n, length in (*links, *((ends[i], ends[j], 0.0) for i, j in close)):
        paths[m].append((n, length))
        paths[n].append((m, length))
    return paths
