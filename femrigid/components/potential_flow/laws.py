"""The loads on a body that matrices describe. Each acts at the point that the modes are about."""

from typing import Any

import sympy as sp

from femrigid.components.water.laws import measured_velocity
from femrigid.symbolic.codegen.printer import function, kernels, lane_kernels, module
from femrigid.symbolic.law import FullLaw, Inputs, Port

_UP = sp.Matrix([0, 0, 1])
_TINY = 1e-12  # keeps yaw and tilt finite for a body that is upside down


def _matrix(inputs: Inputs, name: str, size: int = 6) -> sp.Matrix:
    return sp.Matrix(size, size, [inputs.parameter(f"{name}{k}") for k in range(size**2)])


def _halves(vector: sp.Matrix) -> tuple[sp.Matrix, sp.Matrix]:
    return vector[:3, :], vector[3:, :]


def _yaw_parts(rotation: sp.Matrix) -> tuple[Any, Any]:
    """Multiples of the cosine and the sine of the turn about z that the least tilt leaves."""
    return rotation[0, 0] + rotation[1, 1], rotation[1, 0] - rotation[0, 1]


def _yaw_axes(rotation: sp.Matrix, spin: sp.Matrix) -> tuple[sp.Matrix, Any]:
    """Level axes that turn with the yaw, and its rate."""
    (x, y), size = _yaw_parts(rotation), 1 + rotation[2, 2] + _TINY
    axes = sp.Matrix([[x / size, -y / size, 0], [y / size, x / size, 0], [0, 0, 1]])
    return axes, spin.dot(rotation[:, 2] + _UP) / size


def _modal_motion(
    axes: sp.Matrix, turning: sp.Matrix, slip: sp.Matrix, spin: sp.Matrix, *gains: sp.Matrix
) -> tuple[sp.Matrix, sp.Matrix]:
    """The six velocities ν and their rates, in axes that turn at this rate about themselves."""
    velocities = [axes.T * slip, axes.T * spin]
    rates = [axes.T * gain - turning.cross(x) for gain, x in zip(gains, velocities, strict=True)]
    return sp.Matrix.vstack(*velocities), sp.Matrix.vstack(*rates)


def _flow(inputs: Inputs) -> list[sp.Matrix]:
    """What `water.current.current_at` has found for the instance."""
    return [inputs.column(f"flow{k}", f"batch.flows[i, {k}]") for k in range(4)]


def linear_hydrostatics() -> str:
    """Buoyancy about the level pose. It has a potential, and no moment about the vertical.

    A tilt by α counts as 2 sin(α / 2). The stiffness then fades as the weight's moment does.
    """
    inputs = Inputs()
    body = inputs.frame()
    level, lift, ahead, aside = inputs.parameters("level lift ahead aside")
    up, heave = body.rotation[2, :], body.position[2] - level
    chord = sp.sqrt(2 / (1 + up[2] + _TINY))
    pose = sp.Matrix([heave, chord * up[1], -chord * up[0]])
    energy = pose.dot(_matrix(inputs, "stiffness", 3) * pose) / 2
    energy -= lift * (heave + up[0] * ahead + up[1] * aside)
    return lane_kernels("hydrostatics", inputs, FullLaw(energy=energy, reaction=body))


def radiation_load() -> str:
    """The load on one body from the motion of another, or its own, through the current.

    `memory` gives the matrices and the known part for each instant. A body's own instance also has
    the mass that it displaces, and the part of its added mass that is the same in every level
    direction. That part's momentum must not turn with the yaw.
    """
    inputs = Inputs()
    loaded, moving = inputs.frame("loaded"), inputs.frame("moving")
    mass, damping = _matrix(inputs, "mass"), _matrix(inputs, "damping")
    known = sp.Matrix(inputs.parameters("f0 f1 f2 f3 f4 f5"))
    (displaced, round_mass), arm = inputs.parameters("displaced round_mass"), inputs.vector("arm")
    current, _, gain, _ = _flow(inputs)
    velocity, rate = _yaw_motion(moving, current, gain)
    force, torque = _halves(known - mass * rate - damping * velocity)
    axes, turning = _yaw_axes(loaded.rotation, loaded.angular_velocity)
    force -= round_mass * turning * _UP.cross(velocity[:3, :])
    law = FullLaw(
        forces={loaded: axes * force + displaced * gain},
        torques={loaded: axes * torque + (loaded.rotation * arm).cross(displaced * gain)},
        reaction=loaded,
    )
    return lane_kernels("radiation", inputs, law)


