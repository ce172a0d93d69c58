"""Digests of values and functions that hold in every process.

Stored runs and sweep folders hold them, so a change to what enters one makes those unknown.
"""

import copyreg
import dis
import hashlib
import importlib.util
import numbers
import site
import sys
import sysconfig
from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from femrigid.errors import ModelError


class Digester:
    """Equal for equal values: 2 and 2.0, a list and a tuple, dicts in any order.

    `names` stand for the objects with those ids. With `digits`, numbers are rounded to so many.
    A function counts by its code and by the data that it carries.
    """

    def __init__(self, names: Mapping[int, str] | None = None, digits: int | None = None) -> None:
        self._digits = digits
        # Each entry keeps its object alive, or another could take its id.
        self._known: dict[int, tuple[Any, str]] = {
            key: (None, repr(name)) for key, name in (names or {}).items()
        }
        self._exact: dict[int, tuple[Any, str]] = dict(self._known)
        # Within a function, 2 is not 2.0 and order counts, since its code may tell them apart.
        self._in_function = False

    def digest(self, value: Any) -> str:
        known = self._exact if self._in_function else self._known
        if id(value) not in known:
            known[id(value)] = value, "itself"
            content = self._exact_content(value) if self._in_function else self._content(value)
            text = repr(content).encode(errors="backslashreplace")
            known[id(value)] = value, hashlib.sha256(text).hexdigest()[:32]
        return known[id(value)][1]

    def of_function(self, function: Any) -> str:
        """Of anything that can be called. What has no value, as a lock, counts by its class."""
        before, self._in_function = self._in_function, True
        try:
            return self.digest(function)
        finally:
            self._in_function = before

    def _exact_content(self, value: Any) -> Any:
        kind = type(value)
        if value is None or kind in (bool, int, float, complex, str, bytes):
            return value
        if kind is np.ndarray and value.dtype.kind in "biufc":
            return self._array(value)
        if isinstance(value, Mapping):
            items = [(self.digest(key), self.digest(x)) for key, x in list(value.items())]
            return self.digest(kind), items, self.digest(getattr(value, "default_factory", None))
        if isinstance(value, list | tuple) and kind not in (list, tuple):
            return self.digest(kind), self._content(value)
        return kind.__name__, self._content(value)

    def _content(self, value: Any) -> Any:
        if isinstance(value, np.generic) and value.dtype.kind in "biufcSU":
            value = value.item()
        if value is None or type(value) in (bool, str, bytes, complex):
            return value
        if "sympy" in sys.modules and isinstance(value, sys.modules["sympy"].Basic):
            return "sympy", sys.modules["sympy"].srepr(value)
        if isinstance(value, numbers.Integral) or (isinstance(value, float) and value.is_integer()):
            return int(value)
        if isinstance(value, float):
            return float(f"{value:.{self._digits}g}") if self._digits else value
        if type(value) is np.ndarray and value.dtype.kind == "c" and self._digits:
            value = np.stack([value.real, value.imag])
        if (
            type(value) is np.ndarray
            and value.dtype.kind in "biuf"
            and (self._digits or value.size > 999)
        ):
            return self._array(value)
        if type(value) is np.ndarray and value.dtype.kind in "biufcSUO":
            return self._content(value.tolist())
        if isinstance(value, Mapping):
            # The values are met in the order of their keys, which is the same in every process.
            keyed = sorted(((self.digest(k), x) for k, x in value.items()), key=lambda p: p[0])
            return "mapping", sorted((key, self.digest(x)) for key, x in keyed)
        if isinstance(value, Set):
            return "set", sorted(map(self.digest, value))
        if isinstance(value, list | tuple):
            return [*getattr(value, "_fields", ()), *map(self.digest, value)]
        return "object", self.digest(self._parts(value))

    def _array(self, values: np.ndarray) -> Any:
        if values.dtype.kind == "f" and self._digits and values.any() and np.isfinite(values).all():
            largest = float(abs(values).max())
            return self._content(largest), self._array(
                np.rint(values / largest * 10**self._digits).astype(np.int64)
            )
        return values.shape, values.dtype.str, hashlib.sha256(values.tobytes()).hexdigest()

    def _parts(self, value: Any) -> Any:
        """What an object amounts to, in simpler values."""
        if not isinstance(value, _CODE):
            return self._state(value)
        return _code_parts(value) if self._in_function else self.of_function(value)

    def _state(self, value: Any) -> Any:
        if self._in_function and _is_compiled(value):
            return value.__wrapped__
        try:
            reducer = copyreg.dispatch_table.get(type(value)) if self._in_function else None
            recipe = reducer(value) if reducer else value.__reduce_ex__(4)
        except Exception as error:
            if self._in_function:
                return type(value), getattr(value, "__dict__", None)
            raise ModelError(
                f"{value!r} cannot be compared by value. Use numbers, text, arrays, and containers "
                "or objects made of those."
            ) from error
        if isinstance(recipe, str):
            return recipe
        maker, arguments, state, items, pairs = (*recipe, None, None, None)[:5]
        if isinstance(state, dict):
            state = attributes(value, state)
        name = getattr(maker, "__name__", "")
        parts = name, arguments, state, list(items or ()), list(pairs or ())
        return (type(value), *parts) if self._in_function else parts


