import numpy as np
import pytest

import femrigid as fr

LENGTH, EI, MASS = 10, 400, 2


def beam(kind, tension, gravity=(0, 0, 0)):
    """A pinned line, whose far end slides along it under a steady pull."""
    model = fr.Model(gravity=gravity)
    slide = fr.RigidBody(1e-3, (1e-3, 1e-3, 1e-3), position=(LENGTH, 0, 0))
    model.add(fr.Slider(fr.WORLD, slide, (LENGTH, 0, 0), (1, 0, 0)))
    model.add(fr.Force(slide.point(), (tension, 0, 0)))
    cable = fr.Cable(1e9, MASS, ei=EI)
    return model, model.add(kind(cable, (0, 0, 0), slide.point(), segments=100))


@pytest.mark.parametrize("kind", [fr.Tether, fr.LinkChain])
@pytest.mark.parametrize("tension", [4, 400, 4e4])
def test_tensioned_beam_has_the_frequencies_of_bending_and_tension(kind, tension, within):
    k = np.repeat([1, 2, 3], 2) * np.pi / LENGTH
    expected = np.sqrt((EI * k**4 + tension * k**2) / MASS) / (2 * np.pi)
    found = fr.modes(beam(kind, tension)[0], 6).frequencies
    within(abs(found / expected - 1).max(), 2e-3)


@pytest.mark.parametrize("kind", [fr.Tether, fr.LinkChain])
@pytest.mark.parametrize("n", [1, 3])
def test_tensioned_beam_let_go_from_a_sine_swings_at_that_modes_frequency(kind, n, within):
    tension, k = 400, n * np.pi / LENGTH
    model, line = beam(kind, tension)
    x = np.linspace(0, LENGTH, 101)
    line.path = np.column_stack([x, 0 * x, 0.01 * np.sin(k * x)])
    line.cable.axial_damping = 1e5
    omega = np.sqrt((EI * k**4 + tension * k**2) / MASS)
    # After three and a quarter periods, the height left is the error in the phase.
    phase = 6.5 * np.pi
    height = fr.simulate(model, phase / omega)[line].nodes[:, 50, 2]
    assert height.max() > 0.0099 and height.min() < -0.0099
    within(abs(height[-1] / height[0]) / phase, 2e-3)


@pytest.mark.parametrize("kind", [fr.Tether, fr.LinkChain])
def test_tensioned_beam_sags_as_a_tie_rod_does(kind, within):
    tension, weight = 100, 0.01 * MASS
    model, line = beam(kind, tension, gravity=(0, 0, -0.01))
    decay = np.sqrt(EI / tension)
    sag = weight / tension * (LENGTH**2 / 8 - decay**2 * (1 - 1 / np.cosh(LENGTH / 2 / decay)))
    within(abs(-fr.equilibrium(model)[line].nodes[50, 2] / sag - 1), 1e-3)


def test_a_chain_bent_until_its_ends_meet_takes_the_shape_of_the_elastica(within):
    """With the ends together, Euler's elastica leaves them at 130.71° to its middle."""
    turn = np.linspace(0, 2 * np.pi, 200)
    path = np.column_stack([np.sin(turn), 1 - np.cos(turn), 0 * turn])
    model = fr.Model(gravity=(0, -1e-6, 0))
    cable = fr.Cable(1e9, MASS, ei=EI)
    line = model.add(fr.LinkChain(cable, (0, 0, 0), (0, 0, 0), path=-path, segments=100))
    nodes = fr.equilibrium(model)[line].nodes
    first, last = nodes[1] - nodes[0], nodes[-1] - nodes[-2]
    between = np.degrees(np.arccos(first @ last / (first @ first)))
    within(abs((360 - between) / 2 / 130.71 - 1), 2e-3)
