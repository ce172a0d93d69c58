"""Exodus II, in any of netCDF's containers. Element blocks are the regions."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from femrigid._text import decoded
from femrigid.mesh.cells import KIND_OF_SIZE, SUPPORTED
from femrigid.mesh.contents import Contents
from femrigid.mesh.formats.hdf import open_hdf, padded_names, stored
from femrigid.mesh.numbering import counted_from
from femrigid.mesh.source import CUT_OFF, Source

_SHAPES = {
    "TET": "tetra",
    "PYR": "pyramid",
    "WED": "wedge",
    "HEX": "hexahedron",
    "NFA": "polyhedron",
}
_LATER_NODES = {
    "wedge": "01 12 20 03 14 25 34 45 53 0143 1254 2035",
    "hexahedron": "01 12 23 30 04 15 26 37 45 56 67 74 01234567 0123 4567 0374 1265 0154 2376",
}
_WANTED = ("coord", "connect", "eb_", "ns_", "node_ns")

# The values of each variable, and its type of element if it has one.
_Variables = dict[str, tuple[np.ndarray, str | bytes]]


def read(source: Source) -> Contents:
    with _opened(source) as (variables, values_of, type_of):
        found = {
            name: (np.array(values_of(variable)), type_of(variable))
            for name, variable in variables.items()
            if name.startswith(_WANTED)
        }
    if "coordz" in found:
        points = np.column_stack([found[f"coord{axis}"][0] for axis in "xyz"])
    elif "coord" in found and len(found["coord"][0]) == 3:
        points = found["coord"][0].T
    else:
        raise source.error("the mesh has no volume: it has no z coordinates. Mesh the part in 3-D.")
    contents = Contents(points.astype(float))

    def indices(ids: np.ndarray) -> np.ndarray:
        return counted_from(1, ids, len(points), lambda _, cause: source.error(cause))

    names = []
    for number, name, ids, element in _entries(found, "connect", "eb"):
        if shape := _SHAPES.get(element[:3].upper()):
            kind = KIND_OF_SIZE.get(ids.shape[-1])
            if not kind or kind.shape != shape:
                raise source.error(f"{element!r} cells cannot be used. Mesh with {SUPPORTED}.")
            if kind.between and shape in _LATER_NODES:
                ids = ids[:, kind.order_from(_LATER_NODES[shape])]
            contents.add_region(number, contents.add_cells(indices(ids)))
            names.append((number, name))
        else:
            contents.left_out[element or f"of block {number}"] += len(ids)
    contents.name_regions(names)
    for number, name, ids, _ in _entries(found, "node_ns", "ns"):
        for key in filter(None, (name, str(number))):
            contents.add_node_set(key, indices(ids[None]))
    return contents


def _entries(found: _Variables, stem: str, kind: str) -> Iterator[tuple[int, str, np.ndarray, str]]:
    """The number, name, node ids and type of element of each block or node set."""
    numbers = found[f"{kind}_prop1"][0].tolist() if f"{kind}_prop1" in found else []
    letters = found[f"{kind}_names"][0] if f"{kind}_names" in found else np.empty((0, 1))
    names = padded_names(letters, letters.shape[-1])
    for key, (ids, element) in found.items():
        if key.startswith(stem) and key[len(stem) :].isdecimal():
            i = int(key[len(stem) :]) - 1
            text = decoded(element) if isinstance(element, bytes) else element
            yield (numbers[i:] or [i + 1])[0], (names[i:] or [""])[0], ids, text


@contextmanager
def _opened(source: Source) -> Iterator[tuple[Any, Any, Any]]:
    """The variables, and functions for the values and the type of element of one."""
    if source.data.startswith((b"CDF\1", b"CDF\2")):
        # SciPy notices a file that is cut off, where the netCDF library fills in zeros.
        from scipy.io import netcdf_file

        with netcdf_file(io.BytesIO(source.data), mmap=False) as file:
            yield file.variables, lambda v: v.data, lambda v: getattr(v, "elem_type", "")
    elif source.data.startswith(b"\x89HDF"):
        with open_hdf(source) as file:
            filled = {name: v for name, v in file.items() if v.id.get_storage_size()}
            yield filled, lambda v: stored(source, v), lambda v: v.attrs.get("elem_type", "")
    elif source.data.startswith(b"CDF\5"):
        with _netcdf4(source).Dataset("mesh", memory=source.data) as file:
            file.set_auto_maskandscale(False)
            for variable in file.variables.values():
                source.require_room(variable.size, variable.size)
            yield file.variables, lambda v: v[:], lambda v: getattr(v, "elem_type", "")
    else:
        raise source.error(f"this is not a netCDF file, as Exodus files are. {CUT_OFF}")


def _netcdf4(source: Source) -> Any:
    try:
        import netCDF4
    except ImportError:
        raise source.error(
            "Exodus files with 64-bit data need netCDF4. Run: pip install 'femrigid[formats]'"
        ) from None
    return netCDF4
