"""Sheaves as pictures show them: grooved discs, with the rope in an arc round each."""

from functools import lru_cache

import numpy as np

from femrigid.results.geometry import Surface, of_kind
from femrigid.results.state import Record, State

_SIDES = 32
# From the middle of a face to the groove: the distance from the axis and along it, in radii.
# The flanges stop short of the rope, which they would hide.
_PROFILE = np.array([(0, -0.1), (0.92, -0.1), (0.92, -0.06), (0.84, 0)])


def as_drawn(state: State) -> State:
    """The state with further nodes along each wrap, and each sheave as a body or a point.

    A line's constant `drawn_segments` tells which true segment each of its new ones is part of.
    """
    sheaves = dict(of_kind(state, "sheave"))
    if not sheaves:
        return state
    # The sheaves go last, so that the bodies keep their colours.
    records = {name: x for name, x in state.records.items() if name not in sheaves}
    wide = [sheave for sheave in sheaves.values() if sheave.radius and sheave.line in records]
    for name in {sheave.line for sheave in wide}:
        records[name] = _with_arcs(records[name], [x for x in wide if x.line == name])
    for name, sheave in sheaves.items():
        if sheave.radius:
            records[name] = _disc(sheave)
        else:
            records[name] = Record("point", sheave.fields, {}, sheave._declared)
    return State(state.time, records, state.energy, state._names, events=state.events)


def _with_arcs(line: Record, sheaves: list[Record]) -> Record:
    counts = np.ones(len(line.tension), int)
    counts[[int(x.meets) for x in sheaves]] = [x.pieces for x in sheaves]
    segments, firsts = np.repeat(np.arange(len(counts)), counts), np.cumsum(counts) - counts
    fields = {name: line.fields[name][np.append(segments, -1)] for name in ("nodes", "velocities")}
    for sheave in sheaves:
        meets, count = int(sheave.meets), int(sheave.pieces)
        # Between frames the angle is interpolated apart from the ends, which are the better guide.
        first, last = line.nodes[meets : meets + 2] - sheave.position
        miss = np.arctan2(np.cross(first, last) @ sheave.axis, first @ last) - sheave.wrap
        wrap = sheave.wrap + miss - 2 * np.pi * np.round(miss / (2 * np.pi))
        for name, centre in ("nodes", sheave.position), ("velocities", sheave.velocity):
            first, last = line.fields[name][meets : meets + 2] - centre
            arc = centre + _arc(first, last, sheave.axis, wrap, count)
            fields[name][firsts[meets] : firsts[meets] + count] = arc[:-1]
    fields["tension"] = line.tension[segments]
    fields["rest_lengths"] = abs(line.rest_lengths / counts)[segments]
    return Record("line", fields, {**line.constants, "drawn_segments": segments}, line._declared)


def _arc(
    first: np.ndarray, last: np.ndarray, axis: np.ndarray, wrap: float, count: int
) -> np.ndarray:
    """`(count + 1, 3)`: a vector that turns about the axis, and is blended to end as `last`."""
    fractions = np.linspace(0, 1, count + 1)[:, None]
    along, angles = axis * (axis @ first), wrap * fractions
    turned = along + np.cos(angles) * (first - along) + np.sin(angles) * np.cross(axis, first)
    return turned + fractions * (last - turned[-1])


def _disc(sheave: Record) -> Record:
    # The least turn from z to its axis, or to the opposite one: a disc is the same either way.
    x, y, z = sheave.axis * np.copysign(1 / np.linalg.norm(sheave.axis), sheave.axis[2] + 0.99)
    turn = np.array([1 + z, -y, x, 0])
    fields = {
        "position": sheave.position,
        "center_of_mass": sheave.position,
        "orientation": turn / np.linalg.norm(turn),
        "velocity": sheave.velocity,
        "angular_velocity": sheave.spin * sheave.axis,
    }
    vertices, triangles = _unit_disc()
    shape = {"vertices": sheave.radius * vertices, "triangles": triangles, "groove": sheave.groove}
    return Record("body", fields, shape)


@lru_cache
def _unit_disc() -> Surface:
    profile = np.vstack([_PROFILE, _PROFILE[-2::-1] * (1, -1)])
    angles, (radii, heights) = np.arange(_SIDES) * 2 * np.pi / _SIDES, profile.T[..., None]
    vertices = np.broadcast_arrays(radii * np.cos(angles), radii * np.sin(angles), heights)
    here = np.arange((len(profile) - 1) * _SIDES)
    ahead = here - here % _SIDES + (here + 1) % _SIDES
    lower = np.column_stack([here, ahead, ahead + _SIDES])[_SIDES:]
    upper = np.column_stack([here, ahead + _SIDES, here + _SIDES])[:-_SIDES]
    return Surface(np.stack(vertices, axis=-1).reshape(-1, 3), np.vstack([lower, upper]))
