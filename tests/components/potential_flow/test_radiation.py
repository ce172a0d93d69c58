"""The fit of added mass and damping, and the states that carry it through a run."""

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp

import femrigid as fr
from femrigid.components.potential_flow.radiation import carried_over, fit_radiation
from tests.components.potential_flow import made
from tests.components.potential_flow.made import MASS, OMEGA, afloat, harmonic

INERTIA = made.own_matrices()[0].diagonal()
SCALE = np.sqrt(np.outer(INERTIA, INERTIA))
EVERYWHERE = np.geomspace(1e-4, 1e4, 4001)


def least_damping(space):
    return np.linalg.eigvalsh(-space.at(EVERYWHERE).imag / SCALE).min()


def test_a_rational_function_is_found_beyond_its_samples_and_without_its_limit():
    space = fit_radiation(OMEGA, made.radiation(OMEGA), None, INERTIA)
    misses = abs((space.at(EVERYWHERE) - made.radiation(EVERYWHERE)) / SCALE)
    assert misses[EVERYWHERE < 3].max() < 2e-3 and misses.max() < 0.02
    assert space.poles.real.max() < 0 and least_damping(space) > -1e-12


@pytest.mark.parametrize("seed", range(3))
def test_noise_asymmetry_and_spikes_of_negative_damping_give_a_passive_fit(seed):
    rng, exact = np.random.default_rng(seed), made.radiation(OMEGA)
    values = exact + 0.003 * SCALE * (rng.normal(size=(*exact.shape, 2)) @ (1, 1j))
    values[rng.integers(20, 38), 2, 2] += 0.5j * MASS
    space = fit_radiation(OMEGA, values, None, INERTIA)
    assert least_damping(space) > -1e-12 and np.linalg.eigvalsh(space.added_mass).min() > 0
    assert abs((space.at(OMEGA) - exact) / SCALE)[OMEGA < 1.8].max() < 0.02


def test_a_huge_spike_is_passed_over_and_reported():
    values = made.radiation(OMEGA)
    values[9] *= 1e4
    space = fit_radiation(OMEGA, values, None, INERTIA)
    assert abs((space.at(OMEGA) - made.radiation(OMEGA)) / SCALE)[OMEGA < 3].max() < 2e-3
    assert space.error > 1 and space.worst == OMEGA[9]


def test_noise_alone_still_gives_a_passive_fit():
    noise = np.random.default_rng(0).normal(size=(12, 6, 6, 2)) @ (1, 1j)
    space = fit_radiation(OMEGA[:12], 0.1 * SCALE * noise, None, INERTIA)
    assert least_damping(space) > -1e-12 and space.error > 0.1


@pytest.mark.parametrize("rows", [[9], [7, 12], [3, 7, 11, 15, 19]])
def test_a_few_periods_give_a_passive_fit(rows):
    space = fit_radiation(OMEGA[rows], made.radiation(OMEGA[rows]), None, INERTIA)
    assert least_damping(space) > -1e-12 and np.linalg.eigvalsh(space.added_mass).min() > 0


def test_rounding_does_not_reorder_the_poles():
    """A checkpoint holds the states in that order, and another machine must fit them alike."""
    values = made.radiation(OMEGA) + 0.01 * SCALE * np.sin(7 * OMEGA**2)[:, None, None]
    poles = fit_radiation(OMEGA, values, None, INERTIA).poles
    assert (np.diff(poles[:-2].imag) >= 0).all()


def test_a_constant_added_mass_needs_no_state():
    added = np.tile(np.diag(INERTIA), (3, 1, 1))
    data = fr.HydroData([3, 6, 9], added, 0 * added, volume=400, stiffness=made.stiffness())
    model = afloat(made.body(center_of_mass=(0, 0, 0)), data)
    model.add(fr.Force(model["hull"].point(), (4 * MASS, 0, 0)))
    assert fr.simulate(model, 1)["hull"].velocity[-1, 0] == pytest.approx(2)


def test_data_that_no_passive_hull_has_earn_a_warning():
    data = made.data()
    data.damping = -data.damping
    with pytest.warns(fr.FemrigidWarning, match=r"'flow': the radiation fit is poor.* period of"):
        result = fr.simulate(afloat(made.body(position=(0, 0, 0.3)), data), 200, tolerance=1e-6)
    assert result.energy.total.max() < result.energy.total[0] + 1


