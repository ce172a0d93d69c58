"""A SymPy matrix that prints with its common factor in front."""

from typing import Any

import sympy as sp


class Factored(sp.MutableDenseMatrix):
    """An ordinary matrix in all but its printing, as in ρV/20 times a matrix of integers."""

    def _sympystr(self, printer: Any) -> str:
        factor, rest = split(self)
        if factor == 1:
            return printer._print(rest)
        return f"{printer.parenthesize(factor, 41)} * {printer._print(rest)}"

    def _sympyrepr(self, printer: Any) -> str:
        return printer._print(sp.Matrix(self))

    def _latex(self, printer: Any) -> str:
        factor, rest = split(self)
        if factor == 1:
            return printer._print(rest)
        return f"{printer.parenthesize(factor, 41)} {printer._print(rest)}"

    def _pretty(self, printer: Any) -> Any:
        factor, rest = split(self)
        return printer._print(rest if factor == 1 else sp.MatMul(factor, rest, evaluate=False))

    def __str__(self) -> str:
        return sp.sstr(self)


def split(matrix: sp.MatrixBase) -> tuple[sp.Expr, sp.ImmutableMatrix]:
    """A factor common to all entries, and the matrix that it multiplies."""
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
    rest = {
        entry: sp.Mul(own / number, *(b ** (p - common.get(b, 0)) for b, p in bases.items()))
        for entry, (own, bases) in parts.items()
    }
    factor = sp.Mul(number, *(base**power for base, power in common.items()))
    return factor, sp.ImmutableMatrix(*matrix.shape, [rest.get(e, e) for e in matrix.flat()])


def _factors(entry: sp.Expr) -> tuple[sp.Rational, dict[sp.Expr, int]]:
    """An entry as a rational number times integer powers."""
    number, powers = sp.S.One, {}  # type: sp.Rational, dict[sp.Expr, int]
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
