"""The current in each segment of one line, and the force on it."""

from femrigid._numba.jit import inline, part
from femrigid._numba.structs import Compiled, FloatRows
from femrigid.engine.system import Batch, Element, System
from femrigid.generated import conductor

_on_segments = part(conductor.load)


class Conductor(Batch):
    """Nodes: two points, from the line's start on. Signals: the current, the unstretched length.

    Parameters: its share of the current, and 1 if it is paid out, both set here; the planet's spin,
    and the dipole's moment. Outputs: the force, the emf.
    """

    pieces: FloatRows  # of the profile, as `splines.pieces` gives them


@inline
def _share_out(system: System, batch: Conductor) -> None:
    whole, behind, k = 0.0, 0.0, 0
    for i in range(batch.count):
        whole += system.signals[batch.signals[i, 1]][0]
    for i in range(batch.count):
        rest = system.signals[batch.signals[i, 1]][0]
        place, behind = (behind + rest / 2) / whole, behind + rest
        while k + 1 < len(batch.pieces) and batch.pieces[k + 1, 0] <= place:
            k += 1
        piece, out = batch.pieces[k], 1.0 if rest > 0.0 else 0.0
        x = place - piece[0]
        batch.parameters[i, 0] = out * (((piece[1] * x + piece[2]) * x + piece[3]) * x + piece[4])
        batch.parameters[i, 1] = out


@Compiled
def _load(system: System, batch: Conductor) -> int:
    _share_out(system, batch)
    return _on_segments(system, batch)


CONDUCTOR = Element(conductor.NAME, load=_load, outputs=conductor.OUTPUTS, batch=Conductor)
