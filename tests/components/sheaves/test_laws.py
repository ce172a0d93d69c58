"""The mechanics of running rope: tangents, conservation, friction, and the ends of its range."""

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from pytest import approx

import femrigid as fr
from tests.components.sheaves.rigs import (
    OVER,
    UNDER,
    G,
    atwood,
    from_rest,
    ramp,
    rigged,
    rope,
    tackle,
)
from tests.tangents import assert_tangents_match

SOFT = rope(1, 1e4, axial_damping=10)


@pytest.mark.parametrize(
    "model",
    [
        atwood(cable=SOFT, inertia=0.1, line={"length": 10.2, "segments": 4}),
        atwood(cable=SOFT, friction=0.1, line={"length": 10.2, "segments": 4}),
        atwood(cable=SOFT, radius=1, drops=(3, 2), line={"length": 7.6, "segments": (4, 2)}),
        tackle((1, 0.3, 0), SOFT, {"length": 41, "segments": 6}, tension=200),
    ],
    ids=["inertia", "capstan", "short segments", "tackle"],
)
def test_tangents(model):
    assert_tangents_match(model, shake=0.01, rtol=1e-5)


@pytest.mark.parametrize("radius", [0, 0.2])
def test_a_tumbling_block_keeps_its_energy_and_both_momenta(radius):
    block = fr.RigidBody(10, (1, 2, 2.5), angular_velocity=(0.1, 0.3, 0.2))
    ends = fr.PointMass(3, (-0.2, 0, -4), (0, 0.5, -1)), fr.PointMass(2, (2, 1, -3), (1, 0.5, -1))
    inertia = 2 * radius**2
    sheave = fr.Sheave(block.point((0, 0, 0.3)), radius, OVER, inertia=inertia)
    model = rigged(rope(1e-6, 1e3, axial_damping=0), *ends, sheave, gravity=0, segments=2)
    result = fr.simulate(model, 2, tolerance=1e-8)
    assert result["line"].peak_tension.max() > 20
    assert np.ptp(result.energy.total) < 1e-4 * result.energy.total[0]

    parts = [(x.mass, result[x].position, result[x].velocity) for x in (block, *ends)]
    turn, spin = (
        fr.spatial.rotation_matrix(result[block].orientation),
        result[block].angular_velocity,
    )
    angular = sum(m * np.cross(x, v) for m, x, v in parts)
    angular += np.einsum("fij,j,fkj,fk->fi", turn, (1, 2, 2.5), turn, spin)
    if radius:
        angular += inertia * result[sheave].spin[:, None] * result[sheave].axis
    assert np.ptp(sum(m * v for m, _, v in parts), axis=0).max() < 1e-4
    assert np.ptp(angular, axis=0).max() < 1e-4


def test_a_heavy_rope_in_three_dimensions_keeps_its_energy():
    model = tackle((1, 0.5, 0), rope(5, 1e5, axial_damping=0), {"segments": 8}, speed=-ramp(1))
    model["top"].inertia = 2
    energy = fr.simulate(model, 2, tolerance=1e-8).energy
    assert np.ptp(energy.total - energy.work) < 1e-4 * np.ptp(energy.work)


def test_a_wrap_is_followed_through_several_turns():
    """A ball whose cord winds up keeps its speed, so the free length is √(L² - 2 r v t)."""
    ball = fr.PointMass(1, (3, 0, 0.1), (0, 0, -15))
    model = rigged(
        rope(1e-5), (-3, 0, 0.1), ball, fr.Sheave((0, 0, 0), 0.1, OVER, name="post"), gravity=0
    )
    result = fr.simulate(model, 2)
    assert_allclose(result["post"].wrap, (3 - np.sqrt(9 - 3 * result.time)) / 0.1, atol=0.01)
    assert result["post"].wrap[-1] > 4 * np.pi


