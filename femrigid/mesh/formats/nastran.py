"""Nastran bulk data: grids in any coordinate system, and solid elements."""

import re
from array import array
from collections import Counter, defaultdict

import numpy as np

from femrigid._text import decoded
from femrigid.errors import MeshError
from femrigid.mesh.arrays import groups
from femrigid.mesh.cells import KIND_OF_SIZE
from femrigid.mesh.contents import Contents
from femrigid.mesh.endings import check_last_node, require_cells_at_all_nodes
from femrigid.mesh.formats.frames import GLOBAL, Frame, axes_from, from_cylindrical, from_spherical
from femrigid.mesh.formats.nastran_cards import Bulk
from femrigid.mesh.formats.nastran_lines import Card
from femrigid.mesh.numbering import Numbering
from femrigid.mesh.source import CUT_OFF, Source, finite, real, shown

# The number of corners of each solid, and of all its nodes.
_SOLIDS = {b"CTETRA": (4, 10), b"CPENTA": (6, 15), b"CHEXA": (8, 20)}
_SOLIDS |= {b"CPYRAM": (5, 13), b"CPYRA": (5, 13)}
_SOLIDS |= {b"CWEDGE": (6, 6), b"CIHEX1": (8, 8), b"CHEXA1": (8, 8), b"CHEXA2": (8, 8)}
_LATER_NODES = {15: "01 12 20 03 14 25 34 45 53", 20: "01 12 23 30 04 15 26 37 45 56 67 74"}
# Gmsh goes beyond the format, and writes the nodes on faces too.
_WITH_FACE_NODES = {13: 14, 15: 18, 20: 27}
_FRAMES = {b"CORD1R", b"CORD1C", b"CORD1S", b"CORD2R", b"CORD2C", b"CORD2S"}
_WANTED = {b"GRID", b"GRDSET", b"SET1", b"SET3", *_SOLIDS, *_FRAMES}
# The names of elements start with C. These are springs, dampers, gaps and aerodynamic or thermal
# surfaces, which have no mass, or they are no elements.
_MASSLESS = re.compile(
    rb"C(?:ELAS|DAMP|BUSH|GAP|VISC|AERO|HBDY|ONV|ORD|RIG|SET|SSCHD|SUPEXT|Y|LOAD|REEP|NGRNT|ONTACT"
    rb"|ONTPRM|NTSTB|MSMETH|AMPBLL|SPR|SLOT)"
)
_SHELL_OR_BEAM_PROPERTY = (b"PSHE", b"PCOMP", b"PBAR", b"PBEAM", b"PROD")
# These meshers mark faces and edges with shells and bars that have no property.
_MESHER = re.compile(rb"\s*\$\s*(?:Created by Gmsh|Nastran file written by meshio)")
# HyperMesh, Femap and ANSA keep the names of properties in comments.
_PROPERTY_NAME = re.compile(
    rb'\$(?:HMNAME PROP +| Femap[^\n:]* Property |ANSA_NAME_COMMENT;)(\d+)(?: *"| : |;PSOLID;)'
    rb'([^"\n;]+)'
)
_DEFAULT_FRAME = -1
_DEEPEST_FRAME = 100


def read(source: Source) -> Contents:
    bulk, deck, card = Bulk(source), _Deck(), None
    others: Counter[bytes] = Counter()
    for card in bulk.cards():
        if card.name in _WANTED:
            try:
                deck.take(card)
            except MeshError:
                raise
            except (ValueError, OverflowError):
                raise _bad_field(card) from None
        elif card.name.partition(b" ")[0] in _WANTED:
            raise card.error(
                f"the fields of {shown(card.name)} are not in columns of 8. Align them, or put "
                "commas between them."
            )
        elif bulk.opened and len(card.fields) > 8 and not card.name[:1].isalpha():
            cause = f"{shown(card.name)} is no card, but a continuation follows."
            raise card.error(f"{cause} Put $ before a comment.")
        elif card.fields[0].strip().isdigit():
            others[card.name] += 1
    if not bulk.closed:
        _check_open_end(source, bulk, deck, card)
    contents = deck.contents()
    names = _PROPERTY_NAME.findall(source.data)
    contents.name_regions((int(number), decoded(name).strip()) for number, name in names)
    contents.left_out = _left_out(source, others)
    if card and not bulk.closed and _is_among_cells(card) and deck.solids:
        contents.unterminated = "ENDDATA"
        check_last_node(card.source, deck.last_solids.table()[:, 1:])
    return contents


