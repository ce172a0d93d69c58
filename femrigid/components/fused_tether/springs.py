"""Table and viscoelastic segments in a fused tether. At each step, each is a linear spring."""

from femrigid._numba.jit import inline
from femrigid._numba.simd import norm, vec
from femrigid._numba.structs import Compiled
from femrigid.components.fused_tether.data import (
    PAD,
    REST,
    STIFFNESS,
    TENSION,
    FusedTether,
    Q,
    read,
)
from femrigid.components.lines.nonlinear import find_piece
from femrigid.engine.system import OK, System
from femrigid.generated.fused_viscoelastic import spring, state_rate


@inline
def _set_spring(s: FusedTether, i: int, stiffness: float, origin: float, output: float) -> None:
    """Of segment i: over its cable's EA, the strain at no tension, and its second output."""
    s.flat[STIFFNESS, PAD + i + 1] = stiffness * s.source.parameters[s.row, 2]
    s.flat[REST, PAD + i + 1], s.outputs[i, 1] = s.rest * (1.0 + origin), output


@Compiled
def read_table(system: System, s: FusedTether) -> int:
    for i in range(s.segments):
        strain = norm(read(s.motion, i + 1, Q) - read(s.motion, i, Q)) / s.rest - 1.0
        piece = s.source.pieces[find_piece(s.source, s.row + i, strain)]
        _set_spring(s, i, piece[0], piece[1], strain)
    return OK


@Compiled
def read_creep(system: System, s: FusedTether) -> int:
    law, steepest = s.source.parameters[s.row], 0.0
    for i in range(s.segments):
        x = system.q[s.source.nodes[s.row + i, 2]][0]
        stiffness, origin, creep = spring(x, law[5], law[6], law[7], law[8])
        _set_spring(s, i, stiffness, origin, creep)
        steepest = max(steepest, stiffness)
    s.ea = steepest * law[2]
    return OK


@Compiled
def load_creep(system: System, s: FusedTether) -> int:
    """The states stay in the sparse system, and creep too slowly to need their tangent."""
    law = s.source.parameters[s.row]
    for i in range(s.segments):
        state, tension = s.source.nodes[s.row + i, 2], s.flat[TENSION, PAD + i + 1]
        (rate,) = state_rate(system.q[state][0], law[5], law[6], law[7], law[8], tension, law[2])
        system.force[state] += vec(rate, 0.0, 0.0)
    return OK
