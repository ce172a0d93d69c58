"""From added mass A and damping B over frequency to a passive state space.

A + B / s, with s = iω, is fitted by A∞ + Σ R / (s - p). So damping is zero at rest.
"""

from typing import Any, NamedTuple

import numpy as np

from femrigid.components.potential_flow.passivity import made_passive
from femrigid.components.potential_flow.vector_fitting import (
    basis,
    find_poles,
    residues_of,
    stacked,
)

# Errors are fractions of mass plus added mass.
_GOOD = 3e-4  # a root mean square, at which no more poles are tried
_NEGLIGIBLE, _SPIKE = 1e-6, 0.5
_PAIRS = 1, 2, 3, 5, 7, 10, 14, 18, 23, 31
_MOST_RESPONSES = 10  # principal components that the poles are found from
_SAMPLES_PER_PAIR = 1.5  # with fewer, the fit strays between them
# Weights beside the samples' 1: of each term's size, and of a known A∞.
_RIDGE, _KNOWN = 1e-4, 0.05


class StateSpace(NamedTuple):
    """The load is -A∞ a - Re Σ R y, where dy/dt = p y + a for the acceleration a. Units are SI."""

    added_mass: np.ndarray  # A∞
    poles: np.ndarray  # one of each conjugate pair
    residues: np.ndarray  # (poles, 6n, 6n)
    band: float = 0.0  # rad/s, below which most damping lies
    error: float = 0.0  # the largest in that band, as a fraction of mass plus added mass
    worst: float = 0.0  # rad/s at which it is

    @classmethod
    def constant(cls, added_mass: np.ndarray) -> "StateSpace":
        return cls(added_mass, np.zeros(0, complex), np.zeros((0, *added_mass.shape), complex))

    def at(self, omega: np.ndarray) -> np.ndarray:
        """A + B / iω."""
        s, poles = 1j * omega[:, None], self.poles
        own = np.tensordot(1 / (s - poles), self.residues, 1)
        return (
            self.added_mass
            + (own + np.tensordot(1 / (s - poles.conj()), self.residues.conj(), 1)) / 2
        )


def symmetric(matrices: np.ndarray) -> np.ndarray:
    """The symmetric part, without the modes that were not solved for as motions."""
    solved = matrices.reshape(-1, *matrices.shape[-2:]).any(axis=(0, 1))
    return (matrices + matrices.mT) / 2 * np.outer(solved, solved)


def carried_over(states: np.ndarray, before: np.ndarray, poles: np.ndarray) -> np.ndarray:
    """States y - ν `(modes, poles)`, from those for other poles.

    Each is p times the past velocity weighted by exp(p t). So take the least such past that
    explains the old ones.
    """
    if before.shape == poles.shape and np.allclose(before, poles, 1e-9, 0):
        return states
    old, sizes = np.append(before, before.conj()), np.sqrt(-np.tile(before.real, 2))
    # The integral of exp(p t) exp(q t) is -1 / (p + q).
    gram = -np.outer(sizes, sizes) / (old[:, None] + old.conj())
    known = np.hstack([states, states.conj()]) / old * sizes
    past = np.linalg.lstsq(gram, known.T, 1e-10)[0]
    return (-sizes / (poles[:, None] + old.conj()) @ past).T * poles


def fit_radiation(
    omega: np.ndarray, values: np.ndarray, limit: np.ndarray | None, inertia: np.ndarray
) -> StateSpace:
    """`values` are A + B / iω at rising ω, and `limit` is A∞ if known. `inertia` `(6n,)` is the
    diagonal of the bodies' own mass matrix."""
    values = symmetric(values)
    sizes = np.sqrt(inertia + np.median(abs(values), axis=0).diagonal())
    scale = np.outer(sizes, sizes)
    mean = values.real.mean(axis=0)
    varying = np.flatnonzero((abs(values - mean) / scale).max(axis=(0, 1)) > _NEGLIGIBLE)
    if not len(varying):
        return StateSpace.constant(mean)

    block: Any = np.ix_(varying, varying)
    scaled = (values / scale)[:, *block]
    known = None if limit is None else (symmetric(limit) / scale)[block]
    sound = ~_spikes(scaled)
    band = _band(omega[sound], scaled[sound])
    x = omega / band
    poles, coefficients = _fit(x[sound], scaled[sound], known)

    mean[block] = coefficients[-1] * scale[block]
    residues = np.zeros((len(poles), *scale.shape), complex)
    residues[:, *block] = residues_of(poles, coefficients) * scale[block] * band
    misses = abs(np.tensordot(basis(poles, 1j * x), coefficients, 1) - scaled).max(axis=(1, 2))
    # A small miss at one sample alone is the solver's, such as an irregular frequency.
    beside = np.maximum(np.roll(misses, 1), np.roll(misses, -1))
    misses = np.where(sound, np.minimum(misses, beside), misses) * (x <= 1)
    return StateSpace(mean, poles * band, residues, band, misses.max(), omega[misses.argmax()])


