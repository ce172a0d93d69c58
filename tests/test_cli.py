import json
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from pytest import approx

import femrigid
from femrigid.cli import main
from tests.mesh.solids import CORPUS, SAMPLES, SOLIDS, faces_of, obj, saved

TWO_MATERIALS = next(entry for entry in SOLIDS if entry["file"] == "made/twomat_gmsh41.msh")
BLOCK = CORPUS / TWO_MATERIALS["file"]
DENSITIES = ["--density", "steel=7850", "--density", "foam=200"]
IN_MILLIMETRES = CORPUS / "made/bracket_tet10_mm.msh"


@pytest.fixture
def run(capsys):
    def run(*words):
        return main(list(map(str, words))), *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    "words", [[BLOCK, *DENSITIES], ["--density", "1=7850", "foam=200", BLOCK]], ids=["each", "list"]
)
def test_json_holds_the_fields_of_mass_properties(run, words):
    status, out, err = run("inertia", *words, "--format", "json")
    found = json.loads(out)
    assert (status, err) == (0, "")
    assert found.keys() >= {"volume", "principal_moments", "principal_axes"}
    for name in ("mass", "center_of_mass", "inertia"):
        assert np.array(found[name]) == approx(np.array(TWO_MATERIALS[name]))


def test_given_mass_is_spread_evenly(run):
    by_mass = json.loads(run("inertia", BLOCK, "--mass", 12, "--format", "json")[1])
    density = 12 / by_mass["volume"]
    assert by_mass == json.loads(run("inertia", BLOCK, "--density", density, "--format", "json")[1])
    assert by_mass["mass"] == approx(12)


def test_text_shows_the_box_and_suspects_millimetres(run):
    _, out, _ = run("inertia", IN_MILLIMETRES, "--density", 2700)
    assert "bounding box" in out and "millimetres" in out
    _, out, err = run("inertia", IN_MILLIMETRES, "--density", 2700, "--scale", 1e-3)
    assert "millimetres" not in out + err


def test_a_warning_stays_out_of_json(run):
    status, out, err = run("inertia", IN_MILLIMETRES, "--mass", 1, "--format", "json")
    assert status == 0 and json.loads(out)["mass"] == approx(1)
    assert err.startswith("femrigid: warning:") and err.count("\n") == 1


@pytest.mark.parametrize("form", ["urdf", "mjcf"])
def test_mujoco_reads_the_same_inertia_and_name(run, form, tmp_path):
    mujoco = pytest.importorskip("mujoco")
    name = "träger <&> \"a\" 'b'"
    path = shutil.copy(BLOCK, tmp_path / f"{name}.msh")
    model = mujoco.MjModel.from_xml_string(run("inertia", path, *DENSITIES, "--format", form)[1])
    body, axes = model.body(name), np.empty(9)
    mujoco.mju_quat2Mat(axes, body.iquat)
    axes = axes.reshape(3, 3)
    assert body.mass[0] == approx(TWO_MATERIALS["mass"])
    assert body.ipos == approx(TWO_MATERIALS["center_of_mass"])
    assert axes * body.inertia @ axes.T == approx(np.array(TWO_MATERIALS["inertia"]), abs=1e-6)


def test_mujoco_takes_the_inertia_of_a_pin(run, tmp_path):
    mujoco = pytest.importorskip("mujoco")
    sides = np.array([0.2, 0.3, 10]) * 1e-3
    path = saved(tmp_path, "pin.obj", obj(faces_of((0, 0, 0), sides)))
    text = run("inertia", path, "--mass", 1e-6, "--format", "mjcf")[1]
    moments = 1e-6 / 12 * (sides @ sides - sides**2)
    found = mujoco.MjModel.from_xml_string(text).body("pin").inertia
    assert found == approx(moments[::-1], rel=1e-9, abs=0)


def test_inertia_takes_the_unit_that_a_file_declares(run, tmp_path):
    text = (SAMPLES / "two_instances.dae").read_text().replace('meter="1"', 'meter="10"')
    status, out, err = run("inertia", saved(tmp_path, "a.dae", text), "--density", 1)
    assert (status, err) == (0, "") and "3000 kg" in out and "Warning" not in out


def test_urdf_is_well_formed_for_any_name(run, tmp_path):
    path = shutil.copy(BLOCK, tmp_path / 'a\x01"><b.msh')
    link = ElementTree.fromstring(run("inertia", path, *DENSITIES, "--format", "urdf")[1])[-1]
    assert link.get("name") == 'a_"><b'
    assert float(link.find("inertial/inertia").get("ixy")) == approx(TWO_MATERIALS["inertia"][0][1])


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "COMMAND"),
        (["inertia", BLOCK], "--density --mass is required"),
        (["inertia", "--density", 1], "FILE"),
        (["inertia", BLOCK, "--density", 1, "--mass", 1], "not allowed"),
        (["inertia", "no\nsuch.msh", "--mass", 1], "no such file"),
        (["inertia", CORPUS / "made/bad_open_surface.stl", "--mass", 1], "open"),
        (["inertia", BLOCK, "--density", "steel=7850"], "'foam'"),
        (["inertia", BLOCK, "--density", "steel=1", "steel=2"], "twice"),
        (["inertia", BLOCK, "--density", "steel=1", "2"], "names no region"),
        (["inertia", BLOCK, "--density", "heavy"], "'heavy'"),
        (["inertia", BLOCK, "--density", "nan"], "nan"),
        (["inertia", BLOCK, "--mass", -1], "--mass is -1"),
        (["inertia", BLOCK, "--mass", 1, "--scale", 0], "scale is 0"),
        (["derive", "hex8", "mass"], "tet4"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(run, words, cause):
    status, out, err = run(*words)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_derived_shape_functions_sum_to_one(run):
    status, out, _ = run("derive", "tet4", "shape", "--format", "numpy")
    namespace = {}
    exec(out, namespace)
    function = next(f for name, f in namespace.items() if name.endswith("shape_functions"))
    assert status == 0 and np.sum(function(0.1, 0.2, 0.3)) == approx(1)


def test_help_lists_the_commands():
    done = subprocess.run([sys.executable, "-m", "femrigid.cli", "--help"], capture_output=True)
    assert done.returncode == 0 and b"inertia" in done.stdout and b"derive" in done.stdout


def test_the_version_is_the_packages(run):
    assert run("--version")[:2] == (0, f"femrigid {femrigid.__version__}\n")
