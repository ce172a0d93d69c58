"""The stress in a body of a run: each kind of load against statics by hand."""

import pickle
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx

import femrigid as fr
from femrigid.analysis import setup
from femrigid.results import stress_history
from tests.extension import model_of
from tests.fem.parts import AREA, DENSITY, MASS, MODULUS, MOMENT, WEIGHTLESS, bar, in_halves

COARSE, ROPE = bar((10, 1, 1)), fr.Cable(1e7, 2, axial_damping=1e3, diameter=0.01, ei=1, gj=1)
TOP, SECTION = (0, 0, 0.03), MOMENT / 0.03  # the upper fibre at mid-span, and its section modulus
ALONG = {"gravity": (10, 0, 0)}


def rigid(mesh=COARSE, density=DENSITY, **options):
    return fr.RigidBody.from_mesh(mesh, density, name="bar", **options)


def flexible(mesh=COARSE, density=DENSITY, **options):
    return fr.FlexibleBody(mesh, density, MODULUS, 0, modes=4, name="bar", **options)


def stress(run, body):
    return fr.stress(run, body, *() if isinstance(body, fr.FlexibleBody) else (MODULUS, 0))


def end(body, where):
    return body.interface(where) if isinstance(body, fr.FlexibleBody) else body


either = pytest.mark.parametrize("kind", [rigid, flexible])
HANGERS = {
    "start of a tether": lambda at: fr.Tether(ROPE, at, (-3, 0, 0), segments=3),
    "end of a tether": lambda at: fr.Tether(ROPE, (-3, 0, 0), at, segments=3),
    "sections": lambda at: fr.Tether([(ROPE, 1), (ROPE, 1)], (-3, 0, 0), at),
    "chain": lambda at: fr.LinkChain(ROPE, (-3, 0, 0), at, segments=3),
    "rod": lambda at: fr.Rod(ROPE, (-3, 0, 0), fr.Clamp(at), segments=3),
    "spring": lambda at: fr.Spring((-3, 0, 0), at, 1e6),
    "distance": lambda at: fr.DistanceJoint(at, (-3, 0, 0)),
    "release": lambda at: fr.Tether(ROPE, (-3, 0, 0), fr.Release(at, time=9), segments=3),
    "winch": lambda at: fr.Tether(ROPE, fr.Winch(at, capacity=5, speed=0), (-3, 0, 0), segments=3),
}


@pytest.mark.parametrize("hanger", HANGERS)
def test_a_hanging_bar_bears_the_weight_below_whatever_it_hangs_on(hanger):
    model = model_of(HANGERS[hanger]((body := rigid()).point("-x")), **ALONG)
    found = stress(fr.equilibrium(model), body)
    assert_allclose(found.tensor[:, 0], 10 * DENSITY * (1 - found.mesh.points[:, 0]), atol=5)


def test_a_line_that_passes_through_a_point_on_another_loads_the_body_once():
    body = rigid()
    upper = fr.Tether(ROPE, (-3, 0, 0), body.point("-x"), segments=2)
    model = model_of(fr.Force(upper.node(-1), (500, 0, 0)), **ALONG)
    assert stress(fr.equilibrium(model), body).probe((0, 0, 0))[0] == approx(10 * DENSITY)


@either
@pytest.mark.parametrize("order", [1, -1])
def test_a_joint_holds_a_cantilever_from_either_side(kind, order):
    body = kind(orientation=(0, 0, 0, 1))
    sides = [fr.WORLD, end(body, "-x")][::order]
    model = model_of(fr.Hinge(*sides, (1, 0, 0), (0, 1, 0), angle=0))
    assert stress(fr.equilibrium(model), body).probe(TOP)[0] == approx(2.5 * MASS / SECTION, 0.01)


def test_a_clamped_rod_gives_its_moment():
    body, stiff = rigid(), fr.Cable(1e9, 1, ei=1e7, gj=1e7)
    model = model_of(fr.Rod(stiff, fr.Clamp((-2, 0, 0)), fr.Clamp(body.point("-x")), segments=4))
    assert stress(fr.equilibrium(model), body).probe(TOP)[0] == approx(2.5 * MASS / SECTION, 0.01)


