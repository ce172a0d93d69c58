"""What each column of an `Input` changes among a system's variables."""

import re
from typing import Any, NamedTuple

import numpy as np

from femrigid import _checks as checks
from femrigid.analysis.linear.differences import slope
from femrigid.analysis.linear.probe import LONG, Probe, turn_between
from femrigid.components.gravity.kernels import FOLLOWING
from femrigid.components.signals.compiler import GAIN, GOAL, MINUS_ARRIVAL, RATE, Use
from femrigid.components.signals.signals import Input
from femrigid.components.winch.drum import Drum
from femrigid.engine.system import POSITION
from femrigid.errors import ModelError


class Channel(NamedTuple):
    """The directions of a load; or of the place, the speed and the acceleration of a motion."""

    name: str
    directions: list[np.ndarray]


def channels(probe: Probe, inputs: Any, spin: np.ndarray) -> list[Channel]:
    found = []
    for k, source in enumerate(_checked(inputs)):
        if not (uses := [use for use in probe.context.compiler.uses if use.source is source]):
            remedy = "The model does not use it. Give it as a signal, such as a joint's effort."
            raise checks.refuse(f"linearize: inputs[{k}]", source, remedy)
        stem = re.sub(r"^\w+ ['\"](.*)['\"]: ", r"\1_", uses[0].name, flags=re.DOTALL)
        for column in range(np.size(source.value)):
            name = f"{stem}[{column}]" if np.ndim(source.value) else stem
            own = [use for use in uses if use.column == column]
            found.append(Channel(name, _directions(probe, own, name, spin)))
    return found


def _checked(inputs: Any) -> list[Input]:
    if isinstance(inputs, Input):
        return [inputs]
    checks.instance(list | tuple | np.ndarray, "a list of Inputs")(inputs, "linearize: inputs")
    for k, source in enumerate(inputs):
        checks.instance(Input, "an Input of the model")(source, what := f"linearize: inputs[{k}]")
        if any(source is other for other in inputs[:k]):
            raise checks.refuse(what, source, "It is in the list already. Give it once.")
    return list(inputs)


def _directions(probe: Probe, uses: list[Use], name: str, spin: np.ndarray) -> list[np.ndarray]:
    value = _direction(probe, uses, GOAL, name)
    drums = _drums(probe, value)
    if not (any(use.moves for use in uses) or _moves_constraints(probe, value)):
        if not drums:
            return [value]
        # It is a speed: its rate is the acceleration, and the length paid out is the place.
        directions = [np.zeros(probe.size), value, _direction(probe, uses, RATE, name)]
        for node, factor in drums:
            for direction, at in zip(directions, (probe.at_q, probe.at_v, probe.at_a), strict=True):
                direction[at[node, 0]] = factor
        return directions
    if drums:
        raise ModelError(
            f"linearize: the input {name} is both a position and a winch's speed, so it has no one "
            "acceleration. Give each its own Input."
        )
    speed, gain = (_direction(probe, uses, register, name) for register in (RATE, GAIN))
    # The motion is that in the turning axes.
    q, v, a = (at[probe.is_point] for at in (probe.at_q, probe.at_v, probe.at_a))
    carried = np.cross(spin, value[q])
    value[v] += carried
    value[a] += np.cross(spin, carried)
    speed[a] += 2 * carried
    return [value, speed, gain]


def _direction(probe: Probe, uses: list[Use], register: int, name: str) -> np.ndarray:
    """How signals and prescribed nodes change with an input's value, or with a derivative of it."""
    system, batches = probe.system, probe.assembled.builder.batches
    held = [
        batch.address
        for batch, (element, _) in batches.items()
        if element is FOLLOWING or isinstance(batch, Drum)
    ]
    prescribed = ~probe.assembled.free
    prescribed[system.dependents[:, 0]] = False
    base = uses[0].get(register) if uses else 0.0

    def driven(step: float) -> np.ndarray:
        for use in uses:
            use.set(MINUS_ARRIVAL, -system.time)
            use.set(register, base + step)
        with probe.moved(np.zeros(probe.size)):
            system.drives = probe.drives[~np.isin(probe.drives[:, 1], held)]
            probe.assembled.place()
            system.drives = probe.drives[:0]
            shift, *rates = system.q - probe.q, system.v - probe.v, system.a - probe.a
            shift[probe.is_rotation, :3] = turn_between(probe.q, system.q)[probe.is_rotation]
            parts = [
                *(x * prescribed[:, None] for x in (shift, *rates)),
                system.signals - probe.signals,
            ]
        return np.concatenate([*(x[:, :3].ravel() for x in parts), np.zeros(len(probe.at_own))])

    # A driven point is its signal less the reference, and has the rounding of both.
    motion = zip((probe.q, probe.v, probe.a), system.reference, strict=True)
    scale, values = max(1.0, abs(base)), [*(abs(x) + abs(y) for x, y in motion), probe.signals]
    magnitude = np.concatenate([*(abs(x[:, :3]).ravel() for x in values), 0 * probe.at_own])
    with np.errstate(all="ignore"):
        found = slope(driven, LONG * scale, 1e-12 * scale, magnitude)
    driven(0.0)
    # A load reads only a signal's value, whatever its rate may be.
    read = probe.at_signals[:, 0]
    if register == GOAL and not np.isfinite(found.error[read]).all():
        raise ModelError(
            f"linearize: an expression has no derivative by the input {name}, whose value is "
            f"{base:g}. Linearize about another value."
        )
    if register == GOAL and (found.corner[read] > 1e-3 * abs(found.value[read])).any():
        checks.warn(
            f"linearize: an expression has a corner where the input {name} is {base:g}, so B has "
            "the mean of two slopes. Linearize about a value on one side."
        )
    return found.value


def _drums(probe: Probe, value: np.ndarray) -> list[tuple[int, float]]:
    """The node of each drum whose speed it sets, and by what factor."""
    drums = (x for x in probe.assembled.batches if isinstance(x, Drum) and x.speed_row >= 0)
    gains = ((int(drum.nodes[0, 0]), value[probe.at_signals[drum.speed_row, 0]]) for drum in drums)
    return [(node, gain) for node, gain in gains if gain and not probe.assembled.free[node]]


def _moves_constraints(probe: Probe, value: np.ndarray) -> bool:
    """As a parameter of a user's constraint does."""
    rows = probe.system.multipliers
    before = probe.assembled.assemble(level=POSITION)[rows]
    with probe.moved(1e-3 * value):
        return bool((probe.assembled.assemble(level=POSITION)[rows] != before).any())