def attributes(value: Any, state: dict[str, Any]) -> dict[str, Any]:
    """An object's state, less what it has merely cached, and what it says is implied."""
    implied = value._implied() if hasattr(type(value), "_implied") else ()
    return {
        key: item
        for key, item in state.items()
        if key not in implied and not isinstance(getattr(type(value), str(key), 0), cached_property)
    }


_WRAPPERS = staticmethod, classmethod, property, cached_property
_CODE = (ModuleType, type, CodeType, FunctionType, MethodType, *_WRAPPERS)


def _is_compiled(value: Any) -> bool:
    """Whether it is a function under `functools.cache` or numba, whose state changes nothing."""
    return any(hasattr(type(value), name) for name in ("cache_info", "inspect_llvm"))


def _code_parts(value: Any) -> Any:
    """The user's code counts by its content, and an installed library's by its name."""
    if isinstance(value, CodeType):
        counts = value.co_argcount, value.co_posonlyargcount, value.co_kwonlyargcount
        names = value.co_names, value.co_varnames
        return value.co_code, value.co_exceptiontable, value.co_consts, names, counts
    if isinstance(value, FunctionType):
        return _function_parts(value)
    if isinstance(value, MethodType):
        return value.__func__, value.__self__
    if isinstance(value, ModuleType):
        return value.__name__, _members(value) if _is_users(value) else None
    if isinstance(value, type):
        module = sys.modules.get(value.__module__)
        if module and value.__module__ != "__main__" and not _is_users(module):
            return value.__qualname__
        return value.__qualname__, value.__bases__, _members(value)
    return [getattr(value, name, None) for name in ("__func__", "fget", "fset", "func")]


def _function_parts(function: FunctionType) -> Any:
    code, carried = function.__code__, {}
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # not assigned yet
            carried[name] = cell.cell_contents
    given = function.__defaults__, function.__kwdefaults__, vars(function)
    if _is_library(code.co_filename):
        return code.co_qualname, given, carried
    used, names, imported = _references(code)
    carried |= {name: function.__globals__[name] for name in used if name in function.__globals__}
    carried = {name: _used_part(value, names, ()) for name, value in carried.items()}
    return code, given, carried, [_source(name) for name in imported]


def _used_part(value: Any, names: tuple[str, ...], within: tuple[Any, ...]) -> Any:
    """Of a user's module, the members that code with these names can reach with a dot."""
    if not (isinstance(value, ModuleType) and _is_users(value)):
        return value
    if value in within:
        return value.__name__
    members = vars(value)
    found = {x: _used_part(members[x], names, (*within, value)) for x in names if x in members}
    return found or value


@lru_cache(1024)
def _references(code: CodeType) -> tuple[tuple[str, ...], ...]:
    """The globals that code reads, all the names in it, and the modules that it imports."""
    names: set[str] = set()
    used, imported = set(), set()
    for inner in _nested(code):
        names.update(inner.co_names)
        for step in dis.get_instructions(inner):
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                used.add(step.argval)
            elif step.opname == "IMPORT_NAME":
                imported.add(step.argval)
    return tuple(tuple(sorted(found)) for found in (used, names, imported))


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _source(module: str) -> bytes | None:
    """The text of a user's module, which may not be imported yet."""
    with suppress(ImportError, ValueError, OSError):
        package = importlib.util.find_spec(module.partition(".")[0])
        if package and not _is_library(package.origin or ""):
            spec = importlib.util.find_spec(module)
            return Path(spec.origin).read_bytes() if spec and spec.origin else None
    return None


def installed_source(function: Any) -> str | None:
    """A digest of the source of a function's package, if that is installed as a library is.

    `Digester` knows such a function only by its name, but the package may be the user's own.
    """
    name = (getattr(function, "__module__", None) or "").partition(".")[0]
    file = getattr(sys.modules.get(name), "__file__", None)
    if not (file and _is_library(file)) or name in {
        "femrigid",
        "__main__",
        *sys.stdlib_module_names,
    }:
        return None
    files = sorted(path.parent.rglob("*.py")) if (path := Path(file)).stem == "__init__" else [path]
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()


def _members(owner: Any) -> dict[str, Any]:
    """Less Python's own records, which come and go."""
    return {
        name: value
        for name, value in sorted(vars(owner).items())
        if not name.startswith("__") or isinstance(value, (FunctionType, *_WRAPPERS))
    }


def _is_users(module: ModuleType) -> bool:
    file = vars(module).get("__file__")
    # Without a file it is built in, or else a folder with no __init__.py.
    return not _is_library(file or next(iter(vars(module).get("__path__", ())), "<frozen"))


def _is_library(file: str) -> bool:
    return file.startswith(_library_folders())


@cache
def _library_folders() -> tuple[str, ...]:
    folders = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]
    folders += [*site.getsitepackages(), site.getusersitepackages(), str(Path(__file__).parent)]
    # A name with a slash after it, so that "femrigid-study" is not taken for "femrigid".
    return "<frozen", *(str(Path(folder, "_"))[:-1] for folder in folders)
