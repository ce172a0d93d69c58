"""A copy of a model at rest, in which the lines that need it have shorter segments."""

import copy
import math
import warnings
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid.analysis.equilibrium import settled
from femrigid.analysis.setup import state_of
from femrigid.components.context import BuildContext
from femrigid.components.lines.lines import LinkChain, Tether
from femrigid.components.lines.nodes import LineNode
from femrigid.errors import FemrigidError, FemrigidWarning
from femrigid.results.state import Record, State

_FINEST, _MOST_SEGMENTS = 32, 1000  # pieces of a segment, and of a line
_TOLERABLE = 3  # times too long: the error is then some per cent


def refined(context: BuildContext, coarseness: Mapping[Any, float]) -> BuildContext | None:
    """The copy at its own equilibrium; None if no line is too coarse, or if that is not found.

    `coarseness` is how many times too long each line's segments are.
    """
    factors = {}
    for line, needed in coarseness.items():
        parts = context.parts(line)
        factor = min(math.ceil(needed), _FINEST, _MOST_SEGMENTS // len(parts.rests))
        # The nodes of these are real joints, or move along the line.
        if isinstance(line, LinkChain) or parts.winch or getattr(line, "sheaves", ()):
            if needed > _TOLERABLE:
                _note_coarse(context, line)
        elif factor > 1:
            factors[line] = factor
    if not factors:
        return None
    state = state_of(context)
    with suppress(FemrigidError), warnings.catch_warnings():
        # The model itself has given its warnings already.
        warnings.simplefilter("ignore", FemrigidWarning)
        model = _divided(context, factors)
        finer, _ = settled(model, context.regime, _start(state, factors))
        found = state_of(finer)
        if all(_is_near(state[x], found[state._name(x)], k) for x, k in factors.items()):
            return finer
    _note_coarse(context, next(iter(factors)))
    return None


def _note_coarse(context: BuildContext, line: Any) -> None:
    checks.warn(
        f"stiffness: {context.label(line)} has too few segments where it leaves the floor, so its "
        "stiffness along the floor may be off by a tenth or more. Give it more."
    )


def _divided(context: BuildContext, factors: Mapping[Any, int]) -> Any:
    copies: dict[int, Any] = {}
    model = copy.deepcopy(context.model, copies)
    nodes = [x for x in copies.values() if type(x) is LineNode]
    for line, factor in factors.items():
        own, length = copies[id(line)], context.parts(line).length
        for node in (x for x in nodes if x._owner is own):
            node.index = factor * node._node(length)
        counts = [factor * count for count in line._divide(length).counts]
        own.segments = sum(counts)
        if line._sections:
            own.cable = [(*x[:2], count) for x, count in zip(line._sections, counts, strict=True)]
    return model


def _start(state: State, factors: Mapping[Any, int]) -> State:
    """A rod starts as the model describes it, since its twist cannot be read off its nodes."""
    records = dict(state.records)
    for line, factor in factors.items():
        coarse = records.pop(name := state._name(line))
        if isinstance(line, Tether):
            points = np.linspace(coarse.nodes[:-1], coarse.nodes[1:], factor, False, axis=1)
            points = np.vstack([*points, coarse.nodes[-1]])
            fields = {"nodes": points, "velocities": 0 * points, "length": coarse.length}
            records[name] = Record("line", fields, {})
    return State(state.time, records, state.energy, {})


def _is_near(coarse: Record, fine: Record, factor: int) -> bool:
    """Whether it is the same equilibrium, to within a segment."""
    longest = np.linalg.norm(np.diff(coarse.nodes, axis=0), axis=1).max()
    # What lies loose on the floor may lie anywhere.
    taut = coarse.tension > 1e-3 * coarse.tension.max()
    moves = np.linalg.norm(fine.nodes[::factor] - coarse.nodes, axis=1)
    return bool((np.minimum(moves[:-1], moves[1:])[taut] <= longest).all())
