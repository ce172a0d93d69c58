"""The parts, instances and sets of an Abaqus deck, and the one mesh that they make."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from femrigid.mesh.cells import KIND_OF_SIZE
from femrigid.mesh.contents import Contents
from femrigid.mesh.formats.frames import GLOBAL, Frame
from femrigid.mesh.numbering import NodeList, Numbering
from femrigid.mesh.source import Blame

_NONE = np.empty(0, np.int64)
# Meshers mark faces and edges with these types. They have mass only if they get a section.
_MARKERS = ("CPS", "CPE", "M3D", "T2D", "T3D", "R3D")


@dataclass
class Members:
    """A set: lists of ids, each with the instance that they count in, or "" for its own scope."""

    name: str
    lists: dict[tuple[str, int], np.ndarray | range] = field(default_factory=dict)
    elsets: list[str] = field(default_factory=list)

    def add(self, instance: str, ids: np.ndarray | range) -> None:
        # Keyed by identity, so that sets of sets of sets cannot multiply.
        self.lists[instance, id(ids)] = ids

    def include(self, other: "Members", instance: str) -> "Members":
        for (owner, _), ids in list(other.lists.items()):
            self.add(owner or instance, ids)
        self.elsets = list(dict.fromkeys(self.elsets + other.elsets))
        return self


@dataclass
class Scope:
    """A part, an instance or the deck itself. Each numbers its own nodes and elements."""

    name: str = ""
    part: str = ""
    frame: Frame = GLOBAL
    nodes: NodeList = field(default_factory=NodeList)
    solids: list[tuple[np.ndarray, np.ndarray, Blame]] = field(default_factory=list)
    # Pairs of element id and node id, for elements that are not solid.
    others: list[tuple[np.ndarray, np.ndarray]] = field(default_factory=list)
    # The type and the ids of those that may have mass.
    uncounted: list[tuple[str, np.ndarray]] = field(default_factory=list)
    sets: dict[str, dict[str, Members]] = field(default_factory=lambda: {"nset": {}, "elset": {}})
    # The element set of each section, and its material if it is a solid section.
    sections: list[tuple[str, str]] = field(default_factory=list)

    def named(self, kind: str, name: str) -> Members:
        return self.sets[kind].setdefault(name.casefold(), Members(name))

    def instance(self, name: str, frame: Frame) -> "Scope":
        copy = Scope(name, self.name, frame, solids=self.solids[:], others=self.others[:])
        copy.nodes.blocks, copy.sections = self.nodes.blocks[:], self.sections[:]
        copy.uncounted = self.uncounted[:]
        for kind, sets in self.sets.items():
            for members in sets.values():
                copy.named(kind, members.name).include(members, "")
        return copy


class _Placed:
    """A scope whose nodes and cells have joined the mesh."""

    def __init__(self, scope: Scope, contents: Contents, first_point: int) -> None:
        points, self._nodes = scope.nodes.gathered(redefinable=True)
        self.points, self._first_point = scope.frame.place(points), first_point
        first_cell, self._blocks = contents.cell_count, []
        for _, ids, blame in scope.solids:
            nodes = self._nodes.indices(ids, blame, KIND_OF_SIZE[ids.shape[1]].corners)
            nodes[nodes >= 0] += first_point
            self._blocks.append((contents.add_cells(nodes), nodes))
        self.cells = np.arange(first_cell, contents.cell_count)
        self._solids = Numbering(np.concatenate([_NONE, *(ids for ids, _, _ in scope.solids)]))
        owners, self._other_nodes = map(
            np.concatenate, zip((_NONE, _NONE), *scope.others, strict=True)
        )
        self._others = Numbering(owners)

    def nodes(self, ids: np.ndarray | range) -> np.ndarray:
        return self._first_point + self._nodes.members(ids)

    def solids(self, ids: np.ndarray | range) -> np.ndarray:
        return self.cells[self._solids.members(ids)]

    def nodes_of_others(self, ids: np.ndarray | range) -> np.ndarray:
        return self.nodes(self._other_nodes[self._others.members(ids)])

    def nodes_of_elements(self, ids: np.ndarray | range) -> np.ndarray:
        chosen = self.solids(ids)
        parts = [nodes[np.isin(cells, chosen)].ravel() for cells, nodes in self._blocks]
        nodes = np.concatenate([self.nodes_of_others(ids), *parts])
        return nodes[nodes >= 0]


def assembled(root: Scope, instances: dict[str, Scope]) -> Contents:
    """One mesh. A set of an instance goes by "instance.set" and, where that is clear, "set"."""
    contents, placed, count = Contents(), {}, 0
    scopes = {"": root, **instances}
    for key, scope in scopes.items():
        placed[key] = _Placed(scope, contents, count)
        count += len(placed[key].points)
    contents.points = np.concatenate([each.points for each in placed.values()])

    def resolved(key: str, members: Members | None, look_up: str) -> np.ndarray:
        lists = members.lists.items() if members else ()
        found = (getattr(placed[owner or key], look_up)(ids) for (owner, _), ids in lists)
        return np.concatenate([_NONE, *found])

    # A name means what the first of these says: the deck's own sets, then those of instances,
    # then instances, parts and materials.
    regions: list[list[tuple[str, np.ndarray]]] = [[], [], [], [], []]
    node_sets: list[list[tuple[str, np.ndarray]]] = [[], [], []]
    for key, scope in scopes.items():
        elsets, stem = scope.sets["elset"], f"{scope.name}." if key else ""
        for members in elsets.values():
            cells = resolved(key, members, "solids")
            regions[0].append((stem + members.name, cells))
            regions[1].append((members.name, cells))
            node_sets[2].append((stem + members.name, resolved(key, members, "nodes_of_others")))
        for members in scope.sets["nset"].values():
            parts = [elsets.get(name.casefold()) for name in members.elsets]
            found = [resolved(key, part, "nodes_of_elements") for part in parts]
            nodes = np.concatenate([resolved(key, members, "nodes"), *found])
            node_sets[0].append((stem + members.name, nodes))
            node_sets[1].append((members.name, nodes))
        regions[2].append((scope.name, placed[key].cells))
        regions[3].append((scope.part, placed[key].cells))
        for elset, material in scope.sections:
            regions[4].append((material, resolved(key, elsets.get(elset.casefold()), "solids")))
        contents.left_out += _left_out(scope)
    # The centre of two instances' lugs is no place to hang either of them.
    uses = Counter(name.casefold() for name, _ in node_sets[1])
    node_sets[1] = [(name, nodes) for name, nodes in node_sets[1] if uses[name.casefold()] == 1]
    contents.regions, contents.node_sets = _by_rank(regions), _by_rank(node_sets)
    return contents


def _left_out(scope: Scope) -> Counter[str]:
    """How many elements of each type may have mass, but are not solids that we can count."""
    sets = (scope.sets["elset"].get(elset.casefold()) for elset, _ in scope.sections)
    lists = [ids for members in sets if members for ids in members.lists.values()]
    counts: Counter[str] = Counter()
    for name, ids in scope.uncounted:
        if name.startswith(_MARKERS):
            numbering = Numbering(ids)
            ids = np.unique(np.concatenate([_NONE, *map(numbering.members, lists)]))
        counts[name] += len(ids)
    return counts


def _by_rank(ranks: list[list[tuple[str, np.ndarray]]]) -> dict[str, list[np.ndarray]]:
    """Join the lists of one name, in any case, within the first rank that has the name."""
    named: dict[str, tuple[int, str, list[np.ndarray]]] = {}
    for rank, entries in enumerate(ranks):
        for name, indices in entries:
            if name and len(indices):
                first_rank, _, parts = named.setdefault(name.casefold(), (rank, name, []))
                if first_rank == rank:
                    parts.append(indices)
    return {name: parts for _, name, parts in named.values()}
