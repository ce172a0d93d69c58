"""Abaqus and CalculiX decks, flat or with parts and instances."""

import re
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from femrigid.errors import MeshError
from femrigid.mesh.arrays import windows
from femrigid.mesh.cells import KIND_OF_SIZE, SUPPORTED
from femrigid.mesh.contents import Contents
from femrigid.mesh.endings import check_last_node, require_cells_at_all_nodes
from femrigid.mesh.formats.abaqus_keywords import Keyword, keywords
from femrigid.mesh.formats.abaqus_model import Scope, assembled
from femrigid.mesh.formats.frames import GLOBAL, Frame, axes_from, from_cylindrical, from_spherical
from femrigid.mesh.numbering import through
from femrigid.mesh.source import CUT_OFF, Source, Table, finite, integers

# Continuum elements of any physics, continuum shells, cohesive elements and solid gaskets.
_SOLID = re.compile(r"(?:[A-Z]*C3D|Q3D|SC|CSS|COH3D|CCL|GK3D(?=[68]N?$))(\d+)(V?)")
# Springs, dashpots, connectors, couplings, gaps, contact and surface elements have no mass.
_MASSLESS = re.compile(r"SPRING|DASHPOT|CONN|JOINT|DCOUP|D?GAP|IT[ST]|ISL|IRS|SFM|ASI|DRAG|D$")
_HEXAHEDRON27 = "01 12 23 30 45 56 67 74 04 15 26 37 01234567 0123 4567 0154 1265 2376 3047"
_GENERATORS = {"ngen", "nfill", "ncopy", "nmap", "elgen", "elcopy", "import"}
_GENERATORS |= {"symmetricmodelgeneration"}


def read(source: Source) -> Contents:
    deck, items = _Deck(), list(keywords(source))
    names = {keyword.name for keyword in items}
    from_cae = b"** Job name:" in source.data[:1000]
    # CalculiX ignores *Part. Abaqus/CAE closes each before it writes a material or a step.
    ignores_parts = names.isdisjoint(("endpart", "assembly", "instance")) and (
        not from_cae or not names.isdisjoint(("material", "step"))
    )
    for keyword in items:
        if not (ignores_parts and keyword.name == "part"):
            deck.take(keyword)
    if deck.open:
        keyword = deck.open[-1]
        name = keyword.name.title()
        raise keyword.error(f"*{name} has no *End {name}. {CUT_OFF}")
    if deck.parts and not deck.instances and from_cae:
        raise source.error(f"this Abaqus/CAE job has parts, but no *Instance. {CUT_OFF}")
    contents = assembled(deck.root, deck.instances or deck.parts)
    if "nonstructuralmass" in names:
        contents.left_out["*NONSTRUCTURAL MASS"] = sum(k.name == "nonstructuralmass" for k in items)
    if deck.ends_among_cells:
        unclosed = ignores_parts and "part" in names
        if unclosed:
            require_cells_at_all_nodes(source, deck.stray_nodes(), "*End Part")
        contents.unterminated = "*End Part" if unclosed else "**"
    return contents


