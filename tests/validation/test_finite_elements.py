"""The patch test, the free solid and the vibrating bar."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import eigh, subspace_angles
from scipy.sparse.linalg import eigsh, spsolve

from femrigid import fem
from tests.fem.grids import grid

MODULUS, RATIO, DENSITY = 70e9, 0.33, 2700
SHEAR = MODULUS / (2 * (1 + RATIO))
LAME = MODULUS * RATIO / ((1 + RATIO) * (1 - 2 * RATIO))


def inner_values(mesh, field, load=0):
    """Solve for the inner nodes of a unit cube, whose surface follows `field`."""
    inner = np.repeat((np.abs(mesh.points - 0.5) < 0.5 - 1e-9).all(axis=1), 3)
    assert inner.sum() >= 24
    stiffness, exact = fem.stiffness_matrix(mesh, MODULUS, RATIO), field.ravel()
    forces = fem.mass_matrix(mesh, 1) @ np.broadcast_to(load, field.shape).ravel()
    forces -= stiffness[:, ~inner] @ exact[~inner]
    return spsolve(stiffness[inner][:, inner], forces[inner]), exact[inner]


@pytest.mark.parametrize(("order", "bend"), [(1, 0), (2, 0), (2, 1e-6), (2, 1e-4), (2, 0.02)])
def test_linear_field_is_reproduced_on_a_distorted_mesh(order, bend):
    mesh = grid((3, 3, 3), order=order, jitter=0.2, bend=bend)
    random = np.random.default_rng(1)
    field = random.normal(size=3) + mesh.points @ random.normal(size=(3, 3))
    assert_allclose(*inner_values(mesh, field), rtol=0, atol=1e-12)


def test_tet10_reproduces_a_quadratic_field_on_a_distorted_mesh():
    mesh = grid((3, 3, 3), order=2, jitter=0.2)
    hessian = np.random.default_rng(2).normal(size=(3, 3, 3))
    hessian += hessian.transpose(0, 2, 1)
    field = np.einsum("ijk,nj,nk->ni", hessian, mesh.points, mesh.points) / 2 + mesh.points
    # Navier's equation gives the body force that holds this field.
    load = -SHEAR * np.einsum("ijj->i", hessian) - (LAME + SHEAR) * np.einsum("jji->i", hessian)
    assert_allclose(*inner_values(mesh, field, load), rtol=0, atol=1e-12)


@pytest.mark.parametrize(("order", "bend"), [(1, 0), (2, 0), (2, 0.03)])
def test_free_solid_has_exactly_the_six_rigid_modes(order, bend):
    mesh = grid((2, 2, 2), size=(1, 0.7, 0.5), order=order, jitter=0.2, bend=bend)
    stiffness = fem.stiffness_matrix(mesh, MODULUS, RATIO).toarray()
    rigid = fem.rigid_map(mesh, (0.3, -2, 1)).toarray()
    values, modes = eigh(stiffness, fem.mass_matrix(mesh, DENSITY).toarray())
    assert np.abs(values[:6]).max() < 1e-14 * values[-1]
    assert values[6] > 1e-5 * values[-1]
    assert subspace_angles(modes[:, :6], rigid).max() < 1e-10
    assert np.abs(stiffness @ rigid).max() < 1e-14 * np.abs(stiffness).max()


@pytest.mark.parametrize("order", [1, 2])
def test_bar_frequency_converges_at_twice_the_order_of_the_elements(order):
    length = 2.0
    exact = np.sqrt(MODULUS / DENSITY) / (2 * length)
    errors = []
    for count in (8, 16, 32):
        # The section does not affect the exact frequency, so it shrinks and the cells keep their
        # shape. Two mirrored cells across keep bending and torsion out of the axial mode.
        mesh = grid((count, 2, 2), size=(length, 2 / count, 1 / count), order=order)
        stiffness, mass = fem.stiffness_matrix(mesh, MODULUS, 0), fem.mass_matrix(mesh, DENSITY)
        axial = np.outer(np.cos(np.pi * mesh.points[:, 0] / length), (1, 0, 0)).ravel()
        values, modes = eigsh(stiffness, 4, mass, sigma=(2 * np.pi * exact) ** 2, v0=axial + 0.1)
        value = values[np.argmax(np.abs(axial @ mass @ modes))]
        errors.append(np.sqrt(value) / (2 * np.pi * exact) - 1)
    assert min(errors) > 0, "a conforming mesh is too stiff, never too soft"
    assert_allclose(-np.diff(np.log2(errors)), 2 * order, atol=0.05)
