import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy.optimize import brentq

import femrigid as fr
from femrigid.spatial import rotation_matrix
from tests.components.water.theory import airy

RHO, G = 1025, 9.80665
KINDS = [fr.Tether, fr.LinkChain]


def in_water(component, gravity=(0, 0, -G), **options):
    model = fr.Model(gravity)
    model.add(fr.Water(**options))
    return model, model.add(component)


def end_forces(values):
    return values.start_force + values.end_force


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("top", [-1, 0, 0.01, 2.3, 9.9, 12])
def test_hanging_line_is_buoyed_by_its_wet_length(kind, top):
    cable = fr.Cable(1e10, 20, diameter=0.1)
    model, line = in_water(kind(cable, (0, 0, top), path=[(0, 0, top), (0, 0, top - 10)]))
    buoyed = RHO * np.pi / 400 * np.clip(10 - top, 0, 10)
    assert fr.equilibrium(model)[line].start_force[2] == approx(G * (buoyed - 200), rel=1e-7)


def test_rope_of_half_the_density_floats_half_sunk():
    cable = fr.Cable(1e6, RHO * np.pi / 800, diameter=0.1)
    model, line = in_water(fr.Tether(cable, (0, 0, 3), (10, 0, 3)), surface=3)
    assert_allclose(fr.equilibrium(model)[line].nodes[:, 2], 3, atol=1e-9)


@pytest.mark.parametrize("kind", KINDS)
def test_line_splits_drag_across_and_along(kind):
    cable = fr.Cable(1e9, 5, diameter=0.1, normal_drag=1.1, axial_drag=0.3)
    line = kind(cable, (0, 0, -5), path=[(0, 0, -5), (7, 0, -5)], segments=7)
    model, _ = in_water(line, (0, 0, 0), current=(-2, 0.3, 0.4))
    # The anchor takes the load of half a segment.
    expected = RHO / 2 * 0.1 * 6.5 * np.array([-0.3 * np.pi * 4, 1.1 * 0.15, 1.1 * 0.2])
    assert_allclose(fr.assemble(model).force.reshape(-1, 3).sum(axis=0), expected, rtol=1e-9)


@pytest.mark.parametrize("kind", KINDS)
def test_added_mass_slows_a_taut_string(kind):
    cable = fr.Cable(1e9, 2, diameter=0.05, normal_added_mass=0.9, axial_added_mass=3)
    slider = fr.RigidBody(1e3, (1, 1, 1), position=(10, 0, -5), volume=1)
    model, _ = in_water(kind(cable, (0, 0, -5), slider.point(), segments=100), (0, 0, 0))
    model.add(fr.Slider(fr.WORLD, slider, (10, 0, -5), (1, 0, 0)))
    model.add(fr.Force(slider.point(), (400, 0, 0)))
    mass = 2 + 0.9 * RHO * np.pi / 1600
    assert fr.modes(model, 1).frequencies[0] == approx(np.sqrt(400 / mass) / 20, rel=1e-3)


def test_current_profile_is_read_in_straight_lines_and_held_beyond_its_ends():
    profile = fr.Table([-30, -20, -10], [(1, 0, 0), (3, 0, 0), (0, 2, 0)], smooth=True)
    for z, current in (-40, (1, 0, 0)), (-25, (2, 0, 0)), (-15, (1.5, 1, 0)), (-5, (0, 2, 0)):
        model, _ = in_water(fr.PointMass(1, (0, 0, z), drag_area=2), (0, 0, 0), current=profile)
        expected = RHO * np.linalg.norm(current) * np.array(current)
        assert_allclose(fr.assemble(model).force, expected, atol=1e-9)


def test_sinker_reaches_its_terminal_speed_as_tanh(method):
    ball = fr.PointMass(900, (0, 0, -5), volume=0.5, drag_area=0.8, added_mass_coefficient=0.5)
    result = fr.simulate(in_water(ball)[0], 4, method=method)
    weight, mass = (900 - RHO / 2) * G, 900 + RHO / 4
    terminal = np.sqrt(weight / (RHO * 0.4))
    exact = -terminal * np.tanh(weight / mass / terminal * result.time)
    assert_allclose(result[ball].velocity[:, 2], exact, atol=1e-3)


def test_float_sinks_by_the_cap_of_its_sphere():
    cap = np.pi * 0.4**2 * (3 - 0.4) / 3
    model, buoy = in_water(fr.PointMass(RHO * cap, (0, 0, -9), volume=4 / 3 * np.pi))
    assert fr.equilibrium(model)[buoy].position[2] == approx(0.6)


