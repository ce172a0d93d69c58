"""A hull with `PotentialFlow`, beside the frequency domain and exact hydrostatics."""

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from pytest import approx
from scipy.linalg import block_diag

import femrigid as fr
from femrigid.spatial import exponential_map, rotation_matrix
from tests.components.potential_flow import made
from tests.components.potential_flow.made import (
    CENTER,
    GYRATION,
    MASS,
    RHO,
    G,
    afloat,
    harmonic,
    modal,
    yawed,
)
from tests.tangents import assert_tangents_match

SMALL = 1e-4  # m of amplitude
UP = np.array([0, 0, 1])


def small_wave(omega, heading=0.0):
    return fr.RegularWave(2 * SMALL, 2 * np.pi / omega, heading=heading, ramp=30)


def assert_moves_as(result, exact, omega, name="hull", point=CENTER, yaw=0.0):
    found = harmonic(result.time, modal(result[name], point, yaw), omega) / SMALL
    assert_allclose(found * GYRATION, exact * GYRATION, atol=0.01 * abs(exact * GYRATION).max())


@pytest.mark.parametrize("omega", [0.6, 1.2, 2.0])
def test_all_six_modes_move_as_in_the_frequency_domain(omega, method):
    model = afloat(made.body(), waves=small_wave(omega, np.pi / 3))
    result = fr.simulate(model, 200, save_every=0.4, method=method)
    assert_moves_as(result, made.motion(omega, np.pi / 3), omega)


@pytest.mark.parametrize("follow", [None, 200])
def test_place_yaw_origin_surface_and_density_change_only_the_phase(follow):
    omega, yaw, origin, place = 1.2, 2.0, np.array([3.0, -2, 5]), np.array([4e5, -2e5, 7])
    scale, axes = 1.5, rotation_matrix(yawed(yaw))
    hull = fr.RigidBody(
        scale * MASS,
        scale * made.MOMENTS,
        center_of_mass=origin + made.CENTER_OF_MASS,
        position=place - axes @ origin,
        orientation=yawed(yaw),
        name="hull",
    )
    waves, water = small_wave(omega, yaw + np.pi / 3), {"surface": 7, "density": scale * RHO}
    model = afloat(hull, None, waves, water, origin=origin, follow=follow)
    result = fr.simulate(model, 200, save_every=0.4)
    lag = np.exp(1j * result[model.water].waves[0, 1:3] @ place[:2])
    assert_moves_as(
        result, made.motion(omega, np.pi / 3) * lag, omega, "hull", origin + CENTER, yaw
    )


def test_the_reported_load_is_what_accelerates_the_body():
    hull = made.body(orientation=(1, 0.05, 0.03, 0.4), angular_velocity=(0, 0, 0.2))
    model = afloat(hull, made.data(drift=made.drift_table()), fr.RegularWave(1, 5), follow=40)
    model.water.current = (0.3 * sp.sin(fr.t), 0.2, 0)
    result = fr.simulate(model, 3, save_every=0.01, tolerance=1e-8)
    body, flow = result["hull"], result["flow"]
    rotation = rotation_matrix(body.orientation)
    arm = rotation @ hull.center_of_mass
    momentum = MASS * (body.velocity + np.cross(body.angular_velocity, arm))
    spin = np.einsum("fij,j,fkj,fk->fi", rotation, made.MOMENTS, rotation, body.angular_velocity)
    force, torque = (np.gradient(x, result.time, axis=0)[1:-1] for x in (momentum, spin))
    assert_allclose(flow.force[1:-1], force + MASS * G * UP, atol=1e-3 * abs(force).max())
    about_mass = flow.torque - np.cross(arm, flow.force)
    assert_allclose(about_mass[1:-1], torque, atol=1e-3 * abs(torque).max())


def test_the_tangent_is_that_of_the_force():
    hull = made.body(
        orientation=(1, 0.1, -0.2, 0.5), velocity=(1, 2, 3), angular_velocity=(1, 2, 1)
    )
    other = fr.RigidBody(MASS, made.MOMENTS, orientation=(1, 0, 0.1, 0.5))
    model = afloat([hull, other], pair(), water={"current": (0.4 + sp.sin(fr.t), 0.2, 0)}, follow=9)
    assert_tangents_match(model, shake=0.05, rtol=1e-5)


