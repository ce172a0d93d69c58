"""An attachment that lets go."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx

import femrigid as fr
from tests.extension import model_of

G = 10.0
DOWN = {"gravity": (0, 0, -G)}
ROPE = fr.Cable(1e5, 0.1, axial_damping=100, diameter=0.01)


def hung(kind=fr.Tether, at=(0, 0, 0), **trigger):
    hook = fr.Release(at, name="hook", **trigger)
    line = kind(ROPE, hook, fr.PointMass(2, (3, 0, -4), name="bob"), segments=10, name="line")
    return model_of(line, **DOWN)


def momentum(result):
    """Of the bob and its line of 0.5 kg."""
    velocities = result["line"].velocities
    return 2 * result["bob"].velocity + 0.025 * (velocities[:, :-1] + velocities[:, 1:]).sum(axis=1)


@pytest.mark.parametrize("kind", [fr.Tether, fr.LinkChain])
@pytest.mark.explicit_refuses("constraints", kind=fr.LinkChain)
def test_once_let_go_only_gravity_acts(method, kind):
    result = fr.simulate(hung(kind, time=0.55), 1, save_every=0.1, method=method)
    hook = result["hook"]
    assert hook.release_time == 0.55 and result.events == ((approx(0.55), "hook", "release"),)
    assert hook.released.tolist() == [False] * 6 + [True] * 5
    assert_allclose(hook.force[:6], result["line"].start_force[:6])
    assert not hook.force[hook.released].any() and not hook.position[~hook.released].any()
    assert_allclose(hook.position, result["line"].nodes[:, 0])
    assert_allclose(np.diff(momentum(result)[6:], axis=0), [(0, 0, -2.5)] * 4, atol=1e-4)
    assert np.isnan(result.at(0.5)["hook"].release_time)


def test_lines_that_share_it_stay_joined_and_leave_a_turning_body(method):
    ship = fr.RigidBody(100, (10, 10, 10), angular_velocity=(0, 0, 0.5))
    hook = fr.Release(ship.point((1, 0, 0)), time=0.2)
    bobs = [fr.PointMass(1, (1 + 2 * side, 0, -1), (side, 0, 0)) for side in (1, -1)]
    lines = [fr.Tether(ROPE, bob, hook, segments=8) for bob in bobs]
    result = fr.simulate(model_of(*lines, gravity=(0, 0, 0)), 1, method=method)
    assert_allclose(result[lines[0]].nodes[:, -1], result[lines[1]].nodes[:, -1])
    after = result[hook].released
    assert np.ptp(result[ship].velocity[after], axis=0).max() < 1e-12
    assert np.ptp(result[ship].angular_velocity[after], axis=0).max() < 1e-12
    assert np.ptp(result[ship].angular_velocity[:, 2]) > 1e-6


@pytest.mark.parametrize(("limit", "breaks"), [(28, True), (35, False)])
def test_the_force_of_one_line_counts_and_not_their_sum(method, limit, breaks):
    """Two lines pull against each other, each with 10 t N."""
    hook = fr.Release((0, 0, 0), max_tension=limit)
    parts = []
    for side in 1, -1:
        bob = fr.PointMass(0.01, (side, 0, 0))
        parts += [fr.Tether(ROPE, hook, bob, segments=8), fr.Force(bob, (10 * side * fr.t, 0, 0))]
    result = fr.simulate(model_of(*parts, gravity=(0, 0, 0)), 3, save_every=3, method=method)
    assert result[hook].release_time == approx(2.8 if breaks else np.nan, abs=2e-3, nan_ok=True)


def test_a_winch_lowers_a_line_whose_end_lets_go():
    load = fr.PointMass(5, (0, 0, -2))
    line = fr.Tether(ROPE, fr.Winch((0, 0, 0), capacity=5, speed=1), fr.Release(load, time=1))
    result = fr.simulate(model_of(line, **DOWN), 2, save_every=0.5)
    assert np.diff(result[load].velocity[2:, 2]) == approx([-5, -5])
    assert result[line].nodes[-1, -1, 2] == approx(-4, abs=0.01)


def test_statics_holds_it_shut():
    model = hung(time=0, max_tension=1)
    found = fr.modes(model, 1)
    hook = found.equilibrium["hook"]
    assert hook.force == approx((0, 0, -25), abs=1e-6) and not hook.released
    assert fr.simulate(model, 0.1, start=found.equilibrium)["hook"].release_time == 0


def test_it_lets_go_once_through_a_resume_a_file_and_a_restart(method, tmp_path):
    settings = {"save_every": 0.1, "method": method, "tolerance": 1e-8}
    whole = fr.simulate(hung(time=0.25), 0.6, **settings)
    for duration in 0.2, 0.4, 0.6:
        runs = [
            fr.simulate(
                hung(time=0.25), duration, output=tmp_path / "a.h5", resume=True, **settings
            )
        ]
    for start in 0.2, 0.3, 0.35:
        runs.append(fr.simulate(hung(time=0.25), 0.6 - start, start=runs[0].at(start), **settings))
    for run in runs:
        assert run["hook"].release_time == 0.25 and len(run.events) == 1
        assert_allclose(run["line"].nodes[-1], whole["line"].nodes[-1], atol=1e-4)
    assert runs[-1]["hook"].released.all()


def test_a_freed_end_sinks_in_water_and_comes_to_rest_on_the_floor():
    chain = fr.Cable(1e6, 5, axial_damping=2e3, diameter=0.03)
    hook = fr.Release((4, 0, -1), time=0.5)
    line = fr.Tether(chain, (0, 0, -4), hook, length=6, segments=12)
    result = fr.simulate(model_of(line, fr.Water(), fr.Floor(-4, friction=0.5)), 6)
    assert_allclose(result[line].nodes[-1, :, 2], -4, atol=1e-3)


def test_it_lets_go_in_orbit():
    rate = np.sqrt(3.986e14 / 7e6**3)
    low, high = (fr.PointMass(50, (r, 0, 0), (0, rate * r, 0)) for r in (7e6, 7e6 + 100))
    line = fr.Tether(ROPE, low, fr.Release(high, time=5), segments=4)
    model = model_of(line, gravity=fr.CentralGravity(3.986e14))
    whole = fr.simulate(model, 50, save_every=10)
    rest = fr.simulate(model, 40, start=whole.at(10))
    gaps = [run[high].position[-1] - run[line].nodes[-1, -1] for run in (whole, rest)]
    assert gaps[0][0] == approx(1.5 * rate**2 * 100 * 45**2, rel=0.1)
    assert_allclose(gaps[1], gaps[0], atol=1e-3)


def test_what_it_cannot_hold_is_refused():
    hook = fr.Release((0, 0, 0), time=1)
    with pytest.raises(fr.ModelError, match="both a time and a max_tension"):
        fr.Release(hook)
    with pytest.raises(fr.ModelError, match="max_tension is 0"):
        fr.Release((0, 0, 0), max_tension=0)
    bob = fr.PointMass(1, (0, 0, -1))
    with pytest.raises(fr.ModelError, match="Release 'release1' holds no line"):
        fr.simulate(model_of(fr.Spring(hook, bob, 10)), 1)
    with pytest.raises(fr.ModelError, match="cannot carry a Winch"):
        fr.simulate(model_of(fr.Tether(ROPE, fr.Winch(hook, capacity=2, speed=0), bob)), 1)
