import pickle
import sys

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from pytest import approx
from scipy.linalg import expm

import femrigid as fr
from femrigid.spatial import exponential_map, rotation_matrix
from tests.components.potential_flow import made
from tests.extension import model_of

NONE = ORIGIN = (0, 0, 0)
X, Y, Z = np.eye(3)
ROPE = fr.Cable(1e5, 0.1, axial_damping=200)
F = np.array([0.13, 0.9, 4.0])
S = 2j * np.pi * F
UNSTEADY = {"expected_warning": fr.FemrigidWarning, "match": "not steady"}


def response(plant):
    """From the sparse equations, which must agree with the dense ones."""
    found, unit = plant.response(F), np.eye(len(plant.A))
    dense = [plant.C @ np.linalg.solve(s * unit - plant.A, plant.B) + plant.D for s in S]
    assert_allclose(found, dense, rtol=1e-6, atol=1e-8 * abs(found).max())
    return found.squeeze()


def pendulum(angle=0.0, speed=0.0, **options):
    """Its moment about the hinge is 0.6, and that of its weight is 10 sin(angle)."""
    turn = exponential_map(angle * Y)
    place = rotation_matrix(turn) @ (0, 0, -0.5)
    motion = {"velocity": np.cross(speed * Y, place), "angular_velocity": speed * Y}
    bob = fr.RigidBody(2, (0.1,) * 3, position=place, orientation=turn, name="bob", **motion)
    return model_of(fr.Hinge(fr.WORLD, bob, ORIGIN, Y, initial=angle, name="pin", **options))


def test_forces_and_turns_are_outputs_too():
    torque = fr.Input(0)
    outputs = ("pin", "angle"), ("pin", "effort"), ("pin", "force", 0), ("bob", "orientation")
    plant = fr.linearize(pendulum(effort=torque, damping=0.3), [torque], outputs)
    angle = 1 / (0.6 * S**2 + 0.3 * S + 10)
    expected = angle, 1 - 0.3 * S * angle, -(S**2) * angle, 0 * S, angle, 0 * S
    assert_allclose(response(plant).T, expected, atol=1e-8)
    assert plant.inputs == ["pin_effort"] and plant.outputs[2:4] == [
        "pin_force[0]",
        "bob_orientation[0]",
    ]


def test_a_swinging_pendulum_has_the_poles_of_its_angle_and_the_forces_of_its_neighbours():
    torque, outputs = fr.Input(1), [("pin", "force"), ("pin", "speed")]
    with pytest.warns(**UNSTEADY):
        plant = fr.linearize(pendulum(0.8, 5, effort=torque), [torque], outputs)
    assert plant.poles**2 == approx([-10 * np.cos(0.8) / 0.6] * 2)
    assert response(plant)[:, 3] == approx(S / (0.6 * S**2 + 10 * np.cos(0.8)))
    states = [fr.Simulation(pendulum(0.8 + x, 5 - 3 * x, effort=1)).state for x in (-1e-4, 1e-4)]
    change = np.diff([[*state["pin"].force, state["pin"].speed] for state in states], axis=0)[0]
    deviation = plant.deviation(states[1]) - plant.deviation(states[0])
    assert_allclose(plant.C @ deviation, change, atol=1e-8)


def test_an_input_that_moves_enters_as_an_acceleration():
    angle = fr.Input(0)
    plant = fr.linearize(pendulum(), [], [])
    assert repr(plant) == "<LinearModel of 2 states, 0 inputs and 0 outputs>"
    (model := pendulum())["pin"].angle = 2 * angle
    plant = fr.linearize(model, angle, [("pin", "travel"), ("pin", "effort")])
    assert len(plant.A) == 2 and plant.D[:, 0] == approx([0, 1.2])
    assert_allclose(response(plant).T, [2 / S**2, 1.2 + 20 / S**2], rtol=1e-7)


def test_a_driven_body_and_a_users_constraint_take_inputs_that_move():
    @fr.element
    def Level(a, *, height):
        return fr.Law(constraints=[a.position[2] - height])

    roll, height, bead = fr.Input(0), fr.Input(0), fr.PointMass(3, (9, 0, 0))
    ship, load = fr.DrivenBody(NONE, angles=(roll, 0, 0)), fr.PointMass(2, (0, 4, -1))
    spring, level = fr.Spring(ship.point((0, 4, 0)), load, 50), Level(bead, height=height)
    outputs = (load, "position", 2), (level, "force", 2)
    found = response(fr.linearize(model_of(spring, level, gravity=NONE), [roll, height], outputs))
    assert_allclose(found[:, 0, 0], 4 * 50 / (2 * S**2 + 50) / S**2, rtol=1e-7)
    assert_allclose(found[:, 1], [[0, 3]] * 3, atol=1e-7)


