"""The text of MoorDyn's files: their rows, and the numbers in them."""

import math
import os
import re
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from femrigid._text import decoded
from femrigid.errors import ModelError

_COMMENT = re.compile(r"[#!%]")
_WORD = re.compile(r'"[^"]*"(?!\S)|\S+')
# Fortran writes exponents with D. A comma may follow a number, but not stand inside one.
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([ED][+-]?\d+)?,?", re.ASCII | re.IGNORECASE)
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

    def at_commas(self) -> "Row":
        """The row with commas taken as spaces."""
        return replace(self, words=tuple(" ".join(self.words).replace(",", " ").split()))

    def separated(self, counts: Container[int]) -> "Row":
        """Commas separate its values, if that gives one of these counts and spaces do not."""
        split = self.at_commas()
        return split if len(self.words) not in counts and len(split.words) in counts else self

    def named(self, columns: Sequence[str]) -> "Row":
        return replace(self, columns=tuple(columns))

    def laid_out(self, columns: Sequence[str], counts: Container[int] = ()) -> "Row":
        """The row with named columns. It must fill them, or have one of `counts` words."""
        counts = counts or [len(columns)]
        row = self.separated(counts).named(columns)
        if len(words := row.words) not in counts:
            raise row.error(f"it has {len(words)} value{'s' * (len(words) != 1)}.")
        for pair in pairwise(words[1 : len(columns)]):
            if _THOUSANDS.fullmatch(grouped := " ".join(pair)):
                raise row.error(f"{grouped!r} may be one number or two. Write it without a space.")
        return row

    def word(self, column: str) -> str:
        return self.words[self.columns.index(column)].removesuffix(",")

    def number(self, column: str) -> float:
        return self.read(column, self.words[self.columns.index(column)])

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
        return [self.read(column, part) for part in parts]

    def amounts(self, column: str, *counts: int) -> list[float]:
        """Numbers joined by |, none of them negative."""
        values = self.several(column, *counts)
        if min(values) < 0:
            raise self.error(f"{column} is {self.word(column)}. It cannot be negative.")
        return values

    def read(self, column: str, word: str) -> float:
        if is_number(word):
            value = float(word.removesuffix(",").upper().replace("D", "E"))
            if math.isfinite(value):
                return value
        remedy = "Give a finite number."
        if "," in word[:-1]:
            remedy = "Write it with a decimal point, and with no separator of thousands."
        raise self.error(f"{column} is {word[:60]!r}. {remedy}")


def read_rows(path: str | os.PathLike[str]) -> list[Row]:
    """Without comments and blank lines."""
    file, rows = os.fspath(path), []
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
        if content.replace(",", " ").strip():
            rows.append(Row(file, number, line, tuple(_WORD.findall(content))))
    return rows


def find_file(name: str, *beside: str) -> Path | None:
    """Seek a file from the folders of others; failing that, without its leading folders."""
    parts = Path(name.strip("\"'").replace("\\", "/")).parts
    for first in range(len(parts)):
        for file in beside:
            if os.path.isfile(path := Path(file).parent.joinpath(*parts[first:])):
                return path
    return None


def named_file(row: Row, name: str, main: str) -> Path:
    """The file that a row names. `main` is the input file."""
    if path := find_file(name, main, row.file):
        return path
    raise row.error(
        f"{name[:200]!r} is neither a number nor a file in {Path(main).absolute().parent}. "
        "Put the file there."
    )
