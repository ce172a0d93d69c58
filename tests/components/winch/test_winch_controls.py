"""A winch on every kind of mount, under every control, and at the ends of its cable."""

import numpy as np
import pytest
import sympy as sp
from scipy.integrate import solve_ivp
from scipy.interpolate import CubicSpline

import femrigid as fr
from benchmarks.wet_models import ramp
from tests.tangents import assert_tangents_match

G = 9.81
WIRE = fr.Cable(1e6, 0.2, axial_damping=300)

pytestmark = pytest.mark.parametrize("kind", [fr.Tether, fr.LinkChain])


def hung(kind, at=(0, 0, 0), capacity=50, load=(0, 0, -20), **control):
    model = fr.Model(gravity=(0, 0, -G))
    winch = fr.Winch(at, capacity=capacity, name="winch", **control)
    model.add(kind(WIRE, winch, fr.PointMass(50, load, name="load"), segments=10, name="line"))
    return model


def from_rest(model, duration, **options):
    return fr.simulate(model, duration, start=fr.equilibrium(model), **options)


def moment_of_mass(line, density, capacity):
    """Σ m x of a winched line in each frame, with the stowed cable at the winch."""
    paid_out = np.einsum("fs,fsk->fk", line.rest_lengths, line.nodes[:, 1:] + line.nodes[:, :-1])
    return density * (paid_out / 2 + (capacity - line.length)[:, None] * line.nodes[:, 0])


@pytest.mark.parametrize(
    "control", [{"tension": 30}, {"tension": lambda length, speed: 3 * length + sp.exp(speed)}]
)
def test_tangents_on_a_spinning_body(kind, control):
    model = fr.Model()
    body = fr.RigidBody(3, (1, 2, 2.5), angular_velocity=(0.1, 0.2, 0.3))
    winch = fr.Winch(body.point((0.3, 0.1, 0)), capacity=5, **control)
    end = fr.PointMass(2, (2, 1, -2), (0.3, 0, -1))
    model.add(kind(fr.Cable(100, 0.5, axial_damping=3, diameter=0.1), winch, end, segments=3))
    assert_tangents_match(model, shake=0.02)


def test_stowed_nodes_come_first_and_sit_at_the_winch(kind):
    ship = fr.DrivenPoint((ramp(5), 0, 0))
    result = from_rest(hung(kind, ship, speed=ramp(2)), 8)
    line = result["line"]
    assert line.nodes.shape == (201, 26, 3)
    assert line.stowed[[0, -1]].tolist() == [15, 12]
    for frame in 0, 100, 200:
        stowed = int(line.stowed[frame])
        assert (line.nodes[frame, : stowed + 1] == result[ship].position[frame]).all()
        assert not line.tension[frame, :stowed].any()
        assert line.tension[frame, stowed:].min() > 400
    assert np.isfinite(line.curvature).all()
    # The ship also carries what is stowed.
    assert result[ship].force[0, 2] == pytest.approx(-G * (50 + 0.2 * 50))
    assert line.start_force[0, 2] == pytest.approx(-G * (50 + 0.2 * 20))


def test_length_is_the_integral_of_a_rough_table(kind):
    times = np.linspace(0, 10, 101)
    speeds = 0.3 * np.sin(times) ** 2 + 0.002 * np.random.default_rng(0).normal(size=101)
    speeds[0] = 0
    result = from_rest(hung(kind, speed=fr.Table(times, speeds)), 10, save_every=5)
    exact = 20 + CubicSpline(times, speeds).antiderivative()(result.time)
    np.testing.assert_allclose(result["line"].length, exact, atol=1e-6)


def test_a_controller_sets_the_speed(kind):
    speed = fr.Input(0)
    model = hung(kind, speed=speed)
    run = fr.Simulation(model, start=fr.equilibrium(model))
    values = 0.8 * np.sin(np.arange(100) / 32) ** 2
    for speed.value in values:
        run.advance(0.1)
    result = run.result
    np.testing.assert_allclose(result["winch"].speed[1:], values, atol=1e-12)
    np.testing.assert_allclose(result["line"].length[1:], 20 + 0.1 * values.cumsum(), rtol=1e-12)
    assert np.ptp(result.energy.total - result.energy.work) < 1e-3 * abs(result.energy.work[-1])


