from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

import femrigid as fr
from femrigid.analysis import fingerprint
from tests.importers.moordyn.samples import V1, V2, contents, load, load_noting, with_section
from tests.stored import models
from tests.tangents import assert_tangents_match


def on_body(body, point="3 Body1 -5 2 -4 0 0 0 0"):
    return with_section(V2.replace("3 Vessel -5 2 -4 0 0 0 0", point), "BODIES", body)


def test_columns_reach_their_components(tmp_path):
    model = load(tmp_path, V2)
    line, buoy, rope = model["line1"], model["point2"], model["line2"].cable
    assert (line.start, line.end, line.length, line.segments) == (model["point1"], buoy, 260, 13)
    assert (rope.diameter, rope.mass_per_length, rope.ea, rope.axial_damping) == (
        0.08,
        6,
        25e6,
        4e3,
    )
    assert (rope.normal_drag, rope.normal_added_mass) == (1.2, 1.1)
    assert (rope.axial_drag, rope.axial_added_mass) == (0.01, 0.05)
    assert (buoy.mass, buoy.volume) == (2000, 6)
    assert (buoy.drag_area, buoy.added_mass_coefficient) == (2.5, 0.6)
    assert buoy.position == approx([-60, 1, -30])
    bed = model["seabed"]
    assert (bed.height, bed.stiffness, bed.damping, bed.friction) == (-80, 2e6, 1e5, 0.3)
    assert (model.water.density, model.water.depth, model.gravity[2]) == (1020, 80, -9.81)


def test_negative_damping_is_a_ratio_of_each_lines_own_segment(tmp_path):
    model = load(tmp_path, V2.replace("2 Rope", "2 chain"))
    for name, segment in ("line1", 20), ("line2", 12.5):
        assert model[name].cable.axial_damping == approx(0.8 * segment * np.sqrt(3e8 * 70))


def test_both_versions_give_one_model(tmp_path):
    assert contents(load(tmp_path, V1)) == contents(load(tmp_path, V2))


def test_each_version_has_its_own_default_gravity(tmp_path):
    assert load(tmp_path, V1.replace("9.81 gravity", "")).gravity[2] == -9.8
    assert load(tmp_path, V2.replace("9.81 g", "")).gravity[2] == -9.80665


def test_a_points_steady_force_is_in_newtons_and_its_lines_carry_it(tmp_path):
    state = fr.equilibrium(load(tmp_path, V1.replace("6 0 0 0 2.5", "6 300 -200 100 2.5")))
    lift = (0, 0, (1020 * 6 - 2000) * 9.81)
    pull = state["line1"].end_force + state["line2"].start_force
    assert pull + lift == approx([-300, 200, -100], abs=0.1)


def test_depth_replaces_the_files(tmp_path):
    assert load(tmp_path, V2, depth=90)["seabed"].height == -90


@pytest.mark.parametrize(
    ("depth", "said"), [("", "gives no water depth"), ("70 WtrDpth", "lowered from 70 m to 80 m")]
)
def test_the_seabed_is_never_above_the_lowest_point(tmp_path, depth, said):
    with pytest.warns(UserWarning, match=said):
        model = load(tmp_path, V2.replace("80 WtrDpth water depth (m)", depth))
    assert model["seabed"].height == -80


def test_zero_density_and_stiffness_leave_out_water_and_seabed(tmp_path):
    model = load(tmp_path, V2.replace("1020 rho", "0 rho").replace("2e6 kBot", "0 kBot"))
    assert "water" not in model and "seabed" not in model


def test_an_overstretched_line_is_named(tmp_path):
    with pytest.warns(UserWarning, match="line 17: line1 starts stretched from 26 m to 245"):
        load(tmp_path, V2.replace("260", "26"))


@pytest.mark.parametrize("role", ["Fixed", "Coupled", "Free"])
@pytest.mark.parametrize("angles", [(20, -35, 110), (30, 90, 0), (0, -90, 40), (180, 0, 0)])
def test_a_body_turns_about_x_then_its_own_y_then_its_own_z(tmp_path, role, angles):
    body = f"1 {role} 1 2 -9 {' '.join(map(str, angles))} 500 0.5 80 1 0 0"
    model, _ = load_noting(tmp_path, on_body(body, "3 Body1 -1 2 -3 0 0 0 0"))
    state = fr.Simulation(model).state
    place = np.array([1, 2, -9]) + Rotation.from_euler("XYZ", angles, degrees=True).apply(
        (-1, 2, -3)
    )
    assert state["point3"].position == approx(place)
    assert state["line2"].nodes[-1] == approx(place)


