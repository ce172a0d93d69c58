"""From a body's mesh to the hull that water presses on."""

import math

import numpy as np

from femrigid._numba.structs import aligned
from femrigid.components.water.hull_pressure import HullBatch
from femrigid.components.water.pressure_grid import Grid
from femrigid.components.water.wave_kinematics import Sea
from femrigid.fem.properties import mass_properties
from femrigid.mesh import Mesh
from femrigid.mesh.arrays import compacted
from femrigid.mesh.cells import KINDS
from femrigid.mesh.polygons import components

# In rad of the highest wave and of the shortest: the longest edge, and the grid's spacing.
_EDGE, _SPACING = (0.15, 1.5), (0.25, 1.0)
_MOST_SQUARES = 5000  # of that edge on a hull; finer ripples move it too little to matter
_MOST_KNOTS = 2**16


def hull_of(
    mesh: Mesh, origin: np.ndarray, centre: np.ndarray | None, sea: Sea, gravity: float
) -> HullBatch:
    """The hull about `origin`, in the mesh's axes. With `centre`, its centroid is moved there."""
    vertices, triangles = mesh.surface()
    vertices, bulge = vertices - origin, 0.0
    if any(KINDS[name].between for name in mesh.cells):
        bulge = mass_properties(mesh, 1.0).volume - _cones(vertices[triangles]).sum()
    vertices, triangles = _outside(vertices, triangles)
    cones = _cones(vertices[triangles])
    centroid = cones @ vertices[triangles].sum(axis=1) / (4 * cones.sum())
    # Flat triangles cut the corners of curved cells, so swell them to the true volume.
    volume = cones.sum() + bulge
    vertices = vertices + (np.cbrt(volume / cones.sum()) - 1) * (vertices - centroid)
    if centre is not None:
        vertices, centroid = vertices + (centre - origin - centroid), centre - origin
    radius = np.linalg.norm(vertices, axis=1).max()
    grid = Grid(sea=sea, gravity=gravity)
    if len(sea.waves):
        amplitude, k = sea.waves[:, 0].ravel(), sea.waves[:, 1].ravel()
        numbers = np.array([k[amplitude.argmax()], k.max()])
        area = np.linalg.norm(_normals(vertices[triangles]), axis=1).sum()
        longest = max((_EDGE / numbers).min(), math.sqrt(area / _MOST_SQUARES))
        vertices, triangles = _refined(vertices, triangles, longest)
        grid.spacing = min((_SPACING / numbers).min(), sea.depth)
        grid.columns = min(_MOST_KNOTS, 2 ** math.ceil(math.log2(2 * radius / grid.spacing + 3)))
        grid.knots = np.full((min(_MOST_KNOTS, 4 * grid.columns**2), 3, 4), np.nan)
    return HullBatch(
        vertices=_lanes(vertices),
        triangles=triangles,
        normals=_lanes(_normals(vertices[triangles])),
        box=_lanes(np.array([vertices.min(axis=0), vertices.max(axis=0)])),
        whole=[(*centroid, volume)],
        radius=radius,
        grid=grid,
        time=math.nan,
        pose=aligned(4, 4),
        load=aligned(2, 4),
        derivatives=aligned(4, 3, 4),
        heads=aligned(len(vertices), 4),
        weights=aligned(len(vertices), 3, 4),
    )


def _outside(vertices: np.ndarray, triangles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Leave out sealed cavities, and what lies within them: no water gets there."""
    shells = components(len(vertices), triangles[:, :2].ravel(), triangles[:, 1:].ravel())
    shells = shells[triangles[:, 0]]
    outer = np.bincount(shells, _cones(vertices[triangles])) > 0
    if outer.all():
        return vertices, triangles
    walls = vertices[triangles[~outer[shells]]]
    for shell in np.flatnonzero(outer):
        first = triangles[np.argmax(shells == shell)]
        outer[shell] = _winding(walls - vertices[first].mean(axis=0)) > -0.5
    return compacted(vertices, triangles[outer[shells]])


def _winding(corners: np.ndarray) -> float:
    """How many times closed triangles wrap the origin, by the solid angle of each."""
    units = corners / np.linalg.norm(corners, axis=2, keepdims=True)
    cosines = (units * np.roll(units, 1, axis=1)).sum(axis=(1, 2))
    return np.arctan2(6 * _cones(units), 1 + cosines).sum() / (2 * np.pi)


def _refined(
    vertices: np.ndarray, triangles: np.ndarray, longest: float
) -> tuple[np.ndarray, np.ndarray]:
    """Halve edges until none is longer than `longest`."""
    corners, done = vertices[triangles], []
    while len(corners):
        lengths = np.linalg.norm(np.roll(corners, -1, axis=1) - corners, axis=2)
        long = lengths.max(axis=1) > longest
        done.append(corners[~long])
        order = (lengths[long].argmax(axis=1)[:, None] + np.arange(3)) % 3
        a, b, c = np.take_along_axis(corners[long], order[..., None], axis=1).swapaxes(0, 1)
        middle = (a + b) / 2
        corners = np.concatenate([np.stack([a, middle, c], 1), np.stack([middle, b, c], 1)])
    if len(done) == 1:
        return vertices, triangles
    vertices, numbers = np.unique(np.concatenate(done).reshape(-1, 3), axis=0, return_inverse=True)
    return vertices, numbers.reshape(-1, 3)


def _normals(corners: np.ndarray) -> np.ndarray:
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2


def _cones(corners: np.ndarray) -> np.ndarray:
    """The signed volume between each triangle and the origin."""
    return (corners[:, 0] * _normals(corners)).sum(axis=1) / 3


def _lanes(vectors: np.ndarray) -> np.ndarray:
    lanes = aligned(len(vectors), 4)
    lanes[:, :3] = vectors
    return lanes
