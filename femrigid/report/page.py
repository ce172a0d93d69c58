"""The design figures of a run as one page, which needs neither a network nor a script."""

import base64
import html
import io
import math
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid.report.motions import Motions, motions, sampling
from femrigid.report.records import refuse_failure
from femrigid.report.spectra import Spectrum
from femrigid.results import series, style
from femrigid.results.fields import interval_peaks
from femrigid.results.files import PathLike, as_path, replacing
from femrigid.results.geometry import of_kind
from femrigid.results.history import History
from femrigid.results.statistics import Statistics, statistics

_MOST_CHARTS = 200  # of lines, and of bodies
_SIZE = 3.9, 2.7  # inches, so that its text keeps its size on a phone
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_UNKNOWN = "–"


def to_html(result: History, path: PathLike, *, title: str | None = None) -> Path:
    """Write the page of `femrigid report`, which works offline.

    It has each line's range graph, peak and time of peak, and the statistics and the spectra of
    each body's motions. `title` is by default the file's name.
    """
    refuse_failure(result, "to_html: result")
    checks.instance(History, "a Result")(result, "to_html: result")
    file = as_path(path, "to_html: path")
    name = checks.instance(str, "some text")(file.stem if title is None else title, "title")
    with replacing(file) as draft:
        parts = _head(result, _text(name)), _lines(result), _bodies(result), ["</body></html>\n"]
        draft.write_text("\n".join(x for part in parts for x in part), encoding="utf-8")
    return file


def _head(result: History, title: str) -> Iterator[str]:
    time = series.require_frames(result)
    css = files("femrigid.report").joinpath("page.css").read_text("utf-8")
    yield f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,"><title>{title}</title><style>{css}</style></head>