@pytest.mark.parametrize("kind", [fr.Tether, fr.LinkChain])
@pytest.mark.parametrize("setting", ["speed", "tension"])
def test_a_winch_in_water_predicts_a_small_step(kind, setting):
    cable, load = (
        fr.Cable(1e5, 0.5, axial_damping=500, diameter=0.02),
        fr.PointMass(20, (0, 0, -11), volume=1e-3),
    )
    command = fr.Input(0)
    control = {"speed": command} if setting == "speed" else {"tension": 200 + command}
    winch = fr.Winch((0, 0, -1), capacity=30, **control)
    hold = [fr.Spring(load, (0, 0, 5), 300)] * (setting == "tension")
    model = model_of(kind(cable, winch, load, segments=4), fr.Water(), *hold)
    state, outputs = (
        fr.equilibrium(model),
        [(load, "position", 2), (winch, "length"), (winch, "tension")],
    )
    plant = fr.linearize(model, [command], outputs, state=state)
    response(plant)
    size = 1e-3 if setting == "speed" else 0.1
    setattr(winch, setting, size * fr.t if setting == "speed" else 200 + size)
    end = fr.simulate(model, 0.5, start=state, tolerance=1e-8).at(0.5)
    n = len(plant.A)
    x = expm(0.5 * np.pad(np.hstack([plant.A, plant.B]), ((0, 1), (0, 0))))[:n, n] * size
    change = [
        end[part].fields[field][tuple(at)] - state[part].fields[field][tuple(at)]
        for part, field, *at in outputs
    ]
    assert plant.C @ x + plant.D[:, 0] * size == approx(change, rel=5e-3)
    assert plant.C @ plant.deviation(end) + plant.D[:, 0] * size == approx(change, rel=5e-3)


def test_redundant_constraints_do_no_harm_but_must_agree_with_an_input():
    torque = fr.Input(0)
    model = pendulum(effort=torque)
    model.add(fr.Hinge(fr.WORLD, model["bob"], Y, Y, name="other"))
    plant = fr.linearize(
        model, [torque], [("pin", "travel"), ("pin", "force", 0), ("other", "force", 0)]
    )
    angle, found = 1 / (0.6 * S**2 + 10), response(plant)
    assert len(plant.A) == 2 and found[:, 0] == approx(angle)
    assert found[:, 1:].sum(axis=1) == approx(-(S**2) * angle)
    model["pin"].effort, model["pin"].angle, model["other"].angle = None, torque, torque
    assert response(fr.linearize(model, [torque], [("pin", "travel")])) == approx(S**-2)
    model["other"].angle = 0
    with pytest.raises(fr.ModelError, match="pin_angle prescribes a motion that the other"):
        fr.linearize(model, [torque])


def test_a_spinning_pair_is_steady_in_its_own_axes_and_deviations_follow_them():
    def pair(nudge):
        ends = [fr.PointMass(1, side * X, side * (2 * Y + nudge)) for side in (-1, 1)]
        return model_of(fr.Spring(*ends, 10, length=1.6), gravity=NONE)

    with pytest.warns(**UNSTEADY):
        fr.linearize(pair(0))
    plant = fr.linearize(pair(0), spin=2 * Z)
    assert abs(plant.poles[-1]) == approx(np.sqrt(2 * 10 + 3 * 2**2))
    result = fr.simulate(pair(1e-5 * np.array([1, 2, 3])), 2, tolerance=1e-10)
    first, last = (plant.deviation(result.at(time)) for time in (0, 2))
    assert abs(first).max() == approx(3e-5)
    assert_allclose(last, expm(2 * plant.A) @ first, atol=1e-7)


def test_a_conical_pendulum_of_rigid_parts_is_steady_too():
    lean, rate = 0.6, np.sqrt(10 / np.cos(0.6))
    place = np.array([np.sin(lean), 0, -np.cos(lean)])
    bob = fr.PointMass(1, place, np.cross(rate * Z, place))
    poles = fr.linearize(model_of(fr.DistanceJoint(ORIGIN, bob)), spin=rate * Z).poles
    assert abs(poles) == approx([0, 0, *[rate * np.sqrt(1 + 3 * np.cos(lean) ** 2)] * 2], abs=1e-5)


