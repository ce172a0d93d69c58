"""Natural frequencies and mode shapes about the equilibrium."""

import numpy as np

from femrigid import _checks as checks
from femrigid.analysis.equilibrium import at_equilibrium
from femrigid.analysis.setup import state_of
from femrigid.analysis.vibration import lowest_modes
from femrigid.components.context import BuildContext
from femrigid.components.model import Model
from femrigid.engine.builder import Site
from femrigid.engine.frames import Frames
from femrigid.results.fields import FieldInfo
from femrigid.results.modes import MOTIONS, Modes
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
    labels = _labels(context, shapes, np.sqrt(squares))
    return Modes(frequencies, shapes, state, _by_component(context, shapes), state._names, labels)


def _labels(context: BuildContext, shapes: np.ndarray, omegas: np.ndarray) -> list[str]:
    """For each mode, the component with most of its kinetic energy, and how that moves."""
    assembled, labels, mass = context.assembled, [], None
    dofs, parts = np.flatnonzero(assembled.dofs), list(context.model)
    numbers = {context.label(part): k for k, part in enumerate(parts)}
    owners = np.array([numbers.get(owner, 0) for owner in assembled.by_node("owner")[dofs // 3]])
    for shape, omega in zip(shapes, omegas, strict=True):
        for _, tune in context.at_frequency:
            tune(omega)
        if mass is None or context.at_frequency:
            assembled.assemble(mass=1.0)
            mass = assembled.matrix()[dofs][:, dofs]
        energies = np.zeros(assembled.dofs.shape)
        energies[assembled.dofs] = shape * (mass @ shape)
        shares = np.bincount(owners, energies[assembled.dofs])
        label = context.model._names[part := parts[shares.argmax()]]
        if isinstance(site := context.parts(part), Site):
            rigid = energies[[node for node in site[:2] if node >= 0]].ravel()
            # Else a flexible body deforms.
            if rigid.sum() > shares.max() / 2:
                label += f" {MOTIONS[rigid.argmax()]}"
        labels.append(label)
    return labels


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