@pytest.mark.parametrize(
    ("given", "translation", "rotation"),
    [
        ("2", [2, 2, 2], [2, 2, 2]),
        ("2|3", [2, 2, 2], [3, 3, 3]),
        ("2|3|4", [2, 3, 4], [2, 3, 4]),
        ("2|3|4|5|6|7", [2, 3, 4], [5, 6, 7]),
    ],
)
def test_a_bodys_drag_takes_one_two_three_or_six_values(tmp_path, given, translation, rotation):
    body = load(tmp_path, on_body(f"1 Free 0 0 0 0 0 0 9 1|2|3 4|5|6 7 {given} 1|0|2"))["body1"]
    assert (body.drag_area.tolist(), body.angular_drag.tolist()) == (translation, rotation)
    assert (body.mass, body.volume, body.center_of_mass.tolist()) == (9, 7, [1, 2, 3])
    assert body.inertia.diagonal().tolist() == [4, 5, 6]
    assert body.added_mass_coefficient.tolist() == [1, 0, 2]


FLOAT = """\
--- LINE TYPES ---
rope 0.01 0.1 1e6 -1 0 1 1 0 0
--- BODIES ---
1 Free 0 0 -50 0 0 0 300 0.5 {inertia} 1 0.7 0.5
--- POINTS ---
1 Fixed 0 0 -80 0 0 0 0
2 Body1 0 0 -1 0 0 0 0
3 Body1 0 0 2 40 0.25 0.1 1
--- LINES ---
1 rope 1 2 29 4
--- OPTIONS ---
100 depth
10 g
1000 rho
---
"""


def test_a_point_on_a_free_body_adds_its_lift(tmp_path):
    model = load(tmp_path, FLOAT.format(inertia=50))
    assert_tangents_match(model, shake=1e-2)
    state = fr.equilibrium(model)
    assert state["line1"].end_force == approx([0, 0, -10 * (1250 - 340)], abs=1e-3)
    assert state["point2"].force == approx(state["line1"].end_force)


def test_a_free_body_without_inertia_runs_with_a_warning(tmp_path):
    with pytest.warns(UserWarning, match="body1 is free, but its Mass or its I is 0"):
        model = load(tmp_path, FLOAT.format(inertia=0))
    result = fr.simulate(model, 40)
    assert result["line1"].end_force[-1, 2] == approx(-10 * (1250 - 340), rel=0.1)


@pytest.mark.parametrize("through_body", [False, True])
def test_motion_carries_all_that_is_coupled(tmp_path, through_body):
    text = on_body("1 Coupled 1 0 -1 0 0 90 0 0 0 0 0 0", "3 Body1 2 6 -3 0 0 0 0")
    t = fr.t**2
    motion = (t, 0, -0.5 * t, 0.1 * t, 0.2 * t, -0.3 * t)
    result = fr.simulate(load(tmp_path, text if through_body else V2, motion=motion), 1)
    shift, turn = np.array([1, 0, -0.5]), Rotation.from_euler("xyz", (0.1, 0.2, -0.3))
    assert result["line2"].nodes[-1, -1] == approx(shift + turn.apply((-5, 2, -4)))
    assert result["point3"].position == approx(result["line2"].nodes[:, -1])
    assert result["point1"].position[-1] == approx([-300, 0, -80])
    if through_body:
        own = turn * Rotation.from_euler("z", 90, degrees=True)
        assert fr.spatial.rotation_matrix(result["body1"].orientation[-1]) == approx(
            own.as_matrix()
        )
        assert result["body1"].position[-1] == approx(shift + turn.apply((1, 0, -1)))


def test_motion_may_be_a_table_or_an_input_of_three_columns(tmp_path):
    for motion in fr.Table([0, 1], [(1, 0, 0), (2, 0, 0)]), fr.Input((1, 0, 0)), np.eye(3)[0]:
        state = fr.Simulation(load(tmp_path, V2, motion=motion)).state
        assert state["point3"].position == approx([-4, 2, -4])


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"depth": -200}, "depth is -200"),
        ({"motion": (1, 2)}, "motion is .* Give three signals"),
        ({"motion": 1.0}, "motion is .* Give three signals"),
        ({"motion": (0, 0, 0, 0, "up", 0)}, r"motion\[4\] is 'up'"),
    ],
)
def test_bad_arguments_are_named(tmp_path, options, said):
    with pytest.raises(fr.ModelError, match=said):
        load(tmp_path, V2, **options)


def test_motion_with_nothing_to_move_is_refused(tmp_path):
    with pytest.raises(fr.ModelError, match="no coupled point or body"):
        load(tmp_path, V2.replace("Vessel", "Fixed"), motion=(0, 0, 0))


def test_the_example_file_loads_without_a_warning():
    model = fr.load_moordyn(Path(__file__).parents[3] / "examples/two_legs.txt")
    assert [model[f"line{k}"].length for k in (1, 2, 3)] == [320, 85, 410]


def test_a_files_water_superposes_waves_and_counts_as_changed_if_it_does_not():
    model = models.moored_body()
    assert model.water.superpose
    before = fingerprint.of_model(model)
    model.water.superpose = False
    assert fingerprint.of_model(model) != before


