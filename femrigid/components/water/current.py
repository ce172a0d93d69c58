"""The current in compiled code: a profile over height, and signals."""

from femrigid._numba.jit import inline
from femrigid._numba.simd import Vec, mat, zero
from femrigid._numba.structs import Compiled, Floats, Ints, Struct, Vecs
from femrigid.engine.system import OK, Batch, Element, System


class Current(Struct):
    """The profile plus a vector signal, all times a further signal."""

    heights: Floats  # rising, from the system's reference
    profile: Vecs  # a row for each
    signals: Ints  # rows of `System.signals`: x, y, z and the factor; none if it is steady


@inline
def _profile(current: Current, z: float) -> tuple[Vec, Vec]:
    heights, low, high = current.heights, 0, len(current.heights) - 1
    if not heights[low] < z < heights[high]:
        return current.profile[low if z <= heights[low] else high], zero()
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if heights[middle] <= z else (low, middle)
    shear = (current.profile[high] - current.profile[low]) / (heights[high] - heights[low])
    return current.profile[low] + (z - heights[low]) * shear, shear


@inline
def current_at(system: System, current: Current, z: float) -> tuple[Vec, Vec, Vec, Vec]:
    """The velocity and its derivative by height; then the rates of both. World axes."""
    velocity, shear = _profile(current, z)
    rows, signals = current.signals, system.signals
    if len(rows) == 0:
        return velocity, shear, zero(), zero()
    orders, scale = mat(signals[rows[0]], signals[rows[1]], signals[rows[2]]).T, signals[rows[3]]
    velocity += orders[0]
    rate = scale[1] * velocity + scale[0] * orders[1]
    return scale[0] * velocity, scale[0] * shear, rate, scale[1] * shear


class Gauge(Batch):
    """No nodes. Parameters: a height. Outputs: the current there."""

    current: Current


@Compiled
def _read(system: System, gauge: Gauge) -> int:
    velocity = current_at(system, gauge.current, gauge.parameters[0, 0])[0]
    for k in range(3):
        gauge.outputs[0, k] = velocity[k]
    return OK


GAUGE = Element("current gauge", measure=_read, outputs=3, batch=Gauge)
