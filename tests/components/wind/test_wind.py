import pickle

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from pytest import approx

import femrigid as fr
from tests.tangents import assert_tangents_match

G = 9.80665


def model_of(*parts):
    model = fr.Model()
    for part in parts:
        model.add(part)
    return model


@pytest.mark.parametrize("surface", [None, 30, -5000])
@pytest.mark.parametrize("shear", [0, 0.2])
def test_the_profile_starts_at_the_still_surface(surface, shear):
    heights = np.array([-1, 0, 0.01, 20, 80])
    drags = [fr.WindDrag((0, 0, z + (surface or 0)), 2) for z in heights]
    water = [] if surface is None else [fr.Water(surface=surface)]
    wind = fr.Wind((3, -4, 0), density=1.1, height=20, shear=shear)
    state = fr.equilibrium(model_of(wind, *water, *drags))
    factor = (heights >= 0) * (heights.clip(0) / 20) ** shear
    assert_allclose([state[x].wind for x in drags], np.outer(factor, (3, -4, 0)))
    assert_allclose([state[x].force for x in drags], np.outer(5.5 * factor**2, (3, -4, 0)))


def test_still_air_resists_a_fall_but_there_is_none_under_water(method):
    ball = fr.PointMass(80, (0, 0, 100))
    drag = fr.WindDrag(ball, 0.5)
    result = fr.simulate(model_of(fr.Wind((0, 0, 0)), drag), 15, method=method)
    terminal = np.sqrt(160 * G / (1.225 * 0.5))
    speed = terminal * np.tanh(G * result.time / terminal)
    assert_allclose(-result[ball].velocity[:, 2], speed, atol=1e-3 * terminal)
    diver = fr.WindDrag(fr.DrivenPoint((fr.t, 0, -1)), 1)
    assert not fr.simulate(model_of(fr.Wind((9, 0, 0)), fr.Water(), diver), 1)[diver].force.any()


def test_three_areas_turn_with_the_body_in_a_gust():
    body = fr.DrivenBody((2 * fr.t, 0, 10), angles=(0, 0, np.pi / 2))
    drag = fr.WindDrag(body.point((1, 0, 0)), (2, 30, 5))
    result = fr.simulate(model_of(fr.Wind((10 + 4 * sp.sin(fr.t), 3, 0)), drag), 5)
    along = 8 + 4 * np.sin(result.time)
    exact = 1.225 / 2 * np.hypot(along, 3) * np.array([30 * along, 6 + 0 * along, 0 * along])
    assert_allclose(result[drag].force, exact.T, atol=1e-9)


def test_a_pendulum_leans_in_the_wind_and_swings_faster():
    bob = fr.PointMass(10, (0, 0, 6))
    model = model_of(fr.DistanceJoint((0, 0, 10), bob), fr.WindDrag(bob, 1), fr.Wind((12, 0, 0)))
    push, found = 1.225 / 2 * 144 / 10, fr.modes(model)
    assert fr.equilibrium(model)[bob].position[0] == approx(4 * push / np.hypot(push, G))
    assert_allclose(2 * np.pi * found.frequencies, np.sqrt(np.hypot(push, G) / 4), rtol=1e-6)


def test_tangents_match():
    body = fr.RigidBody(9, (1, 2, 2), position=(0, 0, 4), orientation=(0.9, 0.2, -0.3, 0.1))
    wind = fr.Wind((9, 2, 1), shear=0.3)
    assert_tangents_match(model_of(wind, fr.WindDrag(body.point((1, 2, 0)), (1, 2, 3))), shake=0.3)


def test_it_is_stored_pickled_and_resumed(tmp_path):
    bob = fr.PointMass(10, (0, 0, 6))
    gusts = fr.Wind(fr.Table([0, 2, 5], [(3, 0, 0), (12, 2, 0), (5, -4, 0)]), shear=0.1)
    model = model_of(fr.Spring((0, 0, 10), bob, 900), drag := fr.WindDrag(bob, 1), gusts)
    whole = fr.simulate(model, 6, save_every=0.5)
    fr.simulate(model, 3, save_every=0.5, output=tmp_path / "run.h5")
    copy = pickle.loads(pickle.dumps(model))
    resumed = fr.simulate(copy, 6, output=tmp_path / "run.h5", resume=True)
    assert copy.wind.shear == 0.1
    assert_allclose(resumed[drag.name].force, whole[drag].force, atol=0.01)


def test_neither_does_anything_without_the_other():
    drag = fr.WindDrag((0, 0, 1), 1)
    with pytest.warns(fr.FemrigidWarning, match="'wind_drag1' does nothing.* Add a Wind"):
        assert not fr.simulate(model_of(drag), 1)[drag].force.any()
    with pytest.warns(fr.FemrigidWarning, match="only through a WindDrag"):
        fr.simulate(model_of(fr.Wind((1, 0, 0)), fr.PointMass(1, (0, 0, 0))), 1)
    assert fr.Model().wind is None


def in_orbit():
    model = fr.Model(fr.CentralGravity(4e14))
    model.add(fr.Wind((1, 0, 0)))
    model.add(fr.WindDrag(fr.PointMass(1, (7e6, 0, 0), (0, 7500, 0)), 1))
    return fr.simulate(model, 1)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: fr.Wind(20), "velocity is 20"),
        (lambda: fr.Wind((1, 0, 0), shear=14), "shear is 14. Give an exponent from 0 to 1"),
        (lambda: fr.Wind((1, 0, 0), height=0), "height is 0"),
        (lambda: fr.WindDrag((0, 0, 0), -1), "drag_area is -1"),
        (lambda: fr.WindDrag(fr.RigidBody(1, (1, 1, 1)), 1), "Say where on it"),
        (lambda: model_of(fr.Wind((1, 0, 0)), fr.Wind((2, 0, 0))), "takes only one"),
        (lambda: fr.simulate(model_of(fr.WindDrag((0, 0, 1), (1, 2, 3))), 1), "has no axes"),
        (in_orbit, "level ground"),
    ],
)
def test_bad_values_are_refused_by_name(make, message):
    with pytest.raises(fr.ModelError, match=message):
        make()
