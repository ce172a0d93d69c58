"""Checks of what users give. Each returns a clean value, or raises `ModelError`.

`what` names the item, as in "Tether 'tow': length".
"""

import difflib
import inspect
import math
import numbers
import os
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from femrigid.errors import FemrigidWarning, ModelError

Check = Callable[[Any, str], Any]

_PACKAGE = str(Path(__file__).parent) + os.sep


def warn(message: str) -> None:
    """Warn, at the line of the user's program that led here."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, FemrigidWarning, stacklevel=level)


def refuse(what: str, value: Any, remedy: str) -> ModelError:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    shown = repr(value)
    return ModelError(f"{what} is {shown if len(shown) < 120 else shown[:116] + ' ...'}. {remedy}")


def number(value: Any, what: str) -> float:
    with suppress(TypeError, ValueError, OverflowError):
        plain = not isinstance(value, str | bytes | bool | complex) and np.ndim(value) == 0
        if plain and math.isfinite(float(value)):
            return float(value)
    raise refuse(what, value, "Give a finite number.")


def positive(value: Any, what: str) -> float:
    if number(value, what) <= 0:
        raise refuse(what, value, "Give a number above zero.")
    return float(value)


def non_negative(value: Any, what: str) -> float:
    if number(value, what) < 0:
        raise refuse(what, value, "Give a number that is not negative.")
    return float(value)


def interval(value: Any, what: str) -> tuple[float, float]:
    with suppress(TypeError, ValueError):
        lower, upper = (x if abs(x) == math.inf else number(x, what) for x in value)
        if lower < upper:
            return float(lower), float(upper)
    raise refuse(what, value, "Give (lower, upper), rising. Either may be infinite.")


def count(value: Any, what: str) -> int:
    if not (isinstance(value, numbers.Real) and number(value, what) % 1 == 0 and float(value) >= 1):
        raise refuse(what, value, "Give a whole number, 1 or more.")
    return int(float(value))


def array(value: Any, what: str, shape: tuple[int, ...], remedy: str) -> np.ndarray:
    """A read-only copy. -1 in `shape` stands for any length."""
    try:
        if np.asarray(value).dtype.kind not in "iufO":
            raise TypeError
        result = np.array(value, float)
    except (TypeError, ValueError, OverflowError):
        raise refuse(what, value, remedy) from None
    fits = result.ndim == len(shape) and all(
        wanted in (-1, found) for wanted, found in zip(shape, result.shape, strict=True)
    )
    if not (fits and np.isfinite(result).all()):
        raise refuse(what, value, remedy)
    result.flags.writeable = False
    return result


def vector(value: Any, what: str) -> np.ndarray:
    if getattr(value, "shape", None) == (3, 1):  # a column, as SymPy's vectors are
        value = np.asarray(value)[:, 0]
    return array(value, what, (3,), "Give three finite numbers.")


def per_axis(value: Any, what: str) -> np.ndarray:
    """One value or three, none negative, as three."""
    remedy = "Give one number or three, finite and not negative."
    result = array([value] * 3 if np.isscalar(value) else value, what, (3,), remedy)
    if result.min() < 0:
        raise refuse(what, value, remedy)
    return result


def direction(value: Any, what: str) -> np.ndarray:
    """A unit vector."""
    return _unit(vector(value, what), what, "Give a direction that is not zero.")


def quaternion(value: Any, what: str) -> np.ndarray:
    remedy = "Give a quaternion (w, x, y, z) that is not zero; (1, 0, 0, 0) is no rotation."
    return _unit(array(value, what, (4,), remedy), what, remedy)


def optional(check: Check) -> Check:
    return lambda value, what: None if value is None else check(value, what)


def one_of(*choices: str) -> Check:
    def check(value: Any, what: str) -> str:
        if not (isinstance(value, str) and value in choices):
            raise refuse(what, value, f"Give {' or '.join(map(repr, choices))}.")
        return value

    return check


def instance(kind: Any, description: str) -> Check:
    def check(value: Any, what: str) -> Any:
        if not isinstance(value, kind):
            raise refuse(what, value, f"Give {description}.")
        return value

    return check


flag = instance(int | np.bool_, "True or False")


def _unit(values: np.ndarray, what: str, remedy: str) -> np.ndarray:
    if not values.any():
        raise refuse(what, values, remedy)
    return values / math.hypot(*values)


class Checked:
    """An attribute that is checked whenever it is set. Its owner's `label` goes into messages.

    One with a `default` enters `vars()` only where it differs. So older pickles, which lack it,
    get that value, and their fingerprints still hold.
    """

    def __init__(self, check: Check, *default: Any) -> None:
        self._check, self._default = check, default

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, owner: Any, kind: type | None = None) -> Any:
        if owner is None:
            return self
        return (
            vars(owner).get(self._name, *self._default)
            if self._default
            else vars(owner)[self._name]
        )

    def __set__(self, owner: Any, value: Any) -> None:
        label = getattr(owner, "label", type(owner).__name__)
        vars(owner)[self._name] = value = self._check(value, f"{label}: {self._name}")
        if self._default and self._default[0] == value:
            del vars(owner)[self._name]
        note_change()


_last_change = object()


def note_change() -> None:
    """Say that some setting of some object has been set."""
    global _last_change
    _last_change = object()


def last_change() -> object:
    """An object that stays the same one until a setting is set."""
    return _last_change


class UnknownSetting(ModelError, AttributeError):
    """An attribute is set that nothing would read."""


def unknown_setting(label: str, name: str, known: list[str]) -> UnknownSetting:
    lower = {key.lower(): key for key in known}
    near = difflib.get_close_matches(name.lower(), lower, 1)
    near = near or [key for key in lower if key.startswith(name.lower())]
    return UnknownSetting(
        f"{label} has no setting {name!r}. "
        + (f"Did you mean {lower[near[0]]!r}? " if near else "")
        + (f"It has: {', '.join(known)}." if known else "Make a new one instead.")
    )


class Settings:
    """Refuses to take an attribute that its class does not declare, as with a misspelt name.

    A class declares one by `Checked`, a property or an annotation. Private names are free, and so
    is every name on a class that a user derived.
    """

    def __setattr__(self, name: str, value: Any) -> None:
        kind: type = type(self)
        if name[:1] != "_" and name not in _settable(kind) and self._is_built_in():
            known = sorted({*_settable(kind), *self._settings_now()} & {*dir(self)})
            raise unknown_setting(getattr(self, "label", kind.__name__), name, known)
        object.__setattr__(self, name, value)

    def _is_built_in(self) -> bool:
        return type(self).__module__.partition(".")[0] == "femrigid"

    def _settings_now(self) -> dict[str, Any]:
        """What a run reads when it begins, by name."""
        kind: type = type(self)
        return {name: vars(self).get(name) for name, checked in _settable(kind).items() if checked}


@cache
def _settable(kind: type) -> dict[str, bool]:
    """The public attributes that a class declares, and whether each is `Checked`."""
    found: dict[str, bool] = {}
    for owner in reversed(kind.__mro__):
        found |= dict.fromkeys(inspect.get_annotations(owner), False)
        for name, member in vars(owner).items():
            if isinstance(member, Checked) or (isinstance(member, property) and member.fset):
                found[name] = isinstance(member, Checked)
    return {name: checked for name, checked in found.items() if name[0] != "_"}