@either
def test_a_spin_pulls_on_the_middle(kind):
    body = kind(angular_velocity=(0, 0, 30))
    if kind is flexible:
        body.damping_ratio = 1
    found = stress(fr.simulate(model_of(body, **WEIGHTLESS), 0.1), body)
    assert found.probe((0, 0, 0))[-1, 0] == approx(DENSITY * 30**2 / 2, rel=0.01)


@either
def test_wind_drag_is_a_load_at_its_point(kind):
    body = kind()
    drag = fr.WindDrag(body.point("+x"), 2)
    pivot = fr.BallJoint(fr.WORLD, end(body, "-x"), (-1, 0, 0))
    model = model_of(pivot, drag, fr.Wind((10, 0, 0), density=1), **WEIGHTLESS)
    assert stress(fr.equilibrium(model), body).probe((0, 0, 0))[0] == approx(100 / AREA, rel=1e-3)


def test_a_falling_body_has_no_stress():
    body = rigid()
    assert stress(fr.simulate(model_of(body), 1), body).peak.max() == 0


@either
def test_the_tide_stretches_a_bar_in_orbit(kind):
    mu, radius = 3.986e14, 7e6
    body = kind(position=(radius, 0, 0), velocity=(0, np.sqrt(mu / radius), 0))
    state = fr.Simulation(model_of(body, gravity=fr.CentralGravity(mu))).state
    assert stress(state, body).probe((0, 0, 0))[0] == approx(DENSITY * mu / radius**3, rel=0.01)


def test_densities_by_region_and_a_later_mass_count():
    body = rigid(in_halves(COARSE), {"left": 1000, "right": 3000})
    body.mass *= 2
    rest = fr.equilibrium(model_of(fr.Spring((-3, 0, 0), body.point("-x"), 1e6), **ALONG))
    assert stress(rest, body).probe((0.5, 0, 0))[0] == approx(10 * 6000 * 0.5)


@either
def test_deep_water_presses_alike_from_all_sides(kind):
    body = kind(density=1025, position=(0, 0, -100), orientation=(2, 0, 1, 0))
    found = stress(fr.Simulation(model_of(body, fr.Water(density=1025))).state, body)
    depths = 100 - found.mesh.points @ (-0.8, 0, 0.6)
    assert_allclose(found.tensor, np.outer(-10250 * depths, [1, 1, 1, 0, 0, 0]), atol=1)


def test_deep_water_presses_on_curved_faces_too():
    cube = fr.Mesh.box(1, divisions=2).quadratic()
    bulging = cube.points * (1 - 0.3 * (cube.points**2).sum(axis=1, keepdims=True))
    body = rigid(fr.Mesh(bulging, cube.tets), 1025, position=(0, 0, -1e4))
    found = stress(fr.Simulation(model_of(body, fr.Water(density=1025))).state, body)
    assert_allclose(found.tensor[:, :3], -1.025e8, 2e-3)


@pytest.mark.parametrize("dry", [(1, 1, 1), (1, 1, 2)], ids=["cavity", "hold"])
def test_water_does_not_press_where_it_cannot_get(dry):
    """So the walls alone bear what presses on the two sides."""
    cube = fr.Mesh.box(3, divisions=3)
    cells = np.floor(cube.points[cube.tets].mean(axis=1) + 1.5)
    depth = 100 if dry[2] == 1 else 1.4  # the hold's rim is just above the water
    hollow = fr.Mesh(cube.points, cube.tets[(cells != dry).any(axis=1)])
    body = rigid(hollow, 1000, position=(0, 0, -depth))
    found = stress(fr.Simulation(model_of(body, fr.Water(density=1000))).state, body)
    # The integral of the stress over the solid is that of the tractions times their place.
    weights = fr.fem.mass_matrix(found.mesh, 1).sum(axis=0)[::3]
    side = 9e4 * depth if dry[2] == 1 else 3e4 * (depth + 1.5) ** 2 / 2
    assert weights @ found.tensor[:, 0] == approx(-3 * side, rel=0.02)


