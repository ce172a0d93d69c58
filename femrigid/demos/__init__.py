"""The models of `femrigid demo`: each module here has `run(output: Path) -> None`."""

import pkgutil
from importlib import import_module
from pathlib import Path

from femrigid.errors import FemrigidError
from femrigid.results.files import require_free
from femrigid.results.result import Result

DEFAULT = "payload"


def names() -> list[str]:
    modules = pkgutil.iter_modules(__path__)
    return sorted(module.name for module in modules if not module.ispkg and module.name[0] != "_")


def run(name: str, output: Path, overwrite: bool = False) -> None:
    """Run a demo, which prints its figures and writes its pictures into the folder `output`."""
    if name not in names():
        raise FemrigidError(f"There is no demo {name!r}. There are: {', '.join(names())}.")
    for ending in () if overwrite else ("png", "gif"):
        require_free(output / f"{name}.{ending}", "Add --overwrite, or give another --output.")
    output.mkdir(parents=True, exist_ok=True)
    import_module(f"{__name__}.{name}").run(output)


def write_pictures(result: Result, output: Path, name: str) -> None:
    """Write a demo's plot and animation, and say where."""
    result.plot(output / f"{name}.png")
    print(f"{'plot':16}{output / name}.png", flush=True)
    print(f"{'animation':16}{result.animate(output / f'{name}.gif')}", flush=True)
