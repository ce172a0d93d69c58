import os
import random
import shutil
import signal
import subprocess
import sys
import time
import tracemalloc
from pathlib import Path

import h5py
import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose, assert_array_equal

import femrigid as fr
from femrigid.analysis import simulation, stream
from tests.analysis.runs import RUNS, hoist
from tests.results import made

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


def child(name, path, setup=""):
    """A process that runs, or resumes, one of RUNS."""
    script = f"from tests.analysis.runs import *\n{setup}\nmain()"
    command = [sys.executable, "-W", "error", "-c", script, name, path]
    return subprocess.Popen(
        command, cwd=Path(__file__).parents[2], stderr=subprocess.PIPE, text=True
    )


def frames_in(path):
    return len(fr.load_result(path).time) if path.exists() else 0


def wait_for(frames, path, process):
    while frames_in(path) < frames:
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.01)


def assert_starts(found, whole):
    count = len(found.time)
    assert 0 < count < len(whole.time) and not found.complete
    for name, record in whole.records.items():
        for field, values in record.fields.items():
            assert_array_equal(getattr(found[name], field), values[:count])


def test_a_streamed_run_is_the_run_in_memory(tmp_path):
    model = made.pendulum()
    streamed = fr.simulate(model, 0.5, save_every=1e-4, output=tmp_path / "run.h5")
    made.assert_same(streamed, fr.simulate(model, 0.5, save_every=1e-4))
    assert streamed.complete and streamed[model["rope"]].tension.shape == (5001, 8)
    assert [path.name for path in tmp_path.iterdir()] == ["run.h5"]


@pytest.mark.slow
@posix
@pytest.mark.parametrize(("name", "kills"), [("hoist", 3), ("heap", 2)])
def test_a_run_killed_at_random_moments_resumes_to_the_same_answer(name, kills, tmp_path):
    whole, path, chance = RUNS[name](), tmp_path / "run.h5", random.Random(1)
    stretch = 0.9 * len(whole.time) / kills
    for kill in range(kills):
        goal = (kill + chance.uniform(0.3, 0.8)) * stretch
        with child(name, path, f"hurry({(kill + 1) * stretch})") as process:
            wait_for(goal, path, process)
            time.sleep(chance.uniform(0, 0.03))
            process.kill()
        assert_starts(found := fr.load_result(path), whole)
        assert len(found.time) >= goal
        copy = shutil.copy(path, tmp_path / f"{kill}.h5")
        made.assert_same(RUNS[name](output=copy, resume=True), whole)


