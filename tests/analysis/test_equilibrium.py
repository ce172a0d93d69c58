"""Hard cases for the static solver: unstable balances, stiff parts, slack legs, and models that
cannot rest."""

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from pytest import approx

import femrigid as fr
from femrigid.spatial import exponential_map, rotation_matrix
from tests.validation.lumped import hanging_line

G = 10
LINES = pytest.mark.parametrize("kind", [fr.Tether, fr.LinkChain])
CORNERS = np.array([(1, 1, 0), (-1, 1, 0), (-1, -1, 0), (1, -1, 0)], float)


def on_earth(*components):
    model = fr.Model(gravity=(0, 0, -G))
    for component in components:
        model.add(component)
    return model


def assert_stays(model, state, size=1.0):
    result = fr.simulate(model, 3 * np.sqrt(size), start=state)
    for name in state:
        for field in {"position", "nodes"} & set(state[name].fields):
            assert (
                abs(getattr(result[name], field) - getattr(state[name], field)).max() < 1e-6 * size
            )


@pytest.mark.parametrize("size", [1e-3, 1, 1e3])
@pytest.mark.parametrize("holder", ["distance_joint", "spring", "tether", "chain", "hinge", "ball"])
def test_a_pendulum_balanced_upright_ends_up_hanging(holder, size):
    top, origin, cable = (0, 0, size), (0, 0, 0), fr.Cable(1e10, 1e-3 / size)
    bob = fr.RigidBody(2, np.full(3, 0.1 * size**2), position=top)
    model = on_earth(
        {
            "distance_joint": lambda: fr.DistanceJoint(origin, bob.point()),
            "spring": lambda: fr.Spring(origin, bob.point(), 1e10 / size),
            "tether": lambda: fr.Tether(cable, origin, bob.point()),
            "chain": lambda: fr.LinkChain(cable, origin, bob.point()),
            "hinge": lambda: fr.Hinge(fr.WORLD, bob, origin, (1, 2, 0)),
            "ball": lambda: fr.BallJoint(fr.WORLD, bob, origin),
        }[holder]()
    )
    state = fr.equilibrium(model)
    assert_allclose(state[bob].position, (0, 0, -size), atol=1e-7 * size)
    assert_stays(model, state, size)


def test_a_stack_of_hinged_bars_falls_all_the_way():
    bars = [fr.RigidBody(1, (0.1, 0.1, 0.01), position=(0, 0, k + 0.5)) for k in range(8)]
    pairs = enumerate(zip([fr.WORLD, *bars], bars, strict=False))
    state = fr.equilibrium(on_earth(*(fr.Hinge(a, b, (0, 0, k), (0, 1, 0)) for k, (a, b) in pairs)))
    assert_allclose(state[bars[-1]].position, (0, 0, -7.5), atol=1e-7)
    assert_allclose(state["hinge1"].force, (0, 0, 8 * G), atol=1e-6)


@pytest.mark.parametrize("stiffness", [1e-2, 1e3, 1e8, 1e12])
@pytest.mark.parametrize("start", [(1, 0, 0), (30, 20, 50), (1e-3, 0, 1e-3)])
def test_springs_of_any_stiffness_hang_from_any_start(stiffness, start):
    upper, lower = fr.PointMass(1, start), fr.PointMass(2, np.add(start, (0, 3, 1)))
    springs = fr.Spring((0, 0, 0), upper, stiffness, length=1)
    state = fr.equilibrium(on_earth(springs, fr.Spring(upper, lower, stiffness, length=1)))
    depth = 2 + 5 * G / stiffness
    assert_allclose(state[lower].position, (0, 0, -depth), atol=1e-7 * depth)
    assert state[springs].tension == approx(3 * G, rel=1e-3)


@pytest.mark.parametrize("start", [(1, 0, 0), (0.2, 0, 0.1), (3, 2, 1)])
@pytest.mark.parametrize("stiffness", [1e2, 1e12])
def test_a_stiffening_rope_of_the_users_own_hangs_from_any_start(start, stiffness):
    @fr.element
    def Rope(a, b, *, k):
        return fr.Law(energy=k * sp.Max((b.position - a.position).norm() - 1, 0) ** 4 / 4)

    bob = fr.PointMass(3, start)
    state = fr.equilibrium(on_earth(Rope((0, 0, 0), bob, k=stiffness)))
    assert_allclose(state[bob].position, (0, 0, -1 - (3 * G / stiffness) ** (1 / 3)), atol=1e-8)


def leg(kind, start, end, length):
    if kind is fr.DistanceJoint:
        return kind(start, end, length)
    return kind(fr.Cable(1e9, 0.01), start, end, length=length, segments=6)


