"""A power cable hangs from a floating turbine in a lazy wave. Where does it bend most?"""

import numpy as np
import sympy as sp
from matplotlib.figure import Figure

import femrigid as fr

DEPTH, LEAST_RADIUS = 100, 2.2  # m; the second is the maker's limit

section = {"ea": 4e8, "axial_damping": 4e5, "ei": 1.5e4, "gj": 1e4}
bare = fr.Cable(mass_per_length=35, diameter=0.14, **section)
floated = fr.Cable(mass_per_length=60, diameter=0.33, **section)  # with its buoyancy modules
stiffener = fr.Cable(mass_per_length=45, diameter=0.2, **section | {"ei": 1e5})

model = fr.Model()
model.add(fr.Water(current=(0.3, 0, 0), waves=fr.RegularWave(5, 10, ramp=10)))
model.add(fr.Floor(-DEPTH, friction=0.5))

grow, phase = (1 - sp.cos(sp.pi * sp.Min(fr.t, 10) / 10)) / 2, 2 * sp.pi * fr.t / 10
hull = fr.DrivenBody(
    (3 * grow * sp.sin(phase), 0, 2 * grow * sp.cos(phase)),
    angles=(0, 0.05 * grow * sp.sin(phase), 0),
    name="hull",
)
hang_off = fr.Clamp(hull.point((0, 0, -12)), direction=(0.15, 0, -1))
sections = [(stiffener, 4, 8), (bare, 86), (floated, 45), (bare, 95)]
cable = model.add(fr.Rod(sections, hang_off, (160, 0, -DEPTH), segment_length=1.5, name="cable"))

rest = fr.equilibrium(model, friction=False)
result = fr.simulate(model, duration=40, save_every=0.1, start=rest)

distance = np.append(0, np.cumsum(rest[cable].rest_lengths))
greatest = result[cable].curvature.max(axis=0)
moment = np.linalg.norm(result[cable].start_torque, axis=1).max()
print(f"tightest radius     {1 / greatest.max():.1f} m, {distance[greatest.argmax()]:.0f} m along")
print(f"allowed             {LEAST_RADIUS} m")
print(f"least tension       {result[cable].tension.min() / 1e3:.1f} kN")
print(f"moment on the hull  {moment / 1e3:.1f} kN m")

result.plot("output/lazy_wave_cable.png", color="curvature")
figure = Figure(figsize=(8, 3.5), layout="constrained")
axes = figure.subplots()
axes.fill_between(
    distance, result[cable].curvature.min(axis=0), greatest, alpha=0.3, label="in waves"
)
axes.plot(distance, rest[cable].curvature, label="at rest")
axes.set(xlabel="distance from the hang-off, m", ylabel="curvature, 1/m")
axes.legend()
figure.savefig("output/lazy_wave_curvature.png")
print("Wrote lazy_wave_cable.png and lazy_wave_curvature.png into output.")
