"""The drag of wind."""

from femrigid.engine.system import Element
from femrigid.generated import wind_drag

# Nodes: a point, and the rotation in whose axes the drag is. Parameters: ρ Cd A / 2 along those;
# the ground's z, the reference height and the shear; 1 if the ground is water. Signals: the wind at
# that height. Outputs: the force, and the wind at the point.
WIND_DRAG = Element.generated(wind_drag)
