"""The values of components, and of a whole model at one instant."""

from collections.abc import Iterable, Iterator, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from femrigid._checks import unknown_setting
from femrigid._pickles import public
from femrigid.errors import UnknownName
from femrigid.results import derived
from femrigid.results.fields import UNDECLARED, FieldInfo


class Energy(NamedTuple):
    """In J. `potential` is that of gravity and of all that is elastic.

    `work` is what winches have put in, so `total - work` changes only by damping, drag, friction,
    applied loads and driven motion.
    """

    kinetic: Any
    potential: Any
    work: Any

    @property
    def total(self) -> Any:
        """`kinetic` plus `potential`, in J. The former includes added mass."""
        return self.kinetic + self.potential


class Event(NamedTuple):
    """Something that happened at an instant: `time` in s, the `component`'s name, and a `kind`."""

    time: float
    component: str
    kind: str


class Record:
    """One component's values, as attributes: what `result[component]` and `state[component]` give.

    `fields` change with time, and have frames first in a result. `constants` hold for the run.
    `kind` is "point", "body", "line", "strut", "joint" and so on.
    """

    kind: str
    fields: Mapping[str, Any]
    constants: Mapping[str, Any]
    _declared: Mapping[str, FieldInfo] = MappingProxyType({})
    _floor: "Record | None" = None  # what a line may lie on

    def __init__(
        self,
        kind: str,
        fields: Mapping[str, Any],
        constants: Mapping[str, Any],
        declared: Mapping[str, FieldInfo] | None = None,
    ) -> None:
        vars(self).update(kind=kind, fields=fields, constants=constants)
        if declared:
            vars(self)["_declared"] = declared

    def __setattr__(self, name: str, value: Any) -> None:
        # A run that starts from a state would pass over a misspelt field.
        if name[:1] != "_" and name not in (*vars(self), *self.fields, *self.constants):
            raise unknown_setting(f"A {self.kind}", name, dir(self))
        super().__setattr__(name, value)

    def info(self, name: str) -> FieldInfo:
        """The unit, the axes and the interpolation of a field or a constant."""
        if name in self._derived():
            return derived.BY_KIND[self.kind][name].info
        return self._declared.get(name) or UNDECLARED.get(name, FieldInfo())

    def _with(self, fields: Mapping[str, Any]) -> "Record":
        record = Record(self.kind, fields, self.constants, self._declared)
        if self._floor:
            record._floor = self._floor
        return record

    def _derived(self) -> list[str]:
        """The fields that are worked out when they are asked for."""
        known = derived.BY_KIND.get(self.kind, {}).items()
        return [name for name, x in known if x.source in self.fields and name not in self.fields]

    def _series(self, name: str) -> Any:
        """A field, of which a slice of frames reads or works out only those."""
        if name in self.fields:
            return self.fields[name]
        return derived.BY_KIND[self.kind][name].of(self.fields, self._floor)

    def _exported(self) -> dict[str, Any]:
        return {name: x for name, x in self.fields.items() if not self.info(name).internal}

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in self.fields:
            # The field of a stored run is read here.
            values = self.fields[name]
            values = values if np.isscalar(values) else np.asarray(values)
            return values != 0 if name == "released" else values
        if name in self.constants:
            return self.constants[name]
        if name in self._derived():
            return np.asarray(self._series(name))[()]
        if name == "release_time" and "released_at" in self.fields:
            released, times = (np.ravel(self.fields[key]) for key in ("released", "released_at"))
            return float(times[-1]) if released.any() else np.nan
        raise AttributeError(f"A {self.kind} has no {name!r}. It has: {', '.join(dir(self))}.")

    def __dir__(self) -> list[str]:
        names = [name for name in (*self.fields, *self.constants) if not self.info(name).internal]
        return names + self._derived() + ["release_time"] * ("released_at" in self.fields)

    def __repr__(self) -> str:
        return f"<{self.kind}: {', '.join(dir(self))}>"


class Records:
    """Records by component or by name. Iterating gives the names."""

    events: tuple[Event, ...] = ()

    def __init__(
        self, records: Mapping[str, Record], names: Mapping[Any, str], events: Iterable[Event] = ()
    ) -> None:
        self.records, self._names = records, names
        self._show_floor()
        if events := tuple(events):
            self.events = events

    def __getitem__(self, key: Any) -> Record:
        if (name := self._name(key)) not in self.records:
            if hasattr(key, "_derived_from") and (derived := key._derived_from(self)):
                return derived
            known = ", ".join(map(repr, list(self.records)[:20])) or "none"
            raise UnknownName(f"There are no values for {key!r}. There are for: {known}.")
        return self.records[name]

    def __contains__(self, key: Any) -> bool:
        return self._name(key) in self.records

    def __iter__(self) -> Iterator[str]:
        return iter(self.records)

    def __getstate__(self) -> dict[str, Any]:
        # Components lose their identity on the way to another process; their names find them.
        return {**vars(self), "_names": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._show_floor()

    def _show_floor(self) -> None:
        """Let each line know what it may lie on."""
        for floor in (x for x in self.records.values() if x.kind == "floor"):
            for line in (x for x in self.records.values() if x.kind == "line"):
                line._floor = floor

    def _name(self, key: Any) -> Any:
        if isinstance(key, str) or not hasattr(key, "_named"):
            return key if isinstance(key, str) else None
        # A name that some other model made up says nothing, while the real owners are known.
        return self._names.get(key, key.name if key._named or not self._names else None)


@public
class State(Records):
    """A model at one instant: `state[component]` or `state["name"]` gives its values.

    `time` is in s, and `events` are those up to then. An equilibrium also has `residual`: the
    largest unbalanced force on a node, as a fraction of the largest force that acts in the model.
    """

    _neighbours: "tuple[State, State] | None" = None  # the frames that it lies between

    def __init__(
        self,
        time: float,
        records: Mapping[str, Record],
        energy: Energy,
        names: Mapping[Any, str],
        residual: float | None = None,
        events: Iterable[Event] = (),
    ) -> None:
        super().__init__(records, names, events)
        self.time, self.energy, self.residual = time, energy, residual

    def __repr__(self) -> str:
        return f"<State of {len(self.records)} components at t = {self.time:g} s>"
