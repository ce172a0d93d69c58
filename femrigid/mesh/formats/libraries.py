"""Call another library's reader so that it neither prints, hangs nor exits."""

import io
import re
import tempfile
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from pathlib import Path
from typing import Any

from femrigid._text import decoded
from femrigid.errors import MeshError
from femrigid.mesh.source import CUT_OFF, Source, summary

# Standard error and the filters of warnings belong to the whole process.
_SILENCE = threading.RLock()
_MOST_READS_AT_END = 10


@contextmanager
def guarded(source: Source, format_name: str) -> Iterator[None]:
    """Silence a reader, and turn any failure of it into a `MeshError`."""
    with _SILENCE, redirect_stderr(io.StringIO()), warnings.catch_warnings(action="ignore"):
        try:
            yield
        except MeshError:
            raise
        except (Exception, SystemExit) as error:
            cause = f"it cannot be read as {format_name} ({summary(error)}). {CUT_OFF}"
            raise source.error(cause, _place(source, error)) from error


def teach_meshio() -> None:
    """meshio 5.3 reads these kinds of cell, and then fails to look up their dimension."""
    from meshio._mesh import topological_dimension

    for name, dimension in {"wedge15": 3, "pyramid13": 3, "triangle7": 2}.items():
        topological_dimension.setdefault(name, dimension)


def tidy_text(source: Source, comment: str = "") -> str:
    """A file's lines with single blanks, and without comments or blank lines."""
    text = decoded(source.data)
    if comment:
        text = re.sub(rf"{re.escape(comment)}.*", "", text)
    return "".join(" ".join(words) + "\n" for words in map(str.split, text.split("\n")) if words)


@contextmanager
def scratch_copy(data: bytes, name: str) -> Iterator[Path]:
    """A file with these bytes, for a reader that needs a real one."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, name)).write_bytes(data)
        yield path


@contextmanager
def watched(path: Path, binary: bool = False) -> Iterator[Any]:
    """An open file that stops a reader which waits at its end, and tells where one failed."""
    raw = io.FileIO(path)
    with _Bytes(raw) if binary else _Text(io.BufferedReader(raw), encoding="utf-8") as file:
        try:
            yield file
        except Exception as error:
            error.add_note(file.last.decode() if binary and file.last else file.last or "")
            raise


class _Watch:
    last: Any = None
    _reads_at_end = 0

    def readline(self, size: Any = -1, /) -> Any:
        if line := super().readline(size):  # type: ignore[misc]
            self.last = line
        else:
            self._reads_at_end += 1
            if self._reads_at_end > _MOST_READS_AT_END:
                raise EOFError("the file ends too soon")
        return line


class _Text(_Watch, io.TextIOWrapper):
    pass


class _Bytes(_Watch, io.BufferedReader):
    pass


def _place(source: Source, error: BaseException) -> int | None:
    """Where the line is that `watched` has noted on an error. Its blanks may have changed."""
    words = "".join(getattr(error, "__notes__", ())).encode().split()
    at = 0
    for line in io.BytesIO(source.data) if words else ():
        if line.split() == words:
            return at
        at += len(line)
    return None
