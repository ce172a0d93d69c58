"""The water's pressure on the wet part of a closed mesh: buoyancy, righting moment, wave force.

The pressure is linear on each triangle, which is cut where it reaches zero. So in still water the
integrals are exact. In waves, large triangles are divided. Sums are in body axes, about the
centre of mass.
"""

from femrigid._numba.jit import inline, routine
from femrigid._numba.simd import Mat, Vec, cross, dot, eye, norm, outer, put, skew, vec, zero
from femrigid._numba.structs import Compiled, IntRows, Ints, Mats, VecRows, Vecs
from femrigid.components.water.flow import Immersed
from femrigid.components.water.heads import Heads, find_heads, find_unknown, gradient
from femrigid.components.water.pressure_grid import Grid
from femrigid.engine.system import OK, Element, System

# Newton's later iterations follow the tangent, while they move a hull by less than this fraction.
_DRIFT = 1e-4


class HullBatch(Immersed):
    """One body. Nodes: its point and its rotation."""

    vertices: Vecs  # (x, y, z, 1)
    # First come those that were cut into four: each time the middle one, then the three tips.
    triangles: IntRows
    quartered: IntRows  # for each of those fours: the corners of the middle one, then the tips
    normals: Vecs  # outward, and as long as each triangle's area; zero where no water presses
    whole: Vecs  # (1,): the centroid, then the volume
    radius: float  # of the farthest vertex
    sunk: VecRows  # by vertex, for one metre of head there: the force and the torque over ρ g
    density: float
    grid: Grid

    # The rest is from the last integration.
    time: float
    pose: Vecs  # (4,): the body's axes, then its point
    derived: int  # whether the derivatives are; if not, they are older
    load: Vecs  # (2,): the force and the torque, in world axes
    derivatives: Mats  # (4,): of the force, then of the torque; each by a shift, then by a turn
    heads: Heads
    weights: VecRows  # as `sunk`, for the part that is wet; found only for the derivatives


@inline
def _pressed(normal: Vec, mean: Vec) -> tuple[Vec, Vec]:
    """The force and the torque on a triangle, from the mean of head times (x, y, z, 1)."""
    return -mean[3] * normal, cross(normal, mean)


@inline
def _share(hull: HullBatch, vertex: int, normal: Vec, mean: Vec) -> Vec:
    """A vertex's part of that mean, given the same mean of its shape function."""
    if hull.derived:
        force, torque = _pressed(normal, mean)
        hull.weights[vertex, 0] += force
        hull.weights[vertex, 1] += torque
    return hull.heads.values[vertex] * mean


@inline
def _is_cut(hull: HullBatch, corners: Ints, count: int) -> bool:
    wet = 0
    for k in range(count):
        wet += hull.heads.values[corners[k]] > 0.0
    return 0 < wet < count


@inline
def _cut(hull: HullBatch, triangle: int, time: float) -> Vec:
    """What the waterline adds to that mean, where each wet vertex has counted the whole."""
    heads, places, corners = hull.heads.values, hull.vertices, hull.triangles[triangle]
    a, b, c = corners[0], corners[1], corners[2]
    wet_a, wet_b, wet_c = heads[a] > 0, heads[b] > 0, heads[c] > 0
    twelfth = (3 - 2 * (wet_a + wet_b + wet_c)) * (1 / 12)
    for k in range(3):
        find_unknown(hull.heads, corners[k], time)
    # Make `a` the corner that is alone on its side. Its tip is added if wet, and else taken away.
    if wet_b != wet_c:
        a, b, c = (b, c, a) if wet_a == wet_c else (c, a, b)
    apex, normal = places[a], hull.normals[triangle]
    to_b, to_c = heads[a] / (heads[a] - heads[b]), heads[a] / (heads[a] - heads[c])
    near_b, near_c = apex + to_b * (places[b] - apex), apex + to_c * (places[c] - apex)
    area, total = twelfth * to_b * to_c, apex + near_b + near_c
    of_b, of_c = (area * to_b) * (total + near_b), (area * to_c) * (total + near_c)
    of_a = (4.0 * area) * total - of_b - of_c - twelfth * (2.0 * apex + places[b] + places[c])
    mean = _share(hull, a, normal, of_a)
    return mean + _share(hull, b, normal, of_b) + _share(hull, c, normal, of_c)


@inline
def _cut_quartered(hull: HullBatch, i: int, time: float) -> Vec:
    """Likewise. Unless all of it is wet, its pressure is not taken as quadratic."""
    places, row, mean = hull.vertices, hull.quartered[i], zero()
    third = (places[row[0]] + places[row[1]] + places[row[2]]) * (1 / 9)
    for k in range(6):
        sign = (hull.heads.values[row[k]] > 0.0) * (-1.0 if k < 3 else 1.0)
        mean += _share(hull, row[k], hull.normals[4 * i], sign * third)
    for triangle in range(4 * i, 4 * i + 4):
        if _is_cut(hull, hull.triangles[triangle], 3):
            mean += _cut(hull, triangle, time)
    return mean


