"""The state between two frames."""

from typing import Any

import numpy as np

from femrigid.results.fields import FieldInfo
from femrigid.results.state import Energy, Record, State
from femrigid.spatial import rigid_motion, rotation_matrix

# Positions, and the field that holds the rate of each.
_RATES = {"position": "velocity", "nodes": "velocities"}


def interpolated(first: State, last: State, time: float) -> State:
    """Positions follow a cubic through the velocities, and other fields go as they declare."""
    span = last.time - first.time
    fraction = (time - first.time) / span
    records = {name: _record(first[name], last[name], fraction, span) for name in first}
    energy = Energy(*map(FieldInfo().between, first.energy, last.energy, [fraction] * 3))
    past = (event for event in last.events if event.time <= time)
    state = State(time, records, energy, first._names, events=past)
    state._neighbours = first, last
    return state


def _record(first: Record, last: Record, fraction: float, span: float) -> Record:
    old, new = first.fields, last.fields
    fields = {name: first.info(name).between(old[name], new[name], fraction) for name in old}
    if "center_of_mass" in old:
        # The origin of a body's frame may whirl round; its centre of mass does not.
        centre, velocity = _hermite(_centre(first), _centre(last), fraction, span)
        offset = (first.position - first.center_of_mass) @ rotation_matrix(first.orientation)
        arm = rotation_matrix(fields["orientation"]) @ offset
        velocity = rigid_motion(velocity, fields["angular_velocity"], arm)
        return first._with(
            fields | dict(center_of_mass=centre, position=centre + arm, velocity=velocity)
        )
    for place, rate in _RATES.items():
        if place in old and rate in old:
            # Over sheaves, the rope flows through its nodes.
            ends = [(x[place], x[rate] - x.get("flows", 0.0)) for x in (old, new)]
            fields[place], velocities = _hermite(ends[0], ends[1], fraction, span)
            fields[rate] = velocities + fields.get("flows", 0.0)
    return first._with(fields)


def _centre(body: Record) -> tuple[np.ndarray, np.ndarray]:
    arm = body.center_of_mass - body.position
    return body.center_of_mass, rigid_motion(body.velocity, body.angular_velocity, arm)


def _hermite(first: Any, last: Any, x: float, span: float) -> tuple[Any, Any]:
    """The value and the rate of the cubic that has these at x = 0 and x = 1."""
    mean = (last[0] - first[0]) / span
    cubic = first[1] + last[1] - 2 * mean
    square = mean - first[1] - cubic
    value = first[0] + span * x * (first[1] + x * (square + x * cubic))
    return value, first[1] + x * (2 * square + 3 * x * cubic)