def test_a_controller_sets_the_tension(kind):
    tension = fr.Input(G * 54)
    run = fr.Simulation(hung(kind, tension=tension))
    for tension.value in 500, 520, 560, 540:
        run.advance(0.5)
        assert -run.state["line"].start_force[2] == pytest.approx(tension.value, rel=1e-3)


def test_a_tension_law_is_a_spring_and_a_damper(kind):
    result = fr.simulate(
        hung(kind, tension=lambda length, speed: 300 + 10 * length + 30 * speed), 20
    )

    def fall(_, y):
        return y[1], G - (300 + 10 * y[0] + 30 * y[1]) / (50 + 0.2 * y[0])

    exact = solve_ivp(fall, (0, 20), [20, 0], t_eval=result.time, rtol=1e-9).y[0]
    stretch = 0.015 * (kind is fr.Tether)
    np.testing.assert_allclose(result["line"].length, exact, atol=1e-4 + stretch)


@pytest.mark.parametrize("base", [200, 450])
def test_equilibrium_finds_the_length_that_a_law_holds(kind, base):
    state = fr.equilibrium(hung(kind, tension=lambda length, speed: base + 10 * length))
    assert state["line"].length == pytest.approx((50 * G - base) / (10 - 0.2 * G))


def test_equilibrium_of_a_catenary_under_constant_tension(kind):
    """10 m of 1 N/m between level ends 8 m apart pulls with 6.0364 N."""
    model = fr.Model(gravity=(0, 0, -10))
    winch = fr.Winch((0, 0, 0), capacity=12, tension=6.0364)
    line = model.add(kind(fr.Cable(1e7, 0.1), winch, (8, 0, 0), length=8.5, segments=85))
    state = fr.equilibrium(model)
    assert np.linalg.norm(state[line].start_force) == pytest.approx(6.0364, rel=1e-3)
    # The other catenary with this end force is the taut one, which is the stable one.
    half = np.linspace(0.5, 1.2, 100_000)
    angle = half[abs(4 / half * np.cosh(half) - 6.0364).argmin()]
    assert state[line].length == pytest.approx(8 / angle * np.sinh(angle), rel=5e-3)


def test_a_locked_winch_swings_as_a_plain_line(kind):
    plain = fr.Model(gravity=(0, 0, -G))
    plain.add(kind(WIRE, (0, 0, 0), fr.PointMass(50, (0, 0, -20)), segments=10))
    found, exact = (fr.modes(model, 6).frequencies for model in (hung(kind, speed=1), plain))
    np.testing.assert_allclose(found, exact, rtol=1e-6)


def test_a_heavy_load_runs_out_against_the_brake(kind):
    result = from_rest(hung(kind, speed=0, max_tension=600 - 200 * ramp(1)), 3)

    def fall(t, y):
        limit = 500 + 100 * np.cos(np.pi * min(t, 1))
        return y[1], max(0, G - limit / (50 + 0.2 * y[0]))

    exact = solve_ivp(fall, (0, 3), [20, 0], rtol=1e-9, max_step=0.1).y[0, -1]
    assert -result["load"].position[-1, 2] == pytest.approx(exact, abs=0.05)
    np.testing.assert_allclose(result["winch"].tension[result.time > 1], 400, rtol=1e-3)


@pytest.mark.parametrize("jerk", ["speed", "mount"])
def test_a_brake_spreads_a_jerk(kind, jerk):
    """1 m/s at once would be an impulse: the load gains it at (limit - weight) / mass."""
    rise = fr.Table([0, 1, 11], [0, 0, 10], smooth=False)
    step = sp.Piecewise((0, fr.t < 1), (-1, True))
    at, speed = ((0, 0, 0), step) if jerk == "speed" else (fr.DrivenPoint((0, 0, rise)), 0)
    result = from_rest(hung(kind, at, speed=speed, max_tension=600), 3, save_every=0.01)
    slipped = 1 / (2 * (600 / 54 - G))
    assert result["line"].length[-1] == pytest.approx(
        20 - 2 * (jerk == "speed") + slipped, abs=0.01
    )
    assert result["winch"].tension.max() < 600 * 1.002


