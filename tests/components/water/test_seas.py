"""Sums of waves, spreading, records, and currents that change in time."""

import pickle

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from pytest import approx
from scipy.integrate import solve_ivp, trapezoid

import femrigid as fr
from benchmarks import mesh_box
from femrigid.components.base import Component
from femrigid.results import geometry
from tests.components.water.test_sea import neutral, table_of
from tests.components.water.theory import RHO, G, airy, in_water

CROSSING = [
    fr.RegularWave(1.2, 8, phase=1, ramp=12),
    fr.RegularWave(0.8, 5, heading=2, phase=-2, ramp=7),
    fr.Jonswap(0.6, 7, heading=-1, spreading=2, count=9, ramp=12),
]


def grown(waves, ramps, time):
    factor = (1 - np.cos(np.pi * np.minimum(1, time / ramps))) / 2
    return np.column_stack([waves[:, 0] * factor, waves[:, 1:]])


def test_waves_in_a_list_add_up_each_with_its_phase_and_ramp():
    water, (x, y, t) = fr.Water(waves=CROSSING[:2]), (3.0, -4.0, np.linspace(0, 20, 9))
    expected = 0
    for wave in CROSSING[:2]:
        omega, way = 2 * np.pi / wave.period, x * np.cos(wave.heading) + y * np.sin(wave.heading)
        height = wave.height * (1 - np.cos(np.pi * np.minimum(1, t / wave.ramp))) / 2
        expected += height / 2 * np.cos(omega**2 / G * way - omega * t + wave.phase)
    assert_allclose(water.elevation(x, y, t), expected, atol=1e-12)
    assert fr.Water(waves=[]).elevation(x, y, 1) == 0


@pytest.mark.parametrize("kind", ["point", "body", "mesh"])
def test_a_neutral_body_follows_crossing_seas_on_a_changing_current(kind, method, within):
    current = (sp.sin(fr.t / 9) / 2, 0, 0)
    model = in_water(body := neutral(kind), depth=40, waves=CROSSING, current=current)
    result = fr.simulate(model, 30, save_every=2, method=method)
    waves, ramps = result[model.water].waves, result[model.water].ramp
    assert len(waves) == 11

    def velocity(t, x):
        return airy(grown(waves, ramps, t), 40, x, t)[0] + (np.sin(t / 9) / 2, 0, 0)

    exact = solve_ivp(velocity, (0, 30), (0, 0, -10), t_eval=result.time, rtol=1e-8, atol=1e-8).y.T
    within(abs(result[body].position - exact).max(), 0.05 if kind == "mesh" else 0.005)


def test_a_raft_rides_a_short_crested_sea():
    raft = fr.RigidBody.from_mesh(fr.Mesh.box((0.2, 0.2, 0.1)), RHO / 2, drag_area=0.02)
    model = in_water(raft, depth=30, waves=CROSSING)
    result = fr.simulate(model, 18)
    x, y, z = result[raft].position.T
    assert np.ptp(y) > 0.3
    assert_allclose(z, model.water.elevation(x, y, result.time), atol=0.01)


def test_a_held_barge_feels_the_sum_of_crossing_waves(within):
    sizes, waves = np.array([30, 12, 8]), fr.Jonswap(0.02, 8, heading=0.5, spreading=2, count=40)
    barge = fr.RigidBody.from_mesh(fr.Mesh.box(sizes), RHO / 2)
    weld = fr.Weld(fr.WORLD, barge)
    result = fr.simulate(model := in_water(weld, waves=waves), 10, save_every=0.5)
    a, kx, ky, omega, phase = result[model.water].waves.T
    k = np.hypot(kx, ky)
    head = a * np.exp(1j * (phase - np.outer(result.time, omega)))
    head *= RHO * G * 360 * np.sinc(kx * 15 / np.pi) * np.sinc(ky * 6 / np.pi)
    sides = -1j * -np.expm1(-4 * k) / k
    exact = (head @ np.column_stack([kx * sides, ky * sides, np.exp(-4 * k)])).real
    within((abs(result[weld].force + exact).max(axis=0) / abs(exact).max(axis=0)).max(), 0.01)


def test_a_free_barge_heaves_as_linear_theory_says(within):
    within(mesh_box.heave_error(mesh_box.run(0.01)), 0.005)


def test_a_short_wave_is_resolved_beside_a_higher_swell(within):
    weld = fr.Weld(fr.WORLD, fr.RigidBody.from_mesh(fr.Mesh.box((9, 3, 2)), RHO / 2))
    waves = [fr.RegularWave(0.002, 16), fr.RegularWave(0.001, 2)]
    result = fr.simulate(in_water(weld, waves=waves), 16, save_every=0.25)
    k, found = np.pi**2 / G, abs(np.fft.rfft(result[weld].force[:-1], axis=0)[8]) / 32
    size = RHO * G * 0.0005 * 27 * abs(np.sinc(4.5 * k / np.pi))
    within(abs(found[::2] / (size * np.array([-np.expm1(-k), np.exp(-k)])) - 1).max(), 0.01)


