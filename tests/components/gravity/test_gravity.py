import numpy as np
import pytest
import sympy as sp
from pytest import approx
from scipy.integrate import solve_ivp

import femrigid as fr
from tests.tangents import assert_tangents_match

MU, RADIUS = 3.986004418e14, 7e6
SPEED = np.sqrt(MU / RADIUS)


def orbiting(*components, mu=MU):
    model = fr.Model(gravity=fr.CentralGravity(mu))
    for component in components:
        model.add(component)
    return model


def kepler(position, velocity, times):
    def rates(_, y):
        return np.append(y[3:], -MU * y[:3] / np.linalg.norm(y[:3]) ** 3)

    start = np.append(position, velocity)
    return solve_ivp(rates, times[[0, -1]], start, "DOP853", times, rtol=1e-13, atol=1e-9).y.T


@pytest.mark.parametrize("kind", [fr.Tether, fr.LinkChain])
@pytest.mark.parametrize("start", [(3, 1, 0), fr.PointMass(2, (3, 1, 0), (0, 1, 0))])
def test_tangents(kind, start):
    inertia = [[2, 0.1, -0.2], [0.1, 3, 0.3], [-0.2, 0.3, 4]]
    body = fr.RigidBody(3, inertia, position=(4, 2, 1), orientation=(1, 2, 3, 4))
    line = kind(fr.Cable(1e2, 1), start, body.point((0.1, 0.2, 0.3)), segments=3)
    assert_tangents_match(orbiting(line, mu=100), shake=1e-2)


@pytest.mark.parametrize(
    ("velocity", "duration"),
    [
        ((0, 1, 0), 2e4),
        ((-0.3, 1.2, 0.4), 1e5),
        ((0, 2**0.5 * (1 - 1e-9), 0), 1e5),
        ((0, 1, 1), 1e5),
        ((-2, 1, 0), 1e6),
        ((0, 300, 0), 1e6),
        ((0, 0, 0), 800),
        ((2, 0, 0), 1e4),
    ],
    ids=["circle", "ellipse", "long", "parabola", "hyperbola", "fast", "drop", "escape"],
)
def test_a_lone_mass_follows_its_conic(velocity, duration):
    mass = fr.PointMass(5, (RADIUS, 0, 0), SPEED * np.array(velocity))
    result = fr.simulate(orbiting(mass), duration, save_every=duration / 7)
    expected = kepler(mass.position, mass.velocity, result.time)
    for found, exact in zip(
        (result[mass].position, result[mass].velocity), np.hsplit(expected, 2), strict=True
    ):
        assert found == approx(exact, abs=1e-9 * abs(exact).max())
    energy = 5 * (mass.velocity @ mass.velocity / 2 - MU / RADIUS)
    assert result.energy.total == approx(energy, rel=1e-12, abs=1e-3)


def test_neighbours_drift_apart_as_two_conics_do_through_a_close_pass():
    a = fr.PointMass(5, (20 * RADIUS, 0, 0), (0, SPEED / 14, 0))
    b = fr.PointMass(1, (20 * RADIUS + 30, 40, 10), a.velocity)
    result = fr.simulate(orbiting(a, b), 2e5, save_every=2e5)
    first, second = (kepler(x.position, x.velocity, result.time)[-1, :3] for x in (a, b))
    gap = result[b].relative_position[-1] - result[a].relative_position[-1]
    assert gap == approx(second - first, abs=1e-4 * np.linalg.norm(second - first))


def test_satellites_on_opposite_sides_of_the_planet_each_keep_their_orbit():
    pair = [fr.PointMass(5, (s * RADIUS, 0, 0), (0, s * SPEED, 0)) for s in (1, -1)]
    result = fr.simulate(orbiting(*pair), 3000)
    for mass in pair:
        assert result[mass].position == approx(
            kepler(mass.position, mass.velocity, result.time)[:, :3], abs=1
        )


def test_relative_places_are_measured_from_the_centre_of_mass():
    a = fr.PointMass(30, (RADIUS, 0, 0), (0, SPEED, 0))
    b = fr.RigidBody(8, (1, 1, 1), position=(RADIUS + 10, 0, 0), velocity=(0, SPEED, 1))
    line = fr.Tether(fr.Cable(1e3, 0.2), a, b.point(), segments=4)
    result = fr.simulate(orbiting(line), 5)
    assert result[a].relative_position[0] == approx([-2.25, 0, 0], abs=1e-8)
    nodes = np.trapezoid(result[line].relative_nodes, axis=1) * 0.5
    moment = 30 * result[a].relative_position + 8 * result[b].relative_center_of_mass + nodes
    assert moment == approx(0, abs=1e-6)


