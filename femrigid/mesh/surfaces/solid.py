"""The boundary of the solid within polygons: weld them, mend them, orient them and unite them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from femrigid._checks import warn
from femrigid.errors import MeshError
from femrigid.mesh.arrays import compacted, distinct, first_coincident
from femrigid.mesh.polygons import areas_of, cone_volumes, proper, triangulated
from femrigid.mesh.repair import THINNEST
from femrigid.mesh.surfaces.holes import Repairs, capped
from femrigid.mesh.surfaces.rays import winding_numbers
from femrigid.mesh.surfaces.seams import MOST_FREE_EDGES, free_edges, stitched
from femrigid.mesh.surfaces.shells import NO_INSIDE, Shells, shells_of, wound_shells

# Gaps to close in turn, as fractions of the part's size. The first comes from rounding.
_ROUNDING, _WIDER_GAPS = 2e-6, (2e-5, 2e-4, 1e-3)
# Repairs may leave this fraction of the volume uncertain.
_MOST_UNCERTAIN = 2e-3
_FLAT = "the mesh has no volume: its surface is flat. Export the part as a solid."


def solid_boundary(
    points: np.ndarray, polygons: list[np.ndarray], label: str
) -> tuple[np.ndarray, np.ndarray]:
    """Vertices (k, 3) and triangles (j, 3), wound out of the solid within polygons (m, k).

    A nearly closed surface is mended, with a warning that starts with `label`.
    """
    welded = first_coincident(points)
    triangles = proper(np.vstack([triangulated(points, welded[block]) for block in polygons]))
    if not len(triangles):
        raise MeshError("the mesh has no volume: all its faces have collapsed.")
    size = np.ptp(points[distinct(triangles)], axis=0).max()
    if len(free := free_edges(triangles)):
        triangles, free, _ = stitched(points, triangles, free, _ROUNDING * size)
    if not len(free):
        vertices, triangles, doubts = _solid(points, triangles, size, Repairs())
    else:
        vertices, triangles, doubts = _mended_solid(points, triangles, free, size)
    for doubt in doubts:
        warn(f"{label}: {doubt}")
    return vertices, triangles


def _mended_solid(
    points: np.ndarray, triangles: np.ndarray, free: np.ndarray, size: float
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Try ever wider gaps, each with caps for what stays open, until the volume is certain."""
    refusal = _open(points, free)
    widest = swept = 0.0
    for gap in _WIDER_GAPS:
        count = len(free)
        triangles, free, more = stitched(points, triangles, free, gap * size)
        if len(free) < count:
            widest, swept = gap * size, swept + more
        elif gap != _WIDER_GAPS[0]:
            continue
        repairs = Repairs(widest, uncertain=swept)
        closed = capped(points, triangles, repairs) if len(free) <= MOST_FREE_EDGES else triangles
        if len(closed) and not len(free_edges(closed)):
            with suppress(MeshError):
                return _solid(points, closed, size, repairs)
        if not len(free):
            break
    raise refusal


def _solid(
    points: np.ndarray, triangles: np.ndarray, size: float, repairs: Repairs
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """The vertices and triangles of the solid within a closed surface, and the warnings."""
    vertices, triangles = compacted(points, triangles)
    try:
        return _solid_by(shells_of, vertices, triangles, size, replace(repairs))
    except MeshError as error:
        with suppress(MeshError):
            return _solid_by(wound_shells, vertices, triangles, size, repairs)
        raise error from None


def _solid_by(
    find_shells: Callable[[np.ndarray, np.ndarray, Repairs], Shells],
    vertices: np.ndarray,
    triangles: np.ndarray,
    size: float,
    repairs: Repairs,
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    centre = vertices.mean(axis=0)
    places = vertices - centre
    shells, volumes = _thick(places, find_shells(places, triangles, repairs), repairs)
    probed, holders, turns = winding_numbers(places[shells.triangles], shells.labels, volumes)
    triangles = shells.triangles
    if shells.labels.any():
        from femrigid.mesh.surfaces.union import united

        new, triangles = united(places, shells, probed, holders, _ROUNDING * size)
        if new is not None:
            vertices, places = new + centre, new
    doubts = [_certainty(places[triangles], repairs)] if str(repairs) else []
    if (np.abs(turns[probed == holders]) > 1).any():
        doubts.append(
            "a shell cuts through itself, and the volume that it holds twice counts twice. Unite "
            "the part's solids before exporting."
        )
    return *compacted(vertices, triangles), doubts


def _certainty(corners: np.ndarray, repairs: Repairs) -> str:
    """The warning about a mended surface (m, 3, 3). Raises if the repairs leave too much open."""
    volume = cone_volumes(corners, np.zeros(len(corners), int)).sum()
    if repairs.uncertain > _MOST_UNCERTAIN * volume or repairs.stray_area > areas_of(corners).sum():
        raise MeshError(NO_INSIDE)
    percent = max(100 * repairs.uncertain / volume, 0.01)
    return (
        f"the surface is not quite closed: {repairs}. The volume should be right to about "
        f"{percent:.1g} %. To be sure, export the part again as a solid."
    )


def _thick(places: np.ndarray, shells: Shells, repairs: Repairs) -> tuple[Shells, np.ndarray]:
    """The shells that are more than two sides of one sheet, and their volumes."""
    if not len(shells.labels):
        raise MeshError(NO_INSIDE)
    areas = np.bincount(shells.labels, areas_of(places[shells.triangles]))
    volumes = shells.volumes(places)
    thick = volumes > THINNEST * areas**1.5
    if not thick.any():
        raise MeshError(_FLAT)
    repairs.stray_faces += int((~thick[shells.labels]).sum())
    return shells if thick.all() else shells[thick[shells.labels]], volumes[thick]


def _open(points: np.ndarray, free: np.ndarray) -> MeshError:
    """Names the longest free edge, which most likely lies on a real hole."""
    ends = points[free]
    longest = ends[np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1).argmax()]
    start, end = (", ".join(f"{x:.6g}" for x in point) for point in longest)
    return MeshError(
        f"the surface is open, so it encloses no volume: {len(free)} edges have a face on one "
        f"side only, such as that from ({start}) to ({end}). Close the holes, or export the "
        "part again as a solid."
    )
