"""Depenetration: an overlap at the start is ignored at first, and pushed out over a while."""

from femrigid._numba.jit import inline

DEPENETRATION_TIME = 0.5  # s


@inline
def ignored_fraction(elapsed: float) -> float:
    """The fraction of the first overlap that is still ignored, this many seconds into a run."""
    left = max(0.0, 1.0 - elapsed / DEPENETRATION_TIME)
    return left * left * (3.0 - 2.0 * left)


@inline
def recovery_rate(elapsed: float) -> float:
    """The rate at which that fraction falls, in 1/s."""
    left = max(0.0, 1.0 - elapsed / DEPENETRATION_TIME)
    return 6.0 / DEPENETRATION_TIME * left * (1.0 - left)
