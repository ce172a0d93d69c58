"""How a fused tether moves under the explicit method.

Damping along the line is solved for as a change of each tension, which takes one scalar
tridiagonal system. In a semi-implicit step, so is part of the axial stiffness.
"""

import math

from femrigid._numba.jit import inline, routine, select
from femrigid._numba.lanes import inner, lane_max, minus, plus, times
from femrigid._numba.simd import Vec, dot, lane_back, lane_on, norm, splat, zero
from femrigid._numba.structs import Compiled, VecRows, call
from femrigid._numba.threads import shared
from femrigid.components.fused_tether.data import (
    BY_AHEAD,
    BY_BEHIND,
    COUPLING,
    ELASTIC,
    GAINED,
    MARGIN,
    NEXT_CHANGE,
    NEXT_MOBILITY,
    OWN_CHANGE,
    OWN_MOBILITY,
    PAD,
    PIVOT,
    SOLUTION,
    STIFFNESS,
    TAUT,
    TENSION,
    TRIAL,
    A,
    FusedTether,
    Q,
    V,
    all_ahead,
    all_behind,
    axial_step,
    behind,
    get,
    groups,
    is_plain,
    last_group,
    plain_mobility,
    poke,
    read,
    safe_step,
    store,
    take,
    transverse_step,
)
from femrigid.components.fused_tether.energy import return_drift, start_watch
from femrigid.components.fused_tether.forces import load
from femrigid.engine.integrators.explicit_setup import Kernels
from femrigid.engine.linalg.tridiagonal import solve_tridiagonal
from femrigid.engine.system import OK, System

_MOST_GUESSES = 6
_MOST_JUMP = 0.3  # of a tension from its prediction, as a fraction of the tolerance on loads


@Compiled
def _gather(system: System, s: FusedTether) -> int:
    _take_groups(groups(system, s), system, s)
    if s.before:
        call(s.before, system, s)
    if s.watched:
        start_watch(system, s)
    s.roughness[0] = s.roughness[1] = s.jumps[0] = s.jumps[1] = zero()
    peak = 0.0
    for i in range(s.segments):
        peak = max(peak, s.outputs[i, 0])
    # A line in free fall is at its unstretched length, and rounding alone says what is taut.
    far = norm(system.q[s.first]) + s.segments * s.rest
    s.slight = 1e-6 * peak + 1e-14 * far / s.rest * s.ea
    system.reach = min(system.reach, safe_step(s))
    outer = min(axial_step(s), transverse_step(s, peak))
    system.semi_implicit_reach = min(system.semi_implicit_reach, outer)
    return OK


@shared
def _take_groups(first: int, end: int, system: System, s: FusedTether) -> None:
    for i in range(4 * first, min(s.segments + 1, 4 * end)):
        take(system, s, i)


@routine
def _give(first: int, end: int, system: System, s: FusedTether) -> None:
    for i in range(max(1, 4 * first), min(s.segments, 4 * end)):
        node = s.first + i
        system.q[node], system.v[node] = read(s.motion, i, Q), read(s.motion, i, V)
        system.a[node] = read(s.motion, i, A)


_give_groups = shared(_give)


@Compiled
def _drift(system: System, s: FusedTether) -> int:
    _drift_groups(groups(system, s), system, s)
    return OK


@shared
def _drift_groups(first: int, end: int, system: System, s: FusedTether) -> None:
    half, motion = splat(system.damping_weight), s.motion
    for k in range(first + 1, end + 1):
        middle = plus(get(motion, k, V), times(half, get(motion, k, A)))
        store(motion, k, Q, plus(get(motion, k, Q), times(half + half, middle)))
        store(motion, k, V, plus(middle, times(half, get(motion, k, A))))
    if len(s.inner):
        _give(first, end, system, s)


@Compiled
def _correct(system: System, s: FusedTether) -> int:
    if s.gain > 0.0:
        _solve_damping(system, s)
    if s.snaps:
        _find_snaps(s, system.damping_weight)
    _accelerate(groups(system, s), system, s)
    if s.snaps:
        for i in range(1, s.segments + 1):
            output = s.outputs[s.segments - i if s.backwards else i - 1]
            output[0] = max(output[0], s.flat[MARGIN, PAD + i] - s.buckling)
    return OK


