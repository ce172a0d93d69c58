import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from pytest import approx

import femrigid as fr
from femrigid.spatial import rotation_matrix
from tests.tangents import assert_tangents_match

G, t = 10, fr.t
PLACE, AXIS, ACROSS = (0.3, -0.2, 0.5), np.array([1, 2, 2]) / 3, np.array([2, 1, -2]) / 3
# Each with the number of motions that it takes away.
JOINTS = {
    "ball": (lambda a, b: fr.BallJoint(a, b, PLACE), 3),
    "hinge": (lambda a, b: fr.Hinge(a, b, PLACE, AXIS), 5),
    "motor": (lambda a, b: fr.Hinge(a, b, PLACE, AXIS, angle=t**2), 6),
    "slider": (lambda a, b: fr.Slider(a, b, PLACE, AXIS), 5),
    "ram": (lambda a, b: fr.Slider(a, b, PLACE, AXIS, offset=t**2), 6),
    "universal": (lambda a, b: fr.UniversalJoint(a, b, PLACE, (AXIS, ACROSS)), 4),
    "weld": (fr.Weld, 6),
    "distance_joint": (lambda a, b: fr.DistanceJoint(a.point(PLACE), b.point(AXIS)), 1),
}
EACH = pytest.mark.parametrize("kind", JOINTS)


def model_of(*components, gravity=G):
    model = fr.Model(gravity=(0, 0, -gravity))
    for component in components:
        model.add(component)
    return model


def lopsided(x):
    inertia = [[2, 0.1, -0.2], [0.1, 3, 0.3], [-0.2, 0.3, 4]]
    pose = {"position": (x, 0.1, -x), "orientation": (1, 0.3 + x, -0.5, 0.2)}
    return fr.RigidBody(3 + x, inertia, center_of_mass=(0.1, -0.2, 0.05), **pose)


def momenta(body, record):
    """Linear, and angular about the origin."""
    turn, spin = rotation_matrix(record.orientation), record.angular_velocity
    linear = body.mass * (record.velocity + np.cross(spin, record.center_of_mass - record.position))
    own = np.einsum("...ij,...j", turn @ body.inertia @ turn.mT, spin)
    return np.concatenate([linear, own + np.cross(record.center_of_mass, linear)], axis=-1)


@EACH
def test_tangents_and_the_number_of_constraints(kind):
    make, count = JOINTS[kind]
    model = model_of(make(lopsided(0), lopsided(1)))
    assert_tangents_match(model, shake=0.05)
    rows = fr.assemble(model).constraints.toarray()
    assert rows.shape == (count, 12) and np.linalg.matrix_rank(rows) == count


@EACH
def test_the_reaction_is_the_rate_of_the_second_bodys_momentum(kind):
    a, b = lopsided(0), lopsided(1)
    joint = JOINTS[kind][0](a, b)
    twist = fr.Torque(a, (9, -6, 3)), fr.Force(a.point((1, 0, 0)), (0, 5, 0))
    result = fr.simulate(model_of(joint, *twist, gravity=0), 1, save_every=0.002, tolerance=1e-9)
    held = result[joint]
    place, torque = (
        (held.nodes[:, 1], 0) if kind == "distance_joint" else (held.position, held.torque)
    )
    reaction = np.hstack([held.force, torque + np.cross(place, held.force)])
    rate = np.gradient(momenta(b, result[b]), 0.002, axis=0)
    assert_allclose(reaction[1:-1], rate[1:-1], atol=1e-3 * abs(rate).max())


@EACH
def test_velocities_that_break_a_joint_are_projected_and_keep_the_momentum(kind):
    a, b = lopsided(0), lopsided(1)
    b.velocity, b.angular_velocity = (1, -2, 3), (2, 1, 0.5)
    with pytest.warns(UserWarning, match="starting velocities break .*1'"):
        result = fr.simulate(model_of(JOINTS[kind][0](a, b), gravity=0), 1)
    alone = fr.Simulation(model_of(b)).state[b]
    total = momenta(a, result[a]) + momenta(b, result[b])
    assert_allclose(total - momenta(b, alone), 0, atol=1e-3)


