"""A quadrotor steadies its slung load after a blow, by LQR on its own linear model."""

from pathlib import Path

import numpy as np
import sympy as sp
from matplotlib.figure import Figure
from scipy.linalg import solve_continuous_are

import femrigid as fr

CRAFT, LOAD, PERIOD = 1.5, 0.15, 0.02  # kg, kg, and s between commands
COMMANDS = lift, roll, pitch, yaw = [fr.Input(0) for _ in range(4)]


def quadrotor(slung):
    """Its load hangs on a cord, or else is part of it."""
    model, mass = fr.Model(), CRAFT if slung else CRAFT + LOAD
    craft = fr.RigidBody(mass, (0.02, 0.02, 0.04), position=(0, 0, 2), name="craft")
    # Four rotors share four commands, and each can only push.
    for x, y in (1, 1), (-1, 1), (-1, -1), (1, -1):
        thrust = sp.Max(0, (CRAFT + LOAD) * 9.80665 / 4 + lift + y * roll - x * pitch + x * y * yaw)
        model.add(fr.Force(craft.point((0.15 * x, 0.15 * y, 0)), (0, 0, thrust), frame="body"))
        model.add(fr.Torque(craft, (0, 0, 0.02 * x * y * thrust), frame="body"))
    if slung:
        load = fr.PointMass(LOAD, (0, 0, 0.95), name="load")
        model.add(fr.DistanceJoint(craft.point((0, 0, -0.05)), load))
        model.add(fr.Force(load, (sp.Piecewise((1.5, abs(fr.t - 1) < 0.05), (0, True)), 0, 0)))
    return model


def regulator(slung):
    outputs = [("craft", "position"), ("craft", "orientation"), *[("load", "velocity")] * slung]
    plant = fr.linearize(quadrotor(slung), COMMANDS, outputs)
    cost = solve_continuous_are(plant.A, plant.B, plant.C.T @ plant.C, np.eye(4))
    return plant, plant.B.T @ cost


def flight(plant, gain):
    run = fr.Simulation(quadrotor(slung=True))
    for _ in range(round(10 / PERIOD)):
        for command, value in zip(COMMANDS, -gain @ plant.deviation(run.state), strict=True):
            command.value = value
        run.advance(PERIOD)
    return run.result


regulators = {"LQR of the craft alone": regulator(False), "LQR with the load": regulator(True)}
figure = Figure(figsize=(8, 5), layout="constrained")
top, bottom = figure.subplots(2, sharex=True)
for label, (plant, gain) in regulators.items():
    result = flight(plant, gain)
    cord = result["load"].position - result["craft"].position
    swing = np.degrees(np.arctan2(cord[:, 0], -cord[:, 2]))
    print(f"{label:23} {len(plant.A)} states; the load ends within {abs(swing[-100:]).max():.2f}°")
    top.plot(result.time, swing, label=label)
    bottom.plot(result.time, result["craft"].position[:, 0])
top.set_ylabel("swing (°)")
bottom.set(xlabel="time (s)", ylabel="the craft's x (m)")
figure.legend(loc="outside upper center", ncols=2)

Path("output").mkdir(exist_ok=True)
figure.savefig("output/slung_load.png")
print("Wrote slung_load.png into output.")
