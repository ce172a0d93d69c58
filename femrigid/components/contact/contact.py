"""Two things that cannot pass through each other."""

from typing import Any

from femrigid import _checks as checks
from femrigid._checks import Checked
from femrigid._pickles import public
from femrigid.components.base import ANY_SHAPE, Component
from femrigid.components.bodies.bodies import Body
from femrigid.components.bodies.points import PointMass
from femrigid.components.contact.build import ContactPair
from femrigid.components.contact.colliders import LineCollider, collider_of
from femrigid.components.contact.obstacles import Obstacle
from femrigid.components.context import BuildContext
from femrigid.components.model import Model
from femrigid.errors import ModelError
from femrigid.results import fields
from femrigid.results.fields import FieldInfo

_FIELDS = {"force": fields.FORCE, "overlap": FieldInfo("m", restart=True)}
_ONLY_LINES = "Only a line can touch itself."


def _shaped(value: Any, what: str) -> Component:
    known = isinstance(value, Component)
    if remedy := value._cannot_touch() if known else ANY_SHAPE:
        raise checks.refuse(what, value, remedy)
    return value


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
        if a is b and isinstance(a, Body | PointMass | Obstacle):
            raise ModelError(f"{label}: a and b are both {a.label}. {_ONLY_LINES}")
        if a._massless and b._massless:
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
        a, b = collider_of(context, self.a), collider_of(context, self.b)
        if self.a is self.b and not isinstance(a, LineCollider):
            raise ModelError(f"{context.label(self)}: a and b are both {a.label}. {_ONLY_LINES}")
        pair = ContactPair(context, self, a, b, self.friction, (self, "friction_history"))
        context.report(self, "contact", pair.read, _FIELDS)