@pytest.mark.parametrize(
    ("speed", "end", "words"), [(0.5, 22, "22 m are paid out"), (-2, 0.1, "reeled in")]
)
def test_it_stops_at_either_end_with_one_warning(kind, speed, end, words):
    command = speed * (ramp(1) - 2 * ramp(2, start=12) + 2 * ramp(2, start=15))
    with pytest.warns(UserWarning, match=f"Winch 'winch' stopped at t = .*{words}") as warned:
        result = from_rest(hung(kind, capacity=22, speed=command), 22)
    assert len(warned) == 1
    length = result["line"].length
    assert result.at(12)["line"].length == length[-1] == end
    assert abs(result.at(16)["line"].length - end) > abs(speed)
    assert 0.1 <= length.min() <= length.max() <= 22


def test_a_weak_tension_lets_all_of_the_cable_out(kind):
    with pytest.warns(UserWarning, match="paid out") as warned:
        result = fr.simulate(hung(kind, capacity=25, tension=500), 8)
    assert len(warned) == 1
    assert result["line"].length.max() == 25


def test_an_equilibrium_at_the_end_of_the_cable_stays_there(kind):
    with pytest.warns(UserWarning, match="t = 0 s: all of its 25 m"):
        result = from_rest(hung(kind, capacity=25, tension=100), 1)
    np.testing.assert_allclose(result["winch"].tension, G * 55, rtol=1e-6)


def test_a_steady_speed_takes_up_a_load_at_rest(kind):
    result = fr.simulate(hung(kind, speed=0.1), 20)
    assert result["load"].position[-1, 2] == pytest.approx(-22, abs=0.03)


@pytest.mark.parametrize("cause", ["speed", "mount", "start"])
def test_a_line_to_an_anchor_goes_slack_at_a_jump(kind, cause):
    step = sp.Piecewise((0, fr.t < 1), (0.5, True))
    fall = fr.Table([0, 1, 3], [0, 0, -1], smooth=False)
    speed, height = {"speed": (step, 0), "mount": (0, fall), "start": (0, -fr.t / 3)}[cause]
    model = fr.Model(gravity=(0, 0, -G))
    winch = fr.Winch(fr.DrivenPoint((0, 0, height)), capacity=30, speed=speed)
    line = model.add(kind(WIRE, winch, (0, 0, -20)))
    result = fr.simulate(model, 3)
    assert result[line].length[-1] == pytest.approx(20 + (cause == "speed"))
    assert result[winch].tension[result.time > 1].min() > -G * 0.2 * 2
    assert np.median(result[winch].tension[result.time > 1]) < 2 * G * 0.2 * 21


def test_it_stops_short_of_what_is_clamped_on(kind):
    model = hung(kind, speed=-ramp(1))
    model.add(fr.Force(model["line"].node(2), (0, 0, -10)))
    with pytest.warns(UserWarning, match="reeled in, to 16.1 m"):
        result = from_rest(model, 6)
    assert result["line"].length[-1] == pytest.approx(16.1)


@pytest.mark.parametrize("control", ["speed", "steps", "tension"])
@pytest.mark.filterwarnings("ignore:.*took an impulse")
def test_a_free_carrier_keeps_the_momentum(kind, control):
    """The centre of mass goes straight on, while cable leaves the drum and returns."""
    controls = {
        "speed": {"speed": 0.4 * sp.sin(fr.t / 4)},
        "steps": {"speed": sp.Piecewise((0, fr.t < 1), (0.3, fr.t < 12), (-0.3, True))},
        "tension": {"tension": lambda length, speed: 0.3 * length},
    }
    model = fr.Model(gravity=(0, 0, 0))
    body = fr.RigidBody(10, (3, 4, 5), angular_velocity=(0, 0, 0.3))
    tip = fr.PointMass(5, (6, 0, 0), (0, 1.8, 0))
    winch = fr.Winch(body.point((1, 0, 0)), capacity=20, **controls[control])
    line = model.add(kind(fr.Cable(1e5, 0.5, axial_damping=100), winch, tip, segments=10))
    result = fr.simulate(model, 25)
    assert np.ptp(result[line].stowed) >= 2
    centre = 10 * result[body].position + 5 * result[tip].position
    centre = (centre + moment_of_mass(result[line], 0.5, 20)) / 25
    # The cable on the drum, the paid-out line and the tip all start at 0.3 rad/s.
    momentum = 0.3 * (7.5 * 1 + 2.5 * 3.5 + 5 * 6)
    exact = centre[0] + np.outer(result.time, (0, momentum / 25, 0))
    assert abs(centre - exact).max() < 1e-3

    x, v = result[line].nodes - centre[:, None], result[line].velocities
    swirl = np.cross(x, v)[..., 2]
    spin = 5 * result[body].angular_velocity[:, 2] + 5 * swirl[:, -1]
    spin += 10 * np.cross(result[body].position - centre, result[body].velocity)[:, 2]
    spin += 0.25 * np.sum(result[line].rest_lengths * (swirl[:, 1:] + swirl[:, :-1]), axis=1)
    spin += 0.5 * (20 - result[line].length) * swirl[:, 0]
    assert np.ptp(spin) < 5e-3 * spin[0]


