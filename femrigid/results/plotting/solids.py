"""A solid in its own axes at the peak of its stress, with its displacement made visible."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes

from femrigid.fem.faces import outer_faces, skin
from femrigid.mesh.polygons import area_vectors
from femrigid.results import geometry
from femrigid.results.geometry import Surface
from femrigid.results.plotting import views
from femrigid.results.plotting.raster import Camera, Raster
from femrigid.results.stress_colours import Peak
from femrigid.results.stress_history import StressHistory

_VISIBLE = 0.05  # of the solid's size: the largest displacement is drawn about this long
_NEAR = 0.07  # of that size, or a few cells: half the width of the close-up
_MARGIN = 1.12
# Slanted views, from above and from below. The first that shows the peak is taken.
_CAMERAS = [Camera(-62 + 90 * k, rise) for rise in (20, 55, -25) for k in (0, 2, 3, 1)]


class SolidPicture:
    """`scale` multiplies the displacement. Without it, one is chosen."""

    def __init__(self, stress: StressHistory, peak: Peak, scale: float | None = None) -> None:
        mesh, frame = stress.mesh, slice(peak.frame, peak.frame + 1)
        moved, size = stress._displacements(frame)[0], geometry.span(mesh.bounds)
        if scale is None:
            scale = _round_down(_VISIBLE * size / (np.linalg.norm(moved, axis=1).max() or size))
        points, (nodes, triangles) = mesh.points + scale * moved, skin(outer_faces(mesh.tets))
        self.scale, self._peak = scale, peak
        self._shape, self._place = Surface(points[nodes], triangles), points[peak.node]
        self._fractions = stress._von_mises(frame)[0, nodes] / (peak.value or 1.0)
        self._camera = max(_CAMERAS, key=partial(_sight, self._shape, self._place))
        cells = mesh.points[mesh.tets[(mesh.tets == peak.node).any(axis=1)]]
        self._reach = min(_NEAR * size, 2 * geometry.span(geometry.bounds(cells)))

    def whole(self, axes: Axes, sharpness: float) -> views.View:
        box = geometry.bounds(self._shape.vertices)
        view = self._show(axes, _MARGIN * (box - box.mean(axis=0)) + box.mean(axis=0), sharpness)
        views.add_triad(axes, self._camera)
        return view

    def near(self, axes: Axes, sharpness: float) -> views.View:
        return self._show(axes, self._place + np.outer([-1, 1], [self._reach] * 3), sharpness)

    def _show(self, axes: Axes, box: np.ndarray, sharpness: float) -> views.View:
        view = views.View(axes, self._camera, box, sharpness)
        raster = view.raster()
        raster.shaded(self._shape, self._fractions)
        view.put(raster)
        view.mark(self._place, self._peak.amount)
        view.add_ruler()
        return view


def _round_down(factor: float) -> float:
    """To 1, 2 or 5 times a power of ten, but not below 1."""
    decade = 10 ** np.floor(np.log10(max(factor, 1.0)))
    return max(step * decade for step in (1, 2, 5) if step == 1 or step * decade <= factor)


def _sight(shape: Surface, place: np.ndarray, camera: Camera) -> tuple[bool, bool]:
    """Whether a camera sees a place on a surface, and whether it faces the surface there."""
    vertex = np.linalg.norm(shape.vertices - place, axis=1).argmin()
    corners = shape.vertices[shape.triangles[(shape.triangles == vertex).any(axis=1)]]
    normal, size = area_vectors(corners).sum(axis=0), geometry.span(geometry.bounds(corners))
    raster = Raster(camera, shape.vertices[vertex], 100 / size, (1, 1))
    raster.solid(shape, (0, 0, 0))
    facing = normal @ camera.axes[2] > 0.3 * np.linalg.norm(normal)
    return raster.nearest() < 0.1 * size, bool(facing)