@EACH
def test_a_joint_given_twice_acts_as_one_and_each_takes_half(kind):
    body = lopsided(1)
    once, twice = (JOINTS[kind][0](fr.WORLD, body) for _ in range(2))
    single, double = fr.simulate(model_of(once), 1), fr.simulate(model_of(once, twice), 1)
    assert_allclose(double[body].position, single[body].position, atol=1e-4)
    half = single[once].force / 2
    for joint in once, twice:
        assert_allclose(double[joint].force, half, atol=2e-3 * abs(half).max())


@EACH
def test_a_joint_to_the_world_may_be_given_either_way_round(kind):
    body, make = lopsided(1), JOINTS[kind][0]
    joint = make(body, fr.WORLD)
    result = fr.simulate(model_of(joint, gravity=0), 0.5)
    if kind not in ("motor", "ram"):
        assert abs(result[body].position - body.position).max() < 1e-12
    elif kind == "ram":
        assert_allclose(result[body].position[-1], body.position - 0.25 * AXIS, atol=1e-9)
    else:
        assert_allclose(result[body].angular_velocity[-1], -AXIS, atol=1e-8)


def test_a_driven_hinge_makes_many_turns_with_the_torque_that_they_take():
    arm = fr.RigidBody(2, (1, 1, 1), position=(1, 0, 0))
    motor = fr.Hinge(fr.WORLD, arm, (0, 0, 0), (0, -5, 0), angle=4 * t**2)
    result = fr.simulate(model_of(motor), 3)
    angle = 4 * result.time**2
    assert_allclose(result[arm].position[:, 2], np.sin(angle), atol=1e-8)
    assert_allclose(np.unwrap(result[motor].angle), angle, atol=1e-8)
    assert_allclose(-result[motor].torque[:, 1], 3 * 8 + 2 * G * np.cos(angle), atol=1e-5)


@pytest.mark.parametrize("angle", [0.3, 3.0, np.pi, -8.0])
def test_a_drive_that_starts_off_zero_moves_its_body_there_first(angle):
    arm = fr.RigidBody(2, (1, 1, 1), position=(1, 0, 0))
    model = model_of(fr.Hinge(fr.WORLD, arm, (0, 0, 0), (0, 0, 1), angle=angle, name="motor"))
    with pytest.warns(UserWarning, match="start does not fit Hinge 'motor'"):
        found = fr.Simulation(model).state[arm].position
    assert_allclose(found, (np.cos(angle), np.sin(angle), 0), atol=1e-9)


def test_a_slider_may_start_far_along_its_axis():
    cart = fr.RigidBody(2, (1e-4, 1e-4, 1e-4))
    model = model_of(fr.Slider(fr.WORLD, cart, (0, 0, 0), (1, 0, 0), offset=500))
    with pytest.warns(UserWarning, match="start does not fit Slider"):
        assert_allclose(fr.Simulation(model).state[cart].position, (500, 0, 0), atol=1e-9)


def test_inputs_steer_a_hinge_and_a_slider():
    slew, reach = fr.Input(0), fr.Input(0)
    boom, trolley = fr.RigidBody(5, (2, 2, 2)), fr.RigidBody(1, (1, 1, 1), position=(1, 0, 0))
    hinge = fr.Hinge(fr.WORLD, boom, (0, 0, 0), (0, 0, 1), angle=slew)
    slider = fr.Slider(boom, trolley, (1, 0, 0), (1, 0, 0), offset=reach)
    run = fr.Simulation(model_of(hinge, slider))
    for slew.value, reach.value in (0.5, 1), (9, -0.5), (9, -0.5):
        run.advance(1)
        expected = (1 + reach.value) * np.array([np.cos(slew.value), np.sin(slew.value), 0])
        assert_allclose(run.state[trolley].position, expected, atol=1e-8)
    assert_allclose(run.state[slider].force, (0, 0, G), atol=1e-7)


def test_a_block_slides_down_a_slope():
    block = lopsided(1)
    slider = fr.Slider(fr.WORLD, block, PLACE, AXIS)
    result = fr.simulate(model_of(slider), 2)
    assert_allclose(result[slider].offset, -G * AXIS[2] * result.time**2 / 2, atol=1e-8)


