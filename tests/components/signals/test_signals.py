import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from pytest import approx
from scipy.integrate import quad
from scipy.interpolate import CubicHermiteSpline, CubicSpline

import femrigid as fr
from femrigid.spatial import rotation_matrix

t = fr.t


def pushed(signal):
    model, puck = fr.Model(gravity=(0, 0, 0)), fr.PointMass(1, (0, 0, 0), name="puck")
    model.add(fr.Force(puck, (signal, 0, 0)))
    return model


def traced(signal, duration=2.0):
    model = fr.Model()
    model.add(fr.DrivenPoint((signal, 0, 0), name="pen"))
    result = fr.simulate(model, duration, save_every=duration / 7)
    return result.time, result["pen"].position[:, 0], result["pen"].velocity[:, 0]


NARROW = 1e-3
TIMES = np.linspace(0, 100, 100_001)
# Each with its integral over 100 s.
PULSES = {
    "piecewise": (sp.Piecewise((1, (t > 61) & (t < 61 + NARROW)), (0, True)), NARROW),
    "heaviside": (sp.Heaviside(t - 61) - sp.Heaviside(t - 61 - NARROW), NARROW),
    "abs": (sp.Piecewise((1, abs(t - 61) < NARROW), (0, True)), 2 * NARROW),
    "square": (sp.Piecewise((1, (t - 61) ** 2 < NARROW**2), (0, True)), 2 * NARROW),
    "triangle": (sp.Max(0, 1 - abs(t - 61) / NARROW), NARROW),
    "gauss": (sp.exp(-(((t - 61) / NARROW) ** 2)), NARROW * np.sqrt(np.pi)),
    "lorentz": (1 / (1 + ((t - 61) / NARROW) ** 2), NARROW * np.pi),
    "tanh": (sp.tanh((t - 61) / NARROW) - sp.tanh((t - 61.01) / NARROW), 0.02),
    "sech": (sp.sech((t - 61) / NARROW) ** 2, 2 * NARROW),
    "mod": (sp.Piecewise((1, sp.Mod(t + 3, 10) < NARROW), (0, True)), 10 * NARROW),
    "crests": (sp.Heaviside(sp.sin(t) - 0.9999), 32 * np.arccos(0.9999)),
    "sharp crests": (sp.sin(sp.pi * t / 10) ** 1000, 100 * float(sp.binomial(1000, 500) / 2**1000)),
    "sawtooth": (sp.Mod(t, 0.8), 40),
    "stairs": (sp.floor(t / 10), 450),
    "sign": (sp.sign(t - 30), 40),
    "root": (sp.sqrt(t), 2000 / 3),
    "polyline": (fr.Table((61, 61 + NARROW, 61 + 2 * NARROW), (0, 1, 0), smooth=False), NARROW),
    "spline": (fr.Table(TIMES, np.exp(-(((TIMES - 61) / 0.003) ** 2))), 0.003 * np.sqrt(np.pi)),
}


@pytest.mark.parametrize("name", PULSES)
def test_a_pulse_gives_its_whole_impulse_however_short_it_is(name):
    signal, impulse = PULSES[name]
    result = fr.simulate(pushed(signal), 100, save_every=100)
    assert result["puck"].velocity[-1, 0] == approx(impulse, rel=2e-3)


@pytest.mark.parametrize(
    "function",
    [
        *(sp.sin, sp.cos, sp.tan, sp.cot, sp.sec, sp.csc, sp.asin, sp.acos, sp.atan, sp.sinc),
        *(sp.sinh, sp.cosh, sp.tanh, sp.sech, sp.asinh, sp.atanh, sp.erf, sp.erfc, sp.exp, sp.log),
        *(sp.sqrt, sp.cbrt, lambda x: 2**x, lambda x: x**x, lambda x: sp.acosh(1 + x)),
        lambda x: sp.atan2(x, x - 1),
        lambda x: (x - 0.5) ** 3 / x**2,
        lambda x: sp.Integral(sp.cos(t), (t, 0, x)),
    ],
)
def test_a_driven_point_has_the_value_and_the_rate_of_its_expression(function):
    signal = function(0.1 + 0.4 * t)
    times, values, rates = traced(signal)
    assert_allclose(values, [float(signal.subs(t, x).doit()) for x in times], rtol=1e-12)
    assert_allclose(rates, [float(signal.diff(t).subs(t, x).doit()) for x in times], rtol=1e-10)


def test_any_symbol_named_t_is_the_time():
    times, values, _ = traced(sp.Symbol("t") ** 2 + t)
    assert_allclose(values, times**2 + times)


