"""The symbol that stands for an `Input` in a SymPy expression."""

from itertools import count
from typing import Any
from weakref import WeakKeyDictionary

import sympy as sp

# SymPy sorts the terms of a sum. By these numbers it does so alike in every process.
_SERIALS: WeakKeyDictionary[Any, int] = WeakKeyDictionary()
_counter = count()


class InputSymbol(sp.Symbol):
    """One column of an input."""

    def __new__(cls, source: Any, column: int) -> "InputSymbol":
        symbol = sp.Symbol.__xnew__(cls, "Input", real=True)
        symbol.source, symbol.column = source, column
        symbol.rank = _SERIALS.setdefault(source, next(_counter)), column
        return symbol

    def _hashable_content(self) -> tuple[Any, ...]:
        return *super()._hashable_content(), self.rank

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return InputSymbol, (self.source, self.column)


def inputs_in(expression: sp.Expr) -> list[InputSymbol]:
    return sorted(expression.atoms(InputSymbol), key=lambda symbol: symbol.rank)
