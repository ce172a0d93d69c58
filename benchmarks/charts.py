"""Draw error against CPU time, and cost against size: python -m benchmarks.charts."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from benchmarks import scaling, tethers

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


def _scaling(axes: Any) -> None:
    for label, costs in scaling.show_scaling().items():
        (line,) = axes.loglog(scaling.SIZES, costs.two_cores, "o-", label=label)
        axes.loglog(scaling.SIZES, costs.one_core, ":", color=line.get_color())
    axes.plot([], ":", color="0.3", label="on one core")
    axes.set(title="Cost against size", xlabel="segments", ylabel="wall time for each step (s)")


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
