"""A run of a tether's nodes under the explicit method, four at a time in SIMD lanes.

One kernel holds tension, weight, a uniform current and a smooth floor, from the same printed laws
as their elements. Lane i has node i and the segment that ends there. Damping along the line is
solved for as a change of each tension, which takes one scalar tridiagonal system.
"""

import math

from femrigid._jit import inline, routine, select
from femrigid.elements.lanes import (
    Triple,
    apply,
    inner,
    inverse,
    minus,
    plus,
    spread,
    times,
    with_axis,
)
from femrigid.engine.leaping import Kernels, Run
from femrigid.engine.structs import Compiled, FloatRows, VecRows
from femrigid.engine.system import OK, System
from femrigid.engine.tridiagonal import solve_tridiagonal
from femrigid.engine.vectors import Vec, dot, eye, mat, splat, vec, vec4, zero
from femrigid.generated.strand import pull
from femrigid.generated.touch import floor_push
from femrigid.generated.wet_segment import metre_force, shares

# Rows of `Strand.lanes`. A vector takes three, and the inverse of a node's mass is kept as its
# products with the directions of the segments behind and ahead.
Q, V, A, DIRECTION, CHANGE, BY_BEHIND, BY_AHEAD, WATER_BEHIND, WATER_OWN, EXTRA = range(0, 30, 3)
EXTRA_MASS = 30  # six rows: xx, yy, zz, xy, xz, yz
LIVE, INNER, LENGTH, TENSION, TRIAL, WET_BEHIND, WET_OWN, ROUGHNESS = range(36, 44)
# For the damping. OWN is along the segment behind a node, and NEXT along the one ahead.
OWN_MOBILITY, NEXT_MOBILITY, COUPLING, OWN_CHANGE, NEXT_CHANGE = range(44, 49)
TAUT, PIVOT, MORE_TENSION = range(49, 52)
ROWS = 52
_MOST_GUESSES = 6
PAD = 4  # lanes before the first node, and at least as many after the last


class Strand(Run):
    """`outputs` is the tension of each segment, in the order that `backwards` says."""

    segments: int
    backwards: int
    gain: float  # tension for each unit of change in the acceleration of stretch
    lanes: VecRows
    flat: FloatRows  # the same memory
    rest: float
    density: float  # kg/m
    ea: float
    ba: float
    # In water, the diameter is not zero. The rest is a `symbolic.hydrodynamics.Section`.
    diameter: float
    displaced: float
    normal_drag: float
    axial_drag: float
    normal_added: float
    axial_added: float
    surface: float
    current: VecRows
    # Over a floor, the stiffness per length is not zero.
    floor: float
    floor_stiffness: float
    floor_damping: float


@inline
def _get(s: Strand, row: int, k: int) -> Triple:
    return s.lanes[row, k], s.lanes[row + 1, k], s.lanes[row + 2, k]


@inline
def _set(s: Strand, row: int, k: int, value: Triple) -> None:
    s.lanes[row, k], s.lanes[row + 1, k], s.lanes[row + 2, k] = value


@inline
def _behind(s: Strand, row: int, k: int) -> Vec:
    """A row one lane back. Loading it unaligned would wait for the stores that it straddles."""
    before, own = s.lanes[row, k - 1], s.lanes[row, k]
    return vec4(before[3], own[0], own[1], own[2])


@inline
def _ahead(s: Strand, row: int, k: int) -> Vec:
    own, after = s.lanes[row, k], s.lanes[row, k + 1]
    return vec4(own[1], own[2], own[3], after[0])


@inline
def _all_behind(s: Strand, row: int, k: int) -> Triple:
    return _behind(s, row, k), _behind(s, row + 1, k), _behind(s, row + 2, k)


@inline
def _all_ahead(s: Strand, row: int, k: int) -> Triple:
    return _ahead(s, row, k), _ahead(s, row + 1, k), _ahead(s, row + 2, k)


@inline
def _read(s: Strand, row: int, i: int) -> Vec:
    return vec(s.flat[row, PAD + i], s.flat[row + 1, PAD + i], s.flat[row + 2, PAD + i])


@inline
def _write(s: Strand, row: int, i: int, v: Vec) -> None:
    s.flat[row, PAD + i], s.flat[row + 1, PAD + i], s.flat[row + 2, PAD + i] = v[0], v[1], v[2]


@inline
def _groups(s: Strand) -> int:
    """One past the last group of four that has a node. The first is 1."""
    return s.segments // 4 + 2