@pytest.mark.parametrize("omega", [0.05, 1.23, 6.0])
def test_a_shaken_hull_feels_the_added_mass_and_damping_of_that_frequency(omega, method):
    """Between the samples, and far to both sides of them."""
    swing = 1e-4 * sp.cos(omega * fr.t)
    data = made.data(center=(0, 0, 0), center_of_buoyancy=None, stiffness=None)
    duration = 30 + 4 * np.pi / omega
    model = afloat(fr.DrivenBody((swing, 2 * swing, 0), angles=(0, 0, swing / 4)), data)
    result = fr.simulate(model, duration, save_every=0.3 / omega, method=method)
    load = harmonic(result.time, np.hstack([result["flow"].force, result["flow"].torque]), omega, 2)
    exact = 1e-4 * omega**2 * made.radiation(omega).conj() @ (1, 2, 0, 0, 0, 0.25)
    assert_allclose(load / made.GYRATION, exact / made.GYRATION, atol=4e-3 * 1e-4 * omega**2 * MASS)


def test_a_decay_follows_the_states_of_the_exact_function(method):
    """The oracle integrates one oscillator for each resonance of the water."""
    mass, restoring = made.own_matrices()
    shapes = np.array([x[2] for x in made.RESONANCES]) * made.GYRATION
    natural, ratio = np.array([x[:2] for x in made.RESONANCES]).T
    inverse = np.linalg.inv(mass + made.LIMIT)

    def rates(_, state):
        x, v, z, dz = np.split(state, [6, 12, 16])
        a = inverse @ (-restoring @ x - MASS * shapes.T @ (natural**2 * z))
        return [*v, *a, *dz, *(shapes @ a - 2 * ratio * natural * dz - natural**2 * z)]

    model = afloat(made.body(position=(0, 0, 1e-3)))
    result = fr.simulate(model, 30, save_every=1.5, method=method)
    exact = solve_ivp(
        rates, (0, 30), 1e-3 * np.eye(20)[2], t_eval=result.time, rtol=1e-9, atol=1e-13
    )
    found = made.modal(result["hull"], made.CENTER) - (*made.CENTER, 0, 0, 0)
    assert abs((found - exact.y[:6].T) * made.GYRATION).max() < 0.005 * 1e-3


def test_a_hull_that_tumbles_and_spins_never_gains_energy(method):
    hull = made.body(orientation=(1, 0.1, -0.1, 0.3), position=(0, 0, 1))
    model = afloat(hull)
    model.add(fr.Spring((0, 0, -1), hull.point((3, 1, 0)), 2e5, length=0))
    energy = fr.simulate(model, 300, save_every=0.5, method=method).energy.total
    assert energy[1:].max() < energy[0] and energy[-100:].max() < energy[:100].mean()


@pytest.mark.parametrize("step", [0.5, 5, 50])
def test_a_fixed_step_of_any_length_is_stable(step):
    result = fr.simulate(afloat(made.body(position=(0, 0, 0.3))), 1000, save_every=500, step=step)
    assert abs(result["hull"].position[1:, 2]).max() < 1e-4


def test_a_model_at_a_fiftieth_of_the_size_moves_by_froudes_law():
    def heave(scale):
        whole, arms = made.data(), np.repeat([1, scale], 3)
        area = scale**2 * np.outer(arms, arms)
        data = fr.HydroData(
            whole.periods * scale**0.5,
            whole.added_mass * area * scale,
            whole.damping * area * scale**0.5,
            stiffness=whole.stiffness * area,
            volume=whole.volume * scale**3,
        )
        hull = fr.RigidBody(MASS * scale**3, made.MOMENTS * scale**5, position=(0, 0, 0.3 * scale))
        result = fr.simulate(afloat(hull, data), 20 * scale**0.5, save_every=5 * scale**0.5)
        return result[hull].position[:, 2] / scale

    assert_allclose(heave(0.02), heave(1), atol=1e-4)


def test_steady_motion_radiates_nothing():
    velocity = np.array([1.0, -0.5, 0])
    result = fr.simulate(afloat(made.body(velocity=velocity)), 100)
    assert_allclose(result["hull"].velocity[-1], velocity, atol=1e-9)


def test_states_are_carried_over_to_other_poles():
    def states(poles):
        """Those after a velocity of exp(-0.3 age) cos(0.8 age), for all ages."""
        return -poles * (1 / (poles - 0.3 + 0.8j) + 1 / (poles - 0.3 - 0.8j))[None] / 2

    old = 1j * np.linspace(0.2, 2, 10) - 0.3
    new = np.array([-0.5, -0.2 + 0.7j, -0.4 + 1.3j])
    assert_allclose(carried_over(states(old), old, new), states(new), rtol=0.01)
