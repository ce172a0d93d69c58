"""The peak tension in a crane wire, with a load hanging under a ship, over 32 sea states."""

from itertools import product
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import femrigid as fr

HEIGHTS = 1, 2, 3, 4  # significant height, m
PERIODS = 5, 6, 7, 8, 9, 10, 12, 14  # peak period, s
SEAS = [{"hs": hs, "tp": tp} for hs, tp in product(HEIGHTS, PERIODS)]


def peak_tension(sea, duration=600):
    """N, anywhere in 300 m of wire whose top rides the waves."""
    model = fr.Model()
    water = model.add(fr.Water(waves=fr.Jonswap(**sea, ramp=20), current=(0.4, 0, 0)))
    times = np.arange(0, duration + 1, 0.2)
    crane = fr.DrivenPoint((0, 0, fr.Table(times, 10 + water.elevation(0, 0, times))))
    load = fr.PointMass(20e3, (0, 0, -290), volume=6, drag_area=25, added_mass_coefficient=3)
    wire = fr.Cable(4e7, 4.5, axial_damping=2e5, diameter=0.035, axial_drag=0.02)
    line = model.add(fr.Tether(wire, crane, load, segments=12))
    result = fr.simulate(model, duration, start=fr.equilibrium(model))
    return result[line].peak_tension.max()


if __name__ == "__main__":
    # A second run of this script finds its cases in the folder, and only draws.
    peaks = fr.sweep(peak_tension, SEAS, output="output/sea_states")
    for sea, peak in zip(SEAS, peaks, strict=True):
        if isinstance(peak, Exception):
            raise SystemExit(f"{sea} failed: {peak}")
    table = np.reshape(peaks, (len(HEIGHTS), len(PERIODS))) / 1e3

    figure, axes = plt.subplots(figsize=(7, 4.2), layout="constrained")
    colours = plt.cm.YlGnBu(np.linspace(0.4, 0.95, len(HEIGHTS)))
    for hs, row, colour in zip(HEIGHTS, table, colours, strict=True):
        axes.plot(PERIODS, row, "o-", color=colour, label=f"Hs = {hs} m")
    axes.set(xlabel="peak period, s", ylabel="peak tension, kN", ylim=(0, None))
    axes.set_title("20 t on 300 m of wire, ten minutes of each sea", loc="left")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.3)
    axes.legend(frameon=False, reverse=True)
    figure.savefig(Path("output/sea_states.png"), dpi=150)

    print(f"The worst of {len(SEAS)} seas is {SEAS[table.argmax()]}, with {table.max():.0f} kN.")
    print("Wrote sea_states.png into output.")
