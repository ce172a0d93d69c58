import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from pytest import approx

import femrigid as fr
from femrigid.spatial import exponential_map, rigid_map, rotation_matrix
from tests.stored.models import model_of
from tests.tangents import assert_tangents_match

ROOTS = np.random.default_rng(0).normal(size=(3, 6, 6))
ADDED, LINEAR, QUADRATIC = ROOTS @ ROOTS.mT
POINT = np.array([0.3, -0.2, 0.5])


def tumbling():
    motion = {"velocity": (1, -0.5, 0.3), "angular_velocity": (0.4, 1, -0.7)}
    options = {"center_of_mass": (0.1, 0, -0.2), "orientation": (1, 0.3, -0.5, 0.2), **motion}
    return fr.RigidBody(5, (2, 3, 4), **options, name="body")


def test_damping_acts_in_body_axes_on_the_velocity_through_the_water():
    body, current = tumbling(), np.array([0.4, 0.1, 0])
    skewed = {"damping": np.triu(LINEAR), "quadratic_damping": np.tril(QUADRATIC)}
    load = fr.HydroMatrices(body.point(POINT), **skewed)
    found = fr.Simulation(model_of(fr.Water(current=current), load)).state[load]
    axes, spin = rotation_matrix(body.orientation), body.angular_velocity
    slip = body.velocity + np.cross(spin, axes @ POINT) - current
    nu = np.concatenate([slip @ axes, spin @ axes])
    exact = (
        -rigid_map(POINT).T
        @ (own := load.damping @ nu + load.quadratic_damping @ (abs(nu) * nu))[:3]
    )
    assert found.force == approx(axes @ exact[:3])
    assert found.torque == approx(axes @ (exact[3:] - own[3:]))


def test_added_mass_keeps_the_energy_and_the_impulse_of_body_and_water(method):
    body = tumbling()
    model = model_of(fr.HydroMatrices(body.point(POINT), added_mass=ADDED), gravity=(0, 0, 0))
    result = fr.simulate(model, 10, method=method, tolerance=1e-7)
    record = result[body]
    axes, spin = rotation_matrix(record.orientation), record.angular_velocity
    at, centre = (record.velocity + np.cross(spin, axes @ x) for x in (POINT, body.center_of_mass))
    nu = np.hstack([np.einsum("fij,fi->fj", axes, x) for x in (at, spin)])
    impulse = 5 * centre + np.einsum("fij,fj->fi", axes, (nu @ ADDED)[:, :3])
    assert np.ptp(impulse, axis=0).max() < 1e-3 and np.ptp(centre, axis=0).max() > 0.3
    assert np.ptp(result.energy.total) < 1e-4 * result.energy.total[0]


def test_added_mass_lengthens_a_period_and_quadratic_damping_sets_a_speed():
    body = fr.RigidBody(2, (1, 1, 1), orientation=exponential_map((0, np.pi / 2, 0)))
    matrices = {"added_mass": (6, 0, 0, 0, 0, 0), "quadratic_damping": (5, 0, 0, 0, 0, 0)}
    model = model_of(fr.HydroMatrices(body.point(), **matrices), gravity=(0, 0, -10))
    model.add(fr.Slider(fr.WORLD, body, (0, 0, 0), (0, 0, 1)))
    result = fr.simulate(model, 3)
    assert_allclose(result[body].velocity[:, 2], -2 * np.tanh(1.25 * result.time), atol=1e-3)
    model.add(fr.Spring((0, 0, 1), body.point(), 72))
    assert fr.modes(model).frequencies == approx([3 / (2 * np.pi)])


def test_a_current_that_changes_accelerates_the_added_mass():
    load = fr.HydroMatrices(fr.DrivenBody((0, 0, -5)).point(), added_mass=(7, 7, 7, 0, 0, 0))
    result = fr.simulate(model_of(fr.Water(current=(sp.sin(fr.t), 0, 0)), load), 3)
    assert_allclose(result[load].force[:, 0], 7 * np.cos(result.time), atol=1e-9)


def test_the_tangent_is_that_of_the_force():
    matrices = {"added_mass": ADDED, "damping": np.triu(LINEAR), "quadratic_damping": QUADRATIC}
    current = fr.Table([-9, 9], [(0, 1, 0), (3, -2, 0)])
    water = fr.Water(current=current, current_scale=1 + sp.sin(fr.t))
    load = fr.HydroMatrices(tumbling().point(POINT), **matrices)
    assert_tangents_match(model_of(water, load), shake=0.05)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"at": (0, 0, 0)}, r"at is \(0, 0, 0\)\. Give body\.point"),
        ({"at": fr.WORLD.point()}, "of a RigidBody or a DrivenBody"),
        ({"added_mass": 3}, "added_mass is 3. Give a 6 × 6 matrix"),
        ({"damping": np.eye(3)}, "damping is .* Give a 6 × 6 matrix"),
        ({"damping": [np.nan] * 6}, "finite numbers"),
        ({"quadratic_damping": [1, 1, -1, 1, 1, 1]}, "the diagonal is .* None may be negative"),
    ],
)
def test_bad_input_is_refused(options, message):
    with pytest.raises(fr.ModelError, match=message):
        fr.HydroMatrices(**({"at": tumbling().point()} | options))


def test_an_added_mass_that_leaves_a_negative_inertia_is_refused():
    added = np.eye(6)
    added[0, 4] = added[4, 0] = 30
    with pytest.raises(fr.ModelError, match=r"'load': added_mass .* negative"):
        fr.simulate(
            model_of(fr.HydroMatrices(tumbling().point(), added_mass=added, name="load")), 1
        )
