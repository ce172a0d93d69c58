"""The panels that the plot and the animation share."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize

from femrigid.results import envelopes, series, style
from femrigid.results.envelopes import Envelope
from femrigid.results.geometry import drawn
from femrigid.results.history import History
from femrigid.results.quantities import Quantity
from femrigid.results.series import Curve
from femrigid.results.state import State
from femrigid.results.stress_colours import Peak, StressColours

_WIDE = 4  # inches, for a chart with room for two whole titles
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
    quantity: Quantity | StressColours, axes: Axes, result: History, states: list[State]
) -> Callable[[State, str], Any] | StressColours:
    """What gives a view its colours, as the RGB of a line's segments. Their scale goes above it.

    A segment shows its peak since the state before, so that no load falls between two pictures.
    """
    if isinstance(quantity, StressColours):
        scale = colour_scale(style.TENSION, 0, quantity.top)
        add_legend_bar(axes, scale, f"von Mises stress, {quantity.unit}")
        return quantity
    lines = envelopes.of_lines(result, quantity)
    low, high = envelopes.value_range(lines)
    factor, unit = series.prefixed(max(-low, high), quantity.unit)
    scale = colour_scale(style.load_colours(low, high), low / factor, high / factor)
    if lines:
        add_legend_bar(axes, scale, f"peak {quantity.name}, {unit}")
    values = {x.name: envelopes.painted(result, x.name, quantity, states) for x in lines}
    rows = {state.time: k for k, state in enumerate(states)}
    return lambda state, name: scale.to_rgba(values[name][rows[state.time]] / factor)[:, :3]


def stress_chart(axes: Axes, curves: list[Curve], peak: Peak) -> None:
    factor = _chart(axes, "Greatest stress", "Pa", curves)
    _ring(axes, peak.time, peak.value / factor)


def line_chart(axes: Axes, result: History, quantity: Quantity | StressColours) -> None:
    """The greatest value along each line or in each body; where there is none, the speeds."""
    if isinstance(quantity, StressColours):
        stress_chart(axes, quantity.curves(), quantity.peak)
    elif lines := envelopes.of_lines(result, quantity):
        _envelope_chart(axes, quantity, lines)
    else:
        moving = drawn(result, "point", "body")
        speeds = ((name, np.linalg.norm(record.velocity, axis=1)) for name, record in moving)
        _chart(axes, "Speed", "m/s", [series.curve(name, result.time, x) for name, x in speeds])


def _envelope_chart(axes: Axes, quantity: Quantity, lines: list[Envelope]) -> None:
    colours = style.curve_colours([line.size for line in lines])
    title, limits = f"Greatest {quantity.name}", envelopes.value_range(lines)
    curves = [line.curves[0] for line in lines]
    factor = _chart(axes, title, quantity.unit, curves, colours, limits)
    for line, colour in zip(lines, colours, strict=True):
        depth = _depth(colour)
        for curve in line.curves[1:]:
            axes.plot(curve.time, curve.values / factor, c=colour, lw=1.2, zorder=depth)
        if line.spikes.size:
            time, (bases, tips) = line.spikes[0], line.spikes[1:] / factor
            axes.vlines(time, bases, tips, colors=colour, lw=0.8, alpha=0.55, zorder=depth - 0.2)
        if line.untimed:
            axes.axhline(line.untimed.value / factor, c=colour, lw=0.8, ls="--", zorder=depth)
    worst = max(lines, key=lambda line: line.size)
    peak = worst.untimed or worst.peak
    words = f"peak {peak.value / factor:.4g}"
    if peak.time is None:
        words += ", time unknown"
    else:
        _ring(axes, peak.time, peak.value / factor)
        words += f" at {peak.time:.6g} s" if axes.bbox.width / axes.figure.dpi > _WIDE else ""
    axes.set_title(words, loc="right", fontsize=8, fontweight="normal")


def _ring(axes: Axes, time: float, value: float) -> None:
    axes.plot(time, value, "o", ms=7, mfc="none", mec=style.PEAK, mew=1.5, clip_on=False)


def _depth(colour: str) -> float:
    return 1.5 if colour == style.OTHERS else 2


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
    axes: Axes,
    title: str,
    unit: str,
    curves: list[Curve],
    colours: Sequence[str] = (),
    limits: tuple[float, float] = (0, 0),
) -> float:
    """Draw curves, with at least `limits` in view. Return the factor of the unit on the axis."""
    # Zero stays in view, or the rounding of a steady value would fill the panel.
    low = min([limits[0], *(curve.values.min() for curve in curves)])
    high = max([limits[1], *(curve.values.max() for curve in curves)])
    factor, unit = series.prefixed(max(-low, high), unit)
    axes.set(title=f"{title}, {unit}", xlabel="time, s", xmargin=0)
    if not curves:
        return factor
    named: list[tuple[Any, str]] = []
    others: list[tuple[Any, str]] = []
    colours = colours or style.curve_colours([abs(curve.values).max() for curve in curves])
    for (name, time, values), colour in zip(curves, colours, strict=False):
        shape = "-" if len(time) > 1 else "o"
        (line,) = axes.plot(time, values / factor, shape, c=colour, lw=1.2, zorder=_depth(colour))
        (others if colour == style.OTHERS else named).append((line, style.shown(name)))
    named += [(line, f"{len(others):,} more") for line, _ in others[:1]]
    lines, names = zip(*named, strict=True)

    low, high = low / factor, high / factor
    room = (high - low) or 1.0
    letters = 13 * axes.bbox.width / axes.figure.dpi
    columns = max(1, min(4, int(letters // np.mean([6 + len(name) for name in names]))))
    rows = -(-len(names) // columns)
    axes.set_ylim(low - 0.04 * room * (low < 0), high + (0.08 + 0.17 * rows) * room)
    options = {"handlelength": 1.2, "columnspacing": 1.2, "borderaxespad": 0.1}
    legend = axes.legend(lines, ["-"] * len(lines), loc="upper right", ncols=columns, **options)
    # Set afterwards, since matplotlib reads "$" and a leading "_" in a label as commands.
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, parse_math=False)
    return factor
