"""The load of water on a member, and the step that resolves a slam."""

import math
from collections.abc import Callable
from typing import Any

from femrigid._numba.jit import inline, routine
from femrigid._numba.simd import Vec, cross, dot, norm, vec
from femrigid._numba.structs import Compiled, FloatRows, Vecs, call
from femrigid.components.members.strips import Strips, find_moments, take, tilt
from femrigid.components.water.flow import NOW
from femrigid.engine.rigid import rigid_motion
from femrigid.engine.system import OK, Element, System
from femrigid.generated import member_end, member_slam, member_station

# A step may close this fraction of the gap before a slam, and add this fraction to the wet height.
_APPROACH, _WETTING = 0.7, 0.3


class MemberBatch(Strips):
    """Outputs: the size of the force; the force; the torque about `origin`. World axes."""

    origin: Vecs  # (1,): from the point, in body axes
    ends: FloatRows  # for each: its drag and its added mass
    crest: float  # as in `Sea`
    # The addresses of laws, or 0: most members lack these loads, and need not compile them.
    end_load: int
    end_measure: int
    slam_load: int


END_LOAD, END_MEASURE, SLAM_LOAD = (
    Compiled(law, System, MemberBatch)
    for law in (member_end.load, member_end.measure, member_slam.load)
)
_station_load, _station_measure = routine(member_station.load), routine(member_station.measure)


@inline
def _take_strip(system: System, member: MemberBatch, strip: int) -> None:
    take(system, member, (strip + 0.5) * member.length, 2 * strip, 2 * strip + 1)


@inline
def _over_strips(
    system: System, member: MemberBatch, station: Callable[[Any, Any], int], slam: int
) -> None:
    for strip in range(member.strips):
        _take_strip(system, member, strip)
        if find_moments(member):
            for k in range(2):
                member.probe, member.side = 2 * strip + k, 2.0 * k - 1.0
                station(system, member)
        if slam and abs(member.depth) - 0.5 * abs(member.drop) < 1.01 * member.radius:
            call(slam, system, member)


@inline
def _over_ends(system: System, member: MemberBatch, law: int) -> None:
    for k in range(2 if law else 0):
        probe = 2 * member.strips + k
        take(system, member, k * member.strips * member.length, probe, probe)
        member.end_drag, member.end_added = member.ends[k, 0], member.ends[k, 1]
        call(law, system, member)


@Compiled
def _load(system: System, member: MemberBatch) -> int:
    point, turn = member.nodes[0, 0], member.nodes[0, 1]
    others = system.force[point], system.force[turn]
    system.force[point] = system.force[turn] = vec(0.0, 0.0, 0.0)
    _over_strips(system, member, _station_load, member.slam_load)
    _over_ends(system, member, member.end_load)
    force, outputs = system.force[point], member.outputs[0]
    torque = system.force[turn] - cross(system.rotation[turn] @ member.origin[0], force)
    outputs[0] = norm(force)
    for k in range(3):
        outputs[1 + k], outputs[4 + k] = force[k], torque[k]
    system.force[point] += others[0]
    system.force[turn] += others[1]
    return OK


@Compiled
def _measure(system: System, member: MemberBatch) -> int:
    _over_strips(system, member, _station_measure, 0)
    _over_ends(system, member, member.end_measure)
    return OK


@inline
def _time_to_sink(system: System, member: MemberBatch, arm: Vec, travel: float) -> float:
    """s in which the end of an arm, going on as now, gets this much deeper under the surface."""
    point, turn, water = member.nodes[0, 0], member.nodes[0, 1], member.samples[member.probe]
    velocity = rigid_motion(system.v[point], system.v[turn], arm)
    inward = cross(system.v[turn], cross(system.v[turn], arm))
    acceleration = rigid_motion(system.a[point] + inward, system.a[turn], arm)
    speed = max(0.0, dot(member.normal[0], water[NOW] - velocity))
    gain = max(0.0, dot(member.normal[0], water[NOW + 1] - acceleration))
    return 2.0 * travel / (speed + math.sqrt(speed * speed + 2.0 * gain * travel) + 1e-300)


@Compiled
def _resolve_slam(system: System, member: MemberBatch) -> int:
    """Close in on the instant at which each strip meets the water, and follow its slam."""
    for strip in range(member.strips):
        _take_strip(system, member, strip)
        height, spread = 2.0 * member.radius * tilt(member, vec(0.0, 0.0, 1.0)), abs(member.drop)
        # The depths of the underside, at its two ends.
        first = member.depth + 0.5 * (height + spread)
        last = first - spread
        if last > height:
            continue
        travel = 2.0 * member.onset * height + 0.25 * spread
        if first < 0.0:
            # So high up, the probes have not looked at the waves.
            unknown = member.place[0][2] - member.surface > 1.5 * member.crest + member.radius
            travel += _APPROACH * max(0.0, -first - member.crest * unknown)
        elif last > 0.0:
            # The force also jumps where the section goes under, by a twentieth as much.
            travel += min(_WETTING * (last + height / 19), _APPROACH * (1.02 * height - last))
        for k in range(2):
            end = member.middle[0] + (k - 0.5) * member.length * member.axis[0]
            arm = system.rotation[member.nodes[0, 1]] @ end
            system.reach = min(system.reach, _time_to_sink(system, member, arm, travel))
    return OK


def _element(bound: Compiled | None) -> Element:
    return Element(
        "water on member",
        load=_load,
        measure=_measure,
        bound=bound,
        outputs=7,
        batch=MemberBatch,
        cost=lambda member: 250.0 * member.strips,
    )


MEMBER, SLAMMED_MEMBER = _element(None), _element(_resolve_slam)
