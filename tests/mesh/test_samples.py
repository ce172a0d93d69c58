import tomllib
from pathlib import Path

import pytest

import femrigid as fr
from femrigid.mesh import samples

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("name", "node_set"),
    [("payload.msh", "lug"), ("vehicle.msh", "tether"), ("platform.msh", "deck")],
)
def test_a_sample_is_found_from_any_folder(name, node_set, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert node_set in fr.load_mesh(fr.sample_path(name)).node_sets


def test_the_path_in_a_checkout_serves_too(monkeypatch):
    monkeypatch.chdir(ROOT)
    assert fr.sample_path("payload.msh").samefile(fr.load_mesh("meshes/payload.msh").source)


def test_the_wheel_takes_every_sample_to_where_it_is_sought():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    copied = project["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
    assert sorted(path.name for path in ROOT.glob("meshes/*.msh")) == sorted(samples.NAMES)
    for name in samples.NAMES:
        assert ROOT / copied[f"meshes/{name}"] == samples._FOLDERS[0] / name


@pytest.mark.parametrize("name", ["payload", "make.py", "../meshes/payload.msh", "", None, ["a"]])
def test_another_name_is_refused_with_the_choices(name):
    with pytest.raises(fr.MeshError, match=r"no sample mesh .*'payload.msh', 'platform.msh'"):
        fr.sample_path(name)


def test_a_broken_installation_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(samples, "_FOLDERS", (tmp_path,))
    with pytest.raises(fr.MeshError, match=r"missing from .*Reinstall"):
        fr.sample_path("payload.msh")
