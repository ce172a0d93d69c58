"""A flexible body as a description: its interfaces, settings, copies and stored runs."""

import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx

import femrigid as fr
from femrigid.components.flexible import flexible
from tests.extension import model_of
from tests.fem.parts import MASS, MODULUS, STEEL, WEIGHTLESS, bar, plucked

COARSE = bar((6, 1, 1))


def sag(modulus):
    return fr.equilibrium(plucked(modulus))["tip"].position[1]


def test_one_place_is_one_interface():
    body = fr.FlexibleBody(COARSE, *STEEL)
    assert body.interface("+x") is body.interface("+x") is not body.interface("-x")
    assert body.interface((0, 0, 1)) is body.interface(np.array([-0.0, 0, 1]))


def test_an_interface_starts_where_it_is_said_to_with_the_motion_there():
    moving = {"position": (1, 2, 3), "orientation": (1, 0, 0, 1), "angular_velocity": (0, 0, 2)}
    body = fr.FlexibleBody(COARSE, *STEEL, **moving)
    places = body.interface("+x"), body.interface((1, 0, 0)), body.interface((0.5, 0, 0.2))
    state = fr.Simulation(model_of(*places)).state
    assert_allclose([state[x].position for x in places], [(1, 3, 3), (1, 3, 3), (1, 2.5, 3.2)])
    assert_allclose([state[x].velocity[0] for x in places], [-2, -2, -1])
    assert_allclose(state[places[2]].orientation, state[body].orientation)


def test_an_interface_with_nothing_on_it_has_results_too(tmp_path):
    """They follow from the amplitudes, and agree with those of one that is in the model."""
    body = fr.FlexibleBody(COARSE, *STEEL, angular_velocity=(1, 0, 2), name="beam")
    model = model_of(fr.Force(body.point("+x"), (0, 0, 3e4), frame="body"), **WEIGHTLESS)
    fr.simulate(model, 0.05, output=tmp_path / "run.h5")
    result, inside, outside = (
        fr.load_result(tmp_path / "run.h5"),
        *map(body.interface, ("+x", (1, 0, 0))),
    )
    assert outside not in model
    for name in "position", "velocity", "orientation", "angular_velocity":
        expected = getattr(result[inside], name)
        assert_allclose(getattr(result[outside], name), expected, atol=1e-5 * abs(expected).max())
    assert result.at(0.05)[outside].position == approx(result[inside].position[-1], abs=1e-6)


@pytest.mark.parametrize(
    "attach",
    [
        lambda body: fr.Hinge(fr.WORLD, body, (0, 0, 0), (0, 0, 1)),
        lambda body: fr.Weld(body, fr.WORLD),
        lambda body: fr.Torque(body, (0, 0, 1)),
        lambda body: fr.Member(body, (0, 0, 0), (1, 0, 0), 0.1),
    ],
)
def test_a_joint_or_a_torque_on_the_body_itself_is_refused(attach):
    with pytest.raises(fr.ModelError, match=r"FlexibleBody 'beam'.*\.interface\(where\)"):
        attach(fr.FlexibleBody(COARSE, *STEEL, name="beam"))


@pytest.mark.parametrize(
    "options",
    [
        {"modes": -1},
        {"modes": 1.5},
        {"modes": 201},
        {"damping_ratio": -0.1},
        {"center_of_mass": (0, 0, 0)},
    ],
)
def test_bad_settings_are_refused(options):
    with pytest.raises(fr.ModelError, match=f"FlexibleBody 'beam'.* {next(iter(options))} "):
        fr.FlexibleBody(COARSE, *STEEL, name="beam", **options)


def test_bad_interfaces_are_refused(monkeypatch):
    body = fr.FlexibleBody(COARSE, *STEEL, name="beam")
    with pytest.raises(fr.MeshError, match=r"FlexibleBody 'beam'.*'tip'.*'\+x'"):
        body.point("tip")
    with pytest.raises(fr.ModelError, match=r"FlexibleBody 'beam': where is \(1, 2\)"):
        body.interface((1, 2))
    with pytest.raises(fr.ModelError, match=r"It has no shape\. Give its body"):
        fr.Contact(body.interface("+x"), fr.PointMass(1, (0, 0, 0), radius=1))
    monkeypatch.setattr(flexible, "MAX_INTERFACES", 1)
    with pytest.raises(fr.ModelError, match="'beam' has 2 interfaces, and the limit is 1"):
        fr.Simulation(model_of(body.interface("-x"), body.interface("+x")))


def test_the_explicit_method_refuses_it_by_name():
    model = model_of(fr.FlexibleBody(COARSE, *STEEL, name="beam"))
    with pytest.raises(fr.ModelError, match="cannot run the vibration of FlexibleBody 'beam'"):
        fr.simulate(model, 1, method="explicit")


def test_the_basis_is_kept_until_what_it_depends_on_changes():
    model, body = (model := plucked()), model["beam"]
    first = fr.equilibrium(model)
    body.damping_ratio = 0.1
    assert fr.simulate(model, 0.01)[body].shapes is first[body].shapes
    body.youngs_modulus = 2 * MODULUS
    assert fr.equilibrium(model)["tip"].position[1] == approx(
        first["tip"].position[1] / 2, rel=1e-4
    )
    body.density, body.modes = 785, 5
    assert body.mass == approx(MASS / 10)
    assert len(fr.equilibrium(model)[body].frequencies) > len(first[body].frequencies)
    with pytest.raises(fr.ModelError, match="its mass follows from its mesh and density"):
        body.mass = 1
    with pytest.raises(fr.ModelError, match=r"poisson_ratio is 0\.6"):
        body.poisson_ratio = 0.6
    assert body.poisson_ratio == 0.3


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_of_a_model_runs_alike(clone):
    expected = fr.simulate(model := plucked(), 0.05)
    other = clone(model)
    assert other["beam"].interface("+x") is other["tip"]
    assert_array_equal(fr.simulate(other, 0.05)["tip"].position, clone(expected)["tip"].position)


def test_a_run_in_two_halves_matches_the_whole(tmp_path):
    whole = fr.simulate(plucked(), 0.1, save_every=0.01)
    expected, allowed = whole["tip"].position[-1], 2e-5
    half = fr.simulate(plucked(), 0.05, start=whole.at(0.05))
    assert half["tip"].position[-1] == approx(expected, abs=allowed)
    between = fr.simulate(plucked(), 0.045, start=whole.at(0.055))
    assert between["tip"].position[-1] == approx(expected, abs=allowed)
    options = {"save_every": 0.01, "output": tmp_path / "run.h5"}
    fr.simulate(plucked(), 0.05, **options)
    resumed = fr.simulate(plucked(), 0.1, resume=True, **options)
    assert resumed["tip"].position[-1] == approx(expected, abs=allowed)
    with pytest.raises(fr.ModelError, match="FlexibleBody 'beam'"):
        fr.simulate(plucked(2e11), 0.2, resume=True, **options)


def test_a_state_carries_its_shape_over_to_another_basis():
    rest, model = fr.equilibrium(plucked()), plucked()
    model["beam"].modes = 8
    result = fr.simulate(model, 0.05, start=rest)
    assert abs(result["tip"].position - rest["tip"].position).max() < 1e-7


def test_a_sweep_varies_its_stiffness():
    soft, stiff = fr.sweep(sag, [MODULUS, 4 * MODULUS], workers=1)
    assert soft == approx(4 * stiff, rel=1e-3)
