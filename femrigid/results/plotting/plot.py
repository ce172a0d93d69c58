"""One figure for a whole run: shapes over time, tension and energy."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from femrigid.errors import ModelError
from femrigid.results import geometry, series, style
from femrigid.results.files import replacing
from femrigid.results.history import History
from femrigid.results.plotting import charts, views
from femrigid.results.plotting.solids import SolidPicture
from femrigid.results.quantities import TENSION, Quantity
from femrigid.results.state import State
from femrigid.results.stress_colours import StressColours

_SHAPES, _SAMPLES_A_SHAPE = 12, 12
_MOST_TRACES = 8
_SIZE, SHARPNESS = (12.0, 6.6), 1.6


def plot(result: History, path: Path | None, quantity: Quantity | StressColours | None) -> Figure:
    """Without a quantity, the shapes are coloured by their time."""
    states = series.snapshots(result, _SHAPES * _SAMPLES_A_SHAPE + 1)
    return figure_of(path, lambda figure: _draw(figure, result, states, quantity))


def figure_of(path: Path | None, draw: Callable[[Figure], None]) -> Figure:
    """Draw a new figure, and write it if there is a path."""
    if path and path.suffix[1:].lower() not in FigureCanvasBase.get_supported_filetypes():
        raise ModelError(f"plot: path is {str(path)!r}. End it in .png, .pdf or .svg.")
    with charts.look():
        if path:
            figure = Figure(_SIZE, dpi=100)
        else:
            # Only a figure that pyplot knows can be shown in a window.
            from matplotlib import pyplot

            figure = pyplot.figure(figsize=_SIZE, dpi=100)
        draw(figure)
        if path:
            with replacing(path) as draft:
                figure.savefig(draft, format=path.suffix[1:].lower(), dpi=100 * SHARPNESS)
    return figure


def _draw(
    figure: Figure, result: History, states: list[State], quantity: Quantity | StressColours | None
) -> None:
    framing = geometry.framing(states)
    subject = views.subject(states[0], framing)
    times = charts.colour_scale(style.TIME, states[0].time, states[-1].time)

    def by_time(state: State, _: str) -> np.ndarray:
        return times.to_rgba(np.array([state.time]))[0, :3]

    axes = figure.add_axes((0.06, 0.085, 0.5, 0.83), title="Shapes")
    view = views.Overview(axes, states[0], framing, SHARPNESS)
    shown, origins = states[::_SAMPLES_A_SHAPE], framing.origins[::_SAMPLES_A_SHAPE]
    paint = charts.paint_by(quantity, axes, result, shown) if quantity else by_time
    close = [states[k * (len(states) - 1) // 2] for k in range(3)]
    if isinstance(quantity, StressColours):
        peak, times_of = quantity.peak, [state.time for state in states]
        close, subject = [result.at(peak.time)], peak.name
        origin = np.zeros(3)
        if framing.follows:
            # An orbit is too fast to interpolate, but the body's place in the picture is not.
            places = [state[subject].center_of_mass for state in states] - framing.origins
            origin = close[0][subject].center_of_mass - [
                np.interp(peak.time, times_of, x) for x in places.T
            ]
        shown, origins = shown + close, np.vstack([origins, origin])
    view.show(shown, origins, paint)
    for name, record in list(geometry.drawn(result, "point", "body"))[:_MOST_TRACES]:
        field = "center_of_mass" if record.kind == "body" else "position"
        view.trace([state[name].fields[field] for state in states] - framing.origins)
    if not quantity and len(states) > 1 and any(geometry.of_kind(result, "line", "strut")):
        charts.add_legend_bar(axes, times, "time, s")

    left, width, height = 0.62, 0.36, 0.225 if subject else 0.355
    charts.energy_chart(figure.add_axes((left, 0.085, width, height)), result)
    tension = figure.add_axes((left, 0.085 + height + (0.085 if subject else 0.12), width, height))
    charts.line_chart(tension, result, quantity or TENSION)
    if subject:
        tension.set_xlabel("")
    if isinstance(quantity, StressColours):
        _show_peak(figure.add_axes((left, 0.7, width, 0.215)), quantity)
    elif subject:
        for k, state in enumerate(close):
            axes = figure.add_axes((left + k * 0.122, 0.7, 0.116, 0.215))
            close_up = views.CloseUp(axes, state, subject, SHARPNESS)
            close_up.follow(state, paint)
            close_up.label(f"{state.time:.5g} s", 0.95, "right")
            axes.set_title(axes.get_title("left") if k == 0 else "", parse_math=False)


def _show_peak(axes: Axes, colours: StressColours) -> None:
    peak = colours.peak
    picture = SolidPicture(colours.stresses[peak.name], peak)
    axes.set_title(peak.words, fontsize=9, fontweight="normal")
    caption = f"{style.shown(peak.name)}, displacement × {picture.scale:g}"
    axes.text(0.02, 0.96, caption, transform=axes.transAxes, va="top", zorder=4, parse_math=False)
    picture.whole(axes, SHARPNESS)
