"""Inertia and weight of point masses and rigid bodies."""

from femrigid.engine.system import Element
from femrigid.generated import point_mass, rotary_inertia

# Nodes: a point. Parameters: mass.
MASS = Element.printed(point_mass)
# Nodes: a rotation. Parameters: the inertia's xx, yy, zz, xy, xz and yz, in body axes.
ROTARY_INERTIA = Element.printed(rotary_inertia)
