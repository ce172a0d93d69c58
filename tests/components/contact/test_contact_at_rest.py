import numpy as np
from pytest import approx

import femrigid as fr
from tests.components.contact.test_contact import KINDS, TOPS, G, crate


def test_equilibrium_rests_on_a_contact_and_a_run_from_it_stays_still():
    model = fr.Model()
    model.add(fr.Floor(0))
    low, high = crate((0, 0, 0.3), (1, 1, 0.4)), crate((0, 0, 1), mass=500)
    contact = model.add(fr.Contact(low, high))
    state = fr.equilibrium(model)
    assert state[contact].force == approx((0, 0, 500 * G), abs=1e-3)
    assert state[high].position[2] == approx(0.6, abs=1e-3)
    assert abs(fr.simulate(model, 1, start=state)[high].velocity).max() < 1e-6


@KINDS
def test_rope_hangs_over_a_pulley_in_equilibrium(kind):
    model, path = fr.Model(), [(-1, 0, 0), (0, 0, 0.3), (0.3, 0, 0.3), (0.3, 0, -1)]
    weight = fr.PointMass(5, path[-1])
    line = kind(fr.Cable(1e6, 1e-3, diameter=0.01), path[0], weight, path=path, segments=100)
    model.add(fr.Contact(line, fr.Obstacle.cylinder(0.1, (0, -1, 0), (0, 1, 0))))
    state = fr.equilibrium(model)
    assert np.linalg.norm(state[line].start_force) == approx(5 * G, rel=0.02)
    assert state[weight].position[0] == approx(0.105, abs=2e-3)


def test_friction_gives_an_equilibrium_on_a_slope():
    model = fr.Model(gravity=(3, 0, -9))
    body = crate((0, 0, 0.2))
    contact = model.add(fr.Contact(body, TOPS["box"](), friction=0.5))
    state = fr.equilibrium(model)
    assert state[body].position == approx((0, 0, 0.2), abs=1e-3)
    assert state[contact].force == approx((30, 0, -90), abs=1e-4)
