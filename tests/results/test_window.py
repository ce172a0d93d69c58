import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import femrigid as fr
from femrigid.results import series
from tests.analysis.test_interval_peaks import SNAP, slack_drop
from tests.results import made
from tests.stored import models
from tests.stored.test_format1 import FOLDER


@pytest.fixture(scope="module")
def bounces():
    model = slack_drop()
    model.add(fr.Spring((1, 0, 0), fr.PointMass(1, (1, 0, -1)), 30, name="spring"))
    return fr.simulate(model, 2, save_every=0.25)


@pytest.fixture(params=["memory", "file"])
def run(request, bounces, tmp_path, monkeypatch):
    monkeypatch.setattr(series, "_BLOCK", 100)
    return bounces if request.param == "memory" else fr.load_result(bounces.save(tmp_path / "a"))


def test_it_has_the_frames_from_start_to_end(run, bounces):
    window = run.window(0.5, 1.3)
    assert isinstance(window, fr.Result) and window.complete
    assert_array_equal(window.time, [0.5, 0.75, 1, 1.25])
    assert_array_equal(window["line"].nodes, bounces["line"].nodes[2:6])
    assert_array_equal(window.energy.total, bounces.energy.total[2:6])
    assert_array_equal(window.at(0.8)["line"].nodes, bounces.at(0.8)["line"].nodes)
    made.assert_same(run.window(), bounces)
    made.assert_same(run.window(-5, 9), bounces)


def test_no_peak_from_before_it_is_left_in_it_or_in_its_copies(run, bounces, tmp_path):
    window = run.window(0.5, 0.75)
    saved = fr.load_result(window.save(tmp_path / "window.h5"))
    for copy in (
        window,
        saved,
        pickle.loads(pickle.dumps(window)),
        run.window(0.25).window(0.5, 0.8),
    ):
        made.assert_same(copy.window(), bounces.window(0.5, 0.75))
        assert copy["line"].peak_tension == copy["line"].interval_peak_tension.max() == 0
    assert run["line"].peak_tension == pytest.approx(SNAP, rel=5e-3)
    assert run["line"].interval_peak_tension[2] == pytest.approx(SNAP, rel=5e-3)


def test_a_spring_has_the_peak_of_its_cosine(run):
    for start, end in (0.25, 0.75), (0.75, 1.25), (1.0, 1.0):
        exact = 9.81 * (1 - np.cos(np.sqrt(30) * np.linspace(start, end, 999)))
        assert_allclose(run.window(start, end)["spring"].peak_tension, [exact.max()], rtol=2e-3)


def test_a_member_has_the_peak_of_the_size_of_its_force():
    model = fr.Model()
    model.add(fr.Water(waves=fr.RegularWave(1, 4)))
    member = model.add(fr.Member(fr.WORLD, (0, 0, -3), (0, 0, -1), 0.5))
    coarse, fine = (fr.simulate(model, 4, save_every=x, step=0.01) for x in (0.5, 0.01))
    for start, end in (0.5, 1.5), (2, 2), (2, 3):
        exact = np.linalg.norm(fine.window(start, end)[member].force, axis=1).max()
        assert_allclose(coarse.window(start, end)[member].peak_force, [exact], rtol=1e-3)


def test_it_can_be_drawn_and_exported(run, tmp_path):
    window = run.window(0.5)
    assert len(window.to_csv(tmp_path / "a.csv").read_text().splitlines()) == 1 + 7
    assert window.to_html(tmp_path / "a.html").exists() and window.plot(tmp_path / "a.png")


def test_it_lists_no_later_event_and_a_run_goes_on_from_it():
    model, bob = fr.Model(), fr.PointMass(1, (0, 0, -1))
    model.add(fr.Tether(fr.Cable(1e4, 0.1), fr.Release((0, 0, 0), time=0.3), bob, segments=2))
    result = fr.simulate(model, 1, save_every=0.1)
    assert result.window(end=0.2).events == () and len(result.events) == 1
    again = fr.simulate(model, 0.5, start=result.window(0.5).at(0.5))
    assert again.events == result.events
    assert_allclose(again[bob].position[-1], result[bob].position[-1], atol=1e-3)


@pytest.mark.parametrize(
    ("times", "message"),
    [
        ((0.3, 0.4), "window: no frame lies from 0.3 to 0.4 s. The frames cover 0 to 2 s"),
        ((1, 0.5), "no frame lies from 1 to 0.5 s"),
        ((3,), "no frame lies"),
        ((np.nan,), "window: start is nan"),
        ((0, "1"), "window: end is '1'"),
    ],
)
def test_an_empty_one_is_refused(run, times, message):
    with pytest.raises(fr.ModelError, match=message):
        run.window(*times)


@pytest.mark.parametrize("name", ["mooring", "hoist", "orbit"])
def test_a_run_of_the_first_release_takes_the_peaks_of_its_frames_and_says_so(name):
    old = fr.load_result(FOLDER / f"{name}.h5")
    with pytest.warns(fr.FemrigidWarning, match="no peaks between frames"):
        window = old.window(2 * models.FRAME)
    lines = [key for key, record in old.records.items() if record.kind == "line"]
    assert lines
    for line in lines:
        assert_array_equal(window[line].peak_tension, old[line].tension[2:].max(axis=0))
        assert_allclose(window.statistics(line).mean, old[line].tension[2:].mean(axis=0))
