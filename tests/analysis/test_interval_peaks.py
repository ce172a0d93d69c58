"""The peak tension from each frame to the next, and its time."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import femrigid as fr
from benchmarks.wet_models import snap_load
from tests.analysis import runs
from tests.results import made

PEAK, WHEN = "interval_peak_tension", "interval_peak_tension_time"
G, EA, FALL = 9.81, 1e4, 0.5
SNAP = G + np.sqrt(G**2 + 2 * G * EA * FALL)
# Free fall, then a quarter of a period, and the little more that the weight adds.
SNAP_TIME = np.sqrt(2 * FALL / G) + (np.pi / 2 + np.arcsin(G / (SNAP - G))) / np.sqrt(EA)


def slack_drop():
    model, bob = fr.Model(gravity=(0, 0, -G)), fr.PointMass(1, (0, 0, FALL - 1))
    model.add(fr.Tether(fr.Cable(EA, 1e-6), (0, 0, 0), bob, length=1, segments=1, name="line"))
    return model


def test_a_snap_is_in_the_interval_that_holds_it_and_in_no_other(method):
    line = fr.simulate(slack_drop(), 0.75, save_every=0.25, method=method)["line"]
    assert not line.tension.any()
    assert_allclose(line.fields[PEAK][:, 0], [0, 0, SNAP, 0], rtol=5e-3)
    assert line.fields[WHEN][2] == pytest.approx(SNAP_TIME, abs=1e-3)


@pytest.mark.parametrize("save_every", [0.003, 0.07, 0.9])
def test_the_peaks_of_a_spring_are_those_of_its_cosine(save_every, method):
    model, omega = fr.Model(gravity=(0, 0, 0)), 10.0
    model.add(fr.Spring((0, 0, 0), fr.PointMass(1, (1.1, 0, 0)), omega**2, length=1, name="s"))
    result = fr.simulate(model, 2.7, save_every=save_every, method=method)
    time, spring = result.time, result["s"]
    exact = 10 * np.cos(omega * np.linspace(time[:-1], time[1:], 2000)).max(axis=0)
    peaks, times = spring.fields[PEAK][1:, 0], spring.fields[WHEN][1:]
    # The frame before is not in the interval, so it counts for a peak at the very start.
    assert_allclose(np.maximum(peaks, spring.tension[:-1]), exact, atol=0.02)
    assert ((time[:-1] <= times) & (times <= time[1:])).all()
    assert_allclose(10 * np.cos(omega * times), peaks, atol=0.02)


def test_a_fused_tether_has_the_peaks_that_close_frames_show():
    rest = fr.equilibrium(model := snap_load())
    coarse, fine = (
        fr.simulate(model, 16, save_every=every, start=rest, method="explicit")["line"]
        for every in (2, 0.002)
    )
    shown = fine.tension[1:].reshape(8, 1000, -1).max(axis=1)
    assert coarse.tension.max() < 0.9 * shown.max()
    assert_allclose(coarse.fields[PEAK][1:], shown, atol=0.02 * shown.max())
    greatest = coarse.fields[PEAK].max(axis=1).argmax()
    when = 0.002 * fine.tension.max(axis=1).argmax()
    assert coarse.fields[WHEN][greatest] == pytest.approx(when, abs=0.02)


@pytest.mark.parametrize("name", ["explicit", "mooring", "hoist", "chain"])
def test_the_intervals_cover_the_frames_and_make_up_the_peak_of_the_run(name):
    (line,) = (x for x in runs.RUNS[name]().records.values() if x.kind == "line")
    assert (line.fields[PEAK] >= line.tension).all()
    assert_array_equal(line.fields[PEAK].max(axis=0), line.peak_tension)
    assert PEAK not in dir(line)


@pytest.mark.parametrize("stop", [None, 0.4])
def test_calls_that_end_between_frames_lose_no_peak(stop, method, tmp_path):
    options = {"save_every": 0.25, "method": method, "output": tmp_path / "run.h5", "resume": True}
    for end in filter(None, (stop, 0.8)):
        with fr.Simulation(slack_drop(), **options) as run:
            while run.time < end - 1e-9:
                run.advance(0.1)
    line = run.result["line"]
    assert_allclose(line.fields[PEAK][:, 0], [0, 0, SNAP, 0], rtol=5e-3)
    assert line.fields[WHEN][2] == pytest.approx(SNAP_TIME, abs=1e-3)


def test_a_file_holds_them_as_memory_does(method, tmp_path):
    options = {"save_every": 0.1, "method": method}
    for duration in 0.5, 1.0:
        stored = fr.simulate(slack_drop(), duration, output=tmp_path / "a", resume=True, **options)
    made.assert_same(stored, fr.simulate(slack_drop(), 1.0, **options))
    assert (stored["line"].info(PEAK).unit, stored["line"].info(WHEN).unit) == ("N", "s")
