"""Draw error against CPU time, and cost against size: python -m benchmarks.charts."""

import tracemalloc
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

import femrigid as fr
from benchmarks import tethers
from benchmarks.measure import timed

_SIZES = 100, 1000, 10_000, 100_000
_TOLERANCES = 1e-3, 1e-4, 1e-5, 1e-6, 1e-7


def _accuracy(left: Any, right: Any) -> None:
    def curve(axes: Any, label: str, points: list[tuple[float, float]], colour: str) -> None:
        axes.loglog(*np.transpose(points), "o-", label=label, color=colour)

    curve(left, "femrigid", [tethers.box(20, tolerance=x) for x in _TOLERANCES], "C0")
    steps = 2.5e-3, 1.25e-3, 5e-4, 2e-4
    curve(left, "Exudyn", [tethers.box_in_exudyn(20, step) for step in steps], "C3")
    curve(right, "femrigid", [tethers.chain(100, tolerance=x) for x in _TOLERANCES], "C0")
    steps = 1 / 1300, 1 / 2600, 1 / 5200, 1 / 10_400
    curve(right, "MuJoCo", [tethers.chain_in_mujoco(100, step) for step in steps], "C3")
    for axes, title in (left, "Tethered box, 20 segments"), (right, "Link chain, 100 links"):
        axes.axhline(0.01, color="0.5", linestyle=":", label="1 cm")
        axes.set(title=title, xlabel="CPU time (s)", ylabel="error (m)")


def step_cost(kind: type, method: str, segments: int) -> tuple[float, float]:
    """CPU seconds for each step, and MB of arrays, for a swinging line of 1 m segments."""
    model, cable = fr.Model(), fr.Cable(4e6, 0.2, axial_damping=2e3)
    tip = fr.PointMass(100, (0.6 * segments, 0, -0.8 * segments))
    model.add(kind(cable, (0, 0, 0), tip, segments=segments))
    step, count = 1e-4, max(10, 200_000 // segments) * (16 if method == "explicit" else 1)
    fr.Simulation(model, method=method, step=step)
    tracemalloc.start()
    run = fr.Simulation(model, method=method, step=step)
    memory = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    return timed(lambda: run.advance(count * step))[0] / count, memory


def _scaling(axes: Any) -> None:
    print(f"| µs for each step; MB | {' | '.join(f'{n:,}' for n in _SIZES)} |\n{'|---' * 5}|")
    for kind, method in (
        (fr.Tether, "explicit"),
        (fr.Tether, "implicit"),
        (fr.LinkChain, "implicit"),
    ):
        costs, label = [step_cost(kind, method, n) for n in _SIZES], f"{kind.__name__}, {method}"
        axes.loglog(_SIZES, [seconds for seconds, _ in costs], "o-", label=label)
        print(f"| {label} | {' | '.join(f'{1e6 * s:,.1f}; {mb:.3g}' for s, mb in costs)} |")
    axes.set(title="Cost against size", xlabel="segments", ylabel="CPU time for each step (s)")


def draw(path: Path = Path("output/performance.png")) -> None:
    figure = Figure(figsize=(13, 4), layout="constrained")
    panels = figure.subplots(1, 3)
    _accuracy(*panels[:2])
    _scaling(panels[2])
    for axes in panels:
        axes.grid(alpha=0.3)
        axes.legend()
    path.parent.mkdir(exist_ok=True)
    figure.savefig(path, dpi=100)
    print(f"\nwrote {path}")


if __name__ == "__main__":
    draw()
