"""A sweep of 32 sea states on two cores, beside a plain loop on one; and a stream's memory.

The sweep's times are wall times, with the workers' start included, so it needs two idle cores.
"""

import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

import femrigid as fr
from benchmarks.measure import Row, show
from examples.sea_states import SEAS, peak_tension

DURATION = 3600  # s of each sea

# `getrusage` will not do: a child starts with the peak of its parent.
_STREAM = """
import re, sys
import femrigid as fr
from benchmarks.models import tethered_box
fr.simulate(tethered_box(20), 5, save_every=5 / int(sys.argv[1]), output=sys.argv[2])
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def rows() -> list[Row]:
    """The two take turns, and the best of three counts: a shared machine's speed drifts."""
    case, times = partial(peak_tension, duration=DURATION), []
    peak_tension(SEAS[0], duration=1)  # compiles
    for _ in range(3):
        began = time.perf_counter()
        swept = fr.sweep(case, SEAS, workers=2)
        between = time.perf_counter()
        looped = [case(sea) for sea in SEAS]
        times.append((between - began, time.perf_counter() - between))
    error = float(abs(np.divide(swept, looped) - 1).max())
    work = f"sweep of {len(SEAS)} sea states, two cores"
    remark = "wall time; by turn " + ", ".join(f"{one / two:.2f}×" for two, one in times)
    return [Row(work, "a loop on one core", *np.min(times, axis=0), error, 0, 0, 1.7, remark)]


def peak_memory(frames: int) -> tuple[int, int]:
    """The peak resident kB of a Linux process that streams frames, and its file's bytes."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "run.h5")
        command = [sys.executable, "-c", _STREAM, str(frames), str(path)]
        peak = int(subprocess.check_output(command, cwd=Path(__file__).parents[1]))
        return peak, path.stat().st_size


if __name__ == "__main__":
    if sys.platform == "linux":
        peak_memory(10)  # compiles
        (few, _), (many, size) = peak_memory(10_000), peak_memory(100_000)
        print(
            f"100,000 frames ({size / 1e6:.0f} MB) take {many / few:.3f}× the memory of 10,000.\n"
        )
    show(rows())
