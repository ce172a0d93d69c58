"""Two things that cannot pass through each other."""

from typing import Any

from femrigid import _checks as checks
from femrigid._checks import Checked
from femrigid._pickles import public
from femrigid.components.base import Component
from femrigid.components.bodies.bodies import Body, DrivenBody
from femrigid.components.bodies.points import PointMass
from femrigid.components.contact.build import ContactPair
from femrigid.components.contact.colliders import collider
from femrigid.components.contact.obstacles import Obstacle
from femrigid.components.context import BuildContext
from femrigid.components.lines.lines import Line
from femrigid.components.model import Model
from femrigid.errors import ModelError


def _shaped(value: Any, what: str) -> Component:
    if isinstance(value, Line) and not value.cable.diameter:
        remedy = "Its cable's diameter is 0. Give it one."
    elif isinstance(value, Body) and value.mesh is None:
        remedy = "It has no shape. Give it a mesh."
    elif isinstance(value, PointMass) and not value.radius:
        remedy = "Its radius is 0. Give it one."
    elif isinstance(value, Line | Body | PointMass | Obstacle):
        return value
    else:
        remedy = (
            "Give a line, a body with a mesh, a PointMass with a radius, or an Obstacle. A Floor "
            "carries everything without a Contact."
        )
    raise checks.refuse(what, value, remedy)


@public
class Contact(Component):
    """Keeps two things apart, with Coulomb friction. Its stiffness follows from the model.

    Its results are `force` (3,), N, world axes: the whole force of `a` on `b`; and `overlap`, m:
    the deepest that they press into each other.

    Parameters
    ----------
    a, b : a line, a body with a mesh, a `PointMass` with a radius, or an `Obstacle`. Give one line
        twice to let it touch itself.
    friction : Coulomb's coefficient, for sticking and sliding alike.
    """

    _stage = 2
    a = Checked(_shaped)
    b = Checked(_shaped)
    friction = Checked(checks.non_negative)

    def __init__(self, a: Any, b: Any, *, friction: float = 0, name: str | None = None) -> None:
        super().__init__(name)
        self.a, self.b, self.friction = a, b, friction
        self._check_pair(self.label)

    @property
    def _has_friction(self) -> bool:
        return self.friction > 0

    def _check_pair(self, label: str) -> None:
        a, b = _shaped(self.a, f"{label}: a"), _shaped(self.b, f"{label}: b")
        if a is b and not isinstance(a, Line):
            raise ModelError(f"{label}: a and b are both {a.label}. Only a line can touch itself.")
        if all(isinstance(item, Obstacle | DrivenBody) for item in (a, b)):
            raise ModelError(
                f"{label}: neither {a.label} nor {b.label} can give way. Let one be a line or a "
                "free body."
            )

    def _join(self, model: Model) -> None:
        for other in model:
            if isinstance(other, Contact) and {other.a, other.b} == {self.a, self.b}:
                raise ModelError(
                    f"{self.label}: {other.label} already keeps {self.a.label} and {self.b.label} "
                    "apart. Change that one."
                )

    def _build(self, context: BuildContext) -> None:
        self._check_pair(context.label(self))
        pair = ContactPair(
            context, self, collider(context, self.a), collider(context, self.b), self.friction
        )
        context.report(self, "contact", pair.read)
