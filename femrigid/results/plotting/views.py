"""Views of the model in a matplotlib figure, with one scale along every axis."""

from collections.abc import Callable
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgb
from matplotlib.ticker import MaxNLocator

from femrigid.results import geometry, style
from femrigid.results.geometry import CORNERS, Framing, Surface, of_kind
from femrigid.results.plotting import terrain
from femrigid.results.plotting.raster import Camera, Raster
from femrigid.results.state import State
from femrigid.results.stress_colours import StressColours

OBLIQUE = Camera(-62, 20)
# A motion thinner than this fraction of its size is shown face on.
_FLAT = 0.3
# A body smaller than this fraction of the scene gets a close-up.
_SMALL = 0.2

Paint = Callable[[State, str], Any]  # the RGB of a line by its name, or of each of its segments


class View:
    """Axes that show states through a camera. Make it once the axes have their final size."""

    def __init__(self, axes: Axes, camera: Camera, box: np.ndarray, sharpness: float) -> None:
        self.axes, self.camera, self.box = axes, camera, box
        self.pixels = round(axes.bbox.width * sharpness), round(axes.bbox.height * sharpness)
        self._point = sharpness * axes.figure.dpi / 72  # pixels
        outline = camera.project(box[CORNERS, range(3)])
        self.scale = float((self.pixels / np.ptp(outline, axis=0)).min())
        if camera is OBLIQUE:
            self.scale *= 0.88  # room for the labels of the grid
        middle, half = outline.mean(axis=0), np.divide(self.pixels, 2 * self.scale)
        left, right, low, high = self.limits = np.column_stack([middle - half, middle + half]).flat[
            :
        ]
        self._water = PolyCollection([], facecolors=style.WATER, linewidths=0, zorder=0.2)
        self._waves = LineCollection([], colors=style.WAVE, linewidths=0.6, zorder=0.6)
        self._image = axes.imshow(
            np.zeros((1, 1, 4)), extent=(left, right, low, high), origin="lower", zorder=3
        )
        self._image.set_interpolation("nearest" if sharpness == 1 else "antialiased")
        self.artists: list[Any] = [self._water, self._waves, self._image]
        self._mark: Any = None
        axes.add_collection(self._water)
        axes.add_collection(self._waves)
        axes.set(xlim=(left, right), ylim=(low, high), autoscale_on=False)

    def raster(self) -> Raster:
        return Raster(self.camera, self.box.mean(axis=0), self.scale, self.pixels)

    def put(self, raster: Raster) -> None:
        self._image.set_data(raster.image())

    def mark(self, place: np.ndarray, text: str) -> None:
        """Ring the place of a peak, and write beside it. A further call moves both."""
        if self._mark is None:
            ground = {"facecolor": "white", "linewidth": 0, "alpha": 0.85, "pad": 1.5}
            look: Any = {"textcoords": "offset points", "bbox": ground, "zorder": 5, "ha": "center"}
            ring: Any = {"ms": 11, "mfc": "none", "mec": style.PEAK, "mew": 1.8, "zorder": 5}
            self._mark = (
                self.axes.plot([], [], "o", **ring)[0],
                self.axes.annotate(text, (0, 0), (0, 12), **look),
            )
            self.artists += self._mark
        self._mark[1].xy = point = tuple(self.camera.project(place))
        # Away from the middle, where the words hide least.
        self._mark[1].xyann = 0, 12 if point[1] >= np.mean(self.limits[2:]) - 1e-9 else -19
        self._mark[0].set_data(*np.reshape(point, (2, 1)))

    def add_ruler(self) -> None:
        """Put a length in a corner, in place of axes."""
        self.axes.set(xticks=[], yticks=[], facecolor=style.PANEL)
        self.axes.spines[:].set_visible(False)
        left, right, low, high = self.limits
        bar = MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(0, min(right - left, high - low))[1]
        x, y = left + 0.05 * (right - left), low + 0.06 * (high - low)
        self.artists += self.axes.plot([x, x + bar], [y, y], color=style.INK, lw=1.2, zorder=4)
        self.label(f"{bar:g} m", 0.05 + bar / 2 / (right - left), "center")

    def label(self, text: str, across: float, alignment: str) -> None:
        """Write near the bottom, at this fraction of the width."""
        ground = {"facecolor": style.PANEL, "linewidth": 0, "alpha": 0.75, "pad": 1}
        options: Any = {"ha": alignment, "bbox": ground, "zorder": 3.5, "xycoords": "axes fraction"}
        self.artists.append(
            self.axes.annotate(text, (across, 0.06), (0, 4), textcoords="offset points", **options)
        )

    def show(self, states: list[State], origins: np.ndarray, paint: Paint | StressColours) -> None:
        """Draw states over one another, each less its origin. Only the last shows its stress."""
        raster = self.raster()
        # The last goes first, to win where a body has not moved.
        for state, origin in zip(states[::-1], origins[::-1], strict=True):
            self._draw(raster, state, origin, paint, ghost=state is not states[-1])
            if isinstance(paint, StressColours) and state is states[-1]:
                raster.keep_in_front()
        self.put(raster)
        if isinstance(paint, StressColours):
            self.mark(paint.peak_place(states[-1]) - origins[-1], f"peak {paint.peak.amount}")
        for _, water in of_kind(states[-1], "water"):
            self._draw_water(water, states[-1].time, origins[-1])

    def _draw(
        self,
        raster: Raster,
        state: State,
        origin: np.ndarray,
        paint: Paint | StressColours,
        ghost: bool,
    ) -> None:
        colours = cycle(style.BODIES)
        for name, record in of_kind(state, "line", "strut"):
            nodes, tension = geometry.paid_out(record)
            least = (1.1 if ghost else 1.9) * self._point
            thickness = np.maximum(least, record.constants.get("diameter", 0.0) * self.scale)
            plain = to_rgb(style.OBSTACLE if ghost else style.MUTED)
            rgb = plain if isinstance(paint, StressColours) else paint(state, name)
            raster.strokes(nodes - origin, np.atleast_2d(rgb)[-len(tension) :], thickness)
        for name, record in geometry.drawn(state, "point", "body", *["obstacle"] * (not ghost)):
            colour = np.array(to_rgb(style.solid_colour(record, colours)))
            if isinstance(paint, StressColours) and record.kind == "body":
                colour = np.array(to_rgb(style.MUTED if ghost else style.OBSTACLE))
            colour += 0.45 * ghost * (1 - colour)
            if shape := geometry.surface(record):
                if isinstance(paint, StressColours) and name in paint.stresses and not ghost:
                    members = shape.triangles[len(record.triangles) :]
                    raster.solid(Surface(shape.vertices - origin, members), colour)
                    shape, values = paint.surface(state, name), paint.values(name, state.time)
                    raster.shaded(
                        shape._replace(vertices=shape.vertices - origin), values / paint.top
                    )
                else:
                    raster.solid(shape._replace(vertices=shape.vertices - origin), colour)
                size = geometry.span(geometry.bounds(shape.vertices)) * self.scale
                if record.kind == "obstacle" or size > 4 * self._point:
                    continue
            radius = max(3 * self._point, record.constants.get("radius", 0.0) * self.scale)
            centre = record.fields.get("center_of_mass", record.position)
            raster.ball(centre - origin, radius, colour)

    def _draw_water(self, water: Any, time: float, origin: np.ndarray) -> None:
        if self.camera is OBLIQUE:
            points = geometry.sheet(self.box, 49).vertices.reshape(49, 49, 3)
            rows = np.concatenate([points[::6], points.swapaxes(0, 1)[::6]])
        else:
            right, middle = self.camera.axes[0], self.box.mean(axis=0)
            across = np.linspace(self.limits[0], self.limits[1], 300) - middle @ right
            rows = (middle + np.outer(across, right))[None]
        x, y, _ = (rows + origin).T
        rows[..., 2] = geometry.elevation(water, x, y, time).T - origin[2]
        lines = self.camera.project(rows)
        if self.camera is OBLIQUE:
            outline = np.concatenate([lines[0], lines[-1], lines[8, ::-1], lines[9, ::-1]])
        else:
            left, right, low, _ = self.limits
            outline = np.concatenate([lines[0], [(right, low), (left, low)]])
        self._water.set_verts([outline])
        self._waves.set_segments(list(lines))


