import pytest
import sympy as sp

import femrigid as fr
from tests.tangents import assert_tangents_match

ROPE = fr.Cable(ea=1e3, mass_per_length=0.3, axial_damping=7)


def spinning_body(position):
    return fr.RigidBody(
        3,
        [[2, 0.1, -0.2], [0.1, 3, 0.3], [-0.2, 0.3, 4]],
        center_of_mass=(0.1, -0.2, 0.05),
        position=position,
        orientation=(1, 0.3, -0.5, 0.2),
        angular_velocity=(1, -2, 0.7),
    )


@pytest.mark.parametrize("length", [3.05, 6.0], ids=["taut", "slack"])
def test_tether_between_spinning_bodies(length):
    a, b = spinning_body((0, 0, 0)), spinning_body((3, 1, -1))
    model = fr.Model()
    model.add(
        fr.Tether(ROPE, a.point((0.2, 0, 0.1)), b.point((0, 0.1, 0)), length=length, segments=3)
    )
    assert_tangents_match(model, shake=0.02)


def test_spring_forces_and_torques():
    body, model = spinning_body((1, 0, 0)), fr.Model()
    ship = fr.DrivenBody((sp.sin(fr.t), 0, 3), angles=(0.1 * fr.t, 0.2, fr.t))
    model.add(fr.Spring(ship.point((1, 0, 0)), body.point((0, 0.4, 0)), 50, damping=3, length=1))
    model.add(fr.Spring(body.point((0.3, 0, 0)), fr.PointMass(2, (2, 2, 2)), 20, damping=1))
    for frame in "world", "body":
        model.add(fr.Force(body.point((0.1, 0.2, 0.3)), (4, 5, 6), frame=frame))
        model.add(fr.Torque(body, (1, -2, 3), frame=frame))
    assert_tangents_match(model, shake=0.05)


def test_link_chain_on_a_body():
    body, model = spinning_body((3, 0, 0)), fr.Model()
    model.add(fr.LinkChain(ROPE, (0, 0, 0), body.point((0, 0.3, 0)), length=4, segments=4))
    assert_tangents_match(model, shake=0.05)
