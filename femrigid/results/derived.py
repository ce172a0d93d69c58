"""Fields that follow from others. They cost a run nothing, and older files have them too."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from femrigid.results import touchdown
from femrigid.results.fields import LENGTH, LOCATION, FieldInfo
from femrigid.spatial import euler_angles

_BLOCK = 2**17  # numbers at a time; the formulas need several times as many

Read = Callable[[str], Any]  # a field, in some frames or in a state; None if there is no such


class Derived(NamedTuple):
    """`formula(read, floor)` needs the field `source`, which has `rank` axes in each frame."""

    info: FieldInfo
    source: str
    rank: int
    formula: Callable[[Read, Any], np.ndarray]

    def of(self, fields: Mapping[str, Any], floor: Any) -> Any:
        if len(fields[self.source].shape) == self.rank:
            return self.formula(fields.get, floor)
        return DerivedArray(self, fields, floor)


class DerivedArray:
    """Frames first. A slice works out only those frames; `np.asarray` does all, in blocks."""

    def __init__(self, derived: Derived, fields: Mapping[str, Any], floor: Any) -> None:
        self._formula, self._fields, self._floor = derived.formula, fields, floor
        frames, *each = fields[derived.source].shape
        self._step = max(1, _BLOCK // math.prod(each))
        self.shape = frames, *self._of(slice(0)).shape[1:]

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, frames: slice) -> np.ndarray:
        wanted = range(len(self))[frames]
        found = np.empty((len(wanted), *self.shape[1:]))
        for first in range(0, len(wanted), self._step):
            some = wanted[first : first + self._step]
            found[first : first + self._step] = self._of(slice(some.start, some.stop, some.step))
        return found

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self[:], dtype)

    def _of(self, frames: slice) -> np.ndarray:
        fields = self._fields
        return self._formula(lambda x: fields[x][frames] if x in fields else None, self._floor)


def rest_lengths(read: Read, nodes: np.ndarray) -> np.ndarray:
    """`(..., segments)`, m, of a line with these nodes."""
    if (rests := read("rest_lengths")) is not None:
        return rests
    if (length := read("length")) is None:
        return np.linalg.norm(np.diff(nodes, axis=-2), axis=-1)
    count = nodes.shape[-2] - 1
    return np.multiply.outer(length, np.full(count, 1 / count))


def _curvature(read: Read, _: Any) -> np.ndarray:
    """1/m: the turn between two segments over their mean length; zero at the ends."""
    steps = np.diff(nodes := read("nodes"), axis=-2)
    lengths = np.linalg.norm(steps, axis=-1)
    before, after = steps[..., :-1, :], steps[..., 1:, :]
    turn = np.arctan2(np.linalg.norm(np.cross(before, after), axis=-1), np.sum(before * after, -1))
    curvature = np.zeros(nodes.shape[:-1])
    whole = lengths[..., :-1] * lengths[..., 1:] > 0
    np.divide(2 * turn, lengths[..., :-1] + lengths[..., 1:], curvature[..., 1:-1], where=whole)
    return curvature


def _on_floor(info: FieldInfo, formula: Callable[..., np.ndarray]) -> Derived:
    def of_line(read: Read, floor: Any) -> np.ndarray:
        return formula(nodes := read("nodes"), rest_lengths(read, nodes), floor)

    return Derived(info, "nodes", 2, of_line)


def _angles(read: Read, _: Any) -> np.ndarray:
    return np.stack(euler_angles(read("orientation")), axis=-1)


BY_KIND = {
    "line": {
        "curvature": Derived(FieldInfo("1/m"), "nodes", 2, _curvature),
        "laid_length": _on_floor(LENGTH, touchdown.laid_length),
        "touchdown": _on_floor(LOCATION, touchdown.touchdown),
    },
    "body": {"angles": Derived(FieldInfo("rad", "xyz", "angle"), "orientation", 1, _angles)},
}
