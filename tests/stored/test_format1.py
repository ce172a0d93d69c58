"""What commit 41c3542 stored opens whole, and its unfinished runs go on."""

import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx
from scipy.interpolate import CubicSpline

import femrigid as fr
from femrigid import _pickles
from femrigid.analysis import fingerprint
from femrigid.engine.integrators.checkpoint import Checkpoints
from tests.results import made
from tests.stored import models

FOLDER = Path(__file__).with_name("format1")
holds_bytecode = pytest.mark.skipif(
    sys.version_info[:2] != (3, 11), reason="it holds bytecode of Python 3.11"
)
DRY_LOAD = pytest.mark.filterwarnings(models.DRY_LOAD)


def copied(name, folder):
    return Path(shutil.copy(FOLDER / f"{name}.h5", folder))


def left_alone(name):
    """The whole run in the sea that 0.1 gave it, which superposed waves and current."""
    model, settings = models.RUNS[name]()
    if model.water:
        model.water.superpose = True
    return fr.simulate(model, 1, save_every=models.FRAME, **settings)


def another_version():
    return pytest.warns(fr.FemrigidWarning, match="another version of femrigid.*last frame")


@pytest.mark.parametrize("name", [*models.RUNS, "steered"])
def test_a_result_opens_with_every_value_and_its_unit(name):
    result = fr.load_result(path := FOLDER / f"{name}.h5")
    with h5py.File(path) as file:
        assert list(result) == list(file["components"])
        for component, group in file["components"].items():
            for key, dataset in *group["fields"].items(), *group["constants"].items():
                assert_array_equal(getattr(result[component], key), dataset[()])
                unit = result[component].info(key).unit
                assert unit == dataset.attrs.get("units", unit)


@pytest.mark.parametrize("name", models.RUNS)
def test_a_run_goes_on_from_its_last_frame_in_its_own_file(name, tmp_path):
    old, path = fr.load_result(FOLDER / f"{name}.h5"), copied(name, tmp_path)
    with another_version():
        models.run(name, 0.75, output=path, resume=True)
    # From then on it has a checkpoint again.
    resumed, whole = models.run(name, 1, output=path, resume=True), left_alone(name)
    assert resumed.complete and resumed.time == approx(whole.time)
    assert_allclose(resumed["load"].position, whole["load"].position, rtol=0, atol=2e-4)
    assert resumed.stats.steps > old.stats.steps and resumed.stats.method == old.stats.method
    for component, record in old.records.items():
        for field in record.fields:
            assert_array_equal(getattr(resumed[component], field)[:11], getattr(record, field))
        if "peak_tension" in record.constants:
            assert (resumed[component].peak_tension >= record.peak_tension).all()


def test_a_controller_goes_on_with_its_inputs_where_they_were(tmp_path):
    path = copied("steered", tmp_path)
    assert not fr.load_result(path).complete
    with another_version(), models.steer(0.75, output=path, resume=True):
        pass
    with models.steer(1, output=path, resume=True) as resumed:
        pass
    result, whole = resumed.result, models.steer(1).result
    assert result.complete and result.time == approx(whole.time)
    assert_allclose(result["load"].position, whole["load"].position, atol=2e-4)
    assert_allclose(result["wheel"].angular_velocity[1:, 2], 15, rtol=1e-6)


def test_a_finished_run_is_returned_untouched(tmp_path):
    result = models.run(
        "hoist", models.STORED, output=(path := copied("hoist", tmp_path)), resume=True
    )
    assert len(result.time) == 11 and path.read_bytes() == (FOLDER / "hoist.h5").read_bytes()


def test_another_model_start_or_law_is_still_refused(tmp_path):
    @fr.element
    def Duffing(a, b, *, k):
        return fr.Law(energy=k * (b.position - a.position).norm() ** 2)

    heavier, relawed = models.hoist(), models.linkage()
    heavier["load"].mass = 21
    relawed["duffing1"].__class__ = Duffing
    for name, model, settings, message in [
        ("hoist", heavier, {}, "RigidBody 'load' has changed"),
        ("mooring", models.mooring(), {"method": "explicit"}, "starting state has changed"),
        ("linkage", relawed, {}, "the law of an element, 'duffing1', has changed"),
    ]:
        with pytest.raises(fr.ModelError, match=message):
            fr.simulate(model, 1, output=(path := copied(name, tmp_path)), resume=True, **settings)
        assert path.read_bytes() == (FOLDER / f"{name}.h5").read_bytes()


