"""The disk cache of compiled code: a digest that follows imports, and a lock for its writers.

A cache that is read-only, deleted, damaged or full costs only the time to compile.
"""

import ast
import hashlib
import os
import pickle
import sys
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core import caching, event, serialize

Function = TypeVar("Function", bound=Callable[..., Any])

_HERE = Path(__file__).parent
_PACKAGE = _HERE.parent
_SOURCES: dict[Path, bytes] = {}


def disk_cache(function: Callable[..., Any]) -> Any:
    """What numba's `cache=True` gives a function, but with no failure of its own."""
    try:
        return _DiskCache(function)
    except (RuntimeError, OSError):  # no folder can be written, or the source is gone
        _Announcer.reusable &= Path(function.__code__.co_filename) in _SOURCES
        return caching.NullCache()


class _DiskCache(caching.FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file: Any = _Verified(self._cache_file)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)


class _Verified:
    """numba's files for one function, with the key and a checksum in each entry.

    Damaged machine code would load and run. And where the disk fills between the index and the
    entry, the index names whatever entry had that number before.
    """

    def __init__(self, files: Any) -> None:
        self._files, self.flush = files, files.flush

    def load(self, key: Any) -> Any:
        with suppress(Exception):  # a damaged pickle can raise anything
            checksum, content = self._files.load(key)
            if zlib.crc32(content) == checksum:
                version, stored_key, data = pickle.loads(content)
                return data if (version, stored_key) == (numba.__version__, key) else None
        return None

    def save(self, key: Any, data: Any) -> None:
        content = serialize.dumps((numba.__version__, key, data))
        entry = zlib.crc32(content), content
        try:
            self._files.save(key, entry)
        except Exception:  # most likely a damaged index, which saving reads first
            self.flush()
            self._files.save(key, entry)


def remember(path: Path, source: str) -> None:
    """Take this as a file's text in every digest, even if the file is gone or was never written."""
    _SOURCES[path] = source.encode()


def stamped(function: Function, *files: str) -> Function:
    """Put the digest of the function's file, and of further `files`, into its name.

    numba's cache watches only the function's own file, and would keep stale copies of the
    helpers that it imports.
    """
    function.__qualname__ += "_" + digest(function.__code__.co_filename, *files)
    return function


@cache
def digest(*files: str) -> str:
    """A hash of these files, of the compile options, and of all of femrigid that they import."""
    sources, pending = set(), [_HERE / "jit.py", *map(Path, files)]
    while pending:
        if (source := pending.pop()) not in sources:
            sources.add(source)
            pending += _read(source)[1]
    return hashlib.sha256(b"".join(sorted(_read(path)[0] for path in sources))).hexdigest()[:12]


@cache
def _read(path: Path) -> tuple[bytes, list[Path]]:
    """A file's own hash, and the files of femrigid that it imports."""
    content, found = _SOURCES.get(path) or path.read_bytes(), []
    for node in _import_statements(_parsed_head(content, path)):
        if isinstance(node, ast.Import):
            found += [_module(alias.name, 0, path) for alias in node.names]
        elif module := _module(node.module or "", node.level, path):
            found.append(module)
            if module.name == "__init__.py":
                found += [_file(module.with_name(alias.name)) for alias in node.names]
    return hashlib.sha256(content).digest(), [file for file in found if file]


def _parsed_head(content: bytes, path: Path) -> ast.Module:
    """Up to the definition after the last import. To parse all would slow each start."""
    end = content.find(b"\n\n\n", max(0, content.rfind(b"import")))
    with suppress(SyntaxError):  # the blank lines lie within a statement
        return ast.parse(content[:end] if end > 0 else content, path)
    return ast.parse(content, path)


def _import_statements(node: ast.AST) -> Iterator[ast.Import | ast.ImportFrom]:
    """At any depth. `ast.walk` would visit every expression too, and slow each start."""
    for block in "body", "orelse", "finalbody", "handlers", "cases":
        for inner in getattr(node, block, ()):
            if isinstance(inner, ast.Import | ast.ImportFrom):
                yield inner
            else:
                yield from _import_statements(inner)


def _module(name: str, level: int, importer: Path) -> Path | None:
    """The file that an import names, or None if it belongs to another package."""
    if not level and name.partition(".")[0] != _PACKAGE.name:
        return None
    base = importer.parents[level - 1] if level else _PACKAGE.parent
    if not (file := _file(base.joinpath(*name.split(".")))):
        raise ImportError(f"{importer} imports {name}, whose source is not found.")
    return file


@cache
def _file(stem: Path) -> Path | None:
    return next(filter(Path.is_file, (stem / "__init__.py", stem.with_suffix(".py"))), None)


@contextmanager
def announcing() -> Iterator[None]:
    """Say on standard error, once in a process, that the wait is for the compiler."""
    with event.install_listener("numba:run_pass", _Announcer()):
        yield


class _Announcer(event.Listener):
    said, reusable = False, True

    def on_start(self, _: Any) -> None:
        if not _Announcer.said:
            _Announcer.said = True
            outlook = (
                "later runs reuse the result"
                if _Announcer.reusable
                else "to keep the result, set NUMBA_CACHE_DIR to a folder that can be written"
            )
            print(f"femrigid: compiling; {outlook}.", file=sys.stderr, flush=True)

    def on_end(self, _: Any) -> None:
        pass


@cache
def lock_between_processes(pid: int) -> None:
    """From now on, this process waits for others that are compiling."""
    if sys.platform != "win32":
        with suppress(OSError):
            event.register("numba:compiler_lock", _CompilerLock())


class _CompilerLock(event.Listener):
    """Lets one worker at a time use the compiler and its cache. The others then find it filled.

    numba replaces each cache file whole, but two writers could pair one's index with the other's
    code.
    """

    def __init__(self) -> None:
        self._folder = os.open(_HERE, os.O_RDONLY)
        self._depth, self._guard = 0, threading.Lock()

    def on_start(self, _: Any) -> None:
        self._change(1)

    def on_end(self, _: Any) -> None:
        self._change(-1)

    def _change(self, step: int) -> None:
        import fcntl

        with self._guard, suppress(OSError):  # some network disks have no locks
            self._depth = max(0, self._depth + step)
            fcntl.flock(self._folder, fcntl.LOCK_EX if self._depth else fcntl.LOCK_UN)
