"""A crane lowers a 14 t frame through the splash zone. Do its slings stay taut?"""

from itertools import pairwise

import sympy as sp

import femrigid as fr

CORNERS = [(5, 3), (-5, 3), (-5, -3), (5, -3)]


def lift(speed: float, slam: float) -> fr.Result:
    model = fr.Model()
    model.add(fr.Water(waves=fr.Jonswap(2, 7, spreading=4, seed=3), current=(0.3, 0, 0)))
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
    for k, corner in enumerate(CORNERS):
        model.add(fr.Tether(wire, hook, frame.point((*corner, 1.5)), segments=1, name=f"sling{k}"))
    tip = fr.DrivenPoint((0, 0, 30 + 0.4 * sp.tanh(fr.t / 4) ** 2 * sp.sin(0.8 * fr.t)))
    winch = fr.Winch(tip, capacity=40, speed=speed * sp.tanh(fr.t), name="winch")
    model.add(fr.Tether(wire, winch, hook, segment_length=6, name="hoist"))
    return fr.simulate(model, 9 / speed, save_every=0.02, start=fr.equilibrium(model))


print("lowering  slam  largest load on a beam  hoist force     largest sling force")
for speed, slam in (0.3, 5.15), (1.0, 0), (1.0, 5.15):
    result = lift(speed, slam)
    beam, sling = (
        max(getattr(result[f"{name}{k}"], peak).max() for k in range(4)) / 1e3
        for name, peak in (("beam", "peak_force"), ("sling", "peak_tension"))
    )
    hoist = result["winch"].tension / 1e3
    print(
        f"{speed:4.1f} m/s  {slam:4.2f}  {beam:19.0f} kN  {hoist.min():4.0f} to {hoist.max():3.0f} kN"
        f"  {sling:17.0f} kN"
    )

result.plot("output/splash_zone.png")
result.to_html("output/splash_zone.html")
print("Wrote splash_zone.png and splash_zone.html into output.")
