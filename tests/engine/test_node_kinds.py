"""Generalized coordinates and first-order states, in elements that the package does not know."""

from functools import cache

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from pytest import approx
from scipy.linalg import expm

import femrigid as fr
from femrigid.results.fields import FieldInfo
from femrigid.symbolic.law import FullLaw, Inputs
from tests.extension import Built, element_of, in_orbit, model_of
from tests.tangents import assert_tangents_match

KEPT = FieldInfo(restart=True)


def report(self, context, node, width):
    def read(frames):
        return {"value": frames.q[:, node, :width], "rate": frames.v[:, node, :width]}

    context.report(self, "own", read, {"value": KEPT, "rate": KEPT})


def coordinates(element, parameters, value, rate=0.0, scale=1.0):
    def build(self, context):
        q = context.start(self, "value", np.array(value, float))
        v = context.start(self, "rate", rate + 0 * q) * (context.regime == "motion")
        (node,) = context.builder.coordinates(q, v, scale=scale)
        context.builder.add(element, [node], parameters)
        report(self, context, node, len(q))

    return Built(build)


@cache
def oscillator():
    inputs = Inputs()
    x, (mass, stiffness, force) = inputs.coordinates(1), inputs.parameters("m k f")
    energy = stiffness * x.value[0] ** 2 / 2 - force * x.value[0]
    return element_of(inputs, FullLaw(kinetic=mass * x.rate[0] ** 2 / 2, energy=energy))


def test_an_oscillator_on_one_coordinate_ignores_the_orbit(method):
    model = in_orbit(coordinates(oscillator(), [2, 18, 0], [0.5]))
    result = fr.simulate(model, 5, method=method, tolerance=1e-9)
    assert_allclose(result["own"].value[:, 0], 0.5 * np.cos(3 * result.time), atol=1e-4)


def test_it_has_one_degree_of_freedom_and_one_mode():
    model = model_of(coordinates(oscillator(), [2, 18, 9], [3.0]))
    found, system = fr.modes(model), fr.assemble(model)
    assert found.equilibrium["own"].value == approx([0.5])
    assert found.frequencies == approx([3 / (2 * np.pi)]) and found.shapes.shape == (1, 1)
    assert (system.mass.toarray(), system.stiffness.toarray()) == (approx(2), approx(18))
    assert system.dofs("own").tolist() == [0]


def test_a_mass_that_depends_on_the_coordinates_follows_lagrange(method):
    """A free particle in polar coordinates goes in a straight line."""
    inputs = Inputs()
    x = inputs.coordinates(2)
    polar = element_of(
        inputs, FullLaw(kinetic=(x.rate[0] ** 2 + (x.value[0] * x.rate[1]) ** 2) / 2)
    )
    model = model_of(coordinates(polar, [], [1.0, 0.0], np.array([0.0, 1.0])))
    result = fr.simulate(model, 2, method=method, tolerance=1e-8)
    radius, angle = result["own"].value.T
    assert_allclose(radius * np.exp(1j * angle), 1 + 1j * result.time, atol=1e-4)


def test_a_coordinate_without_a_scale_does_not_bound_the_step():
    steps = [
        fr.simulate(
            model_of(coordinates(oscillator(), [1, 1e4, 0], [1.0], scale=scale)), 1, save_every=1
        ).stats.steps
        for scale in (1.0, None)
    ]
    assert steps[1] < 20 < 500 < steps[0]


@cache
def standard_linear_solid():
    """A spring beside a spring and a dashpot in series, along x. The state is the dashpot's
    travel."""
    inputs = Inputs()
    end, travel = inputs.point(), inputs.states(1)
    relaxed, added, tau, rest = inputs.parameters("relaxed added tau rest")
    x = end.position[0] - rest
    stretch = x - travel.value[0]
    force = -relaxed * x - added * stretch
    law = FullLaw(forces={end: sp.Matrix([force, 0, 0]), travel: [stretch / tau]}, outputs=[force])
    return element_of(inputs, law)


def solid(end, tau, rest=0.0):
    def build(self, context):
        point = context.builder.dependent(context.site(end))
        (node,) = context.builder.states(context.start(self, "value", np.zeros(1)), scale=0.1)
        own = context.builder.add(standard_linear_solid(), [point, node], [100, 300, tau, rest])
        report(self, context, node, 1)
        context.add_fields(self, lambda frames: {"force": frames.output(own)[:, 0, 0]}, {})

    return Built(build)


def relaxation_error(**settings):
    end = fr.DrivenPoint((0.1, 0, 0))
    result = fr.simulate(model_of(end, solid(end, 0.5)), 2, save_every=0.5, **settings)
    return abs(result["own"].force + 10 + 30 * np.exp(-result.time / 0.5)).max()


def test_a_standard_linear_solid_relaxes_exponentially(method):
    assert relaxation_error(method=method) < 1e-4 * 40
    assert relaxation_error(method=method, tolerance=1e-9) < 1e-6 * 40


@pytest.mark.parametrize(("method", "order"), [("implicit", 3), ("explicit", 2)])
def test_it_does_so_at_the_order_of_the_method(method, order):
    coarse, fine = (relaxation_error(method=method, step=step) for step in (0.025, 0.0125))
    assert np.log2(coarse / fine) == approx(order, abs=0.1)


def loaded(tau):
    bob = fr.PointMass(4, (0, 0, 0), name="bob")
    return model_of(bob, solid(bob, tau), gravity=(5, 0, 0))


@pytest.mark.parametrize("tau", [1e-4, 0.5, 1e7])
def test_at_rest_it_has_the_relaxed_stiffness_and_in_a_mode_the_instantaneous_one(tau):
    found = fr.modes(loaded(tau))
    rest = found.equilibrium
    assert (rest["bob"].position[0], rest["own"].value[0]) == approx((0.2, 0.2), rel=1e-8)
    assert found.frequencies == approx([np.sqrt(400 / 4) / (2 * np.pi)])
    assert fr.assemble(loaded(tau)).mass.shape == (3, 3)


def test_a_mass_on_it_follows_the_linear_system_through_a_restart(method):
    rates = np.array([[0, 1, 0, 0], [-100, 0, 75, 5], [2, 0, -2, 0], [0, 0, 0, 0]])
    model, settings = loaded(0.5), {"method": method, "tolerance": 1e-9}
    half = fr.simulate(model, 1, **settings).at(1)
    last = fr.simulate(model, 1, start=half, **settings).at(2)
    found = last["bob"].position[0], last["bob"].velocity[0], last["own"].value[0]
    assert_allclose(found, expm(2 * rates)[:3, 3], atol=2e-5)


def test_a_state_ignores_the_orbit(method):
    inputs = Inputs()
    x = inputs.states(2)
    turning = element_of(inputs, FullLaw(forces={x: [-x.value[1], x.value[0]]}))

    def build(self, context):
        (node,) = context.builder.states([1.0, 0.0], scale=1.0)
        context.builder.add(turning, [node])
        report(self, context, node, 2)

    result = fr.simulate(in_orbit(Built(build)), 6, method=method, tolerance=1e-9)
    assert_allclose(result["own"].value @ (1, 1j), np.exp(1j * result.time), atol=2e-5)


def test_their_tangents_are_exact():
    assert_tangents_match(loaded(0.5), shake=0.1)
    assert_tangents_match(model_of(coordinates(oscillator(), [2, 18, 9], [3.0])), shake=0.1)
