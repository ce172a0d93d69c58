"""The types of lines and rods. Columns are read by position, because labels cannot be trusted."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from femrigid.components.lines.cable import Cable
from femrigid.importers.moordyn.files import tension_table
from femrigid.importers.moordyn.options import is_file_name
from femrigid.importers.moordyn.text import Row, named_file

LINE_TYPE_COLUMNS = {
    1: ("TypeName", "Diam", "Mass/m", "EA", "BA", "Ca", "CaAx", "Cd", "CdAx"),
    2: ("TypeName", "Diam", "Mass/m", "EA", "BA", "EI", "Cd", "Ca", "CdAx", "CaAx"),
}
_ROD_TYPE_COLUMNS = "TypeName", "Diam", "Mass/m", "Cd", "Ca", "CdEnd", "CaEnd"
SYROPE = "the Syrope model", "Give EA as the static and the dynamic stiffness, joined by |."


@dataclass(frozen=True)
class LineType:
    row: Row
    section: dict[str, Any]  # arguments of `Cable`
    ea: float  # N, static; of a table, its last tension over its last strain
    table: np.ndarray | None
    damping: float  # BA in N·s, or minus a damping ratio

    def cable(self, segment: float, **options: Any) -> Cable:
        """For segments of this length in m."""
        damping, section = self.damping, self.section | options
        if damping < 0:
            damping *= -segment * math.sqrt(self.ea * section["mass_per_length"])
        section["creep_damping" if "dynamic_ea" in section else "axial_damping"] = damping
        if self.table is None:
            return Cable(self.ea, **section)
        return Cable.from_table(self.table[:, 0], self.table[:, 1], **section)


@dataclass(frozen=True)
class RodType:
    row: Row
    diameter: float
    mass_per_length: float
    coefficients: dict[str, float]  # arguments of `Member`


Type = TypeVar("Type", LineType, RodType)


def by_name(types: Iterable[Type]) -> dict[str, Type]:
    named: dict[str, Type] = {}
    for found in types:
        if (first := named.setdefault(found.row.word("TypeName"), found)) is not found:
            raise found.row.error(f"line {first.row.line} has a type of that name. Rename one.")
    return named


def type_of(row: Row, column: str, types: dict[str, Type]) -> Type:
    name = row.word(column)
    matches = [name] if name in types else [key for key in types if key.lower() == name.lower()]
    if len(matches) != 1:
        title = "LINE TYPES" if column == "LineType" else "ROD TYPES"
        known = f"the types {', '.join(map(repr, list(types)[:20]))}"
        missing = f"no {title.lower()}. Add them below a row '--- {title} ---'"
        raise row.error(f"{column} is {name[:60]!r}. The file has {known if types else missing}.")
    return types[matches[0]]


def line_type(row: Row, version: int, main: str) -> LineType:
    columns = LINE_TYPE_COLUMNS[version]
    counts = (9,) if version == 1 else (10, 11, 13)
    row = row.separated(counts).named(columns)
    for column, word in zip(columns, row.words, strict=False):
        if column == "EA" and word.upper().startswith("SYROPE:"):
            raise row.lacking(*SYROPE)
        if column in ("BA", "EI") and is_file_name(word):
            raise row.error(
                f"{column} is {word[:60]!r}, and femrigid does not support nonlinear tables for "
                "BA or EI. Give one number."
            )
    if len(row.words) in counts:
        columns = (*columns, "Cl", "dF", "cF")[: len(row.words)]
    row = row.laid_out(columns)
    values = {column: row.amount(column) for column in columns[1:] if column not in ("EA", "BA")}
    if values.get("Cl"):
        raise row.lacking("vortex-induced vibration (Cl above 0)", "Set Cl to 0.")
    section = {
        "mass_per_length": values["Mass/m"],
        "diameter": values["Diam"],
        "ei": values.get("EI", 0.0),
        "normal_drag": values["Cd"],
        "axial_drag": values["CdAx"],
        "normal_added_mass": values["Ca"],
        "axial_added_mass": values["CaAx"],
        "name": row.word("TypeName"),
    }
    table = None
    if is_file_name(row.word("EA")) and "|" not in row.word("EA"):
        table = tension_table(named_file(row, row.word("EA"), main))
    ea, *dynamic = row.amounts("EA", 1, 2, 3) if table is None else [table[-1, 1] / table[-1, 0]]
    for column, value in ("Mass/m", values["Mass/m"]), ("EA", ea):
        if not value:
            raise row.error(f"{column} is 0. Give a number above zero.")
    damping, *quick = row.several("BA", 1, 2)
    if dynamic:
        if not damping or min(quick, default=0) < 0:
            raise row.error(
                f"BA is {row.word('BA')}. For a viscoelastic rope give the slow damping, which is "
                "not 0, and after | perhaps the quick one, which is not negative."
            )
        section |= dict(zip(("dynamic_ea", "dynamic_ea_slope"), dynamic, strict=False))
        section["axial_damping"] = sum(quick)
    elif quick:
        raise row.error("BA has two values, but EA has one. Give EA its dynamic value after |.")
    found = LineType(row, section, ea, table, damping)
    with row.blamed():
        found.cable(1.0)
    return found


def rod_type(row: Row) -> RodType:
    row = row.laid_out(_ROD_TYPE_COLUMNS)
    diameter, mass_per_length, *values = map(row.amount, _ROD_TYPE_COLUMNS[1:])
    names = "normal_drag", "normal_added_mass", "end_drag", "end_added_mass"
    return RodType(row, diameter, mass_per_length, dict(zip(names, values, strict=True)))
