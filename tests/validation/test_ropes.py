"""Sections, synthetic rope, failure and the seabed, against theory and other programs."""

import math
from functools import partial

import numpy as np
import pytest
import sympy as sp
from pytest import approx

import femrigid as fr
from tests import extension

model_of = partial(extension.model_of, gravity=(0, 0, -9.80665))
CHAIN = fr.Cable(8e8, 120, diameter=0.14)
POLYESTER = {"diameter": 0.14, "creep_damping": 3e9, "axial_damping": 2e6}
ROPE = fr.Cable(6e7, 21, dynamic_ea=1.5e8, **POLYESTER)
WEIGHTLESS, AIR = {"gravity": (0, 0, 0)}, {"gravity": (0, 0, -9.81)}


def test_a_load_hangs_and_bounces_on_a_table(within):
    rope = fr.Cable.from_table((0.02, 0.05, 0.1, 0.2), (20e3, 80e3, 280e3, 880e3), 1e-3)
    load = fr.PointMass(15e3, (0, 0, -50))
    model = model_of(fr.Tether(rope, (0, 0, 0), load, segments=5), **AIR)
    within(abs(fr.equilibrium(model)[load].position[2] + 53.339), 1e-3)
    modes = fr.modes(model, 3)
    bounce = modes.frequencies[abs(modes[load].position[:, 2]).argmax()]
    within(abs(1 / bounce / 2.721 - 1), 0.005)


def test_a_rope_creeps(method, within):
    end = fr.PointMass(0, (10, 0, 0))
    model = model_of(fr.Tether(ROPE, (0, 0, 0), end), fr.Force(end, (6e5, 0, 0)), **WEIGHTLESS)
    result = fr.simulate(model, 90 if method == "implicit" else 10, save_every=1, method=method)
    strain, expected = result[end].position[:, 0] / 10 - 1, 0.01 - 0.006 * np.exp(-result.time / 30)
    within(abs(strain / expected - 1)[1:].max(), 0.01)


@pytest.mark.parametrize(("ea", "slope", "amplitude"), [(1.5e8, 0, 148.8e3), (9e7, 40, 113.3e3)])
def test_a_rope_is_stiffer_in_motion(ea, slope, amplitude, within):
    rope = fr.Cable(6e7, 21, dynamic_ea=ea, dynamic_ea_slope=slope, **POLYESTER)
    end = fr.DrivenPoint((10.1 + 0.01 * sp.sin(2 * sp.pi * fr.t / 10), 0, 0))
    model = model_of(line := fr.Tether(rope, (0, 0, 0), end, length=10), **WEIGHTLESS)
    tension = fr.simulate(model, 60, save_every=0.05)[line].tension[-200:, 0]
    within(abs(tension.mean() / 600e3 - 1), 0.01)
    within(abs(np.ptp(tension) / 2 / amplitude - 1), 0.01)


def test_three_sections_pull_as_an_elastic_catenary(within):
    sections = [(CHAIN, 200), (ROPE, 300), (CHAIN, 20)]
    leg = fr.Tether(sections, (-480, 0, -200), (0, 0, -10), segment_length=10)
    force = fr.equilibrium(model_of(leg, fr.Water(), fr.Floor(-200)))[leg].end_force
    within(abs(np.linalg.norm(force) / 446.1e3 - 1), 0.005)


@pytest.mark.parametrize("ei", [0, 50])
def test_a_cut_changes_nothing(ei, within):
    cable, ends = fr.Cable(1e6, 2, ei=ei), [(0, 0, 0), (8, 0, 1)]
    lines = [
        fr.Tether(cable, *ends, length=10, segments=20),
        fr.Tether([(cable, 5), (cable, 5)], *ends, segments=20),
    ]
    whole, cut = (fr.equilibrium(model_of(line))[line] for line in lines)
    within(abs(cut.nodes - whole.nodes).max(), 1e-6)
    whole, cut = (fr.modes(model_of(line), 8).frequencies for line in lines)
    within(abs(cut / whole - 1).max(), 1e-6)