@pytest.mark.parametrize("kind", [fr.Tether, fr.LinkChain])
def test_a_line_from_a_fixed_point_weighs_what_the_inverse_square_gives(kind):
    line = kind(fr.Cable(1e6, 2, axial_damping=1e3), (0, 20, 0), path=[(0, 20, 0), (0, 10, 0)])
    result = fr.simulate(orbiting(line, mu=100), 3)
    assert result[line].start_force[-1] == approx([0, -200 * (1 / 10 - 1 / 20), 0], abs=0.01)
    assert result[line].nodes[-1, 0] == approx([0, 20, 0])


def test_mu_must_be_positive():
    with pytest.raises(fr.ModelError, match="CentralGravity: mu is -1"):
        fr.CentralGravity(-1)


def test_a_mass_at_the_centre_is_refused():
    with pytest.raises(fr.ModelError, match="'probe' is at the origin"):
        fr.simulate(orbiting(fr.PointMass(1, (0, 0, 0), name="probe")), 1)


def test_a_model_in_free_fall_has_no_equilibrium():
    with pytest.raises(fr.ModelError, match="no state of rest"):
        fr.equilibrium(orbiting(fr.PointMass(1, (RADIUS, 0, 0))))


@pytest.mark.parametrize("kind", [fr.Tether, fr.LinkChain])
def test_a_pendulum_as_long_as_its_height_feels_the_field_converge(kind):
    bob = fr.PointMass(1, (0, 0, 10))
    model = orbiting(kind(fr.Cable(1e7, 1e-9), (0, 0, 20), bob, segments=1), mu=100)
    pull = 100 / 10**2
    assert fr.equilibrium(model)[bob].position == approx([0, 0, 10], abs=1e-5)
    expected = np.sqrt(pull * (1 / 10 + 1 / 10)) / (2 * np.pi)
    assert fr.modes(model, 2).frequencies == approx(expected, rel=1e-5)


def test_a_floor_stays_where_it_is():
    mass = fr.PointMass(1, (0, 0, RADIUS + 1))
    result = fr.simulate(orbiting(mass, fr.Floor(RADIUS)), 5)
    assert result[mass].position[-1] == approx([0, 0, RADIUS], abs=1e-3)


def test_joined_bodies_fall_as_one():
    start = {"velocity": (0, SPEED, 0)}
    a, b = (fr.RigidBody(5, (1, 1, 1), position=(RADIUS + x, 0, 0), **start) for x in (-1, 1))
    result = fr.simulate(orbiting(weld := fr.Weld(a, b)), 10)
    assert result[a].relative_center_of_mass[0] == approx([-1, 0, 0], abs=1e-8)
    assert result[weld].force[0, 0] == approx(-5 * 2 * MU / RADIUS**3, rel=1e-4)


def test_a_short_tether_on_a_driven_point_pulls_as_on_a_heavy_mass():
    mu, radius = 3.986004418e14, 7e6
    rate = (mu / radius**3) ** 0.5

    def run(top):
        model = fr.Model(gravity=fr.CentralGravity(mu))
        low = fr.PointMass(100, (radius - 10, 0, 0), (0, rate * (radius - 10), 0))
        model.add(fr.Tether(fr.Cable(5e5, 0.01, axial_damping=500), top, low, name="line"))
        whole = fr.simulate(model, 60)
        rest = fr.simulate(model, 30, start=whole.at(30))
        return [x["line"].peak_tension.max() for x in (whole, rest)]

    circle = radius * sp.cos(rate * fr.t), radius * sp.sin(rate * fr.t), 0
    heavy = fr.PointMass(1e9, (radius, 0, 0), (0, rate * radius, 0))
    assert run(fr.DrivenPoint(circle)) == pytest.approx(run(heavy), rel=0.01)


def test_a_corner_in_a_driven_path_does_not_kick_what_is_free():
    model = fr.Model(gravity=fr.CentralGravity(1e-9))
    model.add(fr.DrivenPoint((fr.Table((1, 2, 3), (100, 105, 90), smooth=False), 0, 0)))
    probe = model.add(fr.PointMass(1, (100, 7, 0), (0, 1, 0)))
    assert fr.simulate(model, 4)[probe].position[-1] == pytest.approx([100, 11, 0], abs=1e-9)