def test_a_bent_universal_joint_turns_its_shaft_unevenly():
    bend = 0.6
    out = np.array([np.cos(bend), np.sin(bend), 0])
    a, b = fr.RigidBody(1, (1, 1, 1), position=(-1, 0, 0)), fr.RigidBody(1, (1, 1, 1), position=out)
    bearing = fr.Hinge(fr.WORLD, b, out, out)
    model = model_of(
        fr.Hinge(fr.WORLD, a, (-1, 0, 0), (1, 0, 0), angle=t**2),
        fr.UniversalJoint(a, b, (0, 0, 0), [(0, 0, 1), np.cross((0, 0, 1), out)]),
        bearing,
    )
    result = fr.simulate(model, 3)
    angle = result.time**2
    expected = np.arctan2(np.sin(angle) * np.cos(bend), np.cos(angle))
    assert_allclose(np.sin(result[bearing].angle - expected), 0, atol=1e-7)


@pytest.mark.parametrize("size", [1e-4, 1, 100])
@pytest.mark.parametrize("ratio", [1, 1e4, 1e6])
def test_a_parallelogram_swings_as_a_pendulum_at_any_size_and_mass_ratio(size, ratio):
    mass, lean = 1e3 * size**3, size * np.array([np.sin(1), 0, -np.cos(1)])

    def body(fraction, place):
        return fr.RigidBody(
            fraction * mass, np.full(3, fraction * mass * size**2 / 12), position=place
        )

    model, deck = model_of(), body(ratio, lean)
    for x in -size, size:
        bar = body(1, (x, 0, 0) + lean / 2)
        model.add(fr.Hinge(fr.WORLD, bar, (x, 0, 0), (0, 1, 0)))
        model.add(fr.Hinge(bar, deck, np.add((x, 0, 0), lean), (0, 1, 0)))
    square = G / size * (ratio + 1) / (ratio + 2 / 3)
    period = 4 * float(sp.elliptic_k(np.sin(0.5) ** 2)) / np.sqrt(square)
    result = fr.simulate(model, 2.25 * period)
    assert_allclose(result[deck].position[-1], (0, 0, -size), atol=2e-4 * size)
    assert (2 * np.pi * fr.modes(model).frequencies) ** 2 == approx([square], rel=1e-6)


def test_a_door_rests_evenly_on_three_hinges_in_whatever_order_they_come():
    door = fr.RigidBody(3, (1, 1, 1), position=(0.5, 0, 0))
    hinges = [fr.Hinge(fr.WORLD, door, (0, 0, z), (0, 0, 1)) for z in (-1, 0, 1)]
    states = [fr.simulate(model_of(*order), 1).at(1) for order in (hinges, hinges[::-1])]
    states.append(fr.equilibrium(model_of(*hinges)))
    forces = np.array([[state[hinge].force for hinge in hinges] for state in states])
    assert_allclose(forces - forces[0], 0, atol=1e-3)
    assert_allclose(forces[..., 2], G, rtol=0.1)


def test_a_chain_pulled_exactly_straight_between_walls_stays_there():
    chain = fr.LinkChain(fr.Cable(1, 1), (0, 0, 0), (0, 0, -5), segments=10)
    result = fr.simulate(model_of(chain), 1)[chain]
    assert abs(result.nodes - result.nodes[0]).max() < 1e-9
    assert_allclose((result.start_force + result.end_force)[:, 2], -5 * G, rtol=1e-6)


@pytest.mark.filterwarnings("ignore:.*took an impulse")
def test_a_chain_pulled_straight_across_gravity_says_that_nothing_can_carry_it():
    chain = fr.LinkChain(fr.Cable(1, 1), (0, 0, 0), (5, 0, 0), segments=10, name="taut")
    with pytest.warns(UserWarning, match="LinkChain 'taut' carries.*no finite answer"):
        fr.equilibrium(model_of(chain))
    with pytest.raises(fr.SolverError, match="LinkChain 'taut'"):
        fr.simulate(model_of(chain), 1)


