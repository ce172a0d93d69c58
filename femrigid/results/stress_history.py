"""The stress in a mesh as data: in each frame, a weighted sum of a few displacement fields."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from femrigid import _checks as checks
from femrigid.errors import ModelError
from femrigid.fem.recovery import Recovery, von_mises
from femrigid.mesh import Mesh
from femrigid.results.state import Record

MAX_BYTES = 8 * 2**30
_BLOCK = 2**20  # numbers at a time
_MOST_FRAMES = 1024  # likewise

ByFrames = Callable[[slice], Any]


def read(record: Record, field: str, frames: slice) -> np.ndarray:
    """Some frames of a field, which a stored run reads only now. A state has one frame."""
    values = record.fields[field]
    rank = 2 if field == "point_forces" else 1
    return np.asarray(values[frames] if len(values.shape) > rank else [getattr(record, field)])


class StressHistory:
    """Pictures and exports take one; `Stress` calls them.

    Parameters
    ----------
    fields : (k, n, 3). `weights` gives (frames, k), and their product is a displacement in m.
    time : (frames,), s; or for a single instant a number, or None.
    name : that of the body in its run.
    extra : gives what else displaces it, (frames, n, 3), or None.
    """

    def __init__(
        self,
        recovery: Recovery,
        fields: np.ndarray,
        weights: ByFrames,
        time: Any = None,
        name: str | None = None,
        extra: ByFrames | None = None,
    ) -> None:
        self.mesh, self.time, self._name = recovery.mesh, time, name
        self._recovery, self._fields, self._weights, self._extra = recovery, fields, weights, extra

    @classmethod
    def _of_flexible(cls, name: str, body: Record, time: Any) -> Self:
        """From the record of a flexible body alone."""
        recovery = Recovery(Mesh(body.points, body.tets), body.material)
        return cls(recovery, body.shapes, partial(read, body, "amplitudes"), time, name)

    @cached_property
    def displacement(self) -> np.ndarray:
        """(n, 3), m; from the mean axes if nothing is fixed."""
        return self._gather("displacement", self._displacements)

    @cached_property
    def tensor(self) -> np.ndarray:
        """(n, 6), Pa: xx, yy, zz, yz, xz, xy. Between two materials, that of the more loaded."""
        return self._gather("tensor", lambda frames: self._recovery.at_nodes(self._tensors(frames)))

    @cached_property
    def von_mises(self) -> np.ndarray:
        """(n,), Pa: the von Mises stress at each node."""
        return self._gather("von_mises", self._von_mises)

    def probe(self, point: ArrayLike) -> np.ndarray:
        """(6,), Pa: the tensor at a point in or on the solid: (3,), m, mesh axes."""
        what = "Stress.probe: point"
        samples, shapes = self._recovery.locate(checks.vector(point, what), what)
        return self._gather("probe", lambda frames: shapes @ self._tensors(frames, samples))

    @property
    def peak(self) -> np.ndarray:
        """(n,), Pa: the greatest von Mises stress of all frames."""
        return self._peaks[0]

    @property
    def peak_point(self) -> np.ndarray:
        """(3,), m, mesh axes: where `peak` is greatest."""
        return self.mesh.points[self.peak.argmax()]

    @property
    def peak_time(self) -> float | None:
        """The time in s when `peak` is greatest. None for `fem.static`."""
        return float(self.time[self._peak_frame]) if self._has_frames else self.time

    @property
    def _has_frames(self) -> bool:
        return np.ndim(self.time) == 1

    @property
    def _count(self) -> int:
        return len(self.time) if self._has_frames else 1

    @property
    def _peak_frame(self) -> int:
        return int(self._peaks[1][self.peak.argmax()])

    @cached_property
    def _peaks(self) -> tuple[np.ndarray, np.ndarray]:
        """Each node's peak, and its frame."""
        peaks, when = np.zeros(len(self.mesh.points)), np.zeros(len(self.mesh.points), int)
        for frames in self._blocks():
            values = self._von_mises(frames)
            higher = (highest := values.max(axis=0)) > peaks
            peaks[higher], when[higher] = (
                highest[higher],
                frames.start + values[:, higher].argmax(0),
            )
        return peaks, when

    @cached_property
    def _greatest(self) -> np.ndarray:
        """(frames,), Pa: the greatest von Mises stress of all nodes."""
        return np.concatenate([self._von_mises(frames).max(axis=1) for frames in self._blocks()])

    @cached_property
    def _stresses(self) -> np.ndarray:
        return self._recovery.stresses(self._fields)

    def _blocks(self) -> Iterator[slice]:
        step = min(_MOST_FRAMES, 1 + _BLOCK // (6 * len(self.mesh.points)))
        return (slice(k, min(k + step, self._count)) for k in range(0, self._count, step))

    def _displacements(self, frames: slice) -> np.ndarray:
        found = np.tensordot(self._weights(frames), self._fields, 1)
        extra = self._extra(frames) if self._extra else None
        return found if extra is None else found + extra

    def _tensors(self, frames: slice, samples: Any = slice(None)) -> np.ndarray:
        found = np.tensordot(self._weights(frames), self._stresses[:, samples], 1)
        extra = self._extra(frames) if self._extra else None
        return found if extra is None else found + self._recovery.stresses(extra)[:, samples]

    def _von_mises(self, frames: slice) -> np.ndarray:
        return self._recovery.greatest(von_mises(self._tensors(frames)))

    def _tensors_at(self, time: float) -> np.ndarray:
        """(n, 6), Pa, on a straight line between two frames."""
        after = int(np.clip(np.searchsorted(self.time, time), 0, self._count - 1))
        frames = slice(max(0, after - 1), after + 1)
        tensors = self._tensors(frames)
        fraction = np.interp(time, self.time[frames], np.arange(len(tensors)))
        return self._recovery.at_nodes(tensors[:1] + fraction * (tensors[-1:] - tensors[:1]))[0]

    def _gather(self, name: str, values: ByFrames) -> np.ndarray:
        first = values(slice(0, 1))[0]
        if not self._has_frames:
            return first
        if (size := self._count * first.nbytes) > MAX_BYTES:
            raise ModelError(
                f"Stress.{name} would take {size / 2**30:,.1f} GiB for its {self._count:,} frames, "
                f"and the limit is {MAX_BYTES / 2**30:g} GiB. Read peak, probe(point) or at(t)."
            )
        found = np.empty((self._count, *first.shape))
        for frames in self._blocks():
            found[frames] = values(frames)
        return found
