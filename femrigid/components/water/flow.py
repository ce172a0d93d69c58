"""The water's motion at probes that move with nodes, for the elements that it loads.

A probe is sampled once for each time, with the gradients of the flow. Newton's later iterations
move it so little that those carry the sample along.
"""

import math

from femrigid._numba.jit import inline, routine
from femrigid._numba.simd import Mat, Vec, dot, mat, put, vec, vec4, zero
from femrigid._numba.structs import Compiled, Floats, VecRows, Vecs
from femrigid.components.water.wave_kinematics import Sea, growth, growth_rate, kinematics
from femrigid.engine.system import OK, Batch, Element, System

# The vectors of a sample. Velocity and acceleration are each followed by their derivatives along
# the heading and along z. LEVEL holds the height of the surface and its slope along the heading.
# NOW is the velocity where the probe has got to, with its depth; the acceleration there follows.
# REMAINDER, with its derivatives, is the acceleration that the pressure on a hull leaves out:
# what comes of the waves' ramp, and of a current other than the one that carries them.
PLACE, VELOCITY, ACCELERATION, LEVEL, NOW, REMAINDER, SAMPLE = 0, 1, 4, 7, 8, 10, 13

_LONGEST_STEP = 1.0  # rad of the fastest wave


class Immersed(Batch):
    """Elements in water. Heights and places are relative to the system's reference."""

    surface: float
    current: Vecs  # one row if it is uniform, or else a row for each of the probes' `heights`
    heading: Vecs  # (1,): the unit vector along which the waves travel
    samples: VecRows  # (probes, SAMPLE)


class Probes(Immersed):
    """Nodes: a point and a rotation. Parameters: how far above the probe its element reaches."""

    offsets: Vecs  # from the point, in the axes of the rotation
    heights: Floats  # rising
    sea: Sea
    convects: int  # whether the acceleration has a term (u·∇)u
    drift: float  # m that a probe may move within a step before it is sampled again
    time: float  # of the samples


@inline
def _current(probes: Probes, z: float) -> tuple[Vec, Vec]:
    """The current and its derivative by height."""
    heights, low, high = probes.heights, 0, len(probes.heights) - 1
    if not heights[low] < z < heights[high]:
        return probes.current[low if z <= heights[low] else high], zero()
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if heights[middle] <= z else (low, middle)
    shear = (probes.current[high] - probes.current[low]) / (heights[high] - heights[low])
    return probes.current[low] + (z - heights[low]) * shear, shear


@inline
def _field(heading: Vec, motion: Vec) -> Mat:
    """Columns: a vector of the waves, and its derivatives along the heading and along z."""
    up = vec(0.0, 0.0, 1.0)
    # The flow has neither curl nor divergence, so two derivatives give all four.
    return mat(
        motion[0] * heading + motion[1] * up,
        motion[2] * heading + motion[3] * up,
        motion[3] * heading - motion[2] * up,
    )


@inline
def _clamped(field: Mat, inside: float) -> Mat:
    """Above the still level and below the bed, the waves' motion does not change with height."""
    return mat(field[0], field[1], inside * field[2])


@routine
def _convection(heading: Vec, carrier: Mat, by_heading: Mat, by_height: Mat) -> Mat:
    """(c·∇)u, from c and the two derivatives of u. Each has the columns of a `_field`."""
    along, up = dot(carrier[0], heading), carrier[0][2]
    by_s = dot(carrier[1], heading) * by_heading[0] + carrier[1][2] * by_height[0]
    by_z = dot(carrier[2], heading) * by_heading[0] + carrier[2][2] * by_height[0]
    return along * by_heading + up * by_height + mat(zero(), by_s, by_z)


