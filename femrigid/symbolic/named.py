"""A short name for a long expression, such as V for a tetrahedron's volume."""

from typing import Any

import sympy as sp
from sympy.core.symbol import Str


class Named(sp.Expr):
    """An expression that prints as a symbol, but keeps its definition.

    A plain symbol V would forget the corners, so `subs`, `diff` and `lambdify` would miss them.
    Here they reach the definition, and `doit`, `expand` and `simplify` write it out.
    """

    is_commutative = True

    def __new__(cls, name: Any, definition: Any) -> Any:
        definition = sp.sympify(definition, strict=True)
        if definition.is_number or not definition.has(sp.Add):
            return definition
        return super().__new__(cls, Str(name) if isinstance(name, str) else name, definition)

    @property
    def symbol(self) -> sp.Symbol:
        return sp.Symbol(self.args[0].name)

    @property
    def definition(self) -> sp.Expr:
        return self.args[1]

    def doit(self, **hints: Any) -> sp.Expr:
        return self.definition.doit(**hints)

    def _eval_expand_basic(self, **_: Any) -> sp.Expr:
        return self.definition

    def _eval_derivative(self, symbol: sp.Symbol) -> sp.Expr:
        return self.definition.diff(symbol)

    def _eval_is_extended_real(self) -> bool | None:
        return self.definition.is_extended_real

    def _eval_is_finite(self) -> bool | None:
        return self.definition.is_finite

    def _sympystr(self, printer: Any) -> Any:
        return printer._print(self.symbol)

    _pretty = _latex = _sympystr

    def _lambdacode(self, printer: Any) -> str:
        return f"({printer._print(self.definition)})"

    _pythoncode = _numpycode = _mpmathcode = _ccode = _cxxcode = _fcode = _lambdacode

    def _repr_latex_(self) -> str:
        return f"$\\displaystyle {sp.latex(self.symbol)} = {sp.latex(self.definition)}$"


def names_in(expressions: Any) -> list[Named]:
    """The names that some expressions use, each after the names in its own definition."""
    found: dict[Named, int] = {}
    seen = set()

    def visit(expression: sp.Basic) -> None:
        if expression not in seen:
            seen.add(expression)
            for argument in expression.args:
                visit(argument)
            if isinstance(expression, Named):
                found[expression] = len(expression.atoms(Named))

    for expression in expressions:
        visit(expression)
    return sorted(found, key=lambda name: (found[name], name.symbol.name))
