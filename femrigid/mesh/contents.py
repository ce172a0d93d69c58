"""What a reader finds in a file, before it is checked."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from femrigid.mesh.arrays import distinct, first_coincident, groups
from femrigid.mesh.cells import KIND_OF_SIZE, CellKind

# Names that programs give to the array of region numbers, most telling first.
_REGION_ARRAYS = ["material", "mat_id", "matid", "region", "physical", "subdomain", "cellentityids"]
_REGION_ARRAYS += ["medit:ref", "tetgen:ref", "cell_tags", "attribute", "blockid", "zone", "part"]
_MOST_NUMBERED_REGIONS = 1000


@dataclass
class Contents:
    """Points, and cells that index them.

    Attributes
    ----------
    points : (n, 3), in the file's unit.
    blocks, kinds : the nodes (m, k) of each block of solid cells, and its kind. Cells are
        counted through the blocks in turn, and a region lists such counts.
    polygons : blocks (m, k) of a closed surface. They count only if there are no solid cells.
    unit : metres for each unit of the points, as the file declares it, or else 1.
    own_numbers : false if the points had to be converted to `unit`, so that no scale fits them.
    left_out : how many elements of each type may have mass, but are not among the cells.
    unterminated : if the file stops among its cells, a line that would show it to be whole.
    """

    points: np.ndarray = field(default_factory=lambda: np.empty((0, 3)))
    blocks: list[np.ndarray] = field(default_factory=list)
    kinds: list[CellKind] = field(default_factory=list)
    polygons: list[np.ndarray] = field(default_factory=list)
    regions: dict[str, list[np.ndarray]] = field(default_factory=dict)
    node_sets: dict[str, list[np.ndarray]] = field(default_factory=dict)
    cell_count: int = 0
    unit: float = 1.0
    own_numbers: bool = True
    left_out: Counter[str] = field(default_factory=Counter)
    unterminated: str = ""

    def add_points(self, points: np.ndarray) -> int:
        """Append points, and give the index of the first."""
        self.points = np.vstack([self.points, points])
        return len(self.points) - len(points)

    def add_cells(self, nodes: np.ndarray, kind: CellKind | None = None) -> np.ndarray:
        """Append solid cells with their nodes in VTK's order, and give their indices.

        Up to second order, the number of nodes tells the kind.
        """
        if len(nodes):
            self.blocks.append(nodes)
            self.kinds.append(kind or KIND_OF_SIZE[nodes.shape[1]])
        self.cell_count += len(nodes)
        return np.arange(self.cell_count - len(nodes), self.cell_count)

    def add_piece(self, piece: "Contents", first_point: int) -> None:
        """Append the cells and sets of a piece whose points start at `first_point` here."""
        for name, lists in piece.regions.items():
            self.add_region(name, self.cell_count + np.concatenate(lists))
        for name, lists in piece.node_sets.items():
            self.add_node_set(name, first_point + np.concatenate(lists))
        for nodes, kind in zip(piece.blocks, piece.kinds, strict=True):
            self.add_cells(first_point + nodes if first_point else nodes, kind)
        self.polygons += [first_point + nodes for nodes in piece.polygons]

    def weld(self) -> None:
        """Join the nodes that pieces repeat where they meet, or in ghost cells."""
        if self.blocks:
            first = first_coincident(self.points)
            self.blocks = [first[nodes] for nodes in self.blocks]
            for lists in self.node_sets.values():
                lists[:] = [first[nodes] for nodes in lists]

    def add_region(self, name: str | int, cells: np.ndarray) -> None:
        if len(cells):
            self.regions.setdefault(str(name), []).append(cells)

    def add_numbered_regions(self, cells: np.ndarray, numbers: np.ndarray, stem: str = "") -> None:
        for number, members in groups(numbers):
            self.add_region(f"{stem}{number}", cells[members])

    def add_node_set(self, name: str | int, nodes: np.ndarray) -> None:
        if nodes.size:
            self.node_sets.setdefault(str(name), []).append(nodes.ravel())

    def name_regions(self, names: Iterable[tuple[str | int, str]]) -> None:
        """Let regions go by a name as well as by their number. A name wins over a number."""
        named: dict[str, list[np.ndarray]] = {}
        for number, name in names:
            if name and str(number) in self.regions:
                named.setdefault(name, []).extend(self.regions[str(number)])
        self.regions = named | {key: part for key, part in self.regions.items() if key not in named}

    def add_cell_arrays(self, arrays: dict[str, np.ndarray]) -> None:
        """Find regions among arrays with one value for each solid cell.

        The array that plainly holds regions gives their numbers. Any other array of a few whole
        numbers gives regions named "array:number".
        """
        whole = {
            name: values.ravel().astype(np.int64)
            for name, values in arrays.items()
            if values.size == self.cell_count and _is_whole(values)
        }
        few = [name for name in whole if len(distinct(whole[name])) <= _MOST_NUMBERED_REGIONS]
        known = [name for word in _REGION_ARRAYS for name in whole if word in name.lower()]
        chosen = known[:1] or (few if len(few) == 1 else [])
        for name in dict.fromkeys(chosen + few):
            stem = "" if name in chosen else f"{name}:"
            self.add_numbered_regions(np.arange(self.cell_count), whole[name], stem)


def _is_whole(values: np.ndarray) -> bool:
    if values.dtype.kind != "f":
        return values.dtype.kind in "iu"
    return bool(np.all(np.abs(values) < 2**31) and np.all(values == np.round(values)))
