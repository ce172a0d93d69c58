"""A model from a Python script."""

import runpy
import sys
import traceback
from pathlib import Path

from femrigid.components.model import Model
from femrigid.errors import ModelError

MAX_BYTES = 64 * 2**20


def load_script(path: Path) -> Model:
    """Run a script, all but its `__main__` block, and give its `model`."""
    if not path.is_file():
        raise ModelError(f"There is no script {str(path)!r}. Check the path.")
    if path.stat().st_size > MAX_BYTES:
        raise ModelError(
            f"{path} is larger than {MAX_BYTES // 2**20} MiB, the limit for a script. Let it read "
            "its data from another file."
        )
    # As under `python script.py`, it imports its neighbours and sees no arguments of ours.
    arguments, folders = sys.argv, sys.path
    sys.argv, sys.path = [str(path)], [str(path.resolve().parent), *folders]
    try:
        names = runpy.run_path(str(path), run_name="__model__")
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
        raise ModelError(f"{path}{''.join(lines[-1:])}: {type(error).__name__}: {error}") from error
    finally:
        sys.argv, sys.path = arguments, folders
    if not isinstance(model := names.get("model"), Model):
        found = (
            f"`model` is of type {type(model).__name__}"
            if "model" in names
            else "it has no `model`"
        )
        raise ModelError(f"{path}: {found}. Write `model = fr.Model()` at its top level.")
    return model
