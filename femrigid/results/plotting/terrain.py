"""A floor that is not level, as a profile or as a shaded surface."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgb

from femrigid.results import geometry, style
from femrigid.results.plotting.raster import Camera
from femrigid.results.state import Record

_LIGHT = np.array([-0.6, -0.3, 0.74])
_CONTOURS = 8


def profile(axes: Axes, camera: Camera, floor: Record, box: np.ndarray) -> PolyCollection:
    """The section through the middle of the box, as wide as the axes."""
    (left, right), low, middle = axes.get_xlim(), axes.get_ylim()[0], box.mean(axis=0)
    across = np.linspace(left, right, 400)
    x, y, _ = (middle + np.outer(across - middle @ camera.axes[0], camera.axes[0])).T
    heights = geometry.floor_height(floor, x, y)
    bottom = min(low, heights.min()) - 1
    outline = [*zip(across, heights, strict=True), (right, bottom), (left, bottom)]
    band = PolyCollection([outline], facecolors=style.FLOOR, edgecolors=style.SEABED, zorder=0.4)
    axes.add_collection(band)
    return band


def relief(axes: Axes, camera: Camera, floor: Record, box: np.ndarray) -> None:
    """Hill shading and contour lines, as far as the floor lies within the box."""
    from contourpy import contour_generator

    points, triangles = geometry.floor_surface(floor, box)
    corners = points[triangles]
    corners = corners[(abs(corners[..., 2] - box[:, 2].mean()) <= np.ptp(box[:, 2]) / 2).all(1)]
    if not len(corners):
        return
    corners = corners[np.argsort(corners.mean(axis=1) @ np.cross(*camera.axes[:2]))]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    light = normals @ _LIGHT / np.linalg.norm(normals, axis=1) - _LIGHT[2]
    # A seabed's slopes are slight, so the shading is stretched to show them.
    shade = 0.95 + 0.1 * light / max(abs(light).max(), 0.02)
    colours = np.outer(shade, to_rgb(style.FLOOR)).clip(0, 1)
    faces = list(camera.project(corners))
    axes.add_collection(
        PolyCollection(faces, facecolors=colours, edgecolors=colours, linewidths=0.3, zorder=0.17)
    )
    side = round(len(points) ** 0.5)
    contours = contour_generator(*points.T.reshape(3, side, side), line_type="Separate")
    levels = np.linspace(corners[..., 2].min(), corners[..., 2].max(), _CONTOURS + 2)[1:-1]
    lines = [
        camera.project(np.insert(np.asarray(line), 2, level, axis=1))
        for level in levels
        for line in contours.lines(level)
    ]
    axes.add_collection(LineCollection(lines, colors=style.SEABED, linewidths=0.5, zorder=0.18))
