"""Two things that cannot pass through each other."""

from collections.abc import MutableMapping
from itertools import combinations_with_replacement, product
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np

from femrigid import _checks as checks
from femrigid._checks import Checked
from femrigid._pickles import public
from femrigid.components.base import ANY_SHAPE, Component
from femrigid.components.bodies.bodies import Body
from femrigid.components.bodies.points import PointMass
from femrigid.components.contact.build import ContactPair
from femrigid.components.contact.colliders import LineCollider, colliders_of
from femrigid.components.contact.obstacles import Obstacle
from femrigid.components.contact.penalty import zero_to_one
from femrigid.components.context import BuildContext, Description
from femrigid.components.model import Model
from femrigid.engine.frames import Frames
from femrigid.errors import ModelError
from femrigid.results import fields
from femrigid.results.fields import FieldInfo

_FIELDS = {"force": fields.FORCE, "overlap": FieldInfo("m", restart=True)}
# By model: the contact of each pair when it was added. The build looks again.
_ADDED: WeakKeyDictionary[Model, WeakValueDictionary] = WeakKeyDictionary()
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
    restitution : Newton's coefficient, from 0 to 1: the speed of a rebound over that of its impact.
    """

    _stage = 2
    a = Checked(_shaped)
    b = Checked(_shaped)
    friction = Checked(checks.non_negative)
    restitution = Checked(zero_to_one, 0.0)

    def __init__(
        self,
        a: Any,
        b: Any,
        *,
        friction: float = 0,
        restitution: float = 0,
        name: str | None = None,
    ) -> None:
        super().__init__(name)
        self.a, self.b, self.friction, self.restitution = a, b, friction, restitution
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
        self._claim(_ADDED.setdefault(model, WeakValueDictionary()), self.label, model)

    def _claim(self, taken: MutableMapping[Any, Any], label: str, model: Description) -> None:
        """Enter its pair among those that have a contact, which must not hold it yet."""
        other = taken.get(key := frozenset((id(self.a), id(self.b))))
        if other is not None and other in model and {other.a, other.b} == {self.a, self.b}:
            raise ModelError(
                f"{label}: {other.label} already keeps {self.a.label} and {self.b.label} "
                "apart. Change that one."
            )
        taken[key] = self

    def _build(self, context: BuildContext) -> None:
        self._check_pair(context.label(self))
        self._claim(context.shared(Contact, dict), context.label(self), context.model)
        a, b = colliders_of(context, self.a), colliders_of(context, self.b)
        if self.a is self.b and not isinstance(a[0], LineCollider):
            raise ModelError(f"{context.label(self)}: a and b are both {a[0].label}. {_ONLY_LINES}")
        couples = combinations_with_replacement(a, 2) if self.a is self.b else product(a, b)
        pairs = [
            ContactPair(context, self, *couple, self, (self, f"friction_history{k or ''}"))
            for k, couple in enumerate(couples)
        ]

        def read(frames: Frames) -> dict[str, np.ndarray]:
            found = [pair.read(frames) for pair in pairs]
            return {
                "force": np.sum([x["force"] for x in found], axis=0),
                "overlap": np.max([x["overlap"] for x in found], axis=0),
            }

        context.report(self, "contact", read, _FIELDS)