@routine
def _take(system: System, s: Strand, i: int) -> None:
    node = s.first + i
    _write(s, Q, i, system.q[node])
    _write(s, V, i, system.v[node])
    _write(s, A, i, system.a[node])


@routine
def _give(system: System, s: Strand) -> None:
    for i in range(1, s.segments):
        node = s.first + i
        system.q[node], system.v[node] = _read(s, Q, i), _read(s, V, i)
        system.a[node] = _read(s, A, i)


@inline
def safe_step(s: Strand) -> float:
    """In s: under 2 / ω_max, and well under it for a lightly damped line."""
    if s.segments == 1:
        return math.inf
    wave = 4 * s.ea / (s.density * s.rest * s.rest)
    # A segment that slackens and snaps within a few steps gains energy, unless damping takes it.
    damping = min(1.0, s.ba / s.ea * math.sqrt(wave))
    return (0.4 + 1.4 * damping) / math.sqrt(max(wave, 4 * s.floor_stiffness / s.density))


@Compiled
def _gather(system: System, s: Strand) -> int:
    for i in range(s.segments + 1):
        _take(system, s, i)
    for k in range(1, _groups(s)):
        s.lanes[ROUGHNESS, k] = zero()
    system.reach = min(system.reach, safe_step(s))
    return OK


@Compiled
def _drift(system: System, s: Strand) -> int:
    half = splat(system.damping_weight)
    for k in range(1, _groups(s)):
        middle = plus(_get(s, V, k), times(half, _get(s, A, k)))
        _set(s, Q, k, plus(_get(s, Q, k), times(half + half, middle)))
        _set(s, V, k, plus(middle, times(half, _get(s, A, k))))
    if len(s.inner):
        _give(system, s)
    return OK


@inline
def _load_segments(system: System, s: Strand) -> None:
    law = splat(s.rest), splat(1.0 / s.rest), splat(s.ea), splat(s.ba)
    s.gain = (
        system.damping_weight
        * pull(1.0, 0.0, 0.0, 0.0, 0.0, 0.0, s.rest, 1.0 / s.rest, s.ea, s.ba)[5]
    )
    for k in range(1, _groups(s)):
        chord = minus(_get(s, Q, k), _all_behind(s, Q, k))
        slip = minus(_get(s, V, k), _all_behind(s, V, k))
        x, y, z, tension, trial, _ = pull(*(chord + slip + law))
        live = s.lanes[LIVE, k]
        _set(s, DIRECTION, k, (x, y, z))
        s.lanes[TENSION, k], s.lanes[TRIAL, k] = live * tension, live * trial


@inline
def _load_water(system: System, s: Strand) -> None:
    still, current, half = spread(zero()), spread(s.current[0, 0]), 0.5 * s.rest
    constants = (
        *(splat(s.displaced), splat(s.normal_drag), splat(s.axial_drag)),
        *(splat(s.normal_added), splat(s.axial_added), *spread(system.gravity[0])),
    )
    for k in range(1, _groups(s)):
        depths = s.surface - _behind(s, Q + 2, k), s.surface - s.lanes[Q + 2, k]
        least, behind, own = min(depths[0], depths[1]), splat(half), splat(half)
        if min(min(least[0], least[1]), min(least[2], least[3])) <= s.diameter:
            wet = shares(depths[0], depths[1], splat(s.rest), splat(s.diameter))
            behind, own = half * wet[0], half * wet[1]
        behind, own, along = (
            behind * s.lanes[LIVE, k],
            own * s.lanes[LIVE, k],
            _get(s, DIRECTION, k),
        )
        s.lanes[WET_BEHIND, k], s.lanes[WET_OWN, k] = behind, own
        motion = minus(current, _all_behind(s, V, k)) + still + _all_behind(s, A, k)
        _set(s, WATER_BEHIND, k, times(behind, metre_force(*(along + motion + constants))))
        motion = minus(current, _get(s, V, k)) + still + _get(s, A, k)
        _set(s, WATER_OWN, k, times(own, metre_force(*(along + motion + constants))))


@inline
def _take_extras(system: System, s: Strand) -> None:
    """What the unfused elements have put on the inner nodes."""
    for i in range(1, s.segments):
        if s.inner[i - 1]:
            block = system.matrix.blocks[s.inner[i - 1]]
            _write(s, EXTRA, i, system.force[s.first + i])
            _write(s, EXTRA_MASS, i, vec(block[0][0], block[1][1], block[2][2]))
            _write(s, EXTRA_MASS + 3, i, vec(block[1][0], block[2][0], block[2][1]))


