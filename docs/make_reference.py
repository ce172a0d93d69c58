"""Write reference.md from the docstrings of the public names."""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import femrigid as fr
from femrigid.analysis.assembly import Assembly
from femrigid.fem.properties import MassProperties
from femrigid.fem.vibration import MeshModes
from femrigid.report.cycles import Cycles
from femrigid.report.damage import Fatigue
from femrigid.report.extremes import Gumbel
from femrigid.report.spectra import Spectrum
from femrigid.results.fields import FieldInfo
from femrigid.results.history import Stats
from femrigid.results.modes import Modes
from femrigid.results.state import Energy, Event, Record
from femrigid.results.statistics import Statistics

PAGE = Path(__file__).with_name("reference.md")

_VALUES = {
    "WORLD": "The fixed world, as a body for joints. `WORLD.point(...)` is a fixed attachment.",
    "t": "The time in s, a SymPy symbol. An expression in it, as `2 * sp.sin(fr.t)`, is a signal.",
}
_PREFACE = (
    "Every public name, from its docstring; `make generate` writes this page. Units are SI, and "
    "angles are in radians. A number in brackets, such as (3,), is a shape. `name=` is a "
    "component's name in results. See also the [conventions](conventions.md), and what an "
    "[attachment](models.md#attachments) and a [signal](models.md#signals) may be."
)
# Users get these from an analysis, and never build them.
_RETURNED = fr.Result, fr.State, Energy, Event, FieldInfo, Stats, Modes, Assembly, MassProperties
_RETURNED += Record, fr.LinearModel, fr.Sensitivity, fr.Fit, fr.Stress, MeshModes
_RETURNED += Statistics, Spectrum, Cycles, Fatigue, Gumbel


def text() -> str:
    parts = ["# Reference", _PREFACE]
    for module in fr, fr.fem, fr.report, fr.spatial, fr.symbolic:
        parts.append(f"## {module.__name__}")
        for name in sorted(module.__all__, key=str.lower):
            item = getattr(module, name)
            if module is fr and name in _VALUES:
                parts += [f"### {name}", _VALUES[name]]
            elif not inspect.ismodule(item) and item not in _RETURNED:
                prefix = "" if module is fr else f"{module.__name__.partition('.')[2]}."
                parts += _entry(prefix + name, item, called=True)
    parts.append("## What analyses return")
    for kind in _RETURNED:
        parts += _entry(kind.__name__, kind, called=False)
    return "\n\n".join(filter(None, parts)) + "\n"


def _entry(name: str, item: Any, called: bool) -> Iterator[str]:
    yield f"### {name}"
    if called and not (inspect.isclass(item) and issubclass(item, Exception)):
        yield f"`{name}{_signature(item)}`"
    yield _prose(item)
    for owner in item.__mro__ if inspect.isclass(item) else ():
        for key, member in vars(owner).items() if owner.__module__.startswith("femrigid") else ():
            if key[0] == "_" or key == "label" or inspect.getattr_static(item, key) is not member:
                continue
            if inspect.isfunction(member) or isinstance(member, classmethod):
                yield f"#### {name}.{key}"
                yield f"`{key}{_signature(getattr(item, key))}`"
                yield _prose(getattr(item, key))
            elif hasattr(member, "fget") or hasattr(member, "func"):
                yield f"#### {name}.{key}"
                yield _prose(member)


def _signature(item: Any) -> str:
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(item).parameters.values()
        if parameter.name != "self"
    ]
    return str(inspect.Signature(parameters))


def _prose(item: Any) -> str:
    """A docstring as Markdown: each `name : meaning` becomes an item of a list."""
    doc = re.sub(r"^(\w+)\n-+$", r"**\1**\n", inspect.getdoc(item) or "", flags=re.MULTILINE)
    return re.sub(r"^([\w, *]+) : ", r"- `\1`: ", doc, flags=re.MULTILINE)


if __name__ == "__main__":
    PAGE.write_text(text(), "utf-8", newline="\n")
