"""A small renderer with a depth buffer. Sorting whole triangles would let hidden ones through."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from numpy.typing import ArrayLike

from femrigid._numba.jit import cached
from femrigid.results import style
from femrigid.results.geometry import Surface, ball

_BALL = ball()
_SCALE = LinearSegmentedColormap.from_list("", style.TENSION)
_FINE = 2  # samples across a pixel
_KEY_LIGHT = np.array([-0.45, 0.7, 0.55])  # right, up and toward the eye


@dataclass(frozen=True)
class Camera:
    """A parallel projection, so that lengths keep one scale everywhere. Angles are in degrees."""

    azimuth: float
    elevation: float

    @cached_property
    def axes(self) -> np.ndarray:
        """Rows for right, up and toward the eye, in world axes."""
        turn, rise = np.radians([self.azimuth, self.elevation])
        right = np.array([-np.sin(turn), np.cos(turn), 0.0])
        eye = np.array([np.cos(turn) * np.cos(rise), np.sin(turn) * np.cos(rise), np.sin(rise)])
        return np.array([right, np.cross(eye, right), eye]).round(15)

    def project(self, points: ArrayLike) -> np.ndarray:
        """Right and up, in m."""
        return np.asarray(points) @ self.axes[:2].T


class Raster:
    """An image of `pixels` (width, height) about `centre` (3,), at `scale` pixels a metre."""

    def __init__(
        self, camera: Camera, centre: np.ndarray, scale: float, pixels: tuple[int, int]
    ) -> None:
        self._camera, self._centre, self._scale = camera, centre, _FINE * scale
        shape = _FINE * pixels[1], _FINE * pixels[0]
        self._middle = np.array([shape[1] / 2, shape[0] / 2, 0.0])
        self._depth = np.full(shape, -np.inf, np.float32)
        self._colour = np.zeros(shape, np.uint32)

    def solid(self, surface: Surface, colour: ArrayLike) -> None:
        """Draw a lit surface. Colours are RGB, from 0 to 1."""
        corners = self._place(surface.vertices)[surface.triangles]
        light, key = _lighting(corners)
        self._fill(corners, light * np.asarray(colour) + 0.2 * np.maximum(key, 0) ** 6)

    def shaded(self, surface: Surface, fractions: np.ndarray) -> None:
        """Draw a surface in the colours of a value from 0 to 1 at each vertex."""
        corners = np.ascontiguousarray(self._place(surface.vertices)[surface.triangles])
        seen = np.zeros_like(self._colour)
        _fill(corners, np.arange(1, len(corners) + 1, dtype=np.uint32), self._depth, seen)
        rows, columns = np.nonzero(seen)
        faces = seen[rows, columns] - 1
        # The value is a plane over each triangle.
        values, (x, y, _) = fractions[surface.triangles].T, (corners[:, 1:] - corners[:, :1]).T
        rises, area = values[1:] - values[0], x[0] * y[1] - x[1] * y[0]
        slopes = np.array([rises[0] * y[1] - rises[1] * y[0], rises[1] * x[0] - rises[0] * x[1]])
        offsets = np.array([columns, rows]) + 0.5 - corners[faces, 0, :2].T
        found = values[0, faces] + (slopes[:, faces] * offsets).sum(axis=0) / area[faces]
        # Softer light than on a plain solid, so that a colour can still be read off.
        light = 0.5 + 0.52 * _lighting(corners)[0]
        self._colour[rows, columns] = _packed(light[faces] * _SCALE(found.clip(0, 1))[:, :3])

    def keep_in_front(self) -> None:
        """Let nothing that is drawn later hide what is there now."""
        self._depth[self._colour != 0] = np.inf

    def nearest(self) -> float:
        """m: how far the nearest thing drawn is in front of the centre."""
        return float(self._depth.max()) / self._scale

    def strokes(self, nodes: np.ndarray, colours: ArrayLike, pixels: ArrayLike) -> None:
        """Draw a polyline `pixels` wide. Its colour and its width may differ by segment."""
        ends, radius = self._place(nodes), _FINE * np.reshape(pixels, (-1, 1)) / 2
        ends[:, 2] += radius.max()
        along = np.diff(ends, axis=0) * (1, 1, 0)
        along *= radius / (np.linalg.norm(along, axis=1, keepdims=True) + 1e-300)
        across = along[:, [1, 0, 2]] * (1, -1, 0)
        # The overlap closes the wedge at a bend.
        start, end = ends[:-1] - 0.4 * along, ends[1:] + 0.4 * along
        quads = np.stack([start - across, start + across, end + across, end - across], axis=1)
        colours = np.broadcast_to(colours, (len(quads), 3))
        self._fill(quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3, 3), colours.repeat(2, axis=0))

    def ball(self, centre: np.ndarray, pixels: float, colour: ArrayLike) -> None:
        """Draw a sphere whose radius is `pixels`."""
        vertices = centre + _BALL.vertices * _FINE * pixels / self._scale
        self.solid(Surface(vertices, _BALL.triangles), colour)

    def image(self) -> np.ndarray:
        """RGBA bytes, with the bottom row first."""
        from PIL import Image

        samples = self._colour.view(np.uint8).reshape(*self._colour.shape, 4)
        return np.asarray(Image.fromarray(samples).reduce(_FINE))

    def _place(self, points: np.ndarray) -> np.ndarray:
        return (points - self._centre) @ self._camera.axes.T * self._scale + self._middle

    def _fill(self, corners: np.ndarray, colours: np.ndarray) -> None:
        _fill(np.ascontiguousarray(corners), _packed(colours), self._depth, self._colour)


def _lighting(corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each triangle, as columns: its brightness, and its cosine to the key light."""
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals /= np.copysign(np.linalg.norm(normals, axis=1) + 1e-300, normals[:, 2])[:, None]
    key = (normals @ _KEY_LIGHT)[:, None]
    return 0.5 + 0.42 * key + 0.2 * normals[:, 2:], key


def _packed(colours: np.ndarray) -> np.ndarray:
    opaque = np.full((len(colours), 4), 255, np.uint8)
    opaque[:, :3] = 255 * np.clip(colours, 0, 1)
    return opaque.view(np.uint32).ravel()


@cached
def _fill(corners: np.ndarray, colours: np.ndarray, depth: np.ndarray, image: np.ndarray) -> None:
    height, width = depth.shape
    for k in range(len(corners)):
        ax, ay, az = corners[k, 0, 0], corners[k, 0, 1], corners[k, 0, 2]
        bx, by, bz = corners[k, 1, 0] - ax, corners[k, 1, 1] - ay, corners[k, 1, 2] - az
        cx, cy, cz = corners[k, 2, 0] - ax, corners[k, 2, 1] - ay, corners[k, 2, 2] - az
        area = bx * cy - by * cx
        left, right = max(0.0, ax + min(0.0, bx, cx)), min(width - 1.0, ax + max(0.0, bx, cx))
        low, high = max(0.0, ay + min(0.0, by, cy)), min(height - 1.0, ay + max(0.0, by, cy))
        if not (abs(area) > 0 and left <= right and low <= high):
            continue
        for row in range(int(low), int(high) + 1):
            for column in range(int(left), int(right) + 1):
                x, y = column + 0.5 - ax, row + 0.5 - ay
                b, c = (x * cy - y * cx) / area, (bx * y - by * x) / area
                z = az + b * bz + c * cz
                if b >= -1e-9 and c >= -1e-9 and b + c <= 1 + 1e-9 and z > depth[row, column]:
                    depth[row, column], image[row, column] = z, colours[k]
