"""One timed run of a model in Exudyn. Import it after choosing Exudyn's build."""

import time
from typing import Any

import exudyn as exu
import numpy as np


def solve(
    mbs: Any,
    sensor: Any,
    times: np.ndarray,
    step: float,
    radius: float,
    tolerance: float,
    sparse: bool = False,
) -> tuple[float, np.ndarray]:
    """CPU seconds, and the sensor at these evenly spaced times, in s.

    The method is generalized-α with this spectral `radius`, and modified Newton.
    """
    settings = exu.SimulationSettings()
    settings.solution.file.write = False
    settings.solution.sensors.writePeriod = times[times > 0][0]
    if sparse:
        settings.linearSolver.solverType = exu.LinearSolverType.EigenSparse
        settings.linearSolver.reuseAnalyzedPattern = True
    stepping = settings.timeIntegration
    stepping.endTime, stepping.numberOfSteps = times[-1], round(times[-1] / step)
    stepping.generalizedAlpha.spectralRadius = radius
    stepping.newton.useModifiedNewton = True
    stepping.newton.relativeTolerance = stepping.newton.absoluteTolerance = tolerance

    start = time.process_time()
    mbs.SolveDynamic(settings)
    seconds = time.process_time() - start

    rows = mbs.GetSensorStoredData(sensor)
    return seconds, np.column_stack([np.interp(times, rows[:, 0], x) for x in rows.T[1:]])
