"""Run a batch in parts: in halves on two threads, or without the instances that are off."""

import numpy as np

from femrigid._numba.jit import routine
from femrigid._numba.structs import Compiled, call, stack_copy
from femrigid._numba.threads import LARGE, shared
from femrigid.engine.system import OK, Batch, System


def places(system: System, free: np.ndarray) -> np.ndarray:
    """By node: the one whose force or blocks an element on it may write to.

    That is the node itself, unless it depends on a free point with no arm. Its blocks are then
    that point's own.
    """
    found = np.arange(len(free))
    node, point, turn = system.dependents.T
    direct = free[point] & ((turn < 0) | ~free[turn])
    found[node[direct]] = point[direct]
    return found


def find_partition(batch: Batch, places: np.ndarray) -> None:
    """Set the rows that separate the halves, and run last. They start at multiples of four, for
    kernels in lanes."""
    batch.separator = batch.separator_end = 0
    if batch.count >= LARGE:
        written, middle = places[batch.nodes[: batch.count]], batch.count // 8 * 4
        taken = np.zeros(len(places), bool)
        taken[written[:middle]] = True
        end = (np.flatnonzero(taken[written].any(axis=1))[-1] + 4) // 4 * 4
        if end < batch.count:
            batch.separator, batch.separator_end = middle, end


@Compiled
def load_in_halves(system: System, batch: Batch) -> int:
    """Stands in for the `load` kernel of a divisible element, which is `Batch.kernel`."""
    if not batch.separator:
        return call(batch.kernel, system, batch)
    _load_halves((system.worker, 1, 2), system, batch)
    _run_rows(batch.kernel, system, batch, batch.separator, batch.separator_end)
    return OK


@shared
def _load_halves(first: int, end: int, system: System, batch: Batch) -> None:
    if first == 0:
        _run_rows(batch.kernel, system, batch, 0, batch.separator)
    if end == 2:
        _run_rows(batch.kernel, system, batch, batch.separator_end, batch.count)


@Compiled
def load_enabled(system: System, batch: Batch) -> int:
    """Stands in for the `load` kernel of switchable instances."""
    return _run_enabled(batch.kernel, system, batch)


@Compiled
def measure_enabled(system: System, batch: Batch) -> int:
    return _run_enabled(batch.measure_kernel, system, batch)


@routine
def _run_enabled(kernel: int, system: System, batch: Batch) -> int:
    first = 0
    for end in range(batch.count + 1):
        if end == batch.count or not batch.enabled[end]:
            _run_rows(kernel, system, batch, first, end)
            first = end + 1
    return OK


@routine
def _run_rows(kernel: int, system: System, batch: Batch, first: int, end: int) -> None:
    part = stack_copy(batch, batch.words)
    part.skip, part.count = first, end
    call(kernel, system, part)
