"""Print each dependency of pyproject.toml, pinned to its lower bound, for `pip install -r`."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
for dependency in project["dependencies"]:
    pinned, count = re.subn(">=", "==", dependency)
    if count != 1:
        raise SystemExit(f"{dependency!r} has no lower bound. Give it one, with >=.")
    print(pinned)