def test_a_wheel_that_spins_on_is_steady_and_its_turns_count():
    def wheel(speed):
        body = fr.RigidBody(1, (1, 2, 2.5), angular_velocity=speed * Z)
        return model_of(fr.Hinge(fr.WORLD, body, ORIGIN, Z, name="axle"))

    plant = fr.linearize(wheel(30), [], [("axle", "travel"), ("axle", "speed")])
    assert plant.C @ plant.deviation(fr.simulate(wheel(34), 2).at(2)) == approx([8, 4], abs=1e-4)


@pytest.mark.parametrize(
    ("part", "cause"),
    [
        (fr.Spring(ORIGIN, fr.PointMass(1, X), 5, length=2), "PointMass 'point_mass1' accelerates"),
        (
            fr.Spring(ORIGIN, fr.PointMass(1, X, X), 5),
            "the forces on PointMass 'point_mass1' change",
        ),
        (fr.RigidBody(1, (1, 2, 2.5), angular_velocity=Z), "spins, and is not symmetric"),
    ],
)
def test_a_state_that_is_not_steady_earns_a_warning(part, cause):
    with pytest.warns(fr.FemrigidWarning, match=f"not steady, since .*{cause}"):
        fr.linearize(model_of(part, gravity=NONE))


def test_a_tow_at_a_steady_speed_is_steady_and_its_drag_damps():
    fish = fr.PointMass(2, (-1.2, 0, 0), 2 * X, drag_area=5)
    spring = fr.Spring(fr.DrivenPoint((2 * fr.t, 0, 0)), fish, 50, length=1)
    poles = fr.linearize(model_of(spring, fr.Atmosphere(1), gravity=NONE)).poles
    for pole in np.roots([2, 10, 50]):
        assert abs(poles - pole).min() < 1e-6


def test_what_sticks_or_stands_on_a_stop_is_a_stiff_spring():
    push = fr.Input(0)
    block = fr.PointMass(1, ORIGIN)
    for model, output, most in [
        (pendulum(effort=push + 1, friction=3), ("pin", "travel"), 1e-4),
        (pendulum(effort=push + 1, limits=(-1, 0)), ("pin", "travel"), 1e-4),
        (
            model_of(fr.Force(block, (push + 1, 0, 0)), fr.Floor(0, friction=0.5)),
            (block, "position", 0),
            1e-4,
        ),
    ]:
        plant = fr.linearize(model, [push], [output], state=fr.equilibrium(model))
        static, slow = plant.response([0, 0.01]).ravel()
        assert 0 < static.real < most and abs(slow) <= 1.001 * abs(static)
    sliding = pendulum(speed=2, effort=3, friction=3)
    sliding.gravity = NONE
    assert abs(fr.linearize(sliding, spin=2 * Y).poles).max() < 1e-4


@pytest.mark.parametrize("creep", [3e4, np.inf])
def test_a_viscoelastic_rope_carries_its_creep_as_states(creep):
    pull, load = fr.Input(0), fr.PointMass(50, -10 * Z)
    cable = fr.Cable(1e5, 1e-9, dynamic_ea=3e5, creep_damping=creep)
    model = model_of(fr.Tether(cable, ORIGIN, load, segments=1), fr.Force(load, (0, 0, pull)))
    plant = fr.linearize(model, [pull], [(load, "position", 2)], state=fr.equilibrium(model))
    compliance = 1 / 3e5 + (1 / (1.5e5 + creep * S) if creep < np.inf else 0)
    assert len(plant.A) == 6 + (creep < np.inf)
    assert response(plant) == approx(1 / (50 * S**2 + 0.1 / compliance), rel=1e-6)