def radiation_motion() -> str:
    """The velocities that drive the radiation's states, and their rates."""
    inputs = Inputs()
    body, current, gain = Port("body"), inputs.column("u", ""), inputs.column("du", "")
    body.rotation = sp.Matrix.hstack(*(inputs.column(f"r{k}", "") for k in range(3)))
    names = "velocity", "acceleration", "angular_velocity", "angular_acceleration"
    vars(body).update({name: inputs.column(f"m{k}", "") for k, name in enumerate(names)})
    arguments = [*body.rotation.T, *(x for name in names for x in getattr(body, name))]
    velocity, rate = _yaw_motion(body, current, gain)
    return module(function("yaw_motion", [*arguments, *current, *gain], [*velocity, *rate]))


def _yaw_motion(body: Port, current: sp.Matrix, gain: sp.Matrix) -> tuple[sp.Matrix, sp.Matrix]:
    axes, turning = _yaw_axes(body.rotation, body.angular_velocity)
    slip, gains = body.velocity - current, (body.acceleration - gain, body.angular_acceleration)
    return _modal_motion(axes, turning * _UP, slip, body.angular_velocity, *gains)


def slow_pose() -> str:
    """A Butterworth filter of second order on x, y and yaw. Its second state is the rate / ω."""
    inputs = Inputs()
    body, pose, rate = inputs.frame(), inputs.states(3), inputs.states(3)
    corner = inputs.parameter("corner")
    (x, y), cosine, sine = _yaw_parts(body.rotation), sp.cos(pose.value[2]), sp.sin(pose.value[2])
    lag = sp.Matrix(body.position - pose.value)
    lag[2] = sp.atan2(y * cosine - x * sine, x * cosine + y * sine + _TINY)
    rates: Any = {pose: corner * rate.value, rate: corner * (lag - 2**0.5 * rate.value)}
    return kernels("slow pose", inputs, FullLaw(forces=rates))


def hydro_matrices() -> str:
    """Added mass by Kirchhoff's equations, and linear and quadratic damping, in body axes."""
    inputs = Inputs()
    body = inputs.frame()
    added, linear, quadratic = (_matrix(inputs, name) for name in ("added", "linear", "quadratic"))
    current, shear, gain, shear_rate = _flow(inputs)
    # It is zero, but gives the tangent the current's change with height.
    rise = inputs.nodes[0].q[2] - inputs.symbol("height", "q[n0][2]")
    slip = body.velocity - (current + rise * shear)
    gain = body.acceleration - (gain + rise * shear_rate + body.velocity[2] * shear)
    axes, spin = body.rotation, body.angular_velocity
    velocity, rate = _modal_motion(axes, axes.T * spin, slip, spin, gain, body.angular_acceleration)
    (way, turn), (momentum, moment) = _halves(velocity), _halves((added + added.T) * velocity / 2)
    drag = quadratic * velocity.applyfunc(lambda x: abs(x) * x)
    force, torque = _halves(-added * rate - linear * velocity - drag)
    speed = sp.Matrix.vstack(*(axes.T * measured_velocity(inputs, node) for node in range(2)))
    law = FullLaw(
        forces={body: axes * (force - turn.cross(momentum))},
        torques={body: axes * (torque - turn.cross(moment) - way.cross(momentum))},
        kinetic=speed.dot(added * speed) / 2,
        reaction=body,
    )
    return lane_kernels("hydrodynamic matrices", inputs, law)


GENERATED = [linear_hydrostatics, radiation_load, radiation_motion, slow_pose, hydro_matrices]
