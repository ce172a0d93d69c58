"""The state of a `Simulation`, whose fields are worked out only when they are read."""

from functools import cached_property
from typing import Any

import numpy as np

from femrigid.analysis.recorder import frame_type
from femrigid.components.context import BuildContext
from femrigid.components.report import Report
from femrigid.engine.frames import Frames
from femrigid.results.state import Energy, Event, Record, Records, State


class Layout:
    """How the states of one run are read from a row of `Frames`, of which `sample` is one."""

    def __init__(self, context: BuildContext, sample: np.ndarray) -> None:
        self.context, self.names = context, dict(context.model._names)
        self._kind = frame_type(context)
        blank = Records({name: report.record({}) for name, report in context.reports.items()}, {})
        self.types: dict[Any, type] = {
            name: self._record_type(blank[name], report, sample)
            for name, report in context.reports.items()
        }
        self.types |= {part: self.types[x] for part, x in self.names.items() if x in self.types}

    def frames(self, row: np.ndarray, time: float) -> Frames:
        return self._kind.of_rows(np.array([time]), row[None], self.context.assembled, row[:0])

    def _record_type(self, blank: Record, report: Report, sample: np.ndarray) -> type:
        """With a descriptor for each field that can be read alone."""
        members = {key: x for key, x in vars(blank).items() if key != "fields"}
        numbers = np.arange(len(sample), dtype=float)
        for name, getter in report.getters(self.frames(sample, 0.0)).items():
            with np.errstate(all="ignore"):
                found = getter(self.frames(numbers, 0.0))
            # A field that is only a view of the row needs no more than its places there.
            is_view = np.shares_memory(found, numbers)
            members[name] = _Field(name, found[0].astype(int) if is_view else None, getter)
        return type("Record", (_Record,), {**members, "_layout": self, "_report": report})


class _Field:
    """Read once, and then an attribute of the record."""

    def __init__(self, name: str, places: Any, getter: Any) -> None:
        self._name, self._places, self._getter = name, places, getter

    def __get__(self, record: Any, kind: type) -> Any:
        own = record.__dict__
        if self._places is None:
            values = self._getter(record._frames)[0].copy()
        else:
            values = own["_row"][self._places]
        own[self._name] = values
        return values


class _Record(Record):
    _layout: Layout
    _report: Report
    _row: np.ndarray
    _time: float

    @cached_property
    def _frames(self) -> Frames:
        return self._layout.frames(self._row, self._time)

    @cached_property
    def fields(self) -> dict[str, Any]:  # type: ignore[override]
        found = {name: values[0].copy() for name, values in self._report.read(self._frames).items()}
        # The user may change an array in place, by either name.
        alone = (name for name in found if isinstance(vars(type(self)).get(name), _Field))
        return found | {name: getattr(self, name) for name in alone}

    def __reduce__(self) -> Any:
        arguments = self.kind, self.fields, self.constants, dict(self._declared)
        return Record, arguments, {k: x for k, x in vars(self).items() if not k.startswith("_")}


class Present(State):
    """It owns its row, so it stays as it is when the run goes on."""

    residual = None
    _layout: Layout
    _row: np.ndarray
    _made: dict[type, Record]

    def __getitem__(self, key: Any) -> Record:
        try:
            kind = self._layout.types[key]
        except (KeyError, TypeError):
            return super().__getitem__(key)
        if (record := self._made.get(kind)) is None:
            record = self._made[kind] = object.__new__(kind)
            own: dict[str, Any] = record.__dict__
            own["_row"], own["_time"] = self._row, self.time
        return record

    @property
    def _names(self) -> Any:  # type: ignore[override]
        return self._layout.names

    @cached_property
    def records(self) -> dict[str, Record]:  # type: ignore[override]
        return {name: self[name] for name in self._layout.context.reports}

    @cached_property
    def energy(self) -> Energy:  # type: ignore[override]
        return Energy(*self._layout.frames(self._row, self.time).energy[0].tolist())

    @cached_property
    def events(self) -> tuple[Event, ...]:  # type: ignore[override]
        return tuple(event for event in self._layout.context.events() if event.time <= self.time)

    def __reduce__(self) -> Any:
        return State, (self.time, self.records, self.energy, {}, self.residual, self.events)


# Fingerprints of sweep cases hold the name of the class.
Present.__name__ = Present.__qualname__ = "State"
