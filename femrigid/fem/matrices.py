"""The sparse matrices of a whole mesh."""

from collections.abc import Mapping
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from femrigid import spatial
from femrigid._numba.cache import announcing
from femrigid.errors import MeshError, ModelError
from femrigid.fem.pattern import node_pattern
from femrigid.fem.tet_integrals import add_stiffness, masses
from femrigid.mesh.densities import cell_densities
from femrigid.mesh.mesh import Mesh, listing

if TYPE_CHECKING:
    from scipy.sparse import csr_array

ByRegion = float | Mapping[Any, float]

# The open range of each elastic constant, and the remedy for a value outside it.
_RANGES = {
    "youngs_modulus": (0, 1e30, "Give a positive number in Pa."),
    "poisson_ratio": (-1, 0.5, "Give a number above -1 and below 0.5, which is incompressible."),
}


def mass_matrix(mesh: Mesh, density: ByRegion, *, lumped: bool = False) -> "csr_array":
    """The consistent mass matrix ∫ ρ Nᵀ N dV.

    Parameters
    ----------
    mesh : Mesh of 4-node or of 10-node tetrahedra with n points, in m.
    density : kg/m³. One number, or a dict from region name or number to density.
    lumped : keep only each element's diagonal, scaled to its whole mass.

    Returns
    -------
    (3n, 3n) sparse, kg, ordered x0, y0, z0, x1, … A point that no cell uses has empty rows.
    """
    from scipy import sparse

    require_mesh(mesh, "mass_matrix").require_solid_tets("a mass matrix")
    densities = cell_densities(mesh, density)
    if not lumped:
        return sparse.kron(nodal_masses(mesh, densities), sparse.eye_array(3), format="csr")
    data = np.zeros(len(mesh.points))
    with announcing():
        for cells, integrals in masses(mesh):
            diagonals = np.einsum("caa->ca", integrals)
            traces = np.maximum(diagonals.sum(axis=1), np.finfo(float).tiny)
            scales = densities[cells] * (integrals.sum(axis=(1, 2)) / traces)
            np.add.at(data, mesh.tets[cells], scales[:, None] * diagonals)
    return sparse.diags_array(np.repeat(data, 3), format="csr")


def nodal_masses(mesh: Mesh, densities: np.ndarray) -> "csr_array":
    """(n, n), kg: the consistent mass matrix of one axis, from each cell's density."""
    from scipy import sparse

    count = len(mesh.points)
    with announcing():
        starts, columns, slots, _ = node_pattern(mesh.tets, count)
        data = np.zeros(len(columns))
        for cells, integrals in masses(mesh):
            integrals *= densities[cells, None, None]
            np.add.at(data, slots[cells].ravel(), integrals.ravel())
    return sparse.csr_array((data, columns, starts), shape=(count, count))


def stiffness_matrix(mesh: Mesh, youngs_modulus: ByRegion, poisson_ratio: ByRegion) -> "csr_array":
    """The stiffness matrix ∫ Bᵀ D B dV of a free, isotropic solid under small strains.

    Parameters
    ----------
    mesh : Mesh of 4-node or of 10-node tetrahedra with n points, in m.
    youngs_modulus : Pa. One number, or a dict from region name or number to modulus.
    poisson_ratio : above -1 and below 0.5. One number, or such a dict.

    Returns
    -------
    (3n, 3n) sparse, N/m, ordered x0, y0, z0, x1, … A point that no cell uses has empty rows.
    """
    require_mesh(mesh, "stiffness_matrix").require_solid_tets("a stiffness matrix")
    constants = lame_constants(mesh, youngs_modulus, poisson_ratio, "stiffness_matrix")
    return stiffness_of(mesh, *constants)


def lame_constants(
    mesh: Mesh, youngs_modulus: ByRegion, poisson_ratio: ByRegion, caller: str
) -> np.ndarray:
    """(2, cells), Pa: Lamé's first constant and the shear modulus."""
    modulus = _cell_values(mesh, youngs_modulus, "youngs_modulus", caller)
    ratio = _cell_values(mesh, poisson_ratio, "poisson_ratio", caller)
    shear = modulus / (2 * (1 + ratio))
    return np.array([2 * shear * ratio / (1 - 2 * ratio), shear])


def stiffness_of(mesh: Mesh, lame: np.ndarray, shear: np.ndarray) -> "csr_array":
    """`stiffness_matrix`, from `lame_constants`."""
    from scipy import sparse

    with announcing():
        starts, columns, slots, order = node_pattern(mesh.tets, len(mesh.points))
        blocks = np.zeros((len(columns), 3, 3))
        add_stiffness(mesh, order, lame, shear, slots, blocks)
    del slots  # before the change of format, where memory peaks
    matrix = sparse.bsr_array((blocks, columns, starts), shape=(mesh.points.size,) * 2)
    return matrix.tocsr()


def rigid_map(mesh: Mesh, origin: ArrayLike) -> "csr_array":
    """T, which maps a rigid motion (u, θ) to u + θ × (x - origin) at each point x.

    Parameters
    ----------
    mesh : Mesh with n points, in m.
    origin : (3,), m, mesh axes. The point that the body turns about.

    Returns
    -------
    (3n, 6) sparse. Times the origin's velocity [m/s] stacked on the angular velocity [rad/s], it
    gives vx0, vy0, vz0, vx1, … [m/s].
    """
    from scipy import sparse

    arms = require_mesh(mesh, "rigid_map").points - _point(origin)
    return sparse.csr_array(spatial.rigid_map(arms).reshape(-1, 6))


def require_mesh(mesh: Any, caller: str) -> Mesh:
    if not isinstance(mesh, Mesh):
        raise MeshError(f"{caller} takes a Mesh, not {mesh!r:.60}. Use load_mesh on a file.")
    return mesh


def _point(origin: Any) -> np.ndarray:
    try:
        point = np.asarray(origin).astype(float, casting="same_kind")
    except (TypeError, ValueError):
        point = np.empty(0)
    if point.shape != (3,) or not np.isfinite(point).all():
        raise ModelError(f"rigid_map: origin is {origin!r:.60}. Give three finite numbers in m.")
    return point


def _cell_values(mesh: Mesh, given: Any, name: str, caller: str) -> np.ndarray:
    """An elastic constant for each cell, from one number or a dict that covers every cell."""
    if not isinstance(given, Mapping):
        return np.full(len(mesh.tets), _constant(given, name, "", caller))
    values = np.full(len(mesh.tets), np.nan)
    for region, value in given.items():
        cells, where = mesh.region(region), f" of region {str(region)!r}"
        number = _constant(value, name, where, caller)
        if (np.abs(values[cells] - number) > 0).any():
            raise ModelError(
                f"{caller}: {name}{where} is {number:g}, but another region gives some of "
                "its cells another value. Use regions that do not overlap."
            )
        values[cells] = number
    if (bare := np.isnan(values)).any():
        regions = [region for region, cells in mesh.regions.items() if bare[cells].any()]
        remedy = f"for their regions, among {listing(regions)}" if regions else "for the whole mesh"
        raise ModelError(f"{caller}: {bare.sum()} cells have no {name}. Give one {remedy}.")
    return values


def _constant(value: Any, name: str, where: str, caller: str) -> float:
    least, most, remedy = _RANGES[name]
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if is_number and least < value < most:
        return float(value)
    raise ModelError(f"{caller}: {name}{where} is {value!r:.60}. {remedy}")