def test_body_has_drag_and_added_mass_along_its_own_axes():
    areas, added, spinning = np.array([1, 2, 3]), np.array([0.1, 0.5, 0.9]), np.array([3, 1, 2])
    body = fr.RigidBody(
        RHO * 2,
        (5, 5, 5),
        position=(0, 0, -9),
        orientation=(0.8, 0.1, -0.5, 0.3),
        angular_velocity=(0, 3, 4),
        volume=2,
        drag_area=areas,
        added_mass_coefficient=added,
        angular_drag=spinning,
    )
    system = fr.assemble(in_water(body, current=(0.6, 0, 0.8))[0])
    axes = rotation_matrix(body.orientation)
    flow, spin, tensor = np.array([0.6, 0, 0.8]), (0, 3, 4), 2 * RHO * (axes * added) @ axes.T
    turning = np.cross(spin, tensor @ flow) - tensor @ np.cross(spin, flow)
    munk = np.cross(tensor @ flow, flow)
    assert_allclose(system.force[:3], RHO / 2 * (axes * areas) @ axes.T @ flow + turning)
    assert_allclose(system.force[3:], munk - RHO / 2 * 5 * (axes * spinning) @ axes.T @ spin)
    assert_allclose(system.mass.toarray()[:3, :3], 2 * RHO * np.eye(3) + tensor)


def test_centre_of_buoyancy_rights_a_submerged_body():
    body = fr.RigidBody(
        RHO,
        (40, 90, 100),
        position=(0, 0, -9),
        center_of_mass=(0, 0, -0.1),
        volume=1,
        center_of_buoyancy=(0, 0, 0.2),
    )
    squares = (2 * np.pi * fr.modes(in_water(body)[0]).frequencies) ** 2
    assert_allclose(squares, RHO * G * 0.3 / np.array([90, 40]), rtol=1e-6)


def test_energy_is_kept_through_the_surface_without_drag():
    cable = fr.Cable(1e6, 3, diameter=0.08, normal_drag=0, normal_added_mass=0)
    buoy = fr.PointMass(20, (5, 0, 1), volume=0.05)
    model, _ = in_water(fr.LinkChain(cable, (0, 0, -1), buoy, segments=3))
    energy = fr.simulate(model, 3, tolerance=1e-8).energy
    assert np.ptp(energy.total) < 1e-4 * energy.kinetic.max()


def test_kinetic_energy_counts_added_mass():
    bob = fr.PointMass(1, (0, 0, -9), (2, 0, 0), volume=0.01, added_mass_coefficient=0.5)
    cable = fr.Cable(1e3, 1, diameter=0.1, normal_drag=0)
    model, _ = in_water(fr.Tether(cable, bob, path=[(0, 0, -9), (0, 0, -14)], segments=5))
    mass = 1 + RHO * 0.005 + 5 * (1 + RHO * np.pi / 400)
    assert fr.simulate(model, 0.01).energy.kinetic[0] == approx(2 * mass)


@pytest.mark.parametrize("waves", [fr.RegularWave(1.5, 8, heading=2), fr.Jonswap(2, 7, heading=-1)])
@pytest.mark.parametrize("position", [(3, -4, -3), (4e5, -6e6, -24)])
@pytest.mark.parametrize("superpose", [False, True])
@pytest.mark.explicit_refuses("constraints of Weld")
def test_held_float_feels_airy_waves_at_finite_depth(waves, position, superpose, method):
    ball = fr.RigidBody(
        RHO, (1, 1, 1), position=position, volume=1, drag_area=2, added_mass_coefficient=0.5
    )
    current = np.array([0.2, 0, 0])
    model, _ = in_water(ball, depth=25, waves=waves, current=current, superpose=superpose)
    weld = model.add(fr.Weld(fr.WORLD, ball))
    result = fr.simulate(model, 10, save_every=1, method=method)
    rows = result[model.water].waves
    k, carrier = np.hypot(rows[:, 1], rows[:, 2]), 0 if superpose else 0.2
    assert_allclose(G * k * np.tanh(25 * k), (rows[:, 3] - carrier * rows[:, 1]) ** 2, rtol=1e-13)
    for time, held in zip(result.time, result[weld].force, strict=True):
        velocity, acceleration, gradient = airy(rows, 25, position, time, carrier)
        velocity += current
        acceleration += 0 if superpose else gradient @ velocity
        expected = RHO * (1.5 * acceleration + np.linalg.norm(velocity) * velocity)
        assert_allclose(-held, expected, atol=1e-2)


def test_regular_crest_starts_at_the_origin_and_travels_toward_its_heading():
    model = fr.Model(gravity=(0, 0, -3.7))
    water = model.add(fr.Water(depth=4, waves=fr.RegularWave(0.5, 6, heading=np.pi / 2)))
    omega, times = np.pi / 3, np.linspace(0, 9, 7)
    k = brentq(lambda k: 3.7 * k * np.tanh(4 * k) - omega**2, 1e-3, 9)
    assert_allclose(water.elevation(17, omega / k * times, times), 0.25)
    water.waves.ramp = 12
    assert_allclose(water.elevation(0, 0, [0, 6, 12, 18]), [0, 0.125, 0.25, 0.25])


def test_sea_has_the_mean_period_of_its_spectrum():
    for gamma, ratio in (1, 0.7718), (3.3, 0.8345):
        model, _ = in_water(
            fr.PointMass(1, (0, 0, 0), volume=1), waves=fr.Jonswap(3, 9, gamma=gamma)
        )
        amplitude, *_, omega, _ = fr.simulate(model, 0.1)[model.water].waves.T
        # The tail that is cut off, above four times the peak's frequency, would take 1 to 2 % off.
        mean = 2 * np.pi / np.average(omega, weights=amplitude**2)
        assert 1 < mean / (9 * ratio) < 1.02


