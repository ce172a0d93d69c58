"""A ship gets under way and turns, towing a vehicle on 80 m of wire through a sheared current."""

import numpy as np

import femrigid as fr

# The ship takes 20 s to reach 2 m/s, and from 50 s on makes a half turn of 60 m radius.
times = np.arange(0.0, 190.0)
speed = 1 - np.cos(np.pi * np.minimum(times / 20, 1))
course = np.clip((times - 50) * 2 / 60, 0, np.pi)
steps = speed[:, None] * np.column_stack([np.cos(course), np.sin(course), 0 * course])
stern = fr.DrivenPoint(fr.Table(times, np.cumsum(steps, axis=0) + np.array([0, 0, 2])), name="ship")

model = fr.Model()
model.add(fr.Water(current=fr.Table([-60, 0], [(0, 0, 0), (0, 0.4, 0)])))

vehicle = fr.RigidBody.from_mesh(
    fr.sample_path("vehicle.msh"),
    density=2000,
    center_of_mass=(0.15, 0, -0.12),  # ballast keeps it level
    position=(0, 0, -78),
    drag_area=(0.2, 0.4, 0.6),
    added_mass_coefficient=(0.4, 0.8, 1.5),
    angular_drag=0.3,
    name="vehicle",
)
wire = fr.Cable(4e6, 0.4, axial_damping=2e4, diameter=0.01, axial_drag=0.02)
tow = model.add(fr.Tether(wire, stern, vehicle.point((0.25, 0, 0.24)), length=80, name="tow"))

result = fr.simulate(model, duration=180, save_every=0.5, start=fr.equilibrium(model))

print("time, s   depth, m   layback, m   tow force, N")
for time in 0, 50, 100, 140, 180:
    state = result.at(time)
    place, ship = state[vehicle].position, state[stern].position
    layback, force = np.linalg.norm((place - ship)[:2]), np.linalg.norm(state[tow].start_force)
    print(f"{time:7} {-place[2]:10.1f} {layback:12.1f} {force:14.0f}")

result.plot("output/towed_vehicle.png")
result.animate("output/towed_vehicle.gif")
print("Wrote towed_vehicle.png and towed_vehicle.gif into output.")
