"""A file in memory, read as words, lines or binary numbers, with errors that name the line."""

import codecs
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from femrigid._text import decoded
from femrigid.errors import MeshError
from femrigid.mesh.arrays import windows

MOST_BYTES = 4 * 2**30
MOST_CELLS = 50_000_000
CUT_OFF = "The file is cut off or damaged; copy or export it again."


# Makes the error for a row of numbers, given the row and the cause.
Blame = Callable[[int, str], MeshError]

# Text is split a piece at a time, so that its words never all exist at once.
_PIECE = 1 << 18
_WORD = re.compile(rb"\S+")
_BLANK = re.compile(rb"\s")
_PLAIN = b"0123456789 \t\r\n"
_LINE = re.compile(rb"\S[^\n]*")
_FORTRAN_REAL = re.compile(rb"([-+]?(?:\d+\.?\d*|\.\d+))(?:[dD]([-+]?\d+)|([-+]\d+))")


def shown(raw: bytes) -> str:
    """A piece of a file, short and quoted, for a message."""
    return repr(decoded(raw[:40]))


def summary(error: BaseException) -> str:
    """A library's error on one short line, for a message."""
    return " ".join(f"{type(error).__name__}: {error}".split())[:200]


def real(word: bytes) -> float:
    """A number, also as Fortran writes it: 1.5D-3, or 1.5-3."""
    try:
        return float(word)
    except ValueError:
        if not (match := _FORTRAN_REAL.fullmatch(word.strip())):
            raise
        return float(match[1] + b"e" + (match[2] or match[3]))


def size_of(path: Path) -> int:
    """The size of a file that can hold a mesh."""
    try:
        if not path.exists():
            raise MeshError(f"{path}: there is no such file. Check the path.")
        if not path.is_file():
            raise MeshError(f"{path}: this is a folder or a device. Give the path of a mesh file.")
        size = path.stat().st_size
    except OSError as error:
        raise MeshError(f"{path}: the file cannot be read: {error.strerror}.") from None
    if size > MOST_BYTES:
        raise MeshError(
            f"{path}: the file has {size:,} bytes, and the limit is {MOST_BYTES:,}. Use a coarser "
            "mesh."
        )
    return size


