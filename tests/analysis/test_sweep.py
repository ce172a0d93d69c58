import os
import subprocess
import sys
import threading
import time
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import repeat
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import femrigid as fr
from femrigid.analysis.fingerprint import of_value
from tests.results import made

ROOT = Path(__file__).parents[2]


class Fussy(Exception):
    def __init__(self, first, second):
        super().__init__(f"{first} and {second}")


@dataclass(frozen=True)
class Sea:
    hs: float
    tp: float


class Peak(NamedTuple):
    line: str
    tension: float


def drop(case):
    """How far a mass falls in `case` seconds; or some way to fail."""
    if case == "die":
        os._exit(3)
    if case == "fussy":
        raise Fussy(1, 2)
    if case == "exit":
        sys.exit(4)
    if case == "lock":
        return threading.Lock()
    model = fr.Model(gravity=(0, 0, -10))
    model.add(fr.PointMass(1, (0, 0, 0), name="mass"))
    return fr.simulate(model, case, save_every=1)


def fallen(results):
    return [round(-r["mass"].position.item(-1), 6) for r in results if isinstance(r, fr.Result)]


@pytest.fixture
def threads():
    with ThreadPoolExecutor(1) as executor:
        yield executor


def test_no_kind_of_failure_loses_another_case():
    found = fr.sweep(drop, [3, -1, "die", 1, "fussy", "exit", "lock", 2], workers=2)
    assert fallen(found) == [45, 5, 20]
    assert isinstance(found[1], fr.ModelError) and "in drop" in found[1].__notes__[0]
    assert "terminated" in str(found[2])
    assert (str(found[4]), str(found[5])) == ("Fussy: 1 and 2", "The case called exit(4).")
    assert isinstance(found[6], TypeError)


def choose_site(depth):
    os.environ["SITE_DEPTH"] = depth


def at_site(case):
    if case == "die":
        os._exit(3)
    if case in ("fussy", "lock"):
        return Fussy(1, 2) if case == "fussy" else threading.Lock()
    return case * int(os.environ.get("SITE_DEPTH", 10))


def test_no_case_runs_outside_the_users_pool():
    with ProcessPoolExecutor(1, get_context("spawn"), choose_site, ("100",)) as pool:
        (unsent,) = fr.sweep(lambda case: at_site(case), [1], executor=pool)
        found = fr.sweep(at_site, [1, "die", 2], executor=pool)
    assert "top level" in unsent.__notes__[0]
    assert found[0] == 100 and all(isinstance(x, BrokenExecutor) for x in found[1:])


def test_what_cannot_be_pickled_or_unpickled_fails_its_own_case_alone():
    cases = [1, "fussy", "lock", Fussy(1, 2), threading.Lock(), 2]
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        found = fr.sweep(at_site, cases, executor=pool)
        assert fr.sweep(lambda case: Sea(case, 9), [2], executor=pool) == [Sea(2, 9)]
    assert [found[0], found[-1]] == [10, 20]
    assert [type(value) for value in found[1:-1]] == [TypeError] * 4


def test_a_script_needs_no_guard_and_its_cases_run_side_by_side(tmp_path):
    (tmp_path / "study.py").write_text("""
import os, pathlib, time
import femrigid as fr

def meet(k):
    pathlib.Path(str(k)).touch()
    while not pathlib.Path(str(1 - k)).exists():
        time.sleep(0.01)
    return os.getpid()

print(len({os.getpid(), *fr.sweep(lambda k: meet(k), range(2), workers=2, progress=True)}))
""")
    done = run_script(tmp_path)
    assert done.stdout == "3\n" and "2/2 cases" in done.stderr


def run_script(folder, **settings):
    environment = {**os.environ, "PYTHONPATH": str(ROOT), **settings}
    options = {"cwd": folder, "env": environment, "text": True, "timeout": 120}
    return subprocess.run([sys.executable, "study.py"], capture_output=True, check=True, **options)


@pytest.mark.skipif(os.name != "posix", reason="needs file locks")
def test_of_workers_that_start_on_an_empty_cache_only_one_compiles(tmp_path):
    (tmp_path / "study.py").write_text("""
import pathlib, time
import numpy as np
import femrigid as fr

def draw(k):
    from femrigid.results.plotting import raster
    pathlib.Path(str(k)).touch()
    while not pathlib.Path(str(1 - k)).exists():
        time.sleep(0.01)
    picture = raster.Raster(raster.Camera(0, 0), np.zeros(3), 1, (9, 9))
    picture.ball(np.zeros(3), 3, (1, 1, 1))
    return len(raster._fill.stats.cache_misses), int(picture.image()[4, 4, 3])

print(sorted(fr.sweep(draw, range(2), workers=2)))
""")
    done = run_script(tmp_path, NUMBA_CACHE_DIR=str(tmp_path / "cache"))
    assert done.stdout == "[(0, 255), (1, 255)]\n"


