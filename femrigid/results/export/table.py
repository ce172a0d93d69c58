"""A result as one CSV table."""

import csv
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid.results import series
from femrigid.results.files import replacing
from femrigid.results.history import History

# A spreadsheet runs a cell that starts with one of these; after an apostrophe it is text.
_FORMULA = tuple("=+-@'＝＋－＠")
_ENERGIES = "kinetic", "potential", "total", "work"


def write_csv(
    result: History,
    path: Path,
    frames: range,
    components: Iterable[Any] | None,
    fields: Iterable[str] | None,
) -> None:
    energies = _ENERGIES if components is None and fields is None else ()
    result = _narrowed(result, components, fields)
    header = ["time", *(f"energy.{name}" for name in energies)]
    for name, record in result.records.items():
        for field, values in record.fields.items():
            header += [
                _text(f"{name}.{field}{end}") for end in _endings(record.info(field).axes, values)
            ]
    with (
        replacing(path) as draft,
        draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        # Some spreadsheets split at these as well.
        splits = any(mark in cell for cell in header for mark in ";\t")
        csv.writer(file, quoting=csv.QUOTE_ALL if splits else csv.QUOTE_MINIMAL).writerow(header)
        for _, part in series.excerpts(result, frames):
            columns = [part.time, *(getattr(part.energy, name) for name in energies)]
            columns += [x for record in part.records.values() for x in record.fields.values()]
            table = np.hstack([x.reshape(len(x), series.width(x)) for x in columns])
            csv.writer(file).writerows(row.tolist() for row in table)


def _narrowed(result: History, components: Any, fields: Any) -> History:
    records = dict(result.records)
    if components is not None:
        records = {result._name(key): result[key] for key in _several(components)}
    records = {name: record._with(record._exported()) for name, record in records.items()}
    if fields is not None:
        known = dict.fromkeys(field for record in records.values() for field in record.fields)
        wanted = _several(fields)
        for field in wanted:
            if field not in known:
                raise checks.refuse("to_csv: a field", field, f"Choose from: {', '.join(known)}.")
        records = {
            name: r._with({key: r.fields[key] for key in wanted if key in r.fields})
            for name, r in records.items()
        }
    return History(result.time, records, result.energy, result.stats, {})


def _several(value: Any) -> list[Any]:
    return list(value) if np.iterable(value) and not isinstance(value, str) else [value]


def _endings(axes: str, values: Any) -> Iterator[str]:
    """What tells a field's columns apart, such as "[3].x"."""
    shape, ends = (
        (values.shape[1:-1], [f".{x}" for x in axes]) if axes else (values.shape[1:], [""])
    )
    return ("".join(f"[{i}]" for i in index) + end for index in np.ndindex(shape) for end in ends)


def _text(cell: str) -> str:
    return "'" + cell if cell.startswith(_FORMULA) or not cell[0].strip() or cell[0] < " " else cell
