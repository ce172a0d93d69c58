"""Users' numbers and symbols, made exact or refused."""

from typing import Any

import numpy as np
import sympy as sp

from femrigid.errors import ModelError
from femrigid.symbolic.barycentric import COORDINATES, polynomial

# What rounding may have done to a float, relative to its size, with room for a few operations.
_ROUNDING = 16 * np.finfo(float).eps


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


def is_array(value: Any) -> bool:
    return isinstance(value, list | tuple) or bool(getattr(value, "shape", ()))


def has_floats(value: Any) -> bool:
    """Whether an array that `array` accepts holds numbers that may have been rounded."""
    if is_array(value):
        return any(map(has_floats, value.tolist() if hasattr(value, "tolist") else value))
    return sp.sympify(value, strict=True).has(sp.Float)


def poisson_ratio(value: Any, what: str) -> sp.Expr:
    ratio = scalar(value, what)
    if (1 - 2 * ratio).is_zero:
        raise ModelError(
            f"{what} is {value}: the material is incompressible, and its stiffness infinite. "
            "Give a value below 0.5, such as 0.49."
        )
    if (1 - 2 * ratio).is_positive is False or (1 + ratio).is_positive is False:
        raise ModelError(f"{what} is {value}. Give a value above -1 and below 0.5.")
    return ratio


def material(value: Any, what: str) -> sp.ImmutableMatrix:
    """A 6 × 6 matrix. It need not be symmetric: the tangent of a plastic material may not be."""
    if isinstance(value, sp.MatrixExpr):
        value = value.as_explicit()
    return array(value, what, (6, 6))


def field(expression: sp.Expr, what: str) -> sp.Poly:
    """A quantity that may vary over the element, as a polynomial."""
    if not expression.is_polynomial(*COORDINATES):
        raise ModelError(
            f"{what} varies as {expression}. Only a polynomial in ξ, η and ζ is integrated exactly."
        )
    return polynomial(expression)


def require_solid(corners: sp.Matrix, determinant: sp.Expr, name: str, rounded: bool) -> None:
    """Refuse corners in one plane, or, if they were floats, within their rounding of one."""
    if corners.has(*COORDINATES):
        raise ModelError(f"{name}: the nodes hold ξ, η or ζ. Use other symbols for the corners.")
    if rounded and not corners.free_symbols:
        points = np.array(corners, dtype=float)
        thickness = np.linalg.svd(points[1:] - points[0], compute_uv=False)[-1]
        flat = thickness <= _ROUNDING * np.abs(points).max()
        shown = points.tolist()
    else:
        flat, shown = _vanishes(determinant), corners.tolist()
    if flat:
        raise ModelError(
            f"{name} is flat: its corners {shown} lie in one plane, so it has no volume. "
            "Move a corner out of the plane of the others."
        )


def require_straight(given: sp.Matrix, straight: sp.Matrix, name: str, rounded: bool) -> None:
    """Refuse mid-side nodes that are not in the middle."""
    for node in range(4, given.rows):
        offsets = given[node, :] - straight[node, :]
        if rounded and not given.free_symbols:
            curved = max(map(abs, offsets)) > _ROUNDING * max(map(abs, given))
        else:
            curved = not all(map(_vanishes, offsets))
        if curved:
            raise ModelError(
                f"{name}: node {node} is at {list(given[node, :])}, not in the middle of its edge, "
                f"{list(straight[node, :])}. Only a straight-sided element has exact matrices: "
                "give the four corners, or use fem.stiffness_matrix for a curved one."
            )


def _vanishes(expression: sp.Expr) -> bool:
    """Whether an expression is zero for all values of its symbols."""
    expanded = sp.expand(expression)
    if expanded.is_polynomial() and not expanded.has(sp.Function) and not expanded.is_number:
        return False
    return bool(expanded.equals(0))


def _decimal(number: sp.Float) -> str:
    return repr(float(number)) if number._prec == 53 else str(number)
