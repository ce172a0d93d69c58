"""A current in 2 km of tether brings a satellite down from 300 km, sooner than air alone does."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import femrigid as fr

EARTH, DAY = fr.CentralGravity.earth(), 86400
START, END, LENGTH, TILT = 300e3, 200e3, 2000, np.radians(28.5)
# Round figures for a moderately active Sun, in m and kg/m³.
DENSITY = fr.Table((150e3, 200e3, 250e3, 300e3, 400e3), (2e-9, 2.8e-10, 7e-11, 2.4e-11, 3.7e-12))


def altitude(position):
    return np.linalg.norm(position, axis=-1) - EARTH.radius


def descent(amperes):
    """Without a current, it has no tether either."""
    radius = EARTH.radius + START
    spin = np.sqrt(EARTH.mu / radius**3) * np.array([0, -np.sin(TILT), np.cos(TILT)])
    top, bottom = np.outer((radius, radius - LENGTH), (1, 0, 0))
    model = fr.Model(gravity=EARTH)
    model.add(fr.Atmosphere(DENSITY))
    craft = model.add(fr.PointMass(500, top, np.cross(spin, top), drag_area=4, name="craft"))
    if amperes:
        wire = fr.Cable(3e4, 1e-3, axial_damping=5e4, diameter=0.7e-3, normal_drag=2.2)
        tip = fr.PointMass(40, bottom, np.cross(spin, bottom), drag_area=0.2, name="tip")
        # A bare wire collects its current along its length.
        collected = fr.Table((0, 1), (0.5, 1), smooth=False)
        line = fr.Tether(wire, tip, craft, segments=8)
        model.add(fr.MagneticDipole())
        model.add(fr.ElectricCurrent(line, amperes, profile=collected, name="current"))
    return fr.simulate(
        model, 100 * DAY, save_every=600, until=lambda x: altitude(x[craft].position) - END
    )


braked, free = descent(0.5), descent(0)
figure = Figure(figsize=(8, 6), layout="constrained")
top, bottom = figure.subplots(2)
for label, result in ("with the tether", braked), ("without", free):
    print(f"{label:16} {result.time[-1] / DAY:5.1f} days to {END / 1e3:.0f} km")
    top.plot(
        result.time / DAY, altitude(result["craft"].position) / 1e3, label=label, linewidth=0.7
    )
top.set(xlabel="days", ylabel="altitude (km)")
top.legend()

up, chord = braked["craft"].position, braked["craft"].position - braked["tip"].position
lean = np.degrees(np.arctan2(np.linalg.norm(np.cross(up, chord), axis=1), np.vecdot(up, chord)))
print(f"mean emf {braked['current'].emf.mean():.0f} V, greatest lean {lean.max():.0f}°")
bottom.plot(braked.time / DAY, lean, color="black", linewidth=0.7)
bottom.set(xlabel="days", ylabel="lean of the tether (°)")

Path("output").mkdir(exist_ok=True)
figure.savefig("output/deorbit_tether.png")
print("Wrote deorbit_tether.png into output.")
