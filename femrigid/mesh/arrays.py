"""Array work that several parts of the package share."""

from collections.abc import Iterator

import numpy as np

_ODD = np.uint64(0x9E3779B97F4A7C15)


def first_equal(rows: np.ndarray) -> np.ndarray:
    """For each row of an (m, k) integer array, the index of the first row that equals it."""
    keys = np.zeros(len(rows), np.uint64)
    for column in rows.T:
        np.add(keys, column, out=keys, dtype=np.uint64, casting="unsafe")
        keys *= _ODD
        keys ^= keys >> np.uint64(29)
        keys *= _ODD
        keys ^= keys >> np.uint64(32)
    # With each row's index in the low bits of its key, a plain sort does, and is far faster.
    bits = np.uint64(len(rows).bit_length())
    keys = (keys << bits) | np.arange(len(rows), dtype=np.uint64)
    keys.sort()
    order = (keys & ((np.uint64(1) << bits) - np.uint64(1))).view(np.intp)
    starts = run_starts(keys >> bits)
    first = np.empty(len(rows), np.intp)
    first[order] = np.repeat(order[starts], np.diff(starts, append=len(rows)))
    # A few rows share a key with a different one. Sorting whole rows is slow, and sure.
    if len(strays := np.flatnonzero((rows[first] != rows).any(axis=1))):
        _, index, inverse = np.unique(rows[strays], axis=0, return_index=True, return_inverse=True)
        first[strays] = strays[index[inverse.ravel()]]
    return first


def first_coincident(points: np.ndarray) -> np.ndarray:
    """For each point, the index of the first one at exactly its place."""
    return first_equal((points + 0.0).view(np.int64))  # adding zero turns -0.0 into 0.0


def run_starts(values: np.ndarray) -> np.ndarray:
    """Where each run of equal values starts."""
    changes = np.ones(len(values), bool)
    changes[1:] = values[1:] != values[:-1]
    return np.flatnonzero(changes)


def groups(labels: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Each whole number among the labels, with the indices that carry it."""
    if len(labels) and labels.min() == labels.max():
        yield int(labels[0]), np.arange(len(labels))
        return
    order = np.argsort(labels, kind="stable")
    for indices in np.split(order, run_starts(labels[order]))[1:]:
        yield int(labels[indices[0]]), indices


def spans(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The ranges from each start, joined."""
    return np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())


def windows(values: np.ndarray, starts: np.ndarray, width: int) -> np.ndarray:
    """A new array (m, width) of the values from each start on."""
    if not len(starts):
        return np.empty((0, width), values.dtype)
    return np.lib.stride_tricks.sliding_window_view(values, width)[starts]


def distinct(indices: np.ndarray) -> np.ndarray:
    """The values in ascending order, once each."""
    ordered = np.sort(indices, axis=None)
    return ordered[run_starts(ordered)]


def compacted(points: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Only the points that the rows use, and the rows numbered to match."""
    used = np.zeros(len(points), bool)
    used[rows] = True
    return points[used], (np.cumsum(used) - 1)[rows]


def frozen(array: np.ndarray) -> np.ndarray:
    """The array in C order and read-only, so that what is worked out from it stays true."""
    array = np.ascontiguousarray(array)
    array.flags.writeable = False
    return array
