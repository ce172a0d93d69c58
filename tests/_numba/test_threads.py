"""Models large enough to be divided, against small ones that are not."""

import threading

import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import femrigid as fr
from femrigid._numba.threads import LARGE

ROPE = fr.Cable(2e4, 0.5, axial_damping=60, diameter=0.02, axial_drag=0.1)
STEP = 2e-4

pytestmark = pytest.mark.skipif(numba.config.NUMBA_NUM_THREADS < 2, reason="needs two cores")


def helix(segments, kind=fr.Tether, wet=False, ei=0):
    """Every turn is the same, and far from the ends every turn moves the same."""
    k, model = np.arange(segments + 1), fr.Model()
    path = np.column_stack([k / 2, np.cos(k * np.pi * 2 / 5), np.sin(k * np.pi * 2 / 5)])
    if wet:
        model.add(fr.Water(surface=0.3, current=(0.2, 0.5, 0)))
        model.add(fr.Floor(-0.9505, stiffness=3e6, damping=3e3))
    cable = fr.Cable(2e4, 0.5, axial_damping=60, diameter=0.02, axial_drag=0.1, ei=ei)
    length = np.linalg.norm(np.diff(path, axis=0), axis=1).sum()
    length *= 0.99 if kind is fr.Tether else 1
    ends = (fr.PointMass(1, end, volume=1e-4) for end in path[[0, -1]])
    model.add(kind(cable, *ends, path=path, length=length, segments=segments, name="line"))
    return model


def run_on(threads, monkeypatch, model, duration, **settings):
    monkeypatch.setenv("OMP_NUM_THREADS", str(threads))
    return fr.simulate(model, duration, save_every=duration / 2, **settings)


@pytest.mark.parametrize(
    "kind, method, options",
    [
        (fr.Tether, "implicit", {}),
        (fr.Tether, "explicit", {}),
        (fr.Tether, "implicit", dict(wet=True, ei=3)),
        (fr.Tether, "explicit", dict(wet=True)),
        (fr.Tether, "explicit", dict(wet=True, ei=3)),
        (fr.LinkChain, "implicit", dict(wet=True)),
    ],
)
def test_a_long_line_shows_no_partition(kind, method, options, monkeypatch):
    long = (2 * LARGE + 500) // 5 * 5
    one, two, short = (
        run_on(threads, monkeypatch, helix(n, kind, **options), 40 * STEP, method=method, step=STEP)
        for threads, n in ((1, long), (2, long), (2, 200))
    )
    assert_array_equal(one["line"].nodes, two["line"].nodes)
    assert_array_equal(one["line"].peak_tension, two["line"].peak_tension)
    assert_array_equal(one.energy.kinetic, two.energy.kinetic)

    moves = [run["line"].nodes[-1] - run["line"].nodes[0] for run in (two, short)]
    turns, turn = moves[0][100:-101].reshape(-1, 5, 3), moves[1][100:105]
    assert abs(turn).max() > 1e-4
    assert_allclose(turns, np.broadcast_to(turn, turns.shape), rtol=0, atol=1e-8)


def fan(lines, hub):
    """Like lines share one load, which grows with their number."""
    model, start = fr.Model(), (0, 0, -10)
    if hub == "body":
        body = fr.RigidBody(20.0 * lines, (lines, 2 * lines, 2 * lines), position=start, name="hub")
        end = body.point((0.2, 0, 0))
    else:
        end = fr.PointMass(20.0 * lines, start, name="hub")
    for _ in range(lines):
        model.add(fr.Tether(ROPE, (3, 0, 0), end, length=10.2, segments=250))
    return model


@pytest.mark.slow
@pytest.mark.parametrize("hub", ["point", "body"])
def test_many_lines_on_one_load_move_as_one_does(hub, method, monkeypatch):
    one, two, single = (
        run_on(threads, monkeypatch, fan(lines, hub), 0.02, method=method, step=STEP / 2)
        for threads, lines in ((1, LARGE // 200), (2, LARGE // 200), (2, 1))
    )
    assert_array_equal(one["hub"].velocity, two["hub"].velocity)
    assert abs(single["hub"].velocity[-1, 0]) > 1e-3
    assert_allclose(two["hub"].velocity, single["hub"].velocity, rtol=0, atol=1e-7)


def test_error_control_and_a_winch_take_the_same_steps_on_one_thread(monkeypatch):
    def lowering():
        model, load = fr.Model(), fr.PointMass(50, (0, 0, -LARGE / 10))
        winch = fr.Winch((0, 0, 0), speed=2, capacity=LARGE / 9)
        model.add(fr.Tether(ROPE, winch, load, segments=LARGE + 100, name="line"))
        return model

    one, two = (run_on(threads, monkeypatch, lowering(), 0.1) for threads in (1, 2))
    assert one.stats == two.stats
    assert_array_equal(one["line"].nodes, two["line"].nodes)


def test_a_large_run_resumes_on_another_number_of_threads(method, tmp_path, monkeypatch):
    settings = dict(method=method, step=STEP, save_every=10 * STEP)
    whole = fr.simulate(helix(LARGE + 500), 40 * STEP, **settings)
    for threads, steps in (2, 10), (1, 20), (2, 40):
        monkeypatch.setenv("OMP_NUM_THREADS", str(threads))
        settings.update(output=tmp_path / "run.h5", resume=True)
        resumed = fr.simulate(helix(LARGE + 500), steps * STEP, **settings)
    assert_array_equal(resumed["line"].nodes[:], whole["line"].nodes)


@pytest.mark.parametrize("threads", [1, 2])
def test_the_thread_is_used_if_allowed_and_is_gone_after_ctrl_c(threads, monkeypatch):
    before, during = threading.active_count(), []

    def interrupt(*_):
        during.append(threading.active_count())
        raise KeyboardInterrupt

    monkeypatch.setattr("femrigid.engine.integrators.stepper.Stepper._slice", interrupt)
    with pytest.raises(KeyboardInterrupt):
        run_on(threads, monkeypatch, helix(LARGE + 500), 1)
    assert (during, threading.active_count()) == ([before + threads - 1], before)
