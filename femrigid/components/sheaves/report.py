"""The results of a line with sheaves, and of each sheave; and the warning that rope would leave."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid.components.context import BuildContext
from femrigid.components.lines.parts import LINE_FIELDS, LineParts
from femrigid.components.sheaves.initial import Start
from femrigid.components.sheaves.rope import CENTRE, MEETS, NODE, TURN
from femrigid.engine.assembled import AssembledSystem
from femrigid.engine.builder import Instances
from femrigid.engine.frames import Frames
from femrigid.engine.system import UPRIGHT
from femrigid.results import fields
from femrigid.results.fields import FieldInfo
from femrigid.spatial import cross, rotated

Revision = Callable[[AssembledSystem], bool]  # for `BuildContext.at_rest`

_LINE_FIELDS = {
    **LINE_FIELDS,
    "flows": FieldInfo("m/s", "xyz", restart=True, internal=True),
    "described": FieldInfo("m", restart=True, internal=True),
    "span_segments": FieldInfo(restart=True),
}
_FIELDS = {
    "position": fields.LOCATION,
    "velocity": FieldInfo("m/s", "xyz"),
    "force": fields.FORCE,
    "tension": fields.TENSION,
    "length": fields.LENGTH,
    "speed": FieldInfo("m/s"),
    "wrap": FieldInfo("rad"),
    "axis": FieldInfo("", "xyz"),
    "spin": FieldInfo("rad/s"),
    "radius": fields.LENGTH,
    "coordinates": FieldInfo(restart=True, internal=True),
    "friction_history": fields.HISTORY,
    "groove": FieldInfo("m", restart=True, internal=True),
    "aims": FieldInfo(restart=True, internal=True),
    "guarded": FieldInfo(restart=True, internal=True),
    "meets": FieldInfo(internal=True),
    "pieces": FieldInfo(internal=True),
    "line": FieldInfo(internal=True),
}
_PIECES = 24  # that pictures draw a turn of a wrap with
_LIFTED = 1e-3  # rad: a wrap this far below zero is more than a tremor


def report(
    context: BuildContext, line: Any, parts: LineParts, sheaves: Instances, start: Start
) -> None:
    """`sheaves` are the instances of `TENSIONS`."""
    rope: Any = parts.segments[0].batch
    context.report(
        line,
        "line",
        partial(_read_line, parts, line.end is not None),
        _LINE_FIELDS,
        {"peak_tension": parts.segments},
        diameter=line.cable.diameter,
        span_segments=start.counts,
        described=start.described,
    )
    for j, sheave in enumerate(line.sheaves):
        context.report(
            sheave,
            "sheave",
            partial(_read_sheave, parts, sheaves, j, sheave.friction is None),
            _FIELDS,
            radius=sheave.radius,
            groove=sheave.radius * rope.planes[j, :, :3],
            aims=start.aims[j],
            guarded=start.guarded[j].astype(int),
            line=context.model._names[line],
            pieces=_PIECES * (1 + sheave.turns),
            meets=int(rope.sheaves[j, MEETS]),
        )


def _length(parts: LineParts, frames: Frames) -> np.ndarray:
    if parts.winch:
        return frames.q[:, parts.winch.drum_node, 0].copy()
    return np.full(len(frames.time), parts.length)


def _read_line(parts: LineParts, attached: bool, frames: Frames) -> dict[str, np.ndarray]:
    rope: Any = parts.segments[0].batch
    first, last = parts.nodes[[0, -1]]
    history = frames.history(parts.segments[0]).reshape(len(frames.time), -1, 4)
    velocities = frames.velocity(slice(first, last + 1)) + history[..., :3]
    rests, on_start = history[:, :-1, 3].copy(), frames.force[:, first, :3]
    rests[:, rope.sheaves[:, MEETS]] = 2 * frames.q[:, rope.sheaves[:, NODE], 1]
    if parts.winch:
        # Less the recoil, as on any winch.
        on_start = (
            on_start + rope.density * frames.v[:, parts.winch.drum_node, :1] * velocities[:, 0]
        )
    return {
        "nodes": frames.position(slice(first, last + 1)),
        "velocities": velocities,
        "flows": history[..., :3].copy(),
        "tension": frames.output(parts.segments[0])[..., 0],
        "rest_lengths": rests,
        "length": _length(parts, frames),
        "start_force": on_start,
        "end_force": frames.force[:, last, :3] * attached,
        **(parts.winch.read(frames) if parts.winch else {}),
    }


def _read_sheave(
    parts: LineParts, sheaves: Instances, j: int, turns: bool, frames: Frames
) -> dict[str, np.ndarray]:
    rope: Any = parts.segments[0].batch
    centre, turn, node, meets = rope.sheaves[j, [CENTRE, TURN, NODE, MEETS]].tolist()
    q, v, radius = frames.q[:, node, :3], frames.v[:, node, :3], rope.radii[j]
    found = {
        "position": frames.position(centre),
        "velocity": frames.velocity(centre),
        "force": frames.force[:, centre, :3],
        "tension": frames.output(sheaves)[:, j, 1:],
        "length": q[:, 0] + _length(parts, frames),
        "speed": v[:, 2] - v[:, 0],
        "coordinates": np.concatenate([q, v], axis=1),
    }
    if not radius:
        points = frames.q[:, rope.first + meets - 1 : rope.first + meets + 3, :3]
        before, after = points[:, 1] - points[:, 0], points[:, 3] - points[:, 2]
        across = np.linalg.norm(cross(before, after), axis=1)
        return {**found, "wrap": np.arctan2(across, np.vecdot(before, after))}
    (a, b, c, _), (x, y, z, _) = rope.planes[j].tolist()
    axis = np.array([b * z - c * y, c * x - a * z, a * y - b * x])
    if turn == UPRIGHT:
        axis = axis[None].repeat(len(q), axis=0)
    else:
        axis = rotated(frames.q[:, turn], axis)
    spin = np.vecdot(frames.v[:, turn, :3], axis) + turns * found["speed"] / radius
    return {**found, "wrap": 2 * q[:, 1] / radius, "axis": axis, "spin": spin}


def watch_wraps(
    context: BuildContext, line: Any, sheaves: Instances, guards: Instances
) -> Revision:
    """`sheaves` are the instances of `TENSIONS`, and `guards` those of `GUARD`.

    Returns what looks at an equilibrium.
    """
    radii = np.array([sheave.radius for sheave in line.sheaves])
    wide, warned = np.flatnonzero(radii), set()

    def look(outputs: np.ndarray, when: str) -> bool:
        lifted = (outputs[sheaves.outputs][:: sheaves.width] > _LIFTED * radii)[wide]
        for k in np.flatnonzero(lifted | (outputs[guards.outputs] > 0)):
            if k not in warned:
                warned.add(k)
                checks.warn(
                    f"{context.label(line)} would leave {context.label(line.sheaves[wide[k]])} "
                    f"{when}: {'its wrap is below zero' if lifted[k] else 'it hangs off one side'}"
                    ". It is held on by a guard, so the sheave may pull on it. Keep the line taut, "
                    "and check that it goes round the axis right-handed."
                )
        return False

    def at_rest(assembled: AssembledSystem) -> bool:
        assembled.assemble()
        return look(assembled.outputs, "at rest")

    def in_motion(frames: Frames, peaks: np.ndarray) -> None:
        look(peaks, f"by t = {frames.time[-1]:.6g} s")

    context.watchers.append(in_motion)
    return at_rest