def test_an_equilibrium_that_differs_by_rounding_is_the_same_start(tmp_path):
    model, settings = models.RUNS["mooring"]()
    settings["start"]["load"].position[:] += 1e-9
    with another_version():
        result = fr.simulate(
            model, 0.6, output=copied("mooring", tmp_path), resume=True, **settings
        )
    assert result.time[-1] == approx(0.6)


def test_a_run_from_an_equilibrium_without_friction_goes_on(tmp_path):
    old = fr.load_result(FOLDER / "rough_mooring.h5")
    with another_version(), pytest.warns(fr.FemrigidWarning, match="than today's equilibrium"):
        result = models.rough_mooring(1, output=copied("rough_mooring", tmp_path), resume=True)
    assert result.complete and result.time[-1] == approx(1)
    assert_array_equal(result["load"].position[:11], old["load"].position)


def test_a_mesh_body_whose_inertia_was_set_is_still_the_same(tmp_path):
    model = models.hoist()
    model["load"].inertia = model["load"].inertia
    with another_version():
        assert fr.simulate(model, 0.6, output=copied("hoist", tmp_path), resume=True).complete


def test_a_file_of_today_will_resume_under_other_code_too(tmp_path, monkeypatch):
    path, whole = tmp_path / "run.h5", models.run("slide", 2)
    models.run("slide", 0.5, output=path)
    for version, duration in ("next", 1.5), ("the one after", 2):
        monkeypatch.setattr(Checkpoints, "signature", lambda *_, version=version: version)
        with another_version():
            resumed = models.run("slide", duration, output=path, resume=True)
    assert_allclose(resumed["load"].position, whole["load"].position, atol=2e-5)


@pytest.mark.parametrize("call", ["load", "resume"])
def test_a_newer_format_is_refused_by_name_and_left_untouched(call, tmp_path):
    with h5py.File(path := copied("hoist", tmp_path), "r+") as file:
        file.attrs["version"] = 2
    before = path.read_bytes()
    with pytest.raises(fr.ModelError, match=r"hoist\.h5' has format version 2, which is newer"):
        fr.load_result(path) if call == "load" else models.run("hoist", 1, output=path, resume=True)
    assert path.read_bytes() == before


@pytest.fixture(scope="module")
def objects():
    return pickle.loads((FOLDER / "objects.pickle").read_bytes())


@DRY_LOAD
@pytest.mark.parametrize("name", ["everything", "hoist", "orbit", "moored_body"])
def test_a_pickled_model_is_the_model_built_today(objects, name):
    old, new = objects[name], getattr(models, name)()
    if name != "everything":  # whose obstacles have cached their shapes in a run
        assert fingerprint.of_model(old) == fingerprint.of_model(new)
    made.assert_same(fr.simulate(old, 0.02), fr.simulate(new, 0.02))


@DRY_LOAD
def test_pickled_results_keep_their_values_and_their_methods(objects, tmp_path):
    result, state = objects["result"], objects["state"]
    assert (result.events, state.events, result.stats.method) == ((), (), "implicit")
    assert_array_equal(result.at(0.01)["a"].orientation, state["a"].orientation)
    made.assert_same(fr.load_result(result.save(tmp_path / "run.h5")), objects["error"].result)
    assert "a.orientation.w" in result.to_csv(tmp_path / "run.csv").read_text()
    last = fr.simulate(models.everything(), 0.01, start=state).at(0.02)
    assert_allclose(last["e"].position, result["e"].position[-1], atol=1e-6)
    assert objects["modes"].frequencies[-1] == approx(5 / (2 * np.pi))
    assert objects["assembly"].mass.diagonal() == approx([2, 2, 2])
    assert objects["inertia"].mass == approx(60)
    assert objects["names"] == {name: getattr(fr, name) for name in objects["names"]}


