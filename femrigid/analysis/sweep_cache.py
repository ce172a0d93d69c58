"""The folder in which a sweep keeps its values: JSON, with arrays and results in files beside it.

Nothing is pickled, so to open somebody's folder runs none of their code.
"""

import dataclasses
import json
import re
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from functools import partial, reduce
from itertools import count
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from uuid import uuid4

import numpy as np

from femrigid import _checks as checks
from femrigid.analysis import fingerprint
from femrigid.results.files import replacing
from femrigid.results.result import Result
from femrigid.results.state import Record, State
from femrigid.results.stored import load_result

_CONTAINERS: dict[str, type] = {kind.__name__: kind for kind in (tuple, set, frozenset)}
_RECORDS = {"State": State, "Record": Record, "SimpleNamespace": SimpleNamespace}


class SweepCache:
    """Each finished case is a file `<digest of the case>-<digest of the function>.json`, which is
    written last. Version 0.1 named it by the case alone."""

    def __init__(self, folder: Path, function: Callable[..., Any], cases: list[Any]) -> None:
        if folder.exists() and not folder.is_dir():
            raise checks.refuse("sweep: output", str(folder), "That is a file. Give a folder.")
        self._folder, self._cases, self._function = folder.absolute(), cases, function
        try:
            self._version = self._first_version = _version(function)
        except Exception as error:  # the user's objects may raise anything when they are read
            self._version = self._first_version = uuid4().hex[:16]
            checks.warn(
                f"sweep: the data that {_name(function)} carries cannot be compared ({error!r}), "
                "so no later call can use these values. Let the function make that data itself."
            )
        with suppress(OSError, ValueError):
            self._version = bytes.fromhex(self._alias(self._version).read_text("ascii")).hex()
        self._paths = [
            self._folder / f"{fingerprint.of_value(case)}-{self._version}.json" for case in cases
        ]
        folder.mkdir(parents=True, exist_ok=True)
        self._problems: list[str] = []
        self._kept: set[Path] = set()

    def finished(self) -> dict[int, Any]:
        """The values that are there, by index. One that cannot be read counts as not done."""
        values, makers = {}, []
        has_early = any("-" not in path.stem for path in self._folder.glob("*.json"))
        for index, path in enumerate(self._paths):
            if early := has_early and not path.exists():
                path = path.with_stem(fingerprint.of_value(self._cases[index], early=True))
            with suppress(OSError, ValueError, LookupError, TypeError, AttributeError, EOFError):
                entry = json.loads(path.read_text(encoding="utf-8"))
                if early or entry["crc32"] == _checksum(entry["value"], path):
                    values[index] = _decoded(entry["value"], path.parent)
                    makers += [entry["function"]] if early else []
        if makers:
            checks.warn(
                f"sweep: {str(self._folder)!r} holds {len(makers)} values from {min(makers)} that "
                "femrigid 0.1 stored, with no record of the function's code or data. They are used "
                f"for {_name(self._function)}. If that has changed, give another folder."
            )
        return values

    def keep(self, index: int, value: Any) -> None:
        path, case = self._paths[index], repr(self._cases[index])[:1000]
        if path in self._kept:
            return
        names = (path.with_suffix(f".{number}.part") for number in count())
        try:
            data = _encoded(value, names)
            entry = {"function": _name(self._function), "case": case, "value": data}
            with replacing(path) as draft:
                text = json.dumps({**entry, "crc32": _checksum(data, path)}, indent=1)
                draft.write_text(text, encoding="utf-8")
            self._kept.add(path)
        except (OSError, TypeError, ValueError, RecursionError) as error:
            self._problems.append(f"case {case[:80]}: {error}")

    def close(self) -> None:
        """A function that has changed its own data, such as a log of its calls, is the same one."""
        with suppress(Exception):
            if self._kept and (version := _version(self._function)) != self._first_version:
                with replacing(self._alias(version)) as draft:
                    draft.write_text(self._version, "ascii")

    def report(self) -> None:
        """Say what could not be kept. It is still returned."""
        if self._problems:
            checks.warn(
                f"sweep: {len(self._problems)} values were not stored, and their cases will run "
                f"again next time. The first is that of {self._problems[0]}"
            )

    def _alias(self, version: str) -> Path:
        return self._folder / f"{version}.same"


def _version(function: Any) -> str:
    return fingerprint.of_function(function)[:16]


def _name(function: Any) -> str:
    function = function.func if isinstance(function, partial) else function
    return getattr(function, "__name__", type(function).__name__)


