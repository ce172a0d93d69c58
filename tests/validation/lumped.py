"""The exact statics of a lumped line, as a check that shares nothing with the solver."""

import numpy as np
from scipy.optimize import brentq


def hanging_line(span, rise, length, segments, weight, ea):
    """Nodes (x, z) from (0, 0) to (span, rise), and tensions. `weight` is in N/m."""
    rest = length / segments

    def shape(horizontal, vertical):
        lift = vertical + weight * rest * np.arange(segments)
        tension = np.hypot(horizontal, lift)
        steps = np.column_stack([np.full(segments, horizontal), lift])
        steps *= (rest / tension + rest / ea)[:, None]
        return np.cumsum(np.vstack([(0, 0), steps]), axis=0), tension

    def balanced(horizontal):
        limit = 1e3 * (weight * length + horizontal) + min(ea, 1e20) * abs(rise) / length
        miss = lambda vertical: shape(horizontal, vertical)[0][-1, 1] - rise  # noqa: E731
        return shape(horizontal, brentq(miss, -limit, limit, xtol=1e-300, maxiter=2000))

    def overshoot(exponent):
        return balanced(weight * length * np.exp(exponent))[0][-1, 0] - span

    return balanced(weight * length * np.exp(brentq(overshoot, -25, 35, xtol=1e-14)))
