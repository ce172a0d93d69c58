"""Count a model's segments and a run's steps before any work, and refuse too many."""

from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid.components.bodies.bodies import WORLD, BodyPoint, RigidBody
from femrigid.components.lines import shapes
from femrigid.components.lines.lines import Line
from femrigid.components.lines.sections import MAX_SEGMENTS
from femrigid.components.model import Model
from femrigid.components.signals.compiler import sample
from femrigid.components.winch.winch import Winch
from femrigid.errors import ModelError
from femrigid.spatial import rotation_matrix

MAX_MODEL_SEGMENTS = 4_000_000
MAX_STEPS = 10**10
_SEGMENT_BYTES = 2000


def check_steps(duration: float, step: float | None) -> None:
    """Refuse a fixed step that would never get through `duration`; both are in s."""
    if step and duration / step > MAX_STEPS:
        remedy = (
            f"Then {duration:g} s take {duration / step:.3g} steps, and the limit is "
            f"{MAX_STEPS:.0e}. Give a longer step, or none."
        )
        raise checks.refuse("step", step, remedy)


def check_segments(model: Model) -> None:
    """Refuse lines that are too many together. One that is too long alone refuses itself."""
    counts = {line: min(_segments(line), MAX_SEGMENTS) for line in model if isinstance(line, Line)}
    if (total := sum(counts.values())) > MAX_MODEL_SEGMENTS:
        most = max(counts, key=counts.__getitem__)
        raise ModelError(
            f"The model's {len(counts):,} lines have {total:,.0f} segments, which need about "
            f"{total * _SEGMENT_BYTES / 2**30:,.0f} GiB. The limit is {MAX_MODEL_SEGMENTS:,}: use "
            f"longer segments, first of all in {most.label}."
        )


def _segments(line: Line) -> float:
    """Never many more than it will have."""
    capacity = line.start.capacity if isinstance(line.start, Winch) else 0.0
    capacity *= not line.sheaves  # no segment of such a line is stowed
    if line._sections:
        return line._count(0.0)
    if line.segment_length:
        return max(capacity or _length(line), line.segment_length) / line.segment_length
    count = line._count(0.0)
    return count * capacity / length if capacity and (length := _length(line)) else count


def _length(line: Line) -> float:
    """m, unstretched, at the start; or 0 where only building the model would tell."""
    if line.length:
        return line.length
    points = [_place(line.start), _place(line.end)] if line.path is None else line.path
    if any(point is None for point in points):
        return 0.0
    return float(shapes.chords(np.array(points)).sum())


def _place(item: Any) -> np.ndarray | None:
    """(3,), m, world axes: where an attachment is at t = 0."""
    if isinstance(item, Winch):
        return _place(item.at)
    if isinstance(item, BodyPoint):
        if isinstance(body := item._owner, RigidBody):
            return body.position + rotation_matrix(body.orientation) @ item.offset
        if body is WORLD:
            return item.offset
        # The offset is taken as if the body were upright, which most ships nearly are.
        return None if (origin := _place(body)) is None else origin + item.offset
    if isinstance(position := getattr(item, "position", None), tuple):
        return sample(position, 0.0, f"{item.label}: position")[0]
    return position
