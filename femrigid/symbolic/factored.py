"""A SymPy matrix that prints with its common factor in front."""

from collections.abc import Iterator
from typing import Any

import sympy as sp
from sympy.printing.precedence import PRECEDENCE

from femrigid.symbolic.geometry import Cofactor, Named, cancel_out


class Factored(sp.MutableDenseMatrix):
    """An ordinary matrix that prints factored, as in ρV/20 times a matrix of integers."""

    # Above a plain matrix, so that a product with one comes here from either side.
    _op_priority = sp.MutableDenseMatrix._op_priority + 0.001
    _class_priority = sp.ImmutableDenseMatrix._class_priority + 1

    def subs(self, *args: Any, **kwargs: Any) -> Any:
        # Settle each name once, and not in every entry for every coordinate.
        args = tuple(list(each) if isinstance(each, Iterator) else each for each in args)
        values = {name: name.subs(*args, **kwargs) for name in self.atoms(Named)}
        settled = self.xreplace({name: value for name, value in values.items() if value.is_number})
        return sp.MutableDenseMatrix.subs(settled, *args, **kwargs)

    def rank(self, *args: Any, **kwargs: Any) -> int:
        # SymPy's own elimination lets the integers swell, and stalls on a Tet10's stiffness.
        rest = split(self)[1]
        if all(entry.is_Rational for entry in rest.values()):
            return rest.to_DM().rank()
        return super().rank(*args, **kwargs)

    def _eval_matrix_mul(self, other: sp.MatrixBase) -> sp.MatrixBase:
        return _product(self, other)

    def _eval_matrix_rmul(self, other: sp.MatrixBase) -> sp.MatrixBase:
        return _product(other, self)

    def _sympystr(self, printer: Any) -> str:
        factor, rest = split(self, for_reading=True)
        if factor == 1:
            return printer._print(rest)
        return f"{printer.parenthesize(factor, PRECEDENCE['Add'])} * {printer._print(rest)}"

    def _sympyrepr(self, printer: Any) -> str:
        return printer._print(sp.Matrix(self))

    def _latex(self, printer: Any) -> str:
        factor, rest = split(self, for_reading=True)
        if factor == 1:
            return printer._print(rest)
        return f"{printer.parenthesize(factor, PRECEDENCE['Add'])} {printer._print(rest)}"

    def _pretty(self, printer: Any) -> Any:
        factor, rest = split(self, for_reading=True)
        return printer._print(rest if factor == 1 else sp.MatMul(factor, rest, evaluate=False))

    def __str__(self) -> str:
        return sp.sstr(self)


def split(matrix: sp.MatrixBase, for_reading: bool = False) -> tuple[sp.Expr, sp.ImmutableMatrix]:
    """A factor common to all entries, and the matrix that it multiplies.

    `for_reading` also takes out a denominator that most entries share, as 1 - 2ν in Hooke's law.
    That is not for computing: where it vanishes, the other entries would become 0/0.
    """
    parts = {entry: _factors(entry) for entry in matrix.values()}
    if len(matrix) < 2 or not parts or matrix.has(sp.Float, sp.nan, sp.zoo, sp.oo, -sp.oo):
        return sp.S.One, sp.ImmutableMatrix(matrix)
    numbers, powers = zip(*parts.values(), strict=True)
    number = sp.Rational(sp.igcd(0, *(n.p for n in numbers)), sp.ilcm(1, *(n.q for n in numbers)))
    common = {
        base: min((each[base] for each in powers), key=abs)
        for base, power in powers[0].items()
        if all(each.get(base, 0) * power > 0 for each in powers)
    }
    for base in {base for each in powers for base in each} - common.keys():
        below = [each[base] for each in powers if each.get(base, 0) < 0]
        if for_reading and 2 * len(below) > len(powers):
            common[base] = max(below)
    rest = {
        entry: sp.Mul(
            own / number, *(b ** (bases.get(b, 0) - common.get(b, 0)) for b in bases | common)
        )
        for entry, (own, bases) in parts.items()
    }
    factor = sp.Mul(number, *(base**power for base, power in common.items()))
    return factor, sp.ImmutableMatrix(*matrix.shape, [rest.get(e, e) for e in matrix.flat()])


def _product(left: sp.MatrixBase, right: sp.MatrixBase) -> Factored:
    """Factors stay outside the sums, where `expand` and `simplify` meet them only once."""
    (first, a), (second, b) = split(left), split(right)
    factor, entries = first * second, (a * b).flat()
    if a.has(Cofactor) or b.has(Cofactor):
        entries = cancel_out(entries)
    return Factored(left.rows, right.cols, [factor * entry for entry in entries])


def _factors(entry: sp.Expr) -> tuple[sp.Rational, dict[sp.Expr, int]]:
    """An entry as a rational number times integer powers."""
    number = sp.S.One
    powers: dict[sp.Expr, int] = {}
    for factor in sp.Mul.make_args(entry):
        if factor.is_Rational:
            number *= factor
            continue
        base, power = factor.args if factor.is_Pow and factor.exp.is_Integer else (factor, 1)
        if base.is_Add and power == 1:
            content, base = base.primitive()
            number *= content
        powers[base] = powers.get(base, 0) + int(power)
    return number, powers
