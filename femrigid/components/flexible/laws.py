"""A mode of vibration, and the motion of an interface relative to its body's frame.

Each tie holds that motion equal to a function of all the amplitudes. Their number differs from body
to body, so `kernels` adds that side of the constraint.

The solver needs a mass on every node. So a tie's relative motion has one, which the build step
takes out of the modes again.
"""

import sympy as sp

from femrigid.symbolic.codegen.printer import kernels
from femrigid.symbolic.law import FullLaw, Inputs


def vibration_mode() -> str:
    """An oscillator on one of a node's coordinates. Its output is the root of its strain energy."""
    inputs = Inputs()
    node = inputs.coordinates(3)
    which = inputs.vector("which")
    mass, frequency, ratio = inputs.parameters("mass frequency ratio")
    q, rate = which.dot(node.value), which.dot(node.rate)
    law = FullLaw(
        kinetic=mass * rate**2 / 2,
        energy=mass * (frequency * q) ** 2 / 2,
        dissipation=ratio * mass * frequency * rate**2,
        outputs=[frequency * q],
    )
    return kernels("vibration mode", inputs, law)


def interface_shift() -> str:
    """How far a point is from its place in a frame, in that frame's axes."""
    inputs = Inputs()
    frame, point = inputs.frame(), inputs.point()
    place, mass = inputs.vector("place"), inputs.parameter("mass")
    arm, spin = point.position - frame.position, frame.angular_velocity
    velocity = point.velocity - frame.velocity - spin.cross(arm)
    # The rest of Lagrange's equations, since this kinetic energy depends on the arm.
    turning = spin.cross(mass * velocity)
    law = FullLaw(
        constraints=list(frame.rotation.T * arm - place),
        kinetic=mass * velocity.dot(velocity) / 2,
        forces={point: turning, frame: -turning},
        torques={frame: -spin.cross(arm.cross(mass * velocity))},
    )
    return kernels("interface shift", inputs, law)


def interface_turn() -> str:
    """How far a rotation is turned from a frame: 2 sin(angle / 2) about an axis in that frame."""
    inputs = Inputs()
    frame, interface = inputs.rotation(), inputs.rotation()
    inertia = inputs.parameter("inertia")
    turn = frame.rotation.T * interface.rotation
    sines = turn - turn.T
    spin = interface.angular_velocity - frame.angular_velocity
    turning = frame.angular_velocity.cross(inertia * spin)
    law = FullLaw(
        constraints=[sines[k] / sp.sqrt(1 + turn.trace()) for k in ((2, 1), (0, 2), (1, 0))],
        kinetic=inertia * spin.dot(spin) / 2,
        torques={interface: turning, frame: -turning},
    )
    return kernels("interface turn", inputs, law)


GENERATED = [vibration_mode, interface_shift, interface_turn]
