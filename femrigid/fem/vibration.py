"""The natural frequencies and mode shapes of a mesh."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid._blas import on_one_blas_thread
from femrigid.fem.matrices import ByRegion
from femrigid.fem.solid import Flexibility, Solid, combined, products
from femrigid.mesh.mesh import Mesh

MAX_MODES = 200
_EQUAL = 1e-6  # squares of frequencies that are this close count as one
_MASSLESS = 1e-13  # of the largest 1 / ω²: what is left to a motion without mass


@dataclass(frozen=True, eq=False)
class MeshModes:
    """The lowest modes of a mesh.

    Attributes
    ----------
    frequencies : (count,), Hz, ascending, without rigid motions.
    shapes : (count, n, 3), mesh axes, of unit modal mass.
    mesh : the Tet10 mesh, of n points.
    """

    frequencies: np.ndarray
    shapes: np.ndarray
    mesh: Mesh

    def __repr__(self) -> str:
        return f"<Modes at {np.array2string(self.frequencies, precision=4, threshold=12)} Hz>"


@on_one_blas_thread
def modes(
    mesh: Mesh,
    density: ByRegion,
    youngs_modulus: ByRegion,
    poisson_ratio: ByRegion,
    *,
    fixed: Any = (),
    count: int = 10,
) -> MeshModes:
    """The `count` lowest modes of a solid, or all if it has fewer. Tet4 is raised to Tet10.

    Parameters
    ----------
    mesh : a `Mesh` of tetrahedra in one piece, in m.
    density, youngs_modulus, poisson_ratio : kg/m³, Pa and a ratio; numbers, or dicts by region.
    fixed : the names of the node sets that are held.
    """
    count = mode_count(checks.count(count, "fem.modes: count"), "fem.modes: count")
    if density is None:
        raise checks.refuse("fem.modes: density", density, "Give a positive number in kg/m³.")
    solid = Solid(mesh, youngs_modulus, poisson_ratio, density, "fem.modes")
    solid.require_room(count, "Use a coarser mesh, or a lower count.")
    squares, shapes = lowest_modes(solid, Flexibility(solid, solid.held(fixed)), count)
    shapes = np.moveaxis(shapes[..., :count], 2, 0).copy()
    return MeshModes(np.sqrt(squares[:count]) / (2 * np.pi), shapes, solid.mesh)


def mode_count(value: Any, what: str) -> int:
    if checks.number(value, what) % 1 or not 0 <= value <= MAX_MODES:
        raise checks.refuse(what, value, f"Give a whole number from 0 to the limit, {MAX_MODES}.")
    return int(value)


def lowest_modes(
    solid: Solid, flexibility: Flexibility, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Squares of angular frequencies, 1/s², and shapes (n, 3, k) of unit modal mass.

    There are more than `count` where the last shares its frequency with further ones.
    """
    weighty = np.repeat((solid.masses.diagonal() > 0) & flexibility.movable, 3)
    if not (count and weighty.any()):
        return np.zeros(0), np.zeros((len(solid.used), 3, 0))
    if weighty.sum() <= 4 * count + 100:
        inverses, shapes = _all_modes(solid, flexibility, weighty)
    else:
        inverses, shapes = _lanczos(solid, flexibility, count, 0)
        # Lanczos's method may miss one of several equal frequencies, so look among the rest.
        while True:
            rest = _without(flexibility, shapes, solid.inertial(shapes))
            inverse, shape = _lanczos(solid, rest, 1, len(inverses))
            if inverse[0] < np.sort(inverses)[-count] * (1 - _EQUAL):
                break
            inverses, shapes = np.append(inverses, inverse), np.dstack([shapes, shape])
    last = np.sort(inverses)[-min(count, len(inverses))]
    kept = np.argsort(-inverses)[: np.count_nonzero(inverses >= last * (1 - _EQUAL))]
    return 1 / inverses[kept], canonical(1 / inverses[kept], shapes[..., kept])


def canonical(squares: np.ndarray, shapes: np.ndarray) -> np.ndarray:
    """The same modes, with signs, and mixes of equal frequencies, that rounding does not decide."""
    ends = [0, *1 + np.flatnonzero(np.diff(squares) > _EQUAL * squares[1:]), len(squares)]
    mixes = np.zeros((len(squares), len(squares)))
    for first, end in pairwise(ends):
        probes = np.random.default_rng(0).normal(size=(len(shapes), 3, end - first))
        turn, upper = np.linalg.qr(products(shapes[..., first:end], probes))
        mixes[first:end, first:end] = turn * np.where(upper.diagonal() < 0, -1, 1)
    return combined(shapes, mixes)


Operator = Callable[[np.ndarray], np.ndarray]


def _without(flexibility: Operator, shapes: np.ndarray, momenta: np.ndarray) -> Operator:
    def rest(loads: np.ndarray) -> np.ndarray:
        moved = flexibility(loads - combined(momenta, products(shapes, loads)))
        return moved - combined(shapes, products(momenta, moved))

    return rest


def _lanczos(
    solid: Solid, flexibility: Operator, count: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """1 / ω² and the shapes of the lowest modes. Rigid motions have no flexibility, so stay out."""
    from scipy.sparse.linalg import LinearOperator, eigsh

    size = solid.mesh.points.size
    start = np.random.default_rng(seed).normal(size=(size // 3, 3, 1))
    start = flexibility(solid.inertial(start))
    # ARPACK's test of convergence is absolute for small values, so bring the largest near one.
    again = flexibility(solid.inertial(start))
    scale = float(np.linalg.norm(start) / np.linalg.norm(again))

    def operator(apply: Operator, gain: float = 1.0) -> Any:
        return LinearOperator(
            (size, size), lambda x: gain * apply(x.reshape(-1, 3, 1)).ravel(), dtype=float
        )

    mass, inverse = operator(solid.inertial), operator(flexibility, scale)
    # Shift-invert mode reads only the shape of its first argument.
    squares, shapes = eigsh(
        mass, count, mass, sigma=0, OPinv=inverse, v0=again.ravel() * scale, tol=1e-10,
        ncv=max(2 * count + 1, 12),
    )  # fmt: skip
    return 1 / (scale * squares), shapes.reshape(-1, 3, count)


def _all_modes(
    solid: Solid, flexibility: Flexibility, weighty: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The same by dense matrices, from a load on each unknown that has mass and can move."""
    unknowns = np.flatnonzero(weighty)
    units = (np.arange(len(weighty)).reshape(-1, 3, 1) == unknowns).astype(float)
    loads = combined(units, np.linalg.cholesky(products(units, solid.inertial(units))))
    moved = flexibility(loads)
    inverses, mixes = np.linalg.eigh(products(loads, moved))
    kept = inverses > _MASSLESS * inverses[-1]
    return inverses[kept], combined(moved, mixes[:, kept] / inverses[kept])
