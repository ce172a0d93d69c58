"""The first-order load and the slow drift, on a hull whose motion is given."""

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from pytest import approx

import femrigid as fr
from tests.components.potential_flow import made
from tests.components.potential_flow.made import HEADINGS, MASS, OMEGA, afloat


def wave(omega, degrees=0, height=2.0, **options):
    return fr.RegularWave(height, 2 * np.pi / omega, heading=np.radians(degrees), **options)


def run(waves, data=None, body=None, duration=20, **options):
    data = data or made.data(drift=made.drift_table())
    model = afloat(body or fr.DrivenBody((0, 0, 0)), data, waves, **options)
    return fr.simulate(model, duration, save_every=0.5)


def phasors(result, x=0.0, y=0.0):
    """`(frames, waves)`."""
    amplitude, kx, ky, omega, phase = result["water1"].waves.T
    return amplitude * np.exp(1j * (kx * x + ky * y + phase - np.outer(result.time, omega)))


@pytest.mark.parametrize("follow", [None, 50])
def test_loads_are_summed_over_waves_and_drift_is_newmans(follow):
    omega = np.array([0.4, 0.7, 0.8, 1.1, 1.3, 1.9])
    degrees = np.array([0, 30, 330, 180, -120, 90])
    waves = [wave(*x, height=0.3 + x[0] / 9, phase=x[0]) for x in zip(omega, degrees, strict=True)]
    result = run(waves, follow=follow)
    terms, grid = phasors(result), (omega, np.radians(degrees))
    assert_allclose(result["flow"].excitation, (terms @ made.excitation(*grid)).real, atol=1e-3)
    up, down = (abs(terms @ np.sqrt(np.maximum(0, s * made.drift(*grid)))) ** 2 for s in (1, -1))
    assert_allclose(result["flow"].drift, up - down, atol=1e-3)


