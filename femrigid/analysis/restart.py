"""A start between two frames. Interpolation would strain stiff lines, so step there instead."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid.analysis.setup import prepare, state_of, stepper_for
from femrigid.components.model import Model
from femrigid.errors import FemrigidWarning, ModelError, SolverError
from femrigid.results.interpolation import interpolated
from femrigid.results.state import State

# A model made two frames if it has the energies and the loads of the first, or if it meets the
# second within this fraction of the motion between them.
_SAME_MOTION = 0.02


def stepped_to(model: Model, start: State | None) -> State | None:
    """`start`; or, if it lies between frames, the state that the earlier one leads to."""
    if not (isinstance(model, Model) and isinstance(start, State) and start._neighbours):
        return start
    first, last = start._neighbours
    if _distance(interpolated(first, last, start.time), start, None) > 0:
        return start  # the user has edited it
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", FemrigidWarning)
            times = [first.time, start.time, last.time]
            again, found, end = _states(_that_made(start, model), first, times)
        places = "position", "nodes", "orientation"
        allowed = _SAME_MOTION * _distance(first, last, places) + 1e-6
        if _same_loads(again, first) or _distance(end, last, places) <= allowed:
            found._names = start._names or found._names
            return found
    except (ModelError, SolverError):
        pass
    checks.warn(
        f"The start at t = {start.time:g} s lies between two frames, and this model does not lead "
        "from one to the other. So it is interpolated, which may jolt stiff lines. Start from the "
        f"frame at {first.time:g} s or {last.time:g} s."
    )
    return start


def _that_made(state: State, model: Model) -> Model:
    """The model of a state's own components, which may since have lost or gained some."""
    if not state._names:
        return model
    whole = Model(model.gravity)
    whole._names = dict(state._names)
    whole._components = {name: part for part, name in state._names.items()}
    return whole


def _states(model: Model, first: State, times: list[float]) -> Iterator[State]:
    context = prepare(model, first)
    stepper = stepper_for(context, "auto")
    for time in times:
        for frames in stepper.run(np.array([time])):
            if len(frames.time):
                yield state_of(context, frames)


def _distance(a: State, b: State, fields: tuple[str, ...] | None) -> float:
    """The largest difference in these fields, or in all, of the components that both hold."""
    largest = 0.0
    for name in (name for name in a if name in b):
        for field, values in a[name].fields.items():
            if fields is None or field in fields:
                other: Any = getattr(b[name], field, None)
                if np.shape(other) != np.shape(values):
                    return np.inf
                largest = max(largest, np.abs(values - other).max(initial=0))
    return largest


def _same_loads(a: State, b: State) -> bool:
    pairs = [(a.energy[k], b.energy[k], 1e-9) for k in range(2)]
    for name in (name for name in a if name in b):
        fields = a[name]._exported().items()
        pairs += [(values, getattr(b[name], field, np.nan), 1e-3) for field, values in fields]
    return all(
        np.shape(x) == np.shape(y)
        and np.all(abs(x - y) <= fraction * np.abs(y).max(initial=0) + 1e-9)
        for x, y, fraction in pairs
    )
