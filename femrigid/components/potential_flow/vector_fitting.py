"""Rational functions with common poles, by Gustavsen and Semlyen's vector fitting.

A pole stands for itself and its conjugate. The coefficients are real: one for a real pole, two for
a pair, and last the constant.
"""

import numpy as np

_LEAST_DAMPING = 0.01
_RELOCATIONS = 6


def basis(poles: np.ndarray, s: np.ndarray) -> np.ndarray:
    """`(len(s), coefficients)`: the function that each coefficient multiplies."""
    own, mirrored = 1 / (s[:, None] - poles), 1 / (s[:, None] - poles.conj())
    pairs = 0.5j * (own - mirrored)[:, poles.imag > 0]
    return np.hstack([(own + mirrored) / 2, pairs, np.ones((len(s), 1))])


def residues_of(poles: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    """The R of each pole p, whose term is the mean of R / (s - p) and of that with conjugates."""
    residues = coefficients[: len(poles)].astype(complex)
    residues[poles.imag > 0] += 1j * coefficients[len(poles) : -1]
    return residues


def stacked(values: np.ndarray) -> np.ndarray:
    """Complex equations as twice as many real ones."""
    return np.concatenate([values.real, values.imag])


def find_poles(
    omega: np.ndarray, responses: np.ndarray, weights: np.ndarray, pairs: int
) -> np.ndarray:
    """Stable poles for `responses` `(len(omega), m)` at s = iω, for rising ω with these weights."""
    shares = np.cumsum(weights**0.5)
    start = np.interp((np.arange(pairs) + 0.5) / pairs * shares[-1], shares, omega)
    poles = _stable(start * (1j - 0.1 / pairs**0.5), omega)
    for _ in range(_RELOCATIONS):
        poles = _stable(_relocated(poles, 1j * omega, responses, weights), omega)
    return poles


def _relocated(
    poles: np.ndarray, s: np.ndarray, responses: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """The zeros of the σ for which σ times each response has these poles."""
    functions = basis(poles, s) * weights[:, None]
    sizes = np.linalg.norm(functions, axis=0)
    functions /= sizes
    # Each response's own coefficients drop out by one projection, since all share the weights.
    span = np.linalg.qr(stacked(functions)).Q
    rows = stacked(functions[:, None] * responses[:, :, None])
    rows = (rows - np.tensordot(span, np.tensordot(span.T, rows, 1), 1)).reshape(-1, len(sizes))
    # The mean of σ is held at one, which lets the poles move farther than holding its constant.
    mean, strength = functions.real.sum(axis=0), np.linalg.norm(rows) + 1e-300
    rows = np.vstack([rows, strength * mean / np.linalg.norm(mean)])
    sigma = np.linalg.lstsq(rows, strength * (np.arange(len(rows)) == len(rows) - 1))[0] / sizes
    constant = np.copysign(max(abs(sigma[-1]), 1e-8 * abs(sigma).max()), sigma[-1])

    first = np.flatnonzero(poles.imag > 0)
    second = len(poles) + np.arange(len(first))
    dynamics = np.diag(np.concatenate([poles.real, poles.real[first]]))
    dynamics[first, second], dynamics[second, first] = poles.imag[first], -poles.imag[first]
    dynamics[: len(poles)] -= sigma[:-1] / constant
    zeros = np.linalg.eigvals(dynamics).astype(complex)
    return zeros[zeros.imag >= 0]


def _stable(poles: np.ndarray, omega: np.ndarray) -> np.ndarray:
    """Near the data, and so damped that no resonance hides between two samples."""
    poles = poles * np.minimum(1, 10 * omega[-1] / (abs(poles) + 1e-300))
    gaps = np.interp(poles.imag, omega, np.gradient(omega), left=0) if len(omega) > 1 else 0.0
    least = np.maximum(_LEAST_DAMPING * np.maximum(abs(poles), omega[0]), gaps / 4)
    poles = np.unique(-np.maximum(abs(poles.real), least) + 1j * poles.imag)
    # Real parts may differ only by rounding, and a checkpoint needs one order on every machine.
    return poles[np.argsort(poles.imag, kind="stable")]