@inline
def _hand_over(system: System, s: Strand, end: int, force: Triple, d: Triple, off: Triple) -> None:
    """An end's force and mass go to the sparse system."""
    j = end * s.segments % 4
    xy, xz, yz = off[0][j], off[1][j], off[2][j]
    block = mat(vec(d[0][j], xy, xz), vec(xy, d[1][j], yz), vec(xz, yz, d[2][j]))
    system.force[s.nodes[end, 0]] += vec(force[0][j], force[1][j], force[2][j])
    # A lone segment has no inner node to limit the step. Its ends take its stiffness, as a trace.
    stiffness = system.stiffness_weight * s.ea / (3 * s.rest) if s.segments == 1 else 0.0
    system.matrix.blocks[s.slots[end, 0]] += system.mass_weight * block + eye(stiffness)


@inline
def _load_nodes(system: System, s: Strand) -> None:
    gravity, last = spread(system.gravity[0] - system.reference[2]), _groups(s) - 1
    for k in range(1, last + 1):
        behind, ahead, length = (
            _get(s, DIRECTION, k),
            _all_ahead(s, DIRECTION, k),
            s.lanes[LENGTH, k],
        )
        mass = s.density * length
        force = times(mass, minus(gravity, _get(s, A, k)))
        force = minus(
            plus(force, times(_ahead(s, TENSION, k), ahead)), times(s.lanes[TENSION, k], behind)
        )
        d, off = (mass, mass, mass), spread(zero())
        if s.diameter > 0.0:
            water = plus(_get(s, WATER_OWN, k), _all_ahead(s, WATER_BEHIND, k))
            force = plus(force, water)
            wet_behind, wet_ahead = s.lanes[WET_OWN, k], _ahead(s, WET_BEHIND, k)
            across, excess = (
                mass + s.normal_added * (wet_behind + wet_ahead),
                s.axial_added - s.normal_added,
            )
            d, off = with_axis((across, across, across), off, excess * wet_behind, behind)
            d, off = with_axis(d, off, excess * wet_ahead, ahead)
        if s.floor_stiffness > 0.0:
            depth, rate = s.floor - s.lanes[Q + 2, k], -s.lanes[V + 2, k]
            push = floor_push(length * s.floor_stiffness, length * s.floor_damping, depth, rate)
            force = force[0], force[1], force[2] + push[0]
            d = d[0], d[1], d[2] + system.damping_weight * select(depth, push[2], zero())
        if len(s.inner):
            force = plus(force, _get(s, EXTRA, k))
            d = plus(d, _get(s, EXTRA_MASS, k))
            off = plus(off, _get(s, EXTRA_MASS + 3, k))
        for end in range(2):
            if k == (last if end else 1):
                _hand_over(system, s, end, force, d, off)

        own = s.lanes[INNER, k]
        if s.diameter > 0.0 or s.floor_stiffness > 0.0 or len(s.inner):
            d, off = inverse(d, off)
        else:
            mobility = 1.0 / (mass + 1e-300)
            d = mobility, mobility, mobility
        d, off = times(own, d), times(own, off)
        change = apply(d, off, force)
        _set(s, CHANGE, k, change)
        if s.gain > 0.0:
            by_behind, by_ahead = apply(d, off, behind), apply(d, off, ahead)
            _set(s, BY_BEHIND, k, by_behind)
            _set(s, BY_AHEAD, k, by_ahead)
            s.lanes[OWN_MOBILITY, k] = inner(behind, by_behind)
            s.lanes[NEXT_MOBILITY, k] = inner(ahead, by_ahead)
            s.lanes[COUPLING, k] = inner(behind, by_ahead)
            s.lanes[OWN_CHANGE, k] = inner(behind, change)
            s.lanes[NEXT_CHANGE, k] = inner(ahead, change)


@Compiled
def _load(system: System, s: Strand) -> int:
    _take(system, s, 0)
    _take(system, s, s.segments)
    _load_segments(system, s)
    if s.diameter > 0.0:
        _load_water(system, s)
    if len(s.inner):
        _take_extras(system, s)
    _load_nodes(system, s)
    return OK


