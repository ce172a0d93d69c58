"""What would feel nothing gets one warning. The suite turns any other into an error."""

import pytest

import femrigid as fr
from tests.components.water.theory import in_water


def said(call, *arguments, **options):
    with pytest.warns(fr.FemrigidWarning) as caught:
        call(*arguments, **options)
    return [str(warning.message) for warning in caught]


@pytest.mark.parametrize("analysis", [fr.equilibrium, lambda model: fr.simulate(model, 1)])
def test_a_part_in_water_with_no_diameter_or_volume(analysis):
    load = fr.RigidBody(100, (5, 5, 5), position=(0, 0, -20), name="load")
    joint = fr.PointMass(0, (0, 0, -9))
    wire = fr.Tether(fr.Cable(1e6, 1), (0, 0, 1), joint, name="wire")
    rope = fr.Tether(fr.Cable(1e6, 1, diameter=0.01), joint, load.point())
    first, second = sorted(said(analysis, in_water(wire, rope)))
    assert first.startswith("RigidBody 'load' is in the water") and "no volume" in first
    assert second.startswith("Tether 'wire' is in the water") and "diameter is 0" in second


def test_a_dry_part_is_named_only_once_it_gets_wet_even_between_frames(method):
    bob = fr.PointMass(1, (0, 0, 2), name="bob")
    model = in_water(fr.Spring((0, 0, 9), bob, 9))
    fr.simulate(model, 0.5, method=method)
    (message,) = said(fr.simulate, model, 4.2, save_every=2.1, method=method)
    assert "PointMass 'bob' is in the water" in message


def test_what_sinks_through_the_bed():
    ball = fr.PointMass(100, (0, 0, -27), volume=0.01, name="ball")
    model = in_water(ball, surface=2, depth=30)
    fr.simulate(model, 0.3)
    (message,) = said(fr.simulate, model, 5)
    assert "'ball' sinks through the bed" in message and "Add Floor(-28)" in message
    model.add(fr.Floor(-28))
    fr.simulate(model, 1)


def test_a_drag_area_with_no_fluid():
    model = fr.Model()
    chute = model.add(fr.PointMass(1, (0, 0, 0), drag_area=0.5, name="parachute"))
    (message,) = said(fr.simulate, model, 1)
    assert "'parachute': its drag_area does nothing" in message and "Add a Water" in message
    model.add(fr.Water(density=1.2, surface=1e5))
    assert fr.simulate(model, 9)[chute].velocity[-1, 2] == pytest.approx(-((9.80665 / 0.3) ** 0.5))


def test_an_obstacle_in_no_contact():
    model = fr.Model()
    ball = model.add(fr.PointMass(1, (0, 0, 2), radius=0.1))
    rock = model.add(fr.Obstacle.sphere(1, name="rock"))
    (message,) = said(fr.simulate, model, 0.1)
    assert "Obstacle 'rock' is in no Contact" in message
    model.add(fr.Contact(ball, rock))
    fr.simulate(model, 0.1)
