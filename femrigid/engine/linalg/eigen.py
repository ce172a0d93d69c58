"""The lowest solutions of K φ = ω² M φ with G φ = 0, leaving out those of zero frequency.

A model may have thousands of free motions (a slack line), redundant constraints, equal
frequencies, and frequencies that are many decades apart. So the modes are gathered in rounds of
shift and invert. Each round has its own shift, and leaves out what the others have found.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from femrigid.engine.linalg.block_lu import LEAST_REGULARIZATION
from femrigid.errors import SolverError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Operator = Callable[[np.ndarray], np.ndarray]

_SMALL = 150  # coordinates, up to which dense matrices are quicker
_LARGE = 6000  # and beyond which they take too much memory
_SPREAD = 1e-6  # the least ratio of two squares that one eigenvalue problem is trusted with
_ROUNDING = 4e-15
_GROWTH = 1e-4  # in a radian of a vibration: the least that counts as flutter


class Pencil:
    """The matrices of a vibration, in coordinates of like size. A square of a frequency below
    `threshold`, in 1/s², counts as zero."""

    def __init__(
        self, stiffness: "csr_array", mass: "csr_array", constraints: "csr_array", threshold: float
    ) -> None:
        self.stiffness, self.mass, self.threshold = stiffness, mass, threshold
        self.constraints = (constraints / abs(constraints).sum(axis=1)[:, None]).tocsr()
        self.size, self._skew = mass.shape[0], stiffness - stiffness.T

    def low_basis(self, count: int) -> np.ndarray:
        """Columns of unit modal mass that span the `count` lowest modes, and perhaps others."""
        if not self.stiffness.count_nonzero():
            return np.zeros((self.size, 0))
        if self.size <= max(_SMALL, min(4 * count, _LARGE)):
            return self._all_motions()
        if 4 * count > self.size:
            raise SolverError(
                f"modes: count is {count}, too many for a model of {self.size} coordinates. "
                f"Ask for {self.size // 4} or fewer."
            )
        return self._low_motions(count)

    def lowest(self, basis: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Up to `count` squares in 1/s², ascending, and their shapes as rows of unit modal mass."""
        squares, shapes = self._resolve(basis)
        kept = np.flatnonzero(squares > self._noise(shapes))
        kept = kept[np.argsort(squares[kept])][:count]
        return squares[kept], shapes[:, kept].T

    def flutter(self, basis: np.ndarray, damping: Callable[[], "csr_array"]) -> complex | None:
        """The root s, in 1/s, of the motion exp(s t) that grows fastest where two modes coalesce.

        `damping` gives the matrix that may yet hold them.
        """
        reduced = basis.T @ (self.stiffness @ basis)
        if self._is_symmetric(reduced, basis):
            return None
        values, mixes = np.linalg.eig(reduced)
        noise = self._noise(basis @ mixes.real) + self._noise(basis @ mixes.imag)
        if not (coalesced := abs(values.imag) > 10 * noise + _GROWTH * abs(values)).any():
            return None
        unit, viscous = np.eye(len(values)), basis.T @ (damping() @ basis)
        roots = np.linalg.eigvals(np.block([[0 * unit, unit], [-reduced, -viscous]]))
        roots = roots[abs(roots) ** 2 > abs(values[coalesced]).min() / 4]
        growing = roots[roots.real > _GROWTH * abs(roots)]
        return complex(growing[growing.real.argmax()]) if len(growing) else None

    def _all_motions(self) -> np.ndarray:
        from scipy.linalg import null_space

        gradients = self.constraints.toarray()
        return self._orthonormal(
            null_space(gradients, 1e-8) if len(gradients) else np.eye(self.size)
        )

    def _low_motions(self, count: int) -> np.ndarray:
        """A basis that holds the lowest modes, and perhaps some free motions and higher modes."""
        rng, basis, found = np.random.default_rng(0), np.zeros((self.size, 0)), np.zeros(0)
        least, top = self.threshold, (abs(self.stiffness).sum(axis=1) / self.mass.diagonal()).max()
        for _ in range(count + 60):
            start = rng.normal(size=self.size)
            shift = max(least, self._estimate(least, basis, start) / 10)
            new = self._round(shift, basis, start, max(count + 2 - len(found), 3))
            squares, shapes = self._resolve(new)
            real = squares > (noise := self._noise(shapes))
            reach = squares.min() if len(squares) else 0.1 * shift / _SPREAD
            if shift > 10 * top or (len(found) >= count and reach > found[count - 1] * (1 - 1e-9)):
                return basis
            if not len(squares):
                least = 1e3 * shift
            # Free motions that rounding has given a frequency may be many: pass over the rest.
            least = max(least, np.minimum(noise, 100 * abs(squares))[~real].max(initial=0))
            basis, found = np.hstack([basis, new]), np.sort([*found, *squares[real]])
        raise SolverError("The modes did not converge. Ask for fewer.")

    def _estimate(self, shift: float, known: np.ndarray, x: np.ndarray) -> float:
        """Roughly the lowest square that is well above the shift and not known."""
        invert = self._inverse(shift, known)
        for _ in range(3):
            x = invert(x)
            for _ in range(40):
                x /= self._norm(x)
                x -= shift * invert(x)
                if not 0 < self._norm(x) < 0.9:
                    break
        return float(x @ self.stiffness @ x) / self._norm(x) ** 2

    def _round(self, shift: float, known: np.ndarray, start: np.ndarray, asked: int) -> np.ndarray:
        from scipy.sparse.linalg import ArpackNoConvergence, LinearOperator, eigs

        invert = self._inverse(shift, known)

        def apply(x: np.ndarray) -> np.ndarray:
            x = shift * invert(x)
            # Each factor ω² / (ω² + shift) takes out the motions of zero frequency.
            for _ in range(2):
                x = x - shift * invert(x)
            return x

        # Where few modes are left, the added identity lets the empty rest converge too.
        operator = LinearOperator(self.mass.shape, lambda x: apply(x) + 1e-4 * x, dtype=float)
        try:
            gains, vectors = eigs(operator, asked, v0=start, tol=1e-10, maxiter=300)
        except ArpackNoConvergence as error:
            gains, vectors = error.eigenvalues, error.eigenvectors
            if not len(gains):
                raise SolverError("The modes did not converge. Ask for fewer.") from None
        vectors = vectors[:, abs(gains - 1e-4) > _SPREAD]
        # Rounding can pair two equal frequencies as complex conjugates.
        parts = np.hstack([vectors.real, vectors.imag[:, vectors.imag.any(axis=0)]])
        return self._orthonormal(apply(parts))

    def _inverse(self, shift: float, known: np.ndarray) -> Operator:
        """x → (K + shift M)⁻¹ M x on the constraints, less its part in the known basis."""
        from scipy.sparse import block_array, eye_array
        from scipy.sparse.linalg import splu

        # The change of the diagonal keeps a free motion from a pivot of exactly zero.
        matrix = self.stiffness + shift * self.mass
        matrix.setdiag(matrix.diagonal() * (1 + 4e-16))
        scale, gradients = abs(matrix).max(), self.constraints
        compliance = -LEAST_REGULARIZATION * eye_array(
            gradients.shape[0]
        )  # for redundant constraints
        factors = splu(
            block_array([[matrix / scale, gradients.T], [gradients, compliance]], format="csc")
        )

        def invert(x: np.ndarray) -> np.ndarray:
            load = np.zeros((factors.shape[0], *x.shape[1:]))
            load[: self.size] = self.mass @ x / scale
            solution = factors.solve(load)
            if gradients.shape[0]:
                # One refinement takes the compliance out of those that are not.
                load[self.size :] = compliance @ solution[self.size :]
                solution = factors.solve(load)
            x = solution[: self.size]
            for _ in range(2):
                x = x - known @ (known.T @ (self.mass @ x))
            return x

        return invert

    def _resolve(self, basis: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The squares and the shapes, as columns, within an orthonormal basis."""
        reduced = basis.T @ (self.stiffness @ basis)
        if self._is_symmetric(reduced, basis):
            squares, mixes = np.linalg.eigh((reduced + reduced.T) / 2)
        else:
            # Drag and thrust follow the motion, and have no potential.
            values, mixes = np.linalg.eig(reduced)
            squares, mixes = values.real, np.where(values.imag < 0, mixes.imag, mixes.real)
        shapes = basis @ (mixes / np.linalg.norm(mixes, axis=0))
        low = abs(squares) < _SPREAD * abs(squares).max(initial=0)
        if low.any() and (finer := self._orthonormal(shapes[:, low])).shape[1] == low.sum():
            squares[low], shapes[:, low] = self._resolve(finer)
        return squares, shapes

    def _is_symmetric(self, reduced: np.ndarray, basis: np.ndarray) -> bool:
        allowed = 1e-12 * abs(reduced).max(initial=0) + self._rounding(basis).max(initial=0)
        return bool(abs(reduced - reduced.T).max(initial=0) <= allowed)

    def _rounding(self, shapes: np.ndarray) -> np.ndarray:
        """The stiffness that each shape could get from rounding and from what is out of balance."""
        terms = abs(shapes) * (abs(self.stiffness) @ abs(shapes))
        return self.threshold + _ROUNDING * terms.sum(axis=0)

    def _noise(self, shapes: np.ndarray) -> np.ndarray:
        """The square that this could give to a free motion.

        Where one free motion drives another, as a tilt drives a hovering craft sideways, the zero
        eigenvalue is defective, and it moves by the root of the error.
        """
        rounding = self._rounding(shapes)
        coupling = np.linalg.norm(
            self._skew @ shapes / np.sqrt(self.mass.diagonal())[:, None], axis=0
        )
        return rounding + np.sqrt(rounding * coupling)

    def _norm(self, x: np.ndarray) -> float:
        return float(np.sqrt(x @ self.mass @ x)) or 1e-150

    def _orthonormal(self, vectors: np.ndarray) -> np.ndarray:
        """Columns of unit modal mass, orthogonal in it, that span the same motions."""
        root = np.sqrt(self.mass.diagonal())[:, None]
        weighted = root * vectors
        lengths = np.linalg.norm(weighted, axis=0)
        left, values, _ = np.linalg.svd(weighted / (lengths + 1e-300), full_matrices=False)
        vectors = left[:, values > 1e-9] / root
        values, mixes = np.linalg.eigh(vectors.T @ (self.mass @ vectors))
        return vectors @ (mixes / np.sqrt(values))
