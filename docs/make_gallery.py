"""Refresh the manual's pictures: `python docs/make_gallery.py [NAME ...]`, by default all.

The example NAME.py writes output/NAME.png, of which docs/gallery/ keeps a small copy. The name
"tutorial" stands for the picture of the tutorial.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

DOCS = Path(__file__).resolve().parent
EXAMPLES, GALLERY = DOCS.parent / "examples", DOCS / "gallery"
SIZE, COLOURS = (960, 600), 256


def code_of(page: Path) -> str:
    """All the Python of a page, as one script."""
    blocks = re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    return "\n".join(blocks)


def shrink(picture: Path, target: Path) -> None:
    image = Image.open(picture).convert("RGB")
    image.thumbnail(SIZE, Image.Resampling.LANCZOS)
    # Maximum coverage keeps the colours of thin curves.
    small = image.quantize(COLOURS, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    small.save(target, optimize=True)


def main(names: list[str]) -> None:
    # For each name: what Python runs, the picture that it writes, and where that is kept.
    jobs = {
        path.stem: ([str(path)], f"output/{path.stem}.png", GALLERY)
        for path in sorted(EXAMPLES.glob("*.py"))
    }
    jobs["tutorial"] = ["-c", code_of(DOCS / "tutorial.md")], "lowering.png", DOCS
    if unknown := [name for name in names if name not in jobs]:
        raise SystemExit(f"There is no example {unknown[0]!r}. There are: {', '.join(jobs)}.")
    for name in names or jobs:
        print(f"--- {name}", flush=True)
        arguments, picture, home = jobs[name]
        with tempfile.TemporaryDirectory() as folder:
            environment = os.environ | {"MPLBACKEND": "Agg"}
            subprocess.run([sys.executable, *arguments], cwd=folder, env=environment, check=True)
            shrink(Path(folder, picture), home / f"{name}.png")


if __name__ == "__main__":
    main(sys.argv[1:])
