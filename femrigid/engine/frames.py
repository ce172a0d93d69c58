"""The raw state of a system at some instants, from which components read their results."""

from typing import NamedTuple, Self

import numpy as np

from femrigid.engine.assembled import AssembledSystem
from femrigid.engine.builder import Instances


class Frames(NamedTuple):
    """Raw frames. Node arrays are `(frames, nodes, 4)`; points are relative to `reference`."""

    time: np.ndarray
    q: np.ndarray
    v: np.ndarray
    force: np.ndarray
    reference: np.ndarray  # (frames, 3, 4): position, velocity, acceleration
    outputs: np.ndarray  # then the histories
    energy: np.ndarray  # (frames, 3): kinetic, potential, work
    peaks: np.ndarray  # (frames, 2, outputs): the largest of each since the frame before, and when

    def position(self, nodes: int | slice) -> np.ndarray:
        """World positions of points, in m."""
        return self._absolute(self.q[:, nodes, :3], 0)

    def velocity(self, nodes: int | slice) -> np.ndarray:
        """World velocities of points, in m/s."""
        return self._absolute(self.v[:, nodes, :3], 1)

    def output(self, instances: Instances) -> np.ndarray:
        """`(frames, instances, outputs)`."""
        return self.outputs[:, instances.outputs].reshape(len(self.time), -1, instances.width)

    def history(self, instances: Instances) -> np.ndarray:
        """`(frames, size)`: their `Batch.history`."""
        return self.outputs[:, instances.history]

    def _absolute(self, relative: np.ndarray, order: int) -> np.ndarray:
        reference = self.reference[:, order, :3]
        return relative + (reference[:, None] if relative.ndim == 3 else reference)

    @classmethod
    def of_rows(
        cls, time: np.ndarray, rows: np.ndarray, assembled: AssembledSystem, peaks: np.ndarray
    ) -> Self:
        """Views of rows that have q, v, force, the reference, the outputs and the energy."""
        n, outputs = len(assembled.kinds), len(assembled.stored)
        nodes, values = rows[:, : 12 * (n + 1)], rows[:, 12 * (n + 1) :]
        nodes = nodes.reshape(len(rows), 3 * (n + 1), 4)
        state = nodes[:, :n], nodes[:, n : 2 * n], nodes[:, 2 * n : 3 * n], nodes[:, 3 * n :]
        return cls(time, *state, values[:, :outputs], values[:, outputs : outputs + 3], peaks)

    def last_row(self) -> np.ndarray:
        """The last frame, as `of_rows` takes it."""
        return np.concatenate([part[-1].ravel() for part in self[1:-1]])

    @classmethod
    def now(cls, assembled: AssembledSystem) -> "Frames":
        """The system's present state, as one frame."""
        system = assembled.system
        assembled.assemble()
        assembled.measure()
        energy = system.kinetic, system.potential, system.work
        parts = system.time, system.q, system.v, system.force, system.reference, assembled.stored
        peaks = assembled.outputs, np.full(len(assembled.outputs), system.time)
        return cls(*(np.array(part)[None] for part in (*parts, energy, peaks)))


class Unshifted(Frames):
    """For a reference that stays at the origin. Positions and velocities are views."""

    def _absolute(self, relative: np.ndarray, order: int) -> np.ndarray:
        return relative
