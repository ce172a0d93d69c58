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

# A model made these frames if it meets the second within this fraction of the motion between them.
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
            found, end = _states(_that_made(start, model), first, [start.time, last.time])
        places = "position", "nodes", "orientation"
        if _distance(end, last, places) <= _SAME_MOTION * _distance(first, last, places) + 1e-6:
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
