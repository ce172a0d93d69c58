"""From a body's mesh to the hull that water presses on."""

import math
from typing import NamedTuple

import numpy as np

from femrigid._numba.structs import aligned
from femrigid.components.water.heads import Heads
from femrigid.components.water.hull_pressure import HullBatch
from femrigid.components.water.pressure_grid import COLUMNS, INSTANTS, Grid, fill
from femrigid.components.water.surfaces import centroid_of, cones, lanes, shells_of, winding
from femrigid.components.water.wave_kinematics import AMPLITUDE, SPEED, K, Sea
from femrigid.fem.properties import mass_properties
from femrigid.mesh import Mesh
from femrigid.mesh.arrays import compacted
from femrigid.mesh.cells import KINDS
from femrigid.mesh.polygons import area_vectors, areas_of

# In rad of the highest wave, of the shortest, and of a typical one: the longest edge, and the
# grid's spacing.
_EDGE, _SPACING = (0.15, 2.4, 0.55), (0.25, 1.6, 0.55)
_LAYER = 0.3  # rad of the highest wave: see `heads`
_MOST_SQUARES = 5000  # of that edge on a hull; finer ripples move it too little to matter
_MOST_KNOTS = 2**15


class Pressed(NamedTuple):
    batch: HullBatch
    parents: np.ndarray  # for each of its triangles, the one that it was cut from


