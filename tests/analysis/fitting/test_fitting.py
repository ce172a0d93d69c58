import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy.optimize import curve_fit

import femrigid as fr
from femrigid.analysis.fitting import replay
from femrigid.analysis.fitting.step_log import END, EXPLICIT, METHOD
from tests.extension import model_of

NONE = ORIGIN = (0, 0, 0)
TIMES = np.linspace(0, 2, 41)


def hung(ea=1e5, length=10.0, mass=20.0, kind=fr.Tether, top=0.0, **line):
    load = fr.PointMass(mass, (0, 0, top - length), name="load")
    return model_of(kind(fr.Cable(ea, 0.1), (0, 0, top), load, name="line", **line))


def height(outcome):
    return outcome["load"].position[..., 2]


def damped(stiffness=50.0, damping=1.0, unused=0.0):
    load = fr.PointMass(2, (0, 0, -1), (0, 0, 1), name="load")
    return model_of(fr.Spring(ORIGIN, load, stiffness, damping=damping), gravity=NONE)


def decay(time, stiffness, damping):
    omega = np.sqrt(stiffness / 2 - (damping / 4) ** 2)
    return -1 + np.exp(-damping / 4 * time) * np.sin(omega * time) / omega


@pytest.mark.parametrize("ea", [1e5, 1e10])
def test_at_rest_a_parameter_may_be_a_stiffness_a_length_a_mass_or_a_place(ea):
    def measure(state):
        return height(state), state["line"].start_force[2]

    found = fr.sensitivity(hung, {"ea": ea, "length": 10, "mass": 20, "top": 0}, measure)
    assert found.value == approx([-10 - 2050 / ea, -210])
    rounding = 2 * np.spacing(10.0) / 0.5 * ea / 1e-4  # of a tension, over the step of `top`
    expected = {"length": (-1 - 210 / ea, -1), "mass": (-100 / ea, -10), "top": (1, 0)}
    for name, derivative in {**expected, "ea": (2050 / ea**2, 0)}.items():
        assert found.derivatives[name][0] == approx(derivative[0], rel=1e-4), name
        assert found.derivatives[name][1] == approx(derivative[1], abs=rounding), name


def test_constraints_and_whole_turns_follow_a_parameter():
    def build(stiffness, reach):
        arm = fr.RigidBody(2, (1, 1, 1), position=(reach, 0, 0))
        return model_of(
            fr.Hinge(fr.WORLD, arm, ORIGIN, (0, 1, 0), stiffness=stiffness, rest=7, name="pin")
        )

    found = fr.sensitivity(build, {"stiffness": 50, "reach": 0.5}, lambda x: x["pin"].travel)
    angle = found.value
    tangent = 50 + 10 * np.sin(angle)
    expected = {"stiffness": (7 - angle) / tangent, "reach": 20 * np.cos(angle) / tangent}
    assert angle > 7 and found.derivatives == approx(expected, rel=1e-6)
    chain = fr.sensitivity(
        lambda mass: hung(mass=mass, kind=fr.LinkChain), {"mass": 20}, lambda x: x["line"].tension
    )
    assert chain.derivatives["mass"] == approx(np.full(20, 10))


def test_a_free_motion_gets_no_share():
    def build(length, push):
        a, b = fr.PointMass(1, ORIGIN, name="a"), fr.PointMass(3, (1, 0, 0), name="b")
        return model_of(fr.Spring(a, b, 10, length=length), fr.Force(a, (push, 0, 0)), gravity=NONE)

    with pytest.warns(fr.FemrigidWarning, match="a change in push sets a free motion going"):
        found = fr.sensitivity(
            build, {"length": 1, "push": 0}, lambda x: [x[k].position[0] for k in "ab"]
        )
    assert found.derivatives["length"] == approx([-0.75, 0.25], abs=1e-6)
    assert found.derivatives["push"] == approx(0.075 * np.array([0.75, -0.25]), abs=1e-6)


