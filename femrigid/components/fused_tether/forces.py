"""The forces on a fused tether: tension, weight, water and a smooth floor, in one kernel.

They come from the same generated laws as their elements.
"""

from femrigid._numba.jit import inline, routine, select
from femrigid._numba.lanes import (
    Triple,
    apply,
    inner,
    inverse,
    lane_max,
    lane_min,
    minus,
    plus,
    spread,
    times,
    with_axis,
)
from femrigid._numba.simd import eye, lane_on, mat, splat, vec, zero
from femrigid._numba.structs import Compiled, call
from femrigid._numba.threads import shared
from femrigid.components.fused_tether.data import (
    BY_AHEAD,
    BY_BEHIND,
    COUPLING,
    DEPTH,
    ELASTIC,
    ENERGY_DRIFT,
    FLOW,
    FLOW_RATE,
    FORCE,
    INNER,
    LENGTH,
    LIVE,
    MARGIN,
    MASS,
    NEXT_CHANGE,
    NEXT_MOBILITY,
    ON_BEHIND,
    ON_OWN,
    OWN_CHANGE,
    OWN_MOBILITY,
    REST,
    STIFFNESS,
    TENSION,
    TRIAL,
    WET_BEHIND,
    WET_OWN,
    A,
    FusedTether,
    Q,
    V,
    ahead,
    all_ahead,
    all_behind,
    behind,
    get,
    groups,
    is_plain,
    last_group,
    mask,
    plain_mobility,
    store,
    take,
    write,
)
from femrigid.engine.system import OK, System
from femrigid.generated.fused_tether import pull, span
from femrigid.generated.penalty_forces import floor_push
from femrigid.generated.wet_segment import fractions, metre_force

_TILE = 32  # groups


@Compiled
def load(system: System, s: FusedTether) -> int:
    take(system, s, 0)
    take(system, s, s.segments)
    if s.sampler:
        call(s.sampler, system, s)
    if s.before:
        call(s.before, system, s)
    by_rate = pull(1.0, 0.0, s.rest, 1.0 / s.rest, s.ea, s.ba, 0.0)[3]
    s.gain = system.damping_weight * by_rate + system.position_weight * s.ea / s.rest
    s.snaps = False
    split = groups(system, s)
    if split[1]:
        load_segments(split[1], split[1] + 1, system, s)  # which both halves need
    _load_tiles(split, system, s)
    if s.after:
        call(s.after, system, s)
    return OK


@shared
def _load_tiles(first: int, end: int, system: System, s: FusedTether) -> None:
    """A few groups at a time, so that the nodes find their segments in the fastest cache."""
    done = first + (first > 0)
    for start in range(first, end, _TILE):
        stop = min(end, start + _TILE)
        load_segments(done, min(end, stop + 1), system, s)
        _load_nodes(start, stop, system, s)
        done = stop + 1


@routine
def load_segments(first: int, end: int, system: System, s: FusedTether) -> None:
    law = splat(s.rest), splat(1.0 / s.rest), splat(s.ea), splat(s.ba), splat(s.buckling)
    half = system.damping_weight if system.step > 0.0 else 0.0
    near, reach = zero(), splat(4 * half * s.ea)
    # A processor overlaps the roots and divisions of several groups only in a short loop.
    for k in range(first + 1, end + 1):
        chord = minus(get(s.motion, k, Q), all_behind(s.motion, k, Q))
        slip = minus(get(s.motion, k, V), all_behind(s.motion, k, V))
        x, y, z, s.rows[ELASTIC, k], s.rows[MARGIN, k] = span(*(chord + slip))
        store(s.directions, k, 0, (x, y, z))
    for k in range(first + 1, end + 1):
        if s.before:
            law = s.rows[REST, k], law[1], s.rows[STIFFNESS, k], law[3], law[4]
        tension, elastic, trial, _ = pull(s.rows[ELASTIC, k], s.rows[MARGIN, k], *law)
        live = mask(s, k, LIVE)
        if s.watched:
            # A step between slack and taut misses the stored energy, by the product of its two
            # trials over twice the stiffness.
            miss = live * min(zero(), s.rows[TRIAL, k] * trial)
            s.rows[ENERGY_DRIFT, k] += select(trial, miss, -miss)
        s.rows[TENSION, k], s.rows[TRIAL, k] = live * tension, live * trial
        s.rows[ELASTIC, k], s.rows[MARGIN, k] = live * elastic, live * (tension + law[4])
        # Only a segment this near to slack can have come taut in this step.
        near = max(near, min(elastic, live * abs(trial - elastic) * reach - law[3] * elastic))
    if lane_max(near) > 0.0:
        s.snaps = True
    if s.diameter > 0.0:
        _load_water(first, end, system, s)
    if len(s.inner):
        _take_extras(first, end, system, s)


