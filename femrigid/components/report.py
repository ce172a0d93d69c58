"""How one component appears in results."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from femrigid.engine.builder import Instances
from femrigid.engine.frames import Frames
from femrigid.results.fields import FieldInfo
from femrigid.results.state import Record

Reader = Callable[[Frames], dict[str, np.ndarray]]  # arrays with frames first


@dataclass(frozen=True)
class Report:
    kind: str
    read: Reader
    info: Mapping[str, FieldInfo]  # of its fields, constants and peaks
    constants: Mapping[str, Any]
    # The largest first output of each instance, over all steps.
    peaks: Mapping[str, Instances | list[Instances]]

    def peak_places(self, field: str) -> np.ndarray:
        """Where those are among the outputs of the system."""
        parts = found if isinstance(found := self.peaks[field], list) else [found]
        return np.concatenate([np.arange(x.outputs.start, x.outputs.stop, x.width) for x in parts])

    def extended(self, read: Reader, info: Mapping[str, FieldInfo], **constants: Any) -> "Report":
        """With further fields, such as those that a load keeps for the component."""
        return replace(
            self,
            read=lambda frames: {**self.read(frames), **read(frames)},
            info={**self.info, **info},
            constants={**self.constants, **constants},
        )

    def record(self, fields: Mapping[str, Any], **peaks: np.ndarray) -> Record:
        return Record(self.kind, fields, {**self.constants, **peaks}, self.info)
