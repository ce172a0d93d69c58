"""Refresh `femrigid.generated`: python -m femrigid.symbolic.generate [MODULE ...]."""

import importlib
import pkgutil
import sys
from pathlib import Path

from femrigid.symbolic import sources

FOLDER = Path(__file__).parents[1] / "generated"


def names() -> list[str]:
    """The modules that are printed."""
    return sorted(module.name for module in pkgutil.iter_modules(sources.__path__))


def text(name: str) -> str:
    """What the printed module `name` must hold."""
    module = importlib.import_module(f"{sources.__name__}.{name}")
    return f"# Printed from symbolic.sources.{name}. Change that and regenerate.\n{module.source()}"


def main(chosen: list[str]) -> None:
    for name in chosen or names():
        path, code = FOLDER / f"{name}.py", text(name)
        # An untouched file keeps its compiled code.
        if not path.exists() or path.read_text(encoding="utf-8") != code:
            path.write_text(code, encoding="utf-8", newline="\n")
            print(f"wrote {path}")


if __name__ == "__main__":
    main(sys.argv[1:])
