"""A rod beside Exudyn, and the cost of a rod against its size: python -m benchmarks.rods."""

import tracemalloc
from functools import partial

import numpy as np

import femrigid as fr
from benchmarks.measure import Row, in_turns, show, timed

TIMES = np.linspace(0.25, 2, 8)
# The body's centre, from another staggered rod, extrapolated in its segments. 32 of Exudyn's
# elements come within 1.4 mm of it.
REFERENCE = np.array(
    [
        (1.9820, 0.2951, -0.3228),
        (1.6538, 0.2336, -1.0958),
        (0.9163, 0.0946, -1.6453),
        (0.4753, -0.0015, -1.6925),
        (0.8684, 0.0286, -1.6553),
        (1.6103, 0.1440, -1.1609),
        (1.9920, 0.2545, -0.3831),
        (1.9877, 0.3292, -0.0048),
    ]
)


def dropped_arm() -> fr.Model:
    model, cable = fr.Model(gravity=(0, 0, -9.81)), fr.Cable(1e6, 0.5, diameter=0.02, ei=20, gj=15)
    body = fr.RigidBody(1, (0.01,) * 3, position=(2, 0.3, 0), name="body")
    model.add(fr.Rod(cable, fr.Clamp((0, 0, 0)), fr.Clamp(body.point((0, -0.3, 0))), name="rod"))
    return model


def _error(centres: np.ndarray) -> float:
    return float(np.linalg.norm(centres - REFERENCE, axis=1).max())


def rows() -> list[Row]:
    from benchmarks import peer_exudyn_rod

    ours = partial(timed, partial(fr.simulate, dropped_arm(), 2, save_every=0.25), 1)
    (seconds, result), (peer, centres) = in_turns(ours, lambda: peer_exudyn_rod.track(12, 0.01), 9)
    errors = _error(result["body"].position[1:]), _error(centres)
    return [Row("dropped arm, 2 s", "Exudyn, 12 beams, 10 ms", seconds, peer, *errors, 0.01, 3)]


def show_scaling() -> None:
    """A swinging hose of 1 m segments, clamped at its top."""
    print("| segments | set-up, ms | µs for each step | MB |\n|---|---|---|---|")
    for size in 100, 1000, 10_000:
        model, cable = fr.Model(), fr.Cable(4e6, 1, axial_damping=2e3, ei=100, gj=80)
        tip = fr.PointMass(100, (0.6 * size, 0, -0.8 * size))
        model.add(fr.Rod(cable, fr.Clamp((0, 0, 0)), tip, segments=size))
        setup, run = timed(lambda model=model: fr.Simulation(model, step=1e-4))
        steps = 100_000 // size
        seconds, _ = timed(lambda run=run, steps=steps: run.advance(steps * 1e-4))
        tracemalloc.start()
        run = fr.Simulation(model, step=1e-4)
        memory = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        print(f"| {size:,} | {1e3 * setup:.1f} | {1e6 * seconds / steps:,.0f} | {memory:.1f} |")


if __name__ == "__main__":
    show(rows())
    print()
    show_scaling()