@pytest.mark.parametrize("kind", [fr.Tether, fr.LinkChain, fr.DistanceJoint])
@pytest.mark.parametrize("tilt", [0, 0.2])
def test_four_equal_legs_share_a_load(kind, tilt):
    load = fr.RigidBody(1000, (400, 400, 700), position=(0, 0, -3), center_of_mass=(0, 0, -0.5))
    turn = exponential_map((tilt, tilt / 2, 0))
    load.orientation, load.position = turn, rotation_matrix(turn) @ load.position
    legs = [leg(kind, (0, 0, 0), load.point(corner), np.sqrt(11)) for corner in CORNERS]
    if kind is not fr.DistanceJoint:
        load.position = 0.8 * load.position
    model = on_earth(*legs)
    state = fr.equilibrium(model)
    assert_allclose(state[load].center_of_mass, (0, 0, -3.5), atol=1e-4)
    for line in legs:
        assert_allclose(state[line].tension, 1000 * G / 4 * np.sqrt(11) / 3, rtol=2e-3)
    assert_stays(model, state)


@LINES
@pytest.mark.parametrize("extra", [0.01, 0.5])
def test_a_leg_that_is_too_long_hangs_slack_and_the_other_three_carry_the_load(kind, extra):
    centre = np.array([-0.2, -0.2, -0.5])
    load = fr.RigidBody(1000, (400, 400, 700), position=(0, 0, -2.5), center_of_mass=centre)
    lengths = np.sqrt(11) + np.array([extra, 0, 0, 0])
    legs = [leg(kind, (0, 0, 0), load.point(x), s) for x, s in zip(CORNERS, lengths, strict=True)]
    model = on_earth(*legs)
    state = fr.equilibrium(model)
    hook = np.array([0, 0, 3])
    up = (hook - centre) / np.linalg.norm(hook - centre)
    expected = np.linalg.solve((hook - CORNERS[1:]).T / np.sqrt(11), 1000 * G * up)
    assert_allclose([state[line].tension.mean() for line in legs[1:]], expected, rtol=2e-3)
    assert state[legs[0]].tension.min() >= 0 and state[legs[0]].tension.max() < 2
    assert_stays(model, state)


