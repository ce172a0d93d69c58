import tracemalloc

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose, assert_array_equal

import femrigid as fr
from femrigid import report
from femrigid.results import series
from tests.analysis import runs
from tests.analysis.test_interval_peaks import SNAP, SNAP_TIME, slack_drop
from tests.results import made


@pytest.fixture(scope="module")
def swing():
    return fr.simulate(made.pendulum(segments=3), 1)


@pytest.mark.parametrize("stored", [False, True])
@pytest.mark.parametrize(
    ("name", "field", "magnitude", "distance"),
    [
        ("rope", "tension", False, [1, 3, 5]),
        ("rope", "nodes", False, [0, 2, 4, 6]),
        ("rope", "velocities", True, [0, 2, 4, 6]),
        ("rope", "curvature", False, [0, 2, 4, 6]),
        ("rope", "end_force", False, None),
        ("rope", "end_force", True, None),
        ("bob", "position", False, None),
    ],
)
def test_pieces_give_what_numpy_does(
    swing, name, field, magnitude, distance, stored, tmp_path, monkeypatch
):
    result = fr.load_result(swing.save(tmp_path / "a.h5")) if stored else swing
    monkeypatch.setattr(series, "_BLOCK", 1000)
    found, values = result.statistics(name, field, magnitude=magnitude), getattr(swing[name], field)
    values = np.linalg.norm(values, axis=-1) if magnitude else values
    assert_array_equal((found.minimum, found.maximum), (values.min(axis=0), values.max(axis=0)))
    assert_allclose((found.mean, found.std), (values.mean(axis=0), values.std(axis=0)), atol=1e-12)
    assert_array_equal(found.time_of_maximum, swing.time[values.argmax(axis=0)])
    assert len(str(found).splitlines()) == 2 + values[0].size
    if distance is None:
        assert found.distance is None
    else:
        assert_allclose(found.distance, np.multiply(distance, swing["rope"].length[0] / 6))


def test_a_small_motion_far_away_keeps_its_digits(monkeypatch):
    monkeypatch.setattr(series, "_BLOCK", 1000)
    time = np.arange(400) / 40
    place = 7e6 + 1e-3 * np.outer(np.sin(2 * np.pi * time), (1, 1, 1))
    result = made.result_of({"b": made.body(place, np.tile([1.0, 0, 0, 0], (400, 1)))}, time)
    assert_allclose(result.statistics("b", "position").std, 1e-3 / np.sqrt(2), rtol=1e-5)


def test_a_heading_may_swing_about_half_a_turn(monkeypatch):
    monkeypatch.setattr(series, "_BLOCK", 1000)
    model = fr.Model()
    model.add(fr.DrivenBody((0, 0, 0), angles=(0.1, -0.2, 3.1 + 0.3 * sp.sin(fr.t)), name="ship"))
    found = fr.simulate(model, 2 * np.pi).statistics("ship", "angles")
    assert_allclose((found.mean, found.maximum), [(0.1, -0.2, 3.1), (0.1, -0.2, 3.4)])


def test_tension_has_its_peak_between_frames_in_the_table_and_the_graph(tmp_path):
    found = fr.simulate(slack_drop(), 0.5, save_every=0.25).statistics("line")
    assert found.maximum == 0 and found.peak_tension == pytest.approx(SNAP, rel=5e-3)
    assert found.time_of_peak == pytest.approx(SNAP_TIME, abs=1e-3)
    assert str(found).splitlines()[-1].split()[-1].startswith("323.")
    (axes,) = found.plot(tmp_path / "range.png").axes
    drawn = {line.get_label(): line.get_ydata()[0] for line in axes.lines}
    assert drawn == {"peak": found.peak_tension[0], "maximum": 0, "mean": 0, "minimum": 0}
    assert axes.get_ylim()[0] < 0 < SNAP < axes.get_ylim()[1] and (tmp_path / "range.png").exists()


def test_distances_follow_sections_and_the_most_that_a_winch_has_out():
    model, rope = fr.Model(), fr.Cable(1e5, 1)
    line = model.add(fr.Tether([(rope, 4, 2), (rope, 3, 1)], (0, 0, 0), (7, 0, 0)))
    assert_allclose(fr.simulate(model, 0.01).statistics(line).distance, [1, 3, 5.5])
    hoist = runs.RUNS["hoist"]()
    distance = hoist.statistics("line", "nodes").distance
    assert distance[-1] == pytest.approx(hoist["line"].length.max()) and distance[1] == 0


def test_names_are_text_in_the_table_and_the_graph(tmp_path):
    result = made.awkward()
    for name in made.AWKWARD[6:11]:
        found = result.statistics(name, "nodes")
        assert len(str(found).splitlines()) == 2 + 5 * 3
        assert len(found.plot(tmp_path / "a.svg").axes) == 3


def test_bad_input_is_refused_by_name(swing, tmp_path):
    for call, message in [
        (lambda: swing.statistics("bob"), "field of 'bob' is 'tension'. Choose from: position"),
        (lambda: swing.statistics("rope", "diameter"), "is 'diameter'. Choose from.*laid_length"),
        (lambda: swing.statistics("rop"), "no values for 'rop'"),
        (lambda: swing.statistics("rope", magnitude="x"), "magnitude is 'x'"),
        (lambda: swing.statistics("rope", "touchdown"), "touchdown of 'rope' is not finite at t"),
        (lambda: swing.statistics("rope", "length").plot(), "not a field along a line"),
        (lambda: swing.statistics("rope").plot(tmp_path / "a.txt"), "End it in .png"),
    ]:
        with pytest.raises(fr.ModelError, match=message):
            call()


def test_a_stored_run_is_read_a_piece_at_a_time(tmp_path, monkeypatch):
    result = fr.simulate(made.pendulum(), 2, save_every=1e-4, output=tmp_path / "a.h5")
    monkeypatch.setattr(series, "_BLOCK", 2**14)
    curve = report.TNCurve(316, 3, 1e4)
    tracemalloc.start()
    try:
        window = result.window(0.1)
        window.statistics("rope"), window.statistics("rope", "nodes")
        report.fatigue(window, "rope", curve)
        assert tracemalloc.get_traced_memory()[1] < result["rope"].tension.nbytes / 2
    finally:
        tracemalloc.stop()
