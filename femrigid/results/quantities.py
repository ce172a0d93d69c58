"""What the pictures can colour lines by."""

from typing import NamedTuple

import numpy as np

from femrigid.results.state import Record


class Quantity(NamedTuple):
    name: str
    unit: str

    def of(self, line: Record, frames: slice | None = None) -> np.ndarray:
        """By segment, in a state or in some frames of a run. Of two nodes, the larger counts."""
        if frames is not None:
            source = self.name if self.name in line.fields else "nodes"
            line = line._with({source: line.fields[source][frames]})
        if self.name == "tension":
            return np.asarray(line.tension)[..., None] if line.kind == "strut" else line.tension
        if (values := getattr(line, self.name, None)) is None:
            return np.zeros_like(line.nodes[..., 1:, 0])  # a tether has no torque
        before, after = values[..., :-1], values[..., 1:]
        return np.where(abs(before) > abs(after), before, after)


TENSION = Quantity("tension", "N")
ALL = {x.name: x for x in (TENSION, Quantity("curvature", "1/m"), Quantity("torque", "N·m"))}
