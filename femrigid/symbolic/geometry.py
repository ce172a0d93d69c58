"""A tetrahedron's geometry under its textbook names: J, V and the cofactors bᵢ, cᵢ and dᵢ."""

import random
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from math import prod
from typing import Any

import sympy as sp


class Named(sp.Expr):
    """A function of the twelve corner coordinates that prints as one symbol.

    A plain symbol V would forget the corners, so `subs`, `diff` and `lambdify` would miss them.
    Here they are its arguments, and `doit`, `expand` and `simplify` write the definition out.
    Where that is as short as a name, as for numeric corners, it stands in the name's place.
    """

    is_commutative = True
    label: str

    def __new__(cls, *arguments: Any) -> Any:
        kind: Any = cls
        return _build(kind, *map(sp.sympify, arguments))

    @property
    def symbol(self) -> sp.Symbol:
        return sp.Symbol(self.label)

    @property
    def corners(self) -> list[sp.Matrix]:
        return [sp.Matrix(self.args[3 * i : 3 * i + 3]) for i in range(4)]

    @property
    def definition(self) -> sp.Expr:
        raise NotImplementedError

    def shortened(self) -> sp.Expr:
        if len(self.free_symbols) > 6:
            return self
        expanded = sp.expand(self.definition)
        return expanded if expanded.is_number or len(sp.Add.make_args(expanded)) < 3 else self

    def doit(self, **_: Any) -> sp.Expr:
        return _written_out(self)

    _eval_expand_basic = doit

    def _eval_derivative(self, symbol: sp.Symbol) -> sp.Expr:
        return self.definition.diff(symbol)

    def _eval_is_real(self) -> bool | None:
        return all(argument.is_real for argument in self.args) or None

    def _sympystr(self, printer: Any) -> Any:
        return printer._print(self.symbol)

    _pretty = _latex = _sympystr

    def _lambdacode(self, printer: Any) -> str:
        return f"({printer._print(self.definition)})"

    _pythoncode = _numpycode = _mpmathcode = _ccode = _cxxcode = _fcode = _lambdacode
    _octave = _julia = _javascript = _rust_code = _lambdacode

    def _repr_latex_(self) -> str:
        return f"$\\displaystyle {sp.latex(self.symbol)} = {sp.latex(self.definition)}$"


class Determinant(Named):
    """J, the determinant of ∂(x, y, z)/∂(ξ, η, ζ). It is negative for an inside-out element."""

    label = "J"

    @property
    def definition(self) -> sp.Expr:
        first, *others = self.corners
        u, v, w = (corner - first for corner in others)
        return u.dot(v.cross(w))


class Volume(Named):
    """V, positive in either order of the corners."""

    label = "V"

    @property
    def definition(self) -> sp.Expr:
        return sp.Abs(Determinant(*self.args)) / 6

    def _eval_is_extended_nonnegative(self) -> bool:
        return True

    def shortened(self) -> sp.Expr:
        return self if isinstance(Determinant(*self.args), Named) else self.definition


class Cofactor(Named):
    """J ∂Lᵢ/∂xₖ. The corner i and the axis k follow the coordinates as arguments."""

    # The face opposite each corner, wound so that its normal points at that corner.
    _FACES = ((1, 3, 2), (0, 2, 3), (0, 3, 1), (0, 1, 2))

    @property
    def symbol(self) -> sp.Symbol:
        corner, axis = self.args[12:]
        return sp.Symbol(f"{'bcd'[axis]}{corner}")

    @property
    def definition(self) -> sp.Expr:
        corner, axis = self.args[12:]
        a, b, c = (self.corners[i] for i in self._FACES[corner])
        return (b - a).cross(c - a)[axis]


def names_in(expressions: Iterable[sp.Expr]) -> list[list[Named]]:
    """The names that some expressions need, in layers that are defined by the earlier layers."""
    depths: dict[Named, int] = {}

    @cache
    def depth(expression: sp.Basic) -> int:
        if isinstance(expression, Named):
            depths[expression] = depth(expression.definition) + 1
            return depths[expression]
        return max(map(depth, expression.args), default=0)

    deepest = max(map(depth, expressions), default=0)
    ordered = sorted(depths, key=lambda name: (name.symbol.name, sp.default_sort_key(name.args)))
    return [[name for name in ordered if depths[name] == n + 1] for n in range(deepest)]


def cancel_out(expressions: list[sp.Expr]) -> list[sp.Expr]:
    """The expressions, with a zero for each that vanishes as a polynomial in the corners.

    SymPy's polynomial rings show in milliseconds what takes `expand` a minute, as for K T.
    """
    leaves: dict[sp.Expr, Any] = {}
    draw = random.Random(0).getrandbits
    sample = _evaluator(lambda leaf: leaves.setdefault(leaf, sp.QQ(draw(30))))
    # One sample rules out the others, whose polynomials may be huge.
    suspects = {expression for expression in expressions if sample(expression) == 0}
    _, *generators = sp.ring([sp.Dummy() for _ in leaves], sp.QQ)
    exact = _evaluator(dict(zip(leaves, generators, strict=True)).__getitem__)
    zeros = {expression for expression in suspects if exact(expression) == 0}
    return [sp.S.Zero if expression in zeros else expression for expression in expressions]


def _evaluator(leaf: Callable[[sp.Expr], Any]) -> Callable[[sp.Expr], Any]:
    """A function that works out sums and products, and asks `leaf` for all else."""

    @cache
    def value(expression: sp.Expr) -> Any:
        if expression.is_Rational:
            return sp.QQ(expression.p, expression.q)
        if expression.is_Add:
            return sum(map(value, expression.args))
        if expression.is_Mul:
            return prod(map(value, expression.args))
        if expression.is_Pow and expression.exp.is_Integer and expression.exp > 0:
            return value(expression.base) ** int(expression.exp)
        if isinstance(expression, Cofactor | Determinant):
            return value(expression.definition)
        return leaf(expression)

    return value


@lru_cache(maxsize=1024, typed=True)
def _build(kind: Any, *arguments: sp.Expr) -> sp.Expr:
    return sp.Expr.__new__(kind, *arguments).shortened()


@lru_cache(maxsize=256)
def _written_out(name: Named) -> sp.Expr:
    return name.definition.doit()
