"""A symmetric tridiagonal system, solved from both ends at once so that the divisions overlap."""

from femrigid._numba.jit import inline
from femrigid._numba.structs import Floats


@inline
def solve_tridiagonal(diagonal: Floats, links: Floats, x: Floats, first: int, last: int) -> None:
    """Replace the right-hand side `x[first : last + 1]` by the solution, and spoil `diagonal`.

    Row i is -links[i - 1], diagonal[i], -links[i]. The links past both ends must be zero.
    """
    half, middle = (last - first + 1) // 2, (first + last - 1) // 2
    above = below = (0.0, 0.0)
    for k in range(last - middle):
        if k < half:
            above = _eliminate(diagonal, x, first + k, links[first + k - 1], above)
        below = _eliminate(diagonal, x, last - k, links[last - k], below)
    link = links[middle]
    upper = (above[1] + link * above[0] * below[1]) / (1.0 - (link * above[0]) * (link * below[0]))
    lower = x[middle] = upper
    for k in range(1, last - middle + 1):
        if k < half:
            i = middle - k
            x[i] = upper = x[i] + (links[i] * diagonal[i]) * upper
        i = middle + k
        x[i] = lower = x[i] + (links[i - 1] * diagonal[i]) * lower


@inline
def _eliminate(
    diagonal: Floats, x: Floats, i: int, link: float, before: tuple[float, float]
) -> tuple[float, float]:
    """Take a row's neighbour out of it. Returns one over its pivot, and its value so far."""
    diagonal[i] = inverse = 1.0 / (diagonal[i] - (link * link) * before[0])
    x[i] = value = (x[i] + link * before[1]) * inverse
    return inverse, value
