"""Tell the user when a rigid line has taken an impulse, which has no finite peak."""

import math

import numpy as np

from femrigid import _checks as checks
from femrigid.components.context import BuildContext
from femrigid.engine.builder import Instances
from femrigid.engine.frames import Frames

# A peak of this many times the model's own scale of force is a line that snapped taut. A single
# link has no slack, but a light body that flails on it gives sharp, finite peaks.
_SNAP, _SNAP_OF_ONE_LINK = 40.0, 400.0
# An impulse counts once the peak would take this fraction of √(length / g) to give it.
_JERK = 0.01


class ImpulseWatch:
    """For `BuildContext.watchers`. The first output of each of `parts` is a tension."""

    def __init__(
        self, context: BuildContext, parts: Instances, multipliers: np.ndarray, length: float
    ) -> None:
        self._context, self._label = context, context.builder.owner
        self._parts, self._length = parts, length
        self._multipliers = slice(multipliers[0], multipliers[-1] + 1)
        self._snap = _SNAP if len(multipliers) > 1 else _SNAP_OF_ONE_LINK
        self._scale: float | None = None  # N
        context.watchers.append(self)

    def __call__(self, frames: Frames, peaks: np.ndarray) -> None:
        impulses = self._context.assembled.system.impulses[self._multipliers]
        if self._scale is None:
            # Velocities that do not fit at the start have a warning of their own.
            impulses[:], self._scale = 0.0, 0.0
        peak = peaks[self._parts.outputs][:: self._parts.width].max()
        if peak > self._snap * self._scale:
            self._scale = max(self._scale, self._ordinary(frames))
        jerked = impulses.max() > _JERK * max(peak, self._scale) * math.sqrt(self._length / 9.81)
        if (jerked and impulses.max() > self._rounding()) or peak > self._snap * self._scale:
            self._context.watchers.remove(self)
            checks.warn(
                f"{self._label} is rigid, and took an impulse by t = {frames.time[-1]:.6g} s. That "
                "has no finite peak, so its peak_tension is not the snap load. For that, use a "
                "Tether; or keep the line taut and its drive smooth."
            )

    def _ordinary(self, frames: Frames) -> float:
        """N: what the frames show, what the model weighs, and what its energy gives in a swing."""
        context, tensions = self._context, abs(frames.output(self._parts)[..., 0]).max(axis=1)
        weight = context.total_mass * np.linalg.norm(context.builder.gravity)
        swing = 2 * frames.energy[:, 0].max() / self._length
        return float(np.quantile(tensions, 0.9) + weight + swing) + self._rounding()

    def _rounding(self) -> float:
        """N·s: that of a change of speed by a millionth of the length in a second."""
        return 1e-6 * self._context.total_mass * self._length
