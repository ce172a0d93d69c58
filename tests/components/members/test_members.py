import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy.integrate import solve_ivp
from scipy.stats.qmc import Sobol

import femrigid as fr
from femrigid.mesh.polygons import area_vectors
from femrigid.results import geometry
from femrigid.spatial import rotation_matrix
from tests.components.water.test_water_tangents import WATERS
from tests.components.water.theory import RHO, G, airy, in_water
from tests.tangents import assert_tangents_match

START, END = np.array([-3, 0.5, -2.0]), np.array([4, -1, 1.5])


def wet_points(start, end, diameter, surface):
    """The centres and the volumes of many small pieces of a cylinder, and which are wet."""
    chord = np.subtract(end, start)
    plane = np.linalg.svd(chord[None])[2][1:]
    count = 2**18
    along, out, turn = Sobol(3, scramble=False).random(count).T
    disc = np.sqrt(out) * np.array([np.cos(2 * np.pi * turn), np.sin(2 * np.pi * turn)])
    points = start + np.outer(along, chord) + diameter / 2 * disc.T @ plane
    volume = np.pi / 4 * diameter**2 * np.linalg.norm(chord) / count
    return points, volume, points[:, 2] < surface(points)


@pytest.mark.parametrize(
    ("start", "end", "diameter"),
    [
        (START, END, 1.2),
        ((0, 0, 0.3), (8, 1, 0.3), 1),
        ((0, 0, -0.2), (8, 1, 0.1), 1),
        ((1, 2, 3), (1, 2, -3), 2),
        ((0, 0, 0.1), (0.02, 0, 0.2), 5),
        ((0, 0, -0.3), (0.4, 0.2, 0.4), 2),
    ],
)
def test_buoyancy_is_that_of_the_wet_volume(start, end, diameter):
    member = fr.Member(fr.WORLD, start, end, diameter)
    state = fr.equilibrium(in_water(member))
    points, volume, wet = wet_points(start, end, diameter, lambda _: 0)
    whole = RHO * G * volume * len(points)
    assert_allclose(state[member].force, (0, 0, whole * wet.mean()), atol=3e-4 * whole)
    moment = np.cross(points[wet].sum(axis=0), (0, 0, RHO * G * volume))
    assert_allclose(state[member].torque, moment, atol=1e-3 * whole)
    assert state.energy.potential == approx(-RHO * G * volume * points[wet, 2].sum(), rel=3e-3)


@pytest.mark.parametrize("draft", [1, 0.7])
def test_an_upright_buoy_has_its_metacentric_height(draft):
    radius, mass, inertia = 3, RHO * np.pi * 9 * draft, 9e4
    body = fr.RigidBody(mass, [inertia] * 3, center_of_mass=(0, 0, 0.2))
    member = fr.Member(body, (0, 0, -draft), (0, 0, 2 - draft), 2 * radius, normal_added_mass=0)
    height = radius**2 / (4 * draft) - draft / 2 - 0.2
    expected = sorted([G / draft, *[mass * G * height / inertia] * 2])
    assert_allclose((2 * np.pi * fr.modes(in_water(member)).frequencies) ** 2, expected, rtol=1e-5)


def test_a_log_heaves_and_pitches_with_half_its_added_mass():
    mass = RHO * np.pi / 8 * 12
    log = fr.RigidBody(mass, (mass / 8, 20 * mass, 20 * mass), position=(0, 0, 0.3))
    found = fr.modes(in_water(fr.Member(log, (-6, 0, 0), (6, 0, 0), 1, normal_added_mass=0.8)))
    # The waterplane's second moment is 144 m⁴, and the wet volume's moment about the axis 1 m⁴.
    heave, pitch = RHO * G * 12 / (1.8 * mass), RHO * G * 143 / (mass * (20 + 0.8 * 12))
    assert_allclose((2 * np.pi * found.frequencies[-2:]) ** 2, [pitch, heave], rtol=1e-5)


