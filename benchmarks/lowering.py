"""Lower a load through 180 m of water, beside MoorDyn, which rescales its segments."""

import ctypes
import math
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import sympy as sp

import femrigid as fr
from benchmarks.measure import Row, in_turns, show, timed
from benchmarks.models import reference
from benchmarks.peer_moordyn import silenced
from benchmarks.wet_models import ramp

DURATION, TOP = 110.0, -5.0

_PEER_STEP, _PEER_SEGMENTS, _COUPLING = 0.264e-3, 20, 0.05
_PEER_INPUT = """\
--- LINE TYPES ---
Name Diam Mass/m EA BA EI Cd Ca CdAx CaAx
(-) (m) (kg/m) (N) (N-s) (N-m^2) (-) (-) (-) (-)
wire 0.02 1.6 2.5e7 5e3 0 1.2 1 0.02 0
--- POINTS ---
ID Attachment X Y Z Mass Volume CdA Ca
(-) (-) (m) (m) (m) (kg) (m^3) (m^2) (-)
1 Free 0 0 {load} 2000 0.5 2 1
2 Coupled 0 0 {top} 0 0 0 0
--- LINES ---
ID Type AttachA AttachB Length Segments Outputs
(-) (-) (-) (-) (m) (-) (-)
1 wire 1 2 20 {segments} -
--- OPTIONS ---
rk2 tScheme
{step} dtM
9.80665 g
1025 rho
1000 WtrDpth
0 TmaxIC
1 disableOutput
--- END ---
"""


def speed() -> sp.Expr:
    return 2 * (ramp(10) - ramp(10, start=90))


def lowering(kind: type = fr.Tether) -> fr.Model:
    """2 t on a wire under water, lowered from 20 m to 200 m at up to 2 m/s."""
    model = fr.Model()
    model.add(fr.Water())
    wire = fr.Cable(2.5e7, 1.6, axial_damping=5e3, diameter=0.02, axial_drag=0.02)
    load = fr.PointMass(2000, (0, 0, TOP - 20), volume=0.5, drag_area=2, added_mass_coefficient=1)
    winch = fr.Winch((0, 0, TOP), capacity=200, speed=speed(), name="winch")
    model.add(kind(wire, winch, load, segment_length=5, name="line"))
    return model


def force_error(times: np.ndarray, forces: np.ndarray) -> float:
    """The largest relative error of the winch force, against the closed form."""
    exact = reference("lowering")
    covered = times >= exact[0, 0]
    return float(abs(forces / np.interp(times, exact[:, 0], exact[:, 2]) - 1)[covered].max())


def moordyn_run(
    segments: int = _PEER_SEGMENTS, step: float = _PEER_STEP, coupling: float = _COUPLING
) -> tuple[float, float]:
    """CPU seconds of MoorDyn's stepping, and its error every 0.5 s."""
    import moordyn

    times = np.arange(round(DURATION / coupling) + 1) * coupling
    speeds = sp.lambdify(fr.t, speed())(times[:-1] + coupling / 2)
    lengths = 20 + np.append(0, np.cumsum(speeds * coupling))
    step = coupling / math.ceil(coupling / step) * (1 + 1e-9)
    # It starts in balance: the wire is stretched by the load and half of its own weight.
    load = TOP - 20 * (1 + 14712.7 / 2.5e7)
    top, still, forces = [0.0, 0.0, TOP], [0.0] * 3, []
    # MoorDyn's setters return None without counting the reference, which ends in an abort.
    for _ in range(2 * len(times)):
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(None))
    with tempfile.TemporaryDirectory() as folder, silenced():
        path = Path(folder) / "lowering.txt"
        path.write_text(_PEER_INPUT.format(load=load, top=TOP, segments=segments, step=step))
        system = moordyn.Create(str(path))
        moordyn.Init_NoIC(system, top, still)
        line = moordyn.GetLine(system, 1)
        moordyn.Step(system, top, still, 0.0, 5.0)
        start = time.process_time()
        for now, length, rate in zip(
            times.tolist(), lengths.tolist(), speeds.tolist(), strict=False
        ):
            moordyn.SetLineUnstretchedLength(line, length)
            moordyn.SetLineUnstretchedLengthVel(line, rate)
            forces.append(moordyn.Step(system, top, still, 5.0 + now, coupling)[2])
        seconds = time.process_time() - start
        moordyn.Close(system)
    stride = round(0.5 / coupling)
    return seconds, force_error(times[stride::stride], -np.array(forces[stride - 1 :: stride]))


def rows() -> list[Row]:
    model = lowering()
    start = fr.equilibrium(model)
    run = partial(fr.simulate, model, DURATION, start=start, save_every=0.5)
    (seconds, result), (peer_seconds, peer_error) = in_turns(partial(timed, run), moordyn_run, 3)
    error = force_error(result.time, result["winch"].tension)
    remark = "its rescaled nodes move slower than the wire, and miss two thirds of the axial drag"
    return [Row("lowering", "MoorDyn", seconds, peer_seconds, error, peer_error, 0.01, 40, remark)]


if __name__ == "__main__":
    show(rows())