def _checksum(data: Any, path: Path) -> int:
    """Of a value's JSON and of its arrays. A result file has checksums of its own."""
    checksum = zlib.crc32((text := json.dumps(data)).encode())
    for name in re.findall(rf'"is": "array", "of": "({path.stem}\.\d+\.npy)"', text):
        with path.with_name(name).open("rb") as file:
            while block := file.read(2**24):
                checksum = zlib.crc32(block, checksum)
    return checksum


def _encoded(value: Any, names: Any) -> Any:
    """JSON for a value. Anything but plain data becomes {"is": its kind, "of": its content}."""
    kind, inner = type(value), partial(_encoded, names=names)
    if value is None or kind in (bool, int, float, str):
        return value
    if kind is list:
        return [*map(inner, value)]
    if kind is dict:
        return {"is": "dict", "of": [[inner(key), inner(x)] for key, x in value.items()]}
    if kind in _CONTAINERS.values():
        return {"is": kind.__name__, "of": [*map(inner, value)]}
    if kind in (complex, bytes) or isinstance(value, Path):
        text = value.hex() if kind is bytes else str(value)
        return {"is": "Path" if isinstance(value, Path) else kind.__name__, "of": text}
    if isinstance(value, np.generic) and value.dtype.kind in "biufU" and kind is not np.longdouble:
        return {"is": "scalar", "of": [value.dtype.str, value.item()]}
    if isinstance(value, Result):
        return {
            "is": "Result",
            "of": value.save(next(names).with_suffix(".h5"), overwrite=True).name,
        }
    if kind is np.ndarray and not value.dtype.hasobject:
        with replacing(path := next(names).with_suffix(".npy")) as draft, draft.open("wb") as file:
            np.save(file, value, allow_pickle=False)
        return {"is": "array", "of": path.name}
    if kind in _RECORDS.values():
        state = value.__getstate__() if kind is State else dict(vars(value))
        if kind is Record:
            state["fields"] = {key: getattr(value, key) for key in value.fields}
        return {"is": kind.__name__, "of": inner(state)}
    if _is_plain_class(kind):
        if isinstance(value, Enum):
            content = value.name
        elif isinstance(value, tuple):
            content = inner([*value])
        else:
            content = inner({f.name: getattr(value, f.name) for f in dataclasses.fields(value)})
        if _class(kind.__module__, kind.__qualname__) is not None:
            return {"is": "instance", "of": [kind.__module__, kind.__qualname__, content]}
    raise TypeError(
        f"a {kind.__name__} cannot be stored. Return numbers, text, arrays, results and states, "
        "or lists, dicts, named tuples and top-level dataclasses of those."
    )


def _decoded(data: Any, folder: Path) -> Any:
    inner = partial(_decoded, folder=folder)
    if not isinstance(data, dict):
        return [*map(inner, data)] if isinstance(data, list) else data
    kind, content = data["is"], data["of"]
    if kind in _CONTAINERS:
        return _CONTAINERS[kind](map(inner, content))
    if kind in _RECORDS:
        return _filled(_RECORDS[kind], inner(content))
    readers: dict[str, Callable[[Any], Any]] = {
        "dict": lambda pairs: dict(inner(pairs)),
        "complex": complex,
        "bytes": bytes.fromhex,
        "Path": Path,
        "scalar": lambda parts: np.dtype(parts[0]).type(parts[1]),
        "Result": lambda name: load_result(folder / Path(name).name),
        "array": lambda name: np.load(folder / Path(name).name, allow_pickle=False),
        "instance": lambda parts: _instance(_class(parts[0], parts[1]), inner(parts[2])),
    }
    return readers[kind](content)


def _is_plain_class(kind: Any) -> bool:
    if not isinstance(kind, type):
        return False
    named_tuple = issubclass(kind, tuple) and hasattr(kind, "_fields")
    return named_tuple or issubclass(kind, Enum) or dataclasses.is_dataclass(kind)


def _class(module: str, name: str) -> Any:
    """A class of plain data from a module that is already imported, or None."""
    kind = reduce(
        lambda owner, part: getattr(owner, part, None), name.split("."), sys.modules.get(module)
    )
    return kind if _is_plain_class(kind) else None


def _instance(kind: Any, content: Any) -> Any:
    if issubclass(kind, Enum):
        return kind[content]
    if issubclass(kind, tuple):
        return kind._make(content)  # type: ignore[attr-defined]
    if content.keys() != {field.name for field in dataclasses.fields(kind)}:
        raise ValueError("the class has changed")
    return _filled(kind, content)


def _filled(kind: Any, attributes: dict[str, Any]) -> Any:
    value = kind.__new__(kind)
    for name, attribute in attributes.items():
        object.__setattr__(value, name, attribute)
    return value
