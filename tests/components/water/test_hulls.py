import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx

import femrigid as fr
from tests.components.water.theory import blocks

RHO, G = 1025, 9.80665
BOX = fr.Mesh.box((2, 1, 0.5))


def afloat(body, gravity=(0, 0, -G), **options):
    model = fr.Model(gravity)
    model.add(fr.Water(**options))
    return model, model.add(body)


@pytest.mark.parametrize("heel", [0.05, 0.4])
@pytest.mark.parametrize("place", [(0, 0, 0), (5e6, -2e5, 3e3)])
def test_righting_moment_follows_the_wall_sided_formula(heel, place):
    turn = np.cos(heel / 2), np.sin(heel / 2), 0, 0
    body = fr.RigidBody.from_mesh(BOX, RHO / 2, position=place, orientation=turn)
    radius = 1 / (12 * 0.25)
    lever = np.sin(heel) * (radius - 0.125 + radius / 2 * np.tan(heel) ** 2)
    force = fr.assemble(afloat(body, surface=place[2])[0]).force
    assert_allclose(force, [0, 0, 0, -RHO / 2 * G * lever, 0, 0], atol=1e-8)


def test_square_log_of_half_the_density_floats_on_its_edge():
    model, log = afloat(fr.RigidBody.from_mesh(fr.Mesh.box((9, 1, 1)), RHO / 2))
    up = fr.spatial.rotation_matrix(fr.equilibrium(model)[log].orientation)[2]
    assert_allclose(abs(up), [0, 0.5**0.5, 0.5**0.5], atol=1e-6)


@pytest.mark.parametrize("depth", [0.3, 50])
def test_sunk_mesh_is_lifted_at_its_centroid_against_any_gravity(depth):
    gravity = np.array([2, -1, -9])
    body = fr.RigidBody.from_mesh(BOX, 2000, position=(0, 0, -depth), center_of_mass=(0.3, 0, 0))
    force = fr.assemble(afloat(body, gravity)[0]).force
    assert_allclose(force[:3], (2000 - RHO) * gravity)
    assert_allclose(force[3:], np.cross((-0.3, 0, 0), -RHO * gravity), atol=1e-9)


def test_given_volume_or_centre_overrides_the_mesh():
    sunk = {"position": (0, 0, -9)}
    bodies = {
        (0, 0): fr.RigidBody(1, (1, 1, 1), mesh=BOX, **sunk),
        (0.2, 0): fr.RigidBody.from_mesh(BOX, mass=1, volume=0.2, **sunk),
        (1, -0.1): fr.RigidBody.from_mesh(BOX, mass=1, center_of_buoyancy=(0.1, 0, 0), **sunk),
    }
    for (volume, moment), body in bodies.items():
        force = fr.assemble(afloat(body)[0]).force
        assert_allclose(force[[2, 4]], G * np.array([RHO * volume - 1, RHO * moment]), atol=1e-9)


@pytest.mark.parametrize(("hatch", "volume"), [(True, 125), (False, 98)])
def test_sealed_cavity_stays_dry_and_an_open_one_floods(hatch, volume):
    filled = np.ones((5, 5, 5), bool)
    filled[1:4, 1:4, 1:4], filled[2, 2, 2], filled[2, 2, 4] = False, True, hatch
    body = fr.RigidBody.from_mesh(blocks(filled), mass=1, position=(0, 0, -6))
    assert fr.assemble(afloat(body)[0]).force[2] == approx(G * (RHO * volume - 1))


@pytest.mark.parametrize("depth", [1.05, 9])
def test_curved_mesh_of_the_waters_density_is_weightless(depth):
    corners = np.array([(1, 1, 1), (-1, 1, -1), (1, -1, -1), (-1, -1, 1)]) / 3**0.5
    middles = 1.3 * (corners[[0, 1, 0, 0, 1, 2]] + corners[[1, 2, 2, 3, 3, 3]]) / 2
    mesh = fr.Mesh([*corners, *middles], [range(10)])
    body = fr.RigidBody.from_mesh(mesh, RHO, position=(0, 0, -depth))
    assert_allclose(fr.assemble(afloat(body)[0]).force, 0, atol=1e-8)


def test_drag_and_added_mass_act_on_the_wet_fraction_at_its_centre():
    body = fr.RigidBody.from_mesh(
        BOX, RHO / 5, position=(0, 0, 0.15), drag_area=3, added_mass_coefficient=0.7
    )
    system = fr.assemble(afloat(body, current=(2, 0, 0))[0])
    drag = 0.2 * RHO / 2 * 3 * 4
    assert_allclose(system.force, [drag, 0, 0, 0, -0.2 * drag, 0], atol=1e-9)
    assert system.mass[2, 2] == approx(0.2 * RHO * 1.7)


def test_tumbling_box_keeps_its_energy():
    body = fr.RigidBody.from_mesh(BOX, 600, position=(0, 0, 1.5), angular_velocity=(2, 1, 0.5))
    energy = fr.simulate(afloat(body)[0], 4, tolerance=1e-8).energy
    assert np.ptp(energy.total) < 1e-4 * energy.kinetic.max()


@pytest.mark.parametrize("waves", [fr.RegularWave(0.01, 5), fr.Jonswap(0.01, 7)])
@pytest.mark.parametrize("x", [7, 3e5])
def test_held_barge_feels_the_froude_krylov_force(waves, x, within):
    length, beam, draft, depth = 20, 4, 2, 12
    barge = fr.RigidBody.from_mesh(fr.Mesh.box((length, beam, 4)), RHO / 2, position=(x, 0, 0))
    model, _ = afloat(barge, depth=depth, waves=waves)
    weld = model.add(fr.Weld(fr.WORLD, barge))
    result = fr.simulate(model, 7, save_every=0.5)
    amplitude, k, _, omega, phase = result[model.water].waves.T
    angle = k * x + phase - np.outer(result.time, omega)
    size = RHO * G * amplitude * beam * 2 * np.sin(k * length / 2) / k / np.cosh(k * depth)
    heave = np.cos(angle) @ (size * np.cosh(k * (depth - draft)))
    surge = np.sin(angle) @ (size * (np.sinh(k * depth) - np.sinh(k * (depth - draft))))
    for axis, exact in (0, surge), (2, heave):
        within(abs(result[weld].force[:, axis] + exact).max() / abs(exact).max(), 0.01)


def test_small_raft_rides_steep_waves(method):
    mesh = fr.Mesh.box((0.2, 0.2, 0.1))
    raft = fr.RigidBody.from_mesh(mesh, RHO / 2, drag_area=0.02, added_mass_coefficient=0.5)
    model, _ = afloat(raft, waves=fr.RegularWave(4, 8, ramp=16, heading=1))
    result = fr.simulate(model, 24, method=method)
    x, y, z = result[raft].position.T
    assert_allclose(z, model.water.elevation(x, y, result.time), atol=0.01)
