"""The laws of springs, forces and torques."""

import sympy as sp

from femrigid.symbolic.codegen.printer import kernels, lane_kernels
from femrigid.symbolic.law import FullLaw, Inputs
from femrigid.symbolic.mechanics import span


def spring() -> str:
    """A massless spring and damper that pushes and pulls."""
    inputs = Inputs()
    a, b = inputs.point(), inputs.point()
    rest, stiffness, damping = inputs.parameters("rest stiffness damping")
    length, rate, direction = span(a, b)
    tension = stiffness * (length - rest) + damping * rate
    law = FullLaw(
        forces={a: tension * direction, b: -tension * direction},
        stored=stiffness * (length - rest) ** 2 / 2,
        outputs=[tension, length],
    )
    return kernels("spring", inputs, law)


def force() -> str:
    """A force given in the axes of a rotation: the world's, or a body's."""
    inputs = Inputs()
    at = inputs.frame()
    force = at.rotation * inputs.vector_signal("value")
    return kernels("force", inputs, FullLaw(forces={at: force}, outputs=list(force)))


def torque() -> str:
    """A torque on a rotation, given in the axes of a second: the world's, or the same."""
    inputs = Inputs()
    body, axes = inputs.rotation(), inputs.rotation()
    torque = axes.rotation * inputs.vector_signal("value")
    return kernels("torque", inputs, FullLaw(torques={body: torque}, outputs=list(torque)))


def damper() -> str:
    """Linear and quadratic damping along three axes, which are fixed in those of a rotation."""
    inputs = Inputs()
    at = inputs.frame()
    linear, quadratic = inputs.vector("linear"), inputs.vector("quadratic")
    axes = at.rotation * sp.Matrix.vstack(*(inputs.vector(f"row{k}").T for k in range(3)))
    x, y, z = velocity = axes.T * at.velocity
    # Round a cylinder, x and y have one speed.
    is_round = inputs.parameter("is_round")
    speeds = [sp.sqrt(s) for s in (x**2 + is_round * y**2, y**2 + is_round * x**2, z**2)]
    force = -axes * sp.diag(*(linear + sp.diag(*speeds) * quadratic)) * velocity
    return lane_kernels("damper", inputs, FullLaw(forces={at: force}, outputs=list(force)))


GENERATED = [spring, force, torque, damper]