# A box of 12 × 6 × 5 m, half under water, whose centre of mass is low and off the middle.
BOX, BOX_MASS = fr.Mesh.box((12, 6, 5)), RHO * 180


def box_data(center=(0, 0, 0), **options):
    x, y, z = center
    stiffness, rises = np.zeros((6, 6)), np.array([1, -y, x])
    own = 72 * np.outer(rises, rises) + np.diag([0, 216, 864])
    stiffness[2:5, 2:5] = RHO * G * (own + np.diag([0, 1, 1]) * 180 * (-1.25 - z))
    hydrostatics = {"stiffness": stiffness, "volume": 180, "center_of_buoyancy": (0, 0, -1.25)}
    return made.data(**(hydrostatics | {"center": center} | options))


def box(solid=False, **options):
    options = {"center_of_mass": (0.02, 0.01, -1.2), "name": "hull", **options}
    body = fr.RigidBody.from_mesh(BOX, mass=1.002 * BOX_MASS, **options)
    return body if solid else fr.RigidBody(body.mass, body.inertia, **options)


@pytest.mark.parametrize("center", [(0, 0, 0), (2, -1, -3)])
def test_it_floats_as_its_mesh_does_from_any_start_and_about_any_center(center):
    (pond := fr.Model()).add(fr.Water())
    pond.add(box(solid=True))
    start = {"position": (3, 4, 0.5), "orientation": exponential_map((0.1, -0.2, 1.0))}
    states = fr.equilibrium(pond), fr.equilibrium(afloat(box(**start), box_data(center)))
    exact, found = (
        [x["hull"].position[2], *rotation_matrix(x["hull"].orientation)[2, :2]] for x in states
    )
    assert found == approx(exact, rel=0.02, abs=3e-4) and min(np.abs(exact)) > 4e-3


def test_a_mesh_keeps_its_buoyancy_and_takes_added_mass_and_waves_from_the_data():
    bare = afloat(box(), box_data(), small_wave(1.2))
    wrong = box_data(volume=1, stiffness=made.stiffness())
    solid = afloat(box(solid=True, added_mass_coefficient=2), wrong, small_wave(1.2))
    assert fr.modes(solid).frequencies == approx(fr.modes(bare).frequencies, rel=2e-3)
    found, exact = (
        harmonic(x.time, modal(x["hull"]), 1.2) * GYRATION
        for x in (
            fr.simulate(m, 60, save_every=0.4, start=fr.equilibrium(m)) for m in (solid, bare)
        )
    )
    assert_allclose(found, exact, atol=0.01 * abs(exact).max())


def test_a_volume_keeps_its_buoyancy_and_its_drag_in_the_waves():
    options = {"position": (0, 0, -10), "volume": 3, "drag_area": 2, "added_mass_coefficient": 1}
    hull, zeros = fr.RigidBody(1000, (1e3, 1e3, 1e3), **options), np.zeros((1, 6, 6))
    data = fr.HydroData([9], zeros, zeros, excitation=fr.Rao([1], [0], zeros[:, :1]))
    model = afloat(hull, data, fr.RegularWave(2, 10), origin=(0, 0, 10))
    weld = model.add(fr.Weld(hull, fr.WORLD))
    result, omega = fr.simulate(model, 10, save_every=0.5), np.pi / 5
    speed, phase = omega * np.exp(-10 * omega**2 / G), omega * result.time
    drag = RHO * speed**2 * np.array([np.cos(phase), 0 * phase, -np.sin(phase)]).T
    assert_allclose(result[weld].force, drag + (3 * RHO - 1000) * G * UP, atol=1)


def test_a_neutral_hull_goes_with_a_current_that_changes(method):
    data = made.data(center_of_buoyancy=made.CENTER_OF_MASS)
    model = afloat(made.body(), data, water={"current": (sp.sin(fr.t / 10), 0, 0)})
    result = fr.simulate(model, 40, method=method)
    exact = np.outer(10 * (1 - np.cos(result.time / 10)), (1, 0, 0))
    assert_allclose(result["hull"].position, exact, atol=5e-3)


