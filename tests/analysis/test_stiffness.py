import numpy as np
import pytest
from numpy.testing import assert_allclose

import femrigid as fr
from femrigid.spatial import euler_angles, exponential_map, quaternion_product
from tests.analysis.catenaries import DENSITY, G, mismatch, moored, solved, weight

CHAIN, WIRE = fr.Cable(7.5e8, 113.35, diameter=0.0766), fr.Cable(5e8, 30, diameter=0.07)
WHOLE, HEIGHT = [(CHAIN, 835.35)], 186
STIFF = [(fr.Cable(1e18, 113.35, diameter=0.0766), 835.35)]
BENDING = [(fr.Cable(7.5e8, 113.35, diameter=0.0766, ei=1e4, gj=1e4), 835.35)]


@pytest.mark.parametrize(
    ("sections", "pulls", "options"),
    [
        (WHOLE, (6e5, 1.2e6, 7), {"segments": 20}),
        (WHOLE, (6e5, 1.2e6, 3), {"segments": 5}),
        (WHOLE, (6e5, 1.2e6, 3), {"segments": 20, "reverse": True}),
        (WHOLE, (6e5, 1.2e6, 2), {"segments": 300, "floor": fr.Floor(0, stiffness=3e5)}),
        (WHOLE, (5e4, 2e5, 3), {"segments": 20}),
        (WHOLE, (1.75e6, 2.05e6, 7), {"segments": 20}),
        ([(CHAIN, 60), (WIRE, 400), (CHAIN, 400)], (1e5, 9e5, 5), {"segments": 30}),
        (STIFF, (6e5, 1.2e6, 3), {"segments": 20, "kind": fr.LinkChain}),
        (BENDING, (8e5, 8e5, 1), {"segments": 20, "kind": fr.Rod}),
    ],
    ids=["chain", "coarse", "reversed", "soft", "steep", "uplift", "sections", "links", "rod"],
)
def test_a_line_on_the_floor_has_the_stiffness_of_its_catenary(sections, pulls, options):
    for pull in np.linspace(*pulls):
        span, _, exact = solved(sections, pull, HEIGHT)
        model = moored(sections, span, HEIGHT, **options)
        assert mismatch(fr.stiffness(model, "top"), exact) < 0.01


@pytest.mark.parametrize("clump", [0, 4e4])
@pytest.mark.parametrize("joined", ["two lines", "one line"])
def test_the_touchdown_may_pass_a_joint_or_stop_at_a_clump_weight(clump, joined):
    for pull in np.linspace(3e5, 5.4e5, 7):
        span, _, exact = solved([(CHAIN, 400), clump, (CHAIN, 400)], pull, HEIGHT)
        if joined == "one line":
            model = moored([(CHAIN, 800)], span, HEIGHT, segments=16)
            model.add(fr.Force(model["line"].node(8), (0, 0, -clump)))
        else:
            model = moored([(CHAIN, 400)], span, HEIGHT, segments=16)
            joint = fr.PointMass(clump / G + DENSITY, (400, 0, 0), volume=1)
            model["line"].start = model.add(joint)
            model.add(fr.Tether(CHAIN, (0, 0, 0), joint, length=400, segments=8))
        assert mismatch(fr.stiffness(model, "top"), exact) < 0.01


@pytest.mark.filterwarnings("ignore:stiffness. LinkChain.*along the floor")
@pytest.mark.parametrize("kind", [fr.Tether, fr.LinkChain])
def test_a_chain_that_hangs_straight_down_gains_its_weight_for_each_metre(kind):
    for height in 10.2, 10.5, 10.9:
        path = (0, 0, 0), (5, 3, 0), (10, 0, 0), (10, 0, height)
        model = moored([(CHAIN, 22)], 10, height, kind=kind, segments=22, path=path)
        assert fr.stiffness(model, "top")[2, 2] == pytest.approx(weight(CHAIN), rel=0.02)


def test_a_line_on_a_winch_has_it_too_or_else_a_warning():
    span, _, exact = solved(WHOLE, 8e5, HEIGHT)
    model = moored(WHOLE, span, HEIGHT, reverse=True)
    model.remove("line")
    winch = fr.Winch(model["top"], capacity=1000, speed=0)
    line = model.add(fr.Tether(CHAIN, winch, (0, 0, 0), length=835.35, segments=20))
    assert mismatch(fr.stiffness(model, "top"), exact) < 0.01
    line.segments = 4
    with pytest.warns(fr.FemrigidWarning, match="too few segments where it leaves the floor"):
        fr.stiffness(model, "top")


def test_on_a_slope_it_is_that_of_much_shorter_segments():
    def pull(x, z):
        floor = fr.Floor.from_grid([-100, 900], [-50, 50], [[-5, -5], [45, 45]])
        return moored(WHOLE, x, z, segments=20 if (x, z) == (790, 226) else 400, floor=floor)

    # A secant across several nodes' lifting off.
    forces = [
        [fr.equilibrium(pull(*(790, 226) + sign * step))["top"].force[::2] for sign in (-1, 1)]
        for step in 0.7 * np.eye(2)
    ]
    exact = -np.diff(forces, axis=1)[:, 0].T / 1.4
    assert mismatch(fr.stiffness(pull(790, 226), "top")[::2, ::2], exact) < 0.01


