"""Floors from a grid of heights, and friction that differs along and across a line."""

import math
import pickle

import meshio
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.interpolate import RegularGridInterpolator

import femrigid as fr
from femrigid.components.contact.height_field import depths_in, height_field
from tests.extension import model_of

G = 10.0  # as in `model_of`


def incline(slope, heading=0.0, centre=(0, 0, 0), **options):
    """A plane through `centre`, which rises toward `heading`."""
    x, y = np.array([-500.0, -3, 40, 500]), np.array([-500.0, 1, 500])
    heights = slope * (math.cos(heading) * x[:, None] + math.sin(heading) * y)
    return fr.Floor.from_grid(x + centre[0], y + centre[1], heights + centre[2], **options)


def trough(slope=0.5, **options):
    return fr.Floor.from_grid([-10, 0, 10], [0], [[10 * slope], [0], [10 * slope]], **options)


def normal(slope, heading=0.0):
    direction = np.array([-slope * math.cos(heading), -slope * math.sin(heading), 1])
    return direction / np.linalg.norm(direction)


@settings(max_examples=30)
@given(st.integers(0, 10**6), st.integers(2, 6), st.integers(2, 6))
def test_heights_are_bilinear_and_constant_beyond_the_edges(seed, nx, ny):
    random = np.random.default_rng(seed)
    x, y = (np.cumsum(random.uniform(1, 9, n)) for n in (nx, ny))
    heights = random.normal(-30, 1, (nx, ny))
    east, north = random.uniform(-10, 60, (2, 200))
    inside = np.column_stack([east.clip(*x[[0, -1]]), north.clip(*y[[0, -1]])])
    expected = RegularGridInterpolator((x, y), heights)(inside)
    assert fr.Floor.from_grid(x, y, heights).height_at(east, north) == approx(expected, abs=1e-12)
    # What the solver feels differs only by the rounding of the creases.
    points = np.column_stack([east, north, expected])
    assert abs(depths_in(height_field(x, y, heights), points, 0.0)).max() < 2e-3


def test_height_at_broadcasts_for_any_floor():
    assert fr.Floor(-7).height_at([[1], [2]], [0, 1, 2]).tolist() == [[-7] * 3] * 2
    assert isinstance(fr.Floor(-7).height_at(0, 0), float)
    assert incline(0.1).height_at([[10], [20]], [0, 1, 2]) == approx(np.outer([1, 2], [1, 1, 1]))


def test_height_is_the_mean_over_the_area_and_moves_the_grid():
    floor = fr.Floor.from_grid([0, 1, 10], [0, 1], [[0, 0], [-10, -10], [-10, -10]])
    assert floor.height == approx(-9.5)
    floor.height -= 5
    assert pickle.loads(pickle.dumps(floor)).height_at(0, 0) == approx(-5)


@pytest.mark.parametrize(
    ("x", "heights", "message"),
    [
        ([0, 0], np.zeros((2, 3)), "x is .* Give values that rise"),
        ([1, 0], np.zeros((2, 3)), "x is .* Give values that rise"),
        ([], np.zeros((0, 3)), "x is .* Give values that rise"),
        ([0, 1], np.zeros((3, 2)), r"heights is .* shape \(2, 3\), with a row for each x"),
        ([0, 1], np.full((2, 3), np.nan), "heights is .* finite"),
    ],
)
def test_a_bad_grid_is_refused(x, heights, message):
    with pytest.raises(fr.ModelError, match=message):
        fr.Floor.from_grid(x, [0, 1, 2], heights)


@pytest.mark.parametrize("centre", [(0, 0, 0), (5e5, 6e6, -300)])
@pytest.mark.parametrize(("friction", "radius"), [(0, 0), (0.2, 0.4)])
def test_a_point_slides_down_a_slope(friction, radius, centre):
    slope, heading = 0.5, 0.7
    up = normal(slope, heading)
    ball = fr.PointMass(3, centre + radius * up, radius=radius)
    result = fr.simulate(model_of(incline(slope, heading, centre, friction=friction), ball), 3)
    path = result[ball].position - centre
    angle = math.atan(slope)
    travel = G * (math.sin(angle) - friction * math.cos(angle)) * 3**2 / 2
    assert np.linalg.norm(path[-1] - path[0]) == approx(travel, rel=3e-3)
    assert path @ up == approx(radius, abs=1e-4)


