"""The tables of a MoorDyn file. Columns are read by position, because labels cannot be trusted."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from femrigid import _checks as checks
from femrigid.errors import ModelError
from femrigid.importers.moordyn.options import is_file_name
from femrigid.importers.moordyn.text import Row, is_number
from femrigid.spatial import exponential_map, quaternion_product

Role = Literal["fixed", "coupled", "free"]

_TYPE_COLUMNS = {
    1: ("TypeName", "Diam", "Mass/m", "EA", "BA", "Ca", "CaAx", "Cd", "CdAx"),
    2: ("TypeName", "Diam", "Mass/m", "EA", "BA", "EI", "Cd", "Ca", "CdAx", "CaAx"),
}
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

_ROLES: dict[str, Role] = {
    **dict.fromkeys(["fixed", "fix", "anchor"], "fixed"),
    **dict.fromkeys(["coupled", "cpld", "vessel", "ves", "fairlead"], "coupled"),
    **dict.fromkeys(["free", "connect", "con", "point"], "free"),
}
_PINNED = re.compile(r"(coupled|vessel|cpld|ves)?pin(ned)?")
_ON_BODY = re.compile(r"(?:body|b)(\d{1,9})", re.ASCII)
_ON_TURBINE = re.compile(r"(turbine|t)\d+")
_ON_ROD = re.compile(r"(rod|r)\d+[ab]?")
_LINE_END = re.compile(r"(?:point|p|con|c)?(\d{1,9})(?:\.0*)?", re.ASCII)

_WITHOUT_RODS = "Replace each rod by a point, a body or a stiff line."
_LACKING = {
    "rods": ("rods", _WITHOUT_RODS),
    "failure": ("line failure (FAILURE)", "To release a line, go on from a state without it."),
    "control": ("line control (CONTROL)", "To change a line's length, use a Winch."),
    "external loads": ("EXTERNAL LOADS", "Remove them, and add a Force or a Torque to the model."),
    "syrope": ("viscoelastic stiffness (SYROPE IC)", "Give the line one EA."),
}


@dataclass(frozen=True)
class LineType:
    row: Row
    section: dict[str, float]  # arguments of `Cable`
    damping: float  # BA in N·s, or minus a damping ratio


@dataclass(frozen=True)
class Body:
    row: Row
    role: Role
    position: list[float]
    orientation: np.ndarray
    mass: float
    center_of_mass: list[float]
    inertia: np.ndarray
    volume: float
    drag: np.ndarray  # (2, 3): against translation, and against rotation
    added_mass: np.ndarray


@dataclass(frozen=True)
class Point:
    row: Row
    holder: Role | int  # or the index of the body that it is on
    position: list[float]
    mass: float
    water: dict[str, float]  # arguments of `PointMass`
    force: list[float]


@dataclass(frozen=True)
class Line:
    row: Row
    type: LineType
    ends: list[int]  # indices of points
    length: float
    segments: int


@dataclass(frozen=True)
class Tables:
    version: int
    bodies: list[Body]
    points: list[Point]
    lines: list[Line]


def read_tables(file: str, sections: dict[str, list[Row]]) -> Tables:
    """Read the rows of a file, or say which one cannot be read."""
    for kind, refusal in _LACKING.items():
        if sections[kind]:
            raise sections[kind][0].lacking(*refusal)
    for kind in "line types", "points", "lines":
        if not sections[kind]:
            raise ModelError(
                f"{file} has no {kind}. It needs a row '--- {kind.upper()} ---', and below that a "
                "row of names, a row of units and the table."
            )
    version = _version(sections)
    types: dict[str, LineType] = {}
    for row in sections["line types"]:
        found = _line_type(row, version)
        if (first := types.setdefault(found.row.word("TypeName"), found)) is not found:
            raise found.row.error(f"line {first.row.line} has a type of that name. Rename one.")
    bodies = [_body(row, k) for k, row in enumerate(sections["bodies"], 1)]
    points = [_point(row, k, version, len(bodies)) for k, row in enumerate(sections["points"], 1)]
    lines = [
        _line(row, k, version, types, len(points)) for k, row in enumerate(sections["lines"], 1)
    ]
    return Tables(version, bodies, points, lines)


def _version(sections: dict[str, list[Row]]) -> int:
    """Line types have 9 values in v1, and more in v2.

    One value lost or gained would shift every column, so the other tables are heard first.
    """

    def fits(row: Row, first: int) -> bool:
        ends = [_LINE_END.fullmatch(word.lower().rstrip(",")) for word in row.words[first:][:2]]
        return all(end and int(end[1]) <= len(sections["points"]) for end in ends)

    as_v1, as_v2 = (sum(fits(row, first) for row in sections["lines"]) for first in (4, 2))
    if as_v1 != as_v2 and max(as_v1, as_v2) == len(sections["lines"]):
        return 1 if as_v1 > as_v2 else 2
    short_points = all(len(row.words) == len(_POINT_COLUMNS[2]) for row in sections["points"])
    short_types = len(sections["line types"][0].words) <= len(_TYPE_COLUMNS[1])
    return 1 if short_types and not short_points else 2


def _line_type(row: Row, version: int) -> LineType:
    columns = _TYPE_COLUMNS[version]
    row = row.named(columns)
    for column, word in zip(columns, row.words, strict=False):
        if column in ("EA", "BA") and ("|" in word or word.upper().startswith("SYROPE:")):
            raise row.lacking("viscoelastic stiffness", f"Give {column} as one number.")
        if column in ("EA", "BA", "EI") and is_file_name(word):
            raise row.error(
                f"{column} is {word[:60]!r}, and femrigid does not support nonlinear tables. "
                "Give one number."
            )
    if version == 2 and len(row.words) in (11, 13):
        columns = (*columns, "Cl", "dF", "cF")[: len(row.words)]
    row = row.laid_out(columns)
    values = {column: row.amount(column) for column in columns[1:] if column != "BA"}
    if values.get("Cl"):
        raise row.lacking("vortex-induced vibration (Cl above 0)", "Set Cl to 0.")
    for column in "Mass/m", "EA":
        if not values[column]:
            raise row.error(f"{column} is 0. Give a number above zero.")
    section = {
        "ea": values["EA"],
        "mass_per_length": values["Mass/m"],
        "diameter": values["Diam"],
        "ei": values.get("EI", 0.0),
        "normal_drag": values["Cd"],
        "axial_drag": values["CdAx"],
        "normal_added_mass": values["Ca"],
        "axial_added_mass": values["CaAx"],
    }
    return LineType(row, section, row.number("BA"))


def _check_id(row: Row, number: int) -> None:
    if row.whole("ID") != number:
        raise row.error(f"ID is {row.word('ID')}, not {number}. IDs count from 1, without gaps.")


def _body(row: Row, number: int) -> Body:
    row = row.laid_out(_BODY_COLUMNS)
    _check_id(row, number)
    word = row.word("Attachment").lower()
    if _PINNED.fullmatch(word):
        raise row.lacking("pinned bodies", "Make the body Free, and add a BallJoint to the model.")
    if _ON_TURBINE.fullmatch(word):
        raise row.lacking("turbine attachments", "Use Coupled.")
    if word not in _ROLES or word == "fairlead":
        checks.warn(
            f"{row.place}: Attachment is {row.word('Attachment')!r}, which is not Fixed, Coupled "
            "or Free. The body is taken as free, as in MoorDyn."
        )
        word = "free"
    about_x, about_y, about_z = exponential_map(np.diag(np.radians(row.numbers("r0", "p0", "y0"))))
    drag = row.amounts("CdA", 1, 2, 3, 6)
    return Body(
        row,
        _ROLES[word],
        row.numbers("X0", "Y0", "Z0"),
        quaternion_product(about_x, quaternion_product(about_y, about_z)),
        row.amount("Mass"),
        [0.0, 0.0, *row.several("CG", 1, 3)][-3:],
        np.resize(row.amounts("I", 1, 3), 3),
        row.amount("Volume"),
        np.resize(np.repeat(drag, 3) if len(drag) == 2 else drag, (2, 3)),
        np.resize(row.amounts("Ca", 1, 3), 3),
    )


def _point(row: Row, number: int, version: int, bodies: int) -> Point:
    with_force = version == 1 or len(row.words) == len(_POINT_COLUMNS[1])
    row = row.laid_out(_POINT_COLUMNS[1 if with_force else 2])
    _check_id(row, number)
    word = row.word("Attachment").lower()
    if _ON_TURBINE.fullmatch(word):
        raise row.lacking("turbine attachments", "Use Coupled, with the point's global position.")
    if _ON_ROD.fullmatch(word):
        raise row.lacking("rods", _WITHOUT_RODS)
    on_body = _ON_BODY.fullmatch(word)
    if not (1 <= int(on_body[1]) <= bodies if on_body else word in _ROLES):
        choices = f"or Body1 to Body{bodies}" if bodies else "as the file has no bodies"
        raise row.error(
            f"Attachment is {row.word('Attachment')[:60]!r}. Give Fixed, Coupled or Free, "
            f"{choices}."
        )
    water = {
        "volume": row.amount("Volume"),
        "drag_area": row.amount("CdA"),
        "added_mass_coefficient": row.amount("Ca"),
    }
    holder = int(on_body[1]) - 1 if on_body else _ROLES[word]
    force = row.numbers("Fx", "Fy", "Fz") if with_force else [0.0] * 3
    return Point(row, holder, row.numbers("X", "Y", "Z"), row.amount("Mass"), water, force)


def _line(row: Row, number: int, version: int, types: dict[str, LineType], points: int) -> Line:
    row = row.laid_out(_LINE_COLUMNS[version], range(6, 99))
    _check_id(row, number)
    flags, *more = [*row.words[6:], "-"]
    if is_number(flags) and flags != "0":
        raise row.error(f"Outputs is {flags}, so there is a value too many before it.")
    if more and is_number(more[0]) and row.named([*row.columns, "CtrlChan"]).number("CtrlChan"):
        raise row.lacking("line control (CtrlChan)", _LACKING["control"][1])

    name = row.word("LineType")
    matches = [name] if name in types else [key for key in types if key.lower() == name.lower()]
    if len(matches) != 1:
        known = ", ".join(map(repr, list(types)[:20]))
        raise row.error(f"LineType is {name[:60]!r}. The file has the types {known}.")
    ends = [_end(row, column, points) for column in ("AttachA", "AttachB")]
    return Line(row, types[matches[0]], ends, row.number("UnstrLen"), row.whole("NumSegs"))


def _end(row: Row, column: str, points: int) -> int:
    word = row.word(column)
    if _ON_ROD.fullmatch(word.lower()):
        raise row.lacking("rods", _WITHOUT_RODS)
    found = _LINE_END.fullmatch(word.lower())
    if not (found and 1 <= int(found[1]) <= points):
        raise row.error(f"{column} is {word[:60]!r}. Give the ID of a point, from 1 to {points}.")
    return int(found[1]) - 1