def _check_open_end(source: Source, bulk: Bulk, deck: "_Deck", last: Card | None) -> None:
    """ENDDATA is optional, so a deck without it is refused only on signs that it was cut off."""
    if source.data.startswith(b"$ Created by Gmsh"):
        cause = f"Gmsh wrote this deck, but its ENDDATA is missing. {CUT_OFF}"
        raise source.error(cause, len(source.data) - 1)
    if not (bulk.opened and last):
        return
    if last.name in _WANTED and not last.source.data.endswith(b"\n") and _may_be_half(last):
        raise last.error(
            f"the file seems cut off within this {last.name.decode()}. Copy it again or, if it is "
            "whole, end it with the line ENDDATA"
        )
    if _is_among_cells(last) and deck.grids.positions:
        stray = deck.grids.table()[:, 0]
        for solids in deck.solids.values():
            stray = stray[~np.isin(stray, solids.table()[:, 1:])]
        if len(stray):
            # Any other card that holds a grid's number may be what uses it.
            cards = (c for c in Bulk(source).cards() if c.name not in (b"GRID", *_SOLIDS))
            words = (word for card in cards for word in card.fields[1:] if word.strip().isdigit())
            stray = np.array(sorted(set(stray.tolist()) - set(map(int, words))))
        require_cells_at_all_nodes(source, stray, "ENDDATA")


def _is_among_cells(card: Card) -> bool:
    """Whether a card is a solid, or the start of one's name."""
    return any(name.startswith(card.name) for name in _SOLIDS)


def _may_be_half(card: Card) -> bool:
    """Whether a card that ends its file without a line break may have lost digits.

    A solid shows it by a last field that starts with a blank, and is narrower than the one before.
    """
    if card.name not in _SOLIDS:
        return True
    *_, before, last = [b"", b"", *filter(bytes.strip, card.fields)]
    return last.startswith(b" ") and len(last) < len(before) and not before.endswith(b" ")


def _left_out(source: Source, others: Counter[bytes]) -> Counter[str]:
    """How many elements of each type may have mass, but are not solids that we can count."""
    if _MESHER.match(source.data) and not any(
        n.startswith(_SHELL_OR_BEAM_PROPERTY) for n in others
    ):
        others = Counter(
            {n: others[n] for n in others if not n.startswith((b"CTRI", b"CQUAD", b"CBAR"))}
        )
    return Counter(
        {
            decoded(name): count
            for name, count in others.items()
            if name.startswith((b"C", b"NSM")) and not _MASSLESS.match(name)
        }
    )


class _Rows:
    """Whole numbers from cards of one kind, kept compactly with the places of the cards."""

    def __init__(self) -> None:
        self.values, self.positions = array("q"), array("q")
        self.sources: list[Source] = []

    def add(self, card: Card, values: list[int]) -> None:
        self.values.extend(values)
        self.positions.append(card.at)
        self.sources.append(card.source)

    def table(self) -> np.ndarray:
        return np.asarray(self.values).reshape(len(self.positions), -1)

    def blame(self, row: int, cause: str) -> MeshError:
        return self.sources[row].error(cause, self.positions[row])


class _Deck:
    def __init__(self) -> None:
        self.grids, self.coordinates, self.default_frame = _Rows(), array("d"), 0
        self.solids: dict[int, _Rows] = defaultdict(_Rows)
        self.last_solids = _Rows()
        self.frames: dict[int, tuple[Card, list[int], list[float]]] = {}
        self.sets: list[tuple[int, list[np.ndarray | range]]] = []

    def take(self, card: Card) -> None:
        name, fields = card.name, card.fields
        if name in _SOLIDS:
            self._solid(card)
        elif name == b"GRID":
            if len(fields) < 5 and card.mark:
                raise card.error(f"this GRID lacks its second line. {CUT_OFF}")
            self.coordinates.extend(_reals(fields[2:5], 3))
            self.grids.add(card, [int(fields[0]), _whole(fields[1], _DEFAULT_FRAME)])
        elif name == b"GRDSET":
            self.default_frame = _whole(fields[1], 0)
        elif name.startswith(b"CORD2"):
            if len(fields) < 9:
                raise card.error(f"this {name.decode()} lacks its third point. {CUT_OFF}")
            self._frame(card, int(fields[0]), [_whole(fields[1], 0)], _reals(fields[2:11], 9))
        elif name.startswith(b"CORD1"):
            for first in (0, 4):
                if b"".join(part := fields[first : first + 4]).strip():
                    self._frame(card, int(part[0]), list(map(int, part[1:])), [])
        elif name == b"SET1" or fields[1].strip() == b"GRID":
            self.sets.append((int(fields[0]), _id_lists(fields[1 if name == b"SET1" else 2 :])))

    def _solid(self, card: Card) -> None:
        (corners, size), fields = _SOLIDS[card.name], card.fields
        nodes = [*map(int, filter(bytes.strip, fields[2:]))]
        if len(nodes) not in (size, _WITH_FACE_NODES.get(size)) and (
            len(nodes) != corners or card.mark[1:]
        ):
            # Any mid-side node may be left blank, but a promised line must come.
            nodes = [_whole(word, 0) for word in fields[2:]] + [0] * size
            if card.mark[1:] or card.mark == b"+" or not all(nodes[:corners]) or any(nodes[size:]):
                cause = f"a {card.name.decode()} needs {corners} to {size} nodes. {CUT_OFF}"
                raise card.error(cause)
            nodes = nodes[:size]
        self.last_solids = self.solids[len(nodes)]
        self.last_solids.add(card, [_whole(fields[1], 0), *nodes])

    def _frame(self, card: Card, number: int, ids: list[int], points: list[float]) -> None:
        other, *definition = self.frames.setdefault(number, (card, ids, points))
        if (other.name, definition) != (card.name, [ids, points]):
            raise card.error(f"coordinate system {number} is defined twice. Renumber one.")

    def contents(self) -> Contents:
        if not self.grids.positions:
            return Contents()
        ids, frames = self.grids.table().T
        local = finite(np.asarray(self.coordinates).reshape(-1, 3), self.grids.blame)
        frames = np.where(frames == _DEFAULT_FRAME, self.default_frame, frames)
        systems = _Systems(self.frames, Numbering(ids), local, frames)
        contents = Contents(np.empty_like(local))
        for number, rows in groups(frames):
            user = Card(
                b"GRID", [], b"", self.grids.sources[rows[0]], self.grids.positions[rows[0]]
            )
            contents.points[rows] = systems.place(number, local[rows], [user])
        numbering = Numbering.of_nodes(ids, contents.points, self.grids.blame)
        for size, solids in self.solids.items():
            table, kind = solids.table(), KIND_OF_SIZE[size]
            nodes = numbering.indices(table[:, 1:], solids.blame, kind.corners)
            if size in _LATER_NODES:
                nodes = nodes[:, kind.order_from(_LATER_NODES[size])]
            has_property = table[:, 0] > 0
            cells = contents.add_cells(nodes)[has_property]
            contents.add_numbered_regions(cells, table[has_property, 0])
        for number, lists in self.sets:
            for members in lists:
                contents.add_node_set(number, numbering.members(members))
        return contents


