"""A crane with a flexible boom takes up a load, and slews it through a quarter turn."""

import numpy as np

import femrigid as fr

# An aluminium boom of 10 m, along its own x, raised by 35 degrees about its heel.
mesh = fr.Mesh.box((10, 0.2, 0.24), divisions=(40, 2, 2))
tilt = fr.spatial.exponential_map((0, -np.radians(35), 0))
along, heel = fr.spatial.rotation_matrix(tilt)[:, 0], np.array([0.4, 0, 2])
boom = fr.FlexibleBody(
    mesh, 2700, 7e10, 0.33, position=heel + 5 * along, orientation=tilt, name="boom"
)
slew = fr.Table([0, 4, 5, 15, 16], np.radians([0, 0, 0, 90, 90]))
mast = fr.DrivenBody((0, 0, 3.5), angles=(0, 0, slew), mesh=fr.Mesh.box((0.6, 0.6, 7)), name="mast")

model = fr.Model()
model.add(fr.Hinge(mast, boom.interface("-x"), heel, (0, 1, 0), name="heel"))
# The pendant holds the boom by its upper face, 3 m short of the head.
model.add(fr.Spring(mast.point((0, 0, 3.5)), boom.point((2, 0, 0.12)), 2e7, name="pendant"))

head = heel + 10 * along
crate = fr.RigidBody.from_mesh(
    fr.Mesh.box((1, 1, 0.8)), mass=2000, position=(head[0], 0, 0.4), name="crate"
)
speed = fr.Table([0, 0.5, 1.5, 2.5, 3.5, 4.5], [0, -0.1, -0.1, -0.5, -0.5, 0], smooth=False)
winch = fr.Winch(boom.point("+x"), capacity=9, speed=speed, name="winch")
wire = fr.Cable(ea=8e6, mass_per_length=0.6, axial_damping=3e4, diameter=0.012)
hoist = model.add(
    fr.Tether(wire, winch, crate.point((0, 0, 0.4)), length=head[2] - 0.8, segments=8, name="hoist")
)
model.add(fr.Floor(0, friction=0.5))

result = fr.simulate(model, 18, save_every=0.02, start=fr.equilibrium(model))
stress = fr.stress(result, boom)

sag = head[2] - result[boom.interface("+x")].position[:, 2].min()
print(f"peak hoist load   {result[hoist].peak_tension.max() / 1e3:.1f} kN")
print(f"the head sinks    {1e3 * sag:.0f} mm at most")
print(f"peak von Mises    {stress.peak.max() / 1e6:.1f} MPa, at t = {stress.peak_time:.2f} s")
print(f"its place         {stress.peak_point.round(2)} m, in the boom's axes")

result.plot("output/flexible_crane.png")
result.animate("output/flexible_crane.gif", speed=4)
result.to_html("output/flexible_crane.html")
print("Wrote flexible_crane.png, .gif and .html into output.")
