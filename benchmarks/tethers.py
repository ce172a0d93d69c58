"""Tethers and chains in air, beside SciPy, Exudyn and MuJoCo: python -m benchmarks.tethers."""

from functools import partial
from typing import Any

import numpy as np
from scipy.integrate import solve_ivp

import femrigid as fr
from benchmarks import models
from benchmarks.measure import Row, in_turns, show, timed

# The longest steps known, in s, at which each peer keeps 1 cm.
EXUDYN_STEPS = {20: 1.25e-3, 200: 8e-4}
MUJOCO_STEPS = {100: 1 / 1300, 1000: 1 / 13_000}


def falling_tether(**options: Any) -> tuple[float, float]:
    """CPU seconds and the error in m, as for each function below."""
    model = models.falling_tether()
    seconds, result = timed(lambda: fr.simulate(model, 100, save_every=0.5, **options))
    return seconds, models.falling_tether_error(result.time, result["tip"].position)


def falling_tether_in_scipy(**options: Any) -> tuple[float, float]:
    cable, rest = models.falling_tether()["line"].cable, 60.0
    masses = np.append(np.full(49, cable.mass_per_length * rest), 10.0)[:, None]

    def rates(_: float, y: np.ndarray) -> np.ndarray:
        positions, velocities = y.reshape(2, 50, 3)
        chords = positions.copy()
        chords[1:] -= positions[:-1]
        lengths = np.sqrt(np.einsum("ij,ij->i", chords, chords))
        pulls = chords * (cable.ea * np.maximum(1 / rest - 1 / lengths, 0))[:, None]
        forces = -pulls
        forces[:-1] += pulls[1:]
        return np.concatenate([velocities, forces / masses - (0, 0, 9.807)]).ravel()

    start, times = np.zeros((2, 50, 3)), np.arange(201) / 2
    start[0, :, 0] = rest * np.arange(1, 51)
    seconds, found = timed(
        lambda: solve_ivp(rates, (0, 100), start.ravel(), t_eval=times, **options), 1
    )
    return seconds, models.falling_tether_error(times, found.y[147:150].T)


def box(segments: int, **options: Any) -> tuple[float, float]:
    model = models.tethered_box(segments)
    seconds, result = timed(lambda: fr.simulate(model, 5, save_every=0.02, **options))
    return seconds, float(models.tethered_box_errors(result, segments).max())


def box_in_exudyn(segments: int, step: float) -> tuple[float, float]:
    from benchmarks import peer_exudyn

    return min(peer_exudyn.run(segments, step) for _ in range(3 if segments < 100 else 1))


def chain(links: int, **options: Any) -> tuple[float, float]:
    model = models.link_chain(links, 50)
    seconds, result = timed(lambda: fr.simulate(model, 1, save_every=1, **options))
    return seconds, float(np.linalg.norm(result["tip"].position[-1, ::2] - models.CHAIN_TIP))


def chain_in_mujoco(links: int, step: float) -> tuple[float, float]:
    from benchmarks import peer_mujoco

    return min(peer_mujoco.run(links, step) for _ in range(3 if links < 1000 else 1))


def own_spring() -> Row:
    """500 masses on springs, with one fixed step, so that both sides do the same work."""

    @fr.element
    def Spring(a: Any, b: Any, *, stiffness: Any, length: Any) -> fr.Law:
        return fr.Law(energy=stiffness * ((b.position - a.position).norm() - length) ** 2 / 2)

    def run(spring: Any) -> tuple[float, np.ndarray]:
        model, last = fr.Model(), (0, 0, 0)
        for k in range(1, 501):
            mass = fr.PointMass(0.01, (0.1 * k, 0, 0))
            model.add(spring(last, mass, stiffness=1e3, length=0.1))
            last = mass
        seconds, result = timed(lambda: fr.simulate(model, 2, save_every=2, step=2e-3))
        return seconds, result[last].position[-1]

    (seconds, tip), (built_in, built_in_tip) = run(Spring), run(fr.Spring)
    error = float(np.linalg.norm(tip - built_in_tip))
    return Row("a user's spring", "the built-in one", seconds, built_in, error, 0.0, 1e-6, 1 / 1.2)


def _row(work: str, peer: str, sides: tuple[Any, Any], allowed: float, target: float) -> Row:
    ours, theirs = in_turns(*sides, 3)
    return Row(work, peer, ours[0], theirs[0], ours[1], theirs[1], allowed, target)


def rows() -> list[Row]:
    found = []
    # SciPy's default, and the first power of ten that reaches the accuracy.
    for rtol in 1e-3, 1e-4:
        sides: Any = falling_tether, partial(falling_tether_in_scipy, rtol=rtol)
        found.append(_row("falling tether, 100 s", f"RK45, rtol {rtol:g}", sides, 0.5, 150))
    for (segments, step), target in zip(EXUDYN_STEPS.items(), (20, 50), strict=True):
        work, peer = f"tethered box, {segments} segments, 5 s", f"Exudyn, {1e3 * step:g} ms"
        sides = partial(box, segments), partial(box_in_exudyn, segments, step)
        found.append(_row(work, peer, sides, 0.01, target))
    for (links, step), target in zip(MUJOCO_STEPS.items(), (10, 40), strict=True):
        work, peer = f"link chain, {links} links, 1 s", f"MuJoCo, 1/{1 / step:.0f} s"
        sides = partial(chain, links), partial(chain_in_mujoco, links, step)
        found.append(_row(work, peer, sides, 0.01, target))
    return [*found, own_spring()]


if __name__ == "__main__":
    show(rows())
