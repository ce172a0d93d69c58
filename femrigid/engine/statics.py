"""The static solver: Newton's method, with the mass matrix as a diagonal shift.

Each step solves (K + μ M) δ = force. A large μ gives a short step downhill; as μ falls, the step
becomes Newton's. The signs of the pivots tell when μ is too small to lead downhill, so the solver
does not end at an unstable balance.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Protocol

import numpy as np

from femrigid.engine.assembled import AssembledSystem
from femrigid.engine.builder import COORDINATES, POINT, ROTATION, STATES
from femrigid.engine.frames import Frames
from femrigid.engine.integrators.stepper import Stepper
from femrigid.engine.linalg.block_lu import LEAST_REGULARIZATION
from femrigid.engine.system import REBUILD
from femrigid.errors import SolverError

_LARGEST_TURN = 0.5  # rad in a step
_ESCAPED = 1e7  # times the model's size: nothing holds what has gone so far
_NO_LOAD = 1e-20  # m/s²
# As `implicit.tableau`. It damps all ringing, and the path need not be exact.
_BACKWARD_EULER = np.array([[0, 0], [0, 1], [0, 1], [-1e-3, 1e-3], [0, 0]])


class Escape(Exception):
    """Something moves off without limit."""


class Mixed(Protocol):
    """Stiff elements that keep their `forces` as unknowns, and can act with those or by their
    law."""

    forces: np.ndarray

    def for_tangent(self) -> None:
        """Act with them, and with the law's stiffness."""

    def for_line_search(self, step: np.ndarray, fraction: float) -> None:
        """Go this fraction of the way to what a step foresees, and act with that wherever they
        are."""

    def for_residual(self) -> None:
        """Act by the law."""


def negative_eigenvalues(assembled: AssembledSystem, shift: float) -> int:
    """How many eigenvalues of (K, M) lie below -shift, by Sylvester's law. Leaves the factors."""
    assembled.assemble(mass=shift, stiffness=1.0)
    assembled.factor()
    wrong = ~(assembled.diagonal()[assembled.free & (assembled.kinds != STATES)] > 0)
    return int(wrong.sum()) - 3 * len(assembled.system.multipliers)


