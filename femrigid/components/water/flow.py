"""The water's motion at probes that move with nodes, for the elements that it loads.

A probe is sampled once for each time, with the gradients of the flow. Newton's later iterations
move it so little that those carry the sample along.

Where steps are short beside the waves, these are summed only at *knots*: at the multiples of
`Sea.interval`, where the probe is expected then. A cubic through four knots gives the waves near
the probe, and their gradients carry them to it.
"""

import math

from femrigid._numba.jit import inline, routine
from femrigid._numba.simd import Mat, Vec, cross, dot, mat, norm, put, vec, zero
from femrigid._numba.structs import Compiled, VecRows, Vecs
from femrigid.components.water.current import Current, current_at
from femrigid.components.water.wave_kinematics import (
    OMEGA,
    K,
    Sea,
    accelerated,
    elevation,
    gradient_along,
    instants,
    kinematics,
)
from femrigid.engine.system import OK, Batch, Element, System

# The vectors of a sample. LEVEL holds the height of the surface and its slopes along x and y.
# VELOCITY, ACCELERATION and REMAINDER are each followed by their derivatives along x, y and z.
# REMAINDER is the acceleration that the pressure on a hull leaves out: what comes of the waves'
# ramp, and of a current other than the steady one that carries them. A knot ends after its value.
PLACE, LEVEL, VELOCITY, ACCELERATION, REMAINDER, KNOT = 0, 1, 2, 6, 10, 11
# NOW is the velocity where the probe has got to, with its depth; the acceleration there follows.
# DECAY is the waves' part of the two derivatives along z, at the nearest height that has any.
NOW, DECAY, SAMPLE = 14, 16, 18

_LONGEST_STEP = 1.0  # rad of the fastest wave
_SHORT_STEP = 1 / 4  # of the interval between knots, for the weight of the damping


class Immersed(Batch):
    """Elements in water. Heights and places are relative to the system's reference."""

    surface: float
    current: Vecs  # `Current.profile`, which says all where the flow is uniform
    samples: VecRows  # (probes, SAMPLE)


class Probes(Immersed):
    """Nodes: a point and a rotation.

    Parameters: how far above and below the probe its element reaches; and 1 if it is to feel the
    waves' velocity alone, under a still surface.
    """

    offsets: Vecs  # from the point, in the axes of the rotation
    stream: Current
    sea: Sea
    convects: int  # whether the acceleration has a term (u·∇)u
    plain: int  # whether the current is level, steady and the same at all depths
    drift: float  # m that a probe may move within a step before it is sampled again
    time: float  # of the samples
    knots: VecRows  # (probes, 4 KNOT). The last lane of a PLACE tells the knot's number
    settled: float  # the time from which knots may serve
    travel: float  # m that a probe may move from one knot to the next


@inline
def gradient_of(rows: Vecs, row: int) -> Mat:
    return mat(rows[row + 1], rows[row + 2], rows[row + 3])


@inline
def carried(rows: Vecs, row: int, shift: Vec) -> Vec:
    """A vector of a sample, this far from where it was taken."""
    return rows[row] + gradient_of(rows, row) @ shift


@inline
def _store(rows: Vecs, row: int, axes: Mat, value: Vec, gradient: Mat) -> None:
    turned = axes @ gradient @ axes.T
    rows[row], rows[row + 1], rows[row + 2] = axes @ value, turned[0], turned[1]
    rows[row + 3] = turned[2]


@inline
def in_column(probes: Probes, place: Vec) -> Vec:
    """The nearest place from the bed to the still level: water beyond those moves as it does."""
    return put(place, 2, min(probes.surface, max(place[2], probes.surface - probes.sea.depth)))


@routine
def _sum_waves(probes: Probes, i: int, place: Vec, time: float, other: Vec) -> None:
    """Put the waves into a sample. `other` is the current, less the one that carries them."""
    sea, axes, rows = probes.sea, probes.sea.axes[0], probes.samples[i]
    rows[PLACE], rows[LEVEL] = in_column(probes, place), zero()
    own = axes.T @ (rows[PLACE] - vec(0.0, 0.0, probes.surface))
    if own[2] + probes.parameters[i, 0] > -sea.crest:
        level = elevation(sea, own, time)[0]
        slope = axes @ vec(level[1], level[2], 0.0)
        rows[LEVEL] = vec(level[0], slope[0], slope[1])
    found = kinematics(sea, own, time, False)
    acceleration, gradient = accelerated(sea, found)
    _store(rows, VELOCITY, axes, found[0], found[1])
    _store(rows, ACCELERATION, axes, acceleration, gradient)
    rest, gradient = zero(), gradient_along(found[4], found[5], axes.T @ other)
    if probes.convects and 0.0 < time < sea.ramp:
        found = kinematics(sea, own, time, True)
        rest, gradient = found[0], gradient + found[1]
    _store(rows, REMAINDER, axes, rest, gradient)


