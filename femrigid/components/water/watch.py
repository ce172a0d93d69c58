"""Warn of a part in water that it cannot feel, and of one that sinks through the bed."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid.components.capabilities import Hull, Mass, Segments, Volume
from femrigid.components.context import BuildContext
from femrigid.components.water.ambient import bodies_with
from femrigid.components.water.lowest import WATCH, Watched
from femrigid.engine.frames import Frames

_BED_MARGIN = 1e-3  # of the depth: a line may lie on an obstacle that is level with the bed


def watch(context: BuildContext, water: Any, amplitudes: np.ndarray) -> None:
    """Have each warning given once, at an equilibrium or with the first frame after its cause."""
    limits = list(_limits(context, water, amplitudes))
    if not limits:
        return
    points, heights, messages = zip(*limits, strict=True)
    nodes, sizes = np.concatenate(points), [len(x) for x in points]
    owners, limit = np.repeat(np.arange(len(sizes)), sizes), np.repeat(heights, sizes)
    limit -= context.builder.reference[0, 2]

    def look(lowest: np.ndarray) -> bool:
        if (under := lowest < limit).any():
            for k in np.unique(owners[under]):
                limit[owners == k] = -math.inf
                checks.warn(messages[k])
        return False

    if context.regime == "motion":
        batch = Watched(lowest=np.full(len(nodes), math.inf))
        context.builder.add(WATCH, nodes[:, None], batch=batch)

        def in_motion(frames: Frames, _: np.ndarray) -> None:
            look(np.minimum(batch.lowest, frames.q[:, nodes, 2].min(axis=0)))

        context.watchers.append(in_motion)
    else:
        context.at_rest.append(lambda assembled: look(assembled.system.q[nodes, 2]))


def _limits(
    context: BuildContext, water: Any, amplitudes: np.ndarray
) -> Iterator[tuple[np.ndarray, float, str]]:
    """Points, the height that they should stay above, and the warning if they do not."""
    # An irregular sea's crests seldom pass four standard deviations.
    crest = min(amplitudes.sum(), math.sqrt(8 * (amplitudes**2).sum()))
    served = bodies_with(context, "_wetted") | bodies_with(context, "_diffracting")
    for part, item in context.having(Mass, Segments):
        nodes, label = (
            item.nodes if isinstance(item, Segments) else [item.point],
            context.label(part),
        )
        if not (water._from_file or part in served) and (remedy := _remedy(context, part, item)):
            message = f"{label} is in the water, but feels none: {remedy}."
            yield np.asarray(nodes), water.surface + crest, message
        if water.depth and context.floor is None:
            bed = water.surface - water.depth
            message = (
                f"{label} sinks through the bed of {context.label(water)}, whose depth only shapes "
                f"the waves. Add Floor({bed:g}) to carry it."
            )
            yield np.asarray(nodes), bed - _BED_MARGIN * water.depth, message


def _remedy(context: BuildContext, part: Any, item: Mass | Segments) -> str:
    """What a part lacks to feel the water; "" for nothing."""
    if isinstance(item, Segments):
        return "" if item.cable.diameter else "its cable's diameter is 0. Give it one"
    for shape in context.at_mass(part, item, Volume, Hull):
        if isinstance(shape, Hull) or shape.volume:
            return ""
        if np.any(shape.drag_area) or np.any(shape.angular_drag):
            return ""
    # A point without mass only joins lines.
    if not item.mass:
        return ""
    return "it has no volume. Give it one" + ", or make it by from_mesh" * (item.rotation >= 0)
