"""Where output goes. A file appears whole or not at all."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from uuid import uuid4

from femrigid import _checks as checks
from femrigid.errors import ModelError, SolverError

PathLike = str | os.PathLike[str]


class AlreadyThere(ModelError, FileExistsError):
    """An output would replace a file."""


class NotThere(ModelError, FileNotFoundError):
    """There is no such result."""


class CannotStore(SolverError, OSError):
    """The disk takes no more of a run."""


def as_path(value: Any, what: str) -> Path:
    if not isinstance(value, str | os.PathLike) or not str(value) or "\0" in str(value):
        raise checks.refuse(what, value, "Give a path.")
    return Path(value).expanduser()


def escaped(name: str, unsafe: str) -> str:
    """A name with %XX, as in a URL, for "%", all that is unprintable, and matches of `unsafe`."""

    def codes(text: str) -> str:
        return "".join(f"%{byte:02X}" for byte in text.encode(errors="surrogatepass"))

    name = re.sub(f"%|{unsafe}", lambda match: codes(match[0]), name)
    return "".join(letter if letter.isprintable() else codes(letter) for letter in name)


def unescaped(text: str) -> str:
    return unquote(text, errors="surrogatepass")


def require_free(path: Path, remedy: str = "Pass overwrite=True, or give another path.") -> None:
    if os.path.lexists(path):
        raise AlreadyThere(f"{str(path)!r} already exists. {remedy}")


@contextmanager
def replacing(path: Path, overwrite: bool | None = None) -> Iterator[Path]:
    """A draft beside `path`, which takes its place if the block ends well.

    By default it may replace any file but an HDF5 one: a picture is made again in a moment.
    A file that is replaced keeps its permissions.
    """
    if path.exists() and not path.is_file():
        raise checks.refuse("The output", str(path), "That is not a file. Give a file's name.")
    if overwrite is False:
        require_free(path)
    elif overwrite is None and _is_hdf5(path):
        require_free(path, "It is an HDF5 file, such as a stored run. Give another path.")
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{path.name[:40]}.{uuid4().hex[:8]}.part")
    try:
        # While it is written, nobody may read the draft who could not read the old file.
        draft.touch(0o600 if target.exists() else 0o666, exist_ok=False)
        yield draft
        if overwrite is False:
            # Unlike a rename, a link fails if another process took the name meanwhile.
            with suppress(OSError):
                return os.link(draft, target)
            require_free(path)
        _copy_permissions(target, draft)
        draft.replace(target)
    except OSError as error:
        if error.filename and Path(error.filename) == draft:
            error.filename = str(path)
        raise
    finally:
        with suppress(OSError):
            draft.unlink()


def _copy_permissions(old: Path, new: Path) -> None:
    with suppress(OSError):  # there is no old file, or the disk has no permissions
        status = old.stat()
        for owner in (status.st_uid, -1) if hasattr(os, "chown") else ():
            with suppress(OSError):
                os.chown(new, owner, status.st_gid)
                break
        shutil.copystat(old, new)  # with any access control list
        os.utime(new)
        if new.stat().st_gid != status.st_gid:
            # What was granted to one group must not pass to another.
            new.chmod(status.st_mode & 0o7707)


def _is_hdf5(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return file.read(4) == b"\x89HDF"
    return False