@pytest.mark.parametrize(
    "line",
    [
        fr.Rod(
            fr.Cable(1e6, 0.5, diameter=0.02, ei=200, gj=150),
            fr.Clamp(ORIGIN),
            fr.PointMass(1, X),
            segments=6,
        ),
        fr.LinkChain(ROPE, ORIGIN, 3 * X, length=4, segments=7),
        fr.Tether([(fr.Cable(1e4, 0.1), 2), (fr.Cable(3e4, 0.4), 2)], ORIGIN, 3 * X, segments=6),
    ],
    ids=["rod", "chain", "sections"],
)
def test_the_poles_of_a_line_are_its_modes(line):
    modes = fr.modes(model := model_of(line), 5)
    plant = fr.linearize(model, state=fr.equilibrium(model))
    assert abs(plant.poles[:10:2]) == approx(2 * np.pi * modes.frequencies, rel=1e-5)
    later = fr.simulate(model, 0.01, start=fr.equilibrium(model)).at(0.01)
    assert abs(plant.deviation(later)).max() < 1e-5


def test_a_current_is_an_input_to_a_tether_in_orbit():
    mu, radius, amperes = 3.986004418e14, 7e6, fr.Input(0)
    inner, outer = radius - 500, radius + 500
    n = np.sqrt(mu * (inner**-2 + outer**-2) / (2 * radius))
    ends = [fr.PointMass(100, r * X, n * r * Y) for r in (inner, outer)]
    line = fr.LinkChain(fr.Cable(1e5, 1e-9), *ends, segments=1)
    field = fr.MagneticDipole(g11=0, h11=0)
    model = model_of(
        current := fr.ElectricCurrent(line, amperes), field, gravity=fr.CentralGravity(mu)
    )
    plant = fr.linearize(model, [amperes], [(current, "force", 1)], spin=n * Z)
    assert plant.D[0, 0] == approx(-1000 * field.field(radius * X)[2])
    assert abs(plant.poles[2:]) / n == approx(np.repeat([1, 1, 3**0.5, 2], 2), rel=1e-5)


def test_it_is_exported_and_pickled_with_its_names(monkeypatch):
    push, model = fr.Input(NONE), pendulum()
    model.add(fr.Force(model["bob"].point(), push, name="jet 1.a"))
    plant = fr.linearize(model, [push], [("pin", "travel")] * 2)
    twin, state = pickle.loads(pickle.dumps(plant)), fr.Simulation(pendulum(0.01)).state
    assert twin.C @ twin.deviation(state) == approx([0.01] * 2, rel=1e-6)
    assert_allclose(twin.response(F), plant.response(F))
    assert np.array_equal(plant.to_scipy().B, plant.B)
    pytest.importorskip("control")
    system = plant.to_control()
    assert system.input_labels[2] == "jet_1_a_value[2]"
    assert system.output_labels == ["pin_travel", "pin_travel_2"]
    assert_allclose(system(S[0]), plant.response(F[0])[0], atol=1e-12)
    monkeypatch.setitem(sys.modules, "control", None)
    with pytest.raises(fr.FemrigidError, match=r"femrigid\[control\]"):
        plant.to_control()


def test_corners_earn_a_warning():
    torque = fr.Input(0)
    with pytest.warns(fr.FemrigidWarning, match="corner where the input pin_effort is 0"):
        fr.linearize(pendulum(effort=sp.Max(0, torque)), [torque])
    line = fr.Tether(ROPE, ORIGIN, fr.PointMass(1, X), segments=1)
    with pytest.warns(fr.FemrigidWarning, match=r"output tether1_tension\[0\] has a corner"):
        fr.linearize(model_of(line, gravity=NONE), [], [(line, "tension")])


def test_bad_input_is_refused():
    torque = fr.Input(0)
    model = pendulum(effort=torque)
    plant = fr.linearize(
        model_of(fr.Force(mass := fr.PointMass(1, X), (torque, 0, 0)), gravity=NONE),
        torque,
        [(mass, "position")],
    )
    long = fr.Tether(ROPE, ORIGIN, X, length=0.9999, segments=1100)
    for call, message in [
        (
            lambda: fr.linearize(model, [fr.Input(1)]),
            r"inputs\[0\] is Input\(1.0\). The model does not",
        ),
        (lambda: fr.linearize(model, [torque, torque]), "in the list already"),
        (lambda: fr.linearize(model, [2 * torque]), "Give an Input"),
        (lambda: fr.linearize(pendulum(effort=sp.sqrt(torque)), [torque]), "has no derivative"),
        (lambda: fr.linearize(model, [], ("pin", "travel")), r"outputs\[0\] is 'pin'. Give \(comp"),
        (lambda: fr.linearize(model, [], [("pine", "travel")]), "no such component"),
        (lambda: fr.linearize(model, [], [("bob", "mass")]), "smooth fields of 'bob' are: angular"),
        (lambda: fr.linearize(model, [], [("bob", "orientation", 3)]), "index 3 does not fit"),
        (lambda: fr.linearize(model, spin=1), "spin is 1"),
        (lambda: fr.linearize(model, state=3), "Give a State"),
        (lambda: plant.response([0]), "a pole at 0 Hz"),
        (lambda: plant.response([1j]), "finite numbers, in Hz"),
        (lambda: plant.deviation(fr.equilibrium(model)), "no values for 'point_mass1'"),
        (lambda: fr.linearize(model_of(long, gravity=NONE)).A, "6,594 states, and the limit"),
    ]:
        with pytest.raises(fr.ModelError, match=message):
            call()


