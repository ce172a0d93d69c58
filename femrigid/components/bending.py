"""The bending stiffness of a line."""

from typing import Any

from femrigid.components.scene import Scene
from femrigid.errors import ModelError


def add_bending(scene: Scene, ei: float, parts: Any) -> None:
    raise ModelError(f"{scene.layout.owner}: ei is {ei:g}, but lines cannot bend. Give ei=0.")
