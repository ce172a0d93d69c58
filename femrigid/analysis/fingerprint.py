"""Digests that hold in every process, to tell whether a model or a case is still the same."""

import hashlib
import numbers
import sys
from collections.abc import Mapping, Set
from functools import cached_property
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from femrigid.components.context import Description
from femrigid.errors import ModelError
from femrigid.mesh import Mesh
from femrigid.results.state import Records

# Another machine may round the last digits of a computed inertia otherwise.
_MODEL_DIGITS = 12


def of_value(value: Any) -> str:
    """Equal for equal values: 2 and 2.0, a list and a tuple, dicts in any order."""
    return _Digester({}, None).digest(value)


def of_model(model: Description) -> dict[str, str]:
    """A digest of each part of a run's description, under the words that a message uses for it."""
    names = {id(part): name for part, name in model._names.items()}
    digester = _Digester({**names, id(model): ""}, _MODEL_DIGITS)
    parts = {"gravity": model.gravity}
    for part, name in model._names.items():
        settings = {**_attributes(part, vars(part)), "name": name, "_named": True}
        parts[f"{type(part).__name__} {name!r}"] = settings
    parts["the order of the components"] = list(model._names.values())
    return {words: digester.digest(value) for words, value in parts.items()}


def of_laws(model: Description) -> dict[str, str]:
    """A digest of the law of each element that the user wrote, by its name."""
    laws = ((name, part._law_text()) for part, name in model._names.items())
    return {name: of_value(text) for name, text in laws if text}


class _Digester:
    def __init__(self, names: dict[int, str], digits: int | None) -> None:
        self._digits = digits
        # Each entry keeps its object alive, or another could take its id.
        self._known: dict[int, tuple[Any, str]] = {key: (None, repr(x)) for key, x in names.items()}

    def digest(self, value: Any) -> str:
        if id(value) not in self._known:
            self._known[id(value)] = value, "itself"
            content = repr(self._content(value)).encode(errors="backslashreplace")
            self._known[id(value)] = value, hashlib.sha256(content).hexdigest()[:32]
        return self._known[id(value)][1]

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
        if (
            type(value) is np.ndarray
            and value.dtype.kind in "biuf"
            and (self._digits or value.size > 999)
        ):
            return self._array(value)
        if type(value) is np.ndarray and value.dtype.kind in "biufcSUO":
            return self._content(value.tolist())
        if isinstance(value, Mapping):
            return "mapping", sorted((self.digest(k), self.digest(x)) for k, x in value.items())
        if isinstance(value, Set):
            return "set", sorted(map(self.digest, value))
        if isinstance(value, list | tuple):
            return [*getattr(value, "_fields", ()), *map(self.digest, value)]
        return "object", self.digest(_parts(value))

    def _array(self, values: np.ndarray) -> Any:
        if values.dtype.kind == "f" and self._digits and values.any() and np.isfinite(values).all():
            largest = float(abs(values).max())
            return self._content(largest), self._array(
                np.rint(values / largest * 10**self._digits).astype(np.int64)
            )
        return values.shape, values.dtype.str, hashlib.sha256(values.tobytes()).hexdigest()


def _parts(value: Any) -> Any:
    """What an object amounts to, in simpler values."""
    if isinstance(value, ModuleType):
        return value.__name__
    if isinstance(value, type):
        return value.__qualname__
    if isinstance(value, CodeType):
        return value.co_code, value.co_consts, value.co_names
    if isinstance(value, FunctionType):
        used = {name: value.__globals__.get(name) for name in value.__code__.co_names}
        settings = {
            name: x
            for name, x in used.items()
            if isinstance(x, numbers.Number | str | tuple | np.ndarray)
        }
        held = [cell.cell_contents for cell in value.__closure__ or ()]
        return value.__code__, value.__defaults__, value.__kwdefaults__, held, settings
    if isinstance(value, Mesh):
        return value.points, value.cells, value.regions, value.node_sets
    if isinstance(value, Records):
        records = {
            name: (record.kind, record._exported()) for name, record in value.records.items()
        }
        return getattr(value, "time", None), records
    try:
        recipe = value.__reduce_ex__(4)
    except Exception as error:
        raise ModelError(
            f"{value!r} cannot be compared by value. Use numbers, text, arrays, and containers "
            "or objects made of those."
        ) from error
    if isinstance(recipe, str):
        return recipe
    maker, arguments, state, items, pairs = (*recipe, None, None, None)[:5]
    if isinstance(state, dict):
        state = _attributes(value, state)
    return getattr(maker, "__name__", ""), arguments, state, list(items or ()), list(pairs or ())


def _attributes(value: Any, state: dict[str, Any]) -> dict[str, Any]:
    """An object's state, less what it has merely cached."""
    cached = (
        key for key in state if isinstance(getattr(type(value), str(key), 0), cached_property)
    )
    return {key: state[key] for key in state.keys() - set(cached)}
