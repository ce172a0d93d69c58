import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.sparse import csc_array
from scipy.sparse.linalg import splu

from femrigid._numba.structs import Compiled, Struct, Vecs, aligned
from femrigid.engine.linalg.block_lu import Matrix, factor, solve
from femrigid.engine.linalg.ordering import plan


class Side(Struct):
    x: Vecs


@Compiled
def factor_and_solve(matrix: Matrix, side: Side) -> int:
    factor(matrix)
    solve(matrix, side.x)
    return 1


def block_solve(dense, unknown, rhs):
    blocks = dense.reshape(len(unknown), 3, len(unknown), 3).transpose(0, 2, 3, 1)
    rows, columns = np.nonzero(blocks.any(axis=(2, 3)))
    matrix, slots = plan(unknown, rows, columns)
    matrix.blocks = aligned(matrix.used, 3, 4)
    matrix.blocks[slots, :, :3] = blocks[rows, columns]
    side = Side(x=np.pad(rhs.reshape(-1, 3), ((0, 0), (0, 1))))
    assert factor_and_solve(matrix, side)
    return side.x[:, :3].ravel()


@settings(max_examples=40)
@given(st.integers(1, 40), st.floats(0, 0.5), st.integers(0, 1000))
def test_unsymmetric_saddle_systems_match_superlu(nodes, fill, seed):
    rng = np.random.default_rng(seed)
    coupled = np.kron(rng.random((nodes, nodes)) < fill, np.ones((3, 3)))
    stiffness = coupled * rng.normal(size=coupled.shape) + 4 * nodes * np.eye(3 * nodes)
    joints = nodes // 3
    holds = np.eye(joints, nodes) + np.eye(joints, nodes, k=joints + 1)
    constraints = np.kron(holds, np.ones((3, 3))) * rng.normal(size=(3 * joints, 3 * nodes))
    dense = np.block([[stiffness, constraints.T], [constraints, np.zeros((3 * joints,) * 2)]])
    rhs = rng.normal(size=len(dense))
    found = block_solve(dense, np.repeat([1, 2], [nodes, joints]), rhs)
    assert_allclose(found, splu(csc_array(dense)).solve(rhs), rtol=1e-8, atol=1e-10)


def test_a_stiff_light_chain_moves_as_one_body():
    axis = np.array([1.0, 2.0, 2.0]) / 3
    links = np.diff(np.eye(10), axis=0)
    dense = np.eye(30) + 1e10 * np.kron(links.T @ links, np.outer(axis, axis))
    rhs = np.tile([1.0, -2.0, 0.5], 10)
    assert_allclose(block_solve(dense, np.ones(10, int), rhs), rhs, atol=1e-4)


@pytest.mark.parametrize("nodes", [100, 10_000])
def test_a_line_takes_no_fill(nodes):
    matrix, _ = plan(np.ones(nodes, int), np.arange(nodes - 1), np.arange(1, nodes))
    assert len(matrix.later) == nodes - 1


def coil(nodes, turn):
    """Each node is coupled to the next, and to the three nearest of the next turn."""
    return sum(np.eye(nodes, k=k) for k in (1, turn - 1, turn, turn + 1))


def test_a_coil_takes_about_the_work_of_its_band_however_it_is_numbered():
    shuffled = np.random.default_rng(0).permutation(1500)
    rows, columns = (shuffled[x] for x in np.nonzero(coil(1500, 17)))
    matrix, _ = plan(np.ones(1500, int), rows, columns)
    assert len(matrix.updates) < 1.1 * 1500 * 18**2


def test_a_coil_with_constraints_and_a_fixed_node_matches_superlu():
    rng, nodes, joints = np.random.default_rng(0), 600, 20
    coupled = np.kron(coil(nodes, 17) + coil(nodes, 17).T, np.ones((3, 3)))
    stiffness = coupled * rng.normal(size=coupled.shape) + 40 * np.eye(3 * nodes)
    holds = (np.eye(nodes) + np.eye(nodes, k=1))[5 :: nodes // joints]
    constraints = np.kron(holds, np.ones((3, 3))) * rng.normal(size=(3 * joints, 3 * nodes))
    dense = np.block([[stiffness, constraints.T], [constraints, np.zeros((3 * joints,) * 2)]])
    rhs, unknown = rng.normal(size=len(dense)), np.repeat([0, 1, 2], [1, nodes - 1, joints])
    expected = splu(csc_array(dense[3:, 3:])).solve(rhs[3:])
    assert_allclose(block_solve(dense, unknown, rhs)[3:], expected, rtol=1e-8, atol=1e-10)