def rigged(position, turn):
    """A driven body that holds a line, a spring, and a weight on a hinged arm."""
    orientation = quaternion_product(exponential_map(turn), exponential_map((0.3, -0.2, 0.9)))
    model = fr.Model()
    ship = fr.DrivenBody(position, angles=euler_angles(orientation), name="ship")
    rope = fr.Cable(2e4, 2)
    model.add(fr.Tether(rope, (9, 2, -4), ship.point((1, 2, -1)), length=11, segments=6))
    model.add(fr.Spring((-6, 1, 2), ship.point((-1, 0, 0.5)), 40, length=3))
    bob = fr.PointMass(8, (0, -2, -4))
    model.add(fr.LinkChain(rope, ship.point((0, -1, 0)), bob, length=6, segments=3))
    model.add(fr.Spring(bob, (3, -7, -3), 25, length=2))
    return model


def test_it_is_the_derivative_of_the_force_and_the_torque():
    def loads(step):
        ship = fr.equilibrium(rigged(step[:3], step[3:]))["ship"]
        return np.append(ship.force, ship.torque)

    exact = np.transpose([(loads(-step) - loads(step)) / 2e-4 for step in 1e-4 * np.eye(6)])
    model = rigged((0, 0, 0), (0, 0, 0))
    assert mismatch(exact, exact.T) > 0.01
    assert mismatch(fr.stiffness(model, "ship"), exact) < 1e-5
    assert mismatch(fr.stiffness(model, model["ship"], state=fr.equilibrium(model)), exact) < 1e-5


def test_a_driven_body_carries_the_weight_of_what_is_welded_to_it():
    model, ship = fr.Model(gravity=(0, 0, -10)), fr.DrivenBody((1, 2, 3))
    model.add(fr.Weld(ship, fr.RigidBody(5, (1, 1, 1), position=(3, 2, -1))))
    result = fr.simulate(model, 0.1)[ship]
    assert_allclose(result.force[-1], (0, 0, -50), atol=1e-6)
    assert_allclose(result.torque[-1], (0, 100, 0), atol=1e-6)
    exact = np.zeros((6, 6))
    exact[3, 3] = exact[4, 4] = 4 * 50
    exact[3, 5] = 2 * 50
    assert_allclose(fr.stiffness(model, ship), exact, atol=1e-4)


@pytest.mark.parametrize("spring", [0, 1e12])
def test_redundant_joints_act_as_the_hinge_that_they_make(spring):
    found = []
    for hinged in True, False:
        model, ship = fr.Model(gravity=(0, 0, -10)), fr.DrivenBody((0, 0, 0))
        flap = fr.RigidBody(5, (1, 1, 1), position=(0, 0, -2))
        joints = [fr.BallJoint(ship, flap, (0, y, 0)) for y in (-1, 1, 2)]
        for joint in [fr.Hinge(ship, flap, (0, 0, 0), (0, 1, 0))] if hinged else joints:
            model.add(joint)
        model.add(fr.Spring((5, 0, 0), fr.PointMass(1, (5, 0, -1)), 100 + spring))
        found.append(fr.stiffness(model, ship))
    assert_allclose(found, [np.diag([0, 0, 0, 2 * 50, 0, 0])] * 2, atol=1e-4)


def test_a_free_barge_has_its_hydrostatics_about_its_origin():
    model, (a, b, height), draft, centre = fr.Model(), (10, 4, 2), 0.5, (0, 0, 0.2)
    model.add(fr.Water())
    mesh = fr.Mesh.box((a, b, height))
    mesh = fr.Mesh(mesh.points + np.array([3, 0, 0]), mesh.tets)
    mass = DENSITY * a * b * draft
    options = {"center_of_mass": np.add(centre, (3, 0, 0)), "position": (0, 0, 0.4)}
    barge = model.add(fr.RigidBody.from_mesh(mesh, mass=mass, **options))
    area, righting = DENSITY * G * a * b, mass * G * (draft / 2 - height / 2 - centre[2])
    exact = np.diag([0, 0, area, area * b**2 / 12, area * (a**2 / 12 + 3**2), 0])
    exact[2, 4] = exact[4, 2] = -3 * area
    exact[[3, 4], [3, 4]] += righting
    assert_allclose(fr.stiffness(model, barge), exact, atol=1e-6 * area)


@pytest.mark.parametrize(("dynamic", "ea"), [(False, 1e6), (True, 3e6)])
def test_a_rope_is_stiffer_under_a_quick_load(dynamic, ea):
    model, rope = fr.Model(gravity=(0, 0, 0)), fr.Cable(1e6, 1, dynamic_ea=3e6, creep_damping=1e9)
    model.add(fr.Tether(rope, (0, 0, 0), fr.DrivenPoint((10.1, 0, 0), name="top"), length=10))
    exact = np.diag([ea / 10, 1e4 / 10.1, 1e4 / 10.1])
    for state in None, fr.equilibrium(model):
        assert mismatch(fr.stiffness(model, "top", state=state, dynamic=dynamic), exact) < 1e-6


