"""Locks between processes. Where the system or the disk has none, each is granted at once."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_PATIENCE = 30.0  # s; the holder may have been suspended


def try_lock(descriptor: int, *, shared: bool) -> bool:
    """Take the lock that HDF5 itself takes, until the file is closed. False if another has it."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
        except OSError as error:
            return not isinstance(error, BlockingIOError)
    return True


def unlock_and_close(descriptor: int, owner: int) -> None:
    """A lock belongs to every copy of a descriptor, and a forked process has one.

    So closing does not free it, and only the process `owner`, which took it, may.
    """
    if sys.platform != "win32" and os.getpid() == owner:
        import fcntl

        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_UN)
    os.close(descriptor)


@contextmanager
def gate(file: Path, *, shared: bool) -> Iterator[None]:
    """A lock on a file's folder. Commits share it; a reader that they keep upsetting takes it."""
    with ExitStack() as stack:
        with suppress(OSError):
            folder = os.open(file.resolve().parent, os.O_RDONLY)
            stack.callback(unlock_and_close, folder, os.getpid())
            deadline = time.monotonic() + _PATIENCE
            while not try_lock(folder, shared=shared) and time.monotonic() < deadline:
                time.sleep(0.001)
        yield
