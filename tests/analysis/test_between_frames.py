"""A state between two frames, and a run that starts from one."""

import pickle

import numpy as np
import pytest

import femrigid as fr

MU, RADIUS = 3.986004418e14, 7e6


@pytest.fixture
def swing():
    model, load = fr.Model(), fr.PointMass(100, (3, 0, -4), name="load")
    model.add(fr.Tether(fr.Cable(2e7, 0.3, axial_damping=2e4), (0, 0, 0), load, name="line"))
    return model, fr.simulate(model, 12, save_every=0.3)


def test_a_thrown_body_is_on_its_parabola_and_keeps_its_shape():
    model = fr.Model(gravity=(0, 0, -10))
    motion = {"velocity": (1, 2, 0), "angular_velocity": (0, 0, 2), "center_of_mass": (1, 0, 0)}
    body = model.add(fr.RigidBody(1, (1, 1, 1), **motion))
    state = fr.simulate(model, 2, save_every=1).at(0.3)[body]
    assert state.center_of_mass == pytest.approx([1.3, 1.2, -0.45], abs=1e-5)
    assert state.center_of_mass - state.position == pytest.approx(
        [np.cos(0.6), np.sin(0.6), 0], abs=1e-5
    )


def test_an_orbit_is_followed_between_frames_and_by_a_run_from_there():
    model = fr.Model(gravity=fr.CentralGravity(MU))
    probe = model.add(fr.PointMass(1, (RADIUS, 0, 0), (0, np.sqrt(MU / RADIUS), 0)))
    state = fr.simulate(model, 86400).at(216)
    assert np.linalg.norm(state[probe].position) == pytest.approx(RADIUS, abs=1e3)
    places = fr.simulate(model, 6000, start=state)[probe].position
    assert np.linalg.norm(places, axis=1) == pytest.approx(RADIUS, abs=1)


@pytest.mark.parametrize("pickled", [False, True])
def test_a_run_from_between_frames_has_no_false_peak(swing, pickled):
    model, whole = swing
    start = pickle.loads(pickle.dumps(whole.at(10))) if pickled else whole.at(10)
    rest = fr.simulate(model, 2, start=start)
    assert rest.time[0] == 10
    assert rest["line"].peak_tension.max() < 1.01 * whole["line"].peak_tension.max()
    assert rest["load"].position[-1] == pytest.approx(whole["load"].position[-1], abs=1e-3)


def test_a_line_is_cut_at_the_time_asked_for_and_not_at_the_frame_before(swing):
    model, whole = swing
    released = fr.Model()
    released.add(model["load"])
    with pytest.warns(fr.FemrigidWarning, match="which the model lacks"):
        flight = fr.simulate(released, 1, start=whole.at(10.1))
    right = fr.simulate(model, 10.1)["load"].velocity[-1]
    assert flight["load"].velocity[0] == pytest.approx(right, abs=1e-3)


def test_a_changed_model_starts_from_the_interpolated_state_and_says_so(swing):
    model, whole = swing
    model.gravity = (0, 20, -9)
    with pytest.warns(fr.FemrigidWarning, match=r"between two frames.*9\.9 s or 10\.2 s"):
        rest = fr.simulate(model, 0.01, start=whole.at(10))
    assert rest["load"].position[0] == pytest.approx(whole.at(10)["load"].position)


def test_an_edited_state_is_taken_as_it_is(swing):
    model, whole = swing
    state = whole.at(10)
    state["load"].velocity[1] = 1.0
    assert fr.simulate(model, 0.01, start=state)["load"].velocity[0, 1] == 1.0
