"""Springs, and forces and torques that follow signals."""

from femrigid.engine.system import Element
from femrigid.generated import damper, force, spring, torque

# Nodes: two points. Parameters: rest length, stiffness, damping. Outputs: tension, length.
SPRING = Element.generated(spring)
# Nodes: a point, and the rotation in whose axes the three signals are. Outputs: the force.
FORCE = Element.generated(force)
# Nodes: a rotation, and the rotation in whose axes the three signals are. Outputs: the torque.
TORQUE = Element.generated(torque)
# Nodes: a point and a rotation. Parameters: linear and quadratic damping along three axes; those
# as the columns of a matrix in the rotation's axes, row by row; 1 for a cylinder along the third.
# Outputs: the force.
DAMPER = Element.generated(damper)
