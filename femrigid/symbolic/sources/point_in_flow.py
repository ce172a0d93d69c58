"""Buoyancy, drag and added mass of a point, which passes through the surface as a sphere."""

import sympy as sp

from femrigid.symbolic.hydrodynamics import quadratic_drag, sphere_share
from femrigid.symbolic.immersion import buoyant_potential, measured_velocity, sampled_flow
from femrigid.symbolic.kernel import kernels
from femrigid.symbolic.law import FullLaw, Inputs


def source() -> str:
    inputs = Inputs()
    point, (node,) = inputs.point(), inputs.nodes
    radius, displaced, drag, added = inputs.parameters("radius displaced drag added")
    water, speed = sampled_flow(inputs, node.q), measured_velocity(inputs, 0)
    share, sunk = sphere_share(water.depth, radius)
    force = (
        displaced * (water.acceleration - inputs.gravity)
        + quadratic_drag(drag * sp.ones(3, 1), water.velocity - node.v)
        + added * (water.acceleration - node.a)
    )
    law = FullLaw(
        forces={point: share * force},
        stored=displaced * buoyant_potential(inputs, sunk, share * node.q),
        kinetic=share * added * speed.dot(speed) / 2,
    )
    return kernels("water on point", inputs, law)
