"""Frames that lie within a step."""

import re

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx

import femrigid as fr
from benchmarks import wet_models
from femrigid.spatial import rotation_matrix


def model_of(*parts, gravity=(0, 0, -10)):
    model = fr.Model(gravity)
    for part in parts:
        model.add(part)
    return model


def oscillator(*loads):
    bob = fr.PointMass(1, (2.5, 0, 0), name="bob")
    spring = fr.Spring((0, 0, 0), bob, 1, length=2, name="spring")
    return model_of(spring, *(fr.Force(bob, x) for x in loads), gravity=(0, 0, 0))


def swing(kind=fr.Tether):
    body = fr.RigidBody(100, (4, 5, 7), position=(3, 0, -4.5), name="body")
    cable = fr.Cable(1e8, 0.3, axial_damping=1e5)
    line = kind(cable, (0, 0, 0), body.point((0, 0.1, 0.5)), name="line")
    return model_of(line)


def test_frames_force_no_step_and_lie_on_the_motion(method, within):
    coarse, fine = (fr.simulate(oscillator(), 20, save_every=x, method=method) for x in (20, 1e-3))
    assert fine.stats.steps < 1.03 * coarse.stats.steps + 10
    allowed = 2 * abs(coarse["bob"].position[-1, 0] - 2 - np.cos(20) / 2)
    within(abs(fine["bob"].position[:, 0] - 2 - np.cos(fine.time) / 2).max(), allowed + 1e-5)
    within(abs(fine["bob"].velocity[:, 0] + np.sin(fine.time) / 2).max(), allowed + 1e-5)
    assert_allclose(fine["spring"].tension, fine["spring"].length - 2, atol=1e-12)


@pytest.mark.parametrize("kind", [fr.Tether, fr.LinkChain])
def test_a_stiff_line_has_its_true_tension_within_a_step(kind, within):
    dense = fr.simulate(swing(kind), 1, save_every=1e-4, method="implicit")
    exact = fr.simulate(swing(kind), 1, tolerance=1e-8, method="implicit")
    assert dense.stats.steps < 2500
    tension, right = dense["line"].tension[50::50], exact["line"].tension[1:]
    within(abs(tension - right).max() / right.max(), 0.02)
    within(abs(dense["line"].peak_tension / exact["line"].peak_tension - 1).max(), 0.02)
    within(abs(dense["body"].position[::50] - exact["body"].position).max(), 1e-3)
    if kind is fr.LinkChain:
        links = np.diff(dense["line"].nodes, axis=1)
        assert np.ptp(np.linalg.norm(links, axis=2)) < 1e-6


def test_a_tumbling_body_keeps_its_angular_momentum_within_a_step(method):
    body = fr.RigidBody(1, (1, 2, 3), angular_velocity=(1, 3, 0.5))
    result = fr.simulate(model_of(body), 3, save_every=2e-4, method=method)
    assert result.stats.steps < 5000
    axes = rotation_matrix(result[body].orientation)
    momenta = axes @ body.inertia @ axes.mT @ result[body].angular_velocity[..., None]
    assert abs(momenta[..., 0] - (1, 6, 1.5)).max() < 1e-3


def test_a_first_order_state_is_followed_within_a_step():
    cable = fr.Cable(1e4, 1e-3, dynamic_ea=3e4, creep_damping=2e4, axial_damping=10)

    def tension(**options):
        end = fr.DrivenPoint((10 + 0.1 * (1 - sp.cos(fr.t)), 0, 0))
        line = fr.Tether(cable, (0, 0, 0), end, segments=1)
        result = fr.simulate(model_of(line, gravity=(0, 0, 0)), 10, **options)
        return result[line].tension, result.stats.steps

    (dense, steps), (exact, _) = tension(save_every=1e-3), tension(tolerance=1e-9)
    assert steps < 1000 and abs(dense[::50] - exact).max() < 1e-4 * exact.max()


def test_a_frame_at_a_jump_is_on_the_side_that_the_signal_says(method):
    for condition, value in (fr.t < 1, 1), (fr.t <= 1, 0):
        model = oscillator((sp.Piecewise((0, condition), (1, True)), 0, 0))
        force = fr.simulate(model, 2, save_every=2**-10, method=method)["force1"].force[:, 0]
        assert force[1023:1026].tolist() == [0, value, 1]


