"""The part of a winched line that is paid out at the start: from its description, or a state."""

import math
from typing import Any, NamedTuple

import numpy as np

from femrigid import _checks as checks
from femrigid.components.context import BuildContext
from femrigid.components.lines import shapes
from femrigid.components.winch.drum import BLOCKED, HISTORY, STOPPED
from femrigid.components.winch.events import WinchEvents
from femrigid.components.winch.kernels import LONGEST
from femrigid.errors import ModelError


class PaidOut(NamedTuple):
    """The part of a line that is off the drum at the start. Its nodes are local."""

    length: float
    positions: np.ndarray
    velocities: np.ndarray
    speed: float  # that of the drum which strains the line least
    shortfall: float = 0.0
    loose: float = 0.0  # m of chain that lie at the winch besides


def from_shape(
    context: BuildContext,
    winch: Any,
    rigid: bool,
    length: float,
    positions: np.ndarray,
    ends: np.ndarray,
) -> PaidOut:
    """`ends` has the velocity of the mount, and that of the far end if it is attached."""
    tangents = np.diff(positions, axis=0) / (shapes.chords(positions)[:, None] + 1e-300)
    tangents = np.vstack([tangents, tangents[-1]])
    taut = np.linalg.norm(positions[-1] - positions[0]) > length * (1 - 1e-6)
    speed = drawn = float(tangents[0] @ (ends[-1] - ends[0])) if taut else 0.0
    # A chain starts in step with its far end; the drum then gives it what it lacks, at a blow.
    if winch.speed is not None and not (rigid and (len(ends) > 1 or not taut)):
        speed = asked_speed(context, winch)
        if winch.max_tension is not None and len(ends) > 1:
            speed = max(speed, drawn)
    fraction = np.linspace(0, len(ends) - 1, len(positions))[:, None]
    velocities = (1 - fraction) * (ends[0] + speed * tangents) + fraction * ends[-1]
    return PaidOut(length, positions, velocities, speed)


def from_state(context: BuildContext, line: Any, rest: float) -> PaidOut:
    """Read a line's record, which may lie between frames, or have had another winch or none."""
    record, label = context.records[line], context.label(line)
    length = checks.positive(record.length, f"{label}: length in the starting state")
    line.start._check_holds(label, length)
    winch = context.records.get(line.start)
    speed, shortfall, loose = (getattr(winch, x, 0.0) for x in ("speed", "shortfall", "loose"))
    length -= loose
    like = np.zeros((len(record.nodes), 3))
    positions = context.local(context.start(line, "nodes", like))
    velocities = context.local_velocity(context.start(line, "velocities", like))
    was = getattr(record, "segment_length", length / (len(like) - 1))
    if abs(was - rest) > 1e-9 * rest:
        raise ModelError(
            f"{label}: its segments are {rest:g} m long, but {was:g} m in the starting state. "
            "Give it the length and the segments that it had."
        )
    lengths = getattr(record, "rest_lengths", np.full(len(like) - 1, rest))
    count = int(np.count_nonzero(lengths))
    # Between two frames with different roots, some nodes are stowed in one of them.
    mixed = (abs(lengths[len(lengths) - count + 1 :] - rest) > 1e-9 * rest).any()
    if mixed:
        count = max(1, math.ceil(length / rest - LONGEST) + 1)
    positions, velocities = positions[-count - 1 :].copy(), velocities[-count - 1 :].copy()
    mount = context.motion(context.parts(line.start))
    positions[0] = mount[0]
    if mixed:
        uneven = np.flatnonzero(abs(lengths[-count:] - rest) > 1e-9 * rest)
        sound = min(count, uneven.max(initial=0) + 2)
        wanted = np.append(0, length - rest * np.arange(count)[::-1])[: sound + 1]
        positions[: sound + 1] = shapes.at_fractions(positions[: sound + 1], wanted / wanted[-1])
        velocities[1:sound], shortfall = velocities[sound], 0.0
    if loose:
        root = positions[1] - positions[0]
        speed = root @ (velocities[1] - mount[1]) / np.linalg.norm(root)
    return PaidOut(length, positions, velocities, speed, shortfall, loose)


def asked_speed(context: BuildContext, winch: Any) -> float:
    """The speed that the signal asks for at the start."""
    return float(context.sample([winch.speed], "speed")[0, 0]) * (context.regime == "motion")


def restore_history(context: BuildContext, winch: Any, drum: WinchEvents, paid: PaidOut) -> None:
    """Go on as the drum did. Between frames, or from rest, its mode follows from its motion."""
    stored = dict(zip(HISTORY, context.history(winch, "drum_history", len(HISTORY)), strict=True))
    drum.fastest, drum.strongest = max(drum.fastest, stored["fastest"]), stored["strongest"]
    if getattr(context.records.get(winch), "capacity", None) == drum.capacity:
        drum.warned = int(stored["warned"])
    cable = paid.length - (len(paid.positions) - 2) * drum.rest
    if stored["offset_time"] and abs(stored["since"] - context.time) <= 1e-9 * abs(context.time):
        drum.set(**{name: stored[name] for name in HISTORY if name.startswith("offset")})
        drum.stopped_at = int(stored["side"]) * (stored["mode"] == STOPPED)
        if drum.slack and stored["slack"] == BLOCKED:
            drum.slack, drum.speed = BLOCKED, 0.0
    elif 0 < abs(paid.shortfall) < 0.9 * cable:
        drum.offset = -paid.shortfall / cable
        drum.offset_time = 1 / max(abs(paid.speed) / drum.rest, 0.1)
