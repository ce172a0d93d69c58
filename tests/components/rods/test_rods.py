"""A rod with the other features, and what it refuses."""

import pickle

import meshio
import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pytest import approx

import femrigid as fr
from femrigid.spatial import exponential_map, quaternion_product, rotation_matrix
from tests.extension import model_of
from tests.tangents import assert_tangents_match

WEIGHTLESS = {"gravity": (0, 0, 0)}
HOSE = fr.Cable(1e6, 1, ei=20, gj=15, diameter=0.04)
DAMPED = fr.Cable(1e6, 1, ei=20, gj=15, diameter=0.04, axial_damping=100, bending_damping=0.5)
ALONG_X = [(0, 0, 0), (2, 0, 0)]


def cantilever(cable=HOSE, root=(0, 0, 0), **options):
    return fr.Rod(cable, fr.Clamp(root), **{"path": ALONG_X, "name": "rod", **options})


def shaft(cable=HOSE, end=(2, 0, 0), **options):
    return fr.Rod(cable, fr.Clamp((0, 0, 0)), fr.Clamp(end), name="rod", **options)


@pytest.mark.parametrize("twist", [0.01, 4.0])
def test_the_tangents_match_below_and_above_the_series(twist):
    cable = fr.Cable(1e3, 1, ei=(2, 5), gj=3, ga=400, axial_damping=7, bending_damping=0.3)
    body = fr.RigidBody(1, (1, 2, 2.5), position=(2, 0, 0), orientation=(1, 2, 3, 4))
    options = {"normal": (0, 1, 1), "natural_curvature": (0.1, 0.2, -0.3), "twist": twist}
    rod = shaft(cable, body.point((0.1, 0.2, 0)), segments=3, **options)
    assert_tangents_match(model_of(rod), shake=twist / 30)


def test_a_cantilever_has_the_modes_of_beam_theory():
    cable = fr.Cable(1e9, 1, ei=(20, 45), gj=1e-4, diameter=0.004)
    found = fr.modes(model_of(cantilever(cable, segments=100, normal=(0, 1, 0)), **WEIGHTLESS), 3)
    bending = 1.87510**2 * np.sqrt([20, 45]) / 4
    torsion = np.pi / 4 * np.sqrt(1e-4 / (0.004**2 / 8))
    assert 2 * np.pi * found.frequencies == approx([*bending[:1], torsion, *bending[1:]], rel=1e-3)
    assert abs(found["rod"].nodes[0, -1]).argmax() == 2 and abs(found["rod"].nodes[1]).max() < 1e-6
    assert abs(found["rod"].turns[1, -1]).argmax() == 0


def test_the_spin_of_a_round_rod_between_ball_joints_is_no_mode():
    rod = fr.Rod(fr.Cable(1e8, 1, ei=20, gj=15), (0, 0, 0), (2, 0, 0), segments=60)
    found = fr.modes(model_of(rod, **WEIGHTLESS), 3)
    assert 2 * np.pi * found.frequencies == approx(
        np.pi**2 / 4 * 20**0.5 * np.array([1, 1, 4]), rel=2e-3
    )
    assert not found.equilibrium[rod].start_torque.any()


def test_shear_adds_to_the_deflection_as_in_timoshenkos_beam():
    rod = cantilever(fr.Cable(1e9, 1, ei=1e4, gj=1e4, ga=5e3), segments=50)
    state = fr.equilibrium(model_of(rod, fr.Force(rod.node(-1), (0, 1, 0)), **WEIGHTLESS))[rod]
    assert state.nodes[-1, 1] == approx(8 / 3e4 + 2 / 5e3, rel=1e-4)
    assert state.bending_moment[[0, 25, 50]] == approx(np.array([(0, 2), (0, 1), (0, 0)]), abs=1e-5)
    assert state.curvature[0] == approx(2e-4, rel=1e-5)


