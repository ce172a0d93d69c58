"""MoorDyn's rods: rigid cylinders, and joints of no length that pass a bending moment."""

from typing import Any

import numpy as np

from femrigid.components.base import Component
from femrigid.components.bodies.bodies import Body, RigidBody
from femrigid.components.bodies.kernels import MASS, ROTARY_INERTIA
from femrigid.components.capabilities import Footprint, Mass, Segments, Volume
from femrigid.components.context import BuildContext
from femrigid.components.lines.cable import Cable
from femrigid.components.lines.kernels import BEND
from femrigid.components.lines.lines import Line
from femrigid.components.lines.sections import in_series
from femrigid.engine.builder import Site
from femrigid.importers.moordyn.mounted import MountedBody
from femrigid.spatial import rotation_matrix

# What a free body gets for a mass in kg, or a squared radius of gyration in m², of zero.
NEXT_TO_NOTHING = 1e-6


class _Cylinder:
    """A solid cylinder from the origin of a body along its z. A floor carries it as a line."""

    length: float  # m
    diameter: float  # m
    segments: int
    mass: Any

    def _declare_footprint(self, context: BuildContext, origin: Site, axis: np.ndarray) -> None:
        builder, rest = context.builder, self.length / self.segments
        sites = [_along(origin, k * rest * axis) for k in range(self.segments + 1)]
        motions = np.array([context.motion(site) for site in sites])
        nodes = builder.points(motions[:, 0], motions[:, 1], free=False)
        for node, site in zip(nodes, sites, strict=True):
            builder.attach(node, site)
        like = Cable(1, self.mass / self.length, diameter=self.diameter)
        rests = builder.signal_rows([rest] * self.segments)
        context.declare(self, Footprint(Segments(nodes, rest, rests, like)))  # type: ignore[arg-type]


def _along(origin: Site, offset: np.ndarray) -> Site:
    return origin._replace(offset=tuple(origin.offset + offset))


def _moments(mass: float, length: float, diameter: float) -> np.ndarray:
    axial = max(diameter**2 / 8, NEXT_TO_NOTHING)
    return mass * np.array([axial / 2 + length**2 / 12] * 2 + [axial])


class RigidRod(RigidBody, _Cylinder):
    """A rod that is free or pinned."""

    def __init__(
        self, mass: float, length: float, diameter: float, segments: int, **options: Any
    ) -> None:
        inertia = _moments(mass, length, diameter)
        super().__init__(mass, inertia, center_of_mass=(0, 0, length / 2), **options)
        self.length, self.diameter, self.segments = length, diameter, segments

    def _build(self, context: BuildContext) -> Site:
        origin = super()._build(context)
        self._declare_footprint(context, origin, np.eye(3)[2])
        return origin


class MountedRod(MountedBody, _Cylinder):
    """A rod that is fixed to a body, which gains its mass."""

    _massless, _load_order = False, 2

    def __init__(
        self, carrier: Body, mass: float, length: float, diameter: float, segments: int, **pose: Any
    ) -> None:
        super().__init__(carrier, **pose)
        self.mass, self.length, self.diameter, self.segments = mass, length, diameter, segments

    def _wetted(self) -> list[Any]:
        return [self]  # by a member on its carrier

    def _build(self, context: BuildContext) -> Site:
        builder, axes = context.builder, rotation_matrix(self.orientation)
        origin = super()._build(context)
        node = builder.dependent(_along(origin, self.length / 2 * axes[:, 2]))
        inertia = axes * _moments(self.mass, self.length, self.diameter) @ axes.T
        builder.add(MASS, [node], [self.mass])
        builder.add(ROTARY_INERTIA, [origin.rotation], inertia.flat[[0, 4, 8, 1, 2, 5]])
        context.declare(self, Mass(node, self.mass, origin.rotation, inertia), Volume(Site(node)))
        context.add_fields(self, lambda frames: {"center_of_mass": frames.position(node)}, {})
        self._declare_footprint(context, origin, axes[:, 2])
        return origin


class BendingJoint(Component):
    """The bending moment between two lines that end on one point, as at a junction of sections.

    `ends` has 0 for a line that starts there, and -1 for one that ends there.
    """

    _massless = True
    first: Line
    second: Line
    ends: tuple[int, int]

    def __init__(self, first: Line, second: Line, ends: tuple[int, int], name: str) -> None:
        super().__init__(name)
        self.first, self.second, self.ends = first, second, ends

    def _build(self, context: BuildContext) -> None:
        (i, j), lines = self.ends, (self.first, self.second)
        a, b = (context.of(x, Segments)[end] for x, end in zip(lines, self.ends, strict=True))
        (ei,) = in_series(np.array([a.rest, b.rest]), np.array([a.cable.ei, b.cable.ei]))
        corner = a.nodes[-2 if i else 1], a.nodes[i], b.nodes[-2 if j else 1]
        context.builder.add(BEND, corner, [ei, min(a.rest, b.rest)], [a.rests[i], b.rests[j]])