def test_a_point_mass_carries_the_stowed_cable(kind):
    model = fr.Model(gravity=(0, 0, -G))
    carrier = fr.PointMass(3, (0, 0, -1))
    spring = model.add(fr.Spring((0, 0, 0), carrier, 1e4))
    model.add(kind(WIRE, fr.Winch(carrier, capacity=100, speed=0), path=[(0, 0, -1), (0, 0, -5)]))
    assert fr.equilibrium(model)[spring].tension == pytest.approx(G * (3 + 20))


def test_its_work_closes_the_energy_balance_of_a_wide_swing(kind):
    model = fr.Model()
    winch = fr.Winch((0, 0, 0), capacity=40, speed=2 * sp.sin(fr.t / 2))
    model.add(kind(fr.Cable(1e6, 0.5), winch, fr.PointMass(20, (14, 0, -14))))
    energy = fr.simulate(model, 25).energy
    assert np.ptp(energy.work) > 2000
    assert np.ptp(energy.total - energy.work) < 1e-3 * np.ptp(energy.work)


def test_a_bowed_line_is_reeled_in_without_a_spike(kind):
    """Each merge cuts a corner, which alone would take out much of a stiff line's stretch."""
    model = fr.Model()
    model.add(fr.Water(current=(1.5, 0, 0)))
    winch = fr.Winch((0, 0, -5), capacity=100, speed=-ramp(10))
    wire = fr.Cable(2.5e7, 1.6, axial_damping=5e3, diameter=0.02)
    line = model.add(kind(wire, winch, fr.PointMass(200, (0, 0, -105), volume=1e-3), segments=10))
    result = from_rest(model, 40, save_every=0.01)
    force = result[winch].tension
    assert result[line].stowed[-1] == 3
    assert abs(np.diff(force)).max() < 2e-3 * force.min()


@pytest.mark.parametrize("current", [0, 0.3])
@pytest.mark.filterwarnings("ignore:.*took an impulse")
def test_a_load_lands_on_the_seabed_and_is_lifted_again(kind, current):
    model = fr.Model()
    model.add(fr.Water(current=(current, 0, 0)))
    model.add(fr.Floor(-22, friction=0.5))
    winch = fr.Winch((0, 0, -1), capacity=40, speed=sp.sin(fr.t / 5))
    load = fr.PointMass(50, (0, 0, -20), radius=0.2, volume=1e-5)
    line = model.add(kind(fr.Cable(1e6, 1, axial_damping=300, diameter=0.02), winch, load))
    result = from_rest(model, 10 * np.pi)
    np.testing.assert_allclose(result[line].length, 24 - 5 * np.cos(result.time / 5), atol=1e-7)
    assert result[winch].tension.min() > -5
    assert result[load].position[:, 2].min() > -21.9
    # With 8 m to spare, the winch carries only the wet line above the seabed.
    wet = 9.80665 * (1 - 1025 * np.pi * 1e-4)
    assert result[winch].tension[90:110].mean() == pytest.approx(21 * wet, rel=0.1)
    assert result[load].position[-1, 2] == pytest.approx(-20, abs=0.1)


