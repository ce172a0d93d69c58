"""The bodies of a run that pictures colour by their von Mises stress, and its peak."""

from collections.abc import Container
from typing import Any, NamedTuple

import numpy as np

from femrigid import _checks as checks
from femrigid.fem.faces import outer_faces, skin
from femrigid.fem.recovery import von_mises
from femrigid.results import geometry, quantities, series
from femrigid.results.geometry import Surface
from femrigid.results.history import History
from femrigid.results.quantities import Quantity
from femrigid.results.state import State
from femrigid.results.stress_history import StressHistory
from femrigid.results.stress_omissions import is_wet, note_of, omissions

_HOW = "Give color=stress(result, body, youngs_modulus, poisson_ratio)."


class Peak(NamedTuple):
    name: str  # of the body
    node: int
    frame: int
    time: Any  # s, or None
    value: float  # Pa
    point: np.ndarray  # (3,), m, mesh axes

    @classmethod
    def of(cls, stress: StressHistory, frames: range) -> "Peak":
        frame = frames[int(stress._greatest[frames].argmax())]
        values = stress._von_mises(slice(frame, frame + 1))[0]
        node, time = int(values.argmax()), stress.time[frame] if stress._has_frames else stress.time
        return cls(stress._name or "", node, frame, time, values[node], stress.mesh.points[node])

    @property
    def amount(self) -> str:
        factor, unit = series.prefixed(float(f"{self.value:.4g}"), "Pa")
        return f"{self.value / factor:.4g} {unit}"

    @property
    def words(self) -> str:
        place = ", ".join(f"{x:.4g}" for x in self.point.round(9) + 0.0)
        when = "" if self.time is None else f", t = {self.time:.6g} s"
        return f"Peak {self.amount} at ({place}) m{when}"


class StressColours:
    """`stresses` are by the name of their body. `peak` is the greatest of all, in these frames."""

    def __init__(self, stresses: dict[str, StressHistory], frames: range) -> None:
        self.stresses, self._frames = stresses, frames
        self._skins = {name: skin(outer_faces(x.mesh.tets)) for name, x in stresses.items()}
        self.peak = max((Peak.of(x, frames) for x in stresses.values()), key=lambda x: x.value)
        self.factor, self.unit = series.prefixed(self.peak.value, "Pa")
        self.top = self.peak.value / self.factor or 1.0  # of the colour scale

    def own_surface(self, name: str) -> Surface:
        """Through all the nodes of the body's surface, undeformed and in its own axes."""
        nodes, triangles = self._skins[name]
        return Surface(self.stresses[name].mesh.points[nodes], triangles)

    def surface(self, state: State, name: str) -> Surface:
        """The same, where the state has it."""
        nodes, triangles = self._skins[name]
        return Surface(self._placed(state, name, nodes), triangles)

    def values(self, name: str, time: float) -> np.ndarray:
        """At the vertices of that surface, in `unit`."""
        return von_mises(self.stresses[name]._tensors_at(time)[self._skins[name][0]]) / self.factor

    def peak_place(self, state: State) -> np.ndarray:
        """(3,), m, world axes: where the state has the node of the peak."""
        return self._placed(state, self.peak.name, np.array([self.peak.node]))[0]

    def curves(self) -> list[series.Curve]:
        """Pa: the greatest stress in each body."""
        some = slice(self._frames.start, self._frames.stop)
        return [series.curve(n, x.time[some], x._greatest[some]) for n, x in self.stresses.items()]

    def _placed(self, state: State, name: str, nodes: np.ndarray) -> np.ndarray:
        return geometry.placed(state[name], self.stresses[name].mesh.points[nodes], nodes)


def of_flexible_bodies(
    result: History, what: str, given: Container[Any] = ()
) -> dict[str, StressHistory]:
    """The stress of each one's shapes, unless `given` has its name. It warns of what that lacks."""
    found = {}
    for name, body in geometry.of_kind(result, "body"):
        if geometry.is_flexible(body) and name not in given:
            found[name], note = StressHistory._of_flexible(name, body, result.time), note_of(body)
            lacks = list(omissions(result, body))
            if "mu" in note or ("specific_weight" in note and is_wet(result, body)):
                load = "the gravity gradient" if "mu" in note else "the water's pressure"
                lacks.append(f"also bears {load}, which only stress(result, body) takes in.")
            for message in lacks:
                checks.warn(f"{what}: FlexibleBody {name!r} {message}")
    return found


def colouring(
    result: History, color: Any, what: str, default: str, frames: range | None = None
) -> Quantity | StressColours | None:
    """What the argument `color` asks for; None for "time". Flexible bodies bring their stress."""
    flexible = any(geometry.is_flexible(body) for _, body in geometry.of_kind(result, "body"))
    color = ("stress" if flexible else default) if color is None else color
    given = list(color) if isinstance(color, list | tuple) else [color]
    if not (given and all(isinstance(x, StressHistory) for x in given)):
        names = dict.fromkeys([default, *quantities.ALL, "stress"])
        if checks.one_of(*names)(color, f"{what}: color") != "stress":
            return quantities.ALL.get(color)
        if not flexible:
            raise checks.refuse(f"{what}: color", color, f"The run has no FlexibleBody. {_HOW}")
        given = []
    frames = frames or series.chosen(result, None, None, 1, what)
    for stress in given:
        if not (stress._name in result and np.array_equal(stress.time, result.time)):
            raise checks.refuse(f"{what}: color", stress, f"It is not from this run. {_HOW}")
    named = {x._name: x for x in given}
    return StressColours(of_flexible_bodies(result, what, named) | named, frames)
