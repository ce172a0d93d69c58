"""Water on the segments of lines, four at a time: each SIMD lane holds one segment."""

import math
from typing import Any, TypeAlias

import numpy as np

from femrigid._numba.gather import four_from, scatter_add
from femrigid._numba.jit import inline, routine
from femrigid._numba.lanes import inner, lane_min, lane_sum, minus, spread, times
from femrigid._numba.simd import Mat, Vec, mat, outer, splat, vec, vec4, zero
from femrigid._numba.structs import Compiled, VecRows, aligned
from femrigid.components.water.flow import (
    ACCELERATION,
    LEVEL,
    NOW,
    VELOCITY,
    Immersed,
    Probes,
    gradient_of,
)
from femrigid.engine.system import OK, Element, System
from femrigid.generated.wet_segment import (
    fraction_derivatives,
    fractions,
    metre_derivatives,
    metre_force,
    metre_kinetic,
)

# A tuple of `Vec`s, each with one quantity of four segments.
Lanes: TypeAlias = Any


class WetLines(Immersed):
    """Nodes: two points. Parameters: the diameter, then a `hydrodynamics.Section`.

    Signals: the unstretched length, then the probe of each end, unless the flow is `uniform`.
    """

    uniform: int
    probes: Probes
    sections: VecRows  # the parameters again, in lanes


