"""The colours of all pictures, and how text gets into them."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from femrigid.results.state import Record

INK, MUTED, GRID, PANEL = "#1f2933", "#66727f", "#dfe4ea", "#f6f8fa"
WATER, WAVE, FLOOR, SEABED = "#dcedf7", "#6aaed6", "#e9dfc9", "#b9a77f"
OBSTACLE, POINT = "#aab4bf", "#46525f"
PEAK, UNSTRESSED = "#12b886", "#cfd6dd"  # the mark of a peak; a body whose stress is not shown
BODIES = "#f5b324", "#e8743b", "#8fb3d1", "#79b791", "#c6a0d4"
CURVES = "#1f6fb2", "#e0662b", "#2e9469", "#8d5bb5", "#c9a227", "#c7436d", "#3aa6b9", "#66727f"
MORE_CURVES = "#8c4a2f", "#7fb800", "#1d2461", "#f08ab8", "#0b5d55", "#b5121b", "#79aef2", "#5e1a66"
OTHERS = "#bcc4cd"  # the curves for which no colour is left
# The scales stay dark enough for a thin line on a pale ground.
TENSION = "#2b3a8f", "#7a2fa0", "#c42f7c", "#ee5a3c", "#f9a11b"
COMPRESSION = "#4fc22b", "#12a05c", "#0e8588", "#1c60a0"  # up to zero, where TENSION begins
TIME = "#a5d5cf", "#4aa5b8", "#2a68a8", "#1d2461"

_LONGEST_NAME = 40


def table(columns: Mapping[str, Any], digits: int = 7) -> str:
    """Columns of numbers or of text, under their headings."""
    lined_up = []
    for heading, values in columns.items():
        cells = np.ravel(values).tolist()
        is_text = all(isinstance(cell, str) for cell in cells)
        cells = [heading, *(cells if is_text else (f"{cell + 0:.{digits}g}" for cell in cells))]
        if width := max(map(len, cells)):
            lined_up.append([(str.ljust if is_text else str.rjust)(x, width) for x in cells])
    return "\n".join("  ".join(row).rstrip() for row in zip(*lined_up, strict=True))


def printable(name: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in name)


def shown(name: str) -> str:
    """A component's name, fit for a legend."""
    text = printable(name)
    return text if len(text) <= _LONGEST_NAME else text[: _LONGEST_NAME - 1] + "…"


def curve_colours(sizes: list[float], palette: tuple[str, ...] = CURVES) -> list[str]:
    """A colour of its own for each of the largest curves, in their order, and grey for the rest."""
    largest = sorted(sorted(range(len(sizes)), key=lambda k: -sizes[k])[: len(palette)])
    own = dict(zip(largest, palette, strict=False))
    return [own.get(k, OTHERS) for k in range(len(sizes))]


def load_colours(low: float, high: float) -> list[str]:
    """Even steps of colour over a range with zero in it. A large load of either sign is bright."""
    stops = np.array([[*bytes.fromhex(colour[1:])] for colour in COMPRESSION + TENSION])
    values = np.linspace(low, high, 33) / max(-low, high)
    channels = [np.interp(values, np.linspace(-1, 1, len(stops)), x) for x in stops.T]
    return ["#" + rgb.tobytes().hex() for rgb in np.transpose(channels).round().astype(np.uint8)]


def solid_colour(record: Record, colours: Iterator[str]) -> str:
    """That of a point, an obstacle or a sheave; or for any other body the next of `colours`."""
    if record.kind == "point":
        return POINT
    return OBSTACLE if record.kind == "obstacle" or "groove" in record.constants else next(colours)