def _spikes(values: np.ndarray) -> np.ndarray:
    """The samples that lie far from both neighbours. They would bend the whole fit."""
    before, own, after = values[:-2], values[1:-1], values[2:]
    left, right, across = abs(np.array([own - before, own - after, after - before])).max(
        axis=(2, 3)
    )
    found = np.zeros(len(values), bool)
    found[1:-1] = np.minimum(left, right) > across + _SPIKE
    return found


def _band(omega: np.ndarray, values: np.ndarray) -> float:
    """The frequency below which nine tenths of the change in added mass arises."""
    shares = np.cumsum(abs(values.imag.trace(axis1=1, axis2=2)) * _widths(omega) / omega)
    return float(omega[np.searchsorted(shares, 0.9 * shares[-1]) if shares[-1] else -1])


def _widths(omega: np.ndarray) -> np.ndarray:
    return np.gradient(omega) if len(omega) > 1 else omega


def _weights(x: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Low above the band, and where damping is negative."""
    negative = np.maximum(0, np.linalg.eigvalsh(values.imag)[:, -1])
    weights = 1 / (1 + x**4) / np.hypot(1, negative / 2e-3)
    return weights / np.linalg.norm(weights)


def _fit(
    x: np.ndarray, values: np.ndarray, limit: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Poles, and passive coefficients `(c, m, m)`."""
    flat, weights = values.reshape(len(x), -1), _weights(x, values)
    centred = flat - weights**2 @ flat.real
    directions = np.linalg.svd(stacked(centred * weights[:, None]), full_matrices=False).Vh
    responses = centred @ directions[:_MOST_RESPONSES].T

    def error_of(poles: np.ndarray, coefficients: np.ndarray) -> float:
        misses = np.tensordot(basis(poles, 1j * x), coefficients, 1) - values
        return np.linalg.norm(weights[:, None, None] * misses, axis=0).max()

    fits: list[tuple[float, np.ndarray, np.ndarray, np.ndarray]] = []
    for pairs in (count for count in _PAIRS if count <= max(1, len(x) / _SAMPLES_PER_PAIR)):
        # Two more poles leave room to be passive above the data.
        poles = np.append(
            find_poles(x, responses, weights, pairs), [max(2, x[-1]) * (1j - 0.7), -1]
        )
        coefficients, root = _least_squares(poles, x, values, weights, limit)
        error = error_of(poles, coefficients)
        if not fits or error < 0.85 * fits[-1][0]:
            fits.append((error, poles, coefficients, root))
        if error < _GOOD:
            break
    # Passivity may cost a close fit so much that one with fewer poles is better.
    passive: list[tuple[float, np.ndarray, np.ndarray]] = []
    for error, poles, coefficients, root in reversed(fits):
        if all(error < 0.5 * fit[0] for fit in passive):
            coefficients = made_passive(poles, coefficients, root)
            passive.append((error_of(poles, coefficients), poles, coefficients))
    return min(passive, key=lambda fit: fit[0])[1:]


def _least_squares(
    poles: np.ndarray,
    x: np.ndarray,
    values: np.ndarray,
    weights: np.ndarray,
    limit: np.ndarray | None,
) -> tuple[np.ndarray, np.ndarray]:
    """The coefficients for these poles, and the triangular factor that weighs a change in them."""
    rows = stacked(basis(poles, 1j * x) * weights[:, None])
    ridge = _RIDGE / abs(np.append(poles, poles[poles.imag > 0]).real)
    pull, constant = (0.0, np.zeros(values.shape[1:])) if limit is None else (_KNOWN, limit)
    wanted = [stacked(values * weights[:, None, None]), np.zeros((len(ridge), *constant.shape))]
    span, root = np.linalg.qr(np.vstack([rows, np.diag([*ridge, pull])]))
    target = np.concatenate([*wanted, [pull * constant]])
    return np.tensordot(np.linalg.solve(root, span.T), target, 1), root