@routine
def _find_snaps(s: FusedTether, half: float) -> None:
    """A segment that came taut within the step had its peak then, before its damper slowed it.

    That peak takes the place of the margin.
    """
    for k in range(1, last_group(s) + 1):
        gain = inner(
            get(s.directions, k, 0), minus(get(s.motion, k, A), all_behind(s.motion, k, A))
        )
        # The damper's force at the speed with which the step moved the nodes.
        elastic = s.rows[ELASTIC, k]
        viscous = s.rows[TRIAL, k] - elastic - (half * s.ba / s.rest) * gain
        ea = s.rows[STIFFNESS, k] if s.before else splat(s.ea)
        snapped = min(elastic, viscous * (2 * half * ea) - s.ba * elastic)
        s.rows[MARGIN, k] = select(snapped, viscous, zero())


@inline
def _solve_damping(system: System, s: FusedTether) -> None:
    """The change of each tension that goes with the change of its rate of stretch."""
    flat, last = s.flat, s.segments
    start, end = read(s.directions, 1, 0), read(s.directions, last, 0)
    if s.ends[0] >= 0:
        poke(s.axial, 0, NEXT_MOBILITY, dot(start, s.mobilities[s.ends[0]] @ start))
        poke(s.axial, 0, NEXT_CHANGE, dot(start, s.change[s.first]))
    if s.ends[1] >= 0:
        poke(s.axial, last, OWN_MOBILITY, dot(end, s.mobilities[s.ends[1]] @ end))
        poke(s.axial, last, OWN_CHANGE, dot(end, s.change[s.first + last]))
    for guess in range(_MOST_GUESSES):
        _pose(groups(system, s), s, guess == 0)
        solve_tridiagonal(flat[PIVOT], flat[COUPLING], flat[SOLUTION], PAD + 1, PAD + last)
        s.misjudged = False
        _judge(groups(system, s), s)
        if not s.misjudged:
            break
    s.kicks[0], s.kicks[1] = flat[GAINED, PAD + 1] * start, -flat[GAINED, PAD + last] * end


@inline
def _undamped(s: FusedTether, k: int) -> tuple[Vec, Vec]:
    """Each segment's change in acceleration of stretch, and what a unit of tension takes off."""
    stretch = s.axial[k, OWN_CHANGE] - behind(s.axial, k, NEXT_CHANGE)
    return stretch, s.axial[k, OWN_MOBILITY] + behind(s.axial, k, NEXT_MOBILITY)


@shared
def _pose(first: int, end: int, s: FusedTether, fresh: bool) -> None:
    """The system for one guess of which segments are taut. The others go slack, or buckle."""
    rows, compliance = s.rows, 1.0 / s.gain
    for k in range(first + 1, end + 1):
        if fresh:
            rows[TAUT, k] = select(min(rows[TRIAL, k], rows[ELASTIC, k]), splat(1.0), zero())
        taut, (stretch, mobility) = rows[TAUT, k] - 0.5, _undamped(s, k)
        tension = rows[MARGIN, k]
        rows[PIVOT, k] = select(taut, compliance + mobility, 1e100)
        wanted = stretch + compliance * (rows[TRIAL, k] - tension)
        rows[SOLUTION, k] = select(taut, wanted, -1e100 * tension)


@shared
def _judge(first: int, end: int, s: FusedTether) -> None:
    """Note whether the solution bears out the guess, and leave the next guess."""
    rows, wrong = s.rows, zero()
    for k in range(first + 1, end + 1):
        more, coupling, (stretch, mobility) = rows[SOLUTION, k], rows[COUPLING, k], _undamped(s, k)
        stretch += lane_on(more, rows[SOLUTION, k + 1]) * coupling - more * mobility
        stretch += lane_back(rows[SOLUTION, k - 1], more) * lane_back(
            rows[COUPLING, k - 1], coupling
        )
        trial = rows[TRIAL, k] + s.gain * stretch
        taut = select(min(trial, rows[ELASTIC, k]), splat(1.0), zero())
        wrong = max(wrong, abs((taut - rows[TAUT, k]) * trial))
        rows[TAUT, k], rows[GAINED, k] = taut, max(more, -rows[MARGIN, k])
    if max(wrong[0], wrong[1], wrong[2], wrong[3]) > s.slight:
        s.misjudged = True


