"""The pull of a centre of attraction, and the reference point's free fall round it."""

import math

from femrigid._numba.jit import inline, routine
from femrigid._numba.simd import dot, mat, norm, vec
from femrigid._numba.structs import Compiled
from femrigid.engine.system import GROUND, OK, Batch, Element, System
from femrigid.generated import (
    central_gradient,
    central_mass,
    central_segment,
    oblate_mass,
    oblate_segment,
)

# The longest step, as a fraction of the time in which the field changes. Error control alone could
# step from far out over a whole close pass, and see no tide at either end.
LONGEST_STEP = 0.25
# Masses farther apart than this fraction of their distance from the centre share no orbit.
TOGETHER = 0.1
_INSTANT = 1e-4  # s: longer than any gap that the stepper crosses without a step


@routine
def _stumpff(z: float) -> tuple[float, float]:
    """(1 - cos x) / x² and (x - sin x) / x³ for x² = z, which may be negative."""
    if abs(z) < 1.0:
        c = s = 1.0
        for k in range(18, 2, -2):
            c, s = 1.0 - z * c / (k * (k - 1)), 1.0 - z * s / (k * (k + 1))
        return c / 2, s / 6
    x = math.sqrt(abs(z))
    cosine, sine = (math.cos(x), math.sin(x)) if z > 0.0 else (math.cosh(x), math.sinh(x))
    return (1.0 - cosine) / z, (x - sine) / (x * z)


@inline
def _anomaly(radius: float, climb: float, alpha: float, goal: float) -> float:
    """Solve Kepler's equation in the universal anomaly, which serves every conic.

    `climb` is r·v / √μ at the start, `alpha` one over the semi-major axis, and `goal` √μ times
    the time. Time rises with the anomaly, so Newton's method can be kept inside a bracket.
    """
    low, high = 0.0, math.inf
    chi = min(goal / radius, 1.0 / math.sqrt(abs(alpha)))
    for _ in range(200):
        z = alpha * chi * chi
        c, s = _stumpff(z)
        miss = chi * (radius + chi * (climb * c + chi * (1.0 - alpha * radius) * s)) - goal
        derivative = chi * chi * c + climb * chi * (1.0 - z * s) + radius * (1.0 - z * c)
        better = chi - miss / derivative
        if abs(better - chi) <= 1e-10 * chi:
            return better
        low, high = (chi, high) if miss < 0.0 else (low, chi)
        chi = better if low < better < min(high, 2.0 * chi) else min(2.0 * chi, (low + high) / 2)
    return chi


@Compiled
def _fall(system: System, batch: Batch) -> int:
    row = batch.parameters[0]
    mu, elapsed = row[0], max(0.0, system.time - row[1])
    start, launch = vec(row[2], row[3], row[4]), vec(row[5], row[6], row[7])
    radius, root = norm(start), math.sqrt(mu)
    alpha, climb = 2.0 / radius - dot(launch, launch) / mu, dot(start, launch) / root
    if alpha > 0.0:
        elapsed %= 2.0 * math.pi / (root * alpha * math.sqrt(alpha))
    chi = _anomaly(radius, climb, alpha, root * elapsed)
    c, s = _stumpff(alpha * chi * chi)

    # Lagrange's coefficients.
    swept, bent = chi * (1.0 - alpha * chi * chi * s), chi * chi * c
    position = (1.0 - bent / radius) * start + (radius * swept + climb * bent) / root * launch
    distance = norm(position)
    velocity = (1.0 - bent / distance) * launch - root * swept / (distance * radius) * start
    acceleration = -mu / (distance * distance * distance) * position
    system.reference[0], system.q[GROUND] = position, -position
    system.reference[1], system.v[GROUND] = velocity, -velocity
    system.reference[2], system.a[GROUND] = acceleration, -acceleration
    return OK


@Compiled
def _limit_step(system: System, batch: Batch) -> int:
    distance = norm(system.reference[0])
    speed = max(norm(system.reference[1]), math.sqrt(batch.parameters[0, 0] / distance))
    system.reach = min(system.reach, LONGEST_STEP * distance / speed)
    return OK


@Compiled
def _follow(system: System, batch: Batch) -> int:
    rows, signals, reference = batch.signals[0], system.signals, system.reference
    motion = mat(signals[rows[0]], signals[rows[1]], signals[rows[2]]).T
    elapsed, batch.parameters[0, 0] = system.time - batch.parameters[0, 0], system.time
    if system.step == 0.0 and abs(elapsed) < _INSTANT:
        # Where the signal jumps, the free points must not go along.
        shift = motion[0] - reference[0] - elapsed * reference[1]
        kick = motion[1] - reference[1] - elapsed * reference[2]
        shift *= norm(shift) > 1e-13 * norm(reference[0])
        kick *= norm(kick) > 1e-13 * norm(reference[1])
        for i in range(batch.count):
            system.q[batch.nodes[i, 0]] -= shift
            system.v[batch.nodes[i, 0]] -= kick
    reference[0], reference[1], reference[2] = motion[0], motion[1], motion[2]
    system.q[GROUND], system.v[GROUND], system.a[GROUND] = -motion[0], -motion[1], -motion[2]
    return OK


# No nodes. Parameters: μ, a time, and the reference's position and velocity at that time.
FREE_FALL = Element("free fall", drive=_fall, bound=_limit_step)
# The reference moves with a driven point. Nodes: each point with mass. Parameters: the time of the
# last call. Signals: x, y, z.
FOLLOWING = Element("driven reference", drive=_follow)
# Nodes: a point. Parameters: μ, and the mass of one unit of its signal.
CENTRAL_MASS = Element.generated(central_mass)
# Nodes: two points. Parameters: μ, mass per length, and how far from its end each half of the
# mass sits, as a fraction of the chord. Signals: the unstretched length.
CENTRAL_SEGMENT = Element.generated(central_segment)
# The same two, with a last parameter: J2 times the square of the radius.
OBLATE_MASS = Element.generated(oblate_mass)
OBLATE_SEGMENT = Element.generated(oblate_segment)
# Nodes: a centre of mass and its rotation. Parameters: μ, and the inertia's upper triangle.
CENTRAL_GRADIENT = Element.generated(central_gradient)