def test_a_floating_bar_sags_under_a_load_in_its_middle():
    """Buoyancy bears the load evenly, so the moment is P L / 8."""
    body = rigid(fr.Mesh.box((2, 0.5, 0.1), divisions=(12, 2, 2)), 200)
    model = model_of(fr.Water(density=1000), fr.Force(body.point(), (0, 0, -300)))
    found = stress(fr.equilibrium(model), body)
    expected = -300 / 4 * 0.5**2 / (0.5 * 0.1**2 / 6)
    assert found.probe((0.5, 0, 0.05))[0] == approx(expected, rel=0.03)


def snap(body, **options):
    rope = fr.Cable(1e6, 0.1)
    line = fr.Tether(rope, (-2.9, 0, 0), body.point("-x"), length=2, segments=1, name="rope")
    return fr.simulate(model_of(line, **ALONG), 0.3, **{"save_every": 1e-3, **options})


@either
def test_the_stress_of_a_snap_follows_the_tension_in_a_stored_run_too(kind, tmp_path):
    result = snap(body := kind())
    found, pull = stress(result, body), -result["rope"].end_force[:, 0]
    assert found.tensor.shape == (301, len(found.mesh.points), 6)
    assert_allclose(found.probe((0, 0, 0))[:, 0], pull / AREA / 2, atol=0.01 * pull.max() / AREA)
    assert_allclose(found.peak, found.von_mises.max(axis=0))
    assert found.peak.max() == approx(pull.max() / AREA, rel=0.01)
    assert found.peak_point[0] == -1
    assert found.peak_time == approx(result.time[pull.argmax()], abs=2e-3)
    assert_allclose(stress(result.at(0.16), body).tensor, found.at(0.16).tensor, atol=1e-3)
    snap(kind(), output=tmp_path / "run.h5")
    for other in (
        stress(fr.load_result(tmp_path / "run.h5"), kind()),
        pickle.loads(pickle.dumps(found)),
    ):
        assert_allclose(other.peak, found.peak, 1e-6, 1e-3)


def test_the_peak_takes_no_more_memory_for_more_frames(monkeypatch):
    body, used = rigid(), []
    for interval in 1e-4, 1e-5:
        found = stress(snap(body, save_every=interval), body)
        tracemalloc.start()
        assert found.peak.any()
        used.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert used[1] < 1.1 * used[0]
    monkeypatch.setattr(stress_history, "MAX_BYTES", 2**20)
    with pytest.raises(fr.ModelError, match=r"Stress.tensor would take .* Read peak, probe"):
        _ = found.tensor


def test_frames_that_miss_a_snap_earn_a_warning():
    with pytest.warns(fr.FemrigidWarning, match="pulled by 'rope' .* Lower save_every"):
        stress(snap(body := rigid(), save_every=0.1), body)


@pytest.mark.parametrize(
    ("options", "load", "words"),
    [
        ({}, lambda body: fr.Torque(body, (0, 0, 1), name="motor"), "Torque 'motor'"),
        ({}, lambda _: fr.Floor(-0.03), "Floor 'floor1'"),
        ({}, lambda _: fr.Floor.from_grid([-5, 5], [-5, 5], [[-0.03] * 2] * 2), "Floor"),
        (
            {},
            lambda body: fr.Contact(body, fr.PointMass(1, (0, 0, 0.13), (0, 0, -1), radius=0.1)),
            "Contact",
        ),
        (
            {},
            lambda body: [fr.Water(surface=-1), fr.Member(body, (0, 0, -2), (1, 0, -2), 0.1)],
            "Member",
        ),
        ({}, lambda body: fr.HydroMatrices(body.point(), damping=np.eye(6)), "HydroMatrices"),
        ({"drag_area": 1}, lambda _: fr.Water(), "Water 'water1' .drag and added mass"),
        ({"volume": 0.01}, lambda _: fr.Water(), "Water 'water1' .the buoyancy"),
        ({}, lambda _: fr.Water(waves=fr.RegularWave(0.1, 3)), "Water 'water1' .*waves"),
    ],
)
def test_a_load_that_is_left_out_earns_a_warning(options, load, words):
    body = rigid(**options)
    result = fr.simulate(model_of(body, *np.ravel(load(body))), 0.01)
    with pytest.warns(fr.FemrigidWarning, match=f"stress: RigidBody 'bar' may also bear .*{words}"):
        stress(result, body)


