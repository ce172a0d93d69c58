"""Going on from a state, and stopping."""

import _thread
import pickle
import threading

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from pytest import approx

import femrigid as fr

G, ROPE = 10, fr.Cable(1e5, 0.2, axial_damping=200)
LINES = pytest.mark.parametrize("kind", [fr.Tether, fr.LinkChain])


def model_of(*components):
    model = fr.Model(gravity=(0, 0, -G))
    for component in components:
        model.add(component)
    return model


def swing(kind, segments=6):
    ship = fr.DrivenBody((1 - sp.cos(fr.t), 0, 0), angles=(0, 0.1 * fr.t**2, 0))
    box = fr.RigidBody(9, (1, 2, 2), position=(2, 0, -3), center_of_mass=(0, 0.1, 0), name="box")
    flap = fr.RigidBody(1, (0.1, 0.1, 0.1), position=(2.5, 0, -3.5))
    return model_of(
        kind(ROPE, ship.point((1, 0, 0)), box.point((0, 0, 0.3)), segments=segments, name="line"),
        fr.Hinge(box, flap, (2, 0, -3.5), (0, 1, 0)),
        fr.Spring(box.point(), flap.point(), 30),
        fr.DistanceJoint(flap.point(), fr.PointMass(1, (2.5, 1, -4), name="bob")),
    )


@LINES
@pytest.mark.parametrize("match", ["identity", "name", "pickle"])
def test_a_run_in_two_halves_is_the_whole_run(kind, match):
    model = swing(kind)
    whole = fr.simulate(model, 1, tolerance=1e-8)
    half = whole.at(0.5) if match != "pickle" else pickle.loads(pickle.dumps(whole.at(0.5)))
    rest = fr.simulate(swing(kind) if match == "name" else model, 0.5, start=half, tolerance=1e-8)
    assert rest.time[[0, -1]] == approx([0.5, 1])
    assert_allclose(rest["bob"].position[-1], whole["bob"].position[-1], atol=1e-5)
    assert rest.energy.total[0] == approx(half.energy.total)


def test_a_load_flies_off_without_its_line():
    load = fr.PointMass(5, (3, 0, -1))
    last = fr.simulate(model_of(fr.Tether(ROPE, (0, 0, 0), load, name="line")), 1).at(1)
    with pytest.warns(UserWarning, match="holds 'line', which the model lacks"):
        flight = fr.simulate(model_of(load), 2, start=last)
    expected = last[load].position + 2 * last[load].velocity - (0, 0, 2 * G)
    assert_allclose(flight[load].position[-1], expected, atol=1e-8)


@LINES
def test_a_line_added_later_starts_from_where_its_ends_are_then(kind):
    load = fr.PointMass(5, (0, 0, 0), velocity=(3, 0, 10))
    model = model_of(load)
    top = fr.simulate(model, 1).at(1)
    line = model.add(kind(ROPE, (3, 0, 9), load, name="new"))
    with pytest.warns(UserWarning, match=r"no values for \w+ 'new'"):
        result = fr.simulate(model, 0.2, start=top)
    assert_allclose(result[line].length, 4)


def test_a_spring_added_later_keeps_its_length_through_the_next_restart():
    load = fr.PointMass(5, (0, 0, 0), velocity=(0, 0, 10))
    model = model_of(load)
    top = fr.simulate(model, 1).at(1)
    spring = model.add(fr.Spring((0, 0, 9), load, 100))
    later = fr.simulate(model, 0.3, start=top).at(1.3)
    again = fr.Simulation(model, start=later).state[spring]
    assert again.tension == approx(100 * (again.length - 4))


def test_unnamed_parts_are_told_apart_by_identity_when_one_is_dropped():
    a, b = fr.PointMass(1, (0, 0, 0)), fr.PointMass(1, (5, 0, 0))
    last = fr.simulate(model_of(a, b), 1).at(1)
    with pytest.warns(UserWarning, match="'point_mass1', which the model lacks"):
        assert fr.Simulation(model_of(b), start=last).state[b].position == approx((5, 0, -5))


def test_one_kind_of_line_goes_on_from_the_other():
    rest = fr.equilibrium(swing(fr.LinkChain))
    assert_allclose(
        fr.Simulation(swing(fr.Tether), start=rest).state["line"].nodes, rest["line"].nodes
    )


def test_a_line_with_other_segments_than_the_state_is_refused():
    state = fr.Simulation(swing(fr.Tether)).state
    with pytest.raises(fr.ModelError, match=r"Tether 'line': nodes in the starting.*\(9, 3\)"):
        fr.simulate(swing(fr.Tether, 8), 1, start=state)


def test_a_joint_stays_in_its_place_on_a_ship_that_a_controller_has_moved():
    place, yaw = fr.Input((0, 0, 0)), fr.Input(0)
    ship = fr.DrivenBody(place, angles=(0, 0, yaw))
    mast = fr.RigidBody(1, (1, 1, 1), position=(2, 0, 0))
    model = model_of(fr.Weld(ship, mast))
    run = fr.Simulation(model)
    place.value, yaw.value = (5, 0, 0), np.pi / 2
    run.advance(1)
    state = run.state
    for _ in range(2):
        state = fr.simulate(model, 1, start=state).at(state.time + 1)
        assert_allclose(state[mast].position, (5, 2, 0), atol=1e-9)


def test_an_input_that_is_not_where_the_state_has_it_gets_a_warning():
    place = fr.Input((0, 0, 0))
    model = model_of(fr.DrivenPoint(place, name="hand"))
    state = fr.Simulation(model).state
    place.value = 3, 4, 0
    with pytest.warns(UserWarning, match="DrivenPoint 'hand' jumps by 5 m"):
        fr.Simulation(model, start=state)


@pytest.mark.parametrize("size", [1e-3, 1, 1e3])
def test_a_model_that_stands_still_restarts_without_a_warning(size):
    box = fr.RigidBody(9, np.full(3, size**2), position=(0, 0, -3 * size))
    model = model_of(fr.LinkChain(ROPE, (size, 0, 0), box.point((0.1 * size, 0, 0.3 * size))))
    state = rest = fr.equilibrium(model)
    for _ in range(3):
        state = fr.simulate(model, 1, start=state).at(state.time + 0.7031)
    assert_allclose(state[box].position, rest[box].position, atol=1e-7 * size)


def test_a_state_between_frames_turns_by_the_short_way():
    top = fr.RigidBody(1, (1, 1, 1), angular_velocity=(0, 0, 2))
    turned = fr.simulate(model_of(top), 4, save_every=1).at(1.75)[top].orientation
    assert abs(turned @ (np.cos(1.75), 0, 0, np.sin(1.75))) == approx(1)


def test_ctrl_c_stops_a_run_that_would_take_days(method):
    line = fr.Tether(ROPE, (0, 0, 0), fr.DrivenPoint((9, sp.sin(fr.t), 0)), segments=500)
    run = fr.Simulation(model_of(line), method=method)
    timer = threading.Timer(0.3, _thread.interrupt_main)
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        run.advance(1e7)
    assert 0 < run.time < 1e7


def test_a_run_that_overflows_says_so_and_keeps_only_finite_frames(method):
    bob = fr.PointMass(1, (0, 0, 0), name="bob")
    with pytest.raises(fr.SolverError, match=r"t = 35\d.*grows without limit") as caught:
        fr.simulate(model_of(fr.Force(bob, (sp.exp(fr.t), 0, 0))), 1000, method=method)
    result = caught.value.result
    assert len(result.time) > 1 and not result.complete
    assert np.isfinite(result[bob].position).all() and np.isfinite(result.energy.total).all()
