"""The records of some consecutive frames of a run."""

from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid.results import series
from femrigid.results.fields import interval_peaks
from femrigid.results.history import History
from femrigid.results.state import Record


def records_in(result: History, frames: range) -> dict[str, Record]:
    """Their peaks are those of the steps between these frames. Stored fields stay in their file."""
    records, coarse = {}, False
    for name, record in result.records.items():
        fields = {key: part_of(values, frames) for key, values in record.fields.items()}
        records[name] = part = record._with(fields)
        for peak in record.constants:
            between, when = interval_peaks(peak)
            if between in fields:
                if frames.start:
                    # The first frame's interval lies before the window.
                    fields[between] = _with_first(fields[between], _first_value(part, peak))
                    fields[when] = _with_first(fields[when], result._time[frames.start])
            elif peak == "peak_tension":
                between, coarse = "tension", True
            else:
                continue
            greatest = series.greatest_of(fields[between])
            part.constants = {**part.constants, peak: greatest.reshape(-1)}
    if coarse:
        checks.warn(
            "window: this run was stored by femrigid 0.1, which kept no peaks between frames. So "
            "its peak_tension is the greatest in the frames, and may miss a snap load."
        )
    return records


def part_of(values: Any, frames: range) -> Any:
    if isinstance(values, np.ndarray):
        return values[frames.start : frames.stop]
    return values.part(frames)


def _first_value(record: Record, peak: str) -> Any:
    """That of which `peak` is the peak, in the first frame. A vector counts by its size."""
    first = record.fields[field := peak.removeprefix("peak_")][0]
    return np.linalg.norm(first, axis=-1) if record.info(field).axes else first


def _with_first(values: Any, first: Any) -> Any:
    if not isinstance(values, np.ndarray):
        return values.part(range(len(values)), first)
    values = values.copy()
    values[0] = first
    return values
