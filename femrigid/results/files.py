"""Where output goes. A file appears whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from femrigid.components import checks

PathLike = str | os.PathLike[str]


def as_path(value: Any, what: str) -> Path:
    if not isinstance(value, str | os.PathLike) or not str(value) or "\0" in str(value):
        raise checks.refuse(what, value, "Give a path.")
    return Path(value).expanduser()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft beside `path`, which takes its place if the block ends well."""
    if path.exists() and not path.is_file():
        raise checks.refuse("The output", str(path), "That is not a file. Give a file's name.")
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name[:40]}.{uuid4().hex[:8]}.part")
    try:
        yield draft
        draft.replace(path)
    except OSError as error:
        if error.filename and Path(error.filename) == draft:
            error.filename = str(path)
        raise
    finally:
        with suppress(OSError):
            draft.unlink()