@pytest.mark.parametrize("count", [1, 2, 3, 9])
@pytest.mark.parametrize("smooth", [True, False])
def test_a_table_passes_through_its_samples_and_is_constant_beyond_them(count, smooth):
    knots = np.linspace(0.4, 1.5, count)
    samples = np.cos(3 * knots)
    times, values, rates = traced(fr.Table(knots, samples, smooth=smooth))
    held = np.clip(times, knots[0], knots[-1])
    expected = np.interp(held, knots, samples)
    if smooth and count > 1:
        # Three samples do not resolve their trough, so the curve is level there.
        slopes = CubicSpline(knots, samples)(knots, 1) * ([1, 0, 1] if count == 3 else 1)
        expected = CubicHermiteSpline(knots, samples, slopes)(held)
    assert_allclose(values, expected)
    assert not rates[held != times].any()


def test_a_table_with_three_columns_is_a_vector():
    model, puck = fr.Model(gravity=(0, 0, 0)), fr.PointMass(2, (0, 0, 0))
    model.add(fr.Force(puck, fr.Table((0, 1), [(0, 0, 0), (4, 8, -12)])))
    assert_allclose(fr.simulate(model, 2)[puck].velocity[-1], (3, 6, -9), rtol=1e-6)


@pytest.mark.filterwarnings("ignore:.*took an impulse")
def test_a_distance_joint_on_a_point_that_turns_a_corner_takes_its_mass_round_at_once():
    model, bob = fr.Model(gravity=(0, 0, 0)), fr.PointMass(1, (1, 0, 0))
    hand = fr.DrivenPoint((fr.Table((1, 2, 3), (0, 2, -1), smooth=False), 0, 0))
    model.add(fr.DistanceJoint(hand, bob))
    result = fr.simulate(model, 4, save_every=0.5)
    assert_allclose(result[bob].position[:, 0], [1, 1, 1, 2, 3, 1.5, 0, 0, 0], atol=1e-7)
    assert_allclose(result[bob].velocity[1::2, 0], [0, 2, -3, 0], atol=1e-7)


def test_an_input_force_is_held_through_each_call():
    thrust = fr.Input(0)
    run, speed, way = fr.Simulation(pushed(thrust)), 0, 0
    for value, dt in (2, 0.5), (2, 0.25), (-7, 1e-4), (0, 30), (1, 1):
        thrust.value = value
        run.advance(dt)
        speed, way = speed + value * dt, way + speed * dt + value * dt**2 / 2
        assert run.state["puck"].position[0] == approx(way, rel=1e-9)
    assert_allclose(run.result.time, np.cumsum([0, 0.5, 0.25, 1e-4, 30, 1]))


def test_an_input_position_moves_steadily_across_each_call():
    model, goal = fr.Model(), fr.Input((1, 0, 0))
    damper = model.add(fr.Spring((0, 0, 0), fr.DrivenPoint(goal), 0, damping=3))
    run = fr.Simulation(model, save_every=0.25)
    goal.value = 2, 0, 0
    run.advance(0.5)
    goal.value[0] += 4
    run.advance(0.5)
    run.advance(0.5)
    assert_allclose(run.result[damper].length, [1, 1.5, 2, 4, 6, 6, 6])
    assert_allclose(run.result[damper].tension, [0, 6, 6, 24, 24, 0, 0], atol=1e-12)


def test_many_small_calls_land_on_round_times():
    run = fr.Simulation(pushed(1), save_every=0.1)
    for _ in range(300):
        run.advance(0.001)
    assert_allclose(run.result.time, [0, 0.1, 0.2, 0.3], atol=1e-15)


def test_a_driven_body_turns_by_roll_then_pitch_then_yaw():
    angles = 0.5 * sp.sin(2 * t) + 0.2, 0.3 * t**2, 1 - t
    place, arm = sp.Matrix([t, sp.cos(t), 2]), sp.Matrix([1, 2, 3])
    turn = sp.rot_ccw_axis3(angles[2]) @ sp.rot_ccw_axis2(angles[1]) @ sp.rot_ccw_axis1(angles[0])
    path = place + turn @ arm

    def at(matrix, time):
        return np.array(matrix.subs(t, time), float).squeeze()

    start, speed = at(path, 0), at(path.diff(t), 0)
    ship, passenger = (
        fr.DrivenBody(place, angles=angles),
        fr.RigidBody(2, (1, 1, 1), position=start),
    )
    passenger.velocity, model = speed, fr.Model(gravity=(0, 0, 0))
    joint = model.add(fr.BallJoint(ship, passenger, start))
    state = fr.simulate(model, 1.5).at(1.5)
    assert_allclose(rotation_matrix(state[ship].orientation), at(turn, 1.5), atol=1e-12)
    spin = at(turn.diff(t) @ turn.T, 1.5)[(2, 0, 1), (1, 2, 0)]
    assert_allclose(state[ship].angular_velocity, spin)
    assert_allclose(state[passenger].velocity, at(path.diff(t), 1.5), atol=1e-8)
    assert_allclose(state[joint].force, 2 * at(path.diff(t, 2), 1.5), atol=1e-7)