@routine
def renew_knots(system: System, probes: Probes, i: int, place: Vec, speed: Vec, first: int) -> None:
    """Find those that a probe lacks of the four from `first` on. This spoils its sample."""
    for number in range(first, first + 4):
        start, time = (number & 3) * KNOT, number * probes.sea.interval
        if probes.knots[i, start][3] != number + 0.5:
            _sum_waves(probes, i, place + (time - system.time) * speed, time, zero())
            for row in range(KNOT):
                probes.knots[i, start + row] = probes.samples[i, row]
            probes.knots[i, start] = put(probes.samples[i, PLACE], 3, number + 0.5)


@inline
def knot_weights(system: System, probes: Probes) -> tuple[bool, int, Vec]:
    """Whether knots serve now; the first one's number; and the weights, in the order stored."""
    sea = probes.sea
    # A frame goes by the step before it. A tangent outside a step must be exact.
    running = system.step > 0.0 or not system.linearize
    short = running and 0.0 < system.damping_weight < _SHORT_STEP * sea.interval
    if not (short and system.time >= probes.settled):
        return False, 0, zero()
    first, weights = instants(sea, system.time)
    stored = zero()
    for k in range(4):
        stored = put(stored, (first + k) & 3, weights[k])
    return True, first, stored


@inline
def blended(knots: Vecs, row: int, w: Vec) -> Vec:
    early = w[0] * knots[row] + w[1] * knots[KNOT + row]
    return early + w[2] * knots[2 * KNOT + row] + w[3] * knots[3 * KNOT + row]


@inline
def from_knots(
    system: System, probes: Probes, i: int, place: Vec, speed: Vec, first: int, weights: Vec
) -> tuple[bool, Vec]:
    """Whether a probe is slow enough and near enough for its knots, and its shift from them."""
    knots, travel, last = probes.knots[i], probes.travel, first + 3
    if not dot(speed, speed) * probes.sea.interval**2 <= travel * travel:
        return False, zero()
    oldest, newest = knots[(first & 3) * KNOT][3], knots[(last & 3) * KNOT][3]
    if oldest != first + 0.5 or newest != last + 0.5:
        renew_knots(system, probes, i, place, speed, first)
    shift = put(in_column(probes, place) - blended(knots, PLACE, weights), 3, 0.0)
    return 16.0 * dot(shift, shift) <= travel * travel, shift


@inline
def _interpolate(probes: Probes, i: int, shift: Vec, weights: Vec) -> None:
    rows = probes.samples[i]
    for row in range(LEVEL, KNOT):
        rows[row] = blended(probes.knots[i], row, weights)
    rows[REMAINDER + 1] = rows[REMAINDER + 2] = rows[REMAINDER + 3] = zero()
    rows[LEVEL] += vec(rows[LEVEL][1] * shift[0] + rows[LEVEL][2] * shift[1], 0.0, 0.0)
    rows[VELOCITY] = carried(rows, VELOCITY, shift)
    rows[ACCELERATION] = carried(rows, ACCELERATION, shift)


@inline
def _in_reach(probes: Probes, i: int, place: Vec) -> bool:
    return place[2] - probes.parameters[i, 0] <= probes.surface + probes.sea.crest


