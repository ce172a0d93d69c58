"""A winch feeds a tackle, under each of its controls. The block has 1000 kg, on four falls."""

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from pytest import approx

import femrigid as fr
from tests.components.sheaves.rigs import G, from_rest, ramp, tackle

ROUTE, SHARE = 40 + 0.6 * np.pi, 1000 * G / 4


@pytest.mark.parametrize(
    ("control", "pull"),
    [
        ({"tension": 2000}, 2000),
        ({"tension": 3000}, 3000),
        ({"tension": 3000, "max_tension": 2600}, 2600),
        ({"speed": 0, "max_tension": 2000}, 2000),
    ],
)
def test_a_held_tension_gives_the_block_a_steady_acceleration(control, pull):
    result = fr.simulate(tackle(**control), 1.5, save_every=0.5)
    gain = 4 * pull / 1000 - G
    assert np.diff(result["block"].velocity[1:, 2]) == approx(gain / 2, rel=2e-3)
    assert result["winch"].tension[1:] == approx(pull, rel=1e-3)
    assert result["winch"].speed[-1] == approx(-4 * result["block"].velocity[-1, 2], rel=1e-3)


def test_a_brake_sticks_again_when_the_load_is_back_at_its_speed():
    step = sp.Piecewise((0, fr.t < 0.1), (-1, True))
    result = from_rest(tackle(speed=step, max_tension=2700), 2)
    assert [event.kind for event in result.events][:2] == ["slip", "stick"]
    assert result["winch"].tension.max() == approx(2700, rel=2e-3)
    assert result["winch"].speed[-1] == approx(-1)


def test_a_tension_law_finds_its_length_and_a_loose_brake_pays_all_out():
    model = tackle(tension=lambda length, speed: 2000 + 100 * (length - 43) + 300 * speed)
    assert fr.equilibrium(model)["line"].length == approx(43 + (SHARE - 2000) / 100, abs=0.01)
    assert fr.equilibrium(tackle(speed=0, max_tension=2000))["line"].length == approx(60)


def test_it_stops_when_all_is_paid_out():
    model = tackle(speed=ramp(1))
    model["winch"].capacity = 43
    with pytest.warns(fr.FemrigidWarning, match="all of its 43 m are paid out"):
        result = from_rest(model, 5)
    drop = result["block"].position[0, 2] - result["block"].position[-1, 2]
    assert drop == approx((43 - ROUTE) / 4, rel=2e-3)


def test_an_input_steers_it_and_its_work_is_the_gain_in_height():
    command = fr.Input(0)
    model = tackle(speed=command)
    run = fr.Simulation(model, start=fr.equilibrium(model))
    for speed in -(np.sin(np.linspace(0, np.pi, 41)) ** 2):
        command.value = speed
        run.advance(0.1)
    assert run.state["line"].length == approx(ROUTE - 2)
    assert run.state["winch"].work == approx(2 * SHARE, rel=5e-3)


def test_a_free_carrier_keeps_its_momentum_through_a_jump_in_speed():
    boat, load = fr.PointMass(50, (0, 0, 0)), fr.PointMass(20, (5, 4, 0))
    buoy, step = fr.PointMass(30, (5, 0, 0)), sp.Piecewise((0, fr.t < 0.5), (-0.5, True))
    model, winch = fr.Model((0, 0, 0)), fr.Winch(boat, capacity=12, speed=step)
    cable = fr.Cable(1e5, 2, axial_damping=200)
    line = model.add(fr.Tether(cable, winch, load, sheaves=[fr.Sheave(buoy)], segments=6))
    result = fr.simulate(model, 1.5)
    rope = result[line]
    moment = np.einsum("fs,fsk->fk", rope.rest_lengths, rope.nodes[:, 1:] + rope.nodes[:, :-1])
    moment += 2 * (12 - rope.length)[:, None] * result[boat].position
    moment += sum(x.mass * result[x].position for x in (boat, buoy, load))
    assert abs(result[load].position[-1] - load.position).max() > 0.1
    assert_allclose(moment, moment[:1].repeat(len(moment), axis=0), atol=124 * 2e-4)