def test_small_float_rides_the_surface(method):
    buoy = fr.PointMass(RHO * 1e-3, (0, 0, 0), volume=2e-3, drag_area=0.02)
    model, _ = in_water(buoy, waves=fr.Jonswap(1, 8, ramp=8))
    result = fr.simulate(model, 30, method=method)
    x, y, z = result[buoy].position.T
    assert np.ptp(z) > 0.5
    assert_allclose(z, model.water.elevation(x, y, result.time), atol=0.01)


def test_steps_do_not_stride_over_waves_that_move_nothing():
    sinker = fr.RigidBody(2 * RHO, (1, 1, 1), position=(0, 0, -3), volume=1)
    model, _ = in_water(sinker, waves=fr.RegularWave(0.5, 4, ramp=1))
    model.add(fr.Slider(fr.WORLD, sinker, (0, 0, -3), (0, 0, 1)))
    link = model.add(
        fr.LinkChain(fr.Cable(1, 1e-9, diameter=1e-9), (0, 0, 0), sinker.point(), segments=1)
    )
    # The only frames are in still water and in a trough, and the tension peaks under a crest.
    peak = fr.simulate(model, 402, save_every=402)[link].peak_tension[0]
    square = (np.pi / 2) ** 2
    swing = 0.25 * square * np.exp(-3 * square / G)
    assert peak / RHO - G == approx(swing - swing**2 / G, rel=0.01)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("current", [(1e-3, 0, 0), fr.Table([-9, 0], [(0, 0, 0), (1e-3, 0, 0)])])
def test_only_the_part_that_a_winch_has_paid_into_the_water_is_buoyed(kind, current):
    cable = fr.Cable(1e8, 20, diameter=0.1, axial_damping=1e5)
    winch = fr.Winch((0, 0, 2), capacity=30, speed=0.5)
    line = kind(cable, winch, path=[(0, 0, 2), (0, 0, -3)], segments=5)
    model, _ = in_water(line, current=current)
    result = fr.simulate(model, 20, save_every=5, start=fr.equilibrium(model))
    length = 5 + 0.5 * result.time
    weight = G * (20 * length - RHO * np.pi / 400 * (length - 2))
    assert_allclose(result[line].start_force[1:, 2], -weight[1:], rtol=1e-3)


def test_equilibrium_feels_the_current_and_not_the_waves():
    buoy = fr.PointMass(0, (0, 0, -10), volume=1, drag_area=2)
    model, _ = in_water(buoy)
    model.add(fr.DistanceJoint((0, 0, -20), buoy))
    model.water.current, model.water.waves = (2, 0, 0), fr.RegularWave(3, 8)
    buoy.mass = 25
    x, _, z = fr.equilibrium(pickle.loads(pickle.dumps(model)))[buoy.name].position
    assert x / (z + 20) == approx(4 * RHO / (1000 * G))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: fr.Water(density=0), "density is 0"),
        (lambda: fr.Water(depth=-200), "depth is -200"),
        (lambda: fr.Water(surface=np.nan), "surface is nan"),
        (lambda: fr.Water(current=0.5), "current is 0.5. Give three"),
        (lambda: fr.Water(current=("1", 0, 0)), "current is"),
        (lambda: fr.Water(current=fr.Table([-9, 0], [0, 1])), "three columns"),
        (lambda: fr.Water(waves=2), "waves is 2. Give a RegularWave"),
        (lambda: fr.RegularWave(-1, 5), "RegularWave: height is -1"),
        (lambda: fr.RegularWave(1, 0), "period is 0"),
        (lambda: fr.RegularWave(1, 5, ramp=-1), "ramp is -1"),
        (lambda: fr.Jonswap(1, 5, gamma=0.5), "Jonswap: gamma is 0.5"),
        (lambda: fr.Jonswap(1, 5, seed=None), "seed is None"),
        (lambda: fr.Water().elevation([1, 2], [1, 2, 3], 0), "do not fit"),
        (lambda: fr.Water().elevation(0, 0, "1"), "t is"),
        (lambda: in_water(fr.Water()), "takes only one"),
    ],
)
def test_bad_values_are_refused_by_name(make, message):
    with pytest.raises(fr.ModelError, match=message):
        make()


def test_waves_need_gravity():
    model, _ = in_water(fr.PointMass(1, (0, 0, 0)), (0, 0, 0), waves=fr.RegularWave(1, 5))
    with pytest.raises(fr.ModelError, match="Waves need a gravity"):
        fr.simulate(model, 1)


def test_swapped_height_and_period_get_a_warning():
    model, _ = in_water(fr.PointMass(1, (0, 0, 0), volume=1), waves=fr.RegularWave(10, 2))
    with pytest.warns(UserWarning, match="break at a height of 0.887 m"):
        fr.simulate(model, 0.1)