@inline
def _find_load(hull: HullBatch, axes: Mat, weight: float, time: float) -> None:
    heads, push, twist = hull.heads.values, zero(), zero()
    for j in range(len(hull.vertices)):
        if not heads[j] <= 0.0:
            push, twist = push + heads[j] * hull.sunk[j, 0], twist + heads[j] * hull.sunk[j, 1]
    for j in range(len(hull.vertices) if hull.derived else 0):
        wet = 1.0 * (heads[j] > 0.0)
        hull.weights[j, 0], hull.weights[j, 1] = wet * hull.sunk[j, 0], wet * hull.sunk[j, 1]
    for i in range(len(hull.quartered)):
        if _is_cut(hull, hull.quartered[i], 6):
            force, torque = _pressed(hull.normals[4 * i], _cut_quartered(hull, i, time))
            push, twist = push + force, twist + torque
    for i in range(4 * len(hull.quartered), len(hull.triangles)):
        if _is_cut(hull, hull.triangles[i], 3):
            force, torque = _pressed(hull.normals[i], _cut(hull, i, time))
            push, twist = push + force, twist + torque
    hull.load[0], hull.load[1] = weight * (axes @ push), weight * (axes @ twist)


@inline
def _find_derivatives(
    hull: HullBatch, axes: Mat, origin: Vec, to_sea: Mat, weight: float, time: float
) -> None:
    """The waterline, at no pressure, adds to none."""
    push_by_shift = push_by_turn = twist_by_shift = twist_by_turn = eye(0.0)
    for j in range(len(hull.vertices)):
        force, torque = hull.weights[j, 0], hull.weights[j, 1]
        if dot(force, force) + dot(torque, torque) == 0.0:
            continue
        by_shift = to_sea.T @ gradient(hull.grid, origin + to_sea @ hull.vertices[j], time)
        by_turn = cross(hull.vertices[j], by_shift)
        push_by_shift += outer(force, by_shift)
        push_by_turn += outer(force, by_turn)
        twist_by_shift += outer(torque, by_shift)
        twist_by_turn += outer(torque, by_turn)
    for k in range(4):
        derivative = (push_by_shift, push_by_turn, twist_by_shift, twist_by_turn)[k]
        hull.derivatives[k] = weight * (axes @ derivative @ axes.T)
    for k in range(2):
        hull.derivatives[2 * k + 1] -= skew(hull.load[k])


@routine
def _integrate(system: System, hull: HullBatch, place: Vec, axes: Mat) -> None:
    weight, crest = -hull.density * system.gravity[0][2], hull.grid.sea.crest
    from_world, z = hull.grid.sea.axes[0].T if crest > 0.0 else eye(1.0), place[2] - hull.surface
    to_sea, origin = from_world @ axes, from_world @ put(place, 2, z)
    centroid, volume = put(hull.whole[0], 3, 0.0), hull.whole[0][3]
    for k in range(4 * hull.derived):
        hull.derivatives[k] = eye(0.0)
    hull.load[0] = hull.load[1] = zero()

    if crest == 0.0 and z < -hull.radius:
        push, arm = vec(0.0, 0.0, weight * volume), axes @ centroid
        hull.load[0], hull.load[1], hull.derivatives[3] = (
            push,
            cross(arm, push),
            skew(push) @ skew(arm),
        )
    elif z < hull.radius + crest:
        find_heads(hull.heads, origin, to_sea, system.time)
        _find_load(hull, axes, weight, system.time)
        if hull.derived:
            _find_derivatives(hull, axes, origin, to_sea, weight, system.time)


@Compiled
def _press(system: System, hull: HullBatch) -> int:
    nodes, before = hull.nodes[0], hull.pose
    place, axes = system.q[nodes[0]], system.rotation[nodes[1]]
    shift, turn, moved = place - before[3], zero(), 0.0
    for k in range(3):
        turn += 0.5 * cross(before[k], axes[k])
        moved += norm(axes[k] - before[k])
    moved += norm(shift) / hull.radius
    tangent = system.linearize != 0 and system.stiffness_weight != 0.0
    stale = hull.time != system.time or (tangent and not hull.derived)
    if stale or not moved <= (_DRIFT if system.step > 0.0 else 0.0):
        hull.derived = tangent
        _integrate(system, hull, place, axes)
        before[0], before[1], before[2], before[3] = axes[0], axes[1], axes[2], place
        hull.time, shift, turn = system.time, zero(), zero()
    for k in range(2):
        change = hull.derivatives[2 * k] @ shift + hull.derivatives[2 * k + 1] @ turn
        system.force[nodes[k]] += hull.load[k] + change
    if system.linearize:
        for k in range(4):
            system.matrix.blocks[hull.slots[0, k]] -= system.stiffness_weight * hull.derivatives[k]
    return OK


HULL = Element("pressure on hull", load=_press, batch=HullBatch, cost=lambda hull: 20_000.0)
