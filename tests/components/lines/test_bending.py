import numpy as np
import pytest
from pytest import approx
from scipy.integrate import solve_ivp

import femrigid as fr
from femrigid.components.context import BuildContext
from tests.tangents import assert_tangents_match

KINDS = [fr.Tether, fr.LinkChain]


def corner(angle, kind=fr.Tether, origin=(0, 0, 0)):
    """Two free segments of 2 m, with EI 5, that turn by an angle."""
    model = fr.Model(gravity=(0, 0, 0))
    path = np.add([(0, 0, 0), (2, 0, 0), (2 + 2 * np.cos(angle), 2 * np.sin(angle), 0)], origin)
    cable = fr.Cable(1e4, 1, ei=5)
    model.add(kind(cable, fr.PointMass(0, path[0]), path=path, length=4, segments=2, name="line"))
    return model


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("angle", [0, 0.3, 2.9])
def test_tangents_hold_from_straight_to_sharply_bent(kind, angle):
    assert_tangents_match(corner(angle, kind), shake=1e-2)


def test_tangents_hold_where_slack_segments_have_collapsed():
    model = fr.Model()
    path = [(0, 0, 0), (0.3, 0.2, 0), (0.9, 0, 0.1)]
    model.add(fr.Tether(fr.Cable(1e4, 1, ei=5), (0, 0, 0), path=path, length=4, segments=4))
    assert_tangents_match(model, shake=1e-2)


@pytest.mark.parametrize("angle", [1e-6, 0.3, 1.5, 3.0])
@pytest.mark.parametrize("origin", [(0, 0, 0), (4096, 0, 0)])
def test_moment_is_ei_times_the_curvature_of_the_circle_through_the_nodes(angle, origin):
    force = BuildContext(corner(angle, origin=origin)).assembled.assemble()[-1, :3]
    moment = 5 * 2 * np.sin(angle / 2) / 2
    across = np.array([np.sin(angle), -np.cos(angle), 0])
    assert force @ across == approx(moment / 2, rel=2e-4)


def test_a_line_folded_double_or_gathered_in_one_point_has_finite_forces():
    for places in ([0, 2, 0], [0, 0, 0], [0, 0, 2]):
        assembled = BuildContext(corner(0)).assembled
        assembled.system.q[-3:, 0] = places
        assert np.isfinite(assembled.assemble(1, 1, 1)).all()
        assert np.isfinite(assembled.matrix().data).all()


def test_a_stowed_segment_carries_no_moment_and_a_short_one_little():
    context = BuildContext(corner(1.0))
    rest = context.parts(context.model["line"]).rests[0]
    pulls = []
    for length in 2.0, 2e-3, 0.0:
        context.assembled.system.signals[rest, 0] = length
        pulls.append(np.linalg.norm(context.assembled.assemble()[-1]))
    assert pulls[1] < 1e-3 * pulls[0]
    assert pulls[2] == approx(0, abs=1e-10)


@pytest.mark.parametrize("kind", KINDS)
def test_a_bent_line_springs_back_and_keeps_its_energy(kind):
    result = fr.simulate(corner(1.5, kind), 3, tolerance=1e-8)
    stored = 4 * 5 / 2 * (1 - np.cos(0.75))
    assert result.energy.total == approx(stored, rel=2e-3)
    assert result.energy.kinetic.max() == approx(stored, rel=1e-2)


def test_a_single_segment_has_nothing_to_bend():
    model = fr.Model(gravity=(0, 0, -10))
    line = model.add(fr.Tether(fr.Cable(1e4, 1, ei=5), (0, 0, 0), (2, 0, 0), segments=1))
    assert fr.simulate(model, 0.1)[line].end_force[-1] == approx([0, 0, -10])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("speed", [0.5, -0.5])
def test_a_stiff_line_on_a_winch_swings_as_a_rod_of_changing_length(kind, speed):
    """With a heavy bob, l θ'' + 2 l' θ' + g sin θ = 0, while segments come and go."""
    down = np.array([np.sin(0.3), 0, -np.cos(0.3)])
    bob = fr.PointMass(100, 4 * down, speed * down)
    cable = fr.Cable(1e8, 0.01, axial_damping=1e5, ei=500)
    model = fr.Model(gravity=(0, 0, -10))
    model.add(kind(cable, fr.Winch((0, 0, 0), capacity=8, speed=speed), bob, segments=8))
    result = fr.simulate(model, 4)

    def rates(t, y):
        return y[1], -(2 * speed * y[1] + 10 * np.sin(y[0])) / (4 + speed * t)

    expected = solve_ivp(rates, (0, 4), (0.3, 0), t_eval=result.time, rtol=1e-9).y[0]
    x, _, z = result[bob].position.T
    assert np.arctan2(x, -z) == approx(expected, abs=1e-3)