@pytest.mark.parametrize("segments", [2, 20, 400])
@pytest.mark.parametrize("aside", [1, 4, 15])
def test_a_span_may_leave_the_plane_of_its_sheave(segments, aside):
    load, sheave = fr.PointMass(10, (0.2, 0, -3)), fr.Sheave((0, 0, 0), 0.2, OVER)
    rest = fr.equilibrium(rigged(rope(1e-6), (-4, aside, 0.2), load, sheave, segments=segments))
    pull = 10 * G * (np.array([-4, aside, 0]) / np.hypot(4, aside) - (0, 0, 1))
    # The tangent point slides as the far end moves, which gives a force across the span.
    across = 10 * G * 0.2 / 4 * (1 - 4 / np.hypot(4, aside))
    assert_allclose(rest[sheave].force, pull - (0, 0, across), atol=2e-3 * 10 * G)
    assert_allclose(rest[sheave].tension, 10 * G, rtol=2e-3)
    assert_allclose(rest[sheave].force + rest["line"].start_force, (0, 0, -10 * G), atol=1e-3)


@pytest.mark.parametrize("segments", [4, 2000])
def test_segments_may_be_far_longer_or_shorter_than_the_radius(segments):
    rest = fr.equilibrium(tackle(line={"segments": segments}))
    assert [rest[x].wrap for x in ("left", "top", "right")] == approx([np.pi] * 3)
    assert rest["block"].position[2] == approx(-11 - 2452.5 / 5e6 * (10 + 0.15 * np.pi), abs=1e-6)


def test_the_tension_has_no_jolt_at_any_step():
    """Fifty segments' worth of rope runs through each span. The load gains speed smoothly."""
    model = tackle(cable=rope(1, 5e6), line={"segments": 100}, speed=-2 * ramp(4))
    result = from_rest(model, 12, save_every=0.01)
    line = result["line"]
    assert abs(np.diff(line.tension, axis=0)).max() < 1e-3 * 2452.5
    assert (line.peak_tension - line.tension.max(axis=0)).max() < 1e-4 * 2452.5


@pytest.mark.parametrize(("second", "turns"), [(7, 0), (12, 0), (1, 0), (40, 1), (100, 1)])
def test_rope_sticks_or_slides_on_a_bollard_by_the_capstan_law(second, turns):
    ratio = np.exp(0.3 * np.pi * (1 + 2 * turns))
    gain = max(0, second - 3 * ratio) / (second + 3 * ratio)
    gain -= max(0, 3 - second * ratio) / (3 + second * ratio)
    sheave = fr.simulate(atwood(3, second, rope(1e-4), friction=0.3, turns=turns), 1)["sheave"]
    assert sheave.speed[-1] == approx(G * gain, rel=5e-3, abs=1e-9)
    assert sheave.tension[-1] == approx([3 * G * (1 + gain), second * G * (1 - gain)], rel=1e-3)
    assert not sheave.spin.any()


def test_at_an_eyelet_the_angle_of_the_capstan_law_is_the_turn_of_the_line():
    eyelets = [fr.Sheave((x, 0, 0), friction=0.3) for x in (0, 2)]
    ends = fr.PointMass(3, (0, 0, -5)), fr.PointMass(12, (2, 0, -5))
    for eyelet in (
        (result := fr.simulate(rigged(rope(), *ends, *eyelets), 1).at(1))[eyelets[0]],
        result[eyelets[1]],
    ):
        assert eyelet.wrap == approx(np.pi / 2, rel=1e-3)
        assert eyelet.tension[1] / eyelet.tension[0] == approx(np.exp(0.15 * np.pi), rel=1e-3)


def test_fast_rope_presses_on_a_bollard_with_its_tension_less_its_momentum_flux():
    load, bollard = fr.PointMass(20, (0.2, 0, -60)), fr.Sheave((0, 0, 0), 0.2, OVER, friction=0.3)
    winch = fr.Winch((-0.2, 0, -5), capacity=70, speed=-15 * ramp(2))
    first, second = from_rest(rigged(rope(1), winch, load, bollard), 3)[bollard].tension[-1]
    assert (first - 15**2) / (second - 15**2) == approx(np.exp(0.3 * np.pi), rel=2e-3)


def test_at_rest_friction_holds_what_it_can():
    assert fr.equilibrium(atwood(3, 7, friction=0.3))["sheave"].length == approx(5 + 0.1 * np.pi)
    with pytest.raises(fr.SolverError, match=r"no equilibrium.*run out between its start and"):
        fr.equilibrium(atwood(3, 8, friction=0.3, line={"segments": 2}))


