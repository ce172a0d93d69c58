"""Water on a body of a given volume, which passes through the surface as a sphere."""

from femrigid.symbolic.hydrodynamics import sphere_share
from femrigid.symbolic.immersion import body_law, buoyant_potential, sampled_flow
from femrigid.symbolic.kernel import kernels
from femrigid.symbolic.law import Inputs


def source() -> str:
    inputs = Inputs()
    body = inputs.frame()
    (radius, displaced), centre = inputs.parameters("radius displaced"), inputs.vector("centre")
    position = inputs.nodes[0].q + body.rotation * centre
    water = sampled_flow(inputs, position)
    share, sunk = sphere_share(water.depth, radius)
    lift = share * displaced * (water.acceleration - inputs.gravity)
    stored = displaced * buoyant_potential(inputs, sunk, share * position)
    law = body_law(inputs, body, centre, water, share, lift, stored)
    return kernels("water on body", inputs, law)
