"""The first-order load of the waves on one body, and Newman's approximation of the slow drift.

Both act along the level axes of the pose at which the waves are taken. Along the body's own, the
product of its yaw and the load would be a false drift.
"""

import math

import numpy as np

from femrigid._numba.jit import inline, routine
from femrigid._numba.lanes import lane_max, lane_min, lane_sum
from femrigid._numba.simd import Vec, dot, mat, put, splat, vec, zero
from femrigid._numba.structs import Compiled, Floats, Struct, VecRows, Vecs
from femrigid.components.water.response import (
    HEADING,
    KX,
    KY,
    OMEGA,
    RAMP_RATE,
    RAMP_START,
    Summed,
    phasors,
)
from femrigid.components.water.wave_kinematics import growth
from femrigid.engine.system import OK, Element, System

# The columns of the outputs. The first two are in the data's modes.
EXCITATION, DRIFT, TORQUE, OUTPUTS = 0, 6, 12, 15
# rad by which the yaw may carry a heading past the end of a table, whose last value then holds.
SLACK = math.radians(2)


class Coefficients(Struct):
    """A table at the frequency of each wave: twelve columns, or none if the data lack it."""

    angles: Floats  # rising headings
    values: VecRows  # by row of waves, and then by heading
    aimed: VecRows  # by row of waves: at their present headings
    overrun: float  # rad: the farthest that a heading lies past the angles, with its sign
    worst: float  # the same, over all accepted steps


class Excitation(Summed):
    """Nodes: the point that the modes are about, and the rotation."""

    first_order: Coefficients  # the real parts of the six modes, then the imaginary ones
    drift: Coefficients  # the coefficients, then their negatives; once aimed, √D⁺ and √D⁻
    center: Vecs  # (1,): that point in the data's frame
    slow: int  # the node of the low-passed x, y and yaw, which that of their rates follows; or 0
    corner: float  # rad/s, of that filter

    pose: Vecs  # (1,): the x, y and yaw of the point, at which the waves are taken
    yaw: float  # for which the coefficients are aimed
    time: float  # for which the rest holds
    phasors: VecRows
    modal: Floats  # the excitation and the drift
    load: Vecs  # (2,): force and torque, in world axes


@inline
def _share(heading: Vec, angles: Floats, k: int) -> Vec:
    """How far the headings have come from the angle before this one, between 0 and 1."""
    if k == 0 or k == len(angles):
        return splat(1.0 if k == 0 else 0.0)
    return min(max((heading - angles[k - 1]) * (1.0 / (angles[k] - angles[k - 1])), 0.0), 1.0)


@routine
def _aim(batch: Excitation, table: Coefficients) -> None:
    angles, table.overrun = table.angles, 0.0
    for row in range(len(table.aimed)):
        first, last = angles[0], angles[len(angles) - 1]
        heading, aimed = batch.waves[row, HEADING] - batch.yaw, table.aimed[row]
        for lane in range(4):
            turns = np.floor((heading[lane] - 0.5 * (first + last)) / math.tau + 0.5)
            heading = put(heading, lane, heading[lane] - math.tau * turns)
        low, high = lane_min(heading), lane_max(heading)
        if max(first - low, high - last) > abs(table.overrun):
            table.overrun = low - first if first - low > high - last else high - last
        for j in range(12):
            aimed[j] = zero()
        for k in range(len(angles)):
            if (k == 0 or angles[k - 1] < high) and (k == len(angles) - 1 or low < angles[k + 1]):
                weight = _share(heading, angles, k) - _share(heading, angles, k + 1)
                for j in range(12):
                    aimed[j] += weight * table.values[row * len(angles) + k, j]


@inline
def _turn_to(batch: Excitation, yaw: float) -> None:
    batch.yaw, roots = yaw, batch.drift.aimed
    _aim(batch, batch.first_order)
    _aim(batch, batch.drift)
    for row in range(len(roots)):
        for j in range(12):
            roots[row, j] = math.sqrt(max(roots[row, j], 0.0))


@inline
def _sums(batch: Excitation, aimed: VecRows, mode: int) -> tuple[float, float, float, float]:
    """Of the real and the imaginary phasors, times a mode's first column and then its second."""
    a = b = c = d = zero()
    for row in range(len(aimed)):
        real, imaginary = batch.phasors[row, 0], batch.phasors[row, 1]
        first, second = aimed[row, mode], aimed[row, 6 + mode]
        a, b, c, d = (
            a + first * real,
            b + first * imaginary,
            c + second * real,
            d + second * imaginary,
        )
    return lane_sum(a), lane_sum(b), lane_sum(c), lane_sum(d)


@inline
def _sum_waves(batch: Excitation, pose: Vec, time: float) -> None:
    if pose[2] != batch.yaw:
        _turn_to(batch, pose[2])
    cosine, sine = math.cos(pose[2]), math.sin(pose[2])
    axes = mat(vec(cosine, sine, 0.0), vec(-sine, cosine, 0.0), vec(0.0, 0.0, 1.0))
    origin = pose - axes @ batch.center[0]
    for row in range(len(batch.waves)):
        real, imaginary = phasors(batch, row, origin[0], origin[1], time)
        grown = growth(batch.waves[row, RAMP_START], batch.waves[row, RAMP_RATE], time)[0]
        batch.phasors[row, 0], batch.phasors[row, 1] = grown * real, grown * imaginary
    for mode in range(6):
        a, _, _, d = _sums(batch, batch.first_order.aimed, mode)
        batch.modal[EXCITATION + mode] = a - d
        a, b, c, d = _sums(batch, batch.drift.aimed, mode)
        batch.modal[DRIFT + mode] = a * a + b * b - (c * c + d * d)
    for k in range(2):
        i, j, out = EXCITATION + 3 * k, DRIFT + 3 * k, batch.modal
        batch.load[k] = axes @ vec(
            out[i] + out[j], out[i + 1] + out[j + 1], out[i + 2] + out[j + 2]
        )


@Compiled
def _load(system: System, batch: Excitation) -> int:
    pose = system.q[batch.slow] if batch.slow else batch.pose[0]
    if batch.time != system.time or dot(pose - batch.pose[0], pose - batch.pose[0]) != 0.0:
        batch.time, batch.pose[0] = system.time, pose
        _sum_waves(batch, pose, system.time)
    for k in range(2):
        system.force[batch.nodes[0, k]] += batch.load[k]
    for k in range(OUTPUTS):
        batch.outputs[0, k] = batch.modal[k] if k < TORQUE else batch.load[1][k - TORQUE]
    return OK


@Compiled
def _keep_pace(system: System, batch: Excitation) -> int:
    """No step spans more than a radian of any wave, as the body meets it."""
    fastest = batch.fastest
    if batch.slow:
        speed = batch.corner * system.q[batch.slow + 1]
        for row in range(len(batch.waves)):
            wave = batch.waves[row]
            met = lane_max(abs(wave[OMEGA] - wave[KX] * speed[0] - wave[KY] * speed[1]))
            fastest = met if fastest < met < math.inf else fastest
        for table in batch.first_order, batch.drift:
            table.worst = table.overrun if abs(table.overrun) > abs(table.worst) else table.worst
    system.reach = min(system.reach, 1.0 / fastest)
    return OK


WAVE_LOADS = Element(
    "wave loads",
    load=_load,
    bound=_keep_pace,
    outputs=OUTPUTS,
    batch=Excitation,
    cost=lambda batch: 50.0 + len(batch.waves) * (60.0 if batch.slow else 20.0),  # type: ignore[attr-defined]
)
