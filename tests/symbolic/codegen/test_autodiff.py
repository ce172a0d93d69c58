"""Derivatives taken step by step, and the code generated for them, against SymPy's own."""

import math

import pytest
import sympy as sp

from femrigid.symbolic.codegen.autodiff import Derivative, Trace, code

x, y = sp.symbols("x y", real=True)
EXPRESSIONS = [
    (x - y) ** 3 / (2 * x + y) ** 2 - 3 / (-y),
    sp.sqrt(x**2 + y**2) ** 3 * sp.pi,
    (x**2 + 1) ** y + 2**x + (y**2) ** 0.3,
    sp.atan2(-x, 2 * y) * sp.tan(x) + sp.asin(x / 3) + sp.acos(y / 3),
    sp.erf(x * y) + sp.log(sp.cosh(x)) + sp.asinh(y) * sp.tanh(-x),
    sp.Max(x, y, 0.5) ** 2 - sp.Min(x * y, -x) ** 3,
    sp.Piecewise((x**2, (x > 0) & (y <= 1)), (x * y, (x < -1) | ~(y > 0)), (-(y**3), True)),
    abs(x - y) ** 1.5 * sp.sign(y) + sp.Heaviside(x) * x**3,
]


def evaluate(trace, value, point):
    names = {"math": math, "select": lambda test, a, b: a if test >= 0 else b, **point}
    for symbol in trace.needs([value], {x, y}):
        names[str(symbol)] = eval(code(trace.steps[symbol]), names)
    return eval(code(value), names)


@pytest.mark.parametrize("expression", EXPRESSIONS, ids=range(len(EXPRESSIONS)))
def test_values_and_two_derivatives_are_sympys(expression):
    trace = Trace()
    by_x, by_y = Derivative(trace, {x: 1}), Derivative(trace, {y: 1})
    value = trace.value(expression)
    pairs = (value, expression), (by_x(value), expression.diff(x))
    for ours, theirs in *pairs, (by_y(by_x(value)), expression.diff(x, y)):
        for a, b in (0.7, 0.2), (-1.3, 1.9), (0.4, 1.6), (-0.6, -0.9):
            expected = float(theirs.subs({x: a, y: b}))
            assert evaluate(trace, ours, {"x": a, "y": b}) == pytest.approx(expected, rel=1e-12)


def test_a_quadratic_drag_has_no_derivative_at_rest():
    trace = Trace()
    derivative = Derivative(trace, {x: 1})(trace.value(sp.sqrt(x**2 + y**2) * x))
    assert evaluate(trace, derivative, {"x": 0.0, "y": 0.0}) == pytest.approx(0, abs=1e-20)