@shared
def _accelerate(first: int, end: int, system: System, s: FusedTether) -> None:
    half, motion, rows, rough = splat(system.damping_weight), s.motion, s.rows, zero()
    jump = zero()
    for k in range(first + 1, end + 1):
        change = get(s.changes, k, 0)
        if s.gain > 0.0:
            if is_plain(s):
                back = times(plain_mobility(s, k), get(s.directions, k, 0))
                on = times(plain_mobility(s, k), all_ahead(s.directions, k, 0))
            else:
                back, on = get(s.mobility_axes, k, BY_BEHIND), get(s.mobility_axes, k, BY_AHEAD)
            more = rows[GAINED, k]
            change = plus(change, times(lane_on(more, rows[GAINED, k + 1]), on))
            change = minus(change, times(more, back))
            rows[TENSION, k] += more
            jump = max(jump, more * more)
        store(motion, k, A, plus(get(motion, k, A), change))
        store(motion, k, V, plus(get(motion, k, V), times(half, change)))
        if system.position_weight:
            store(motion, k, Q, plus(get(motion, k, Q), times(system.position_weight, change)))
        rough = max(rough, inner(change, change))
    s.jumps[int(first > 0)] = max(s.jumps[int(first > 0)], jump)
    s.roughness[int(first > 0)] = max(s.roughness[int(first > 0)], rough)
    if len(s.inner) and system.nonsmooth:
        _give(first, end, system, s)  # for the second correction
    outputs, tensions = s.outputs[0], s.flat[TENSION]
    if s.before:
        for i in range(max(1, 4 * first), min(s.segments + 1, 4 * end)):
            s.outputs[i - 1, 0] = tensions[PAD + i]
        return
    for i in range(max(1, 4 * first), min(s.segments + 1, 4 * end)):
        outputs[s.segments - i if s.backwards else i - 1] = tensions[PAD + i]


@Compiled
def _scatter(system: System, s: FusedTether) -> int:
    if s.watched:
        return_drift(system, s)
    _give_groups(groups(system, s), system, s)
    rough = max(s.roughness[0], s.roughness[1])
    # A node that jitters by a hundredth of a segment in one step has found a limit that we missed.
    jitter = 4 * system.damping_weight**2 * math.sqrt(max(rough[0], rough[1], rough[2], rough[3]))
    system.error = max(system.error, jitter / (0.01 * s.rest))
    if s.gain > 0.0:
        # As if all of the stiffness had been solved for.
        half = system.damping_weight
        jump = math.sqrt(lane_max(max(s.jumps[0], s.jumps[1]))) * half * (s.ba + half * s.ea)
        allowed = _MOST_JUMP * s.load_tolerance * s.peak[0] * s.gain * s.rest + 1e-300
        system.load_error = max(system.load_error, jump / allowed)
        system.semi_implicit_reach = min(system.semi_implicit_reach, _coupled_step(s))
    return OK


@inline
def _coupled_step(s: FusedTether) -> float:
    """In s. Each tether moves an end as if it were alone there, which holds while the end's mass
    outweighs that of the line that the others set in motion within a step."""
    worst = 1e-300
    for k in range(2):
        if s.ends[k] >= 0:
            axis = read(s.directions, s.segments if k else 1, 0)
            worst = max(worst, s.others[k] * dot(axis, s.mobilities[s.ends[k]] @ axis))
    return 0.6 / (worst * math.sqrt(s.ea * s.density))


@routine
def _zero(table: VecRows) -> None:
    for i in range(len(table)):
        for j in range(len(table[i])):
            table[i, j] = zero()


@Compiled
def _clear(system: System, s: FusedTether) -> int:
    """Masks multiply the spare lanes by zero, which does not rid them of NaN."""
    _zero(s.motion)
    _zero(s.directions)
    _zero(s.water)
    _zero(s.extras)
    _zero(s.changes)
    _zero(s.mobility_axes)
    _zero(s.axial)
    _zero(s.rows)
    for k in range(len(s.motion)):
        s.motion[k, Q + 2] = splat(s.surface - 2 * s.diameter)
    return OK


FUSED_TETHER = Kernels(_gather, _drift, load, _correct, _scatter, _clear)
