"""A free mesh box in a sea, beside release 0.1: python -m benchmarks.mesh_box [ITS_CHECKOUT].

Without a checkout, it takes that release from git, and compiles it first. Each side runs `measure`
in a process of its own. The times are those of a thousand steps.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import femrigid as fr
from benchmarks.measure import Row, show, timed

ROOT, RELEASE = Path(__file__).resolve().parents[1], "41c3542"
SIZES, DENSITY, GRAVITY = (40, 16, 8), 512.5, 9.80665


def run(hs: float) -> fr.Result:
    model = fr.Model()
    model.add(fr.Water(waves=fr.Jonswap(hs, 9), name="water"))
    model.add(fr.RigidBody.from_mesh(fr.Mesh.box(SIZES), DENSITY, name="box"))
    return fr.simulate(model, 120, save_every=0.5)


def heave_error(result: fr.Result) -> float:
    """Against linear theory, for a start from rest: the RMS miss over the RMS."""
    amplitude, k, _, omega, phase = result["water"].waves.T
    time, draft = result.time[:, None], SIZES[2] / 2
    own = np.sqrt(GRAVITY / draft)
    steady = amplitude * np.exp(1j * phase - k * draft) * np.sinc(k * SIZES[0] / (2 * np.pi))
    steady /= 1 - (omega / own) ** 2
    free = np.cos(own * time) - 1j * omega / own * np.sin(own * time)
    exact = ((np.exp(-1j * omega * time) - free) @ steady).real
    return float(np.linalg.norm(result["box"].position[:, 2] - exact) / np.linalg.norm(exact))


def measure() -> None:
    """Print the time, and the error in the same sea at a height where linear theory holds."""
    seconds, result = timed(lambda: run(3))
    print(json.dumps([1000 * seconds / result.stats.steps, heave_error(run(0.01))]))


def _measured(checkout: str | Path) -> list[float]:
    # The package must come from the checkout, and this file from here.
    code = f"import sys, femrigid; sys.path[0] = {str(ROOT)!r}; import benchmarks.mesh_box as box"
    command = [sys.executable, "-c", f"{code}; box.measure()"]
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(
        command, cwd=checkout, env=environment, check=True, stdout=subprocess.PIPE
    )
    return json.loads(done.stdout)


def rows(checkout: str | None = None) -> list[Row]:
    with TemporaryDirectory() as scratch:
        if checkout is None:
            packed = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True)
            if packed.returncode:
                print(f"The mesh box is left out: git has no commit {RELEASE}.", file=sys.stderr)
                return []
            subprocess.run(["tar", "-x", "-C", scratch], input=packed.stdout, check=True)
        peer_seconds, peer_error = _measured(checkout or scratch)
    seconds, error = _measured(ROOT)
    work = "mesh box in a sea, 1000 steps"
    return [Row(work, "femrigid 0.1", seconds, peer_seconds, error, peer_error, 0.01, 10)]


if __name__ == "__main__":
    show(rows(*sys.argv[1:2]))
