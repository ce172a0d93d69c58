"""A rope's EA and damping, from a noisy record of a weight that bobs on it."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import femrigid as fr

TRUE, NOISE = {"ea": 1.2e5, "ba": 450}, 1e-3  # N, N·s; m
RUN = {"duration": 2, "save_every": 0.01}


def build(ea, ba):
    """The weight is let go where the rope is just taut."""
    model, load = fr.Model(), fr.PointMass(100, (0, 0, -20), name="load")
    model.add(fr.Tether(fr.Cable(ea, 0.1, axial_damping=ba), (0, 0, 0), load, segments=10))
    return model


def height(run):
    return run["load"].position[:, 2]


# In place of a measurement.
true = fr.simulate(build(**TRUE), **RUN)
record = height(true) + np.random.default_rng(1).normal(0, NOISE, len(true.time))

guess = {"ea": 1e5, "ba": 1000}
best = fr.fit(build, guess, height, record, **RUN)
for name, value in best.parameters.items():
    print(f"{name}  {value:8.0f} ± {best.errors[name]:.2g}; truly {TRUE[name]:g}")
print(f"residuals {1e3 * best.residuals.std():.2f} mm, for noise of {1e3 * NOISE:g} mm")

figure = Figure(figsize=(8, 5), layout="constrained")
top, bottom = figure.subplots(2, sharex=True, height_ratios=(3, 1))
top.plot(true.time, record, ".", color="black", markersize=3, label="record")
top.plot(true.time, height(fr.simulate(build(**guess), **RUN)), ":", label="first guess")
top.plot(true.time, record + best.residuals, label="fit")
top.set_ylabel("height (m)")
figure.legend(loc="outside upper center", ncols=3)
bottom.plot(true.time, 1e3 * best.residuals, ".", color="black", markersize=3)
bottom.set(xlabel="time (s)", ylabel="residual (mm)")

Path("output").mkdir(exist_ok=True)
figure.savefig("output/fit_rope.png")
print("Wrote fit_rope.png into output.")
