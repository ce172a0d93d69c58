"""A vehicle on a ship's cable drives round a pile, snags, and is reeled back in."""

from pathlib import Path

import numpy as np
import sympy as sp

import femrigid as fr
from femrigid.demos import write_pictures

_SEABED, _PILE, _ORBIT = -5.0, np.array([4.0, 0.0]), 1.6  # m
_DRIVE, _HAUL, _END = 20.0, 29.0, 52.0  # s: the cable stops, the winch hauls, the run ends
_THRUST = 120.0  # N, the most along each of the vehicle's axes


def run(output: Path) -> None:
    pilot = _Pilot()
    model = build(pilot)
    print(f"{'vehicle':16}vehicle.msh, {model['vehicle'].mass:.0f} kg", flush=True)
    simulation = fr.Simulation(model)
    for _ in range(round(_END / pilot.period)):
        pilot.steer(simulation.state)
        simulation.advance(pilot.period)
    result = simulation.result

    cable = result["cable"]
    around = cable.nodes[..., :2] - _PILE
    bearings = np.unwrap(np.arctan2(around[..., 1], around[..., 0]), axis=1)
    turns = abs(bearings[:, -1] - bearings[:, 0]) / (2 * np.pi)
    push = np.linalg.norm(result["cable on pile"].force, axis=1)
    print(f"{'paid out':16}{cable.length.max():.1f} m at most, {cable.length[-1]:.1f} m at the end")
    print(f"{'round the pile':16}{turns.max():.2f} turns at most, {turns[-1]:.2f} at the end")
    print(f"{'on the pile':16}{push.max():.0f} N at most")
    print(f"{'at the winch':16}{result['winch'].tension.max():.0f} N at most")
    write_pictures(result, output, "rov")


class _Pilot:
    """Follows a track with the thrusters, until the winch starts to haul."""

    period = 0.1  # s

    def __init__(self) -> None:
        self.thrust, self.turning = fr.Input((0, 0, 0)), fr.Input((0, 0, 0))

    def steer(self, state: fr.State) -> None:
        vehicle = state["vehicle"]
        axes = fr.spatial.rotation_matrix(vehicle.orientation)
        goal = _track(state.time + 1.0) - vehicle.position
        force = np.clip(axes.T @ (200 * goal - 150 * vehicle.velocity), -_THRUST, _THRUST)
        heading = np.cross(axes[:, 0], goal)[2] / np.linalg.norm(goal)
        power = np.clip(_HAUL - state.time, 0, 1)
        self.thrust.value = power * force
        self.turning.value = 0, 0, power * (40 * heading - 15 * vehicle.angular_velocity[2])


def _track(time: float) -> np.ndarray:
    """Down to the pile, and then round it."""
    angle = 0.33 * max(0.0, time - 7) - np.pi / 2
    circling = np.append(_PILE + _ORBIT * np.array([np.cos(angle), np.sin(angle)]), _SEABED + 1.6)
    return circling + max(0.0, 1 - time / 7) * np.array([-3.5, 1.6, 1.6])


def _hull() -> fr.Mesh:
    """A small workboat, with its stern at the origin and its bow toward -x."""
    box = fr.Mesh.box((4, 1.6, 0.8))
    x, y, z = box.points.T
    bow, keel = x < 0, z < 0
    points = np.column_stack([x - 2 + 0.8 * bow * keel, y * (1 - 0.85 * bow) * (1 - 0.3 * keel), z])
    return fr.Mesh(points, box.tets)


def build(pilot: _Pilot) -> fr.Model:
    model = fr.Model()
    model.add(fr.Water(current=(0, -0.15, 0)))
    model.add(fr.Floor(_SEABED, friction=0.5))
    pile = fr.Obstacle.cylinder(0.45, (*_PILE, _SEABED), (*_PILE, 1.0), name="pile")

    heave = 0.15 * (1 - sp.cos(2 * sp.pi * fr.t / 5))
    ship = fr.DrivenBody((0, 0, heave), mesh=_hull(), name="ship")

    # It is trimmed to hover, with its buoyancy above its weight.
    mesh = fr.load_mesh(fr.sample_path("vehicle.msh"))
    solid = fr.mass_properties(mesh, 1025)
    vehicle = fr.RigidBody(
        solid.mass,
        solid.inertia,
        position=_track(0.0),
        mesh=mesh,
        volume=solid.volume,
        center_of_buoyancy=(0, 0, 0.15),
        drag_area=(0.25, 0.4, 0.6),
        added_mass_coefficient=0.6,
        angular_drag=0.05,
        name="vehicle",
    )
    model.add(fr.Force(vehicle.point(), pilot.thrust, frame="body", name="thrusters"))
    model.add(fr.Torque(vehicle, pilot.turning, name="steering"))

    speed = fr.Table(
        [0, 1, 7, 9, _DRIVE - 1, _DRIVE, _HAUL, _HAUL + 2, _END - 2, _END],
        [0, 0.5, 0.5, 0.2, 0.2, 0, 0, -0.28, -0.28, 0],
        smooth=False,
    )
    winch = fr.Winch(
        ship.point((0.3, 0, 0.4)), capacity=12, speed=speed, max_tension=500, name="winch"
    )
    section = fr.Cable(2e6, 0.76, diameter=0.03)
    cable = fr.LinkChain(
        section, winch, vehicle.point("tether"), length=2.2, segment_length=0.25, name="cable"
    )
    model.add(fr.Contact(cable, pile, friction=0.3, name="cable on pile"))
    for pair in (cable, cable), (cable, vehicle), (cable, ship), (vehicle, pile):
        model.add(fr.Contact(*pair, friction=0.3))
    return model
