"""A buoy floats on its own mesh, moored by three chains in an irregular sea and a current."""

import numpy as np
from scipy.spatial import ConvexHull

import femrigid as fr

DEPTH = 20

# A can of 3 m with a conical bottom. It is convex, so tetrahedra from its middle fill it.
angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
rings = [(0.4, -1.2), (1.5, -0.4), (1.5, 0.8)]  # radius, height
points = np.array([(r * np.cos(a), r * np.sin(a), z) for r, z in rings for a in angles])
faces = ConvexHull(points).simplices
mesh = fr.Mesh([*points, (0, 0, 0)], np.insert(faces, 0, len(points), axis=1))

model = fr.Model()
sea = fr.Jonswap(hs=2, tp=7, seed=1, ramp=7)
water = model.add(fr.Water(depth=DEPTH, current=(0.5, 0, 0), waves=sea))
model.add(fr.Floor(-DEPTH))

buoy = fr.RigidBody.from_mesh(
    mesh,
    mass=4000,
    center_of_mass=(0, 0, -0.4),  # ballast
    drag_area=(5, 5, 8),
    added_mass_coefficient=(0.6, 0.6, 1),
    angular_drag=10,
    name="buoy",
)
chain = fr.Cable(5e7, 12, axial_damping=1e5, diameter=0.044, normal_drag=1.4, axial_drag=0.2)
lines = []
for heading in np.radians([180, 60, -60]):
    outward = np.array([np.cos(heading), np.sin(heading), 0])
    anchor, fairlead = 36 * outward - (0, 0, DEPTH), buoy.point(1.5 * outward - (0, 0, 0.4))
    lines.append(model.add(fr.Tether(chain, anchor, fairlead, length=46)))

rest = fr.equilibrium(model)
result = fr.simulate(model, duration=60, save_every=0.1, start=rest)

x, y, z = result[buoy].position.T
tilt = np.arccos(fr.spatial.rotation_matrix(result[buoy].orientation)[:, 2, 2])
print(f"draft at rest     {1.2 - rest[buoy].position[2]:.2f} m")
print(f"waves at the buoy {np.ptp(water.elevation(x, y, result.time)):.2f} m, trough to crest")
print(f"heave             {np.ptp(z):.2f} m")
print(f"greatest tilt     {np.degrees(tilt.max()):.1f} degrees")
for line in lines:
    still, peak = rest[line].tension.max(), result[line].peak_tension.max()
    print(f"{line.name:17} {still / 1e3:.1f} kN at rest, {peak / 1e3:.1f} kN at most")

result.plot("output/moored_buoy.png")
result.animate("output/moored_buoy.gif")
print("Wrote moored_buoy.png and moored_buoy.gif into output.")