@pytest.mark.slow
def test_on_a_dask_cluster_a_dead_worker_loses_no_other_case(tmp_path):
    pytest.importorskip("distributed", reason="needs Dask: the extra `cluster`")
    (tmp_path / "study.py").write_text("""
import dask
from dask.distributed import Client, LocalCluster
import femrigid as fr
from tests.analysis.test_sweep import at_site, drop, fallen

if __name__ == "__main__":
    dask.config.set({"distributed.scheduler.allowed-failures": 0})
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **local) as cluster, Client(cluster) as client:
        found = fr.sweep(drop, [1, "die", 2, 2, -1], executor=client.get_executor(), output="done")
        print(fallen(found), type(found[1]).__name__, type(found[4]).__name__)
        print(fr.sweep(lambda case: case, [(max, 1, 2)], executor=client))
        found = fr.sweep(at_site, [1, "fussy", "lock", 2], executor=client)
        print([type(value).__name__ for value in found])
""")
    lines = run_script(tmp_path).stdout.splitlines()
    assert lines == [
        "[5.0, 20.0, 20.0] KilledWorker ModelError",
        "[(<built-in function max>, 1, 2)]",
        "['int', 'TypeError', 'TypeError', 'int']",
    ]
    assert len(list(tmp_path.glob("done/*.h5"))) == 2


def test_a_second_call_runs_only_new_failed_and_damaged_cases(tmp_path, threads):
    calls = []

    def root(case):
        calls.append(case["x"])
        return 1 / case["x"]

    first = fr.sweep(
        root, [{"x": x, "y": 0} for x in (1, 0, 2, 8)], executor=threads, output=tmp_path
    )
    assert isinstance(first[1], ZeroDivisionError)
    next(tmp_path.glob(f"{of_value({'x': 8, 'y': 0})}*.json")).write_text("{")
    calls.clear()
    again = ({"y": 0, "x": x} for x in (4, np.float64(2), 0, 1.0, 8))
    second = fr.sweep(root, again, executor=threads, output=tmp_path)
    assert calls == [4, 0, 8]
    assert [second[k] for k in (0, 1, 3, 4)] == [0.25, 0.5, 1, 0.125]


def test_stored_values_come_back_as_they_were(tmp_path, threads):
    plain = [
        None,
        True,
        2**70,
        -np.inf,
        "é\0",
        b"\xff",
        1j,
        Path("a"),
        {(1, 2): {3}},
        np.float32(0.1),
    ]
    plain += [Sea(2, 9), Peak("a", np.float64(3)), made.harbour().stats]
    cases = [*plain, np.eye(2, dtype=int), {"run": made.awkward()}, made.harbour().at(1)]
    for _ in "stored", "read":
        found = fr.sweep(cases.__getitem__, range(len(cases)), executor=threads, output=tmp_path)
    assert found[-3] is not cases[-3]
    assert [(type(x), x) for x in found[: len(plain)]] == [(type(x), x) for x in plain]
    assert_array_equal(found[-3], np.eye(2, dtype=int), strict=True)
    made.assert_same(found[-2]["run"], made.awkward())
    assert found[-1]["hoist"].tension[5] == 205 and found[-1].energy.total == 5


def test_a_value_that_cannot_be_stored_is_still_returned(tmp_path, threads):
    with pytest.warns(UserWarning, match="range cannot be stored"):
        assert fr.sweep(range, [3], executor=threads, output=tmp_path) == [range(3)]


def test_cases_that_differ_at_all_have_different_digests():
    long = np.zeros(5000)
    other = long.copy()
    other[2500] = 1e-300
    cases = [
        1,
        True,
        "1",
        1 + 2e-16,
        None,
        [1],
        [[1]],
        {1},
        {1: 1},
        long,
        other,
        long.reshape(2, -1),
    ]
    cases += [Sea(1, 2), Sea(2, 1), Peak(1, 2), (1, 2), lambda x: x + 1, lambda x: x + 2, Path("1")]
    cases += [fr.Jonswap(2, 9), fr.Jonswap(2, 9, seed=1), made.pendulum(), made.pendulum(mass=3)]
    cases += [fr.t, 2 * fr.t, 2**64, 2**64 + 1, np.datetime64("2020"), np.datetime64("2021")]
    assert len(set(map(of_value, cases))) == len(cases)
    assert of_value(made.pendulum()) == of_value(made.pendulum())
    assert of_value(np.array([1.0, 2])) == of_value((1, 2))


@pytest.mark.skipif(not Path("/proc/self").exists(), reason="looks at processes through /proc")
@pytest.mark.parametrize("signal", [2, 9])
def test_a_stopped_sweep_keeps_what_is_done_and_leaves_no_worker(signal, tmp_path):
    script = """
import os, signal, time, femrigid as fr
signal.signal(2, signal.default_int_handler)
def wait(seconds):
    if seconds: print(os.getpid(), flush=True)
    time.sleep(seconds)
fr.sweep(wait, [0, 300], workers=1, output="done")
"""
    options = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": str(ROOT)}}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", script], **options, **pipes) as parent:
        status = Path(f"/proc/{int(parent.stdout.readline())}/stat")
        parent.send_signal(signal)
        parent.wait(60)
    deadline = time.monotonic() + 60
    with pytest.raises((FileNotFoundError, ProcessLookupError)):
        while time.monotonic() < deadline:
            if ") Z " in status.read_text():
                raise ProcessLookupError
            time.sleep(0.05)
    assert len(list(tmp_path.glob("done/*.json"))) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"function": 3}, "function is 3"),
        ({"cases": {"hs": [1, 2]}}, "Give a list"),
        ({"cases": repeat(1)}, "more than 10,000,000 cases"),
        ({"workers": 0}, "workers is 0"),
        ({"executor": "dask"}, "executor is 'dask'"),
        ({"output": __file__}, "That is a file"),
        ({"cases": [threading.Lock()], "output": "unused"}, "cannot be compared by value"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(fr.ModelError, match=message):
        fr.sweep(**{"function": abs, "cases": [1], **arguments})


def test_no_cases_give_no_values():
    assert fr.sweep(abs, []) == []
