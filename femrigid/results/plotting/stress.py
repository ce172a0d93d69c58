"""One figure for a `Stress`: the solid at its peak, that place from near by, and its history."""

from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from femrigid.fem.faces import outer_faces, skin
from femrigid.mesh.polygons import area_vectors
from femrigid.results import geometry, series, style
from femrigid.results.geometry import Surface
from femrigid.results.plotting import charts, views
from femrigid.results.plotting.plot import SHARPNESS, figure_of
from femrigid.results.plotting.raster import Camera, Raster
from femrigid.results.stress_colours import Peak
from femrigid.results.stress_history import StressHistory

_VISIBLE = 0.05  # of the solid's size: the largest displacement is drawn about this long
_NEAR = 0.12  # of that size, or a few cells: half the width of the close-up
# Slanted views, from above and from below. The first that shows the peak is taken.
_CAMERAS = [Camera(-62 + 90 * k, rise) for rise in (20, 55, -25) for k in (0, 3, 1, 2)]


def plot(stress: StressHistory, path: Path | None, scale: float | None) -> Figure:
    return figure_of(path, partial(_draw, stress=stress, scale=scale))


def _draw(figure: Figure, stress: StressHistory, scale: float | None) -> None:
    peak, mesh = Peak.of(stress, range(stress._count)), stress.mesh
    frame, size = slice(peak.frame, peak.frame + 1), geometry.span(mesh.bounds)
    moved, (nodes, triangles) = stress._displacements(frame)[0], skin(outer_faces(mesh.tets))
    if scale is None:
        scale = _round_down(_VISIBLE * size / (np.linalg.norm(moved, axis=1).max() or size))
    points = mesh.points + scale * moved
    shape, place = Surface(points[nodes], triangles), points[peak.node]
    factor, unit = series.prefixed(peak.value, "Pa")
    fractions = stress._von_mises(frame)[0, nodes] / (peak.value or 1.0)
    camera = max(_CAMERAS, key=partial(_sight, shape, place))

    whole = figure.add_axes((0.03, 0.05, 0.55, 0.865), title=f"Displacement × {scale:g}")
    colours = charts.colour_scale(style.TENSION, 0, peak.value / factor or 1.0)
    charts.add_legend_bar(whole, colours, f"von Mises stress, {unit}")
    height = 0.465 if stress._has_frames else 0.865
    near = figure.add_axes((0.63, 0.915 - height, 0.35, height), title=peak.words)
    cells = mesh.points[mesh.tets[(mesh.tets == peak.node).any(axis=1)]]
    reach = min(_NEAR * size, 3 * geometry.span(geometry.bounds(cells)))
    for axes, box in (
        (whole, geometry.bounds(shape.vertices)),
        (near, place + np.outer([-1, 1], [0.6 * reach] * 3)),
    ):
        view = views.View(axes, camera, box, SHARPNESS)
        raster = view.raster()
        raster.shaded(shape, fractions)
        view.put(raster)
        view.mark(place, peak.amount)
        view.add_ruler()
    views.add_triad(whole, camera)
    if stress._has_frames:
        curve = series.curve(peak.name, stress.time, stress._greatest)
        charts.stress_chart(figure.add_axes((0.655, 0.085, 0.325, 0.28)), [curve], peak)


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
