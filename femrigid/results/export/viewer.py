"""A result as one HTML page. plotly.js draws it, and comes from the plotly package."""

import base64
import html
import json
import math
from bisect import bisect
from importlib.resources import files
from itertools import cycle
from string import Template
from typing import Any

import numpy as np

from femrigid.results import geometry, series, style
from femrigid.results.geometry import Framing, Surface, of_kind
from femrigid.results.history import History
from femrigid.results.quantities import ALL, TENSION, Quantity
from femrigid.results.state import Record, State
from femrigid.results.stress_colours import StressColours

_MOST_FRAMES = 2000
_MOST_NUMBERS = 2_500_000  # 13 MB in the page
_WATER_GRID = 33
# WebGL has seven digits, so a scene this many of its own sizes from the origin is moved there.
_FAR = 300


def page(result: History, frames: range, title: str, first: Quantity | StressColours) -> str:
    from plotly.offline import get_plotlyjs

    folder = files("femrigid.results.export") / "page"
    read = {end: (folder / f"viewer.{end}").read_text("utf-8") for end in ("html", "css", "js")}
    return Template(read["html"]).substitute(
        title=html.escape(style.shown(title)),
        style=read["css"],
        # No "<" is left, so no name can close the script that holds it.
        run=json.dumps(_run(result, frames, first), separators=(",", ":")).replace("<", "\\u003c"),
        library=get_plotlyjs(),
        script=read["js"],
    )


def inline(result: History, first: Quantity | StressColours) -> str:
    """The page in a frame of its own, where it cannot touch the notebook."""
    content = html.escape(page(result, range(len(result.time)), "Result", first))
    look = 'title="femrigid result" style="width:100%;height:640px;border:0"'
    return f'<iframe {look} sandbox="allow-scripts" srcdoc="{content}"></iframe>'


