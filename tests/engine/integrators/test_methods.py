"""The explicit method against the implicit one, which shares none of its stepping or fusing."""

import re

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose

import femrigid as fr
from benchmarks import models, wet_models
from tests.validation.test_joints import double_four_bar, point_of

ROPE = fr.Cable(2e4, 0.5, axial_damping=60, diameter=0.02, axial_drag=0.1, axial_added_mass=0.2)


def branches():
    """Lines meet at a massless point, and one hangs from the middle of another."""
    model, knot = fr.Model(), fr.PointMass(0, (0, 0, -3))
    for x, y in (4, 0), (-3, 2), (-2, -3):
        line = model.add(fr.Tether(ROPE, (x, y, 0), knot, segments=9))
    model.add(fr.Tether(ROPE, knot, fr.PointMass(5, (1, 0, -6)), segments=7, name="line"))
    middle = np.array([-2, -3, 0]) + 4 / 9 * np.array([2, 3, -3])
    model.add(
        fr.Tether(ROPE, line.node(4), path=[middle, middle + np.array([1, 0, -2])], segments=5)
    )
    return model


def splash(**water):
    """A line and a body fall through the surface onto a floor, far from the origin."""
    far, model = np.array([5e4, -2e4, 300]), fr.Model()
    model.add(fr.Water(surface=300, **water))
    model.add(fr.Floor(298.5, stiffness=3e5, damping=3e3))
    box = fr.RigidBody(
        9, (0.2, 0.3, 0.4), position=far + np.array([4, 0, 1]), volume=0.02, drag_area=0.1
    )
    top = fr.DrivenPoint(tuple(far + np.array([0, sp.sin(2 * fr.t) / 4, 1])))
    model.add(fr.Tether(ROPE, top, box.point((0.1, 0, 0.1)), length=6.2, segments=18, name="line"))
    return model


def stiff_rope_with_a_spring():
    @fr.element
    def Bumper(a, *, k):
        return fr.Law(energy=k * sp.Max(0, -1 - a.position[2]) ** 2, dissipation=a.velocity[0] ** 2)

    model, cable = fr.Model(), fr.Cable(2e4, 0.5, axial_damping=60, ei=3)
    line = fr.Tether(cable, (0, 0, 0), path=[(0, 0, 0), (4, 0, 0)], segments=12, name="line")
    model.add(Bumper(line.node(-1), k=300))
    return model


@pytest.mark.parametrize(
    "build",
    [
        branches,
        lambda: splash(current=(0.3, 0.5, 0)),
        lambda: splash(waves=fr.RegularWave(0.4, 3)),
        lambda: splash(waves=fr.Jonswap(0.5, 4, spreading=2, ramp=0.5), current=(0.2, 0, 0)),
        lambda: splash(current=fr.Table([298, 300], [(0, 0, 0), (1, 1, 0)]), current_scale=fr.t),
        stiff_rope_with_a_spring,
    ],
    ids=["branches", "current", "waves", "sea", "tide", "bending"],
)
def test_both_methods_find_the_same_motion(build):
    explicit, implicit = (
        fr.simulate(build(), 1.5, method=method, tolerance=1e-8, save_every=0.1)
        for method in ("explicit", "implicit")
    )
    assert (explicit.stats.method, implicit.stats.method) == ("explicit", "implicit")
    assert_allclose(explicit["line"].nodes, implicit["line"].nodes, rtol=0, atol=2e-3)
    peak = implicit["line"].peak_tension.max()
    assert_allclose(explicit["line"].peak_tension, implicit["line"].peak_tension, atol=0.02 * peak)
    assert_allclose(explicit["line"].start_force, implicit["line"].start_force, atol=0.02 * peak)


def limit_for(model):
    with pytest.raises(
        fr.ModelError, match="step is 1 s, but the explicit method's limit"
    ) as error:
        fr.simulate(model, 1, method="explicit", step=1)
    return float(re.search(r"model is (\S+) s", str(error.value))[1])


def test_the_step_is_limited_by_stiffness_and_not_by_damping():
    model, fastest = models.tethered_box(20), 2 * np.sqrt(4e6 / 0.2)
    model["line"].cable.axial_damping = 2e6
    assert 1 / fastest < limit_for(model) < 2 / fastest
    assert fr.simulate(model, 0.1, method="explicit").stats.steps < 0.1 * fastest
    model["line"].cable.axial_damping = 0
    assert limit_for(model) < 0.41 / fastest


def whip(segments):
    """A line without damping, whose bob falls until it snaps taut and goes on bouncing."""
    model, bob = fr.Model(), fr.PointMass(4, (4, 3, 3))
    model.add(fr.Tether(fr.Cable(2e4, 0.1), (0, 0, 0), bob, length=8, segments=segments))
    return model


def test_a_line_that_keeps_snapping_gains_little_energy():
    """The motion is chaotic, so the bound has room for any path. Unwatched, it gains a quarter."""
    energy = fr.simulate(whip(40), 100, method="explicit").energy.total
    assert abs(energy - energy[0]).max() < 0.06 * 4.4 * 9.81 * 8


def test_the_energy_watch_outlasts_a_resume(tmp_path):
    settings = dict(method="explicit", save_every=0.5)
    whole = fr.simulate(whip(41), 30, **settings)
    for duration in 5, 12, 30:
        parts = fr.simulate(whip(41), duration, output=tmp_path / "a.h5", resume=True, **settings)
    assert parts.stats.steps == whole.stats.steps
    assert np.array_equal(parts.energy.total[:], whole.energy.total)


def test_a_spring_limits_the_step_too():
    model = fr.Model()
    model.add(fr.Spring((0, 0, 0), fr.PointMass(1, (0, 0, -1)), 1e6))
    assert 1e-3 < limit_for(model) < 2e-3


def test_what_it_cannot_run_is_refused_by_name():
    with pytest.raises(fr.ModelError, match="cannot run the constraints of LinkChain 'line'"):
        fr.simulate(models.link_chain(10, 1), 1, method="explicit")
    stats = fr.simulate(models.link_chain(10, 1), 0.1).stats
    assert stats.method == "implicit"
    assert "LinkChain 'line'" in stats.reason


def test_auto_is_explicit_for_a_working_mooring_and_implicit_for_one_at_rest():
    model = wet_models.surging_mooring(20)
    rest = fr.equilibrium(model)
    assert fr.simulate(model, 60, start=rest).stats.method == "explicit"
    model["line"].end.position = (-40.868, 0, -14)
    assert fr.simulate(model, 600, start=rest).stats.method == "implicit"


@pytest.mark.parametrize("save_every", np.linspace(0.011, 0.3, 5))
def test_tight_steps_do_not_creep_up_to_a_singular_position(save_every):
    model, crank = double_four_bar()
    result = fr.simulate(model, 10, save_every=save_every, tolerance=1e-9)
    tip = point_of(result[crank], (0, 0.5, 0))[-1]
    assert_allclose(tip, (0.328458112, 0.944518538, 0), atol=1e-4)
