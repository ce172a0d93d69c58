"""Salome's MED. Cells and nodes belong to families, and families to named groups."""

from typing import Any

import numpy as np

from femrigid.mesh.arrays import groups
from femrigid.mesh.cells import KIND_OF_SIZE, SUPPORTED
from femrigid.mesh.contents import Contents
from femrigid.mesh.formats.hdf import open_hdf, padded_names, stored
from femrigid.mesh.numbering import counted_from
from femrigid.mesh.source import Source

_SOLIDS = {"TE4": 4, "T10": 10, "PY5": 5, "P13": 13, "PE6": 6, "P15": 15, "P18": 18}
_SOLIDS |= {"HE8": 8, "H20": 20, "H27": 27}
_OTHERS = {"PO1": 1, "SE2": 2, "SE3": 3, "SE4": 4, "TR3": 3, "TR6": 6, "TR7": 7}
_OTHERS |= {"QU4": 4, "QU8": 8, "QU9": 9}
_POLYGONS = ("POG", "PO2")
_HEXAHEDRON27 = "01 12 23 30 45 56 67 74 04 15 26 37 0123 0154 1265 2376 3047 4567 01234567"


def read(source: Source) -> Contents:
    with open_hdf(source) as file:
        names = list(file.get("ENS_MAA", ()))
        if len(names) != 1:
            raise source.error(f"it holds {len(names)} meshes, {names}. Export exactly one.")
        mesh = file["ENS_MAA"][names[0]]
        if mesh.attrs["ESP"] != 3:
            raise source.error("the mesh has no volume: it is not in 3-D. Mesh the solid.")
        if "NOE" not in mesh:
            mesh = mesh[min(mesh)]  # the first time step
        families = mesh["FAS"] if "FAS" in mesh else file.get(f"FAS/{names[0]}", {})
        return _contents(source, mesh, families)


def _contents(source: Source, mesh: Any, families: Any) -> Contents:
    contents = Contents(stored(source, mesh["NOE/COO"]).reshape(3, -1).T.astype(float))
    named = _groups_of_families(source, families.get("NOEUD", {}))
    for family, members in _members(source, mesh["NOE"]):
        for name in named.get(family, ()):
            contents.add_node_set(name, members)
    named = _groups_of_families(source, families.get("ELEME", {}))
    for code, block in mesh.get("MAI", {}).items():
        if code in _POLYGONS:
            continue
        if not (size := (_SOLIDS | _OTHERS).get(code)):
            raise source.error(f"cells of type {code!r} cannot be used. Mesh with {SUPPORTED}.")
        ids = stored(source, block["NOD"]).reshape(size, -1).T
        nodes = counted_from(1, ids, len(contents.points), lambda _, cause: source.error(cause))
        if size == 27:
            nodes = nodes[:, KIND_OF_SIZE[27].order_from(_HEXAHEDRON27)]
        cells = contents.add_cells(nodes) if code in _SOLIDS else None
        for family, members in _members(source, block):
            for name in named.get(family) or ([str(family)] if family else []):
                if cells is None:
                    contents.add_node_set(name, nodes[members])
                else:
                    contents.add_region(name, cells[members])
    return contents


def _members(source: Source, block: Any) -> list[tuple[int, np.ndarray]]:
    return list(groups(stored(source, block["FAM"]))) if "FAM" in block else []


def _groups_of_families(source: Source, families: Any) -> dict[int, list[str]]:
    return {
        int(family.attrs["NUM"]): padded_names(stored(source, family["GRO/NOM"]), 80)
        for family in families.values()
        if "GRO" in family
    }
