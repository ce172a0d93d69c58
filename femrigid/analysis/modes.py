"""Natural frequencies and mode shapes about the equilibrium."""

import numpy as np

from femrigid import _checks as checks
from femrigid.analysis.equilibrium import at_equilibrium
from femrigid.analysis.setup import state_of
from femrigid.analysis.vibration import lowest_modes
from femrigid.components.context import BuildContext
from femrigid.components.model import Model
from femrigid.engine.frames import Frames
from femrigid.results.fields import FieldInfo
from femrigid.results.modes import Modes
from femrigid.results.state import Record

# A mode's displacements are read off as velocities, which are linear in it.
_SHAPE_FIELDS = {
    "velocities": "nodes",
    "velocity": "position",
    "angular_velocity": "turn",
    "angular_velocities": "turns",
    "amplitude_rates": "amplitudes",
}


_SHAPE_INFO = {name: FieldInfo(axes="xyz") for name in _SHAPE_FIELDS.values()}
_SHAPE_INFO["amplitudes"] = FieldInfo()


def modes(model: Model, count: int = 10, *, friction: bool = True) -> Modes:
    """The `count` lowest undamped modes about the equilibrium, or all if there are fewer.

    Constraints, the stiffness that tension gives and added mass all count. That of a
    `PotentialFlow` is taken at each mode's own frequency. Free motions of zero frequency are left
    out. `friction` is that of `equilibrium`; what it holds there sticks.
    """
    count = checks.count(count, "modes: count")
    context, residual = at_equilibrium(model, friction, "modes")
    state = state_of(context, residual=residual)
    squares, shapes = (
        np.zeros(0),
        np.zeros((0, np.count_nonzero(context.assembled.dofs))),
    )
    if shapes.shape[1]:
        squares, shapes = lowest_modes(context, count)
    frequencies = np.sqrt(squares) / (2 * np.pi)
    return Modes(frequencies, shapes, state, _by_component(context, shapes), state._names)


def _by_component(context: BuildContext, shapes: np.ndarray) -> dict[str, Record]:
    assembled, moved = context.assembled, []
    for shape in (*shapes, np.zeros(shapes.shape[1])):
        assembled.system.v[:, :3][assembled.dofs] = shape
        moved.append(Frames.now(assembled))
    frames = Frames(*map(np.concatenate, zip(*moved, strict=True)))
    records = {}
    for name, report in context.reports.items():
        fields = report.read(frames)
        shown = {
            new: fields[old][:-1] - fields[old][-1]
            for old, new in _SHAPE_FIELDS.items()
            if old in fields
        }
        if shown:
            records[name] = Record("mode shape", shown, {}, _SHAPE_INFO)
    return records