def test_a_steady_current_puts_no_load_on_a_held_hull():
    model = afloat(fr.DrivenBody((0, 0, 0)), water={"current": (1, 2, 0)})
    assert_allclose(fr.simulate(model, 9)["flow"].force - (0, 0, MASS * G), 0, atol=1e-6)


def pair(coupling=0.4):
    """Two hulls in one place, of which each pushes the other."""
    one, blend = made.data(), np.array([(1, coupling), (coupling, 1)])
    loads = np.concatenate([one.excitation.values, 0.5j * one.excitation.values], axis=2)
    return fr.HydroData(
        one.periods,
        np.kron(blend, one.added_mass),
        np.kron(blend, one.damping),
        stiffness=block_diag(one.stiffness, one.stiffness),
        excitation=fr.Rao(one.periods, made.HEADINGS, loads),
        center=CENTER,
        volume=[one.volume] * 2,
        center_of_buoyancy=one.center_of_buoyancy,
    )


@pytest.mark.parametrize("held", [False, True])
def test_coupled_bodies_move_each_other(held, method):
    omega, (mass, restoring), origin = 1.2, made.own_matrices(), np.array([5.0, 0, 1])
    options = {"center_of_mass": made.CENTER_OF_MASS + origin, "position": -origin}
    other = fr.DrivenBody(-origin) if held else fr.RigidBody(MASS, made.MOMENTS, **options)
    model = afloat([made.body(), other], pair(), small_wave(omega), origin=[(0, 0, 0), origin])
    result = fr.simulate(model, 200, save_every=0.4, method=method)
    water = omega**2 * np.kron([(1, 0.4), (0.4, 1)], made.radiation(omega).conj())
    dynamic = np.kron(np.eye(2), restoring - omega**2 * mass) - water
    loads, free = np.kron([1, 0.5j], made.excitation(omega, 0)), slice(6 if held else 12)
    exact = np.linalg.solve(dynamic[free, free], loads[free])
    assert_moves_as(result, exact[:6], omega)
    assert result["flow"].force.shape[1:] == (2, 3)
    assert_allclose(harmonic(result.time, result["flow"].excitation, omega), SMALL * loads, 1e-6)
    if held:
        force = harmonic(result.time, result["flow"].force[:, 1], omega) / SMALL
        assert_allclose(force, (loads + water[:, :6] @ exact)[6:9], atol=0.01 * MASS)
    else:
        assert_moves_as(result, exact[6:], omega, other, origin + CENTER)


def test_a_stiff_flexible_hull_moves_as_the_rigid_one():
    mesh, found = fr.Mesh.box((12, 8, 3)), []
    options = {"position": (0, 0, 0.1), "name": "hull"}
    rigid = fr.RigidBody.from_mesh(mesh, 500, **options)
    for hull in rigid, fr.FlexibleBody(mesh, 500, 2e11, 0.3, modes=2, **options):
        model = afloat(hull, box_data((1, 0, -1)), fr.RegularWave(0.2, 6, ramp=3))
        model.add(fr.HydroMatrices(hull.point((6, 4, 1.5)), damping=[1e5] * 6))
        found.append(fr.simulate(model, 6, save_every=2)["hull"].position)
    assert_allclose(*found, atol=1e-3 * abs(found[0]).max())


def test_a_member_that_the_data_cover_adds_only_drag():
    def heave(drag):
        model = afloat(hull := made.body(position=(0, 0, 0.3)))
        model.add(fr.Slider(fr.WORLD, hull, (0, 0, 0), (0, 0, 1)))
        model.add(drag(hull))
        return fr.simulate(model, 20, save_every=0.5)[hull].position[:, 2]

    found = heave(lambda x: fr.Member(x, (-5, 0, -3), (5, 0, -3), 3, normal_drag=9, drag_only=True))
    exact = heave(lambda x: fr.HydroMatrices(x.point(), quadratic_damping=[135 * RHO] * 6))
    assert_allclose(found, exact, atol=1e-4)