@dataclass
class _Deck:
    root: Scope = field(default_factory=Scope)
    parts: dict[str, Scope] = field(default_factory=dict)
    instances: dict[str, Scope] = field(default_factory=dict)
    open: list[Keyword] = field(default_factory=list)
    inner: Scope | None = None
    frame: Frame = GLOBAL
    ends_among_cells: bool = False

    @property
    def scope(self) -> Scope:
        return self.inner or self.root

    def stray_nodes(self) -> np.ndarray:
        """The ids of the nodes that no element of a flat deck uses."""
        scope = self.root
        used = [nodes.ravel() for _, nodes, _ in scope.solids] + [ids for _, ids in scope.others]
        defined = np.concatenate([ids for ids, _, _ in scope.nodes.blocks])
        return np.setdiff1d(defined, np.concatenate(used))

    def take(self, keyword: Keyword) -> None:
        name = keyword.name
        if name in ("part", "instance", "assembly"):
            self._begin(keyword)
        elif name in ("endpart", "endinstance", "endassembly"):
            if not self.open or self.open.pop().name != name[3:]:
                raise keyword.error(f"*End {name[3:].title()} closes nothing. {CUT_OFF}")
            self.inner, self.frame = None, GLOBAL
        elif name == "system":
            self.frame = _system(keyword)
        elif name == "node":
            self._nodes(keyword)
        elif name == "element":
            self._elements(keyword)
        elif name in ("nset", "elset"):
            self._set(keyword)
        elif name.endswith(("section", "rigidbody")) and keyword.parameters.get("elset"):
            material = keyword.parameters.get("material", "") if name == "solidsection" else ""
            self.scope.sections.append((keyword.required("elset"), material))
        elif name in _GENERATORS:
            raise keyword.error(
                f"*{name.upper()} is not supported. Import the deck into a preprocessor and write "
                "it again, so that it lists every node and element."
            )

    def _begin(self, keyword: Keyword) -> None:
        if self.inner:
            outer = self.open[-1]
            raise outer.error(f"*{outer.name.title()} has no *End {outer.name.title()}. Add it.")
        self.open.append(keyword)
        self.frame = GLOBAL
        if keyword.name == "assembly":
            return
        name = keyword.required("name")
        scopes = self.parts if keyword.name == "part" else self.instances
        if name.casefold() in scopes:
            raise keyword.error(f"there are two of *{keyword.name.title()} {name!r}. Rename one.")
        if keyword.name == "part":
            self.inner = Scope(name)
        elif part := self.parts.get(keyword.required("part").casefold()):
            self.inner = part.instance(name, _placement(keyword))
        else:
            raise keyword.error(f"there is no part {keyword.required('part')!r}. Define it first.")
        scopes[name.casefold()] = self.inner

    def _nodes(self, keyword: Keyword) -> None:
        table = keyword.table(float)
        rows = _padded(table, 4)
        ids, points = integers(rows[:, 0], table.blame), finite(rows[:, 1:], table.blame)
        system = keyword.parameters.get("system", "R").upper()[:1]
        if system == "C":
            points = from_cylindrical(points)
        elif system == "S":
            points = from_spherical(*points.T)
        self.scope.nodes.add(ids, self.frame.place(points), table.blame)
        if name := keyword.parameters.get("nset"):
            self.scope.named("nset", name).add("", ids)

    def _elements(self, keyword: Keyword) -> None:
        name = keyword.required("type").upper()
        if solid := _SOLID.match(name):
            ids = self._solids(
                keyword, name, 18 if solid[2] and solid[1] == "15" else int(solid[1])
            )
        else:
            ids = np.empty(0, np.int64)
            # Connectors, and masses in an assembly, name their nodes in words.
            with suppress(MeshError):
                table = keyword.table(np.int64)
                ids = table.values[table.starts]
                nodes = np.delete(table.values, table.starts)
                self.scope.others.append((np.repeat(ids, table.lengths - 1), nodes))
            if not _MASSLESS.match(name):
                self.scope.uncounted.append((name, ids if len(ids) else keyword.line_numbers()))
        if elset := keyword.parameters.get("elset"):
            self.scope.named("elset", elset).add("", ids)

    def _solids(self, keyword: Keyword, name: str, size: int) -> np.ndarray:
        if size not in KIND_OF_SIZE or name.startswith("CCL"):
            raise keyword.error(f"elements of type {name} cannot be used. Mesh with {SUPPORTED}.")
        table = keyword.table(np.int64)
        lines = _first_lines(table, size + 1, f"a {name} element needs its number and {size} nodes")
        if len(table.values) == len(lines) * (size + 1):
            rows = table.values.reshape(-1, size + 1)
        else:
            rows = windows(table.values, table.starts[lines], size + 1)
        nodes = rows[:, 1:]
        if keyword.spans:
            check_last_node(keyword.spans[-1][0], nodes)
        if keyword.ends_deck:
            self.ends_among_cells = True
        if size == 27:
            nodes = nodes[:, KIND_OF_SIZE[27].order_from(_HEXAHEDRON27)]
        self.scope.solids.append((rows[:, 0], nodes, through(lines, table.blame)))
        return rows[:, 0]

    def _set(self, keyword: Keyword) -> None:
        kind = keyword.name
        members = self.scope.named(kind, keyword.required(kind))
        instance = keyword.parameters.get("instance", "").casefold()
        if instance and instance not in self.instances:
            raise keyword.error(f"there is no instance {instance!r}. Define it first.")
        if kind == "nset" and "elset" in keyword.parameters:
            members.elsets.append(keyword.required("elset"))
        if "generate" in keyword.parameters:
            table = keyword.table(np.int64)
            for row, (first, last, step) in enumerate(_padded(table, 3).tolist()):
                if last < first or step < 0:
                    raise table.blame(
                        row, f"GENERATE cannot count from {first} to {last}. Mend it."
                    )
                members.add(instance, range(first, last + 1, step or 1))
            return
        with suppress(MeshError):
            members.add(instance, keyword.table(np.int64).values)
            return
        words = keyword.fields()
        members.add(instance, np.array([int(word) for word in words if word.isdecimal()], np.int64))
        for word in (word for word in words if not word.isdecimal()):
            owner, label = instance, word.casefold()
            prefix, _, rest = label.partition(".")
            if prefix in self.instances and rest:
                owner, label = prefix, rest
            sets = (self.instances[owner] if owner else self.scope).sets[kind]
            if label.isdecimal():
                members.add(owner, np.array([int(label)]))
            elif label in sets:
                members.include(sets[label], owner)
            else:
                raise keyword.error(f"there is no {kind.upper()} {word!r}. Define it first.")