def test_a_winch_that_holds_its_tension_adds_no_stiffness_along_its_line():
    for options, axial in ({"speed": 0}, 1e5), ({"tension": 1e4}, 0):
        model, top = fr.Model(gravity=(0, 0, 0)), fr.DrivenPoint((10.1, 0, 0))
        winch = fr.Winch((0, 0, 0), capacity=20, **options)
        line = model.add(fr.Tether(fr.Cable(1e6, 1), winch, top, length=10, segments=5))
        exact = np.diag([axial, 1e4 / 10.1, 1e4 / 10.1])
        assert fr.equilibrium(model)[line].tension.max() == pytest.approx(1e4)
        assert_allclose(fr.stiffness(model, top), exact, atol=10)


def test_friction_holds_what_lies_on_the_floor():
    span, laid, smooth = solved(WHOLE, 8e5, HEIGHT)
    model = moored(WHOLE, span, HEIGHT, segments=40, floor=fr.Floor(0, friction=0.5))
    state = fr.equilibrium(model, friction=False)
    found = fr.stiffness(model, "top", state=state)
    assert found[1, 1] == pytest.approx(8e5 / (span - laid), rel=0.05)
    assert smooth[0, 0] < found[0, 0] < 1.01 / (1 / smooth[0, 0] - laid / CHAIN.ea)


def test_a_clamped_rod_has_the_stiffness_of_a_beam():
    model, end = fr.Model(gravity=(0, 0, 0)), fr.DrivenBody((2, 0, 0))
    beam = fr.Cable(1e9, 1, ei=100, gj=70)
    model.add(fr.Rod(beam, fr.Clamp((0, 0, 0)), fr.Clamp(end.point()), segments=40))
    exact = np.diag([1e9 / 2, 12 * 100 / 8, 12 * 100 / 8, 70 / 2, 4 * 100 / 2, 4 * 100 / 2])
    exact[[1, 5, 2, 4], [5, 1, 4, 2]] = np.array([-1, -1, 1, 1]) * 6 * 100 / 4
    assert mismatch(fr.stiffness(model, end), exact) < 0.003


def test_a_flexible_bar_has_its_stiffness_at_an_interface_and_through_a_weld():
    box = fr.Mesh.box((1, 0.1, 0.1))
    ends = {name: np.flatnonzero(box.points[:, 0] == x) for name, x in (("a", -0.5), ("b", 0.5))}
    mesh = fr.Mesh(box.points, box.tets, node_sets=ends)
    model, bar = fr.Model(gravity=(0, 0, 0)), fr.FlexibleBody(mesh, 1e3, 1e8, 0, modes=3)
    model.add(fr.Weld(fr.WORLD, bar.interface("a")))
    tip = model.add(bar.interface("b"))
    found = fr.stiffness(model, tip)
    assert found[0, 0] == pytest.approx(1e8 * 0.01, rel=1e-4)
    model.add(fr.Weld(held := fr.DrivenBody((0.5, 0, 0)), tip))
    assert mismatch(fr.stiffness(model, held), found) < 1e-4


def test_what_cannot_be_answered_is_refused_by_name():
    model, arm = fr.Model(), fr.RigidBody(1, (1, 1, 1), position=(0, 0, -1), name="arm")
    model.add(fr.Hinge(fr.WORLD, arm, (0, 0, 0), (0, 1, 0), name="pin"))
    line = model.add(fr.Tether(CHAIN, arm.point(), fr.PointMass(1, (0, 0, -3), name="bob")))
    swung = fr.equilibrium(model)
    swung["bob"].position = np.array([0.3, 0, -2.9])
    for arguments, options, message in [
        ((model, arm), {}, "Hinge 'pin' holds RigidBody 'arm' rigidly"),
        ((model, line), {}, "body is <Tether.*Give a body, a PointMass or a DrivenPoint"),
        ((model, "amr"), {}, "no component 'amr'. It has: 'arm'"),
        ((model, fr.PointMass(1, (0, 0, 0))), {}, "PointMass is not in the model"),
        ((model, "bob"), {"state": swung}, "state is no equilibrium.*PointMass 'bob' would move"),
        ((model, "bob"), {"state": 3}, "state is 3. Give a State"),
        ((model, "bob"), {"dynamic": "yes"}, "dynamic is 'yes'"),
        ((None, "bob"), {}, "model is None"),
    ]:
        with pytest.raises(fr.ModelError, match=message):
            fr.stiffness(*arguments, **options)


def test_the_model_is_left_as_it_was_when_a_copy_is_refined():
    model = moored(WHOLE, 790, HEIGHT, segments=5)
    force = model.add(fr.Force(model["line"].node(-2), (0, 0, 1e3)))
    before = fr.equilibrium(model)["top"].force
    fr.stiffness(model, "top")
    assert force.at.index == -2 and (fr.equilibrium(model)["top"].force == before).all()
