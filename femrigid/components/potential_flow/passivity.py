"""The least change to a fit of A + B / s after which it makes no energy.

Each negative eigenvalue of B gives a linear condition vᵀ B v ≥ 0 on the coefficients. They are
refitted under those conditions until none is left. Frequencies and matrices are scaled to about 1.
"""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from femrigid.components.potential_flow.vector_fitting import basis

_MARGIN = 2e-5  # that a condition asks for, so that its neighbours hold too
_ROUNDS = 60
_WORK = 1e7  # for each entry of a matrix: the cubes of the rounds' counts of conditions, summed


def made_passive(poles: np.ndarray, coefficients: np.ndarray, root: np.ndarray) -> np.ndarray:
    """`coefficients` `(c, m, m)`, changed by the least |root @ change|.

    The last pole must be -1.
    """
    found = coefficients
    # Data that are far from passive may be too much for the refit. The lift below serves even then.
    with suppress(RuntimeError, np.linalg.LinAlgError):
        for refit in _refits(poles, coefficients, np.linalg.inv(root)):
            found = refit
    # The last pole adds the same to each condition on B, as the constant does to that on A∞.
    lowest = np.linalg.eigvalsh(np.tensordot(_conditions(poles, 40), found, 1))[:, 0]
    lacking = _MARGIN / 20 - 1.2 * np.array([lowest[:-1].min(), lowest[-1]])
    lifts = np.zeros(len(root))
    lifts[[len(poles) - 1, -1]] = np.maximum(0, lacking)
    return found + lifts[:, None, None] * np.eye(found.shape[1])


def _refits(poles: np.ndarray, first: np.ndarray, inverse: np.ndarray) -> Iterator[np.ndarray]:
    """Coefficients under ever more conditions, until none is violated or the work is spent."""
    found, work = first, _WORK * first.shape[1] ** 2
    rows, vectors = np.zeros((0, len(first))), np.zeros((0, first.shape[1]))
    for conditions in _conditions(poles, 1), _conditions(poles, 6):
        for _ in range(_ROUNDS):
            new_rows, new_vectors = _violated(conditions, found)
            if not len(new_rows):
                break
            rows, vectors = np.vstack([rows, new_rows]), np.vstack([vectors, new_vectors])
            if (work := work - len(rows) ** 3) < 0:
                return
            squares, gradients = vectors[:, :, None] * vectors[:, None, :], rows @ inverse
            lacking = _MARGIN - (np.tensordot(rows, first, 1) * squares).sum(axis=(1, 2))
            gram = (gradients @ gradients.T) * (vectors @ vectors.T) ** 2
            multipliers = _multipliers(gram, lacking)
            found = first + np.tensordot(inverse @ (gradients.T * multipliers), squares, 1)
            rows, vectors = rows[multipliers > 0], vectors[multipliers > 0]
            yield found


def _conditions(poles: np.ndarray, density: int) -> np.ndarray:
    """Rows that give B (1 + ω²) / ω² from the coefficients, by rising ω. The last gives A∞."""
    sweep = np.geomspace(abs(poles).min() / 100, abs(poles).max() * 100, 100 * density)
    offsets = np.tan(np.linspace(-1.35, 1.35, 9 * density))
    omega = np.unique([*sweep, *(poles.imag[:, None] + poles.real[:, None] * offsets).ravel()])
    # Beyond the sweep each row tends to a limit.
    omega = np.array([sweep[0] / 1e3, *omega[omega >= sweep[0]], sweep[-1] * 1e3])
    rows = -basis(poles, 1j * omega).imag * (omega + 1 / omega)[:, None]
    return np.vstack([rows, np.eye(rows.shape[1])[-1]])


def _violated(conditions: np.ndarray, coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The row and the eigenvector at each local minimum of an eigenvalue that is too low."""
    matrices = np.tensordot(conditions, coefficients, 1)
    values = np.linalg.eigvalsh(matrices)
    around = np.pad(values[:-1], ((1, 1), (0, 0)), constant_values=np.inf)
    least = np.ones(values.shape, bool)
    least[:-1] = (values[:-1] <= around[:-2]) & (values[:-1] < around[2:])
    rows, columns = np.nonzero(least & (values < _MARGIN / 10))
    vectors = np.linalg.eigh(matrices[rows]).eigenvectors
    return conditions[rows], vectors[np.arange(len(rows)), :, columns]


def _multipliers(gram: np.ndarray, lacking: np.ndarray) -> np.ndarray:
    """The λ ≥ 0 with the least ½ λᵀ gram λ - λᵀ lacking: the dual of the refit."""
    from scipy.linalg import solve_triangular
    from scipy.optimize import nnls

    sizes = np.sqrt(gram.diagonal())
    root = np.linalg.cholesky(gram / np.outer(sizes, sizes) + 1e-11 * np.eye(len(gram)))
    target = solve_triangular(root, lacking / sizes, lower=True)
    return nnls(root.T, target, maxiter=50 * len(gram))[0] / sizes
