import numpy as np
import pytest
from pytest import approx

import femrigid as fr
from tests.extension import model_of

CORD = fr.Cable(1e4, 0.01, axial_damping=10)


def height(state):
    return state["m"].position[2]


def thrown(z=0.0, speed=10.0):
    return model_of(fr.PointMass(1, (0, 0, z), (0, 0, speed), name="m"))


@pytest.mark.parametrize("save_every", [0.001, 0.3, 0.5])
def test_a_throw_from_zero_ends_where_it_lands(save_every):
    result = fr.simulate(thrown(), 50, save_every=save_every, until=height)
    assert result.time[-1] == approx(2, abs=1e-8) and result.complete
    assert np.diff(result.time[:-1]) == approx(save_every) and (np.diff(result.time) > 0).all()


def test_a_run_whose_sign_never_changes_is_the_plain_run():
    model = model_of(fr.Tether(CORD, (0, 0, 0), fr.PointMass(1, (1, 0, 0), name="m")))
    plain, watched = fr.simulate(model, 1), fr.simulate(model, 1, until=lambda x: height(x) + 5)
    assert np.array_equal(watched.time, plain.time)
    assert watched["m"].position == approx(plain["m"].position, abs=1e-4)


def test_nothing_from_beyond_the_end_is_left(method):
    """The line would snap taut and break, and the other winch would run out and warn."""
    mass, winch = (
        fr.PointMass(1, (0, 0, -0.5), name="m"),
        fr.Winch((5, 0, 0), capacity=1.3, speed=1),
    )
    line = fr.Tether(
        fr.Cable(1e4, 1e-6), fr.Release((0, 0, 0), max_tension=100), mass, length=1, segments=1
    )
    other = fr.Tether(CORD, winch, fr.PointMass(1, (5, 0, -1), (0, 0, -1)), segments=2)
    model = model_of(line, other)
    result = fr.simulate(model, 1, save_every=1, until=lambda x: height(x) + 0.8, method=method)
    assert result.time[-1] == approx(0.06**0.5, rel=1e-5)
    assert result[line].peak_tension.max() == 0 and not result.events
    with pytest.warns(fr.FemrigidWarning, match="Winch") as notices:
        later = fr.simulate(model, 1, save_every=1, until=lambda x: height(x) + 1.2, method=method)
    assert len(notices) == 1 and later[line].peak_tension.max() == approx(100, rel=0.01)
    assert [event.kind for event in later.events].count("release") == 1


def test_a_failure_beyond_the_end_is_none():
    model = model_of(fr.PointMass(1, (0, 0, 0), name="m"), gravity=(0, 0, 0))
    model.add(fr.Force(model["m"], (0, 0, 1 / (2 - fr.t) ** 3)))
    result = fr.simulate(model, 3, save_every=3, until=lambda x: x["m"].velocity[2] - 0.375)
    assert result.time[-1] == approx(1, rel=1e-4)
    with pytest.raises(fr.SolverError) as failure:
        fr.simulate(model, 3, save_every=0.3, until=lambda x: 1.0)
    assert failure.value.result.time[-1] == approx(1.8)


def test_a_stored_run_ends_there_and_stays_ended(tmp_path):
    options = {"save_every": 0.3, "until": height, "output": tmp_path / "run.h5", "resume": True}
    assert fr.simulate(thrown(), 0.9, **options).time[-1] == approx(0.9)
    for _ in range(2):
        result = fr.simulate(thrown(), 9, **options)
        assert result.complete and result.time == approx([*np.arange(7) * 0.3, 2])


@pytest.mark.parametrize(
    "until",
    [3, lambda x: height(x) < 0, lambda x: x["m"].position, lambda x: np.nan, lambda x: None],
)
def test_what_gives_no_number_is_refused(until):
    with pytest.raises(fr.ModelError, match=r"simulate: until.* (Give a function|Return a finite)"):
        fr.simulate(thrown(), 1, until=until)
