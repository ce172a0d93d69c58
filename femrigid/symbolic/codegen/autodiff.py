"""Expressions as a list of small named steps, differentiated step by step by the chain rule.

Differentiating a whole law at once gives expressions that swell beyond what common-subexpression
elimination can undo. Here SymPy only ever sees one operation, and equal steps share one name.
"""

from collections.abc import Iterable, Mapping
from functools import reduce
from typing import Any

import sympy as sp

from femrigid.errors import ModelError

FUNCTIONS = (
    *(sp.sin, sp.cos, sp.tan, sp.asin, sp.acos, sp.atan, sp.atan2, sp.exp, sp.log),
    *(sp.sinh, sp.cosh, sp.tanh, sp.asinh, sp.acosh, sp.atanh, sp.erf, sp.erfc),
)
# Added under roots, so that |v| has the derivative 0 at v = 0 rather than NaN.
_TINY = "1e-60"


class Select(sp.Function):
    """The second argument where the first is at least zero, else the third."""


class Trace:
    """Named steps. A *value* is a number, or a number times a symbol."""

    functions: tuple[Any, ...] = FUNCTIONS

    def __init__(self) -> None:
        self.steps: dict[sp.Symbol, sp.Expr] = {}
        self._values: dict[sp.Expr, sp.Expr] = {}
        self._derivatives: dict[sp.Symbol, list[tuple[sp.Symbol, sp.Expr]]] = {}

    def value(self, expression: Any) -> sp.Expr:
        """Break an expression into steps, and return its value."""
        expression = sp.sympify(expression)
        if expression.is_Symbol or expression.is_Rational:
            return expression
        if expression not in self._values:
            self._values[expression] = self._break(expression)
        return self._values[expression]

    def derivatives(self, symbol: sp.Symbol) -> list[tuple[sp.Symbol, sp.Expr]]:
        """The partial derivatives of a step."""
        if symbol not in self._derivatives:
            step = self.steps[symbol]
            operands = sorted(step.free_symbols, key=str)
            derivatives = [step.diff(x) for x in operands]
            if step.is_Pow:
                # SymPy writes n xⁿ / x, which fails at x = 0.
                derivatives = [sp.powsimp(derivative) for derivative in derivatives]
            self._derivatives[symbol] = list(
                zip(operands, map(self.value, derivatives), strict=True)
            )
        return self._derivatives[symbol]

    def needs(self, values: Iterable[sp.Expr], known: set[sp.Symbol]) -> list[sp.Symbol]:
        """The symbols behind these values that are not in `known`, each after its operands."""
        found = []

        def visit(expression: sp.Expr) -> None:
            for symbol in sorted(expression.free_symbols - known, key=str):
                if symbol not in known:
                    known.add(symbol)
                    visit(self.steps.get(symbol, sp.S.Zero))
                    found.append(symbol)

        for value in values:
            visit(value)
        return found

    def _break(self, e: sp.Expr) -> sp.Expr:
        if e.is_number and not e.has(Select):
            if not (e.is_real and e.is_finite):
                raise ModelError(f"it holds the number {e}. Use finite, real numbers.")
            return sp.Rational(float(e))
        if e.is_Add or e.is_Mul:
            return self._combine(e.func(*map(self.value, e.args)))
        if e.is_Pow:
            return self._power(self.value(e.base), self.value(e.exp))
        if isinstance(e, self.functions):
            return self._name(e.func(*(self._symbol(x) for x in e.args)))
        if isinstance(e, Select):
            test, ahead, behind = map(self.value, e.args)
            if test.is_number or ahead == behind:
                return ahead if ahead == behind or test >= 0 else behind
            if (ahead or behind).could_extract_minus_sign():
                return -self._name(Select(test, -ahead, -behind))
            return self._name(Select(test, ahead, behind))
        return self.value(_as_selection(e))

    def _combine(self, e: sp.Expr) -> sp.Expr:
        """Keep factors and signs out of a step, so that x and -x share it."""
        factor, rest = (self._collect(e) if e.is_Add else e).as_coeff_Mul()
        if rest.is_Add and rest.could_extract_minus_sign():
            factor, rest = -factor, -rest
        return factor * (rest if rest.is_Atom else self._name(rest))

    def _collect(self, total: sp.Expr) -> sp.Expr:
        """Add up the terms that have one factor first. SymPy multiplies a number into a sum."""
        groups: dict[sp.Expr, list[sp.Expr]] = {}
        for term in total.args:
            groups.setdefault(abs(term.as_coeff_Mul()[0]), []).append(term)
        return sp.Add(
            *(
                sp.Add(*terms) if size == 1 else size * self._combine(sp.Add(*terms) / size)
                for size, terms in groups.items()
            )
        )

    def _power(self, base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
        if exponent.is_Integer:
            if exponent > 0 or base.is_number:
                return self._combine(base**exponent)
            factor, symbol = base.as_coeff_Mul()
            return self._combine((self._name(1 / symbol) / factor) ** -exponent)
        if (2 * exponent).is_Integer:
            return self._power(self._name(sp.sqrt(self._symbol(base))), 2 * exponent)
        return self._name(
            self._symbol(base) ** (exponent if exponent.is_number else self._symbol(exponent))
        )

    def _symbol(self, expression: sp.Expr) -> sp.Symbol:
        value = self.value(expression)
        return value if value.is_Symbol else self._name(value, again=True)

    def _name(self, step: sp.Expr, again: bool = False) -> sp.Symbol:
        key = sp.Tuple(step, again)
        if key not in self._values:
            self._values[key] = symbol = sp.Symbol(f"s{len(self.steps)}")
            self.steps[symbol] = step
        return self._values[key]


class Derivative:
    """The derivative of values along one direction: `seeds` holds that of each input."""

    def __init__(self, trace: Trace, seeds: Mapping[sp.Symbol, Any]) -> None:
        self._trace = trace
        self._seeds = seeds
        self._known: dict[sp.Symbol, sp.Expr] = {}

    def __call__(self, value: sp.Expr) -> sp.Expr:
        factor, symbol = value.as_coeff_Mul()
        if symbol not in self._known:
            self._known[symbol] = self._trace.value(self._chain(symbol))
        return factor * self._known[symbol]

    def _chain(self, symbol: sp.Symbol) -> Any:
        step = self._trace.steps.get(symbol)
        if step is None:
            return self._seeds.get(symbol, 0)
        if isinstance(step, Select):
            return Select(step.args[0], self(step.args[1]), self(step.args[2]))
        if not any(self(x) for x in sorted(step.free_symbols, key=str)):
            return 0
        return sp.Add(*(derivative * self(x) for x, derivative in self._trace.derivatives(symbol)))


def code(e: sp.Expr) -> str:
    """A step or a value as Python."""
    if e.is_Atom:
        return repr(float(e)) if e.is_number else str(e)
    if e.is_Add:
        terms = sorted(map(code, e.args), key=lambda term: term.startswith("-"))
        return " + ".join(terms).replace("+ -", "- ")
    if e.is_Mul:
        return " * ".join(map(code, e.args)).removeprefix("1.0 * ").replace("-1.0 * ", "-")
    if e.is_Pow:
        base = code(e.base)
        if e.exp.is_Integer:
            return f"1.0 / {base}" if e.exp == -1 else " * ".join([base] * int(e.exp))
        if e.exp == sp.S.Half:
            return f"math.sqrt({base} + {_TINY})"
        return f"({base} + {_TINY}) ** {code(e.exp)}"
    name = "select" if isinstance(e, Select) else f"math.{e.func.__name__}"
    return f"{name}({', '.join(map(code, e.args))})"


def _as_selection(e: sp.Expr) -> sp.Expr:
    """Write a function with corners as a choice between smooth ones."""
    x = e.args[0] if e.args else None
    if isinstance(e, sp.Max):
        return reduce(lambda a, b: Select(b - a, b, a), e.args)
    if isinstance(e, sp.Min):
        return reduce(lambda a, b: Select(a - b, b, a), e.args)
    if isinstance(e, sp.Abs):
        return Select(x, x, -e.args[0])
    if isinstance(e, sp.sign):
        return Select(x, Select(-e.args[0], 0, 1), -1)
    if isinstance(e, sp.Heaviside):
        return Select(x, Select(-e.args[0], e.args[1], 1), 0)
    if isinstance(e, sp.re | sp.conjugate | sp.im):
        return sp.S.Zero if isinstance(e, sp.im) else x
    if isinstance(e, sp.Piecewise):
        if e.args[-1].cond != sp.true:
            raise ModelError("a Piecewise has no value elsewhere. End it with (value, True).")
        pieces = reversed(e.args)
        return reduce(lambda rest, piece: _choose(piece.cond, piece.expr, rest), pieces, sp.S.Zero)
    raise ModelError(
        f"it cannot be differentiated, because it uses {e.func.__name__}. Write it with "
        "arithmetic, powers, exp, log, trigonometric and hyperbolic functions, Abs, Min, Max "
        "and Piecewise."
    )


def _choose(condition: Any, yes: sp.Expr, no: sp.Expr) -> sp.Expr:
    if condition in (sp.true, sp.false):
        return yes if condition else no
    if isinstance(condition, sp.And):
        return reduce(lambda inner, part: _choose(part, inner, no), condition.args, yes)
    if isinstance(condition, sp.Or):
        return reduce(lambda inner, part: _choose(part, yes, inner), condition.args, no)
    if isinstance(condition, sp.Ge | sp.Le):
        return Select(condition.gts - condition.lts, yes, no)
    if isinstance(condition, sp.Eq):
        return Select(-abs(condition.lhs - condition.rhs), yes, no)
    if condition.is_Relational:
        return _choose(condition.negated, no, yes)
    return _choose(condition.to_nnf(), yes, no)
