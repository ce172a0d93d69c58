"""A weight swings on an elastic Tether and on a rigid LinkChain. One word tells them apart."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import femrigid as fr

CASES = {
    "LinkChain": (fr.LinkChain, 1e7),
    "Tether, wire": (fr.Tether, 1e7),
    "Tether, nylon": (fr.Tether, 2e4),
}

figure = Figure(figsize=(10, 4), layout="constrained")
paths, forces = figure.subplots(1, 2)
print(f"{'':14} {'first period':>12} {'lowest point':>13} {'peak tension':>13} {'steps':>6}")
for (label, (kind, ea)), dashes in zip(CASES.items(), ("-", "--", "-"), strict=True):
    model = fr.Model()
    cable = fr.Cable(ea, mass_per_length=0.2, axial_damping=1e-3 * ea)
    weight = fr.PointMass(50, position=(8, 0, -6))
    line = model.add(kind(cable, (0, 0, 0), weight, segments=40))

    period = 1 / fr.modes(model, count=1).frequencies[0]
    result = fr.simulate(model, duration=3.3, save_every=0.005)

    x, _, z = result[weight].position.T
    peak, steps = result[line].peak_tension.max(), result.stats.steps
    print(f"{label:14} {period:10.3f} s {z.min():11.3f} m {peak:11.0f} N {steps:6}")
    paths.plot(x, z, dashes, label=label)
    forces.plot(result.time, np.linalg.norm(result[line].start_force, axis=1), dashes)

paths.set(title="Path of the weight", xlabel="x (m)", ylabel="z (m)")
paths.set_aspect("equal", adjustable="datalim")
paths.legend()
forces.set(title="Force on the anchor", xlabel="time (s)", ylabel="force (N)")
Path("output").mkdir(exist_ok=True)
figure.savefig("output/two_kinds_of_line.png")
print("Wrote two_kinds_of_line.png into output.")
