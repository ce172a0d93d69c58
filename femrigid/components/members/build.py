"""From a member to its strips, its probes and its results."""

import math
from typing import Any

import numpy as np

from femrigid._numba.structs import aligned
from femrigid.components.context import BuildContext
from femrigid.components.members import kernels
from femrigid.components.members.strips import GAUSS
from femrigid.components.water.ambient import Ambient
from femrigid.components.water.build import allocate, new_probes
from femrigid.components.water.flow import PROBES
from femrigid.components.water.surfaces import lanes
from femrigid.engine.builder import Instances, Site
from femrigid.results.fields import FieldInfo
from femrigid.results.geometry import Surface, joined

_STRIP = 0.3, 2.0  # the longest one, in rad of the highest wave and of the shortest
_FEWEST_STRIPS, _MOST_STRIPS = 4, 2000
_FINEST_SHEAR = 48  # strips, however close the rows of the current's table
_LEAST_TILT = 1e-4
_ONSET = 1e-4
_SIDES = 24  # of a member in pictures


def immerse(context: BuildContext, member: Any, site: Site, water: Ambient) -> Instances:
    """Add the batches of a member that starts at this site."""
    builder, chord = context.builder, member.end - member.start
    length, radius = float(np.linalg.norm(chord)), member.diameter / 2
    count = _strip_count(member, length, water)
    strips = (np.arange(count)[:, None] + [0.5 - GAUSS, 0.5 + GAUSS]).ravel() / count
    ends = _ends(member, water.density)
    places = np.append(strips, [0, 1] if ends.any() else [])

    probes = new_probes(water, builder.reference[0, 2])
    shared = allocate(probes, lanes(site.offset + np.outer(places, chord)))
    # Where a strip may be cut, both of its probes must know the surface.
    reach = length / count + radius + water.sea.crest / 2
    builder.add(PROBES, [site[:2]] * len(places), [reach, 0.0], batch=probes)

    displaced = water.density * math.pi * radius**2 * (not member.drag_only)
    batch = kernels.MemberBatch(
        strips=count,
        length=length / count,
        radius=radius,
        least_tilt=_LEAST_TILT,
        bed=probes.surface - water.depth,
        displaced=displaced,
        drag=water.density * radius * member.normal_drag,
        added=displaced * member.normal_added_mass,
        slam=water.density * radius * member.slam,
        onset=_ONSET,
        ends=ends,
        crest=water.sea.crest,
        moments=aligned(4, 4),
        **shared,
    )
    given = lanes(np.array([site.offset, chord / length, site.offset - member.start]))
    batch.start, batch.axis, batch.origin = given[:, None]
    batch.middle, batch.place, batch.way, batch.normal = aligned(4, 1, 4)
    if ends.any():
        batch.set(end_load=kernels.END_LOAD.address, end_measure=kernels.END_MEASURE.address)
    if member.slam:
        batch.slam_load = kernels.SLAM_LOAD.address
    element = kernels.SLAMMED_MEMBER if member.slam else kernels.MEMBER
    return builder.add(element, site[:2], batch=batch, monitored=())


def _ends(member: Any, density: float) -> np.ndarray:
    """A row for each end: its drag in kg/m, and its added mass in kg."""
    area = math.pi / 4 * member.diameter**2
    volume = area * member.diameter / 3 * (not member.drag_only)
    return density * np.column_stack([member.end_drag * area / 2, member.end_added_mass * volume])


def _strip_count(member: Any, length: float, water: Ambient) -> int:
    # A slam takes one speed for each strip.
    counts = [_FEWEST_STRIPS * (2 if member.slam else 1), length / water.sea.length(*_STRIP)]
    if len(heights := water.current.heights) > 1:
        counts.append(min(_FINEST_SHEAR, 32 * length / np.diff(heights).min()))
    return min(_MOST_STRIPS, math.ceil(max(counts)))


def cylinder(member: Any) -> Surface:
    """A member's surface, in its body's frame."""
    chord = member.end - member.start
    across = np.linalg.svd(chord[None])[2][1]
    plane = np.array([across, np.cross(chord, across) / np.linalg.norm(chord)])
    angles = 2 * np.pi * np.arange(_SIDES) / _SIDES
    rim = member.diameter / 2 * np.column_stack([np.cos(angles), np.sin(angles)]) @ plane
    a = np.arange(_SIDES)
    b, centre = (a + 1) % _SIDES, np.full(_SIDES, 2 * _SIDES)
    c, d = a + _SIDES, b + _SIDES
    triangles = np.hstack([(a, b, d), (a, d, c), (centre, b, a), (centre + 1, c, d)]).T
    vertices = np.vstack([member.start + rim, member.end + rim, member.start, member.end])
    return Surface(vertices, triangles)


def draw_on_body(context: BuildContext, members: list[Any]) -> None:
    """Add the surface of one body's members to its record, where pictures look for it."""
    vertices, triangles = joined([cylinder(member) for member in members])
    shape = {"member_vertices": vertices, "member_triangles": triangles}
    info = dict.fromkeys(shape, FieldInfo(internal=True))
    context.add_fields(members[0].body, lambda frames: {}, info, **shape)
