"""Natural frequencies and mode shapes about the equilibrium."""

from typing import Any

import numpy as np

from femrigid.analysis.equilibrium import settled
from femrigid.analysis.setup import state_of
from femrigid.components import checks
from femrigid.components.model import Model
from femrigid.components.scene import Scene
from femrigid.engine.machine import Machine
from femrigid.engine.statics import Search, fastest, negative_eigenvalues
from femrigid.engine.stepper import Frames
from femrigid.errors import SolverError
from femrigid.results.modes import Modes
from femrigid.results.state import Record

# A mode's displacements are read off as velocities, which are linear in it.
_SHAPE_FIELDS = {"velocities": "nodes", "velocity": "position", "angular_velocity": "turn"}


def modes(model: Model, count: int = 10) -> Modes:
    """The `count` lowest undamped modes about the equilibrium, or all if there are fewer.

    Constraints, added mass and the stiffness that tension gives all count. Free motions of zero
    frequency are left out.
    """
    count = checks.count(count, "modes: count")
    scene, residual = settled(model)
    state = state_of(scene, residual=residual)
    squares, shapes = np.zeros(0), np.zeros((0, 3 * np.count_nonzero(scene.machine.coordinates)))
    if shapes.shape[1]:
        squares, shapes = _Pencil(scene.machine).lowest(count)
    frequencies = np.sqrt(squares) / (2 * np.pi)
    return Modes(frequencies, shapes, state, _by_component(scene, shapes), state._names)


class _Pencil:
    """K φ = ω² M φ on the constraints, by shift and invert with the engine's own factors."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.keep = np.repeat(machine.coordinates, 3)
        self.top = fastest(machine)
        # Below this, a square of a frequency is rounding, or what the equilibrium left over.
        self.zero = 2e-15 * self.top + 1e-8 * min(Search(machine).scale, self.top)
        machine.assemble(mass=1.0)
        self.mass = machine.matrix()[self.keep][:, self.keep]

    def below(self, square: float) -> int:
        return negative_eigenvalues(self.machine, -square)

    def lowest(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        size = self.mass.shape[0]
        none = np.zeros(0), np.zeros((0, size))
        low, high = self.zero, 1e3 * self.top
        if high == 0 or (free := self.below(low)) >= self.below(high):
            return none
        while high > 2 * low:
            middle = np.sqrt(low * high)
            low, high = (middle, high) if self.below(middle) <= free else (low, middle)
        asked = count + 2
        for _ in range(4):
            squares, shapes = self._extract(low / 10, asked)
            # An iteration may miss one of several equal frequencies; the pivots can count them.
            checked = squares[:count][-1:] * (1 - 1e-3)
            if not len(checked) or self.below(checked[0]) - free <= (squares < checked).sum():
                break
            asked *= 2
        return squares[:count], shapes[:count]

    def _extract(self, shift: float, asked: int) -> tuple[np.ndarray, np.ndarray]:
        from scipy.sparse.linalg import ArpackError, LinearOperator, eigs

        invert, size = self._inverse(shift), self.mass.shape[0]

        def apply(x: np.ndarray) -> np.ndarray:
            # Each factor ω² / (ω² + shift) takes out the motions of zero frequency.
            for _ in range(2):
                x = x - shift * invert(x)
            return invert(x)

        if size <= 2 * asked + 40:
            gains, vectors = np.linalg.eig(np.column_stack([apply(x) for x in np.eye(size)]))
        else:
            start = apply(np.random.default_rng(0).normal(size=size))
            try:
                gains, vectors = eigs(
                    LinearOperator((size, size), apply, dtype=float), asked, v0=start
                )
            except ArpackError as error:
                raise SolverError(f"The modes did not converge: {error}. Ask for fewer.") from None

        found = []
        for gain, vector in zip(gains, vectors.T, strict=True):
            # Rounding can pair two equal frequencies as complex conjugates.
            shape = vector.real if gain.imag >= 0 else vector.imag
            shape = shape / np.sqrt(shape @ self.mass @ shape)
            square = 1 / (shape @ self.mass @ invert(shape) + 1e-300) - shift
            if abs(gain) * shift > 1e-14 and square > max(self.zero, 5 * shift):
                found.append((square, shape * np.sign(shape[abs(shape).argmax()])))
        found.sort(key=lambda mode: mode[0])
        return np.array([mode[0] for mode in found]), np.reshape([m[1] for m in found], (-1, size))

    def _inverse(self, shift: float) -> Any:
        """x → (K + shift M)⁻¹ M x."""
        machine = self.machine
        machine.assemble(mass=shift, stiffness=1.0)
        exact = machine.matrix()
        machine.factor()
        # Refining takes out the softness of constraints that may be redundant.
        passes = 3 if len(machine.system.multipliers) else 1

        def invert(x: np.ndarray) -> np.ndarray:
            load, solution, force = np.zeros(len(self.keep)), 0.0, np.zeros_like(machine.system.q)
            load[self.keep] = self.mass @ x
            for turn in range(passes):
                force[:, :3] = (load - exact @ solution if turn else load).reshape(-1, 3)
                solution += machine.solve(force)[:, :3].ravel()
            return solution[self.keep]  # type: ignore[index]

        return invert


def _by_component(scene: Scene, shapes: np.ndarray) -> dict[str, Record]:
    machine, moved = scene.machine, []
    for shape in (*shapes, np.zeros(shapes.shape[1])):
        machine.system.v[machine.coordinates, :3] = shape.reshape(-1, 3)
        moved.append(Frames.now(machine))
    frames = Frames(*map(np.concatenate, zip(*moved, strict=True)))
    records = {}
    for name, report in scene.reports.items():
        fields = report.read(frames)
        shown = {
            new: fields[old][:-1] - fields[old][-1]
            for old, new in _SHAPE_FIELDS.items()
            if old in fields
        }
        if shown:
            records[name] = Record("mode shape", shown, {})
    return records
