import pickle

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from pytest import approx

import femrigid as fr
from femrigid.components.contact.friction import _STICK
from tests.extension import model_of

G, NONE, ORIGIN = 9.80665, (0, 0, 0), (0, 0, 0)
X, Y, Z = np.eye(3)
KINDS = pytest.mark.parametrize("kind", [fr.Hinge, fr.Slider])


def one_axis(kind, inertia=2.0, speed=0.0, size=1.0, **options):
    """A body with this inertia along an oblique axis, and no gravity."""
    axis, turns = np.array([1, 2, 2]) / 3, kind is fr.Hinge
    mass = inertia / size**2 if turns else inertia
    motion = {"angular_velocity" if turns else "velocity": speed * axis}
    body = fr.RigidBody(mass, [mass * size**2] * 3, **motion)
    joint = kind(fr.WORLD, body, ORIGIN, axis, name="joint", **options)
    return model_of(joint, gravity=NONE)


def level_arm(**options):
    arm = fr.RigidBody(2, (0.01, 0.17, 0.17), position=(0.5, 0, 0))
    return model_of(fr.Hinge(fr.WORLD, arm, ORIGIN, Y, name="joint", **options), gravity=-G * Z)


def test_a_wound_spring_turns_back_after_more_than_half_a_turn(within):
    result = fr.simulate(one_axis(fr.Hinge, speed=20, stiffness=50), 3)
    joint, phase = result["joint"], 5 * result.time
    within(abs(joint.travel - 4 * np.sin(phase)).max(), 1e-3)
    assert_allclose(joint.speed, 20 * np.cos(phase), atol=5e-3)
    assert_allclose(joint.effort, -50 * joint.travel, atol=1e-6)
    assert_allclose(result.energy.total, 400, rtol=3e-4)
    assert abs(joint.angle).max() <= np.pi


def test_dry_friction_takes_the_same_from_each_swing_and_then_holds(within):
    block = fr.RigidBody(1, (1, 1, 1))
    slider = fr.Slider(fr.WORLD, block, ORIGIN, X, stiffness=100, friction=1.5, initial=0.2)
    model = model_of(slider, gravity=-G * Z)
    swings = fr.simulate(model, 0.7 * np.pi, save_every=0.1 * np.pi)[slider].travel
    within(abs(swings - (0.2, -0.17, 0.14, -0.11, 0.08, -0.05, 0.02, 0.01)).max(), 1e-3)
    long = fr.simulate(model, 1003, save_every=1)
    within(abs(long[slider].travel[3:] - 0.01).max(), 1e-3)
    assert np.ptp(long[slider].travel[3:]) < 1e-7 and long.stats.steps < 5000


@KINDS
@pytest.mark.parametrize("inertia", [1e-3, 1, 1e3])
def test_a_joint_does_not_creep_under_a_load_that_friction_can_hold(kind, inertia):
    model = one_axis(
        kind, inertia, friction=2, effort=(1 - sp.cos(fr.t)) * (0.6 + 0.2 * sp.sin(3 * fr.t))
    )
    assert abs(fr.simulate(model, 200)["joint"].travel).max() < 1e-4


@KINDS
def test_a_motor_beyond_friction_speeds_up_against_the_damper(kind):
    result = fr.simulate(one_axis(kind, effort=9, friction=3, damping=0.5), 8)
    joint, speed = result["joint"], 12 * (1 - np.exp(-result.time / 4))
    assert_allclose(joint.speed, speed, atol=0.02)
    assert_allclose(joint.effort[1:], 6 - 0.5 * joint.speed[1:], atol=1e-8)
    whole = joint.torque if kind is fr.Hinge else joint.force
    assert_allclose(np.linalg.norm(whole, axis=1), joint.effort, atol=1e-8)


def test_an_arm_stops_dead_at_its_limit(within):
    result = fr.simulate(level_arm(limits=(-1, 1)), 3, save_every=0.002)
    joint = result["joint"]
    landed = np.argmax(joint.travel >= 1)
    within(abs(joint.travel[landed:] - 1).max(), 1e-3)
    within(abs(joint.effort[-1] + G * np.cos(1)), 1e-3)
    assert abs(joint.speed[landed + 1 :]).max() < 1e-3
    rest = fr.equilibrium(level_arm(limits=(-np.inf, 1)))["joint"]
    assert (rest.travel, rest.effort) == approx((1, -5.2986), abs=1e-3)


@KINDS
@pytest.mark.parametrize(
    ("inertia", "size", "speed", "effort"),
    [
        (1, 1, 3, 0),
        (1e-6, 0.01, -200, 0),
        (1e7, 10, 0.05, 0),
        (1e-4, 0.03, 0, 300),
        (1e5, 3, 0, -1e7),
    ],
)
def test_a_stop_needs_no_tuning(kind, inertia, size, speed, effort):
    model = one_axis(kind, inertia, speed, size, effort=effort, limits=(-0.4, 0.4))
    arrival = 0.4 / abs(speed) if speed else (0.8 * inertia / abs(effort)) ** 0.5
    result = fr.simulate(model, 3 * arrival)
    joint, landed = result["joint"], result.time > 1.02 * arrival
    assert_allclose(joint.travel[landed], 0.4 * np.sign(speed + effort), atol=1e-3)
    assert abs(joint.effort[-1]) <= 1e-3 * abs(effort) + 1e-3 * inertia * abs(speed) / arrival
    assert result.stats.steps < 1500