def test_friction_a_winch_and_a_viscoelastic_rope_are_followed_at_rest():
    def sliding(friction):
        block = fr.RigidBody(1, (1, 1, 1))
        return model_of(
            fr.Slider(fr.WORLD, block, ORIGIN, (0, 0, -1), stiffness=5, friction=friction, name="s")
        )

    def winched(tension):
        load, winch = (
            fr.PointMass(1, (0, 0, -5), name="load"),
            fr.Winch(ORIGIN, capacity=20, tension=tension),
        )
        return model_of(
            fr.Tether(fr.Cable(1e7, 1e-6), winch, load), fr.Spring(load, (0, 0, -30), 4)
        )

    def creeping(ea):
        (model := hung(ea))["line"].cable.dynamic_ea = 1e6
        return model

    assert fr.sensitivity(sliding, {"friction": 3}, lambda x: x["s"].travel).derivatives == approx(
        {"friction": -0.2}, rel=1e-4
    )
    assert fr.sensitivity(winched, {"tension": 6}, height).derivatives == approx(
        {"tension": 0.25}, rel=1e-4
    )
    assert fr.sensitivity(creeping, {"ea": 1e5}, height).derivatives == approx(
        {"ea": 2.05e-7}, rel=1e-5
    )


def test_a_run_is_differentiated_in_every_frame_and_from_one_side_at_zero():
    found = fr.sensitivity(
        damped, {"stiffness": 50, "damping": 0}, height, duration=2, save_every=0.05
    )
    assert_allclose(found.value, decay(TIMES, 50, 0), atol=1e-6)
    for name, step in ("stiffness", (1e-20j, 0)), ("damping", (0, 1e-20j)):
        exact = decay(TIMES, *np.add((50, 0), step)).imag * 1e20
        assert_allclose(found.derivatives[name], exact, atol=1e-4 * abs(exact).max())


def test_a_run_may_start_from_each_equilibrium_and_end_by_until():
    found = fr.sensitivity(
        hung, {"ea": 1e5}, lambda x: height(x)[-1], duration=0.1, start=fr.equilibrium
    )
    assert found.derivatives["ea"] == approx(2.05e-7, rel=1e-4)

    def dropped(z):
        return model_of(fr.PointMass(1, (0, 0, z), name="load"))

    found = fr.sensitivity(dropped, {"z": 5}, lambda run: run.time[-1], duration=9, until=height)
    assert (found.value, found.derivatives["z"]) == approx((1, 0.1), rel=1e-5)


def test_a_replay_takes_the_same_steps_by_the_same_methods(monkeypatch):
    def swinging(ea):
        load = fr.PointMass(1, (10, 0, 0), (1, 0, 0), name="load")
        return model_of(fr.Tether(fr.Cable(ea, 0.1), ORIGIN, load, segments=40))

    monkeypatch.setattr(replay, "_FIRST_ROWS", 64)
    first = replay.logged_run(swinging(1e5), 0.5, None, save_every=0.1)
    assert 0 < np.mean(first.steps[:, METHOD] == EXPLICIT) < 1 and first.steps[-1, END] == 0.5
    for ea in 1e5, 1.0001e5:
        again = replay.logged_run(swinging(ea), 0.5, first.steps, save_every=0.1).result
        assert again.stats.steps == first.result.stats.steps and again.stats.rejected_steps == 0
        # Later, the snapping turns to chaos.
        assert_allclose(again["load"].position[:5], first.result["load"].position[:5], atol=1e-5)


@pytest.mark.parametrize("when", [0.3, 0.41, 0.45, 0.5])
def test_a_parameter_may_move_an_event(when):
    def build(time):
        cable, load = (
            fr.Cable(1e6, 1e-3, axial_damping=1e3),
            fr.PointMass(1, (0, 0, -1), name="load"),
        )
        return model_of(fr.Tether(cable, fr.Release(ORIGIN, time=time), load, segments=1))

    found = fr.sensitivity(build, {"time": when}, lambda run: height(run)[-1], duration=1)
    assert found.derivatives["time"] == approx(10 * (1 - when), rel=1e-4)


def test_a_corner_earns_a_warning_and_a_smooth_peak_does_not():
    def build(push):
        return model_of(
            fr.Force(fr.PointMass(1, ORIGIN, name="load"), (0, 0, push - 1)), gravity=NONE
        )

    with pytest.warns(
        fr.FemrigidWarning, match="not smooth in push: .* -0.5 from below, and 0.5 from"
    ):
        fr.sensitivity(build, {"push": 1}, lambda run: abs(height(run)[-1]), duration=1)
    found = fr.sensitivity(build, {"push": 1}, lambda run: height(run)[-1] ** 2, duration=1)
    assert found.derivatives["push"] == approx(0, abs=1e-9)


