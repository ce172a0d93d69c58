import pickle

import numpy as np
import pytest
import rainflow
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import signal, stats

import femrigid as fr
from femrigid import report
from femrigid.report.cycles import Counter
from femrigid.results import series
from tests.analysis.test_interval_peaks import slack_drop
from tests.results import made
from tests.stored.test_format1 import FOLDER

CURVE = report.TNCurve(316, 3, breaking_strength=8e6)
TIME = np.arange(4000) / 10
WAVE = np.sin(2 * np.pi * TIME / 5)


@given(st.lists(st.lists(st.integers(-4, 4), max_size=9), min_size=1, max_size=6))
def test_pieces_give_the_cycles_of_the_whole_record(pieces):
    counter, whole = Counter(), [x for piece in pieces for x in piece]
    parts = [counter.add(np.array(x, float), k == len(pieces)) for k, x in enumerate(pieces, 1)]
    exact = [cycle[:3] for cycle in rainflow.extract_cycles(whole) if cycle[0]]
    assert [cycle for part in parts for cycle in zip(*part, strict=True)] == exact
    assert list(zip(*report.rainflow(whole), strict=True)) == exact


def test_equal_cycles_do_not_pile_up_between_pieces():
    counter = Counter()
    assert sum(counter.add(np.tile([0.0, 1], 50), False).counts.sum() for _ in range(9)) == 449
    assert len(counter._open) == 2


def test_a_spectrum_in_pieces_is_scipys(monkeypatch):
    monkeypatch.setattr(series, "_BLOCK", 5000)
    values = 9 + np.random.default_rng(0).normal(size=(len(TIME), 2))
    for resolution, size in (None, 250), (10 / 333, 333):
        found = report.spectrum(TIME, values, resolution=resolution)
        frequencies, density = signal.welch(values, 10, "hann", size, axis=0)
        assert_allclose(found.frequencies, frequencies)
        assert_allclose(found.density, density)


def test_a_sine_has_its_variance_and_its_period(tmp_path):
    found = report.spectrum(TIME + 300, 1e6 + 3 * WAVE, resolution=0.01)
    figures = found.moment(0), found.moment(-1), found.peak_period, found.zero_crossing_period
    assert_allclose(figures, [4.5, 4.5 * 5, 5, 5], rtol=1e-3)
    (axes,) = found.plot(tmp_path / "spectrum.png").axes
    assert 0.2 < axes.get_xlim()[1] < 0.4 and (tmp_path / "spectrum.png").exists()
    still = report.spectrum(TIME, 0 * TIME + 0.1)
    assert np.isnan([still.peak_period, still.zero_crossing_period]).all() and not still.moment(0)


def test_quantiles_are_gumbels_for_each_column():
    maxima = np.random.default_rng(0).gumbel((5, 50), (1, 3), (20_000, 2))
    found = report.extreme(iter(maxima))
    assert_allclose((found.most_probable, found.scale), [(5, 50), (1, 3)], rtol=0.02)
    exact = stats.gumbel_r.ppf([[0.1], [0.99]], found.most_probable, found.scale)
    assert_allclose(found.quantile([0.1, 0.99]), exact)


def sections():
    """Two sections in series, whose tension swings by 400 kN ten times."""
    model, rope = fr.Model(gravity=(0, 0, 0)), fr.Cable(1e8, 1e-3, axial_damping=1e2)
    end = fr.DrivenPoint((101 + 0.2 * sp.cos(2 * sp.pi * fr.t / 10), 0, 0))
    model.add(fr.Tether([(rope, 60, 2), (rope, 40, 1)], (0, 0, 0), end, name="line"))
    return fr.simulate(model, 100, save_every=0.25)


def test_each_section_has_its_own_curve_in_memory_and_in_a_file(tmp_path, monkeypatch):
    result, curves = sections(), [CURVE, report.TNCurve(1000, 4, 4e6)]
    exact = np.array([10 * 0.05**3 / 316] * 2 + [10 * 0.1**4 / 1000])
    stored = fr.load_result(result.save(tmp_path / "a.h5"))
    monkeypatch.setattr(series, "_BLOCK", 1000)
    for run in result, stored:
        found = report.fatigue(run, "line", pickle.loads(pickle.dumps(curves)))
        assert_allclose(found.damage, exact, rtol=1e-3)
        assert_allclose(found.life, 100 / exact / (365.25 * 86400), rtol=1e-3)
        assert_allclose(found.distance, [15, 45, 80])
    assert report.fatigue(stored.window(50), "line", CURVE).life == pytest.approx(0.801, rel=2e-3)
    assert CURVE.damage(result["line"].tension[:, 0]) == pytest.approx(exact[0], rel=1e-3)
    assert len(str(found).splitlines()) == 4