class Source:
    """The bytes of a file and a position in them. `order` is "<" or ">" in binary data."""

    def __init__(self, path: Path) -> None:
        self.path, self.at = path, 0
        self.order: Any = ""
        size_of(path)
        try:
            self.data = plain(path.read_bytes())
        except OSError as error:
            raise self.error(f"the file cannot be read: {error.strerror}.") from None
        if self.data.startswith(b"version https://git-lfs"):
            raise self.error("this is a Git LFS pointer, not a mesh. Fetch it with `git lfs pull`.")

    @property
    def suffix(self) -> str:
        """The extension in lower case, with the one before it if that is .gz."""
        suffix = self.path.suffix.lower()
        return Path(self.path.stem).suffix.lower() + suffix if suffix == ".gz" else suffix

    def error(self, cause: str, at: int | None = None, lines_on: int = 0) -> MeshError:
        """An error for the whole file, or for the line that is `lines_on` after byte `at`."""
        if at is None:
            return MeshError(f"{self.path}: {cause}")
        if self.order:
            return MeshError(f"{self.path}, byte {at}: {cause}")
        line = self.data.count(b"\n", 0, at) + 1 + lines_on
        return MeshError(f"{self.path}, line {line}: {cause}")

    def require_content(self) -> "Source":
        if not _WORD.search(self.data):
            raise self.error("the file is empty. Export the mesh again.")
        return self

    def beside(self, name: str, at: int | None = None, root: Path | None = None) -> Path:
        """A file that this one names, even if it was named on Windows, in another case."""
        relative = Path(name.replace("\\", "/"))
        for folder in filter(None, (root, self.path.parent)):
            for path in (folder / relative, _in_any_case(folder, relative)):
                if path.is_file():
                    return path
        raise self.error(f"it needs the file {name!r}, which is missing. Put it beside this.", at)

    @property
    def finished(self) -> bool:
        return not _WORD.search(self.data, self.at)

    def peek(self) -> bytes:
        match = _WORD.search(self.data, self.at)
        return match[0] if match else b""

    def word(self) -> bytes:
        return self._next(_WORD)

    def line(self) -> bytes:
        """The rest of this line, or the next that is not blank. Binary data may follow it."""
        line = self._next(_LINE)
        self.at += 1
        return line.rstrip()

    def whole(self, word: bytes) -> int:
        """A count in the line that was just read."""
        if not (word.isdigit() and len(word) < 19):
            raise self.error(f"expected a count, but found {shown(word)}. {CUT_OFF}", self.at - 1)
        return int(word)

    def numbers(self, count: int, dtype: str) -> np.ndarray:
        """The next numbers, as int64 or float64. `dtype`, such as "i4", is their binary form."""
        wide = np.float64 if dtype[0] == "f" else np.int64
        if self.order:
            return self.records(count, np.dtype(self.order + dtype)).astype(wide)
        self.require_room(count, 2 * count - 1)
        values, done, size = np.empty(count, wide), 0, min(_PIECE, 24 * count + 64)
        while done < count:
            cut = _BLANK.search(self.data, self.at + size)
            end = cut.start() if cut else len(self.data)
            starts = _word_starts(self.data[self.at : end])
            if len(starts) > count - done:
                end = self.at + int(starts[count - done])
            elif end == len(self.data) and len(starts) < count - done:
                raise self.error(
                    f"{count - done - len(starts)} numbers are missing. {CUT_OFF}", end
                )
            part = parsed(self.data[self.at : end], wide, self.blame(self.at, 1))
            values[done : done + len(part)] = part
            self.at, done = end, done + len(part)
        return values

    def number(self, dtype: str) -> int:
        return int(self.numbers(1, dtype)[0])

    def rows(self, count: int, width: int, dtype: str) -> tuple[np.ndarray, Blame]:
        """The next (count, width) numbers, and the means to blame one of their rows."""
        blame = self.blame(self.at, width)
        return self.numbers(int(count) * int(width), dtype).reshape(count, width), blame

    def records(self, count: int, dtype: np.dtype) -> np.ndarray:
        self.require_room(count, int(count) * dtype.itemsize)
        values = np.frombuffer(self.data, dtype, count, self.at)
        self.at += values.nbytes
        return values

    def require_room(self, count: int, size: int) -> None:
        """Refuse a header that promises more than the rest of the file can hold."""
        left = max(len(self.data) - self.at, 0)
        if count < 0 or size > left:
            cause = f"the header promises {count} values, but only {left} bytes follow."
            raise self.error(f"{cause} {CUT_OFF}", self.at - 1)

    def blame(self, start: int, width: int) -> Blame:
        """For rows of `width` words from byte `start`."""

        def error(row: int, cause: str) -> MeshError:
            words = islice(_WORD.finditer(self.data, start), int(row) * width, None)
            match = None if self.order else next(words, None)
            return self.error(cause, match.start() if match else start)

        return error

    def pieces(self, start: int, end: int) -> Iterator[bytes]:
        """The bytes between two positions, in pieces of whole lines."""
        while start < end:
            stop = self.data.find(b"\n", start + _PIECE, end) + 1 or end
            yield self.data[start:stop]
            start = stop

    def table(
        self, start: int, end: int, dtype: type[Any], clean: Callable[[bytes], bytes] = bytes
    ) -> "Table":
        """The lines of numbers between two positions. `clean` must keep the line ends."""
        values: list[np.ndarray] = [np.empty(0, dtype)]
        lengths, first = [np.empty(0, np.intp)], 0
        for piece in map(clean, self.pieces(start, end)):
            ends = np.flatnonzero(np.frombuffer(piece + b"\n", np.uint8) == ord("\n"))
            counts = np.diff(np.searchsorted(_word_starts(piece), ends), prepend=0)

            def blame(word: int, cause: str, counts: Any = counts, first: int = first) -> MeshError:
                return self.error(cause, start, first + int((counts.cumsum() <= word).sum()))

            values.append(parsed(piece, dtype, blame))
            lengths.append(counts[:-1] if piece.endswith(b"\n") else counts)
            first += len(lengths[-1])
        counts = np.concatenate(lengths)
        lines = np.flatnonzero(counts)
        return Table(
            np.concatenate(values),
            counts[lines],
            lines,
            lambda row, cause: self.error(cause, start, int(lines[row])),
        )

    def _next(self, pattern: re.Pattern[bytes]) -> bytes:
        if not (match := pattern.search(self.data, self.at)):
            raise self.error(f"the file ends too soon. {CUT_OFF}", len(self.data))
        self.at = match.end()
        return match[0]


