"""Where a winch's drum meets the first span. This stands in for the root segment of a plain line.

The drum's coordinate is the σ of the line's start, so the whole span puts a force on it.
"""

import math

from femrigid._numba.jit import inline
from femrigid._numba.simd import mat, vec, zero
from femrigid._numba.structs import Compiled, call
from femrigid.components.sheaves.rope import OfRope
from femrigid.components.winch.drum import (
    Drum,
    evaluate_law,
    is_free,
    law_derivative,
    set_tension,
)
from femrigid.engine.system import OK, Batch, System
from femrigid.generated.sheave_forces import drum_force, outlet_tension


class Outlet(OfRope):
    """Nodes: the drum, padded to the width of a root. Outputs: those of a root."""

    drum: Drum
    stowed: Batch
    # The addresses of the kernels that load the drum, and how many rows the first span has.
    stowed_load: int
    running_load: int
    tangent_load: int
    running_rows: int
    tangent_rows: int


@inline
def _note_pull(system: System, outlet: Outlet) -> None:
    node, rope, drum = outlet.nodes[0, 0], outlet.rope, outlet.drum
    force, speed = system.force[node][0], system.v[node][0]
    drum.pull = outlet.outputs[0, 1] = outlet_tension(force, speed, rope.ea, rope.density)[0]
    drum.power = outlet.outputs[0, 2] = -force * speed


@inline
def _load_first(system: System, address: int, batch: Batch, rows: int) -> None:
    if rows:
        count, batch.count = batch.count, rows
        call(address, system, batch)
        batch.count = count


@Compiled
def look_again(system: System, outlet: Outlet) -> int:
    """The force on the drum, after Newton's last correction. It spoils the other forces."""
    if system.time != outlet.drum.loaded_at:
        return OK  # some nodes have been driven on already; the last `load` must do
    system.force[outlet.nodes[0, 0]] = zero()
    _load_first(system, outlet.stowed_load, outlet.stowed, 1)
    _load_first(system, outlet.running_load, outlet.rope.running, outlet.running_rows)
    _load_first(system, outlet.tangent_load, outlet.rope.tangent, outlet.tangent_rows)
    _note_pull(system, outlet)
    return OK


@Compiled
def balance(system: System, outlet: Outlet) -> int:
    node, rope, drum = outlet.nodes[0, 0], outlet.rope, outlet.drum
    _note_pull(system, outlet)
    drum.loaded_at = system.time
    evaluate_law(system, drum)
    if not is_free(drum):
        system.force[node] = zero()  # a reaction, but on no attachment
        return OK
    if drum.at_rest and system.q[node][0] > drum.capacity + rope.least[0] / 2:
        # The static solver backs off. What goes past the end is taken back from the first span.
        system.force[node] += vec(math.nan, 0.0, 0.0)
    tension = set_tension(system, drum)
    force, by_tension, by_speed = drum_force(tension, system.v[node][0], rope.ea, rope.density)
    system.force[node] -= vec(force, 0.0, 0.0)
    if system.linearize:
        derivative = by_tension * law_derivative(system, drum, tension)
        derivative += by_speed * system.damping_weight
        system.matrix.blocks[outlet.slots[0, 0]] += mat(vec(derivative, 0.0, 0.0), zero(), zero())
    return OK
