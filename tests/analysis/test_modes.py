import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx

import femrigid as fr

G = 10
LINES = pytest.mark.parametrize("kind", [fr.Tether, fr.LinkChain])


def model_of(*components, gravity=G):
    model = fr.Model(gravity=(0, 0, -gravity))
    for component in components:
        model.add(component)
    return model


def squares(model, count=10):
    return (2 * np.pi * fr.modes(model, count).frequencies) ** 2


@pytest.mark.parametrize("size", [1e-3, 1, 1e3])
def test_a_body_on_a_ball_joint_has_two_modes_and_its_spin_is_left_out(size):
    body = fr.RigidBody(2, size**2 * np.array([0.3, 0.5, 0.4]), position=(0, 0, -size))
    found = squares(model_of(fr.BallJoint(fr.WORLD, body, (0, 0, 0))))
    assert_allclose(found, 2 * G / size / np.array([2.5, 2.3]), rtol=1e-7)


def test_a_free_pair_has_one_mode_with_unit_modal_mass():
    a, b = fr.PointMass(1, (0, 0, 0)), fr.PointMass(3, (1, 2, 2))
    model = model_of(fr.Spring(a, b, 75), gravity=0)
    modes = fr.modes(model)
    assert_allclose(modes.frequencies, [10 / (2 * np.pi)])
    assert_allclose(modes[a].position, -3 * modes[b].position)
    assert (modes.shapes @ fr.assemble(model).mass @ modes.shapes.T).item() == approx(1)


@pytest.mark.parametrize("parts", [[], [fr.PointMass(1, (0, 0, 0))], [fr.RigidBody(1, (1, 2, 2))]])
def test_what_is_free_or_empty_has_no_modes(parts):
    modes = fr.modes(model_of(*parts, gravity=0))
    assert modes.frequencies.shape == (0,)
    with pytest.raises(fr.ModelError, match="0 modes to draw"):
        modes.plot()


def test_a_welded_body_has_no_modes():
    assert len(squares(model_of(fr.Weld(fr.WORLD, fr.RigidBody(1, (1, 2, 2)))))) == 0


@pytest.mark.parametrize("copies", [3, 40])
def test_equal_pendulums_repeat_their_frequency_with_independent_shapes(copies):
    distance_joints = [
        fr.DistanceJoint((k, 0, 0), fr.PointMass(1, (k, 0, -2))) for k in range(copies)
    ]
    short = fr.DistanceJoint((-1, 0, 0), fr.PointMass(1, (-1, 0, -1)))
    modes = fr.modes(model_of(*distance_joints, short), 2 * copies + 1)
    assert_allclose((2 * np.pi * modes.frequencies) ** 2, [G / 2] * 2 * copies + [G], rtol=1e-7)
    assert_allclose(modes.shapes @ modes.shapes.T, np.eye(2 * copies + 1), atol=1e-6)


@pytest.mark.parametrize("stiffness", [1e4, 1e8, 1e12])
def test_frequencies_far_apart_are_all_found(stiffness):
    spring = fr.Spring((0, 0, 0), fr.PointMass(1, (0, 0, -100)), stiffness)
    swing = G / (100 + G / stiffness)
    assert_allclose(squares(model_of(spring)), [swing, swing, stiffness], rtol=1e-3)


def test_a_soft_mode_is_found_beside_a_stiff_one_and_free_motions():
    a, b, c = (fr.PointMass(1, (x, 0, 0)) for x in range(3))
    model = model_of(fr.Spring(a, b, 1e8), fr.Spring(b, c, 1e-2), gravity=0)
    assert_allclose(squares(model), [1.5e-2, 2e8], rtol=1e-4)


def test_a_door_on_three_hinges_swings_as_on_one():
    door = fr.RigidBody(2, (0.3, 0.5, 0.4), position=(0, 0, -1))
    hinges = [fr.Hinge(fr.WORLD, door, (x, 0, 0), (1, 0, 0)) for x in (-1, 0, 1)]
    assert_allclose(squares(model_of(*hinges)), [2 * G / 2.3], rtol=1e-6)


def test_a_load_on_four_distance_joints_swings_as_one_body():
    load = fr.RigidBody(10, (4, 5, 7), position=(0, 0, -3))
    distance_joints = [
        fr.DistanceJoint((0, 0, 0), load.point((x, y, 0))) for x in (-1, 1) for y in (-1, 1)
    ]
    assert_allclose(squares(model_of(*distance_joints)), [30 * G / 95, 30 * G / 94], rtol=1e-6)


