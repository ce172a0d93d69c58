"""Members, slamming, real seas, wind and tide, against closed forms."""

import numpy as np
import pytest
import sympy as sp
from pytest import approx
from scipy.integrate import trapezoid

import femrigid as fr
from tests.components.water.test_sea import table_of
from tests.components.water.theory import RHO, in_water


def spar(body, **options):
    return fr.Member(body, (0, 0, -120), (0, 0, 10), 5.642, normal_drag=0, **options)


@pytest.mark.parametrize(
    ("period", "force", "moment", "lift"),
    [(7, 251.3e3, 3.057e6, None), (10, 249.3e3, 5.952e6, None), (14, 229.9e3, 8.631e6, 10.68e3)],
)
def test_spar(period, force, moment, lift, within):
    member = spar(fr.DrivenBody((0, 0, 0)))
    model = in_water(member, waves=fr.RegularWave(1, period))
    load = fr.simulate(model, period, save_every=period / 32)[member]
    forces, torques = (abs(np.fft.rfft(x[:-1], axis=0)[1]) / 16 for x in (load.force, load.torque))
    within(abs(forces[0] / force - 1), 0.02)
    within(abs(torques[1] / moment - 1), 0.02)
    if lift:
        within(abs(forces[2] / lift - 1), 0.02)


def test_heave_plate(within):
    body = fr.RigidBody(3_075_114, (4e9, 4e9, 2e7), center_of_mass=(0, 0, -80))
    model = in_water(spar(body, end_added_mass=10))
    found = fr.modes(model)
    heave = abs(found[body].position[:, 2]).argmax()
    within(abs(1 / found.frequencies[heave] / 23.64 - 1), 0.002)
    body.position = (0, 0, 1)
    result = fr.simulate(model, 70, save_every=0.05)
    speed = result[body].velocity[:, 2]
    lowest = np.flatnonzero((speed[:-1] < 0) & (speed[1:] >= 0))
    times = [np.interp(0, speed[k : k + 2], result.time[k : k + 2]) for k in lowest]
    within(abs(np.diff(times).mean() / 23.64 - 1), 0.002)


def test_slam(within):
    body = fr.DrivenBody((0, 0, 0.75 - 5 * fr.t))
    slammed, plain = (fr.Member(body, (-5, 0, 0), (5, 0, 0), 1, slam=x) for x in (5.15, 0))
    result = fr.simulate(in_water(slammed, plain), 0.3, save_every=1e-4)
    added = result[slammed].force[:, 2] - result[plain].force[:, 2]
    within(abs(added.max() / 659.8e3 - 1), 0.02)
    within(abs(trapezoid(added, result.time) / 20.81e3 - 1), 0.02)
    (peak,) = fr.simulate(in_water(slammed), 1, save_every=1)[slammed].peak_force
    within(abs(peak / 659.8e3 - 1), 0.02)


def test_spreading(within):
    amplitude, kx, ky, *_ = table_of(in_water(waves=fr.Jonswap(3, 9, spreading=4))).T
    within(abs(np.average(kx**2 / (kx**2 + ky**2), weights=amplitude**2) / (5 / 6) - 1), 0.02)
    assert 4 * np.sqrt((amplitude**2).sum() / 2) == approx(3)


def test_record(shared, within):
    table = np.genfromtxt(shared / "hydro" / "volturnus_motion.csv", delimiter=",", names=True)
    times, heights = table["time"], table["elevation"]
    found = fr.Water(waves=fr.WaveRecord(times, heights)).elevation(0, 0, times)
    within(np.sqrt(np.mean((found - heights + heights.mean()) ** 2)) / heights.std(), 0.01)


def test_wind(within):
    model = fr.Model()
    model.add(fr.Wind((20, 0, 0), shear=0.14))
    drag = model.add(fr.WindDrag((0, 0, 50), 100))
    within(abs(fr.equilibrium(model)[drag].force[0] / 38.45e3 - 1), 0.02)


def test_tide(method, within):
    ball = fr.PointMass(RHO, (0, 0, -10), volume=1, added_mass_coefficient=0.5)
    result = fr.simulate(in_water(ball, current=(sp.sin(fr.t / 10), 0, 0)), 100, method=method)
    within(abs(result[ball].position[:, 0] - 10 * (1 - np.cos(result.time / 10))).max(), 0.01)
