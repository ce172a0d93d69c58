"""A crane ship lands 8 t on the seabed. A controller takes the ship's motion out of the load's."""

import numpy as np
import sympy as sp

import femrigid as fr

DEPTH, CYCLE = 60.0, 0.1  # m, and s between the controller's commands
BOOM = (0, -12, 8)  # m, the crane's tip in the ship's frame


def lift(compensate: bool) -> fr.Result:
    swell = sp.tanh(fr.t / 10) ** 2
    ship = fr.DrivenBody(
        (0, 0, swell * sp.sin(0.7 * fr.t)),
        angles=(0.04 * swell * sp.sin(0.55 * fr.t), 0, 0),
        mesh=fr.Mesh.box((40, 12, 5)),
        name="ship",
    )
    speed = fr.Input(0)
    winch = fr.Winch(ship.point(BOOM), capacity=80, speed=speed, name="winch")
    load = fr.PointMass(
        8000, (0, -12, -12), volume=2, drag_area=6, added_mass_coefficient=2, radius=1, name="load"
    )
    wire = fr.Cable(ea=5e7, mass_per_length=3.2, axial_damping=5e5, diameter=0.028)

    model = fr.Model()
    model.add(fr.Water(current=(0.3, 0, 0)))
    model.add(fr.Floor(-DEPTH, friction=0.5))
    model.add(fr.Tether(wire, winch, load, segment_length=4, name="wire"))

    run = fr.Simulation(model, start=fr.equilibrium(model))
    before = 0.0
    while run.time < 75:
        # All that the controller knows is the motion of the tip, and the length paid out.
        line = run.state["wire"]
        height, rising = line.nodes[0, 2], line.velocities[0, 2]
        clearance = (height if compensate else BOOM[2]) - line.length + DEPTH - load.radius
        lowering = min(0.1 * run.time, 1.0, 0.15 + 0.1 * max(clearance, 0)) * (clearance > -0.5)
        # The command is held for a cycle, so aim at the tip's velocity half a cycle ahead.
        speed.value = lowering + compensate * (rising + (rising - before) / 2)
        before = rising
        run.advance(CYCLE)
    return run.result


print("compensation  touchdown speed  wire force before touchdown  largest force")
for compensate in False, True:
    result = lift(compensate)
    load, force = result["load"], result["winch"].tension / 1e3
    landed = int(np.argmax(load.position[:, 2] < 1 - DEPTH))
    print(
        f"{'on' if compensate else 'off':12}  {-load.velocity[landed - 1, 2]:11.2f} m/s  "
        f"{force[:landed].min():15.0f} to {force[:landed].max():3.0f} kN  "
        f"{result['wire'].peak_tension.max() / 1e3:12.0f} kN"
    )

result.plot("output/heave_compensation.png")
result.animate("output/heave_compensation.gif")
print("Wrote heave_compensation.png and heave_compensation.gif into output.")
