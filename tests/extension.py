"""For the tests whose elements and components are their own."""

import numpy as np

import femrigid as fr
from femrigid.components.base import Component
from femrigid.engine.system import Element
from femrigid.symbolic.codegen.user_laws import generated


def element_of(inputs, law, **traits):
    return Element.generated(generated(inputs, law), **traits)


class Built(Component):
    """A component whose build step is a function of itself and the context."""

    def __init__(self, build, name="own"):
        super().__init__(name)
        self.build = build

    def _build(self, context):
        return self.build(self, context)


def model_of(*components, gravity=(0, 0, -10)):
    model = fr.Model(gravity=gravity)
    for component in components:
        model.add(component)
    return model


def in_orbit(*components):
    """With a mass at 7000 km, so that the reference point is far away and falls."""
    mu, radius = 3.986004418e14, 7e6
    craft = fr.PointMass(100, (radius, 0, 0), (0, np.sqrt(mu / radius), 0))
    return model_of(craft, *components, gravity=fr.CentralGravity(mu))