@pytest.mark.filterwarnings("ignore:.*took an impulse")
def test_a_chain_that_is_pulled_beyond_its_length_stops_the_run_there():
    chain = fr.LinkChain(fr.Cable(1, 1), (0, 0, 0), fr.DrivenPoint((4 + t**2, 0, 0)), length=5)
    with pytest.raises(fr.SolverError, match=r"t = (1|0\.99).*LinkChain") as caught:
        fr.simulate(model_of(chain), 2, save_every=0.3)
    assert len(caught.value.result.time) == 4


def distance_joints_that_cannot_meet():
    bob = fr.PointMass(1, (0, 0, -1))
    return [fr.DistanceJoint((x, 0, 0), bob, 0.5, name=n) for x, n in ((-1, "one"), (1, "two"))]


def drives_that_disagree(kind, key, first, second):
    body = lopsided(0)
    pairs = (first, "one"), (second, "two")
    return [kind(fr.WORLD, body, PLACE, AXIS, name=name, **{key: x}) for x, name in pairs]


@pytest.mark.parametrize(
    "parts",
    [
        distance_joints_that_cannot_meet,
        lambda: drives_that_disagree(fr.Hinge, "angle", 0, 0.1),
        lambda: drives_that_disagree(fr.Slider, "offset", 0, 1e-3),
        lambda: drives_that_disagree(fr.Hinge, "angle", t, 2 * t),
        lambda: drives_that_disagree(fr.Slider, "offset", t, -t),
    ],
)
def test_constraints_that_contradict_each_other_are_named_and_no_others(parts):
    model = model_of(fr.BallJoint(fr.WORLD, lopsided(2), PLACE), *parts())
    with pytest.raises(fr.ModelError, match=r"of \w+ 'one', \w+ 'two' contradict"):
        fr.simulate(model, 1)


def test_drives_that_come_to_disagree_stop_the_run_then():
    parts = drives_that_disagree(fr.Hinge, "angle", 0, sp.Max(0, t - 1) ** 2)
    with pytest.raises(fr.SolverError, match=r"t = 1.*Hinge '(one|two)'"):
        fr.simulate(model_of(*parts), 2)


@EACH
def test_a_joint_with_nothing_free_to_hold_is_refused(kind):
    with pytest.raises(fr.ModelError, match=r"1': .*nothing free"):
        fr.simulate(model_of(JOINTS[kind][0](fr.WORLD, fr.DrivenBody((t, 0, 0)))), 1)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda b: fr.Hinge(b, b, PLACE, AXIS, name="h"), "Hinge 'h': a and b are both"),
        (lambda b: fr.Weld(fr.WORLD, fr.WORLD), "both WORLD"),
        (lambda b: fr.Hinge(fr.WORLD, b, PLACE, (0, 0, 0)), r"axis is \[0.0, 0.0, 0.0\].*not zero"),
        (lambda b: fr.Slider(fr.WORLD, b, PLACE, (0, np.nan, 0)), "Slider: axis"),
        (lambda b: fr.UniversalJoint(fr.WORLD, b, PLACE, (AXIS, AXIS)), "right angles"),
        (lambda b: fr.UniversalJoint(fr.WORLD, b, PLACE, (AXIS, (0, 0, 0))), "not zero"),
        (lambda b: fr.BallJoint(b, fr.PointMass(1, PLACE), PLACE), "Give a body, or WORLD"),
        (lambda b: fr.DistanceJoint(b.point(), b.point(AXIS)), "both ends are on one body"),
        (lambda b: fr.DistanceJoint(b.position, b.point()), "same place"),
        (lambda b: fr.DistanceJoint(PLACE, b.point(), 0), "length is 0"),
        (lambda b: fr.LinkChain(fr.Cable(1, 1), (9, 0, 0), b.point(), length=5), "cannot stretch"),
    ],
)
def test_a_bad_joint_is_named_with_its_remedy(make, message):
    with pytest.raises(fr.ModelError, match=message):
        fr.simulate(model_of(make(lopsided(0))), 1)