@pytest.mark.parametrize(
    ("text", "depth"),
    [
        (V2, 70),
        (V2.replace("80 WtrDpth", "70 WaterDepth"), None),
        (V2.replace("80 W", "0 MU_KA\n70 W"), None),
    ],
    ids=["depth given", "WaterDepth", "MU_KA"],
)
def test_openfast_leaves_an_anchor_buried(tmp_path, text, depth):
    with pytest.warns(UserWarning, match="line 11: point1 lies 10 m under the seabed"):
        assert load(tmp_path, text, depth=depth)["seabed"].height == -70


@pytest.mark.parametrize(
    ("rows", "across", "along"),
    [("0.9 MU_KT\n0.3 MU_KA", 0.9, 0.3), ("0.9 MU_KT", 0.9, 0), ("0.3 MU_KA", 0, 0.3)],
)
def test_openfast_has_two_coefficients_of_friction(tmp_path, rows, across, along):
    bed = load(tmp_path, V2.replace("0.3 FrictionCoefficient", rows))["seabed"]
    assert (bed.friction, bed.axial_friction) == (across, along)


def test_a_viscoelastic_ropes_damping_ratio_is_that_of_its_static_stiffness(tmp_path):
    rope = load(tmp_path, V2.replace("2.5e7 4000", "2.5e7|6e7|40 -0.5|300"))["line2"].cable
    assert (rope.ea, rope.dynamic_ea, rope.dynamic_ea_slope) == (2.5e7, 6e7, 40)
    assert (rope.creep_damping, rope.axial_damping) == approx((6.25 * np.sqrt(2.5e7 * 6), 300))


def turned_hull(x=0, **options):
    turn = np.sqrt(0.5), 0, 0, np.sqrt(0.5)
    return fr.RigidBody(
        1e5, (1e7,) * 3, position=(x, 0, -1), orientation=turn, volume=99, **options
    )


@pytest.mark.parametrize("role", ["Vessel", "Turbine1", "Body1"])
def test_coordinates_are_read_in_the_platforms_frame(tmp_path, role):
    text = on_body("1 CoupledPinned 1 0 0 0 0 0 5 0 5 0 0 0", f"3 {role} -5 2 -4 0 0 0 0")
    state = fr.Simulation(load(tmp_path, text, platform=turned_hull(-3, name="hull"))).state
    assert state["line2"].nodes[-1] == approx([-5, -4 if role == "Body1" else -5, -5])
    assert state["body1"].position == approx([-3, 1, -1])
    assert state["body1"].orientation == approx(state["hull"].orientation)


def test_several_files_make_one_farm(tmp_path):
    farm, hulls = fr.Model(gravity=(0, 0, -9.81)), [turned_hull(), turned_hull(-2)]
    for prefix, hull in zip(("a_", "b_"), hulls, strict=True):
        assert load(tmp_path, V2, platform=hull, model=farm, prefix=prefix) is farm
    assert {"a_water", "a_seabed", "a_line1", "b_line2", "b_point3"} <= {x.name for x in farm}
    assert "b_water" not in farm and "b_seabed" not in farm
    assert fr.Simulation(farm).state["b_point3"].position == approx([-4, -5, -5])


def test_the_models_own_water_and_floor_stand(tmp_path):
    model = fr.Model()
    water, _ = model.add(fr.Water(density=1020)), model.add(fr.Floor(-90, friction=0.3))
    said = (
        r"not used: 80 WtrDpth \(line 20\), 9.81 g \(line 22\), 2e6 kBot .*, 1e5 cBot \(line 24\)\."
    )
    with pytest.warns(UserWarning, match=said):
        load(tmp_path, V2.replace("0 -80", "0 seabed"), model=model)
    assert model.water is water and "seabed" not in model and model.gravity[2] == -9.80665
    assert model["point1"].position[2] == -90


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({}, "already has a component named 'point1'. Give load_moordyn a prefix"),
        ({"prefix": "b", "platform": turned_hull(name="bline1")}, "already has a RigidBody"),
        ({"platform": turned_hull(), "motion": (0, 0, 0)}, "platform and motion are both given"),
        (
            {"platform": [turned_hull(), turned_hull()]},
            "line 13: it is coupled, but platform has 2",
        ),
        ({"platform": fr.PointMass(1, (0, 0, 0))}, "platform is .* Give a RigidBody"),
        ({"platform": []}, r"platform is \[\]"),
        ({"prefix": 2}, "prefix is 2"),
    ],
)
def test_a_failed_load_leaves_the_model_as_it_was(tmp_path, options, said):
    model = load(tmp_path, V2)
    before = list(model)
    with pytest.raises(fr.ModelError, match=said):
        load(tmp_path, V2, model=model, **options)
    assert list(model) == before
