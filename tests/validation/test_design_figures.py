"""Stiffness and touchdown beside MoorPy's catenary, and figures from records that are known."""

import warnings

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose

import femrigid as fr
from benchmarks import volturnus
from femrigid import report
from tests.analysis.test_interval_peaks import slack_drop


def mooring(shared, surge=0):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*has no use for the options")
        path = shared / "moorings" / "volturnus_v2.dat"
        return fr.load_moordyn(path, depth=200, motion=(surge, 0, 0))


def cycled(wave):
    """A taut line whose tension is 1000 kN + 200 kN times a wave with a period of 10 s."""
    model = fr.Model(gravity=(0, 0, 0))
    end = fr.DrivenPoint((101 + 0.2 * wave(2 * sp.pi * fr.t / 10), 0, 0))
    model.add(fr.Tether(fr.Cable(1e8, 1e-3), (0, 0, 0), end, length=100, segments=1, name="line"))
    return fr.simulate(model, 1000, save_every=0.1)


REST = {11: 71.89, 22: 71.89, 33: 60.74, 44: 258_591, 55: 258_592, 66: 252_294}
REST |= {15: 1145, 51: 1145, 24: -1145, 42: -1145}
OFFSET = {11: 136.5, 22: 52.52, 33: 63.28, 13: 29.84, 55: 339_242, 46: -55_762, 64: -30_342}


@pytest.mark.parametrize(("surge", "exact"), [(0, REST), (20, OFFSET)], ids=["rest", "offset"])
def test_volturnus_has_the_stiffness_of_its_catenaries(shared, surge, exact, within):
    found = fr.stiffness(mooring(shared, surge), "platform") / 1e3
    within(max(abs(found[k // 10 - 1, k % 10 - 1] / x - 1) for k, x in exact.items()), 0.02)


def test_volturnus_is_pulled_back_from_an_offset(shared, within):
    platform = fr.equilibrium(mooring(shared, 20))["platform"]
    found = np.append(platform.force, platform.torque) / 1e3
    within(abs(found[::2][:2] / (-1926, -6351) - 1).max(), 0.005)
    within(abs(found[4] / -25_420 - 1), 0.005)
    assert_allclose(found[1::2], 0, atol=1e-3)


def test_volturnus_touches_down_between_two_nodes(shared, within):
    line = fr.equilibrium(mooring(shared))["line1"]
    within(abs(line.laid_length - 502.96), 2)
    within(np.linalg.norm(line.touchdown - (-334.4, 0, -200)), 2)


def test_volturnus_afloat_has_labelled_modes_and_the_stiffness_of_its_heave(shared, within):
    modes = fr.modes(model := volturnus.moored(shared / "hydro"), 12)
    periods = dict(zip(modes.labels, modes.periods, strict=True))
    exact = {
        "surge": 135.6,
        "sway": 135.6,
        "yaw": 88.7,
        "roll": 28.2,
        "pitch": 28.2,
        "heave": 20.45,
    }
    within(max(abs(periods[f"hull {motion}"] / x - 1) for motion, x in exact.items()), 0.04)
    (flow,) = (part for part in model if isinstance(part, fr.PotentialFlow))
    found = fr.stiffness(model, "hull", state=modes.equilibrium)
    within(abs(found[2, 2] / (flow.data.stiffness[2, 2] + 60.74e3) - 1), 0.002)
    within(abs(found[0, 0] / 71.89e3 - 1), 0.02)


def test_a_window_has_the_peak_between_its_frames_and_no_other(method, within):
    result = fr.simulate(slack_drop(), 0.75, save_every=0.25, method=method)
    within(abs(result.window(0.25, 0.5)["line"].peak_tension[0] / 323.17 - 1), 0.005)
    assert result.window(end=0.25)["line"].peak_tension == result.window(0.5)["line"].peak_tension
    assert result.window(end=0.25)["line"].peak_tension == 0


def test_the_statistics_of_a_sine():
    found = cycled(sp.sin).window(end=999.9).statistics("line")
    figures = found.minimum, found.mean, found.maximum, found.std
    assert_allclose(np.ravel(figures), [800e3, 1000e3, 1200e3, 200e3 / np.sqrt(2)], rtol=1e-9)


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_the_spectrum_of_a_sea_has_its_height_and_its_period(seed, within):
    time = np.arange(0, 3 * 3600, 0.5)
    elevation = fr.Water(waves=fr.Jonswap(3, 9, seed=seed)).elevation(0, 0, time)
    within(abs(4 * np.sqrt(report.spectrum(time, elevation).moment(0)) / 3 - 1), 0.03)
    within(abs(report.spectrum(time, elevation, resolution=0.005).peak_period / 9 - 1), 0.05)


def test_rainflow_gives_the_example_of_the_standard():
    cycles = report.rainflow([-2, 1, -3, 5, -1, 3, -4, 4, -2])
    counts = {size: cycles.counts[cycles.ranges == size].sum() for size in cycles.ranges}
    assert counts == {3: 0.5, 4: 1.5, 6: 0.5, 8: 1, 9: 0.5}
    assert cycles.means[cycles.counts == 1] == 1


def test_a_hundred_equal_cycles_do_their_damage():
    found = report.fatigue(cycled(sp.cos), "line", report.TNCurve(316, 3, 8e6))
    assert_allclose(np.ravel([found.damage, found.life]), [3.956e-5, 0.801], rtol=2e-4)


def test_gumbel_is_fitted_by_moments():
    found = report.extreme([3.10, 3.42, 2.95, 3.28, 3.71, 3.05, 3.19, 3.55, 3.33, 3.02])
    figures = found.mean, found.most_probable, found.scale, found.quantile(0.9)
    assert_allclose(figures, [3.26, 3.1492, 0.1920, 3.5813], atol=5e-5)


def test_a_mass_on_a_light_line_heaves_at_its_period(within):
    model, (mass, length, ea) = fr.Model(), (50, 10, 2e5)
    bob = fr.PointMass(mass, (0, 0, -length), name="bob")
    model.add(fr.Tether(fr.Cable(ea, 1e-4), (0, 0, 0), bob, segments=2))
    modes = fr.modes(model)
    period = modes.periods[modes.labels.index("bob heave")]
    within(abs(period / (2 * np.pi * np.sqrt(mass * length / ea)) - 1), 1e-4)
