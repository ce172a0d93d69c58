"""A flexible body's mechanics, alone and with what attaches to it."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy.spatial.transform import Rotation

import femrigid as fr
from femrigid.spatial import rotation_matrix
from tests.extension import model_of
from tests.fem.parts import (
    AREA,
    DENSITY,
    MASS,
    MODULUS,
    MOMENT,
    RATIO,
    WEIGHTLESS,
    bar,
    in_halves,
)
from tests.tangents import assert_tangents_match

COARSE, EI = bar((10, 1, 1)), MODULUS * MOMENT


def beam(mesh=COARSE, **options):
    """Without Poisson's effect, beam theory holds closely."""
    return fr.FlexibleBody(mesh, DENSITY, MODULUS, 0, **options)


def cantilever(**options):
    body = beam(**options)
    return body, fr.Weld(fr.WORLD, body.interface("-x"), name="root"), body.interface("+x")


def test_the_tangent_is_that_of_the_forces():
    body = fr.FlexibleBody(fr.Mesh.box((2, 1, 0.7), divisions=(2, 1, 1)), 3, 40, RATIO, modes=2)
    assert_tangents_match(model_of(body.interface("-x"), body.interface((1, 0.5, 0))), shake=0.03)


def test_a_free_body_has_the_frequencies_of_its_mesh():
    found = fr.modes(model_of(beam(modes=4).interface("+x"), **WEIGHTLESS), 10).frequencies
    expected = fr.fem.modes(COARSE, DENSITY, MODULUS, 0, count=4).frequencies
    assert_allclose(found[found > 1][:4], expected, 1e-6)


def test_a_mode_dies_away_at_the_damping_ratio():
    model = model_of(body := beam(damping_ratio=0.03, modes=3), **WEIGHTLESS)
    start = fr.Simulation(model).state
    start[body].amplitudes[0], rate = 1e-4, 2 * np.pi * start[body].frequencies[0]
    result = fr.simulate(model, 0.05, start=start, save_every=1e-3)
    phase = rate * np.sqrt(1 - 0.03**2) * result.time
    expected = np.exp(-0.03 * rate * result.time) * (np.cos(phase) + 0.03 * np.sin(phase))
    assert_allclose(result[body].amplitudes[:, 0], 1e-4 * expected, atol=1e-6)


def test_a_soft_tumbling_body_keeps_its_energy_and_its_angular_momentum():
    mesh = fr.Mesh.box((1, 0.4, 0.15), divisions=(4, 2, 1))
    body = fr.FlexibleBody(mesh, 1000, 1e6, RATIO, damping_ratio=0, angular_velocity=(1, 6, 2))
    result = fr.simulate(model_of(body.interface("+x"), **WEIGHTLESS), 2, tolerance=1e-7)
    assert np.ptp(result.energy.total) < 1e-5 * result.energy.total[0]
    # Summed over the nodes of the mesh, and so without the reduced model's own terms.
    own, found = result[body], fr.stress(result, body)
    axes, places = rotation_matrix(own.orientation), found.mesh.points + found.displacement
    velocities = np.cross(own.angular_velocity[:, None] @ axes, places)
    velocities += np.tensordot(own.amplitude_rates, own.shapes, 1)
    masses = fr.fem.mass_matrix(found.mesh, 1000)[::3, ::3].toarray()
    momenta = (axes @ np.cross(places, masses @ velocities).sum(axis=1)[..., None])[..., 0]
    assert abs(found.displacement).max() > 2e-3
    assert np.ptp(momenta, axis=0).max() < 1e-4 * np.linalg.norm(momenta[0])


def test_a_stiff_body_swings_as_a_rigid_one_without_following_its_modes():
    results = []
    for body in fr.RigidBody.from_mesh(COARSE, DENSITY), fr.FlexibleBody(COARSE, DENSITY, 1e16, 0):
        end = body.interface("-x") if isinstance(body, fr.FlexibleBody) else body
        body.angular_velocity, body.velocity = (3, 0, 2), (0, 2, 0)
        result = fr.simulate(model_of(fr.BallJoint(fr.WORLD, end, (-1, 0, 0))), 2, save_every=0.5)
        results.append((result[body].position, result.stats.steps))
    assert_allclose(results[1][0], results[0][0], atol=1e-3)
    assert results[1][1] < 0.1 * 2 * result[body].frequencies[0]  # steps, against periods


