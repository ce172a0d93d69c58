"""How one component appears in results."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from femrigid.engine.builder import Instances
from femrigid.engine.frames import Frames
from femrigid.results.fields import FieldInfo, interval_peaks
from femrigid.results.state import Record

Getter = Callable[[Frames], np.ndarray]  # an array with frames first
# Some fields by name. With a function for each, a controller pays only for those that it reads.
Reader = Callable[[Frames], dict[str, np.ndarray]] | Mapping[str, Getter]


@dataclass(frozen=True)
class Report:
    kind: str
    readers: tuple[Reader, ...]  # a later one may replace a field
    info: Mapping[str, FieldInfo]  # of its fields, constants and peaks
    constants: Mapping[str, Any]
    # The largest first output of each instance, over all steps.
    peaks: Mapping[str, Instances | list[Instances]]

    def read(self, frames: Frames) -> dict[str, np.ndarray]:
        found: dict[str, np.ndarray] = {}
        for reader in self.readers:
            if callable(reader):
                found |= reader(frames)
            else:
                found |= {name: getter(frames) for name, getter in reader.items()}
        return found

    def getters(self, frames: Frames) -> dict[str, Getter]:
        """For the fields that can be read alone. Any frames will do."""
        found: dict[str, Getter] = {}
        for reader in self.readers:
            for name in reader(frames) if callable(reader) else ():
                found.pop(name, None)
            found |= {} if callable(reader) else reader
        return found

    def peak_places(self, field: str) -> np.ndarray:
        """Where those are among the outputs of the system."""
        parts = found if isinstance(found := self.peaks[field], list) else [found]
        return np.concatenate([np.arange(x.outputs.start, x.outputs.stop, x.width) for x in parts])

    def extended(self, read: Reader, info: Mapping[str, FieldInfo], **constants: Any) -> "Report":
        """With further fields, such as those that a load keeps for the component."""
        return replace(
            self,
            readers=(*self.readers, read),
            info={**self.info, **info},
            constants={**self.constants, **constants},
        )

    def with_interval_peaks(self) -> "Report":
        """As it appears in a run: with the peaks from each frame to the next."""
        places = {peak: self.peak_places(peak) for peak in self.peaks}

        def read(frames: Frames) -> dict[str, np.ndarray]:
            found: dict[str, np.ndarray] = {}
            for peak, columns in places.items():
                values, rows = frames.peaks[:, 0, columns], np.arange(len(frames.time))
                times = frames.peaks[rows, 1, columns[values.argmax(axis=1)]]
                found.update(zip(interval_peaks(peak), (values, times), strict=True))
            return found

        info = {
            field: FieldInfo(unit, interpolation="step", internal=True)
            for peak in self.peaks
            for field, unit in zip(
                interval_peaks(peak), (self.record({}).info(peak).unit, "s"), strict=True
            )
        }
        return self.extended(read, info) if self.peaks else self

    def record(self, fields: Mapping[str, Any], **peaks: np.ndarray) -> Record:
        return Record(self.kind, fields, {**self.constants, **peaks}, self.info)
