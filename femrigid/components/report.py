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
    peaks: Mapping[str, Instances]  # the largest first output of each instance, over all steps

    def extended(self, read: Reader, info: Mapping[str, FieldInfo]) -> "Report":
        """With further fields, such as those that a load keeps for the component."""
        return replace(
            self,
            read=lambda frames: {**self.read(frames), **read(frames)},
            info={**self.info, **info},
        )

    def record(self, fields: Mapping[str, Any], **peaks: np.ndarray) -> Record:
        return Record(self.kind, fields, {**self.constants, **peaks}, self.info)
