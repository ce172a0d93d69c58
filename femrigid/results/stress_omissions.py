"""What the stress in a body lacks, from the note of its loads and from the results."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from femrigid.results import geometry, series
from femrigid.results.history import History
from femrigid.results.state import Record, Records
from femrigid.results.stress_history import read
from femrigid.spatial import rotation_matrix

_MISSED_PEAK = 1.1  # a line's peak tension at the body, over the greatest in any frame
_LONGEST_SLIDE = 0.01  # of the body's size


def note_of(body: Record) -> dict[str, Any]:
    """What `analysis.body_loads` wrote."""
    return json.loads(body.loads)


def is_wet(run: Records, body: Record) -> bool:
    water = note_of(body).get("water")
    return water is not None and _reaches(run, body, run[water])


def omissions(run: Records, body: Record) -> Iterator[str]:
    """Each as the rest of a sentence about the body."""
    note = note_of(body)
    for label, name, *kinds in note["left_out"]:
        if _may_act(run, body, name):
            which = f" ({', '.join(kinds)})" if kinds else ""
            yield (
                f"may also bear a load of {label}{which}, which the "
                "stress leaves out: it counts as spread through the body's mass. If it matters, "
                "give it as a Force at a point."
            )
    for source in note["points"]:
        other, name = run[source["name"]], source["name"]
        if source.get("sign") == -1 and "offset" in other.fields:
            travel = _most(run, other, "offset")
            if travel > _LONGEST_SLIDE * np.ptp(body.vertices, axis=0).max():
                yield (
                    f"carries the joint {name!r}, which slides {travel:.3g} m along it. The stress "
                    "keeps that load where it began, with the torque of the offset."
                )
        elif "segment" in source and isinstance(run, History):
            segment = slice(None) if source["segment"] is None else source["segment"]
            peak = np.atleast_1d(other.peak_tension)[segment].max()
            if peak > _MISSED_PEAK * (seen := _most(run, other, "tension", segment)):
                yield (
                    f"is pulled by {name!r} with up to {peak:.4g} N, but the frames show only "
                    f"{seen:.4g} N, so the stress misses its peak. Lower save_every."
                )


def _may_act(run: Records, body: Record, name: str) -> bool:
    """False where the results show that a load never reaches the body."""
    if name not in run or (record := run[name]) is body:
        return True
    if record.kind in ("water", "floor"):
        return _reaches(run, body, record)
    # An impact may fall between two frames, and the results of a user's element lack its torques.
    if record.kind == "element" or (record.kind == "contact" and isinstance(run, History)):
        return True
    fields = [field for field in ("force", "forces", "torque") if field in record.fields]
    return not fields or any(_most(run, record, field) for field in fields)


def _reaches(run: Records, body: Record, level: Record) -> bool:
    """Whether a vertex may get to a floor, or to the highest crest of the water."""
    times = np.atleast_1d(getattr(run, "time", 0.0))
    interval, radius = np.diff(times).max(initial=0), np.linalg.norm(body.vertices, axis=1).max()
    for frames in series.blocks(len(times), max(512, 3 * len(body.vertices))):
        axes = rotation_matrix(read(body, "orientation", frames))
        places = body.vertices @ axes.mT + read(body, "position", frames)[:, None]
        x, y, z = np.moveaxis(places, 2, 0)
        if level.kind == "floor":
            # It may bounce between two frames.
            speed, spin = (
                np.linalg.norm(read(body, field, frames), axis=1, keepdims=True)
                for field in ("velocity", "angular_velocity")
            )
            height = geometry.floor_height(level, x, y) + (speed + spin * radius) * interval
        else:
            height = level.surface + np.reshape(level.waves, (-1, 5))[:, 0].sum()
        if (z <= height).any():
            return True
    return False


def _most(run: Records, record: Record, field: str, columns: Any = slice(None)) -> float:
    values = record.fields[field]
    if not isinstance(run, History):
        return float(np.abs(values).max())
    width = series.width(values)
    parts = series.blocks(len(values), max(512, width))
    return max(float(abs(values[part].reshape(-1, width)[:, columns]).max()) for part in parts)
