"""The constraints that joints are made of. The last node of each is its multiplier."""

from femrigid.engine.system import Element
from femrigid.generated import coincidence, distance, guide, motor, right_angles

# Nodes: two points.
COINCIDENCE = Element.generated(coincidence)
# Nodes: two points. Parameters: length. Outputs: tension, length.
DISTANCE = Element.generated(distance, holds_distance=True)
# Nodes: a point, its rotation, another point. Parameters: three normals. Signals: three offsets.
GUIDE = Element.generated(guide)
# Nodes: two rotations. Parameters: three pairs of directions. Outputs: torque on the second.
RIGHT_ANGLES = Element.generated(right_angles)
# Nodes: two rotations. Parameters: the dial's 0° and 90°, and the spoke. Signals: the angle.
# Outputs: torque on the second.
MOTOR = Element.generated(motor)
