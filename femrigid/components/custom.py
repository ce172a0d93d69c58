"""Elements that users write as a symbolic law."""

import inspect
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from types import ModuleType
from typing import Any, ClassVar

import numpy as np

from femrigid import _checks as checks
from femrigid._digests import Digester
from femrigid.components.base import Attachment, Component, attachment
from femrigid.components.bodies.bodies import BodyPoint
from femrigid.components.context import BuildContext
from femrigid.components.signals.signals import Column, Input, Signal, Table, signal, vector_signal
from femrigid.engine.frames import Frames
from femrigid.engine.system import Element
from femrigid.errors import ModelError
from femrigid.results.fields import FORCE


def element(function: Callable[..., Any]) -> type["CustomElement"]:
    """Turn a function that returns a `Law` into a kind of component.

    Its positional arguments are attachments, seen inside as SymPy columns `.position` and
    `.velocity`; a body's point also has `.rotation` and `.angular_velocity`. Its keyword arguments
    are parameters: signals, or vector signals. Each is an attribute of an instance, which may be
    set between runs. The function runs on symbols, when an instance is made.

    An instance's results are `forces` `(attachments, 3)` in N, and `force`, that on the last.
    """
    if not inspect.isfunction(function):
        raise checks.refuse("element: the argument", function, "Put @element above a def.")
    if "name" in inspect.signature(function).parameters:
        raise ModelError(
            f"{function.__name__}: a parameter is called name, which every component takes for "
            "its own name. Call it something else."
        )
    members = {name: getattr(function, name) for name in ("__doc__", "__module__", "__qualname__")}
    return type(function.__name__, (CustomElement,), {**members, "_law": staticmethod(function)})


@dataclass(frozen=True)
class _Derived:
    element: Element
    turning: frozenset[int]  # the attachments whose rotation the law reads
    constraints: int
    timed: tuple[Signal, ...]  # signals that the law holds, after its parameters
    text: str  # all that the law says


# A digest of the data that a law's function carries, as an instance found it when it was made.
# That of the function's latest instance serves a copy. None is in `vars`, which pickles keep.
_CARRIED: "weakref.WeakKeyDictionary[Any, str]" = weakref.WeakKeyDictionary()


class CustomElement(Component):
    """An instance of a user's element. `parameters` holds its signals by name."""

    _massless = True
    _law: ClassVar[Callable[..., Any]]
    attachments: dict[str, Attachment]
    parameters: dict[str, tuple[Signal, ...]]

    def __init__(self, *arguments: Any, name: str | None = None, **keywords: Any) -> None:
        super().__init__(name)
        signature = inspect.signature(type(self)._law)
        try:
            given = signature.bind(*arguments, **keywords)
        except TypeError as error:
            raise ModelError(f"{self.label}: {error}. It takes {signature}.") from None
        given.apply_defaults()
        vars(self).update(attachments={}, parameters={})
        for key, value in given.arguments.items():
            self._take(signature.parameters[key], value, key in keywords)
        if not self.attachments:
            raise ModelError(f"{self.label}: it has no attachment. Give it a positional argument.")
        law = type(self)._law
        _CARRIED[self] = _CARRIED[law] = Digester().of_function(law)
        self._derived()

    def __getattr__(self, name: str) -> Any:
        if name not in (settings := self._settings_now()):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return settings[name]

    def __setattr__(self, name: str, value: Any) -> None:
        before = vars(self).copy()
        if name in before.get("parameters", ()):
            group, checked = "parameters", _parameter(value, f"{self.label}: {name}")
        elif name in before.get("attachments", ()):
            group, checked = "attachments", attachment(value, f"{self.label}: {name}")  # type: ignore[assignment]
        else:
            return super().__setattr__(name, value)
        # A new dict, since a copy of this element shares the old one.
        vars(self)[group] = {**before[group], name: checked}
        try:
            self._derived()
        except ModelError:
            vars(self).update(before)
            raise
        checks.note_change()

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._settings_now()]

    def _is_built_in(self) -> bool:
        return "_law" in vars(type(self))

    def _settings_now(self) -> dict[str, Any]:
        parameters = vars(self).get("parameters", {})
        values = {key: x[0] if len(x) == 1 else x for key, x in parameters.items()}
        return {**vars(self).get("attachments", {}), **values}

    def _take(self, argument: inspect.Parameter, value: Any, by_keyword: bool) -> None:
        key, what = argument.name, f"{self.label}: {argument.name}"
        if argument.kind == argument.VAR_POSITIONAL:
            for k, item in enumerate(value):
                self.attachments[f"{key}[{k}]"] = attachment(item, f"{what}[{k}]")
        elif argument.kind == argument.VAR_KEYWORD:
            self.parameters.update(
                {k: _parameter(x, f"{self.label}: {k}") for k, x in value.items()}
            )
        elif (
            argument.kind == argument.KEYWORD_ONLY
            or argument.default is not argument.empty
            or (by_keyword and not isinstance(value, Attachment) and not _is_vector(value))
        ):
            self.parameters[key] = _parameter(value, what)
        else:
            self.attachments[key] = attachment(value, what)

    def _needs(self) -> list[Component]:
        owners = (getattr(item, "_owner", item) for item in self.attachments.values())
        return [owner for owner in owners if isinstance(owner, Component)]

    def _derived(self) -> _Derived:
        ports = tuple((key, isinstance(x, BodyPoint)) for key, x in self.attachments.items())
        widths = tuple((key, len(signals)) for key, signals in self.parameters.items())
        law = type(self)._law
        try:
            return _derive(law, _CARRIED.get(self) or _CARRIED.get(law), ports, widths)
        except ModelError as error:
            raise ModelError(f"{self.label}: {error}") from error.__cause__

    def _law_text(self) -> str:
        return self._derived().text

    def _build(self, context: BuildContext) -> None:
        builder, derived = context.builder, self._derived()
        sites = [context.site(item) for item in self.attachments.values()]
        extent = np.linalg.norm(np.ptp([context.motion(site)[0] for site in sites], axis=0))
        points = [builder.dependent(site) for site in sites]
        nodes = []
        for k, site in enumerate(sites):
            builder.judge_by(site, float(extent))
            nodes += [points[k], site.rotation] if k in derived.turning else [points[k]]
        for _ in range(0, derived.constraints, 3):
            nodes += [*builder.multipliers(redundant=True)]
        named = {**self.parameters, "its function of time": derived.timed}
        rows = [row for key, signals in named.items() for row in context.signals(signals, key)]
        builder.add(derived.element, nodes, signals=rows)

        def read(frames: Frames) -> dict[str, np.ndarray]:
            forces = frames.force[:, points[0] : points[-1] + 1, :3]
            return {"forces": forces, "force": forces[:, -1]}

        context.report(self, "element", read, {"forces": FORCE, "force": FORCE})


