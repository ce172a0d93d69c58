"""A payload falls on a slack rope. How hard does the snap load strain its lifting eye?"""

import femrigid as fr

mesh = fr.load_mesh(fr.sample_path("payload.msh"))
rope = fr.Cable(ea=1e6, mass_per_length=0.05, axial_damping=600, diameter=0.008)

model = fr.Model()
payload = fr.RigidBody.from_mesh(mesh, density=2700, position=(0.6, 0, -4.4), name="payload")
tether = model.add(fr.Tether(rope, (0, 0, 0), payload.point("lug"), length=5, name="tether"))

# Stress is found in the frames, so they must be close enough to catch the snap.
result = fr.simulate(model, duration=0.8, save_every=0.001)
stress = fr.stress(result, payload, youngs_modulus=7e10, poisson_ratio=0.33)

# Right under a load at a point, stress does not converge. So read the side of the eye too.
side = stress.probe((0, 0.02, 0.19))[:, 2]
print(f"snap load         {result[tether].peak_tension.max() / 1e3:.1f} kN")
print(f"peak von Mises    {stress.peak.max() / 1e6:.0f} MPa, at t = {stress.peak_time:.3f} s")
print(f"its place         {stress.peak_point.round(3)} m")
print(f"beside the hole   {side.max() / 1e6:.0f} MPa of tension")

stress.plot("output/lug_stress.png")
result.to_html("output/lug_stress.html", start=0.3, end=0.6, color=stress)
stress.at(stress.peak_time).to_paraview("output/lug_stress")
print("Wrote lug_stress.png, lug_stress.html and lug_stress/stress.pvd into output.")