@dataclass(frozen=True)
class Table:
    """Rows of numbers of any length, one for each line that is not blank."""

    values: np.ndarray
    lengths: np.ndarray
    lines: np.ndarray
    blame: Blame

    def __len__(self) -> int:
        return len(self.lengths)

    @property
    def starts(self) -> np.ndarray:
        return np.cumsum(self.lengths) - self.lengths

    def columns(self, width: int, first: int = 0, last: int | None = None) -> np.ndarray:
        """The first `width` numbers of the rows from `first` up to `last`."""
        lengths = self.lengths[first:last]
        if (short := lengths < width).any():
            row = int(short.argmax())
            cause = f"the line has {lengths[row]} numbers, but needs {width}. {CUT_OFF}"
            raise self.blame(first + row, cause)
        return windows(self.values, self.starts[first:last], width)


def finite(points: np.ndarray, blame: Blame) -> np.ndarray:
    """The rows of coordinates, unless one of them holds NaN or an infinity."""
    if not np.isfinite(points).all():
        row = int(np.isfinite(points).all(axis=1).argmin())
        place = tuple(points[row].tolist())
        raise blame(row, f"a node is at {place}, which is not finite. Correct its coordinates.")
    return points


def integers(values: np.ndarray, blame: Blame) -> np.ndarray:
    """Ids that were read as floats, with the coordinates beside them."""
    whole = (np.abs(values) < 2**53) & (values == np.round(values))
    if not whole.all():
        place = tuple(np.argwhere(~whole)[0])
        raise blame(place[0], f"expected a whole number, but found {values[place]}. {CUT_OFF}")
    return values.astype(np.int64)


def parsed(text: bytes, dtype: type[Any], blame: Blame, base: int = 10) -> np.ndarray:
    """The words of a text as numbers. `blame` gets the index of one that is not."""
    is_real = np.dtype(dtype).kind == "f"
    # NumPy's own parser is fastest, but is safe only on plain digits.
    if not is_real and base == 10 and text.strip() and not text.translate(None, _PLAIN):
        return np.fromstring(text, dtype, sep=" ")
    words = text.split()
    quick: Callable[[bytes], Any] = float if is_real else int
    try:
        return np.fromiter(map(quick if base == 10 else lambda w: int(w, base), words), dtype)
    except (ValueError, OverflowError):
        pass
    values: np.ndarray = np.empty(len(words), dtype)
    for i, word in enumerate(words):
        try:
            value = real(word) if base == 10 else int(word, base)
            if not is_real and value != math.floor(value):
                raise ValueError
            values[i] = value
        except (ValueError, OverflowError):
            remedy = "Use a decimal point." if re.fullmatch(rb"-?\d+,\d+\S*", word) else CUT_OFF
            what = "a number" if is_real else "a whole number"
            raise blame(i, f"expected {what}, but found {shown(word)}. {remedy}") from None
    return values


def _word_starts(text: bytes) -> np.ndarray:
    codes = np.frombuffer(b" " + text, np.uint8)
    blank = (codes == ord(" ")) | ((codes >= ord("\t")) & (codes <= ord("\r")))
    return np.flatnonzero(blank[:-1] & ~blank[1:])


def plain(data: bytes) -> bytes:
    """Text as UTF-8 with line feeds, without the marks that editors add. Binary data stays."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = decoded(data).encode()
    if b"\0" in data:
        return data
    while data.startswith(codecs.BOM_UTF8):
        data = data[3:]
    if b"\r" in data:
        data = re.sub(rb"\r+\n?", b"\n", data) if b"\r\r\n" in data else data
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data.removesuffix(b"\x1a")


def _in_any_case(folder: Path, relative: Path) -> Path:
    for part in relative.parts:
        entries = sorted(folder.iterdir()) if folder.is_dir() else []
        folder = next((e for e in entries if e.name.casefold() == part.casefold()), folder / part)
    return folder