def test_a_bifilar_pendulum_twists_at_its_textbook_frequency():
    bar = fr.RigidBody(3, (0.01, 1, 1), position=(0, 0, -2), center_of_mass=(0, 0, 0))
    distance_joints = [fr.DistanceJoint((x, 0, 0), bar.point((x, 0, 0))) for x in (-1, 1)]
    assert_allclose(squares(model_of(*distance_joints)), [G / 2, G / 2, 3 * G / 2], rtol=1e-6)


@LINES
@pytest.mark.parametrize("segments", [3, 10, 100, 2000])
def test_a_string_pulled_through_a_slide_has_the_modes_of_its_beads(kind, segments):
    slide, rest = fr.RigidBody(1e-3, (1e-3,) * 3, position=(10, 0, 0)), 10 / segments
    model = model_of(
        fr.Slider(fr.WORLD, slide, (10, 0, 0), (1, 0, 0)),
        fr.Force(slide.point(), (400, 0, 0)),
        kind(fr.Cable(1e10, 2), (0, 0, 0), slide.point(), segments=segments),
        gravity=0,
    )
    phase = np.repeat([1, 2], 2) * np.pi / segments
    # A link's inertia lies along it, with its diameter of a hundredth of its length.
    bend = 2 - 2 * np.cos(phase)
    inertia = 1 if kind is fr.Tether else 1 - bend / 6 + bend * 1e-4 / 16
    assert_allclose(squares(model, 4), 400 * bend / (2 * rest**2 * inertia), rtol=1e-5)


@LINES
def test_asking_for_more_modes_than_there_are_gives_them_all(kind):
    line = kind(fr.Cable(1e6, 1), (0, 0, 0), path=[(0, 0, 0), (0, 0, -3)], segments=30)
    assert len(squares(model_of(line), 1000)) == (90 if kind is fr.Tether else 60)


@LINES
def test_shapes_solve_the_assembled_system(kind):
    box = fr.RigidBody(50, (2, 3, 4), position=(1, 0, -5))
    model = model_of(kind(fr.Cable(1e6, 1), (0, 0, 0), box.point((0.2, 0.1, 0.3)), segments=30))
    modes = fr.modes(model, 8)
    system = fr.assemble(model, modes.equilibrium)
    shapes, values = modes.shapes.T, (2 * np.pi * modes.frequencies) ** 2
    assert_allclose(shapes.T @ system.mass @ shapes, np.eye(8), atol=1e-6)
    assert_allclose(shapes.T @ system.stiffness @ shapes, np.diag(values), atol=1e-5 * values[-1])
    assert_allclose(system.constraints @ shapes, 0, atol=1e-8)


@pytest.mark.parametrize("count", [0, -1, 2.5, "3", None])
def test_a_count_must_be_a_whole_number(count):
    with pytest.raises(fr.ModelError, match=r"modes: count is .*Give a whole number"):
        fr.modes(fr.Model(), count)


@LINES
def test_a_slack_line_beside_a_spring_adds_no_modes(kind):
    path = [(0, 0, 0), (2.5, 2, 0), (5, 0, 0)]
    slack = kind(fr.Cable(1e6, 1), path[0], path[2], length=8, segments=300, path=path)
    spring = fr.Spring((0, 1, 0), fr.PointMass(2, (1, 1, 0)), 50)
    assert_allclose(squares(model_of(slack, spring, gravity=0)), [25])


@pytest.mark.parametrize("segments", [20, 200])
def test_a_heavy_load_swings_on_a_very_light_and_stiff_line(segments):
    load = fr.RigidBody(1e4, (1, 1, 1), position=(0, 0, -10))
    line = fr.Tether(fr.Cable(1e11, 1e-3), (0, 0, 0), load.point(), segments=segments)
    assert_allclose(squares(model_of(line), 2), G / 10, rtol=1e-4)


@LINES
def test_many_equal_lines_repeat_their_lowest_frequency(kind):
    cable = fr.Cable(1e8, 1)
    lines = [kind(cable, (x, 0, 0), path=[(x, 0, 0), (x, 0, -4)], segments=60) for x in range(8)]
    zeros = np.array([2.404826] * 16 + [5.520078] * 2)  # of Bessel's J₀
    assert_allclose(squares(model_of(*lines), 18), zeros**2 * G / 16, rtol=3e-3)


