"""A tackle beside Exudyn, and its cost against its size: python -m benchmarks.sheaves."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import femrigid as fr
from benchmarks.measure import Row, in_turns, show, timed

EA, BA, RADIUS, SPEED = 5e6, 1e4, 0.2, -1.0
MASS, MOMENT, CENTRE, VELOCITY = 1000.0, 100.0, (0, 0, -11), (1, 0, 0.25)
TIMES = np.linspace(2, 10, 5)
# The block's x and z, from its own equations on a massless rope, under `solve_ivp`.
REFERENCE = np.array(
    [
        (0.98608, -10.45837),
        (-0.68169, -9.98139),
        (-0.41403, -9.49542),
        (1.00254, -8.94812),
        (-0.56941, -8.48483),
    ]
)


def swinging_hoist(segments: int = 4, mass_per_length: float = 0.001) -> fr.Model:
    block = fr.RigidBody(MASS, [MOMENT] * 3, position=CENTRE, velocity=VELOCITY, name="block")
    centres = block.point((-0.4, 0, 1)), (0, 0, 0), block.point((0.4, 0, 1))
    sheaves = [fr.Sheave(at, RADIUS, (0, y, 0)) for at, y in zip(centres, (-1, 1, -1), strict=True)]
    model, cable = fr.Model((0, 0, -9.81)), fr.Cable(EA, mass_per_length, axial_damping=BA)
    winch = fr.Winch((-0.6, 0, 0), capacity=60, speed=SPEED)
    model.add(fr.Tether(cable, winch, (0.6, 0, 0), sheaves=sheaves, segments=segments))
    return model


def _error(centres: np.ndarray) -> float:
    return float(np.linalg.norm(centres[:, ::2] - REFERENCE, axis=1).max())


def rows() -> Iterator[Row]:
    from benchmarks import peer_exudyn_tackle

    ours = partial(timed, partial(fr.simulate, swinging_hoist(), 10, save_every=2), 1)
    (seconds, result), (peer, centres) = in_turns(ours, lambda: peer_exudyn_tackle.track(0.025), 25)
    errors = _error(result["block"].position[1:]), _error(centres)
    for work, target in ("swinging hoist, 10 s", 0.3), ("the same, against its later target", 1):
        yield Row(work, "Exudyn, massless, 25 ms", seconds, peer, *errors, 1e-3, target)


def show_scaling() -> None:
    """The same with a rope of 1 kg/m, from its equilibrium, in fixed steps."""
    print("| segments | set-up, ms | `equilibrium`, ms | µs for each step |\n|---|---|---|---|")
    for size in 100, 1000, 10_000:
        model, steps = swinging_hoist(size, 1.0), 200_000 // size
        model["winch1"].speed = SPEED * fr.t
        statics, rest = timed(partial(fr.equilibrium, model))
        setup, run = timed(partial(fr.Simulation, model, start=rest, step=1e-4, save_every=10))
        step = timed(partial(run.advance, steps * 1e-4))[0] / steps
        print(f"| {size:,} | {1e3 * setup:.0f} | {1e3 * statics:.0f} | {1e6 * step:,.0f} |")


if __name__ == "__main__":
    show(rows())
    print()
    show_scaling()
