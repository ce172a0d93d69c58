"""Rods, pinned bodies, failures and external loads."""

import pickle

import numpy as np
import pytest
from pytest import approx

import femrigid as fr
from tests.importers.moordyn.samples import load
from tests.tangents import assert_tangents_match


def mooring(*options, density=1000, **tables):
    """Rows by their section, with g = 10, and a few types."""
    tables = {
        "line_types": ["wire 0.01 0.1 1e6 -1 0 1 1 0 0", "beam 0.05 2 1e7 -1 1e4 1 1 0 0"],
        "rod_types": ["pipe 0.2 50 1.2 1 0.6 1", "bare 0.2 50 0 0 0 0"],
        **tables,
        "options": ["50 depth", "10 g", f"{density} rho", *options],
    }
    rows = [[f"--- {title.replace('_', ' ')} ---", *rows] for title, rows in tables.items()]
    return "\n".join(row for section in rows for row in section) + "\n---\n"


WET = (50 - 1000 * np.pi * 0.1**2) * 10  # N/m, of a pipe


def test_a_rod_is_a_solid_cylinder_with_its_origin_at_a(tmp_path):
    model = load(tmp_path, mooring(rods=["1 pipe Free 1 2 -9 4 2 -5 3 -"]))
    rod, member = model["rod1"], model["rod1_member"]
    assert (rod.mass, rod.position.tolist()) == (250, [1, 2, -9])
    assert fr.spatial.rotation_matrix(rod.orientation)[:, 2] == approx([0.6, 0, 0.8])
    assert rod.inertia.diagonal() == approx([250 * (0.01 / 4 + 25 / 12)] * 2 + [250 * 0.01 / 2])
    assert (member.normal_drag, *member.end_drag, *member.end) == approx([1.2, 0.6, 0.6, 0, 0, 5])


@pytest.mark.parametrize("on_body", [False, True])
def test_the_seabed_carries_a_rod_on_its_diameter_and_length(tmp_path, on_body):
    bodies = ["1 Free 0 0 -49 0 0 0 0 0 0 0 0 0"] * on_body
    rod = "1 pipe Body1 0 0 -0.9 3 4 -0.9 4" if on_body else "1 pipe Free 0 0 -49.9 3 4 -49.9 4"
    model = load(
        tmp_path, mooring("1e5 kBot", "0.5 FrictionCoefficient", bodies=bodies, rods=[rod])
    )
    rest = fr.equilibrium(model)
    assert rest["rod1"].center_of_mass[2] == approx(-50 - WET / (1e5 * 0.2), abs=2e-5)


@pytest.mark.parametrize("carrier", ["Pinned", "CoupledPinned", "Body1Pin"])
@pytest.mark.parametrize("platform", [False, True])
def test_a_pinned_rod_swings_as_a_compound_pendulum(tmp_path, carrier, platform):
    bodies = ["1 Coupled 0 0 0 0 0 0 0 0 0 0 0 0"]
    text = mooring(bodies=bodies, rods=[f"1 bare {carrier} 0 0 -5 0.02 0 -7 2"], density=0)
    model = load(tmp_path, text, **({"motion": (0, 0, 0)} if platform else {}))
    period = 2 * np.pi * np.sqrt((4 / 3 + 0.01 / 4) / 10)
    centre = fr.simulate(model, period, save_every=period / 4)["rod1"].center_of_mass
    assert centre[:, 0] == approx([0.01, 0, -0.01, 0, 0.01], abs=5e-5)
    assert fr.modes(model, 2).frequencies == approx([1 / period] * 2, rel=1e-3)


def test_a_rod_on_a_body_adds_its_mass_and_its_inertia(tmp_path):
    bodies = ["1 Free 0 0 -9 0 0 90 100 0 30 0 0 0"]
    model = load(tmp_path, mooring(bodies=bodies, rods=["1 bare Body1 -1 0 0 1 0 0 2"], density=0))
    model.add(fr.Torque(model["body1"], (6, 6, 0)))
    model.add(fr.Force(model["body1"].point(), (400, 0, 0)))
    body = fr.simulate(model, 0.01).at(0.01)["body1"]
    assert body.velocity == approx([0.02, 0, -0.1], abs=1e-6)
    inertia = 30 + np.array([100 * (0.01 / 4 + 4 / 12), 100 * 0.01 / 2])
    assert body.angular_velocity[:2] == approx(0.06 / inertia, rel=1e-4)


