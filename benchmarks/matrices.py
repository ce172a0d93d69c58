"""The stiffness matrix of 200,000 tetrahedra, against scikit-fem."""

import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import skfem
from scipy.sparse.linalg import norm
from skfem.models.elasticity import lame_parameters, linear_elasticity

from benchmarks.measure import Row, in_turns, show, timed
from femrigid import fem
from femrigid.mesh import Mesh

MODULUS, RATIO = 210e9, 0.3
MEMORY_FRACTION = 0.1


def block(divisions: tuple[int, int, int]) -> tuple[np.ndarray, np.ndarray]:
    """Points and tets of a distorted grid, with six tets in each box."""
    grid = skfem.MeshTet.init_tensor(*(np.arange(count + 1.0) for count in divisions))
    jitter = np.random.default_rng(0).uniform(-0.15, 0.15, grid.p.shape)
    return (grid.p + jitter).T / max(divisions), grid.t.T


def peak_memory(work: Callable[[], Any]) -> float:
    """The most that `work` has allocated at once, in MB. NumPy reports all its arrays."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def energy_error(matrix: Any, points: np.ndarray, tets: np.ndarray) -> float:
    """The relative error in the energy of a uniform dilation, against 9 K V / 2."""
    volume = np.abs(np.linalg.det(points[tets[:, 1:]] - points[tets[:, :1]])).sum() / 6
    dilation = (points - points.mean(axis=0)).ravel()
    return abs(dilation @ (matrix @ dilation) / (3 * MODULUS / (1 - 2 * RATIO) * volume) - 1)


def rows() -> list[Row]:
    points, tets = block((33, 32, 32))
    mesh, peer_mesh = Mesh(points, tets), skfem.MeshTet(points.T.copy(), tets.T.copy())
    form = linear_elasticity(*lame_parameters(MODULUS, RATIO))

    def ours() -> Any:
        return fem.stiffness_matrix(mesh, MODULUS, RATIO)

    def theirs(order: int | None = None) -> Any:
        element = skfem.ElementVector(skfem.ElementTetP1())
        return form.assemble(skfem.Basis(peer_mesh, element, intorder=order))

    ours()  # compiles, which would count in the memory
    memory = peak_memory(ours)
    table = []
    # Linear elements need one Gauss point only, which is scikit-fem's fastest exact setting.
    for peer, order in (("scikit-fem, defaults", None), ("scikit-fem, one Gauss point", 1)):
        sides = partial(timed, ours), partial(timed, partial(theirs, order), 1)
        (seconds, matrix), (peer_seconds, peer_matrix) = in_turns(*sides, 2)
        peer_memory = peak_memory(partial(theirs, order))
        difference = norm(matrix - peer_matrix) / norm(peer_matrix)
        verdict = "met" if memory <= MEMORY_FRACTION * peer_memory else "MISSED"
        table.append(
            Row(
                f"stiffness matrix, {len(tets):,} tets",
                peer,
                seconds,
                peer_seconds,
                max(difference, energy_error(matrix, points, tets)),
                energy_error(peer_matrix, points, tets),
                allowed_error=1e-12,
                target=40,
                remark=f"{memory:.0f} MB against {peer_memory:.0f} MB, a tenth {verdict}",
            )
        )
    return table


if __name__ == "__main__":
    show(rows())