@inline
def _load_water(first: int, end: int, system: System, s: FusedTether) -> None:
    still, current, half = spread(zero()), spread(s.current[0, 0]), 0.5 * s.rest
    constants = (
        *(splat(s.displaced), splat(s.normal_drag), splat(s.axial_drag)),
        *(splat(s.normal_added), splat(s.axial_added), *spread(system.gravity[0])),
    )
    for k in range(first + 1, end + 1):
        depths = s.surface - behind(s.motion, k, Q + 2), s.surface - s.motion[k, Q + 2]
        flows, rates = (current, current), (still, still)
        if s.sampler:
            depths = behind(s.flow, k, DEPTH), s.flow[k, DEPTH]
            flows = all_behind(s.flow, k, FLOW), get(s.flow, k, FLOW)
            rates = all_behind(s.flow, k, FLOW_RATE), get(s.flow, k, FLOW_RATE)
        back = own = half * mask(s, k, LIVE)
        if lane_min(min(depths[0], depths[1])) <= s.diameter:
            wet = fractions(depths[0], depths[1], splat(s.rest), splat(s.diameter))
            back, own = back * wet[0], own * wet[1]
        s.water[k, WET_BEHIND], s.water[k, WET_OWN] = back, own
        along = get(s.directions, k, 0)
        flow = minus(flows[0], all_behind(s.motion, k, V)) + rates[0] + all_behind(s.motion, k, A)
        store(s.water, k, ON_BEHIND, times(back, metre_force(*(along + flow + constants))))
        flow = minus(flows[1], get(s.motion, k, V)) + rates[1] + get(s.motion, k, A)
        store(s.water, k, ON_OWN, times(own, metre_force(*(along + flow + constants))))


@inline
def _take_extras(first: int, end: int, system: System, s: FusedTether) -> None:
    """What the unfused elements have put on the inner nodes."""
    for i in range(max(1, 4 * first), min(s.segments, 4 * end)):
        if s.inner[i - 1]:
            block = system.matrix.blocks[s.inner[i - 1]]
            write(s.extras, i, FORCE, system.force[s.first + i])
            write(s.extras, i, MASS, vec(block[0][0], block[1][1], block[2][2]))
            write(s.extras, i, MASS + 3, vec(block[1][0], block[2][0], block[2][1]))


