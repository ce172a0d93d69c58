"""Small motions about an equilibrium: the lowest modes, and whether one of them grows."""

from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid._blas import on_one_blas_thread
from femrigid.analysis.added_mass import VaryingPencil
from femrigid.analysis.assembly import constraint_rows
from femrigid.components.context import BuildContext
from femrigid.components.custom import CustomElement
from femrigid.components.lines.kernels import SEGMENT
from femrigid.components.lines.nonlinear import TABLE_SEGMENT, VISCOELASTIC_SEGMENT
from femrigid.components.loads.loads import Force, Torque
from femrigid.components.model import Model
from femrigid.engine.statics import StaticSolver, fastest


def has_follower_loads(model: Model) -> bool:
    """Whether a load other than drag may have no potential."""
    return any(
        isinstance(part, Torque | CustomElement)
        or (isinstance(part, Force) and part.frame == "body")
        for part in model
    )


@on_one_blas_thread
def lowest_modes(context: BuildContext, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Squares of angular frequencies in 1/s², and shapes as rows. It warns of flutter."""
    from scipy.sparse import diags_array

    assembled = context.assembled
    for_small_motions(context)
    # Below this, a square of a frequency is what the static solver left over.
    threshold = 1e-8 * min(StaticSolver(assembled).scale, fastest(assembled) or np.inf)
    # In units of each node's size, so that the rank of the constraints depends on no unit.
    keep, sizes = assembled.dofs.ravel(), np.repeat(assembled.sizes(), 3)
    scale = diags_array(sizes).tocsr()[:, keep]

    def matrix(**weights: Any) -> Any:
        assembled.assemble(**weights)
        return assembled.matrix()

    stiffness, mass = scale.T @ matrix(stiffness=1.0) @ scale, matrix(mass=1.0)
    constraints = mass[constraint_rows(assembled, mass)] @ scale
    pencil = VaryingPencil(stiffness, scale.T @ mass @ scale, constraints, threshold)
    basis = pencil.low_basis(count)
    if root := pencil.flutter(basis, lambda: scale.T @ matrix(damping=1.0) @ scale):
        checks.warn(
            f"The equilibrium is unstable: it flutters at {abs(root.imag) / (2 * np.pi):.3g} Hz, "
            f"and a small motion doubles in {np.log(2) / root.real:.3g} s. Lower the loads that "
            "follow the motion, or simulate to see where it leads."
        )

    def mass_at(omega: float) -> Any:
        for _, tune in context.at_frequency:
            tune(omega)
        return scale.T @ matrix(mass=1.0) @ scale

    nodes = [node for nodes, _ in context.at_frequency for node in nodes]
    varying = np.flatnonzero(np.isin(np.flatnonzero(keep) // 3, nodes))
    squares, shapes = (
        pencil.own_modes(count, mass_at, varying) if len(varying) else pencil.lowest(basis, count)
    )
    shapes = shapes * sizes[keep]
    largest = np.take_along_axis(shapes, abs(shapes).argmax(axis=1)[:, None], axis=1)
    return squares, shapes * np.sign(largest)


def for_small_motions(context: BuildContext) -> None:
    """Give a system at equilibrium the tangent that they meet."""
    if context.regime == "rest with friction":
        # What has slid into place sticks.
        context.assembled.assemble(stiffness=1.0)
        context.assembled.commit()
    _slacken(context)


def _slacken(context: BuildContext) -> None:
    """Let go the segments whose tension is only rounding, as in a line that lies loose."""
    assembled = context.assembled
    assembled.assemble()
    reach = abs(assembled.system.q[1:]).max() + assembled.sizes().max()
    for batch, (element, _) in context.builder.batches.items():
        if element in (SEGMENT, TABLE_SEGMENT, VISCOELASTIC_SEGMENT):
            rest, _, ea, _, buckling = batch.parameters.T[:5]
            ea[(batch.outputs[:, 0] + buckling) * rest < 2e-14 * reach * ea] *= 1e-100
