"""A result as pandas' and xarray's labelled arrays."""

from collections.abc import Iterable
from importlib import import_module
from typing import Any

import numpy as np

from femrigid.errors import FemrigidError
from femrigid.results import along
from femrigid.results.export.table import Columns
from femrigid.results.history import History
from femrigid.results.state import Record


class MissingExtra(FemrigidError, ImportError):
    """An optional package is not installed."""


def data_frame(
    result: History, components: Iterable[Any] | None, fields: Iterable[str] | None
) -> Any:
    pandas, columns = _library("pandas"), Columns(result, components, fields, "to_pandas")
    table = np.empty((len(result._time), len(columns.header)))
    for first, rows in columns.rows(range(len(table))):
        table[first : first + len(rows)] = rows
    index = pandas.Index(table[:, 0], name="time")
    return pandas.DataFrame(table[:, 1:], index, columns.header[1:], copy=False)


def dataset(result: History, component: Any) -> Any:
    xarray, record = _library("xarray"), result[component]
    coordinates: dict[str, Any] = {"time": ("time", np.array(result.time), {"units": "s"})}
    variables = {}
    for field in *record._exported(), *record._derived():
        if field in ("laid_length", "touchdown") and not record._floor:
            continue
        values, info = np.array(record._series(field)[:]), record.info(field)
        variables[field] = _dimensions(record, field), values, {"units": info.unit or "1"}
        if info.axes:
            coordinates[info.axes] = list(info.axes)
        if (kind := along.axis(record, field)) and kind not in coordinates:
            coordinates[kind] = np.arange(values.shape[1])
            if (distance := along.distance(record, field)) is not None:
                coordinates[f"{kind}_distance"] = kind, distance, {"units": "m"}
    if record.kind == "line" and "peak_tension" in record.constants:
        coordinates["peak_tension"] = "segment", np.array(record.peak_tension), {"units": "N"}
    notes = {"component": result._name(component), "kind": record.kind}
    return xarray.Dataset(variables, coordinates, notes)


def _dimensions(record: Record, field: str) -> list[str]:
    rank, axes = len(record._series(field).shape) - 1, record.info(field).axes
    names = [f"{field}_{k}" for k in range(rank)]
    if axes:
        names[-1] = axes
    if kind := along.axis(record, field):
        names[0] = kind
    return ["time", *names]


def _library(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError as error:
        raise MissingExtra(
            f"to_{name} needs {name}, which cannot be imported. Install the extra: "
            'pip install ".[tables]" in a checkout of femrigid.'
        ) from error
