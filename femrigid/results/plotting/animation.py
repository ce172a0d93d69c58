"""An animation of a run: the scene, a close-up of a small body, and the tension."""

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from femrigid import _checks as checks
from femrigid.errors import FemrigidError, ModelError
from femrigid.results import geometry, series, style
from femrigid.results.files import replacing
from femrigid.results.history import History
from femrigid.results.plotting import charts, views
from femrigid.results.quantities import Quantity
from femrigid.results.state import State
from femrigid.results.stress_colours import StressColours

_SIZE = 960, 540  # pixels
_SHORTEST, _LONGEST = 3.0, 10.0  # s that an animation lasts, unless a speed is given
_MOST_PICTURES = 3000


def animate(
    result: History, path: Path, fps: float, speed: float | None, quantity: Quantity | StressColours
) -> None:
    ending = path.suffix.lower()
    if ending not in (".gif", ".mp4"):
        raise ModelError(f"animate: path is {str(path)!r}. End it in .gif or .mp4.")
    if ending == ".mp4" and not shutil.which("ffmpeg"):
        raise ModelError(f"animate: {str(path)!r} needs ffmpeg. Install it, or write a .gif.")
    if not 1 <= (fps := checks.number(fps, "animate: fps")) <= 50:
        raise checks.refuse("animate: fps", fps, "Give 1 to 50 pictures a second.")
    if ending == ".gif":
        fps = 100 / round(100 / fps)  # a GIF counts in hundredths of a second
    duration = float(np.ptp(result.time)) if len(result.time) else 0.0
    if speed is None:
        length = min(max(duration, _SHORTEST), _LONGEST)
    else:
        length = duration / checks.positive(speed, "animate: speed")
    if length * fps > _MOST_PICTURES:
        remedy = f"That takes {length * fps:,.0f} pictures; the limit is {_MOST_PICTURES:,}."
        raise checks.refuse("animate: speed", speed, f"{remedy} Raise it, or lower fps.")
    states = series.snapshots(result, max(1, round(length * fps)) + 1)
    with charts.look(), replacing(path) as draft:
        write = _write_gif if ending == ".gif" else _write_mp4
        write(_Animation(result, states, quantity), draft, fps)


class _Animation:
    """Draws what stays once, and for each picture only what moves."""

    def __init__(
        self, result: History, states: list[State], quantity: Quantity | StressColours
    ) -> None:
        self.states, self._framing = states, geometry.framing(states)
        figure = Figure((_SIZE[0] / 96, _SIZE[1] / 96), dpi=96)
        self._canvas: Any = FigureCanvasAgg(figure)
        subject = views.subject(states[0], self._framing)
        if isinstance(quantity, StressColours):
            subject = quantity.peak.name
            figure.text(0.01, 0.025, quantity.peak.words, va="center")
        axes = figure.add_axes((0.075, 0.1, 0.525, 0.8))
        self._overview = views.Overview(axes, states[0], self._framing)
        self._clock = axes.set_title(" ")
        self._paint = charts.paint_by(quantity, axes, result, states)

        lower = figure.add_axes((0.665, 0.1, 0.315, 0.23 if subject else 0.32))
        upper = figure.add_axes(
            (0.665, 0.42, 0.315, 0.48) if subject else (0.665, 0.58, 0.315, 0.32)
        )
        self._close_up = views.CloseUp(upper, states[0], subject) if subject else None
        charts.line_chart(lower if subject else upper, result, quantity)
        if not subject:
            charts.energy_chart(lower, result)
        timed = [lower] if subject else [lower, upper]
        self._cursors = [chart.axvline(states[0].time, color=style.INK, lw=0.8) for chart in timed]
        self._show(0)  # a view makes its mark when it first needs one
        self._moving = [*self._overview.artists, *self._cursors, self._clock]
        self._moving += self._close_up.artists if self._close_up else []
        for artist in self._moving:
            artist.set_visible(False)
        self._canvas.draw()
        self._background = self._canvas.copy_from_bbox(figure.bbox)
        for artist in self._moving:
            artist.set_visible(True)
        self._decimals = series.decimals(np.array([state.time for state in states]), 2)

    def __iter__(self) -> Iterator[Image.Image]:
        return map(self.picture, range(len(self.states)))

    def _show(self, index: int) -> None:
        self._overview.show([self.states[index]], self._framing.origins[[index]], self._paint)
        if self._close_up:
            self._close_up.follow(self.states[index], self._paint)

    def picture(self, index: int) -> Image.Image:
        state = self.states[index]
        self._show(index)
        self._clock.set_text(f"t = {state.time:.{self._decimals}f} s")
        for cursor in self._cursors:
            cursor.set_xdata([state.time] * 2)
        self._canvas.restore_region(self._background)
        for artist in sorted(self._moving, key=lambda artist: artist.zorder):
            self._canvas.figure.draw_artist(artist)
        return Image.fromarray(np.asarray(self._canvas.buffer_rgba())).convert("RGB")


def _write_gif(animation: _Animation, path: Path, fps: float) -> None:
    # One palette for all pictures: nothing flickers, and only what changes is stored.
    chosen = np.linspace(0, len(animation.states) - 1, 4).astype(int)
    samples = Image.fromarray(np.concatenate([animation.picture(index) for index in chosen]))
    shades = samples.quantize(240, Image.Quantize.MAXCOVERAGE).getpalette() or []
    # The eye catches the least error in a large, even area.
    grounds = "#ffffff", style.PANEL, style.WATER, style.FLOOR
    palette = Image.new("P", (1, 1))
    palette.putpalette(bytes.fromhex("".join(grounds).replace("#", "")) + bytes(shades))
    pictures = (
        picture.quantize(palette=palette, dither=Image.Dither.NONE) for picture in animation
    )
    options: dict[str, Any] = {"duration": round(1000 / fps), "loop": 0, "optimize": False}
    next(pictures).save(path, "GIF", save_all=True, append_images=pictures, **options)


def _write_mp4(animation: _Animation, path: Path, fps: float) -> None:
    source = f"-f rawvideo -pix_fmt rgb24 -s {_SIZE[0]}x{_SIZE[1]} -r {fps} -i -"
    command = f"ffmpeg -y -loglevel error {source} -pix_fmt yuv420p -f mp4".split()
    pipe = subprocess.PIPE
    with subprocess.Popen([*command, f"file:{path}"], stdin=pipe, stderr=pipe) as encoder:
        assert encoder.stdin is not None
        with suppress(BrokenPipeError):  # its own message says why
            encoder.stdin.writelines(picture.tobytes() for picture in animation)
        message = encoder.communicate()[1].decode(errors="replace")
    if encoder.returncode:
        raise FemrigidError(f"animate: ffmpeg failed: {message.strip()}")