def test_a_driven_member_in_waves_feels_morisons_load(within):
    body = fr.DrivenBody((2 + 0.3 * fr.t, 1, -6 - 0.1 * fr.t**2), angles=(0, 0, 0.4 * fr.t))
    ends = {"end_drag": (0.8, 2), "end_added_mass": (0.5, 3)}
    member = fr.Member(body, START, END, 0.6, normal_added_mass=0.7, **ends)
    waves = [fr.RegularWave(2, 7, heading=0.4), fr.RegularWave(1, 4, heading=2)]
    result = fr.simulate(model := in_water(member, depth=30, waves=waves), 3, save_every=1)
    area, length = np.pi * 0.09, np.linalg.norm(END - START)
    for time in result.time:
        state, force, torque = result.at(time), 0, 0
        axes, spin = rotation_matrix(state[body].orientation), state[body].angular_velocity
        axis = axes @ (END - START) / length
        for k, fraction in enumerate([0, 1, *(np.arange(100) + 0.5) / 100]):
            arm = axes @ (START + fraction * (END - START))
            u, rate, gradient = airy(state[model.water].waves, 30, state[body].position + arm, time)
            gain = rate + gradient @ u
            slip = u - state[body].velocity - np.cross(spin, arm)
            lag = gain - (0, 0, -0.2) - np.cross(spin, np.cross(spin, arm))
            if k < 2:
                load = ends["end_drag"][k] * area / 2 * abs(slip @ axis) * (slip @ axis) * axis
                load += ends["end_added_mass"][k] * np.pi * 0.6**3 / 12 * (lag @ axis) * axis
            else:
                slip, lag = (x - (x @ axis) * axis for x in (slip, lag))
                load = area * (gain + np.array([0, 0, G]) + 0.7 * lag)
                load = (load + 0.36 * np.linalg.norm(slip) * slip) * length / 100
            force, torque = force + RHO * load, torque + RHO * np.cross(arm, load)
        within(abs(state[member].force - force).max() / (RHO * area * length), 0.01)
        within(abs(state[member].torque - torque).max() / (RHO * area * length**2), 0.005)


def test_a_member_is_wet_up_to_the_moving_surface():
    member = fr.Member(
        fr.WORLD, (-20, 0, 0.2), (25, 9, -0.4), 1, normal_drag=0, normal_added_mass=0
    )
    model = in_water(member, waves=fr.RegularWave(2, 6), superpose=True)
    result = fr.simulate(model, 4, save_every=2)
    for time, force in zip(result.time, result[member].force, strict=True):
        points, volume, wet = wet_points(
            member.start, member.end, 1, lambda x, t=time: model.water.elevation(*x.T[:2], t)
        )
        (x, _, z), omega = points[wet].T, np.pi / 3
        phase, size = (
            omega**2 / G * x - omega * time,
            omega**2 * np.exp(omega**2 / G * z.clip(max=0)),
        )
        exact = RHO * volume * np.array([size * np.sin(phase), 0 * x, G - size * np.cos(phase)])
        assert_allclose(force, exact.sum(axis=1), atol=2e-3 * exact[2].sum())


def test_a_flat_disc_takes_the_slope_of_a_long_wave():
    disc = fr.RigidBody(RHO * np.pi * 0.1, (90, 90, 170))
    member = fr.Member(disc, (0, 0, -0.1), (0, 0, 0.1), 2, end_drag=2)
    result = fr.simulate(model := in_water(member, waves=fr.RegularWave(1, 8, ramp=16)), 24)
    x, _, z = result[disc].position.T
    level, ahead = (model.water.elevation(x + dx, 0, result.time) for dx in (0, 1e-3))
    assert_allclose(z, level, atol=0.005)
    slope = rotation_matrix(result[disc].orientation)[:, 2, 0]
    assert_allclose(slope, (ahead - level) / 1e-3, atol=0.03 * abs(slope).max())


def test_drag_follows_a_sheared_current_and_drag_only_drops_the_rest():
    member = fr.Member(fr.WORLD, (0, 0, -30), (0, 0, 4), 2, end_added_mass=1, drag_only=True)
    current = fr.Table([-20, 0], [(0, 0, 0), (2, 0, 0)])
    state = fr.equilibrium(in_water(member, current=current))
    assert_allclose(state[member].force, (RHO * 1.2 * 4 * 20 / 3, 0, 0), rtol=1e-3, atol=1e-6)
    assert state[member].torque[1] == approx(-5 * state[member].force[0], rel=1e-3)


@pytest.mark.parametrize("water", ["current", "shear"])
@pytest.mark.parametrize("end", [END, (4, -1, -1.9), (-3, 0.4, 1)])
def test_tangents_match(water, end):
    body = fr.RigidBody(9, (1, 2, 2), center_of_mass=(0.1, 0.2, 0), position=(0, 0, 1.8))
    body.velocity = (0, 0, -2)
    member = fr.Member(body, START, end, 1.5, end_drag=1, end_added_mass=(1, 2), slam=5)
    assert_tangents_match(in_water(member, **WATERS[water]), shake=0.02, rtol=1e-3)


def dropped(mass, slope, **options):
    body = fr.RigidBody(mass, [1e12] * 3, position=(0, 0, 3))
    return body, fr.Member(body, (-5, 0, -5 * slope), (5, 0, 5 * slope), 1, **options)


