"""What the implicit method spares on smooth motion must cost it no accuracy."""

import numpy as np
import pytest
from scipy.special import ellipj

import femrigid as fr
from benchmarks.pile import deepest_overlap, pile


def test_a_bouncing_mass_needs_few_iterations_factors_and_second_tries(within):
    model, mass = fr.Model(gravity=(0, 0, 0)), fr.PointMass(1, (2.5, 0, 0))
    spring = model.add(fr.Spring((0, 0, 0), mass, stiffness=100, length=2))
    result = fr.simulate(model, 20, save_every=5)
    within(abs(result[mass].position[:, 0] - 2 - 0.5 * np.cos(10 * result.time)).max(), 1e-3)
    within(abs(result[spring].peak_tension.max() / 50 - 1), 1e-4)
    stats = result.stats
    assert stats.iterations < 5.5 * stats.steps
    assert stats.factorizations < stats.steps / 3 and stats.rejected_steps < stats.steps / 30


@pytest.mark.parametrize("tolerance", [1e-5, 1e-6, 1e-8])
def test_a_spinning_body_is_as_exact_as_in_fully_solved_steps(tolerance):
    """A fixed step takes no short cut. Euler's equations have Jacobi's functions as a solution."""
    model, body = (
        fr.Model(gravity=(0, 0, 0)),
        fr.RigidBody(1, (1, 2, 3), angular_velocity=(1, 0, 1)),
    )
    model.add(body)

    def error(result):
        axes = fr.spatial.rotation_matrix(result[body].orientation[-1])
        sn, cn, dn, _ = ellipj(30, 1 / 3)
        return abs(result[body].angular_velocity[-1] @ axes - (cn, sn, dn)).max()

    free = fr.simulate(model, 30, save_every=30, tolerance=tolerance)
    fixed = fr.simulate(model, 30, save_every=30, step=30 / free.stats.steps, tolerance=1e-10)
    assert error(free) < 1.5 * error(fixed)
    assert free.stats.iterations < 0.8 * fixed.stats.iterations


def test_a_loose_tolerance_leaves_no_chatter_in_a_pile(within):
    usual, loose = (fr.simulate(pile(), 1.4, tolerance=x) for x in (None, 1e-4))
    assert loose.stats.iterations < 2 * usual.stats.iterations
    within(deepest_overlap(loose["rope"].nodes[::10]), 1e-3)
