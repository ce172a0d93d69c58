"""The formats in HDF5 that meshio reads: Salome's MED, MOAB, HMF and CGNS."""

import io
from contextlib import suppress
from typing import Any

import h5py
import meshio
import numpy as np
from meshio.med._med import med_to_meshio_type

from femrigid._text import decoded
from femrigid.mesh.arrays import distinct
from femrigid.mesh.cells import KINDS, SUPPORTED
from femrigid.mesh.contents import Contents
from femrigid.mesh.formats.from_meshio import checked_contents_of
from femrigid.mesh.formats.hdf import open_hdf, require_stored
from femrigid.mesh.formats.libraries import guarded, teach_meshio
from femrigid.mesh.source import Source

teach_meshio()
# Types of MED that meshio 5.3 has cells for, but does not list.
med_to_meshio_type.update(SE4="line4", TR7="triangle7", QU9="quad9", P18="wedge18")
med_to_meshio_type.update(H27="hexahedron27")
_MED_HEXAHEDRON27 = "01 12 23 30 45 56 67 74 04 15 26 37 0123 0154 1265 2376 3047 4567 01234567"


def read(source: Source) -> Contents:
    name = {".rmed": "med"}.get(source.suffix, source.suffix[1:])
    with guarded(source, name.upper()):
        with open_hdf(source) as file:
            if name == "cgns" and any(key.startswith("Zone2") for key in file.get("Base", ())):
                raise source.error("it has several zones. Export the mesh as one.")
            has_fields = name == "med" and "CHA" in file and len(file["CHA"]) > 0
            if not has_fields:
                require_stored(source, file)
        if name == "med":
            return _med(source, has_fields)
        return checked_contents_of(source, getattr(meshio, name).read(io.BytesIO(source.data)))


def _med(source: Source, has_fields: bool) -> Contents:
    mesh = None
    # To change a file in memory is to copy it, which takes as long as all the rest.
    if not has_fields:
        with suppress(Exception):
            mesh = meshio.med.read(io.BytesIO(source.data))
    if mesh is None:
        with h5py.File(copy := io.BytesIO(source.data), "r+") as file:
            _keep_plain_mesh(source, file)
            require_stored(source, file)
        mesh = meshio.med.read(copy)
    for families in (mesh.point_tags, mesh.cell_tags):
        for names in families.values():
            names[:] = [decoded(n.encode("latin-1").partition(b"\0")[0]).strip() for n in names]
    for tags in mesh.cell_data.get("cell_tags", ()):
        for family in distinct(tags[tags != 0]).tolist():
            mesh.cell_tags.setdefault(family, [str(family)])
    for block in mesh.cells:
        if block.type == "hexahedron27":
            block.data = block.data[:, KINDS[block.type].order_from(_MED_HEXAHEDRON27)]
    return checked_contents_of(source, mesh, numbered=False)


def _keep_plain_mesh(source: Source, file: Any) -> None:
    """Take out of a MED file what meshio fails on, and what we do not need."""
    names = list(file.get("ENS_MAA", ()))
    if len(names) != 1:
        raise source.error(f"it holds {len(names)} meshes, {names}. Export exactly one.")
    _delete(file, ["CHA"])  # the fields
    mesh = file["ENS_MAA"][names[0]]
    if mesh.attrs["ESP"] != 3:
        raise source.error("the mesh has no volume: it is not in 3-D. Mesh the solid.")
    if "NOE" not in mesh:
        _delete(mesh, sorted(mesh)[1:])  # the later steps in time
        mesh = mesh[min(mesh)]
    blocks = mesh.require_group("MAI")
    _delete(blocks, ["POG", "PO2"])  # polygons
    for code in blocks.keys() - med_to_meshio_type.keys():
        raise source.error(f"cells of type {code!r} cannot be used. Mesh with {SUPPORTED}.")
    if any("FAM" in block for block in blocks.values()):
        for block in (block for block in blocks.values() if "FAM" not in block):
            block["FAM"] = np.zeros(min(block["NOD"].attrs["NBR"], len(source.data)), np.int8)
    kinds = mesh["FAS"] if "FAS" in mesh else file.require_group(f"FAS/{names[0]}")
    for families in (kinds[key] for key in ("NOEUD", "ELEME") if key in kinds):
        _delete(families, [key for key in families if "GRO" not in families[key]])
        for groups in (family["GRO"] for family in families.values()):
            # meshio takes each signed byte of a name for a letter.
            require_stored(source, groups)
            letters = np.frombuffer(groups["NOM"][()].tobytes(), np.uint8).reshape(-1, 80)
            del groups["NOM"]
            groups["NOM"], groups.attrs["NBR"] = letters, len(letters)


def _delete(group: Any, names: list[str]) -> None:
    for name in filter(group.__contains__, names):
        del group[name]
