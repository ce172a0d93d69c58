"""Bending between neighbouring segments of a line."""

from femrigid.engine.system import Element
from femrigid.generated import bend

# Nodes: three points in a row. Parameters: EI, the length of a whole segment.
# Signals: the unstretched lengths of the two segments.
BEND = Element.printed(bend)
