"""Loads act on what a component declares, whatever its class."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from pytest import approx

import femrigid as fr
from femrigid.components.base import Component
from femrigid.components.bodies.kernels import MASS
from femrigid.components.capabilities import Collider, Mass, Volume
from femrigid.engine.builder import Site
from tests.extension import model_of

MU = 3.986004418e14

# One bead serves every place, with or without water.
pytestmark = pytest.mark.filterwarnings("ignore:.*'bead'. its drag_area does nothing")


class Bead(Component):
    def __init__(self, position, velocity, declares=(Mass, Volume, Collider)):
        super().__init__("bead")
        self.position, self.velocity, self.declares = position, velocity, declares

    def _build(self, context):
        start = context.local(np.array([self.position], float))
        node = int(
            context.builder.points(start, context.local_velocity(np.array(self.velocity)))[0]
        )
        context.builder.add(MASS, [node], [3.0])
        own = Mass(node, 3.0), Volume(Site(node), 0.006, 0.1, 0.02, 0.5), Collider(Site(node), 0.1)
        context.declare(self, *(item for item in own if isinstance(item, self.declares)))
        context.report(self, "point", lambda frames: {"position": frames.position(node)})


def twin(position, velocity):
    sizes = {"volume": 0.006, "radius": 0.1, "drag_area": 0.02, "added_mass_coefficient": 0.5}
    return fr.PointMass(3, position, velocity, **sizes, name="bead")


def afloat(make):
    return model_of(
        fr.Water(density=1000, waves=fr.RegularWave(0.2, 3)), make((0, 0, -1), (1, 0, 0))
    )


def on_a_floor(make):
    return model_of(fr.Floor(0, friction=0.3), make((0, 0, 0.3), (1, 0, 0)))


def on_a_block(make):
    bead = make((0, 0, 0.3), (1, 0, 0))
    return model_of(fr.Contact(bead, fr.Obstacle.box((9, 9, 1), (0, 0, -0.5)), friction=0.3))


def orbiting(make):
    return model_of(make((7e6, 0, 0), (0, np.sqrt(MU / 7e6), 0)), gravity=fr.CentralGravity(MU))


@pytest.mark.parametrize("place", [afloat, on_a_floor, on_a_block, orbiting])
def test_a_class_of_its_own_moves_as_the_same_point_mass_does(place):
    own, known = (fr.simulate(place(make), 3) for make in (Bead, twin))
    assert_array_equal(own["bead"].position, known["bead"].position)
    assert_array_equal(own.energy.total, known.energy.total)


def test_it_floats_rests_and_orbits_where_theory_says():
    assert fr.equilibrium(afloat(Bead))["bead"].position[2] == approx(0, abs=1e-8)
    assert fr.equilibrium(on_a_floor(Bead))["bead"].position[2] == approx(0.1, abs=1e-4)
    half_a_turn = fr.simulate(orbiting(Bead), np.pi * np.sqrt(7e6**3 / MU))
    assert half_a_turn["bead"].position[-1] == approx((-7e6, 0, 0), abs=1e-3)


@pytest.mark.parametrize(
    ("place", "declares", "message"),
    [
        (afloat, (), "Water 'water1' cannot act on Bead 'bead', which has free points"),
        (afloat, (Mass, Collider), "Water 'water1' cannot act on Bead 'bead'.* no Volume or Hull"),
        (on_a_floor, (Collider,), "Floor 'floor1' cannot act on Bead 'bead', which has free"),
        (on_a_floor, (Mass, Volume), "Floor 'floor1' cannot act on Bead 'bead'.* no Collider"),
        (on_a_block, (Mass,), "Contact 'contact1' cannot act on Bead 'bead'"),
        (orbiting, (Volume,), "CentralGravity cannot act on Bead 'bead'"),
    ],
)
def test_what_a_load_cannot_serve_is_refused_with_both_names(place, declares, message):
    with pytest.raises(fr.ModelError, match=message):
        fr.simulate(place(lambda *motion: Bead(*motion, declares)), 1)
