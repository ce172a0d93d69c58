"""What counts as the same model, when a run goes on in its file."""

import os
from types import SimpleNamespace

import numpy as np
import pytest
from pytest import approx

import femrigid as fr
from tests.results import made
from tests.stored.models import model_of

ROPE = fr.Cable(1e5, 0.1, axial_damping=50)


def pushed(thrust):
    return model_of(fr.Force(fr.PointMass(2, (0, 0, 0), name="puck"), (thrust, 0, 0)))


def test_a_winch_law_counts_by_what_it_gives(tmp_path):
    settings = SimpleNamespace(tension=10, note="first")

    def model():
        winch = fr.Winch((0, 0, 0), capacity=9, tension=lambda _, v: settings.tension + 5 * v)
        return model_of(fr.Tether(ROPE, winch, fr.PointMass(1, (0, 0, -1)), segments=3))

    fr.simulate(model(), 0.1, output=(path := tmp_path / "run.h5"))
    settings.note = "second"
    assert fr.simulate(model(), 0.2, output=path, resume=True).time[-1] == approx(0.2)
    settings.tension = 12
    with pytest.raises(fr.ModelError, match="the law of a winch, 'winch1', has changed"):
        fr.simulate(model(), 0.3, output=path, resume=True)


def test_a_controller_resumes_with_its_own_model_to_the_bit(tmp_path):
    def build():
        # The line takes its length from where the input starts.
        place, thrust = fr.Input((0, 0, 0)), fr.Input(0)
        load = fr.PointMass(5, (0, 0, -2), name="load")
        line = fr.Tether(ROPE, fr.DrivenPoint(place), load, segments=3)
        return model_of(line, fr.Force(load, (0, thrust, 0))), place.value, thrust

    def steer(model, place, thrust, calls, **options):
        with fr.Simulation(model, **options) as run:
            for _ in range(calls):
                place[[0, 2]] += 0.01
                thrust.value += 10
                run.advance(0.1)
        return run.result

    parts = build()
    for _ in range(2):
        resumed = steer(*parts, 3, output=tmp_path / "run.h5", resume=True)
    made.assert_same(resumed, steer(*build(), 6))


def test_simulate_takes_an_inputs_new_value_from_where_it_resumes(tmp_path):
    model = pushed(thrust := fr.Input(2))
    fr.simulate(model, 1, output=(path := tmp_path / "run.h5"))
    thrust.value = 6
    with pytest.warns(fr.FemrigidWarning, match=r"Input\(6.0\) had another value"):
        fr.simulate(model, 2, output=path, resume=True)
    assert fr.simulate(model, 3, output=path, resume=True)["puck"].velocity[-1, 0] == approx(7)


def test_simulate_does_not_let_a_position_jump(tmp_path):
    top = fr.DrivenPoint(place := fr.Input((0, 0, 0)))
    model = model_of(fr.Spring(top, fr.PointMass(1, (0, 0, -1)), 100))
    fr.simulate(model, 1, output=(path := tmp_path / "run.h5"))
    place.value, before = (1, 0, 0), path.read_bytes()
    with pytest.raises(fr.ModelError, match="is a position or an angle"):
        fr.simulate(model, 2, output=path, resume=True)
    assert path.read_bytes() == before and np.array_equal(place.value, (1, 0, 0))


def test_an_input_in_place_of_a_number_is_another_model(tmp_path):
    fr.simulate(pushed(2), 1, output=(path := tmp_path / "run.h5"))
    with pytest.raises(fr.ModelError, match="Force 'force1' has changed"):
        fr.simulate(pushed(fr.Input(2)), 2, output=path, resume=True)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_process_neither_keeps_the_lock_nor_frees_it(tmp_path):
    model, options = pushed(2), {"output": tmp_path / "run.h5", "resume": True}
    (started, say_started), (done, say_done) = os.pipe(), os.pipe()
    with fr.Simulation(model, **options) as run:
        run.advance(1)
        if not (child := os.fork()):
            try:
                run.close()
                os.close(say_done)
                os.write(say_started, b"!")
                os.read(done, 1)
            finally:
                os._exit(0)
        os.read(started, 1)
        with pytest.raises(fr.ModelError, match="is in use"):
            fr.Simulation(model, **options)
    try:
        with fr.Simulation(model, **options) as run:
            assert run.time == 1
    finally:
        for end in started, say_started, done, say_done:
            os.close(end)
        os.waitpid(child, 0)