@pytest.mark.parametrize("ea", [1e4, 1e9])
@pytest.mark.parametrize("times", [1.05, 8])
def test_no_stiffness_and_no_load_hides_buckling(ea, times):
    rod = cantilever(fr.Cable(ea, 1, ei=2, gj=1), segments=40)
    push = fr.Force(rod.node(-1), (-times * np.pi**2 * 2 / 16, 0, 0))
    assert np.hypot(*fr.equilibrium(model_of(rod, push, **WEIGHTLESS))[rod].nodes[-1, 1:]) > 0.7


def test_a_torque_on_a_hinge_buckles_a_shaft_too():
    wheel = fr.RigidBody(1, (1, 1, 1), position=(2, 0, 0))
    carriage = fr.RigidBody(1, (1, 1, 1), position=(2, 0, 0))
    parts = (
        shaft(end=wheel.point(), segments=40),
        fr.Slider(fr.WORLD, carriage, (2, 0, 0), (1, 0, 0)),
        fr.Hinge(carriage, wheel, (2, 0, 0), (1, 0, 0)),
        fr.Force(carriage.point(), (-1.3 * np.pi**2 * 20 * 0.7, 0, 0)),
        fr.Spring(carriage.point(), (5, 0, 0), 500),
    )
    straight = fr.equilibrium(model_of(*parts, fr.Torque(wheel, (5, 0, 0)), **WEIGHTLESS))["rod"]
    assert abs(straight.nodes[:, 1:]).max() < 1e-9 and straight.torque == approx([5] * 41)
    bent = fr.equilibrium(model_of(*parts, fr.Torque(wheel, (35, 0, 0)), **WEIGHTLESS))["rod"]
    assert abs(bent.nodes[:, 1:]).max() > 0.01


def test_a_wheel_on_a_shaft_rings_down_in_torsion():
    cable = fr.Cable(1e6, 1, ei=20, gj=15, bending_damping=0.1, diameter=1e-3)
    wheel = fr.RigidBody(1, (0.3, 0.2, 0.2), position=(2, 0, 0))
    result = fr.simulate(model_of(shaft(cable, wheel.point(), twist=1), **WEIGHTLESS), 3)
    decay = 0.1 / 2 / 0.3 / 2
    t, rate = result.time, np.sqrt(15 / 2 / 0.3 - decay**2)
    speed = -(rate**2 + decay**2) / rate * np.exp(-decay * t) * np.sin(rate * t)
    assert_allclose(result[wheel].angular_velocity[:, 0], speed, atol=2e-3)
    assert result["rod"].end_torque[0] == approx((-7.5, 0, 0), abs=1e-9)


def test_a_wave_of_twist_alone_is_under_error_control():
    """Let go at one end, a shaft's torque at the other reverses after each two passages."""
    cable = fr.Cable(1e6, 1, ei=1e3, gj=1, diameter=0.2)
    passage = 2 / np.sqrt(1 / (0.2**2 / 8))
    model = model_of(cantilever(cable, twist=0.1, segments=80), **WEIGHTLESS)
    torque = (
        fr.simulate(model, 8 * passage, save_every=2 * passage)["rod"].torque[:, :10].mean(axis=1)
    )
    assert torque == approx(0.05 * np.array([1, -1, 1, -1, 1]), rel=0.1)


def test_a_natural_curvature_is_the_unloaded_shape():
    rod = cantilever(normal=(0, 0, 1), natural_curvature=(0, np.pi / 2, 0), segments=80)
    state = fr.equilibrium(model_of(rod, **WEIGHTLESS))[rod]
    # Its y is the world's z, so it turns from +x toward +y.
    assert state.nodes[-1] == approx((0, 4 / np.pi, 0), abs=2e-4)
    assert abs(state.bending_moment).max() < 1e-8


@pytest.mark.parametrize("free", [False, True])
def test_a_path_can_be_free_of_stress(free):
    turns = np.linspace(0, 9, 400)
    path = np.column_stack([np.cos(turns), np.sin(turns), turns / 5])
    end = None if free else fr.Clamp(path[-1])
    rod = fr.Rod(HOSE, fr.Clamp(path[0]), end, path=path, natural_curvature="path", segments=30)
    result = fr.simulate(model_of(rod, **WEIGHTLESS), 1)[rod]
    assert abs(result.tension).max() < 1e-6 and abs(result.bending_moment).max() < 1e-8
    assert np.ptp(result.nodes, axis=0).max() < 1e-10
    assert result.curvature[0] == approx([1 / 1.04] * 30 + [(not free) / 1.04], rel=0.01)


