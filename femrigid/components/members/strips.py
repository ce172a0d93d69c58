"""The wet part of a member, strip by strip.

Over one strip the surface is a plane, found from a probe at each of its two Gauss points. So the
axis is `depth` + `drop` t under it, with t from -1/2 to 1/2, and the rim reaches `reach` farther.
"""

import math

import numpy as np

from femrigid._numba.jit import inline, routine
from femrigid._numba.simd import Vec, dot, vec, vec4, zero
from femrigid._numba.structs import Vecs
from femrigid.components.water.flow import LEVEL, NOW, Immersed
from femrigid.engine.system import System
from femrigid.generated.wet_section import wet_section

GAUSS = 0.5 / math.sqrt(3)  # the t of a strip's probes


def _rule(count: int) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """Points and weights from 0 to 1, crowded toward both ends. A section's width has square roots
    there, which this substitution makes smooth."""
    y, weights = np.polynomial.legendre.leggauss(count)
    return tuple((2 + 3 * y - y**3) / 4), tuple(weights * 3 * (1 - y**2) / 4)


_POINTS, _WEIGHTS = _rule(8)


class Strips(Immersed):
    """One member. Nodes: its point and its rotation.

    Probes: two for each strip, then one for each end. Masses and drags include the density.
    """

    strips: int
    start: Vecs  # (1,), as are all the vectors here: from the point, in body axes
    axis: Vecs  # a unit vector, in body axes
    length: float  # of a strip
    radius: float
    least_tilt: float  # rad: an upright member counts as tilted by this much
    bed: float
    displaced: float  # these four are for each metre
    drag: float
    added: float
    slam: float
    onset: float  # of a slam, in diameters

    # The rest describes the strip or the end in hand, for the laws.
    middle: Vecs  # as `start`
    place: Vecs  # the same, and the axis, in the world
    way: Vecs
    normal: Vecs  # of the surface, with a z of 1
    depth: float
    drop: float
    reach: float
    # The integrals over t of the wet fraction times 1, t and t², and of its moment in the section.
    # Each is followed by its derivatives by the depth, the drop and the reach.
    moments: Vecs
    probe: int
    side: float  # -1 or 1: which station
    end_drag: float
    end_added: float


@inline
def take(system: System, member: Strips, distance: float, first: int, second: int) -> None:
    """Take in hand what lies this far from the start, between these probes."""
    axes = system.rotation[member.nodes[0, 1]]
    near, far = member.samples[first], member.samples[second]
    member.middle[0] = member.start[0] + distance * member.axis[0]
    member.place[0] = system.q[member.nodes[0, 0]] + axes @ member.middle[0]
    member.way[0], level = axes @ member.axis[0], 0.5 * (near[LEVEL] + far[LEVEL])
    member.normal[0], member.probe = vec(-level[1], -level[2], 1.0), first
    member.depth = 0.5 * (near[NOW][3] + far[NOW][3])
    member.drop = (far[NOW][3] - near[NOW][3]) * (0.5 / GAUSS)
    member.reach = member.radius * tilt(member, member.normal[0])


@inline
def tilt(member: Strips, up: Vec) -> float:
    """The size of a vector's part across the axis."""
    part = up - dot(up, member.way[0]) * member.way[0]
    return math.sqrt(dot(part, part) + member.least_tilt**2)


@inline
def _crossing(member: Strips, depth: float) -> float:
    """The t nearest to where the axis is this deep."""
    drop = member.drop if member.drop != 0.0 else 1e-300
    return min(0.5, max(-0.5, (depth - member.depth) / drop))


@routine
def find_moments(member: Strips) -> bool:
    """Those of the strip in hand. Tells whether any of it is wet."""
    depth, drop, reach = member.depth, member.drop, member.reach
    if depth + 0.5 * abs(drop) <= -reach:
        return False
    dry, sunk = _crossing(member, -reach), _crossing(member, reach)
    # From `sunk` to the deeper end, whole sections are wet.
    low, high = (sunk, 0.5) if drop >= 0.0 else (-0.5, sunk)
    wet, first = vec(high - low, 0.0, 0.0), vec((high**2 - low**2) / 2, 0.0, 0.0)
    second, radial = vec((high**3 - low**3) / 3, 0.0, 0.0), zero()
    for k in range(len(_POINTS) if dry != sunk else 0):
        t, weight = dry + _POINTS[k] * (sunk - dry), _WEIGHTS[k] * abs(sunk - dry)
        x = min(1.0, max(-1.0, (depth + drop * t) / reach))
        fraction, moment, fraction_rate, moment_rate = wet_section(x)
        rates = vec4(0.0, 1.0, t, -x) * (1.0 / reach)
        part = weight * (vec(fraction, 0.0, 0.0) + fraction_rate * rates)
        wet, first, second = wet + part, first + t * part, second + t * t * part
        radial += weight * (vec(moment, 0.0, 0.0) + moment_rate * rates)
    moments = member.moments
    moments[0], moments[1], moments[2], moments[3] = wet, first, second, radial
    return wet[0] > 1e-14
