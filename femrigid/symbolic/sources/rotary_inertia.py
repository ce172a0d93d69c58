"""Inertia about a centre of mass. The rate of R I₀ Rᵀ ω holds the gyroscopic torque."""

import sympy as sp

from femrigid.symbolic.kernel import kernels
from femrigid.symbolic.law import FullLaw, Inputs


def source() -> str:
    inputs = Inputs()
    body = inputs.rotation()
    xx, yy, zz, xy, xz, yz = inputs.parameters("xx yy zz xy xz yz")
    inertia = sp.Matrix([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]])
    spin = body.rotation.T * body.angular_velocity
    return kernels("rotary inertia", inputs, FullLaw(kinetic=spin.dot(inertia * spin) / 2))
