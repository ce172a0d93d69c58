"""Change a file so that a kill or a full disk leaves it as it was before, or as it is after.

HDF5 promises neither, so it never writes to the disk itself. It works on an `Overlay`, which keeps
changed pages in memory. `commit` appends the new pages, then a journal of the changed old ones, and
only then overwrites those. A journal that is whole is part of the file; a torn one is ignored.
"""

import io
import os
import signal
import struct
import threading
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

_PAGE = 4096
_ENTRY = struct.Struct(f"<Q{_PAGE}s")  # a page's number and its bytes
_FOOTER = struct.Struct("<QQI8s")  # the file's size after, the count of entries, their CRC-32
_MARK = b"femrigid"


class Overlay(io.RawIOBase):
    """An open file as its last commit left it, with changes that stay in memory until `commit`."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor, self._position = descriptor, 0
        self._pages: dict[int, bytearray] = {}
        self._size = self._on_disk = os.fstat(descriptor).st_size
        self.unfinished = self._read_journal()

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def tell(self) -> int:
        return self._position

    def truncate(self, size: int | None = None) -> int:
        self._size = self._position if size is None else size
        return self._size

    def readinto(self, buffer: Any) -> int:
        target = memoryview(buffer).cast("B")
        target[:] = self._stored(self._position, len(target))
        if self._pages:
            for number, inside, outside in self._pieces(len(target)):
                if number in self._pages:
                    target[outside] = self._pages[number][inside]
        self._position += len(target)
        return len(target)

    def write(self, buffer: Any) -> int:
        source = memoryview(buffer).cast("B")
        for number, inside, outside in self._pieces(len(source)):
            if number not in self._pages:
                self._pages[number] = bytearray(self._stored(number * _PAGE, _PAGE))
            self._pages[number][inside] = source[outside]
        self._position += len(source)
        self._size = max(self._size, self._position)
        return len(source)

    def commit(self) -> None:
        """Put the changes on the disk. An `OSError` leaves the file readable."""
        old, new = -(-self._on_disk // _PAGE), -(-self._size // _PAGE)
        changed = {
            number: page
            for number, page in self._pages.items()
            if number < old and page != self._stored(number * _PAGE, _PAGE)
        }
        journal = b"".join(_ENTRY.pack(*entry) for entry in changed.items())
        journal += _FOOTER.pack(self._size, len(changed), zlib.crc32(journal), _MARK)
        try:
            # Gaps are written too, so that no later overwrite needs room on the disk.
            fresh = b"".join(self._pages.get(n) or bytes(_PAGE) for n in range(old, new))
            self._put(self._on_disk, bytes(old * _PAGE - self._on_disk) + fresh)
            os.fsync(self._descriptor)
            self._put(max(old, new) * _PAGE, journal)
            os.fsync(self._descriptor)
        except OSError:
            os.ftruncate(self._descriptor, self._on_disk)
            raise
        self._pages = changed
        self.finish()

    def finish(self) -> None:
        """Overwrite the pages that are in the journal, and drop it."""
        # The first page says where the file ends, so it goes first.
        for number, page in sorted(self._pages.items()):
            self._put(number * _PAGE, page)
        os.fsync(self._descriptor)
        os.ftruncate(self._descriptor, self._size)
        self._pages, self._on_disk, self.unfinished = {}, self._size, False

    def _read_journal(self) -> bool:
        end = self._on_disk - _FOOTER.size
        size, count, crc, mark = _FOOTER.unpack(self._stored(max(end, 0), _FOOTER.size))
        if mark != _MARK or size + count * _ENTRY.size > end:
            return False
        journal = self._stored(end - count * _ENTRY.size, count * _ENTRY.size)
        if zlib.crc32(journal) != crc:
            return False
        self._size = size
        self._pages = {number: bytearray(page) for number, page in _ENTRY.iter_unpack(journal)}
        return True

    def _pieces(self, length: int) -> Iterator[tuple[int, slice, slice]]:
        """For each page of the next `length` bytes: its number, its part, and the buffer's part."""
        done = 0
        while done < length:
            number, start = divmod(self._position + done, _PAGE)
            count = min(_PAGE - start, length - done)
            yield number, slice(start, start + count), slice(done, done + count)
            done += count

    def _stored(self, offset: int, length: int) -> bytes:
        """Bytes from the disk, and zeros past its end."""
        found = b""
        while len(found) < length and offset + len(found) < self._on_disk:
            if not (more := _read(self._descriptor, length - len(found), offset + len(found))):
                break
            found += more
        return found.ljust(length, b"\0")

    def _put(self, offset: int, content: bytes | bytearray) -> None:
        os.lseek(self._descriptor, offset, os.SEEK_SET)
        rest = memoryview(content)
        while rest:
            rest = rest[os.write(self._descriptor, rest) :]


@contextmanager
def transaction(descriptor: int) -> Iterator[Overlay]:
    """An overlay whose changes are committed if the block ends well."""
    overlay = Overlay(descriptor)
    if overlay.unfinished:
        overlay.finish()
    yield overlay
    overlay.commit()


@contextmanager
def undisturbed(held: Iterable[int] = (signal.SIGINT, signal.SIGTERM)) -> Iterator[None]:
    """Hold back signals until the block ends: by default, Ctrl-C and a polite kill."""
    caught: list[int] = []
    allowed = threading.current_thread() is threading.main_thread()
    numbers = [n for n in held if allowed and signal.getsignal(n) is not None]
    handlers = {n: signal.signal(n, lambda number, _: caught.append(number)) for n in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if caught:
            signal.raise_signal(caught[0])


def _seek_and_read(descriptor: int, length: int, offset: int) -> bytes:
    os.lseek(descriptor, offset, os.SEEK_SET)
    return os.read(descriptor, length)


# Threads and forked processes share a descriptor's position, which `pread` does not use.
_read = getattr(os, "pread", _seek_and_read)
