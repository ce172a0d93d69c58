"""The VolturnUS-S platform on its three chains, which is both validated and timed.

Its hydrodynamic data are another project's, and are read from a folder outside the checkout.
"""

from pathlib import Path

import numpy as np

import femrigid as fr
from femrigid.spatial import rotation_matrix

DEPTH, DURATION, SETTLED = 200, 10_800, 400
# OpenFAST's, from `SETTLED` on: mean surge; deviations of surge, heave and pitch; peak force.
STATISTICS = np.array([1.455, 1.177, 0.570, np.radians(0.350), 2.798e6])
ALLOWED = np.array([0.05, 0.03, 0.03, 0.03, 0.03])

_FAIRLEADS = (-58, 0, -14), (29, 50.229, -14), (29, -50.229, -14)
_ANCHORS = (-837.6, 0, -DEPTH), (418.8, 725.383, -DEPTH), (418.8, -725.383, -DEPTH)


def data(folder: Path) -> fr.HydroData:
    return fr.load_hydro(folder / "volturnus.1", volume=20206.35)


def sea(folder: Path) -> list[fr.RegularWave]:
    rows = np.loadtxt(folder / "volturnus_sea.csv", delimiter=",", skiprows=1)
    return [fr.RegularWave(height, period, phase=phase) for height, period, phase in rows]


def moored(folder: Path) -> fr.Model:
    """With the components "hull", "flow", and "line1" toward -x."""
    model = fr.Model()
    model.add(fr.Water(depth=DEPTH))
    model.add(fr.Floor(-DEPTH, stiffness=3e6, damping=3e5))
    moments = 4.39e10, 4.38e10, 2.395e10
    hull = fr.RigidBody(2.0252e7, moments, center_of_mass=(0, 0, -1.5), name="hull")
    model.add(fr.PotentialFlow(hull, data(folder), name="flow"))
    drag = np.diag([9.23e5, 9.23e5, 2.3e6, 1.68e10, 1.68e10, 4.8e10])
    drag[[0, 4, 1, 3], [4, 0, 3, 1]] = -8.92e6, -8.92e6, 8.92e6, 8.92e6
    model.add(fr.HydroMatrices(hull.point(), quadratic_damping=drag))
    chain = fr.Cable(
        3.27e9,
        685,
        axial_damping=6.36e7,
        diameter=0.333,
        normal_drag=2,
        axial_drag=0.4,
        normal_added_mass=0.82,
        axial_added_mass=0.27,
    )
    for k, (anchor, fairlead) in enumerate(zip(_ANCHORS, _FAIRLEADS, strict=True), 1):
        line = fr.Tether(chain, anchor, hull.point(fairlead), length=850, name=f"line{k}")
        model.add(line)
    return model


def record(result: fr.Result) -> np.ndarray:
    """Columns of time, surge, heave, pitch and the force at the -x fairlead."""
    surge, _, heave = result["hull"].position.T
    pitch = -np.arcsin(rotation_matrix(result["hull"].orientation)[:, 2, 0])
    force = np.linalg.norm(result["line1"].end_force, axis=1)
    return np.column_stack([result.time, surge, heave, pitch, force])


def statistics_errors(columns: np.ndarray) -> np.ndarray:
    """As fractions of `STATISTICS`, for the columns of `record`."""
    late = columns[columns[:, 0] >= SETTLED]
    return abs([late[:, 1].mean(), *late[:, 1:4].std(axis=0), late[:, 4].max()] / STATISTICS - 1)


def motion_errors(columns: np.ndarray, folder: Path) -> np.ndarray:
    """Of surge, heave and pitch: the RMS miss of OpenFAST's finest run, over its deviation."""
    exact = np.loadtxt(folder / "volturnus_motion.csv", delimiter=",", skiprows=1)
    found = np.transpose([np.interp(exact[:, 0], columns[:, 0], x) for x in columns.T[1:4]])
    return np.sqrt(np.mean((found - exact[:, 2:5]) ** 2, axis=0)) / exact[:, 2:5].std(axis=0)
