"""Floating bodies beside WAMIT, Capytaine and OpenFAST. A pair is a size and a lag in degrees."""

import numpy as np
import pytest
import trimesh
from scipy.spatial import ConvexHull

import femrigid as fr
from benchmarks import volturnus
from femrigid.spatial import exponential_map
from tests.components.potential_flow.made import afloat, harmonic, modal

SMALL = 1e-3  # m of amplitude


@pytest.fixture
def hydro(shared):
    return shared / "hydro"


@pytest.fixture
def near(within):
    def check(value, size, lag, allowed=0.02):
        within(abs(abs(value) / size - 1), allowed)
        within(abs(np.angle(value * np.exp(-1j * np.radians(lag)), deg=True)), 2)

    return check


def small_wave(omega, heading=0):
    return fr.RegularWave(2 * SMALL, 2 * np.pi / omega, heading=np.radians(heading), ramp=60)


def responses(model, omega, bodies, duration=200, point=(0, 0, 0)):
    result = fr.simulate(model, duration, save_every=0.2)
    return [harmonic(result.time, modal(result[x], point), omega) / SMALL for x in bodies]


def test_volturnus_has_its_natural_periods(hydro, within):
    found = fr.modes(volturnus.moored(hydro), 12)
    within(abs(found.equilibrium["hull"].position[2] + 0.35), 0.007)
    # The chains have modes of their own between the platform's.
    shapes = abs(np.hstack([found["hull"].position, found["hull"].turn]))
    periods = 1 / found.frequencies[shapes.argmax(axis=0)]
    for mode, period in (0, 135.6), (5, 88.7), (4, 28.2), (2, 20.45):
        within(abs(periods[mode] / period - 1), 0.04 if mode in (0, 5) else 0.02)


@pytest.mark.parametrize(
    ("mode", "offset", "period"), [(0, 2, 133.5), (5, 0.03, 91.4), (4, 0.03, 28.5), (2, 1, 20.6)]
)
def test_volturnus_decays_as_in_openfast(hydro, mode, offset, period, within):
    model = volturnus.moored(hydro)
    rest, start = fr.equilibrium(model), offset * np.eye(6)[mode]
    model["hull"].position = rest["hull"].position + start[:3]
    model["hull"].orientation = exponential_map(start[3:])
    held = model.add(fr.Weld(fr.WORLD, model["hull"]))
    displaced, free = fr.equilibrium(model), volturnus.moored(hydro)
    with pytest.warns(fr.FemrigidWarning, match=f"holds '{held.name}', which the model lacks"):
        result = fr.simulate(free, 4 * period, save_every=period / 100, start=displaced)
    swing = modal(result["hull"])[:, mode] - (mode == 2) * rest["hull"].position[2]
    down = np.flatnonzero((swing[:-1] > 0) & (swing[1:] <= 0))
    times = result.time[down] + period / 100 * swing[down] / (swing[down] - swing[down + 1])
    within(abs(np.diff(times).mean() / period - 1), 0.04 if mode in (0, 5) else 0.02)


def test_volturnus_held_feels_wamits_loads(hydro, near, within):
    data = volturnus.data(hydro)
    model = afloat(fr.DrivenBody((0, 0, 0)), data, fr.RegularWave(2, 7.392), {"depth": 200})
    within(abs(fr.simulate(model, 8)["flow"].drift[:, 0] / 68.0e3 - 1).max(), 0.02)
    model.water.waves = fr.RegularWave(2, 2 * np.pi / 0.6, heading=np.radians(30))
    with pytest.raises(fr.ModelError, match=r"drift: the waves' heading is 30°.* only 0°"):
        fr.simulate(model, 1)
    data.drift = None
    result = fr.simulate(model, 45, save_every=0.5)
    near(harmonic(result.time, result["flow"].force[:, 0], 0.6), 3.829e6, -78.6)
    near(harmonic(result.time, result["flow"].torque[:, 2], 0.6), 92.64e6, -89.2)


@pytest.mark.slow
def test_volturnus_rides_three_hours_as_in_openfast(hydro, within):
    model = volturnus.moored(hydro)
    model.water.waves = volturnus.sea(hydro)
    result = fr.simulate(model, volturnus.DURATION, save_every=0.5, start=fr.equilibrium(model))
    columns = volturnus.record(result)
    for error, allowed in zip(volturnus.statistics_errors(columns), volturnus.ALLOWED, strict=True):
        within(error, allowed)
    for error in volturnus.motion_errors(columns, hydro):
        within(error, 0.05)


