"""What all components and attachments have in common."""

from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid.components.context import BuildContext
from femrigid.engine.builder import Site
from femrigid.errors import ModelError

ANY_SHAPE = (
    "Give a line, a body with a mesh, a PointMass with a radius, or an Obstacle. A Floor carries "
    "everything without a Contact."
)


class Component(checks.Settings):
    """A part of a model. Without a `name`, the model gives it one, such as "tether1"."""

    name: str | None

    # Components are built in this order: surroundings, then what moves, then what acts on all that.
    _stage = 1
    # Loads take the components that have mass in this order, which fixes the order of all sums.
    _massless, _load_order = False, 3
    # The kind of record that it needs from a starting state, if it has values of its own.
    _starts_from: str | None = None

    # Whether `equilibrium` should try again with friction, where nothing holds without it.
    _has_friction: Any = False

    def __init__(self, name: str | None = None) -> None:
        if name is not None and not (isinstance(name, str) and name):
            raise checks.refuse(f"{type(self).__name__}: name", name, "Give some text.")
        self.name, self._named = name, name is not None

    @property
    def label(self) -> str:
        """The kind and the name, for messages."""
        return type(self).__name__ + ("" if self.name is None else f" {self.name!r}")

    def __repr__(self) -> str:
        return f"<{self.label}>"

    def _needs(self) -> list["Component"]:
        """The components that this one is attached to."""
        owners = (getattr(value, "_owner", value) for value in vars(self).values())
        return [owner for owner in owners if isinstance(owner, Component) and owner is not self]

    def _join(self, model: Any) -> None:
        """Raise `ModelError` if this cannot be added to the model."""

    def _cannot_touch(self) -> str | None:
        """The remedy, if it is plain before a build that it cannot be in a `Contact`."""
        return ANY_SHAPE if self._massless or self._stage != 1 else None

    def _motions(self, record: Any) -> list[tuple[Any, float, bool]]:
        """Each signal that moves it, with its value in a state, and whether that is an angle."""
        return []

    def _law_text(self) -> str:
        """Whatever decides its forces and is not among its attributes."""
        return ""

    def _law_arguments(self) -> list[str]:
        """The attributes that count only through `_law_text`."""
        return []

    def _build(self, context: BuildContext) -> Any:
        """Add nodes and elements to the context. `context.parts(self)` gives the result to
        others."""
        raise NotImplementedError


class Field(checks.Settings):
    """Gravity that is not uniform."""

    def _prepare(self, context: BuildContext) -> None:
        """Before any component is built: set `context.builder.reference`, if need be."""

    def _apply(self, context: BuildContext) -> None:
        """After they all are: add the elements that pull on them."""
        raise NotImplementedError


class Attachment(checks.Settings):
    """A point that lines, springs and forces can hold on to."""

    _refusal = ""  # the remedy, if only some components may take it

    def _site(self, context: BuildContext) -> Site:
        raise NotImplementedError

    def _described(self, context: BuildContext) -> np.ndarray:
        """Its world position at t = 0, whatever state the run starts from."""
        raise NotImplementedError


class FixedPoint(Attachment):
    position = checks.Checked(checks.vector)

    def __init__(self, position: np.ndarray) -> None:
        self.position = position

    def __repr__(self) -> str:
        return repr(tuple(self.position.tolist()))

    def _site(self, context: BuildContext) -> Site:
        return Site(int(context.builder.points([context.local(self.position)], free=False)[0]))

    def _described(self, context: BuildContext) -> np.ndarray:
        return self.position


def attachment(value: Any, what: str) -> Attachment:
    """Check an attachment."""
    if isinstance(value, Attachment):
        if value._refusal:
            raise checks.refuse(what, value, value._refusal)
        return value
    if hasattr(value, "point") or hasattr(value, "node"):
        call = "point((x, y, z))" if hasattr(value, "point") else "node(i)"
        raise checks.refuse(what, value, f"Say where on it, with .{call}.")
    try:
        return FixedPoint(checks.vector(value, what))
    except ModelError:
        remedy = (
            "Give three finite numbers, a PointMass, a DrivenPoint, body.point(...) or "
            "line.node(i)."
        )
        raise checks.refuse(what, value, remedy) from None
