"""Values that change with time: numbers, SymPy expressions in `t`, tables and inputs."""

import operator
import sys
from collections.abc import Callable, Iterator, Mapping, Set
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from femrigid import _checks as checks
from femrigid._pickles import public
from femrigid.components.signals import splines
from femrigid.errors import ModelError

Signal: TypeAlias = Any


def _times(value: Any, what: str) -> np.ndarray:
    times = checks.array(value, what, (-1,), "Give a list of finite numbers.")
    if len(times) == 0 or (np.diff(times) <= 0).any():
        raise checks.refuse(what, value, "Give times that rise, with no repeat.")
    return times


def _values(value: Any, what: str, count: int = -1) -> np.ndarray:
    many = f"{count} " * (count > 0)
    remedy = f"Give {many}finite numbers, one for each time, or {many}rows of three."
    try:
        return checks.array(value, what, (count,), remedy)
    except ModelError:
        return checks.array(value, what, (count, 3), remedy)


_SEQUENCES = {tuple, list, np.ndarray}


@public
class Table(checks.Settings):
    """A signal through samples. It is constant beyond its ends.

    Parameters
    ----------
    times : (n,), s, rising.
    values : (n,) for a signal, or (n, 3) for a vector signal.
    smooth : straight lines if false. Else a cubic spline that stays between its samples, but for
        a peak that they resolve, as those of a sine do.
    """

    times = checks.Checked(_times)
    values = checks.Checked(_values)
    smooth = checks.Checked(lambda value, what: bool(checks.flag(value, what)))

    def __init__(self, times: ArrayLike, values: ArrayLike, *, smooth: bool = True) -> None:
        self.times = times
        self.values, self.smooth = _values(values, "Table: values", len(self.times)), smooth

    def __setattr__(self, name: str, value: Any) -> None:
        # What uses the table has taken its columns.
        replaces = name == "values" and name in vars(self)
        if replaces and _values(value, "Table: values").ndim != self.values.ndim:
            raise checks.refuse("Table: values", value, "Keep the number of its columns.")
        super().__setattr__(name, value)

    def __repr__(self) -> str:
        return f"<Table of {self.values.shape} values, {self.times[0]:g} to {self.times[-1]:g}>"

    def _pieces(self, column: int) -> np.ndarray:
        """See `splines.pieces`."""
        values = _values(self.values, "Table: values", len(self.times))
        return splines.pieces(self.times, values.reshape(len(values), -1)[:, column], self.smooth)


def _on_symbol(operation: Callable[..., Any], reflected: bool = False) -> Callable[..., Any]:
    """An operator of `Input`."""

    def method(*operands: Any) -> Any:
        symbolic = [x._sympy_() if isinstance(x, Input) else x for x in operands]
        return operation(*symbolic[:: -1 if reflected else 1])

    return method


@public
class Input(checks.Settings):
    """A signal, or a vector signal, that a controller sets between calls of `advance`.

    `value` is held through a call. As a position or an angle, it moves to the new value at a
    steady rate across the call. It may stand in a SymPy expression, as in `lift + 0.2 * roll`;
    with three columns it is a SymPy column there.
    """

    __array_ufunc__ = None  # NumPy then leaves arithmetic to the operators below
    __add__, __radd__ = _on_symbol(operator.add), _on_symbol(operator.add, True)
    __sub__, __rsub__ = _on_symbol(operator.sub), _on_symbol(operator.sub, True)
    __mul__, __rmul__ = _on_symbol(operator.mul), _on_symbol(operator.mul, True)
    __truediv__, __rtruediv__ = _on_symbol(operator.truediv), _on_symbol(operator.truediv, True)
    __pow__, __rpow__ = _on_symbol(operator.pow), _on_symbol(operator.pow, True)
    __lt__, __le__ = _on_symbol(operator.lt), _on_symbol(operator.le)
    __gt__, __ge__ = _on_symbol(operator.gt), _on_symbol(operator.ge)
    __neg__, __pos__, __abs__ = _on_symbol(operator.neg), _on_symbol(lambda x: x), _on_symbol(abs)
    __getitem__, __rmatmul__ = _on_symbol(operator.getitem), _on_symbol(operator.matmul, True)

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

    def __setattr__(self, name: str, value: Any) -> None:
        # A controller sets plain numbers at every call, and the full checks would outlast a step.
        if name == "value" and not self._vector:
            if isinstance(value, float) and value - value == 0.0:
                self.__dict__["_value"] = float(value)
                return
        elif name == "value" and type(value) in _SEQUENCES:
            try:
                x, y, z = value.tolist() if type(value) is np.ndarray else value
                total = x + y + z  # of any other type unless all are real, and one is a float
                plain = isinstance(total, float) and total - total == 0.0
            except (TypeError, ValueError, OverflowError):
                plain = False
            if plain:
                self.__dict__["_value"] = np.array(value, float)
                return
        super().__setattr__(name, value)

    def __repr__(self) -> str:
        return f"Input({np.asarray(self._value).tolist()})"

    def __iter__(self) -> Iterator[Any]:
        if not self._vector:
            raise TypeError("an Input with one column cannot be iterated")
        return iter(self._sympy_())

    def _sympy_(self) -> Any:
        import sympy as sp

        from femrigid.components.signals.symbols import InputSymbol

        if self._vector:
            return sp.ImmutableMatrix([InputSymbol(self, k) for k in range(3)])
        return InputSymbol(self, 0)


