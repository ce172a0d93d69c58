"""The normal forces of floors and contacts: value, slopes by depth and by rate, and energy."""

import sympy as sp

from femrigid.symbolic.kernel import function, module
from femrigid.symbolic.touch import contact_energy, contact_force, floor_force, overlap_energy
from femrigid.symbolic.trace import Derivative, Trace


def source() -> str:
    stiffness, damping, depth, rate = sp.symbols("stiffness damping depth rate", real=True)
    give, ratio = sp.symbols("give ratio", real=True)
    floor, contact = (
        [stiffness, damping, depth, rate],
        [stiffness, damping, give, ratio, depth, rate],
    )
    laws = {
        "floor_push": (floor, floor_force(*floor), overlap_energy(stiffness, depth)),
        "contact_push": (
            contact,
            contact_force(*contact),
            contact_energy(stiffness, give, ratio, depth),
        ),
    }
    return module(
        *(
            function(name, arguments, [force, *_slopes(force, depth, rate), energy])
            for name, (arguments, force, energy) in laws.items()
        )
    )


def _slopes(force: sp.Expr, *variables: sp.Symbol) -> list[sp.Expr]:
    """SymPy's own derivative of a corner is a step function, which is a half at the corner."""
    trace = Trace()
    slopes = sp.Tuple(*(Derivative(trace, {x: 1})(trace.value(force)) for x in variables))
    while slopes.free_symbols & set(trace.steps):
        slopes = slopes.xreplace(trace.steps)
    return list(slopes)