def _run(result: History, frames: range, first: Quantity | StressColours) -> dict[str, Any]:
    """All that the page shows."""
    lines = [record for _, record in of_kind(result, "line", "strut")]
    twisted = any("torque" in line.fields for line in lines)
    stress = first if isinstance(first, StressColours) else None
    offered = list(ALL.values()) if twisted else [TENSION] * bool(lines or not stress)
    offered = (
        offered if isinstance(first, StressColours) else list(dict.fromkeys([first, *offered]))
    )
    sizes = [series.width(line.fields["nodes"]) * (3 + len(offered)) // 3 for line in lines]
    sizes += [len(stress.own_surface(name).vertices) for name in stress.stresses] if stress else []
    size = sum(sizes) + 7 * len(result.records) + _WATER_GRID**2 * any(of_kind(result, "water"))
    most = min(_MOST_FRAMES, max(2, _MOST_NUMBERS // max(size, 1)))
    every = max(1, math.ceil((len(frames) - 1) / (most - 1)))
    states = list(series.states(result, frames[::every]))
    if frames[::every][-1] != frames[-1]:
        states += series.states(result, frames[-1:])
    if stress and stress.peak.time not in (times := [state.time for state in states]):
        states.insert(bisect(times, stress.peak.time), result.at(stress.peak.time))
    scene = _Scene(states, stress)
    remarks = [
        f"{len(frames):,} frames" if every == 1 else f"one in {every} of {len(frames):,} frames"
    ]
    return {
        "time": [state.time for state in states],
        "remark": ", ".join(remarks + ["unfinished"] * (not result.complete)),
        "box": scene.box.tolist(),
        "axes": scene.labels,
        "quantities": [_scale(result, frames, states, quantity) for quantity in offered],
        "stress": stress and scene.stress(stress),
        "colours": {
            "scale": style.TENSION,
            "curves": style.CURVES,
            "ink": style.INK,
            "grid": style.GRID,
            "plain": style.MUTED,
            "unstressed": style.UNSTRESSED,
            "peak": style.PEAK,
        },
        "lines": [scene.line(name, offered) for name, _ in of_kind(result, "line", "strut")],
        "movers": [
            scene.mover(name, record) for name, record in geometry.drawn(states[0], "body", "point")
        ],
        "scenery": [
            scene.scenery(name, record)
            for name, record in of_kind(states[0], "obstacle", "floor", "water")
        ],
    }


def _scale(
    result: History, frames: range, states: list[State], quantity: Quantity
) -> dict[str, Any]:
    """The colour scale and the chart of a quantity."""
    low, high = series.value_range(states, quantity)
    curves = series.greatest(result, quantity, slice(frames.start, frames.stop))
    largest = max(-low, high, *(abs(c.values).max() for c in curves))
    factor, unit = series.prefixed(largest, quantity.unit)
    return {
        "name": quantity.name,
        "low": low / factor,
        "high": high / factor,
        "factor": factor,
        "unit": unit,
        "curves": _listed(curves, factor),
    }


def _listed(curves: list[series.Curve], factor: float) -> list[dict[str, Any]]:
    return [
        {"name": c.name, "time": c.time.tolist(), "values": (c.values / factor).tolist()}
        for c in curves
    ]


class _Scene:
    """Packs the components of some states, in coordinates that single precision can hold."""

    def __init__(self, states: list[State], stress: StressColours | None) -> None:
        framing = geometry.framing(states)
        self._states, self._colours = states, cycle(style.BODIES)
        self._shift, self._stress = _shift(framing), stress
        self._origins, self.box = framing.origins + self._shift, framing.box - self._shift
        # A flat motion gets some depth, or its floor and water would be ribbons.
        lack = np.maximum(0.35 * geometry.span(self.box) - np.ptp(self.box, axis=0), 0) * (1, 1, 0)
        self.box += np.outer([-0.5, 0.5], lack)
        self.labels = [
            f"{axis} from the centre, m"
            if framing.follows
            else f"{axis}{f' {-by:+.10g}' if by else ''}, m"
            for axis, by in zip("xyz", self._shift, strict=True)
        ]

    def line(self, name: str, offered: list[Quantity]) -> dict[str, Any]:
        stowed = [int(state[name].fields.get("stowed", 0)) for state in self._states]
        return {
            "name": name,
            "nodes": _packed(self._field(name, "nodes") - self._origins[:, None]),
            "values": [_packed([x.of(state[name]) for state in self._states]) for x in offered],
            "stowed": stowed if any(stowed) else [],
        }

    def mover(self, name: str, record: Record) -> dict[str, Any]:
        shape, is_body = geometry.own_surface(record), record.kind == "body"
        if radius := record.constants.get("radius", 0.0):
            shape = Surface(radius * geometry.ball(14).vertices, geometry.ball(14).triangles)
        further = {}
        if (stress := self._stress) and name in stress.stresses:
            shape = stress.own_surface(name)
            further["stress"] = _packed([stress.values(name, state.time) for state in self._states])
        if geometry.is_flexible(record):
            further["shapes"] = _packed(record.shapes[:, record.vertex_nodes])
            further["amplitudes"] = _packed(self._field(name, "amplitudes"))
        box = geometry.bounds(shape.vertices) if shape else np.zeros((2, 3))
        return {
            **further,
            "name": name,
            "colour": next(self._colours) if is_body else style.POINT,
            "position": _packed(self._field(name, "position") - self._origins),
            "orientation": _packed(self._field(name, "orientation") if is_body else []),
            "centre": box.mean(axis=0).tolist(),
            "size": float(np.linalg.norm(box[1] - box[0])),
            **_packed_surface(shape),
        }

    def stress(self, stress: StressColours) -> dict[str, Any]:
        """As `_scale`, with the peak."""
        return {
            "name": "von Mises stress",
            "low": 0,
            "high": stress.top,
            "unit": stress.unit,
            "curves": _listed(stress.curves(), stress.factor),
            "words": stress.peak.words,
            "frame": [state.time for state in self._states].index(stress.peak.time),
            "places": _packed([stress.peak_place(state) for state in self._states] - self._origins),
        }

    def scenery(self, name: str, record: Record) -> dict[str, Any]:
        heights: Any = []
        if record.kind == "obstacle":
            shape = Surface(record.vertices - self._shift, record.triangles)
        elif record.kind == "floor":
            shape = geometry.sheet(self.box, 2)
            shape.vertices[:, 2] = record.height - self._shift[2]
        else:
            shape = geometry.sheet(self.box, _WATER_GRID)
            shape.vertices[:, 2] = record.surface - self._shift[2]
            if len(record.constants.get("waves", ())):
                x, y, _ = (shape.vertices + self._shift).T
                times = np.array([state.time for state in self._states])
                heights = geometry.elevation(record, x, y, times) - self._shift[2]
        return {
            "name": name,
            "kind": record.kind,
            "colour": {"floor": style.FLOOR, "water": style.WAVE}.get(record.kind, style.OBSTACLE),
            "heights": _packed(heights),
            **_packed_surface(shape),
        }

    def _field(self, name: str, field: str) -> np.ndarray:
        return np.array([state[name].fields[field] for state in self._states])


def _shift(framing: Framing) -> np.ndarray:
    centre, size = framing.box.mean(axis=0), geometry.span(framing.box)
    return np.where(abs(centre) > _FAR * size, centre.round(-math.floor(math.log10(size))), 0.0)


def _packed(values: Any, kind: str = "<f4") -> str:
    return base64.b64encode(np.asarray(values, kind).tobytes()).decode()


def _packed_surface(shape: Surface | None) -> dict[str, str]:
    vertices, triangles = shape or ([], [])
    return {"vertices": _packed(vertices), "triangles": _packed(triangles, "<u4")}
