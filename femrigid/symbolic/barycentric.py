"""Exact integrals over a straight-sided tetrahedron."""

from math import factorial, prod

import sympy as sp

COORDINATES = sp.symbols("xi eta zeta", real=True)
BARYCENTRIC = sp.symbols("L0:4", real=True, cls=sp.Dummy)

_NATURAL = dict(zip(BARYCENTRIC, (1 - sum(COORDINATES), *COORDINATES), strict=True))


def natural(expression: sp.Expr) -> sp.Expr:
    """An expression in L0 … L3, rewritten in ξ, η and ζ."""
    return expression.xreplace(_NATURAL)


def polynomial(expression: sp.Expr) -> sp.Poly:
    """A polynomial in L0 … L3 or in ξ, η and ζ, as one in L0 … L3."""
    renamed = sp.sympify(expression).xreplace(dict(zip(COORDINATES, BARYCENTRIC[1:], strict=True)))
    return sp.Poly(renamed, *BARYCENTRIC)


def mean(integrand: sp.Poly) -> sp.Expr:
    """The integral over the volume, by ∫ L0ᵃ L1ᵇ L2ᶜ L3ᵈ dV = 6V a! b! c! d! / (a+b+c+d+3)!."""
    return sp.Add(
        *(
            coefficient * sp.Rational(6 * prod(map(factorial, powers)), factorial(sum(powers) + 3))
            for powers, coefficient in integrand.terms()
        )
    )
