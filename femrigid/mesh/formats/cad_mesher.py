"""A script that meshes a CAD file: `python -P cad_mesher.py PART MESH`."""

import sys
from collections import Counter

# Curved tets at this many to a full circle hold a cylinder's inertia to about 1e-4.
_ELEMENTS_PER_TURN = 20


def mesh_part(part: str, output: str) -> None:
    import gmsh

    gmsh.initialize(readConfigFiles=False)
    gmsh.option.setNumber("General.Terminal", 0)
    occ = gmsh.model.occ
    occ.importShapes(part)
    sewn = not occ.getEntities(3)
    if sewn:
        occ.healShapes(
            tolerance=1e-6, fixDegenerated=False, fixSmallEdges=False, fixSmallFaces=False
        )
    occ.synchronize()
    solids = occ.getEntities(3)
    if not solids:
        sys.exit("it holds no closed solid")
    names = [gmsh.model.getEntityName(*solid).rpartition("/")[2] for solid in solids]
    pieces = occ.fragment(solids, [])[1] if len(solids) > 1 else [solids]
    occ.synchronize()
    # Sewing makes a solid of every shell, so the space within two of them is a cavity.
    depth = Counter(tag for own in pieces for _, tag in own)
    named: dict[str, list[int]] = {}
    for number, (name, own) in enumerate(zip(names, pieces, strict=True), 1):
        if tags := [tag for _, tag in own if not sewn or depth[tag] % 2]:
            gmsh.model.addPhysicalGroup(3, tags, number)
            named.setdefault(name, []).extend(tags)
    for name, tags in named.items():
        if name:
            gmsh.model.addPhysicalGroup(3, sorted(set(tags)), name=name)
    for option, value in {
        "MeshSizeFromCurvature": _ELEMENTS_PER_TURN,
        "MeshSizeExtendFromBoundary": 0,
        "ElementOrder": 2,
        "Binary": 1,
    }.items():
        gmsh.option.setNumber(f"Mesh.{option}", value)
    gmsh.model.mesh.generate(3)
    if any(not len(gmsh.model.mesh.getElementTypes(3, tag)) for tag in depth):
        sys.exit("a solid was left without cells")
    gmsh.write(output)


if __name__ == "__main__":
    mesh_part(*sys.argv[1:])
