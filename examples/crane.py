"""A crane slews a quarter turn with a container on a four-leg sling."""

import itertools

import numpy as np
import sympy as sp

import femrigid as fr

REACH, HEIGHT, SLEW_TIME = 12, 16, 12  # m, m, s

model = fr.Model()
jib = fr.RigidBody.from_mesh(
    fr.Mesh.box((REACH, 0.6, 0.6)), mass=4000, position=(REACH / 2, 0, HEIGHT), name="jib"
)
fraction = sp.Min(fr.t / SLEW_TIME, 1)
angle = sp.pi / 2 * (fraction - sp.sin(2 * sp.pi * fraction) / (2 * sp.pi))
slew = model.add(fr.Hinge(fr.WORLD, jib, (0, 0, HEIGHT), (0, 0, 1), angle=angle, name="slew"))

hook = fr.PointMass(150, (REACH, 0, 9), name="hook")
wire = fr.Cable(ea=4e7, mass_per_length=2.5, axial_damping=1e5)
hoist = model.add(fr.Tether(wire, jib.point((REACH / 2, 0, -0.3)), hook, segments=6, name="hoist"))

# Its cargo is stowed off centre, so the container hangs askew and the legs take unequal shares.
container = fr.RigidBody.from_mesh(
    fr.Mesh.box((6, 2.4, 2.6)),
    mass=9000,
    center_of_mass=(0.4, 0.1, -0.4),
    position=(REACH, 0, 3),
    name="container",
)
strop = fr.Cable(ea=1e7, mass_per_length=0.8, axial_damping=3e4)
legs = [
    model.add(fr.Tether(strop, hook, container.point((x, y, 1.3)), segments=3, name=f"leg {k}"))
    for k, (x, y) in enumerate(itertools.product((-3, 3), (-1.2, 1.2)), start=1)
]

rest = fr.equilibrium(model)
result = fr.simulate(model, duration=24, save_every=0.1, start=rest)

tilt = np.arccos(fr.spatial.rotation_matrix(rest[container].orientation)[2, 2])
swing = np.linalg.norm(result[hook].position[result.time > SLEW_TIME, :2] - (0, REACH), axis=1)
print(f"tilt at rest    {np.degrees(tilt):.1f} degrees")
print(f"swing left over {swing.max():.2f} m")
print(f"slewing torque  {abs(result[slew].torque[:, 2]).max() / 1e3:.0f} kN·m at most")
for line in hoist, *legs:
    still, peak = rest[line].tension.max(), result[line].peak_tension.max()
    print(f"{line.name:15} {still / 1e3:.1f} kN at rest, {peak / 1e3:.1f} kN at most")

result.plot("output/crane.png")
result.animate("output/crane.gif")
print("Wrote crane.png and crane.gif into output.")
