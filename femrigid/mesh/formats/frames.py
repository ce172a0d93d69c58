"""The local coordinate systems of Abaqus and Nastran decks."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Frame:
    """An origin (3,) and unit axes, as the rows of (3, 3), in the coordinates of the deck."""

    origin: np.ndarray
    axes: np.ndarray

    def place(self, points: np.ndarray) -> np.ndarray:
        return self.origin + points @ self.axes


GLOBAL = Frame(np.zeros(3), np.eye(3))


def axes_from(first: np.ndarray, in_plane: np.ndarray) -> np.ndarray | None:
    """Right-handed rows: along `first`, toward `in_plane`, and their normal. None if parallel."""
    normal = np.cross(first, in_plane)
    if not np.linalg.norm(normal) > 1e-12 * np.linalg.norm(first) * np.linalg.norm(in_plane):
        return None
    axes = np.array([first, np.cross(normal, first), normal])
    return axes / np.linalg.norm(axes, axis=1, keepdims=True)


def from_cylindrical(points: np.ndarray) -> np.ndarray:
    """From rows of radius, azimuth in degrees, and height."""
    radius, azimuth, height = points.T
    turn = np.radians(azimuth)
    return np.column_stack([radius * np.cos(turn), radius * np.sin(turn), height])


def from_spherical(radius: np.ndarray, azimuth: np.ndarray, elevation: np.ndarray) -> np.ndarray:
    """From angles in degrees; the elevation is above the xy plane."""
    rise = np.radians(elevation)
    return from_cylindrical(
        np.column_stack([radius * np.cos(rise), azimuth, radius * np.sin(rise)])
    )
