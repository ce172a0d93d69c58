"""The state of a `Simulation`, whose fields are worked out only when they are read."""

from collections.abc import Iterator, Mapping
from typing import Any

from femrigid.components.context import BuildContext
from femrigid.components.report import Report
from femrigid.engine.frames import Frame, Frames
from femrigid.results.state import Energy, Record, Records, State


class Present:
    """Makes the states of one run."""

    def __init__(self, context: BuildContext, sample: Frames) -> None:
        self._context, self._names = context, dict(context.model._names)
        blank = Records({name: report.record({}) for name, report in context.reports.items()}, {})
        self._templates = {
            name: {**vars(blank[name]), "_report": report, "_getters": report.getters(sample)}
            for name, report in context.reports.items()
        }
        for template in self._templates.values():
            del template["fields"]

    def state(self, frame: Frame, time: float, energy: list[float]) -> State:
        state = object.__new__(State)
        own = state.__dict__
        own["records"], own["_names"] = _Records(self._templates, frame), self._names
        own["time"], own["energy"], own["residual"] = time, tuple.__new__(Energy, energy), None
        if events := self._context.events():
            own["events"] = tuple(event for event in events if event.time <= time)
        return state


class _Records(Mapping[str, Record]):
    __slots__ = "_frame", "_made", "_templates"

    def __init__(self, templates: dict[str, dict[str, Any]], frame: Frame) -> None:
        self._templates, self._frame = templates, frame
        self._made: dict[str, Record] = {}

    def __getitem__(self, name: str) -> Record:
        if (record := self._made.get(name)) is None:
            record = object.__new__(_Record)
            record.__dict__.update(self._templates[name], _frame=self._frame, _read={})
            self._made[name] = record
        return record

    def __contains__(self, name: object) -> bool:
        return name in self._templates

    def __iter__(self) -> Iterator[str]:
        return iter(self._templates)

    def __len__(self) -> int:
        return len(self._templates)

    def __reduce__(self) -> Any:
        return dict, (dict(self),)


class _Record(Record):
    _report: Report
    _getters: dict[str, Any]
    _frame: Any
    _read: dict[str, Any]  # the fields so far, which the user may change in place

    def __getattr__(self, name: str) -> Any:
        if name in self._getters:
            if (values := self._read.get(name)) is None:
                values = self._read[name] = self._getters[name](self._frame)[0].copy()
            return values
        if name != "fields":
            return super().__getattr__(name)
        found = {key: values[0].copy() for key, values in self._report.read(self._frame).items()}
        self.__dict__.update(fields=found | self._read, _getters={})
        return self.fields

    def __reduce__(self) -> Any:
        arguments = self.kind, self.fields, self.constants, dict(self._declared)
        return Record, arguments, {k: x for k, x in vars(self).items() if not k.startswith("_")}
