"""The pieces of a line, each with its own mass and weight. The output is the tension."""

from femrigid.engine.system import Element
from femrigid.generated import link, segment

# Nodes: two points. Parameters: rest length, mass, EA, BA.
SEGMENT = Element.printed(segment)
# Nodes: two points and a multiplier. Parameters: length, mass, diameter.
LINK = Element.printed(link)
