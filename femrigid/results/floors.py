"""The height of a floor."""

from collections.abc import Sequence
from typing import Any

import numpy as np


def grid_height(grid: Sequence[np.ndarray] | None, x: Any, y: Any) -> Any:
    """Interpolate the x, y and heights of a grid, which is constant beyond its edges; or 0."""
    x, y = np.broadcast_arrays(x, y)
    if grid is None:
        return np.zeros(x.shape)[()]
    from scipy.ndimage import map_coordinates

    places = [np.interp(at.ravel(), k, range(len(k))) for at, k in ((x, grid[0]), (y, grid[1]))]
    return map_coordinates(grid[2], places, order=1, mode="nearest").reshape(x.shape)[()]


def floor_height(floor: Any, x: Any, y: Any) -> Any:
    """The z in m of a floor's record, at x and y in m, which broadcast."""
    if "heights" in floor.constants:
        return grid_height((floor.x, floor.y, floor.heights), x, y)
    return floor.height + grid_height(None, x, y)
