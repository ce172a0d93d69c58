"""Added mass and damping that do not depend on frequency."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from femrigid import _checks as checks
from femrigid._checks import Checked
from femrigid._numba.structs import aligned
from femrigid._pickles import public
from femrigid.components.base import Component
from femrigid.components.bodies.bodies import Body, BodyPoint
from femrigid.components.context import BuildContext
from femrigid.components.potential_flow.floater import LOAD_FIELDS, Loaded
from femrigid.components.potential_flow.kernels import MATRICES, InCurrent
from femrigid.components.water.ambient import ambient
from femrigid.components.water.current import Current
from femrigid.errors import ModelError


def _on_body(value: Any, what: str) -> BodyPoint:
    if not (isinstance(value, BodyPoint) and isinstance(value._owner, Body)):
        raise checks.refuse(what, value, "Give body.point(...), of a RigidBody or a DrivenBody.")
    return value


def _matrix(value: Any, what: str) -> np.ndarray:
    remedy = "Give a 6 × 6 matrix of finite numbers, or the six of its diagonal."
    try:
        diagonal = [0] * 6 if np.isscalar(value) and value == 0 else value
        value = np.diag(checks.array(diagonal, what, (6,), remedy))
    except ModelError:
        pass
    matrix = checks.array(value, what, (6, 6), remedy)
    if matrix.diagonal().min() < 0:
        remedy = "None may be negative: the load is minus the matrix times the motion."
        raise checks.refuse(f"{what}: the diagonal", matrix.diagonal(), remedy)
    return matrix


def _is_positive(matrix: np.ndarray) -> bool:
    sizes = np.sqrt(matrix.diagonal())
    return bool(np.linalg.eigvalsh((matrix + matrix.T) / np.outer(sizes, sizes))[0] > 0)


@public
class HydroMatrices(Component):
    """Constant added mass and damping of a body, about one of its points and in its own axes.

    With ν that point's velocity less the current, and then the spin, the load is
    −A dν/dt − B ν − Q (|νⱼ| νⱼ), plus Kirchhoff's terms for ½ νᵀ A ν. Waves and submergence do not
    count. Its results are `force` in N and `torque` in N·m about the body's origin, in world axes.

    Parameters
    ----------
    at : `body.point(...)`, of a `RigidBody` or a `DrivenBody`.
    added_mass, damping, quadratic_damping : A, B and Q in SI units, each (6, 6) with the load's
        mode first, or (6,) for a diagonal. Modes are surge, sway, heave, roll, pitch and yaw.
    """

    _stage, _massless = 3, True
    at = Checked(_on_body)
    added_mass = Checked(_matrix)
    damping = Checked(_matrix)
    quadratic_damping = Checked(_matrix)

    def __init__(
        self,
        at: Any,
        *,
        added_mass: ArrayLike = 0,
        damping: ArrayLike = 0,
        quadratic_damping: ArrayLike = 0,
        name: str | None = None,
    ) -> None:
        super().__init__(name)
        self.at, self.added_mass = at, added_mass
        self.damping, self.quadratic_damping = damping, quadratic_damping

    def _wetted(self) -> tuple[Any]:
        return (self.at._owner,)

    def _build(self, context: BuildContext) -> None:
        point, water = Loaded(context, self.at._owner, self.at.offset), ambient(context)
        if point.mass and not _is_positive(point.own_inertia() + self.added_mass):
            raise ModelError(
                f"{context.builder.owner}: added_mass leaves some motion of the body a negative "
                "inertia. Check the terms off its diagonal, and the point that it is about."
            )
        current = water.current if water else Current(heights=[0], profile=aligned(1, 4))
        parameters = np.ravel([self.added_mass, self.damping, self.quadratic_damping])
        batch = InCurrent(current=current, flows=aligned(1, 4, 4))
        added = context.builder.add(MATRICES, point.nodes, parameters, batch=batch)
        point.torques.append((added, slice(None)))
        context.report(
            self,
            "load",
            lambda frames: dict(zip(LOAD_FIELDS, point.read(frames), strict=True)),
            LOAD_FIELDS,
        )