def outer_surface(
    mesh: Mesh, origin: np.ndarray, centre: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Vertices about `origin`, and triangles. With `centre`, their centroid is moved there."""
    vertices, triangles = mesh.surface()
    vertices, bulge = vertices - origin, 0.0
    if any(KINDS[name].between for name in mesh.cells):
        bulge = mass_properties(mesh, 1.0).volume - cones(vertices[triangles]).sum()
    vertices, triangles = without_cavities(vertices, triangles)
    centroid, volume = centroid_of(vertices[triangles]), cones(vertices[triangles]).sum()
    # Flat triangles cut the corners of curved cells, so swell them to the true volume.
    vertices = vertices + (np.cbrt(1 + bulge / volume) - 1) * (vertices - centroid)
    if centre is not None:
        vertices = vertices + (centre - origin - centroid)
    return vertices, triangles


def pressed(vertices: np.ndarray, triangles: np.ndarray, sea: Sea, gravity: float) -> Pressed:
    """The surface, with triangles that are small beside the waves."""
    radius, parents = np.linalg.norm(vertices, axis=1).max(), np.arange(len(triangles))
    grid, quartered = Grid(sea=sea, gravity=gravity), np.zeros((0, 6), int)
    if len(sea.waves):
        area = areas_of(vertices[triangles]).sum()
        longest = max(_length(sea, *_EDGE), math.sqrt(area / _MOST_SQUARES))
        vertices, triangles, parents, quartered = _refined(vertices, triangles, longest)
        grid.spacing = min(_length(sea, *_SPACING), sea.depth)
        grid.columns = min(_MOST_KNOTS, 2 ** math.ceil(math.log2(2 * radius / grid.spacing + 3)))
        grid.lines = grid.columns if sea.short_crested else 1
        count = min(_MOST_KNOTS, 2 * grid.columns**2 * grid.lines)
        grid.knots = aligned(count, 3 + 3 * INSTANTS, 4)
        grid.knots[:, ::3], grid.key, grid.kernel = np.nan, aligned(1, 4), fill.address
        if grid.lines == 1:
            grid.patches, grid.stride = aligned(4 * count, 4), COLUMNS + grid.columns
            grid.numbers, grid.times = np.zeros(count, int), np.full(count, np.nan)
        grid.layer = min(sea.length(_LAYER, math.inf), sea.depth / 2)
        # It makes the mean pressure on the bed the weight of the water above.
        at_bed = 2 * sea.waves[:, SPEED] * np.exp(-sea.waves[:, K] * sea.depth)
        grid.offset = (at_bed**2).sum() / (4 * gravity)
    batch = HullBatch(
        vertices=lanes(vertices),
        triangles=triangles,
        quartered=quartered,
        normals=aligned(len(triangles), 4),
        whole=aligned(1, 4),
        radius=radius,
        sunk=aligned(len(vertices), 2, 4),
        grid=grid,
        pose=aligned(4, 4),
        load=aligned(2, 4),
        derivatives=aligned(4, 3, 4),
        heads=Heads.of(vertices, grid),
        weights=aligned(len(vertices), 2, 4),
    )
    batch.vertices[:, 3] = 1.0
    return Pressed(batch, parents)


def _length(sea: Sea, of_highest: float, of_shortest: float, of_typical: float) -> float:
    """m. The typical wave has the sea's ratio of curvature to height, in root mean squares."""
    typical = np.average(sea.waves[:, K] ** 4, weights=sea.waves[:, AMPLITUDE] ** 2) ** 0.25
    return min(sea.length(of_highest, of_shortest), of_typical / typical)


def expose(hull: Pressed, chosen: np.ndarray) -> None:
    """Let the water press on these of the undivided triangles, which must close, and no others."""
    batch, exposed = hull.batch, chosen[hull.parents]
    corners = batch.vertices[:, :3][batch.triangles]
    batch.normals[:, :3] = area_vectors(corners) * exposed[:, None]
    batch.whole[0] = *centroid_of(corners[exposed]), cones(corners[exposed]).sum()
    # The mean of a corner's shape function is 1/3, and that of it times place is this.
    moments, normals = (corners + corners.sum(axis=1)[:, None]) / 12, batch.normals[:, None, :3]
    batch.sunk[:] = 0.0
    np.subtract.at(batch.sunk[:, 0, :3], batch.triangles, normals / 3)
    np.subtract.at(batch.sunk[:, 1, :3], batch.triangles, np.cross(moments, normals))
    # Over a quartered triangle the pressure is quadratic, and so all goes to the edges' middles.
    middle = slice(0, 4 * len(batch.quartered), 4)
    shares = normals[middle] * np.repeat([1, -1], 3)[:, None] / 3
    np.subtract.at(batch.sunk[:, 0, :3], batch.quartered, shares)
    centres = corners[middle].mean(axis=1, keepdims=True)
    np.subtract.at(batch.sunk[:, 1, :3], batch.quartered, np.cross(centres, shares))
    batch.time = math.nan


def without_cavities(vertices: np.ndarray, triangles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Leave out sealed cavities, and what lies within them: no water gets there."""
    shells = shells_of(triangles)[triangles[:, 0]]
    outer = np.bincount(shells, cones(vertices[triangles])) > 0
    if outer.all():
        return vertices, triangles
    walls = vertices[triangles[~outer[shells]]]
    for shell in np.flatnonzero(outer):
        first = triangles[np.argmax(shells == shell)]
        outer[shell] = winding(walls - vertices[first].mean(axis=0)) > -0.5
    return compacted(vertices, triangles[outer[shells]])


def _refined(vertices: np.ndarray, triangles: np.ndarray, longest: float) -> tuple[np.ndarray, ...]:
    """Vertices, and triangles with no edge over `longest`; their parents; `HullBatch.quartered`."""
    corners, parents = _halved(vertices[triangles], 2 * longest)
    long = _edges(corners).max(axis=1) > longest
    if not long.any() and len(corners) == len(triangles):
        return vertices, triangles, parents, np.zeros((0, 6), int)
    # In order of height, wet and dry come in long runs, whose branches a processor foresees.
    order = np.lexsort([*corners.sum(axis=1).T, ~long])
    corners, parents, count = corners[order], parents[order], long.sum()
    outer = corners[:count]
    middles = (outer + np.roll(outer, -1, axis=1)) / 2
    tips = [np.stack([outer[:, k], middles[:, k], middles[:, k - 1]], 1) for k in range(3)]
    corners = np.concatenate([np.stack([middles, *tips], 1).reshape(-1, 3, 3), corners[count:]])
    flipped, numbers = np.unique(corners[..., ::-1].reshape(-1, 3), axis=0, return_inverse=True)
    quartered = numbers.ravel()[: 12 * count].reshape(-1, 12)[:, [0, 1, 2, 3, 6, 9]]
    parents = np.append(parents[:count].repeat(4), parents[count:])
    return flipped[:, ::-1], numbers.reshape(-1, 3), parents, quartered


def _halved(corners: np.ndarray, longest: float) -> tuple[np.ndarray, np.ndarray]:
    """Halve edges until none is longer than `longest`. Also gives each triangle's parent."""
    parents, done = np.arange(len(corners)), []
    while len(corners):
        lengths = _edges(corners)
        long = lengths.max(axis=1) > longest
        done.append((corners[~long], parents[~long]))
        order = (lengths[long].argmax(axis=1)[:, None] + np.arange(3)) % 3
        a, b, c = np.take_along_axis(corners[long], order[..., None], axis=1).swapaxes(0, 1)
        middle, parents = (a + b) / 2, np.tile(parents[long], 2)
        corners = np.concatenate([np.stack([a, middle, c], 1), np.stack([middle, b, c], 1)])
    corners, parents = map(np.concatenate, zip(*done, strict=True))
    return corners, parents


def _edges(corners: np.ndarray) -> np.ndarray:
    return np.linalg.norm(np.roll(corners, -1, axis=1) - corners, axis=2)