class Overview(View):
    """The whole scene: face on if the motion is flat, else at a slant, over a grid."""

    def __init__(self, axes: Axes, first: State, framing: Framing, sharpness: float = 1) -> None:
        box = framing.box
        x, y, z = (box[1] - box[0]) / geometry.span(box)
        if min(x, y) <= _FLAT:
            camera, shown = (Camera(-90, 0), "xz") if x >= 0.9 * y else (Camera(0, 0), "yz")
        elif z <= _FLAT / 2 and not any(of_kind(first, "water", "floor")):
            camera, shown = Camera(-90, 90), "xy"
        else:
            camera, shown = OBLIQUE, "xyz"
        super().__init__(axes, camera, box, sharpness)
        self._suffix = " from the centre, m" if framing.follows else ", m"
        grounds = [floor for _, floor in of_kind(first, "floor")]
        floors = [floor.height for floor in grounds if "heights" not in floor.constants]
        for floor in grounds * (not floors):
            if camera is OBLIQUE:
                terrain.relief(axes, camera, floor, box)
            else:
                self.artists.append(terrain.profile(axes, camera, floor, box))
        if camera is OBLIQUE:
            self._add_grid([height for height in floors if box[0, 2] <= height <= box[1, 2]])
            return
        axes.set(xlabel=shown[0] + self._suffix, ylabel=shown[1] + self._suffix)
        for height in floors:
            ground = min(height, self.limits[2]), height
            band = axes.axhspan(*ground, facecolor=style.FLOOR, edgecolor=style.SEABED, zorder=0.4)
            self.artists.append(band)

    def trace(self, points: np.ndarray) -> None:
        """Mark the path of a point."""
        path = self.camera.project(points).T
        self.artists += self.axes.plot(*path, color=style.MUTED, lw=0.6, alpha=0.6, zorder=2)

    def _add_grid(self, floors: list[float]) -> None:
        axes, project = self.axes, self.camera.project
        axes.set_axis_off()
        low, high = self.box.copy()
        low[2] = max(floors, default=low[2])
        ground = np.array([low, high])[CORNERS[[0, 4, 6, 2]], range(3)]
        axes.fill(*project(ground).T, color=style.FLOOR if floors else style.PANEL, zorder=0.1)
        # For each axis: where its labels start, the far end of its grid lines, and a text offset.
        edges = (low, ground[3], (-5, -9)), (ground[1], low, (13, -6)), (low, low, (-16, 0))
        lines = [(low, (*low[:2], high[2]))]
        for k, (near, far, offset) in enumerate(edges):
            ends = np.array([near, far])
            text: dict[str, Any] = {"textcoords": "offset points", "ha": "center", "va": "center"}
            count = max(2, round(6 * (high[k] - low[k]) / geometry.span(self.box)))
            for tick in MaxNLocator(count, steps=[1, 2, 5, 10]).tick_values(low[k], high[k]):
                if low[k] <= tick <= high[k]:
                    ends[:, k] = tick
                    lines.append(tuple(ends.copy()))
                    label = f"{tick + 0.0:.10g}".replace("-", "−")
                    axes.annotate(label, (*project(ends[0]),), offset, color=style.MUTED, **text)
            ends[:, k] = high[k] if k == 2 else (low[k] + high[k]) / 2
            offset = (0, 10) if k == 2 else (3 * offset[0], 3 * offset[1])
            axes.annotate("xyz"[k] + self._suffix, (*project(ends[0]),), offset, **text)
        colour = style.SEABED if floors else style.GRID
        axes.add_collection(
            LineCollection(list(project(lines)), colors=colour, linewidths=0.6, zorder=0.15)
        )