@inline
def _load_nodes(first: int, end: int, system: System, s: FusedTether) -> None:
    gravity = spread(system.gravity[0] - system.reference[2])
    for k in range(first + 1, end + 1):
        back, on = get(s.directions, k, 0), all_ahead(s.directions, k, 0)
        length, tension = mask(s, k, LENGTH), s.rows[TENSION, k]
        mass = s.density * length
        force = times(mass, minus(gravity, get(s.motion, k, A)))
        force = plus(force, times(lane_on(tension, s.rows[TENSION, k + 1]), on))
        force = minus(force, times(tension, back))
        d, off = (mass, mass, mass), spread(zero())
        if s.diameter > 0.0:
            force = plus(force, plus(get(s.water, k, ON_OWN), all_ahead(s.water, k, ON_BEHIND)))
            wet_back, wet_on = s.water[k, WET_OWN], ahead(s.water, k, WET_BEHIND)
            across = mass + s.normal_added * (wet_back + wet_on)
            excess = s.axial_added - s.normal_added
            d, off = with_axis((across, across, across), off, excess * wet_back, back)
            d, off = with_axis(d, off, excess * wet_on, on)
        if s.floor_stiffness > 0.0:
            depth, rate = s.floor - s.motion[k, Q + 2], -s.motion[k, V + 2]
            push = floor_push(length * s.floor_stiffness, length * s.floor_damping, depth, rate)
            force = force[0], force[1], force[2] + push[0]
            resistance = system.damping_weight * push[2] + system.position_weight * push[1]
            d = d[0], d[1], d[2] + select(depth, resistance, zero())
        if len(s.inner):
            force = plus(force, get(s.extras, k, FORCE))
            d, off = plus(d, get(s.extras, k, MASS)), plus(off, get(s.extras, k, MASS + 3))
        if k == 1:
            _hand_over(system, s, 0, 0, force, d, off)
        if k == last_group(s):
            _hand_over(system, s, 1, s.segments & 3, force, d, off)

        if is_plain(s):
            mobility = plain_mobility(s, k)
            change = times(mobility, force)
            store(s.changes, k, 0, change)
            if s.gain > 0.0:
                _project(s, k, back, on, change, times(mobility, back), times(mobility, on))
        else:
            store(s.changes, k, 0, force)
            store(s.mobility_axes, k, 0, d)
            store(s.mobility_axes, k, 3, off)
    if not is_plain(s):
        _divide_by_masses(first, end, s)


@inline
def _divide_by_masses(first: int, end: int, s: FusedTether) -> None:
    """`changes` has the forces, and `mobility_axes` the masses. Short loops again overlap best."""
    for k in range(first + 1, end + 1):
        d, off = inverse(get(s.mobility_axes, k, 0), get(s.mobility_axes, k, 3))
        store(s.mobility_axes, k, 0, times(mask(s, k, INNER), d))
        store(s.mobility_axes, k, 3, times(mask(s, k, INNER), off))
    for k in range(first + 1, end + 1):
        d, off = get(s.mobility_axes, k, 0), get(s.mobility_axes, k, 3)
        change = apply(d, off, get(s.changes, k, 0))
        store(s.changes, k, 0, change)
        if s.gain > 0.0:
            back, on = get(s.directions, k, 0), all_ahead(s.directions, k, 0)
            by_back = apply(d, off, back)
            store(s.mobility_axes, k, BY_BEHIND, by_back)
            by_on = apply(d, off, on)
            store(s.mobility_axes, k, BY_AHEAD, by_on)
            _project(s, k, back, on, change, by_back, by_on)


@inline
def _project(
    s: FusedTether, k: int, back: Triple, on: Triple, change: Triple, by_back: Triple, by_on: Triple
) -> None:
    """A node's change of acceleration and its mobility, along its two segments."""
    axial = s.axial[k]
    axial[OWN_MOBILITY], axial[NEXT_MOBILITY] = inner(back, by_back), inner(on, by_on)
    axial[OWN_CHANGE], axial[NEXT_CHANGE] = inner(back, change), inner(on, change)
    s.rows[COUPLING, k] = inner(back, by_on)


@inline
def _hand_over(
    system: System, s: FusedTether, tip: int, j: int, force: Triple, d: Triple, off: Triple
) -> None:
    """The force and mass of the tip in lane j go to the sparse system."""
    xy, xz, yz = off[0][j], off[1][j], off[2][j]
    block = mat(vec(d[0][j], xy, xz), vec(xy, d[1][j], yz), vec(xz, yz, d[2][j]))
    s.forces[tip] = vec(force[0][j], force[1][j], force[2][j])
    # A lone segment has no inner node to limit the step. Its ends take its stiffness, as a trace.
    stiffness = system.stiffness_weight * s.ea / (3 * s.rest) if s.segments == 1 else 0.0
    s.blocks[tip] = system.mass_weight * block + eye(stiffness)
