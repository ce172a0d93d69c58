import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx

import femrigid as fr
from tests.extension import model_of
from tests.tangents import assert_tangents_match

EARTH, R, WIRE = fr.CentralGravity.earth(), 7e6, fr.Cable(1e5, 1e-3, axial_damping=1e3)
AHEAD = np.sqrt(EARTH.mu / R) * np.array([0, 0.6, 0.8])


def electrodynamic(value=2.0, start=lambda craft: craft, cable=WIRE, kind=fr.Tether, **options):
    craft, tip = fr.PointMass(500, (R, 0, 0), AHEAD), fr.PointMass(20, (R - 100, 0, 0), AHEAD)
    line = kind(cable, start(craft), tip, name="line")
    current = fr.ElectricCurrent(line, value, name="current", **options)
    return model_of(current, fr.MagneticDipole(name="dipole"), gravity=EARTH)


def expected(model, state):
    """The force of 1 A, and the emf, of a straight line."""
    first, last = state["line"].nodes[[0, -1]]
    middle, velocity = (first + last) / 2, state["line"].velocities[[0, -1]].mean(axis=0)
    field = model["dipole"].field(middle, state.time)
    relative = velocity - np.cross((0, 0, EARTH.spin), middle)
    return np.cross(last - first, field), np.cross(relative, field) @ (last - first)


def test_the_field_broadcasts_and_points_north_at_the_equator():
    dipole = fr.MagneticDipole(-3e-5, 0, 0, radius=6e6)
    places = 6e6 * np.array([[1, 0, 0], [0, 0, 2]])
    assert_allclose(dipole.field(places, [[0], [5], [9]]), [[(0, 0, 3e-5), (0, 0, -7.5e-6)]] * 3)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"kind": fr.LinkChain},
        {"cable": [(WIRE, 30), (fr.Cable(2e5, 2e-3, axial_damping=1e3), 70)]},
        {"start": lambda craft: fr.Winch(craft, capacity=500, speed=0)},
    ],
    ids=["tether", "chain", "sections", "winch"],
)
def test_force_and_emf_are_those_of_the_line_that_is_out(options):
    amperes = fr.Input(0)
    model = electrodynamic(amperes, profile=fr.Table((0, 1), (0, 1)), **options)
    run = fr.Simulation(model)
    amperes.value = 0.01
    run.advance(20)
    force, emf = expected(model, run.state)
    assert_allclose(run.state["current"].force, 0.005 * force, atol=1e-3 * 0.005 * abs(force).max())
    assert run.state["current"].emf == approx(emf, rel=1e-3)


def test_the_power_of_the_force_is_that_of_the_emf():
    model = electrodynamic(0.02)
    model.gravity = fr.CentralGravity(EARTH.mu)
    result = fr.simulate(model, 500)
    work = -0.02 * np.trapezoid(result["current"].emf, result.time)
    assert result.energy.total[-1] - result.energy.total[0] == approx(work, rel=1e-3)


def test_the_tangents_match():
    line = fr.Tether(fr.Cable(1, 1), (3, 0, 1), fr.PointMass(2, (4, 1, 2)), segments=2)
    parts = fr.ElectricCurrent(line, 50), fr.MagneticDipole(0.05, 0.02, -0.03, radius=4)
    assert_tangents_match(model_of(*parts, gravity=fr.CentralGravity(9, spin=1)), shake=0.05)


def without_field():
    (model := electrodynamic()).remove("dipole")
    fr.simulate(model, 1)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (without_field, "Add a MagneticDipole"),
        (lambda: fr.MagneticDipole(-29350), "Give it in tesla"),
        (lambda: fr.simulate(model_of(fr.MagneticDipole()), 1), "Give the model a CentralGravity"),
        (lambda: electrodynamic().add(fr.MagneticDipole()), "takes only one"),
        (lambda: fr.MagneticDipole().field((R, 0, 0), 60), "is in no model"),
        (lambda: fr.MagneticDipole().field((0, 0, 0)), "off the centre"),
        (lambda: fr.MagneticDipole().field(np.ones((2, 3)), [0, 0, 0]), "do not fit"),
        (lambda: electrodynamic(profile=fr.Table((0, 100), (1, 0))), "fractions of the line"),
        (lambda: fr.ElectricCurrent(fr.PointMass(1, (0, 0, 0)), 1), "Give a line"),
    ],
)
def test_bad_input_is_refused(make, message):
    with pytest.raises(fr.ModelError, match=message):
        make()
