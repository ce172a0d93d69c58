"""Search for the balance of forces, by Newton's method with the mass matrix as a brake.

Each step solves (K + μ M) δ = force. A large μ gives a short step downhill; as μ falls, the step
becomes Newton's. The signs of the pivots tell when μ is too small to lead downhill, so the search
does not end on a summit.
"""

from contextlib import suppress

import numpy as np

from femrigid.engine.layout import POINT, ROTATION
from femrigid.engine.machine import Machine
from femrigid.engine.stepper import Frames, Stepper
from femrigid.engine.system import REWIRE
from femrigid.errors import SolverError

_LARGEST_TURN = 0.5  # rad in a step
_ESCAPED = 1e7  # times the model's size: nothing holds what has gone so far


class Escape(Exception):
    """Something moves off without limit."""


def negative_eigenvalues(machine: Machine, shift: float) -> int:
    """How many eigenvalues of (K, M) lie below -shift, by Sylvester's law. Leaves the factors."""
    machine.assemble(mass=shift, stiffness=1.0)
    machine.factor()
    wrong = ~(machine.diagonal()[machine.free] > 0)
    return int(wrong.sum()) - 3 * len(machine.system.multipliers)


class Search:
    """The search on one machine, whose velocities and accelerations are zero."""

    def __init__(self, machine: Machine) -> None:
        self.machine, system = machine, machine.system
        self.sizes = machine.sizes()
        self.refresh()
        self.start = system.q.copy()
        points = machine.kinds == POINT
        self.extent = max(self.sizes[points].max(), np.ptp(system.q[points][1:], axis=0).max())
        # A torque counts as a force at the size of its body, whose point comes just before.
        self.arms = np.where(machine.kinds == ROTATION, np.roll(self.sizes, 1), 1.0)

        force = abs(machine.assemble(mass=1.0)).max(axis=1) / self.arms
        self.masses = machine.diagonal().max(axis=1) * points
        gravity = float(np.linalg.norm(system.gravity))
        self.weight = gravity * self.masses.max()
        acceleration = gravity or force[machine.coordinates].sum() / max(self.masses.sum(), 1e-300)
        # 1/s²: the square of a pendulum's frequency, for a model of this size.
        self.scale = (acceleration or 1.0) / self.sizes[points & machine.free].max(initial=1e-9)
        self.shift = self.scale
        self.stride = np.inf  # the longest step, in each node's size
        self.step = np.zeros_like(system.q)

    def refresh(self) -> None:
        """Let contacts find their pairs."""
        self.machine.place()
        while len(self.machine.system.bounds) and self.machine.bound() == REWIRE:
            self.machine.rewire()

    def imbalance(self) -> np.ndarray:
        """By node: the unbalanced force, as a share of the largest force in the model."""
        machine = self.machine
        force = abs(machine.system.force).max(axis=1) / self.arms
        largest = max(self.weight, force[machine.kinds == POINT].max(), 1e-300)
        return np.minimum(force * machine.coordinates / largest, 1.0)

    def run(self, iterations: int, tolerance: float = 0.0, careful: bool = True) -> bool:
        """Iterate until a step is below `tolerance` in each node's size; with 0, until balanced.

        `careful` cuts back each step that overshoots. Without it, a very stiff spring swings
        round much sooner, but a line that slackens may never settle.
        """
        machine, system = self.machine, self.machine.system
        least = self.scale * (1e-6 if len(system.multipliers) else 1e-14)
        self.shift = max(self.shift, least)
        last = np.inf
        for iteration in range(iterations):
            self.refresh()
            self._factor()
            # The constraints' rows and columns came with the mass matrix, and so with its factor.
            system.force[system.multipliers] *= self.shift
            self.step = machine.solve(system.force)
            size = float((abs(self.step).max(axis=1) / self.sizes)[machine.coordinates].max())
            if not np.isfinite(size):
                return False
            # Where the brake is on, a short step does not yet mean a small force.
            remaining = size * (self.shift / self.scale + 1e-3)
            if tolerance and size + remaining < tolerance:
                return True
            patience = 1.0 if iteration < iterations // 2 else 1e3
            # In a stiff line the tension still improves after the positions seem to be done.
            spent, last = size < 1e-15 or size > 0.5 * last, size
            if spent and remaining < 1e-11 * patience and self._balanced(1e-10 * patience):
                return True
            share = self._move(size, careful)
            factor = 0.1 if share == 1 else 1.0 if share > 0.3 else 4.0
            self.shift = max(self.shift * factor, least)
            if abs(system.q - self.start).max() > _ESCAPED * self.extent:
                raise Escape
        return False

    def topple(self, rng: np.random.Generator) -> bool:
        """If the balance is unstable, give it a push the way that it falls, and say so."""
        machine = self.machine
        self.shift = 1e-6 * self.scale + 1e-13 * fastest(machine)
        if negative_eigenvalues(machine, self.shift) <= 0:
            return False
        self._factor()
        machine.assemble(mass=1.0)
        inertia = np.pad(machine.diagonal(), ((0, 0), (0, 1))) * machine.coordinates[:, None]
        negative_eigenvalues(machine, self.shift)
        push = rng.normal(size=inertia.shape)
        for _ in range(20):
            push = machine.solve(inertia * push) * machine.coordinates[:, None]
            push *= 0.03 / (abs(push).max(axis=1) / self.sizes).max()
        machine.move(push)
        return True

    def relax(self, rounds: int) -> None:
        """Let the model move in time, and stop it dead whenever it starts to slow down.

        This is slower than the search, but nothing passes through an obstacle.
        """
        machine, system = self.machine, self.machine.system
        stepper = Stepper(machine, "implicit", None, 1e-4)
        beat, last, most = 0.05 / np.sqrt(self.scale), 0.0, 0.0
        with suppress(SolverError):
            for _ in range(rounds):
                for _ in stepper.run(np.array([system.time + beat])):
                    pass
                energy = Frames.now(machine).energy[0, 0]
                most = max(most, energy)
                if energy <= 1e-7 * most:
                    break
                if energy < last:
                    system.v[machine.free], energy = 0.0, 0.0
                    stepper.restart()
                last = energy
        system.time, system.step = 0.0, 0.0
        system.v[machine.free] = system.a[machine.coordinates] = 0.0
        system.q_start[:], system.v_start[:] = system.q, system.v
        self.shift = self.scale

    def _factor(self) -> None:
        for _ in range(60):
            if negative_eigenvalues(self.machine, self.shift) <= 0:
                return
            self.shift *= 4

    def _balanced(self, tolerance: float) -> bool:
        """Whether each force is within the tolerance, or within the rounding of its position."""
        machine, system = self.machine, self.machine.system
        force = abs(machine.assemble(stiffness=1.0)).max(axis=1)
        reach = np.where(machine.kinds == POINT, abs(system.q[1:]).max() + self.sizes, 1.0)
        rounding = 4e-15 * reach * abs(machine.diagonal()).max(axis=1)
        return bool(((self.imbalance() <= tolerance) | (force <= rounding)).all())

    def _move(self, size: float, careful: bool) -> float:
        """Go along the step, not much past where the force reverses. Returns the share taken."""
        machine, system = self.machine, self.machine.system
        system.a[system.multipliers] += self.shift * self.step[system.multipliers]
        step, start = self.step * machine.coordinates[:, None], system.q.copy()
        turn = max(abs(step[system.rotations]).max(initial=0), self._link_turn(step))
        share = 1 / max(1.0, turn / _LARGEST_TURN, size / self.stride)

        def push(share: float) -> float:
            system.q[:] = start
            machine.move(share * step)
            return float(np.vdot(machine.assemble(), step))

        first, last = push(0.0), push(share)
        if (careful and first > 0 and last < -0.5 * first) or not np.isfinite(last):
            low, high = 0.0, share
            for _ in range(40):
                share = (low + high) / 2 if low else high / 4
                if abs(last := push(share)) < 0.5 * first:
                    break
                low, high = (share, high) if last > 0 else (low, share)
        return share

    def _link_turn(self, step: np.ndarray) -> float:
        """The largest turn that a step gives the line between two constrained points."""
        largest, q = 0.0, self.machine.system.q
        for batch in self.machine.batches:
            if batch.nodes.shape[1] == 3 and len(self.machine.system.multipliers):
                a, b, holds = batch.nodes[: batch.count].T
                lengths = np.linalg.norm(q[b] - q[a], axis=1)
                links = self.machine.free[holds] & ~self.machine.coordinates[holds]
                links &= (self.machine.kinds[a] == POINT) & (lengths > 1e-6 * self.sizes[a])
                if batch.parameters.shape[1] and links.any():
                    turns = np.linalg.norm(step[b] - step[a], axis=1)[links] / lengths[links]
                    largest = max(largest, turns.max())
        return largest


def fastest(machine: Machine) -> float:
    """1/s²: about the square of the highest natural frequency."""
    machine.assemble(mass=1.0)
    inertia = machine.diagonal()[machine.coordinates]
    machine.assemble(stiffness=1.0)
    return float((abs(machine.diagonal()[machine.coordinates]) / inertia).max(initial=0))
