"""The damping of MoorDyn's external loads."""

from typing import Any

import numpy as np

from femrigid.components.base import Attachment, Component
from femrigid.components.context import BuildContext
from femrigid.components.loads.kernels import DAMPER
from femrigid.engine.frames import Frames
from femrigid.engine.system import UPRIGHT
from femrigid.results.fields import FORCE


class Damper(Component):
    """Along each axis, the force is -linear · v - quadratic · |v| v. Its result is `force`.

    Parameters
    ----------
    at : an attachment.
    linear, quadratic : (3,), N·s/m and N·s²/m².
    axes : (3, 3), as columns in the frame of the body that `at` is on; the world's by default.
    chord, segments : it is spread along this vector of that frame, as over the nodes of a rod.
        |v| across the rod is then that of x and y together.
    """

    _massless = True
    at: Attachment
    linear: Any
    quadratic: Any
    axes: Any
    chord: Any
    segments: int

    def __init__(
        self,
        at: Attachment,
        linear: np.ndarray,
        quadratic: np.ndarray,
        name: str,
        axes: np.ndarray | None = None,
        chord: Any = (0, 0, 0),
        segments: int = 0,
    ) -> None:
        super().__init__(name)
        self.at, self.linear, self.quadratic = at, linear, quadratic
        self.axes, self.chord, self.segments = axes, chord, segments

    def _build(self, context: BuildContext) -> None:
        site, count = context.site(self.at), self.segments
        offsets = site.offset + np.outer(np.linspace(0, 1, count + 1), self.chord)
        shares = np.convolve(np.ones(count), [0.5, 0.5]) / count if count else [1.0]
        turn, axes = (UPRIGHT, np.eye(3)) if self.axes is None else (site.rotation, self.axes)
        nodes = [(context.builder.dependent(site._replace(offset=tuple(x))), turn) for x in offsets]
        coefficients = np.outer(shares, [*self.linear, *self.quadratic])
        rows = [(*row, *axes.ravel(), bool(count)) for row in coefficients]
        dampers = context.builder.add(DAMPER, nodes, rows)

        def read(frames: Frames) -> dict[str, np.ndarray]:
            return {"force": frames.output(dampers).sum(axis=1)}

        context.report(self, "load", read, {"force": FORCE})