def test_a_clamp_takes_the_tangent_of_a_curve_and_not_its_first_chord():
    turns = np.linspace(0, 1, 300)
    path = np.column_stack([np.sin(turns), 1 - np.cos(turns), 0 * turns])
    state = fr.equilibrium(model_of(cantilever(path=path, segments=8), **WEIGHTLESS))["rod"]
    assert state.nodes[-1] == approx((1, 0, 0), abs=1e-4)


def test_sections_bend_in_series():
    stiff = fr.Cable(1e8, 1, ei=80, gj=15)
    rod = cantilever([(stiff, 0.5, 30), (fr.Cable(1e8, 1, ei=20, gj=15), 1.5, 60)])
    state = fr.equilibrium(model_of(rod, fr.Force(rod.node(-1), (0, 0, 0.01)), **WEIGHTLESS))[rod]
    assert state.nodes[-1, 2] == approx(0.01 * ((8 - 1.5**3) / 240 + 1.5**3 / 60), rel=2e-4)


@settings(max_examples=8)
@given(st.tuples(*[st.floats(-3, 3)] * 3), st.floats(-8, 8))
def test_turning_the_whole_model_turns_the_answer(turn, twist):
    def solved(orientation):
        axes, cable = rotation_matrix(orientation), fr.Cable(1e6, 1, ei=(20, 50), gj=15)
        body = fr.RigidBody(1, (1, 1, 1), position=axes @ (2, 0, 0.3), orientation=orientation)
        rod = shaft(cable, body.point((0, 0, -0.3)), normal=axes @ (0.5, 1, 0), twist=twist)
        state = fr.equilibrium(model_of(rod, gravity=axes @ (0, 1, -2)))[rod]
        return state.nodes @ axes, state.start_torque @ axes, state.bending_moment

    for turned, plain in zip(solved(exponential_map(turn)), solved((1, 0, 0, 0)), strict=True):
        assert_allclose(turned, plain, atol=1e-7)


def test_two_tumbling_bodies_keep_their_momentum_and_energy():
    first = fr.RigidBody(2, (0.1, 0.2, 0.25), angular_velocity=(3, 1, -2))
    second = fr.RigidBody(1, (0.1, 0.1, 0.1), position=(2, 0, 0), velocity=(0, 1, 0))
    cable = fr.Cable(1e5, 0.5, ei=(2, 4), gj=3, diameter=1e-3)
    ends = (fr.Clamp(first.point((0.1, 0, 0))), fr.Clamp(second.point((0, 0.1, 0))))
    rod = fr.Rod(cable, *ends, normal=(0, 0, 1), twist=2, segments=10)
    result = fr.simulate(model_of(rod, **WEIGHTLESS), 3)
    line = result[rod]
    masses = 0.5 * line.length[0] / 10 * np.array([0.5, *[1] * 9, 0.5])
    momentum = masses @ np.cross(line.nodes, line.velocities)
    for body in first, second:
        own, axes = result[body], rotation_matrix(result[body].orientation)
        spin = (axes @ body.inertia @ axes.mT @ own.angular_velocity[..., None])[..., 0]
        momentum += body.mass * np.cross(own.position, own.velocity) + spin
    assert np.ptp(momentum, axis=0).max() < 1e-4 * np.linalg.norm(momentum[0])
    assert np.ptp(result.energy.total) < 2e-3 * result.energy.total[0]


def test_a_boom_on_a_spinning_hub_starts_in_step_and_pulls_outward():
    hub = fr.DrivenBody((0, 0, 0), angles=(0, 0, 3 * fr.t))
    result = fr.simulate(model_of(cantilever(DAMPED, hub.point()), **WEIGHTLESS), 5)["rod"]
    assert result.tension[-1, 0] == approx(9 * 2**2 / 2, rel=1e-3)
    assert abs(result.bending_moment).max() < 0.01


