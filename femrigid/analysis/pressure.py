"""The pressure of still water on a body, for its stress."""

from functools import cached_property
from typing import Any

import numpy as np

from femrigid.components.water.holds import find_holds
from femrigid.components.water.hull_mesh import without_cavities
from femrigid.fem.faces import Faces
from femrigid.fem.solid import Flexibility, Solid
from femrigid.mesh import Mesh
from femrigid.results.state import Record
from femrigid.results.stress_history import read
from femrigid.spatial import rotation_matrix


class Pressure:
    """Under water it is linear in place, so four fields serve. Other frames are solved one by one.

    `level` is the z of the surface in m, and `weight` the water's in N/m³.
    """

    def __init__(self, solid: Solid, mesh: Mesh, body: Record, level: float, weight: float) -> None:
        from scipy.spatial import KDTree

        self._solid, self._body, self._level, self._weight = solid, body, level, weight
        # Sealed cavities stay dry. The middle of each face is that of one of the hull's triangles.
        vertices, triangles = without_cavities(mesh.surface()[0] - solid.centre, mesh.surface()[1])
        middles = (solid.mesh.points[solid.outer[:, 3:]] - solid.centre).mean(axis=1)
        distances, nearest = KDTree(vertices[triangles].mean(axis=1)).query(middles)
        wet = distances < 1e-7 * np.ptp(vertices, axis=0).max()
        self._faces = Faces(solid.mesh.points, solid.outer[wet])
        arms = self._faces.places - solid.centre
        self._vertices, self._basis = vertices, np.dstack([np.ones(arms.shape[:2]), arms])
        holds = find_holds(vertices, triangles) if "flooded" in body.fields else []
        self._holds = np.reshape([x.faces[nearest[wet]] for x in holds], (-1, wet.sum()))

    def loads(self) -> np.ndarray:
        """(n, 3, 4): those of a pressure of 1 Pa, and of a rise of 1 Pa/m along each axis."""
        return self._faces.pressed(self._basis)

    def weights(self, frames: slice) -> np.ndarray:
        """(frames, 4), for `loads`; zero where the body is not wholly wet."""
        pressures, whole, _, _ = self._state(frames)
        return pressures * whole[:, None]

    def partial(self, frames: slice) -> np.ndarray | None:
        """(frames, n, 3), m: the displacement where it is partly wet, if it is in any of them."""
        pressures, _, partly, dry = self._state(frames)
        if not partly.any():
            return None
        values = np.maximum(self._basis @ pressures[partly].T, 0.0) * ~dry[partly].T[:, None]
        found = np.zeros((len(partly), *self._solid.mesh.points.shape))
        found[partly] = np.moveaxis(self.flexibility(self._faces.pressed(values)), 2, 0)
        return found

    @cached_property
    def flexibility(self) -> Flexibility:
        return Flexibility(self._solid)

    def __getstate__(self) -> dict[str, Any]:
        return {key: x for key, x in vars(self).items() if key != "flexibility"}

    def _state(self, frames: slice) -> tuple[np.ndarray, ...]:
        """By frame: the pressure's four terms; whether all is wet, or a part; the dry faces."""
        up = rotation_matrix(read(self._body, "orientation", frames))[:, 2]
        depth = self._level - read(self._body, "position", frames)[:, 2] - up @ self._solid.centre
        heights = up @ self._vertices.T
        dry = np.zeros((len(up), self._holds.shape[1]), bool)
        if len(self._holds):
            dry = (read(self._body, "flooded", frames) == 0) @ self._holds
        whole = (depth >= heights.max(axis=1)) & ~dry.any(axis=1)
        partly = ~whole & (depth > heights.min(axis=1))
        return self._weight * np.column_stack([depth, -up]), whole, partly, dry
