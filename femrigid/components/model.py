"""The model: a description, which running does not change."""

import re
from collections.abc import Iterator
from typing import Any, TypeVar

from femrigid import _checks as checks
from femrigid._pickles import public
from femrigid.components.base import Component, Field
from femrigid.errors import ModelError, UnknownName

AnyComponent = TypeVar("AnyComponent", bound=Component)


def _gravity(value: Any, what: str) -> Any:
    return value if isinstance(value, Field) else checks.vector(value, what)


@public
class Model(checks.Settings):
    """Components, under gravity. Iterating gives the components, in the order they were added.

    Parameters
    ----------
    gravity : (3,), m/s², world axes; or a `CentralGravity`.
    """

    gravity = checks.Checked(_gravity)

    def __init__(self, gravity: Any = (0, 0, -9.80665)) -> None:
        self.gravity = gravity
        self._components: dict[str, Component] = {}
        self._names: dict[Component, str] = {}
        self._counts: dict[str, int] = {}

    def add(self, component: AnyComponent) -> AnyComponent:
        """Add a component and all that it is attached to, and return it."""
        if not isinstance(component, Component):
            remedy = "Add a component, such as a RigidBody or a Tether."
            raise checks.refuse("Model.add: the argument", component, remedy)
        new = self._newcomers(component)
        given: dict[str | None, Component] = {}
        for part in new:
            part._join(self)
            if part._named:
                other = self._components.get(str(part.name)) or given.setdefault(part.name, part)
                if other is not part:
                    raise ModelError(
                        f"{part.label}: the model already has a {type(other).__name__} of that "
                        "name. Give each component its own name."
                    )
        for part in new:
            name = str(part.name) if part._named else self._free_name(part, given)
            self._components[name], self._names[part] = part, name
            part.name = part.name or name
        checks.note_change()
        return component

    def remove(self, component: Component | str) -> None:
        """Take out a component, given itself or its name. What it is attached to stays.

        Raises
        ------
        ModelError : if others are still attached to it. Remove those first.
        """
        if isinstance(component, str):
            component = self[component]
        if not isinstance(component, Component) or component not in self._names:
            remedy = "Give a component of this model, or its name."
            raise checks.refuse("Model.remove: the argument", component, remedy)
        if users := [part for part in self if component in part._needs()]:
            names = ", ".join(f"{type(part).__name__} {self._names[part]!r}" for part in users)
            raise ModelError(
                f"{component.label} cannot be removed while this is attached to it: {names}. "
                "Remove that first."
            )
        del self._components[self._names.pop(component)]
        checks.note_change()

    @property
    def water(self) -> Any:
        """The `Water` that was added to the model, or None. Its attributes may be set."""
        return next((part for part in self if getattr(part, "_is_water", False)), None)

    @property
    def wind(self) -> Any:
        """The `Wind` that was added to the model, or None. Its attributes may be set."""
        return next((part for part in self if getattr(part, "_is_wind", False)), None)

    def __getitem__(self, name: str) -> Any:
        if name not in self._components:
            known = ", ".join(map(repr, list(self._components)[:20])) or "none"
            raise UnknownName(f"The model has no component {name!r}. It has: {known}.")
        return self._components[name]

    def __iter__(self) -> Iterator[Component]:
        return iter(self._names)

    def __contains__(self, item: object) -> bool:
        return item in self._components or item in self._names

    def __repr__(self) -> str:
        return f"<Model of {len(self._names)} components>"

    def _settings_now(self) -> dict[str, Any]:
        return {**super()._settings_now(), "components": tuple(self._names)}

    def _newcomers(self, component: Component) -> list[Component]:
        """The components not yet here, each after those that it needs."""
        found: dict[Component, None] = {}
        seen, pending = set(), [(component, False)]
        while pending:
            part, ready = pending.pop()
            if ready:
                found[part] = None
            elif part not in seen and part not in self._names:
                seen.add(part)
                pending += [(part, True), *((need, False) for need in reversed(part._needs()))]
        return list(found)

    def _free_name(self, component: Component, taken: dict[Any, Component]) -> str:
        stem = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", type(component).__name__).lower()
        name = component.name
        while name is None or name in self._components or name in taken:
            self._counts[stem] = self._counts.get(stem, 0) + 1
            name = f"{stem}{self._counts[stem]}"
        return name
