"""One line with a driven end in MoorDyn, at the fastest settings that keep it accurate."""

import ctypes
import math
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

COUPLING = 0.05  # s; at 0.1 s the force is off by 1 % of its peak or more


@dataclass(frozen=True)
class Case:
    """One line whose end B moves along a sine that grows over its first period."""

    line_type: str  # diameter, mass/m, EA, BA, EI, Cd, Ca, CdAx, CaAx
    length: float
    segments: int
    end_a: str  # attachment, x, y, z, mass, volume, CdA, Ca
    end_b: tuple[float, float, float]
    amplitude: tuple[float, float, float]
    period: float
    depth: float
    current: float  # along x, the same at every depth
    settle: float  # s held still after MoorDyn's own static solve
    substeps: int  # in each coupling step
    # A second line from the first to end B: its type, length and segments, and where they join.
    upper: tuple[str, float, int, str] | None = None


class Run(NamedTuple):
    """CPU seconds, and forces on the driven end in N."""

    seconds: float
    force: np.ndarray  # after each coupling step


MOORING_20 = Case(
    line_type="0.0766 113.35 7.536e8 -0.8 0 2 0.8 0.4 0.25",
    length=835.35,
    segments=20,
    end_a="Fixed -837.6 0 -200 0 0 0 0",
    end_b=(-40.868, 0.0, -14.0),
    amplitude=(5.0, 0.0, 0.0),
    period=10.0,
    depth=200.0,
    current=0.0,
    settle=300.0,
    substeps=3,
)
MOORING_100 = replace(MOORING_20, segments=100, substeps=15)
SNAP = Case(
    line_type="0.035 4.2 6e7 2.5e5 0 1.2 1 0.02 0",
    length=1000.0,
    segments=50,
    end_a="Free 0 0 -1005.4 5000 4 8 1.5",
    end_b=(0.0, 0.0, -5.0),
    amplitude=(0.0, 0.0, 2.0),
    period=7.0,
    depth=2000.0,
    current=0.5,
    settle=2000.0,  # the static solve leaves the current out, and the drift is slow
    substeps=9,
)
ROPE_LEG = Case(
    line_type="0.14 120 8e8 -0.8 0 1.3 1 0.3 0.5",
    length=400.0,
    segments=20,
    end_a="Fixed -668 0 -200 0 0 0 0",
    end_b=(0.0, 0.0, -10.0),
    amplitude=(2.0, 0.0, 0.0),
    period=10.0,
    depth=200.0,
    current=0.0,
    settle=600.0,
    substeps=6,
    upper=("0.14 21 6e7|1.5e8 3e9|1e6 0 1.2 1 0.1 0", 300.0, 12, "-270 0 -140"),
)


def settle(case: Case) -> Run:
    """MoorDyn's own search for the equilibrium."""
    import moordyn

    with _system(case) as system:
        start = time.process_time()
        _initialise(system, case)
        seconds = time.process_time() - start
        force = moordyn.Step(system, case.end_b, (0, 0, 0), 0.0, 1e-6)
    return Run(seconds, np.linalg.norm([force], axis=1))


def simulate(case: Case, duration: float) -> Run:
    """Settle the line, then drive it. Only the driving is timed."""
    import moordyn

    times = COUPLING * np.arange(round(duration / COUPLING) + 1)
    ramp = (1 - np.cos(math.pi * np.minimum(times / case.period, 1))) / 2
    track = case.end_b + np.outer(ramp * np.sin(2 * math.pi * times / case.period), case.amplitude)
    # MoorDyn moves a coupled point in a straight line through each coupling step.
    speeds = np.diff(track, axis=0) / COUPLING
    moves = list(zip(track.tolist(), speeds.tolist(), (case.settle + times).tolist(), strict=False))
    with _system(case) as system:
        _initialise(system, case)
        moordyn.Step(system, case.end_b, (0, 0, 0), 0.0, case.settle)
        start = time.process_time()
        forces = [moordyn.Step(system, *move, COUPLING) for move in moves]
        seconds = time.process_time() - start
    return Run(seconds, np.linalg.norm(forces, axis=1))


def _initialise(system: object, case: Case) -> None:
    import moordyn

    if moordyn.Init(system, case.end_b, (0, 0, 0)) != moordyn.ERRCODE_SUCCESS:
        raise RuntimeError("MoorDyn could not initialise the case")


@contextmanager
def _system(case: Case) -> Iterator[object]:
    import moordyn

    with tempfile.TemporaryDirectory() as folder, silenced():
        system = moordyn.Create(str(write_input(case, Path(folder))))
        try:
            yield system
        finally:
            moordyn.Close(system)


def write_input(case: Case, folder: Path) -> Path:
    """Write the input file and, beside it, the current's profile."""
    # The margin keeps rounding from adding a tiny last step to each coupling step.
    step = COUPLING / case.substeps * (1 + 1e-9)
    x, y, z = case.end_b
    path = folder / "case.txt"
    upper_type, joint, lines = "", "", f"1 main 1 2 {case.length} {case.segments} -"
    if case.upper:
        kind, length, segments, place = case.upper
        upper_type, joint = f"\nupper {kind}", f"\n3 Free {place} 0 0 0 0"
        lines = f"1 main 1 3 {case.length} {case.segments} -\n2 upper 3 2 {length} {segments} -"
    path.write_text(f"""\
--- LINE TYPES ---
Name Diam Mass/m EA BA EI Cd Ca CdAx CaAx
(-) (m) (kg/m) (N) (N-s) (N-m^2) (-) (-) (-) (-)
main {case.line_type}{upper_type}
--- POINTS ---
ID Attachment X Y Z Mass Volume CdA Ca
(-) (-) (m) (m) (m) (kg) (m^3) (m^2) (-)
1 {case.end_a}
2 Coupled {x} {y} {z} 0 0 0 0{joint}
--- LINES ---
ID Type AttachA AttachB Length Segments Outputs
(-) (-) (-) (-) (m) (-) (-)
{lines}
--- OPTIONS ---
midpoint2 tScheme
{step} dtM
9.80665 g
1025 rho
{case.depth} WtrDpth
3e6 kBot
3e5 cBot
{int(case.current != 0)} Currents
1 disableOutput
--- END ---
""")
    (folder / "current_profile.txt").write_text(
        f"Uniform current\nz ux\n(m) (m/s)\n{-case.depth} {case.current}\n0 {case.current}\n"
    )
    return path


@contextmanager
def silenced() -> Iterator[None]:
    """Discard what compiled code writes to standard output."""
    saved = os.dup(1)
    with open(os.devnull, "w") as sink:
        os.dup2(sink.fileno(), 1)
    try:
        yield
    finally:
        if os.name == "posix":
            ctypes.CDLL(None).fflush(None)
        os.dup2(saved, 1)
        os.close(saved)
