"""Rods against closed forms, published solutions and other solvers."""

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from pytest import approx

import femrigid as fr
from tests.extension import model_of

EI, GJ = 2.0, 1.5
STRIP = fr.Cable(1e6, 1, ei=EI, gj=GJ)
WEIGHTLESS = {"gravity": (0, 0, 0)}


def cantilever(cable=STRIP, length=1, segments=40, **options):
    path = [(0, 0, 0), (length, 0, 0)]
    return fr.Rod(cable, fr.Clamp((0, 0, 0)), path=path, segments=segments, **options)


def under_force(rod, force):
    return fr.equilibrium(model_of(rod, fr.Force(rod.node(-1), force), **WEIGHTLESS))[rod]


def under_moment(moment, segments=40):
    tip = fr.RigidBody(0.01, (1e-6,) * 3, position=(1, 0, 0))
    rod = fr.Rod(STRIP, fr.Clamp((0, 0, 0)), fr.Clamp(tip.point()), segments=segments)
    return fr.equilibrium(model_of(rod, fr.Torque(tip, moment), **WEIGHTLESS))[rod]


def helix_tip(moment):
    """The tangent turns about the moment at |M| / EI."""
    rate, axis = np.linalg.norm(moment) / EI, np.divide(moment, np.linalg.norm(moment))
    along = axis[0] * axis
    across = np.eye(3)[0] - along
    return along + (np.sin(rate) * across + (1 - np.cos(rate)) * np.cross(axis, across)) / rate


# A moment of fixed direction has no potential, and without damping the rod flutters under it.
flutters = pytest.mark.filterwarnings("ignore:The equilibrium is unstable. it flutters")


@flutters
@pytest.mark.parametrize(("moment", "tip"), [(2, (0, 2 / np.pi, 0)), (4, (0, 0, 0))])
def test_a_moment_bends_it_into_an_arc(moment, tip, within):
    within(np.linalg.norm(under_moment((0, 0, moment * np.pi)).nodes[-1] - tip), 5e-4)


@flutters
def test_an_oblique_moment_winds_it_into_a_helix(within):
    rod = under_moment((6, 0, 8))
    within(np.linalg.norm(rod.nodes[-1] - (0.23726, 0.11461, 0.57206)), 5e-4)
    within(abs(rod.torque / 6 - 1).max(), 0.005)
    within(abs(rod.curvature / 4 - 1).max(), 0.005)
    assert_allclose([rod.start_torque, -rod.end_torque], [(6, 0, 8)] * 2, atol=1e-6)


@flutters
def test_the_error_falls_with_the_square_of_the_segment_length():
    tips = [under_moment((6, 0, 8), segments).nodes[-1] for segments in (10, 20, 40, 80)]
    errors = np.linalg.norm(tips - helix_tip((6, 0, 8)), axis=1)
    assert np.log2(errors[:-1] / errors[1:]) == approx([2] * 3, abs=0.05)


def test_the_45_degree_bend_of_bathe_and_bolourchi(within):
    angles = np.linspace(0, np.pi / 4, 200)
    path = 100 * np.column_stack([np.sin(angles), 1 - np.cos(angles), 0 * angles])
    cable = fr.Cable(1e7, 1, ga=1e7 / 2.4, ei=1e7 / 12, gj=1e7 / 12)
    root = fr.Clamp((0, 0, 0), (1, 0, 0))
    rod = fr.Rod(cable, root, path=path, segments=32, natural_curvature="path")
    within(np.linalg.norm(under_force(rod, (0, 0, 600)).nodes[-1] - (47.150, 15.685, 53.475)), 0.1)


def test_the_princeton_beam(within):
    cable = fr.Cable(2.842e6, 0.1, ga=6.401e5, gj=3.103, ei=(36.28, 2.429))
    force = 13.345 * np.array([0, np.sin(np.pi / 6), -np.cos(np.pi / 6)])
    beam = under_force(cantilever(cable, 0.508, 32, normal=(0, 1, 0)), force)
    within(np.linalg.norm(beam.nodes[-1] - (0.49084, 0.11789, -0.01678)), 2e-4)
    within(abs(beam.start_torque / (-1.2505, 5.6727, 3.2751) - 1).max(), 0.005)
    within(abs(fr.spatial.rotation_matrix(beam.orientations[-1])[2, 1] / -0.0430 - 1), 0.01)


def test_a_column_buckles_at_eulers_load(within):
    load = np.pi**2 * EI / 4
    assert abs(under_force(cantilever(), (-0.97 * load, 0, 0)).nodes[:, 1:]).max() < 1e-9
    x, *off = under_force(cantilever(), (-1.5 * load, 0, 0)).nodes[-1]
    within(max(abs(x - 0.3636), abs(np.hypot(*off) - 0.7886)), 1e-3)


