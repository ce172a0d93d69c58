"""Drag and added mass of a mesh body, at the centre of what `elements.hull` finds under water."""

import sympy as sp

from femrigid.symbolic.immersion import body_law, buoyant_potential, sampled_flow
from femrigid.symbolic.kernel import kernels
from femrigid.symbolic.law import Inputs


def source() -> str:
    inputs = Inputs()
    body, displaced = inputs.frame(), inputs.parameter("displaced")
    place = inputs.nodes[0].q
    pose, found, *slopes = (
        sp.Matrix([inputs.symbol(f"wet{j}_{k}", f"batch.wet[i, {j}][{k}]") for k in range(4)])
        for j in range(6)
    )
    # Since the hull was last integrated.
    change = sp.Matrix([*body.rotation[2, :], place[2]]) - pose
    *centre, share = found + sp.Matrix.hstack(*slopes) * change
    position = place + body.rotation * sp.Matrix(centre)
    water = sampled_flow(inputs, position)
    # The pressure on the hull answers only to the vertical part of gravity.
    lift = -share * displaced * sp.diag(1, 1, 0) * inputs.gravity
    stored = displaced * buoyant_potential(inputs, share * water.depth, share * position)
    law = body_law(inputs, body, sp.Matrix(centre), water, share, lift, stored)
    return kernels("water on hull", inputs, law)
