"""Modes whose mass depends on their own frequency: K φ = ω² M(ω) φ."""

from collections.abc import Callable
from copy import copy
from functools import cache
from typing import Any

import numpy as np

from femrigid.engine.linalg.eigen import Pencil

_PRECISION = 1e-9  # of a frequency
_ROUNDS = 3  # of shift and invert, on each coordinate whose mass varies


class VaryingPencil(Pencil):
    """Its `mass` is that at any one frequency."""

    def own_modes(
        self, count: int, mass_at: Callable[[float], Any], varying: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """As `lowest`. `varying` are the coordinates in which `mass_at(ω)` changes."""
        # A change of this rank moves no mode up or down the list by more.
        basis = self.low_basis(count + len(varying))
        squares, shapes = self.lowest(basis, count)
        if not len(squares):
            return squares, shapes
        if self.size - self.constraints.shape[0] > basis.shape[1]:
            basis = self._widened(basis, varying, squares[-1])

        @cache
        def solved(omega: float) -> tuple[np.ndarray, np.ndarray]:
            other = copy(self)
            other.mass = mass_at(omega)
            return other.lowest(other._orthonormal(basis), count)

        omega = 0.0
        for k in range(len(squares)):

            def miss(omega: float, k: int = k) -> float:
                return float(np.sqrt(solved(omega)[0][: k + 1][-1]) - omega)

            # Equal frequencies share one solution, which keeps their shapes apart.
            if abs(miss(omega)) > 1e3 * _PRECISION * omega:
                omega = _root(miss, omega + miss(omega))
            squares[k], shapes[k] = (found[: k + 1][-1] for found in solved(omega))
        order = np.argsort(squares, kind="stable")
        return squares[order], shapes[order]

    def _widened(self, basis: np.ndarray, varying: np.ndarray, shift: float) -> np.ndarray:
        """With the motions that loads on those coordinates give, free and high ones included."""
        invert, parts = self._inverse(shift, basis[:, :0]), [basis]
        motions = np.zeros((self.size, len(varying)))
        motions[varying, np.arange(len(varying))] = 1.0
        for _ in range(_ROUNDS):
            before, motions = np.linalg.norm(motions, axis=0), shift * invert(motions)
            # Where constraints take all of a load, only rounding is left.
            motions = motions[:, np.linalg.norm(motions, axis=0) > 1e-7 * before]
            parts.append(motions)
        return self._orthonormal(np.hstack(parts))


def _root(miss: Callable[[float], float], guess: float) -> float:
    """A zero of a function that is positive at 0, and negative far above."""
    from scipy.optimize import brentq

    step = 2 * miss(guess)
    if abs(step) <= _PRECISION * guess:
        return guess
    while miss(other := max(0.0, guess + step)) * step > 0:
        guess, step = other, 2 * step
    return brentq(miss, guess, other, xtol=_PRECISION * max(guess, other))