@pytest.mark.parametrize("sigma", [None, 0.01, np.linspace(0.005, 0.02, 41)])
def test_values_and_errors_are_those_of_the_closed_form(sigma, capsys):
    data = decay(TIMES, 50, 1) + np.random.default_rng(0).normal(0, 0.01, 41)
    weights = {} if sigma is None else {"sigma": np.broadcast_to(sigma, 41), "absolute_sigma": True}
    values, covariance = curve_fit(decay, TIMES, data, (50, 1), **weights)
    guess, options = {"stiffness": 35, "damping": 4}, {"duration": 2, "save_every": 0.05}
    best = pickle.loads(
        pickle.dumps(fr.fit(damped, guess, height, data, sigma=sigma, progress=True, **options))
    )
    errors = np.sqrt(covariance.diagonal())
    assert_allclose([*best.parameters.values()] / errors, values / errors, atol=0.01)
    assert_allclose(best.covariance, covariance, rtol=2e-3)
    assert [*best.errors.values()] == approx(errors, rel=1e-3)
    assert_allclose(best.residuals, decay(TIMES, *values) - data, atol=1e-4)
    assert best.model["spring1"].stiffness == best.parameters["stiffness"]
    assert "fit: 100%" in capsys.readouterr().err


def test_a_trial_that_fails_shortens_its_step():
    tried = []

    def build(ea):
        tried.append(ea)
        return hung(ea)

    best = fr.fit(build, {"ea": 1e6}, height, -10 - 2050 / 2e4, sigma=1e-3)
    assert min(tried) <= 0 and best.parameters["ea"] == approx(2e4, rel=1e-4)
    assert best.errors["ea"] == approx(1e-3 * 2e4**2 / 2050, rel=1e-3)


@pytest.mark.parametrize(
    ("guess", "options", "message"),
    [
        ({"stiffness": 45, "unused": 1}, {}, "say nothing of unused"),
        (
            {"stiffness": 45},
            {"bounds": {"stiffness": (0, 48)}},
            "stiffness ends on one of its bounds",
        ),
        (
            {"damping": 0, "stiffness": 400},
            {"sigma": 1e-3, "bounds": {"damping": (-1, 9)}},
            "times sigma|bounds",
        ),
    ],
)
def test_a_doubtful_fit_earns_a_warning(guess, options, message):
    with pytest.warns(fr.FemrigidWarning, match=message):
        best = fr.fit(
            damped, guess, height, decay(TIMES, 50, 1), duration=2, save_every=0.05, **options
        )
    if "unused" in guess:
        assert best.parameters == approx({"stiffness": 50, "unused": 1}, rel=1e-5)
        assert best.errors["unused"] == np.inf > 1e-3 > best.errors["stiffness"]


def test_a_fit_that_gets_to_no_minimum_raises():
    def build(ea):
        if ea < 5e4:
            raise fr.SolverError("too soft")
        return hung(ea)

    with pytest.raises(fr.SolverError, match=r"does not converge: it gets to ea=500.*too soft"):
        fr.fit(build, {"ea": 1e5}, height, -10.1, sigma=1e-4)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"parameters": {}}, "Give a dict from names"),
        ({"parameters": {"ea": "big"}}, r"parameters\['ea'\] is 'big'"),
        ({"build": damped}, "do not fit build: .*'ea'"),
        ({"build": hung()}, "build is <Model"),
        ({"build": lambda ea: None}, "what build returns is None"),
        ({"measure": lambda x: x["load"]}, "what measure returns"),
        ({"save_every": 1}, "no 'save_every' without a duration"),
        ({"start": fr.equilibrium}, "no 'start' without a duration"),
        ({"duration": 1, "output": "run.h5"}, "no 'output' with a duration"),
        ({"data": [1, 2]}, r"the measure's shape, \(\)"),
        ({"data": np.nan}, "Leave gaps out"),
        ({"sigma": 0}, "sigma is 0"),
        ({"bounds": {"ba": (0, 1)}}, "a name in bounds is 'ba'"),
        ({"bounds": {"ea": (0, 1)}}, "must hold the first guess"),
        (
            {"build": lambda ea: hung(length=ea / 1e4, segment_length=1)},
            "change in ea takes the model from",
        ),
        (
            {"build": lambda ea: hung(segments=ea / 1e4)},
            "ea cannot be changed from 100000 by a little",
        ),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(fr.ModelError, match=message):
        fr.fit(
            **{
                "build": hung,
                "parameters": {"ea": 1e5},
                "measure": height,
                "data": -10,
                **arguments,
            }
        )
