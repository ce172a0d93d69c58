"""The linear equations in all unknowns, which are sparse; their response; and their minimal form.

With S for `spin` ×, and W for ω × on each turn:

    M a + C v + K q + Gᵀ λ = the loads of the inputs
    q̇ = v + (W - S) q + Gᵀ μ₁ - Ġᵀ ν₁        G Gᵀ ν₁ = G q
    v̇ = a - S v + Gᵀ μ₂ - Ġᵀ ν₂              G Gᵀ ν₂ = G v

The minimal x is Nᵀ q and Nᵀ v, for a basis N of the null space of G. Where the state is not steady
that space moves. The terms in ν carry the basis along with it, so that a swinging pendulum has the
poles of its angle, and those in μ keep the constraints. In a steady state neither changes anything.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import splu

from femrigid.errors import ModelError

MAX_STATES = 6000
# The parts of the vector of unknowns. z are first-order states. p, w and b are the place, the speed
# and the acceleration of prescribed motions, and f are the other inputs.
PARTS = "q", "v", "a", "z", "z_rate", "lam", "mu1", "mu2", "nu1", "nu2", "p", "w", "b", "f"
_ALGEBRAIC = "a", "z_rate", "lam", "nu1", "nu2"


class Unknowns:
    """Indexing it by names gives the sparse rows that pick those parts."""

    def __init__(self, counts: dict[str, int]) -> None:
        ends = np.cumsum([counts[name] for name in PARTS])
        self._places = {
            x: np.arange(end - counts[x], end) for x, end in zip(PARTS, ends, strict=True)
        }
        self.size = int(ends[-1])

    def at(self, *names: str) -> np.ndarray:
        return np.concatenate([self._places[name] for name in names])

    def __getitem__(self, names: Any) -> Any:
        return picking(self.at(*np.atleast_1d(names)), self.size)


def picking(indices: np.ndarray, size: int) -> Any:
    count = len(indices)
    return sparse.csr_array((np.ones(count), indices, np.arange(count + 1)), (count, size))


@dataclass
class Equations:
    """Each matrix has a column for each unknown."""

    x: Unknowns
    algebraic: Any  # rows that are zero, and settle the unknowns of `_ALGEBRAIC`
    on_places: Any  # rows that are zero: the constraints on q
    on_speeds: Any  # and those on v
    q_drift: Any  # q̇ - v
    v_drift: Any  # v̇ - a
    outputs: Any
    moves: np.ndarray  # by input: whether it prescribes a motion

    @property
    def _inputs(self) -> np.ndarray:
        """The unknown that each input is."""
        places = np.zeros(len(self.moves), int)
        places[self.moves], places[~self.moves] = self.x.at("b"), self.x.at("f")
        return places

    @property
    def order(self) -> int:
        return len(self.x.at("q", "v", "p", "w", "z")) - 2 * self.on_places.shape[0]

    def settle(self, unknowns: np.ndarray, loads: Any = 0.0) -> None:
        """Fill in the algebraic rows of `(unknowns, cases)`, which are zero so far."""
        at = self.x.at(*_ALGEBRAIC)
        unknowns[at] = solve(self.algebraic[:, at], loads - self.algebraic @ unknowns)

    def minimal(self) -> tuple[np.ndarray, np.ndarray]:
        """All unknowns, and then ẋ, with a column for each entry of x and of u."""
        x, order = self.x, self.order
        if order > MAX_STATES:
            raise ModelError(
                f"The linear model has {order:,} states, and the limit for dense matrices is "
                f"{MAX_STATES:,}. Use its response, which needs none, or give fewer segments."
            )
        g = self.on_places[:, x.at("q")]
        basis, motions = _null_space(g), len(x.at("p"))
        free, columns = basis.shape[1], np.eye(order + len(self.moves))
        q, p, v, w, z, u = np.split(columns, np.cumsum([free, motions] * 2 + [len(x.at("z"))]))
        unknowns = np.zeros((x.size, len(columns)))
        unknowns[x.at("p", "w", "z")], unknowns[self._inputs] = np.vstack([p, w, z]), u
        for name, own, rows in ("q", q, self.on_places), ("v", v, self.on_speeds):
            unknowns[x.at(name)] = basis @ own
            if g.shape[0]:
                # Without the basis's own part, which would bring in its rounding.
                others = rows - g @ x[name]
                unknowns[x.at(name)] -= g.T @ solve(g @ g.T, others @ unknowns)
        self.settle(unknowns)
        q_rate, v_rate = (x["v"] + self.q_drift) @ unknowns, (x["a"] + self.v_drift) @ unknowns
        rates = basis.T @ q_rate, w, basis.T @ v_rate, unknowns[x.at("b", "z_rate")]
        return unknowns, np.vstack(rates)

    def response(self, frequencies: np.ndarray) -> np.ndarray:
        x = self.x
        solved, given = x.at("q", "z", "lam", "mu1", "mu2", "nu1", "nu2"), self._inputs
        given[self.moves] = x.at("p")
        # All unknowns, as a polynomial in s times those.
        powers = [picking(np.append(solved, given), x.size).T]
        for name, source, drift in (
            ("v", "q", self.q_drift),
            ("w", "p", None),
            ("z_rate", "z", None),
        ):
            powers = _with_rate(powers, x[name].T, x[source], drift)
        for name, source, drift in ("a", "v", self.v_drift), ("b", "w", None):
            powers = _with_rate(powers, x[name].T, x[source], drift)
        rows = sparse.vstack([self.algebraic, self.on_places, self.on_speeds])
        terms = [sparse.csc_array(rows @ power) for power in powers[:3]]
        matrices = [term[:, : len(solved)] for term in terms]
        loads = [term[:, len(solved) :].toarray() for term in terms]
        outputs = [self.outputs @ power for power in powers[:3]]

        found = np.zeros((len(frequencies), self.outputs.shape[0], len(given)), complex)
        for k, s in enumerate(2j * np.pi * frequencies if found.size else ()):
            try:
                if s == 0 and self.moves.any():
                    raise np.linalg.LinAlgError
                unknowns = np.vstack([-solve(_at(matrices, s), _at(loads, s)), np.eye(len(given))])
            except np.linalg.LinAlgError:
                raise ModelError(
                    f"response: the model has a pole at {frequencies[k]:g} Hz, where its response "
                    "has no bound. Give a frequency beside that."
                ) from None
            found[k] = _at([term @ unknowns for term in outputs], s) / np.where(
                self.moves, s * s, 1
            )
        return found


def _with_rate(powers: list[Any], into: Any, source: Any, drift: Any) -> list[Any]:
    """Fill a part of the unknowns with s times another part, less its drift."""
    none = 0 * powers[0]
    return [
        same + into @ (source @ lower if drift is None else source @ lower - drift @ same)
        for same, lower in zip([*powers, none], [none, *powers], strict=True)
    ]


def _at(terms: list[Any], s: complex) -> Any:
    return terms[0] + s * terms[1] + s * s * terms[2]


def solve(matrix: Any, loads: np.ndarray) -> np.ndarray:
    """A sparse system whose rows and columns have all kinds of units."""
    if not loads.size:
        return loads
    matrix = sparse.csc_array(matrix, copy=True)
    places = matrix.indices, np.repeat(np.arange(matrix.shape[1]), np.diff(matrix.indptr))
    scales = np.full((2, matrix.shape[0]), 1e-300)
    for scale, place in zip(scales, places, strict=True):
        np.maximum.at(scale, place, abs(matrix.data))
        matrix.data /= scale[place]
    try:
        factors = splu(matrix)
    except RuntimeError as error:
        raise np.linalg.LinAlgError from error
    loads = loads / scales[0][:, None]
    found = factors.solve(loads)
    return (found + factors.solve(loads - matrix @ found)) / scales[1][:, None]


def _null_space(gradient: Any) -> np.ndarray:
    """Orthonormal columns. A dof that no constraint holds is one by itself."""
    held = np.zeros(gradient.shape[1], bool)
    held[gradient.nonzero()[1]] = True
    count, size = gradient.shape[0], np.count_nonzero(held)
    basis = np.zeros((len(held), len(held) - count))
    basis[np.flatnonzero(~held), np.arange(len(held) - size)] = 1.0
    if count:
        rows = gradient[:, np.flatnonzero(held)].T.toarray()
        basis[held, len(held) - size :] = linalg.qr(rows)[0][:, count:]
    return basis
