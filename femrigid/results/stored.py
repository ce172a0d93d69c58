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
from femrigid.results.state import Energy, Record, Records
from femrigid.results.storage.reader import Source, StoredArray


def load_result(path: PathLike) -> Result:
    """Open a file that `simulate(output=...)` or `Result.save` wrote, finished or not.

    A field is read when it is first used. `result[name].fields[field][frames]` reads only a part.

    Raises
    ------
    ModelError : if the file is missing, damaged, not a result, or of a newer format version.
    """
    return StoredResult(as_path(path, "load_result: path"), {})


class StoredResult(Result):
    """A result whose frames stay in their file: those that were there when it was loaded."""

    def __init__(self, path: Path, names: Mapping[Any, str]) -> None:
        self.source = Source(path)
        Records.__init__(self, self.source.read(self._survey), names)

    @cached_property
    def time(self) -> np.ndarray:  # type: ignore[override]
        return np.asarray(self._time)

    @cached_property
    def energy(self) -> Energy:  # type: ignore[override]
        return Energy(*map(np.asarray, self._energy))

    def __reduce__(self) -> Any:
        # The file may not be there where the copy is going.
        parts: Any = self.time, self.records, self.energy, self.stats, {}
        return Result, parts, {"complete": self.complete}

    def __repr__(self) -> str:
        return self._summary(len(self._time))

    def _excerpt(self, frames: slice) -> History:
        some = range(len(self._time))[frames]

        def read(file: Any) -> History:
            records = {
                name: Record(
                    r.kind, {k: x.take(file, some) for k, x in r.fields.items()}, r.constants
                )
                for name, r in self.records.items()
            }
            energy = Energy(*(values.take(file, some) for values in self._energy))
            return History(self._time.take(file, some), records, energy, self.stats, self._names)

        return self.source.read(read)

    def _survey(self, file: Any) -> dict[str, Record]:
        def stored(dataset: Any) -> StoredArray:
            return StoredArray(self.source, dataset, frames)

        frames, stats = len(file["time"]), file["stats"].attrs
        self._time = stored(file["time"])
        self._energy = [stored(file["energy"][name]) for name in Energy._fields]
        self.stats = Stats(*(np.asarray(stats[field.name]).item() for field in fields(Stats)))
        self.complete = bool(file.attrs["complete"])
        return {
            unescaped(name): Record(
                str(group.attrs["kind"]),
                {unescaped(key): stored(group["fields"][key]) for key in group["fields"]},
                {unescaped(key): _constant(group["constants"][key]) for key in group["constants"]},
            )
            for name, group in ((name, file["components"][name]) for name in file["components"])
        }


def _constant(dataset: Any) -> Any:
    if dataset.dtype.kind in "OS":
        return dataset.asstr()[()]
    return dataset[()] if dataset.ndim else dataset[()].item()
