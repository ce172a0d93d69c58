import numpy as np
import pytest
from pytest import approx

import femrigid as fr
from tests.tangents import assert_tangents_match

KINDS = pytest.mark.parametrize("kind", [fr.Tether, fr.LinkChain])


def lying(kind, cable, height=0.0, **floor):
    model = fr.Model(gravity=(0, 0, -10))
    model.add(fr.Floor(height, **floor))
    path = [(0, 0, height), (10, 0, height)]
    return model, model.add(kind(cable, path[0], path=path, segments=10))


@KINDS
@pytest.mark.parametrize("height", [0, -4000])
def test_line_sinks_until_the_pressure_on_its_diameter_carries_it(kind, height):
    cable = fr.Cable(1e6, 20, diameter=0.1, axial_damping=1e3)
    model, line = lying(kind, cable, height, stiffness=1e6, damping=2e4)
    nodes = fr.simulate(model, 3)[line].nodes[-1]
    assert height - nodes[5:, 2] == approx(20 * 10 / (1e6 * 0.1), rel=1e-2)


@KINDS
def test_line_without_a_diameter_is_carried(kind):
    model, line = lying(kind, fr.Cable(1e6, 2))
    assert fr.simulate(model, 1)[line].nodes[..., 2].min() > -1e-3


def test_dropped_mass_comes_to_rest_on_its_radius_and_never_gains_energy():
    model = fr.Model()
    model.add(fr.Floor(1))
    ball = model.add(fr.PointMass(3, (0, 0, 2), radius=0.1))
    result = fr.simulate(model, 3)
    assert result[ball].position[-1, 2] == approx(1.1, abs=5e-4)
    assert np.diff(result.energy.total).max() < 1e-6


def test_floor_does_not_hold_back_what_leaves_it():
    model = fr.Model(gravity=(0, 0, 0))
    model.add(fr.Floor(0, friction=1))
    ball = model.add(fr.PointMass(3, (0, 0, 0), (1, 0, 2)))
    assert fr.simulate(model, 1)[ball].velocity[-1] == approx((1, 0, 2))


def test_sliding_mass_stops_after_its_braking_distance_and_stays():
    model = fr.Model(gravity=(0, 0, -10))
    model.add(fr.Floor(0, friction=0.4))
    puck = model.add(fr.PointMass(3, (0, 0, 0), (3, 4, 0)))
    position = fr.simulate(model, 100, save_every=10)[puck].position
    assert position[1:, :2] == approx(np.tile((0.6, 0.8), (10, 1)) * 25 / (2 * 4), rel=1e-3)


def test_slight_overlap_is_pushed_out_without_a_kick():
    model = fr.Model()
    model.add(fr.Floor(0))
    ball = model.add(fr.PointMass(3, (0, 0, 0.09), radius=0.1))
    result = fr.simulate(model, 1)[ball]
    assert abs(result.velocity).max() < 0.05
    assert result.position[-1, 2] == approx(0.1, abs=5e-4)


def test_start_deep_under_the_floor_is_refused():
    model = fr.Model()
    model.add(fr.Floor(0, name="bed"))
    model.add(fr.PointMass(3, (0, 0, -2), name="clump"))
    with pytest.raises(fr.ModelError, match="'clump' starts 2 m deep in Floor 'bed'"):
        fr.simulate(model, 1)


def test_second_floor_is_refused():
    model = fr.Model()
    model.add(fr.Floor(0))
    with pytest.raises(fr.ModelError, match="already has Floor 'floor1'"):
        model.add(fr.Floor(1))


@pytest.mark.parametrize("shake", [1e-3, 0.1])
def test_tangent_matches_in_sticking_and_sliding(shake):
    model = fr.Model()
    model.add(fr.Floor(1, friction=0.5, stiffness=1e5, damping=1e4))
    model.add(fr.Tether(fr.Cable(1e3, 2, diameter=0.1), (0, 0, 0), (3, 0, 0), length=2, segments=3))
    with pytest.warns(UserWarning, match="stretched"):
        assert_tangents_match(model, shake=shake, rtol=1e-5)
