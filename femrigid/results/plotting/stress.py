"""One figure for a `Stress`: the solid at its peak, that place from near by, and its history."""

from functools import partial
from pathlib import Path

from matplotlib.figure import Figure

from femrigid.results import series, style
from femrigid.results.plotting import charts
from femrigid.results.plotting.plot import SHARPNESS, figure_of
from femrigid.results.plotting.solids import SolidPicture
from femrigid.results.stress_colours import Peak
from femrigid.results.stress_history import StressHistory


def plot(stress: StressHistory, path: Path | None, scale: float | None) -> Figure:
    return figure_of(path, partial(_draw, stress=stress, scale=scale))


def _draw(figure: Figure, stress: StressHistory, scale: float | None) -> None:
    peak = Peak.of(stress, range(stress._count))
    picture, (factor, unit) = SolidPicture(stress, peak, scale), series.prefixed(peak.value, "Pa")
    whole = figure.add_axes((0.03, 0.05, 0.55, 0.865), title=f"Displacement × {picture.scale:g}")
    colours = charts.colour_scale(style.TENSION, 0, peak.value / factor or 1.0)
    charts.add_legend_bar(whole, colours, f"von Mises stress, {unit}")
    picture.whole(whole, SHARPNESS)
    height = 0.465 if stress._has_frames else 0.865
    near = figure.add_axes((0.63, 0.915 - height, 0.35, height))
    near.set_title(peak.words, fontsize=9, fontweight="normal")
    picture.near(near, SHARPNESS)
    if stress._has_frames:
        curve = series.curve(peak.name, stress.time, stress._greatest)
        charts.stress_chart(figure.add_axes((0.665, 0.085, 0.315, 0.28)), [curve], peak)
