"""Search for the balance of forces, by Newton's method with the mass matrix as a brake.

Each step solves (K + μ M) δ = force. A large μ gives a short step downhill; as μ falls, the step
becomes Newton's. The signs of the pivots tell when μ is too small to lead downhill, so the search
does not end on a summit.
"""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from femrigid.engine.assembled import Machine
from femrigid.engine.builder import POINT, ROTATION
from femrigid.engine.frames import Frames
from femrigid.engine.integrators.stepper import Stepper
from femrigid.engine.linalg.block_lu import FIRM
from femrigid.engine.system import REWIRE, Batch
from femrigid.errors import SolverError

_LARGEST_TURN = 0.5  # rad in a step
_ESCAPED = 1e7  # times the model's size: nothing holds what has gone so far
_NO_LOAD = 1e-20  # m/s²
# As `implicit.tableau`. It damps all ringing, and the path need not be exact.
_BACKWARD_EULER = np.array([[0, 0], [0, 1], [0, 1], [-1e-3, 1e-3], [0, 0]])


class Escape(Exception):
    """Something moves off without limit."""


def negative_eigenvalues(machine: Machine, shift: float) -> int:
    """How many eigenvalues of (K, M) lie below -shift, by Sylvester's law. Leaves the factors."""
    machine.assemble(mass=shift, stiffness=1.0)
    machine.factor()
    wrong = ~(machine.diagonal()[machine.free] > 0)
    return int(wrong.sum()) - 3 * len(machine.system.multipliers)


class Search:
    """The search on one machine, whose velocities and accelerations are zero.

    Each row of `rods` is two points, and the multiplier that keeps their distance. No step turns
    a rod far.
    """

    def __init__(self, machine: Machine, rods: Sequence[Batch] = ()) -> None:
        self.rods = rods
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
        acceleration = gravity or force[machine.coordinates].sum() / max(self.masses.sum(), 1e-300)
        acceleration *= acceleration > _NO_LOAD
        # N: a force to judge others by, even in a model with no load at all.
        self.weight = (gravity if acceleration else 1.0) * self.masses.max()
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
            # Nor does it in a line whose tension is far too high.
            if size + remaining < tolerance and self.imbalance().max() < 1e-4:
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

    def dash(self, iterations: int) -> bool:
        """Try a run without care. Unless it arrives, go back to where it began."""
        system = self.machine.system
        before = system.q.copy(), system.a.copy(), self.shift
        with suppress(Escape):
            if self.run(iterations, careful=False):
                return True
        system.q[:], system.a[:], self.shift = before
        return False

    def unstress(self, keep: list[int]) -> None:
        """Take out the forces that redundant constraints have built up against each other, other
        than those of the multipliers to `keep`."""
        machine, system = self.machine, self.machine.system
        system.yielding = 100 * FIRM
        system.a[np.setdiff1d(system.multipliers, keep)] = 0.0
        for _ in range(4):
            force = machine.assemble(mass=1.0) * machine.coordinates[:, None]
            machine.factor()
            system.a[system.multipliers] += machine.solve(force)[system.multipliers]

    def topple(self, rng: np.random.Generator) -> bool:
        """If the balance is unstable, give it a push the way that it falls, and say so."""
        machine = self.machine
        # Without friction, the give of their contacts would let stacked things creep apart.
        margin = 0.3 if len(machine.system.checks) else 1e-6
        self.shift = neutral = margin * self.scale + 1e-13 * fastest(machine)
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
        # Redundant constraints blur the pivots, so see whether it really falls that way.
        machine.assemble(mass=1.0)
        breach = np.pad((machine.matrix() @ push[:, :3].ravel()).reshape(-1, 3), ((0, 0), (0, 1)))
        machine.factor()
        moving = machine.coordinates[:, None]
        push = push - machine.solve(breach * ~moving) * moving
        machine.assemble(mass=neutral / 4, stiffness=1.0)
        if np.vdot(push[:, :3], machine.matrix() @ push[:, :3].ravel()) >= 0:
            return False
        machine.move(push)
        return True

    def relax(self, rounds: int, work: float = np.inf) -> None:
        """Let the model move in time, and stop it dead whenever it starts to slow down.

        This is slower than the search, but nothing passes through an obstacle. It gives up after
        `work` Newton iterations times nodes.
        """
        machine, system = self.machine, self.machine.system
        stepper = Stepper(machine, "implicit", None, 1e-6, _BACKWARD_EULER)
        beat, last, most = 0.05 / np.sqrt(self.scale), 0.0, 0.0
        with suppress(SolverError):
            for _ in range(rounds):
                for _ in stepper.run(np.array([system.time + beat])):
                    if stepper.march.iterations * len(machine.kinds) > work:
                        raise SolverError("out of patience")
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
        step, start = self.step * machine.coordinates[:, None], system.q.copy()
        turn = max(abs(step[system.rotations]).max(initial=0), self._rod_turn(step))
        share = 1 / max(1.0, turn / _LARGEST_TURN, size / self.stride)
        system.a[system.multipliers] += share * self.shift * self.step[system.multipliers]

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

    def _rod_turn(self, step: np.ndarray) -> float:
        largest, q = 0.0, self.machine.system.q
        for batch in self.rods:
            rows = batch.nodes[: batch.count]
            a, b, _ = rows[self.machine.free[rows[:, 2]]].T
            turns = np.linalg.norm(step[b] - step[a], axis=1) / np.linalg.norm(q[b] - q[a], axis=1)
            largest = turns.max(initial=largest)
        return largest


def fastest(machine: Machine) -> float:
    """1/s²: about the square of the highest natural frequency."""
    machine.assemble(mass=1.0)
    inertia = machine.diagonal()[machine.coordinates]
    machine.assemble(stiffness=1.0)
    return float((abs(machine.diagonal()[machine.coordinates]) / inertia).max(initial=0))
