"""The fields of results that a linear model gives."""

from typing import Any, NamedTuple

import numpy as np

from femrigid import _checks as checks
from femrigid.analysis.linear.probe import Probe, turn_between
from femrigid.engine.frames import Frames
from femrigid.errors import ModelError
from femrigid.results.fields import FieldInfo
from femrigid.results.state import Record

_SHAPE = "Give (component, field) or (component, field, index), such as (hinge, 'travel')."


def records(probe: Probe, names: Any) -> dict[str, Record]:
    """Those of these components now. Places are from the reference, and so keep their digits."""
    frames = Frames.now(probe.assembled)
    frames = frames._replace(reference=np.zeros_like(frames.reference))
    reports = {name: probe.context.reports[name] for name in names}
    return {
        name: report.record({key: values[0] for key, values in report.read(frames).items()})
        for name, report in reports.items()
    }


def difference(info: FieldInfo, start: Any, end: Any) -> np.ndarray:
    """From one value of a field to another. That of an orientation is a turn."""
    if info.interpolation == "quaternion":
        return turn_between(start, end)
    change = np.subtract(end, start, dtype=float)
    return change - 2 * np.pi * np.round(change / (2 * np.pi)) * (info.interpolation == "angle")


class _Output(NamedTuple):
    component: str
    field: str
    info: FieldInfo
    value: np.ndarray
    entries: np.ndarray  # of its flattened change


class Outputs:
    """Calling it gives their change from the probe's own state."""

    def __init__(self, probe: Probe, outputs: Any) -> None:
        checks.instance(list | tuple, f"a list. {_SHAPE[:-1]}")(outputs, "linearize: outputs")
        self._probe, self.names, magnitudes = probe, list[str](), [np.zeros(0)]
        self._outputs = [self._chosen(x, f"linearize: outputs[{k}]") for k, x in enumerate(outputs)]
        for output in self._outputs:
            shape = difference(output.info, output.value, output.value).shape
            places = (np.unravel_index(entry, shape) for entry in output.entries)
            stem = f"{output.component}_{output.field}"
            self.names += [stem + "".join(f"[{k}]" for k in place) for place in places]
            magnitudes.append(np.full(len(output.entries), abs(output.value).max()))
        self.magnitude = np.concatenate(magnitudes)

    def __call__(self) -> np.ndarray:
        now = records(self._probe, {output.component for output in self._outputs})
        changes = (
            np.ravel(difference(info, value, getattr(now[component], field)))[entries]
            for component, field, info, value, entries in self._outputs
        )
        return np.concatenate([np.zeros(0), *changes])

    def _chosen(self, output: Any, what: str) -> _Output:
        if not (isinstance(output, tuple | list) and len(output) in (2, 3)):
            raise checks.refuse(what, output, _SHAPE)
        component, field, index = (*output, ...)[:3]
        names = self._probe.context.model._names
        name = next((x for part, x in names.items() if component is part or component == x), None)
        if name not in self._probe.context.reports:
            raise checks.refuse(what, output, "The model has no such component with results.")
        record = records(self._probe, [name])[name]
        known = [x for x in dir(record) if x in record.fields or x == "curvature"]
        known = [x for x in known if record.info(x).interpolation != "step"]
        if not (isinstance(field, str) and field in known):
            raise checks.refuse(
                what, output, f"The smooth fields of {name!r} are: {', '.join(known)}."
            )
        info, value = record.info(field), np.asarray(getattr(record, field), float)
        change = difference(info, value, value)
        try:
            entries = np.ravel(np.arange(change.size).reshape(change.shape)[index])
        except (IndexError, TypeError, ValueError):
            raise ModelError(
                f"{what}: the index {index!r} does not fit {field}, of the shape {change.shape}."
            ) from None
        return _Output(name, field, info, value, entries)
