"""The normal force of a floor: its value, its slopes by depth and by rate, and its energy."""

import sympy as sp

from femrigid.symbolic.kernel import function, module
from femrigid.symbolic.touch import floor_force, overlap_energy
from femrigid.symbolic.trace import Derivative, Trace


def source() -> str:
    stiffness, damping, depth, rate = sp.symbols("stiffness damping depth rate", real=True)
    force = floor_force(stiffness, damping, depth, rate)
    results = [force, *_slopes(force, depth, rate), overlap_energy(stiffness, depth)]
    return module(function("floor_push", [stiffness, damping, depth, rate], results))


def _slopes(force: sp.Expr, *variables: sp.Symbol) -> list[sp.Expr]:
    """SymPy's own derivative of a corner is a step function, which is a half at the corner."""
    trace = Trace()
    slopes = sp.Tuple(*(Derivative(trace, {x: 1})(trace.value(force)) for x in variables))
    while slopes.free_symbols & set(trace.steps):
        slopes = slopes.xreplace(trace.steps)
    return list(slopes)
