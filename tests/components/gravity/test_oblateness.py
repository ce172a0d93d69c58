import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy.integrate import solve_ivp

import femrigid as fr
from tests.extension import model_of
from tests.tangents import assert_tangents_match

EARTH, R = fr.CentralGravity.earth(), 7e6
AHEAD = np.sqrt(EARTH.mu / R) * np.array([0, 0.6, 0.8])


def free_fall(start, times):
    def rates(_, y):
        r = np.linalg.norm(y[:3])
        bulge = (
            1.5 * EARTH.j2 * (EARTH.radius / r) ** 2 * (np.array([1, 1, 3]) - 5 * (y[2] / r) ** 2)
        )
        return [*y[3:], *(-EARTH.mu / r**3 * y[:3] * (1 + bulge))]

    found = solve_ivp(
        rates, (0, times[-1]), np.ravel(start), "DOP853", times, rtol=1e-13, atol=1e-9
    )
    return found.y[:3].T


def pair(length=2000, kind=fr.Tether, **cable):
    places = [np.array([R + side * length / 2, 0, 0]) for side in (-1, 1)]
    ends = [
        fr.PointMass(100, x, AHEAD * x[0] / R, name=n) for x, n in zip(places, "ab", strict=True)
    ]
    line = kind(fr.Cable(5e5, 1e-3, axial_damping=5e3, **cable), *ends, segments=8, name="line")
    return model_of(line, gravity=EARTH)


@pytest.mark.parametrize(("speed", "step"), [(1.3, None), (1.6, None), (1.0, 1000.0)])
def test_any_orbit_follows_an_independent_integration(speed, step):
    start = (R, 0, 0), speed * AHEAD
    model = model_of(fr.PointMass(1, *start, name="a"), gravity=EARTH)
    result = fr.simulate(model, 5e4, save_every=1e4, step=step)
    assert_allclose(result["a"].position, free_fall(start, result.time), atol=0.05, rtol=0)


def test_two_distant_orbits_are_both_followed():
    starts = ((R, 0, 0), AHEAD), ((-R, 0, 0), 1.1 * AHEAD[[0, 2, 1]])
    masses = [fr.PointMass(1, *start) for start in starts]
    result = fr.simulate(model_of(*masses, gravity=EARTH), 3000)
    for mass, start in zip(masses, starts, strict=True):
        assert_allclose(result[mass].position, free_fall(start, result.time), atol=1, rtol=0)


@pytest.mark.parametrize("kind", [fr.Tether, fr.LinkChain])
def test_a_short_line_keeps_its_tension_and_its_energy(kind):
    result = fr.simulate(pair(10, kind), 6000)
    tide = 3 * EARTH.mu / R**3 * 100 * 5
    assert_allclose(result["line"].tension[20:], tide, rtol=0.03)
    assert np.ptp(result.energy.total) < 1e-12 * abs(result.energy.total[0])
    assert result.stats.steps < 3000


def test_both_methods_and_a_restart_agree(tmp_path):
    def chord(result):
        return result["b"].relative_position[-1] - result["a"].relative_position[-1]

    whole = fr.simulate(model := pair(), 600, save_every=100)
    fr.simulate(model, 300, save_every=100, output=tmp_path / "run.h5")
    for other in (
        fr.simulate(model, 600, method="explicit"),
        fr.simulate(pickle.loads(pickle.dumps(model)), 300, start=whole.at(300)),
        fr.simulate(model, 600, save_every=100, output=tmp_path / "run.h5", resume=True),
    ):
        assert_allclose(chord(other), chord(whole), atol=2e-3)
        assert_allclose(other["a"].position[-1], whole["a"].position[-1], atol=2e-3, rtol=0)


def test_a_winch_deploys_as_it_does_round_a_sphere():
    def deployed(gravity):
        craft, velocity = fr.PointMass(500, (R, 0, 0), AHEAD), AHEAD * (1 - 50 / R)
        winch = fr.Winch(craft, capacity=200, speed=0.02)
        tip = fr.PointMass(10, (R - 50, 0, 0), velocity - (0.02, 0, 0))
        line = fr.Tether(fr.Cable(1e4, 1e-3, axial_damping=1e3), winch, tip, segments=4)
        result = fr.simulate(model_of(line, gravity=gravity), 2000)
        return result[tip].relative_position[-1] - result[craft].relative_position[-1]

    round_planet = fr.CentralGravity(EARTH.mu, j2=1e-12, radius=EARTH.radius)
    assert_allclose(deployed(round_planet), deployed(fr.CentralGravity(EARTH.mu)), atol=0.01)


def test_the_tangents_match():
    line = fr.Tether(fr.Cable(1, 1), (3, 0, 1), fr.PointMass(2, (4, 1, 2)), segments=2)
    assert_tangents_match(
        model_of(line, gravity=fr.CentralGravity(9, j2=0.2, radius=2)), shake=0.05
    )


@pytest.mark.parametrize("gravity", [EARTH, fr.CentralGravity(EARTH.mu, radius=EARTH.radius)])
def test_a_dip_under_the_surface_between_frames_earns_one_warning(gravity):
    perigee = EARTH.radius - 40e3
    speed = np.sqrt(2 * EARTH.mu * perigee / (2 * R) / (2 * R + perigee))
    model = model_of(fr.PointMass(1, (2 * R, 0, 0), (0, speed, 0), name="probe"), gravity=gravity)
    with pytest.warns(fr.FemrigidWarning, match="'probe' gets .* under the planet's") as notices:
        fr.simulate(model, 1e4, save_every=1e4)
    assert len(notices) == 1


def test_a_tether_from_the_ground_earns_none():
    foot, top = (EARTH.radius, 0, 0), fr.PointMass(1, (EARTH.radius + 10, 0, 0))
    line = fr.Tether(fr.Cable(1e5, 1e-3), foot, top)
    state = fr.equilibrium(model_of(line, fr.Force(top, (30, 0, 0)), gravity=EARTH))
    assert state[line].tension[-1] == approx(30 - 9.8142, abs=0.01)


def test_bad_planets_are_refused_and_a_plain_one_is_stored_as_before():
    assert vars(fr.CentralGravity(1)) == {"mu": 1} and "j2=0.00108262668" in repr(EARTH)
    for options, message in ({"j2": 1e-3}, "Give the radius"), ({"j2": 1082.6}, "pure number"):
        with pytest.raises(fr.ModelError, match=message):
            fr.CentralGravity(1, **options)
