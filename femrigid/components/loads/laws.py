"""The laws of springs, forces and torques."""

from femrigid.symbolic.codegen.printer import kernels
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


GENERATED = [spring, force, torque]
