"""What couples all the amplitudes q of one body, to its frame's spin and to its ties.

Each *response* of `fem.basis.Basis` is three numbers y = B q + q G q / 2. The first two change the
inertia J, on its diagonal by 2 y and off it by y. With the vibration's angular momentum h = q H v,
they add Ω·J Ω / 2 + Ω·h to the kinetic energy, for a spin Ω in the frame's axes. Each further one
is a tie's side of its constraint, so its multiplier times G is the geometric stiffness.
"""

from femrigid._numba.jit import inline, routine
from femrigid._numba.simd import Mat, Vec, cross, differ, dot, eye, mat, skew, vec, zero
from femrigid._numba.structs import Compiled, Mats, Vecs
from femrigid.engine.system import ACCELERATION, OK, VELOCITY, Batch, Element, System
from femrigid.generated import interface_shift, interface_turn, vibration_mode

# The tables hold H, then the responses. Their *contractions* with q come first in `work`.
_H, _DIAGONAL, _PRODUCTS, TIES = range(4)
SPARE_ROWS = 3


class Coupling(Batch):
    """Nodes: the frame's rotation, `size` nodes of amplitudes, and the multiplier of each tie."""

    size: int
    linear: Mats  # by table and node: the three columns of B
    # By table, pair of nodes a ≤ b, and amplitude of b: the derivative of those of a. The other
    # pairs follow, since G is symmetric and H is skew.
    quadratic: Mats
    masses: Mats  # by pair of nodes: what the ties take from the modal mass
    work: Mats  # by table and node: dy/dq, or dh/dv. Then `SPARE_ROWS` more, for rates
    known: Vecs  # the amplitudes that `work` is for
    weights: Vecs  # by table


@inline
def _table_length(batch: Coupling) -> int:
    return 3 * batch.size * (batch.size + 1) // 2


@routine
def _contract(batch: Coupling, table: int, values: Vecs, row: int) -> None:
    """Set a row of `work` to a table times the amplitudes' q, v or a."""
    size, first, quadratic, work = batch.size, batch.nodes[0, 1], batch.quadratic, batch.work
    at, sign = table * _table_length(batch), -1.0 if table == _H else 1.0
    for a in range(size):
        work[row * size + a] = eye(0.0)
    for a in range(size):
        total, own = work[row * size + a], sign * values[first + a]
        for b in range(a, size):
            x, y, z, value = quadratic[at], quadratic[at + 1], quadratic[at + 2], values[first + b]
            total += x * value[0] + y * value[1] + z * value[2]
            work[row * size + b] += mat(x @ own, y @ own, z @ own)
            at += 3
        work[row * size + a] = total  # which has the pair (a, a) once


@routine
def _times(batch: Coupling, table: Mats, row: int, values: Vecs) -> Vec:
    total, first = zero(), batch.nodes[0, 1]
    for a in range(batch.size):
        total += table[row * batch.size + a] @ values[first + a]
    return total


@routine
def _response(system: System, batch: Coupling, table: int) -> Vec:
    q = system.q
    return 0.5 * (_times(batch, batch.linear, table, q) + _times(batch, batch.work, table, q))


@routine
def _update(system: System, batch: Coupling) -> None:
    size, changed = batch.size, False
    for a in range(size):
        q = system.q[batch.nodes[0, 1 + a]]
        changed |= differ(q, batch.known[a])
        batch.known[a] = q
    for table in range(len(batch.weights) if changed else 0):
        _contract(batch, table, system.q, table)
        for a in range(table * size, (table + 1) * size):
            batch.work[a] += batch.linear[a]


@inline
def _tensor(halves: Vec, products: Vec) -> Mat:
    x, y, z = 2.0 * halves[0], 2.0 * halves[1], 2.0 * halves[2]
    yz, xz, xy = products[0], products[1], products[2]
    return mat(vec(x, xy, xz), vec(xy, y, yz), vec(xz, yz, z))


