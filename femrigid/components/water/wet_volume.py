"""The part of each cell of a hull that is under water, and how it changes as the hull moves.

Over one cell the surface is a plane, so that the depth of a place is P·X, with X = (x, y, z, 1) in
body axes from the cell's origin. The wet part is known by its moments M = ∫ X Xᵀ dV.
"""

from typing import Any, TypeAlias

from femrigid._numba.jit import inline, routine
from femrigid._numba.simd import Vec, cross, dot, norm, put, vec, vec4, zero
from femrigid._numba.structs import Compiled, Floats, Ints, VecRows, Vecs
from femrigid.components.water.flow import Immersed
from femrigid.components.water.pressure_grid import Grid, surface
from femrigid.engine.system import OK, Element, System

# The vectors of a row of `Cells.wet`. SCALES are one over the volume that shares the hull's drag, 1
# in waves, and a length too small to matter. SURFACE is its height and slopes, then its curvatures,
# then where it has those. PLANE is P when MOMENTS were found. BY_PLANE is dM/dP, and BENDS the rate
# of that, which only an exact tangent needs.
ORIGIN, SCALES, SURFACE, PLANE, MOMENTS, BY_PLANE, BENDS, WET = 0, 1, 2, 5, 6, 10, 26, 42
# A cell's state. That of a flooded hold is FLOODED for good, and displaces nothing.
DRY, CUT, SUNK, FLOODED = range(4)

# Newton's later iterations follow the tangent, while they change the wet part by less than this.
_DRIFT = 1e-4
_NUDGE = 1e-6  # of a cell's radius, for a finite difference

Rows: TypeAlias = Any  # four `Vec`s


class Cells(Immersed):
    """One hull. Nodes: its point and its rotation."""

    origins: Vecs  # from that point, in body axes
    radii: Floats
    wholes: VecRows  # (cells, 4): M when it is all under water
    # Of the cells' closed surfaces: X of each corner, then M of the cone to the origin.
    triangles: VecRows
    starts: Ints  # each cell's first triangle, and the end
    grid: Grid
    states: Ints
    time: float  # at which the cells were last cut
    wet: VecRows  # for the element that adds drag and added mass
    offsets: Vecs  # of the cells' probes, which stay at the centres of their wet parts
    scratch: Vecs  # (20,): room for M and dM/dP


@inline
def _depth(plane: Vec, point: Vec) -> float:
    return dot(plane, point) + plane[3]


@inline
def _cone(a: Vec, b: Vec, c: Vec, sign: float) -> Rows:
    """M of the tetrahedron between a triangle and the origin."""
    weight, origin = sign / 120 * dot(a, cross(b, c)), vec4(0.0, 0.0, 0.0, 1.0)
    total = origin + a + b + c
    return (
        weight * (a[0] * a + b[0] * b + c[0] * c + total[0] * total),
        weight * (a[1] * a + b[1] * b + c[1] * c + total[1] * total),
        weight * (a[2] * a + b[2] * b + c[2] * c + total[2] * total),
        5.0 * weight * total,
    )


@inline
def _plus(rows: Rows, others: Rows) -> Rows:
    return rows[0] + others[0], rows[1] + others[1], rows[2] + others[2], rows[3] + others[3]


@inline
def _cube(x: Vec, weight: float) -> tuple[Rows, Rows, Rows]:
    """The distinct parts of X Xᵀ X: X times xx, xy, xz, x; yy, yz, y, zz; and z, 1."""
    one = weight * x
    by_x, by_y, by_z = x[0] * one, x[1] * one, x[2] * one
    return (
        (x[0] * by_x, x[1] * by_x, x[2] * by_x, by_x),
        (x[1] * by_y, x[2] * by_y, by_y, x[2] * by_z),
        (by_z, one, zero(), zero()),
    )


