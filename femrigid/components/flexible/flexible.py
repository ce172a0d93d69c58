"""The flexible body and its interfaces, as users describe them."""

import os
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from femrigid import _checks as checks
from femrigid._checks import Checked
from femrigid._pickles import public
from femrigid.components.bodies.bodies import BODY_FIELDS, Body, BodyPoint, RigidBody, mesh_or_path
from femrigid.components.capabilities import Mass, Volume
from femrigid.components.context import BuildContext
from femrigid.components.flexible.build import add_flexibility, watch_turn
from femrigid.components.flexible.ties import interface_motion, tie_values
from femrigid.engine.builder import Site
from femrigid.errors import ModelError
from femrigid.fem.basis import Basis, follow, reduce
from femrigid.fem.faces import Patch
from femrigid.fem.matrices import ByRegion
from femrigid.fem.properties import mass_properties
from femrigid.fem.solid import Solid
from femrigid.fem.vibration import mode_count
from femrigid.mesh import Mesh
from femrigid.results.state import Record, Records
from femrigid.spatial import rigid_motion, rotation_matrix

MAX_INTERFACES = 30
_MATERIAL = "mesh", "density", "youngs_modulus", "poisson_ratio"
_CACHES = "_elastic", "_kept", "_followed"
_DERIVED = "mass", "inertia", "center_of_mass"


def _by_region(value: Any, what: str) -> Any:
    """`Solid` checks the numbers. A copy, because a later change to a dict would go unseen."""
    return dict(value) if isinstance(value, Mapping) else checks.number(value, what)


@public
class FlexibleBody(RigidBody):
    """An elastic body, with small strains in any large motion. It starts undeformed.

    Joints, lines and loads attach through `interface` and `point`. Water, floor and contact act on
    its undeformed shape, and do not bend it.

    Its results are a body's, for its mean axes, and the `amplitudes` (m,) in m of the shapes that
    it deforms in, whose `frequencies` are in Hz. `stress` gives its displacement and stress.

    Parameters
    ----------
    mesh : a `Mesh` of tetrahedra in one piece, or a path. Tet4 is raised to Tet10.
    density, youngs_modulus, poisson_ratio : kg/m³, Pa and a ratio; numbers, or dicts by region.
    modes : how many vibration modes. The static fields of its spin and its interfaces come on top.
    damping_ratio : of each mode of the free body, as a fraction of critical.
    options : as for `RigidBody`: `position`, `orientation`, `velocity`, `angular_velocity`, `name`,
        and those for water.
    """

    _takes_no_joint = "It bends, so say where on it, with .interface(where)."
    mesh = Checked(mesh_or_path)
    density = Checked(_by_region)
    youngs_modulus = Checked(_by_region)
    poisson_ratio = Checked(_by_region)
    modes = Checked(mode_count)
    damping_ratio = Checked(checks.non_negative)

    def __init__(
        self,
        mesh: Mesh | str | os.PathLike[str],
        density: ByRegion,
        youngs_modulus: ByRegion,
        poisson_ratio: ByRegion,
        *,
        modes: int = 10,
        damping_ratio: float = 0.01,
        **options: Any,
    ) -> None:
        super().__init__(1.0, (1, 1, 1), mesh=mesh, **options)
        if "center_of_mass" in options:
            self._refuse("center_of_mass")
        self.modes, self.damping_ratio = modes, damping_ratio
        self.density, self.youngs_modulus, self.poisson_ratio = (
            density,
            youngs_modulus,
            poisson_ratio,
        )
        self._interfaces: dict[Any, Interface] = {}
        self._derive()

    def __setattr__(self, name: str, value: Any) -> None:
        before, made = vars(self).copy(), "_interfaces" in vars(self)
        if made and name in _DERIVED:
            self._refuse(name)
        super().__setattr__(name, value)
        if made and name in _MATERIAL:
            try:
                self._derive()
            except ValueError:
                self.__dict__ = before
                raise

    def __getstate__(self) -> dict[str, Any]:
        return {key: x for key, x in vars(self).items() if key not in _CACHES}

    @classmethod
    def from_mesh(cls, *_: Any, **__: Any) -> NoReturn:
        """Not for a flexible body, whose constructor takes the mesh."""
        raise ModelError("FlexibleBody.from_mesh: call FlexibleBody(mesh, density, ...) itself.")

    def interface(self, where: ArrayLike | str, *, name: str | None = None) -> "Interface":
        """A massless body on this one, for joints, `Torque` and `Clamp`, with a body's results.

        It has the mean shift and turn of `where`, its origin there, and the mesh's axes. One
        `where` always gives one object. One that is not in the model has results too, when read.

        Parameters
        ----------
        where : a node set, whose faces take the load; the origin is their centroid. Or (3,), m,
            mesh axes: the load goes to the set centred there, or else round the nearest node.
        name : its name in results, if this is the first call for `where`.
        """
        if not isinstance(where, str):
            where = checks.vector(where, f"{self.label}: where")
        key = where if isinstance(where, str) else tuple(where.tolist())
        if any(other._body is not self for other in self._interfaces.values()):
            self._interfaces = {}  # this is a copy of another body
        if key not in self._interfaces:
            self._elastic.patch(where)
            self._interfaces[key] = Interface(self, where, name)
        elif name not in (None, self._interfaces[key].name):
            remedy = f"It is {self._interfaces[key]!r} already. Name it in the first call."
            raise checks.refuse(f"{self.label}: the name of the interface {key!r}", name, remedy)
        return self._interfaces[key]

    def point(self, where: ArrayLike | str = (0, 0, 0)) -> BodyPoint:
        """The attachment `interface(where).point()`."""
        return self.interface(where).point()

    @cached_property
    def _elastic(self) -> Solid:
        return Solid(self.mesh, self.youngs_modulus, self.poisson_ratio, self.density, self.label)

    @cached_property
    def _kept(self) -> dict[Any, Basis]:
        """The basis of the last analysis, by what it was made for."""
        return {}

    @cached_property
    def _followed(self) -> dict[bytes, Any]:
        """By patch, the shapes that `_responses` was last asked for, and its answer."""
        return {}

    def _implied(self) -> set[str]:
        return {*super()._implied(), "_interfaces"}

    def _refuse(self, name: str) -> NoReturn:
        raise ModelError(f"{self.label}: its {name} follows from its mesh and density. Set those.")

    def _derive(self) -> None:
        self.__dict__ = self.__getstate__()
        found = mass_properties(self._elastic.mesh, self.density)
        for name in _DERIVED:
            vars(RigidBody)[name].__set__(self, getattr(found, name))
        self._solid = True

    def _basis(self, patches: list[Patch]) -> Basis:
        key = self.modes, *(patch.key for patch in patches)
        if key not in self._kept:
            self._kept.clear()
            self._kept[key] = reduce(self._elastic, patches, self.modes)
        return self._kept[key]

    def _responses(self, patch: Patch, record: Record) -> tuple[np.ndarray, np.ndarray]:
        """How a patch follows the amplitudes of a run."""
        if not np.array_equal(record.constants.get("tets", ()), self._elastic.mesh.tets):
            raise ModelError(f"{self.label} is not the body of that name in the run.")
        if self._followed.get(patch.key, [None])[0] is not record.shapes:
            self._followed[patch.key] = record.shapes, follow(self._elastic, patch, record.shapes)
        return self._followed[patch.key][1]

    def _build(self, context: BuildContext) -> Site:
        frame = super()._build(context)
        used = (x for x in context.model if isinstance(x, Interface) and x._body is self)
        # Interfaces on the same faces move as one.
        found = {patch.key: patch for patch, _ in (interface._patch() for interface in used)}
        if len(found) > MAX_INTERFACES:
            raise ModelError(
                f"{context.label(self)} has {len(found)} interfaces, and the limit is "
                f"{MAX_INTERFACES}. Split it into several bodies."
            )
        patches = [found[key] for key in sorted(found)]
        sites = add_flexibility(context, self, frame, self._elastic, self._basis(patches), patches)
        context.shared(self, dict).update(zip(sorted(found), sites, strict=True))
        return frame