@pytest.mark.parametrize("segments", [0, 1])
@pytest.mark.parametrize(("ends", "end"), [("R1B 1", "B"), ("1 R1B", "B"), ("R1A 1", "A")])
def test_a_line_with_ei_leaves_a_rod_along_its_axis(tmp_path, segments, ends, end):
    other = "-1 0 -9" if segments else "1 0 -9"
    a, b = (other, "0 0 -9") if segments else ("0 0 -9", other)
    if end == "A":
        a, b = "0 0 -9", "-1 0 -9"
    text = mooring(
        rods=[f"1 pipe Fixed {a} {b} {segments}"],
        points=["1 Free 4 0 -9 0 0 0 0"],
        lines=[f"1 beam {ends} 4 20"],
        density=0,
    )
    model = load(tmp_path, text)
    assert isinstance(model["line1"], fr.Rod) and model["line1"].cable.gj == 1e4
    sag = 20 * 4**4 / (8 * 1e4)
    assert fr.equilibrium(model)["point1"].position[2] == approx(-9 - sag, abs=0.005 * sag)


@pytest.mark.parametrize("length", [32, 36, 50])
def test_a_line_may_turn_back_from_its_clamp(tmp_path, length):
    text = mooring(
        rods=["1 pipe Fixed 1 0 -9 0 0 -9 1"],
        points=["1 Fixed 30 0 -9 0 0 0 0"],
        lines=[f"1 beam R1B 1 {length} 40"],
    ).replace("1e4", "50")
    nodes = fr.equilibrium(load(tmp_path, text))["line1"].nodes
    assert nodes[-1] == approx([30, 0, -9]) and nodes[1, 0] < 0


def test_a_free_joint_passes_bending_from_a_clamped_line_to_a_pinned_one(tmp_path):
    text = mooring(
        rods=["1 pipe Fixed -1 0 -9 0 0 -9 1", "2 pipe Free 2 0 -9 2 0 -9 0"],
        points=["1 Free 4 0 -9 0 0 0 0"],
        lines=["1 beam R1B R2A 2 10", "2 beam 1 R2B 2 10"],
        density=0,
    )
    model = load(tmp_path, text)
    assert_tangents_match(model, shake=1e-3)
    assert fr.equilibrium(model)["point1"].position[2] == approx(-9 - 0.064, abs=5e-4)


HANGING = {
    "bodies": ["1 Coupled 0 0 -2 0 0 0 0 0 0 0 0 0"],
    "rods": ["1 pipe Free 0 0 -10 0 0 -12 2"],
    "points": ["1 Body1 0 0 0 0 0 0 0"],
    "lines": ["1 wire 1 R1A 8 4", "2 wire 1 R1A 8 4", "3 beam 1 R1B 16 16"],
}


@pytest.mark.parametrize("row", ["1 P1 1,2 0.5 0", "1 1 1, 2 0.5 0", "1,Point1,1,2,0.5,0"])
def test_a_failure_lets_go_of_its_lines(tmp_path, row):
    tables = {**HANGING, "lines": HANGING["lines"][:2]}
    model = load(tmp_path, mooring(**tables, failure=[row]))
    assert model["line1"].start is model["line2"].start is model["failure1"]
    result = fr.simulate(model, 1, start=fr.equilibrium(model), save_every=0.2)
    weight = 2 * WET + 16 * (1 - 10_000 * np.pi * 0.005**2)
    assert result["failure1"].release_time == 0.5
    assert result["point1"].force[:, 2] == approx([-weight] * 3 + [0] * 3, rel=1e-3)


