"""Two things that cannot pass through each other."""

from collections.abc import Iterable, Iterator, Mapping, MutableMapping, Set
from dataclasses import replace
from itertools import chain, combinations_with_replacement, count, product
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
from femrigid.components.contact.bundles import bundled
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
_MOST_PAIRS = 50_000  # that the lists of one contact make. Lines of one diameter count as one


def _shaped(value: Any, what: str) -> Component:
    known = isinstance(value, Component)
    if remedy := value._cannot_touch() if known else ANY_SHAPE:
        raise checks.refuse(what, value, remedy)
    return value


def _side(value: Any, what: str) -> Component | tuple[Component, ...]:
    if isinstance(value, str | Model | Mapping | Set):
        raise checks.refuse(what, value, f"{ANY_SHAPE} Give several as a list.")
    if not isinstance(value, Iterable):
        return _shaped(value, what)
    if not (parts := [_shaped(part, f"{what}[{k}]") for k, part in enumerate(value)]):
        raise checks.refuse(what, value, "Give a list that is not empty.")
    return tuple(dict.fromkeys(parts))


def _members(side: Any) -> tuple[Component, ...]:
    return side if isinstance(side, tuple) else (side,)


def _as_set(side: Any) -> set[Component]:
    return set(_members(side))


@public
class Contact(Component):
    """Keeps two things apart, with Coulomb friction. Its stiffness follows from the model.

    Its results are `force` (3,), N, world axes: the whole force of `a` on `b`; and `overlap`, m:
    the deepest that they press into each other.

    Parameters
    ----------
    a, b : a line, a body with a mesh, a `PointMass` with a radius, or an `Obstacle`. Give one line
        twice to let it touch itself. Either may be a list, and then each of `a` meets each of `b`:
        `Contact(lines, lines)` makes a net touch itself.
    friction : Coulomb's coefficient, for sticking and sliding alike.
    restitution : Newton's coefficient, from 0 to 1: the speed of a rebound over that of its impact.
    """

    _stage = 2
    a = Checked(_side)
    b = Checked(_side)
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

    @property
    def _is_list(self) -> bool:
        return isinstance(self.a, tuple) or isinstance(self.b, tuple)

    def _needs(self) -> list[Component]:
        return [*_members(self.a), *_members(self.b)]

    def _check_pair(self, label: str) -> None:
        first, second = (_members(_side(getattr(self, x), f"{label}: {x}")) for x in "ab")
        a, b = first[0], second[0]
        if len({*first, *second}) == 1 and isinstance(a, Body | PointMass | Obstacle):
            raise ModelError(f"{label}: a and b are both {a.label}. {_ONLY_LINES}")
        if all(part._massless for part in (*first, *second)):
            raise ModelError(
                f"{label}: neither {a.label} nor {b.label} can give way. Let one be a line or a "
                "free body."
            )

    def _join(self, model: Model) -> None:
        self._claim(_ADDED.setdefault(model, WeakValueDictionary()), self.label, model)

    def _claim(self, taken: MutableMapping[Any, Any], label: str, model: Description) -> None:
        """Enter its pairs among those that have a contact, which must not hold any of them yet.

        A contact of two things is kept under those, and one of lists under a number.
        """
        lists = next(k for k in count() if k not in taken)
        key = lists if self._is_list else frozenset((id(self.a), id(self.b)))
        rivals = taken.values() if self._is_list else map(taken.get, (key, *range(lists)))
        for other in rivals:
            if other not in (None, self) and other in model and (pair := self._shared_with(other)):
                raise ModelError(
                    f"{label}: {other.label} already keeps {pair[0].label} and {pair[1].label} "
                    "apart. Change that one."
                )
        taken[key] = self

    def _shared_with(self, other: "Contact") -> tuple[Component, Component] | None:
        for sides in (other.a, other.b), (other.b, other.a):
            first, second = (
                [part for part in _members(own) if part in theirs]
                for own, theirs in zip((self.a, self.b), map(_as_set, sides), strict=True)
            )
            for a, b in product(first, second):
                if a is not b or not isinstance(a, Body | PointMass | Obstacle):
                    return a, b
        return None

    def _build(self, context: BuildContext) -> None:
        self._check_pair(context.label(self))
        self._claim(context.shared(Contact, dict), context.label(self), context.model)
        couples = self._listed_couples(context) if self._is_list else self._couples(context)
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

    def _couples(self, context: BuildContext) -> Iterable[tuple[Any, Any]]:
        a, b = colliders_of(context, self.a), colliders_of(context, self.b)
        if self.a is self.b and not isinstance(a[0], LineCollider):
            raise ModelError(f"{context.label(self)}: a and b are both {a[0].label}. {_ONLY_LINES}")
        return combinations_with_replacement(a, 2) if self.a is self.b else product(a, b)

    def _listed_couples(self, context: BuildContext) -> Iterator[tuple[Any, Any]]:
        """Each pair once, though its two may both be in both lists."""
        first, second = _members(self.a), _members(self.b)
        common = set(first) & set(second)
        only_a, both, only_b = (
            bundled(
                [
                    x
                    for part in parts
                    if (part in common) == shared
                    for x in colliders_of(context, part)
                ]
            )
            for parts, shared in ((first, False), (first, True), (second, False))
        )
        total = len(only_a) * len(both + only_b) + len(both) * (len(only_b) + len(both) // 2)
        if total > _MOST_PAIRS:
            raise ModelError(
                f"{context.label(self)}: its lists make {total:,} pairs, and the limit is "
                f"{_MOST_PAIRS:,}. Divide them into groups that can meet."
            )
        within = combinations_with_replacement(both, 2)
        for a, b in chain(product(only_a, both + only_b), within, product(both, only_b)):
            if isinstance(a, LineCollider) and isinstance(b, LineCollider):
                yield a, b
            elif a is not b and min(a.mass, b.mass) < np.inf:
                # Each line keeps its own ends clear of a solid that it is tied to.
                sides = ([replace(line) for line in getattr(x, "lines", [x])] for x in (a, b))
                yield from product(*sides)