def _is_vector(value: Any) -> bool:
    if isinstance(value, Column):
        return False
    if isinstance(value, Table | Input):
        value = value.values[0] if isinstance(value, Table) else value.value
    return isinstance(value, tuple | list) or len(getattr(value, "shape", ())) > 0


def _parameter(value: Any, what: str) -> tuple[Signal, ...]:
    return vector_signal(value, what) if _is_vector(value) else (signal(value, what),)


@cache
def _derive(
    function: Callable[..., Any],
    carried: str | None,
    attachments: tuple[tuple[str, bool], ...],
    parameters: tuple[tuple[str, int], ...],
    turning: frozenset[int] = frozenset(),
) -> _Derived:
    """Run the function on symbols. An attachment gets a rotation only once the law asks for it.

    `carried` makes it run again after a change to the data that it reads.
    """
    from femrigid.symbolic.codegen import user_laws
    from femrigid.symbolic.law import Inputs, NoRotation

    inputs = Inputs()
    ports = [
        inputs.frame(key) if k in turning else inputs.point(key)
        for k, (key, _) in enumerate(attachments)
    ]
    # Numbered, because a user's own names could clash with the kernel's.
    symbols = {
        key: (inputs.signal if width == 1 else inputs.vector_signal)(f"given{k}")
        for k, (key, width) in enumerate(parameters)
    }
    try:
        law, timed = user_laws.checked(_call(function, ports, symbols), inputs, ports)
    except NoRotation as error:
        if not attachments[index := ports.index(error.port)][1]:
            raise
        return _derive(function, carried, attachments, parameters, turning | {index})
    signals = tuple(signal(part, "a function of time in the law") for part in timed)
    return _Derived(
        _element(user_laws.generated(inputs, law)),
        turning,
        len(law.constraints),
        signals,
        user_laws.terms(inputs, law, *timed),
    )


def _call(function: Callable[..., Any], ports: list[Any], symbols: dict[str, Any]) -> Any:
    from femrigid.symbolic.comparisons import value_tests_refused

    try:
        with value_tests_refused():
            return function(*ports, **symbols)
    except ModelError:
        raise
    except Exception as error:
        text = str(error).strip()
        if "truth value" in text:
            cause = (
                "a Python if, max or min, or == or !=, tests a symbol, which has no value yet. "
                "Use sympy.Piecewise, sympy.Eq, sympy.Ne, sympy.Max or sympy.Min. "
                "A constraint is no equation, but an expression that is held at zero."
            )
        elif "convert expression to float" in text or "ufunc" in text:
            cause = "math or NumPy is applied to a symbol. Use SymPy's functions, as sympy.sqrt."
        else:
            cause = f"its function raised {type(error).__name__}: {text}"
        raise ModelError(cause) from error


@cache
def _element(module: ModuleType) -> Element:
    return Element.generated(module)
