"""The layout of a result file, as docs/file-format.md promises it."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

import h5py

from femrigid.results.fields import FieldInfo
from femrigid.results.files import escaped, unescaped
from femrigid.results.history import History
from femrigid.results.state import Event

FORMAT = "femrigid result"
VERSION = 1
_ATTRIBUTES = "units", "axes", "interpolation", "restart", "internal"  # of a `FieldInfo`


@lru_cache(2**16)
def link(name: str) -> str:
    """A name as one step of an HDF5 path."""
    return escaped(name, r"/|\A\.+\Z")


def _members(name: str, part: str, values: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    return ((f"components/{link(name)}/{part}/{link(key)}", x) for key, x in values.items())


def series(result: History) -> Iterator[tuple[str, Any]]:
    """The path and the values of each dataset that has frames first."""
    yield "time", result.time
    yield from ((f"energy/{name}", values) for name, values in result.energy._asdict().items())
    for name, record in result.records.items():
        yield from _members(name, "fields", record.fields)


def constants(result: History) -> Iterator[tuple[str, Any]]:
    for name, record in result.records.items():
        yield from _members(name, "constants", record.constants)


def infos(result: History) -> Iterator[tuple[str, FieldInfo]]:
    """The path and the metadata of each dataset of `series` and `constants`."""
    yield "time", FieldInfo("s")
    yield from ((f"energy/{name}", FieldInfo("J")) for name in result.energy._fields)
    for name, record in result.records.items():
        for part, values in ("fields", record.fields), ("constants", record.constants):
            yield from _members(name, part, {key: record.info(key) for key in values})


def write_info(dataset: Any, info: FieldInfo) -> None:
    """`interpolation` is always there, and tells a reader that the rest was not left out."""
    for attribute, value in zip(_ATTRIBUTES, info, strict=True):
        if value:
            dataset.attrs[attribute] = value if isinstance(value, str) else 1


def read_info(stored: Mapping[str, Any]) -> FieldInfo | None:
    """From a dataset's attributes."""
    if "interpolation" not in stored:
        return None
    unit, axes, interpolation, *flags = (stored.get(attribute, "") for attribute in _ATTRIBUTES)
    return FieldInfo(unit, axes, interpolation, *map(bool, flags))


def write_events(file: Any, events: Sequence[Event], keep_later: bool) -> bool:
    """The file's events are the first of these, or else these are the first of the file's.

    True if the file's have changed.
    """
    if "events" not in file:
        if not events:
            return False
        for name in Event._fields:
            kind = float if name == "time" else h5py.string_dtype()
            file.create_dataset(f"events/{name}", (0,), kind, chunks=(256,), maxshape=(None,))
        write_info(file["events/time"], FieldInfo("s"))
    had = len(file["events/time"])
    for k, name in enumerate(Event._fields):
        dataset = file["events"][name]
        dataset.resize((max(len(events), had * keep_later),))
        if new := [link(event[k]) if k else event.time for event in events[had:]]:  # type: ignore[arg-type]
            dataset[had:] = new
    return len(file["events/time"]) != had


def read_events(file: Any) -> list[Event]:
    if "events" not in file:
        return []
    texts = (map(unescaped, file["events"][name].asstr()[:]) for name in Event._fields[1:])
    return list(map(Event, file["events/time"][:].tolist(), *texts))
