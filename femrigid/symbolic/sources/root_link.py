"""The link of a chain that a winch feeds: a solid cylinder of changing length."""

import sympy as sp

from femrigid.symbolic.kernel import kernels
from femrigid.symbolic.reeling import Root


def source() -> str:
    root = Root()
    diameter = root.inputs.parameter("diameter")
    coupling = sp.Rational(1, 6) - (diameter / root.cable) ** 2 / 16
    law = root.law(root.inputs.multiplier(), coupling, constraints=[root.length - root.rest])
    return kernels("root link", root.inputs, law)