@pytest.mark.parametrize(("friction", "slides"), [(0.29, True), (0.31, False)])
def test_a_box_holds_on_a_slope_up_to_the_angle_of_friction(friction, slides):
    angle = math.atan(0.3)
    turn = math.cos(angle / 2), 0, -math.sin(angle / 2), 0
    box = fr.RigidBody.from_mesh(
        fr.Mesh.box((2, 2, 0.5)), 500, position=0.25 * normal(0.3), orientation=turn
    )
    path = fr.simulate(model_of(incline(0.3, friction=friction), box), 6)[box].position
    travel = slides * G * math.cos(angle) * (0.3 - friction) * 6**2 / 2
    assert np.linalg.norm(path[-1] - path[0]) == approx(travel, rel=0.03, abs=0.005)
    assert path @ normal(0.3) == approx(0.25, abs=1e-3)


def test_a_coarse_box_rests_on_a_ridge_between_its_corners():
    x = np.arange(-6.0, 7)
    floor = fr.Floor.from_grid(x, [0], 1.0 * (abs(x) <= 1)[:, None], friction=0.5)
    box = fr.RigidBody.from_mesh(fr.Mesh.box((8, 3, 1)), 500, position=(0, 0, 1.6))
    assert fr.equilibrium(model_of(floor, box))[box].position == approx([0, 0, 1.5], abs=0.01)


@pytest.mark.parametrize("radius", [0, 0.5])
def test_a_ball_comes_to_rest_in_a_trough(radius):
    ball = fr.PointMass(3, (4, 0, 3), radius=radius)
    rest = fr.equilibrium(model_of(trough(0.3), ball))[ball].position
    assert rest[[0, 2]] == approx([0, radius * math.hypot(1, 0.3)], abs=0.012 if radius else 2e-3)


@pytest.mark.parametrize("radius", [0, 0.5])
def test_sliding_through_a_trough_makes_no_energy(radius):
    ball = fr.PointMass(3, (4, 0, 0.4) + radius * normal(0.1), radius=radius)
    path = fr.simulate(model_of(trough(0.1), ball), 12)[ball]
    energy = G * (path.position[:, 2] - path.position[0, 2]) + (path.velocity**2).sum(axis=1) / 2
    assert energy.max() < 1e-3 * G * 0.4 and path.position[:, 0].min() < -3.5


def test_a_bounce_follows_the_normal():
    ball = fr.PointMass(1, (0, 0, 0.5), velocity=(0, 0, -2), radius=0.1)
    model = model_of(incline(0.5, restitution=0.8), ball)
    model.gravity, up = (0, 0, 0), normal(0.5)
    after = np.array([0, 0, -2]) + 1.8 * 2 * up[2] * up
    assert fr.simulate(model, 0.5)[ball].velocity[-1] == approx(after, abs=0.02)


def test_a_start_deep_in_a_hill_is_refused():
    with pytest.raises(fr.ModelError, match=r"starts 4.47214 m deep in Floor"):
        fr.simulate(model_of(incline(0.5), fr.PointMass(1, (10, 0, 0))), 1)


def rough(seed, **options):
    x = y = np.linspace(-320, 40, 19)
    heights = -80 + np.random.default_rng(seed).normal(0, 2, (19, 19)) + x[:, None] / 20
    return fr.Floor.from_grid(x, y, heights, **options)


def leg(floor, kind=fr.Tether, top=(0, 0, -5), **cable):
    chain = fr.Cable(6e8, 90, diameter=0.12, axial_damping=2e6, **cable)
    anchor = -270, -30, floor.height_at(-270, -30)
    line = kind(chain, anchor, top, length=305, segments=30, name="leg")
    return model_of(floor, fr.Water(), line)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("kind", [fr.Tether, fr.LinkChain, fr.Rod])
def test_a_line_lies_on_rough_ground_and_stays_there(seed, kind):
    floor = rough(seed)
    model = leg(floor, kind, **({"ei": 1e5, "gj": 1e5} if kind is fr.Rod else {}))
    rest = fr.equilibrium(model)
    x, y, z = rest["leg"].nodes.T
    gaps = z - floor.height_at(x, y)
    assert gaps.min() > -0.01 and np.sum(gaps < 0.01) > 4
    assert abs(fr.simulate(model, 2, start=rest)["leg"].nodes - rest["leg"].nodes).max() < 1e-3
    assert fr.modes(model, 3).frequencies.min() > 0