class Column(NamedTuple):
    """One column of a table or an input."""

    source: Table | Input
    column: int


@dataclass(frozen=True)
class Formula:
    """A SymPy expression in time and in these inputs, each of which is a `bytecode.argument`."""

    expression: Any
    inputs: tuple[Column, ...]


def signal(value: Any, what: str) -> Signal:
    """Check a signal: the result is a float, a `Column`, a `Formula` or an expression in time."""
    if isinstance(value, Table | Input):
        if _is_vector(value):
            raise checks.refuse(what, value, "Give a signal with one column, not three.")
        return Column(value, 0)
    if isinstance(value, Column | Formula):
        return value
    if is_symbolic(value) and getattr(value, "free_symbols", None):
        if value.is_Matrix:
            raise checks.refuse(what, value, "Give one expression, not a matrix.")
        return _expression(value, what)
    try:
        return checks.number(value, what)
    except ModelError:
        remedy = "Give a finite number, a SymPy expression in femrigid.t, a Table or an Input."
        raise checks.refuse(what, value, remedy) from None


def _expression(value: Any, what: str) -> Signal:
    from femrigid.components.signals.symbols import inputs_in
    from femrigid.symbolic.codegen.bytecode import argument, bytecode

    symbols = inputs_in(value)
    columns = tuple(Column(symbol.source, symbol.column) for symbol in symbols)
    if symbols == [value]:
        return columns[0]
    plain = value.xreplace({symbol: argument(k) for k, symbol in enumerate(symbols)})
    try:
        bytecode(plain, len(columns))
    except ModelError as error:
        raise checks.refuse(what, value, str(error)) from None
    return Formula(plain, columns) if columns else value


def vector_signal(value: Any, what: str) -> tuple[Signal, ...]:
    """Check a vector signal, and split it into three."""
    if isinstance(value, Table | Input) and _is_vector(value):
        return tuple(Column(value, k) for k in range(3))
    if isinstance(value, str | bytes | Column | Input | Mapping | Set) or not (
        np.iterable(value) or hasattr(value, "shape")
    ):
        parts = []
    else:
        parts = list(value) if getattr(value, "shape", None) != () else []
    if len(parts) != 3:
        remedy = "Give three signals, or a Table or an Input with three columns."
        raise checks.refuse(what, value, remedy)
    return tuple(signal(part, f"{what}[{k}]") for k, part in enumerate(parts))


def inputs_of(signal: Signal) -> tuple[Column, ...]:
    """The columns of inputs that a checked signal reads."""
    if isinstance(signal, Formula):
        return signal.inputs
    return (signal,) if isinstance(signal, Column) and isinstance(signal.source, Input) else ()


def is_input(signal: Signal) -> bool:
    """Whether it is an input, or holds one."""
    return bool(inputs_of(signal))


def is_symbolic(value: Any) -> bool:
    """Whether this is a SymPy expression, found out without importing SymPy."""
    return "sympy" in sys.modules and isinstance(value, sys.modules["sympy"].Expr)


def _is_vector(source: Table | Input) -> bool:
    return np.ndim(source.values[0] if isinstance(source, Table) else source.value) == 1
