"""Natural frequencies and mode shapes about the equilibrium."""

import numpy as np

from femrigid import _checks as checks
from femrigid.analysis.assembly import constraint_rows
from femrigid.analysis.equilibrium import at_equilibrium
from femrigid.analysis.setup import state_of
from femrigid.components.context import BuildContext
from femrigid.components.lines.kernels import SEGMENT
from femrigid.components.model import Model
from femrigid.engine.assembled import AssembledSystem
from femrigid.engine.frames import Frames
from femrigid.engine.linalg.eigen import Pencil
from femrigid.engine.statics import StaticSolver, fastest
from femrigid.results.fields import FieldInfo
from femrigid.results.modes import Modes
from femrigid.results.state import Record

# A mode's displacements are read off as velocities, which are linear in it.
_SHAPE_FIELDS = {"velocities": "nodes", "velocity": "position", "angular_velocity": "turn"}


_SHAPE_INFO = {name: FieldInfo(axes="xyz") for name in _SHAPE_FIELDS.values()}


def modes(model: Model, count: int = 10) -> Modes:
    """The `count` lowest undamped modes about the equilibrium, or all if there are fewer.

    Constraints, added mass and the stiffness that tension gives all count. Free motions of zero
    frequency are left out.
    """
    count = checks.count(count, "modes: count")
    context, residual = at_equilibrium(model)
    state = state_of(context, residual=residual)
    squares, shapes = (
        np.zeros(0),
        np.zeros((0, np.count_nonzero(context.assembled.dofs))),
    )
    if shapes.shape[1]:
        _slacken(context)
        squares, shapes = _lowest(context.assembled, count)
    frequencies = np.sqrt(squares) / (2 * np.pi)
    return Modes(frequencies, shapes, state, _by_component(context, shapes), state._names)


def _slacken(context: BuildContext) -> None:
    """Let go the segments whose tension is only rounding, as in a line that lies loose."""
    assembled = context.assembled
    assembled.assemble()
    reach = abs(assembled.system.q[1:]).max() + assembled.sizes().max()
    for batch, (element, _) in context.builder.batches.items():
        if element is SEGMENT:
            rest, _, ea, _ = batch.parameters.T
            ea[batch.outputs[:, 0] * rest < 2e-14 * reach * ea] = 0.0


def _lowest(assembled: AssembledSystem, count: int) -> tuple[np.ndarray, np.ndarray]:
    from scipy.sparse import diags_array

    # Below this, a square of a frequency is what the static solver left over.
    threshold = 1e-8 * min(StaticSolver(assembled).scale, fastest(assembled) or np.inf)
    # In units of each node's size, so that the rank of the constraints depends on no unit.
    keep, sizes = assembled.dofs.ravel(), np.repeat(assembled.sizes(), 3)
    scale = diags_array(sizes).tocsr()[:, keep]
    assembled.assemble(stiffness=1.0)
    stiffness = scale.T @ assembled.matrix() @ scale
    assembled.assemble(mass=1.0)
    mass = assembled.matrix()
    constraints = mass[constraint_rows(assembled, mass)] @ scale
    squares, shapes = Pencil(stiffness, scale.T @ mass @ scale, constraints, threshold).lowest(
        count
    )
    shapes = shapes * sizes[keep]
    largest = np.take_along_axis(shapes, abs(shapes).argmax(axis=1)[:, None], axis=1)
    return squares, shapes * np.sign(largest)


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
