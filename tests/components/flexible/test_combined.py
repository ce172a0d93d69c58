"""A flexible body with the other features and analyses."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx

import femrigid as fr
from tests.extension import model_of
from tests.fem.parts import AREA, DENSITY, MASS, MODULUS, MOMENT, WEIGHTLESS, bar

COARSE, EI = bar((10, 1, 1)), MODULUS * MOMENT


def beam(mesh=COARSE, modulus=MODULUS, ratio=0, **options):
    return fr.FlexibleBody(mesh, DENSITY, modulus, ratio, **{"modes": 4, **options})


def pushed(force, **options):
    body = beam(name="beam", **options)
    root, tip = fr.Weld(fr.WORLD, body.interface("-x")), body.interface("+x", name="tip")
    return model_of(root, fr.Force(tip.point(), (0, 0, force)), **WEIGHTLESS)


@pytest.mark.parametrize(
    ("options", "angle"), [({"stiffness": 1e5}, 10 * MASS / 1e5), ({"limits": (-1, 0.01)}, 0.01)]
)
def test_a_hinge_s_spring_or_stop_holds_it(options, angle):
    body = beam()
    hinge = fr.Hinge(fr.WORLD, body.interface("-x"), (-1, 0, 0), (0, 1, 0), **options)
    rest = fr.equilibrium(model_of(hinge))
    assert rest[hinge].angle == approx(angle, abs=1e-3)
    sag = 2 * np.sin(rest[hinge].angle) + 10 * MASS / EI
    assert rest[body.interface("+x")].position[2] == approx(-sag, rel=1e-3)


def test_a_linear_model_has_its_compliance_and_its_resonance():
    model = pushed(push := fr.Input(0))
    plant = fr.linearize(model, [push], [(model["tip"], "position", 2)])
    first = 1.8751**2 / (2 * np.pi) * np.sqrt(EI / (MASS * 2**3))
    assert plant.response([0])[0, 0, 0] == approx(2**3 / (3 * EI), rel=3e-3)
    assert abs(plant.poles[0]) == approx(2 * np.pi * first, rel=3e-3)


@pytest.mark.parametrize("width", [0.1, 0.06], ids=["oblong", "square"])
def test_sensitivities_follow_beam_theory(width):
    def build(modulus, length, depth):
        mesh = fr.Mesh.box((length, width, depth), divisions=(10, 2, 2))
        return pushed(100, mesh=mesh, modulus=modulus)

    given = {"modulus": MODULUS, "length": 2, "depth": 0.06}
    found = fr.sensitivity(build, given, lambda rest: rest["tip"].position[2])
    powers = [found.derivatives[name] * value / found.value for name, value in given.items()]
    assert powers == approx([-1, 3, -3], abs=0.01)


def test_an_input_steers_it_step_by_step():
    run = fr.Simulation(pushed(push := fr.Input(0), damping_ratio=5))
    push.value = 1000
    for _ in range(5):
        run.advance(0.1)
    assert run.state["tip"].position[2] == approx(1000 * 2**3 / (3 * EI), rel=3e-3)


def test_frames_within_a_step_have_the_stress_of_their_instant():
    """It is so stiff that it follows the load, and the steps are far longer than the frames."""
    model = pushed(1000 * fr.t**3, modulus=1e16)
    result = fr.simulate(model, 1, save_every=2e-4)
    assert result.stats.steps < 1000
    found = fr.stress(result, model["beam"]).probe((0, 0, -0.03))[:, 0]
    assert_allclose(found, 1000 * result.time**3 * 0.03 / MOMENT, atol=0.01 * 30 / MOMENT)


def test_a_member_on_an_interface_bends_it():
    body, water = beam(position=(0, 0, -5)), fr.Water(density=1000)
    body.density = 1000
    can = fr.Member(body.interface("+x"), (0, -0.5, 0), (0, 0.5, 0), 0.2)
    rest = fr.equilibrium(model_of(fr.Weld(fr.WORLD, body.interface("-x")), can, water))
    lift = 1e4 * np.pi * 0.1**2
    assert rest[can.body].position[2] + 5 == approx(lift * 2**3 / (3 * EI), rel=3e-3)


def test_potential_flow_acts_on_its_mean_axes_and_is_left_out_of_its_stress():
    mesh, added = fr.Mesh.box((4, 2, 1), divisions=(2, 1, 1)), np.diag([0, 0, 6000.0, 0, 0, 0])
    data = fr.HydroData([1, 3, 10], [added] * 3, [0 * added] * 3, added_mass_infinite=added)
    body = fr.FlexibleBody(mesh, 512.5, 1e10, 0.3, modes=2, name="raft")
    found = fr.modes(model_of(fr.Water(), fr.PotentialFlow(body, data)), 3)
    heave = np.sqrt(10250 * 8 / (4100 + 6000)) / (2 * np.pi)
    assert abs(found.frequencies / heave - 1).min() < 1e-3
    result = fr.simulate(model_of(fr.Water(), fr.PotentialFlow(body, data)), 0.1)
    with pytest.warns(fr.FemrigidWarning, match="'raft' may also bear a load of PotentialFlow"):
        assert np.isfinite(fr.stress(result, body).peak).all()


def test_oblateness_is_no_load_that_is_left_out_but_the_air_is():
    body = beam(position=(6.6e6, 0, 0), velocity=(0, 7770, 0))
    gravity = fr.CentralGravity(3.986e14, radius=6.378e6, j2=1.083e-3)
    found = fr.stress(fr.simulate(model_of(body.interface("+x"), gravity=gravity), 1), body)
    tide = DENSITY * 3.986e14 / 6.6e6**3
    assert found.probe((0, 0, 0))[-1, 0] == approx(tide, rel=0.01)
    body = beam(drag_area=AREA)
    result = fr.simulate(model_of(body, fr.Atmosphere(wind=(5, 0, 0))), 0.01)
    with pytest.warns(fr.FemrigidWarning, match=r"a load of Atmosphere 'atmosphere1' \(drag"):
        fr.stress(result, body)
