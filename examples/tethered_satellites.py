"""Two satellites swing on 2 km of tether for two orbits, then let go of it and part."""

import warnings
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import femrigid as fr

MU, RADIUS, LENGTH = 3.986004418e14, 7000e3, 2000
RATE = np.sqrt(MU / RADIUS**3)
PERIOD = 2 * np.pi / RATE


def satellite(mass, height, name):
    """`height` m along a line that leans 20° from the vertical, and turns with the orbit."""
    lean = np.radians(20)
    position = (RADIUS + height * np.cos(lean), height * np.sin(lean), 0)
    return fr.PointMass(mass, position, np.cross((0, 0, RATE), position), name=name)


lower, upper = satellite(300, -0.25 * LENGTH, "lower"), satellite(100, 0.75 * LENGTH, "upper")
dyneema = fr.Cable.from_material(0.5e-3, youngs_modulus=100e9, density=970, axial_damping=2e4)

tied = fr.Model(gravity=fr.CentralGravity(MU))
tether = tied.add(fr.Tether(dyneema, lower, upper, name="tether"))
before = fr.simulate(tied, 2 * PERIOD, save_every=10)

# To let go, carry on from the last frame with a model that lacks the tether.
apart = fr.Model(gravity=tied.gravity)
apart.add(lower)
apart.add(upper)
warnings.filterwarnings("ignore", "The starting state holds 'tether'")
after = fr.simulate(apart, 1.5 * PERIOD, save_every=10, start=before.at(2 * PERIOD))

tension = before[tether].tension[:, 10]
print(f"tension  {tension[5:].min():.2f} to {tension.max():.2f} N")

figure = Figure(figsize=(8, 6), layout="constrained")
top, bottom = figure.subplots(2, sharex=True)
orbits = np.append(before.time, after.time) / PERIOD
for body in upper, lower:
    places = np.concatenate([before[body].position, after[body].position])
    heights = (np.linalg.norm(places, axis=1) - RADIUS) / 1e3
    free = heights[len(before.time) :]
    print(f"{body.name}    {free.min():+.2f} to {free.max():+.2f} km from the old orbit, once free")
    top.plot(orbits, heights, label=body.name)
top.axvline(2, color="grey", linestyle=":", label="they let go")
top.set_ylabel("height over the first orbit (km)")
top.legend()
bottom.plot(before.time / PERIOD, tension, color="black")
bottom.set(xlabel="orbits", ylabel="tension (N)")

Path("output").mkdir(exist_ok=True)
figure.savefig("output/tethered_satellites.png")
print("Wrote tethered_satellites.png into output.")