def in_lanes(parameters: np.ndarray) -> np.ndarray:
    """`WetLines.sections`. Spare lanes get no coefficients, and so add nothing."""
    padded = np.pad(parameters, ((0, -len(parameters) % 4), (0, 0)))
    padded[len(parameters) :, 0] = parameters[-1, 0]
    sections = aligned(len(padded) // 4, parameters.shape[1], 4)
    sections[:] = padded.reshape(len(sections), 4, -1).mT
    return sections


@inline
def transposed(a: Vec, b: Vec, c: Vec, d: Vec) -> Lanes:
    return (
        vec4(a[0], b[0], c[0], d[0]),
        vec4(a[1], b[1], c[1], d[1]),
        vec4(a[2], b[2], c[2], d[2]),
        vec4(a[3], b[3], c[3], d[3]),
    )


@inline
def _xyz(rows: Any) -> Lanes:
    return rows[0], rows[1], rows[2]


@inline
def _sampled(batch: WetLines, four: Any, end: int, row: int) -> Lanes:
    a, b, c, d = batch.signals[four][1 + end]
    samples = batch.samples
    return transposed(samples[a, row], samples[b, row], samples[c, row], samples[d, row])


@inline
def _shape(system: System, batch: WetLines, four: Any) -> tuple[Lanes, Vec, Lanes]:
    """The direction, one over the length, and the arguments of `fractions`."""
    a, b = _xyz(system.q[batch.nodes[four][0]]), _xyz(system.q[batch.nodes[four][1]])
    chord = minus(b, a)
    inverse = 1.0 / math.sqrt(inner(chord, chord) + 1e-60)
    if batch.uniform:
        depths = batch.surface - a[2], batch.surface - b[2]
    else:
        depths = _sampled(batch, four, 0, NOW)[3], _sampled(batch, four, 1, NOW)[3]
    rest = system.signals[batch.signals[four][0]][0]
    wetting = depths[0], depths[1], rest, batch.sections[four[0] // 4, 0]
    return times(inverse, chord), inverse, wetting


@inline
def _section(batch: WetLines, group: int) -> Lanes:
    row = batch.sections[group]
    return row[1], row[2], row[3], row[4], row[5]


@inline
def _motion(system: System, batch: WetLines, four: Any, end: int) -> Lanes:
    """The water's velocity past an end, the water's acceleration, and the end's own."""
    if batch.uniform:
        u, gain = spread(batch.current[0]), spread(zero())
    else:
        u, gain = _sampled(batch, four, end, NOW)[:3], _sampled(batch, four, end, NOW + 1)[:3]
    nodes = batch.nodes[four][end]
    return minus(u, _xyz(system.v[nodes])) + gain + _xyz(system.a[nodes])


@inline
def _matrices(m: Lanes) -> tuple[Mat, Mat, Mat, Mat]:
    """Each segment's matrix, from nine entries in lanes, column by column."""
    x = transposed(m[0], m[1], m[2], zero())
    y = transposed(m[3], m[4], m[5], zero())
    z = transposed(m[6], m[7], m[8], zero())
    return (
        mat(x[0], y[0], z[0]),
        mat(x[1], y[1], z[1]),
        mat(x[2], y[2], z[2]),
        mat(x[3], y[3], z[3]),
    )


@routine
def _derivatives(half: Lanes, chord: Vec, slip: Vec, water: Vec, own: Vec) -> tuple[Any, Any]:
    """The force's weighted derivatives: by the chord's turn, and by the rest together."""
    entries = metre_derivatives(*(half + (chord, slip, water, own)))  # noqa: RUF005
    return _matrices(entries[:9]), _matrices(entries[9:])


@inline
def _add_tangent(
    system: System, batch: WetLines, group: int, end: int, half: Lanes, length: Vec, inverse: Vec
) -> None:
    blocks, stiff = system.matrix.blocks, system.stiffness_weight * length
    damped, heavy = system.damping_weight * length, system.mass_weight * length
    turning, moving = _derivatives(half, stiff * inverse, damped, zero(), -heavy)
    for lane in range(min(4, batch.count - 4 * group)):
        slots = batch.slots[4 * group + lane]
        blocks[slots[2 * end]] += turning[lane]
        blocks[slots[2 * end + 1]] -= turning[lane]
        blocks[slots[3 * end]] += moving[lane]
    # Within a step the flow's gradients are too small beside the mass to be worth their cost.
    if batch.uniform or system.step > 0.0:
        return
    for row in VELOCITY, ACCELERATION:
        of_velocity = stiff * (row == VELOCITY)
        moving = _derivatives(half, zero(), of_velocity, stiff - of_velocity, zero())[1]
        for lane in range(min(4, batch.count - 4 * group)):
            sample = batch.samples[batch.signals[4 * group + lane, 1 + end]]
            gradient = gradient_of(sample, row)
            blocks[batch.slots[4 * group + lane, 3 * end]] -= moving[lane] @ gradient


@routine
def _add_wetting(
    system: System, batch: WetLines, group: int, end: int, force: Lanes, wetting: Lanes
) -> None:
    """The stiffness that comes of passing through the surface."""
    derivatives, forces = (
        fraction_derivatives(*wetting),
        transposed(force[0], force[1], force[2], zero()),
    )
    weight = 0.5 * system.stiffness_weight * wetting[2]
    for lane in range(min(4, batch.count - 4 * group)):
        for other in range(2):
            i, rising = 4 * group + lane, vec(0.0, 0.0, 1.0)
            if not batch.uniform:
                level = batch.samples[batch.signals[i, 1 + other], LEVEL]
                rising = vec(-level[1], -level[2], 1.0)
            block = outer(forces[lane], (weight * derivatives[2 * end + other])[lane] * rising)
            system.matrix.blocks[batch.slots[i, 2 * end + other]] += block


@Compiled
def _load(system: System, batch: WetLines) -> int:
    gravity = spread(system.gravity[0])
    for group in range(batch.skip // 4, (batch.count + 3) // 4):
        four = four_from(4 * group, len(batch.nodes))[0]
        direction, inverse, wetting = _shape(system, batch, four)
        first, second, rest, diameter = wetting
        deep = lane_min(min(first, second) - diameter) > 0.0
        if not deep and lane_min(-max(first, second) - diameter) > 0.0:
            continue
        wet = (splat(1.0), splat(1.0)) if deep else fractions(*wetting)[:2]
        for end in range(2):
            half = direction + _motion(system, batch, four, end) + _section(batch, group) + gravity
            force, length = metre_force(*half), 0.5 * rest * wet[end]
            scatter_add(system.force[batch.nodes[four][end]], length, force)
            if system.linearize:
                _add_tangent(system, batch, group, end, half, length, inverse)
                if not deep:
                    _add_wetting(system, batch, group, end, force, wetting)
    return OK


@Compiled
def _measure(system: System, batch: WetLines) -> int:
    g, kinetic, potential = system.gravity[0], zero(), zero()
    for group in range(len(batch.sections)):
        four = four_from(4 * group, len(batch.nodes))[0]
        direction, _, wetting = _shape(system, batch, four)
        wet, section, rest = fractions(*wetting), _section(batch, group), wetting[2]
        potential -= g[2] * section[0] * rest * wet[2]
        for end in range(2):
            nodes = batch.nodes[four][end]
            (x, y, _), length = _xyz(system.q[nodes]), 0.5 * rest * wet[end]
            kinetic += length * metre_kinetic(*(direction + _xyz(system.v[nodes]) + section))[0]
            potential += section[0] * length * (g[0] * x + g[1] * y)
    system.kinetic += lane_sum(kinetic)
    system.potential += lane_sum(potential)
    return OK


WET_LINES = Element(
    "water on segment", load=_load, measure=_measure, batch=WetLines, divisible=True
)