def test_both_methods_agree_over_rough_ground():
    top = fr.DrivenPoint(fr.Table([0, 5, 10, 15], [(x, 0, -5) for x in (0, 6, -4, 0)]))
    model = leg(rough(1), top=top)
    rest = fr.equilibrium(model)
    implicit, explicit = (
        fr.simulate(model, 15, start=rest, method=method)["leg"].end_force
        for method in ("implicit", "explicit")
    )
    assert np.std(implicit - explicit) < 0.01 * abs(implicit).max()


def test_a_run_goes_on_from_its_stored_friction_on_a_slope(tmp_path):
    floor = incline(0.2, 0.6, friction=0.9, axial_friction=0.3)
    path = [(x, 0, floor.height_at(x, 0)) for x in (0, 20)]
    line = fr.Tether(fr.Cable(1e7, 5, diameter=0.05, axial_damping=1e4), path[0], path=path)
    model = model_of(floor, line)
    fr.simulate(model, 3, output=tmp_path / "run.h5")
    stored = fr.load_result(tmp_path / "run.h5")
    last, grid = stored.at(3), stored[floor.name]
    assert grid.heights == approx(floor.height_at(grid.x[:, None], grid.y))
    assert abs(fr.simulate(model, 1, start=last)[line].nodes - last[line].nodes).max() < 2e-6


def test_oblique_sliding_dissipates_the_most_that_the_ellipse_allows():
    floor, velocity = fr.Floor(0, friction=0.9, axial_friction=0.3), np.array([0.6, 0.8, 0])
    ends = [fr.DrivenPoint((x + 0.6 * fr.t, 0.8 * fr.t, -1e-4)) for x in (0, 10)]
    cable = fr.Cable(1e9, 5, diameter=0.05, axial_damping=1e5)
    line = fr.Tether(cable, *ends, length=9.999, segments=10)
    run = fr.simulate(model_of(floor, line), 10, save_every=0.005)[line]
    force = (run.start_force + run.end_force)[20:].mean(axis=0)
    limits = np.array([0.3, 0.9, 0])
    expected = -50 * G * limits**2 * velocity / np.linalg.norm(limits * velocity)
    assert force[:2] == approx(expected[:2], rel=0.01)


def test_points_and_bodies_feel_only_the_friction_across():
    ball = fr.PointMass(1, (0, 0, 0), velocity=(2, 0, 0))
    result = fr.simulate(model_of(fr.Floor(0, friction=0.2, axial_friction=0.9), ball), 2)
    assert result[ball].position[-1, 0] == approx(2**2 / (2 * 0.2 * G), rel=0.01)


def test_friction_along_a_line_alone_is_refused_by_the_explicit_method():
    with pytest.raises(fr.ModelError, match="friction"):
        fr.simulate(leg(fr.Floor(-80, axial_friction=0.3)), 1, method="explicit")


def test_waves_take_the_mean_depth():
    wave = fr.RegularWave(1, 12)
    level, sloping = (fr.Water(waves=wave) for _ in range(2))
    model_of(fr.Floor(-20), level), model_of(incline(0.01, centre=(0, 0, -20)), sloping)
    assert sloping.elevation(70, 0, 3) == approx(level.elevation(70, 0, 3))


@pytest.mark.parametrize("north", [0, 150], ids=["face on", "at a slant"])
def test_the_pictures_show_its_shape(north, tmp_path):
    floor = incline(0.1, centre=(0, 0, -70))
    anchors = [(-270, y, -97) for y in {north, -north}]
    chain = fr.Cable(6e8, 90, diameter=0.12)
    model = model_of(floor, *(fr.Tether(chain, x, (0, 0, -5), length=340) for x in anchors))
    result = fr.simulate(model, 0.1, save_every=0.1)
    axes = result.plot(tmp_path / "a.png").axes[0]
    drawn = max(
        (x for x in axes.collections if 0.15 < x.zorder < 0.5 and len(x.get_facecolor())),
        key=lambda x: sum(len(path.vertices) for path in x.get_paths()),
    )
    if north:
        assert len(drawn.get_paths()) > 1000
    else:
        x, z = drawn.get_paths()[0].vertices[:400].T
        assert z == approx(x / 10 - 70)
    assert result.animate(tmp_path / "a.gif", fps=1).exists()
    result.to_paraview(tmp_path)
    meshes = map(meshio.read, tmp_path.rglob("*.vtu"))
    (ground,) = (mesh for mesh in meshes if "elevation" in mesh.point_data)
    assert ground.points[:, 2] == approx(ground.points[:, 0] / 10 - 70)