@pytest.mark.parametrize("follow", [None, 50])
@pytest.mark.parametrize("degrees", [40, 350, -10])
def test_a_table_is_read_in_straight_lines_and_round_the_circle(degrees, follow):
    result, left = run(wave(0.725, degrees), follow=follow), np.radians(degrees // 30 * 30)
    corners = made.excitation(np.array([[0.7], [0.8]]), left + np.radians([0, 30]))
    across = degrees % 30 / 30
    exact = np.einsum("i,j,ijk", [0.75, 0.25], [1 - across, across], corners)
    assert_allclose(result["flow"].excitation, (phasors(result) * exact).real, atol=1e-3)


def test_the_longest_period_is_held_and_beyond_the_shortest_only_drift_is():
    result = run(wave(0.03))
    exact = phasors(result) * made.excitation(OMEGA[0], 0)
    assert_allclose(result["flow"].excitation, exact.real, atol=1e-3)
    with pytest.warns(fr.FemrigidWarning, match=r"100 % of the sea's energy .* down to 1\.26 s"):
        flow = run(wave(5, height=0.2), duration=2)["flow"]
    assert not flow.excitation.any() and flow.drift[-1] == approx(0.01 * made.drift(OMEGA[-1], 0))


def test_a_little_energy_beyond_the_table_earns_no_warning():
    run([wave(1), wave(5, height=0.19)], duration=1)
    with pytest.warns(fr.FemrigidWarning, match=r"excitation: 1\.09 % of the sea's energy"):
        run([wave(1), wave(5, height=0.21)], duration=1)


def test_each_wave_grows_with_its_own_ramp_and_drift_with_the_square():
    result = run([wave(0.5, ramp=10), wave(1.5, height=0, ramp=3)])
    grown = (1 - np.cos(np.pi * np.minimum(1, result.time[:, None] / 10))) / 2
    exact = grown * phasors(result)[:, :1] * made.excitation(0.5, 0)
    assert_allclose(result["flow"].excitation, exact.real, atol=1e-3)
    assert_allclose(result["flow"].drift, grown**2 * made.drift(0.5, 0), atol=1e-6)


def test_waves_act_where_the_model_puts_the_body_unless_it_follows():
    table = fr.Table([0, 40], [(0, 0, 0), (30, -10, 0)], smooth=False)
    body = fr.DrivenBody(table, angles=(0, 0, fr.Table([0, 40], [0, 4 * np.pi / 3], smooth=False)))
    for follow, place, heading in (None, (0, 0), 0), (30, (30, -10), -4 * np.pi / 3):
        result = run(wave(0.8), body=body, duration=160, follow=follow)
        exact = phasors(result, *place) * made.excitation(0.8, heading)
        assert_allclose(result["flow"].excitation[-20:], exact.real[-20:], atol=1e-3 * MASS)


def test_a_towed_hull_meets_the_waves_at_another_frequency():
    result = run(wave(0.8), body=fr.DrivenBody((-2 * fr.t, 0, 0)), duration=150, follow=30)
    met = 0.8 + 2 * result["water1"].waves[0, 1]
    found = made.harmonic(result.time, result["flow"].excitation, met)
    assert abs(found) == approx(abs(made.excitation(0.8, 0)), rel=1e-3)


def test_motion_with_the_waves_adds_no_drift():
    """At the unfiltered position, the mean would be k × sway × load / 2."""
    body = fr.DrivenBody((sp.sin(0.8 * fr.t + 1), 0, 0))
    model = afloat(body, made.data(), wave(0.8), follow=100)
    period = 2 * np.pi / 0.8
    loads = fr.simulate(model, 50 * period, save_every=period / 8)["flow"].excitation[-80:]
    false = 0.8**2 / made.G * abs(made.excitation(0.8, 0)) / 2
    assert (abs(loads.mean(axis=0)) < 0.01 * false).all()


def test_drift_pushes_a_moored_hull_but_not_in_equilibrium():
    values = np.zeros((2, 1, 6))
    values[..., 0] = 4e3
    loads = fr.Rao([2, 20], [0], 0 * values)
    data = made.data(drift=fr.Rao([2, 20], [0], values), excitation=loads)
    model = afloat(hull := made.body(), data, wave(0.8, height=1, ramp=20))
    model.add(fr.Slider(fr.WORLD, hull, (0, 0, 0), (1, 0, 0)))
    model.add(fr.Spring((-50, 0, 0), hull.point(), 1e4, damping=1e5))
    assert fr.equilibrium(model)[hull].position[0] == approx(0, abs=1e-9)
    assert fr.simulate(model, 200)[hull].position[-1, 0] == approx(0.1, rel=1e-3)


def half_table():
    table = made.data().excitation
    return made.data(excitation=fr.Rao(table.periods, HEADINGS[:7], table.values[:, :7]))


@pytest.mark.parametrize("follow", [None, 50])
@pytest.mark.parametrize(("degrees", "yaw"), [(-20, 0), (10, 30)])
def test_a_heading_outside_the_table_is_refused(degrees, yaw, follow):
    body = fr.DrivenBody((0, 0, 0), angles=(0, 0, np.radians(yaw)))
    message = r"'flow': excitation.*heading is -20° .* covers 0° to 180°.*mirror=True"
    with pytest.raises(fr.ModelError, match=message):
        run(wave(1, degrees), half_table(), body, follow=follow)


def test_a_hull_that_yaws_out_of_its_table_is_stopped():
    body = fr.DrivenBody((0, 0, 0), angles=(0, 0, 0.4 * sp.sin(fr.t / 20)))
    with pytest.raises(fr.ModelError, match=r"as DrivenBody .* yaws: the waves' heading is -"):
        run(wave(1, 10), half_table(), body, duration=60, follow=20)


def test_a_spread_sea_needs_headings_to_both_sides():
    sea = fr.Jonswap(2, 9, spreading=2)
    with pytest.raises(fr.ModelError, match="covers 0° to 180°"):
        run(sea, half_table())
    assert run(sea, duration=2)["flow"].excitation.all()
