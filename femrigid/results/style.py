"""The colours of all pictures, and how text gets into them."""

INK, MUTED, GRID, PANEL = "#1f2933", "#66727f", "#dfe4ea", "#f6f8fa"
WATER, WAVE, FLOOR, SEABED = "#dcedf7", "#6aaed6", "#e9dfc9", "#b9a77f"
OBSTACLE, POINT = "#aab4bf", "#46525f"
PEAK, UNSTRESSED = "#12b886", "#cfd6dd"  # the mark of a peak; a body whose stress is not shown
BODIES = "#f5b324", "#e8743b", "#8fb3d1", "#79b791", "#c6a0d4"
CURVES = "#1f6fb2", "#e0662b", "#2e9469", "#8d5bb5", "#c9a227", "#c7436d", "#3aa6b9", "#66727f"
# Both scales stay dark enough for a thin line on a pale ground.
TENSION = "#2b3a8f", "#7a2fa0", "#c42f7c", "#ee5a3c", "#f9a11b"
TIME = "#a5d5cf", "#4aa5b8", "#2a68a8", "#1d2461"

_LONGEST_NAME = 40


def shown(name: str) -> str:
    """A component's name, fit for a legend."""
    text = "".join(letter if letter.isprintable() else " " for letter in name)
    return text if len(text) <= _LONGEST_NAME else text[: _LONGEST_NAME - 1] + "…"
