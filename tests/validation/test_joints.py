import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp

import femrigid as fr
from benchmarks.models import link_chain
from femrigid.spatial import rotation_matrix

TIGHT = 1e-8
ACCURACIES = [(None, 1e-2), (TIGHT, 1e-4)]


def point_of(record, offset):
    return record.position + rotation_matrix(record.orientation) @ offset


def test_heavy_top(within):
    spin, centre = np.array([0, 150, -4.61538]), np.array([0, 1.0, 0])
    inertia = 0.234375, 0.46875, 0.234375
    top = fr.RigidBody(15, inertia, center_of_mass=centre, angular_velocity=spin)
    model = fr.Model(gravity=(0, 0, -9.81))
    model.add(fr.BallJoint(fr.WORLD, top, (0, 0, 0)))
    end = fr.simulate(model, 2, tolerance=TIGHT)[top].center_of_mass[-1]
    within(np.linalg.norm(end - (-0.150417, -0.724166, -0.673022)), 1e-3)


@pytest.mark.parametrize("case", ["Distance", "TranSpring"])
def test_distance_joint_and_spring_follow_adams(case, shared, within):
    if case == "Distance":
        body = fr.RigidBody(1, (0.04, 0.1, 0.1), position=(-1, 4, 3))
        strut = fr.DistanceJoint((1, 2, 3), body.point((2, 0, 0)))
    else:
        body = fr.RigidBody(1, (0.04, 0.1, 0.1), position=(0, 2, 0))
        strut = fr.Spring((0, 0, 0), body.point((0, 0, 0)), 100, damping=5)
    model = fr.Model()
    model.add(strut)
    result = fr.simulate(model, 5, save_every=0.01, tolerance=TIGHT)
    position, force = (
        np.loadtxt(shared / f"reference/adams/{case}_Case02_ADAMS_{kind}.txt", skiprows=3)[:, 1:]
        for kind in ("Pos", "Rforce")
    )
    within(np.linalg.norm(result[body].position - position, axis=1).max(), 1e-3)
    within(abs(result[strut].force + force).max() / np.linalg.norm(force, axis=1).max(), 0.01)


def double_four_bar(scale=1.0):
    """With lengths times `scale`, and gravity too, it moves in the same time."""
    model = fr.Model(gravity=(0, -9.81 * scale, 0))

    def bar(centre, inertia, velocity, spin):
        return fr.RigidBody(
            scale**3,
            scale**5 * np.array(inertia),
            position=scale * np.array(centre),
            velocity=(scale * velocity, 0, 0),
            angular_velocity=(0, 0, spin),
        )

    cranks = [bar((x, 0.5, 0), (1 / 12, 1e-3, 1 / 12), 0.5, -1) for x in range(3)]
    couplers = [bar((x + 0.5, 1, 0), (1e-3, 1 / 12, 1 / 12), 1, 0) for x in range(2)]
    for x, crank in enumerate(cranks):
        model.add(fr.Hinge(fr.WORLD, crank, (scale * x, 0, 0), (0, 0, 1)))
        for coupler in couplers[max(x - 1, 0) : x + 1]:
            model.add(fr.Hinge(crank, coupler, (scale * x, scale, 0), (0, 0, 1)))
    return model, cranks[0]


@pytest.mark.parametrize("scale", [1, 1e-3, 1e2])
@pytest.mark.parametrize(("tolerance", "allowed"), ACCURACIES)
def test_double_four_bar_passes_its_singular_positions(tolerance, allowed, scale, within):
    model, crank = double_four_bar(scale)
    result = fr.simulate(model, 10, save_every=0.05, tolerance=tolerance)
    angle = solve_ivp(
        lambda t, y: (y[1], 3.5 / 3 * 9.81 * np.sin(y[0])),
        (0, 10),
        (0, 1),
        t_eval=result.time,
        rtol=1e-12,
        atol=1e-12,
        method="DOP853",
    ).y[0]
    exact = np.column_stack([np.sin(angle), np.cos(angle), 0 * angle])
    assert_allclose(exact[-1, :2], (0.328458112, 0.944518538), atol=1e-7)
    tip = point_of(result[crank], (0, scale / 2, 0)) / scale
    within(np.linalg.norm(tip - exact, axis=1).max(), allowed)


@pytest.mark.parametrize(("tolerance", "allowed"), ACCURACIES)
def test_bricard_mechanism_moves_despite_a_redundant_constraint(tolerance, allowed, within):
    corners = np.array([(0, 0, 0), (1, 0, 0), (1, -1, 0), (1, -1, 1), (0, -1, 1), (0, 0, 1)])
    bars = [
        fr.RigidBody(1, np.where(b - a, 0.01 / 6, 1.01 / 12), position=(a + b) / 2)
        for a, b in itertools.pairwise(corners)
    ]
    model, ring = fr.Model(gravity=(0, -9.81, 0)), [fr.WORLD, *bars, fr.WORLD]
    for k, corner in enumerate(corners):
        model.add(fr.Hinge(ring[k], ring[k + 1], corner, np.eye(3)[(k + 1) % 3]))
    result = fr.simulate(model, 10, save_every=1, tolerance=tolerance)
    exact = [
        (0.274481, -0.886708, -0.462330),
        (-0.778135, -0.980353, -0.197253),
        (0.999933, -1.000000, -0.000067),
        (0.999731, -1.000000, -0.000269),
    ]
    found = point_of(result[bars[1]], (0, -0.5, 0))[[1, 2, 5, 10]]
    within(np.linalg.norm(found - exact, axis=1).max(), allowed)


@pytest.mark.parametrize(("mass", "tip"), [(0, (7.5341, -4.9050)), (50, (8.8113, -4.7004))])
def test_link_chain_falls_without_stretching(mass, tip, within):
    nodes = fr.simulate(link_chain(100, mass), 1)["line"].nodes
    within(np.linalg.norm(nodes[-1, -1, ::2] - tip), 0.01)
    within(abs(np.linalg.norm(np.diff(nodes, axis=1), axis=2) - 0.1).max(), 1e-6)


def test_link_chain_is_a_row_of_six_dof_cylinders_on_ball_joints(within):
    corners = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (1, 1, -1), (2, 1, -1)], float)
    diameter, mass = 0.4, 3.0
    chain, cylinders = fr.Model(), fr.Model()
    cable = fr.Cable(1, mass, diameter=diameter)
    line = chain.add(fr.LinkChain(cable, (0, 0, 0), path=corners, segments=4))
    last = fr.WORLD
    for a, b in itertools.pairwise(corners):
        inertia = mass * np.where(b - a, diameter**2 / 8, 1 / 12 + diameter**2 / 16)
        link = fr.RigidBody(mass, inertia, position=(a + b) / 2)
        cylinders.add(fr.BallJoint(last, link, a))
        last = link
    ours, theirs = (fr.simulate(model, 1.5, tolerance=TIGHT) for model in (chain, cylinders))
    within(abs(ours[line].nodes[:, -1] - point_of(theirs[last], (0.5, 0, 0))).max(), 1e-5)
    assert_allclose(ours[line].start_force, -theirs["ball_joint1"].force, atol=0.1)
