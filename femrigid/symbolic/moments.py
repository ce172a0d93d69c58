"""Integrals over a solid that is known only by its moments, ∫ X Xᵀ dV with X = (x, y, z, 1)."""

import math
from collections.abc import Callable, Iterable
from itertools import product
from typing import Any

import sympy as sp

from femrigid.symbolic.mechanics import rigid_map


def combined(terms: list[sp.Matrix], weights: Iterable[Any]) -> sp.Matrix:
    """The weighted sum."""
    return sum((x * weight for x, weight in zip(terms, weights, strict=True)), 0 * terms[0])


def centred(moments: sp.Matrix, least: Any) -> tuple[Any, sp.Matrix, sp.Matrix]:
    """The volume, its centroid and its covariance. `least` is a length too small to matter."""
    means = moments / (moments[3, 3] + 1e-9 * least**3)
    centroid = means[:3, 3]
    return moments[3, 3], centroid, means[:3, :3] - centroid * centroid.T


def spreads_of(covariance: sp.Matrix, least: Any) -> list[sp.Matrix]:
    """The columns of its Cholesky factor. None is shorter than `least`, as a sliver's might be."""
    spreads = []
    for k in range(3):
        root = sp.sqrt(sp.Max(covariance[k, k], least**2))
        spreads.append(sp.Matrix([*[0] * k, root, *(covariance[k + 1 :, k] / root)]))
        covariance = covariance - spreads[-1] * spreads[-1].T
    return spreads


def mean_inertia(covariance: sp.Matrix, density: sp.Matrix) -> sp.Matrix:
    """The rotary inertia about the centroid, for each m³ of a density that is a tensor."""
    levers = [rigid_map(sp.eye(3)[:, k])[:, 3:] for k in range(3)]
    return combined([a.T * density * b for a, b in product(levers, levers)], covariance)


def mean_load(
    load: Callable[[list[float]], sp.Matrix],
) -> tuple[sp.Matrix, list[sp.Matrix]]:
    """The mean of a load over a box, and those of the load times each coordinate.

    `load` takes a place as multiples of the box's spreads. The twelve places are exact for a cubic,
    and for |x|³ along each axis, which is the drag torque of a turning rod.
    """
    total = 2 * math.cos(math.acos(-3 / 4) / 3)
    near, far = (3**0.5 * (total + sign * math.sqrt(2 - total**2)) / 2 for sign in (-1, 1))
    rows = [[a * near, b * far, 0] for a, b in product((-1, 1), repeat=2)]
    places = [row[k:] + row[:k] for row in rows for k in range(3)]
    loads = [load(place) for place in places]
    mean, *weighted = (combined(loads, x) / 12 for x in ([1] * 12, *zip(*places, strict=True)))
    return mean, weighted
