"""Kirchhoff's terms, and loads that are spread over a mesh."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy.integrate import quad, solve_ivp

import femrigid as fr
from tests.components.water.theory import RHO, G, airy, blocks, in_water

ADDED = np.array([0.1, 1.0, 0.7])


def vehicle(kind, **options):
    """0.2 m³, neutrally buoyant."""
    if kind == "mesh":
        return fr.RigidBody.from_mesh(fr.Mesh.box((1, 0.5, 0.4)), RHO, **options)
    return fr.RigidBody(0.2 * RHO, (10, 60, 60), volume=0.2, **options)


@pytest.mark.parametrize("kind", ["volume", "mesh"])
def test_a_coasting_body_keeps_its_energy_and_its_impulse(kind):
    motion = {"velocity": (1, 0.2, 0), "angular_velocity": (0.3, -0.2, 0.5)}
    body = vehicle(kind, added_mass_coefficient=ADDED, center_of_buoyancy=(0.1, 0, 0), **motion)
    result = fr.simulate(in_water(body, gravity=(0, 0, 0), surface=100), 10, tolerance=1e-8)
    assert_allclose(result.energy.kinetic, result.energy.kinetic[0], rtol=1e-5)
    axes, velocity = fr.spatial.rotation_matrix(result[body].orientation), result[body].velocity
    of_water = velocity + np.cross(result[body].angular_velocity, 0.1 * axes[..., 0])
    impulse = velocity + np.einsum("nij,j,nkj,nk->ni", axes, ADDED, axes, of_water)
    assert_allclose(impulse - impulse[0], 0, atol=1e-5)


@pytest.mark.parametrize("kind", ["volume", "mesh"])
@pytest.mark.parametrize("own", [0, 1, 3])
def test_the_munk_moment_turns_a_body_broadside_to_its_way_through_the_water(kind, own):
    drift, course = 0.3, np.array([np.cos(0.3), np.sin(0.3), 0])
    body = vehicle(kind, added_mass_coefficient=ADDED, position=(0, 0, -9), velocity=own * course)
    force = fr.assemble(in_water(body, current=(own - 2) * course)).force
    munk = -0.2 * RHO * (ADDED[1] - ADDED[0]) * 2**2 * np.sin(2 * drift) / 2
    assert_allclose(force, [0, 0, 0, 0, 0, munk], atol=1e-8)


def buoy(kind, height, **options):
    options = {"position": (0, 0, height), "velocity": (1, 0, 0), **options}
    if kind == "point":
        return fr.PointMass(0.2 * RHO, volume=0.2, added_mass_coefficient=0.5, **options)
    return vehicle(kind, added_mass_coefficient=ADDED, angular_velocity=(1, 2, 0.5), **options)


@pytest.mark.parametrize("kind", ["point", "volume", "mesh"])
def test_added_mass_makes_no_energy_at_the_surface(kind):
    bobbing, dropped = (
        fr.simulate(in_water(buoy(kind, height), density=2 * RHO), 4, tolerance=1e-8).energy
        for height in (0.15, 3)
    )
    assert np.ptp(bobbing.total) < 1e-4 * bobbing.kinetic.max()
    assert np.diff(dropped.total).max() < 1e-4 * dropped.kinetic.max()


def test_a_float_that_shoots_out_leaves_the_energy_of_its_added_mass_behind():
    radius = (0.75 / np.pi) ** (1 / 3)

    def morison(_, state):
        x = np.clip(-state[0] / radius, -1, 1)
        wet = RHO * (1 + x) ** 2 * (2 - x) / 4
        return state[1], (wet * (G - 0.3 * abs(state[1]) * state[1]) - 100 * G) / (100 + wet / 2)

    ball = fr.PointMass(100, (0, 0, -10), volume=1, drag_area=0.6, added_mass_coefficient=0.5)
    leap = fr.simulate(in_water(ball), 4)[ball].position[:, 2].max()
    assert leap == approx(solve_ivp(morison, (0, 4), (-10, 0), max_step=0.01).y[0].max(), rel=0.1)


@pytest.mark.parametrize("waves", [None, fr.RegularWave(1e-9, 2)])
def test_the_added_mass_of_a_barge_is_that_of_its_wet_part(waves):
    length, beam, draft = sides = np.array([6, 2, 0.4])
    barge = fr.RigidBody.from_mesh(fr.Mesh.box((6, 2, 1)), 0.4 * RHO, position=(0, 0, 0.1))
    bare = fr.assemble(model := in_water(barge, waves=waves)).mass.toarray()
    barge.added_mass_coefficient = ADDED
    x, y, z = sides**2 / 12 + (0, 0, 0.3**2)
    (surge, sway, heave), displaced = ADDED, RHO * length * beam * draft
    expected = np.diag([*ADDED, heave * y + sway * z, heave * x + surge * z, sway * x + surge * y])
    expected[0, 4] = expected[4, 0] = -0.3 * surge
    expected[1, 3] = expected[3, 1] = 0.3 * sway
    assert_allclose(fr.assemble(model).mass.toarray() - bare, displaced * expected, atol=1e-5)
    barge.angular_velocity = (0, 0, 2)
    kinetic = fr.Simulation(model).state.energy.kinetic
    assert kinetic == approx(2 * (bare[5, 5] + displaced * expected[5, 5]))


def test_added_inertia_slows_the_roll_of_a_box():
    box = fr.RigidBody.from_mesh(
        fr.Mesh.box((2, 1, 0.5)), RHO / 2, added_mass_coefficient=(0, 0, 1)
    )
    metacentric_height, gyration = 1 / 3 - 1 / 8, (1 + 0.25) / 12 + 1 / 12
    roll = np.sqrt(G * metacentric_height / gyration) / (2 * np.pi)
    assert fr.modes(in_water(box)).frequencies[0] == approx(roll, rel=1e-5)


def held(body, duration, **water):
    """The times, the waves, and the force and the moment about the world's origin on a body."""
    weld = fr.Weld(fr.WORLD, body)
    result = fr.simulate(model := in_water(weld, **water), duration, save_every=duration / 10)
    force = result[weld].force
    loads = -np.hstack([force, result[weld].torque + np.cross(body.position, force)])
    return result.time, result[model.water].waves, loads


