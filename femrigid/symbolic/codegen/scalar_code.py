"""Printing of the tetrahedra's scalar kernels."""

from collections.abc import Iterable, Sequence
from typing import Any

import sympy as sp
from sympy.printing.str import StrPrinter

from femrigid.symbolic.tets import Tetrahedron, derivative_products

Assignment = tuple[Any, sp.Expr]

HEADER = "from femrigid._numba.jit import inline\n"


class _Printer(StrPrinter):
    """Products in place of squares and of divisions by constants, which cost far more."""

    def _print_Pow(self, power: sp.Pow) -> str:
        if power.exp == 2 and power.base.is_Symbol:
            return f"{power.base}*{power.base}"
        return super()._print_Pow(power)

    def _print_Mul(self, product: sp.Mul) -> str:
        number, rest = product.as_coeff_Mul()
        if number.is_Integer:
            return super()._print_Mul(product)
        sign = "-" if number < 0 else ""
        return f"{sign}({abs(number)})*{self.parenthesize(rest, 50, strict=True)}"


def kernel(
    name: str,
    summary: str,
    arguments: Iterable[Any],
    steps: Iterable[Assignment],
    results: Sequence[Any],
    compiled: bool = True,
) -> str:
    """The source of a function that runs `steps` and returns `results`."""
    show = _Printer().doprint
    lines = [f'"""{summary}"""', *(f"{target} = {show(value)}" for target, value in steps)]
    lines += ["return (", *(f"    {show(result)}," for result in results), ")"]
    body = "".join(f"    {line}\n" for line in lines)
    signature = ", ".join(f"{argument}: float" for argument in arguments)
    decorator = "@inline\n" if compiled else ""
    return f"\n\n{decorator}def {name}({signature}) -> tuple[float, ...]:\n{body}"


def tables(tet: Tetrahedron) -> str:
    """The source of an element's exact integrals, which no choice of corners changes."""
    mass = (tet.mass_matrix(1) / tet.volume)[::3, ::3]
    denominator, products = derivative_products(tet.basis)
    terms = [
        (a, b, k, m, sp.Rational(weight, denominator))
        for a, b in products
        for k, m, weight in products[a, b]
        if a <= b
    ]
    return (
        f"\n# The mean of Na Nb over the element.\nMASS = {_rows(mass.tolist())}"
        "\n# For a <= b, rows (a, b, k, m, the mean of dNa/dLk dNb/dLm).\n"
        f"DERIVATIVE_PRODUCTS = {_rows(terms)}"
    )


def _rows(rows: Iterable[Sequence[Any]]) -> str:
    return "(\n" + "".join(f"    {tuple(row)},\n" for row in rows) + ")\n"
