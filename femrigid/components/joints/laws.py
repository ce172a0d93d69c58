"""The constraints that joints are made of, and the spring along a joint's axis."""

import sympy as sp

from femrigid.symbolic.codegen.printer import function, kernels, module
from femrigid.symbolic.law import FullLaw, Inputs
from femrigid.symbolic.mechanics import span


def coincidence() -> str:
    """Two points that stay together."""
    inputs = Inputs()
    a, b = inputs.point(), inputs.point()
    return kernels("coincidence", inputs, FullLaw(constraints=list(b.position - a.position)))


def distance() -> str:
    """A fixed distance between two points. Its multiplier is its tension."""
    inputs = Inputs()
    a, b = inputs.point(), inputs.point()
    length = span(a, b)[0]
    law = FullLaw(
        constraints=[length - inputs.parameter("rest")], outputs=[inputs.multiplier(), length]
    )
    return kernels("distance", inputs, law)


def guide() -> str:
    """A point that keeps given offsets from another along three directions fixed in a body.

    A zero direction, with a zero offset, holds nothing.
    """
    inputs = Inputs()
    a, b = inputs.frame(), inputs.point()
    chord = a.rotation.T * (b.position - a.position)
    misses = [
        chord.dot(inputs.vector(f"normal{k}")) - inputs.signal(f"offset{k}") for k in range(3)
    ]
    return kernels("guide", inputs, FullLaw(constraints=misses))


def right_angles() -> str:
    """Three pairs of directions, one fixed in each body, that stay at right angles.

    A pair of zero vectors holds nothing.
    """
    inputs = Inputs()
    a, b = inputs.rotation(), inputs.rotation()
    cosines = [
        (a.rotation * inputs.vector(f"in_a{k}")).dot(b.rotation * inputs.vector(f"in_b{k}"))
        for k in range(3)
    ]
    return kernels("right angles", inputs, FullLaw(constraints=cosines, reaction=b))


def motor() -> str:
    """A hinge held at an angle: that of a spoke fixed in one body, on a dial fixed in the other."""
    inputs = Inputs()
    a, b = inputs.rotation(), inputs.rotation()
    zero, quarter = a.rotation * inputs.vector("zero"), a.rotation * inputs.vector("quarter")
    spoke, angle = b.rotation * inputs.vector("spoke"), inputs.signal("angle")
    x, y = spoke.dot(zero), spoke.dot(quarter)
    # Measured from the demanded angle, so that it may pass through any number of turns.
    lag = sp.atan2(y * sp.cos(angle) - x * sp.sin(angle), x * sp.cos(angle) + y * sp.sin(angle))
    return kernels("motor", inputs, FullLaw(constraints=[lag], reaction=b))


def joint_spring() -> str:
    """The effort of a spring and a damper along the axis, and the spring's energy."""
    arguments = sp.symbols("stiffness damping rest travel speed", real=True)
    stiffness, damping, rest, travel, speed = arguments
    energy = stiffness * (travel - rest) ** 2 / 2
    effort = -energy.diff(travel) - damping * speed
    return module(function("spring_effort", arguments, [effort, energy]))


GENERATED = [coincidence, distance, guide, right_angles, motor, joint_spring]
