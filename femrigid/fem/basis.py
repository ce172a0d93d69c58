"""The reduced model of a free solid: a few shapes, and all that is quadratic in their amplitudes.

A displacement is Φ q from the mean axes, and then a part of second order in q, which relaxes the
strain that turning would cause: a bent beam draws its ends in. Only the work of each unit load on
that part is needed. It is -qᵀ G q / 2, with G the geometric stiffness under that load.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from femrigid._blas import on_one_blas_thread
from femrigid._numba.cache import announcing
from femrigid.fem.faces import Patch
from femrigid.fem.recovery import hooke
from femrigid.fem.solid import Flexibility, Solid, centrifugal_maps, combined, products
from femrigid.fem.tet_integrals import cell_geometry, gauss_rule
from femrigid.fem.vibration import canonical, lowest_modes
from femrigid.spatial import rigid_map

_DEPENDENT = 1e-9  # of a field's strain energy: less than this is nothing new
_LIGHTEST = 1e-12  # of the largest 1 / ω² of a static field: a region may have no density
_NUMBERS = 2**16  # in the shapes of the cells that are taken at a time
_PERMUTATION = rigid_map(np.eye(3))[..., 3:].transpose(1, 2, 0)  # Levi-Civita's symbol


@dataclass(frozen=True, eq=False)
class Basis:
    """m shapes, orthogonal in mass and stiffness. An amplitude is a root mean square, in m.

    A *response* is linear @ q + q @ quadratic @ q / 2, and they come in threes. The first two
    threes, times the entries of ω ωᵀ in Voigt's order, are the kinetic energy that q adds to a spin
    ω. Then come the mean shift and the rotation vector of each patch.

    Attributes
    ----------
    shapes : (m, n, 3). The modal mass of each is the solid's whole mass.
    squares : (m,), 1/s², ascending: the squares of their angular frequencies.
    modes : how many of them are vibration modes.
    linear, quadratic : (threes, 3, m) and (threes, 3, m, m).
    coriolis : (3, m, m), kg: q @ coriolis @ dq/dt is the angular momentum of the vibration.
    """

    shapes: np.ndarray
    squares: np.ndarray
    modes: int
    linear: np.ndarray
    quadratic: np.ndarray
    coriolis: np.ndarray


@on_one_blas_thread
def reduce(solid: Solid, patches: Sequence[Patch], count: int) -> Basis:
    """With `count` modes, and the static fields of a spin and of each load on each patch."""
    remedy = "Use a coarser mesh, fewer modes or fewer interfaces."
    solid.require_room(count + 6 + 6 * len(patches), remedy)
    flexibility = Flexibility(solid)
    loads = np.dstack([solid.centrifugal_loads(), *(patch.unit_loads() for patch in patches)])
    squares, shapes = lowest_modes(solid, flexibility, count)
    higher, fields = _static_fields(solid, flexibility, loads, squares, shapes)
    del flexibility
    mass = solid.masses.sum()
    modes, squares = len(squares), np.append(squares, higher)
    shapes = np.dstack([shapes, fields]) * np.sqrt(mass)

    size, linear = len(squares), products(loads, shapes)
    quadratic = -_geometric_stiffness(solid, shapes, linear / (mass * squares))
    flat = shapes.reshape(len(shapes), -1)
    moments = (flat.T @ solid.inertial(flat)).reshape(3, size, 3, size)
    quadratic[:6] += np.einsum("abk,aibj->kij", centrifugal_maps(), moments)
    linear, quadratic = linear.reshape(-1, 3, size), quadratic.reshape(-1, 3, size, size)
    for patch, turn, second in zip(patches, linear[3::2], quadratic[3::2], strict=True):
        second -= _turn_correction(patch, turn)
    coriolis = np.einsum("kab,aibj->kij", _PERMUTATION, moments)
    return Basis(np.moveaxis(shapes, 2, 0).copy(), squares, modes, linear, quadratic, coriolis)


@on_one_blas_thread
def follow(solid: Solid, patch: Patch, shapes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`linear` and `quadratic` for the shift and the turn of a further patch, from `shapes`."""
    loads, size, columns = patch.unit_loads(), len(shapes), np.moveaxis(shapes, 0, 2)
    linear = products(loads, columns).reshape(2, 3, size)
    fields = np.dstack([columns, Flexibility(solid)(loads)])
    stiffness = _geometric_stiffness(solid, fields, np.eye(size + 6)[size:])
    quadratic = -stiffness[:, :size, :size].reshape(2, 3, size, size)
    quadratic[1] -= _turn_correction(patch, linear[1])
    return linear, quadratic


