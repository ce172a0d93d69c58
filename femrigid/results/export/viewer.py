"""A result as one HTML page. plotly.js draws it, and comes from the plotly package."""

import html
import json
import math
from importlib.resources import files
from string import Template
from typing import Any

import numpy as np

from femrigid.results import series, style
from femrigid.results.export.viewer_loads import Loads
from femrigid.results.export.viewer_scene import WATER_GRID, Scene
from femrigid.results.geometry import of_kind
from femrigid.results.history import History
from femrigid.results.quantities import ALL, TENSION, Quantity
from femrigid.results.stress_colours import StressColours

_MOST_FRAMES = 2000
_MOST_NUMBERS = 2_500_000  # 13 MB in the page
# In `page/`. They become one script, in this order.
_SCRIPTS = "data gestures camera scene reading chart table player controls"


def page(result: History, frames: range, title: str, first: Quantity | StressColours) -> str:
    from plotly.offline import get_plotlyjs

    def read(name: str) -> str:
        return (files("femrigid.results.export") / "page" / name).read_text("utf-8")

    return Template(read("viewer.html")).substitute(
        title=html.escape(style.shown(title)),
        style=read("viewer.css"),
        # No "<" is left, so no name can close the script that holds it.
        run=json.dumps(_run(result, frames, first), separators=(",", ":")).replace("<", "\\u003c"),
        library=get_plotlyjs(),
        script="\n".join(read(f"{name}.js") for name in _SCRIPTS.split()),
    )


def inline(result: History, first: Quantity | StressColours) -> str:
    """The page in a frame of its own, where it cannot touch the notebook."""
    content = html.escape(page(result, range(len(result.time)), "Result", first))
    look = 'title="femrigid result" style="width:100%;height:640px;border:0"'
    return f'<iframe {look} sandbox="allow-scripts" srcdoc="{content}"></iframe>'


def _run(result: History, frames: range, first: Quantity | StressColours) -> dict[str, Any]:
    """All that the page shows."""
    offered = [Loads(result, frames, quantity) for quantity in _offered(result, first)]
    stress = first if isinstance(first, StressColours) else None
    every = _thinning(result, frames, len(offered), stress)
    even = frames[::every]
    # The last frame is kept, and so is that of each greatest peak.
    further = {frames[-1], *(loads.peak_frame for loads in offered)} - set(even)
    parts = [even, *(range(frame, frame + 1) for frame in further)]
    states = [state for part in parts for state in series.states(result, part)]
    states.sort(key=lambda state: state.time)

    count = f"{len(frames):,} frame{'s' * (len(frames) > 1)}"
    remark = count if every == 1 else f"one in {every} of {count}"
    time = np.array([state.time for state in states])
    return {
        "time": time.tolist(),
        "decimals": series.decimals(time, 5),
        "remark": remark + ", unfinished" * (not result.complete),
        "quantities": [loads.packed(states) for loads in offered],
        "colours": {
            "ink": style.INK,
            "grid": style.GRID,
            "plain": style.MUTED,
            "others": style.OTHERS,
            "unstressed": style.UNSTRESSED,
            "peak": style.PEAK,
        },
        **Scene(states, stress).packed(),
    }


def _offered(result: History, first: Quantity | StressColours) -> list[Quantity | StressColours]:
    """What the page can be coloured by. Lines always bring their tension."""
    lines = [record for _, record in of_kind(result, "line", "strut")]
    if not lines:
        return [first] if isinstance(first, StressColours) else []
    twisted = any("torque" in line.fields for line in lines)
    return list(dict.fromkeys([first, *(ALL.values() if twisted else [TENSION])]))


def _thinning(result: History, frames: range, quantities: int, stress: StressColours | None) -> int:
    """One in how many frames fit in the page."""
    nodes = sum(line.fields["nodes"].shape[1] for _, line in of_kind(result, "line", "strut"))
    size = nodes * (3 + 2 * quantities) + 10 * len(result.records)
    size += sum(len(stress.own_surface(name).vertices) for name in stress.stresses) if stress else 0
    size += WATER_GRID**2 * any(of_kind(result, "water"))
    most = min(_MOST_FRAMES, max(2, _MOST_NUMBERS // max(size, 1)))
    return max(1, math.ceil((len(frames) - 1) / (most - 1)))
