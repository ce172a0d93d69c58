"""The panels that the plot and the animation share."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize

from femrigid.results import series, style
from femrigid.results.geometry import drawn, of_kind
from femrigid.results.history import History
from femrigid.results.quantities import Quantity
from femrigid.results.series import Curve
from femrigid.results.state import Record, State
from femrigid.results.stress_colours import Peak, StressColours

_LOOK: Any = {
    "axes.axisbelow": True,
    "axes.edgecolor": "#b8c1cb",
    "axes.grid": True,
    "axes.labelcolor": style.INK,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10.5,
    "axes.titleweight": "bold",
    "axes.titley": 1.0,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "font.size": 9,
    "grid.color": style.GRID,
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "text.color": style.INK,
    "text.usetex": False,
    "xtick.color": style.MUTED,
    "ytick.color": style.MUTED,
}


@contextmanager
def look() -> Iterator[None]:
    """Our style, without a change to the user's."""
    with matplotlib.rc_context(_LOOK), warnings.catch_warnings():
        # A name in a script that the font lacks shows as boxes, which says as much.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def colour_scale(colours: Sequence[str], low: float, high: float) -> ScalarMappable:
    return ScalarMappable(Normalize(low, high), LinearSegmentedColormap.from_list("", colours))


def add_legend_bar(axes: Axes, scale: ScalarMappable, label: str) -> None:
    """Put a colour scale above the right end of some axes."""
    place = axes.inset_axes((0.68, 1.045, 0.32, 0.016))
    bar = axes.figure.colorbar(scale, cax=place, orientation="horizontal")
    bar.outline.set_visible(False)
    place.tick_params(length=0, pad=2, labelsize=8)
    place.locator_params(nbins=4)
    place.text(-0.04, 0.5, label, transform=place.transAxes, ha="right", va="center")


def paint_by(
    quantity: Quantity | StressColours, axes: Axes, states: list[State]
) -> Callable[[State, Record], Any] | StressColours:
    """What colours a view, as the RGB of a line's segments. Its scale goes above the axes."""
    if isinstance(quantity, StressColours):
        scale = colour_scale(style.TENSION, 0, quantity.top)
        add_legend_bar(axes, scale, f"von Mises stress, {quantity.unit}")
        return quantity
    low, high = series.value_range(states, quantity)
    factor, unit = series.prefixed(max(-low, high), quantity.unit)
    scale = colour_scale(style.TENSION, low / factor, high / factor)
    if any(of_kind(states[0], "line", "strut")):
        add_legend_bar(axes, scale, f"{quantity.name}, {unit}")
    return lambda _, line: scale.to_rgba(quantity.of(line) / factor)[:, :3]


def stress_chart(axes: Axes, curves: list[Curve], peak: Peak) -> None:
    _chart(axes, "Greatest stress", "Pa", curves)
    height = peak.value / series.prefixed(peak.value, "Pa")[0]
    axes.plot(peak.time, height, "o", ms=7, mfc="none", mec=style.PEAK, mew=1.5, clip_on=False)


def line_chart(axes: Axes, result: History, quantity: Quantity | StressColours) -> None:
    """The greatest value along each line or in each body; where there is none, the speeds."""
    if isinstance(quantity, StressColours):
        stress_chart(axes, quantity.curves(), quantity.peak)
        return
    if curves := series.greatest(result, quantity):
        _chart(axes, f"Greatest {quantity.name}", quantity.unit, curves)
        return
    moving = list(drawn(result, "point", "body"))[: len(style.CURVES)]
    speeds = [(name, np.linalg.norm(record.velocity, axis=1)) for name, record in moving]
    _chart(axes, "Speed", "m/s", [series.curve(name, result.time, x) for name, x in speeds])


def energy_chart(axes: Axes, result: History) -> None:
    # The level of potential energy is arbitrary, and would flatten every curve.
    energy, start = result.energy, result.energy.potential[0]
    # So would the kinetic energy of an orbit or a steady tow.
    steady = energy.kinetic[0] * (energy.kinetic[0] > 10 * np.ptp(energy.kinetic))
    parts = {
        "kinetic − start" if steady else "kinetic": energy.kinetic - steady,
        "potential − start": energy.potential - start,
        "sum": energy.total - start - steady,
    }
    if np.any(energy.work):
        parts["winch work"] = energy.work
    curves = [series.curve(name, result.time, values) for name, values in parts.items()]
    _chart(axes, "Energy", "J", curves, (*style.CURVES[:2], style.INK, style.CURVES[2]))


def _chart(
    axes: Axes, title: str, unit: str, curves: list[Curve], colours: Sequence[str] = style.CURVES
) -> None:
    factor, unit = series.prefixed(max((abs(c.values).max() for c in curves), default=0), unit)
    lines = [
        axes.plot(c.time, c.values / factor, "-" if len(c.time) > 1 else "o", c=colour, lw=1.2)[0]
        for c, colour in zip(curves, cycle(colours))
    ]
    axes.set(title=f"{title}, {unit}", xlabel="time, s", xmargin=0)
    if not curves:
        return
    # Zero stays in view, or the rounding of a steady value would fill the panel.
    low, high = min(0, axes.dataLim.y0), max(0, axes.dataLim.y1)
    room = (high - low) or 1.0
    letters = 13 * axes.bbox.width / axes.figure.dpi
    columns = max(
        1, min(4, int(letters // np.mean([6 + len(style.shown(c.name)) for c in curves])))
    )
    rows = -(-len(curves) // columns)
    axes.set_ylim(low - 0.04 * room * (low < 0), high + (0.08 + 0.17 * rows) * room)
    options = {"handlelength": 1.2, "columnspacing": 1.2, "borderaxespad": 0.1}
    legend = axes.legend(lines, ["-"] * len(lines), loc="upper right", ncols=columns, **options)
    # Set afterwards, since matplotlib reads "$" and a leading "_" in a label as commands.
    for text, curve in zip(legend.get_texts(), curves, strict=True):
        text.set(text=style.shown(curve.name), parse_math=False)
