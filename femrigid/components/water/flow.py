"""The water's motion at probes that move with nodes, for the elements that it loads.

A probe is sampled once for each time, with the gradients of the flow. Newton's later iterations
move it so little that those carry the sample along.
"""

import math

from femrigid._numba.jit import inline
from femrigid._numba.simd import Vec, dot, put, vec, zero
from femrigid._numba.structs import Compiled, Floats, VecRows, Vecs
from femrigid.components.water.wave_kinematics import Sea, growth, kinematics
from femrigid.engine.system import OK, Batch, Element, System

# The vectors of a sample. Velocity and acceleration are each followed by their derivatives along
# the heading and along z. LEVEL holds the height of the surface and its slope along the heading.
# NOW is the velocity where the probe has got to, with its depth; the acceleration there follows.
PLACE, VELOCITY, ACCELERATION, LEVEL, NOW, SAMPLE = 0, 1, 4, 7, 8, 10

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
def _add_waves(probes: Probes, sample: Vecs, reach: float, grown: float) -> None:
    sea, heading, up = probes.sea, probes.heading[0], vec(0.0, 0.0, 1.0)
    z = sample[PLACE][2] - probes.surface
    # A crest moves as the water at the still level does.
    clamped = min(0.0, max(z, -sea.depth))
    near = z + reach > -sea.crest
    found = kinematics(sea, dot(heading, sample[PLACE]), clamped, probes.time, near)
    for order in range(2):
        row, motion = (VELOCITY, ACCELERATION)[order], grown * found[order]
        sample[row] += motion[0] * heading + motion[1] * up
        # The flow has neither curl nor divergence, so two derivatives give all four.
        sample[row + 1] += motion[2] * heading + motion[3] * up
        if clamped == z:
            sample[row + 2] += motion[3] * heading - motion[2] * up
    if near:
        sample[LEVEL] += grown * found[2]


@Compiled
def _sample(system: System, probes: Probes) -> int:
    drift = probes.drift if system.step > 0.0 else 0.0
    stale, probes.time = probes.time != system.time, system.time
    grown = growth(probes.sea, system.time)
    for i in range(probes.count):
        nodes, sample = probes.nodes[i], probes.samples[i]
        place = system.q[nodes[0]] + system.rotation[nodes[1]] @ probes.offsets[i]
        moved = place - sample[PLACE]
        if stale or not dot(moved, moved) <= drift * drift:
            for row in range(SAMPLE):
                sample[row] = zero()
            sample[PLACE], sample[LEVEL] = place, vec(probes.surface, 0.0, 0.0)
            sample[VELOCITY], sample[VELOCITY + 2] = _current(probes, place[2])
            if len(probes.sea.waves):
                _add_waves(probes, sample, probes.parameters[i, 0], grown)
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
