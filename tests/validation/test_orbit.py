import numpy as np
import pytest
from pytest import approx
from scipy.integrate import solve_ivp

import femrigid as fr

MU, RADIUS = 3.986004418e14, 7e6
RATE = np.sqrt(MU / RADIUS**3)
PERIOD = 2 * np.pi / RATE
SPIN, CENTRE = np.array([0, 0, RATE]), np.array([RADIUS, 0, 0])
KINDS = [fr.Tether, fr.LinkChain]


def dumbbell(kind, length, direction, mass=100, segments=20):
    """Two masses that turn with the circular orbit of the point between them."""
    places = [CENTRE + side * length / 2 * np.array(direction) for side in (-1, 1)]
    ends = [fr.PointMass(mass, place, np.cross(SPIN, place)) for place in places]
    model = fr.Model(gravity=fr.CentralGravity(MU))
    cable = fr.Cable(ea=5e5, mass_per_length=0.01, axial_damping=500)
    return model, model.add(kind(cable, *ends, segments=segments))


def period_of(time, angle):
    k = np.flatnonzero(angle[:-1] * angle[1:] < 0)
    crossings = time[k] - angle[k] * (time[k + 1] - time[k]) / (angle[k + 1] - angle[k])
    return 2 * np.diff(crossings).mean()


def pitch(time, axis):
    """The angle of an axis from the local vertical, in the plane of the orbit."""
    return np.angle((axis[:, 0] + 1j * axis[:, 1]) * np.exp(-1j * RATE * time))


@pytest.mark.parametrize("kind", KINDS)
def test_dumbbell_librates_in_the_plane_at_root_three_times_the_orbit_rate(kind, within):
    model, line = dumbbell(kind, 1000, (np.cos(0.03), np.sin(0.03), 0))
    result = fr.simulate(model, 2 * PERIOD)
    angle = pitch(result.time, result[line].nodes[:, -1] - result[line].nodes[:, 0])
    within(abs(period_of(result.time, angle) / (PERIOD / np.sqrt(3)) - 1), 5e-3)
    assert abs(angle[100:]).max() == approx(0.03, rel=1e-2)


@pytest.mark.parametrize("kind", KINDS)
def test_dumbbell_librates_across_the_plane_at_twice_the_orbit_rate(kind, within):
    model, line = dumbbell(kind, 1000, (np.cos(0.03), 0, np.sin(0.03)))
    result = fr.simulate(model, 2 * PERIOD)
    across = result[line].nodes[:, -1, 2] - result[line].nodes[:, 0, 2]
    within(abs(period_of(result.time, across) / (PERIOD / 2) - 1), 5e-3)


def test_one_bare_link_librates_as_a_rod(within):
    model, line = dumbbell(fr.LinkChain, 10, (np.cos(0.03), np.sin(0.03), 0), mass=0, segments=1)
    result = fr.simulate(model, 2 * PERIOD)
    angle = pitch(result.time, result[line].nodes[:, -1] - result[line].nodes[:, 0])
    within(abs(period_of(result.time, angle) / (PERIOD / np.sqrt(3)) - 1), 1e-3)


def tide(length):
    """The tension at the middle of a vertical dumbbell."""
    return 3 * RATE**2 * (100 * length / 2 + 0.01 * length**2 / 8)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("length", [1, 10])
def test_a_short_tether_carries_the_tide_and_no_rounding(kind, length, within):
    model, line = dumbbell(kind, length, (1, 0, 0))
    result = fr.simulate(model, PERIOD)
    within(abs(result[line].tension[10:, 10] / tide(length) - 1).max(), 1e-3)


def test_a_short_tether_keeps_its_tension_through_a_restart(within):
    model, line = dumbbell(fr.Tether, 10, (1, 0, 0))
    first = fr.simulate(model, PERIOD / 8)
    second = fr.simulate(model, PERIOD / 8, start=first.at(PERIOD / 8))
    within(abs(second[line].tension[:, 10] / tide(10) - 1).max(), 1e-3)
    within(abs(second[line].peak_tension.max() / tide(10) - 1), 5e-3)
    assert second[line].nodes[-1, 10] == approx([0, RADIUS, 0], abs=1e-2)


def test_a_body_librates_under_the_gravity_gradient(within):
    radial, along, normal = 40, 100, 120
    body = fr.RigidBody(
        200,
        (radial, along, normal),
        position=CENTRE,
        velocity=np.cross(SPIN, CENTRE),
        orientation=(np.cos(0.01), 0, 0, np.sin(0.01)),
        angular_velocity=SPIN,
    )
    model = fr.Model(gravity=fr.CentralGravity(MU))
    model.add(body)
    result = fr.simulate(model, 3 * PERIOD)
    angle = pitch(result.time, fr.spatial.rotation_matrix(result[body].orientation)[:, :, 0])
    expected = PERIOD / np.sqrt(3 * (along - radial) / normal)
    within(abs(period_of(result.time, angle) / expected - 1), 1e-3)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("ei", [0, 1e-6])
def test_a_winch_deploys_a_satellite_and_its_stowed_cable_keeps_the_orbit(kind, ei, within):
    """Against a light tether's libration: θ'' + 2 (l'/l) (θ' + n) + 3 n² sin θ cos θ = 0."""
    speed, start, duration = 0.005, 50, 2000
    ship = fr.PointMass(2000, CENTRE, np.cross(SPIN, CENTRE))
    place = CENTRE + np.array([start, 0, 0])
    probe = fr.PointMass(50, place, np.cross(SPIN, place) + np.array([speed, 0, 0]))
    model = fr.Model(gravity=fr.CentralGravity(MU))
    cable = fr.Cable(ea=1e4, mass_per_length=1e-4, axial_damping=500, ei=ei)
    winch = fr.Winch(ship, capacity=500, speed=speed)
    line = model.add(kind(cable, winch, probe, segments=10))
    half = fr.simulate(model, duration / 2)
    result = fr.simulate(model, duration / 2, start=half.at(duration / 2))

    def rates(t, y):
        coriolis = 2 * speed / (start + speed * t) * (y[1] + RATE)
        return y[1], -coriolis - 1.5 * RATE**2 * np.sin(2 * y[0])

    expected = solve_ivp(rates, (0, duration), (0, 0), t_eval=result.time, rtol=1e-9).y[0]
    chord = result[probe].relative_position - result[ship].relative_position
    within(abs(pitch(result.time, chord) - expected).max() / abs(expected).max(), 5e-3)
    assert result[line].length[-1] == approx(60)
    assert np.linalg.norm(chord[-1]) == approx(60, rel=1e-4)
    # Stowed cable without its weight would pull the ship tens of metres off the orbit.
    assert np.linalg.norm(result[ship].relative_position, axis=1).max() < 2
