"""The raw state of a system at some instants, from which components read their results."""

from typing import NamedTuple

import numpy as np

from femrigid.engine.assembled import AssembledSystem
from femrigid.engine.builder import Instances

_FEW = 300  # numbers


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
        if relative.size > _FEW and not reference.any():
            # NumPy copies items of 24 bytes several times as fast as rows of three numbers.
            return relative.view("V24").copy().view(float)
        return relative + (reference[:, None] if relative.ndim == 3 else reference)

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


class Frame:
    """One frame, from its rows of a stepper's buffer. It reads as `Frames` do, and cuts out only
    the parts that are asked for."""

    __slots__ = "_count", "_nodes", "_time", "_values"

    def __init__(self, time: float, nodes: np.ndarray, values: np.ndarray) -> None:
        self._time, self._nodes, self._values = time, nodes, values
        self._count = nodes.shape[1] // 3 - 1

    time = property(lambda self: np.array([self._time]))
    q = property(lambda self: self._nodes[:, : self._count])
    v = property(lambda self: self._nodes[:, self._count : 2 * self._count])
    force = property(lambda self: self._nodes[:, 2 * self._count : -3])
    reference = property(lambda self: self._nodes[:, -3:])
    outputs = property(lambda self: self._values[:, :-3])
    energy = property(lambda self: self._values[:, -3:])
    position, velocity, _absolute = Frames.position, Frames.velocity, Frames._absolute
    output, history = Frames.output, Frames.history
