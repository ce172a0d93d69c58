"""Design figures: python -m benchmarks.reports.

`stiffness` is timed beside central differences of twelve equilibria, on VolturnUS-S's mooring. The
memory is that of a process which reads a stored run of that mooring, for three lengths of the run.
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

import femrigid as fr
from benchmarks.measure import Row, show, timed

# kN, m and rad, from MoorPy's catenary.
_DIAGONAL = np.array([71.89, 71.89, 60.74, 258_591, 258_592, 252_294])
_HOURS = 1.5, 3, 6
_GROWTH = 1.1  # from the shortest run; the same reading varies by a twentieth
# Linux only. Writing 5 starts the peak again, so that it leaves out the imports.
_READ = """
import re, sys, time, femrigid as fr
from femrigid import report
def megabytes(key):
    return int(re.search(key + r":\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1024
fr.load_result
open("/proc/self/clear_refs", "w").write("5")
before, began = megabytes("VmRSS"), time.process_time()
storm = fr.load_result(sys.argv[1]).window(start=100)
for line in "line1", "line2", "line3":
    storm.statistics(line)
    report.fatigue(storm, line, report.TNCurve(316, 3, 22.3e6))
print(megabytes("VmHWM") - before, time.process_time() - began)
"""


def mooring(position: Any = (0, 0, 0), angles: Any = (0, 0, 0)) -> fr.Model:
    """Three chains of 850 m in 200 m of water, with 50 segments each."""
    model, platform = fr.Model(), fr.DrivenBody(position, angles=angles, name="platform")
    model.add(fr.Water(depth=200))
    model.add(fr.Floor(-200, stiffness=3e6, damping=3e5))
    water = {"diameter": 0.333, "normal_drag": 2, "axial_drag": 0.4, "normal_added_mass": 0.82}
    chain = fr.Cable(3.27e9, 685, axial_damping=2.5e7, **water)
    for k, heading in enumerate(np.radians([180, 60, -60]), 1):
        x, y = np.cos(heading), np.sin(heading)
        ends = (837.6 * x, 837.6 * y, -200), platform.point((58 * x, 58 * y, -14))
        model.add(fr.Tether(chain, *ends, length=850, segments=50, name=f"line{k}"))
    return model


def rows() -> list[Row]:
    steps = np.array([0.1] * 3 + [1e-3] * 3)
    moved = [mooring(x[:3], x[3:]) for step in np.diag(steps) for x in (-step, step)]

    def differences() -> np.ndarray:
        held = [fr.equilibrium(model)["platform"] for model in moved]
        loads = np.array([np.append(x.force, x.torque) for x in held])
        return (loads[::2] - loads[1::2]).T / (2 * steps)

    model = mooring()
    seconds, found = timed(lambda: fr.stiffness(model, "platform"), 5)
    peer_seconds, peer = timed(differences)
    errors = (abs(x.diagonal() / 1e3 / _DIAGONAL - 1).max() for x in (found, peer))
    work = "stiffness of a mooring, with its equilibrium"
    return [Row(work, "twelve equilibria", seconds, peer_seconds, *errors, 0.02, 4)]


def show_memory() -> None:
    time = np.arange(0, 3600 * _HOURS[-1] + 1, 0.5)
    sea = fr.Water(waves=fr.Jonswap(5, 12, ramp=50))
    model = mooring((fr.Table(time, sea.elevation(0, 0, time)), 0, 0))
    options: dict[str, Any] = {"save_every": 0.1, "start": fr.equilibrium(model), "resume": True}
    print("| statistics and fatigue of three lines | file, MB | memory, MB | CPU s | |")
    print("|---" * 5 + "|")
    first = 0.0
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "storm.h5")
        for hours in _HOURS:
            fr.simulate(model, 3600 * hours, output=path, progress=False, **options)
            command = [sys.executable, "-c", _READ, str(path)]
            done = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True)
            memory, seconds = map(float, done.stdout.split())
            verdict = "" if not first else "met" if memory <= _GROWTH * first else "MISSED"
            size, first = path.stat().st_size / 2**20, first or memory
            print(
                f"| {hours} h | {size:.0f} | {memory:.1f} | {seconds:.2g} | {verdict} |", flush=True
            )


if __name__ == "__main__":
    show(rows())
    print()
    show_memory()
