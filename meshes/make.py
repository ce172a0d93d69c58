"""Make the sample meshes with Gmsh: `python meshes/make.py`. Lengths are in metres."""

from pathlib import Path

import gmsh

occ = gmsh.model.occ


def box(centre, size):
    return 3, occ.addBox(*(c - s / 2 for c, s in zip(centre, size, strict=True)), *size)


def rod(start, axis, radius):
    return 3, occ.addCylinder(*start, *axis, radius)


def cut(solid, *tools):
    return occ.cut([solid], list(tools))[0][0]


def tube(start, axis, radius, bore):
    return cut(rod(start, axis, radius), rod(start, axis, bore))


def payload():
    """A subsea instrument frame: a pressure housing and a battery, under a lifting eye."""
    solids = [
        cut(box((0, 0, -0.19), (0.5, 0.36, 0.02)), box((0, 0, -0.19), (0.24, 0.28, 0.02))),
        cut(box((0, 0, 0.13), (0.5, 0.36, 0.02)), box((0, 0, 0.13), (0.43, 0.29, 0.02))),
        box((0, 0, 0.13), (0.07, 0.36, 0.02)),
        rod((-0.2, -0.05, -0.07), (0.38, 0, 0), 0.07),
        rod((0.18, -0.05, -0.07), (0.025, 0, 0), 0.085),
        rod((0.205, -0.05, -0.07), (0.04, 0, 0), 0.025),
        rod((-0.18, 0.095, -0.11), (0.36, 0, 0), 0.038),
    ]
    for x in (-1, 1):
        solids.append(box((0.145 * x, 0.01, -0.1375), (0.025, 0.27, 0.085)))
        solids += [box((0.235 * x, 0.165 * y, -0.03), (0.03, 0.03, 0.3)) for y in (-1, 1)]
    plate = occ.fuse(
        [box((0, 0, 0.165), (0.02, 0.08, 0.05))], [rod((-0.01, 0, 0.19), (0.02, 0, 0), 0.045)]
    )[0][0]
    solids.append(cut(plate, rod((-0.01, 0, 0.19), (0.02, 0, 0), 0.02)))
    return solids, "lug", (0, 0, 0.21), 0.04


def vehicle():
    """A small ROV with +x forward: a float on two side plates, a camera housing and thrusters."""
    block = box((0, 0, 0.17), (0.96, 0.56, 0.14))
    occ.synchronize()
    upright = [
        tag
        for _, tag in gmsh.model.getEntities(1)
        if abs(occ.getCenterOfMass(1, tag)[2] - 0.17) < 1e-6
    ]
    block = occ.fillet([block[1]], upright, [0.12])[0]
    solids = [
        cut(block, *(rod((0.05, y, 0.1), (0, 0, 0.14), 0.07) for y in (-0.15, 0.15))),
        rod((-0.25, 0, -0.06), (0.62, 0, 0), 0.09),
        (3, occ.addSphere(0.37, 0, -0.06, 0.075)),
        box((-0.3, 0, 0.265), (0.08, 0.04, 0.05)),
    ]
    solids += [box((x, 0, -0.06), (0.04, 0.52, 0.05)) for x in (-0.17, 0.25)]
    for y in (-1, 1):
        windows = [box((x, 0.26 * y, -0.06), (0.17, 0.03, 0.2)) for x in (-0.05, 0.135)]
        solids.append(cut(box((0, 0.26 * y, -0.06), (0.7, 0.03, 0.32)), *windows))
        solids.append(box((0, 0.26 * y, -0.235), (0.9, 0.06, 0.03)))
        solids.append(tube((-0.46, 0.165 * y, -0.06), (0.12, 0, 0), 0.075, 0.055))
        solids.append(rod((-0.42, 0.165 * y, -0.06), (0.24, 0, 0), 0.022))
        solids.append(box((-0.37, 0.165 * y, 0.01), (0.04, 0.016, 0.18)))
    return solids, "tether", (-0.3, 0, 0.29), 0.085


def platform():
    """A semi-submersible: four columns on a ring of pontoons, under a deck. It floats at z = 0."""
    ring = cut(box((0, 0, -13), (50, 50, 6)), box((0, 0, -13), (30, 30, 6)))
    columns = [box((x, y, 0), (10, 10, 20)) for x in (-20, 20) for y in (-20, 20)]
    return [ring, *columns, box((0, 0, 11.5), (50, 50, 3))], "deck", (0, 0, 13), 20


def write(part):
    gmsh.model.add(part.__name__)
    solids, attachment, place, size = part()
    solid = occ.fuse(solids[:1], solids[1:])[0]
    _, (volumes, point) = occ.fragment(solid, [(0, occ.addPoint(*place))])
    occ.synchronize()
    gmsh.model.addPhysicalGroup(3, [tag for _, tag in volumes], name=part.__name__)
    gmsh.model.addPhysicalGroup(0, [tag for _, tag in point], name=attachment)
    gmsh.option.setNumber("Mesh.MeshSizeMax", size)
    gmsh.model.mesh.generate(3)
    gmsh.write(str(Path(__file__).with_name(f"{part.__name__}.msh")))


if __name__ == "__main__":
    gmsh.initialize()
    gmsh.option.setNumber("General.Verbosity", 2)
    gmsh.option.setNumber("Mesh.MeshSizeFromCurvature", 12)
    gmsh.option.setNumber("Mesh.MeshSizeExtendFromBoundary", 0)
    write(payload)
    write(vehicle)
    write(platform)
    gmsh.finalize()
