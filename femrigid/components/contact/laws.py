"""How hard two things push on each other where they overlap: the law of floors and contacts."""

from typing import Any

import sympy as sp

from femrigid.symbolic.codegen.autodiff import Derivative, Trace
from femrigid.symbolic.codegen.printer import function, module

# The damper's push is at most this many times the spring's, so the force starts from zero.
MOST_DAMPING = 10
# A contact's spring stiffens this many times.
STAGES = 4


def normal_force(elastic: Any, viscous: Any) -> sp.Expr:
    """A spring beside a damper, given the push of each. It never pulls, and has no jump.

    `elastic` is negative while there is a gap, and `viscous` is positive while the two close in.
    """
    return sp.Max(0, elastic + sp.Min(viscous, MOST_DAMPING * elastic))


def floor_force(stiffness: Any, damping: Any, depth: Any, rate: Any) -> sp.Expr:
    """The upward force on a point that is `depth` under a floor, and sinks at `rate`."""
    return normal_force(stiffness * depth, damping * rate)


def overlap_energy(stiffness: Any, depth: Any) -> sp.Expr:
    return stiffness * sp.Max(0, depth) ** 2 / 2


def contact_force(
    stiffness: Any, damping: Any, stage_depth: Any, ratio: Any, bounds: Any, depth: Any, rate: Any
) -> Any:
    """The force of a spring that grows `ratio` times stiffer after each `stage_depth` of depth.

    So a light touch is soft, which allows long steps, and no load presses in far. The damper
    is Hunt and Crossley's, in proportion to the spring's push: `damping` is in s/m. It scales that
    push by a factor within two `bounds`. An impact goes in at the upper one and comes out at the
    lower, so their ratio is the square of the restitution, whatever the speed and the masses.
    """
    elastic = sum(k * sp.Max(0, d) for k, d in _stages(stiffness, stage_depth, ratio, depth))
    return elastic * sp.Max(bounds[0], sp.Min(bounds[1], 1 + damping * rate))


def contact_energy(stiffness: Any, stage_depth: Any, ratio: Any, depth: Any) -> Any:
    return sum(overlap_energy(k, d) for k, d in _stages(stiffness, stage_depth, ratio, depth))


def _stages(stiffness: Any, stage_depth: Any, ratio: Any, depth: Any) -> list[tuple[Any, Any]]:
    return [(stiffness * ratio**k, depth - k * stage_depth) for k in range(STAGES + 1)]


def penalty_forces() -> str:
    """The normal forces of floors and contacts: value, derivatives by depth and by rate, and
    energy."""
    stiffness, damping, depth, rate = sp.symbols("stiffness damping depth rate", real=True)
    stage_depth, ratio, *bounds = sp.symbols("stage_depth ratio least most", real=True)
    floor, contact = (
        [stiffness, damping, depth, rate],
        [stiffness, damping, stage_depth, ratio, *bounds, depth, rate],
    )
    laws = {
        "floor_push": (floor, floor_force(*floor), overlap_energy(stiffness, depth)),
        "contact_push": (
            contact,
            contact_force(stiffness, damping, stage_depth, ratio, bounds, depth, rate),
            contact_energy(stiffness, stage_depth, ratio, depth),
        ),
    }
    return module(
        *(
            function(name, arguments, [force, *_derivatives(force, depth, rate), energy])
            for name, (arguments, force, energy) in laws.items()
        ),
        f"MOST_DAMPING = {MOST_DAMPING}\n",
    )


def _derivatives(force: sp.Expr, *variables: sp.Symbol) -> list[sp.Expr]:
    """SymPy's own derivative of a corner is a step function, which is a half at the corner."""
    trace = Trace()
    derivatives = sp.Tuple(*(Derivative(trace, {x: 1})(trace.value(force)) for x in variables))
    while derivatives.free_symbols & set(trace.steps):
        derivatives = derivatives.xreplace(trace.steps)
    return list(derivatives)


GENERATED = [penalty_forces]
