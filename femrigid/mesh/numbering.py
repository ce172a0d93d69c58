"""From the ids that a file gives its nodes and cells to indices."""

import numpy as np

from femrigid.errors import MeshError
from femrigid.mesh.arrays import spans
from femrigid.mesh.source import CUT_OFF, Blame, finite


class Numbering:
    """Ids in any order, with any gaps."""

    def __init__(self, ids: np.ndarray) -> None:
        self._order = np.argsort(ids, kind="stable")
        self._sorted = ids[self._order]
        self._gapless = bool(len(ids)) and bool((np.diff(self._sorted) == 1).all())
        self._counted = self._gapless and np.array_equal(ids, self._sorted)

    @classmethod
    def of_nodes(cls, ids: np.ndarray, points: np.ndarray, blame: Blame) -> "Numbering":
        """A node may be listed again, but only at the same place."""
        numbering = cls(ids)
        again = np.flatnonzero(np.diff(numbering._sorted) == 0)
        earlier, later = numbering._order[again], numbering._order[again + 1]
        if len(moved := later[(points[earlier] != points[later]).any(axis=1)]):
            cause = f"node {ids[moved[0]]} is defined twice, at different places. Renumber one."
            raise blame(int(moved[0]), cause)
        return numbering

    def indices(self, nodes: np.ndarray, blame: Blame, optional_from: int = 99) -> np.ndarray:
        """The indices of cells' nodes (m, k). From column `optional_from` on, id 0 gives -1."""
        if not len(self._sorted):
            require_known(nodes, np.zeros(nodes.shape, bool), blame)
            return nodes
        if self._counted and optional_from >= nodes.shape[1]:
            return counted_from(int(self._sorted[0]), nodes, len(self._sorted), blame)
        places = nodes - self._sorted[0] if self._gapless else np.searchsorted(self._sorted, nodes)
        known = self._sorted.take(places, mode="clip") == nodes
        indices = self._order.take(places, mode="clip")
        omitted = nodes[:, optional_from:] == 0
        known[:, optional_from:] |= omitted
        indices[:, optional_from:][omitted] = -1
        require_known(nodes, known, blame)
        return indices

    def members(self, ids: np.ndarray | range) -> np.ndarray:
        """The indices of all that carry one of these ids. A set may list ids that nothing has."""
        if isinstance(ids, range):
            within = slice(*np.searchsorted(self._sorted, [ids.start, ids.stop]))
            return self._order[within][(self._sorted[within] - ids.start) % ids.step == 0]
        first = np.searchsorted(self._sorted, ids)
        return self._order[spans(first, np.searchsorted(self._sorted, ids, "right") - first)]


def counted_from(first: int, nodes: np.ndarray, count: int, blame: Blame) -> np.ndarray:
    """The indices of cells' nodes (m, k), where the file counts `count` nodes from `first`."""
    nodes = nodes.astype(np.int64, copy=False)
    if nodes.size and not first <= nodes.min() <= nodes.max() < first + count:
        require_known(nodes, (nodes >= first) & (nodes < first + count), blame)
    return nodes - first if first else nodes


def require_known(nodes: np.ndarray, known: np.ndarray, blame: Blame) -> None:
    if not known.all():
        row, column = np.argwhere(~known)[0]
        raise blame(row, f"a cell uses node {nodes[row, column]}, which is not defined. {CUT_OFF}")


def through(rows: np.ndarray, blame: Blame) -> Blame:
    """The blame for a selection of rows."""
    return lambda row, cause: blame(int(rows[row]), cause)


def joined(counts: list[int], blames: list[Blame]) -> Blame:
    """The blame for blocks of rows that follow each other."""
    ends = np.cumsum(counts)

    def blame(row: int, cause: str) -> MeshError:
        block = int(np.searchsorted(ends, row, "right"))
        return blames[block](row - ends[block] + counts[block], cause)

    return blame


class NodeList:
    """Blocks of nodes with ids, gathered as a file gives them."""

    def __init__(self) -> None:
        self.blocks: list[tuple[np.ndarray, np.ndarray, Blame]] = []

    def add(self, ids: np.ndarray, points: np.ndarray, blame: Blame) -> None:
        self.blocks.append((ids, finite(points, blame), blame))

    def gathered(self, redefinable: bool = False) -> tuple[np.ndarray, Numbering]:
        """The places (n, 3), and their numbering. If `redefinable`, a node's last place holds."""
        if not self.blocks:
            return np.empty((0, 3)), Numbering(np.empty(0, np.int64))
        ids, points, blames = zip(*self.blocks, strict=True)
        blame = joined(list(map(len, ids)), list(blames))
        places, numbers = np.concatenate(points), np.concatenate(ids)
        if redefinable and not (np.diff(numbers) > 0).all():
            _, last, which = np.unique(numbers[::-1], return_index=True, return_inverse=True)
            places = places[::-1][last[which]][::-1]
        return places, Numbering.of_nodes(numbers, places, blame)
