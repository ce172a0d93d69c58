"""A winch's events leave the impulses of other components alone."""

import pytest
from pytest import approx

import femrigid as fr
from tests.engine.integrators.test_events import at
from tests.extension import model_of

WIRE = fr.Cable(1e6, 0.2, axial_damping=300)


def jerked(place):
    """It starts to rise at 1 m/s, at t = 1 s."""
    return fr.DrivenPoint((place, 0, fr.Table([0, 1, 11], [0, 0, 10], smooth=False)))


@pytest.mark.parametrize("kind", [fr.Tether, fr.LinkChain])
def test_another_chain_still_warns_of_its_impulse_when_a_winch_stops(kind):
    winch = fr.Winch((0, 0, 0), capacity=10.1001, speed=0.1)
    line = kind(WIRE, winch, fr.PointMass(50, (0, 0, -10), (0, 0, -0.1)), segments=2)
    other = fr.LinkChain(WIRE, jerked(5), fr.PointMass(50, (5, 0, -10)), segments=2, name="other")
    with pytest.warns(fr.FemrigidWarning) as warned:
        fr.simulate(model_of(line, other), 1.01, save_every=1.01)
    texts = " ".join(str(x.message) for x in warned)
    assert "stopped at t = 1.001" in texts and "'other' is rigid, and took an impulse" in texts


def test_a_brake_that_gives_way_to_a_jerk_keeps_an_impulse_of_that_instant():
    winch = fr.Winch(jerked(0), capacity=50, speed=0, max_tension=600)
    chain = fr.LinkChain(WIRE, winch, fr.PointMass(50, (0, 0, -10)), segments=2)
    ball = fr.PointMass(2, (5, 0, 0))

    def strike(context):
        return lambda system: system.apply_impulses({context.parts(ball).point: (6, 0, 0)})

    result = fr.simulate(model_of(at(1 - 5e-10, strike), chain, ball), 1.1)
    assert "slip" in [event.kind for event in result.events]
    assert result[ball].velocity[-1, 0] == approx(3)