def test_a_slack_line_lasts_for_ever_but_a_snap_between_frames_is_noticed():
    result, curve = fr.simulate(slack_drop(), 0.5, save_every=0.25), report.TNCurve(316, 3, 1e3)
    assert report.fatigue(result.window(end=0.25), "line", curve).life == np.inf
    with pytest.warns(fr.FemrigidWarning, match=r"frames miss cycles.*at least 0\.000107, not 0\."):
        report.fatigue(result, "line", curve)


def test_a_breaking_strength_in_the_wrong_unit_is_noticed():
    with pytest.warns(fr.FemrigidWarning, match="above its breaking_strength of 8000 N"):
        report.fatigue(sections(), "line", report.TNCurve(316, 3, 8e3))


def test_a_run_of_the_first_release_has_its_fatigue():
    old = fr.load_result(FOLDER / "mooring.h5")
    name = next(name for name in old if old[name].kind == "line")
    exact = [CURVE.damage(record) for record in old[name].tension.T]
    assert_allclose(report.fatigue(old, name, CURVE).damage, exact)


def broken():
    result = made.harbour()
    result["hoist"].tension[3, 4] = np.nan
    return result


FAILURE = fr.SolverError("It blew up.")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: report.rainflow([1, 2, np.nan]), r"values\[2\] is nan. Give only finite"),
        (lambda: report.rainflow(np.ma.masked_equal([1, 2, 3], 2)), r"values\[1\] is nan"),
        (lambda: report.rainflow(np.ones((5, 2))), r"shape \(5, 2\). Give one record"),
        (lambda: report.rainflow("123"), "values is '123'. Give a sequence of real numbers"),
        (lambda: report.rainflow([1j, 2]), "real numbers"),
        (lambda: report.rainflow([1, [2, 3]]), "real numbers"),
        (lambda: report.rainflow([1, None]), r"values\[1\] is nan"),
        (lambda: report.rainflow(FAILURE), "values is a failed case: SolverError: It blew up."),
        (lambda: CURVE.damage([0, np.inf]), r"TNCurve.damage: values\[1\] is inf"),
        (lambda: report.TNCurve(316, 0, 1), "TNCurve: m is 0"),
        (lambda: report.TNCurve(316, 3, np.nan), "breaking_strength is nan"),
        (lambda: setattr(CURVE, "strength", 1), "no setting 'strength'"),
        (lambda: report.extreme([3.1]), "Give two or more"),
        (lambda: report.extreme(3.1), "Give a sequence"),
        (lambda: report.extreme({1: 3.1, 2: 3.2}), "Give a sequence"),
        (lambda: report.extreme([3.1, FAILURE, 3.2]), r"maxima\[1\] is a failed case"),
        (lambda: report.extreme([(1, 2), FAILURE]), r"maxima\[1\] is a failed case"),
        (lambda: report.extreme([1, 2]).quantile(90), "p is 90. Give a probability"),
        (lambda: report.extreme([1, 2]).quantile(np.nan), "p is nan"),
        (lambda: report.spectrum(TIME**1.1, WAVE), "time is uneven.*equal steps"),
        (lambda: report.spectrum(TIME[::-1], WAVE), "time is uneven"),
        (lambda: report.spectrum(0 * TIME, WAVE), "time is uneven"),
        (lambda: report.spectrum([*TIME[:-1], 399.85], WAVE), "Leave out the last frame"),
        (lambda: report.spectrum(TIME, WAVE[1:]), r"4000 samples.*shape \(3999,\)"),
        (lambda: report.spectrum(TIME, WAVE + np.inf), r"values\[0\] is inf"),
        (lambda: report.spectrum(TIME, WAVE, resolution=1e-3), "allow 0.0025 to 2.5 Hz"),
        (lambda: report.spectrum(TIME, WAVE, resolution=-1), "resolution is -1"),
        (lambda: report.spectrum(TIME[:20], WAVE[:20]), "or a longer record"),
        (lambda: report.spectrum(TIME, WAVE).moment("2"), "n is '2'"),
        (lambda: report.fatigue(FAILURE, "line", CURVE), "result is a failed case"),
        (lambda: report.fatigue(broken().at(0), "hoist", CURVE), "Give a Result"),
        (lambda: report.fatigue(broken(), "hoist", CURVE), "not finite at t = 1.5 s"),
        (lambda: report.fatigue(broken(), "box", CURVE), "That is a body. Give a line"),
        (lambda: report.fatigue(broken(), "hoist", 316), "curve is 316. Give a TNCurve"),
        (lambda: report.fatigue(broken(), "hoist", [CURVE] * 2), "list of 2.*has 1 section"),
        (lambda: report.fatigue(made.harbour(1), "hoist", CURVE), "no duration"),
    ],
)
def test_bad_input_is_refused_by_name(call, message):
    with pytest.raises(fr.ModelError, match=message):
        call()
