"""A crane lowers a 14 t frame through the splash zone. Does its wire stay taut?"""

from itertools import pairwise, product

import sympy as sp

import femrigid as fr

CORNERS, SPEED = [(5, 3), (-5, 3), (-5, -3), (5, -3)], 0.5  # m, and m/s of the winch


def lift(seed: int, slam: float) -> fr.Result:
    model = fr.Model()
    model.add(fr.Water(waves=fr.Jonswap(2.5, 6, heading=1.57, seed=seed), current=(0.3, 0, 0)))
    model.add(fr.Wind((12, 0, 0), shear=0.14))

    frame = fr.RigidBody(14_000, (9e4, 2e5, 2.8e5), position=(0, 0, 4), name="frame")
    model.add(fr.WindDrag(frame.point(), (5, 8, 20)))
    for k, (a, b) in enumerate(pairwise([*CORNERS, CORNERS[0]])):
        model.add(fr.Member(frame, (*a, 0), (*b, 0), 0.5, slam=slam, name=f"beam{k}"))
        model.add(fr.Member(frame, (*a, 0.25), (*a, 1.5), 0.4))
        # A mudmat under each corner, as a thin disc.
        mat = {"end_drag": 1, "end_added_mass": 0.64, "normal_drag": 0}
        model.add(fr.Member(frame, (*a, -0.3), (*a, -0.25), 1.5, **mat))

    wire = fr.Cable(ea=8e7, mass_per_length=4, axial_damping=4e5, diameter=0.03)
    hook = fr.PointMass(300, (0, 0, 13), volume=0.04, radius=0.2)
    for corner in CORNERS:
        model.add(fr.Tether(wire, hook, frame.point((*corner, 1.5)), segments=1))
    tip = fr.DrivenPoint((0, 0, 30 + 0.4 * sp.tanh(fr.t / 4) ** 2 * sp.sin(0.8 * fr.t)))
    winch = fr.Winch(tip, capacity=40, speed=SPEED * sp.tanh(fr.t), name="winch")
    model.add(fr.Tether(wire, winch, hook, segment_length=6, name="hoist"))
    return fr.simulate(model, 18, save_every=0.02, start=fr.equilibrium(model))


# Much depends on the wave that the frame happens to meet, so try several seas.
print("seed  slam  largest load on a beam  hoist force")
for seed, slam in product((3, 2, 1), (0, 5.15)):
    result = lift(seed, slam)
    beam = max(result[f"beam{k}"].peak_force[0] for k in range(4)) / 1e3
    least, most = result["winch"].tension.min() / 1e3, result["hoist"].peak_tension.max() / 1e3
    print(f"{seed:4}  {slam:4.2f}  {beam:19.0f} kN  {least:3.0f} to {most:3.0f} kN")

result.plot("output/splash_zone.png")
result.to_html("output/splash_zone.html")
print("Wrote splash_zone.png and splash_zone.html into output.")
