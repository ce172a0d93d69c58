import pickle
import shutil
import tracemalloc
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import femrigid as fr
from femrigid.results.storage import reader
from tests.results import made

VERSION_1 = Path(__file__).with_name("version1.h5")


@pytest.fixture
def path(tmp_path):
    return made.harbour().save(tmp_path / "run.h5")


@pytest.mark.parametrize("make", [made.harbour, made.awkward, lambda: made.harbour(1)])
def test_a_saved_result_comes_back_bit_for_bit(make, tmp_path):
    loaded = fr.load_result(make().save(tmp_path / "é #1" / "run.h5"))
    made.assert_same(loaded, make())
    made.assert_same(fr.load_result(loaded.save(tmp_path / "copy.h5")), make())
    assert loaded.complete and sorted(p.name for p in tmp_path.iterdir()) == ["copy.h5", "é #1"]


def test_plain_h5py_finds_what_the_manual_says(path):
    with h5py.File(path) as file:
        assert (file.attrs["format"], file.attrs["version"]) == ("femrigid result", 1)
        assert_array_equal(file["time"], [0, 0.5, 1, 1.5, 2])
        assert_array_equal(file["energy/kinetic"], [0, 0.25, 1, 2.25, 4])
        assert file["components/box"].attrs["kind"] == "body"
        assert file["components/box/constants/triangles"].shape == (12, 3)
        assert file["components/hoist/fields/tension"][3, 4] == 304
        assert file["components/hoist/fields/tension"].attrs["units"] == "N"


def test_a_name_is_one_step_of_a_path(tmp_path):
    with h5py.File(made.awkward().save(tmp_path / "run.h5")) as file:
        assert list(file["components"])[:4] == ["a%2Fb", "%2E", "%2E%2E", "a%252Fb"]
        assert "Träger 係留 🚢" in file["components"]


def test_a_version_1_file_opens_for_good(tmp_path):
    """The file is never written again. In it a 2 kg ball falls freely beside a hanging box."""
    result = fr.load_result(VERSION_1)
    assert_allclose(result.time, np.arange(11) * 0.05)
    assert_allclose(result["ball/1"].position[:, 2], -5 * result.time**2, atol=1e-9)
    assert result["box"].mass == 3 and result["box"].triangles.shape == (12, 3)
    assert_allclose(result["rope"].tension, 30.5, rtol=1e-6)
    assert_allclose(result["rope"].peak_tension, [30.5], rtol=1e-6)
    assert result.complete and result.stats.method == "implicit"
    result.plot(tmp_path / "old.png")


def test_only_what_is_asked_for_is_read(tmp_path):
    time = np.arange(2000.0)
    records = {"line": made.line(np.zeros(3), np.outer(time, (1, 0, 0)), segments=500)}
    records["line"].velocities[:] = records["line"].nodes[1]
    path = made.result_of(records, time).save(tmp_path / "big.h5")
    tracemalloc.start()
    result = fr.load_result(path)
    nodes, last = result.at(1000.5)["line"].nodes, result["line"].fields["tension"][-1]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (nodes[-1, 0], last[7]) == (1000.5, 199_907)
    assert peak < path.stat().st_size / 50


@pytest.mark.parametrize(
    "index",
    [
        -1,
        np.int64(2),
        np.s_[1:4:2],
        np.s_[::-2],
        np.s_[4:1],
        np.s_[:, -1, 2],
        (1, [0, 2]),
        [3, 0],
        ...,
    ],
)
def test_a_stored_field_is_indexed_like_an_array(path, index):
    found = fr.load_result(path)["hoist"].fields["nodes"][index]
    assert_array_equal(found, made.harbour()["hoist"].nodes[index], strict=True)


def test_a_result_outlives_its_file_or_says_that_it_is_gone(path, monkeypatch):
    monkeypatch.setattr(reader, "_MOST_HELD", 10**6)
    held = fr.load_result(path)
    monkeypatch.setattr(reader, "_MOST_HELD", 0)
    loose = fr.load_result(path)
    made.harbour(9).save(path, overwrite=True)
    made.assert_same(held, made.harbour())
    with pytest.raises(fr.ModelError, match="has been replaced"):
        loose["box"].position.max()


def test_results_states_and_models_pickle(path):
    copy = pickle.dumps(fr.load_result(path))
    path.unlink()
    made.assert_same(pickle.loads(copy), made.harbour())
    result = fr.simulate(model := made.pendulum(), 0.2)
    model, state, copied = pickle.loads(pickle.dumps((model, result.at(0.1), result)))
    made.assert_same(copied, result)
    made.assert_same(fr.simulate(model, 0.2), result)
    assert_array_equal(state[model["bob"]].position, result["bob"].position[100])


def test_save_replaces_a_file_only_when_asked(path):
    before = path.read_bytes()
    with pytest.raises(FileExistsError, match="overwrite=True"):
        made.awkward().save(path)
    assert path.read_bytes() == before
    made.assert_same(
        fr.load_result(fr.load_result(path).save(path, overwrite=True)), made.harbour()
    )


def blank_text(path):
    content = bytearray(path.read_bytes())
    start = content.index(b"GCOL") + 16
    content[start : start + 512] = bytes(512)
    path.write_bytes(content)


def edited(change):
    def spoil(path):
        with h5py.File(path, "r+") as file:
            change(file)

    return spoil


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (edited(lambda file: file.attrs.modify("version", 2)), "version 2, which is newer"),
        (edited(lambda file: file.attrs.pop("format")), "not a femrigid result"),
        (edited(lambda file: file.pop("energy")), "damaged"),
        (edited(lambda file: file["components/box/fields/position"].resize(2, 0)), "has 2 frames"),
        (lambda path: path.write_text("time,tension\n0,1\n"), "not a femrigid result"),
        (blank_text, "damaged"),
        (lambda path: path.write_bytes(b""), "not a femrigid result"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "cut short"),
    ],
)
def test_a_bad_file_is_named_and_left_as_it_was(spoil, message, tmp_path):
    spoil(path := Path(shutil.copy(VERSION_1, tmp_path / "bad.h5")))
    before = path.read_bytes()
    with pytest.raises(fr.ModelError, match=f"bad.h5.*{message}"):
        fr.load_result(path)
    with pytest.raises(fr.ModelError, match=r"bad\.h5"):
        fr.simulate(made.pendulum(), 1, save_every=0.1, output=path, resume=True)
    assert path.read_bytes() == before


def test_a_missing_file_or_a_folder_is_refused(tmp_path):
    with pytest.raises(FileNotFoundError, match="does not exist"):
        fr.load_result(tmp_path / "none.h5")
    with pytest.raises(fr.ModelError, match="is not a file"):
        fr.load_result(tmp_path)
