"""Read result files, each array only when it is asked for."""

import os
import signal
import struct
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import h5py
import numpy as np

from femrigid.errors import FemrigidError, ModelError
from femrigid.results.files import NotThere
from femrigid.results.series import blocks, width
from femrigid.results.storage import checksums, schema
from femrigid.results.storage.journal import Overlay, undisturbed
from femrigid.results.storage.locks import gate

Value = TypeVar("Value")

_MOST_HELD = 64  # open files; a process may have as few as 256
_TRIES = 30


class Source:
    """A result file, which a run may be adding to.

    Where it can, it holds the file open, so that it outlives being moved, replaced or deleted.
    """

    _holders: ClassVar["weakref.WeakSet[Source]"] = weakref.WeakSet()

    def __init__(self, path: Path) -> None:
        self._label, self._path = repr(str(path)), path.absolute()
        self._held: int | None = None
        self._id: str | None = None
        if os.name == "posix" and len(self._holders) < _MOST_HELD:
            self._held = self._open()
            weakref.finalize(self, os.close, self._held).atexit = False
            self._holders.add(self)
        self._id = self.read(self._identify)

    def read(self, task: Callable[[Any], Value]) -> Value:
        """What a task makes of the open HDF5 file, as one commit left it."""
        for attempt in range(_TRIES):
            # Most reads fit between two commits. For the others, the run waits.
            alone = gate(self._path, shared=False) if attempt > 1 else nullcontext()
            with alone, undisturbed([signal.SIGINT]), self._descriptor() as descriptor:
                before = _stamp(descriptor)
                try:
                    with h5py.File(_Checked(descriptor), "r", rdcc_nbytes=0) as file:
                        if self._id not in (None, file.attrs.get("id", "")):
                            raise self.refuse(
                                "has been replaced since it was loaded. Load it again."
                            )
                        value = task(file)
                    if _stamp(descriptor) == before:
                        return value
                except (FemrigidError, MemoryError):
                    raise
                except Exception as error:
                    # Even a checksum fails where a commit came between two reads.
                    if _stamp(descriptor) == before:
                        raise self._unreadable(error) from error
            time.sleep(0.002 * attempt)
        raise self.refuse("changes too fast to be read. Try again when its run has ended.")

    def refuse(self, problem: str) -> ModelError:
        return ModelError(f"{self._label} {problem}")

    def _unreadable(self, error: Exception) -> ModelError:
        if isinstance(error, checksums.Damage):
            return self.refuse(f"is damaged: {error}")
        if "signature not found" in str(error):
            return self.refuse(f"is not a femrigid result: it is no HDF5 file. {_GIVE}")
        detail = " ".join(str(error).split())
        return self.refuse(f"is damaged or cut short: {detail}. Use another copy of it.")

    def _identify(self, file: Any) -> str:
        if str(file.attrs.get("format")) != schema.FORMAT:
            raise self.refuse(f"is not a femrigid result, but some other HDF5 file. {_GIVE}")
        if (version := int(file.attrs["version"])) > schema.VERSION:
            raise self.refuse(
                f"has format version {version}, which is newer than the {schema.VERSION} that "
                "this femrigid reads. Upgrade femrigid."
            )
        return str(file.attrs.get("id", ""))

    def _open(self) -> int:
        if not self._path.exists():
            raise NotThere(f"{self._label} does not exist. Check the path.")
        if not self._path.is_file():
            raise self.refuse(f"is not a file. {_GIVE}")
        return os.open(self._path, os.O_RDONLY | getattr(os, "O_BINARY", 0))

    @contextmanager
    def _descriptor(self) -> Iterator[int]:
        descriptor = self._open() if self._held is None else os.dup(self._held)
        try:
            yield descriptor
        finally:
            os.close(descriptor)


_GIVE = "Give a file that simulate(output=...) or Result.save wrote."


