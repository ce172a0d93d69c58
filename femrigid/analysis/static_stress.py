"""The stress in a mesh by itself, under steady loads."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from femrigid import _checks as checks
from femrigid.errors import ModelError
from femrigid.fem.matrices import ByRegion
from femrigid.fem.recovery import Recovery
from femrigid.fem.solid import Flexibility, Solid
from femrigid.mesh import Mesh
from femrigid.results.stress import Stress


def static(
    mesh: Mesh,
    youngs_modulus: ByRegion,
    poisson_ratio: ByRegion,
    *,
    fixed: Any = (),
    forces: Mapping[Any, ArrayLike] | None = None,
    torques: Mapping[Any, ArrayLike] | None = None,
    density: ByRegion | None = None,
    gravity: ArrayLike = (0, 0, 0),
) -> Stress:
    """The displacement and the stress of a solid under small strains. Tet4 is raised to Tet10.

    Parameters
    ----------
    mesh : a `Mesh` of tetrahedra in one piece, in m.
    youngs_modulus, poisson_ratio : Pa and a ratio; numbers, or dicts by region.
    fixed : the names of the node sets that are held. With none, inertia balances the loads.
    forces, torques : dicts from a node set, or a place (x, y, z), to (3,), N and N·m, mesh axes. A
        force is an even traction on the set's faces, and a torque a linear one.
    density : kg/m³; a number, or a dict by region. Needed with gravity, or with nothing fixed.
    gravity : (3,), m/s², mesh axes.
    """
    solid = Solid(mesh, youngs_modulus, poisson_ratio, density, "fem.static")
    held, pull = solid.held(fixed), checks.vector(gravity, "fem.static: gravity")
    if density is None and (pull.any() or not len(held)):
        cause = (
            "there is gravity"
            if len(held)
            else "nothing is fixed, so inertia must balance the loads"
        )
        raise ModelError(
            f"fem.static: {cause}. Give a density" + ", or fix a set" * (not len(held)) + "."
        )
    loads = (
        np.outer(solid.masses.sum(axis=1), pull)
        if pull.any()
        else np.zeros(solid.mesh.points.shape)
    )
    for name, given, columns in ("forces", forces, slice(3)), ("torques", torques, slice(3, 6)):
        check = checks.optional(checks.instance(Mapping, "a dict from a node set to a vector"))
        for where, value in (check(given, f"fem.static: {name}") or {}).items():
            what = f"fem.static: {name}[{where!r}]"
            place = (
                checks.vector(where, f"fem.static: a place in {name}")
                if isinstance(where, tuple)
                else where
            )
            loads += solid.unit_loads(place)[..., columns] @ checks.vector(value, what)
    moved = Flexibility(solid, held)(loads[..., None])[..., 0]
    return Stress._of(Recovery(solid.mesh, solid.material), moved)