def test_a_driven_clamp_winds_in_many_turns():
    drum = fr.DrivenBody((2, 0, 0), angles=(sp.Min(20, 4 * fr.t), 0, 0))
    cable = fr.Cable(1e6, 1, ei=1e3, gj=15, diameter=0.04, bending_damping=0.1)
    result = fr.simulate(model_of(shaft(cable, drum.point()), **WEIGHTLESS), 6)
    assert result["rod"].torque[-1] == approx([150] * 21)


@pytest.mark.parametrize("step", [None, 0.4])
def test_a_run_stops_before_a_turn_is_lost(step):
    drum = fr.DrivenBody((2, 0, 0), angles=(10 * fr.t, 0, 0))
    rod = shaft(fr.Cable(1e6, 1, ei=1e3, gj=1, diameter=0.01), drum.point(), segments=4)
    with pytest.raises(
        fr.SolverError, match=r"Rod 'rod' bends or twists by over 162° at node \d"
    ) as stop:
        fr.simulate(model_of(rod, **WEIGHTLESS), 3, save_every=0.4, step=step)
    result = stop.value.result
    assert result.time[-1] == 0.8 and result["rod"].torque[:, 2] == approx(
        5 * result.time, abs=0.01
    )


def test_statics_loses_no_turn_either():
    wheel = fr.RigidBody(1, (1, 1, 1), position=(2, 0, 0))
    parts = shaft(end=wheel.point(), segments=2), fr.Hinge(fr.WORLD, wheel, (2, 0, 0), (1, 0, 0))
    with pytest.raises(fr.SolverError, match=r"No equilibrium was found.*more segments"):
        fr.equilibrium(model_of(*parts, fr.Torque(wheel, (60, 0, 0)), **WEIGHTLESS))


def test_a_run_in_halves_matches_the_whole_and_twists_only_once(tmp_path):
    def model():
        body = fr.RigidBody(1, (0.1,) * 3, position=(2, 0.2, 0), name="body")
        return model_of(shaft(DAMPED, body.point((0, -0.2, 0)), twist=7, segments=8))

    options = {"save_every": 0.1, "tolerance": 1e-8}
    whole = fr.simulate(model(), 0.6, **options)
    half = fr.simulate(model(), 0.3, output=tmp_path / "a.h5", **options)
    runs = [
        fr.simulate(model(), 0.6 - t, start=pickle.loads(pickle.dumps(half.at(t))), **options)
        for t in (0.3, 0.25)
    ]
    copy = pickle.loads(pickle.dumps(model()))
    runs.append(fr.simulate(copy, 0.6, output=tmp_path / "a.h5", resume=True, **options))
    for run in runs:
        assert_allclose(run["rod"].nodes[-1], whole["rod"].nodes[-1], atol=1e-5)
        assert_allclose(run["rod"].torque[-1], whole["rod"].torque[-1], atol=0.01)


def test_it_starts_from_the_state_of_a_tether():
    ends, options = ((0, 0, 0), (1.5, 0, 0)), {"length": 2, "name": "line"}
    hung = fr.equilibrium(model_of(fr.Tether(DAMPED, *ends, **options)))
    result = fr.simulate(model_of(fr.Rod(DAMPED, *ends, **options)), 0.5, start=hung)
    assert np.ptp(result["line"].nodes, axis=0).max() < 0.005


def test_in_water_its_weight_and_drag_bend_it():
    cable = fr.Cable(1e8, 3, ei=2e5, gj=1e5, diameter=0.05)
    rod = cantilever(cable, (0, 0, -5), path=[(0, 0, -5), (2, 0, -5)], segments=40)
    state = fr.equilibrium(model_of(rod, fr.Water(current=(0, 1, 0))))[rod]
    loads = np.array([0, 0.5 * 1025 * 1.2 * 0.05, -10 * (3 - 1025 * np.pi / 4 * 0.05**2)])
    assert state.start_torque == approx(np.cross((1, 0, 0), 2 * loads), abs=1e-3)
    assert state.nodes[-1, 1:] - (0, -5) == approx(loads[1:] * (16 / 8 / 2e5 + 2 / 1e8), rel=2e-3)


