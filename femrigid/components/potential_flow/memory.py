"""The radiation's states, which are linear, and so are solved for within each stage.

Each mode has a complex state y for each pole p, with dy/dt = p y + dν/dt. From the start of a step
the velocity ν follows the cubic through its values and rates at both ends, for which y is exact:

    y = E (y₀ - ν₀) + (E - V) ν₀ + S dν₀/dt + V ν + G dν/dt

So at each instant the memory is a mass Re Σ R G, a damping Re Σ R V, and a known load.
"""

import math
from typing import Any

import numpy as np

from femrigid._numba.jit import inline, routine
from femrigid._numba.lanes import lane_sum
from femrigid._numba.simd import Vec, splat, zero
from femrigid._numba.structs import Compiled, FloatRows, Floats, VecRows
from femrigid.components.potential_flow.kernels import InCurrent, sample_current
from femrigid.engine.system import OK, Element, System
from femrigid.generated import radiation_load
from femrigid.generated.radiation_motion import yaw_motion

Complex = Any  # the real and the imaginary parts of four numbers, as two `Vec`s

# The columns of the parameters, as `laws.radiation_load` has them.
MASS, DAMPING, KNOWN, OWN = 0, 36, 72, 78
# The rows of `Radiation.weights`.
_E, _S, _V, _G = range(4)
_SERIES = tuple(1 / math.factorial(k) for k in range(13, 2, -1))  # of φ₃, for |z| up to 1


class Radiation(InCurrent):
    """An instance for each loaded body and each moving one, row by row.

    A row of complex numbers has the real parts of four poles, their imaginary parts, and so on.
    """

    heights: Floats  # by body: where it feels the current
    added_mass: FloatRows  # A∞
    poles: VecRows  # one row
    fastest: float  # rad/s: the largest size of a pole
    residues: VecRows  # by loaded mode and then by moving mode
    longest_step: float

    began: float  # the time of the last accepted step
    states: VecRows  # by mode: y - ν then, which a jump in ν leaves as it is
    start: FloatRows  # by mode: ν₀ and its rate

    time: float  # for which the rest holds
    weights: VecRows  # E, S, V and G
    past: VecRows  # by mode: the terms of y that the start gives

    @property
    def own_states(self) -> np.ndarray:
        """For a linear model: the parts of `states` that are in use, flat."""
        return self.states[:, self._in_use].ravel()

    @own_states.setter
    def own_states(self, values: np.ndarray) -> None:
        self.states[:, self._in_use] = values.reshape(len(self.states), self._in_use.sum())
        self.time = math.nan

    def own_rates(self, system: System) -> np.ndarray:
        """d(y - ν)/dt = p y."""
        poles, states = (x[:, ::2] + 1j * x[:, 1::2] for x in (self.poles, self.states))
        before, rates = self.start.copy(), np.zeros_like(self.states)
        _begin(system, self)
        found = poles * (states + self.start[:, 0, None, None])
        rates[:, ::2], rates[:, 1::2], self.start[:] = found.real, found.imag, before
        return rates[:, self._in_use].ravel()

    @property
    def _in_use(self) -> np.ndarray:
        """Not the spare lanes, nor the imaginary part for a real pole."""
        return self.poles[0] != 0


@inline
def _pair(row: Any, k: int) -> Complex:
    return row[k], row[k + 1]


@inline
def _times(a: Complex, b: Complex) -> Complex:
    return a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]


@inline
def _horner(z: Complex, higher: Complex, term: float) -> Complex:
    product = _times(z, higher)
    return product[0] + term, product[1]


@inline
def _phi_functions(z: Complex, doublings: int) -> tuple[Complex, Complex, Complex, Complex]:
    """exp, φ₁, φ₂ and φ₃ of z doubled so many times. φₖ(z) is the sum of zʲ / (j + k)!."""
    third = splat(_SERIES[0]), zero()
    for k in range(1, len(_SERIES)):
        third = _horner(z, third, _SERIES[k])
    second = _horner(z, third, 0.5)
    first = _horner(z, second, 1.0)
    power = _horner(z, first, 1.0)
    for _ in range(doublings):
        both = power[0] + 1.0, power[1]
        a, b, c = _times(both, first), _times(both, second), _times(both, third)
        third = (
            0.125 * (c[0] + second[0] + 0.5 * first[0]),
            0.125 * (c[1] + second[1] + 0.5 * first[1]),
        )
        second = 0.25 * (b[0] + first[0]), 0.25 * (b[1] + first[1])
        first, power = (0.5 * a[0], 0.5 * a[1]), _times(power, power)
    return power, first, second, third


@inline
def _weigh(batch: Radiation, span: float) -> None:
    poles, weights, part, doublings = batch.poles[0], batch.weights, span, 0
    while abs(part) * batch.fastest > 1.0 and doublings < 64:
        part, doublings = 0.5 * part, doublings + 1
    for k in range(0, len(poles), 2):
        power, first, second, third = _phi_functions(
            (part * poles[k], part * poles[k + 1]), doublings
        )
        for j in range(2):
            weights[_E, k + j] = power[j]
            weights[_S, k + j] = span * (first[j] - 4.0 * second[j] + 6.0 * third[j])
            weights[_V, k + j] = 6.0 * second[j] - 12.0 * third[j]
            weights[_G, k + j] = span * (6.0 * third[j] - 2.0 * second[j])