@pytest.mark.parametrize("name", RUNS)
def test_a_run_resumed_again_and_again_is_the_run_left_alone(name, tmp_path, monkeypatch):
    whole, path, offer = RUNS[name](), tmp_path / "run.h5", stream.Stream.offer
    stops = []

    def offer_then_stop(self):
        offer(self)
        if self._recorder.count > (len(stops) + 1) * len(whole.time) / 7:
            stops.append(self._checkpoints.capture())
            raise KeyboardInterrupt

    monkeypatch.setattr(simulation, "_BLOCK", len(whole.time) // 20)
    monkeypatch.setattr(stream.Stream, "offer", offer_then_stop)
    for _ in range(6):
        with pytest.raises(KeyboardInterrupt):
            RUNS[name](output=path, resume=True)
    made.assert_same(RUNS[name](output=path, resume=True), whole)
    # An address would hold in this process, by luck, and crash the next.
    integers = {key: x for key, x in stops[-1].items() if x.dtype.kind == "i" and x.size}
    assert integers and [key for key, x in integers.items() if x.max() > 2**40] == []


def test_frames_reach_the_file_within_two_seconds_of_the_clock(tmp_path, monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(stream, "monotonic", lambda: clock[0])
    with fr.Simulation(made.pendulum(), output=tmp_path / "run.h5") as run:
        for frame in range(1, 20):
            clock[0] += 0.25
            run.advance(0.01)
            assert frames_in(tmp_path / "run.h5") > frame - 4


@posix
def test_ctrl_c_leaves_a_file_that_plain_h5py_reads(tmp_path):
    with child("hoist", path := tmp_path / "run.h5", "hurry()") as process:
        wait_for(10, path, process)
        process.send_signal(signal.SIGINT)
        assert process.communicate()[1].endswith("KeyboardInterrupt\n")
    with h5py.File(path) as file:
        assert len(file["components/line/fields/nodes"]) == len(file["time"]) >= 10
    made.assert_same(RUNS["hoist"](output=path, resume=True), RUNS["hoist"]())


@posix
def test_a_slow_reader_sees_one_commit_of_a_busy_run(tmp_path):
    def slowly(file):
        frames = len(file["time"])
        time.sleep(0.3)
        return frames, len(file["components/line/fields/tension"]), file.attrs["complete"]

    with child("hoist", path := tmp_path / "run.h5", "hurry()") as process:
        wait_for(10, path, process)
        frames, rows, complete = fr.load_result(path).source.read(slowly)
        process.kill()
    assert frames == rows and not complete


@pytest.mark.slow
@posix
def test_a_full_disk_keeps_what_fits_and_the_run_goes_on_later(tmp_path):
    # The first run fills the compiler's cache, which the limit would also hit.
    limit = "RUNS['hoist'](); import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (900_000,) * 2)"
    with child("hoist", path := tmp_path / "run.h5", limit) as process:
        assert "Make room on the disk, then resume" in process.communicate()[1]
    whole = RUNS["hoist"]()
    assert_starts(fr.load_result(path), whole)
    with h5py.File(path) as file:
        assert len(file["time"]) > 50
    made.assert_same(RUNS["hoist"](output=path, resume=True), whole)


@pytest.mark.slow
def test_ten_times_the_frames_take_no_more_memory(tmp_path):
    model, peaks = made.pendulum(segments=2), []
    for frames in 10, 10_000, 100_000:
        tracemalloc.start()
        result = fr.simulate(model, 1, save_every=1 / frames, output=tmp_path / f"{frames}.h5")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert len(result.time) == frames + 1
    assert peaks[2] < 1.1 * peaks[1]


def test_a_finished_run_is_returned_as_it_is_or_made_longer(tmp_path):
    model = fr.Model(gravity=(0, 0, -10))
    ball = model.add(fr.PointMass(1, (0, 0, 0)))
    first = fr.simulate(model, 0.25, save_every=0.1, output=(path := tmp_path / "run.h5"))
    before = path.read_bytes()
    made.assert_same(fr.simulate(model, 0.25, output=path, resume=True), first)
    with pytest.raises(fr.ModelError, match=r"already reaches t = 0\.25 s"):
        fr.simulate(model, 0.2, output=path, resume=True)
    assert path.read_bytes() == before
    for duration in 0.3, 0.5:
        longer = fr.simulate(model, duration, output=path, resume=True)
    assert_allclose(longer.time, [0, 0.1, 0.2, 0.25, 0.3, 0.4, 0.5])
    assert_allclose(longer[ball].position[:, 2], -5 * longer.time**2, atol=1e-12)
    assert len(first[ball].position) == 4


def changed(name, attribute, value):
    def change(model):
        setattr(model[name] if name else model, attribute, value)

    return change


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        (changed("load", "mass", 20.001), {}, "RigidBody 'load' has changed"),
        (changed("load", "mesh", fr.Mesh.box(0.4)), {}, "RigidBody 'load' has changed"),
        (
            changed("line", "cable", fr.Cable(2e5, 0.3, diameter=0.02)),
            {},
            "Tether 'line' has changed",
        ),
        (changed("winch", "speed", sp.sin(fr.t)), {}, "Winch 'winch' has changed"),
        (changed("sea", "waves", fr.Jonswap(0.5, 4, seed=1)), {}, "Water 'sea' has changed"),
        (changed(None, "gravity", (0, 0, -9.81)), {}, "gravity has changed"),
        (
            lambda model: model.add(fr.PointMass(1, (9, 0, 9), name="x")),
            {},
            "PointMass 'x' is new\\.",
        ),
        (bool, {"save_every": 0.005}, "save_every was 0.01 and is now 0.005"),
        (bool, {"tolerance": 1e-4}, "tolerance was None"),
    ],
)
def test_a_changed_model_is_named_and_the_file_left_as_it_was(change, settings, message, tmp_path):
    fr.simulate(hoist(), 0.02, save_every=0.01, output=(path := tmp_path / "run.h5"))
    before = path.read_bytes()
    change(model := hoist())
    with pytest.raises(fr.ModelError, match=message):
        fr.simulate(model, 1, output=path, resume=True, **settings)
    assert path.read_bytes() == before
    assert len(fr.simulate(hoist(), 0.03, output=path, resume=True).time) == 4


