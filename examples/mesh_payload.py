"""A payload gets its mass and inertia from a mesh file, and is dropped on 20 m of slack rope."""

import numpy as np

import femrigid as fr

mesh = fr.load_mesh(fr.sample_path("payload.msh"))
rope = fr.Cable(ea=1e5, mass_per_length=0.05, axial_damping=400, diameter=0.008)

model = fr.Model()
payload = fr.RigidBody.from_mesh(mesh, density=2700, position=(12, 0, -15), name="payload")
tether = model.add(fr.Tether(rope, (0, 0, 0), payload.point("lug"), length=20, name="tether"))

result = fr.simulate(model, duration=8, save_every=0.01)

spin = np.linalg.norm(result[payload].angular_velocity, axis=1)
print(f"mass               {payload.mass:.2f} kg")
print(f"principal moments  {np.linalg.eigvalsh(payload.inertia).round(3)} kg m^2")
print(f"snap load          {result[tether].peak_tension.max():.0f} N")
print(f"fastest spin       {spin.max():.1f} rad/s")

result.plot("output/mesh_payload.png")
result.animate("output/mesh_payload.gif")
print("Wrote mesh_payload.png and mesh_payload.gif into output.")
