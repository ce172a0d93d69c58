"""How femrigid compiles: one set of numba options, and a disk cache that follows imports."""

import hashlib
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from llvmlite import ir
from numba.core import event
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])

# Fused multiply-add only. Full fast-math would assume away the NaN that we must detect.
OPTIONS: dict[str, Any] = {"fastmath": {"contract", "nsz"}, "error_model": "numpy"}

_ROOT = Path(__file__).parent
_IMPORT = re.compile(r"^from femrigid([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def inline(function: Function) -> Function:
    """Compile a small helper into its compiled callers. It must not allocate."""
    return numba.njit(forceinline=True, **_helper_options())(function)


def part(function: Function) -> Function:
    """Paste a large helper into its one caller. On its own, all that it calls would be optimised
    once more."""
    return numba.njit(inline="always", **_helper_options())(function)


def routine(function: Function) -> Function:
    """Compile a larger helper that only compiled code calls. It must not allocate."""
    return numba.njit(**_helper_options())(function)


def cached(function: Function) -> Function:
    """Compile a function that Python calls, on first use, and keep it on disk."""
    return numba.njit(cache=True, nogil=True, **OPTIONS)(stamped(function))


def stamped(function: Function, *files: str) -> Function:
    """Put a hash of the function's sources, and of further `files`, into its name.

    numba's cache watches only the function's own file, and would keep stale copies of the
    helpers that it imports.
    """
    function.__qualname__ += "_" + _digest(function.__code__.co_filename, *files)
    return function


@intrinsic
def select(_: Any, test: Any, ahead: Any, behind: Any) -> Any:
    """`ahead` where `test >= 0`, else `behind`, without a branch: for numbers or SIMD lanes."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        def lanes(value: Any) -> Any:
            kind = values[0].type
            if value.type == kind:
                return value
            spread = kind(None)
            for lane in range(kind.count):
                spread = builder.insert_element(spread, value, ir.IntType(32)(lane))
            return spread

        behind = builder.fcmp_ordered("<", values[0], values[0].type(None))
        return builder.select(behind, lanes(values[2]), lanes(values[1]))

    return test(test, ahead, behind), emit


@contextmanager
def announcing() -> Iterator[None]:
    """Say on standard error, once in a process, that the wait is for the compiler."""
    with event.install_listener("numba:run_pass", _Announcer()):
        yield


class _Announcer(event.Listener):
    said = False

    def on_start(self, _: Any) -> None:
        if not _Announcer.said:
            _Announcer.said = True
            print("femrigid: compiling; later runs reuse the result.", file=sys.stderr, flush=True)

    def on_end(self, _: Any) -> None:
        pass


def _helper_options() -> dict[str, Any]:
    return {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False, **OPTIONS}


@cache
def _digest(*files: str) -> str:
    sources, pending = {Path(__file__)}, [Path(file) for file in files]
    while pending:
        if (source := pending.pop()) not in sources:
            sources.add(source)
            pending += _imports(source)
    return hashlib.sha256(b"".join(sorted(map(Path.read_bytes, sources)))).hexdigest()[:12]


@cache
def _imports(path: Path) -> list[Path]:
    """The femrigid modules that a file imports at its top level."""
    candidates = []
    for module, names in _IMPORT.findall(path.read_text(encoding="utf-8")):
        base = _ROOT.joinpath(*module.split("."))
        candidates.append(base.with_suffix(".py"))
        candidates += [base / f"{name}.py" for name in re.findall(r"\w+", names)]
    return [candidate for candidate in candidates if candidate.is_file()]