@inline
def _real_sum(a: Any, b: Any) -> Vec:
    """The real part of the sum of products of two rows, in lanes."""
    real, imaginary = zero(), zero()
    for k in range(0, len(a), 2):
        real += a[k] * b[k]
        imaginary += a[k + 1] * b[k + 1]
    return real - imaginary


@routine
def _update(system: System, batch: Radiation) -> None:
    """Bring the weights and the parameters to the present time."""
    if batch.time == system.time:
        return
    batch.time, weights = system.time, batch.weights
    _weigh(batch, system.time - batch.began)
    modes, bodies = len(batch.states), len(batch.heights)
    for j in range(modes):
        state, past, speed, rate = (
            batch.states[j],
            batch.past[j],
            batch.start[j, 0],
            batch.start[j, 1],
        )
        for k in range(0, len(state), 2):
            decayed = _times(_pair(weights[_E], k), (state[k] + speed, state[k + 1]))
            for part in range(2):
                past[k + part] = (
                    decayed[part] + rate * weights[_S, k + part] - speed * weights[_V, k + part]
                )
    for i in range(modes):
        for body in range(bodies):
            row, known = batch.parameters[i // 6 * bodies + body], zero()
            for j in range(6 * body, 6 * body + 6):
                residues, entry = batch.residues[i * modes + j], i % 6 * 6 + j % 6
                row[MASS + entry] = batch.added_mass[i, j] + lane_sum(
                    _real_sum(residues, weights[_G])
                )
                row[DAMPING + entry] = lane_sum(_real_sum(residues, weights[_V]))
                known -= _real_sum(residues, batch.past[j])
            row[KNOWN + i % 6] = lane_sum(known)


@inline
def _parts(v: Vec) -> tuple[float, float, float]:
    return v[0], v[1], v[2]


@routine
def _motion(system: System, batch: Radiation, body: int, in_current: float) -> Any:
    """A body's six velocities, and then their rates."""
    sample_current(system, batch, body, batch.heights[body])
    point, turn = batch.nodes[body, 2], batch.nodes[body, 3]
    axes, flow = system.rotation[turn], batch.flows[body]
    arguments = _parts(axes[0]) + _parts(axes[1]) + _parts(axes[2])
    own = _parts(system.v[point]) + _parts(system.a[point])
    rotary = _parts(system.v[turn]) + _parts(system.a[turn])
    water = _parts(in_current * flow[0]) + _parts(in_current * flow[2])
    return yaw_motion(*(arguments + own + rotary + water))


@routine
def _find_states(system: System, batch: Radiation) -> None:
    """Turn `past` into the present y - ν."""
    _update(system, batch)
    weights, batch.time = batch.weights, math.nan
    for body in range(len(batch.heights)):
        motion = _motion(system, batch, body, 1.0)
        for j in range(6):
            row = batch.past[6 * body + j]
            for k in range(len(row)):
                one = 0.0 if k % 2 else 1.0
                row[k] += motion[j] * (weights[_V, k] - one) + motion[6 + j] * weights[_G, k]


_load_known = routine(radiation_load.load)


@Compiled
def _load(system: System, batch: Radiation) -> int:
    for i in range(batch.count):
        sample_current(system, batch, i, batch.heights[i % len(batch.heights)])
    _update(system, batch)
    return _load_known(system, batch)


@Compiled
def _begin(system: System, batch: Radiation) -> int:
    """The motion may have jumped since the last step."""
    for body in range(len(batch.heights)):
        motion = _motion(system, batch, body, 1.0)
        for j in range(6):
            batch.start[6 * body + j, 0], batch.start[6 * body + j, 1] = motion[j], motion[6 + j]
    system.reach, batch.time = min(system.reach, batch.longest_step), math.nan
    return OK


@Compiled
def _commit(system: System, batch: Radiation) -> int:
    _find_states(system, batch)
    for j in range(len(batch.states)):
        for k in range(len(batch.states[j])):
            batch.states[j, k] = batch.past[j, k]
    batch.began = system.time
    return OK


@Compiled
def _measure(system: System, batch: Radiation) -> int:
    _find_states(system, batch)
    width = len(batch.poles[0])
    for j in range(len(batch.states)):
        for k in range(4 * width):
            batch.history[4 * width * j + k] = batch.past[j, k // 4][k % 4]
    for loaded in range(len(batch.heights)):
        first = _motion(system, batch, loaded, 0.0)
        for moving in range(len(batch.heights)):
            second = _motion(system, batch, moving, 0.0)
            for k in range(36):
                mass = batch.added_mass[6 * loaded + k // 6, 6 * moving + k % 6]
                system.kinetic += 0.5 * first[k // 6] * mass * second[k % 6]
    return OK


# Nodes: the point and the rotation of the loaded body, then of the moving one.
RADIATION = Element(
    radiation_load.NAME,
    load=_load,
    bound=_begin,
    commit=_commit,
    measure=_measure,
    outputs=radiation_load.OUTPUTS,
    batch=Radiation,
    cost=lambda batch: batch.count * (400.0 + 40.0 * batch.poles.shape[1]),  # type: ignore[attr-defined]
)