def test_a_shaft_buckles_at_greenhills_twist(within):
    def shaft(fraction):
        end = fr.RigidBody(0.01, (1e-6,) * 3, position=(1, 0, 0))
        twist = fraction * 8.9868 * EI / GJ
        rod = fr.Rod(STRIP, fr.Clamp((0, 0, 0)), fr.Clamp(end.point()), segments=40, twist=twist)
        rail = fr.Slider(fr.WORLD, end, (1, 0, 0), (1, 0, 0))
        return fr.equilibrium(model_of(rod, rail, **WEIGHTLESS))[rod]

    straight = shaft(0.97)
    assert abs(straight.nodes[:, 1:]).max() < 1e-9
    within(abs(straight.torque / 17.434 - 1).max(), 1e-4)
    # It closes into a ring, which takes one turn of the twist.
    assert shaft(1.03).torque.mean() == approx(1.03 * 8.9868 * EI - 2 * np.pi * GJ, rel=0.01)


def twisted_cable(gap, end=None, cable=STRIP):
    x = np.linspace(0, gap, 200)
    path = np.column_stack([x, 1.4 * np.sin(np.pi * x / gap) ** 2, 0 * x])
    clamps = (fr.Clamp(at, (1, 0, 0)) for at in ((0, 0, 0), end or (gap, 0, 0)))
    return fr.Rod(cable, *clamps, length=10, segments=100, twist=6 * np.pi, path=path, name="rod")


@pytest.mark.parametrize(
    ("gap", "expected"), [(9.5, (2.767, 0.804, 0.864)), (7, (2.408, 1.267, 1.787))]
)
def test_a_twisted_cable_writhes_as_its_ends_come_closer(gap, expected, within):
    rod = fr.equilibrium(model_of(twisted_cable(gap), **WEIGHTLESS))["rod"]
    found = rod.torque.mean(), rod.start_force[0], np.linalg.norm(rod.nodes[:, 1:], axis=1).max()
    within(abs(np.divide(found, expected) - 1).max(), 0.01)


def link(rod):
    """Turns of twist and of writhe, of the centre line that goes on along x for ever.

    Their sum changes by two where the rod passes through itself. The writhe is Gauss's integral.
    """
    far = np.outer(np.geomspace(0.1, 1e3, 150), (1, 0, 0))
    points = np.vstack([rod.nodes[0] - far[::-1], rod.nodes, rod.nodes[-1] + far])
    points = np.column_stack(
        [np.interp(np.arange(0, len(points) - 1, 0.25), range(len(points)), x) for x in points.T]
    )
    steps, middles = np.diff(points, axis=0), (points[1:] + points[:-1]) / 2
    apart = middles[:, None] - middles
    gauss = (
        np.vecdot(np.cross(steps[:, None], steps), apart) / (np.vecdot(apart, apart) + 1e-12) ** 1.5
    )
    return np.trapezoid(rod.torque, dx=0.1) / GJ / (2 * np.pi) + gauss.sum() / (4 * np.pi)


@pytest.mark.slow
def test_it_throws_a_loop_and_never_passes_through_itself(within):
    cable = fr.Cable(1e6, 1, ei=EI, gj=GJ, diameter=0.05, axial_damping=1e3, bending_damping=1)
    end = fr.DrivenPoint((sp.Max(6.5, 9.5 - 0.01 * fr.t), 0, 0))
    rod = twisted_cable(9.5, end, cable)
    model = model_of(rod, **WEIGHTLESS)
    start = fr.equilibrium(model)
    touch = model.add(fr.Contact(rod, rod))
    result = fr.simulate(model, 400, save_every=20, start=start)
    assert result[touch].overlap[:13].max() == 0 < result[touch].overlap[-1] < 0.005
    within(max(abs(link(result.at(t)[rod]) - 3) for t in result.time[::4]), 0.05)


def test_a_power_cable_goes_into_compression_under_heave(within):
    cable = fr.Cable(2e8, 30, diameter=0.15, axial_damping=2e5, ei=1e4, gj=8e3)
    ramp = sp.Piecewise(((1 - sp.cos(sp.pi * fr.t / 8)) / 2, fr.t < 8), (1, True))
    top = fr.DrivenPoint((100, 0, -10 + 4 * ramp * sp.sin(sp.pi * fr.t / 4)))
    rod = fr.Rod(cable, (0, 0, -100), top, length=170, segments=170)
    model = model_of(rod, fr.Water(), gravity=(0, 0, -9.80665))
    rest = fr.equilibrium(model)
    found = np.linalg.norm(rest[rod].end_force), rest[rod].curvature.max()
    within(abs(np.divide(found, (16110, 0.0306)) - 1).max(), 0.005)
    run = fr.simulate(model, 32, save_every=0.04, start=rest)[rod]
    found = run.curvature[400:].max(), run.tension[400:].min(), run.tension[400:].max()
    within(abs(np.divide(found, (0.118, -3990, 28100)) - 1).max(), 0.04)


def test_a_dropped_arm_swings_as_in_other_solvers(within):
    from benchmarks.rods import REFERENCE, dropped_arm

    result = fr.simulate(dropped_arm(), 2, save_every=0.025)
    within(np.linalg.norm(result["body"].position[10::10] - REFERENCE, axis=1).max(), 0.01)
    within(np.ptp(result.energy.total) / result.energy.kinetic.max(), 0.01)