def test_a_raised_end_lifts_the_length_that_beam_theory_gives_off_a_floor():
    """A level clamp at the height h lifts (72 EI h / w)^(1/4)."""
    cable = fr.Cable(1e8, 10, ei=2e3, gj=1e3, diameter=0.1)
    root = fr.Clamp((0, 0, 0.05), (1, 0, 0))
    rod = fr.Rod(cable, root, path=[(0, 0, 0.05), (8, 0, 0.05)], segments=160)
    state = fr.equilibrium(model_of(rod, fr.Floor(0, stiffness=1e11)))[rod]
    span = (72 * 2e3 * 0.05 / 100) ** 0.25
    assert state.start_torque[1] == approx(100 * span**2 / 6, rel=0.01)


def test_it_rests_on_an_obstacle_as_a_propped_cantilever():
    cable = fr.Cable(1e8, 1, ei=2e2, gj=1e2, diameter=0.02, bending_damping=5)
    rod, prop = (
        cantilever(cable, segments=40),
        fr.Obstacle.cylinder(0.1, (1.975, -1, -0.11), (1.975, 1, -0.11)),
    )
    touch = fr.Contact(rod, prop)
    state = fr.equilibrium(model_of(rod, touch))
    a, sag = 1.975, state[touch].overlap
    free = 10 * a**2 * (6 * 4 - 4 * 2 * a + a**2) / (24 * 2e2)
    assert -state[touch].force[2] == approx((free - sag) * 3 * 2e2 / a**3, rel=0.01)


def test_a_boom_librates_in_orbit_and_goes_on_from_a_state():
    rate, tilt = np.sqrt(3.986e14 / 7e6**3), 0.05
    along = np.array([np.cos(tilt), np.sin(tilt), 0])
    places = np.outer([-10, 10], along) + np.array([7e6, 0, 0])
    spin = (0, 0, rate)
    bodies = [
        fr.RigidBody(5, (0.01,) * 3, position=x, velocity=np.cross(spin, x), angular_velocity=spin)
        for x in places
    ]
    rod = fr.Rod(DAMPED, *(fr.Clamp(body.point()) for body in bodies), segments=6)
    model = model_of(rod, gravity=fr.CentralGravity(3.986e14))
    half = np.pi / (np.sqrt(3) * rate)
    first = fr.simulate(model, half / 2, save_every=half / 2)
    x, y, _ = np.diff(
        fr.simulate(model, half / 2, start=first.at(half / 2))[rod].nodes[-1, [0, -1]], axis=0
    )[0]
    assert np.arctan2(y, x) - rate * half == approx(-tilt, rel=0.01)


def test_its_end_can_be_released():
    rod = fr.Rod(DAMPED, fr.Clamp((0, 0, 0)), fr.Release((2, 0, 0), time=0.1))
    result = fr.simulate(model_of(rod), 0.5)[rod]
    assert result.nodes[40, -1, 2] == 0 and result.nodes[-1, -1, 2] < -0.5


def test_the_explicit_method_refuses_it_by_name():
    with pytest.raises(fr.ModelError, match="cannot run the shear of Rod 'rod'"):
        fr.simulate(model_of(cantilever()), 1, method="explicit")


def run(rod):
    return fr.simulate(model_of(rod), 0.01)