@pytest.mark.parametrize("current", [0, 1.2])
def test_a_deep_spar_feels_the_waves_by_strip_theory(current, within):
    options = {"position": (0, 0, -55), "added_mass_coefficient": (1, 1, 0)}
    spar = fr.RigidBody.from_mesh(fr.Mesh.box((2, 2, 130)), RHO * 12 / 13, **options)
    time, waves, loads = held(spar, 7, waves=fr.RegularWave(0.02, 7), current=(current, 0, 0))
    ((amplitude, k, _, omega, _),) = waves
    at_surface = -2 * RHO * 4 * amplitude * G * k * np.sin(omega * time)
    for column, power in (0, 0), (4, 1):
        exact = at_surface * quad(lambda z, n=power: z**n * np.exp(k * z), -120, 0)[0]
        # The Munk moment of the current and the waves' vertical velocity.
        exact += power * RHO * 4 * current * amplitude * np.sqrt(G / k) * np.sin(omega * time)
        within(abs(loads[:, column] - exact).max() / abs(exact).max(), 0.01)


def test_a_long_pipe_feels_each_wave_where_it_is(within):
    options = {"position": (0, 0, -6), "added_mass_coefficient": (0, 1, 1), "drag_area": 80}
    pipe = fr.RigidBody.from_mesh(fr.Mesh.box((80, 1, 1)), RHO, **options)
    time, waves, loads = held(pipe, 6, depth=30, waves=fr.RegularWave(2, 6))
    exact = np.zeros((len(time), 2))
    for x in np.arange(-39.75, 40, 0.5):
        for row, t in zip(exact, time, strict=True):
            u, rate, gradient = airy(waves, 30, (x, 0, -6), t)
            force = RHO / 2 * ((1, 2, 2) * (rate + gradient @ u) + np.linalg.norm(u) * u / 2)
            row += force[2], -6 * force[0] - x * force[2] + RHO / 2 * u[0] * u[2]
    within((abs(loads[:, [2, 4]] - exact).max(axis=0) / abs(exact).max(axis=0)).max(), 0.01)


def test_twin_hulls_half_a_wave_apart_feel_no_net_surge():
    filled, k = np.array([True, False, True]).reshape(3, 1, 1), (2 * np.pi / 6) ** 2 / G
    mesh = blocks(filled, [(0, 1, np.pi / k, np.pi / k + 1), (0, 1), (-9, 1)])
    body = fr.RigidBody.from_mesh(mesh, 0.9 * RHO, added_mass_coefficient=1)
    surge = held(body, 6, waves=fr.RegularWave(0.02, 6))[2][:, 0]
    assert abs(surge).max() < 0.01 * 2 * RHO * G * 0.01 * (1 - np.exp(-9 * k))


def test_a_spar_feels_a_sheared_current_down_to_its_keel(within):
    heights, speeds = [-50, -20, -8, 0], [0, 0.2, 1.5, 1]
    current = fr.Table(heights, np.outer(speeds, (1, 0, 0)))
    mesh = fr.Mesh.box((2, 2, 70))
    spar = fr.RigidBody.from_mesh(mesh, 500, position=(0, 0, -25), drag_area=140)
    force = fr.assemble(in_water(spar, current=current)).force
    z = np.linspace(-60, 0, 6001)
    drag = RHO * np.interp(z, heights, speeds) ** 2
    exact = np.trapezoid([drag, (z + 25) * drag], z)
    within(abs(force[[0, 4]] / exact - 1).max(), 0.005)


def test_drag_along_a_rod_resists_its_turning():
    options = {"position": (0, 0, -9), "angular_velocity": (0, 0, 2), "drag_area": (0, 3, 3)}
    rod = fr.RigidBody.from_mesh(fr.Mesh.box((10, 0.1, 0.1)), RHO, **options)
    assert fr.assemble(in_water(rod)).force[5] == approx(-RHO / 2 * 3 * 4 * 10**3 / 32, rel=1e-3)
