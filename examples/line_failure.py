"""A spar on a sloping seabed loses a line in a storm, and drifts to its new position."""

import numpy as np

import femrigid as fr

model = fr.Model()
model.add(fr.Water(current=(0.5, 0, 0), waves=fr.Jonswap(hs=7, tp=12, seed=3, ramp=30)))
model.add(fr.Wind((25, 0, 0)))
x = y = np.linspace(-800, 800, 17)
heights = -200 + x[:, None] / 25 + 6 * np.sin(y / 150)
seabed = model.add(fr.Floor.from_grid(x, y, heights))

spar = fr.RigidBody(7.9e6, (2e10, 2e10, 2e8), center_of_mass=(0, 0, -75), name="spar")
model.add(fr.Member(spar, (0, 0, -112), (0, 0, 15), 9.4, normal_drag=0.8, end_added_mass=1))
model.add(fr.WindDrag(spar.point((0, 0, 60)), drag_area=900))

chain = fr.Cable(8e8, 120, diameter=0.14, axial_damping=4e6, axial_drag=0.3)
rope = fr.Cable(6e7, 21, diameter=0.14, dynamic_ea=1.5e8, creep_damping=3e9, axial_damping=2e6)
sections, legs = [(chain, 400), (rope, 215), (chain, 20)], []
for k, heading in enumerate(np.radians([150, 210, 30, -30, 90, -90])):
    outward = np.array([np.cos(heading), np.sin(heading), 0])
    east, north, _ = 620 * outward
    fairlead = spar.point(5 * outward - (0, 0, 60))
    if k == 0:
        fairlead = shackle = fr.Release(fairlead, time=200, name="shackle")
    anchor = east, north, seabed.height_at(east, north)
    legs.append(model.add(fr.Tether(sections, anchor, fairlead, segment_length=25, name=f"leg{k}")))

result = fr.simulate(model, duration=700, save_every=0.5, start=fr.equilibrium(model))

before, after = result.time < result[shackle].release_time, result.time > 500
for words, frames in ("intact", before), ("damaged", after):
    east, north, _ = result[spar].position[frames].mean(axis=0)
    print(f"{words:8} mean offset ({east:.1f}, {north:.1f}) m")
worst = max(legs, key=lambda leg: result[leg].peak_tension.max())
print(f"greatest tension {result[worst].peak_tension.max() / 1e3:.0f} kN, in {worst.name}")

result.plot("output/line_failure.png")
result.to_html("output/line_failure.html")

# The design check at rest: the same model, without that line.
model.remove(legs[0])
model.remove(shackle)
east, north, _ = fr.equilibrium(model)[spar].position
print(f"at rest without it, in the wind and the current alone: ({east:.1f}, {north:.1f}) m")
print("Wrote line_failure.png and line_failure.html into output.")
