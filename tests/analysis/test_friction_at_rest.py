"""What friction and brakes hold in an equilibrium."""

import numpy as np
import pytest
from scipy.optimize import brentq

import femrigid as fr

G, RHO = 9.80665, 1025.0


def model_of(*components, **options):
    model = fr.Model(**options)
    for component in components:
        model.add(component)
    return model


@pytest.mark.parametrize("friction", [0.2, 0.7, 3])
def test_the_anchor_load_is_that_of_the_catenary_with_friction(friction):
    ea, span, height, length = 7.536e8, 796.7, 186.0, 835.35
    w = (113.35 - RHO * np.pi * 0.0766**2 / 4) * G

    def hanging(h):
        return brentq(lambda s: (np.hypot(h, w * s) - h) / w + w * s**2 / (2 * ea) - height, 0, 1e4)

    def anchor(h):
        return max(0.0, h - friction * w * (length - hanging(h)))

    def reach(h):
        s, laid_stretch = hanging(h), (h**2 - anchor(h) ** 2) / (2 * friction * w * ea)
        return length - s + laid_stretch + h / w * np.arcsinh(w * s / h) + h * s / ea

    h = brentq(lambda h: reach(h) - span, 1e3, 1.8e6)
    ends = (0, 0, -200), (span, 0, height - 200)
    line = fr.Tether(fr.Cable(ea, 113.35, diameter=0.0766), *ends, length=length, segments=100)
    model = model_of(fr.Water(), fr.Floor(-200, friction=friction), line)
    rest = fr.equilibrium(model)
    assert rest[line].start_force[0] == pytest.approx(anchor(h), abs=0.02 * h)
    assert abs(fr.simulate(model, 20, start=rest)[line].nodes - rest[line].nodes).max() < 1e-4
    smooth = fr.equilibrium(model, friction=False)[line]
    assert smooth.start_force[0] == pytest.approx(-smooth.end_force[0])


def test_rounding_does_not_grow_in_a_line_whose_friction_is_at_its_limit():
    cable, drifts = fr.Cable(7.536e8, 113.35, diameter=0.0766), []
    for span in 796.7 + 1e-9 * np.arange(5):
        line = fr.Tether(cable, (0, 0, -200), (span, 0, -14), length=835.35, segments=100)
        model = model_of(fr.Water(), fr.Floor(-200, friction=0.7), line)
        rest = fr.equilibrium(model)
        drifts.append(abs(fr.simulate(model, 20, start=rest)[line].nodes - rest[line].nodes).max())
    assert np.median(drifts) < 1e-5


@pytest.mark.parametrize(("current", "stays"), [(0.5, True), (3, False)])
def test_a_slack_cable_stays_on_the_seabed_until_drag_outdoes_friction(current, stays):
    path = [(0, 0, -50), (100, -20, -50), (200, 0, -50)]
    line = fr.Tether(fr.Cable(2e8, 40, diameter=0.1), path[0], path[-1], path=path, segments=40)
    model = model_of(fr.Water(current=(0, current, 0)), fr.Floor(-50, friction=0.6), line)
    middle = fr.equilibrium(model)[line].nodes[20, 1]
    assert middle == pytest.approx(-20, abs=0.05) if stays else middle > 15


@pytest.mark.parametrize(("stretch", "left"), [(0.3, 0.3), (2, 0.5 * 10 * G / 100)])
def test_a_spring_drags_a_mass_as_far_as_friction_lets_it(stretch, left):
    load = fr.PointMass(10, (1 + stretch, 0, 0))
    model = model_of(fr.Floor(0, friction=0.5), fr.Spring((0, 0, 0), load, 100, length=1))
    assert fr.equilibrium(model)[load].position[0] == pytest.approx(1 + left, abs=1e-3)
    # Stuck, it has no slow mode; on a smooth floor it has the spring's.
    assert fr.modes(model).frequencies[0] > 10
    slow = fr.modes(model, friction=False).frequencies
    assert abs(slow - np.sqrt(10) / (2 * np.pi)).min() < 1e-6


def test_friction_must_be_true_or_false():
    with pytest.raises(fr.ModelError, match=r"equilibrium: friction is 0\.5"):
        fr.equilibrium(fr.Model(), friction=0.5)


@pytest.mark.parametrize("kind", [fr.Tether, fr.LinkChain])
@pytest.mark.parametrize(("limit", "length"), [(2e4, 10), (500, 50)])
def test_a_brake_slips_only_above_its_limit(kind, limit, length):
    brake = fr.Winch((0, 0, 0), capacity=50, speed=0, max_tension=limit)
    line = kind(fr.Cable(2e6, 0.3), brake, fr.PointMass(1000, (0, 0, -10)), segment_length=2)
    assert fr.equilibrium(model_of(line))[brake].length == pytest.approx(length)


def test_a_brake_pays_out_until_it_holds_its_limit():
    brake = fr.Winch((0, 0, 0), capacity=50, speed=0, max_tension=300)
    load = fr.PointMass(1, (10, 0, 0))
    line = fr.Tether(fr.Cable(1e8, 0.01), brake, load, segments=5)
    model = model_of(line, fr.Spring(load, (30, 0, 0), 100, length=10), gravity=(0, 0, 0))
    rest = fr.equilibrium(model)[brake]
    assert (rest.length, rest.tension) == pytest.approx((17, 300), rel=1e-4)


@pytest.mark.parametrize("links", [20, 22, 30])
def test_a_very_light_slack_chain_comes_taut_over_a_rough_drum(links):
    path = [
        (-1, 0, 0),
        (-0.8, 0.1, -0.8),
        (-0.3, 0, 0.4),
        (0.4, 0, 0.4),
        (0.7, 0, -1),
        (1, 0, -0.3),
    ]
    load, drum = (
        fr.PointMass(2000, path[-1]),
        fr.Obstacle.cylinder(0.2, (0, -2, -0.1), (0, 2, -0.1)),
    )
    chain = fr.LinkChain(
        fr.Cable(1e6, 1e-6, diameter=0.01), path[0], load, path=path, segments=links
    )
    rest = fr.equilibrium(model_of(fr.Contact(chain, drum, friction=0.3)))
    assert rest[chain].tension[-1] == pytest.approx(2000 * G, rel=1e-6)