@inline
def _add_waves(probes: Probes, sample: Vecs, reach: float, grown: float, growing: float) -> None:
    sea, heading = probes.sea, probes.heading[0]
    z = sample[PLACE][2] - probes.surface
    # A crest moves as the water at the still level does.
    clamped = min(0.0, max(z, -sea.depth))
    inside, near = 1.0 if clamped == z else 0.0, z + reach > -sea.crest
    motion, rate, level, bend = kinematics(
        sea, dot(heading, sample[PLACE]), clamped, probes.time, near
    )
    if near:
        sample[LEVEL] += grown * level
    full = _field(heading, motion)
    velocity = grown * _clamped(full, inside)
    acceleration = grown * _clamped(_field(heading, rate), inside)
    if probes.convects:
        second = _field(heading, vec4(0.0, 0.0, bend[0], bend[1]))
        by_heading = grown * mat(full[1], second[1], inside * second[2])
        by_height = grown * mat(full[2], second[2], -inside * second[1])
        carrying = mat(sea.current * heading, zero(), zero())
        other = mat(sample[VELOCITY], zero(), sample[VELOCITY + 2]) - carrying
        acceleration += _convection(heading, carrying + velocity, by_heading, by_height)
        remainder = _convection(heading, other, by_heading, by_height)
        remainder += growing * _clamped(full, inside)
        for k in range(3):
            sample[REMAINDER + k] = remainder[k]
    for k in range(3):
        sample[VELOCITY + k] += velocity[k]
        sample[ACCELERATION + k] = acceleration[k]


@inline
def _add_remainder(sample: Vecs, shear: Vec) -> None:
    """Water that rises through a sheared current takes on its speed."""
    for k in range(3):
        sample[REMAINDER + k] += sample[VELOCITY + k][2] * shear
        sample[ACCELERATION + k] += sample[REMAINDER + k]


@Compiled
def _sample(system: System, probes: Probes) -> int:
    drift = probes.drift if system.step > 0.0 else 0.0
    stale, probes.time = probes.time != system.time, system.time
    grown, growing = growth(probes.sea, system.time), growth_rate(probes.sea, system.time)
    for i in range(probes.count):
        nodes, sample = probes.nodes[i], probes.samples[i]
        place = system.q[nodes[0]] + system.rotation[nodes[1]] @ probes.offsets[i]
        moved = place - sample[PLACE]
        if stale or not dot(moved, moved) <= drift * drift:
            for row in range(REMAINDER):
                sample[row] = zero()
            if probes.convects:
                sample[REMAINDER] = sample[REMAINDER + 1] = sample[REMAINDER + 2] = zero()
            sample[PLACE], sample[LEVEL] = place, vec(probes.surface, 0.0, 0.0)
            sample[VELOCITY], shear = _current(probes, place[2])
            sample[VELOCITY + 2] = shear
            if len(probes.sea.waves):
                _add_waves(probes, sample, probes.parameters[i, 0], grown, growing)
            if probes.convects:
                _add_remainder(sample, shear)
            moved = zero()
        along, up = dot(moved, probes.heading[0]), moved[2]
        for order in range(2):
            row = (VELOCITY, ACCELERATION)[order]
            sample[NOW + order] = sample[row] + along * sample[row + 1] + up * sample[row + 2]
        sample[NOW] = put(sample[NOW], 3, sample[LEVEL][0] + along * sample[LEVEL][1] - place[2])
    return OK


@Compiled
def _keep_pace(system: System, probes: Probes) -> int:
    """Keep the step short beside the period at which the probes meet the shortest wave."""
    waves = probes.sea.waves
    if len(waves):
        speed = 0.0
        for i in range(probes.count):
            speed = max(speed, abs(dot(system.v[probes.nodes[i, 0]], probes.heading[0])))
        shortest = waves[len(waves) - 1]
        encounter = shortest[2][3] + shortest[1][3] * speed
        if math.isfinite(encounter):
            system.reach = min(system.reach, _LONGEST_STEP / encounter)
    return OK


def _cost(probes: Probes) -> float:
    return probes.count * (10.0 + 10.0 * len(probes.sea.waves) + 40 * bool(len(probes.sea.waves)))


PROBES = Element("flow", load=_sample, bound=_keep_pace, batch=Probes, cost=_cost)