def sphere(file, waves=None, height=0.0):
    data = fr.load_hydro(file, density=1000, center=(0, 0, -2), volume=261.364)
    options = {"center_of_mass": (0, 0, -2), "position": (0, 0, height), "name": "hull"}
    hull = fr.RigidBody(261_364, (1.3e6, 1.3e6, 2e6), **options)
    return afloat(hull, data, waves, {"density": 1000, "depth": 50})


@pytest.mark.parametrize("file", ["sphere.1", "sphere.nc"])
def test_a_sphere_heaves_in_waves_and_after_a_drop(hydro, file, near, within):
    for omega, size, lag in (0.8, 1.034, 0), (1.4, 1.88, 40), (2, 0.161, 85):
        (found,) = responses(sphere(hydro / file, small_wave(omega)), omega, ["hull"], 120)
        near(found[2], size, lag)
    heave = fr.simulate(sphere(hydro / file, height=0.5), 6.6, save_every=2.2)["hull"].position
    within(abs(heave[1:, 2] / 0.5 - (-0.866, 0.636, -0.464)).max(), 0.02)


@pytest.mark.slow
def test_a_mesh_of_a_sphere_has_wamits_coefficients(near, within):
    pytest.importorskip("capytaine", reason="needs the extra hydro")
    points = 5 * trimesh.creation.icosphere(3).vertices
    mesh = fr.Mesh([*points, (0, 0, 0)], np.insert(ConvexHull(points).simplices, 0, len(points), 1))
    data = fr.solve_hydro(mesh, [2 * np.pi / 1.4], depth=50, density=1000)
    within(abs(data.added_mass[0, 2, 2] / 112.2e3 - 1), 0.05)
    within(abs(data.damping[0, 2, 2] / 91.1e3 - 1), 0.05)
    near(data.excitation.values[0, 0, 2], 250.3e3, -34, 0.05)


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize("file", ["barge.nc", "barge.4"])
def test_a_barge_rolls_in_oblique_waves(hydro, file, side, near, within):
    data, waves = fr.load_hydro(hydro / file, mirror=side < 0), small_wave(0.8, 60 * side)
    if file == "barge.nc":
        within(abs(data.stiffness[3, 3] / 8.440e7 - 1), 1e-3)
        hull = fr.RigidBody(2.624e6, (9e7, 2.7e8, 3e8), center_of_mass=(0, 0, -1))
        model = afloat(hull, data, waves)
    else:
        (model := fr.Model()).add(fr.Water(waves=waves))
        hull = model.add(fr.DrivenBody.from_rao(data.motion))
    (found,) = responses(model, 0.8, [hull], 500)
    near(found[2], 1.106, 4, 0.03)
    near(found[3] * side, 0.1177, 91, 0.03)
    near(found[4], 0.0313, -91, 0.03)


def test_two_bodies_are_coupled_by_the_water(hydro, near):
    volumes, centers = (725.833, 886.687), [(0, 0, -0.72), (0, 0, -21.29)]
    data = fr.load_hydro(hydro / "rm3.1", density=1000, center=centers, volume=volumes)
    bodies = [
        fr.RigidBody(1000 * volume, (2e7, 2e7, 3e7), center_of_mass=center)
        for volume, center in zip(volumes, centers, strict=True)
    ]
    model = afloat(bodies, data, small_wave(0.8), {"density": 1000})
    for body in bodies:
        model.add(fr.Slider(fr.WORLD, body, (0, 0, 0), (0, 0, 1)))
    ends = (body.point(center) for body, center in zip(bodies, centers, strict=True))
    model.add(fr.Spring(*ends, 0, damping=1.2e6))
    upper, lower = responses(model, 0.8, bodies, 400)
    near(upper[2], 0.799, 25)
    near(lower[2], 0.1213, 56)


def test_a_hull_at_an_angle_to_its_way_feels_the_munk_moment(within):
    model, hull = (
        fr.Model(),
        fr.DrivenBody(fr.Table([0, 9], [(0, 0, 0), (9, 4.5, 0)], smooth=False)),
    )
    load = model.add(fr.HydroMatrices(hull.point(), added_mass=(100, 400, 0, 0, 0, 0)))
    within(abs(fr.simulate(model, 1)[load].torque[1:] - (0, 0, -150)).max() / 150, 1e-9)
