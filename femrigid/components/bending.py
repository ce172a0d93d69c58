"""The bending stiffness of a line."""

from typing import TYPE_CHECKING

from numpy.lib.stride_tricks import sliding_window_view

from femrigid.components.scene import Scene
from femrigid.elements.bending import BEND

if TYPE_CHECKING:
    from femrigid.components.lines import LineParts


def add_bending(scene: Scene, ei: float, parts: "LineParts") -> None:
    """Resist the turn at each inner node, with `ei` in N·m². The line's ends stay pinned."""
    if len(parts.rests) > 1:
        nodes, rests = sliding_window_view(parts.nodes, 3), sliding_window_view(parts.rests, 2)
        scene.layout.add(BEND, nodes, [ei, parts.rest], rests)