@pytest.mark.parametrize("depth", [3, 40])
def test_a_taut_line_feels_the_sum_of_a_spread_sea(depth, method, within):
    cable = fr.Cable(1e8, RHO * np.pi / 400, axial_damping=1e5, diameter=0.1, normal_drag=0)
    line = fr.Tether(cable, (0, -2, -depth), (0, 2, -depth), length=3.9, segments=9)
    model = in_water(line, depth=60, waves=fr.Jonswap(3, 8, spreading=2, count=50, ramp=2))
    result = fr.simulate(model, 6, save_every=0.5, method=method)
    exact = []
    for time in result.time[5:]:
        flows = (airy(result[model.water].waves, 60, x, time) for x in result[line].nodes[0])
        gains = [rate + gradient @ u for u, rate, gradient in flows]
        exact.append(2 * cable.mass_per_length * trapezoid(gains, dx=3.9 / 9, axis=0)[::2])
    found = (result[line].start_force + result[line].end_force)[5:, ::2]
    within(abs(found - exact).max() / abs(np.array(exact)).max(), 0.005)


@pytest.mark.parametrize(("power", "count", "seed"), [(0, 160, 1), (2, 60, 2), (30, 500, 3)])
def test_spreading_keeps_the_spectrum_and_follows_the_cosine(power, count, seed):
    def table(**options):
        return table_of(
            in_water(waves=fr.Jonswap(2, 8, heading=1, seed=seed, count=count, **options))
        )

    spread, plain = table(spreading=power), table()
    assert len(set(spread[:, 3])) == count
    assert_allclose(spread[:, [0, 3, 4]], plain[:, [0, 3, 4]])
    angle, energy = np.arctan2(spread[:, 2], spread[:, 1]) - 1, spread[:, 0] ** 2
    assert np.average(np.cos(angle) ** 2, weights=energy) == approx(1 - 1 / (power + 2), abs=0.005)
    assert abs(np.average(angle, weights=energy)) < 0.01 and abs(angle).max() <= np.pi / 2
    tail = slice(2 * count // 3, None)
    assert np.mean(np.cos(angle[tail]) ** 2) == approx(1 - 1 / (power + 2), abs=0.1)


@pytest.mark.parametrize("count", [200, 201])
@pytest.mark.parametrize("jitter", [0, 0.1])
def test_a_record_comes_back_at_its_gauge_and_repeats(count, jitter):
    times = 37 + 0.25 * (np.arange(count) + jitter * np.sin(np.linspace(0, 40 * np.pi, count)))
    values = 3 + fr.Water(waves=fr.Jonswap(1, 6)).elevation(0, 0, times)
    record = fr.WaveRecord(times, values, position=(20, -5), heading=0.7)
    water = in_water(depth=12, current=(0.3, 0, 0), waves=record).water
    for later in 0, 0.25 * count:
        miss = water.elevation(20, -5, times + later) - (values - values.mean())
        assert np.sqrt(np.mean(miss**2)) < 0.01 * values.std()


def test_a_recorded_sine_is_one_wave_that_travels():
    times = np.arange(0, 60, 0.1)
    record = fr.WaveRecord(times, np.cos(times * np.pi / 3 - 1), heading=np.pi / 2)
    assert_allclose(
        table_of(in_water(waves=record)), [(1, 0, np.pi**2 / 9 / G, np.pi / 3, 1)], atol=1e-9
    )
    assert len(table_of(in_water(waves=fr.WaveRecord(times, 0 * times + 0.1)))) == 0


def test_a_gap_in_a_record_is_noted():
    times = np.delete(np.arange(0, 60, 0.1), range(100, 140))
    with pytest.warns(fr.FemrigidWarning, match="no sample for 4.1 s after t = 9.9"):
        fr.WaveRecord(times, np.cos(times))


def test_a_scale_multiplies_a_profile_and_is_held_at_rest():
    scale, profile = 1 + fr.t / 5, fr.Table([-20, 0], [(0, 0, 0), (2, 0, 0)])
    ball = fr.PointMass(RHO, (0, 0, -10), volume=1, drag_area=3, added_mass_coefficient=0.5)
    strut = fr.DistanceJoint((-1, 0, -10), ball)
    model = in_water(strut, current=profile, current_scale=scale)
    result = fr.simulate(model, 5, save_every=1)
    speed = 1 + result.time / 5
    assert_allclose(result[strut].tension, RHO * (1.5 * speed**2 + 1.5 / 5), rtol=1e-6)
    assert_allclose(result[model.water].current[:, 0], 2 * speed)
    assert fr.equilibrium(model)[strut].tension == approx(RHO * 1.5)


def test_an_input_steers_the_current_and_leaves_the_waves_as_they_are():
    current, ball = fr.Input((1, 0, 0)), fr.PointMass(RHO, (0, 0, -900), volume=1, drag_area=2)
    strut = fr.DistanceJoint((-1, 0, -900), ball)
    model = in_water(strut, current=current, waves=fr.RegularWave(1, 5))
    run = fr.Simulation(model)
    for speed in 1, 3:
        current.value = (speed, 0, 0)
        run.advance(0.1)
        assert run.state[strut].tension == approx(RHO * speed**2)
    assert run.state[model.water].waves[0, 1] == approx((2 * np.pi / 5) ** 2 / G)


def test_a_mixed_sea_is_stored_restarted_pickled_and_drawn(tmp_path):
    def model():
        times = np.arange(0, 20, 0.5)
        waves = [*CROSSING, fr.WaveRecord(times, 0.1 * np.sin(times * np.pi / 2))]
        current = (fr.Table([0, 9], [0.2, 0.6]), 0, 0)
        return in_water(neutral("point", 0.3), waves=waves, current=current, current_scale=2)

    whole = fr.simulate(model(), 8, save_every=1)
    fr.simulate(model(), 4, save_every=1, output=tmp_path / "run.h5")
    copy = pickle.loads(pickle.dumps(model()))
    resumed = fr.simulate(copy, 8, output=tmp_path / "run.h5", resume=True)
    for result in resumed, fr.simulate(model(), 4, start=whole.at(4)):
        assert_allclose(
            result.at(8)["point_mass1"].position, whole.at(8)["point_mass1"].position, atol=1e-3
        )
    shown = geometry.elevation(resumed.at(3)["water1"], 1.0, 2.0, 3.0)
    assert shown == approx(copy.water.elevation(1, 2, 3), abs=1e-12)


class Diffraction(Component):
    _massless = True

    def __init__(self, body):
        super().__init__()
        self._body = body

    def _diffracting(self):
        return [self._body]

    def _build(self, context):
        pass


@pytest.mark.parametrize("meshed", [False, True])
def test_a_body_whose_wave_forces_come_from_elsewhere_floats_in_still_water(meshed):
    def heave(waves, **options):
        options |= {"position": (0, 0, 0.1)}
        body = fr.RigidBody(4 * RHO, (99, 99, 99), volume=8, **options)
        if meshed:
            body = fr.RigidBody.from_mesh(fr.Mesh.box((2, 2, 2)), RHO / 2, **options)
        parts = [Diffraction(body)] if waves else [body]
        return fr.simulate(in_water(*parts, waves=waves), 4)[body].position

    waves = fr.RegularWave(1, 5, ramp=1)
    assert_allclose(heave(waves, added_mass_coefficient=1), heave(None), atol=1e-4)
    assert np.ptp(heave(waves, drag_area=4)[:, 0]) > 0.02


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: fr.RegularWave(1, 5, phase="0"), "phase is '0'"),
        (lambda: fr.Jonswap(1, 5, spreading=-1), "spreading is -1"),
        (lambda: fr.Jonswap(1, 5, count=0), "count is 0"),
        (lambda: fr.Jonswap(1, 5, count=10**9), "at most 100,000"),
        (lambda: fr.WaveRecord([0, 1, 1, 2], [0] * 4), r"times\[2\] is 1.0. Give times that rise"),
        (lambda: fr.WaveRecord(range(5), [0] * 4), "one for each of its 5 times"),
        (lambda: fr.WaveRecord(range(4), [0, 1, np.nan, 0]), "elevations is"),
        (lambda: fr.WaveRecord(range(4), range(4), position=(0, 0, 0)), "x and y"),
        (lambda: fr.Water(waves=[fr.RegularWave(1, 5), 3]), r"waves\[1\] is 3"),
        (lambda: fr.Water(current=(sp.Symbol("x"), 0, 0)), r"current\[0\] is x"),
        (lambda: fr.Water(current_scale=(1, 2, 3)), "current_scale is"),
    ],
)
def test_bad_values_are_refused_by_name(make, message):
    with pytest.raises(fr.ModelError, match=message):
        make()


def test_new_options_leave_no_trace_at_their_defaults():
    names = {*vars(fr.Water()), *vars(fr.Jonswap(1, 5)), *vars(fr.RegularWave(1, 5))}
    assert not names & {"current_scale", "spreading", "count", "phase"}
