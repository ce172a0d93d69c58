"""Fixed shapes."""

import os
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from femrigid import _checks as checks
from femrigid._pickles import public
from femrigid.components.base import Component
from femrigid.components.bodies.bodies import mesh_or_path
from femrigid.components.capabilities import Collider
from femrigid.components.contact.solids import Ball, Cylinder, Polyhedron, Solid
from femrigid.components.context import BuildContext
from femrigid.engine.builder import Site
from femrigid.engine.system import UPRIGHT
from femrigid.errors import ModelError
from femrigid.mesh import Mesh
from femrigid.results import fields
from femrigid.results.fields import FieldInfo


@public
class Obstacle(Component):
    """A fixed solid. Only what a `Contact` pairs with it feels it.

    Parameters
    ----------
    mesh : a `Mesh` or the path of a file, in m and world axes. It may be concave.
    """

    # After what moves, which chooses the reference point.
    _stage, _massless = 2, True

    def __init__(self, mesh: Mesh | str | os.PathLike[str], *, name: str | None = None) -> None:
        super().__init__(name)
        vertices, triangles = mesh_or_path(mesh, f"{self.label}: mesh").surface()
        self._center = (vertices.min(axis=0) + vertices.max(axis=0)) / 2
        self._solid: Solid = Polyhedron(vertices - self._center, triangles)

    @classmethod
    def box(
        cls, size: ArrayLike, center: ArrayLike = (0, 0, 0), *, name: str | None = None
    ) -> Self:
        """A box along the world's axes, with sides `size` (3,), m, about `center` (3,), m."""
        box = cls._about(center, name)
        sets = checks.per_axis(size, f"{box.label}: size")
        if not sets.all():
            raise checks.refuse(f"{box.label}: size", size, "Give lengths above zero.")
        box._solid = Polyhedron(*Mesh.box(sets).surface())
        return box

    @classmethod
    def sphere(
        cls, radius: float, center: ArrayLike = (0, 0, 0), *, name: str | None = None
    ) -> Self:
        """An exact sphere of `radius`, m, about `center` (3,), m."""
        sphere = cls._about(center, name)
        sphere._solid = Ball(checks.positive(radius, f"{sphere.label}: radius"))
        return sphere

    @classmethod
    def cylinder(
        cls, radius: float, start: ArrayLike, end: ArrayLike, *, name: str | None = None
    ) -> Self:
        """An exact cylinder of `radius`, m, with flat ends about `start` and `end` (3,), m."""
        cylinder = cls._about((0, 0, 0), name)
        first = checks.vector(start, f"{cylinder.label}: start")
        half = (checks.vector(end, f"{cylinder.label}: end") - first) / 2
        if not half.any():
            raise ModelError(
                f"{cylinder.label}: start and end are both {tuple(first.tolist())}. "
                "Give the centres of its two ends."
            )
        cylinder._center = first + half
        cylinder._solid = Cylinder(checks.positive(radius, f"{cylinder.label}: radius"), half)
        return cylinder

    @classmethod
    def _about(cls, center: ArrayLike, name: str | None) -> Self:
        obstacle = cls.__new__(cls)
        Component.__init__(obstacle, name)
        obstacle._center = checks.vector(center, f"{obstacle.label}: center")
        return obstacle

    def _build(self, context: BuildContext) -> Site:
        used = context.shared(
            Obstacle, lambda: {x for part in context.model for x in part._needs()}
        )
        if self not in used:
            checks.warn(
                f"{context.label(self)} is in no Contact, so everything passes through it. Add "
                "Contact(obstacle, part) for each part that it should stop."
            )
        vertices, triangles = self._solid.surface()
        info = {"vertices": fields.LOCATION, "triangles": FieldInfo()}
        context.report(
            self, "obstacle", info=info, vertices=vertices + self._center, triangles=triangles
        )
        (point,) = context.builder.points(context.local(np.array([self._center])), free=False)
        context.declare(self, Collider(site := Site(int(point), UPRIGHT), solid=self._solid))
        return site

    def _cannot_touch(self) -> None:
        return None
