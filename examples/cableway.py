"""A cableway: a winch hauls a carriage up a track rope, which a counterweight keeps taut."""

import numpy as np
import sympy as sp

import femrigid as fr

SPAN, RISE, TRIP = 60.0, 12.0, 40.0  # m, m, s
OVER, UNDER = (0, 1, 0), (0, -1, 0)  # for rope that runs toward +x

model = fr.Model()
carriage = fr.PointMass(400, (8, 0, 0.8), name="carriage")
bucket = fr.RigidBody.from_mesh(
    fr.Mesh.box((1.6, 1.2, 1.2)), mass=800, position=(8, 0, -3), name="bucket"
)
hanger = fr.Cable(ea=1e7, mass_per_length=1, axial_damping=5e4)
model.add(fr.Tether(hanger, carriage, bucket.point((0, 0, 0.6)), segments=2, name="hanger"))

# The track rope passes under the carriage's wheel, and over the upper tower to the counterweight.
weight = fr.PointMass(6000, (SPAN + 1, 0, RISE - 9), radius=0.8, name="counterweight")
wheel = fr.Sheave(carriage, radius=0.3, axis=UNDER, inertia=2, name="wheel")
tower = fr.Sheave((SPAN, 0, RISE - 1), radius=1, axis=OVER, inertia=150, name="tower")
locked_coil = fr.Cable(ea=6e7, mass_per_length=3.5, diameter=0.025, axial_damping=3e5)
track = fr.Tether(
    locked_coil, (0, 0, 0), weight, sheaves=[wheel, tower], segments=(15, 15, 3), name="track"
)
model.add(track)

# The haul rope comes up from a winch at the foot of that tower.
speed = -2 * 42 / TRIP * sp.sin(sp.pi * sp.Min(fr.t / TRIP, 1)) ** 2
winch = fr.Winch((SPAN - 1.5, 0, 0), capacity=80, speed=speed, name="winch")
lead = fr.Sheave((SPAN - 2, 0, RISE + 1), radius=0.5, axis=UNDER, inertia=8, name="lead")
wire = fr.Cable(ea=6e6, mass_per_length=0.4, diameter=0.01, axial_damping=3e4)
model.add(fr.Tether(wire, winch, carriage, sheaves=[lead], segments=(3, 15), name="haul"))

rest = fr.equilibrium(model)
result = fr.simulate(model, duration=TRIP + 5, save_every=0.1, start=rest)

x, _, z = result[carriage].position.T
print(f"carriage       from x = {x[0]:.1f} m to {x[-1]:.1f} m")
print(f"sag under it   {(RISE * x / SPAN - z).max():.2f} m at most")
print(f"counterweight  travels {np.ptp(result[weight].position[:, 2]):.2f} m")
print(f"track rope     {result[track].peak_tension.max() / 1e3:.1f} kN at most")
print(f"winch          {result[winch].tension.max() / 1e3:.1f} kN at most")
print(f"tower          {np.linalg.norm(result[tower].force, axis=1).max() / 1e3:.0f} kN at most")

result.plot("output/cableway.png")
result.animate("output/cableway.gif")
print("Wrote cableway.png and cableway.gif into output.")