@routine
def _integrate(cells: Cells, cell: int, plane: Vec) -> None:
    """Put M and dM/dP into the scratch. The waterplane is a fan of triangles about a hub."""
    found, per_square = cells.scratch, 1.0 / dot(plane, plane)
    hub = put(-plane[3] * per_square * plane, 3, 1.0)
    moments = of_x = of_y = of_z = zero(), zero(), zero(), zero()
    for i in range(cells.starts[cell], cells.starts[cell + 1]):
        row = cells.triangles[i]
        a, b, c = row[0], row[1], row[2]
        first, second, third = _depth(plane, a) > 0, _depth(plane, b) > 0, _depth(plane, c) > 0
        count = first + second + third
        if count >= 2:
            moments = _plus(moments, (row[3], row[4], row[5], row[6]))
        if count == 0 or count == 3:
            continue
        # Add, or take away, the tip between one corner and the waterline.
        if second != third:
            a, b, c = (b, c, a) if first == third else (c, a, b)
        depth, sign = _depth(plane, a), 3.0 - 2.0 * count
        b = a + depth / (depth - _depth(plane, b)) * (b - a)
        c = a + depth / (depth - _depth(plane, c)) * (c - a)
        moments = _plus(_plus(moments, _cone(a, b, c, sign)), _cone(hub, c, b, sign))
        area, fifth = sign / 2 * per_square * dot(cross(b - hub, c - hub), plane), (hub + b + c) / 5
        # These four points are exact for a cubic.
        for k in range(4):
            x = fifth + 0.4 * (hub, b, c, fifth * (5 / 3))[k]
            cube = _cube(x, area * (25 / 48 if k < 3 else -27 / 48))
            of_x, of_y, of_z = _plus(of_x, cube[0]), _plus(of_y, cube[1]), _plus(of_z, cube[2])
    found[0], found[1], found[2], found[3] = moments
    found[4], found[5], found[6], found[7] = of_x
    found[8], found[9], found[10], found[11] = of_x[1], of_y[0], of_y[1], of_y[2]
    found[12], found[13], found[14], found[15] = of_x[2], of_y[1], of_y[3], of_z[0]
    found[16], found[17], found[18], found[19] = of_x[3], of_y[2], of_z[0], of_z[1]


@routine
def _update(cells: Cells, cell: int, plane: Vec, state: int) -> None:
    wet, whole = cells.wet[cell], cells.wholes[cell]
    if state == CUT:
        _integrate(cells, cell, plane)
        # Rounding would rule the centroid of a sliver.
        state = CUT if cells.scratch[3][3] > 1e-10 * whole[3][3] else DRY
    for k in range(BENDS - MOMENTS):
        wet[MOMENTS + k] = cells.scratch[k] if state == CUT else zero()
    for k in range(WET - BENDS):
        wet[BENDS + k] = zero()
    centre = wet[MOMENTS + 3] / wet[MOMENTS + 3][3] if state == CUT else zero()
    if state == SUNK:
        for k in range(4):
            wet[MOMENTS + k] = whole[k]
    cells.offsets[cell] = put(cells.origins[cell] + centre, 3, 0.0)
    wet[PLANE], cells.states[cell] = plane, state


@routine
def _find_bends(cells: Cells, cell: int, rate: Vec) -> None:
    """Second derivatives commute, so the rate of dM/dP is the derivative of M's rate by P."""
    wet, radius = cells.wet[cell], cells.radii[cell]
    speed = norm(rate) + abs(rate[3]) / radius
    if speed > 1e-12:
        _integrate(cells, cell, wet[PLANE] + _NUDGE / speed * rate)
        for k in range(WET - BENDS):
            wet[BENDS + k] = (cells.scratch[4 + k] - wet[BY_PLANE + k]) * (speed / _NUDGE)


@Compiled
def _cut(system: System, cells: Cells) -> int:
    point, turn = cells.nodes[0, 0], cells.nodes[0, 1]
    axes, stepping = system.rotation[turn], system.step > 0.0
    drift = _DRIFT if stepping and cells.time == system.time else -1.0
    cells.time = system.time
    for i in range(len(cells.states)):
        wet, radius, before = cells.wet[i], cells.radii[i], cells.states[i]
        if before == FLOODED:
            continue
        arm = axes @ cells.origins[i]
        place, crest, level, bend = system.q[point] + arm, cells.grid.sea.crest, zero(), zero()
        if crest > 0.0 and abs(place[2] - cells.surface) < 2 * radius + crest:
            level, bend = surface(cells.grid, place, system.time)
        level += vec(cells.surface, 0.0, 0.0)
        wet[SURFACE], wet[SURFACE + 1], wet[SURFACE + 2] = level, bend, place
        down = vec(level[1], level[2], -1.0)
        plane, reach = put(axes.T @ down, 3, level[0] - place[2]), radius * norm(down)
        if abs(plane[3]) > reach:
            state = SUNK if plane[3] > 0.0 else DRY
            if before != state:
                _update(cells, i, plane, state)
            wet[PLANE] = plane
            continue
        change, fraction = plane - wet[PLANE], wet[MOMENTS + 3][3] / cells.wholes[i, 3][3]
        if before != CUT or not norm(change) + abs(change[3]) / radius <= drift * fraction:
            _update(cells, i, plane, CUT)
        if system.linearize and not stepping and cells.states[i] == CUT:
            sinking = dot(down, system.v[point] + cross(system.v[turn], arm))
            _find_bends(cells, i, put(axes.T @ cross(down, system.v[turn]), 3, sinking))
    return OK


def _cost(cells: Cells) -> float:
    return 20.0 * len(cells.states) + 3.0 * len(cells.triangles)


CELLS = Element("wet volume", load=_cut, batch=Cells, cost=_cost)
# For a hull that needs its wet volume only for its energy.
MEASURED_CELLS = Element("wet volume", measure=_cut, batch=Cells)
