import numpy as np
import pytest
from numpy.testing import assert_allclose

import femrigid as fr
from benchmarks import models
from femrigid.spatial import rotation_matrix

TIGHT = 1e-8


def test_falling_tether_follows_the_reference_and_gains_no_energy(method, within):
    result = fr.simulate(models.falling_tether(), 100, save_every=0.5, method=method)
    within(models.falling_tether_error(result.time, result["tip"].position), 0.5)
    change = (result.energy.total - result.energy.total[0]) / result.energy.kinetic.max()
    within((change - np.minimum.accumulate(change)).max(), 1e-3)
    within(-change.min(), 0.02)


@pytest.mark.parametrize("step", [0.05, 0.2])
def test_falling_tether_gains_no_energy_in_long_steps(step):
    energy = fr.simulate(models.falling_tether(), 100, step=step).energy
    assert (energy.total - energy.total[0]).max() < 1e-3 * energy.kinetic.max()


@pytest.mark.parametrize("tolerance", [None, 1e-4])
def test_a_light_stiff_line_that_starts_slack_gains_no_energy(tolerance):
    path = [(-1, 0, 0), (0, 0, 0.3), (0.3, 0, 0.3), (0.3, 0, -1)]
    model, bob = fr.Model(), fr.PointMass(5, path[-1])
    model.add(fr.Tether(fr.Cable(1e6, 1e-3), path[0], bob, path=path, segments=100))
    energy = fr.simulate(model, 0.1, method="implicit", tolerance=tolerance).energy
    assert (energy.total - energy.total[0]).max() < 1e-3 * energy.kinetic.max()


@pytest.mark.parametrize("segments", [20, 200])
@pytest.mark.parametrize(("tolerance", "duration", "allowed"), [(None, 3, 1e-2), (TIGHT, 5, 1e-3)])
def test_tethered_box_follows_the_reference(segments, tolerance, duration, allowed, method, within):
    model = models.tethered_box(segments)
    result = fr.simulate(model, duration, save_every=0.02, tolerance=tolerance, method=method)
    within(models.tethered_box_errors(result, segments).max(), allowed)


@pytest.mark.parametrize("save_every", [0.001, 0.45])
@pytest.mark.parametrize(("mass", "ea", "fall"), [(1, 1e4, 0.5), (200, 3e9, 0.1)])
def test_slack_drop_peaks_between_frames(mass, ea, fall, save_every, method, within):
    model, weight = fr.Model(gravity=(0, 0, -9.81)), 9.81 * mass
    bob = fr.PointMass(mass, (0, 0, fall - 1))
    line = model.add(fr.Tether(fr.Cable(ea, 1e-6), (0, 0, 0), bob, length=1, segments=1))
    peak = fr.simulate(model, 0.45, save_every=save_every, method=method)[line].peak_tension[0]
    within(abs(peak / (weight + np.sqrt(weight**2 + 2 * weight * ea * fall)) - 1), 5e-3)


def spin_momentum(body, record):
    rotation = rotation_matrix(record.orientation)
    return np.einsum("fij,jk,flk,fl->fi", rotation, body.inertia, rotation, record.angular_velocity)


@pytest.mark.parametrize("spin", [(0.01, 2, 0.01), (0.3, 5, -0.1)])
@pytest.mark.parametrize(("tolerance", "allowed"), [(None, 1e-3), (TIGHT, 1e-5)])
def test_free_tumble_keeps_momentum_and_energy(spin, tolerance, allowed, method, within):
    model = fr.Model(gravity=(0, 0, 0))
    body = model.add(fr.RigidBody(1, (1, 2, 3), angular_velocity=spin))
    result = fr.simulate(model, 100, tolerance=tolerance, method=method)
    momentum = spin_momentum(body, result[body])
    within(
        np.linalg.norm(momentum - momentum[0], axis=1).max() / np.linalg.norm(momentum[0]), allowed
    )
    within(abs(result.energy.total / result.energy.total[0] - 1).max(), allowed)
    within(abs(np.linalg.norm(result[body].orientation, axis=1) - 1).max(), 1e-12)
    assert rotation_matrix(result[body].orientation)[:, 1, 1].min() < -0.9, "it must flip"


def test_free_pair_keeps_linear_and_angular_momentum(method, within):
    a = fr.RigidBody(
        5, (1, 2, 2.5), center_of_mass=(0.1, 0, 0), velocity=(0, -1, 0), angular_velocity=(1, 2, 0)
    )
    b = fr.RigidBody(
        8, (3, 2, 2), position=(5, 0, 0), velocity=(0.2, 1, 0.3), angular_velocity=(0, -1, 2)
    )
    model, cable = fr.Model(gravity=(0, 0, 0)), fr.Cable(1e4, 0.1, axial_damping=20)
    line = model.add(fr.Tether(cable, a.point((0.5, 0.1, 0)), b.point((-0.5, 0, 0.2)), segments=10))
    result = fr.simulate(model, 20, method=method)

    lumps = 0.1 * result[line].length[0] / 10 * np.array([0.5, *[1] * 9, 0.5])
    linear = lumps @ result[line].velocities
    angular = lumps @ np.cross(result[line].nodes, result[line].velocities)
    for body in a, b:
        record = result[body]
        arm = record.center_of_mass - record.position
        momentum = body.mass * (record.velocity + np.cross(record.angular_velocity, arm))
        linear += momentum
        angular += np.cross(record.center_of_mass, momentum) + spin_momentum(body, record)
    assert result[line].peak_tension.max() > 10
    for momentum in linear, angular:
        within(abs(momentum - momentum[0]).max() / np.linalg.norm(momentum[0]), 1e-3)


def test_a_suddenly_loaded_stiff_line_pulls_twice_the_weight(method):
    model = fr.Model(gravity=(0, 0, -10))
    bob = fr.PointMass(10, (0, 0, -1))
    line = model.add(fr.Tether(fr.Cable(1e8, 1e-4), (0, 0, 0), bob, segments=1))
    assert_allclose(fr.simulate(model, 0.5, method=method)[line].peak_tension, 200, rtol=0.01)


@pytest.mark.parametrize(("method", "order"), [("implicit", 3), ("explicit", 2)])
def test_error_falls_with_the_step_at_the_order_of_the_method(method, order, within):
    model = fr.Model()
    body = fr.RigidBody(2, (1, 2, 2.5), position=(1, 0, -2), angular_velocity=(2, 1, -1))
    model.add(fr.Spring((0, 0, 0), body.point((0.2, 0.3, 0.1)), 40, damping=0.5))
    ends = []
    for step in 0.01, 0.005, 0.0025:
        result = fr.simulate(model, 1, save_every=1, step=step, method=method)
        assert result.stats.steps == round(1 / step)
        ends.append(np.append(result[body].position[-1], result[body].orientation[-1]))
    coarse, fine = np.linalg.norm(np.diff(ends, axis=0), axis=1)
    within(abs(np.log2(coarse / fine) - order), 0.1)
