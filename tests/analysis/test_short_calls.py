"""A short call of `advance` is one compiled call, and a state is read field by field."""

import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import femrigid as fr
from benchmarks import wet_models
from femrigid.analysis import fingerprint, recorder
from femrigid.analysis.driver import Driver
from tests.extension import model_of


def rig(far=0.0):
    """A steered top, a thrust, a winch and a hook that lets go at 0.35 s."""
    top, thrust = fr.Input((far, 0, 0)), fr.Input(0)
    box = fr.RigidBody(5, (1, 2, 2), center_of_mass=(0.1, 0, 0), position=(far, 0, -3), name="box")
    rope, crane = fr.Cable(1e5, 0.2, axial_damping=100), fr.DrivenPoint(top)
    hook, bob = fr.Release(box.point(), time=0.35), fr.PointMass(1, (far, 0, -4), name="bob")
    model = model_of(
        fr.Tether(rope, fr.Winch(crane, capacity=5, speed=0.2), box.point(), segments=4),
        fr.Tether(rope, hook, bob, segments=3, name="pendant"),
        fr.Force(box.point(), (thrust, 0, 0)),
    )
    return model, top, thrust


def drive(run, top, thrust, calls=60, dt=0.01):
    for k in range(calls):
        top.value, thrust.value = (top.value[0], 1e-5 * k * k, 0.0), np.sin(k)
        run.advance(dt)
        yield run.state


def assert_same(first, second, tolerance=0.0):
    assert list(first) == list(second)
    for name in first:
        for field, values in first[name].fields.items():
            assert_allclose(values, second[name].fields[field], tolerance, tolerance, err_msg=field)


@pytest.mark.parametrize("save_every", [None, 0.004, 0.01, 0.025])
def test_it_gives_what_a_call_in_slices_gives(save_every):
    results = []
    for in_slices in False, True:
        model, *inputs = rig()
        run = fr.Simulation(model, save_every=save_every, method="implicit")
        if in_slices:
            run._driver.calls.longest = 0.0
        *_, last = drive(run, *inputs)
        results.append((run.result, last))
    (short, state), (sliced, other) = results
    assert_array_equal(short.time, sliced.time)
    assert short.events == sliced.events == state.events != ()
    assert_same(short, sliced)
    assert_same(state, other)


@pytest.mark.parametrize("far", [0.0, 1e6])
def test_a_state_that_is_read_later_has_its_own_frame(far, method):
    model, *inputs = rig(far)
    run = fr.Simulation(model, method=method)
    states = list(drive(run, *inputs, calls=1500, dt=0.001))
    result = run.result
    for k in 0, 340, 360, 1200, 1499:
        state = states[k]
        assert (state.time, len(state.events)) == (result.time[k + 1], k > 350)
        assert state.energy.total == result.energy.total[k + 1]
        for name in state:
            for field in dir(state[name]):
                if field in result[name].fields:
                    found, stored = getattr(state[name], field), getattr(result[name], field)
                    assert_allclose(found, stored[k + 1], 1e-14, 1e-14, err_msg=field)


def test_a_state_can_be_edited_copied_and_started_from():
    model, *inputs = rig()
    *_, state = drive(fr.Simulation(model), *inputs, calls=5)
    before = state["bob"].position.copy()
    state["bob"].velocity[0] += 2
    state["box"].angular_velocity = np.array([0, 0, 0.5])
    assert_array_equal(state["bob"].position, before)
    with pytest.raises(fr.ModelError, match="has no setting 'velocty'"):
        state["bob"].velocty = 0
    for twin in pickle.loads(pickle.dumps(state)), copy.deepcopy(state):
        assert type(twin) is fr.State and fingerprint.of_value(twin) == fingerprint.of_value(state)
    for start in state, twin:
        first = fr.Simulation(model, start=start).state
        assert first["bob"].velocity[0] == pytest.approx(2, abs=0.01)
        assert first["box"].angular_velocity.tolist() == [0, 0, 0.5]


@pytest.mark.parametrize(
    "value",
    [
        (0.0, np.nan, 0),
        [np.inf, -np.inf, 0.0],
        (1.0, 2),
        ("1", 2.0, 3),
        (1j, 0.0, 0),
        np.ones((3, 3)),
    ],
    ids=repr,
)
def test_a_bad_vector_is_refused_when_it_is_set(value):
    steer = fr.Input((1, 2, 3))
    with pytest.raises(fr.ModelError, match="Input: value is"):
        steer.value = value
    assert steer.value.tolist() == [1, 2, 3]


def test_a_vector_is_copied_when_it_is_set_and_checked_if_it_is_changed_in_place():
    force, puck, given = fr.Input((0, 0, 0)), fr.PointMass(2, (0, 0, 0)), np.array([2.0, 0, 0])
    run = fr.Simulation(model_of(fr.Force(puck, force), gravity=(0, 0, 0)))
    force.value = given
    given[0] = 9
    run.advance(1.0)
    force.value[1] = np.nan
    with pytest.raises(fr.ModelError, match="Input: value is nan"):
        run.advance(1.0)
    force.value[1] = 4
    run.advance(1.0)
    assert run.time == 2 and run.state[puck].velocity == pytest.approx([2, 2, 0])


@pytest.mark.parametrize("dt", [0.0, -1.0, np.nan, np.inf, 1e-20])
def test_a_bad_time_is_refused_and_changes_nothing(dt):
    run = fr.Simulation(model_of(fr.PointMass(1, (0, 0, 0))))
    run.advance(1.0)
    with pytest.raises(fr.ModelError, match="advance: dt is"):
        run.advance(dt)
    run.advance(1.0)
    assert run.result.time.tolist() == [0, 1, 2]


def test_the_limit_on_frames_holds_to_the_frame(monkeypatch):
    monkeypatch.setattr(recorder, "MAX_FRAMES", 40)
    run = fr.Simulation(model_of(fr.PointMass(1, (0, 0, 0))))
    with pytest.raises(fr.ModelError, match="would store 41 frames"):
        for _ in range(50):
            run.advance(0.1)
    assert len(run.result.time) == 40 and run.time == run.result.time[-1]


def test_a_warning_comes_within_a_sixteenth_of_the_calls():
    rope = fr.Cable.from_table([0.1], [100], 0.01, axial_damping=1)
    end = fr.DrivenPoint((1 + 0.1 * fr.t, 0, 0))
    run = fr.Simulation(model_of(fr.Tether(rope, (0, 0, 0), end, segments=1), gravity=(0, 0, 0)))
    with pytest.raises(UserWarning, match="the table of its cable ends"):
        for _ in range(2000):
            run.advance(0.001)
    assert 1 < run.time < 1.07


def test_a_change_of_method_at_the_end_of_a_call_is_made_once(monkeypatch):
    """If it were left undone, every later call would go through Python to ask for it again."""
    model = wet_models.surging_mooring(20)
    run, slices = fr.Simulation(model, start=fr.equilibrium(model)), []
    whole = Driver.run
    monkeypatch.setattr(Driver, "run", lambda *x, **y: slices.append(whole(*x, **y)))
    for _ in range(15_000):
        run.advance(0.05)
    assert run.result.stats.method == "explicit" and 3 <= len(slices) < 20
