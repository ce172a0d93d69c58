"""The tables of a MoorDyn file. Columns are read by position, because labels cannot be trusted."""

from dataclasses import dataclass, replace

import numpy as np

from femrigid import _checks as checks
from femrigid.errors import ModelError
from femrigid.importers.moordyn import attachments, types
from femrigid.importers.moordyn.attachments import Holder, Kind, Place
from femrigid.importers.moordyn.text import Row, is_number
from femrigid.spatial import exponential_map, quaternion_product

_POINT_COLUMNS = {
    1: ("ID", "Attachment", "X", "Y", "Z", "Mass", "Volume", "Fx", "Fy", "Fz", "CdA", "Ca"),
    2: ("ID", "Attachment", "X", "Y", "Z", "Mass", "Volume", "CdA", "Ca"),
}
_LINE_COLUMNS = {
    1: ("ID", "LineType", "UnstrLen", "NumSegs", "AttachA", "AttachB", "Outputs"),
    2: ("ID", "LineType", "AttachA", "AttachB", "UnstrLen", "NumSegs", "Outputs"),
}
_BODY_COLUMNS = (
    *("ID", "Attachment", "X0", "Y0", "Z0", "r0", "p0", "y0"),
    *("Mass", "CG", "I", "Volume", "CdA", "Ca"),
)
_ROD_COLUMNS = (
    *("ID", "RodType", "Attachment", "Xa", "Ya", "Za", "Xb", "Yb", "Zb"),
    *("NumSegs", "Outputs"),
)
_FAILURE_COLUMNS = "ID", "Point", "Lines", "FailTime", "FailTen"
_LOAD_COLUMNS = "ID", "Object", "Fext", "Blin", "Bquad", "CSys"
_ON_SEABED = {"seabed", "ground", "floor"}
_LINE_WORDS, _MOST_ROD_SEGMENTS = range(6, 99), 10_000
_CONTROL = "the lines keep the lengths that the file gives. To change one in a run, use a Winch."


@dataclass(frozen=True)
class Body:
    row: Row
    holder: Holder
    position: np.ndarray
    orientation: np.ndarray
    mass: float
    center_of_mass: np.ndarray
    inertia: np.ndarray
    volume: float
    drag: np.ndarray  # (2, 3): against translation, and against rotation
    added_mass: np.ndarray


@dataclass(frozen=True)
class Rod:
    row: Row
    holder: Holder
    type: types.RodType
    position: np.ndarray  # of end A
    chord: np.ndarray  # from there to end B
    segments: int

    @property
    def length(self) -> float:
        return float(np.linalg.norm(self.chord)) * bool(self.segments)


@dataclass(frozen=True)
class Point:
    row: Row
    holder: Holder
    position: np.ndarray  # z is NaN on the seabed
    mass: float
    water: dict[str, float]  # arguments of `PointMass`
    force: list[float]


@dataclass(frozen=True)
class Line:
    row: Row
    type: types.LineType
    ends: list[Place]
    length: float
    segments: int


@dataclass(frozen=True)
class Failure:
    row: Row
    place: Place
    lines: list[int]  # their IDs
    time: float | None
    tension: float | None


@dataclass(frozen=True)
class Load:
    row: Row
    place: Place
    force: np.ndarray
    linear: np.ndarray  # for each axis; on a rod x and y are across it, and z is along
    quadratic: np.ndarray
    own_axes: bool


@dataclass(frozen=True)
class Tables:
    version: int
    bodies: list[Body]
    rods: list[Rod]
    points: list[Point]
    lines: list[Line]
    failures: list[Failure]
    loads: list[Load]

    @property
    def held(self) -> list[Body | Rod | Point]:
        return [*self.bodies, *self.rods, *self.points]