class CloseUp(View):
    """One body, from a camera that moves with its centre of mass and does not turn."""

    def __init__(self, axes: Axes, first: State, name: str, sharpness: float = 1) -> None:
        self._name, reach = name, _reach(first, name)
        super().__init__(axes, OBLIQUE, np.outer([-1, 1], [0.72 * reach] * 3), sharpness)
        axes.set_title(style.shown(name), parse_math=False)
        self.add_ruler()

    def follow(self, state: State, paint: Paint | StressColours) -> None:
        self.show([state], state[self._name].center_of_mass[None], paint)

    def _draw_water(self, water: Any, time: float, origin: np.ndarray) -> None:
        # The level at the body tells whether it is under water; a grid this near tells nothing.
        left, right, low, _ = self.limits
        x, y, z = origin
        level = (geometry.elevation(water, x, y, time) - z) * self.camera.axes[1, 2]
        line = [(left, float(level)), (right, float(level))]
        self._water.set_verts([[*line, (right, low), (left, low)]] if level > low else [])
        self._waves.set_segments([line])


def add_triad(axes: Axes, camera: Camera) -> None:
    """Show the directions of x, y and z in a corner."""
    corner = 1 - 45 / axes.bbox.width, 40 / axes.bbox.height
    for name, direction in zip("xyz", camera.project(np.eye(3)), strict=True):
        arrow = {"arrowstyle": "<-", "color": style.MUTED, "shrinkA": 1, "shrinkB": 0}
        look: Any = {"ha": "center", "va": "center", "arrowprops": arrow, "zorder": 4}
        axes.annotate(name, corner, 24 * direction, "axes fraction", "offset points", **look)


def subject(first: State, framing: Framing) -> str | None:
    """The body that most needs a close-up, if any: a small one, free and meshed if possible."""
    ranks = {
        name: ("mass" in body.constants, "vertices" in body.constants)
        for name, body in of_kind(first, "body")
        if 0 < 2 * _reach(first, name) < _SMALL * geometry.span(framing.box)
    }
    return max(ranks, key=ranks.__getitem__, default=None)


def _reach(state: State, name: str) -> float:
    """m: from a body's centre of mass to its farthest vertex."""
    shape, centre = geometry.surface(state[name]), state[name].center_of_mass
    return float(np.linalg.norm(shape.vertices - centre, axis=1).max()) if shape else 0.0
