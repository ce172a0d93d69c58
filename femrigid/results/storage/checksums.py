"""A CRC-32 for each frame of each field, for each constant, and for the texts and events.

HDF5's own filter would condemn a whole chunk for one bit, and passes a chunk that is all zeros or
that its index has lost.
"""

import json
import zlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from femrigid.results.state import Event, Record

FRAMES = "checksums"  # (frames, datasets)
COLUMN = "checksum_column"
_WHOLE = "crc32"
_COLUMNS_A_CHUNK = 32
_MOST_LISTED = 8
_REMEDY = f"Use another copy of it; or, to read it unchecked, delete /{FRAMES} from it."


class Damage(Exception):
    """The message goes on from "the file is damaged: "."""


def of_frames(values: np.ndarray) -> np.ndarray:
    """(frames,), from values with frames first."""
    if not values.size:
        return np.zeros(len(values), np.uint32)
    rows = np.ascontiguousarray(values).reshape(len(values), -1)
    contents = rows.view(f"V{rows[0].nbytes}").ravel().tolist()
    return np.fromiter(map(zlib.crc32, contents), np.uint32, len(values))


def lay_out(file: Any, rows: int, columns: int) -> None:
    """Make the table, with chunks of so many rows."""
    chunks = rows, min(columns, _COLUMNS_A_CHUNK)
    file.create_dataset(FRAMES, (0, columns), np.uint32, chunks=chunks, maxshape=(None, columns))


class Table:
    """The checksums of some rising frames in an open file, read a chunk's columns at a time."""

    def __init__(self, file: Any, frames: range) -> None:
        self._file, self._frames = file, frames
        self._columns: dict[int, np.ndarray] = {}

    def verify(self, key: str, column: int, values: np.ndarray) -> None:
        frames, first = self._frames, column - column % _COLUMNS_A_CHUNK
        if first not in self._columns:
            rows = slice(frames[0], frames[-1] + 1, frames.step)
            self._columns[first] = self._file[FRAMES][rows, first : first + _COLUMNS_A_CHUNK]
        wrong = np.flatnonzero(self._columns[first][:, column - first] != of_frames(values))
        if len(wrong):
            raise Damage(
                f"{key} does not match its checksum in {_listed(frames[0] + frames.step * wrong)}. "
                "Read the other frames with fields[name][first:last], or use another copy of it."
            )


def _listed(frames: np.ndarray) -> str:
    runs = np.split(frames, np.flatnonzero(np.diff(frames) > 1) + 1)
    words = [f"{x[0]}" + f" to {x[-1]}" * (len(x) > 1) for x in runs[:_MOST_LISTED]]
    more = f" and others up to {frames[-1]}" * (len(runs) > _MOST_LISTED)
    return f"frame{'s' * (len(frames) > 1)} {', '.join(words)}{more}"


def seal(dataset: Any, value: Any) -> None:
    """Note the checksum of what a dataset or a group now holds."""
    dataset.attrs.modify(_WHOLE, np.uint32(_of_whole(dataset, value)))


def verify(dataset: Any, attributes: Mapping[str, Any], value: Any) -> None:
    if (stored := attributes.get(_WHOLE)) is not None and stored != _of_whole(dataset, value):
        raise Damage(f"{dataset.name} does not match its checksum. {_REMEDY}")


def seal_events(file: Any, events: Sequence[Event]) -> None:
    seal(file["events"], json.dumps(events))


def verify_events(file: Any, events: Sequence[Event]) -> None:
    verify(file["events"], file["events"].attrs, json.dumps(events))


def labels(record: Record) -> str:
    """The texts that say how to read a component's numbers. HDF5 keeps no checksum on text."""
    infos = {key: record.info(key) for key in (*record.fields, *record.constants)}
    return json.dumps(
        [record.kind, {key: x.interpolation for key, x in infos.items()}], sort_keys=True
    )


def _of_whole(dataset: Any, value: Any) -> int:
    if isinstance(value, str):
        return zlib.crc32(value.encode(errors="surrogatepass"))
    return zlib.crc32(np.asarray(value, dataset.dtype).tobytes())
