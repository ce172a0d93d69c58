"""The factors of a stiffness matrix, by a supernodal LDLᵀ from the rslab library."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

import numpy as np

from femrigid import _checks as checks
from femrigid.errors import MeshError

if TYPE_CHECKING:
    from scipy.sparse import csc_array

MAX_FACTOR_BYTES = 8 * 2**30
# The rounding error of a displacement, as a fraction: it earns a warning, or is refused.
_NOTABLE, _RUINOUS = 0.01, 0.5


def factor(lower: "csc_array", label: str) -> Callable[[np.ndarray], np.ndarray]:
    """From the lower triangle of a positive definite matrix, what solves for columns (n, k)."""
    import rslab

    # The rounding would depend on the number of threads, and a run must resume on any machine.
    rslab.set_threads(1)
    analysis = rslab.analyze(lower, path="ldlt", ordering="metis")
    if (needed := analysis.memory_plan()["peak_bytes"]) > MAX_FACTOR_BYTES:
        raise MeshError(
            f"{label}: the factors of its stiffness matrix need {needed / 2**30:.3g} GiB, and the "
            f"limit is {MAX_FACTOR_BYTES / 2**30:.3g} GiB. Use a coarser mesh."
        )
    # The main thread only waits, so that it hears Ctrl-C.
    interrupt = rslab.Interrupt()
    with ThreadPoolExecutor(1) as pool:
        try:
            factors = pool.submit(analysis.factor, lower, interrupt=interrupt).result()
        finally:
            interrupt.cancel()

    def solve(loads: np.ndarray) -> np.ndarray:
        return factors.solve_many(np.ascontiguousarray(loads))

    if not (error := _rounding(lower, solve)) <= _NOTABLE:
        message = (
            f"{label}: rounding may spoil its results by {min(1, error):.0%}. It is too slender, "
            "or its moduli are too far apart. For a wire or a strip, use a Rod."
        )
        if not error <= _RUINOUS:
            raise MeshError(message)
        checks.warn(message)
    return solve


def _rounding(lower: "csc_array", solve: Callable[[np.ndarray], np.ndarray]) -> float:
    """The relative correction in one step of iterative refinement, under random loads."""
    diagonal = lower.diagonal()[:, None]
    loads = np.random.default_rng(0).normal(size=(len(diagonal), 2)) * np.sqrt(diagonal)
    moved = solve(loads)
    residual = loads - (lower @ moved + lower.T @ moved - diagonal * moved)
    return float(np.linalg.norm(solve(residual)) / np.linalg.norm(moved))
