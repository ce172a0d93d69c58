"""A script that meshes a CAD file: `python -P cad_mesher.py PART STEM`.

It writes STEM.msh, or STEM.stl where loose faces cannot be made into solids. The exit status
is 3 if Gmsh cannot load a system library.
"""

import math
import sys
from collections import Counter
from contextlib import suppress

import numpy as np

try:
    import gmsh
except OSError as error:
    print(error, file=sys.stderr)
    sys.exit(3)

# Curved tets to a full circle. The first serves most parts, and the last holds a sphere's volume
# to about 1e-4.
_ELEMENTS_PER_TURN = (12, 24)
# A mesh will do if each solid's moments are this close to those of the exact shape.
_TOLERANCE = 3e-5
# The fraction of the volume that curved cells may fold through.
_MOST_FOLDED = 2e-3
# Flat triangles need many more, for 1e-3.
_FACETS_PER_TURN = 140
# Gaps between faces to try to close, as fractions of the part's size.
_GAPS = (1e-7, 1e-6, 1e-5, 1e-4)

model, occ = gmsh.model, gmsh.model.occ


def mesh_part(part: str, stem: str) -> None:
    gmsh.initialize(readConfigFiles=False)
    gmsh.option.setNumber("General.Terminal", 0)
    occ.importShapes(part)
    if occ.getEntities(3):
        return _write_solids(f"{stem}.msh", sewn=False)
    if not occ.getEntities(2):
        sys.exit("it holds no solid")
    # Sewing spoils the poles of spheres and cones. Gmsh has only one class of error.
    with suppress(Exception):
        if any(_sew(part, gap) for gap in _GAPS):
            return _write_solids(f"{stem}.msh", sewn=True)
    gmsh.clear()
    occ.importShapes(part)
    occ.synchronize()
    _set_options(_FACETS_PER_TURN, binary=False)
    model.mesh.generate(2)
    gmsh.write(f"{stem}.stl")


def _write_solids(output: str, sewn: bool) -> None:
    occ.synchronize()
    solids = occ.getEntities(3)
    names = [model.getEntityName(*solid).rpartition("/")[2] for solid in solids]
    pieces = occ.fragment(solids, [])[1] if len(solids) > 1 else [solids]
    occ.synchronize()
    # Sewing makes a solid of every shell, so the space within two of them is a cavity.
    depth = Counter(tag for own in pieces for _, tag in own)
    named: dict[str, list[int]] = {}
    for number, (name, own) in enumerate(zip(names, pieces, strict=True), 1):
        if tags := [tag for _, tag in own if not sewn or depth[tag] % 2]:
            model.addPhysicalGroup(3, tags, number)
            named.setdefault(name, []).extend(tags)
    for name, tags in named.items():
        if name:
            model.addPhysicalGroup(3, sorted(set(tags)), name=name)
    for per_turn in _ELEMENTS_PER_TURN:
        model.mesh.clear()
        _set_options(per_turn, binary=True)
        try:
            model.mesh.generate(3)
            if any(not len(model.mesh.getElementTypes(3, tag)) for tag in depth):
                raise ValueError("a solid was left without cells")
        except Exception:
            # Coarse faces may cut through each other at a thin wall.
            if per_turn == _ELEMENTS_PER_TURN[-1]:
                raise
            continue
        model.mesh.setOrder(2)
        if per_turn == _ELEMENTS_PER_TURN[-1] or all(map(_is_accurate, depth)):
            break
    gmsh.write(output)


def _is_accurate(solid: int) -> bool:
    """Whether a solid's cells have the volume, the centre and the inertia of its exact shape."""
    kind = model.mesh.getElementTypes(3, solid)[0]
    local, weights = model.mesh.getIntegrationPoints(kind, "Gauss4")
    _, jacobians, places = model.mesh.getJacobians(kind, local, solid)
    jacobians = jacobians.reshape(-1, len(weights))
    # A cell that is inside out counts as positive, as it will when the mesh is read.
    jacobians *= np.sign(jacobians @ weights)[:, None]
    volumes = (jacobians * weights).ravel()
    folded = -np.minimum(jacobians, 0).mean(axis=1).sum() * weights.sum()
    offsets = places.reshape(-1, 3) - occ.getCenterOfMass(3, solid)
    second = offsets.T * volumes @ offsets
    volume, inertia = occ.getMass(3, solid), np.reshape(occ.getMatrixOfInertia(3, solid), (3, 3))
    errors = (
        abs(volumes.sum() / volume - 1),
        np.linalg.norm(volumes @ offsets) / abs(volume) ** (4 / 3),
        np.linalg.norm(np.trace(second) * np.eye(3) - second - inertia) / np.linalg.norm(inertia),
    )
    return bool(max(errors) <= _TOLERANCE and folded <= _MOST_FOLDED * abs(volume))


def _set_options(per_turn: int, binary: bool) -> None:
    for option, value in {
        "MeshSizeFromCurvature": per_turn,
        # The curvature at the tip of a cone has no bound.
        "MeshSizeMin": _size() / 500,
        "MinimumCirclePoints": 16,
        "MeshSizeExtendFromBoundary": 0,
        "Binary": binary,
    }.items():
        gmsh.option.setNumber(f"Mesh.{option}", value)


def _size() -> float:
    box = model.getBoundingBox(-1, -1)
    return math.dist(box[:3], box[3:])


def _sew(part: str, gap: float) -> bool:
    """Make solids of loose faces, as IGES files hold them. Says whether all faces closed up."""
    gmsh.clear()
    occ.importShapes(part)
    occ.synchronize()
    size, area = _size(), _area()
    repairs = dict.fromkeys(("fixDegenerated", "fixSmallEdges", "fixSmallFaces"), False)
    occ.healShapes(tolerance=gap * size, makeSolids=False, **repairs)
    if not math.isclose(_area(), area, rel_tol=1e-6):
        _restore_lone_faces(part, size)
    occ.synchronize()
    if not math.isclose(_area(), area, rel_tol=1e-4):
        return False
    shells: list[tuple[list[int], Counter[int]]] = []
    for face in occ.getEntities(2):
        edges = model.getBoundary([face], combined=False, oriented=False)
        faces, curves = [face[1]], Counter(abs(tag) for _, tag in edges)
        for shell in [shell for shell in shells if shell[1].keys() & curves.keys()]:
            shells.remove(shell)
            faces, curves = faces + shell[0], curves + shell[1]
        shells.append((faces, curves))
    # A curve with one face is a hole, unless it is a mere point, as at the pole of a sphere.
    free = [tag for _, curves in shells for tag, uses in curves.items() if uses % 2]
    if any(occ.getMass(1, tag) > gap * size for tag in free):
        return False
    for faces, _ in shells:
        occ.addVolume([occ.addSurfaceLoop(faces)])
    return True


def _restore_lone_faces(part: str, size: float) -> None:
    """Sewing drops a face that meets no other, such as a whole sphere."""
    kept = [_mark(face, size) for face in occ.getEntities(2)]
    again = [face for face in occ.importShapes(part) if face[0] == 2]
    marks = [_mark(face, size) for face in again]
    known = [any(math.dist(mark, other) < 1e-4 * size for other in kept) for mark in marks]
    occ.remove([face for face, same in zip(again, known, strict=True) if same], recursive=True)


def _mark(face: tuple[int, int], size: float) -> tuple[float, ...]:
    return (*occ.getCenterOfMass(*face), occ.getMass(*face) / size)


def _area() -> float:
    return sum(occ.getMass(*face) for face in occ.getEntities(2))


if __name__ == "__main__":
    mesh_part(*sys.argv[1:])
