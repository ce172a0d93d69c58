"""The equilibria of models near one that has been solved."""

import numpy as np

from femrigid.analysis.continuation import Continuation
from femrigid.analysis.equilibrium import at_equilibrium
from femrigid.analysis.setup import prepare, state_of
from femrigid.components.context import BuildContext
from femrigid.components.joints.turns import TURN_COUNT
from femrigid.components.model import Model
from femrigid.engine.assembled import AssembledSystem
from femrigid.engine.builder import POINT, STATES
from femrigid.engine.statics import StaticSolver, fastest
from femrigid.engine.system import REBUILD
from femrigid.results.state import State

# A shift of the tangent by the mass lets it be factored though some motions are free. These are
# fractions of a pendulum's stiffness and of the highest; what is far softer counts as free.
_SHIFT, _ROUNDING = 1e-7, 1e-13
_SWEEPS, _CORRECTIONS = 4, 3


class Balance:
    """A model at its equilibrium."""

    def __init__(self, model: Model, friction: bool, caller: str) -> None:
        self.context, self._residual = at_equilibrium(model, friction, caller)
        self.state = state_of(self.context, residual=self._residual)
        assembled = self.context.assembled
        # What friction holds depends on the way there, and not on the balance of forces alone.
        self.is_smooth = self.context.regime == "rest" and bool(assembled.coordinates.any())
        if self.is_smooth:
            self._solver = solver = StaticSolver(assembled)
            self._shift = _SHIFT * solver.scale + _ROUNDING * fastest(assembled)
            self._force = assembled.assemble(mass=1.0).copy()
            self._mass = assembled.matrix()
            assembled.assemble(stiffness=1.0)
            self._stiffness = assembled.matrix()
            assembled.assemble(mass=self._shift, stiffness=1.0)
            assembled.factor()

    def transplanted(self, model: Model, change: np.ndarray | None = None) -> BuildContext | None:
        """Another model, with this one's nodes plus a change; None if it has other nodes."""
        context = prepare(model, regime="rest", extend=(continuation := Continuation()).install)
        continuation.remove()
        own, other = self.context.assembled, context.assembled
        if not np.array_equal(own.free, other.free):
            return None
        system, free = other.system, own.free
        system.q[free], system.a[free] = own.system.q[free], own.system.a[free]
        system.q[free & (own.kinds == POINT)] += own.system.reference[0] - system.reference[0]
        for batch, (element, _) in context.builder.batches.items():
            if element is TURN_COUNT:
                counts = (x for x, (kind, _) in own.builder.batches.items() if kind is TURN_COUNT)
                system.signals[batch.signals] = own.system.signals[next(counts, batch).signals]
        if change is not None:
            _move(other, change)
        other.place()
        while len(system.bounds) and other.bound() == REBUILD:
            other.rebuild()
        return context

    def rate(self, below: Model, above: Model, step: float) -> tuple[np.ndarray, bool] | None:
        """How the nodes move with a parameter, from models that differ in it by twice the step.

        It also tells whether the parameter drives a free motion. None if the forces are not linear
        between the two, as when a line goes slack, or if the solver has changed more than nodes.
        """
        first, second = self.transplanted(below), self.transplanted(above)
        if first is None or second is None:
            return None
        free = self.context.assembled.free[:, None]
        low, high = ((x.assembled.assemble() - self._force) * free for x in (first, second))
        largest = max(self._solver.weight, abs(self._force).max())
        if not abs(low + high).max() <= 1e-3 * abs(high - low).max() + 1e-11 * largest:
            return None
        rate, left = self._solve(loads := (high - low) / (2 * step))
        return rate, abs(left).max() > 1e-3 * abs(loads).max() + 1e-12 * largest / step

    def _solve(self, loads: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """K x = loads within the constraints, with no share of a free motion; and what is left."""
        assembled, shift = self.context.assembled, self._shift
        held = ~assembled.coordinates[:, None]
        moving = (assembled.coordinates & (assembled.kinds != STATES))[:, None]

        def times(matrix: np.ndarray, x: np.ndarray) -> np.ndarray:
            return np.pad((matrix @ x[:, :3].ravel()).reshape(-1, 3), ((0, 0), (0, 1)))

        found, left = np.zeros_like(loads), loads
        for _ in range(_SWEEPS):
            # The constraints' rows and columns came with the mass matrix, and so with its factor.
            step = assembled.solve(np.where(held, shift * left, left))
            for _ in range(3):
                step = step - assembled.solve(shift * times(self._mass, step * moving) * moving)
            found += np.where(held, shift * step, step)
            constrained = times(self._mass, found * held) * ~held
            constrained += times(self._mass, found * ~held) * held
            left = (loads - times(self._stiffness, found) - constrained) * assembled.free[:, None]
        return found, left * ~held

    def state_near(self, model: Model, change: np.ndarray) -> State | None:
        """The equilibrium of a nearby model, from a guess of the change; None if that fails."""
        if (context := self.transplanted(model, change)) is None:
            return None
        # In a stiff line, the least error of the guess is a large force.
        other, sizes = context.assembled, self._solver.sizes[:, None]
        for _ in range(_CORRECTIONS):
            correction = self._solve((other.assemble() - self._force) * other.free[:, None])[0]
            _move(other, correction)
        last, first = (abs(x / sizes)[other.coordinates].max() for x in (correction, change))
        return state_of(context, residual=self._residual) if last <= 1e-4 * first + 1e-14 else None


def _move(assembled: AssembledSystem, change: np.ndarray) -> None:
    assembled.move(change)
    assembled.system.a[assembled.system.multipliers] += change[assembled.system.multipliers]
