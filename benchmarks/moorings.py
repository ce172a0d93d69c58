"""Moorings beside MoorDyn: python -m benchmarks.moorings.

Both sides start from their own equilibrium, which only the last row times.
"""

import tempfile
import warnings
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import sympy as sp

import femrigid as fr
from benchmarks import peer_moordyn, wet_models
from benchmarks.measure import Row, in_turns, show, timed
from benchmarks.models import reference
from benchmarks.wet_models import peak_and_rms_error, top_force

DURATION = 600.0
CHECKED = 60.0  # s that the references cover
MOORDYN_SNAP_PEAK = 119.5e3  # N; lower than ours because its damping also pushes


def _drive(model: fr.Model, save_every: float, case: peer_moordyn.Case) -> list[Any]:
    """Our time and result, and MoorDyn's run."""
    run = partial(fr.simulate, model, DURATION, save_every=save_every, start=fr.equilibrium(model))
    turns = 3 if case.segments >= 100 else 5
    ours, peer = in_turns(
        partial(timed, run, 1), lambda: peer_moordyn.simulate(case, DURATION), turns
    )
    return [*ours, peer]


def _peer(case: peer_moordyn.Case) -> str:
    return f"MoorDyn, midpoint2, {1e3 * peer_moordyn.COUPLING / case.substeps:.3g} ms"


def mooring(case: peer_moordyn.Case, target: float) -> Row:
    seconds, result, peer = _drive(wet_models.surging_mooring(case.segments), 0.1, case)
    exact = reference("surging_mooring")[:, 1]
    forces = top_force(result)[1:], peer.force[1::2]
    errors = (peak_and_rms_error(force[: len(exact)], exact) for force in forces)
    work = f"surging mooring, {case.segments} segments, 600 s"
    return Row(work, _peer(case), seconds, peer.seconds, *errors, 0.01, target, result.stats.method)


def snap_load() -> Row:
    case = peer_moordyn.SNAP
    seconds, result, peer = _drive(wet_models.snap_load(), peer_moordyn.COUPLING, case)
    count = round(CHECKED / peer_moordyn.COUPLING)
    error = abs(top_force(result)[1 : count + 1].max() / wet_models.SNAP_PEAK - 1)
    peer_error = abs(peer.force[:count].max() / MOORDYN_SNAP_PEAK - 1)
    remark = f"{result.stats.method}; each against the peak of its own tension law"
    return Row(
        "snap load, 600 s", _peer(case), seconds, peer.seconds, error, peer_error, 0.03, 8, remark
    )


def rope_leg(case: peer_moordyn.Case = peer_moordyn.ROPE_LEG) -> Row:
    """Both read one file. The reference is MoorDyn at a tenth of its step."""
    time, size = fr.t / case.period, case.amplitude[0]
    surge = size * (1 - sp.cos(sp.pi * sp.Min(time, 1))) / 2 * sp.sin(2 * sp.pi * time)
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        file = peer_moordyn.write_input(case, Path(folder))
        model = fr.load_moordyn(file, motion=(surge, 0, 0))
    seconds, result, peer = _drive(model, 2 * peer_moordyn.COUPLING, case)
    exact = peer_moordyn.simulate(replace(case, substeps=10 * case.substeps), DURATION).force.max()
    peaks = np.linalg.norm(result["line2"].end_force, axis=1).max(), peer.force.max()
    work, errors = "chain and viscoelastic rope, 600 s", abs(np.divide(peaks, exact) - 1)
    return Row(work, _peer(case), seconds, peer.seconds, *errors, 0.01, 2, result.stats.method)


def equilibrium() -> Row:
    model = wet_models.surging_mooring(100)
    ours = partial(timed, partial(fr.equilibrium, model))
    (seconds, rest), peer = in_turns(
        ours, partial(peer_moordyn.settle, peer_moordyn.MOORING_100), 3
    )
    errors = abs(np.append(top_force(rest), peer.force) / wet_models.MOORING_STATIC - 1)
    work = "mooring equilibrium, 100 segments"
    return Row(work, "MoorDyn's own settling", seconds, peer.seconds, *errors, 0.002, 40)


def rows() -> list[Row]:
    moorings = mooring(peer_moordyn.MOORING_20, 5), mooring(peer_moordyn.MOORING_100, 8)
    return [*moorings, snap_load(), rope_leg(), equilibrium()]


if __name__ == "__main__":
    show(rows())
