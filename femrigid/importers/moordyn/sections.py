"""The sections of a MoorDyn input file, with the files that it includes."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from femrigid import _checks as checks
from femrigid.errors import ModelError
from femrigid.importers.moordyn.text import MAX_BYTES, Row, find_file, is_number, read_rows

_PHRASES = {
    "line types": "LINE TYPES|LINE DICTIONARY",
    "points": "POINTS|POINT LIST|POINT PROPERTIES|CONNECTION PROPERTIES|NODE PROPERTIES",
    "lines": "LINES|LINE LIST|LINE PROPERTIES",
    "bodies": "BODIES|BODY LIST|BODY PROPERTIES",
    "rod types": "ROD TYPES|ROD DICTIONARY",
    "rods": "RODS|ROD LIST|ROD PROPERTIES",
    "options": "OPTIONS",
    "outputs": "OUTPUT",
    "failure": "FAILURE",
    "control": "CONTROL",
    "external loads": "EXTERNAL LOADS",
    "syrope": "SYROPE IC",
}
_TITLE = re.compile("|".join(f"({phrases})" for phrases in _PHRASES.values()))
_CLOSING = re.compile(r"NEED THIS LINE|\bEND\b")
_COUNT = re.compile(r"N(Types|Connects|Points|Lines)", re.IGNORECASE)
_MOST_INCLUDES = 100


def read_sections(path: str | os.PathLike[str]) -> dict[str, list[Row]]:
    """The data rows of each kind of section. Headings, counts and comments are left out."""
    parts: list[tuple[str | None, Row, list[Row]]] = []
    for row in _Reader(os.fspath(path)).rows():
        if _divides(row):
            if (kind := _kind(row)) or parts:
                parts.append((kind, row, []))
        elif parts:
            parts[-1][2].append(row)

    sections: dict[str, list[Row]] = {kind: [] for kind in _PHRASES}
    for kind, title, rows in parts:
        if kind in (None, "outputs"):
            _check_nothing_is_lost(title, rows)
        elif kind is not None:
            rows = [row for row in rows if " ".join(row.words).upper() != "END"]
            sections[kind] += rows if kind == "options" else _table(rows)
    if not parts:
        raise ModelError(
            f"{os.fspath(path)} is not a MoorDyn input file: it has no section, such as a row "
            "'--- LINE TYPES ---' would open."
        )
    if parts[-1][0] not in (None, "outputs"):
        checks.warn(f"{os.fspath(path)} has no dashed row at its end. Is it cut short?")
    return sections


class _Reader:
    """A row `@name` stands for the rows of that file."""

    def __init__(self, main: str) -> None:
        self._main, self._includes, self._bytes, self._opened = main, 0, 0, False

    def rows(self, *within: Path) -> Iterator[Row]:
        for row in read_rows(within[-1] if within else self._main):
            self._opened |= _divides(row) and _kind(row) is not None
            if row.words[0].startswith("@"):
                yield from self._included(row, within)
            else:
                yield row

    def _included(self, row: Row, within: tuple[Path, ...]) -> Iterator[Row]:
        name = " ".join(row.words)[1:].strip()
        path = find_file(name, row.file, self._main)
        if path is None:
            problem = f"the file {name[:200]!r} is not found in {Path(row.file).absolute().parent}."
            if self._opened:
                raise row.error(f"{problem} Put it there.")
            # Before the first section, this may be part of a title.
            checks.warn(f"{row.place}: {problem} The row is ignored.")
            return
        chain = [Path(self._main), *within]
        if any(map(path.samefile, chain)):
            loop = " includes ".join(file.name for file in (*chain, path))
            raise row.error(f"the includes form a loop: {loop}. Remove one.")
        self._includes, self._bytes = self._includes + 1, self._bytes + path.stat().st_size
        if self._includes > _MOST_INCLUDES or self._bytes > MAX_BYTES:
            raise row.error(
                f"the limit for includes is {_MOST_INCLUDES} files, of {MAX_BYTES // 2**20} MiB in "
                "all. Join them into one."
            )
        yield from self.rows(*within, path)


def _kind(row: Row) -> str | None:
    found = _TITLE.search(" ".join(row.words).upper())
    return list(_PHRASES)[found.lastindex - 1] if found and found.lastindex else None


def _divides(row: Row) -> bool:
    """Whether this is a dashed row. Dashes after a row's values do not make it one."""
    before, dashes, _ = " ".join(row.words).partition("---")
    words = before.split()
    return bool(dashes) and not (len(words) > 1 and _holds_data(words))


def _holds_data(words: Sequence[str]) -> bool:
    """Rows begin with an ID or a value, but for a type, whose name comes first."""
    split = " ".join(words).replace(",", " ").split() or [""]
    return is_number(split[0]) or any(
        len(x) > 3 and all(map(is_number, x[1:3])) for x in (words, split)
    )


def _table(rows: list[Row]) -> list[Row]:
    """Drop the count that OpenFAST puts first, and the rows of names and units."""
    count = None
    if rows and any(map(_COUNT.fullmatch, rows[0].words[:3])):
        count, rows = rows[0].named(("count", "name")), rows[1:]
    for _ in range(2):
        if rows and not _holds_data(rows[0].words):
            rows = rows[1:]
    if count and (count.number("count") != len(rows) or is_number("".join(count.words[1:2]))):
        raise count.error(
            f"the table has {len(rows)} row{'s' * (len(rows) != 1)}. Give that count."
        )
    return rows


def _check_nothing_is_lost(title: Row, rows: list[Row]) -> None:
    """Data below a misspelt title, or below a stray dashed row, must not vanish."""
    row = next(
        (row for row in rows if len(row.at_commas().words) > 1 and _holds_data(row.words)), None
    )
    if row and _CLOSING.search(" ".join(title.words).upper()) and not _kind(title):
        checks.warn(f"{row.place}: what follows the closing row on line {title.line} is ignored.")
    elif row:
        raise row.error(
            f"this looks like data, but the dashed row on line {title.line}, "
            f"{' '.join(title.words).strip('- ')[:60]!r}, opens no section that holds any. Use "
            "LINE TYPES, ROD TYPES, BODIES, RODS, POINTS, LINES, FAILURE, "
            "EXTERNAL LOADS or OPTIONS."
        )
