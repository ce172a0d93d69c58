"""The commands that run models and read stored runs."""

import re
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

import femrigid as fr
from femrigid.cli import main
from tests.results import made

SCRIPT = """
import femrigid as fr
from hanging_sizes import MASS

model = fr.Model(gravity=(0, 0, -10))
bob = fr.PointMass(MASS, (0, 0, -1), name="bob")
model.add(fr.Spring((0, 0, 0), bob, 1000, name="spring"))

if __name__ == "__main__":
    raise SystemExit("not for the command line")
"""

MOORDYN = """A taut leg
---------------------- LINE TYPES ----------------------
Name  Diam  Mass/m  EA    BA/-zeta  EI  Cd   Ca  CdAx  CaAx
(-)   (m)   (kg/m)  (N)   (N-s/-)   (-) (-)  (-) (-)   (-)
wire  0.001 0.001   1e6   -1        0   1.2  1   0     0
---------------------- POINTS --------------------------
ID  Attachment  X  Y  Z     Mass  Volume  CdA  Ca
(#) (-)        (m) (m) (m)  (kg)  (m^3)  (m^2) (-)
1   Fixed       0  0  -111  0     0       0    0
2   Coupled     0  0  -10   0     0       0    0
---------------------- LINES ---------------------------
ID  LineType  AttachA  AttachB  UnstrLen  NumSegs  Outputs
(#) (name)    (#)      (#)      (m)       (-)      (-)
1   wire      1        2        100       4        -
---------------------- OPTIONS -------------------------
111  WtrDpth
--------------------------------------------------------
"""


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("models").mkdir()
    Path("models/hanging_sizes.py").write_text("MASS = 3")
    Path("models/hanging.py").write_text(SCRIPT)

    def run(line):
        return main(line.split()), *capsys.readouterr()

    return run


def peak(text):
    return float(re.search(r"peak tension of .*: (\S+) N", text)[1])


def test_a_script_is_run_stored_and_resumed(run):
    status, out, _ = run(
        "simulate models/hanging.py --duration 0.1 --save-every 0.05 --output a.h5"
    )
    assert status == 0 and "3 frames from 0 to 0.1 s" in out
    status, out, _ = run("simulate models/hanging.py --duration 0.3 --output a.h5 --resume")
    assert_allclose(fr.load_result("a.h5").time, [0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3])
    # A weight let go on an unstretched spring pulls with twice its own.
    assert peak(out) == pytest.approx(60, rel=2e-3)
    assert peak(run("simulate models/hanging.py --duration 0.3 --settle")[1]) == pytest.approx(30)


def test_a_moordyn_file_is_run_at_a_given_depth(run):
    Path("leg.dat").write_text(MOORDYN)
    status, out, _ = run("simulate leg.dat --duration 0.5 --depth 150 --output a.h5")
    assert status == 0 and peak(out) == pytest.approx(1e4, rel=1e-3)
    assert fr.load_result("a.h5")["seabed"].height == -150


def test_view_and_export_write_beside_the_run(run):
    made.harbour().save("models/a.h5")
    for line, path, mark in [
        ("view models/a.h5", "models/a.html", '"name":"hoist"'),
        ("view models/a.h5 --start 1 --output b.html", "b.html", '"time":[1.0,1.5,2.0]'),
        ("export models/a.h5 --format csv", "models/a.csv", "hoist.tension[5]"),
        (
            "export models/a.h5 --format csv --component spring --field tension --output c",
            "c",
            "time,spring.tension\n",
        ),
        (
            "export models/a.h5 --format paraview --every 4",
            "models/a_paraview/result.pvd",
            'timestep="2.0"',
        ),
    ]:
        assert run(line) == (0, f"Wrote {Path(path)}\n", "")
        assert mark in Path(path).read_text("utf-8")


@pytest.mark.parametrize(
    ("line", "script", "message"),
    [
        ("demo nothing", "", "no demo 'nothing'"),
        ("simulate bad.py --duration 1", "x = 1\n1 / 0", "bad.py, line 2: ZeroDivisionError"),
        ("simulate bad.py --duration 1", "def (", "SyntaxError"),
        ("simulate bad.py --duration 1", "raise SystemExit", "SystemExit"),
        ("simulate bad.py --duration 1", "", "it has no `model`"),
        ("simulate bad.py --duration 1", "model = 3", "`model` is of type int"),
        ("simulate bad.py --duration 1 --output bad.py --overwrite", "", "FILE itself"),
        ("simulate none.py --duration 1", "", "no script 'none.py'"),
        ("simulate none.dat --duration 1", "", "none.dat"),
        ("simulate a.h5 --duration 1", "", "a.h5"),
        ("simulate models/hanging.py --duration nan", "", "duration is nan"),
        ("simulate models/hanging.py --duration 1 --resume", "", "need --output"),
        ("simulate models/hanging.py --duration 1 --depth 9", "", "only for a MoorDyn"),
        ("simulate models/hanging.py --duration 1 --output a.h5", "", "Add --resume"),
        ("simulate models/hanging.py --duration 1 --output bad.py/x.h5", "", "bad.py"),
        ("view bad.py", "hello", "not a femrigid result"),
        ("view none.h5", "", "does not exist"),
        ("view a.h5 --output a.h5", "", "already exists"),
        ("export a.h5 --format xlsx", "", "invalid choice"),
        ("export a.h5 --format csv --component nobody", "", "no values for 'nobody'"),
        ("export a.h5 --format paraview --output a.h5", "", "That is a file"),
    ],
)
def test_bad_input_gets_one_line_and_changes_no_run(run, line, script, message):
    before = made.harbour().save("a.h5").read_bytes()
    Path("bad.py").write_text(script)
    status, _, err = run(line)
    assert status == 2 and message in err.splitlines()[-1] and err.count("femrigid: error") == 1
    assert "Traceback" not in err and Path("a.h5").read_bytes() == before