def test_a_changed_law_or_start_cannot_be_resumed(tmp_path):
    def model(power, gain):
        @fr.element
        def Well(a):
            return fr.Law(energy=a.position[0] ** power)

        model = made.pendulum()
        model.add(Well(model["bob"].point()))
        model["rope"].start = model.add(
            fr.Winch((0, 0, 0), capacity=9, tension=lambda length, speed: gain * length)
        )
        return model

    first = fr.simulate(model(2, 10), 0.01, output=(path := tmp_path / "run.h5"))
    for other, start, message in [
        (model(4, 10), None, "law of an element"),
        (model(2, 11), None, "the law of a winch, 'winch1', has changed"),
        (model(2, 10), first.at(0.005), "starting state has changed"),
    ]:
        with pytest.raises(fr.ModelError, match=message):
            fr.simulate(other, 0.02, start=start, output=path, resume=True)
    assert fr.simulate(model(2, 10), 0.02, output=path, resume=True).time[-1] == 0.02


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "already exists. Pass resume=True"),
        ({"resume": True}, "holds no checkpoint"),
        ({"resume": True, "overwrite": True}, "Give only one"),
        ({"overwrite": "no"}, "overwrite is 'no'"),
        ({"overwrite": True, "save_every": 1e-12}, "limits for a file"),
        ({"overwrite": True, "step": -1}, "step is -1"),
        ({"resume": True, "output": None}, "there is no output"),
    ],
)
def test_a_refused_run_leaves_an_existing_result_alone(settings, message, tmp_path):
    before = (path := made.harbour().save(tmp_path / "run.h5")).read_bytes()
    with pytest.raises(fr.ModelError, match=message):
        fr.simulate(made.pendulum(), 1, **{"output": path, **settings})
    assert path.read_bytes() == before
    assert list(fr.simulate(made.pendulum(), 0.1, output=path, overwrite=True)) == ["bob", "rope"]


@posix
def test_two_runs_cannot_write_one_file(tmp_path):
    with fr.Simulation(made.pendulum(), output=(path := tmp_path / "run.h5")):
        for option in "resume", "overwrite":
            with pytest.raises(fr.ModelError, match="is in use"):
                fr.Simulation(made.pendulum(), output=path, **{option: True})


def test_a_failed_run_leaves_its_frames_in_the_file(tmp_path):
    model = fr.Model()
    model.add(fr.Force(fr.PointMass(1, (0, 0, 0)), (sp.sqrt(0.55 - fr.t), 0, 0)))
    with pytest.raises(fr.SolverError) as failure:
        fr.simulate(model, 1, save_every=0.1, output=tmp_path / "run.h5")
    for result in failure.value.result, fr.load_result(tmp_path / "run.h5"):
        assert len(result.time) == 6 and not result.complete


def test_a_controller_goes_on_where_it_stood(tmp_path):
    def control(until, **options):
        model, push = made.pendulum(), fr.Input(0)
        model.add(fr.Force(model["bob"].point(), (push, 0, 0)))
        run = fr.Simulation(model, save_every=0.025, **options)
        while run.time < until:
            push.value = -5 * run.state["bob"].velocity[0]
            run.advance(0.01)
        return run

    control(0.205, output=tmp_path / "run.h5")  # dropped without `close`
    with control(0.495, output=tmp_path / "run.h5", resume=True) as resumed:
        made.assert_same(resumed.result, control(0.495).result)
    assert resumed.result.complete and np.isclose(resumed.result.time[-1], 0.5)
    with pytest.raises(fr.ModelError, match="output is closed"):
        resumed.advance(0.01)
