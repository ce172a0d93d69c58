"""Whether the run in a file is this one, and what it takes to go on from one of its frames."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid.analysis import fingerprint
from femrigid.components.context import Description
from femrigid.components.model import Model
from femrigid.components.signals import splines
from femrigid.components.signals.compiler import sample
from femrigid.components.signals.signals import Column, Input, inputs_of, is_input
from femrigid.results.state import Record, State
from femrigid.results.storage.reader import Source
from femrigid.results.stored import StoredResult

# Two starts are the same within these: absolute in SI units, and relative. Another machine, or
# another version, finds an equilibrium only so closely.
_SAME_VALUES = 1e-6, 1e-9
_SAME_FORCES = 1e-6, 1e-4
_MOST_LISTED = 6


def stored_setup(path: Path) -> dict[str, Any]:
    """What the run in a file was started with."""
    source = Source(path)
    setup = source.read(lambda file: "restart" in file and json.loads(file["restart/setup"][()]))
    if not setup:
        raise source.refuse(
            "was written by Result.save, and holds no checkpoint to resume from. "
            "Go on from its last frame with start=result.at(result.time[-1])."
        )
    return setup


def setup_of(model: Description, settings: dict[str, Any]) -> dict[str, Any]:
    """What a run that begins now is started with."""
    return {
        "model": fingerprint.of_model(model),
        "laws": fingerprint.of_laws(model),
        "inputs": [np.asarray(source.value).tolist() for source in fingerprint.inputs(model)],
        "settings": settings,
        "plain_splines": splines.are_unfiltered(),
    }


@contextmanager
def as_begun(path: Path, model: Any) -> Iterator[None]:
    """Within the block, a model builds as it did for the run in this file.

    A checkpoint holds only what has changed since then. So each `Input` has its starting value,
    and tables are read as they were.
    """
    if not isinstance(model, Model):
        yield
        return
    setup = stored_setup(path)
    # A model that does not fit is refused later, by name.
    pairs = zip(fingerprint.inputs(model), setup.get("inputs", ()), strict=False)
    values = {source: x for source, x in pairs if np.shape(x) == np.shape(source.value)}
    with _set_to(values), splines.unfiltered(setup.get("plain_splines", True)) as overshooting:
        yield
    if overshooting:
        checks.warn(
            f"{str(path)!r} was begun by femrigid 0.1, in which a smooth Table could overshoot its "
            "samples, and one in this model does. The run goes on with that curve, so as not to "
            "jump. For today's curve, start again in another file."
        )


def require_same(
    stored: StoredResult, old: dict[str, Any], new: dict[str, Any], model: Description, start: State
) -> None:
    """Refuse a file whose setup is not the `new` one, or whose first frame is not `start`."""
    early = "inputs" not in old
    digests = fingerprint.of_model(model, early=True) if early else new["model"]
    changes = _model_changes(old["model"], digests)
    hint = " In a run of 0.1, set each Input to its value at the start." * bool(
        early and changes and new["inputs"]
    )
    for name, value in new["settings"].items():
        if (before := old["settings"].get(name)) != value:
            changes.append(f"{name} was {before!r} and is now {value!r}")
    first = stored.at(stored.time[0]) if len(stored.time) and not changes else start
    same_start = _same_start(first, start)
    if not same_start and early and new["derived_start"] and first.time == start.time:
        checks.warn(
            "The stored run was begun by femrigid 0.1, from another state than today's equilibrium "
            "or interpolation gives. It goes on from its own last frame."
        )
    elif not same_start:
        changes.append("the starting state has changed")
    for name, law in new["laws"].items() if same_start and not changes else ():
        # A file that has no record of the laws still has their forces at the start.
        field, kind = (
            ("tension", "a winch") if start[name].kind == "winch" else ("forces", "an element")
        )
        if early:
            same = _close(getattr(first[name], field), getattr(start[name], field), *_SAME_FORCES)
        else:
            same = old["laws"].get(name) == law
        changes += [f"the law of {kind}, {name!r}, has changed"] * (not same)
    if changes:
        more = len(changes) - _MOST_LISTED
        listed = "; ".join(changes[:_MOST_LISTED]) + f"; and {more} more" * (more > 0)
        raise stored.source.refuse(
            f"holds a run of a different model, and cannot be resumed: {listed}. "
            f"Undo the change, or start again in another file.{hint}"
        )


def _model_changes(old: dict[str, str], new: dict[str, str]) -> list[str]:
    # Early files have a digest of the starting state here too.
    known = {*new, "the starting state"}
    changes = [f"{part} is missing" for part in old if part not in known]
    changes += [f"{part} is new" for part in new if part not in old]
    differ = [part for part in new if old.get(part, new[part]) != new[part]]
    # Components that come or go change the order too, which need not be said.
    return changes + [
        f"{part} has changed" for part in differ if not (changes and part.startswith("the order"))
    ]


def _same_start(first: State, second: State) -> bool:
    shared = (name for name in first if name in second)
    return abs(first.time - second.time) <= 1e-12 * abs(first.time) and all(
        _same_values(first[name], second[name]) for name in shared
    )


def _same_values(first: Record, second: Record) -> bool:
    old, new = ({**record._exported(), **record.constants} for record in (first, second))
    needed = (name for name in new if name in old and second.info(name).restart)
    return all(_close(old[name], new[name], *_SAME_VALUES) for name in needed)


def _close(old: Any, new: Any, absolute: float, relative: float) -> bool:
    allowed = absolute + relative * np.abs(new).max(initial=0)
    return np.shape(old) == np.shape(new) and bool((abs(np.subtract(old, new)) <= allowed).all())


@contextmanager
def inputs_as_in(state: State, model: Description) -> Iterator[set[Column]]:
    """Within the block, each `Input` that moves something is where the state has it.

    It gives those that are angles, of which a state lacks the whole turns.
    """
    motions = [
        motion
        for part, name in model._names.items()
        for motion in (part._motions(state[name]) if name in state else ())
        if is_input(motion[0])
    ]
    columns: list[Any] = list({x: None for motion in motions for x in inputs_of(motion[0])})
    with _set_to({column.source: column.source.value for column in columns}):
        plain = [motion for motion in motions if isinstance(motion[0], Column)]
        for column, value, _ in plain:
            _set_column(column, value)
        if unknown := [x for x in columns if x not in {motion[0] for motion in plain}]:
            _solve_for(unknown, motions, state.time)
        yield {column for column, _, is_angle in plain if is_angle}


def _set_column(column: Any, value: float) -> None:
    source, index = column
    source.value = np.where(np.arange(3) == index, value, source.value) if source._vector else value


def _solve_for(columns: list[Any], motions: list[Any], time: float) -> None:
    """Set inputs that stand only in expressions, so that those have their values in a state."""
    from scipy.optimize import least_squares

    signals, values, are_angles = zip(*motions, strict=True)

    def misses(guess: np.ndarray) -> np.ndarray:
        for column, value in zip(columns, guess, strict=True):
            _set_column(column, value)
        gaps = sample(signals, time, "An expression that holds an Input")[0] - values
        return gaps - 2 * np.pi * np.round(gaps / (2 * np.pi)) * are_angles

    present = [np.ravel(source.value)[index] for source, index in columns]
    misses(least_squares(misses, present, xtol=1e-15, ftol=None, gtol=1e-15).x)


@contextmanager
def _set_to(values: dict[Input, Any]) -> Iterator[None]:
    # The very arrays are put back, since a controller may write into them.
    before = {source: source._value for source in values}
    try:
        for source, value in values.items():
            source.value = value
        yield
    finally:
        for source, value in before.items():
            source._value = value
