"""A point that keeps given offsets from another along three directions fixed in a body.

A zero direction, with a zero offset, holds nothing.
"""

from femrigid.symbolic.kernel import kernels
from femrigid.symbolic.law import FullLaw, Inputs


def source() -> str:
    inputs = Inputs()
    a, b = inputs.frame(), inputs.point()
    chord = a.rotation.T * (b.position - a.position)
    misses = [
        chord.dot(inputs.vector(f"normal{k}")) - inputs.signal(f"offset{k}") for k in range(3)
    ]
    return kernels("guide", inputs, FullLaw(constraints=misses))
