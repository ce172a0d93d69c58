"""A rod's forces as unknowns of their own, for the static solver: a mixed method.

A step that turns a segment also stretches it, to second order. Times EA, that is a false force far
above the true ones, which spoils the next tangent and every line search. So those two take the
force that the last step foresaw instead. The residual stays exact, and so does the answer.
"""

import numpy as np

from femrigid.components.context import BuildContext
from femrigid.components.lines.parts import LineParts, pairs_of
from femrigid.components.lines.regularization import RELATIVE_INERTIA
from femrigid.components.rods.kernels import ROD_SEGMENT
from femrigid.engine.assembled import AssembledSystem
from femrigid.engine.builder import Instances
from femrigid.generated.rod_strain import strains
from femrigid.spatial import rigid_motion, rotation_matrix

_STIFFNESS, _PRESTRESS = slice(2, 4), slice(7, 10)  # columns of a segment's parameters
# It gives the first bending mode of a cantilever about as much again as its mass does.
_BENDING_INERTIA = 0.01


class MixedRods:
    """All rods of a system, as a `statics.Mixed`."""

    def __init__(self, assembled: AssembledSystem) -> None:
        batches = assembled.builder.batches.items()
        self._system = assembled.system
        self._batch = next(batch for batch, (element, _) in batches if element is ROD_SEGMENT)
        self._stiffness = self._batch.parameters[:, [2, 3, 3]]
        self.forces = np.zeros_like(self._stiffness)

    def for_tangent(self) -> None:
        self._set(1.0, self.forces - self._elastic(np.zeros_like(self._system.q))[0])

    def for_line_search(self, step: np.ndarray, fraction: float) -> None:
        present, change = self._elastic(step)
        self.forces = self.forces + fraction * (present + change - self.forces)
        self._set(0.0, self.forces)

    def for_residual(self) -> None:
        self._set(1.0, 0.0)

    def _set(self, factor: float, prestress: np.ndarray | float) -> None:
        parameters = self._batch.parameters
        parameters[:, _STIFFNESS], parameters[:, _PRESTRESS] = (
            factor * self._stiffness[:, :2],
            prestress,
        )

    def _elastic(self, step: np.ndarray) -> np.ndarray:
        """The forces `(2, segments, 3)` from the present strains, and from a step to first
        order."""
        q, (a, b, turn) = self._system.q, self._batch.nodes.T
        step = step[:, :3].copy()
        node, point, carrier = self._system.dependents.T
        step[node] = rigid_motion(
            step[point], step[carrier] * (carrier >= 0)[:, None], self._system.arms[:, :3]
        )
        vectors = (
            rotation_matrix(q[turn]).reshape(-1, 9),
            step[turn],
            (q[b] - q[a])[:, :3],
            step[b] - step[a],
        )
        found = strains.py_func(*np.hstack(vectors).T, self._batch.parameters[:, 0])  # type: ignore[attr-defined]
        return np.reshape(found, (2, 3, -1)).mT * self._stiffness


def regularize(context: BuildContext, parts: LineParts) -> list[Instances]:
    """Give the diagonal shift an inertia against bending.

    The solver then goes the way that a damped rod would. With mass alone it draws a loop tight,
    and through the rod.
    """
    sections = parts.segments[0].nodes[:, 2]
    mass = parts.segments[0].parameters[:, 1].sum()
    inertia = _BENDING_INERTIA * mass * parts.length**3 / parts.rest
    return (
        [context.builder.add(RELATIVE_INERTIA, pairs_of(sections), [inertia])]
        if len(sections) > 1
        else []
    )
