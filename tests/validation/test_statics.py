import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import femrigid as fr
from benchmarks.models import tethered_box
from tests.validation.lumped import hanging_line

G = 9.81
LINES = pytest.mark.parametrize("kind", [fr.Tether, fr.LinkChain])


@LINES
def test_catenary(kind, within):
    model = fr.Model(gravity=(0, 0, -G))
    line = model.add(kind(fr.Cable(1e9, 1 / G), (0, 0, 0), (8, 0, 0), length=10, segments=100))
    state = fr.equilibrium(model)[line]
    found = -state.nodes[:, 2].min(), state.start_force[0], np.linalg.norm(state.end_force)
    within(abs(np.divide(found, (2.6544, 3.3820, 6.0364)) - 1).max(), 1e-3)


@LINES
def test_hanging_chain_swings_at_the_first_zero_of_bessels_function(kind, within):
    model = fr.Model(gravity=(0, 0, -G))
    model.add(kind(fr.Cable(1e8, 0.5), (0, 0, 0), path=[(0, 0, 0), (7, 0, 0)], segments=100))
    periods = 1 / fr.modes(model, 2).frequencies
    within(abs(periods / (5.2255 * np.sqrt(7 / G)) - 1).max(), 2e-3)


def test_taut_string_has_each_harmonic_twice(within):
    model, strain = fr.Model(gravity=(0, 0, 0)), 1e-4
    cable = fr.Cable(1e6, 0.01)
    model.add(fr.Tether(cable, (0, 0, 0), (2, 0, 0), length=2 / (1 + strain), segments=200))
    exact = np.repeat(np.arange(1, 6), 2) * np.sqrt(1e6 * strain / (0.01 / (1 + strain))) / 4
    within(abs(fr.modes(model).frequencies / exact - 1).max(), 1e-3)


def test_hung_box_settles_below_its_anchor_and_stays(within):
    model = tethered_box(20)
    state = fr.equilibrium(model)
    centre = state["box"].center_of_mass
    within(np.hypot(*centre[:2]), 1e-7)
    stretch = (100 + 2) * G * 20 / 4e6
    assert centre[2] == pytest.approx(-20 - stretch - np.sqrt(0.14), abs=1e-8)
    moved = fr.simulate(model, 20, start=state)["box"].center_of_mass - centre
    within(abs(moved).max(), 1e-7)
    assert fr.modes(model, 3).frequencies[0] == pytest.approx(np.sqrt(G / 20.4) / 2 / np.pi, 0.02)


def powers(low, high):
    return st.floats(low, high).map(lambda exponent: 10.0**exponent)


@settings(max_examples=60)
@given(
    kind=st.sampled_from([fr.Tether, fr.LinkChain]),
    length=powers(-3, 4),
    mass=powers(-4, 2.5),
    stiffness=powers(-1, 9),
    segments=st.integers(8, 300),
    gap=st.floats(0.4, 0.99),
    slope=st.floats(-1, 1),
    detour=st.none() | st.tuples(*[st.floats(-0.5, 0.5)] * 3),
)
def test_any_hanging_line_finds_the_exact_lumped_shape(
    kind, length, mass, stiffness, segments, gap, slope, detour
):
    assume(detour is None or kind is fr.Tether)
    end, weight = gap * length * np.array([np.cos(slope), 0, np.sin(slope)]), mass * G
    path = detour and [(0, 0, 0), end / 2 + 0.5 * length * np.array(detour), end]
    assume(not path or np.linalg.norm(np.diff(path, axis=0), axis=1).sum() < 1.1 * length)
    ea = stiffness * weight * length
    model = fr.Model(gravity=(0, 0, -G))
    line = kind(fr.Cable(ea, mass), (0, 0, 0), end, length=length, segments=segments, path=path)
    model.add(line)
    state = fr.equilibrium(model)[line]
    ea = ea if kind is fr.Tether else np.inf
    nodes, tension = hanging_line(end[0], end[2], length, segments, weight, ea)
    assert_allclose(state.nodes[:, ::2], nodes, atol=1e-7 * length)
    assert_allclose(state.tension, tension, atol=2e-4 * tension.max())
