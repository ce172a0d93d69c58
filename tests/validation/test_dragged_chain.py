import numpy as np
import pytest
from pytest import approx

import femrigid as fr

FRICTION = 53_263.0  # N: half of the wet weight of 100 m
KINDS = pytest.mark.parametrize("kind", [fr.Tether, fr.LinkChain])


def on_the_seabed(kind, end):
    model = fr.Model()
    model.add(fr.Floor(-200, friction=0.5, stiffness=3e6, damping=3e5))
    wet = 113.35 - 1025 * np.pi / 4 * 0.0766**2
    cable = fr.Cable(7.536e8, wet, axial_damping=1.2e6, diameter=0.0766)
    return model, model.add(kind(cable, end, path=[(0, 0, -200), (-100, 0, -200)]))


@KINDS
def test_dragging_a_chain_takes_its_wet_weight_times_the_friction(kind):
    track = fr.Table([0, 2, 4, 30], [(x, 0, -200.0046) for x in (0, 0, 0.1, 2.7)], smooth=False)
    model, line = on_the_seabed(kind, fr.DrivenPoint((0, 0, -200)))
    line.start.position = track
    force = fr.simulate(model, 20)[line].start_force[-50:, 0]
    assert -force == approx(FRICTION, rel=0.01)


@KINDS
@pytest.mark.parametrize(("fraction", "moves"), [(0.97, False), (1.03, True)])
def test_chain_stays_put_below_that_force(kind, fraction, moves):
    model, line = on_the_seabed(kind, fr.PointMass(0, (0, 0, -200)))
    pull = fr.Table([0, 2, 10], [(0, 0, 0), (0, 0, 0), (fraction * FRICTION, 0, 0)], smooth=False)
    model.add(fr.Force(line.start, pull))
    tail = fr.simulate(model, 60)[line].nodes[:, -1, 0]
    assert tail[-1] - tail[0] > 10 if moves else abs(tail - tail[0]).max() < 1e-4
