"""Mass, centre of mass and inertia of a mesh."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from femrigid.errors import MeshError
from femrigid.fem.integrals import rigid_mass_sums
from femrigid.mesh.densities import cell_densities, checked_density
from femrigid.mesh.mesh import Mesh


@dataclass(frozen=True, eq=False)
class MassProperties:
    """What a rigid body needs of its mesh.

    Attributes
    ----------
    mass : kg.
    volume : m³.
    center_of_mass : (3,), m, mesh axes.
    inertia : (3, 3), kg m², about the centre of mass, in mesh axes, with negative products.
    principal_moments : (3,), kg m², ascending.
    principal_axes : (3, 3), right-handed unit columns in mesh axes, one for each moment.
    """

    mass: float
    volume: float
    center_of_mass: np.ndarray
    inertia: np.ndarray
    principal_moments: np.ndarray
    principal_axes: np.ndarray


def mass_properties(mesh: Mesh, density: float | Mapping[Any, float]) -> MassProperties:
    """Sum the rigid mass matrix Tᵀ M T over the cells of a mesh.

    Parameters
    ----------
    mesh : Mesh, in m.
    density : kg/m³. One number, or a dict from region name or number to density that covers
        every cell. A region may have density 0.
    """
    if not isinstance(mesh, Mesh):
        raise MeshError(f"mass_properties takes a Mesh, not {mesh!r:.60}. Use load_mesh on a file.")
    materials = _materials(mesh, density)
    origin = mesh.points[next(iter(mesh.cells.values()))[0, 0]]
    mass, volume, offset, inertia = _about(origin, mesh, materials)
    # Moving to a distant centre cancels digits, as on a slender part. Then sum about the centre.
    if mass * (offset @ offset) > 100 * np.linalg.eigvalsh(inertia)[0]:
        origin = origin + offset
        mass, volume, offset, inertia = _about(origin, mesh, materials)
    moments, axes = np.linalg.eigh(inertia)
    axes *= np.sign(axes[np.abs(axes).argmax(axis=0), range(3)])
    axes[:, 2] = np.cross(axes[:, 0], axes[:, 1])
    return MassProperties(mass, volume, origin + offset, inertia, moments, axes + 0.0)


def _materials(mesh: Mesh, density: Any) -> list[tuple[float, np.ndarray | None]]:
    """Each density with the mask of its cells; None stands for all."""
    if not isinstance(density, Mapping):
        return [(checked_density(mesh, density), None)]
    densities = cell_densities(mesh, density)
    return [(value, densities == value) for value in sorted(set(map(float, density.values())))]


def _about(
    origin: np.ndarray, mesh: Mesh, materials: list[tuple[float, np.ndarray | None]]
) -> tuple[float, float, np.ndarray, np.ndarray]:
    """Mass, volume, the centre's offset from `origin`, and the inertia about that centre."""
    sums = np.array([rigid_mass_sums(mesh, origin, cells) for _, cells in materials])
    mass, sx, sy, sz, xx, yy, zz, xy, xz, yz = np.array([value for value, _ in materials]) @ sums
    if not mass > 0:
        raise MeshError(f"{mesh.label}: the mass is {mass:g} kg. Give a volume a positive density.")
    offset = np.array([sx, sy, sz]) / mass
    inertia = np.array([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]])
    inertia -= mass * (offset @ offset * np.eye(3) - np.outer(offset, offset))
    return float(mass), float(sums[:, 0].sum()), offset, inertia