def test_a_trolley_with_friction_rests_where_the_capstan_law_stops_it():
    load = fr.PointMass(50, (-3, 0, -2.4))
    trolley = fr.Sheave(load, friction=0.1)
    model = rigged(rope(), (-4, 0, 0), (4, 0, 0), trolley, length=10)
    rest = fr.equilibrium(model)[trolley]
    assert rest.tension[0] / rest.tension[1] == approx(np.exp(0.1 * rest.wrap), rel=1e-3)
    assert -3 < rest.position[0] < -0.3
    assert fr.equilibrium(model, friction=False)[load].position == approx((0, 0, -3), abs=1e-3)


def test_a_sheave_with_inertia_vibrates_between_two_spans():
    sheave = fr.Sheave((0, 0, 0), 0.2, OVER, inertia=4)
    ends, route = ((-0.2, 0, -5), (0.2, 0, -5)), 10 + 0.2 * np.pi
    model = rigged(rope(1e-6), *ends, sheave, length=route / 1.0001, segments=2)
    frequency = np.sqrt(4e7 / route / 100) / (2 * np.pi)
    assert fr.modes(model, 1).frequencies == approx([frequency], rel=1e-3)


@pytest.mark.parametrize("step", [None, 0.01])
def test_a_span_that_runs_out_stops_the_run_and_keeps_the_frames(step):
    with pytest.raises(fr.SolverError, match="between its start and Sheave 'sheave'") as caught:
        fr.simulate(atwood(), 5, save_every=0.01, step=step)
    assert caught.value.result.time[-1] == approx(np.sqrt(2 * 5 / (G / 4)), abs=0.02)


def test_a_block_that_is_hoisted_all_the_way_and_a_tail_that_runs_through_stop_the_run():
    with pytest.raises(fr.SolverError, match=r"t = 20\.4.* run out between .* and Sheave"):
        from_rest(tackle(speed=-2 * ramp(1)), 30)
    path, eyelet = [(0, 0, 0), (10, 0, 0), (10, 0, -2)], fr.Sheave((10, 0, 0), name="eye")
    with pytest.raises(fr.SolverError, match="between Sheave 'eye' and its end"):
        fr.simulate(rigged(rope(1), (0, 0, 0), None, eyelet, path=path), 20)


def test_rope_that_would_leave_its_sheave_earns_one_warning_and_is_held_on():
    sheave = fr.Sheave(fr.DrivenPoint((0, 0, 0.3 - 0.5 * fr.t)), 0.2, OVER, name="idler")
    model = rigged(rope(ea=1e3, axial_damping=1), (-3, 0, 0), (3, 0, 0), sheave, length=5.7)
    with pytest.warns(fr.FemrigidWarning, match="would leave Sheave 'idler'.*below zero") as warned:
        result = fr.simulate(model, 2)
    assert len(warned) == 1
    assert result["idler"].wrap[result.time < 0.99].min() > 0
    chord = np.hypot(3, 0.5)
    lift = 2e3 * (2 * chord / 5.7 - 1) * 0.5 / chord
    assert result["idler"].force[-1] == approx((0, 0, lift), rel=0.01, abs=0.01)


def test_so_does_an_equilibrium():
    load = fr.PointMass(10, (0, 0, 0))
    model = rigged(rope(), (-3, 0, 0), (3, 0, 0), fr.Sheave(load, 0.2, OVER, name="wrong"))
    with pytest.warns(fr.FemrigidWarning, match="would leave Sheave 'wrong' at rest"):
        fr.equilibrium(model)


@pytest.mark.parametrize(("segments", "aside"), [(8, 0), (20, 0), (20, 0.3)])
def test_a_block_that_has_lain_slack_is_lifted_as_it_was_reeved(segments, aside):
    hook = fr.PointMass(300, (0.2, 0, -5), radius=0.5)
    winch = fr.Winch((0, 0, 0), capacity=60, speed=2 * sp.sin(sp.pi * fr.t / 4))
    sheave = fr.Sheave(hook, 0.2, UNDER, inertia=0.1)
    model = rigged(rope(1, diameter=0.02), winch, (0.4, aside, 0), sheave, segments=segments)
    model.add(fr.Floor(-6, friction=0.5))
    with pytest.warns(fr.FemrigidWarning, match="would leave"):
        result = from_rest(model, 8)
    assert result[hook].position[-1, 2] == approx(-5, abs=0.1)
    assert result[sheave].wrap[-1] == approx(np.pi, abs=0.5)
