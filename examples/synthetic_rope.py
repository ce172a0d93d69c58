"""A synthetic rope, which stiffens as it stretches, catches a falling load."""

from pathlib import Path

import sympy as sp
from matplotlib.figure import Figure

import femrigid as fr


@fr.element
def Rope(a, b, *, length, ea, hardening):
    strain = sp.Max((b.position - a.position).norm() / length - 1, 0)  # it never pushes
    return fr.Law(energy=ea * length * (strain**2 / 2 + hardening * strain**4 / 4))


model = fr.Model()
load = fr.PointMass(80, position=(0, 0, -6))
rope = model.add(Rope((0, 0, 0), load, length=10, ea=2e4, hardening=40))
result = fr.simulate(model, duration=3, save_every=0.002)
stretch, force = -result[load].position[:, 2] - 10, result[rope].force[:, 2]
print(f"longest stretch {stretch.max():.2f} m")
print(f"peak force      {force.max():.0f} N")

figure = Figure(figsize=(8, 4), layout="constrained")
history, law = figure.subplots(1, 2, sharey=True)
history.plot(result.time, force / 1e3)
history.set(xlabel="time (s)", ylabel="force (kN)")
law.plot(stretch, force / 1e3)
law.set(xlabel="stretch (m)")

Path("output").mkdir(exist_ok=True)
figure.savefig("output/synthetic_rope.png")
print("Wrote synthetic_rope.png into output.")
