"""Digests that tell whether a model, a case or a sweep's function is still the same."""

import numbers
from functools import partial
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from femrigid._digests import Digester, attributes, installed_source
from femrigid.components.context import Description
from femrigid.components.signals.signals import Input
from femrigid.mesh import Mesh
from femrigid.results.state import Records

# Another machine may round the last digits of a computed inertia otherwise.
_MODEL_DIGITS = 12


def of_value(value: Any, early: bool = False) -> str:
    """Equal for equal values. `early` gives the digest that version 0.1 stored."""
    return (_Early if early else _Current)().digest(value)


def of_function(function: Any) -> str:
    """Of its code, the user's code that it calls, and the data that those carry."""
    source = installed_source(function.func if isinstance(function, partial) else function)
    return _Current().of_function((function, source))


def of_model(model: Description, early: bool = False) -> dict[str, str]:
    """A digest of each part of a run's description, under the words that a message uses for it.

    Laws are left to `of_laws`. `early` gives the digests that version 0.1 stored.
    """
    return _digests(model, (_Early if early else _Model)(_names(model), _MODEL_DIGITS))


def inputs(model: Description) -> list[Input]:
    """Each `Input` of a model, in an order that is the same in every process."""
    _digests(model, digester := _Model(_names(model), _MODEL_DIGITS))
    return digester.inputs


def of_laws(model: Description) -> dict[str, str]:
    """A digest of each law that the user wrote, as SymPy has it, by its component's name."""
    laws = ((name, part._law_text()) for part, name in model._names.items())
    return {name: of_value(text) for name, text in laws if text}


def _names(model: Description) -> dict[int, str]:
    return {id(model): "", **{id(part): name for part, name in model._names.items()}}


def _digests(model: Description, digester: Digester) -> dict[str, str]:
    parts = {"gravity": model.gravity}
    for part, name in model._names.items():
        settings = {**attributes(part, vars(part)), "name": name, "_named": True}
        if isinstance(digester, _Model):
            settings |= dict.fromkeys(part._law_arguments(), "a law")
        parts[f"{type(part).__name__} {name!r}"] = settings
    parts["the order of the components"] = list(model._names.values())
    return {words: digester.digest(value) for words, value in parts.items()}


class _Current(Digester):
    def _state(self, value: Any) -> Any:
        if isinstance(value, Mesh):
            return value.points, value.cells, value.regions, value.node_sets
        if isinstance(value, Records):
            records = {name: self._record(record) for name, record in value.records.items()}
            return getattr(value, "time", None), records
        return super()._state(value)

    def _record(self, record: Any) -> Any:
        # As attributes, since the user may have set one to start a run from.
        return record.kind, {name: getattr(record, name) for name in record._exported()}


class _Model(_Current):
    """An `Input` counts by where it is used, and not by its present value."""

    def __init__(self, names: dict[int, str], digits: int) -> None:
        super().__init__(names, digits)
        self.inputs: list[Input] = []

    def _state(self, value: Any) -> Any:
        if not isinstance(value, Input):
            return super()._state(value)
        self.inputs.append(value)
        return "Input", len(self.inputs), np.shape(value.value)


class _Early(_Current):
    """Finds the runs and the cases that 0.1 stored. It sees little of what a function carries."""

    def _parts(self, value: Any) -> Any:
        if isinstance(value, ModuleType):
            return value.__name__
        if isinstance(value, type):
            return value.__qualname__
        if isinstance(value, CodeType):
            return value.co_code, value.co_consts, value.co_names
        if not isinstance(value, FunctionType):
            return self._state(value)
        used = {name: value.__globals__.get(name) for name in value.__code__.co_names}
        kinds = numbers.Number, str, tuple, np.ndarray
        settings = {name: x for name, x in used.items() if isinstance(x, kinds)}
        held = [cell.cell_contents for cell in value.__closure__ or ()]
        return value.__code__, value.__defaults__, value.__kwdefaults__, held, settings

    def _record(self, record: Any) -> Any:
        return record.kind, record._exported()
