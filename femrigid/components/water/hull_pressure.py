"""The water's pressure on the wet part of a closed mesh: buoyancy, righting moment, wave force.

The pressure is linear on each triangle, which is cut where it reaches zero. So in still water the
integrals are exact. In waves, large triangles are divided. Sums are in body axes, about the
centre of mass.
"""

import math

from femrigid._numba.jit import inline, routine
from femrigid._numba.simd import Mat, Vec, cross, eye, norm, outer, put, skew, vec, vec4, zero
from femrigid._numba.structs import Compiled, IntRows, Mats, VecRows, Vecs
from femrigid.components.water.flow import Immersed
from femrigid.components.water.pressure_grid import Grid, head
from femrigid.engine.system import OK, Element, System

# Newton's later iterations follow the tangent, while they move a hull by less than this fraction.
_DRIFT = 1e-4


class HullBatch(Immersed):
    """One body. Nodes: its point and its rotation."""

    vertices: Vecs
    triangles: IntRows
    quartered: IntRows  # a triangle that was cut into four: the middle one, then its own corners
    normals: Vecs  # outward, and as long as each triangle's area; zero where no water presses
    whole: Vecs  # (1,): the centroid, then the volume
    radius: float  # of the farthest vertex
    clearance: float  # m over the surface, beyond which a vertex is surely dry
    sunk: VecRows  # the `weights` of a hull that is all under water
    density: float
    grid: Grid

    # The rest is from the last integration.
    time: float
    pose: Vecs  # (4,): the body's axes, then its point
    derived: int  # whether the derivatives are; if not, they are older
    load: Vecs  # (2,): the force and the torque, in world axes
    derivatives: Mats  # (4,): of the force, then of the torque; each by a shift, then by a turn
    heads: Vecs  # by vertex, from `pressure_grid.head`
    weights: VecRows  # by vertex, for one metre of head there: the force and the torque over ρ g


@inline
def _weigh(hull: HullBatch, vertex: int, normal: Vec, fraction: float, moment: Vec) -> None:
    """`fraction` and `moment` are the means of the vertex's shape function, and of it times
    place."""
    weights = hull.weights[vertex]
    weights[0] -= fraction * normal
    weights[1] -= cross(moment, normal)


@routine
def _add_tip(hull: HullBatch, triangle: int, apex: int, sign: float) -> None:
    """Add, or take away, the part of a triangle between one corner and the waterline."""
    corners, normal = hull.triangles[triangle], hull.normals[triangle]
    a, b, c = corners[apex], corners[(apex + 1) % 3], corners[(apex + 2) % 3]
    height, tip = hull.heads[a][0], hull.vertices[a]
    to_b, to_c = height / (height - hull.heads[b][0]), height / (height - hull.heads[c][0])
    near_b, near_c = tip + to_b * (hull.vertices[b] - tip), tip + to_c * (hull.vertices[c] - tip)
    area, total = sign * to_b * to_c, tip + near_b + near_c
    of_b, of_c = (area * to_b / 12) * (total + near_b), (area * to_c / 12) * (total + near_c)
    _weigh(hull, a, normal, area * (1 - (to_b + to_c) / 3), (area / 3) * total - of_b - of_c)
    _weigh(hull, b, normal, area * to_b / 3, of_b)
    _weigh(hull, c, normal, area * to_c / 3, of_c)


@routine
def _exact_head(hull: HullBatch, vertex: Vec, time: float) -> Vec:
    return head(hull.grid, vertex, time, math.inf)


@inline
def _cut_triangles(hull: HullBatch, origin: Vec, to_sea: Mat, time: float) -> None:
    """Correct the weights, in which each wet vertex counts all of its triangles as wet."""
    heads = hull.heads
    for i in range(len(hull.triangles)):
        corners = hull.triangles[i]
        a, b, c = corners[0], corners[1], corners[2]
        first, second, third = heads[a][0] > 0, heads[b][0] > 0, heads[c][0] > 0
        count = first + second + third
        if count == 0 or count == 3:
            continue
        for k in range(3):
            if heads[corners[k]][3] == 0.0:
                found = _exact_head(hull, origin + to_sea @ hull.vertices[corners[k]], time)
                heads[corners[k]] = put(found, 0, min(0.0, found[0]))
        # The apex is alone on its side. A dry one starts from the whole, and a wet one from none.
        apex, sign = 0 if second == third else 1 if first == third else 2, 3.0 - 2.0 * count
        total = hull.vertices[a] + hull.vertices[b] + hull.vertices[c]
        moment = (total + hull.vertices[corners[apex]]) * (-sign / 12)
        _weigh(hull, corners[apex], hull.normals[i], -sign / 3, moment)
        _add_tip(hull, i, apex, sign)


@inline
def _add_curvature(hull: HullBatch) -> None:
    """Over a quartered triangle that is all wet, take the pressure as quadratic."""
    heads, vertices = hull.heads, hull.vertices
    for i in range(len(hull.quartered)):
        row, lowest = hull.quartered[i], math.inf
        middles = hull.triangles[row[0]]
        for k in range(3):
            lowest = min(lowest, min(heads[row[1 + k]][0], heads[middles[k]][0]))
        if lowest > 0.0:
            # The whole integral then goes to the middles of the edges.
            normal = hull.normals[row[0]]
            moment = (vertices[middles[0]] + vertices[middles[1]] + vertices[middles[2]]) * (1 / 9)
            for k in range(3):
                _weigh(hull, middles[k], normal, 1 / 3, moment)
                _weigh(hull, row[1 + k], normal, -1 / 3, -moment)


@inline
def _find_load(hull: HullBatch, axes: Mat, weight: float) -> None:
    push = twist = zero()
    for j in range(len(hull.vertices)):
        push += hull.heads[j][0] * hull.weights[j, 0]
        twist += hull.heads[j][0] * hull.weights[j, 1]
    hull.load[0], hull.load[1] = weight * (axes @ push), weight * (axes @ twist)


@inline
def _find_derivatives(hull: HullBatch, axes: Mat, to_sea: Mat, weight: float) -> None:
    """The waterline, at no pressure, adds to none."""
    push_by_shift = push_by_turn = twist_by_shift = twist_by_turn = eye(0.0)
    for j in range(len(hull.vertices)):
        pressure, force, torque = hull.heads[j], hull.weights[j, 0], hull.weights[j, 1]
        if pressure[3] == 0.0:
            continue
        by_shift = to_sea.T @ vec(pressure[1], pressure[2], pressure[3])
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
        for j in range(len(hull.vertices)):
            vertex = origin + to_sea @ hull.vertices[j]
            if crest > 0.0:
                hull.heads[j] = head(hull.grid, vertex, system.time, hull.clearance)
            else:
                hull.heads[j] = vec4(-vertex[2], 0.0, 0.0, -1.0)
            wet = 1.0 * (hull.heads[j][0] > 0.0)
            hull.weights[j, 0], hull.weights[j, 1] = wet * hull.sunk[j, 0], wet * hull.sunk[j, 1]
        _cut_triangles(hull, origin, to_sea, system.time)
        _add_curvature(hull)
        _find_load(hull, axes, weight)
        if hull.derived:
            _find_derivatives(hull, axes, to_sea, weight)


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
