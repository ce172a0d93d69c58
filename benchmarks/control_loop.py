"""Calls from a loop in Python, beside MoorDyn and MuJoCo: python -m benchmarks.control_loop."""

import math
import time

import numpy as np

import femrigid as fr
from benchmarks import peer_moordyn, wet_models
from benchmarks.measure import Row, in_turns, show
from benchmarks.models import reference
from benchmarks.wet_models import peak_and_rms_error

G, PERIOD = 9.80665, 0.002
QUADROTOR = """
<mujoco>
  <option timestep="{step}" gravity="0 0 -9.80665" integrator="{integrator}">
    <flag contact="disable"/>
  </option>
  <worldbody>
    <body name="craft" pos="0 0 2">
      <freejoint/>
      <inertial pos="0 0 0" mass="1.5" diaginertia="0.02 0.02 0.04"/>
      <site name="rotor"/>
      <body pos="0 0 -0.05">
        <joint type="ball"/>
        <inertial pos="{x} 0 {z}" mass="0.5" diaginertia="1e-9 1e-9 1e-9"/>
      </body>
    </body>
  </worldbody>
  <actuator><motor site="rotor" gear="0 0 1 0 0 0"/></actuator>
</mujoco>"""
SWING = 0.02  # rad, of the load at the start


def mooring(duration: float = 600.0) -> Row:
    case, dt = peer_moordyn.MOORING_20, peer_moordyn.COUPLING
    times = dt * np.arange(1, round(duration / dt) + 1)
    ramp = (1 - np.cos(math.pi * np.minimum(times / case.period, 1))) / 2
    surge = ramp * np.sin(2 * math.pi * times / case.period)
    track = (case.end_b + np.outer(surge, case.amplitude)).tolist()
    model, fairlead = wet_models.surging_mooring(case.segments), fr.Input(case.end_b)
    line = next(part for part in model if isinstance(part, fr.Tether))
    line.end.position = fairlead
    rest = fr.equilibrium(model)

    def ours() -> tuple[float, np.ndarray]:
        fairlead.value = case.end_b
        run, forces = fr.Simulation(model, start=rest), []
        start = time.process_time()
        for place in track:
            fairlead.value = place
            run.advance(dt)
            forces.append(run.state[line].end_force)
        return time.process_time() - start, np.linalg.norm(forces, axis=1)

    (seconds, force), peer = in_turns(ours, lambda: peer_moordyn.simulate(case, duration), 3)
    exact = reference("surging_mooring")[:, 1]
    errors = (peak_and_rms_error(x[1::2][: len(exact)], exact) for x in (force, peer.force))
    remark = f"{1e6 * seconds / len(track):.1f} and {1e6 * peer.seconds / len(track):.1f} µs a call"
    work = "that mooring of 20 segments, from Python every 0.05 s"
    return Row(work, "MoorDyn's binding", seconds, peer.seconds, *errors, 0.01, 1, remark)


def _thrust(height: float) -> float:
    return 2 * G + 8 * (2.5 - height)


def _ours(calls: int, **options: float) -> tuple[float, np.ndarray]:
    model, thrust = fr.Model(), fr.Input(2 * G)
    craft = fr.RigidBody(1.5, (0.02, 0.02, 0.04), position=(0, 0, 2))
    load = fr.PointMass(0.5, (math.sin(SWING), 0, 1.95 - math.cos(SWING)))
    model.add(fr.DistanceJoint(craft.point((0, 0, -0.05)), load))
    model.add(fr.Force(craft.point(), (0, 0, thrust), frame="body"))
    run, position = fr.Simulation(model, **options), craft.position
    start = time.process_time()
    for _ in range(calls):
        thrust.value = _thrust(position[2])
        run.advance(PERIOD)
        position = run.state[craft].position
    return time.process_time() - start, position


def _mujoco(calls: int, integrator: str, steps: int) -> tuple[float, np.ndarray]:
    import mujoco

    x, z = math.sin(SWING), -math.cos(SWING)
    text = QUADROTOR.format(integrator=integrator, step=PERIOD / steps, x=x, z=z)
    model = mujoco.MjModel.from_xml_string(text)
    data = mujoco.MjData(model)
    position = data.qpos[:3].copy()
    start = time.process_time()
    for _ in range(calls):
        data.ctrl[0] = _thrust(position[2])
        mujoco.mj_step(model, data, steps)
        position = data.qpos[:3].copy()
    return time.process_time() - start, position


def quadrotor(calls: int = 1000) -> Row:
    """It climbs under a control of its height, while its load swings. The reference is MuJoCo's
    fourth-order method. With one Euler step for each call, MuJoCo is 1.7 mm off."""
    exact = _mujoco(calls, "RK4", 4)[1]
    ours, peer = in_turns(lambda: _ours(calls), lambda: _mujoco(calls, "Euler", 2), 15)
    errors = (float(np.linalg.norm(x[1] - exact)) for x in (ours, peer))
    remark = f"{1e6 * ours[0] / calls:.1f} and {1e6 * peer[0] / calls:.1f} µs a call"
    work = "quadrotor with a load, from Python every 2 ms"
    return Row(work, "MuJoCo, 1 ms", ours[0], peer[0], *errors, 1e-3, 0.4, remark)


def rows() -> list[Row]:
    return [mooring(), quadrotor()]


if __name__ == "__main__":
    show(rows())