def test_a_thruster_turns_with_its_body():
    model, body = fr.Model(gravity=(0, 0, 0)), fr.RigidBody(2, (1, 1, 1.5))
    model.add(fr.Force(body.point(), (4, 0, 0), frame="body"))
    model.add(fr.Torque(body, (0, 0, 3), frame="body"))
    expected = [2 * quad(lambda x, f=f: f(x**2), 0, 2)[0] for f in (np.cos, np.sin)]
    assert_allclose(fr.simulate(model, 2)[body].velocity[-1, :2], expected, rtol=1e-4)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: pushed(sp.Symbol("k") * t), r"Force: value\[0\] is k\*t.*put a number for k"),
        (lambda: pushed(lambda t: t), "SymPy expression in femrigid.t, a Table or an Input"),
        (lambda: pushed("sin(t)"), r"value\[0\] is 'sin\(t\)'"),
        (lambda: pushed(sp.I * t), "real numbers"),
        (lambda: pushed(sp.besselj(0, t)), "Give a Table.*besselj"),
        (lambda: pushed(sp.DiracDelta(t - 1)), "DiracDelta"),
        (lambda: pushed(sp.Function("f")(t)), "uses f"),
        (lambda: pushed(sp.Piecewise((1, t < 1))), r"End it with \(value, True\)"),
        (lambda: pushed(t > 1), r"value\[0\] is t > 1"),
        (lambda: pushed(fr.Input((1, 2, 3))), "one column, not three"),
        (lambda: fr.simulate(pushed(1 / t), 1), "Force 'force1': value at t = 0 s.*finite"),
        (lambda: fr.simulate(pushed(sp.sqrt(t - 1)), 1), "Force 'force1': value at t = 0 s"),
        (lambda: traced(sp.sqrt(t)), "DrivenPoint 'pen': .*rate"),
        (lambda: fr.DrivenPoint(t), "Give three signals"),
        (lambda: fr.DrivenPoint(fr.Table((0, 1), (0, 1))), "three columns"),
        (lambda: fr.DrivenPoint({1, 2, 3}), "Give three signals"),
        (lambda: fr.DrivenPoint({0: 5, 1: 6, 2: 7}), "Give three signals"),
        (lambda: fr.Table((0, 1, 1), (1, 2, 3)), "times that rise"),
        (lambda: fr.Table((), ()), "times that rise"),
        (lambda: fr.Table((0, 1), (1, 2, 3)), "Give 2 finite numbers"),
        (lambda: fr.Table((0, 1), (1, np.nan)), "Give 2 finite numbers"),
        (lambda: fr.Table((0, 1), (1, 2), smooth="no"), "True or False"),
        (lambda: fr.Input(np.inf), "Input: value is inf"),
        (lambda: setattr(fr.Input((0, 0, 0)), "value", 1), "three finite numbers"),
    ],
)
def test_a_bad_signal_is_named_with_its_remedy(make, message):
    with pytest.raises(fr.ModelError, match=message):
        make()


@pytest.mark.parametrize("signal", [sp.sqrt(1 - t), 1 / (1 - t) ** 3, sp.log(1 - t)], ids=str)
@pytest.mark.parametrize("role", ["force", "position"])
def test_a_signal_that_ends_stops_the_run_with_the_frames_so_far(signal, role):
    model = pushed(signal if role == "force" else 0)
    if role == "position":
        model.add(fr.Spring(fr.DrivenPoint((signal, 1, 0)), model["puck"], 1))
    culprit = "Force 'force1'" if role == "force" else "Spring 'spring1'"
    with pytest.raises(fr.SolverError, match=rf"t = (1|0\.9).*{culprit}") as caught:
        fr.simulate(model, 2, save_every=0.3)
    assert_allclose(caught.value.result.time, [0, 0.3, 0.6, 0.9])