class _Checked(Overlay):
    """Refuses a heap of text with a run of zeros in it, on which HDF5 would loop for ever."""

    def readinto(self, buffer: Any) -> int:
        count, content = super().readinto(buffer), memoryview(buffer).cast("B")
        place = 16 if content[:5] == b"GCOL\x01" else count
        while place + 16 <= count:
            index, size = struct.unpack_from("<H6xQ", content, place)
            if index == size == 0:
                raise OSError("its text is overwritten with zeros")
            place += 16 + -(-size // 8) * 8 if index else size
        return count


def _stamp(descriptor: int) -> tuple[int, int]:
    status = os.fstat(descriptor)
    return status.st_size, status.st_mtime_ns


class StoredArray:
    """A dataset with frames first. An index reads those frames; `np.asarray` reads all, once."""

    def __init__(self, source: Source, dataset: Any, frames: int, column: int | None) -> None:
        """`column` is that of its checksums, if it has any."""
        if len(dataset) < frames:
            raise ValueError(f"{dataset.name} has {len(dataset)} frames, and /time has {frames}")
        self._source, self._key = source, dataset.name
        self.shape, self.dtype = (frames, *dataset.shape[1:]), dataset.dtype
        self._whole: np.ndarray | None = None
        self._column = None if column is None else int(column)
        self._start = 0  # its first frame, counted in the file
        self._first: Any = None  # what takes the place of that frame

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, index: Any) -> Any:
        frames, *rest = index if isinstance(index, tuple) and index else (index,)
        if self._whole is None and isinstance(frames, int | np.integer):
            return self._rows(range(first := range(len(self))[frames], first + 1), [])[0][(*rest,)]
        plain = all(isinstance(part, int | slice) for part in rest)
        if self._whole is None and isinstance(frames, slice) and plain:
            return self._rows(range(len(self))[frames], rest)
        return np.asarray(self)[index]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        if self._whole is None:
            self._whole = self[:]
        return np.array(self._whole, dtype, copy=copy)

    def __reduce__(self) -> Any:
        return np.asarray, (self[:],)

    def __repr__(self) -> str:
        return f"<stored array of shape {self.shape}>"

    def part(self, frames: range, first: Any = None) -> "StoredArray":
        """Some consecutive frames, still in the file. `first` replaces the first of them."""
        vars(part := object.__new__(StoredArray)).update(vars(self))
        part.shape, part._whole = (len(frames), *self.shape[1:]), None
        part._start += frames.start
        part._first = self._first if first is None and not frames.start else first
        return part

    def in_file(self, frames: range) -> range:
        return range(self._start + frames.start, self._start + frames.stop, frames.step)

    def take(self, file: Any, frames: range, table: checksums.Table | None = None) -> np.ndarray:
        """Rising frames from the open file. `table` serves several arrays with these frames."""
        found, rank = np.empty((len(frames), *self.shape[1:]), self.dtype), len(self.shape) - 1
        replaced, frames = 0 in frames and self._first is not None, self.in_file(frames)
        if found.size:
            # h5py's low-level calls are quicker.
            dataset = h5py.h5d.open(file.id, self._key.encode())
            place = dataset.get_space()
            place.select_hyperslab(
                (frames[0], *[0] * rank), found.shape, (frames.step, *[1] * rank)
            )
            dataset.read(h5py.h5s.create_simple(found.shape), place, found)
            if self._column is not None:
                (table or checksums.Table(file, frames)).verify(self._key, self._column, found)
        if replaced:
            found[0] = self._first
        return found

    def _rows(self, frames: range, rest: list[Any]) -> np.ndarray:
        if frames.step < 0:
            return self._rows(frames[::-1], rest)[::-1]
        cut = (slice(None), *rest)
        found = np.empty((len(frames), *np.empty((0, *self.shape[1:]))[cut].shape[1:]), self.dtype)
        # Each read is short, so that it fits between two commits of a run that is going on.
        for block in blocks(len(frames), width(self)):
            found[block] = self._source.read(partial(self.take, frames=frames[block]))[cut]
        return found
