import numpy as np
import pytest
from numpy.testing import assert_allclose

import femrigid as fr
from femrigid.components.context import BuildContext
from femrigid.components.water.flow import LEVEL
from femrigid.results import geometry


@pytest.mark.parametrize("time", [0.7, 31.0])
def test_the_solver_the_pictures_and_the_user_get_one_surface(time):
    model, places = fr.Model(), np.random.default_rng(0).uniform(-60, 60, (5, 2))
    sea = fr.Jonswap(3, 7, heading=0.6, ramp=5)
    water = model.add(fr.Water(surface=2, depth=30, waves=sea))
    for x, y in places:
        model.add(fr.PointMass(1, (x, y, 2), volume=1))
    context = BuildContext(model, time)
    context.assembled.assemble()
    expected = 2 + water.elevation(*places.T, time)
    assert np.ptp(expected) > 0.02
    assert_allclose(context.parts(water).probes.samples[:, LEVEL, 0], expected, atol=1e-7)
    shown = geometry.elevation(fr.Simulation(model).state[water], *places.T, np.array([0, time]))
    assert_allclose(shown, [np.full(5, 2), expected], atol=1e-12)


def test_a_long_record_is_summed_in_parts():
    water, times = fr.Water(waves=fr.Jonswap(3, 7)), np.linspace(0, 900, 20_001)
    assert_allclose(water.elevation(1, 2, times)[::5000], water.elevation(1, 2, times[::5000]))
