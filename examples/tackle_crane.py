"""A crane lifts a mesh load on a four-part tackle, and slews it through a quarter turn."""

import numpy as np
import sympy as sp

import femrigid as fr

REACH, HEIGHT, RADIUS = 5.0, 7.0, 0.25  # m
OVER, UNDER = (0, 1, 0), (0, -1, 0)  # for rope that runs toward +x


def progress(start, duration):
    """From 0 to 1, with no jump in its first two derivatives."""
    fraction = sp.Min(sp.Max((fr.t - start) / duration, 0), 1)
    return fraction - sp.sin(2 * sp.pi * fraction) / (2 * sp.pi)


model = fr.Model()
beam = fr.Mesh.box((REACH + 2, 0.3, 0.3))
jib = fr.RigidBody.from_mesh(beam, mass=900, position=(REACH / 2, 0, HEIGHT), name="jib")
angle = sp.pi / 2 * progress(6, 12)
slew = model.add(fr.Hinge(fr.WORLD, jib, (0, 0, HEIGHT), (0, 0, 1), angle=angle, name="slew"))

block = fr.RigidBody.from_mesh(
    fr.Mesh.box((1.5, 0.15, 0.2)), mass=80, position=(REACH, 0, 2.6), name="block"
)
mesh = fr.load_mesh(fr.sample_path("payload.msh"))
load = fr.RigidBody.from_mesh(mesh, mass=2000, position=(REACH, 0, 1), name="load")
strop = fr.Cable(ea=1e7, mass_per_length=0.8, axial_damping=3e4)
model.add(fr.Tether(strop, block.point((0, 0, -0.1)), load.point("lug"), segments=2, name="strop"))


def on_jib(beyond_reach, below=0.15):
    return jib.point((REACH / 2 + beyond_reach, 0, -below))


# The wire runs out along the jib, down over the head sheave, and twice round the block.
speed = -1.5 * sp.sin(sp.pi * sp.Min(fr.t / 12, 1)) ** 2
winch = fr.Winch(on_jib(-REACH), capacity=40, speed=speed, name="winch")
wheel = {"radius": RADIUS, "inertia": 0.4}
sheaves = [
    fr.Sheave(on_jib(-4 * RADIUS, 0.45), axis=OVER, name="head", **wheel),
    fr.Sheave(block.point((-2 * RADIUS, 0, 0.35)), axis=UNDER, name="inner", **wheel),
    fr.Sheave(on_jib(0, 0.45), axis=OVER, name="crown", **wheel),
    fr.Sheave(block.point((2 * RADIUS, 0, 0.35)), axis=UNDER, name="outer", **wheel),
]
wire = fr.Cable(ea=8e6, mass_per_length=0.6, diameter=0.013, axial_damping=3e4)
hoist = model.add(fr.Tether(wire, winch, on_jib(3 * RADIUS), sheaves=sheaves, name="hoist"))

rest = fr.equilibrium(model)
result = fr.simulate(model, duration=24, save_every=0.1, start=rest)

reeled = rest[winch].length - result[winch].length[-1]
lift = result[load].center_of_mass[-1, 2] - rest[load].center_of_mass[2]
print(f"reeled in       {reeled:.2f} m, for a lift of {lift:.2f} m")
print(f"line pull       {rest[winch].tension / 1e3:.2f} kN, for {2080 * 9.81 / 1e3:.1f} kN of load")
print(f"winch work      {result[winch].work[-1] / 1e3:.1f} kJ")
print(f"slewing torque  {abs(result[slew].torque[:, 2]).max() / 1e3:.1f} kN·m at most")
for sheave in sheaves:
    force, spin = np.linalg.norm(result[sheave].force, axis=1), abs(result[sheave].spin)
    print(f"{sheave.name:15} {force.max() / 1e3:.1f} kN and {spin.max():.1f} rad/s at most")

result.plot("output/tackle_crane.png")
result.animate("output/tackle_crane.gif")
print("Wrote tackle_crane.png and tackle_crane.gif into output.")
