"""One expansion of a model into nodes and elements, and the way back from nodes to results."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from femrigid import _checks as checks
from femrigid.components.base import Attachment, Component, Field
from femrigid.components.fused_tether.build import fuse
from femrigid.components.model import Model
from femrigid.components.signals.compiler import SignalCompiler, sample
from femrigid.components.signals.signals import Signal
from femrigid.engine.assembled import AssembledSystem
from femrigid.engine.builder import Instances, Site, SystemBuilder
from femrigid.engine.frames import Frames
from femrigid.errors import ModelError
from femrigid.spatial import rotation_matrix

# At rest, signals are held, winches locked and waves left out; friction acts only when asked for.
Regime = Literal["motion", "rest", "rest with friction"]

# A model farther than this from the origin, in m, gets a reference point of its own.
_FAR = 1e3


@dataclass(frozen=True)
class Report:
    """How one component appears in results."""

    kind: str
    read: Callable[[Frames], dict[str, np.ndarray]]  # arrays with frames first
    constants: Mapping[str, Any]
    peaks: Mapping[str, Instances]  # the largest first output of each instance, over all steps


class BuildContext:
    """Expands a model. `records` holds the starting values of the components that have some.

    `extend` may add elements of an analysis's own, after the model's.
    """

    def __init__(
        self,
        model: Model,
        time: float = 0.0,
        records: Mapping[Component, Any] | None = None,
        regime: Regime = "motion",
        extend: Callable[["BuildContext"], None] | None = None,
    ) -> None:
        self.model, self.time, self.regime = model, time, regime
        self.records = records or {}
        self.builder, self.compiler = SystemBuilder(), SignalCompiler()
        self.builder.time, self.builder.fuse = time, fuse
        self.reports: dict[str, Report] = {}
        self.afterwards: list[
            Callable[[AssembledSystem], None]
        ] = []  # called once the system exists
        self.floor: float | None = None  # m: slack lines start above this height
        self._parts: dict[Component, Any] = {}
        self._anchored = False

        if isinstance(model.gravity, Field):
            model.gravity._prepare(self)
        else:
            self.builder.gravity[0, :3] = model.gravity
        for component in sorted(model, key=lambda component: component._stage):
            self.parts(component)
        if isinstance(model.gravity, Field):
            self.builder.owner = type(model.gravity).__name__
            model.gravity._apply(self)
        if extend:
            extend(self)
        self.compiler.install(self.builder)
        self.assembled = AssembledSystem(self.builder)
        for finish in self.afterwards:
            finish(self.assembled)

    def parts(self, component: Component) -> Any:
        """What the component expanded into."""
        if component not in self._parts:
            if component not in self.model:
                raise ModelError(f"{component.label} is not in the model. Add it.")
            owner, self.builder.owner = self.builder.owner, self.label(component)
            self._parts[component] = component._build(self)
            self.builder.owner = owner
        return self._parts[component]

    def all(self, kind: type) -> list[tuple[Any, Any]]:
        """Every component of a class, with its parts."""
        return [(item, self.parts(item)) for item in self.model if isinstance(item, kind)]

    def label(self, component: Component) -> str:
        return f"{type(component).__name__} {self.model._names[component]!r}"

    def local(self, position: np.ndarray) -> np.ndarray:
        """World positions `(..., 3)` relative to the reference, which the first call may move."""
        if not self._anchored:
            self._anchored, first = True, np.reshape(position, (-1, 3))[0]
            self.builder.reference[0, :3] = np.where(abs(first) > _FAR, first, 0.0)
        return position - self.builder.reference[0, :3]

    def local_velocity(self, velocity: np.ndarray) -> np.ndarray:
        return (velocity - self.builder.reference[1, :3]) * (self.regime == "motion")

    def down(self, position: np.ndarray) -> np.ndarray:
        """The unit vector along gravity at a local position; -z where there is none."""
        uniform = not isinstance(self.model.gravity, Field)
        pull = self.model.gravity if uniform else -(position + self.builder.reference[0, :3])
        return pull / np.linalg.norm(pull) if pull.any() else np.array([0.0, 0.0, -1.0])

    def site(self, attachment: Attachment) -> Site:
        site = attachment._site(self)
        return self.builder.sites.get(site.point, site)

    def motion(self, site: Site) -> np.ndarray:
        """The local position and velocity `(2, 3)` of a site at the start."""
        motion = self.builder.start(site.point)[:, :3]
        if site.rotation < 0:
            return motion
        orientation, spin = self.builder.start(site.rotation)
        arm = rotation_matrix(orientation) @ site.offset
        return motion + np.array([arm, np.cross(spin[:3], arm)])

    def sample(self, signals: Iterable[Signal], name: str, time: float | None = None) -> np.ndarray:
        """The values and rates `(2, signals)` at the start, or at `time`."""
        what = f"{self.builder.owner}: {name}"
        found = sample(tuple(signals), self.time if time is None else time, what)
        return found if self.regime == "motion" else found * [[1], [0]]

    def signals(self, signals: Iterable[Signal], name: str, *, moves: bool = False) -> list[int]:
        """Rows of `System.signals`. `moves` marks positions and angles."""
        signals = tuple(signals)
        rows = self.builder.signal_rows(self.sample(signals, name)[0]).tolist()
        for signal, row in zip(signals, rows, strict=True):
            if self.regime == "motion" and not isinstance(signal, float):
                self.compiler.add(signal, row, moves)
        return rows

    def start(self, component: Component, name: str, default: np.ndarray) -> np.ndarray:
        """A field of the state that the run starts from, or else the default."""
        if component not in self.records:
            return default
        what = f"{self.label(component)}: {name} in the starting state"
        remedy = f"It must be finite, and of the shape {default.shape} that this model has."
        return checks.array(
            getattr(self.records[component], name, None), what, default.shape, remedy
        )

    def report(
        self,
        component: Component,
        kind: str,
        read: Callable[[Frames], dict[str, np.ndarray]] = lambda frames: {},
        peaks: Mapping[str, Instances] | None = None,
        **constants: Any,
    ) -> None:
        """Give a component its fields in results. `constants` are numbers, text or arrays."""
        self.reports[self.model._names[component]] = Report(kind, read, constants, peaks or {})