def test_a_bounce_between_frames_and_a_hill_earn_a_warning():
    body, hill = (
        rigid(position=(0, 0, 1), velocity=(0, 0, -5)),
        [[-30, -30], [0.5, 0.5], [-30, -30]],
    )
    for floor in fr.Floor(0.5, restitution=0.9), fr.Floor.from_grid([-9, 0, 9], [-5, 5], hill):
        result = fr.simulate(model_of(body, floor), 0.2, save_every=0.2)
        with pytest.warns(fr.FemrigidWarning, match="may also bear a load of Floor"):
            stress(result, body)


def test_air_earns_none_on_a_body_without_a_drag_area():
    kite = fr.PointMass(1, (0, 0, 9), drag_area=1)
    state = fr.Simulation(model_of(body := rigid(), kite, fr.Atmosphere(wind=(5, 0, 0)))).state
    assert stress(state, body).peak.max() == 0


@either
def test_what_never_touches_it_earns_none(kind):
    body = kind(position=(0, 0, 5), drag_area=1)
    slope = fr.Floor.from_grid([-5, 50], [-5, 5], [[-3, -3], [-1, -1]])
    for floor in fr.Floor(-3), slope:
        model = model_of(body, floor, fr.Water())
        assert stress(fr.simulate(model, 0.01), body).peak.max() < 1e-3


def test_an_inertia_that_is_not_the_mesh_s_earns_a_warning():
    body = rigid(center_of_mass=(0.2, 0, 0))
    with pytest.warns(fr.FemrigidWarning, match="another inertia or centre of mass"):
        stress(fr.Simulation(model_of(body)).state, body)


def test_a_run_stored_with_no_note_of_its_loads_goes_on_but_has_no_stress(tmp_path, monkeypatch):
    """As version 0.1 stored them."""
    model = model_of(fr.Force((body := rigid()).point("-x"), (MASS, 0, 0)), **WEIGHTLESS)
    options = {"save_every": 0.1, "output": tmp_path / "run.h5"}
    with monkeypatch.context() as patch:
        patch.setattr(setup, "note_loads", lambda context: None)
        fr.simulate(model, 1, **options)
    result = fr.simulate(model, 2, resume=True, **options)
    assert result[body].position[-1, 0] == approx(2)
    with pytest.raises(fr.ModelError, match="an earlier version stored the run"):
        stress(result, body)
    again = stress(fr.simulate(model, 0.1, start=result.at(1)), body)
    assert again.peak.max() == approx(MASS / AREA)


def test_bad_arguments_are_refused():
    body, plain, soft = rigid(), fr.RigidBody(1, (1, 1, 1), mesh=COARSE), flexible()
    state, bent = (fr.Simulation(model_of(x, plain)).state for x in (body, soft))
    for arguments, words in [
        ((model_of(body), body, MODULUS, 0), "run is .*a Result or a State"),
        ((state, plain, MODULUS, 0), "a body that RigidBody.from_mesh made"),
        ((state, body), "is rigid. Give its youngs_modulus and its poisson_ratio"),
        ((bent, soft, MODULUS, 0), "has its own youngs_modulus"),
        ((state, rigid(bar((4, 1, 1))), MODULUS, 0), "not the body of that name in the run"),
        ((state, soft), "not the body of that name in the run"),
        ((bent, body, MODULUS, 0), "not the body of that name in the run"),
    ]:
        with pytest.raises(fr.ModelError, match=words):
            fr.stress(*arguments)
