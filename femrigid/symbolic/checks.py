"""Users' numbers and symbols, made exact or refused."""

from typing import Any

import numpy as np
import sympy as sp

from femrigid.errors import ModelError


def scalar(value: Any, what: str) -> sp.Expr:
    """A finite, real number or expression. A float is read as the decimal that it prints as."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if isinstance(value, np.floating):
        value = float(str(value))
    try:
        # Strict, because SymPy would run a string as code.
        expression = sp.sympify(value, strict=True)
    except sp.SympifyError:
        expression = None
    if not isinstance(expression, sp.Expr) or expression.is_Matrix:
        raise ModelError(
            f"{what} is {value!r}. Give a number or a SymPy expression, such as sympy.Symbol('a')."
        )
    if expression.has(sp.nan, sp.zoo, sp.oo, -sp.oo) or expression.is_extended_real is False:
        raise ModelError(f"{what} is {value}. Give a finite, real value.")
    return expression.xreplace({f: sp.Rational(_decimal(f)) for f in expression.atoms(sp.Float)})


def positive(value: Any, what: str) -> sp.Expr:
    expression = scalar(value, what)
    if expression.is_positive is False:
        raise ModelError(f"{what} is {value}. Give a positive value.")
    return expression


def array(value: Any, what: str, *shapes: tuple[int, ...]) -> sp.ImmutableMatrix:
    """An exact matrix of one of the `shapes`. A vector becomes a column."""
    try:
        entries = np.array(value.tolist() if hasattr(value, "tolist") else value, dtype=object)
    except ValueError:
        entries = np.array(None)
    if entries.shape not in shapes and entries.squeeze().shape in shapes:
        entries = entries.squeeze()
    if entries.shape not in shapes:
        wanted = " × ".join(map(str, shapes[0]))
        found = f"has shape {entries.shape}" if entries.ndim else f"is {value!r}"
        raise ModelError(f"{what} {found}. Give {wanted} numbers or SymPy expressions.")
    flat = [scalar(entry, f"{what}{list(index)}") for index, entry in np.ndenumerate(entries)]
    return sp.ImmutableMatrix(len(entries), entries.size // len(entries), flat)


def vanishes(expression: sp.Expr) -> bool:
    """Whether an expression is zero for all values of its symbols."""
    expanded = sp.expand(expression)
    if all(atom.is_Symbol for atom in sp.Poly(expanded + sp.Dummy()).gens):
        return expanded == 0
    return bool(expanded.equals(0))


def _decimal(number: sp.Float) -> str:
    return repr(float(number)) if number._prec == 53 else str(number)
