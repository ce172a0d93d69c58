"""How hard two things push on each other where they overlap: the law of floors and contacts."""

from typing import Any

import sympy as sp

# The damper's push is at most this many times the spring's, so the force starts from zero.
MOST_DAMPING = 10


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
