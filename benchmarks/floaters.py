"""Three hours of a moored platform beside OpenFAST: python -m benchmarks.floaters.

It needs `openfast` on the PATH, as conda-forge has it, and the VolturnUS-S data in ../shared/hydro.
Each side is timed whole: reading the files, finding its start, the run and the frames.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import femrigid as fr
from benchmarks import volturnus
from benchmarks.measure import Row, show, timed
from femrigid.components.potential_flow import build

FOLDER = Path(__file__).resolve().parents[2] / "shared" / "hydro"


def ours(duration: float = volturnus.DURATION) -> fr.Result:
    build._fitted.cache_clear()
    model = volturnus.moored(FOLDER)
    model.water.waves = volturnus.sea(FOLDER)
    return fr.simulate(model, duration, save_every=0.5, start=fr.equilibrium(model))


def openfast() -> tuple[float, np.ndarray]:
    """Its CPU seconds, and the columns of `volturnus.record`."""
    with TemporaryDirectory() as scratch:
        for path in (*FOLDER.glob("volturnus.*"), *FOLDER.glob("openfast/*")):
            (copy := scratch / path.relative_to(FOLDER)).parent.mkdir(exist_ok=True)
            shutil.copyfile(path, copy)
        folder, before = Path(scratch, "openfast"), os.times()
        alone = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        subprocess.run(
            ["openfast", "v.fst"], cwd=folder, env=alone, check=True, capture_output=True
        )
        seconds = sum(os.times()[2:4]) - sum(before[2:4])
        lines = (folder / "v.out").read_text("latin-1").splitlines()
    header = next(k for k, line in enumerate(lines) if line.startswith("Time"))
    table = dict(zip(lines[header].lower().split(), np.loadtxt(lines[header + 2 :]).T, strict=True))
    table["ptfmpitch"] = np.radians(table["ptfmpitch"])
    names = "time", "ptfmsurge", "ptfmheave", "ptfmpitch", "fairten1"
    return seconds, np.column_stack([table[name] for name in names])


def rows() -> list[Row]:
    if not (shutil.which("openfast") and FOLDER.is_dir()):
        print(f"The platform is left out: it needs openfast, and {FOLDER}.", file=sys.stderr)
        return []
    ours(100)  # compiles
    seconds, result = timed(ours, 1)
    peer_seconds, peer = openfast()
    errors = (volturnus.motion_errors(x, FOLDER).max() for x in (volturnus.record(result), peer))
    work = "moored platform in a storm, 3 h"
    return [
        Row(work, "OpenFAST, 0.25 s", seconds, peer_seconds, *errors, 0.05, 5, result.stats.method)
    ]


if __name__ == "__main__":
    show(rows())
