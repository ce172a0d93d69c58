"""The text of a MoorDyn file: its sections, their rows, and the numbers in them."""

import math
import os
import re
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from femrigid import _checks as checks
from femrigid._text import decoded
from femrigid.errors import ModelError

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
_COMMENT = re.compile(r"#|(?<!\S)!")
# Fortran writes exponents with D. A comma may follow a number, but not stand inside one.
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([ED][+-]?\d+)?,?", re.ASCII | re.IGNORECASE)
_COUNT = re.compile(r"N(Types|Connects|Points|Lines)", re.IGNORECASE)
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2} 0\d\d(\.\d*)?,?", re.ASCII)
_LONGEST_QUOTE = 300
MAX_BYTES = 64 * 2**20


def is_number(word: str) -> bool:
    return _NUMBER.fullmatch(word) is not None


@dataclass(frozen=True)
class Row:
    """A line of the file that holds something. `columns` names its words, once they are known."""

    file: str
    line: int
    text: str
    words: tuple[str, ...]
    columns: tuple[str, ...] = ()

    @property
    def place(self) -> str:
        return f"{self.file}, line {self.line}"

    def error(self, problem: str) -> ModelError:
        text = "".join(c if c.isprintable() or c == "\t" else "?" for c in self.text.strip())
        if len(text) > _LONGEST_QUOTE:
            text = text[:_LONGEST_QUOTE] + " ..."
        expected = f" Expected the columns: {', '.join(self.columns)}." if self.columns else ""
        return ModelError(f'{self.place}: {problem} The row is "{text}".{expected}')

    def lacking(self, feature: str, remedy: str) -> ModelError:
        """The refusal of something that MoorDyn has and femrigid has not."""
        return self.named(()).error(f"femrigid does not support {feature}. {remedy}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Report a component's complaint as a fault of this row."""
        try:
            yield
        except ModelError as error:
            raise self.error(str(error)) from None

    def named(self, columns: Sequence[str]) -> "Row":
        return replace(self, columns=tuple(columns))

    def laid_out(self, columns: Sequence[str], counts: Container[int] = ()) -> "Row":
        """The row with named columns. It must fill them, or have one of `counts` words."""
        row, words = self.named(columns), self.words
        if len(words) not in (counts or [len(columns)]):
            raise row.error(f"it has {len(words)} value{'s' * (len(words) != 1)}.")
        for pair in pairwise(words[1 : len(columns)]):
            if _THOUSANDS.fullmatch(grouped := " ".join(pair)):
                raise row.error(f"{grouped!r} may be one number or two. Write it without a space.")
        return row

    def word(self, column: str) -> str:
        return self.words[self.columns.index(column)].removesuffix(",")

    def number(self, column: str) -> float:
        return self._read(column, self.words[self.columns.index(column)])

    def numbers(self, *columns: str) -> list[float]:
        return [self.number(column) for column in columns]

    def amount(self, column: str) -> float:
        """A number that is not negative."""
        return self.amounts(column, 1)[0]

    def whole(self, column: str) -> int:
        value = self.number(column)
        if value < 1 or value % 1:
            raise self.error(f"{column} is {self.word(column)}. Give a whole number, 1 or more.")
        return int(value)

    def several(self, column: str, *counts: int) -> list[float]:
        """Numbers joined by |."""
        parts = self.word(column).split("|")
        if len(parts) not in counts:
            allowed = " or ".join(map(str, counts))
            raise self.error(f"{column} has {len(parts)} values joined by |. Give {allowed}.")
        return [self._read(column, part) for part in parts]

    def amounts(self, column: str, *counts: int) -> list[float]:
        """Numbers joined by |, none of them negative."""
        values = self.several(column, *counts)
        if min(values) < 0:
            raise self.error(f"{column} is {self.word(column)}. It cannot be negative.")
        return values

    def _read(self, column: str, word: str) -> float:
        if is_number(word):
            value = float(word.removesuffix(",").upper().replace("D", "E"))
            if math.isfinite(value):
                return value
        remedy = "Give a finite number."
        if "," in word[:-1]:
            remedy = "Write it with a decimal point, and with no separator of thousands."
        raise self.error(f"{column} is {word[:60]!r}. {remedy}")


def read_sections(path: str | os.PathLike[str]) -> dict[str, list[Row]]:
    """The data rows of each kind of section. Headings, counts and comments are left out."""
    parts: list[tuple[str | None, Row, list[Row]]] = []
    for row in _rows(path):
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


def _rows(path: str | os.PathLike[str]) -> Iterator[Row]:
    file = os.fspath(path)
    try:
        with Path(file).open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise ModelError(f"{file} cannot be read: {reason}. Check the path.") from None
    if len(data) > MAX_BYTES:
        raise ModelError(
            f"{file} is larger than {MAX_BYTES // 2**20} MiB, the limit for a MoorDyn input file. "
            "Give the input file, not an output."
        )
    for number, line in enumerate(re.split(r"\r*\n|\r", decoded(data).rstrip("\x1a")), 1):
        content = _COMMENT.split(line, maxsplit=1)[0].replace("\N{MINUS SIGN}", "-")
        if words := content.split():
            yield Row(file, number, line, tuple(words))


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
    return is_number(words[0]) or (len(words) > 3 and all(map(is_number, words[1:3])))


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
    row = next((row for row in rows if len(row.words) > 1 and _holds_data(row.words)), None)
    if row and _CLOSING.search(" ".join(title.words).upper()) and not _kind(title):
        checks.warn(f"{row.place}: what follows the closing row on line {title.line} is ignored.")
    elif row:
        raise row.error(
            f"this looks like data, but the dashed row on line {title.line}, "
            f"{' '.join(title.words).strip('- ')[:60]!r}, opens no section that holds any. Use "
            "LINE TYPES, BODIES, POINTS, LINES or OPTIONS."
        )