def _static_fields(
    solid: Solid,
    flexibility: Flexibility,
    loads: np.ndarray,
    squares: np.ndarray,
    modes: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """What the modes lack of the loads' displacements, as squares and shapes of unit modal mass."""
    momenta, shares = solid.inertial(modes), products(modes, loads)
    loads = loads - combined(momenta, shares)
    fields = flexibility(loads)
    fields -= combined(modes, products(momenta, fields))
    # Orthogonal in stiffness first, since a field with little mass may still give much.
    energies = products(loads, fields)
    scales = np.sqrt(abs(energies.diagonal()) + 1e-4 * (1 / squares) @ shares**2)
    values, mixes = np.linalg.eigh((energies + energies.T) / (2 * np.outer(scales, scales)))
    new = values > _DEPENDENT
    fields = combined(fields, mixes[:, new] / np.sqrt(values[new]) / scales[:, None])
    inverses, mixes = np.linalg.eigh(products(fields, solid.inertial(fields)))
    higher = 1 / np.maximum(inverses, _LIGHTEST * inverses.max(initial=0))[::-1]
    return higher, canonical(higher, combined(fields, mixes[:, ::-1] * np.sqrt(higher)))


def _geometric_stiffness(solid: Solid, shapes: np.ndarray, amplitudes: np.ndarray) -> np.ndarray:
    """(k, m, m): ∫ stress : (∇φiᵀ ∇φj) dV, for the stress of each row of amplitudes (k, m)."""
    mesh, size, count, rule = solid.mesh, shapes.shape[2], len(amplitudes), gauss_rule(2)
    found, step = np.zeros((count, size, size)), 1 + _NUMBERS // (30 * size)
    loaded = combined(shapes, amplitudes.T)
    for first in range(0, len(mesh.tets), step):
        cells = np.arange(first, min(first + step, len(mesh.tets)))
        with announcing():
            volumes, derivatives = cell_geometry(mesh, cells, rule)
        tets, derivatives = mesh.tets[cells], derivatives.reshape(*volumes.shape, 10, 3).mT
        # By cell: a row for each Gauss point and axis, and a column for each node.
        rows = derivatives.reshape(len(cells), -1, 10)
        gradients = (rows @ loaded[tets].reshape(len(cells), 10, -1)).reshape(
            *volumes.shape, 3, 3, -1
        )
        stresses = hooke(gradients, *solid.material[:, cells]) * volumes[..., None, None, None]
        # A cell's geometric stiffness is the same for all three axes, so it is 10 × 10.
        fluxes = stresses.mT.reshape(*volumes.shape, -1, 3) @ derivatives
        own = (rows.mT @ fluxes.reshape(*rows.shape[:2], -1)).reshape(len(cells), 10, count, 10)
        nodal = shapes[tets].reshape(len(cells), 10, -1)
        for k in range(count):
            found[k] += nodal.reshape(-1, size).T @ (own[:, :, k] @ nodal).reshape(-1, size)
    return (found + found.mT) / 2


def _turn_correction(patch: Patch, turn: np.ndarray) -> np.ndarray:
    """(3, m, m): by how much the mean turn of a patch exceeds its rotation vector, in second order.

    Without it, a held moment would have a false stiffness, as large as the one that buckles a beam
    sideways.
    """
    excess = np.einsum("kab,ai,bj->kij", _PERMUTATION, patch.moments @ turn, turn)
    excess = np.tensordot(np.linalg.inv(patch.inertia), excess, 1)
    return (excess + excess.mT) / 2
