"""What a component's build step declares, so that gravity, water, floor and contact can act on it.

Loads look for these, never for a class. Units are SI, and nodes are those of the builder.
"""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from femrigid.engine.builder import Site

# The key in `BuildContext.shared` of the first nodes of the lines that are in contact with
# themselves.
SELF_CONTACT = "self-contact"


@dataclass(frozen=True)
class Mass:
    """A mass at a point. With a rotation, its `inertia` is (3, 3) about that point, in body axes.

    In water it needs a `Volume` or a `Hull` on that point, and over a floor a `Collider` or a
    `Footprint`.
    """

    point: int
    mass: float
    rotation: int = -1
    inertia: Any = None


class Stowage(Protocol):
    """The part of a line that is on a winch."""

    mount: int  # a dependent node at the winch, which carries the stowed cable
    stowed: int  # the row of `System.signals` with the stowed length in m
    root: int  # the row with the index of the root segment; those before it are stowed. Or -1


@dataclass(frozen=True)
class Segments:
    """A row of points with cable between them. It is its own mass, volume and collider."""

    nodes: np.ndarray  # one range of points
    rest: float  # the unstretched length of a whole segment
    rests: np.ndarray  # consecutive rows of `System.signals`, with that of each just now
    cable: Any  # a `Cable`
    rigid: bool = False  # whether each is a solid link, rather than two lumped halves
    ends: tuple[Any, ...] = ()  # the attachments that carry its end segments
    winch: Stowage | None = None
    wraps: Any = ()  # the segments that lie on sheaves, which shelter them from the flow
    flows: Any = None  # (nodes, 4): what the rope has beyond a node's velocity, in `System.v`
    longest: float = 0.0  # over sheaves, `rest` is a mean, and a segment may grow to this

    @property
    def reach(self) -> float:
        """From a node. Twice a segment allows for stretch, and for the longer one at a winch."""
        return 2 * max(self.rest, self.longest) + self.cable.diameter

    @property
    def pairs(self) -> np.ndarray:
        """The two nodes of each segment."""
        return np.column_stack([self.nodes[:-1], self.nodes[1:]])


@dataclass(frozen=True)
class Volume:
    """Water is displaced at a site, which passes through the surface as a sphere.

    On a rotation, the last three have a value for each body axis. All zeros feel no water.
    """

    site: Site
    volume: float = 0.0
    radius: float = 0.0  # by default, that of the volume
    drag_area: Any = 0.0
    added_mass_coefficient: Any = 0.0
    angular_drag: Any = 0.0
    # On a rotation: nothing fades at the surface, and the buoyancy acts at the site's point.
    submerged: bool = False


@dataclass(frozen=True)
class Hull:
    """Water presses on a mesh, whose origin is at a site. The rest is as in a `Volume`."""

    site: Site
    mesh: Any
    center_of_buoyancy: np.ndarray | None = None  # in the mesh's frame, if it is not its centroid
    drag_area: Any = 0.0
    added_mass_coefficient: Any = 0.0
    angular_drag: Any = 0.0


@dataclass(frozen=True)
class Footprint:
    """A rigid cylinder, which a floor carries as it would this line of dependent points."""

    segments: Segments


@dataclass(frozen=True)
class Collider:
    """A rigid shape at a site: a `mesh`, a `solid`, or else a sphere about the site's point.

    A sphere of no radius rests on a floor, but touches nothing else.
    """

    site: Site
    radius: float = 0.0
    mesh: Any = None
    solid: Any = None  # a `contact.solids.Solid`