def test_a_joint_leaves_its_stop_without_a_crawl():
    model = one_axis(
        fr.Hinge, 1, effort=1e-3 + sp.Piecewise((-50, fr.t > 1), (0, True)), limits=(-99, 0)
    )
    result = fr.simulate(model, 1.1, save_every=0.55)
    assert result["joint"].travel[-1] == approx(-0.25, abs=1e-4) and result.stats.steps < 150


def test_a_stop_between_free_bodies_keeps_their_momentum():
    a, b = fr.RigidBody(1, (1, 1, 1)), fr.RigidBody(1, (3, 3, 3), angular_velocity=8 * Z)
    result = fr.simulate(model_of(fr.Hinge(a, b, ORIGIN, Z, limits=(-1, 9)), gravity=NONE), 2)
    assert [result[x].angular_velocity[-1, 2] for x in (a, b)] == approx([6, 6], abs=2e-3)


def test_a_servo_sags_under_its_load(within):
    within(abs(fr.equilibrium(level_arm(stiffness=50, rest=0.5))["joint"].travel - 0.65548), 1e-5)


@KINDS
def test_a_servo_follows_its_rest_through_many_turns(kind):
    model = one_axis(kind, stiffness=200, damping=40, rest=(demand := fr.Input(20)), initial=1)
    assert fr.equilibrium(model)["joint"].travel == approx(20)
    assert fr.modes(model).frequencies == approx([10 / (2 * np.pi)])
    run = fr.Simulation(model)
    demand.value = -15
    run.advance(0.2)
    assert run.state["joint"].travel == approx(-15 + 16 * 3 * np.exp(-2), abs=1e-3)


@KINDS
def test_friction_holds_what_it_can_at_rest(kind):
    def rest(effort, **options):
        model = one_axis(kind, effort=effort, friction=3, stiffness=0.5)
        return fr.equilibrium(model, **options)["joint"].travel

    assert [rest(2), rest(-8), rest(2, friction=False)] == approx([0, -10, 4], abs=1e-4)
    held = one_axis(kind, effort=2, friction=3)
    state = fr.equilibrium(held, friction=False)
    assert np.ptp(fr.simulate(held, 5, start=state)["joint"].travel) < 1e-9
    with pytest.raises(fr.SolverError):
        fr.equilibrium(one_axis(kind, effort=4, friction=3))


@pytest.mark.parametrize("step", [None, 0.1])
def test_whole_turns_are_counted_between_frames_and_through_restarts(step, tmp_path):
    model, path = one_axis(fr.Hinge, speed=50, initial=-3), tmp_path / "run.h5"
    first = fr.simulate(model, 1, save_every=0.5, step=step, output=path)
    assert first["joint"].travel == approx([-3, 22, 47])
    assert first.at(0.75)["joint"].travel == approx(34.5)
    state = pickle.loads(pickle.dumps(first.at(1)))
    assert fr.simulate(model, 1, start=state)["joint"].travel[[0, -1]] == approx([47, 97])
    resumed = fr.simulate(model, 2, save_every=0.5, step=step, output=path, resume=True)
    assert resumed["joint"].travel[-1] == approx(97)


def test_a_run_in_two_halves_keeps_its_friction_and_its_stop():
    model = level_arm(friction=2, stiffness=1, rest=2 * sp.sin(fr.t), limits=(-1, 1.4))
    whole = fr.simulate(model, 8, save_every=1)
    for time in 1, 3:
        half = fr.simulate(model, 8 - time, save_every=1, start=whole.at(time))
        # Where it sticks depends on the steps, by up to the slip that friction takes up.
        assert_allclose(half["joint"].travel, whole["joint"].travel[time:], atol=_STICK)
        assert half["joint"].effort[0] == approx(whole["joint"].effort[time], abs=1e-6)


def test_a_drive_gives_the_whole_effort_and_is_not_stopped():
    model = one_axis(fr.Hinge, angle=fr.t**2 + 7, stiffness=4, friction=1, initial=1, limits=(0, 9))
    with pytest.warns(fr.FemrigidWarning) as notices:
        result = fr.simulate(model, 2)
    assert sum("past its limits of 0 to 9" in str(x.message) for x in notices) == 1
    assert_allclose(result["joint"].travel, 8 + result.time**2)
    assert_allclose(result["joint"].effort, 4)


def test_only_what_differs_from_the_defaults_is_stored():
    assert set(vars(one_axis(fr.Slider)["joint"])) == {
        *("name", "_named", "a", "b", "position", "axis", "offset")
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"effort": 0, "angle": 0}, "both an effort and an angle"),
        ({"limits": (1, 2)}, "initial is 0.0. Start within its limits, 1 to 2"),
        ({"limits": (1, -1)}, r"limits is \(1, -1\)"),
        ({"limits": 3}, "limits is 3"),
        ({"limits": (np.nan, 1)}, "limits is"),
        ({"limits": ("0", 1)}, "limits is"),
        ({"friction": -1}, "friction is -1"),
        ({"rest": "up"}, "rest is 'up'"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(fr.ModelError, match=f"Hinge 'joint': .*{message}"):
        one_axis(fr.Hinge, **options)


def test_later_settings_and_starting_states_are_checked_too():
    model = one_axis(fr.Slider, speed=1)
    state = fr.simulate(model, 2).at(2)
    model["joint"].limits = -1, 1
    with pytest.raises(fr.ModelError, match=r"travel in the starting state is [12]\.[09]"):
        fr.simulate(model, 1, start=state)
    model["joint"].rest = 0.5
    with pytest.warns(fr.FemrigidWarning, match="its rest does nothing"):
        fr.simulate(model, 1)
    model["joint"].effort = model["joint"].offset = 1
    with pytest.raises(fr.ModelError, match="both an effort and an offset"):
        fr.simulate(model, 1)