@LINES
@pytest.mark.parametrize("segments", [20, 21])
def test_a_line_doubled_on_one_hook_hangs_straight_down(kind, segments):
    line = kind(fr.Cable(1e8, 1), (0, 0, 0), (0, 0, 0), length=10, segments=segments)
    state = fr.equilibrium(on_earth(line))[line]
    assert_allclose(state.start_force + state.end_force, (0, 0, -10 * G), atol=1e-5)
    assert state.nodes[:, 2].min() == approx(-10 / segments * (segments // 2), rel=0.005)


@LINES
def test_two_vertical_lines_side_by_side_share_a_load(kind):
    bob = fr.PointMass(100, (0, 0, -5))
    lines = [kind(fr.Cable(1e8, 0.2), (0, 0, 0), bob) for _ in range(2)]
    model = on_earth(*lines)
    state = fr.equilibrium(model)
    for line in lines:
        assert_allclose(state[line].start_force, (0, 0, -51 * G), atol=0.01 * G)
    assert_stays(model, state)


@LINES
def test_a_line_that_is_longer_than_the_drop_between_its_ends_hangs_in_a_bight(kind):
    line = kind(fr.Cable(1e8, 1), (0, 0, 0), (0, 0, -4), length=10, segments=20)
    state = fr.equilibrium(on_earth(line))[line]
    assert state.nodes[:, 2].min() == approx(-7, abs=1e-3)


@LINES
def test_without_gravity_a_slack_line_stays_and_a_pulled_one_points_along_the_pull(kind):
    model, bob = fr.Model(gravity=(0, 0, 0)), fr.PointMass(1, (2, 0, 0))
    line = model.add(kind(fr.Cable(1e6, 0.1), (0, 0, 0), bob, length=3))
    state = fr.equilibrium(model)
    assert_allclose(state[bob].position, (2, 0, 0), atol=1e-6)
    assert abs(state[line].tension).max() < 1e-6
    model.add(fr.Force(bob, (-3, 4, 0)))
    assert_allclose(fr.equilibrium(model)[bob].position, (-1.8, 2.4, 0), atol=2e-5)


def test_a_free_pair_pulled_apart_by_equal_forces_is_in_balance():
    model, a, b = (
        fr.Model(gravity=(0, 0, 0)),
        fr.PointMass(1, (0, 0, 0)),
        fr.PointMass(3, (1, 1, 0)),
    )
    model.add(fr.Spring(a, b, 100, length=1))
    model.add(fr.Force(a, (-10, 0, 0)))
    model.add(fr.Force(b, (10, 0, 0)))
    state = fr.equilibrium(model)
    assert_allclose(state[b].position - state[a].position, (1.1, 0, 0), atol=1e-8)


@pytest.mark.parametrize("kind", [None, fr.Tether, fr.LinkChain, "slider"])
def test_what_falls_freely_is_named(kind):
    stone = fr.RigidBody(1, (1, 1, 1), position=(5, 0, 0), name="stone")
    model = on_earth(fr.DistanceJoint((0, 0, 0), fr.PointMass(1, (1, 0, 0))), stone)
    if kind == "slider":
        model.add(fr.Slider(fr.WORLD, stone, (5, 0, 0), (1, 0, 0.01)))
    elif kind:
        model.add(
            kind(fr.Cable(1e6, 1), stone.point(), path=[(5, 0, 0), (6, 0, 0)], name="stone's")
        )
    with pytest.raises(fr.SolverError, match=r"[Nn]o equilibrium.*stone"):
        fr.equilibrium(model)


def test_a_wheel_under_a_steady_torque_is_named():
    wheel = fr.RigidBody(1, (1, 1, 1), name="wheel")
    model = on_earth(fr.Hinge(fr.WORLD, wheel, (0, 0, 0), (0, 0, 1)), fr.Torque(wheel, (0, 0, 1)))
    with pytest.raises(fr.SolverError, match="RigidBody 'wheel'"):
        fr.equilibrium(model)


def test_a_torque_lifts_a_hinged_bar_to_where_its_weight_balances_it():
    bar = fr.RigidBody(2, (1, 1, 1), position=(0, 0, -1))
    hinge = fr.Hinge(fr.WORLD, bar, (0, 0, 0), (0, 1, 0))
    state = fr.equilibrium(on_earth(hinge, fr.Torque(bar, (0, 0.9 * 2 * G, 0))))
    assert state[hinge].angle == approx(np.arcsin(0.9))


@LINES
def test_ten_thousand_links_find_their_catenary(kind):
    line = kind(fr.Cable(1e9, 1), (0, 0, 0), (80, 0, 10), length=100, segments=10_000)
    state = fr.equilibrium(on_earth(line))[line]
    nodes, tension = hanging_line(80, 10, 100, 10_000, G, 1e9 if kind is fr.Tether else np.inf)
    assert_allclose(state.nodes[:, ::2], nodes, atol=1e-6)
    assert_allclose(state.tension, tension, rtol=1e-4)


@LINES
@pytest.mark.parametrize("pull", [30, 300])
def test_a_line_leaves_the_seabed_as_a_catenary_does(kind, pull):
    depth, radius = 20, pull / G
    lifted = np.sqrt(depth * (depth + 2 * radius))
    span = 100 - lifted + radius * np.arcsinh(lifted / radius)
    cable = fr.Cable(1e9, 1, diameter=0.1)
    line = kind(cable, (0, 0, -depth), (span, 0, 0), length=100, segments=400)
    state = fr.equilibrium(on_earth(fr.Floor(-depth), line))[line]
    assert_allclose(state.end_force, (-pull, 0, -G * lifted), rtol=0.02, atol=1e-6)


@pytest.mark.parametrize("height", [-30, 0, 20])
def test_a_plank_set_on_end_floats_flat(height):
    plank = fr.RigidBody.from_mesh(fr.Mesh.box((1, 0.2, 2)), 410, position=(0, 0, height))
    state = fr.equilibrium(on_earth(fr.Water(), plank))[plank]
    assert abs(rotation_matrix(state.orientation)[2, 1]) == approx(1)
    assert state.position[2] == approx(0.1 - 0.4 * 0.2)


def test_signals_are_held_at_their_first_values_and_velocities_are_dropped():
    top = fr.DrivenPoint((1 + fr.t, 0, sp.cos(fr.t)))
    bob = fr.PointMass(1, (0, 0, 0), velocity=(3, 0, 0))
    push = fr.Force(bob, (0, 0, fr.Table((0, 1), (4, 9))))
    state = fr.equilibrium(on_earth(fr.Spring(top, bob, 3, damping=5, length=1), push))
    assert_allclose(state[bob].position, (1, 0, -2), atol=1e-8)
    assert state.time == 0 and not state[bob].velocity.any() and state.residual < 1e-8


def test_a_model_far_from_the_origin_settles_as_well():
    far = np.array([5e5, 6e6, 0])
    line = fr.Tether(fr.Cable(1e9, 1), far, np.add(far, (8, 0, 0)), length=10)
    state = fr.equilibrium(on_earth(line))[line]
    assert_allclose(state.tension, hanging_line(8, 0, 10, 20, G, 1e9)[1], rtol=1e-6)


def test_a_model_with_nothing_free_is_at_rest_as_it_is():
    assert list(fr.equilibrium(fr.Model())) == []
    spring = fr.Spring((0, 0, 0), fr.DrivenPoint((2, 0, 0)), 5, length=1)
    assert fr.equilibrium(on_earth(spring))[spring].tension == approx(5)


@LINES
@pytest.mark.parametrize(("span", "segments"), [(20, 20), (20, 50), (8, 100), (3, 100)])
def test_a_line_that_is_too_long_lies_slack_on_the_seabed_and_rises_straight(kind, span, segments):
    cable = fr.Cable(1e8, 1, diameter=0.1)
    line = kind(cable, (0, 0, -10), (span, 0, 0), length=40, segments=segments)
    state = fr.equilibrium(on_earth(fr.Floor(-10), line))[line]
    assert_allclose(state.end_force[:2], 0, atol=1e-4)
    assert -state.end_force[2] == approx(10 * G, abs=G * 40 / segments)
