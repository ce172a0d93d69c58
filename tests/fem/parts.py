"""Steel parts, for the tests of stress and of flexible bodies."""

import numpy as np
from scipy.spatial import Delaunay

import femrigid as fr
from tests.extension import model_of

DENSITY, MODULUS, RATIO = STEEL = 7850, 2.1e11, 0.3
LENGTH, WIDTH, DEPTH = 2, 0.1, 0.06
AREA, MOMENT = WIDTH * DEPTH, WIDTH * DEPTH**3 / 12  # of its section, the second about y
MASS = DENSITY * AREA * LENGTH
WEIGHTLESS = {"gravity": (0, 0, 0)}


def bar(divisions=(20, 2, 2)):
    return fr.Mesh.box((LENGTH, WIDTH, DEPTH), divisions=divisions)


def plucked(modulus=MODULUS):
    """A model of a flexible cantilever under its weight, with a sudden force across its tip."""
    body = fr.FlexibleBody(bar((6, 1, 1)), DENSITY, modulus, RATIO, modes=3, name="beam")
    root = fr.Weld(fr.WORLD, body.interface("-x"))
    return model_of(root, fr.Force(body.interface("+x", name="tip").point(), (0, 300, 0)))


def in_halves(mesh):
    """With the regions "left" and "right" of x = 0."""
    left = mesh.points[mesh.tets].mean(axis=1)[:, 0] < 0
    regions = {"left": np.flatnonzero(left), "right": np.flatnonzero(~left)}
    return fr.Mesh(mesh.points, mesh.tets, regions=regions, node_sets=mesh.node_sets)


def plate_with_a_hole():
    """0.3 × 0.1 × 0.004 m. The hole of 20 mm has 48 edges, and other edges are up to 10 mm long."""
    angles, radii = np.arange(48) / 48, 0.01 * 1.12 ** np.arange(14)
    rings = [r * np.exp(2j * np.pi * (angles + k / 96)) for k, r in enumerate(radii)]
    grid = np.add.outer(np.linspace(-0.15, 0.15, 45), 1j * np.linspace(-0.05, 0.05, 15)).ravel()
    places = np.concatenate([*rings, grid[abs(grid) > 0.047]])
    flat = np.column_stack([places.real, places.imag])
    triangles = np.sort(Delaunay(flat).simplices)
    a, b, c = triangles[triangles[:, 2] >= 48].T
    up = len(flat)
    tets = np.hstack([(a, b, c, a + up), (b, c, a + up, b + up), (c, a + up, b + up, c + up)]).T
    points = np.vstack([np.pad(flat, ((0, 0), (0, 1)), constant_values=z) for z in (-2e-3, 2e-3)])
    ends = {"-x": points[:, 0] == -0.15, "+x": points[:, 0] == 0.15}
    return fr.Mesh(points, tets, node_sets={name: np.flatnonzero(x) for name, x in ends.items()})
