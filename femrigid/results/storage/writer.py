"""Write result files: whole, or frame by frame while a run goes on."""

import os
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any
from uuid import uuid4

import h5py
import numpy as np

from femrigid.errors import ModelError
from femrigid.results.files import replacing
from femrigid.results.history import History
from femrigid.results.series import excerpts, width
from femrigid.results.storage import checksums, schema
from femrigid.results.storage.journal import transaction, undisturbed
from femrigid.results.storage.locks import gate, try_lock, unlock_and_close

# The chunks that one frame falls into hold about this many numbers in all.
_CHUNKS = 2**15
_LEAST_CHUNK = 256  # numbers, on average
_LONGEST_CHUNK = 1024  # frames


_WRITERS: "weakref.WeakSet[Writer]" = weakref.WeakSet()


def _close_inherited() -> None:
    """A forked process must not write to its parent's runs, nor keep them locked after a kill."""
    for writer in list(_WRITERS):
        writer.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_close_inherited)


class Writer:
    """The one process that may change a result file, until `close`."""

    def __init__(self, path: Path) -> None:
        self._path = path.absolute()
        self._descriptor = os.open(path, os.O_RDWR | getattr(os, "O_BINARY", 0))
        self.close = weakref.finalize(self, unlock_and_close, self._descriptor, os.getpid())
        self.close.atexit = False  # a run's last frames are written at exit
        self._constants: dict[str, Any] = {}
        self._present: dict[str, bool] = {}
        self._columns: dict[str, tuple[int, np.dtype]] = {}  # of the checksums, by dataset
        _WRITERS.add(self)
        if not try_lock(self._descriptor, shared=False):
            self.close()
            raise _busy(path)

    def put(
        self,
        part: History,
        first: int,
        *,
        keep_later: bool = False,
        checkpoint: bytes | None = None,
        setup: str | None = None,
        complete: bool = False,
    ) -> None:
        """Store `part` as frames `first` onward: all of it, or none.

        The file ends with those frames, unless `keep_later`. A file from an earlier version gets
        only the fields that it has. `setup` replaces that of its checkpoint.
        """
        constants = dict(schema.constants(part))
        with self._changing("r+") as file:
            length = max(first + len(part.time), len(file["time"]) * keep_later)
            series = {key: x for key, x in schema.series(part) if self._has(file, key)}
            for key, values in series.items():
                _put(file, key, values, first, length)
            if checked := self._has(file, checksums.FRAMES):
                _put(file, checksums.FRAMES, self._checksums(file, series), first, length)
            for key, value in constants.items():
                new = value is not self._constants.get(key) and not isinstance(value, str)
                if new and self._has(file, key):
                    (dataset := file[key])[...] = value
                    if checked:
                        checksums.seal(dataset, value)
            if checkpoint is not None:
                _put(file, "restart/state", np.frombuffer(checkpoint, np.uint8), 0, len(checkpoint))
            if setup is not None:
                file["restart/setup"][()] = setup
            if schema.write_events(file, part.events, keep_later) and checked:
                checksums.seal_events(file, schema.read_events(file))
            _note(file, part, complete)
        self._constants = constants

    def _checksums(self, file: h5py.File, series: dict[str, np.ndarray]) -> np.ndarray:
        table = np.zeros((len(series["time"]), file[checksums.FRAMES].shape[1]), np.uint32)
        for key, values in series.items():
            if key not in self._columns:
                dataset = file[key]
                self._columns[key] = int(dataset.attrs[checksums.COLUMN]), dataset.dtype
            column, dtype = self._columns[key]
            table[:, column] = checksums.of_frames(np.asarray(values, dtype))
        return table

    def _has(self, file: h5py.File, key: str) -> bool:
        if key not in self._present:
            self._present[key] = key in file
        return self._present[key]

    @contextmanager
    def _changing(self, mode: str) -> Iterator[h5py.File]:
        with (
            gate(self._path, shared=True),
            undisturbed(),
            transaction(self._descriptor) as overlay,
            # Without a cache of chunks, HDF5 writes only the frames that are new.
            # From its version 1.8 on, HDF5 keeps checksums of its own on headers and attributes.
            h5py.File(overlay, mode, libver=("v108", "v108"), rdcc_nbytes=0) as file,
        ):
            yield file


def save(
    result: History, path: Path, overwrite: bool, setup: str | None = None, frames: int = 0
) -> None:
    """Write a new file. With `setup` it is the empty start of a run of about `frames` frames."""
    if overwrite and path.is_file():
        with path.open("rb") as old:
            if not try_lock(old.fileno(), shared=True):
                raise _busy(path)
    with replacing(path, bool(overwrite)) as draft:
        writer = Writer(draft)
        try:
            with writer._changing("w") as file:
                _lay_out(file, result, frames or len(result.time), setup)
            for first, part in excerpts(result):
                writer.put(part, first, complete=result.complete)
        finally:
            writer.close()


def _lay_out(file: h5py.File, result: History, frames: int, setup: str | None) -> None:
    file.attrs.update(format=schema.FORMAT, version=schema.VERSION, id=uuid4().hex)
    file.create_group("stats")
    _note(file, result, complete=False)
    components = file.create_group("components", track_order=True)
    for name, record in result.records.items():
        group = components.create_group(schema.link(name))
        group.attrs["kind"] = record.kind
        checksums.seal(group, checksums.labels(record))
        for part in "fields", "constants":
            group.create_group(part, track_order=True)
    series = dict(schema.series(result))
    rows = max(_CHUNKS, _LEAST_CHUNK * len(series)) // sum(map(width, series.values()))
    rows = max(1, min(rows, frames, _LONGEST_CHUNK))
    for column, (key, values) in enumerate(series.items()):
        shape = values.shape[1:]
        chunks, most = (rows, *(n or 1 for n in shape)), (None, *(n or None for n in shape))
        dataset = file.create_dataset(key, (0, *shape), values.dtype, chunks=chunks, maxshape=most)
        dataset.attrs[checksums.COLUMN] = column
    checksums.lay_out(file, rows, len(series))
    for key, value in schema.constants(result):
        checksums.seal(file.create_dataset(key, data=value), value)
    for key, info in schema.infos(result):
        schema.write_info(file[key], info)
    if setup is not None:
        file["restart/setup"] = setup
        file.create_dataset("restart/state", (0,), np.uint8, chunks=(2**14,), maxshape=(None,))


def _put(file: h5py.File, key: str, values: np.ndarray, first: int, length: int) -> None:
    # h5py's low-level calls take a fifth of the time, and a model may have thousands of fields.
    dataset = h5py.h5d.open(file.id, key.encode())
    dataset.set_extent((length, *values.shape[1:]))
    if values.size:
        place = dataset.get_space()
        place.select_hyperslab((first, *[0] * (values.ndim - 1)), values.shape)
        dataset.write(h5py.h5s.create_simple(values.shape), place, np.ascontiguousarray(values))


def _note(file: h5py.File, result: History, complete: bool) -> None:
    for group, notes in (file, {"complete": int(complete)}), (file["stats"], asdict(result.stats)):
        for key, value in notes.items():
            if group.attrs.get(key) != value:
                group.attrs.modify(key, value)


def _busy(path: Path) -> ModelError:
    return ModelError(
        f"{str(path)!r} is in use by a run or by another program. Close that, or give another path."
    )
