"""A result as one CSV table."""

import csv
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid.results import series
from femrigid.results.fields import interval_peaks
from femrigid.results.files import replacing
from femrigid.results.history import History
from femrigid.results.state import Record

# A spreadsheet runs a cell that starts with one of these; after an apostrophe it is text.
_FORMULA = tuple("=+-@'＝＋－＠")
_ENERGIES = "kinetic", "potential", "total", "work"


class Columns:
    """The chosen numbers of a result, as a `header` and rows."""

    def __init__(self, result: History, components: Any, fields: Any, caller: str) -> None:
        self._energies = _ENERGIES if components is None and fields is None else ()
        self._result = result = _narrowed(result, components, fields, caller)
        self.header = ["time", *(f"energy.{name}" for name in self._energies)]
        for name, record in result.records.items():
            for field, values in record.fields.items():
                endings = series.endings(record.info(field).axes, values.shape[1:])
                self.header += [_text(f"{name}.{field}{end}") for end in endings]

    def rows(self, frames: range) -> Iterator[tuple[int, np.ndarray]]:
        """In blocks, each after the count of rows before it."""
        for first, part in series.excerpts(self._result, frames):
            columns = [part.time, *(getattr(part.energy, name) for name in self._energies)]
            columns += [x for record in part.records.values() for x in record.fields.values()]
            yield first, np.hstack([x.reshape(len(x), series.width(x)) for x in columns])


def write_csv(
    result: History,
    path: Path,
    frames: range,
    components: Iterable[Any] | None,
    fields: Iterable[str] | None,
) -> None:
    columns = Columns(result, components, fields, "to_csv")
    with (
        replacing(path) as draft,
        draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        # Some spreadsheets split at these as well.
        splits = any(mark in cell for cell in columns.header for mark in ";\t")
        quoting: Any = csv.QUOTE_ALL if splits else csv.QUOTE_MINIMAL
        csv.writer(file, quoting=quoting).writerow(columns.header)
        for _, table in columns.rows(frames):
            csv.writer(file).writerows(row.tolist() for row in table)


def _narrowed(result: History, components: Any, fields: Any, caller: str) -> History:
    """Derived fields, and the peaks between frames, come only where they are named."""
    records = dict(result.records)
    if components is not None:
        records = {result._name(key): result[key] for key in _several(components)}
    chosen = {name: list(record._exported()) for name, record in records.items()}
    if fields is not None:
        for name, record in records.items():
            peaks = (x for x in interval_peaks("peak_tension") if x in record.fields)
            chosen[name] += [*record._derived(), *peaks]
        known = dict.fromkeys(field for own in chosen.values() for field in own)
        wanted = _several(fields)
        for field in wanted:
            if not (isinstance(field, str) and field in known):
                raise checks.refuse(
                    f"{caller}: a field", field, f"Choose from: {', '.join(known)}."
                )
        chosen = {name: [x for x in wanted if x in own] for name, own in chosen.items()}
    records = {
        name: Record(r.kind, {x: r._series(x) for x in own}, {}, {x: r.info(x) for x in own})
        for name, own, r in zip(chosen, chosen.values(), records.values(), strict=True)
    }
    return History(result.time, records, result.energy, result.stats, {})


def _several(value: Any) -> list[Any]:
    return list(value) if np.iterable(value) and not isinstance(value, str) else [value]


def _text(cell: str) -> str:
    return "'" + cell if cell.startswith(_FORMULA) or not cell[0].strip() or cell[0] < " " else cell
