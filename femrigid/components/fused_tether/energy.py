"""Energy projection for a fused tether with next to no damping.

Each step in which a segment slackens or comes taut makes or loses a little energy, and nothing
would take that away. So it is counted, and after each macro step the segments' rates of stretch
are scaled to give it back. That keeps momentum and angular momentum.
"""

from femrigid._numba.jit import inline, routine
from femrigid._numba.lanes import inner, lane_sum, minus, plus, times
from femrigid._numba.simd import lane_back, lane_on, zero
from femrigid._numba.threads import shared
from femrigid.components.fused_tether.data import (
    ENERGY_DRIFT,
    INNER,
    TENSION,
    A,
    FusedTether,
    V,
    all_ahead,
    all_behind,
    get,
    groups,
    last_group,
    mask,
    store,
)
from femrigid.components.fused_tether.forces import load_segments
from femrigid.engine.system import System

_MOST_SCALING = 0.02


@shared
def _reset(first: int, end: int, system: System, s: FusedTether) -> None:
    load_segments(first, end, system, s)
    for k in range(first + 1, end + 1):
        s.rows[ENERGY_DRIFT, k] = zero()


@routine
def _accelerations(s: FusedTether) -> float:
    """The sum of their squares, over the inner nodes."""
    squares = zero()
    for k in range(1, last_group(s) + 1):
        squares += mask(s, k, INNER) * inner(get(s.motion, k, A), get(s.motion, k, A))
    return lane_sum(squares)


@inline
def start_watch(system: System, s: FusedTether) -> None:
    _reset(groups(system, s), system, s)
    s.first_accelerations = _accelerations(s)


@routine
def return_drift(system: System, s: FusedTether) -> None:
    """Add this macro step's drift to the system's excess, and take out as much of that as it
    can."""
    crossings = stored = squares = zero()
    for k in range(1, last_group(s) + 1):
        velocity, tension, own = get(s.motion, k, V), s.rows[TENSION, k], mask(s, k, INNER)
        crossings += s.rows[ENERGY_DRIFT, k]
        stored += tension * tension + (1e-9 * s.ea) ** 2  # less is rounding
        stored += (s.ea * s.density) * own * inner(velocity, velocity)
        slip = minus(velocity, all_behind(s.motion, k, V))
        rate = own * lane_back(mask(s, k - 1, INNER), own) * inner(get(s.directions, k, 0), slip)
        s.rows[ENERGY_DRIFT, k], squares = rate, squares + rate * rate
    compliance, mass = s.rest / (2 * s.ea), s.density * s.rest
    system.reference_energy += compliance * lane_sum(stored)
    system.energy_drift += compliance * lane_sum(crossings)
    system.energy_excess += compliance * lane_sum(crossings)
    # Central differences keep the energy less h² m a² / 8.
    half = system.damping_weight
    system.energy_excess += half * half / 2 * mass * (_accelerations(s) - s.first_accelerations)

    scaling = system.energy_excess / (mass * lane_sum(squares) + 1e-300)
    scaling, gained = max(-_MOST_SCALING, min(_MOST_SCALING, scaling)), zero()
    for k in range(1, last_group(s) + 1):
        on = times(
            scaling * lane_on(s.rows[ENERGY_DRIFT, k], s.rows[ENERGY_DRIFT, k + 1]),
            all_ahead(s.directions, k, 0),
        )
        change = minus(on, times(scaling * s.rows[ENERGY_DRIFT, k], get(s.directions, k, 0)))
        velocity = get(s.motion, k, V)
        gained += inner(change, velocity) + 0.5 * inner(change, change)
        store(s.motion, k, V, plus(velocity, change))
    system.energy_excess += mass * lane_sum(gained)