@pytest.mark.parametrize(
    ("tables", "said"),
    [
        ({"failure": ["1 1 1 5 0", "2 1 1,2 0 9"]}, "this end of line 1 is in the row on line"),
        ({"failure": ["1 R1B 1 5 0"]}, r"line 1 does not end on R1B. The lines there are \[3\]"),
        ({"failure": ["1 R1B 3 5 0"]}, "does not support the failure of a line with EI"),
        ({"failure": ["1 1 1 5"]}, "it has 4 values.*FailTen"),
        ({"failure": ["1 1 1 0 20 000"]}, "it has 6 values"),
        ({"external_loads": ["1 Body2 0 0 0 G"]}, "Object is 'Body2'. The file has Point1 to"),
        ({"external_loads": ["1 Body1 0 0 0 -"]}, "CSys is '-'. For a body give G"),
        ({"external_loads": ["1 Rod1 0 1|2|3 0 -"]}, "Blin has 3 values .* Give 1 or 2"),
        ({"external_loads": ["1 Point1 0 -1 0 -"]}, "cannot be negative"),
        ({"rods": ["1 pipe Free 0 0 -9 0 0 -9 2"]}, "its ends are at the same place"),
        ({"rods": ["1 pipe Fixed 0 0 -9 0 0 -9 0"]}, "clamps a line along A to B"),
        ({"rods": ["1 tube Free 0 0 -9 0 0 -8 2"]}, "RodType is 'tube'. .* 'pipe', 'bare'"),
        ({"rods": ["1 pipe Body2Pinned 0 0 -9 0 0 -8 2"]}, "Attachment is 'Body2Pinned'"),
        ({"lines": ["1 wire 1 R1 8 4"]}, "AttachB is 'R1'. .* from R1A to R1B"),
        (
            {
                "rods": ["1 pipe Free 0 0 -9 0 0 -9 0"],
                "lines": ["1 beam 1 R1A 8 4", "2 beam 1 R1A 8 4"],
            },
            "two lines with EI on one end",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_row_is_refused(tmp_path, tables, said):
    with pytest.raises(fr.ModelError, match=f"mooring.txt, line \\d+: .*{said}"):
        load(tmp_path, mooring(**HANGING | tables))


@pytest.mark.parametrize("axes", "GL")
def test_a_body_reaches_the_speed_at_which_its_external_load_is_zero(tmp_path, axes, method):
    bodies = ["1 Free 0 0 -9 0 0 90 1 0 1 0 0 0"]
    loads = [f"1 Body1 10|-6|0 1|2|0 2|0|0 {axes}"]
    model = load(tmp_path, mooring("0 kBot", bodies=bodies, external_loads=loads, density=0))
    assert_tangents_match(model, shake=0.1)
    velocity = fr.simulate(model, 8, method=method)["body1"].velocity[-1, :2]
    assert velocity == approx([2, -3] if axes == "G" else [3, 2], abs=1e-3)


def test_a_rods_damping_is_spread_along_it(tmp_path):
    rods, loads = ["1 bare Free 0 0 -9 0 0 -7 40"], ["1 Rod1 0 100|300 50|0 -"]
    model = load(tmp_path, mooring(rods=rods, external_loads=loads, density=0))
    rod, model.gravity = model["rod1"], (0, 0, 0)
    rod.velocity = 0.6, 0.8, 1
    assert fr.Simulation(model).state["load1_damper"].force == approx([-90, -120, -300])
    model["load1_damper"].quadratic = np.zeros(3)
    rod.velocity, rod.angular_velocity = (0, 1, 0), (1, 0, 0)  # about its middle
    rate = 100 * 2**2 / 12 / rod.inertia[0, 0]
    assert fr.simulate(model, 1)[rod].angular_velocity[-1, 0] == approx(np.exp(-rate), rel=2e-3)


def test_all_of_it_is_stored_resumed_and_drawn(tmp_path):
    text = mooring(
        **HANGING | {"rods": [*HANGING["rods"], "2 pipe Body1 0 0 0 2 0 0 1"]},
        failure=["1 1 1 0.3 0"],
        external_loads=["1 Rod1 50|0|0 20 5 -"],
    )
    model = pickle.loads(pickle.dumps(load(tmp_path, text, motion=(0.1 * fr.t**2, 0, 0))))
    rest = fr.equilibrium(model)
    whole = fr.simulate(model, 1, start=rest, output=tmp_path / "run.h5")
    half = fr.load_result(tmp_path / "run.h5").at(0.5)
    later = fr.simulate(model, 0.5, start=half)
    assert later["rod1"].position[-1] == approx(whole["rod1"].position[-1], abs=1e-3)
    assert whole.to_html(tmp_path / "run.html").exists()
    whole.plot(tmp_path / "run.png")
