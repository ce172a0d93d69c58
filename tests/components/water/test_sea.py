"""The waves' length, and the acceleration that follows the water."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy.integrate import solve_ivp
from scipy.optimize import brentq

import femrigid as fr
from tests.components.water.theory import RHO, G, airy, in_water

SHEAR = fr.Table([-40, 0], [(0, 0, 0), (1, 0, 0)])


def neutral(kind, drag_area=0.0):
    options = {"position": (0, 0, -10), "added_mass_coefficient": 0.5, "drag_area": drag_area}
    if kind == "point":
        return fr.PointMass(RHO, volume=1, **options)
    if kind == "body":
        return fr.RigidBody(RHO, (99, 99, 99), volume=1, **options)
    return fr.RigidBody.from_mesh(fr.Mesh.box((1, 1, 1)), RHO, **options)


def table_of(model):
    return fr.Simulation(model).state[model.water].waves


@pytest.mark.parametrize("kind", ["point", "body", "mesh"])
@pytest.mark.parametrize(("current", "ramp"), [((0, 0, 0), 24), ((0.75, 0, 0), 5), (SHEAR, 9)])
def test_a_neutral_body_moves_as_the_water_does(kind, current, ramp, within):
    body, sheared = neutral(kind), current is SHEAR
    body.velocity = (0.75, 0, 0) if sheared else current
    model = in_water(body, depth=40, current=current, waves=fr.RegularWave(2, 8, ramp=ramp))
    result = fr.simulate(model, 80, save_every=2)
    waves, carrier = result[model.water].waves, 1 if sheared else current[0]

    def velocity(t, x):
        grown = (1 - np.cos(np.pi * min(1, t / ramp))) / 2
        drift = 1 + x[2] / 40 if sheared else carrier
        return grown * airy(waves, 40, x, t, carrier)[0] + (drift, 0, 0)

    exact = solve_ivp(velocity, (0, 80), (0, 0, -10), t_eval=result.time, rtol=1e-8, atol=1e-8).y.T
    within(abs(result[body].position - exact).max(), 0.05 if kind == "mesh" else 0.005)


def test_a_neutral_line_does_not_sink():
    cable = fr.Cable(1e5, RHO * np.pi / 400, diameter=0.1, normal_drag=0)
    ends = (fr.PointMass(0, (0, y, -10)) for y in (0, 5))
    line = fr.Tether(cable, *ends, segments=4)
    result = fr.simulate(in_water(line, waves=fr.RegularWave(2, 8, ramp=16)), 80)
    orbit = np.exp(-10 * (np.pi / 4) ** 2 / G)
    assert abs(result[line].nodes[..., 2] + 10).max() == approx(orbit, rel=0.1)


@pytest.mark.parametrize("depth", [None, 6])
@pytest.mark.parametrize("speed", [1.5, -1.2])
def test_a_current_at_the_surface_changes_the_length_of_waves(depth, speed):
    current = fr.Table([-3, 3], [(9, 0, 0), (-9, 2 * speed, 0)])
    model = in_water(depth=depth, current=current, waves=fr.RegularWave(1, 6, heading=np.pi / 2))
    omega, bed = np.pi / 3, depth or np.inf
    k = brentq(lambda k: omega - k * speed - np.sqrt(G * k * np.tanh(k * bed)), 1e-3, 0.5)
    assert_allclose(table_of(model)[0, 1:4], (0, k, omega), atol=1e-10)
    assert model.water.elevation(0, np.pi / k, 0) == approx(-0.5)
    model.water.superpose = True
    k = table_of(model)[0, 2]
    assert G * k * np.tanh(k * bed) == approx(omega**2)


@pytest.mark.parametrize(("depth", "felt"), [(None, 12), (30, 30)])
def test_waves_take_their_depth_from_the_floor(depth, felt):
    model = in_water(fr.Floor(-10), surface=2, depth=depth, waves=fr.RegularWave(1, 14))
    k = brentq(lambda k: G * k * np.tanh(k * felt) - (np.pi / 7) ** 2, 1e-3, 1)
    assert table_of(model)[0, 1] == approx(k)
    assert model.water.elevation(np.pi / k, 0, 0) == approx(-0.5)


def test_waves_that_a_current_blocks_are_left_out():
    model = in_water(current=(-1.5, 0, 0), waves=fr.Jonswap(0.5, 7))
    with pytest.warns(fr.FemrigidWarning, match="1.5 m/s against the waves blocks .* under 3.9"):
        highest = table_of(model)[:, 3].max()
    assert 0.98 < highest / (G / (4 * 1.5)) < 1
    model.water.waves, model.water.depth = fr.RegularWave(0.1, 3), 9
    with pytest.warns(fr.FemrigidWarning, match="blocks 100 % of their energy.*no waves at all"):
        assert len(table_of(model)) == 0
    assert model.water.elevation(0, 0, 0) == 0


@pytest.mark.parametrize("superpose", [False, True])
def test_a_raft_rides_waves_on_a_current(superpose):
    mesh, speed = fr.Mesh.box((0.2, 0.2, 0.1)), 0 if superpose else 1.5
    raft = fr.RigidBody.from_mesh(mesh, RHO / 2, velocity=(speed, 0, 0), drag_area=0.02)
    waves = fr.RegularWave(2, 6, ramp=12)
    model = in_water(raft, depth=15, current=(speed, 0, 0), waves=waves, superpose=superpose)
    result = fr.simulate(model, 18)
    x, y, z = result[raft].position.T
    assert_allclose(z, model.water.elevation(x, y, result.time), atol=0.01)


def test_a_state_of_the_first_release_goes_on_in_its_own_sea():
    def sea(**options):
        return in_water(neutral("point"), current=(1, 0, 0), waves=fr.RegularWave(1, 6), **options)

    whole = fr.simulate(sea(superpose=True), 4, save_every=2)
    start, old = whole.at(2), whole["water1"].waves
    assert fr.simulate(sea(), 1, start=start)["water1"].waves[0, 1] < 0.9 * old[0, 1]
    start["water1"].constants.pop("superpose")
    for _ in range(2):
        start = (result := fr.simulate(sea(), 1, start=start)).at(start.time + 1)
        assert_allclose(result["water1"].waves, old)
    assert_allclose(start["point_mass1"].position, whole["point_mass1"].position[-1], atol=1e-4)


def test_superpose_is_checked_and_its_default_leaves_no_trace():
    assert "superpose" not in vars(fr.Water())
    with pytest.raises(fr.ModelError, match="superpose is 'yes'"):
        fr.Water(superpose="yes")
