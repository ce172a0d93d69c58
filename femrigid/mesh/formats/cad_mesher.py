"""A script that meshes a CAD file: `python -P cad_mesher.py PART STEM`.

It writes STEM.msh, or STEM.stl where loose faces cannot be made into solids.
"""

import math
import sys
from collections import Counter
from contextlib import suppress

import gmsh

# Curved tets at this many to a full circle hold a sphere's volume to about 1e-4.
_ELEMENTS_PER_TURN = 24
# Flat triangles need many more, for 1e-3.
_FACETS_PER_TURN = 140
# Gaps between faces to try to close, as shares of the part's size.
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
    _set_options(_ELEMENTS_PER_TURN, binary=True)
    model.mesh.generate(3)
    if any(not len(model.mesh.getElementTypes(3, tag)) for tag in depth):
        raise ValueError("a solid was left without cells")
    model.mesh.setOrder(2)
    gmsh.write(output)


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