def test_a_cantilever_sags_under_its_weight_and_the_weld_bears_that():
    _, root, tip = cantilever()
    rest = fr.equilibrium(model_of(root, tip))
    assert rest[tip].position[2] == approx(-10 * MASS * 2**3 / (8 * EI), rel=3e-3)
    assert rest[root].force == approx([0, 0, 10 * MASS], abs=1e-4)
    assert rest[root].torque == approx([0, -10 * MASS, 0], abs=1e-2)


def test_a_torque_turns_an_interface_however_the_body_lies():
    turn = Rotation.from_rotvec((2, -1, 1.5))
    _, root, tip = cantilever(orientation=np.roll(turn.as_quat(), 1), position=(5, 6, 7))
    rest = fr.equilibrium(model_of(root, fr.Torque(tip, turn.apply((0, 1e4, 0))), **WEIGHTLESS))
    angle = 1e4 * 2 / EI
    found = turn.inv() * Rotation.from_matrix(rotation_matrix(rest[tip].orientation))
    assert found.as_rotvec() == approx([0, angle, 0], abs=1e-3 * angle)
    # On an arc, so the tip also draws in.
    arc = 2 * np.array([np.sin(angle), 0, np.cos(angle) - 1]) / angle - (1, 0, 0)
    assert turn.inv().apply(rest[tip].position - (5, 6, 7)) == approx(arc, abs=2e-5)


def test_both_ends_can_be_welded():
    middle = (body := beam(bar((40, 1, 1)))).interface((0, 0, 0))
    welds = [fr.Weld(fr.WORLD, body.interface(end)) for end in ("-x", "+x")]
    model = model_of(*welds, fr.Force(middle.point(), (0, 0, -1e3)), **WEIGHTLESS)
    rest = fr.equilibrium(model)
    # With the deflection by shear.
    expected = 1e3 * 2**3 / (192 * EI) + 1e3 * 2 / (4 * 5 / 6 * MODULUS / 2 * AREA)
    assert rest[middle].position[2] == approx(-expected, rel=0.01)
    assert rest[welds[0]].torque[1] == approx(-1e3 * 2 / 8, rel=2e-3)
    assert abs(fr.simulate(model, 0.05, start=rest)[body].velocity).max() < 1e-6


def test_welded_parts_bend_far_as_the_elastica_does():
    """Bisshopp and Drucker (1945): at P L² = EI, the tip drops 0.3017 L and draws in 0.0564 L."""
    mesh, model, last = (
        fr.Mesh.box((1, 0.02, 0.01), divisions=(8, 1, 1)),
        model_of(**WEIGHTLESS),
        fr.WORLD,
    )
    for k in range(4):
        part = beam(mesh, modes=0, position=(k + 0.5, 0, 0))
        model.add(fr.Weld(last, part.interface("-x")))
        last = part.interface("+x")
    model.add(fr.Force(last.point(), (0, 0, -MODULUS * 0.02 * 0.01**3 / 12 / 4**2)))
    assert fr.equilibrium(model)[last].position / 4 == approx([1 - 0.0564, 0, -0.3017], abs=1e-3)


def test_a_column_loses_its_stiffness_under_the_weight_that_greenhill_found():
    critical = 7.837 * EI / (MASS * 2**2)
    squares = [
        fr.modes(model_of(cantilever()[1], gravity=(-share * critical, 0, 0)), 1).frequencies[0]
        ** 2
        for share in (0.8, 0.9)
    ]
    assert 0.9 + 0.1 * squares[1] / (squares[0] - squares[1]) == approx(1, abs=0.005)


def test_two_materials_stretch_in_series():
    mesh, moduli = in_halves(COARSE), {"left": 1e10, "right": 4e10}
    body = fr.FlexibleBody(mesh, {"left": 500, "right": 2000}, moduli, 0, modes=0)
    root, pull = fr.Weld(fr.WORLD, body.interface("-x")), fr.Force(body.point("+x"), (1e3, 0, 0))
    rest = fr.equilibrium(model_of(root, pull, **WEIGHTLESS))
    assert body.center_of_mass[0] == approx(0.3)
    assert rest[body.interface("+x")].position[0] - 1 == approx(1e3 / AREA * 1.25e-10, rel=1e-4)


