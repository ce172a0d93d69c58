"""The derivatives of a result by a model's parameters."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from femrigid._pickles import public
from femrigid.analysis.fitting.study import Point, Study
from femrigid.analysis.progress import progress_bar
from femrigid.components.model import Model
from femrigid.results.state import State

_LAYOUT = "{l_bar}{bar}| {n:.0f}/{total:.0f} parameters [{elapsed}<{remaining}]"


@public
@dataclass(frozen=True)
class Sensitivity:
    """The measure's `value`, and its `derivatives`: by name, each shaped as the value."""

    value: Any
    derivatives: dict[str, Any]


def sensitivity(
    build: Callable[..., Model],
    parameters: Mapping[str, float],
    measure: Callable[[Any], Any],
    *,
    duration: float | None = None,
    start: State | Callable[[Model], State] | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Sensitivity:
    """How a measure of a model's equilibrium, or of a run, changes with its parameters.

    A measure that is not smooth in a parameter, as after a snap, earns a warning.

    Parameters
    ----------
    build : `build(**parameters)` gives the model.
    parameters : numbers by name. Each is changed by 1e-4 of itself, or by 1e-4 if it is zero.
    measure : takes the equilibrium `State`, or with a `duration` the `Result`, and gives a number
        or an array. Look components up by name, since each model has its own.
    duration : s.
    start : for a run: a `State`, or a function of the model such as `equilibrium`.
    progress : whether to show a bar; by default, only on a terminal.
    options : for a run, `save_every`, `until`, `method`, `step` and `tolerance`, which is 1e-8 by
        default here. For an equilibrium, `friction`.

    Raises
    ------
    ModelError : for a parameter that changes the count of unknowns.
    """
    study = Study("sensitivity", build, parameters, measure, duration, start, options)
    derivatives: dict[str, Any] = {}
    with progress_bar(progress, len(study.parameters), 0, _LAYOUT) as show:
        point = Point(study, study.parameters)
        for name in study.parameters:
            derivatives[name] = point.checked(name, point.difference(name))[()]
            show(len(derivatives))
    return Sensitivity(point.value.copy()[()], derivatives)