@pytest.mark.parametrize("control", [{"speed": 1.5 * sp.sin(fr.t / 2)}, {"tension": 520}])
def test_a_run_goes_on_from_its_state(kind, control):
    model = hung(kind, load=(5, 0, -19), **control)
    whole = fr.simulate(model, 8, save_every=0.5)
    for time in 3, 5.5, 7:
        rest = fr.simulate(model, 8 - time, start=whole.at(time), save_every=0.5)
        assert abs(rest["load"].position[-1] - whole["load"].position[-1]).max() < 2e-3
        assert rest.energy.work[-1] == pytest.approx(whole.energy.work[-1], abs=1)


def test_a_run_goes_on_from_between_distant_frames(kind):
    model = hung(kind, speed=2 * ramp(2))
    whole = from_rest(model, 12, save_every=4)
    rest = fr.simulate(model, 3, start=whole.at(9))
    assert rest["line"].length[-1] == pytest.approx(whole["line"].length[-1])
    np.testing.assert_allclose(
        rest["winch"].tension, G * (50 + 0.2 * rest["line"].length), rtol=0.02
    )


def test_a_winch_takes_over_a_plain_line(kind):
    plain = fr.Model(gravity=(0, 0, -G))
    load = fr.PointMass(50, (0, 0, -20), name="load")
    plain.add(kind(WIRE, (0, 0, 0), load, segments=10, name="line"))
    result = fr.simulate(hung(kind, speed=0), 1, start=fr.equilibrium(plain))
    np.testing.assert_allclose(result["winch"].tension, G * 54, rtol=1e-6)


def test_a_fixed_step_longer_than_a_segment_is_divided(kind):
    result = from_rest(hung(kind, speed=-3 * ramp(4)), 8, step=1, save_every=4)
    assert result["load"].position[-1, 2] == pytest.approx(-2, abs=0.02)


def test_a_line_shorter_than_a_segment_keeps_its_segment_length(kind):
    model = fr.Model(gravity=(0, 0, -G))
    winch = fr.Winch((0, 0, 0), capacity=50, speed=2 * ramp(2))
    line = model.add(kind(WIRE, winch, fr.PointMass(50, (0, 0, -0.2)), segment_length=5))
    result = from_rest(model, 10)
    assert result[line].tension.shape == (201, 10)
    assert result[winch].tension[-1] == pytest.approx(G * (50 + 0.2 * 18.2), rel=0.01)


def test_a_tether_leaves_a_satellite_as_the_equations_of_a_dumbbell_say(kind):
    mu, radius = 3.986004418e14, 7e6
    rate = np.sqrt(mu / radius**3)
    model = fr.Model(gravity=fr.CentralGravity(mu))
    satellite = fr.PointMass(1000, (radius, 0, 0), (0, rate * radius, 0))
    probe = fr.PointMass(50, (radius - 100, 0, 0), (0, rate * (radius - 100), 0))
    speed = 0.03 * ramp(600)
    winch = fr.Winch(satellite, capacity=300, speed=speed)
    line = model.add(kind(fr.Cable(1e3, 1e-4, axial_damping=10), winch, probe, segments=4))
    result = fr.simulate(model, 4000)
    pay = sp.lambdify(fr.t, speed)

    def libration(t, y):
        length, angle, spin = y
        gain = -2 * pay(t) / length * (rate + spin) - 1.5 * rate**2 * np.sin(2 * angle)
        return pay(t), spin, gain

    exact = solve_ivp(libration, (0, 4000), [100, 0, 0], t_eval=result.time, rtol=1e-9).y
    up, chord = result[satellite].position, result[satellite].position - result[probe].position
    angle = np.arctan2(np.cross(up, chord)[:, 2], np.sum(up * chord, axis=1))
    np.testing.assert_allclose(result[line].length, exact[0], rtol=1e-6)
    np.testing.assert_allclose(angle, exact[1], atol=0.01 * abs(exact[1]).max())


def test_far_from_the_origin_nothing_changes(kind):
    far = np.array([4e6, -3e6, 1e6])
    results = [
        from_rest(hung(kind, at, load=at - (0, 0, 20), speed=sp.sin(fr.t / 2)), 6)
        for at in (0 * far, far)
    ]
    np.testing.assert_allclose(*(result["winch"].tension for result in results), rtol=1e-3)
