"""The cost of a step against the size of a line: python -m benchmarks.scaling."""

import os
import time
import timeit
import tracemalloc
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

import femrigid as fr

SIZES = 100, 1000, 10_000, 100_000
_KINDS = (fr.Tether, "explicit"), (fr.Tether, "implicit"), (fr.LinkChain, "implicit")
_STEP, _ROUNDS = 1e-4, 5


class Costs(NamedTuple):
    """By size: wall seconds for each step on one core and on two, and MB of arrays."""

    one_core: np.ndarray
    two_cores: np.ndarray
    memory: np.ndarray


def _start(kind: type, method: str, segments: int) -> tuple[fr.Simulation, float]:
    """A swinging line of 1 m segments, and its MB."""
    model, cable = fr.Model(), fr.Cable(4e6, 0.2, axial_damping=2e3)
    tip = fr.PointMass(100, (0.6 * segments, 0, -0.8 * segments))
    model.add(kind(cable, (0, 0, 0), tip, segments=segments))
    fr.Simulation(model, method=method, step=_STEP)
    tracemalloc.start()
    run = fr.Simulation(model, method=method, step=_STEP)
    memory = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    return run, memory


def _costs(kind: type, method: str) -> Costs:
    """The sizes take turns, so that a busy spell of the machine falls on all of them."""
    seconds, memory = np.full((2, len(SIZES)), np.inf), np.zeros(len(SIZES))
    for cores in 1, 2:
        runs, memory[:] = zip(*(_start(kind, method, size) for size in SIZES), strict=True)
        with patch.dict(os.environ, OMP_NUM_THREADS=str(cores)):
            for _ in range(_ROUNDS):
                for k, run in enumerate(runs):
                    count = 160 if method == "explicit" else 10
                    count *= max(1, 20_000 // SIZES[k])
                    began = time.perf_counter()
                    run.advance(count * _STEP)
                    spent = (time.perf_counter() - began) / count
                    seconds[cores - 1, k] = min(seconds[cores - 1, k], spent)
    return Costs(*seconds, memory)


def _plain_pass(megabytes: float) -> float:
    """Seconds to add one half of an array to the other: how the machine itself scales."""
    first, second = np.ones((2, int(megabytes * 1e6 / 16)))
    return min(timeit.repeat(lambda: np.add(first, second, out=first), number=1, repeat=30))


def show_scaling() -> dict[str, Costs]:
    """Ten times the segments should cost at most twelve times the time and memory."""
    print(f"| | | {' | '.join(f'{n:,}' for n in SIZES)} | most growth |\n{'|---' * 7}|")
    found = {}
    for kind, method in _KINDS:
        costs = found[label := f"{kind.__name__}, {method}"] = _costs(kind, method)
        for unit, values in (
            ("µs, one core", 1e6 * costs.one_core),
            ("µs, two cores", 1e6 * costs.two_cores),
            ("MB", costs.memory),
        ):
            _show(label, unit, values)
    passes = [1e6 * _plain_pass(size) for size in found["Tether, implicit"].memory]
    _show("a NumPy sum over as many MB as the implicit Tether", "µs, one core", np.array(passes))
    return found


def _show(label: str, unit: str, values: np.ndarray) -> None:
    cells, growth = (f"{x:,.1f}" for x in values), max(values[1:] / values[:-1])
    print(f"| {label} | {unit} | {' | '.join(cells)} | {growth:.1f}× |", flush=True)


if __name__ == "__main__":
    show_scaling()
