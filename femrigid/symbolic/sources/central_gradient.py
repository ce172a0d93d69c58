"""What a body's extent adds to the pull on its mass: MacCullagh's term of the potential.

Its slope by a turn is the gravity-gradient torque, 3 μ / r³ times up × I up.
"""

import sympy as sp

from femrigid.symbolic.kernel import kernels
from femrigid.symbolic.law import FullLaw, Inputs


def source() -> str:
    inputs = Inputs()
    body = inputs.frame()
    mu, xx, xy, xz, yy, yz, zz = inputs.parameters("mu xx xy xz yy yz zz")
    inertia = sp.Matrix([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]])
    radius = sp.sqrt(body.position.dot(body.position))
    up = body.rotation.T * body.position / radius
    energy = mu * (3 * up.dot(inertia * up) - inertia.trace()) / (2 * radius**3)
    return kernels("gravity gradient", inputs, FullLaw(energy=energy))
