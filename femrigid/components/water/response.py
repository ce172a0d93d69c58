"""Quantities that follow the waves linearly, summed four waves at a time."""

import math

import numpy as np

from femrigid._numba.elementary import cosine_and_sine
from femrigid._numba.jit import inline
from femrigid._numba.lanes import lane_sum
from femrigid._numba.simd import Vec, vec, zero
from femrigid._numba.structs import Compiled, VecRows, aligned
from femrigid.components.water.wave_kinematics import growth
from femrigid.engine.builder import SystemBuilder
from femrigid.engine.system import OK, Batch, Element, System

# The columns of `Summed.waves`. Phases are those at the world's origin.
AMPLITUDE, KX, KY, OMEGA, PHASE, RAMP_START, RAMP_RATE, HEADING = range(8)


class Summed(Batch):
    waves: VecRows  # a row for each four
    fastest: float  # rad/s; no step spans more than a radian of it

    def set_waves(self, waves: np.ndarray, ramps: np.ndarray) -> None:
        """From rows of amplitude, kx, ky, ω and phase, and the ramp of each in s."""
        rates, headings = np.pi / np.where(ramps, ramps, np.inf), np.arctan2(*waves.T[2:0:-1])
        self.waves = by_fours(np.column_stack([waves, np.pi * (ramps == 0), rates, headings]))
        self.waves[-1, AMPLITUDE, len(waves) % 4 or 4 :] = 0.0
        self.fastest = max(waves[:, OMEGA].max(), rates.max())


def by_fours(rows: np.ndarray) -> np.ndarray:
    """`(count, columns)` as `VecRows` with four rows in the lanes. The last row fills up."""
    padded = np.pad(rows, ((0, -len(rows) % 4), (0, 0)), "edge")
    lanes = aligned(len(padded) // 4, rows.shape[1], 4)
    lanes[:] = padded.reshape(len(lanes), 4, rows.shape[1]).mT
    return lanes


@inline
def phasors(batch: Summed, row: int, x: float, y: float, time: float) -> tuple[Vec, Vec]:
    """The real and imaginary parts of a exp(iθ) at a place in the world, when full-grown."""
    wave = batch.waves[row]
    cosine, sine = cosine_and_sine(wave[KX] * x + wave[KY] * y + (wave[PHASE] - wave[OMEGA] * time))
    return wave[AMPLITUDE] * cosine, wave[AMPLITUDE] * sine


class Response(Summed):
    """No nodes. Parameters: the mean of each signal."""

    values: VecRows  # for each signal, the real and the imaginary part for a metre of amplitude
    terms: VecRows  # room for a phasor with its ramp, and for its two rates


@Compiled
def _drive(system: System, batch: Response) -> int:
    for row in range(len(batch.waves)):
        wave, terms = batch.waves[row], batch.terms[row]
        real, imaginary = phasors(batch, row, 0.0, 0.0, system.time)
        omega, rate = wave[OMEGA], wave[RAMP_RATE]
        grown, growing = growth(wave[RAMP_START], rate, system.time)
        under_way = min(max(1e300 * (math.pi - wave[RAMP_START] - rate * system.time), 0.0), 1.0)
        bend, swing = under_way * rate * rate * (0.5 - grown) - omega * omega * grown, omega * grown
        for order in range(3):
            along, across = (
                (grown, growing, bend)[order],
                (zero(), swing, 2 * omega * growing)[order],
            )
            terms[2 * order] = along * real + across * imaginary
            terms[2 * order + 1] = along * imaginary - across * real
    for k in range(len(batch.signals[0])):
        value = speed = gain = zero()
        for row in range(len(batch.waves)):
            real, imaginary, terms = (
                batch.values[row, 2 * k],
                batch.values[row, 2 * k + 1],
                batch.terms[row],
            )
            value += real * terms[0] - imaginary * terms[1]
            speed += real * terms[2] - imaginary * terms[3]
            gain += real * terms[4] - imaginary * terms[5]
        mean = batch.parameters[0, k]
        system.signals[batch.signals[0, k]] = vec(
            mean + lane_sum(value), lane_sum(speed), lane_sum(gain)
        )
    return OK


@Compiled
def _keep_pace(system: System, batch: Response) -> int:
    system.reach = min(system.reach, 1.0 / batch.fastest)
    return OK


RESPONSE = Element(
    "response to waves",
    drive=_drive,
    bound=_keep_pace,
    batch=Response,
    cost=lambda batch: 30.0 * len(batch.waves),  # type: ignore[attr-defined]
)


def add_response(
    builder: SystemBuilder,
    waves: np.ndarray,
    ramps: np.ndarray,
    values: np.ndarray,
    mean: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Signals of mean + Re Σ `values` a exp(iθ), with a row of `values` for each wave.

    Returns their rows of `System.signals`, and their values and rates `(2, signals)` at the start.
    """
    batch = Response(values=by_fours(np.ascontiguousarray(values, complex).view(float)))
    batch.set_waves(waves, ramps)
    batch.set(terms=aligned(len(batch.waves), 6, 4), parameters=[mean], signals=[range(len(mean))])
    _drive(start := System(time=builder.time, signals=aligned(len(mean), 4)), batch)
    rows = builder.signal_rows(start.signals[:, 0])
    builder.add(RESPONSE, np.zeros((1, 0)), mean, rows, batch=batch)
    return rows, start.signals[:, :2].T
