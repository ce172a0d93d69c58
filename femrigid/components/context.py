"""One build of a model into nodes and elements, and the way back from nodes to results."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, Literal, Protocol

import numpy as np

from femrigid import _checks as checks
from femrigid.components.capabilities import Hull, Mass, Segments, Volume
from femrigid.components.report import Reader, Report
from femrigid.components.signals.compiler import SignalCompiler, sample
from femrigid.components.signals.signals import Signal
from femrigid.engine.assembled import AssembledSystem
from femrigid.engine.builder import POINT, Instances, Site, SystemBuilder
from femrigid.engine.frames import Frames
from femrigid.errors import ModelError
from femrigid.results.fields import FieldInfo
from femrigid.results.state import Event
from femrigid.spatial import rigid_motion, rotation_matrix

# At rest, signals are held, winches locked and waves left out; friction may be too.
Regime = Literal["motion", "rest", "rest with friction"]

# A model farther than this from the origin, in m, gets a reference point of its own.
_FAR = 1e3


class Part(Protocol):
    """What a build needs of a `base.Component`."""

    _stage: int
    _massless: bool
    _load_order: int

    @property
    def label(self) -> str: ...

    def _build(self, context: "BuildContext") -> Any: ...


class HasSite(Protocol):
    """What it needs of a `base.Attachment`."""

    def _site(self, context: "BuildContext") -> Site: ...


class Description(Protocol):
    """What it needs of a `model.Model`."""

    gravity: Any
    _names: dict[Any, str]

    def __iter__(self) -> Iterator[Any]: ...

    def __contains__(self, item: object) -> bool: ...


class BuildContext:
    """Builds a model. `records` holds the starting values of the components that have some.

    `extend` may add elements of an analysis's own, after the model's. `past` are the events
    before the start.
    """

    def __init__(
        self,
        model: Description,
        time: float = 0.0,
        records: Mapping[Any, Any] | None = None,
        regime: Regime = "motion",
        extend: Callable[["BuildContext"], None] | None = None,
        past: Iterable[Event] = (),
    ) -> None:
        self.model, self.time, self.regime = model, time, regime
        self.records, self.past = records or {}, list(past)
        self.builder, self.compiler = SystemBuilder(), SignalCompiler()
        self.builder.time, self.builder.static = time, regime != "motion"
        self.reports: dict[str, Report] = {}
        # These are called once the system exists. The first may still change which nodes are free.
        self.before_pattern: list[Callable[[AssembledSystem], None]] = []
        self.afterwards: list[Callable[[AssembledSystem], None]] = []
        # These see an equilibrium. One that changes the system gives True, to have it found again.
        self.at_rest: list[Callable[[AssembledSystem], bool]] = []
        # These see each slice of frames of a run, with the peaks of all outputs so far.
        self.watchers: list[Callable[[Frames, np.ndarray], object]] = []
        # At rest: nodes whose inertia depends on frequency, and what sets it for an ω in rad/s.
        self.at_frequency: list[tuple[list[int], Callable[[float], None]]] = []
        # The floor's local height under local points. Slack lines start above it.
        self.floor: Callable[[np.ndarray], np.ndarray] | None = None
        self._parts: dict[Part, Any] = {}
        self._building: set[Part] = set()
        self._declared: dict[Part, list[Any]] = {}
        self._found: dict[tuple[type, ...], list[tuple[Any, Any]]] = {}
        self._loads: dict[str, None] = {}  # the labels of those that have asked for capabilities
        self._massive = [part for part in model if part._stage == 1 and not part._massless]
        self._massive.sort(key=lambda part: part._load_order)
        self._anchored = False
        self._shared: dict[Any, Any] = {}

        self.uniform = isinstance(model.gravity, np.ndarray)  # whether gravity is

        if self.uniform:
            self.builder.gravity[0, :3] = model.gravity
        else:
            model.gravity._prepare(self)
        for component in sorted(model, key=lambda component: component._stage):
            self.parts(component)
        if not self.uniform:
            self.builder.owner = type(model.gravity).__name__
            model.gravity._apply(self)
        self._check_declared()
        self._note_idle_drag()
        if extend:
            extend(self)
        self.compiler.install(self.builder)
        self.assembled = AssembledSystem(self.builder)
        for arrange in self.before_pattern:
            arrange(self.assembled)
        self.assembled.build_pattern()
        for finish in self.afterwards:
            finish(self.assembled)

    def parts(self, component: Part) -> Any:
        """What the component's build step returned. It is built now, if it was not yet."""
        if component not in self._parts:
            if component not in self.model:
                raise ModelError(f"{component.label} is not in the model. Add it.")
            self._building.add(component)
            with self.builder.owned_by(self.label(component)):
                self._parts[component] = component._build(self)
            self._building.remove(component)
        return self._parts[component]

    def all(self, kind: Any) -> list[tuple[Any, Any]]:
        """Every component of a class, with its parts."""
        return [(item, self.parts(item)) for item in self.model if isinstance(item, kind)]

    def declare(self, component: Part, *capabilities: Any) -> None:
        """Say what loads can act on: see `capabilities`."""
        self._declared.setdefault(component, []).extend(capabilities)

    def of(self, component: Part, *kinds: type) -> list[Any]:
        """A component's capabilities of these kinds."""
        self.parts(component)
        return [item for item in self._declared.get(component, ()) if isinstance(item, kinds)]

    def having(self, *kinds: type) -> list[tuple[Any, Any]]:
        """Each capability of these kinds in all that has mass, after its component."""
        if kinds in self._found:
            return self._found[kinds]
        ready = [part for part in self._massive if part not in self._building]
        found = [(part, item) for part in ready for item in self.of(part, *kinds)]
        if len(ready) == len(self._massive):
            self._found[kinds] = found
        return found

    @cached_property
    def total_mass(self) -> float:
        """kg, of all that is declared. Ask only once the components with mass can be built."""
        self.having(Mass)
        declared = [item for part in self.model for item in self._declared.get(part, ())]
        lines = [item for item in declared if isinstance(item, Segments)]
        return sum(item.mass for item in declared if isinstance(item, Mass)) + sum(
            line.cable.mass_per_length * line.rest * len(line.rests) for line in lines
        )

    def shared(self, key: Any, make: Callable[[], Any]) -> Any:
        """What several components need is made once in a build, under a key of their own."""
        if key not in self._shared:
            self._shared[key] = make()
        return self._shared[key]

    def act_on_all(self) -> None:
        """Note that the present owner is a load, which must not miss any free point."""
        self._loads[self.builder.owner] = None

    def at_mass(self, component: Part, mass: Mass, *kinds: type) -> list[Any]:
        """The capabilities of these kinds that go with a mass. The present load needs one."""
        found = [item for item in self.of(component, *kinds) if item.site.point == mass.point]
        if not found:
            needed = " or ".join(kind.__name__ for kind in kinds)
            raise ModelError(
                f"{self.builder.owner} cannot act on {self.label(component)}, whose mass has no "
                f"{needed}. Declare one in its build step; it may be of zero size."
            )
        return found

    def _note_idle_drag(self) -> None:
        if any(getattr(x, kind, False) for x in self.model for kind in ("_is_water", "_is_air")):
            return
        for part, items in self._declared.items():
            shapes = [item for item in items if isinstance(item, Volume | Hull)]
            for name in "drag_area", "angular_drag":
                if any(np.any(getattr(shape, name)) for shape in shapes):
                    checks.warn(
                        f"{self.label(part)}: its {name} does nothing, because the model has no "
                        "fluid. Add a Water or an Atmosphere."
                    )
                    break

    def _check_declared(self) -> None:
        if not self._loads:
            return
        served = np.zeros(self.builder.count, bool)
        served[list(self.builder.sites)] = True
        for _, item in self.having(Mass, Segments):
            served[item.point if isinstance(item, Mass) else item.nodes] = True
        for nodes in self.builder.ranges:
            if nodes.kind == POINT and nodes.free and not served[nodes.nodes].all():
                raise ModelError(
                    f"{next(iter(self._loads))} cannot act on {nodes.owner}, which has free points "
                    "with no Mass or Segments. Declare those in its build step."
                )

    def label(self, component: Part) -> str:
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
        pull = self.model.gravity if self.uniform else -(position + self.builder.reference[0, :3])
        return pull / np.linalg.norm(pull) if pull.any() else np.array([0.0, 0.0, -1.0])

    def site(self, attachment: HasSite) -> Site:
        site = attachment._site(self)
        return self.builder.sites.get(site.point, site)

    def motion(self, site: Site) -> np.ndarray:
        """The local position and velocity `(2, 3)` of a site at the start."""
        motion = self.builder.start(site.point)[:, :3]
        if site.rotation < 0:
            return motion
        orientation, spin = self.builder.start(site.rotation)
        arm = rotation_matrix(orientation) @ site.offset
        return np.array([motion[0] + arm, rigid_motion(motion[1], spin[:3], arm)])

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
                self.compiler.add(signal, row, moves, f"{self.builder.owner}: {name}")
        return rows

    def start(self, component: Part, name: str, default: np.ndarray) -> np.ndarray:
        """A field of the state that the run starts from, or else the default."""
        if component not in self.records:
            return default
        what = f"{self.label(component)}: {name} in the starting state"
        remedy = f"It must be finite, and of the shape {default.shape} that this model has."
        return checks.array(
            getattr(self.records[component], name, None), what, default.shape, remedy
        )

    def history(self, component: Part, name: str, size: int) -> np.ndarray:
        """An internal field of the starting state, or zeros where it has none of this size."""
        record = self.records.get(component)
        if record is None or np.shape(record.fields.get(name)) != (size,):
            return np.zeros(size)
        return self.start(component, name, np.zeros(size))

    def past_events(self, component: Part) -> list[Event]:
        """A component's events before the start."""
        return [event for event in self.past if event.component == self.model._names[component]]

    def events(self) -> list[Event]:
        """All so far."""
        if self.assembled.events:
            names = {self.label(part): name for part, name in self.model._names.items()}
            self.past += [Event(t, names[owner], kind) for t, owner, kind in self.assembled.events]
            self.assembled.events.clear()
        return self.past

    def report(
        self,
        component: Part,
        kind: str,
        read: Reader = lambda frames: {},
        info: Mapping[str, FieldInfo] | None = None,
        peaks: Mapping[str, Instances | list[Instances]] | None = None,
        **constants: Any,
    ) -> None:
        """Give a component its fields in results. `constants` are numbers, text or arrays."""
        report = Report(kind, (read,), info or {}, constants, peaks or {})
        self.reports[self.model._names[component]] = report

    def add_fields(
        self, component: Part, read: Reader, info: Mapping[str, FieldInfo], **constants: Any
    ) -> None:
        """Give a component that is in the results further fields and constants."""
        if (name := self.model._names[component]) in self.reports:
            self.reports[name] = self.reports[name].extended(read, info, **constants)
