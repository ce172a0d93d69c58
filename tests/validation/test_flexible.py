"""Stress and flexible bodies against closed forms, published solutions and other solvers."""

import numpy as np
import pytest
import sympy as sp

import femrigid as fr
from benchmarks.flexible import boom_error, slewing_boom
from femrigid.spatial import rotation_matrix
from tests.extension import model_of
from tests.fem.parts import DENSITY, MODULUS, RATIO, STEEL, WEIGHTLESS, bar, plate_with_a_hole


def miss(found, expected):
    return abs(np.divide(found, expected) - 1).max()


def test_a_free_cube_rings_at_its_known_frequencies(within):
    """Rayleigh-Ritz; 2268.2 Hz is Lamé's exact mode."""
    expected = np.repeat([1458.1, 1963.4, 1996.8, 2268.2, 2334.5], [2, 3, 3, 3, 3])
    found = fr.fem.modes(fr.Mesh.box((1, 1, 1), divisions=4), *STEEL, count=14)
    within(miss(found.frequencies, expected), 0.015)


def test_a_cantilever_bends_and_rings_as_a_fine_mesh_does(within):
    found = fr.fem.static(bar(), MODULUS, RATIO, fixed=["-x"], forces={"+x": (0, 0, 1000)})
    within(miss(found.displacement[found.mesh.node_sets["+x"], 2].mean(), 7.035e-3), 0.01)
    within(miss(fr.fem.modes(bar(), *STEEL, fixed=["-x"]).frequencies[:2], (12.56, 20.89)), 0.01)
    within(miss(found.probe((0, 0, 0.03))[0], -16.67e6), 0.02)


def welded(**options):
    beam = fr.FlexibleBody(bar(), *STEEL, **options)
    return beam, model_of(fr.Weld(fr.WORLD, beam.interface("-x")), **WEIGHTLESS)


def test_a_welded_cantilever_bends_alike_with_and_without_modes(within):
    sags = []
    for count in 10, 0:
        beam, model = welded(modes=count)
        model.add(fr.Force(beam.point("+x"), (0, 0, 1000)))
        sags.append((rest := fr.equilibrium(model))[beam.interface("+x")].position[2])
        within(miss(sags[-1], 7.06e-3), 0.005)
        within(miss(fr.stress(rest, beam).probe((0, 0, 0.03))[0], -16.67e6), 0.02)
    within(miss(*sags), 1e-5)


def test_a_welded_cantilever_rings_at_its_frequencies(within):
    within(miss(fr.modes(welded()[1], 2).frequencies, (12.52, 20.85)), 0.005)


@pytest.mark.parametrize("share", [0, 3, -0.5])
def test_a_taut_bar_rises_in_pitch_with_its_tension(share, within):
    beam, slide = fr.FlexibleBody(bar(), *STEEL), fr.RigidBody(1e-3, [1e-9] * 3, position=(1, 0, 0))
    model = model_of(
        fr.Hinge(fr.WORLD, beam.interface("-x"), (-1, 0, 0), (0, 1, 0)),
        fr.Hinge(slide, beam.interface("+x"), (1, 0, 0), (0, 1, 0)),
        fr.Slider(fr.WORLD, slide, (1, 0, 0), (1, 0, 0)),
        fr.Force(slide.point(), (share * 932.7e3, 0, 0)),
        **WEIGHTLESS,
    )
    within(miss(fr.modes(model, 1).frequencies[0], 35.18 * np.sqrt(1 + share)), 0.01)


def test_a_beam_that_is_spun_up_lags_and_then_stands_straight(within):
    """Kane, Ryan and Banerjee (1987), with the figures of Simo and Vu-Quoc."""
    mesh = fr.Mesh.box((10, 0.07746, 0.07746), divisions=(40, 1, 1))
    beam = fr.FlexibleBody(mesh, 200, 4.6667e9, 0, damping_ratio=0, position=(5, 0, 0))
    t, period = fr.t, 15 / (2 * sp.pi)
    rising = 0.4 * (t**2 / 2 + period**2 * (sp.cos(t / period) - 1))
    angle = sp.Piecewise((rising, t < 15), (45 + 6 * (t - 15), True))
    hub, tip = beam.interface("-x"), beam.interface("+x")
    hinge = fr.Hinge(fr.WORLD, hub, (0, 0, 0), (0, 0, 1), angle=angle)
    result = fr.simulate(model_of(hinge, tip, **WEIGHTLESS), 20, save_every=0.02)
    lag = -np.vecdot(rotation_matrix(result[hub].orientation)[..., 1], result[tip].position)
    within(miss(lag.max(), 0.574), 0.02)
    within(miss(result.time[lag.argmax()], 6.8), 0.02)
    within(abs(lag[result.time >= 15]).max(), 0.01)


def by_itself(force):
    return fr.fem.static(bar(), MODULUS, RATIO, forces={"-x": force}, density=DENSITY)


def in_a_run(force):
    body = fr.RigidBody.from_mesh(bar(), DENSITY)
    model = model_of(fr.Force(body.point("-x"), force, frame="body"), **WEIGHTLESS)
    return fr.stress(fr.simulate(model, 0.01), body, MODULUS, RATIO)


@pytest.mark.parametrize("find", [by_itself, in_a_run])
def test_inertia_balances_a_push_on_a_free_bar(find, within):
    within(miss(find((1000, 0, 0)).probe((0, 0, 0))[..., 0], -83.33e3), 0.02)
    within(miss(find((0, 0, 1000)).probe((-1 / 3, 0, 0.03))[..., 0], -4.938e6), 0.02)


def test_a_hole_in_a_plate_concentrates_stress_as_howland_found(within):
    found = fr.fem.static(plate_with_a_hole(), MODULUS, 0, fixed=["-x"], forces={"+x": (400, 0, 0)})
    within(miss(found.tensor[:, 0].max(), 3.15e6), 0.02)


def test_a_slewing_boom_moves_as_in_exudyn(within):
    within(boom_error(fr.simulate(slewing_boom(), 2, save_every=0.25)["tip"].position[1:]), 1e-3)