def test_a_floating_body_carries_its_radiation_as_states():
    heave, hull = fr.Input(0), made.body()
    model = made.afloat(hull)
    model.add(fr.Force(hull.point(made.CENTER), (0, 0, heave)))
    plant = fr.linearize(model, [heave], [(hull, "orientation")])
    mass, restoring = made.own_matrices()
    for omega in 0.6, 1.1, 1.7:
        turn = np.linalg.inv(restoring - omega**2 * (mass + made.radiation(omega)))[3:, 2]
        found = plant.response(omega / (2 * np.pi)).ravel()
        assert_allclose(found, turn, atol=0.01 * abs(turn).max())
    response(plant)
    heave.value = 100
    end, n = fr.simulate(model, 3, tolerance=1e-9).at(3), len(plant.A)
    x = expm(3 * np.pad(np.hstack([plant.A, plant.B]), ((0, 1), (0, 0))))[:n, n] * 100
    assert n > 12 and plant.deviation(end) == approx(x, abs=1e-3 * abs(x).max())


def test_a_leaning_top_nutates_about_its_steady_precession():
    lean, axis = 0.5, np.array([np.sin(0.5), 0, np.cos(0.5)])
    rate = min(np.roots([0.02 * np.cos(lean), -0.02 * 100, 1]))
    spin = rate * Z + (100 - rate * np.cos(lean)) * axis
    pose = {"position": axis / 10, "orientation": exponential_map(lean * Y)}
    motion = {"velocity": np.cross(spin, axis / 10), "angular_velocity": spin}
    top = fr.RigidBody(1, (0.01, 0.01, 0.02), **pose, **motion)
    poles = fr.linearize(model_of(fr.BallJoint(fr.WORLD, top, ORIGIN)), spin=rate * Z).poles
    nutation = np.sqrt(rate**2 - 100 * np.cos(lean) + (50 / rate) ** 2)
    assert abs(poles) == approx([0, 0, 0, 0, nutation, nutation], abs=1e-3)


def test_a_driven_point_in_orbit_moves_within_the_turning_axes():
    mu, radius, lift = 3.986004418e14, 7e6, fr.Input(0)
    n, low = np.sqrt(mu / radius**3), radius - 100
    top = fr.DrivenPoint((radius * sp.cos(n * fr.t) + lift, radius * sp.sin(n * fr.t), 0))
    bob, tide = fr.PointMass(1, low * X, n * low * Y), mu / low**2 - n**2 * low
    model = model_of(
        fr.Spring(top, bob, 1e-3, length=100 - 1e3 * tide), gravity=fr.CentralGravity(mu)
    )
    plant = fr.linearize(model, [lift], [(bob, "position", 0)], spin=n * Z)
    slow = -((2e-6 * np.pi) ** 2) * plant.response(1e-6).item()
    assert slow == approx(1e-3 / (1e-3 - 3 * n**2), rel=1e-5)


def test_a_flexible_arm_has_its_modes_as_poles():
    box = fr.Mesh.box((2, 0.1, 0.1))
    mesh = fr.Mesh(box.points, box.tets, node_sets={"root": np.flatnonzero(box.points[:, 0] < 0)})
    arm = fr.FlexibleBody(mesh, 2700, 7e9, 0.3, modes=4)
    model = model_of(fr.Hinge(fr.WORLD, arm.interface("root"), -X, Z, stiffness=2000))
    poles = fr.linearize(model, state=fr.equilibrium(model)).poles
    assert abs(poles[:6:2]) == approx(2 * np.pi * fr.modes(model, 3).frequencies, rel=1e-5)
