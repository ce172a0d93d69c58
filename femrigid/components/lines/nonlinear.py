"""Segments whose tension is not EA times the strain. Their first parameters are a `SEGMENT`'s."""

from dataclasses import replace

from femrigid._numba.jit import inline, part
from femrigid._numba.simd import norm
from femrigid._numba.structs import Compiled, FloatRows, Floats
from femrigid.engine.system import Batch, Element, System
from femrigid.generated import table_segment, viscoelastic_segment

_PIECE, _INDEX = 5, 8  # columns of the parameters
_on_piece = part(table_segment.load)


class TableBatch(Batch):
    """Further parameters: the row of `pieces` that a segment is on, and the index of that."""

    starts: Floats  # the strain at which each piece begins; the first and the last are infinite
    pieces: FloatRows  # as `laws.table_segment` takes them


@inline
def find_piece(batch: TableBatch, i: int, strain: float) -> int:
    """The row of `pieces` that segment i is on."""
    k = int(batch.parameters[i, _INDEX])
    while strain < batch.starts[k]:
        k -= 1
    while strain > batch.starts[k + 1]:
        k += 1
    batch.parameters[i, _INDEX] = k
    return k


@inline
def _find_pieces(system: System, batch: TableBatch) -> None:
    for i in range(batch.skip, batch.count):
        nodes, parameters = batch.nodes[i], batch.parameters[i]
        k = find_piece(
            batch, i, norm(system.q[nodes[1]] - system.q[nodes[0]]) / parameters[0] - 1.0
        )
        for column in range(3):
            parameters[_PIECE + column] = batch.pieces[k, column]


@Compiled
def _load(system: System, batch: TableBatch) -> int:
    _find_pieces(system, batch)
    return _on_piece(system, batch)


# Nodes: two points. Outputs: tension, strain.
TABLE_SEGMENT = replace(Element.generated(table_segment), load=_load, batch=TableBatch)
# Nodes: two points and a state. Outputs: tension, the strain of the slow pair.
VISCOELASTIC_SEGMENT = Element.generated(viscoelastic_segment)