def read_tables(file: str, sections: dict[str, list[Row]]) -> Tables:
    """Read the rows of a file, or say which one cannot be read."""
    if sections["syrope"]:
        raise sections["syrope"][0].lacking(f"{types.SYROPE[0]} (SYROPE IC)", types.SYROPE[1])
    counts: dict[Kind, int] = {
        "point": len(sections["points"]),
        "body": len(sections["bodies"]),
        "rod": len(sections["rods"]),
    }
    if not any(counts.values()):
        raise ModelError(
            f"{file} has no points, bodies or rods. It needs a row such as '--- POINTS ---', and "
            "below that a row of names, a row of units and the table."
        )
    version = _version(sections, counts)
    line_types = types.by_name(types.line_type(x, version, file) for x in sections["line types"])
    rod_types = types.by_name(map(types.rod_type, sections["rod types"]))
    tables = Tables(
        version,
        [_body(row) for row in sections["bodies"]],
        [_rod(row, rod_types, counts["body"]) for row in sections["rods"]],
        [_point(row, version, counts["body"]) for row in sections["points"]],
        lines := [_line(row, version, line_types, counts) for row in sections["lines"]],
        [_failure(row, lines, counts) for row in sections["failure"]],
        [_load(row, counts) for row in sections["external loads"]],
    )
    for table in tables.bodies, tables.rods, tables.points, lines, tables.failures, tables.loads:
        for number, row in enumerate((item.row for item in table), 1):
            if row.whole("ID") != number:
                given = row.word("ID")
                raise row.error(f"ID is {given}, not {number}. IDs count from 1, without gaps.")
    channels = [line.row for line in lines if _channel(line.row)]
    for row in [*sections["control"], *channels][:1]:
        checks.warn(f"{row.place}: line control (CONTROL, CtrlChan) is left out, so {_CONTROL}")
    return tables


def _version(sections: dict[str, list[Row]], counts: dict[Kind, int]) -> int:
    """Line types have 9 values in v1, and more in v2.

    One value lost or gained would shift every column, so the other tables are heard first.
    """
    lines = [row.separated(_LINE_WORDS).words for row in sections["lines"]]
    as_v1, as_v2 = (
        sum(all(attachments.find_end(x, counts) for x in words[first:][:2]) for words in lines)
        for first in (4, 2)
    )
    if as_v1 != as_v2 and max(as_v1, as_v2) == len(lines):
        return 1 if as_v1 > as_v2 else 2
    short_points = all(len(row.separated([9]).words) == 9 for row in sections["points"])
    short_types = any(len(x.separated(range(9, 14)).words) <= 9 for x in sections["line types"][:1])
    return 1 if short_types and not short_points else 2


def _body(row: Row) -> Body:
    row = row.laid_out(_BODY_COLUMNS)
    about_x, about_y, about_z = exponential_map(np.diag(np.radians(row.numbers("r0", "p0", "y0"))))
    drag = row.amounts("CdA", 1, 2, 3, 6)
    return Body(
        row,
        attachments.holder(row, "body", 0),
        np.array(row.numbers("X0", "Y0", "Z0")),
        quaternion_product(about_x, quaternion_product(about_y, about_z)),
        row.amount("Mass"),
        np.array([0.0, 0.0, *row.several("CG", 1, 3)][-3:]),
        np.resize(row.amounts("I", 1, 3), 3),
        row.amount("Volume"),
        np.resize(np.repeat(drag, 3) if len(drag) == 2 else drag, (2, 3)),
        np.resize(row.amounts("Ca", 1, 3), 3),
    )


def _flagged(row: Row, columns: tuple[str, ...]) -> Row:
    """A row whose last column, the output flags, may be missing or be followed by more."""
    row = row.laid_out(columns, range(len(columns) - 1, _LINE_WORDS.stop))
    flags = "".join(row.words[len(columns) - 1 :][:1])
    if is_number(flags) and flags != "0":
        raise row.error(f"Outputs is {flags}, so there is a value too many before it.")
    return row


def _rod(row: Row, known: dict[str, types.RodType], bodies: int) -> Rod:
    row = _flagged(row, _ROD_COLUMNS)
    start, end = np.reshape(row.numbers(*_ROD_COLUMNS[3:9]), (2, 3))
    segments = row.whole("NumSegs") if row.number("NumSegs") else 0
    if segments > _MOST_ROD_SEGMENTS:
        raise row.error(f"NumSegs is {segments}, and the limit is {_MOST_ROD_SEGMENTS:,}.")
    if segments and np.linalg.norm(end - start) < 1e-9:
        raise row.error("its ends are at the same place. Move one, or give NumSegs as 0.")
    holder = attachments.holder(row, "rod", bodies)
    return Rod(row, holder, types.type_of(row, "RodType", known), start, end - start, segments)


