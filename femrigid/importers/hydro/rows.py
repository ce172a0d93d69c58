"""A WAMIT file as rows of numbers, and the signs that it is cut off."""

import math
import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from femrigid._text import decoded
from femrigid.errors import ModelError

MAX_BYTES = 256 * 2**20
CUT_OFF = "The file seems to be cut off: copy or write it again."

# Fortran may write D for E, drops the E of a three-digit exponent, and lets a minus fill a gap.
_NUMBER = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+))(?:[ED]([+-]?\d+)|(?<=\d{4})([+-]\d{3})$)?", re.I)
_RUN_TOGETHER = re.compile(r"(?<=[ED][+-]\d\d)(?=-\d*\.)", re.I)
_NEGLIGIBLE = 1e-6  # of the largest value in a block


@dataclass(frozen=True)
class Rows:
    """`values` is `(rows, columns)`, with NaN in an optional last column that a row lacks."""

    path: Path
    values: np.ndarray
    lines: np.ndarray  # the number of each row in the file, from 1

    def error(self, row: int, problem: str) -> ModelError:
        return _error(self.path, self.lines[row], problem)

    def require(self, good: np.ndarray, problem: str) -> None:
        """Refuse the first row that is not `good`."""
        if not good.all():
            raise self.error(int(good.argmin()), problem)

    def only(self, chosen: np.ndarray) -> "Rows":
        return replace(self, values=self.values[chosen], lines=self.lines[chosen])

    def require_whole_last_block(self, leading: int, keys: int) -> None:
        """Refuse a file whose last period stops short of the one before.

        The `leading` columns are periods, and the first `keys` columns tell rows apart.
        """
        starts = 1 + np.flatnonzero(np.diff(self.values[:, :leading], axis=0).any(axis=1))
        *others, last = np.split(self.values[:, leading:], starts)
        if not others or len(last) >= len(before := others[-1]):
            return
        width = keys - leading
        if np.array_equal(last[:, :width], before[: len(last), :width]):
            # A writer may leave out what is next to zero, but then blocks differ in length.
            regular = len(others) > 1 and {len(block) for block in others} == {len(before)}
            sizes = abs(before[:, width])
            if regular or sizes[len(last) :].max() > _NEGLIGIBLE * sizes.max():
                raise self.error(
                    -1,
                    f"the last period has {len(last)} rows, and the one before has {len(before)}. "
                    + CUT_OFF,
                )


def read_bytes(path: Path, most: int) -> bytes:
    """At most so many, from the start of a file."""
    try:
        with path.open("rb") as stream:
            return stream.read(most)
    except OSError as error:
        raise ModelError(f"{path} cannot be read: {error.strerror}. Check the path.") from None


def read_rows(path: Path, columns: tuple[str, ...], optional: bool = False) -> Rows:
    """All rows below any title. With `optional`, they may lack the last column."""
    if path.stat().st_size > MAX_BYTES:
        raise ModelError(
            f"{path} is larger than {MAX_BYTES // 2**20} MiB, the limit for a WAMIT file. "
            "Keep fewer periods or headings."
        )
    text = decoded(read_bytes(path, MAX_BYTES)).rstrip("\x1a").replace("\N{MINUS SIGN}", "-")
    rows: list[list[float]] = []
    lines, last_words = [], []
    for line, content in enumerate(re.split(r"\r*\n|\r", _RUN_TOGETHER.sub(" ", text)), 1):
        words = content.partition("#")[0].split()
        if not words or (not rows and _is_title(words)):
            continue
        row = [_number(word) for word in words]
        if not math.isfinite(sum(row)) or not 0 <= len(columns) - len(row) <= optional:
            raise _error(path, line, _fault(words, columns))
        rows.append(row + [math.nan] * (len(columns) - len(row)))
        lines.append(line)
        last_words.append(words[-1])
    if not rows:
        raise ModelError(f"{path} has no row of numbers. Expected: {', '.join(columns)}.")
    if not text[-1].isspace() and _is_clipped(last_words[-8:]):
        raise _error(path, lines[-1], f"its last number is {last_words[-1]!r}. {CUT_OFF}")
    return Rows(path, np.array(rows), np.array(lines))


def _error(path: Path, line: int, problem: str) -> ModelError:
    return ModelError(f"{path}, row {line}: {problem}")


def _number(word: str) -> float:
    """NaN for what is none."""
    if not (found := _NUMBER.fullmatch(word)):
        return math.nan
    return float(f"{found[1]}e{found[2] or found[3] or 0}")


def _is_title(words: list[str]) -> bool:
    """A row of data with one bad value is no title."""
    numeric = sum(not word.strip("+-.,;*0123456789EeDd") for word in words)
    return 2 * numeric <= len(words) or not any(map(str.isdigit, "".join(words)))


def _fault(words: list[str], columns: tuple[str, ...]) -> str:
    expected = f"Expected: {', '.join(columns)}."
    for word in words:
        if not math.isfinite(_number(word)):
            remedy = "Write decimal points, and spaces between values. " * ("," in word)
            return f"{word[:40]!r} is not a finite number. {remedy}{expected}"
    short = " Is the file cut off?" * (len(words) < len(columns))
    return f"it has {len(words)} value{'s' * (len(words) != 1)}. {expected}{short}"


def _is_clipped(words: list[str]) -> bool:
    """Whether the last word is only the start of the form with an exponent that the others have."""
    *others, last = (re.sub(r"\d", "0", word.lstrip("+-").replace("-", "+")) for word in words)
    if len(set(others)) != 1 or "+" not in others[0]:
        return False
    return last != others[0] and others[0].startswith(last)