def test_a_signal_need_not_exist_after_the_end(method):
    result = fr.simulate(oscillator((sp.sqrt(2 - fr.t), 0, 0)), 2, save_every=2**-10, method=method)
    assert_allclose(result["force1"].force[:, 0], np.sqrt(2 - result.time), atol=1e-9)


def test_nothing_after_the_last_frame_counts(method):
    model = oscillator()
    model["bob"].position, model["bob"].velocity = (2, 0, 0), (1, 0, 0)
    spring = fr.simulate(model, 1, save_every=1e-4, method=method)["spring"]
    assert spring.peak_tension[0] == spring.tension[-1] == approx(np.sin(1), rel=1e-4)
    assert (spring.fields["interval_peak_tension"][:, 0] <= spring.tension + 1e-5).all()


def moored():
    buoy = fr.RigidBody.from_mesh(fr.Mesh.box((2, 2, 1)), 400, drag_area=2, name="body")
    rope = fr.Cable(2e4, 12, axial_damping=2e3, diameter=0.04)
    line = fr.Tether(rope, (-20, 0, -20), buoy.point((0, 0, -0.5)), segments=8, name="line")
    return model_of(fr.Water(waves=fr.Jonswap(0.5, 7, count=12)), line)


@pytest.mark.explicit_refuses("constraints", make=swing)
@pytest.mark.parametrize("make", [moored, swing])
def test_a_run_that_ends_within_a_step_goes_on_bit_for_bit(make, method, tmp_path):
    model = make(fr.LinkChain) if make is swing else make()
    options = {"save_every": 2**-12, "method": method}
    whole = fr.simulate(model, 0.75, **options)
    assert whole.stats.steps < len(whole.time) / 2
    for duration in 0.25, 0.25 + 2**-12, 0.75:
        resumed = fr.simulate(model, duration, output=tmp_path / "run.h5", resume=True, **options)
    run = fr.Simulation(model, **options)
    for _ in range(3):
        run.advance(0.25)
    for other in resumed, run.result:
        assert other.stats == whole.stats
        assert_array_equal(other["body"].velocity, whole["body"].velocity)
        assert_array_equal(other["line"].peak_tension, whole["line"].peak_tension)


def test_frames_are_passed_before_and_after_a_change_of_method(within):
    model = wet_models.surging_mooring(20)
    coarse, fine = (fr.simulate(model, 40, save_every=x) for x in (0.5, 2**-9))
    assert 0.5 < int(re.search(r"(\d+)%", fine.stats.reason)[1]) / 100 < 1
    assert fine.stats.steps < 1.2 * coarse.stats.steps
    forces = wet_models.top_force(fine)[::256], wet_models.top_force(coarse)
    within(wet_models.peak_and_rms_error(*forces), 0.01)


def test_an_input_that_changes_within_a_step_counts_from_its_frame(method, tmp_path):
    push, options = fr.Input((0, 0, 0)), {"save_every": 2**-10, "method": method, "resume": True}
    model = oscillator(push)
    fr.simulate(model, 2, output=tmp_path / "run.h5", **options)
    push.value = (1, 0, 0)
    with pytest.warns(fr.FemrigidWarning, match="had another value"):
        resumed = fr.simulate(model, 4, output=tmp_path / "run.h5", **options)
    run = fr.Simulation(model, save_every=2**-10, method=method)
    for value in 0, 1:
        push.value = (value, 0, 0)
        run.advance(2)
    exact = 3 + np.cos(resumed.time) / 2 - np.cos((resumed.time - 2).clip(0))
    for result in resumed, run.result:
        assert_allclose(result["bob"].position[:, 0], exact, atol=3e-4)
        assert result.stats.steps < 1000


def test_friction_and_a_fixed_step_land_on_frames():
    block = fr.PointMass(1, (0, 0, 0), (1, 0, 0))
    assert (
        fr.simulate(model_of(block, fr.Floor(0, friction=0.01)), 1, save_every=1e-3).stats.steps
        >= 1000
    )
    assert fr.simulate(oscillator(), 1, save_every=0.01, step=0.1).stats.steps == 100