class Interface(Body):
    """What `FlexibleBody.interface` gives."""

    # Its nodes are free, so gravity, water and a floor must know that they have nothing to act on.
    _massless = False

    def __init__(self, body: FlexibleBody, where: str | np.ndarray, name: str | None) -> None:
        super().__init__(name)
        self._body, self._where, self.mesh = body, where, None

    def _cannot_touch(self) -> str | None:
        return "It has no shape. Give its body."

    def _patch(self) -> tuple[Patch, np.ndarray]:
        return self._body._elastic.patch(self._where)

    def _build(self, context: BuildContext) -> Site:
        frame, (patch, place) = context.parts(self._body), self._patch()
        centre: Site = context.shared(self._body, dict)[patch.key]
        origin = centre._replace(offset=tuple(place - patch.centre))
        context.declare(self, Mass(centre.point, 0.0), Volume(centre))
        self._report(context, origin, interface_of=context.model._names[self._body])
        where = self._where if isinstance(self._where, str) else tuple(self._where.tolist())
        label = f"{context.label(self._body)}: its interface {where!r}"
        watch_turn(context, label, frame.rotation, centre.rotation)
        return origin

    def _derived_from(self, records: Records) -> Record | None:
        """Its results in a run that it was not in, from the amplitudes."""
        body, (patch, place) = records[self._body], self._patch()
        if body.kind != "body":
            return None
        motion = "position", "velocity", "orientation", "angular_velocity"
        frame = tuple(getattr(body, name) for name in motion)
        responses = self._body._responses(patch, body)
        ties = tie_values(*responses, body.amplitudes, body.amplitude_rates)
        centre, velocity, orientation, spin = interface_motion(frame, patch.centre, ties)
        arm = rotation_matrix(orientation) @ (place - patch.centre)
        values = centre + arm, rigid_motion(velocity, spin, arm), orientation, spin
        fields = dict(zip(motion, values, strict=True), center_of_mass=centre)
        return Record("body", fields, {}, BODY_FIELDS)

    def _pose(self, context: BuildContext) -> tuple[np.ndarray, np.ndarray]:
        position, axes = self._body._pose(context)
        return position + axes @ self._patch()[1], axes
