"""The shapes in the viewer's scene."""

import base64
import math
from itertools import cycle
from typing import Any

import numpy as np

from femrigid.results import envelopes, geometry, style
from femrigid.results.geometry import Framing, Surface, of_kind
from femrigid.results.state import Record, State
from femrigid.results.stress_colours import StressColours

WATER_GRID = 33
# WebGL has seven digits, so a scene this many of its own sizes from the origin is moved there.
_FAR = 300


def packed(values: Any, kind: str = "f4") -> dict[str, str]:
    """An array, which the page unpacks as a flat one."""
    data = np.asarray(values, f"<{kind}").tobytes()
    return {"packed": kind, "bytes": base64.b64encode(data).decode()}


class Scene:
    """Packs the components of some states. Only where each one is takes double precision."""

    def __init__(self, states: list[State], stress: StressColours | None) -> None:
        framing = geometry.framing(states)
        self._states, self._colours = states, cycle(style.BODIES)
        self._shift, self._stress = _shift(framing), stress
        self._origins, self._box = framing.origins + self._shift, framing.box - self._shift
        # A flat motion gets some depth, or its floor and water would be ribbons.
        lack = np.maximum(0.35 * geometry.span(self._box) - np.ptp(self._box, axis=0), 0)
        self._box += np.outer([-0.5, 0.5], lack * (1, 1, 0))
        self._follows = framing.follows
        shifts = zip("xyz", self._shift, strict=True)
        self._labels = [f"{axis}{f' {-by:+.10g}' if by else ''}, m" for axis, by in shifts]

    def packed(self) -> dict[str, Any]:
        first, stress = self._states[0], self._stress
        places = stress and [stress.peak_place(state) for state in self._states] - self._origins
        return {
            "box": self._box.tolist(),
            "axes": self._labels,
            "follows": self._follows,
            "far": _FAR,
            "lines": [self._line(*pair) for pair in of_kind(first, "line", "strut")],
            "movers": [self._mover(*pair) for pair in geometry.drawn(first, "body", "point")],
            "scenery": [self._scenery(*x) for x in of_kind(first, "obstacle", "floor", "water")],
            "stress": stress and {"words": stress.peak.words, "places": packed(places, "f8")},
        }

    def _line(self, name: str, record: Record) -> dict[str, Any]:
        stowed = [int(state[name].fields.get("stowed", 0)) for state in self._states]
        nodes = self._field(name, "nodes")
        return {
            "name": name,
            "position": packed(nodes[:, 0] - self._origins, "f8"),
            "nodes": packed(nodes - nodes[:, :1]),
            "segments": packed(envelopes.drawn_segments(record), "u4"),
            "stowed": stowed if any(stowed) else [],
        }

    def _mover(self, name: str, record: Record) -> dict[str, Any]:
        shape, is_body = geometry.own_surface(record), record.kind == "body"
        if radius := record.constants.get("radius", 0.0):
            shape = Surface(radius * geometry.ball(14).vertices, geometry.ball(14).triangles)
        further = {}
        if (stress := self._stress) and name in stress.stresses:
            shape = stress.own_surface(name)
            further["stress"] = packed([stress.values(name, state.time) for state in self._states])
        if geometry.is_flexible(record):
            further["shapes"] = packed(record.shapes[:, record.vertex_nodes])
            further["amplitudes"] = packed(self._field(name, "amplitudes"))
        box = geometry.bounds(shape.vertices) if shape else np.zeros((2, 3))
        return {
            **further,
            "name": name,
            "colour": style.solid_colour(record, self._colours),
            "position": packed(self._field(name, "position") - self._origins, "f8"),
            "orientation": packed(self._field(name, "orientation") if is_body else []),
            "centre": box.mean(axis=0).tolist(),
            "size": float(np.linalg.norm(box[1] - box[0])),
            **_packed_surface(shape),
        }

    def _scenery(self, name: str, record: Record) -> dict[str, Any]:
        heights: Any = []
        if record.kind == "obstacle":
            shape = Surface(record.vertices - self._shift, record.triangles)
        elif record.kind == "floor":
            shape = geometry.floor_surface(record, self._box + self._shift)
            shape.vertices[:] -= self._shift
        else:
            shape = geometry.sheet(self._box, WATER_GRID)
            shape.vertices[:, 2] = record.surface - self._shift[2]
            if len(record.constants.get("waves", ())):
                x, y, _ = (shape.vertices + self._shift).T
                times = np.array([state.time for state in self._states])
                heights = geometry.elevation(record, x, y, times) - self._shift[2]
        return {
            "name": name,
            "kind": record.kind,
            "colour": {"floor": style.FLOOR, "water": style.WAVE}.get(record.kind, style.OBSTACLE),
            "heights": packed(heights),
            **_packed_surface(shape),
        }

    def _field(self, name: str, field: str) -> np.ndarray:
        return np.array([state[name].fields[field] for state in self._states])


def _shift(framing: Framing) -> np.ndarray:
    centre, size = framing.box.mean(axis=0), geometry.span(framing.box)
    return np.where(abs(centre) > _FAR * size, centre.round(-math.floor(math.log10(size))), 0.0)


def _packed_surface(shape: Surface | None) -> dict[str, Any]:
    vertices, triangles = shape or ([], [])
    return {"vertices": packed(vertices), "triangles": packed(triangles, "u4")}