class StaticSolver:
    """It works on one system, whose velocities and accelerations are zero."""

    def __init__(self, assembled: AssembledSystem, mixed: Mixed | None = None) -> None:
        self._mixed = mixed
        batches = assembled.builder.batches.items()
        self._distances = [batch for batch, (element, _) in batches if element.holds_distance]
        self.assembled, system = assembled, assembled.system
        self.sizes = assembled.sizes()
        self.refresh()
        self.start = system.q.copy()
        self._points = points = np.isin(assembled.kinds, (POINT, COORDINATES))
        self.extent = max(self.sizes[points].max(), np.ptp(system.q[points][1:], axis=0).max())
        # A torque counts as a force at the size of its body, whose point comes just before.
        firsts = assembled.by_node("first")
        self.arms = np.where(assembled.kinds == ROTATION, self.sizes[firsts - 1], 1.0)

        force = abs(assembled.assemble(mass=1.0)).max(axis=1) / self.arms
        self.masses = assembled.diagonal().max(axis=1) * points
        gravity = float(np.linalg.norm(system.gravity))
        moving = assembled.dofs.any(axis=1)
        acceleration = gravity or force[moving].sum() / max(self.masses.sum(), 1e-300)
        acceleration *= acceleration > _NO_LOAD
        # N: a force to judge others by, even in a model with no load at all.
        self.weight = (
            (gravity or 1e-3 * acceleration) if acceleration else 1.0
        ) * self.masses.max()
        # 1/s²: the square of a pendulum's frequency, for a model of this size.
        self.scale = (acceleration or 1.0) / self.sizes[points & assembled.free].max(initial=1e-9)
        self.shift = self.scale
        self.stride = np.inf  # the longest step, in each node's size
        self.step = np.zeros_like(system.q)

    def refresh(self) -> None:
        """Let the elements bring their nodes up to date."""
        self.assembled.place()
        while len(self.assembled.system.bounds) and self.assembled.bound() == REBUILD:
            self.assembled.rebuild()

    def imbalance(self) -> np.ndarray:
        """By node: the unbalanced force, as a fraction of the largest force in the model."""
        assembled = self.assembled
        force = abs(assembled.system.force).max(axis=1) / self.arms
        largest = max(self.weight, force[self._points].max(), 1e-300)
        return np.minimum(force * assembled.coordinates / largest, 1.0)

    def run(
        self,
        iterations: int,
        tolerance: float = 0.0,
        line_search: bool = True,
        descent: bool = True,
    ) -> bool:
        """Iterate until a step is below `tolerance` in each node's size; with 0, until balanced.

        `line_search` cuts back each step that overshoots. Without it, a very stiff spring swings
        round much sooner, but a line that slackens may never settle. `descent` raises the
        shift until the pivots are positive. Friction on light nodes spoils that test.
        """
        assembled, system = self.assembled, self.assembled.system
        least = self.scale * (1e-6 if len(system.multipliers) else 1e-14)
        self.shift = max(self.shift, least)
        last = np.inf
        for iteration in range(iterations):
            self.refresh()
            if self._mixed:
                self._mixed.for_tangent()
            if descent:
                self._factor()
            else:
                negative_eigenvalues(assembled, self.shift)
            if self._mixed:
                self._mixed.for_residual()
                assembled.assemble()
            # The constraints' rows and columns came with the mass matrix, and so with its factor.
            system.force[system.multipliers] *= self.shift
            self.step = assembled.solve(system.force)
            size = float((abs(self.step).max(axis=1) / self.sizes)[assembled.coordinates].max())
            if not np.isfinite(size):
                return False
            # Under a large shift, a short step does not yet mean a small force.
            remaining = size * (self.shift / self.scale + 1e-3)
            # Nor does it in a line whose tension is far too high.
            if size + remaining < tolerance and self.imbalance().max() < 1e-4:
                return True
            patience = 1.0 if iteration < iterations // 2 else 1e3
            # In a stiff line the tension still improves after the positions seem to be done.
            spent, last = size < 1e-15 or size > 0.5 * last, size
            if spent and remaining < 1e-11 * patience and self._balanced(1e-10 * patience):
                return True
            fraction = self._move(size, line_search)
            factor = 0.1 if fraction == 1 else 1.0 if fraction > 0.3 else 4.0
            self.shift = max(self.shift * factor, least)
            if abs(system.q - self.start).max() > _ESCAPED * self.extent:
                raise Escape
        return False

    def run_without_line_search(self, iterations: int, descent: bool = True) -> bool:
        return self.attempt(lambda: self.run(iterations, line_search=False, descent=descent))

    def attempt(self, search: Callable[[], bool]) -> bool:
        """Unless a search arrives, go back to where it began."""
        system, mixed = self.assembled.system, self._mixed
        before, forces = (
            (system.q.copy(), system.a.copy(), self.shift),
            mixed.forces if mixed else np.zeros(0),
        )
        with suppress(Escape, SolverError):
            if search():
                return True
        system.q[:], system.a[:], self.shift = before
        if mixed:
            mixed.forces = forces
        return False

    def unstress(self, keep: list[int]) -> None:
        """Take out the forces that redundant constraints have built up against each other, other
        than those of the multipliers to `keep`."""
        assembled, system = self.assembled, self.assembled.system
        system.regularization = 100 * LEAST_REGULARIZATION
        system.a[np.setdiff1d(system.multipliers, keep)] = 0.0
        for _ in range(4):
            force = assembled.assemble(mass=1.0) * assembled.coordinates[:, None]
            assembled.factor()
            system.a[system.multipliers] += assembled.solve(force)[system.multipliers]

    def perturb(self, rng: np.random.Generator) -> bool:
        """If the balance is unstable, give it a push the way that it falls, and say so."""
        assembled = self.assembled
        # A penalty's compliance alone would let things that rest on each other creep apart.
        margin = 0.3 if assembled.system.nonsmooth else 1e-6
        self.shift = neutral = margin * self.scale + 1e-13 * fastest(assembled)
        if negative_eigenvalues(assembled, self.shift) <= 0:
            return False
        self._factor()
        assembled.assemble(mass=1.0)
        inertia = np.pad(assembled.diagonal(), ((0, 0), (0, 1))) * assembled.coordinates[:, None]
        negative_eigenvalues(assembled, self.shift)
        push = rng.normal(size=inertia.shape)
        for _ in range(20):
            push = assembled.solve(inertia * push) * assembled.coordinates[:, None]
            push *= 0.03 / (abs(push).max(axis=1) / self.sizes).max()
        # Redundant constraints blur the pivots, so see whether it really falls that way.
        assembled.assemble(mass=1.0)
        breach = np.pad((assembled.matrix() @ push[:, :3].ravel()).reshape(-1, 3), ((0, 0), (0, 1)))
        assembled.factor()
        moving = assembled.coordinates[:, None]
        push = push - assembled.solve(breach * ~moving) * moving
        assembled.assemble(mass=neutral / 4, stiffness=1.0)
        if np.vdot(push[:, :3], assembled.matrix() @ push[:, :3].ravel()) >= 0:
            return False
        assembled.move(push)
        return True

    def relax(self, rounds: int, work: float = np.inf) -> None:
        """Dynamic relaxation: let the model move in time, and stop it dead whenever it starts to
        slow down.

        This is slower than Newton's method, but nothing passes through an obstacle. It gives up
        after `work` Newton iterations times nodes.
        """
        assembled, system = self.assembled, self.assembled.system
        stepper = Stepper(assembled, "implicit", None, 1e-6, tableau=_BACKWARD_EULER)
        beat, last, most = 0.05 / np.sqrt(self.scale), 0.0, 0.0
        with suppress(SolverError):
            for _ in range(rounds):
                for _ in stepper.run(np.array([system.time + beat])):
                    if stepper.control.iterations * len(assembled.kinds) > work:
                        raise SolverError("out of patience")
                energy = Frames.now(assembled).energy[0, 0]
                most = max(most, energy)
                if energy <= 1e-7 * most:
                    break
                if energy < last:
                    system.v[assembled.free], energy = 0.0, 0.0
                    stepper.restart()
                last = energy
        system.time, system.step = 0.0, 0.0
        system.v[assembled.free] = system.a[assembled.coordinates] = 0.0
        system.q_start[:], system.v_start[:] = system.q, system.v
        self.shift = self.scale

    def _factor(self) -> None:
        for _ in range(60):
            if negative_eigenvalues(self.assembled, self.shift) <= 0:
                return
            self.shift *= 4

    def _balanced(self, tolerance: float) -> bool:
        """Whether each force is within the tolerance, or within the rounding of its position."""
        assembled, system = self.assembled, self.assembled.system
        force = abs(assembled.assemble(stiffness=1.0)).max(axis=1)
        reach = np.where(assembled.kinds != ROTATION, abs(system.q[1:]).max() + self.sizes, 1.0)
        rounding = 4e-15 * reach * abs(assembled.diagonal()).max(axis=1)
        if self._mixed:  # the rounding of points then turns rotations
            rounding = 2e-15 * (abs(assembled.matrix()) @ reach.repeat(3)).reshape(-1, 3).max(
                axis=1
            )
        return bool(((self.imbalance() <= tolerance) | (force <= rounding)).all())

    def _move(self, size: float, line_search: bool) -> float:
        """Go along the step, not much past where the force reverses. Returns the fraction taken."""
        assembled, system = self.assembled, self.assembled.system
        step, start = self.step * assembled.coordinates[:, None], system.q.copy()
        turn = max(abs(step[system.rotations]).max(initial=0), self._distance_turn(step))
        fraction = 1 / max(1.0, turn / _LARGEST_TURN, size / self.stride)
        system.a[system.multipliers] += fraction * self.shift * self.step[system.multipliers]

        if self._mixed:
            self._mixed.for_line_search(step, fraction)

        def push(fraction: float) -> float:
            system.q[:] = start
            assembled.move(fraction * step)
            return float(np.vdot(assembled.assemble(), step))

        first, last = push(0.0), push(fraction)
        if (line_search and first > 0 and last < -0.5 * first) or not np.isfinite(last):
            low, high = 0.0, fraction
            for _ in range(40):
                fraction = (low + high) / 2 if low else high / 4
                if abs(last := push(fraction)) < 0.5 * first:
                    break
                low, high = (fraction, high) if last > 0 else (low, fraction)
        if self._mixed:
            self._mixed.for_residual()
        return fraction

    def _distance_turn(self, step: np.ndarray) -> float:
        """rad: the most that a step turns two points whose distance is held."""
        largest, q = 0.0, self.assembled.system.q
        for batch in self._distances:
            rows = batch.nodes[: batch.count]
            a, b, _ = rows[self.assembled.free[rows[:, 2]]].T
            turns = np.linalg.norm(step[b] - step[a], axis=1) / np.linalg.norm(q[b] - q[a], axis=1)
            largest = turns.max(initial=largest)
        return largest


def fastest(assembled: AssembledSystem) -> float:
    """1/s²: about the square of the highest natural frequency."""
    assembled.assemble(mass=1.0)
    # The shear of a slender rotation is far faster, but its rounding moves no slow mode.
    dofs = assembled.dofs & ~assembled.by_node("slender")[:, None]
    inertia = assembled.diagonal()[dofs]
    assembled.assemble(stiffness=1.0)
    return float((abs(assembled.diagonal()[dofs]) / inertia).max(initial=0))
