"""A result whose frames stay in their file."""

from collections.abc import Mapping
from dataclasses import fields
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from femrigid.results.files import PathLike, as_path, unescaped
from femrigid.results.history import History, Stats
from femrigid.results.result import Result
from femrigid.results.state import Energy, Event, Record, Records
from femrigid.results.storage import checksums
from femrigid.results.storage.reader import Source, StoredArray
from femrigid.results.storage.schema import read_events, read_info


def load_result(path: PathLike) -> Result:
    """Open a file that `simulate(output=...)` or `Result.save` wrote, finished or not.

    A field is read when it is first used. `result[name].fields[field][frames]` reads only a part.

    Raises
    ------
    ModelError : if the file is missing, damaged, not a result, or of a newer format version.
        Damaged frames raise it when they are read, and the others can still be.
    """
    return StoredResult(as_path(path, "load_result: path"), {})


class StoredResult(Result):
    """A result whose frames stay in their file: those that were there when it was loaded."""

    _time: Any = None

    def __init__(self, path: Path, names: Mapping[Any, str]) -> None:
        self.source = Source(path)
        records, events = self.source.read(lambda file: (self._survey(file), _events(file)))
        Records.__init__(self, records, names, events)

    @cached_property
    def time(self) -> np.ndarray:  # type: ignore[override]
        return np.asarray(self._time)

    @cached_property
    def energy(self) -> Energy:  # type: ignore[override]
        return Energy(*map(np.asarray, self._energy))

    def __reduce__(self) -> Any:
        # The file may not be there where the copy is going.
        parts: Any = self.time, self.records, self.energy, self.stats, {}, self.events
        return Result, parts, {"complete": self.complete}

    def __repr__(self) -> str:
        return self._summary(len(self._time))

    def _holding(self, frames: range, *parts: Any) -> Result:
        window = object.__new__(StoredResult)
        window.source, window.stats = self.source, self.stats
        window._time, *window._energy = (x.part(frames) for x in (self._time, *self._energy))
        Records.__init__(window, *parts)
        return window

    def _excerpt(self, frames: slice) -> History:
        some = range(len(self._time))[frames]

        def read(file: Any) -> History:
            table = checksums.Table(file, self._time.in_file(some))
            records = {
                name: r._with({k: x.take(file, some, table) for k, x in r.fields.items()})
                for name, r in self.records.items()
            }
            energy = Energy(*(values.take(file, some, table) for values in self._energy))
            time = self._time.take(file, some, table)
            return History(time, records, energy, self.stats, self._names, self.events)

        return self.source.read(read)

    def _survey(self, file: Any) -> dict[str, Record]:
        def stored(dataset: Any, notes: Mapping[str, Any] | None = None) -> StoredArray:
            column = (notes or dataset.attrs).get(checksums.COLUMN) if checked else None
            return StoredArray(self.source, dataset, frames, column)

        checked = checksums.FRAMES in file
        frames, stats = len(file["time"]), file["stats"].attrs
        self._time = stored(file["time"])
        self._energy = [stored(file["energy"][name]) for name in Energy._fields]
        self.stats = Stats(*(np.asarray(stats[field.name]).item() for field in fields(Stats)))
        self.complete = bool(file.attrs["complete"])
        records = {}
        for name in file["components"]:
            group = file["components"][name]
            series, constants = (
                {unescaped(key): group[part][key] for key in group[part]}
                for part in ("fields", "constants")
            )
            # Attributes are slow to read, so each is read once.
            notes = {key: dict(x.attrs) for key, x in (series | constants).items()}
            records[unescaped(name)] = record = Record(
                str(group.attrs["kind"]),
                {key: stored(dataset, notes[key]) for key, dataset in series.items()},
                {key: _constant(x, notes[key] if checked else {}) for key, x in constants.items()},
                {key: info for key, x in notes.items() if (info := read_info(x))},
            )
            if checked:
                checksums.verify(group, group.attrs, checksums.labels(record))
        return records


def _constant(dataset: Any, attributes: Mapping[str, Any]) -> Any:
    is_text = dataset.dtype.kind in "OS"
    value = dataset.asstr()[()] if is_text else dataset[()]
    checksums.verify(dataset, attributes, value)
    return value if is_text or dataset.ndim else value.item()


def _events(file: Any) -> list[Event]:
    events = read_events(file)
    if checksums.FRAMES in file and "events" in file:
        checksums.verify_events(file, events)
    return events
