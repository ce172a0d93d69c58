"""From the tables of a `PotentialFlow` and the model's waves to the batches of `excitation`."""

from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid._numba.structs import aligned
from femrigid.components.context import BuildContext
from femrigid.components.potential_flow.excitation import (
    DRIFT,
    EXCITATION,
    SLACK,
    WAVE_LOADS,
    Coefficients,
    Excitation,
)
from femrigid.components.potential_flow.floater import Floater, yaw_of
from femrigid.components.potential_flow.kernels import SLOW_POSE
from femrigid.components.water.ambient import Ambient
from femrigid.components.water.response import by_fours
from femrigid.engine.builder import Instances
from femrigid.engine.frames import Frames
from femrigid.results.fields import HISTORY, FieldInfo
from femrigid.spatial import rotation_matrix

_REMEDIES = {
    "excitation": "Solve for more headings, or load them with mirror=True.",
    "drift": "Solve for more headings, load them with mirror=True, or set data.drift = None.",
}


def add_wave_loads(
    context: BuildContext, flow: Any, water: Ambient, floaters: list[Floater]
) -> None:
    follows = flow.follow is not None and context.regime == "motion"
    slow = _add_filters(context, flow, floaters) if follows else [0] * len(floaters)
    added: list[Instances] = []
    if len(water.waves):
        _note_tables(context.builder.owner, flow.data, water.waves)
        added = [_add(context, flow, water, *pair) for pair in zip(floaters, slow, strict=True)]

    def read(frames: Frames) -> dict[str, np.ndarray]:
        found = np.zeros((len(frames.time), 2, 6 * len(floaters)))
        for floater, instances in zip(floaters, added, strict=False):
            for k, first in enumerate((EXCITATION, DRIFT)):
                found[:, k, floater.modes] = frames.output(instances)[:, 0, first : first + 6]
        return {"excitation": found[:, 0], "drift": found[:, 1]}

    context.add_fields(flow, read, dict.fromkeys(_REMEDIES, FieldInfo()))


def _note_tables(owner: str, data: Any, waves: np.ndarray) -> None:
    if data.excitation is None:
        checks.warn(
            f"{owner}: the data have no excitation, so the waves do not shake the hull. Put "
            "WAMIT's .3 file beside the others, or set data.excitation."
        )
    for name in _REMEDIES:
        table = getattr(data, name)
        if table and table._note_short_waves(waves[:, 0], waves[:, 3], f"{owner}: {name}"):
            break


def _add_filters(context: BuildContext, flow: Any, floaters: list[Floater]) -> list[int]:
    """The node of each body's low-passed x, y and yaw. That of their rates is the next."""
    builder, corner, nodes = context.builder, 2 * np.pi / flow.follow, []
    before = context.history(flow, "slow_pose", 6 * len(floaters)).reshape(-1, 2, 3)
    for floater, (pose, rate) in zip(floaters, before, strict=True):
        if not before.any():
            place = context.motion(floater.site)[0] + builder.reference[0, :3]
            pose = *place[:2], yaw_of(rotation_matrix(builder.start(floater.nodes[1])[0]))
        nodes.append(builder.states([pose, rate / corner], scale=None))
        builder.add(SLOW_POSE, [*floater.nodes, *nodes[-1]], [corner])

    def read(frames: Frames) -> dict[str, np.ndarray]:
        states = frames.q[:, nodes, :3] * [[1], [corner]]
        return {"slow_pose": states.reshape(len(states), 6 * len(nodes))}

    context.add_fields(flow, read, {"slow_pose": HISTORY})
    return [int(pair[0]) for pair in nodes]


def _add(
    context: BuildContext, flow: Any, water: Ambient, floater: Floater, slow: int
) -> Instances:
    pose = context.builder.start(slow)[0, :3] if slow else floater.pose
    batch = Excitation(slow=slow, yaw=np.nan, time=np.nan, modal=np.zeros(12), load=aligned(2, 4))
    batch.set(center=[(*floater.center, 0)], pose=[(*pose, 0)])
    batch.set_waves(water.waves, water.ramps)
    batch.set(phasors=aligned(len(batch.waves), 2, 4), corner=slow and 2 * np.pi / flow.follow)
    batch.first_order, batch.drift = (
        _coefficients(context, flow.data, name, water, floater, None if slow else pose[2])
        for name in _REMEDIES
    )
    added = context.builder.add(WAVE_LOADS, floater.nodes, batch=batch)
    floater.torques.append((added, slice(None)))
    return added


def _coefficients(
    context: BuildContext, data: Any, name: str, water: Ambient, floater: Floater, yaw: float | None
) -> Coefficients:
    """At the heading of each wave; or without a `yaw`, at all headings of the table."""
    if (table := getattr(data, name)) is None:
        return Coefficients()
    what, (_, kx, ky, omega, _) = f"{context.builder.owner}: {name}", water.waves.T
    angles = table._arc()[0] if yaw is None else np.zeros(1)
    headings = angles[None] if yaw is None else np.arctan2(ky, kx)[:, None] - yaw
    values = table._at(omega[:, None], headings, what, _REMEDIES[name], hold=name == "drift")
    values = values[..., floater.modes] * (water.density / data.density)
    columns = np.concatenate([values.real, -values.real if name == "drift" else values.imag], -1)
    lanes = by_fours(columns.reshape(len(omega), -1))
    found = Coefficients(
        angles=angles, values=lanes.reshape(-1, 12, 4), aimed=aligned(len(lanes), 12, 4)
    )

    def require_covered(*_: Any) -> None:
        if abs(past := max(found.worst, found.overrun * (not found.worst), key=abs)) > SLACK:
            heading = angles[-1 if past > 0 else 0] + past
            raise table._outside(f"{what}, as {floater.label} yaws", heading, _REMEDIES[name])

    if yaw is None:
        context.watchers.append(require_covered)
    return found
