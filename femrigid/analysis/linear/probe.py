"""One instant of a system, to be moved a little in any of its variables and read again.

The variables are one flat vector: q, v and a with three entries for each node, where a rotation's q
is a small turn; each signal's value and its two derivatives; and the states that batches keep.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Protocol, runtime_checkable

import numpy as np
from scipy import sparse

from femrigid.analysis.linear.differences import Slope, slope
from femrigid.analysis.setup import prepare, stepper_for
from femrigid.components.contact.friction import AT_REST, IN_MOTION
from femrigid.components.model import Model
from femrigid.engine.builder import MULTIPLIER, POINT, ROTATION
from femrigid.engine.system import System
from femrigid.results.state import State
from femrigid.spatial import exponential_map, quaternion_product

# Steps, as fractions of a variable's scale. What is likely to be linear starts with the first.
LONG, SHORT, _SHORTEST = 1e-2, 1e-5, 1e-12
_STILL = 1e-6  # m/s or rad/s


@runtime_checkable
class KeepsStates(Protocol):
    """A batch that integrates first-order states of its own, outside the system's nodes."""

    own_states: np.ndarray  # flat; it can be set

    def own_rates(self, system: System) -> np.ndarray: ...


class Probe:
    def __init__(self, model: Model, state: State | None) -> None:
        self.context = context = prepare(model, state)
        self.assembled, self.system = assembled, system = (
            context.assembled,
            context.assembled.system,
        )
        for _ in stepper_for(context, "implicit").run(np.array([system.time])):
            pass
        self._let_friction_stick()
        # From now on, signals and prescribed nodes are variables like any other.
        self.drives, system.drives = system.drives, system.drives[:0]
        self.keepers = [batch for batch in assembled.batches if isinstance(batch, KeepsStates)]
        self._own = [keeper.own_states for keeper in self.keepers]
        self.q, self.v, self.a, self.signals = self._base = [x.copy() for x in self._arrays]
        counts = [3 * len(x) for x in self._base] + [sum(map(len, self._own))]
        ends = np.cumsum(counts)
        # The indices of each part of the vector. The first four have rows of three.
        self.at_q, self.at_v, self.at_a, self.at_signals, self.at_own = (
            np.arange(end - count, end).reshape((-1, 3) if k < 4 else -1)
            for k, (end, count) in enumerate(zip(ends, counts, strict=True))
        )
        self.size = int(ends[-1])
        self.is_point, self.is_rotation = assembled.kinds == POINT, assembled.kinds == ROTATION
        sizes = np.repeat(assembled.sizes(), 3)
        # Forces are linear in accelerations and multipliers, so those may take long steps.
        linear = LONG / SHORT * (1 + abs(self.a).max())
        scales = sizes, sizes + abs(self.v[:, :3]).ravel(), np.full(len(sizes), linear)
        signals = 1 + abs(self.signals[:, :3]).ravel()
        self.scales = np.concatenate([*scales, signals, np.ones(counts[-1])])

    @property
    def _arrays(self) -> tuple[np.ndarray, ...]:
        return self.system.q, self.system.v, self.system.a, self.system.signals

    def _let_friction_stick(self) -> None:
        """In motion, friction becomes a spring only over a step. At rest it is one at once."""
        assembled, resting = self.assembled, []
        for batch, (element, _) in assembled.builder.batches.items():
            rubs = getattr(batch, "friction", 0) and getattr(batch, "mode", None) == IN_MOTION
            if rubs and abs(self.system.v[batch.nodes[: batch.count]]).max() < _STILL:
                batch.set(mode=AT_REST)
                resting.append((batch, element.commit))
        assembled.assemble(stiffness=1.0)
        for batch, commit in resting:
            assert commit is not None
            commit(self.system, batch)

    @contextmanager
    def moved(self, change: np.ndarray) -> Iterator[None]:
        """Within the block, the system's variables are changed by this much."""
        turns = change[self.at_q[self.is_rotation]]
        parts = self.at_q, self.at_v, self.at_a, self.at_signals
        for array, indices in zip(self._arrays, parts, strict=True):
            array[:, :3] += change[indices]
        if turns.any():
            turned = quaternion_product(exponential_map(turns), self.q[self.is_rotation])
            self.system.q[self.is_rotation] = turned
        self._set_own(change[self.at_own])
        try:
            self.assembled.place()
            yield
        finally:
            for array, base in zip(self._arrays, self._base, strict=True):
                array[:] = base
            self._set_own(np.zeros(len(self.at_own)))
            self.assembled.place()

    def _set_own(self, change: np.ndarray) -> None:
        for keeper, base in zip(self.keepers, self._own, strict=True):
            keeper.own_states, change = base + change[: len(base)], change[len(base) :]

    def motion(self, spin: np.ndarray) -> np.ndarray:
        """The rate of the positions, as it is seen from axes that turn at `spin`."""
        rates, reference = np.zeros(self.size), self.system.reference[:, :3]
        seen = self.v[:, :3] * (self.assembled.kinds != MULTIPLIER)[:, None]
        places = self.q[self.is_point, :3] + reference[0]
        seen[self.is_point] += reference[1] - np.cross(spin, places)
        seen[self.is_rotation] -= spin
        seen[self.system.dependents[:, 0]] = 0.0
        rates[self.at_q] = seen
        return rates

    def along(
        self, change: Callable[[], np.ndarray], direction: np.ndarray, magnitude: Any, first: float
    ) -> Slope:
        """The derivative along a direction, of a function that gives its own change."""

        def at(step: float) -> np.ndarray:
            with self.moved(step * direction), np.errstate(all="ignore"):
                return change()

        unit = 1 / ((abs(direction) / self.scales).max() or 1.0)
        return slope(at, first * unit, _SHORTEST * unit, magnitude)

    def jacobian(
        self, change: Callable[[], np.ndarray], directions: Any, magnitude: np.ndarray
    ) -> tuple[Any, np.ndarray]:
        """The sparse derivatives along sparse columns; and which entries have a corner.

        Most results depend on few variables. Those are found by halving, in a few tries each.
        """
        directions = sparse.csc_array(directions)
        scaled = abs(sparse.diags_array(1 / self.scales) @ directions)
        reaches = np.ravel(scaled.max(axis=0).toarray()) if directions.shape[1] else np.zeros(0)
        units = np.divide(1, reaches, out=np.zeros(len(reaches)), where=reaches > 0)
        steps = SHORT * units * np.random.default_rng(0).uniform(0.5, 1, len(units))
        rows, columns, values = [np.zeros(0, int)], [np.zeros(0, int)], [np.zeros(0)]
        steepest, corners = np.zeros((2, len(magnitude)))
        pending = [np.flatnonzero(units)] if len(magnitude) and units.any() else []
        while pending:
            if not self._feels(change, directions[:, group := pending.pop()] @ steps[group]):
                continue
            if len(group) > 1:
                pending += np.array_split(group, 2)
                continue
            found = self.along(change, directions[:, group] @ np.ones(1), magnitude, SHORT)
            rows.append(np.flatnonzero(found.value))
            columns.append(np.repeat(group, len(rows[-1])))
            values.append(found.value[rows[-1]])
            steepest = np.maximum(steepest, abs(found.value) * units[group])
            corners = np.maximum(corners, found.corner * units[group])
        places, shape = (
            (np.concatenate(rows), np.concatenate(columns)),
            (len(magnitude), len(units)),
        )
        matrix = sparse.csr_array((np.concatenate(values), places), shape)
        return matrix, corners > 1e-3 * steepest + 1e-6 * magnitude

    def _feels(self, change: Callable[[], np.ndarray], direction: np.ndarray) -> bool:
        for sign in 1, -1:
            with self.moved(sign * direction):
                if change().any():
                    return True
        return False


def turn_between(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """The rotation vectors `(..., 3)` in world axes from some quaternions to others."""
    change = quaternion_product(end, start * (1, -1, -1, -1))
    change *= np.where(change[..., :1] < 0, -1, 1)
    half = np.arctan2(np.linalg.norm(change[..., 1:], axis=-1, keepdims=True), change[..., :1])
    return 2 * change[..., 1:] / np.sinc(half / np.pi) * (start != end).any(axis=-1, keepdims=True)