@inline
def _swung(batch: Coupling, row: int, a: int, spin: Vec) -> Mat:
    """The derivative of J `spin` by a node's amplitudes, from this row of `work` and the next."""
    halves, products = batch.work[row * batch.size + a], batch.work[(row + 1) * batch.size + a]
    return _tensor(spin, zero()) @ halves + _tensor(zero(), spin) @ products


@routine
def _add_spin(system: System, batch: Coupling) -> None:
    size, nodes, work, spare = batch.size, batch.nodes[0], batch.work, len(batch.weights)
    axes = system.rotation[nodes[0]]
    spin, gain = axes.T @ system.v[nodes[0]], axes.T @ system.a[nodes[0]]
    inertia = _tensor(_response(system, batch, _DIAGONAL), _response(system, batch, _PRODUCTS))
    rate = _tensor(
        _times(batch, work, _DIAGONAL, system.v), _times(batch, work, _PRODUCTS, system.v)
    )
    momentum = inertia @ spin + _times(batch, work, _H, system.v)
    torque = -(inertia @ gain + rate @ spin + _times(batch, work, _H, system.a))
    torque -= cross(spin, momentum)
    system.force[nodes[0]] += axes @ torque
    _contract(batch, _H, system.v, spare)
    for a in range(size):
        centrifugal = 0.5 * _swung(batch, _DIAGONAL, a, spin) - 2.0 * work[spare * size + a]
        system.force[nodes[1 + a]] += centrifugal.T @ spin - work[a].T @ gain
    if not system.linearize:
        return

    blocks, slots, width = system.matrix.blocks, batch.slots[0], len(nodes)
    stiffness, damping, mass = system.stiffness_weight, system.damping_weight, system.mass_weight
    # How the frame's acceleration and spin, in its own axes, follow the weighted change.
    by_gain, by_spin = eye(mass) + stiffness * skew(gain), eye(damping) + stiffness * skew(spin)
    gyroscopic = rate + skew(spin) @ inertia - skew(momentum)
    own = inertia @ by_gain + gyroscopic @ by_spin + stiffness * skew(torque)
    blocks[slots[0]] += axes @ own @ axes.T
    for k in range(2 if stiffness else 0):
        _contract(batch, _DIAGONAL + k, system.v, spare + 1 + k)
    for a in range(size):
        swung, coriolis = _swung(batch, _DIAGONAL, a, spin), work[spare * size + a]
        column = work[a].T @ by_gain + (2.0 * coriolis - swung).T @ by_spin
        blocks[slots[(1 + a) * width]] += column @ axes.T
        row = mass * work[a] + damping * (swung + skew(spin) @ work[a])
        if stiffness:
            turning = _swung(batch, _DIAGONAL, a, gain) + _swung(batch, spare + 1, a, spin)
            row += stiffness * (turning + skew(spin) @ (swung - coriolis))
        blocks[slots[1 + a]] += axes @ row
    if stiffness:
        _contract(batch, _H, system.a, spare)
        for a in range(size):
            blocks[slots[1 + a]] -= stiffness * (axes @ work[spare * size + a])
    batch.weights[_H] = stiffness * gain + (2.0 * damping) * spin
    batch.weights[_DIAGONAL] = -stiffness * (spin * spin)
    batch.weights[_PRODUCTS] = (-0.5 * stiffness) * (_tensor(zero(), spin) @ spin)


@routine
def _add_tie(system: System, batch: Coupling, table: int) -> None:
    size, nodes, work, spare = batch.size, batch.nodes[0], batch.work, len(batch.weights)
    place = 1 + size + table - TIES
    load = system.a[nodes[place]]
    for a in range(size):
        system.force[nodes[1 + a]] += work[table * size + a].T @ load
    if system.level == ACCELERATION:
        _contract(batch, table, system.v, spare)
        value = _times(batch, work, table, system.a) + _times(batch, work, spare, system.v)
    elif system.level == VELOCITY:
        value = _times(batch, work, table, system.v)
    else:
        value = _response(system, batch, table)
    system.force[nodes[place]] += system.constraint_scale * value
    if system.linearize:
        blocks, slots, width = system.matrix.blocks, batch.slots[0], len(nodes)
        batch.weights[table] = -system.stiffness_weight * load
        for a in range(size):
            gradient = system.mass_weight * work[table * size + a]
            blocks[slots[place * width + 1 + a]] -= gradient
            blocks[slots[(1 + a) * width + place]] -= gradient.T


