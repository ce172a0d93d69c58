"""The reference point of a perturbed orbit, and the lowest that anything gets.

The point follows one polynomial after another. Each is fitted to free fall from where the centre of
mass is when it begins, so no drag or thrust can carry the model away from it. Its position,
velocity and acceleration agree exactly, and what the fit misses is left to the stepper.
"""

import math

import numpy as np

from femrigid._numba.jit import inline, routine
from femrigid._numba.simd import Vec, dot, norm, vec, zero
from femrigid._numba.structs import Compiled, FloatRows, Floats, Vecs, aligned
from femrigid.components.gravity.kernels import LONGEST_STEP, TOGETHER
from femrigid.engine.assembly import update_dependents
from femrigid.engine.system import GROUND, OK, Batch, Element, System
from femrigid.generated.oblate_pull import acceleration

_NODES, _SWEEPS = 12, 10  # of Picard's iteration, which then fits half a radian to rounding


class Orbit(Batch):
    """Nodes: each point with mass. That mass is its parameter times its signal, which is zero for a
    node that is stowed."""

    mu: float
    oblateness: float  # m²: J2 times the square of the radius
    began: float
    half: float  # s: half of the time that the polynomial covers, as x goes from -1 to 1
    coefficients: Vecs  # of the position, from x⁰ on
    places: Floats  # Chebyshev's nodes
    fit: FloatRows  # from values there to coefficients
    pulls: Vecs

    @classmethod
    def starting(cls, mu: float, oblateness: float, time: float, motion: np.ndarray) -> "Orbit":
        """From a position and a velocity `(2, 4)`."""
        places = np.cos(np.pi * (np.arange(_NODES) + 0.5) / _NODES)
        orbit = cls(mu=mu, oblateness=oblateness, places=places, pulls=aligned(_NODES, 4))
        orbit.fit = np.linalg.inv(np.vander(places, increasing=True))
        orbit.coefficients = aligned(_NODES + 2, 4)
        _begin(System(time=time, reference=motion), orbit)
        return orbit


@routine
def _motion(orbit: Orbit, x: float) -> tuple[Vec, Vec, Vec]:
    position = rate = bend = zero()
    for k in range(len(orbit.coefficients) - 1, -1, -1):
        bend, rate = x * bend + 2.0 * rate, x * rate + position
        position = x * position + orbit.coefficients[k]
    return position, rate / orbit.half, bend / (orbit.half * orbit.half)


@routine
def _plan(orbit: Orbit, time: float, start: Vec, launch: Vec) -> None:
    speed = max(norm(launch), math.sqrt(orbit.mu / norm(start)))
    orbit.began, orbit.half, terms = time, LONGEST_STEP * norm(start) / speed, orbit.coefficients
    for j in range(_NODES):
        orbit.pulls[j] = zero()
    for _ in range(_SWEEPS):
        terms[0] = terms[1] = zero()
        for k in range(_NODES):
            total = zero()
            for j in range(_NODES):
                total += orbit.fit[k, j] * orbit.pulls[j]
            terms[k + 2] = total * (orbit.half * orbit.half / ((k + 1) * (k + 2)))
        position, velocity, _ = _motion(orbit, -1.0)
        terms[1] = (launch - velocity) * orbit.half
        terms[0] = start - position + terms[1]
        for j in range(_NODES):
            at = _motion(orbit, orbit.places[j])[0]
            x, y, z = acceleration(orbit.mu, orbit.oblateness, at[0], at[1], at[2])
            orbit.pulls[j] = vec(x, y, z)


@Compiled
def _begin(system: System, orbit: Orbit) -> int:
    _plan(orbit, system.time, system.reference[0], system.reference[1])
    return OK


@routine
def _place(system: System, orbit: Orbit) -> None:
    position, velocity, gain = _motion(orbit, (system.time - orbit.began) / orbit.half - 1.0)
    system.reference[0], system.q[GROUND] = position, -position
    system.reference[1], system.v[GROUND] = velocity, -velocity
    system.reference[2], system.a[GROUND] = gain, -gain


@Compiled
def _drive(system: System, orbit: Orbit) -> int:
    _place(system, orbit)
    return OK


@inline
def _amount(system: System, batch: Batch, i: int) -> float:
    return system.signals[batch.signals[i, 0]][0]


@inline
def _centre_anew(system: System, orbit: Orbit) -> None:
    position, velocity, gain = system.reference[0], system.reference[1], system.reference[2]
    first, shift, kick, total = zero(), zero(), zero(), 0.0
    for i in range(orbit.count):
        node, mass = orbit.nodes[i, 0], orbit.parameters[i, 0] * _amount(system, orbit, i)
        if total == 0.0:
            first = system.q[node]
        if norm(system.q[node] - first) <= TOGETHER * norm(position):
            shift, kick = shift + mass * system.q[node], kick + mass * system.v[node]
            total += mass
    _plan(orbit, system.time, position + shift / total, velocity + kick / total)
    _place(system, orbit)
    for i in range(orbit.count):
        if _amount(system, orbit, i) > 0.0:
            node = orbit.nodes[i, 0]
            system.q[node] -= system.reference[0] - position
            system.v[node] -= system.reference[1] - velocity
            system.a[node] -= system.reference[2] - gain
    update_dependents(system)


@Compiled
def _bound(system: System, orbit: Orbit) -> int:
    if system.time > orbit.began + orbit.half:
        _centre_anew(system, orbit)
    # A stop, because a fixed step takes no notice of the reach.
    if system.reach > orbit.half and system.time + orbit.half < system.stop:
        system.stop = system.resume = system.time + orbit.half
    return OK


class Lowest(Batch):
    """Nodes and signals: those of an `Orbit`."""

    distances: Floats  # m: the least from the centre so far


@Compiled
def _note_lowest(system: System, batch: Lowest) -> int:
    for i in range(batch.count):
        if _amount(system, batch, i) == 0.0:
            continue
        node = batch.nodes[i, 0]
        place, velocity = system.q[node] + system.reference[0], system.v[node] + system.reference[1]
        gain, distance = system.a[node] + system.reference[2], norm(place)
        # A long step may have passed over the lowest point of an orbit.
        climb = dot(place, velocity) / distance
        bend = (dot(velocity, velocity) + dot(place, gain) - climb * climb) / distance
        if 0.0 < climb < bend * system.step:
            distance -= climb * climb / (2.0 * bend)
        batch.distances[i] = min(batch.distances[i], distance)
    return OK


PERTURBED_FALL = Element("perturbed fall", drive=_drive, bound=_bound, batch=Orbit)
LOWEST = Element("lowest altitude", commit=_note_lowest, batch=Lowest)
