"""A semi-submersible, from its mesh file to its motions in a storm. It needs the extra `hydro`."""

import matplotlib.pyplot as plt
import numpy as np
from scipy.spatial.transform import Rotation

import femrigid as fr

DEPTH, HEADING, SETTLED = 150, np.radians(20), 200  # m, rad, s

mesh = fr.load_mesh(fr.sample_path("platform.msh"))
omega = np.arange(0.2, 1.55, 0.1)
data = fr.solve_hydro(
    mesh, 2 * np.pi / omega, headings=[HEADING], depth=DEPTH, output="output/platform.nc"
)

model = fr.Model()
water = model.add(fr.Water(waves=fr.Jonswap(hs=9, tp=13, heading=HEADING, ramp=40)))
model.add(fr.Floor(-DEPTH))
model.add(fr.Wind(30 * np.array([np.cos(HEADING), np.sin(HEADING), 0]), shear=0.11))

# The chains' pull takes the place of 300 t of ballast.
mass = water.density * data.volume - 300e3
gyration = np.array([20, 20, 24])
hull = fr.RigidBody(mass, mass * gyration**2, center_of_mass=(0, 0, -4), mesh=mesh, name="hull")
model.add(fr.PotentialFlow(hull, data))
model.add(fr.WindDrag(hull.point("deck"), drag_area=600))

# Potential flow has no drag. Members add that of the columns and the pontoons.
corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
chain = fr.Cable(1.2e9, 290, axial_damping=2e7, diameter=0.216, normal_drag=1.3, axial_drag=0.2)
lines = []
for corner, before in zip(corners, np.roll(corners, 1, axis=0), strict=True):
    foot, top = (*20 * corner, -13), (*20 * corner, 10)
    model.add(fr.Member(hull, foot, top, 10, normal_drag=1.5, drag_only=True))
    model.add(fr.Member(hull, (*20 * before, -13), foot, 8, normal_drag=2, drag_only=True))
    anchor, fairlead = (*470 * corner, -DEPTH), hull.point((*25 * corner, -10))
    lines.append(model.add(fr.Tether(chain, anchor, fairlead, length=676)))

modes = fr.modes(model, count=30)
rest = modes.equilibrium  # in the wind, without the waves
result = fr.simulate(model, duration=1200, save_every=0.5, start=rest)

names, units = ("surge", "sway", "heave", "roll", "pitch", "yaw"), ["m"] * 3 + ["deg"] * 3
turns = Rotation.from_matrix(fr.spatial.rotation_matrix(result[hull].orientation))
motions = np.hstack([result[hull].position, turns.as_euler("xyz", degrees=True)])
late = motions[result.time >= SETTLED]
# The chains have modes too. The hull's own are those that move it most.
shapes = abs(np.hstack([modes[hull].position, modes[hull].turn]))
periods = 1 / modes.frequencies[shapes.argmax(axis=0)]

print(f"displacement {data.volume:.0f} m³\n")
print("            period, s     mean  deviation  extreme")
for name, unit, period, x in zip(names, units, periods, late.T, strict=True):
    label = f"{name}, {unit}"
    print(f"{label:12}{period:9.1f}{x.mean():9.2f}{x.std():11.2f}{x[abs(x).argmax()]:9.2f}")
print()
for line in lines:
    still, peak = rest[line].tension.max(), result[line].peak_tension.max()
    print(f"{line.name:12}{still / 1e6:.2f} MN at rest, {peak / 1e6:.2f} MN at most")

curves = {"waves, m": water.elevation(0, 0, result.time)}
curves |= {f"{names[k]}, {units[k]}": motions[:, k] for k in (0, 2, 4)}
curves["windward chain, MN"] = np.linalg.norm(result[lines[0]].end_force, axis=1) / 1e6
figure, charts = plt.subplots(len(curves), sharex=True, figsize=(10, 8), layout="constrained")
for chart, (label, values) in zip(charts, curves.items(), strict=True):
    chart.plot(result.time, values, linewidth=0.8)
    chart.set_ylabel(label)
charts[-1].set_xlabel("time, s")
figure.savefig("output/moored_platform_motions.png")
result.plot("output/moored_platform.png")
print("\nWrote platform.nc, moored_platform.png and moored_platform_motions.png into output.")