@holds_bytecode
def test_a_users_element_that_was_pickled_by_value_runs():
    old = pickle.loads((FOLDER / "own_element.pickle").read_bytes())
    made.assert_same(fr.simulate(old, 0.1), fr.simulate(models.linkage(), 0.1))


def test_a_process_that_has_not_imported_femrigid_opens_them():
    code = "import pickle, sys; print(len(pickle.load(open(sys.argv[1], 'rb'))))"
    command = [sys.executable, "-c", code, FOLDER / "objects.pickle"]
    assert subprocess.check_output(command, cwd=FOLDER.parents[2], text=True).strip() == "11"


def test_new_pickles_name_public_classes_by_their_public_path():
    classes = [item for name in fr.__all__ if isinstance(item := getattr(fr, name), type)]
    assert [kind for kind in (*classes, fr.WORLD) if kind.__module__ != "femrigid"] == []
    assert pickle.dumps(fr.Tether, 0).startswith(b"cfemrigid\nTether\n")
    assert pickle.loads(pickle.dumps(fr.WORLD)) is fr.WORLD


def test_the_migration_serves_its_own_names_and_no_others():
    for module, (_, names) in _pickles.MOVED.items():
        for name in names.split():
            assert pickle.loads(f"cfemrigid.{module}\n{name}\n.".encode()) is not None
    with pytest.raises(ImportError):
        from femrigid.components.waves import wave_numbers  # noqa: F401


def test_a_sweep_folder_gives_all_its_values_without_a_run(tmp_path):
    def evaluate(case):
        raise AssertionError("it was stored")

    shutil.unpack_archive(FOLDER / "sweep.zip", tmp_path)
    with pytest.warns(fr.FemrigidWarning, match="6 values from evaluate .* no record"):
        values = fr.sweep(evaluate, models.cases(), output=tmp_path)
    assert [type(value) for value in values] == [dict] * 6
    for value in values:
        fallen = 2 * 9.80665 / 50 * (1 - np.cos(5 * value["result"].time))
        assert_allclose(value["result"]["load"].position[:, 2], -1 - fallen, atol=1e-5)
        assert value["state"]["load"].position[2] == approx(-1 - fallen[1], abs=1e-5)
        assert value["stats"] == value["result"].stats and value["inertia"].mass == approx(60)


@holds_bytecode
def test_cases_that_hold_functions_and_inputs_are_found_too(tmp_path):
    shutil.unpack_archive(FOLDER / "sweep_of_functions.zip", tmp_path)
    with pytest.warns(fr.FemrigidWarning, match="3 values from callable"):
        assert fr.sweep(id, models.cases_with_functions(), output=tmp_path) == [False, True, False]


@holds_bytecode
def test_a_run_with_a_law_an_input_and_a_spline_goes_on_as_it_began(tmp_path):
    path, model = copied("regulated", tmp_path), models.regulated()
    overshoots = pytest.warns(fr.FemrigidWarning, match="Table could overshoot")
    with overshoots, another_version():
        fr.simulate(model, 0.75, output=path, resume=True)
    with pytest.warns(fr.FemrigidWarning, match="Table could overshoot"):
        result = fr.simulate(model, 1, output=path, resume=True)
    sway = model["top"].position[0].source
    plain = CubicSpline(sway.times, sway.values)
    assert_allclose(result["top"].position[:, 0], plain(np.linspace(0, 1, 21)), atol=1e-12)


@holds_bytecode
def test_such_a_run_refuses_another_gain_and_names_the_remedy_for_an_input(tmp_path, monkeypatch):
    path, pushed = copied("regulated", tmp_path), models.regulated()
    pushed["push"].value[1].source.value = 4
    with pytest.raises(fr.ModelError, match="set each Input to its value at the start"):
        fr.simulate(pushed, 1, output=path, resume=True)
    monkeypatch.setitem(models.GAINS, "tension", 60)
    with pytest.raises(fr.ModelError, match="the law of a winch, 'winch1', has changed"):
        fr.simulate(models.regulated(), 1, output=path, resume=True)
