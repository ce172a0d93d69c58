"""Start-up times and memory, each in a process of its own: python -m benchmarks.budgets."""

import os
import subprocess
import sys
import tempfile
import time

_FIRST_RUN = """
import femrigid as fr
model = fr.Model()
box = fr.RigidBody.from_mesh(fr.Mesh.box((1, 1, 1)), 500, position=(3, 0, -4))
model.add(fr.Tether(fr.Cable(2e6, 0.3), (0, 0, 0), box.point((0, 0, 0.5))))
fr.simulate(model, 10)
"""
# Linux only. `getrusage` would report the peak of the parent process.
_LONG_LINE = """
import re, femrigid as fr
model, cable = fr.Model(), fr.Cable(4e6, 0.2, axial_damping=2e3)
model.add(fr.Tether(cable, (0, 0, 0), fr.PointMass(100, (8e3, 0, -6e3)), segments={}))
fr.simulate(model, 0.01)
print(int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1024)
"""


def _python(code: str, cache: str) -> tuple[float, str]:
    """Wall seconds and the output of a fresh process."""
    began, environment = time.perf_counter(), {**os.environ, "NUMBA_CACHE_DIR": cache}
    # pip leaves bytecode beside an installed package, which a checkout must write for itself.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, env=environment, check=True, capture_output=True, text=True)
    return time.perf_counter() - began, done.stdout


def show_budgets() -> None:
    with tempfile.TemporaryDirectory() as cache:
        first = _python(_FIRST_RUN, cache)[0]
        later = min(_python(_FIRST_RUN, cache)[0] for _ in range(3))
        loading = min(_python("from femrigid import Model, simulate", cache)[0] for _ in range(3))
        memory = float(_python(_LONG_LINE.format(100_000), cache)[1])
    print("| budget | measured | allowed | |\n|---|---|---|---|")
    for name, value, allowed, unit in [
        ("importing femrigid and its solver", loading, 1, "s"),
        ("the first run, which compiles", first, 45, "s"),
        ("the same run in a later process", later, 2, "s"),
        ("a process that runs 100,000 segments", memory, 500, "MB"),
    ]:
        verdict = "met" if value <= allowed else "MISSED"
        print(f"| {name} | {value:.3g} {unit} | {allowed} {unit} | {verdict} |", flush=True)


if __name__ == "__main__":
    show_budgets()