def test_frequencies_far_apart_are_all_found_in_a_large_model():
    stiffnesses = 10.0 ** np.arange(0, 14, 2)
    springs = [fr.Spring((0, 0, 0), fr.PointMass(1, (1, 2, 3)), k) for k in stiffnesses]
    idle = [fr.PointMass(1, (k, 0, 0)) for k in range(60)]
    assert_allclose(squares(model_of(*springs, *idle, gravity=0)), stiffnesses, rtol=1e-3)


def test_a_long_chain_on_a_door_with_two_hinges_swings_as_on_one():
    def build(*places):
        door = fr.RigidBody(2, (0.3, 0.5, 0.4), position=(0, 0, -1))
        chain = fr.LinkChain(
            fr.Cable(1, 1), door.point(), path=[(0, 0, -1), (0, 0, -3)], segments=99
        )
        return model_of(chain, *(fr.Hinge(fr.WORLD, door, (x, 0, 0), (1, 0, 0)) for x in places))

    assert_allclose(squares(build(-1, 1)), squares(build(0)), rtol=1e-7)


def test_a_line_that_lies_slack_on_the_seabed_leaves_the_modes_of_its_hanging_part():
    cable = fr.Cable(1e8, 1, diameter=0.1)
    line = fr.Tether(cable, (0, 0, -10), (20, 0, 0), length=40, segments=400)
    found = squares(model_of(fr.Floor(-10), line), 2)
    assert (found > 0.1).all() and (found < 5.52**2 * G / 40).all()


def test_the_plot_has_a_panel_for_each_mode_with_every_kind_of_part(tmp_path):
    box, bob = fr.RigidBody(5, (1, 2, 2), position=(0, 0, -2)), fr.PointMass(1, (0, 0, -4))
    model = model_of(
        fr.Tether(fr.Cable(1e5, 0.1), fr.DrivenBody((0, 0, 0)).point(), box.point((0, 0, 0.5))),
        fr.Spring(box.point((0, 0, -0.5)), bob, 100),
    )
    modes = fr.modes(model, 5)
    figure = modes.plot(tmp_path / "new" / "modes.png", count=4)
    assert (tmp_path / "new" / "modes.png").read_bytes().startswith(b"\x89PNG")
    assert [len(axes.lines) for axes in figure.axes] == [2 * 5] * 4
    assert f"{modes.frequencies[3]:.4g} Hz" in figure.axes[3].get_title()
    with pytest.raises(fr.ModelError, match=r"End it in \.png"):
        modes.plot(tmp_path / "modes.txt")


def test_modes_are_labelled_by_what_holds_their_kinetic_energy():
    model = fr.Model(gravity=(0, 0, 0))
    body = fr.RigidBody(2, (3, 4, 5), orientation=(1, 0, 0, 1), name="a\nbuoy")
    for axis, stiffness in zip(np.eye(3), (10, 20, 40), strict=True):
        for side in -axis, axis:
            model.add(fr.Spring(3 * side, body.point(side), stiffness, length=1))
    model.add(fr.Tether(fr.Cable(1e6, 1), (9, 0, 0), (9, 0, 1.1), length=1, segments=2, name="l"))
    found = fr.modes(model, 9)
    motions = "surge", "sway", "heave", "roll", "pitch", "yaw"
    assert sorted(found.labels) == sorted([*(f"a\nbuoy {x}" for x in motions), "l", "l", "l"])
    shapes = abs(np.hstack([found[body].position, found[body].turn * np.sqrt((4, 3, 5)) / 2**0.5]))
    assert found.labels[:6] == [f"a\nbuoy {motions[k]}" for k in shapes[:6].argmax(axis=1)]
    assert (found.periods * found.frequencies == pytest.approx(1)) and "period, s" in str(found)
    assert len(str(found).splitlines()) == 1 + 9 and str(found).endswith("  l")


def test_a_flexible_body_that_deforms_has_no_rigid_motion_in_its_label():
    model = fr.Model(gravity=(0, 0, 0))
    model.add(fr.FlexibleBody(fr.Mesh.box((1, 0.1, 0.2)), 1e3, 1e8, 0.3, modes=3, name="bar"))
    assert fr.modes(model, 2).labels == ["bar", "bar"]
