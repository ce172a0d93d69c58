"""Load stepping: raise the torques on a model with rods a little at a time.

A torque of fixed direction has no potential. Pivots then say nothing of stability, and the static
solver, which goes downhill by them, would turn away from the equilibrium.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from femrigid.components.loads.kernels import TORQUE
from femrigid.components.rods.kernels import ROD_SEGMENT
from femrigid.engine.assembled import AssembledSystem
from femrigid.engine.statics import StaticSolver

_FIRST, _LEAST = 1 / 8, 1e-4  # increments, as fractions of the load
_ITERATIONS = 25


def torque_rows(assembled: AssembledSystem) -> np.ndarray:
    """The rows of `System.signals` to raise in steps; none if the model needs no such care."""
    batches = {element: batch for batch, (element, _) in assembled.builder.batches.items()}
    # Only motion in time is sure to stop at an obstacle.
    if assembled.system.nonsmooth or not {TORQUE, ROD_SEGMENT} <= set(batches):
        return np.zeros(0, int)
    rows = batches[TORQUE].signals.ravel()
    return rows[assembled.system.signals[rows, 0] != 0]


def raise_torques(solver: StaticSolver, rows: np.ndarray, unloaded: Callable[[], bool]) -> bool:
    """Follow the equilibrium from the one that `unloaded` finds. False if that path ends."""
    with _scaled(solver, rows) as scale:
        scale(0.0)
        if not unloaded():
            return False
        reached, increment = 0.0, _FIRST
        while reached < 1:
            scale(wanted := min(1.0, reached + increment))
            if solver.attempt(lambda: solver.run(_ITERATIONS, 1e-4, False, descent=False)):
                reached, increment = wanted, 1.5 * increment
            elif (increment := increment / 3) < _LEAST:
                return False
        return solver.run(4 * _ITERATIONS, line_search=False, descent=False)


@contextmanager
def _scaled(solver: StaticSolver, rows: np.ndarray) -> Iterator[Callable[[float], None]]:
    signals = solver.assembled.system.signals
    whole = signals[rows, 0]

    def scale(fraction: float) -> None:
        signals[rows, 0] = fraction * whole

    try:
        yield scale
    finally:
        scale(1.0)
