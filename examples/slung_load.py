"""A quadrotor holds its place after a blow to its slung load, by LQR on its own linear model."""

from pathlib import Path

import numpy as np
import sympy as sp
from matplotlib.figure import Figure
from scipy.linalg import solve_continuous_are

import femrigid as fr

CRAFT, LOAD, PERIOD = 1.5, 0.5, 0.02  # kg, kg, and s between commands

model = fr.Model()
craft = fr.RigidBody(CRAFT, (0.02, 0.02, 0.04), position=(0, 0, 2))
load = fr.PointMass(LOAD, (0, 0, 0.95))
model.add(fr.DistanceJoint(craft.point((0, 0, -0.05)), load))
model.add(fr.Force(load, (sp.Piecewise((6, (fr.t > 1) & (fr.t < 1.1)), (0, True)), 0, 0)))

# Four rotors share four commands, and each can only push.
commands = lift, roll, pitch, yaw = [fr.Input(0) for _ in range(4)]
for x, y in (1, 1), (-1, 1), (-1, -1), (1, -1):
    thrust = sp.Max(0, (CRAFT + LOAD) * 9.80665 / 4 + lift + y * roll - x * pitch + x * y * yaw)
    model.add(fr.Force(craft.point((0.15 * x, 0.15 * y, 0)), (0, 0, thrust), frame="body"))
    model.add(fr.Torque(craft, (0, 0, 0.02 * x * y * thrust), frame="body"))

outputs = [(load, "position"), (load, "velocity"), (craft, "position"), (craft, "orientation")]
plant = fr.linearize(model, commands, outputs)
print(plant, f"whose load swings at {plant.poles.imag.max() / (2 * np.pi):.3f} Hz")
cost = solve_continuous_are(plant.A, plant.B, 10 * plant.C.T @ plant.C, 3 * np.eye(4))
gain = plant.B.T @ cost / 3

drifting, run = fr.simulate(model, 8, save_every=PERIOD), fr.Simulation(model)
while run.time < 8 - PERIOD / 2:
    for command, value in zip(commands, -gain @ plant.deviation(run.state), strict=True):
        command.value = value
    run.advance(PERIOD)

figure = Figure(figsize=(8, 5), layout="constrained")
top, bottom = figure.subplots(2, sharex=True)
for label, result in ("steady thrust", drifting), ("LQR", run.result):
    cord = result[load].position - result[craft].position
    swing = np.degrees(np.arctan2(cord[:, 0], -cord[:, 2]))
    off = np.linalg.norm(result[load].position - load.position, axis=1)
    print(f"{label:14} last second: swing {abs(swing[-50:]).max():6.2f}°, {off[-1]:.3f} m off")
    top.plot(result.time, swing, label=label)
    bottom.plot(result.time, off)
top.set_ylabel("swing (°)")
top.legend()
bottom.set(xlabel="time (s)", ylabel="load's distance (m)", ylim=(0, 1))

Path("output").mkdir(exist_ok=True)
figure.savefig("output/slung_load.png")
print("Wrote slung_load.png into output.")
