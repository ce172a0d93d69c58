"""A twisted cable is given slack, and throws a loop."""

import numpy as np
import sympy as sp

import femrigid as fr

GAP, TURNS = 9.5, 3

cable = fr.Cable(1e6, 1, diameter=0.05, ei=2, gj=1.5, axial_damping=1e3, bending_damping=1)
x = np.linspace(0, GAP, 100)
path = np.column_stack([x, 1.4 * np.sin(np.pi * x / GAP) ** 2, 0 * x])
end = fr.DrivenPoint((sp.Max(6, GAP - 0.02 * fr.t), 0, 0))
clamps = [fr.Clamp(at, direction=(1, 0, 0)) for at in ((0, 0, 0), end)]

model = fr.Model(gravity=(0, 0, 0))
rod = fr.Rod(cable, *clamps, length=10, segments=60, path=path, twist=2 * np.pi * TURNS)
touch = model.add(fr.Contact(rod, rod))  # or it would pass through itself

result = fr.simulate(model, duration=220, save_every=2, start=fr.equilibrium(model))

first = np.argmax(result[touch].overlap > 0)
torque, curvature = result[rod].torque.mean(axis=1), result[rod].curvature.max(axis=1)
print(f"the loop closes with the ends {result[end].position[first, 0]:.2f} m apart")
print(f"the torque falls from {torque[0]:.2f} to {torque[-1]:.2f} N m")
print(f"the tightest radius falls from {1 / curvature[0]:.2f} to {1 / curvature[-1]:.2f} m")

result.plot("output/hockling.png", color="curvature")
result.to_html("output/hockling.html", color="torque")
print("Wrote hockling.png and hockling.html into output.")