def test_a_junction_of_two_beams_sags_as_in_beam_theory(within):
    sections = [(fr.Cable(1e5, 1, ei=ei), 5) for ei in (2e4, 8e4)]
    beam = fr.Tether(sections, (0, 0, 0), (10, 0, 0), segments=20)
    within(abs(-fr.equilibrium(model_of(beam, **AIR))[beam].nodes[10, 2] / 0.0399 - 1), 0.02)


def test_what_is_let_go_falls_freely(method, within):
    hook, load = fr.Release((0, 0, 0), time=1.234), fr.PointMass(10, (0, 0, -5))
    line = fr.Tether(fr.Cable(1e5, 1, axial_damping=100), hook, load, segments=10)
    model = model_of(line, **AIR)
    result = fr.simulate(model, 3, start=fr.equilibrium(model), method=method)
    masses = np.array([0.25, *[0.5] * 9, 10.25]) / 15
    fall = (heights := result[line].nodes[..., 2] @ masses)[0] - heights
    assert result[hook].release_time == 1.234
    within(abs(fall - 9.81 / 2 * np.maximum(0, result.time - 1.234) ** 2).max(), 1e-3)


@pytest.mark.parametrize("save_every", [0.001, 0.25, 1])
@pytest.mark.parametrize("limit", [200, 330])
def test_a_weak_link_breaks_in_a_snap(limit, save_every, method, within):
    link, load = fr.Release((0, 0, 0), max_tension=limit), fr.PointMass(1, (0, 0, -0.5))
    model = model_of(fr.Tether(fr.Cable(1e4, 1e-6), link, load, length=1, segments=1), **AIR)
    broke = fr.simulate(model, 1, save_every=save_every, method=method)[link].release_time
    if limit == 330:
        assert math.isnan(broke)
    else:
        within(abs(broke - 0.3261), 1e-3)


def test_a_chain_runs_up_a_slope(within):
    floor = fr.Floor.from_grid([-400, 100], [-100, 100], [[-110, -110], [-60, -60]])
    chain = fr.Cable(6e8, 90, diameter=0.12)
    leg = fr.Tether(chain, (-270, 0, -97), (0, 0, -5), length=300, segments=30)
    force = fr.equilibrium(model_of(leg, fr.Water(), floor))[leg].end_force
    within(abs(np.linalg.norm(force) / 127.3e3 - 1), 0.005)


@pytest.mark.parametrize("fraction", [0.9, 0.99, 1.01])
@pytest.mark.parametrize(("axis", "limit"), [(0, 31_958), (1, 95_874)], ids=["along", "across"])
def test_a_chain_slides_at_its_own_limit_in_each_direction(axis, limit, fraction):
    floor = fr.Floor(-200, friction=0.9, axial_friction=0.3, stiffness=3e6, damping=3e5)
    wet = 113.35 - 1025 * np.pi / 4 * 0.0766**2
    cable = fr.Cable(7.536e8, wet, axial_damping=1.2e6, diameter=0.0766)
    path = [(0, 0, -200), (-100, 0, -200)]
    line = fr.Tether(cable, fr.PointMass(0, path[0]), path=path, segments=10)
    model = model_of(floor, line)
    shares = np.array([0.5, *[1] * 9, 0.5]) / 10 if axis else [1.0]
    for node, share in enumerate(shares):
        pull = np.outer([0, 0, 1], np.eye(3)[axis]) * share * fraction * limit
        model.add(fr.Force(line.node(node), fr.Table([0, 2, 10], pull, smooth=False)))
    travel = np.ptp(fr.simulate(model, 30)[line].nodes[:, -1, axis])
    # Past the limit it gains a hundredth of μ g, for 20 s.
    slide = 0.01 * limit / (100 * wet) * 20**2 / 2
    assert travel == (approx(slide, rel=0.05) if fraction > 1 else approx(0, abs=5e-4))