class _Systems:
    """Coordinate systems, each defined by points in another, or by grids."""

    def __init__(
        self,
        definitions: dict[int, tuple[Card, list[int], list[float]]],
        grids: Numbering,
        local: np.ndarray,
        frames: np.ndarray,
    ) -> None:
        self._definitions, self._grids, self._local, self._frames = (
            definitions,
            grids,
            local,
            frames,
        )
        self._known = {0: GLOBAL}

    def place(self, number: int, points: np.ndarray, users: list[Card]) -> np.ndarray:
        """Points (k, 3) of a system in the basic one. `users` are the cards that led here."""
        if number == 0:
            return points
        if number not in self._definitions:
            raise users[-1].error(f"coordinate system {number} is not defined. Add its CORD card.")
        card = self._definitions[number][0]
        if number not in self._known:
            if len(users) > _DEEPEST_FRAME:
                raise card.error("coordinate systems are defined in a loop. Base one on system 0.")
            self._known[number] = self._frame(number, [*users, card])
        if card.name.endswith(b"C"):
            points = from_cylindrical(points)
        elif card.name.endswith(b"S"):
            points = from_spherical(points[:, 0], points[:, 2], 90 - points[:, 1])
        return self._known[number].place(points)

    def _frame(self, number: int, users: list[Card]) -> Frame:
        """Three points give the origin, the z axis and the xz plane."""
        card, ids, values = self._definitions[number]
        if values:
            points = self.place(ids[0], np.reshape(values, (3, 3)), users)
        else:
            rows = self._grids.indices(np.array([ids]), lambda _, cause: card.error(cause))[0]
            points = np.vstack([self.place(self._frames[i], self._local[[i]], users) for i in rows])
        axes = axes_from(*(points[1:] - points[0]))
        if axes is None:
            raise card.error(f"the points of coordinate system {number} lie on one line. Move one.")
        return Frame(points[0], axes[[1, 2, 0]])


def _whole(word: bytes, blank: int) -> int:
    return int(word) if word.strip() else blank


def _reals(words: list[bytes], count: int) -> list[float]:
    return [real(word) if word.strip() else 0.0 for word in words] + [0.0] * (count - len(words))


def _id_lists(fields: list[bytes]) -> list[np.ndarray | range]:
    words = [word for word in map(bytes.strip, fields) if word.isdigit() or word == b"THRU"]
    spans = zip(words, words[1:], words[2:], strict=False)
    ranges = [range(int(first), int(last) + 1) for first, word, last in spans if word == b"THRU"]
    return [np.array([int(word) for word in words if word != b"THRU"], np.int64), *ranges]


def _bad_field(card: Card) -> MeshError:
    words = b",".join(map(bytes.strip, card.fields)).rstrip(b",")
    return card.error(
        f"a field of this {card.name.decode()} is not the number that belongs there: "
        f"{shown(words)}. Check that the fields keep to their columns."
    )
