"""Refresh docs/gallery/: `python docs/make_gallery.py [NAME ...]`, by default for every example.

The example NAME.py writes output/NAME.png, of which the gallery keeps a small copy.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

EXAMPLES = Path(__file__).parents[1] / "examples"
GALLERY = Path(__file__).with_name("gallery")
SIZE, COLOURS = (800, 640), 96


def shrink(picture: Path, target: Path) -> None:
    image = Image.open(picture).convert("RGB")
    image.thumbnail(SIZE, Image.Resampling.LANCZOS)
    # Maximum coverage keeps the colours of thin curves, and a white background white.
    small = image.quantize(COLOURS, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    small.save(target, optimize=True)


def main(names: list[str]) -> None:
    known = sorted(path.stem for path in EXAMPLES.glob("*.py"))
    if unknown := sorted(set(names) - set(known)):
        raise SystemExit(f"There is no example {unknown[0]!r}. There are: {', '.join(known)}.")
    for name in names or known:
        print(f"{name}.py", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, EXAMPLES.resolve() / f"{name}.py"]
            subprocess.run(command, cwd=folder, env=os.environ | {"MPLBACKEND": "Agg"}, check=True)
            shrink(Path(folder, "output", f"{name}.png"), GALLERY / f"{name}.png")


if __name__ == "__main__":
    main(sys.argv[1:])
