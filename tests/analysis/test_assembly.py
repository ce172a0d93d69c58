import numpy as np
import pytest
from numpy.testing import assert_allclose

import femrigid as fr
from femrigid.spatial import rotation_matrix


def test_a_mass_on_a_stretched_spring():
    model, bob = fr.Model(gravity=(0, 0, -10)), fr.PointMass(2, (4, 0, 0), velocity=(1, 0, 0))
    model.add(fr.Spring((0, 0, 0), bob, 30, damping=8, length=3))
    system = fr.assemble(model)
    assert_allclose(system.mass.toarray(), 2 * np.eye(3))
    assert_allclose(system.damping.toarray(), np.diag([8, 0, 0]))
    assert_allclose(system.stiffness.toarray(), np.diag([30, 38 / 4, 38 / 4]))
    assert_allclose(system.force, (-38, 0, -20))
    assert system.constraints.shape == (0, 3)


def test_a_spinning_body_has_its_turned_inertia_and_its_gyroscopic_torque():
    model, spin = fr.Model(), np.array([1, 2, 3])
    model.add(fr.PointMass(1, (0, 0, 0)))
    body = fr.RigidBody(5, (1, 2, 2.5), orientation=(1, 2, 3, 4), angular_velocity=spin, name="b")
    model.add(body)
    system, turn = fr.assemble(model), rotation_matrix(body.orientation)
    inertia, turns = turn @ body.inertia @ turn.T, system.dofs(body)[3:]
    assert system.dofs("b").tolist() == [3, 4, 5, 6, 7, 8]
    assert_allclose(system.mass[turns][:, turns].toarray(), inertia)
    assert_allclose(system.force[turns], -np.cross(spin, inertia @ spin))
    with pytest.raises(KeyError, match="no component 'c'"):
        system.dofs("c")


def test_a_pendulum_at_rest_gets_its_stiffness_from_the_tension_of_its_distance_joint():
    model = fr.Model(gravity=(0, 0, -10))
    distance = model.add(fr.DistanceJoint((0, 0, 0), fr.PointMass(3, (2, 0, 0))))
    system = fr.assemble(model, fr.equilibrium(model))
    assert_allclose(system.stiffness.toarray(), np.diag([15, 15, 0]), atol=1e-8)
    assert_allclose(system.constraints.toarray(), [[0, 0, -1]], atol=1e-9)
    assert_allclose(system.force, (0, 0, -30))
    assert len(system.dofs(distance)) == 0


def test_a_tether_has_coordinates_for_its_inner_nodes_and_lends_mass_to_its_ends():
    model, bob = fr.Model(), fr.PointMass(3, (0, 0, -4))
    line = model.add(fr.Tether(fr.Cable(1e4, 2), (0, 0, 0), bob, segments=4))
    system = fr.assemble(model)
    assert_allclose(system.mass.diagonal()[system.dofs(line)], np.full(9, 2))
    assert_allclose(system.mass.diagonal()[system.dofs(bob)], np.full(3, 4))
