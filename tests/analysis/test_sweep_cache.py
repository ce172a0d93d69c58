"""A stored value is used only for the function that made it."""

import importlib
import re
import sys
import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from operator import mul
from types import ModuleType

import numpy as np
import pytest

import femrigid as fr
from femrigid import _digests
from femrigid.analysis.fingerprint import of_function, of_value
from tests.analysis.test_sweep import run_script
from tests.results import made


@pytest.fixture
def sweep(tmp_path):
    with ThreadPoolExecutor(1) as threads:
        yield partial(fr.sweep, executor=threads, output=tmp_path / "values")


@dataclass
class Site:
    depth: float

    def load(self, case):
        return case * self.depth

    __call__ = load


def defined(text, **names):
    exec(text, names := {"__name__": "__main__", "cache": cache, **names})
    return names["f"]


def in_module(depth):
    module = ModuleType("site_data")
    vars(module).update(__file__="site_data.py", depth=depth)
    return defined("def f(x): return x * site.depth", site=module)


def in_input(depth):
    source = fr.Input(depth)
    return lambda case: case * source.value


AT_DEPTH = {
    "code": lambda d: defined(f"def f(x): return x * {d}"),
    "helper": lambda d: defined(f"def g(): return {d}\ndef f(x): return x * g()"),
    "cached helper": lambda d: defined(f"@cache\ndef g(): return {d}\ndef f(x): return x * g()"),
    "class": lambda d: defined(f"class C:\n def g(s): return {d}\ndef f(x): return x * C().g()"),
    "global in inner code": lambda d: defined("def f(x): return sum(x * d for _ in 'a')", d=d),
    "global dict": lambda d: defined("def f(x): return x * site['d']", site={"d": d}),
    "array": lambda d: defined("def f(x): return x * site[999]", site=np.eye(1, 2000, 999)[0] * d),
    "default": lambda d: lambda case, depth=d: case * depth,
    "closure": lambda d: lambda case: case * d,
    "pattern": lambda d: partial(lambda p, x: x * int(p.pattern), re.compile(str(d))),
    "default of a dict": lambda d: partial(lambda table, x: x * table[x], defaultdict(lambda: d)),
    "method": lambda d: Site(d).load,
    "object": Site,
    "partial": lambda d: partial(mul, d),
    "module": in_module,
    "input": in_input,
}


@pytest.mark.parametrize("kind", AT_DEPTH)
def test_a_changed_function_runs_again_and_the_old_values_stay(kind, sweep, tmp_path):
    assert sweep(AT_DEPTH[kind](10), [1, 2]) == [10, 20]
    assert sweep(AT_DEPTH[kind](100), [1, 2]) == [100, 200]
    files = {path: path.stat().st_ino for path in tmp_path.glob("values/*.json")}
    assert sweep(AT_DEPTH[kind](10), [1, 2]) == [10, 20]
    assert len(files) == 4
    assert files == {path: path.stat().st_ino for path in tmp_path.glob("values/*.json")}


def test_comments_places_and_data_that_it_does_not_read_do_not_count():
    first = defined("def f(x): return x.time", time=1)
    assert of_function(first) == of_function(defined("\n# note\ndef f(x):\n return x.time", time=2))


def test_a_function_that_logs_its_calls_is_still_the_same(sweep):
    calls, lock = [], threading.Lock()

    def logged(case):
        with lock:
            calls.append(case)
        return -case

    for cases in [1], [1, 2], [1, 2, 3]:
        assert sweep(logged, cases) == [-case for case in cases]
    assert calls == [1, 2, 3]


def test_a_module_that_it_imports_or_its_own_installed_package_counts(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    importing, digests = defined("def f(x):\n import site_loads\n return site_loads.f(x)"), set()
    for depth in 10, 100:
        (tmp_path / "site_loads.py").write_text(f"def f(x): return {depth} * x")
        importlib.invalidate_caches()
        digests.add(of_function(importing))
        with monkeypatch.context() as patch:
            patch.setattr(_digests, "_library_folders", lambda: (str(tmp_path),))
            digests.add(of_function(importlib.import_module("site_loads").f))
        del sys.modules["site_loads"]
    assert len(digests) == 4


def test_another_process_finds_the_same_digests(tmp_path):
    (tmp_path / "study.py").write_text("""
import dataclasses, enum, logging
import numpy as np
import femrigid as fr
from femrigid.analysis import fingerprint
from tests.stored import models

@dataclasses.dataclass
class Site:
    names: frozenset = frozenset("abcdef")

Kind = enum.Enum("Kind", "calm rough")
model, own, log = models.everything(), models.linkage(), logging.getLogger("study")

def f(case):
    return model, own, log, Site(), Kind.calm, np.sin, fr.simulate, case in {"x", "y", "z"}

print(fingerprint.of_function(f), fingerprint.of_model(model), fingerprint.inputs(model))
""")
    assert len({run_script(tmp_path, PYTHONHASHSEED=seed).stdout for seed in "12"}) == 1


def test_a_case_counts_with_the_data_of_its_functions_and_with_what_was_set_in_a_state():
    assert of_value(AT_DEPTH["global dict"](1)) != of_value(AT_DEPTH["global dict"](2))
    state = made.harbour().at(1)
    before = of_value(state)
    state["hoist"].tension = 2 * state["hoist"].tension
    assert of_value(state) != before


@pytest.mark.parametrize("ending", ["json", "npy"])
def test_a_damaged_value_is_computed_again(ending, sweep, tmp_path):
    def both(case):
        return 1234 * case, np.full(3, 0.5)

    sweep(both, [1])
    file = next(tmp_path.glob(f"values/*.{ending}"))
    content = file.read_bytes()
    file.write_bytes(content.replace(b"1234", b"1235") if ending == "json" else content[:-1] + b"@")
    ((number, array),) = sweep(both, [1])
    assert (number, array.tolist()) == (1234, [0.5] * 3)


def test_a_function_whose_data_cannot_be_compared_still_runs(sweep):
    nested = []
    for _ in range(sys.getrecursionlimit()):
        nested = [nested]
    with pytest.warns(fr.FemrigidWarning, match="cannot be compared"):
        assert sweep(lambda case: case + len(nested), [1]) == [2]
