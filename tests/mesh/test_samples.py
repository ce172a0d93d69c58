"""Small files written to each format's own rules, with closed-form volumes and centres."""

import codecs
import shutil
import warnings
from importlib.util import find_spec

import numpy as np
import pytest
from pytest import approx

from femrigid import MeshError
from femrigid._text import decoded
from femrigid.errors import FemrigidWarning
from femrigid.fem.properties import mass_properties
from femrigid.mesh import load_mesh
from tests.mesh.solids import SAMPLE_ENTRIES, SAMPLES, enclosed_volume

MESHES = [entry for entry in SAMPLE_ENTRIES if "needs" not in entry]
AS_WINDOWS_SAVES = {
    "ansi": lambda text: text.encode("windows-1252"),
    "utf-8 with a mark": lambda text: codecs.BOM_UTF8 + text.encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16, big-endian": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "no last line end": lambda text: text.rstrip().encode(),
    "blank lines and trailing blanks": lambda text: text.replace("\r\n", " \r\n\r\n").encode(),
}


def assert_sample(path, entry):
    if "refuse" in entry:
        with pytest.raises(MeshError, match=f"{path.name}.*{entry['refuse']}"):
            load_mesh(path)
        return None
    with warnings.catch_warnings(record=True, action="always") as caught:
        mesh = load_mesh(path, entry.get("scale"))
    expected = [FemrigidWarning] if entry["kind"] == "nearly closed" else []
    said = [w.category for w in caught]
    assert said == expected, [str(w.message) for w in caught]
    found = mass_properties(mesh, 1)
    assert found.volume == approx(entry["volume"], rel=entry["rtol"]), path.name
    offset = np.linalg.norm(found.center_of_mass - entry["center_of_mass"])
    assert offset <= entry["rtol"] * entry["volume"] ** (1 / 3), path.name
    for name, count in entry.get("region_cells", {}).items():
        assert len(mesh.region(name)) == count
    for name, centre in entry.get("node_set_centers", {}).items():
        assert mesh.node_set_center(name) == approx(centre)
    return mesh


@pytest.mark.parametrize("entry", MESHES, ids=lambda entry: entry["file"])
def test_sample_has_its_volume_and_centre(entry, capfd):
    mesh = assert_sample(SAMPLES / entry["file"], entry)
    assert capfd.readouterr() == ("", "")
    if mesh and entry["kind"] != "third order" and "_nodes.cdb" not in entry["file"]:
        assert enclosed_volume(mesh) == approx(entry["volume"], rel=entry["rtol"])


@pytest.mark.parametrize("style", AS_WINDOWS_SAVES)
def test_way_of_saving_does_not_change_a_sample(style, tmp_path):
    folder = shutil.copytree(SAMPLES, tmp_path / "pièces")
    for path in folder.iterdir():
        if b"\0" not in (data := path.read_bytes()):
            lines = decoded(data).splitlines()
            path.write_bytes(AS_WINDOWS_SAVES[style]("".join(f"{line}\r\n" for line in lines)))
    for entry in MESHES:
        assert_sample(folder / entry["file"], entry)


@pytest.mark.skipif(not find_spec("gmsh"), reason="needs the cad extra")
def test_step_bracket_needs_only_the_coarse_mesh():
    (entry,) = (entry for entry in SAMPLE_ENTRIES if "needs" in entry)
    mesh = assert_sample(SAMPLES / entry["file"], entry | {"scale": None})
    # Twelve cells to a turn. Twenty-four would be several times as many.
    assert len(mesh.tets) < 25_000