@pytest.mark.parametrize("slope", [0, 0.002, 0.2])
def test_no_step_jumps_over_a_slam(slope, method, within):
    options = {"slam": 5.15, "normal_drag": 0, "drag_only": True}
    body, member = dropped(4e4, slope, **options)
    body.volume = 1e-9
    # Slam on a sloping member would push it sideways, so another one slopes the other way.
    mirrored = fr.Member(body, member.start * (1, 1, -1), member.end * (1, 1, -1), 1, **options)
    result = fr.simulate(in_water(member, mirrored), 2, save_every=2, method=method)
    cosine, forces = 1 / np.hypot(1, slope), []

    def rates(_, y):
        wet = 0.5 - (y[0] + np.array([5, -5]) * (slope + 1e-9)) / cosine
        mean = np.diff(np.log1p(19 * wet.clip(0, 1)))[0] / 19 / (wet[1] - wet[0])
        forces.append(RHO * 5.15 / 2 * 10 / cosine * mean * (y[1] * cosine) ** 2)
        return y[1], forces[-1] * cosine / 2e4 - G

    exact = solve_ivp(rates, (0, 2), (3, 0), rtol=1e-9, atol=1e-9, max_step=2e-3).y[1, -1]
    within(abs(result[body].velocity[-1, 2] - exact) / (exact + 2 * G), 0.003)
    within(abs(result[member].peak_force[0] / max(forces) - 1), 0.02)


def test_nothing_slams_on_the_way_out_or_along_the_axis():
    rising, sinking = (fr.DrivenBody((0, 0, way * (3 * fr.t - 1))) for way in (1, -1))
    options = {"normal_drag": 0, "slam": 5, "drag_only": True}
    level = fr.Member(rising, (0, 0, 0), (9, 0, 0), 1, **options)
    upright = fr.Member(sinking, (0, 0, 0), (0, 0, 1), 1, **options)
    result = fr.simulate(in_water(level, upright), 1)
    assert result[level].peak_force == 0 and result[upright].peak_force < 1e-3


def test_a_rising_wave_slams_a_fixed_brace():
    brace = fr.Member(fr.WORLD, (0, -5, 0.5), (0, 5, 0.5), 1, normal_drag=0, slam=5, drag_only=True)
    result = fr.simulate(in_water(brace, waves=fr.RegularWave(4, 8)), 8, save_every=8)
    assert result[brace].peak_force == approx(RHO * 25 * (np.pi / 2) ** 2, rel=0.01)


def test_a_tumbling_buoy_without_drag_keeps_its_energy(method):
    body = fr.RigidBody(5000, (2e4, 2e4, 3e4), angular_velocity=(0.5, 1, 0), position=(0, 0, 1))
    member = fr.Member(body, START, END, 1.2, normal_drag=0, normal_added_mass=0)
    energy = fr.simulate(in_water(member), 10, method=method).energy
    assert np.ptp(energy.total) < 2e-3 * np.ptp(energy.kinetic)


def test_members_are_stored_resumed_pickled_and_drawn(tmp_path):
    body, member = dropped(3000, 0.05, slam=3, end_drag=1)
    pile = fr.Member(fr.WORLD, (9, 0, -9), (9, 0, 2), 1)
    leg = fr.Member(body, (0, 0, 0), (0, 0, -2), 0.5)
    model = in_water(member, leg, pile, waves=fr.Jonswap(1, 6, count=20))
    whole = fr.simulate(model, 2, save_every=0.25)
    fr.simulate(model, 1, save_every=0.25, output=tmp_path / "run.h5")
    resumed = fr.simulate(
        pickle.loads(pickle.dumps(model)), 2, output=tmp_path / "run.h5", resume=True
    )
    for name in "member1", "member3":
        assert_allclose(
            resumed[name].force, whole[name].force, atol=0.01 * whole[name].peak_force[0]
        )
    for record, volume in ((resumed["rigid_body1"], 10.51), (resumed["member3"], 11)):
        vertices, triangles = geometry.own_surface(record)
        enclosed = (area_vectors(vertices[triangles]) * vertices[triangles[:, 0]]).sum() / 3
        assert enclosed == approx(np.pi / 4 * volume, rel=0.02)


def test_a_member_needs_water_and_a_body_with_only_drag_members_needs_a_volume():
    _, member = dropped(100, 0, drag_only=True)
    dry = fr.Model()
    dry.add(member)
    with pytest.warns(fr.FemrigidWarning, match="Member 'member1' does nothing"):
        assert not fr.simulate(dry, 1)[member].force.any()
    with pytest.warns(fr.FemrigidWarning, match="it has no volume"):
        fr.simulate(in_water(member), 3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"body": fr.PointMass(1, (0, 0, 0))}, "body is .* Give a RigidBody"),
        ({"end": (0, 0, 0)}, "no axis"),
        ({"start": (0, 0)}, "start is"),
        ({"diameter": 0}, "diameter is 0"),
        ({"end_drag": (1, 2, 3)}, "end_drag is .* two for the start and the end"),
        ({"end_added_mass": (1, -1)}, "end_added_mass is"),
        ({"slam": np.nan}, "slam is nan"),
        ({"drag_only": "yes"}, "drag_only is"),
    ],
)
def test_bad_values_are_refused_by_name(options, message):
    given = {"body": fr.WORLD, "start": (0, 0, 0), "end": (1, 0, 0), "diameter": 1}
    with pytest.raises(fr.ModelError, match=message):
        fr.Member(**given | options)
