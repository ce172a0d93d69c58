"""The variables of a NetCDF file, of version 3 through SciPy or 4 through h5py."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from femrigid.errors import ModelError
from femrigid.importers.hydro.rows import CUT_OFF, read_bytes


class Variable(NamedTuple):
    dimensions: tuple[str, ...]
    values: np.ndarray


def read_netcdf(path: Path, names: tuple[str, ...]) -> dict[str, Variable]:
    """Those of the variables that the file has. Text is decoded."""
    read = {b"CDF": _classic, b"\x89HD": _hdf}.get(read_bytes(path, 3))
    if read is None:
        raise ModelError(
            f"{path} is not a NetCDF file. Give the one that Capytaine's export_dataset wrote."
        )
    try:
        return {name: _with_text(found) for name, found in read(path, names).items()}
    except (OSError, ValueError, TypeError, LookupError, RuntimeError, MemoryError) as error:
        raise ModelError(f"{path} cannot be read as NetCDF ({error}). {CUT_OFF}") from None


def write_netcdf(path: Path, variables: dict[str, Variable]) -> None:
    """In version 3, through xarray, which comes with Capytaine."""
    import xarray

    xarray.Dataset({name: tuple(x) for name, x in variables.items()}).to_netcdf(
        path, engine="scipy"
    )


def _classic(path: Path, names: tuple[str, ...]) -> dict[str, Variable]:
    from scipy.io import netcdf_file

    with path.open("rb") as stream, netcdf_file(stream, mmap=False) as file:
        found = {name: file.variables[name] for name in names if name in file.variables}
        return {name: Variable(x.dimensions, np.array(x.data)) for name, x in found.items()}


def _hdf(path: Path, names: tuple[str, ...]) -> dict[str, Variable]:
    import h5py

    def variable(name: str, dataset: Any) -> Variable:
        # A coordinate is the scale of its own dimension, and has none attached.
        scales = [axis[0].name.rpartition("/")[2] if len(axis) else name for axis in dataset.dims]
        return Variable(tuple(scales), np.asarray(dataset[()]))

    with h5py.File(path, "r") as file:
        return {name: variable(name, file[name]) for name in names if name in file}


def _with_text(variable: Variable) -> Variable:
    dimensions, values = variable
    if values.dtype == "S1" and values.ndim:
        dimensions = dimensions[:-1]
        values = np.ascontiguousarray(values).view(f"S{values.shape[-1]}")[..., 0]
    if values.dtype.kind in "SO":
        values = np.char.decode(values.astype("S"), "utf-8", "replace")
    return Variable(dimensions, values)
