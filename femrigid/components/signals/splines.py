"""The polynomial pieces of a table: straight lines, or a cubic spline under Hyman's filter."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

_unfiltered: ContextVar[list[np.ndarray] | None] = ContextVar("unfiltered", default=None)


@contextmanager
def unfiltered(wanted: bool) -> Iterator[list[np.ndarray]]:
    """If wanted, a smooth table is the plain spline within the block, as version 0.1 had it.

    It gives the times of each table that the filter would have changed.
    """
    changed: list[np.ndarray] = []
    token = _unfiltered.set(changed if wanted else None)
    try:
        yield changed
    finally:
        _unfiltered.reset(token)


def are_unfiltered() -> bool:
    return _unfiltered.get() is not None


def pieces(times: np.ndarray, values: np.ndarray, smooth: bool) -> np.ndarray:
    """Rows of start time, four coefficients, and the latest end of a step that starts there.

    There are (n + 1, 6) for n samples: the first and the last row are the constant ends.
    """
    spans = np.diff(times)
    secants = np.diff(values) / spans
    rows = np.zeros((len(times) + 1, 6))
    rows[:, 0], rows[:, 4] = np.append(times[0], times), np.append(values[0], values)
    rows[1:-1, 3], rows[:, 5] = secants, np.inf
    if not (smooth and len(times) > 2 and np.ptp(values) > 0):
        return rows
    from scipy.interpolate import CubicHermiteSpline, CubicSpline

    spline = CubicSpline(times, values)
    free = spline(times, 1)
    slopes = np.clip(free, *_slope_limits(spans, secants))
    limited = abs(slopes - free) > 1e-12 * abs(secants).max()
    if (changed := _unfiltered.get()) is None:
        spline = CubicHermiteSpline(times, values, slopes) if (slopes != free).any() else spline
    elif limited.any():
        changed.append(times)
    rows[1:-1, 1:5] = spline.c.T
    # A step may reach into a piece only as far as its bend hides a fifth of the range.
    bends = 2 * abs(rows[1:-1, 2]) + 6 * abs(rows[1:-1, 1]) * spans + 1e-200
    reach = np.sqrt(0.4 * np.ptp(values) / bends)
    ends = times[:-1] + np.maximum(reach, 1.5 * spans)
    # A limited piece may begin without warning, so a step from before it must end inside it.
    entries = np.where(limited[:-1], times[:-1] + np.maximum(reach, 0.75 * spans), np.inf)
    ends[:-1] = np.minimum(ends[:-1], entries[1:])
    rows[1:-1, 5] = np.minimum.accumulate(ends[::-1])[::-1]
    return rows


def _slope_limits(spans: np.ndarray, secants: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The least and the greatest slope (n,) at each sample.

    A cubic is monotone if the slopes at its ends lie between zero and three times its secant.
    Beside a resolved peak they may go further, by three times what its parabola would need.
    """
    own = 2 * np.diff(secants) / (spans[:-1] + spans[1:])
    bends, steady = _resolved_bends(spans, own)
    turns = np.pad(np.sign(secants[:-1]) * np.sign(secants[1:]) < 0, 1)
    strict = turns * _larger(bends, steady)
    # A level piece holds a peak only if the samples at both its ends say so.
    level = np.where(bends[:-1] * bends[1:] > 0, bends[:-1], 0)
    peaks = np.where(secants == 0, level, _larger(strict[:-1], strict[1:]))
    if np.count_nonzero(strict) + np.count_nonzero(peaks[secants == 0]) > 1:
        # The samples oscillate, so near an end there may be a peak that too few of them confirm.
        for end, inner in (0, 1), (-1, -2):
            if own[end] * own[inner] > 0 and abs(own[inner]) <= 2 * abs(own[end]):
                peaks[end] = own[end] * (secants[end] != 0)
                peaks[inner] = own[end] if secants[end] * secants[inner] < 0 else peaks[inner]
    turn = 1.5 * spans * peaks
    low, high = np.minimum(0, 3 * secants), np.maximum(0, 3 * secants)
    below, above = np.minimum(0, turn), np.maximum(0, turn)
    least = np.maximum(np.append(low - above, -np.inf), np.append(-np.inf, low + below))
    most = np.minimum(np.append(high - below, np.inf), np.append(np.inf, high + above))
    return least, most


def _resolved_bends(spans: np.ndarray, own: np.ndarray) -> np.ndarray:
    """The second derivative about each sample by two tests, (2, n), or zero where a test fails.

    Over three samples it either has one sign and is not much greater beside the sample than at
    it, or it changes at a steady rate over even spans. Both fail at a spike and after a ramp.
    `own` (n - 2,) is that of the parabola through each inner sample and its neighbours.
    """
    if len(own) < 3:
        return np.zeros((2, len(spans) + 1))
    near, widths = (
        np.pad(sliding_window_view(values, count), ((1, 1), (0, 0)), "edge")
        for values, count in ((own, 3), (spans, 4))
    )
    least, most = (near * np.sign(own)[:, None]).min(axis=1), abs(near).max(axis=1)
    rounded = (least > 0) & (most <= 2 * abs(own))
    even = widths.max(axis=1) <= 2 * widths.min(axis=1)
    steady = even & (abs(near @ [1, -2, 1]) <= most / 2)
    return np.pad(np.sign(own) * [rounded * least, steady * most], ((0, 0), (1, 1)))


def _larger(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.where(abs(first) > abs(second), first, second)