@inline
def _weighted(batch: Coupling, entry: int, first: int, end: int) -> Vec:
    """The column of a block for one entry of the tables: the sum of some, by their weights."""
    x = y = z = zero()
    for table in range(first, end):
        values, weight = batch.quadratic[table * _table_length(batch) + entry], batch.weights[table]
        x, y, z = x + values[0] * weight, y + values[1] * weight, z + values[2] * weight
    sums = mat(x, y, z).T
    return sums[0] + sums[1] + sums[2]


@inline
def _block(batch: Coupling, entry: int, first: int, end: int) -> Mat:
    x, y = _weighted(batch, entry, first, end), _weighted(batch, entry + 1, first, end)
    return mat(x, y, _weighted(batch, entry + 2, first, end))


@routine
def _add_modal_blocks(system: System, batch: Coupling) -> None:
    size, slots, width, entry = batch.size, batch.slots[0], len(batch.nodes[0]), 0
    moves = system.stiffness_weight != 0.0 or system.damping_weight != 0.0
    for a in range(size):
        for b in range(a, size):
            even, odd = system.mass_weight * batch.masses[a * size + b], eye(0.0)
            if moves:
                even += _block(batch, entry, _DIAGONAL, len(batch.weights))
                odd = _block(batch, entry, _H, _DIAGONAL)
            system.matrix.blocks[slots[(1 + a) * width + 1 + b]] += even + odd
            if b > a:
                system.matrix.blocks[slots[(1 + b) * width + 1 + a]] += (even - odd).T
            entry += 3


@Compiled
def _load(system: System, batch: Coupling) -> int:
    size, nodes = batch.size, batch.nodes[0]
    _update(system, batch)
    _add_spin(system, batch)
    for table in range(TIES, len(batch.weights)):
        _add_tie(system, batch, table)
    for a in range(size):
        system.force[nodes[1 + a]] -= _times(batch, batch.masses, a, system.a)
    if system.linearize:
        _add_modal_blocks(system, batch)
    return OK


@Compiled
def _measure(system: System, batch: Coupling) -> int:
    nodes = batch.nodes[0]
    spin = system.rotation[nodes[0]].T @ system.v[nodes[0]]
    inertia = _tensor(_response(system, batch, _DIAGONAL), _response(system, batch, _PRODUCTS))
    system.kinetic += dot(spin, 0.5 * (inertia @ spin) + _times(batch, batch.work, _H, system.v))
    for a in range(batch.size):
        momentum = _times(batch, batch.masses, a, system.v)
        system.kinetic += 0.5 * dot(system.v[nodes[1 + a]], momentum)
    return OK


COUPLING = Element(
    "coupling of modes",
    load=_load,
    measure=_measure,
    batch=Coupling,
    implicit_only=lambda batch: "vibration",
    cost=lambda batch: 2.0 * len(batch.quadratic),
)
# Nodes: one of amplitudes. Parameters: which of its three, as a unit vector; the modal mass, the
# angular frequency and the damping ratio.
MODE = Element.generated(vibration_mode)
# Nodes: the frame's point and rotation, the interface's point, a multiplier. Parameters: the
# interface's place from that point in the frame's axes, and the mass of its relative motion.
SHIFT = Element.generated(interface_shift)
# Nodes: the frame's rotation, the interface's, a multiplier. Parameters: the inertia of the same.
TURN = Element.generated(interface_turn)
