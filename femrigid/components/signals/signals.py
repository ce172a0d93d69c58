"""Values that change with time: numbers, SymPy expressions in `t`, tables and inputs."""

import sys
from collections.abc import Mapping, Set
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from femrigid import _checks as checks
from femrigid._pickles import public
from femrigid.errors import ModelError

Signal: TypeAlias = Any


@public
class Table:
    """A signal through samples. It is constant beyond its ends.

    Parameters
    ----------
    times : (n,), s, rising.
    values : (n,) for a signal, or (n, 3) for a vector signal.
    smooth : a cubic spline if true, else straight lines.
    """

    def __init__(self, times: ArrayLike, values: ArrayLike, *, smooth: bool = True) -> None:
        self.times = checks.array(times, "Table: times", (-1,), "Give a list of finite numbers.")
        count = len(self.times)
        if count == 0 or (np.diff(self.times) <= 0).any():
            raise checks.refuse("Table: times", times, "Give times that rise, with no repeat.")
        remedy = f"Give {count} finite numbers, one for each time, or {count} rows of three."
        try:
            self.values = checks.array(values, "Table: values", (count,), remedy)
        except ModelError:
            self.values = checks.array(values, "Table: values", (count, 3), remedy)
        self.smooth = bool(checks.flag(smooth, "Table: smooth"))

    def __repr__(self) -> str:
        return f"<Table of {self.values.shape} values, {self.times[0]:g} to {self.times[-1]:g}>"

    def _pieces(self, column: int) -> np.ndarray:
        """Rows of start time, four coefficients, and the latest end of a step that starts there."""
        times, values = self.times, self.values.reshape(len(self.times), -1)[:, column]
        pieces = np.zeros((len(times) + 1, 6))
        pieces[:, 0], pieces[:, 4] = np.append(times[0], times), np.append(values[0], values)
        pieces[1:-1, 3], pieces[:, 5] = np.diff(values) / np.diff(times), np.inf
        if self.smooth and len(times) > 2 and np.ptp(values) > 0:
            from scipy.interpolate import CubicSpline

            pieces[1:-1, 1:5] = CubicSpline(times, values).c.T
            # A step may reach into a piece only as far as its bend hides a fifth of the range.
            spans = np.diff(times)
            bends = 2 * abs(pieces[1:-1, 2]) + 6 * abs(pieces[1:-1, 1]) * spans + 1e-200
            ends = times[:-1] + np.maximum(np.sqrt(0.4 * np.ptp(values) / bends), 1.5 * spans)
            pieces[1:-1, 5] = np.minimum.accumulate(ends[::-1])[::-1]
        return pieces


@public
class Input:
    """A signal, or a vector signal, that a controller sets between calls of `advance`.

    `value` is held through a call. As a position or an angle, it moves to the new value at a
    steady rate across the call.
    """

    def __init__(self, value: ArrayLike) -> None:
        self._vector = hasattr(value, "__len__") and getattr(value, "ndim", 1) > 0
        self.value = value

    @property
    def value(self) -> Any:
        return self._value

    @value.setter
    def value(self, value: ArrayLike) -> None:
        what = "Input: value"
        self._value = (
            checks.vector(value, what).copy() if self._vector else checks.number(value, what)
        )

    def __repr__(self) -> str:
        return f"Input({np.asarray(self._value).tolist()})"


class Column(NamedTuple):
    """One column of a table or an input."""

    source: Table | Input
    column: int


def signal(value: Any, what: str) -> Signal:
    """Check a signal: the result is a float, a `Column` or a SymPy expression."""
    if isinstance(value, Table | Input):
        if _is_vector(value):
            raise checks.refuse(what, value, "Give a signal with one column, not three.")
        return Column(value, 0)
    if isinstance(value, Column):
        return value
    if is_symbolic(value) and getattr(value, "free_symbols", None):
        from femrigid.symbolic.codegen.bytecode import bytecode

        try:
            bytecode(value)
        except ModelError as error:
            raise checks.refuse(what, value, str(error)) from None
        return value
    try:
        return checks.number(value, what)
    except ModelError:
        remedy = "Give a finite number, a SymPy expression in femrigid.t, a Table or an Input."
        raise checks.refuse(what, value, remedy) from None


def vector_signal(value: Any, what: str) -> tuple[Signal, ...]:
    """Check a vector signal, and split it into three."""
    if isinstance(value, Table | Input) and _is_vector(value):
        return tuple(Column(value, k) for k in range(3))
    if isinstance(value, str | bytes | Column | Mapping | Set) or not (
        np.iterable(value) or hasattr(value, "shape")
    ):
        parts = []
    else:
        parts = list(value) if getattr(value, "shape", None) != () else []
    if len(parts) != 3:
        remedy = "Give three signals, or a Table or an Input with three columns."
        raise checks.refuse(what, value, remedy)
    return tuple(signal(part, f"{what}[{k}]") for k, part in enumerate(parts))


def is_input(signal: Signal) -> bool:
    return isinstance(signal, Column) and isinstance(signal.source, Input)


def is_symbolic(value: Any) -> bool:
    """Whether this is a SymPy expression, found out without importing SymPy."""
    return "sympy" in sys.modules and isinstance(value, sys.modules["sympy"].Expr)


def _is_vector(source: Table | Input) -> bool:
    return np.ndim(source.values[0] if isinstance(source, Table) else source.value) == 1
