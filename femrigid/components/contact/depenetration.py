"""An overlap at the start is forgiven at first, and then taken back gently."""

from femrigid._numba.jit import inline

EASING_TIME = 0.5  # s


@inline
def forgiven(elapsed: float) -> float:
    """The share of the first overlap that is still forgiven, this many seconds into a run."""
    left = max(0.0, 1.0 - elapsed / EASING_TIME)
    return left * left * (3.0 - 2.0 * left)


@inline
def taken_back(elapsed: float) -> float:
    """The rate at which that share falls, in 1/s."""
    left = max(0.0, 1.0 - elapsed / EASING_TIME)
    return 6.0 / EASING_TIME * left * (1.0 - left)