def _point(row: Row, version: int, bodies: int) -> Point:
    counts = (10, 12) if version == 1 else (9, 12)
    count = len(row.separated(counts).words)
    columns = _POINT_COLUMNS[1 if version == 1 or count == 12 else 2]
    row = row.laid_out(columns[:count] if count in counts else columns)
    holder = attachments.holder(row, "point", bodies)
    on_seabed = row.word("Z").lower() in _ON_SEABED
    if on_seabed and holder.kind in ("body", "turbine"):
        raise row.error(f"Z is {row.word('Z')!r}, but the point is on a {holder.kind}. Give its Z.")
    position = np.array([*row.numbers("X", "Y"), np.nan if on_seabed else row.number("Z")])
    names = {"Volume": "volume", "CdA": "drag_area", "Ca": "added_mass_coefficient"}
    water = {name: row.amount(column) for column, name in names.items() if column in row.columns}
    force = row.numbers("Fx", "Fy", "Fz") if "Fx" in row.columns else [0.0] * 3
    return Point(row, holder, position, row.amount("Mass"), water, force)


def _line(
    row: Row, version: int, known: dict[str, types.LineType], counts: dict[Kind, int]
) -> Line:
    row = _flagged(row, _LINE_COLUMNS[version])
    kind = types.type_of(row, "LineType", known)
    ends = [attachments.line_end(row, column, counts) for column in ("AttachA", "AttachB")]
    with row.blamed():
        length = checks.positive(row.number("UnstrLen"), "UnstrLen")
    return Line(row, kind, ends, length, row.whole("NumSegs"))


def _channel(row: Row) -> bool:
    return len(row.words) > 7 and is_number(row.words[7]) and row.read("CtrlChan", row.words[7]) > 0


def _failure(row: Row, lines: list[Line], counts: dict[Kind, int]) -> Failure:
    # The list of lines has commas of its own, and perhaps spaces after them.
    words = row.separated(range(5, 999)).words
    if len(words) > 5 and (words != row.words or all(x.endswith(",") for x in words[2:-3])):
        words = *words[:2], ",".join(x.rstrip(",") for x in words[2:-2]), *words[-2:]
    row = replace(row, words=words).laid_out(_FAILURE_COLUMNS)
    place, numbers = attachments.line_end(row, "Point", counts), []
    attached = [k for k, line in enumerate(lines, 1) if place in line.ends]
    for word in row.word("Lines").split(","):
        if (number := row.read("Lines", word)) not in attached:
            there = f"The lines there are {attached}." if attached else "No line ends there."
            raise row.error(f"line {word} does not end on {row.word('Point')}. {there}")
        numbers.append(int(number))
    time, tension = row.amount("FailTime"), row.amount("FailTen")
    return Failure(row, place, numbers, time or None, tension or None)


def _load(row: Row, counts: dict[Kind, int]) -> Load:
    row = row.laid_out(_LOAD_COLUMNS, (5, 6))
    place = attachments.loaded_object(row, counts)
    axes = row.word("CSys").upper() if len(row.words) == 6 else "-"
    if axes not in (("G", "L") if place.kind == "body" else ("-", "G")):
        remedy = "G for the world's axes, or L for its own" if place.kind == "body" else "-"
        raise row.error(f"CSys is {axes[:60]!r}. For a {place.kind} give {remedy}.")
    linear, quadratic = (
        np.resize(row.several(column, 1, 2), 2)[[0, 0, 1]]
        if place.kind == "rod"
        else np.resize(row.several(column, 1, 3), 3)
        for column in ("Blin", "Bquad")
    )
    if min(*linear, *quadratic) < 0:
        raise row.error("Blin and Bquad cannot be negative.")
    return Load(row, place, np.resize(row.several("Fext", 1, 3), 3), linear, quadratic, axes == "L")