BACK = [(0, 0, 0), (1, 0, 0), (0, 0.1, 0)]
WINCH = fr.Winch((0, 0, 0), capacity=9, speed=0)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (
            lambda: cantilever(fr.Cable(1, 1, gj=1)),
            "Rod 'rod': its cable's ei is 0. Give the Cable",
        ),
        (lambda: cantilever(fr.Cable(1, 1, ei=1)), "its cable's gj is 0"),
        (lambda: fr.Cable(1, 1, ei=(1, 0)), "or two that are above zero"),
        (lambda: cantilever(fr.Cable(1, 1, ei=(1, 2), gj=1)), "its ei is a pair.*Give normal"),
        (
            lambda: cantilever(natural_curvature=(0, 1, 0)),
            "natural_curvature bends it.*Give normal",
        ),
        (lambda: cantilever(natural_curvature="Path"), "three finite numbers, in 1/m, or 'path'"),
        (lambda: cantilever(fr.Cable(1, 1, ei=1, gj=1, dynamic_ea=2)), "of a viscoelastic cable"),
        (lambda: run(cantilever(normal=(2, 0, 0))), "It lies along the rod's start"),
        (lambda: run(cantilever(path=BACK)), r"shape bends by 1\d\d° at node 10.*more segments"),
        (lambda: run(cantilever(twist=40 * 2 * np.pi)), "it twists by 720°"),
        (lambda: run(cantilever(natural_curvature=(20, 0, 0))), "curvature turns it by 115°"),
        (
            lambda: run(fr.Rod(HOSE, fr.Clamp((0, 0, 0), (-1, 0, 0)), (2, 0, 0))),
            "bends by 180° at node 0.*along the direction of its Clamp",
        ),
        (lambda: fr.Rod(HOSE, WINCH, (2, 0, 0)), "A Winch cannot feed a Rod"),
        (lambda: fr.Tether(HOSE, fr.Clamp((0, 0, 0)), (2, 0, 0)), "Only an end of a Rod"),
        (lambda: fr.Force(fr.Clamp((0, 0, 0)), (2, 0, 0)), "Only an end of a Rod"),
        (lambda: fr.Clamp(fr.PointMass(1, (0, 0, 0))), "It cannot take a moment"),
        (lambda: fr.Clamp(fr.RigidBody(1, (1, 1, 1))), "Say where on it"),
        (lambda: fr.Clamp((0, 0, 0), (0, 0, 0)), "a direction that is not zero"),
    ],
)
def test_bad_input_is_refused_with_its_remedy(make, message):
    with pytest.raises(fr.ModelError, match=message):
        make()


def test_a_state_that_does_not_fit_its_clamp_is_refused():
    state = fr.equilibrium(model_of(cantilever()))
    half = exponential_map((np.pi, 0, 0))
    state["rod"].orientations = quaternion_product(state["rod"].orientations, half)
    with pytest.raises(
        fr.ModelError, match="in the starting state it turns by over 162° at node 0"
    ):
        fr.simulate(model_of(cantilever()), 1, start=state)


def coiled(turns, pitch):
    angles = np.linspace(0, 2 * np.pi * turns, 200)
    path = np.column_stack([np.cos(angles), np.sin(angles), pitch * angles / (2 * np.pi)])
    cable, ends = fr.Cable(1e6, 1, ei=2, gj=1.5, diameter=0.05), map(fr.Clamp, path[[0, -1]])
    return fr.Rod(cable, *ends, path=path, segments=60, natural_curvature="path")


@pytest.mark.parametrize("run", [fr.equilibrium, lambda model: fr.simulate(model, 0.01)])
def test_a_clamped_rod_that_meets_itself_needs_a_contact(run):
    rod = coiled(1.5, 0.07)
    model = model_of(rod, gravity=(0, 0, 0))
    with pytest.warns(UserWarning, match=r"meets itself near its nodes .* Contact\(rod, rod\)"):
        run(model)
    model.add(fr.Contact(rod, rod))
    run(model)
    for apart in coiled(1.5, 0.5), coiled(1, 0):
        run(model_of(apart, gravity=(0, 0, 0)))


def test_paraview_gets_its_torque_and_its_curvature(tmp_path):
    cable, ends = fr.Cable(1e6, 1, ei=2, gj=1.5), map(fr.Clamp, [(0, 0, 0), (2, 0, 0)])
    model = model_of(fr.Rod(cable, *ends, twist=1), gravity=(0, 0, 0))
    fr.simulate(model, 0.01, save_every=0.01).to_paraview(tmp_path)
    data = meshio.read(min(tmp_path.rglob("*.vtu"))).point_data
    assert data["torque"] == pytest.approx(np.full(21, 1.5 / 2))
    assert abs(data["curvature"]).max() < 1e-9 and data["bending_moment"].shape == (21, 2)
