"""A run in a few lines of text."""

from femrigid.results import style
from femrigid.results.history import History

_MOST_LINES = 20


def summary(result: History) -> str:
    time, stats = result.time, result.stats
    rows = [
        f"{len(time):,} frames from {time[0]:g} to {time[-1]:g} s, "
        f"in {stats.steps:,} {stats.method} steps"
    ]
    peaks = [
        (style.shown(name), record.peak_tension.max())
        for name, record in result.records.items()
        if "peak_tension" in record.constants
    ]
    if (hidden := len(peaks) - _MOST_LINES) > 0:
        peaks = sorted(peaks, key=lambda peak: -peak[1])[:_MOST_LINES]
    rows += [f"peak tension of {name}: {peak:.7g} N" for name, peak in peaks]
    rows += [f"and {hidden:,} with less"] * (hidden > 0)
    return "\n".join(rows) + "\n"
