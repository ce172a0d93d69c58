"""The constraints on a small deviation: on its positions, its velocities and its accelerations.

G δq = 0 holds at all times, so the other two follow from G along the motion. A small turn obeys
δθ̇ = δω + ω × δθ, which is δq̇ = δv + W δq.
"""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from femrigid.analysis.linear.probe import Probe
from femrigid.engine.builder import MULTIPLIER
from femrigid.spatial import rigid_map

_CHANGE = 2e-3  # of G over the step of its differences, which then have twelve digits
_REDUNDANT = 1e-7  # a singular value of rows of unit length


def crossing(vectors: np.ndarray, dofs: np.ndarray) -> Any:
    """The sparse matrix that takes each node's vector × that node's part of the dofs."""
    count, blocks = len(vectors), -rigid_map(vectors[:, :3])[..., 3:]
    matrix = sparse.bsr_array((blocks, np.arange(count), np.arange(count + 1))).tocsr()
    matrix.eliminate_zeros()
    return matrix[dofs][:, dofs]


class Constraints:
    """`rows` are all that hold something. `combination` takes them to independent ones.

    Of those, `gradient` is G and `rate` is dG/dt. `levels` are the matrices on δq, δv and δa of the
    constraint and of its two derivatives.
    """

    def __init__(self, probe: Probe, rows: np.ndarray, dofs: np.ndarray) -> None:
        self._probe, self.rows, self._dofs = probe, rows, dofs
        self.whole = self._gradient_at(0.0)
        self.combination = self._independent()
        g, rate, bend = (self.combination @ x for x in (self.whole, *self._rates()))
        self.gradient, self.rate = g, rate
        spin, gain = (crossing(x * probe.is_rotation[:, None], dofs) for x in (probe.v, probe.a))
        h, none = rate + g @ spin, 0 * g
        second = bend + rate @ spin + g @ gain + h @ spin
        self.levels = (g, none, none), (h, g, none), (second, rate + h, g)

    def _gradient_at(self, time: float) -> Any:
        probe = self._probe
        change, moves = np.zeros(probe.size), (probe.assembled.kinds != MULTIPLIER)[:, None]
        change[probe.at_q] = (time * probe.v + time**2 / 2 * probe.a)[:, :3] * moves
        change[probe.at_signals[:, 0]] = np.nan_to_num(probe.signals[:, 1:3]) @ (time, time**2 / 2)
        with probe.moved(change):
            probe.assembled.assemble(mass=1.0)
            return probe.assembled.matrix()[self.rows][:, self._dofs]

    def _rates(self) -> tuple[Any, Any]:
        probe, g = self._probe, self.whole
        sizes = probe.assembled.sizes()[:, None]
        gains = abs(probe.a) * (probe.assembled.kinds != MULTIPLIER)[:, None]
        paces = np.maximum(abs(probe.v) / sizes, np.sqrt(gains / sizes)).max(axis=1)
        if not (len(self.rows) and paces.max() > 1e-12):
            return 0 * g, 0 * g
        step = _CHANGE / paces.max()
        change = (_lengths(self._gradient_at(step) - g) / _lengths(g)).max()
        # A fast translation changes nothing, and a short link turns sooner than its line does.
        step *= min(100.0, _CHANGE / (change + 1e-300))
        step = min(step, _CHANGE / (paces[probe.is_rotation].max() + 1e-300))
        near, far = ([self._gradient_at(k * x) - g for k in (1, -1)] for x in (step, 2 * step))
        rate = (8 * (near[0] - near[1]) - (far[0] - far[1])) / (12 * step)
        return rate, (16 * (near[0] + near[1]) - (far[0] + far[1])) / (12 * step**2)

    def _independent(self) -> Any:
        """Rows of unit length. Only those that the engine regularizes can be redundant."""
        scaling = sparse.diags_array(1 / _lengths(self.whole), shape=(len(self.rows),) * 2).tocsr()
        suspect = self._probe.system.regularization_weights[self.rows // 3] >= 1
        if not suspect.any():
            return scaling
        sound, doubtful = scaling[~suspect], scaling[suspect]
        others, left = sound @ self.whole, (doubtful @ self.whole).T.toarray()
        if others.shape[0]:
            left -= others.T @ splu(sparse.csc_array(others @ others.T)).solve(others @ left)
        _, sizes, mixes = np.linalg.svd(left, full_matrices=False)
        if (rank := np.count_nonzero(sizes > _REDUNDANT)) == left.shape[1]:
            return scaling
        return sparse.vstack([sound, sparse.csr_array(mixes[:rank]) @ doubtful]).tocsr()


def _lengths(rows: Any) -> np.ndarray:
    return np.sqrt((rows * rows).sum(axis=1))
