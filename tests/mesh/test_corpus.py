import codecs
import json
import shutil

import pytest
from pytest import approx

from femrigid import MeshError
from femrigid.fem.properties import mass_properties
from femrigid.mesh import load_mesh
from tests.mesh.solids import CORPUS, ENTRIES, SOLIDS, assert_entry, enclosed_volume

CAUSES = {
    "bad_2d_only.msh": "no volume",
    "bad_empty.msh": "empty",
    "bad_empty_tetgen.node": "empty",
    "bad_git_lfs_pointer.vtu": "git lfs pull",
    "bad_nan_coordinate.inp": r"line \d+: .*nan.*not finite",
    "bad_open_surface.stl": "surface is open",
    "bad_truncated_abaqus.inp": r"line \d+: \*Part has no \*End Part",
    "bad_truncated_gmsh22.msh": r"line \d+: .*EndElements",
    "bad_truncated_gmsh41.msh": r"line \d+: .*EndElements",
}
TEXTS = [entry for entry in SOLIDS if b"\0" not in (CORPUS / entry["file"]).read_bytes()]
SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "byte-order mark": lambda text: codecs.BOM_UTF8 + text.encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "latin-1": lambda text: text.encode("latin-1"),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
    "trailing blanks": lambda text: text.replace("\n", " \t\n").encode(),
    # Nastran's fixed columns are left as they are.
    "tabs": lambda text: (
        text if "GRID " in text or "GRID*" in text else text.replace(" ", "\t")
    ).encode(),
    "no last line end": lambda text: text.rstrip().encode(),
}


def name_of(entry):
    return entry["file"]


@pytest.mark.parametrize("entry", SOLIDS, ids=name_of)
def test_solid_has_its_closed_form_properties(entry, capfd):
    assert_entry(CORPUS / entry["file"], entry)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("entry", [e for e in SOLIDS if "curved" not in e["file"]], ids=name_of)
def test_surface_is_closed_and_encloses_the_volume(entry):
    mesh = load_mesh(CORPUS / entry["file"])
    assert enclosed_volume(mesh) == approx(mass_properties(mesh, 1).volume, rel=1e-6)


@pytest.mark.parametrize("entry", [e for e in ENTRIES if "refuse" in e], ids=name_of)
def test_bad_file_is_refused_by_name_and_cause(entry, capfd):
    path = CORPUS / entry["file"]
    with pytest.raises(MeshError, match=f"{path.name}.*{CAUSES[path.name]}"):
        load_mesh(path)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("style", SAVED_AS)
def test_way_of_saving_does_not_change_the_answer(style, tmp_path):
    folder = shutil.copytree(CORPUS, tmp_path / "pièces jointes")
    for path in folder.glob("*/*"):
        if b"\0" not in (data := path.read_bytes()):
            path.write_bytes(SAVED_AS[style](data.decode("utf-8-sig").replace("\r", "")))
        path.rename(path.with_suffix(path.suffix.swapcase()))
    for entry in TEXTS:
        path = folder / entry["file"]
        assert_entry(path.with_suffix(path.suffix.swapcase()), entry)


def test_public_meshes_match_independent_integrals(shared):
    entries = json.loads((shared / "meshes/expected.json").read_text(encoding="utf-8"))
    public = [entry for entry in entries if entry["file"].startswith("public/")]
    assert public
    for entry in public:
        assert_entry(shared / "meshes" / entry["file"], entry)