@routine
def sample(
    system: System, probes: Probes, i: int, place: Vec, speed: Vec, knots: tuple[bool, int, Vec]
) -> None:
    """Take a probe's sample. `knots` is from `knot_weights`."""
    sea, rows, (near, first, weights) = probes.sea, probes.samples[i], knots
    current, shear, rate, shear_rate = current_at(system, probes.stream, place[2])
    sheltered, other, shift = probes.parameters[i, 1] > 0.0, zero(), zero()
    convects = probes.convects and not probes.plain and not sheltered
    if convects:
        other = current - sea.axes[0] @ vec(sea.current_x, sea.current_y, 0.0)
    if len(sea.waves) and _in_reach(probes, i, place):
        if near:
            near, shift = from_knots(system, probes, i, place, speed, first, weights)
        if near:
            _interpolate(probes, i, shift, weights)
        else:
            _sum_waves(probes, i, place, system.time, other)
    else:
        for row in range(LEVEL, NOW):
            rows[row] = zero()
    if sheltered:
        rows[LEVEL] = zero()
        for row in range(ACCELERATION, NOW):
            rows[row] = zero()
    gradient = gradient_of(rows, VELOCITY)
    rows[DECAY], rows[DECAY + 1] = rows[VELOCITY + 3], rows[ACCELERATION + 3]
    if in_column(probes, place)[2] != place[2]:
        rows[VELOCITY + 3] = rows[ACCELERATION + 3] = rows[REMAINDER + 3] = zero()
    rows[PLACE], rows[LEVEL] = place, rows[LEVEL] + vec(probes.surface, 0.0, 0.0)
    rows[VELOCITY] += current
    rows[VELOCITY + 3] += shear
    rows[REMAINDER] += rate
    rows[REMAINDER + 3] += shear_rate
    if convects:
        rows[REMAINDER] += gradient @ other
        rows[REMAINDER + 3] += gradient @ shear
        # Water that rises through a sheared current takes on its speed.
        for k in range(4):
            rows[REMAINDER + k] += rows[VELOCITY + k][2] * shear
    for k in range(4):
        rows[ACCELERATION + k] += rows[REMAINDER + k]


@inline
def depth_at(level: Vec, shift: Vec, z: float) -> float:
    """Of a place at height `z`, which is `shift` from where the surface has this `level`."""
    return level[0] + level[1] * shift[0] + level[2] * shift[1] - z


@inline
def flow_now(
    system: System, probes: Probes, i: int, place: Vec, speed: Vec, knots: tuple[bool, int, Vec]
) -> tuple[Vec, Vec]:
    """The two vectors from `NOW` on. The probe's sample need not be up to date afterwards."""
    near, first, weights = knots
    if near and probes.plain and len(probes.sea.waves) and _in_reach(probes, i, place):
        near, shift = from_knots(system, probes, i, place, speed, first, weights)
        if near:
            rows = probes.knots[i]
            velocity = _carried_blend(rows, VELOCITY, weights, shift) + probes.current[0]
            depth = probes.surface + depth_at(blended(rows, LEVEL, weights), shift, place[2])
            acceleration = _carried_blend(rows, ACCELERATION, weights, shift)
            return put(velocity, 3, depth), acceleration + blended(rows, REMAINDER, weights)
    sample(system, probes, i, place, speed, knots)
    rows = probes.samples[i]
    return put(rows[VELOCITY], 3, rows[LEVEL][0] - place[2]), rows[ACCELERATION]


@inline
def _carried_blend(knots: Vecs, row: int, weights: Vec, shift: Vec) -> Vec:
    value = blended(knots, row, weights)
    for k in range(3):
        value += shift[k] * blended(knots, row + 1 + k, weights)
    return value


@Compiled
def _sample_all(system: System, probes: Probes) -> int:
    drift = probes.drift if system.step > 0.0 else 0.0
    # An input may change the current while no time passes.
    stale = probes.time != system.time or system.step == 0.0
    probes.time, knots = system.time, knot_weights(system, probes)
    for i in range(probes.count):
        point, turn, rows = probes.nodes[i, 0], probes.nodes[i, 1], probes.samples[i]
        arm = system.rotation[turn] @ probes.offsets[i]
        place = system.q[point] + arm
        moved = place - rows[PLACE]
        if stale or not dot(moved, moved) <= drift * drift:
            sample(system, probes, i, place, system.v[point] + cross(system.v[turn], arm), knots)
            moved = zero()
        rows[NOW] = put(carried(rows, VELOCITY, moved), 3, depth_at(rows[LEVEL], moved, place[2]))
        rows[NOW + 1] = carried(rows, ACCELERATION, moved)
    return OK


@Compiled
def _keep_pace(system: System, probes: Probes) -> int:
    """Keep the step short beside the period at which the probes meet the shortest wave."""
    sea, speed = probes.sea, 0.0
    if len(sea.waves):
        for i in range(probes.count):
            v = sea.axes[0].T @ system.v[probes.nodes[i, 0]]
            speed = max(speed, norm(vec(v[0], v[1] * sea.short_crested, 0.0)))
        shortest = sea.waves[len(sea.waves) - 1]
        encounter = shortest[OMEGA][3] + shortest[K][3] * speed
        if math.isfinite(encounter):
            system.reach = min(system.reach, _LONGEST_STEP / encounter)
    return OK


def _cost(probes: Probes) -> float:
    # The methods compete only where steps are short, so that knots serve.
    return probes.count * (15.0 + 30.0 * bool(len(probes.sea.waves)))


PROBES = Element("flow", load=_sample_all, bound=_keep_pace, batch=Probes, cost=_cost)
