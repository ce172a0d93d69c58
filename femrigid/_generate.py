"""Refresh `femrigid.generated`: python -m femrigid._generate [MODULE ...]."""

import importlib
import sys
from collections.abc import Callable
from pathlib import Path

from femrigid.symbolic.codegen import tet_kernels

FOLDER = Path(__file__).parent / "generated"


def laws() -> dict[str, Callable[[], str]]:
    """The function that writes each generated module, by the name that both have."""
    files = sorted(FOLDER.parent.glob("components/*/laws.py"))
    names = [f"femrigid.components.{file.parent.name}.laws" for file in files]
    modules = [tet_kernels, *map(importlib.import_module, names)]
    return {law.__name__: law for module in modules for law in module.GENERATED}


def text(name: str) -> str:
    """What the generated module `name` must hold."""
    law = laws()[name]
    origin = f"{law.__module__.removeprefix('femrigid.')}.{name}"
    return f"# Generated from {origin}. Change that and run `make generate`.\n{law()}"


def main(chosen: list[str]) -> None:
    for name in chosen or laws():
        path, code = FOLDER / f"{name}.py", text(name)
        # An untouched file keeps its compiled code.
        if not path.exists() or path.read_text(encoding="utf-8") != code:
            path.write_text(code, encoding="utf-8", newline="\n")
            print(f"wrote {path}")


if __name__ == "__main__":
    main(sys.argv[1:])