@pytest.mark.parametrize("line", [fr.Tether, fr.LinkChain, fr.Rod])
def test_a_line_hangs_a_load_on_its_tip(line):
    _, root, tip = cantilever()
    cable, load = fr.Cable(1e7, 2, diameter=0.01, ei=1, gj=1), fr.PointMass(100, (1, 0, -2))
    model = model_of(root, line(cable, tip.point(), load, segments=4))
    rest = fr.equilibrium(model)
    assert rest[tip].position[2] == approx(-80 * (MASS / 8 + 104 / 3) / EI, rel=3e-3)
    assert abs(fr.simulate(model, 0.05, start=rest)[tip].velocity).max() < 1e-5


def test_a_clamped_rod_bends_and_twists_it():
    body, root, tip = cantilever(mesh=bar((10, 3, 2)))
    arm = fr.Rod(
        fr.Cable(1e9, 10, ei=1e6, gj=1e6), fr.Clamp(tip.point()), path=[(1, 0, 0), (1, 1, 0)]
    )
    rest = fr.equilibrium(model_of(root, arm))
    assert rest[root].torque == approx([50, -10 * MASS - 200, 0], abs=0.05)
    # Saint-Venant's constant for sides of 5 to 3.
    twist = 2 * rest[tip].orientation[1]
    assert twist == approx(-50 * 2 / (MODULUS / 2 * 0.2086 * 0.1 * 0.06**3), rel=0.02)
    assert fr.stress(rest, body).probe((0, 0, 0.03))[0] == approx(
        (10 * MASS / 4 + 100) * 0.03 / MOMENT, rel=0.01
    )


def test_a_winch_on_it_lifts_and_a_release_lets_it_spring_back():
    _, root, tip = cantilever(damping_ratio=8, modes=3)
    winch = fr.Winch(tip.point(), capacity=3, speed=fr.Table([0, 0.2], [0, -0.5]))
    load = fr.PointMass(200, (1, 0, -2))
    hook = fr.Release(load, time=1)
    model = model_of(
        root, fr.Tether(fr.Cable(1e7, 0.01, axial_damping=4e4), winch, hook, segments=4)
    )
    result = fr.simulate(model, 2, start=fr.equilibrium(model), save_every=0.05)
    assert result.at(0.95)[load].velocity[2] == approx(0.5, rel=0.01)
    assert result.at(0.95)[tip].position[2] == approx(-80 * (MASS / 8 + 200 / 3) / EI, rel=0.02)
    assert result[tip].position[-1, 2] == approx(-80 * MASS / 8 / EI, rel=0.02)


def test_it_floats_lies_and_orbits_as_a_rigid_body_does():
    mesh, mu = fr.Mesh.box((2, 1, 0.4), divisions=(2, 1, 1)), 3.986e14
    falling = {"position": (0, 0, 0.25)}
    orbiting = {"position": (7e6, 0, 0), "velocity": (0, 7500, 0), "orientation": (3, 0, 0, 1)}
    for others, gravity, start, duration in [
        ([fr.Water()], (0, 0, -10), falling, 1),
        ([fr.Floor(0)], (0, 0, -10), falling, 0.5),
        ([], fr.CentralGravity(mu), orbiting, 1000),
    ]:
        rigid = fr.RigidBody.from_mesh(mesh, 500, **start)
        flexible = fr.FlexibleBody(mesh, 500, 1e10, RATIO, **start)
        expected = fr.simulate(model_of(rigid, *others, gravity=gravity), duration)[rigid]
        model = model_of(flexible.interface("-z"), *others, gravity=gravity)
        found = fr.simulate(model, duration)[flexible]
        assert_allclose(found.position[-1], expected.position[-1], 1e-7, 1e-3)
        assert_allclose(found.orientation[-1], expected.orientation[-1], atol=1e-3)


def test_an_interface_that_turns_far_earns_one_warning():
    _, root, tip = cantilever(name="leaf")
    model = model_of(root, fr.Force(tip.point(), (0, 0, 0.2 * EI)), **WEIGHTLESS)
    words = r"FlexibleBody 'leaf': its interface '-x' turns 0.\d+ rad.*Split the body.*Rod"
    for run in fr.equilibrium, lambda model: fr.simulate(model, 0.2, save_every=0.1):
        with pytest.warns(fr.FemrigidWarning, match=words) as caught:
            run(model)
        assert len(caught) == 1