def _first_lines(table: Table, width: int, need: str) -> np.ndarray:
    """The line on which each element of `width` numbers starts. The rest of its last is spare."""
    lengths = table.lengths
    if (lengths >= width).all():
        return np.arange(len(table))
    starts = np.append(table.starts, len(table.values))
    following = np.searchsorted(starts, starts[:-1] + width)
    steps, lines, line = following.tolist(), [], 0
    while line < len(steps):
        lines.append(line)
        line = steps[line]
    first = np.array(lines)
    spare = starts.take(following[first], mode="clip") - starts[first] - width
    # A short line must not swallow the next element. So an element of several lines has spare
    # numbers only if all have as many, and it goes on from a line that is longer than its last.
    last = lengths.take(following[first] - 1, mode="clip")
    alike = (spare == spare[0]).all() & (lengths[first] >= last)
    if (wrong := (spare < 0) | ((spare > 0) & (lengths[first] < width) & ~alike)).any():
        raise table.blame(first[wrong.argmax()], f"{need}. {CUT_OFF}")
    return first


def _padded(table: Table, width: int) -> np.ndarray:
    """The first numbers of each line; those that it leaves out are zero."""
    columns = np.arange(width)
    rows = table.values.take(table.starts[:, None] + columns, mode="clip")
    rows[columns >= table.lengths[:, None]] = 0
    return rows


def _system(keyword: Keyword) -> Frame:
    """An origin, then perhaps a point on the x axis, then perhaps one in the xy plane."""
    table = keyword.table(float)
    if not len(table):
        return GLOBAL
    rows = _padded(table, 9)
    origin, along = rows[0, :3], rows[0, 3:6] - rows[0, :3]
    if table.lengths[0] <= 3:
        return Frame(origin, np.eye(3))
    if len(rows) > 1 or table.lengths[0] > 6:
        axes = axes_from(along, (rows[1, :3] if len(rows) > 1 else rows[0, 6:]) - origin)
    else:
        axes = axes_from(along * (1, 1, 0), np.cross((0, 0, 1), along))
    if axes is None:
        raise keyword.error("the points of this *SYSTEM lie on one line. Move one of them.")
    return Frame(origin, axes)


def _placement(keyword: Keyword) -> Frame:
    """An instance is shifted, then turned about the line between two points."""
    table = keyword.table(float)
    frame = GLOBAL
    for line, row in enumerate(finite(_padded(table, 7), table.blame)):
        if line == 0 and table.lengths[0] <= 3:
            frame = Frame(row[:3], np.eye(3))
            continue
        pivot, axis, angle = row[:3], row[3:6] - row[:3], np.radians(row[6])
        if table.lengths[line] != 7 or (angle and not axis.any()):
            raise table.blame(line, "a rotation needs two different points and an angle. Mend it.")
        if angle:
            cross = np.cross(axis / np.linalg.norm(axis), np.eye(3))
            turn = np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross
            frame = Frame(pivot + (frame.origin - pivot) @ turn, frame.axes @ turn)
    return frame