@inline
def _solve_damping(system: System, s: Strand) -> None:
    """The change of each tension that goes with the change of its rate of stretch."""
    flat, last = s.flat, PAD + s.segments
    start, end = _read(s, DIRECTION, 1), _read(s, DIRECTION, s.segments)
    if s.ends[0] >= 0:
        flat[NEXT_MOBILITY, PAD] = dot(start, s.mobilities[s.ends[0]] @ start)
        flat[NEXT_CHANGE, PAD] = dot(start, s.change[s.first])
    if s.ends[1] >= 0:
        flat[OWN_MOBILITY, last] = dot(end, s.mobilities[s.ends[1]] @ end)
        flat[OWN_CHANGE, last] = dot(end, s.change[s.first + s.segments])
    for k in range(1, _groups(s)):
        s.lanes[TAUT, k] = select(s.lanes[TRIAL, k], s.lanes[LIVE, k], zero())
    for _ in range(_MOST_GUESSES):
        _sweep(s)
        if _is_consistent(s):
            break
    for k in range(1, _groups(s)):
        s.lanes[MORE_TENSION, k] = max(s.lanes[MORE_TENSION, k], -s.lanes[TENSION, k])
    if s.ends[0] >= 0:
        s.kick[s.first] += flat[MORE_TENSION, PAD + 1] * start
    if s.ends[1] >= 0:
        s.kick[s.first + s.segments] -= flat[MORE_TENSION, last] * end


@inline
def _sweep(s: Strand) -> None:
    """Solve for one guess of which segments are taut. The others lose all tension."""
    lanes, flat, compliance = s.lanes, s.flat, 1.0 / s.gain
    for k in range(1, _groups(s)):
        taut, tension = lanes[TAUT, k] - 0.5, lanes[TENSION, k]
        stretch = lanes[OWN_CHANGE, k] - _behind(s, NEXT_CHANGE, k)
        pivot = compliance + lanes[OWN_MOBILITY, k] + _behind(s, NEXT_MOBILITY, k)
        lanes[PIVOT, k] = select(taut, pivot, 1e100)
        wanted = stretch + compliance * (lanes[TRIAL, k] - tension)
        lanes[MORE_TENSION, k] = select(taut, wanted, -1e100 * tension)
    solve_tridiagonal(flat[PIVOT], flat[COUPLING], flat[MORE_TENSION], PAD + 1, PAD + s.segments)


@inline
def _is_consistent(s: Strand) -> bool:
    """Whether the solution bears out the guess. It leaves the next guess."""
    lanes, changed = s.lanes, zero()
    for k in range(1, _groups(s)):
        stretch = (
            lanes[OWN_CHANGE, k]
            - _behind(s, NEXT_CHANGE, k)
            - lanes[MORE_TENSION, k] * (lanes[OWN_MOBILITY, k] + _behind(s, NEXT_MOBILITY, k))
            + _ahead(s, MORE_TENSION, k) * lanes[COUPLING, k]
            + _behind(s, MORE_TENSION, k) * _behind(s, COUPLING, k)
        )
        taut = select(lanes[TRIAL, k] + s.gain * stretch, lanes[LIVE, k], zero())
        changed += abs(taut - lanes[TAUT, k])
        lanes[TAUT, k] = taut
    return changed[0] + changed[1] + changed[2] + changed[3] == 0.0


@Compiled
def _correct(system: System, s: Strand) -> int:
    if s.gain > 0.0:
        _solve_damping(system, s)
    half = splat(system.damping_weight)
    for k in range(1, _groups(s)):
        change = _get(s, CHANGE, k)
        if s.gain > 0.0:
            more = s.lanes[MORE_TENSION, k]
            change = plus(change, times(_ahead(s, MORE_TENSION, k), _get(s, BY_AHEAD, k)))
            change = minus(change, times(more, _get(s, BY_BEHIND, k)))
            s.lanes[TENSION, k] += more
        _set(s, A, k, plus(_get(s, A, k), change))
        _set(s, V, k, plus(_get(s, V, k), times(half, change)))
        s.lanes[ROUGHNESS, k] = max(s.lanes[ROUGHNESS, k], inner(change, change))
    if len(s.inner) and len(system.checks):
        _give(system, s)  # for the second correction
    outputs, tensions = s.outputs[0], s.flat[TENSION]
    for i in range(s.segments):
        outputs[i] = tensions[PAD + (s.segments - i if s.backwards else 1 + i)]
    return OK


@Compiled
def _scatter(system: System, s: Strand) -> int:
    _give(system, s)
    rough = zero()
    for k in range(1, _groups(s)):
        rough = max(rough, s.lanes[ROUGHNESS, k])
    # A node that jitters by a hundredth of a segment in one step has found a limit that we missed.
    jitter = 4 * system.damping_weight**2 * math.sqrt(max(rough[0], rough[1], rough[2], rough[3]))
    system.error = max(system.error, jitter / (0.01 * s.rest))
    return OK


STRAND = Kernels(_gather, _drift, _load, _correct, _scatter)