<body><h1>{title}</h1>"""
    yield f'<p class="muted">{len(time):,} frames from {time[0]:.7g} to {time[-1]:.7g} s.</p>'
    if not result.complete:
        yield _notice("The run did not reach its end. These figures cover it as far as it got.")
    if not any(of_kind(result, "line", "strut", "body", "point")):
        yield "<p>It has no lines, bodies or points.</p>"


def _lines(result: History) -> Iterator[str]:
    records = dict(of_kind(result, "line", "strut"))
    if not (found := [statistics(result, name, "tension", False) for name in records]):
        return
    factor, unit = series.prefixed(max(max(_peaks(x).max(), -x.minimum.min()) for x in found), "N")
    lines = [k for k, x in enumerate(found) if x.distance is not None]
    drawn = sorted(sorted(lines, key=lambda k: -_peaks(found[k]).max())[:_MOST_CHARTS])
    yield "<h2>Lines</h2>"
    if not all(interval_peaks("peak_tension")[0] in x.fields for x in records.values()):
        yield _notice(
            "This run was stored by femrigid 0.1. The time of a peak between its frames is "
            "unknown, and a part of the run shows only the peaks of its frames."
        )
    rows = [
        (
            f'<a href="#line{k}">{_text(x.component)}</a>' if k in drawn else _text(x.component),
            _digits(_peaks(x).max() / factor),
            _UNKNOWN if x.time_of_peak is None else f"{x.time_of_peak:.7g}",
            _UNKNOWN if x.distance is None else f"{x.distance[_peaks(x).argmax()]:.4g}",
            _digits(x.minimum.min() / factor),
        )
        for k, x in enumerate(found)
    ]
    heads = "line", f"peak, {unit}", "time of peak, s", "at distance, m", f"least, {unit}"
    yield _table("Tension in each line", heads, rows)
    yield (
        '<p class="muted">A peak covers every step of the solver, and the other figures cover the '
        "frames. Distances are unstretched, from a line's start.</p>"
    )
    if len(drawn) < len(lines):
        yield _notice(f"Of {len(lines):,} lines, the {len(drawn)} most loaded have a range graph.")
    yield '<div class="cards">'
    yield from (_line(result, found[k], f"line{k}") for k in drawn)
    yield "</div>"


def _line(result: History, found: Statistics, anchor: str) -> str:
    from femrigid.results.plotting.ranges import add_legend, draw_range

    def draw(axes: Any) -> None:
        draw_range(axes, found)
        add_legend(axes, 3)

    name, peak = _text(found.component), _peaks(found).max()
    factor, unit = series.prefixed(abs(peak), "N")
    when = "an unknown time" if found.time_of_peak is None else f"{found.time_of_peak:.7g} s"
    words = f"Peak {_digits(peak / factor)} {unit} at {when}."
    if result[found.component]._floor:
        laid = statistics(result, found.component, "laid_length", False)
        words += f" Laid length {laid.minimum:.4g} to {laid.maximum:.4g} m." * bool(laid.maximum)
    chart = _chart(draw, f"Range graph of the tension along {name}")
    return f'<section id="{anchor}"><h3>{name}</h3><p>{words}</p>{chart}</section>'


def _bodies(result: History) -> Iterator[str]:
    samples = sampling(result)
    records = [*of_kind(result, "body"), *of_kind(result, "point")]
    if not (found := {name: motions(result, name, samples) for name, _ in records}):
        return
    moving = [name for name, _ in records if found[name].moves.any()]
    yield "<h2>Motions</h2>"
    yield (
        '<p class="muted">Surge, sway and heave are the x, y and z of a body\'s origin in world '
        "axes. Its angles turn about x, then y, then z. The period is that of the spectrum's peak."
        + (f" Spectra resolve {1 / (samples.step * samples.segment):.3g} Hz." if samples else "")
        + "</p>"
    )
    if moving and not samples:
        yield _notice("The frames are too few, or too uneven, for spectra.")
    if len(moving) > _MOST_CHARTS:
        yield _notice(f"Of {len(moving):,} that move, the first {_MOST_CHARTS} have charts.")
    for k, name in enumerate(moving):
        table = _motion_table(_text(name), found[name])
        yield f'<section class="cards"><div><h3>{_text(name)}</h3>{table}</div>'
        for first, unit in ((0, "m²"), (3, "deg²")) if k < _MOST_CHARTS else ():
            yield _spectra(_text(name), found[name], first, unit)
        yield "</section>"
    if still := [_text(name) for name in found if not found[name].moves.any()]:
        yield f'<p class="muted">These do not move: {", ".join(still)}.</p>'


def _motion_table(name: str, found: Motions) -> str:
    rows = []
    for k, (motion, figures) in enumerate(zip(found.names, found.figures.T, strict=True)):
        # Four digits of the range, wherever it lies.
        decimals = _decimals(figures[2] - figures[0]) if found.moves[k] else 3
        spectrum = found.spectrum if found.moves[k] else None
        period = f"{spectrum.peak_period[k]:.4g}" if spectrum else _UNKNOWN
        cells = (f"{x:z.{min(decimals, 5)}f}" for x in figures)
        rows.append((f"{motion},&nbsp;{'m' if k < 3 else '°'}", *cells, period))
    return _table(f"Motions of {name}", ("", "min", "mean", "max", "std", "period, s"), rows)


def _spectra(name: str, found: Motions, first: int, unit: str) -> str:
    """The chart of three motions, less those that stand still."""
    from femrigid.results.plotting.ranges import add_legend

    shown = first + np.flatnonzero(found.moves[first : first + 3])
    if found.spectrum is None or not shown.size:
        return ""
    spectrum = Spectrum(found.spectrum.frequencies, found.spectrum.density[:, shown])
    names = [found.names[k] for k in shown]

    def draw(axes: Any) -> None:
        axes.set_prop_cycle(color=[style.CURVES[k - first] for k in shown])
        spectrum._draw(axes, names, unit)
        add_legend(axes)

    return _chart(draw, f"Spectra of the {', '.join(names)} of {name}")


def _chart(draw: Any, description: str) -> str:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    from femrigid.results.plotting.charts import look

    with look(), rc_context({"svg.fonttype": "path", "svg.hashsalt": "femrigid"}):
        figure = Figure(_SIZE, layout="constrained")
        draw(figure.add_subplot())
        figure.savefig(picture := io.BytesIO(), format="svg", metadata={"Date": None})
    source = "data:image/svg+xml;base64," + base64.b64encode(picture.getvalue()).decode()
    width, height = (round(96 * x) for x in _SIZE)
    return f'<img alt="{description}" width="{width}" height="{height}" src="{source}">'


def _table(label: str, heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head = "".join(f'<th scope="col">{x}</th>' for x in heads)
    body = "\n".join(
        f'<tr><th scope="row">{first}</th>{"".join(f"<td>{x}</td>" for x in cells)}</tr>'
        for first, *cells in rows
    )
    return (
        f'<div class="scroll" role="region" tabindex="0" aria-label="{label}"><table>'
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )


def _peaks(found: Statistics) -> Any:
    return found.maximum if found.peak_tension is None else found.peak_tension


def _decimals(size: float) -> int:
    """As many as give it four digits."""
    return max(0, 3 - math.floor(math.log10(abs(size)))) if size else 0


def _digits(value: float) -> str:
    return f"{value:z.{min(_decimals(value), 6)}f}"


def _notice(words: str) -> str:
    return f'<p class="notice">{words}</p>'


def _text(name: str) -> str:
    """A user's name, fit for an element or an attribute."""
    return html.escape(style.printable(name))
