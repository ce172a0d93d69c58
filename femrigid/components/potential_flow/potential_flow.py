"""The component that gives a body the loads of a `HydroData`."""

from typing import Any

from numpy.typing import ArrayLike

from femrigid import _checks as checks
from femrigid._checks import Checked
from femrigid._pickles import public
from femrigid.components.base import Component
from femrigid.components.bodies.bodies import DrivenBody, RigidBody
from femrigid.components.context import BuildContext
from femrigid.components.potential_flow.build import build
from femrigid.components.potential_flow.data import HydroData, by_body, points_of
from femrigid.errors import ModelError


def _bodies(value: Any, what: str) -> Any:
    listed = tuple(value) if isinstance(value, list | tuple) else (value,)
    if not (listed and all(isinstance(body, RigidBody | DrivenBody) for body in listed)):
        raise checks.refuse(what, value, "Give a RigidBody or a DrivenBody, or a list of those.")
    if len(set(listed)) < len(listed):
        raise checks.refuse(what, value, "List each body once.")
    return listed if isinstance(value, list | tuple) else value


@public
class PotentialFlow(Component):
    """Hydrostatics, radiation, wave excitation and slow drift of a large body in the model's water.

    The data are scaled to the water's density. A body with buoyancy of its own, from a mesh or a
    `volume`, keeps that in still water in place of the data's volume and stiffness. It keeps its
    drag too, but takes its added mass and wave forces from the data alone.

    Its results are `force` in N and `torque` in N·m about the body's origin, in world axes, with a
    row for each body of a list. `excitation` and `drift` `(6n,)` are the waves' parts of that, in
    the data's modes.

    Parameters
    ----------
    body : a `RigidBody` or a `DrivenBody`; or a list of coupled ones, in the data's order. On a
        `FlexibleBody` the loads act on the mean axes, and do not bend it.
    data : a `HydroData`.
    origin : (3,) or (n, 3), m: where the data's origin lies in the body's frame. Their axes are
        parallel.
    follow : s. The waves act at the body's x, y and yaw, low-passed at this period. By default
        they act as where the model puts the body.
    """

    _stage, _massless = 3, True
    body = Checked(_bodies)
    data = Checked(checks.instance(HydroData, "a HydroData, from load_hydro or solve_hydro"))
    origin = Checked(points_of)
    follow = Checked(checks.optional(checks.positive))

    def __init__(
        self,
        body: Any,
        data: HydroData,
        *,
        origin: ArrayLike = (0, 0, 0),
        follow: float | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(name)
        self.body, self.data, self.origin, self.follow = body, data, origin, follow
        self._check_counts(self.label)

    def _diffracting(self) -> tuple[Any, ...]:
        return self.body if isinstance(self.body, tuple) else (self.body,)

    def _needs(self) -> list[Component]:
        return list(self._diffracting())

    def _check_counts(self, label: str) -> None:
        given, count = len(self._diffracting()), self.data._count(f"{label}: data")
        if given != count:
            raise ModelError(
                f"{label}: the data have {6 * count} modes, but it is given {given} "
                f"{'body' if given == 1 else 'bodies'}. Give one body for each six modes."
            )
        by_body(self.origin, count, (3,), f"{label}: origin")

    def _build(self, context: BuildContext) -> None:
        self._check_counts(label := context.label(self))
        for other in context.model:
            twice = set(getattr(other, "_diffracting", tuple)()) & set(self._diffracting())
            if other is not self and twice:
                raise ModelError(
                    f"{label} and {context.label(other)} both act on {context.label(twice.pop())}, "
                    "which would count its loads twice. Remove one."
                )
        build(context, self)
