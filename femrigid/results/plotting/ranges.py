"""Range graphs, and other small figures that stand alone."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from femrigid import _checks as checks
from femrigid.results import series, style
from femrigid.results.files import PathLike, as_path, replacing
from femrigid.results.plotting import charts

_WIDTH, _PANEL_HEIGHT, _MARGIN = 7.0, 2.0, 2.0  # inches


@contextmanager
def panels(count: int, path: PathLike | None, caller: str) -> Iterator[Sequence[Axes]]:
    """Axes, one above the other. After the block their figure is written, if there is a path."""
    file = None if path is None else as_path(path, f"{caller}: path")
    if file and file.suffix[1:].lower() not in FigureCanvasBase.get_supported_filetypes():
        raise checks.refuse(f"{caller}: path", str(file), "End it in .png, .pdf or .svg.")
    make: Any = Figure
    if not file:
        # Only a figure that pyplot knows can be shown in a window.
        from matplotlib.pyplot import figure as make
    with charts.look():
        figure = make(figsize=(_WIDTH, _MARGIN + _PANEL_HEIGHT * count), layout="constrained")
        yield figure.subplots(count, sharex=True, squeeze=False)[:, 0]
        if file:
            with replacing(file) as draft:
                figure.savefig(draft, format=file.suffix[1:].lower(), dpi=150)


def range_graph(found: Any, path: PathLike | None) -> Figure:
    """Of a `Statistics` along a line, with a panel for each entry of a vector."""
    with panels(len(found.axes) or 1, path, "Statistics.plot") as column:
        for k, axes in enumerate(column):
            draw_range(axes, found, k)
        title = f"{found.field[0].upper()}{found.field[1:]} along {style.shown(found.component)}"
        column[0].figure.suptitle(title, x=0.01, ha="left", weight="bold", parse_math=False)
        for axes in column[:-1]:
            axes.set_xlabel("")
        add_legend(column[0])
    return column[0].figure  # type: ignore[return-value]


def draw_range(axes: Axes, found: Any, entry: int = 0) -> None:
    distance = found.distance
    low, mean, high, std = (
        np.reshape(x, (len(distance), -1))[:, entry]
        for x in (found.minimum, found.mean, found.maximum, found.std)
    )
    peak = high if found.peak_tension is None else found.peak_tension
    factor, unit = 1.0, found.unit
    if unit.startswith("N"):
        factor, unit = series.prefixed(max(abs(low).max(), abs(peak).max()), unit)
    blue, orange = style.CURVES[:2]
    marker = "o" if len(distance) == 1 else ""
    if found.peak_tension is not None:
        axes.plot(distance, peak / factor, "--", c=orange, marker=marker, label="peak", zorder=3)
    axes.plot(distance, high / factor, c=blue, lw=1.2, marker=marker, label="maximum")
    axes.plot(distance, mean / factor, c=style.INK, lw=1.2, marker=marker, label="mean")
    axes.plot(distance, low / factor, c=style.CURVES[5], lw=1.2, marker=marker, label="minimum")
    band = np.maximum(low, mean - std) / factor, np.minimum(high, mean + std) / factor
    axes.fill_between(distance, *band, color=blue, alpha=0.16, lw=0, label="mean ± std")
    name = f"{found.field}.{found.axes[entry]}" if found.axes else found.field
    axes.set(xlabel="unstretched distance from the start, m", xmargin=0)
    axes.set_ylabel(", ".join(filter(None, (name, unit))), parse_math=False)
    if len(distance) > 1:
        axes.set_xlim(left=0)
    if found.peak_tension is not None:
        # Zero stays in view: how near a line comes to slack is what a designer looks for.
        axes.update_datalim([(0, 0)])
        axes.autoscale_view(scalex=False)


def add_legend(axes: Axes, columns: int = 5) -> None:
    options = {"handlelength": 1.6, "columnspacing": 1.2, "borderaxespad": 0.2}
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=columns, **options)
