"""Mass properties beside trimesh, how reading grows with a file, and the meshing of a STEP part."""

import os
import tempfile
import tracemalloc
from functools import partial
from importlib.util import find_spec
from itertools import permutations
from pathlib import Path

import meshio
import numpy as np
import trimesh

from benchmarks.measure import Row, in_turns, show, timed
from femrigid.fem.properties import mass_properties
from femrigid.mesh import Mesh, load_mesh

SIZE = np.array([0.6, 0.4, 0.2])
DENSITY = 2700.0
# Cubes along each side, for 105,456 and 1,053,696 tets.
SMALL, LARGE = 26, 56
BRACKET = Path(__file__).parents[1] / "tests/mesh/samples/bracket_with_holes.step"
BRACKET_VOLUME = 2.191035399670615e-4
# meshio's module and options for each file.
FILES = {
    "4.1 text.msh": (meshio.gmsh, {"binary": False}),
    "4.1 binary.msh": (meshio.gmsh, {}),
    "2.2 text.msh": (meshio.gmsh, {"binary": False, "fmt_version": "2.2"}),
    "abaqus.inp": (meshio.abaqus, {}),
    "nastran.bdf": (meshio.nastran, {}),
    "binary.vtk": (meshio.vtk, {}),
    "zlib.vtu": (meshio.vtu, {}),
    "medit.mesh": (meshio.medit, {}),
    "salome.med": (meshio.med, {}),
    "hdf5.xdmf": (meshio.xdmf, {}),
}


def box_of_tets(cubes: int) -> tuple[np.ndarray, np.ndarray]:
    """A box of 6 cubes³ tets in positive orientation, with its inner nodes shaken."""
    grid = np.indices((cubes + 1,) * 3).reshape(3, -1).T
    inner = ((grid > 0) & (grid < cubes)).all(axis=1, keepdims=True)
    shaken = grid + inner * np.random.default_rng(0).uniform(-0.15, 0.15, grid.shape)
    strides = np.array([(cubes + 1) ** 2, cubes + 1, 1])
    paths = []
    for axes in permutations(range(3)):
        path = np.cumsum([0, *strides[list(axes)]])
        paths.append(path if np.linalg.det(np.eye(3)[list(axes)]) > 0 else path[[1, 0, 2, 3]])
    corners = np.flatnonzero((grid < cubes).all(axis=1))
    return shaken / cubes * SIZE, (corners[:, None, None] + np.array(paths)).reshape(-1, 4)


def error(found) -> float:
    mass = DENSITY * SIZE.prod()
    inertia = mass / 12 * np.diag(SIZE @ SIZE - SIZE**2)
    return max(
        abs(found.mass / mass - 1),
        np.linalg.norm(found.inertia - inertia) / np.linalg.norm(inertia),
    )


def with_trimesh(points: np.ndarray, tets: np.ndarray):
    """The faces that occur once, found by one sort of packed keys, then trimesh's integral."""
    faces = tets[:, [0, 2, 1, 0, 1, 3, 1, 2, 3, 2, 0, 3]].reshape(-1, 3)
    a, b, c = faces.T
    low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
    keys = (low << 42) | ((a + b + c - low - high) << 21) | high
    order = np.argsort(keys)
    differs = np.diff(keys[order], prepend=-1, append=-1) != 0
    surface = trimesh.Trimesh(points, faces[order[differs[:-1] & differs[1:]]], process=False)
    surface.density = DENSITY
    return surface.mass_properties


def rows() -> list[Row]:
    points, tets = box_of_tets(LARGE)
    mesh = Mesh(points, tets)
    ours, theirs = partial(mass_properties, mesh, DENSITY), partial(with_trimesh, points, tets)
    (seconds, found), (peer_seconds, peer) = in_turns(
        partial(timed, ours), partial(timed, theirs), 3
    )
    with_checks, _ = timed(lambda: mass_properties(Mesh(points, tets), DENSITY), 5)
    remark = f"{peer_seconds / with_checks:.1f}× with the building and checking of the Mesh"
    times, errors = (seconds, peer_seconds), (error(found), error(peer), 1e-12)
    return [Row("mass properties, 1M tets", "trimesh", *times, *errors, 20, remark)]


def cost_of_reading(path: Path) -> tuple[float, float]:
    """CPU seconds, and peak megabytes."""
    seconds, mesh = timed(partial(load_mesh, path), 3)
    if error(mass_properties(mesh, DENSITY)) > 1e-9:
        raise SystemExit(f"{path.name} was misread")
    tracemalloc.start()
    load_mesh(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 1e6


def show_reading() -> None:
    """Ten times the tets should cost at most twelve times the time and memory."""
    print("| file | 0.1M tets, s | 1M, s | growth | 0.1M, MB | 1M, MB | growth | meshio at 1M, s |")
    print("|---" * 8 + "|")
    meshes = [meshio.Mesh(p, [("tetra", t)]) for p, t in map(box_of_tets, (SMALL, LARGE))]
    for name, (module, options) in FILES.items():
        with tempfile.TemporaryDirectory() as folder:
            path, costs = Path(folder, name), []
            for mesh in meshes:
                module.write(str(path), mesh, **options)
                costs.append(cost_of_reading(path))
            peer_seconds, _ = timed(partial(module.read, str(path)), 1)
        (short, low), (long, high) = costs
        print(
            f"| {name} | {short:.3f} | {long:.2f} | {long / short:.1f}× "
            f"| {low:.0f} | {high:.0f} | {high / low:.1f}× | {peer_seconds:.2f} |",
            flush=True,
        )


def show_cad() -> None:
    """Gmsh runs in a process of its own, so the CPU time of children counts."""
    before = sum(os.times()[:4])
    mesh = load_mesh(BRACKET)
    seconds = sum(os.times()[:4]) - before
    miss = abs(mass_properties(mesh, DENSITY).volume / BRACKET_VOLUME - 1)
    print(f"STEP bracket: {seconds:.1f} s, {mesh.census()}, volume off by {miss:.0e}")


if __name__ == "__main__":
    show(rows())
    print()
    show_reading()
    if find_spec("gmsh"):
        print()
        show_cad()
