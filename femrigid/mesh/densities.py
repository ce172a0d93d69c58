"""From the densities that a user gives to one for each cell."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from femrigid.errors import MeshError
from femrigid.mesh.mesh import Mesh, listing

_GREATEST = 1e30


def cell_densities(mesh: Mesh, density: float | Mapping[Any, float]) -> np.ndarray:
    """(cells,), kg/m³, from one number or a dict by region that covers every cell."""
    count = sum(map(len, mesh.cells.values()))
    if not isinstance(density, Mapping):
        return np.full(count, checked_density(mesh, density))
    names = list(density)
    # The last value, at index -1, marks cells that no region has claimed yet.
    values = np.array([*(checked_density(mesh, density[name], name) for name in names), np.nan])
    owner = np.full(count, -1)
    for i, name in enumerate(names):
        cells = mesh.region(name)
        earlier = owner[cells]
        if len(rivals := earlier[(earlier >= 0) & (values[earlier] != values[i])]):
            raise MeshError(
                f"{mesh.label}: regions {str(names[rivals[0]])!r} and {str(name)!r} share cells, "
                f"but have densities {values[rivals[0]]:g} and {values[i]:g}. Give densities to "
                "regions that do not overlap."
            )
        owner[cells] = i
    if (bare := owner < 0).any():
        raise MeshError(f"{mesh.label}: {bare.sum()} cells have no density. {_remedy(mesh, bare)}")
    return values[owner]


def checked_density(mesh: Mesh, value: Any, region: Any = None) -> float:
    """A density as a float. Only that of a region may be zero."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, Real) and not isinstance(value, bool):
        density = float(value)
        if 0 < density < _GREATEST or (density == 0 and region is not None):
            return density
    what = "density" if region is None else f"the density of region {str(region)!r}"
    raise MeshError(f"{mesh.label}: {what} is {value!r:.60}. Give a positive number in kg/m³.")


def _remedy(mesh: Mesh, bare: np.ndarray) -> str:
    wholly = [name for name, cells in mesh.regions.items() if bare[cells].all()]
    partly = [name for name, cells in mesh.regions.items() if bare[cells].any()]
    if not partly:
        return "They are in no region, so give one density for the whole mesh."
    return f"Give one for their regions, among {listing(wholly or partly)}."
