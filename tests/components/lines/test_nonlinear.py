"""Cables from a table, and viscoelastic rope."""

import pickle

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from pytest import approx
from scipy.integrate import solve_ivp
from scipy.optimize import brentq

import femrigid as fr
from tests.extension import model_of
from tests.tangents import assert_tangents_match

STRAINS, TENSIONS = (0.02, 0.05, 0.1), (20, 200, 250)
WEIGHTLESS = {"gravity": (0, 0, 0)}


def tabled(**options):
    return fr.Cable.from_table(STRAINS, TENSIONS, 0.01, **options)


def rope(**options):
    return fr.Cable(1e4, 0.01, **{"dynamic_ea": 3e4, "creep_damping": 2e4, **options})


def held(cable, strain, segments=4):
    end = fr.DrivenPoint((2 * (1 + strain), 0, 0))
    return fr.Tether(cable, (0, 0, 0), end, length=2, segments=segments, name="line")


@pytest.mark.parametrize("strain", [-0.01, 0.01, 0.02, 0.03, 0.07, 0.1])
def test_a_table_is_read_in_straight_lines_and_stores_its_work(strain):
    state = fr.equilibrium(model_of(held(tabled(), strain), **WEIGHTLESS))
    along = np.linspace(0, strain, 2001)
    tensions = np.interp(along, (0, *STRAINS), (0, *TENSIONS))
    assert state["line"].tension == approx([tensions[-1]] * 4, abs=1e-6)
    assert state.energy.potential == approx(2 * np.trapezoid(tensions, along), rel=1e-5, abs=1e-9)


def test_ea_is_the_steepest_slope_and_scales_the_table():
    cable = fr.Cable.from_table((0, *STRAINS), (0, *TENSIONS), 1)
    assert cable.ea == approx(6000)
    cable.ea *= 2
    copy = pickle.loads(pickle.dumps(cable))
    assert fr.equilibrium(model_of(held(copy, 0.1), **WEIGHTLESS))["line"].tension[0] == approx(500)


@pytest.mark.parametrize("run", [fr.equilibrium, lambda model: fr.simulate(model, 0.1).at(0.1)])
def test_the_last_slope_goes_on_with_one_warning(run):
    cable = tabled()
    other = fr.Tether(cable, (0, 1, 0), (2.24, 1, 0), length=2)
    with pytest.warns(fr.FemrigidWarning) as caught:
        state = run(model_of(held(cable, 0.105), other, **WEIGHTLESS))
    assert sum("the table of its cable ends at 0.1" in str(x.message) for x in caught) == 1
    assert state[other].tension[0] == approx(270)


@pytest.mark.parametrize("cable", [tabled(axial_damping=1), rope(axial_damping=1)])
def test_a_slack_line_snaps_alike_under_both_methods(cable):
    def peak(method):
        line = fr.Tether(cable, (0, 0, 0), fr.PointMass(1, (0.1, 0, -1.7)), length=2, segments=10)
        return fr.simulate(model_of(line), 0.6, method=method)[line].peak_tension.max()

    assert peak("explicit") == approx(peak("implicit"), rel=0.02)


def test_a_mass_bounces_on_a_table_without_gaining_energy(method):
    line = fr.Tether(tabled(), (0, 0, 0), fr.PointMass(5, (0, 0, -2)), segments=1)
    energy = fr.simulate(model_of(line), 3, method=method).energy
    assert np.ptp(energy.total) < 2e-3 * energy.kinetic.max()


@pytest.mark.parametrize("slope", [0, 50])
def test_viscoelastic_rope_follows_its_equations(method, slope):
    """Integrated as they are written, in the strain of the slow pair."""

    ea, dynamic, slow, fast = 1e4, 3e4, 2e4, 3e3

    def springs(creep):
        mean = brentq(
            lambda s: s * (1 / ea - 1 / (dynamic + slope * s)) - creep, 0, 1e5, xtol=1e-13
        )
        return mean, dynamic + slope * mean

    def rate(t, creep):
        mean, stiffness = springs(creep)
        pull = stiffness * (0.02 + 0.004 * np.sin(2 * t) - creep) + fast * 0.008 * np.cos(2 * t)
        return (pull - mean) / (slow + fast)

    line = held(
        rope(axial_damping=fast, dynamic_ea_slope=slope), 0.02 + 0.004 * sp.sin(2 * fr.t), 1
    )
    result = fr.simulate(model_of(line, **WEIGHTLESS), 5, save_every=0.25, method=method)
    relaxed = 0.02 * (1 - ea / (dynamic + slope * 0.02 * ea))
    creeps = solve_ivp(
        lambda t, y: [rate(t, y[0])], (0, 5), [relaxed], t_eval=result.time, rtol=1e-10, atol=1e-13
    ).y[0]
    tensions = [springs(x)[0] + slow * rate(t, x) for t, x in zip(result.time, creeps, strict=True)]
    assert_allclose(result["line"].creep_strain[:, 0], creeps, rtol=1e-3)
    assert_allclose(result["line"].tension[:, 0], tensions, rtol=1e-3)


@pytest.mark.parametrize("creep_damping", [2e4, np.inf])
def test_it_has_its_static_stiffness_at_rest_and_its_dynamic_one_in_modes(creep_damping):
    cable = fr.Cable(1e4, 1e-6, dynamic_ea=3e4, dynamic_ea_slope=40, creep_damping=creep_damping)
    bob = fr.PointMass(10, (0, 0, -2))
    model = model_of(fr.Tether(cable, (0, 0, 0), bob, segments=3), gravity=(0, 0, -10))
    found = fr.modes(model, 3)
    assert found.equilibrium[bob].position[2] == approx(-2.02)
    assert found.frequencies[2] == approx(np.sqrt(3.4e4 / 2 / 10) / (2 * np.pi), rel=1e-5)
    still = fr.simulate(model, 1, start=found.equilibrium)[bob].position
    assert np.ptp(still, axis=0).max() < 1e-8


def test_a_slack_rope_never_pushes_and_recovers():
    line = held(rope(), 0.02, 1)
    line.end = fr.DrivenPoint(fr.Table([0, 1e-3], [(2.04, 0, 0), (1.9, 0, 0)], smooth=False))
    result = fr.simulate(model_of(line, **WEIGHTLESS), 2, save_every=0.5)["line"]
    assert not result.tension[1:].any()
    expected = 0.02 * 2 / 3 * np.exp(-np.arange(5) * 0.5 * 1.5e4 / 2e4)
    assert result.creep_strain[:, 0] == approx(expected, rel=1e-3)


def test_creep_lasts_through_a_restart_and_a_resume(method, tmp_path):
    def model():
        sections = [(fr.Cable(1e5, 0.1, axial_damping=50), 1, 2), (rope(dynamic_ea_slope=30), 1, 2)]
        line = fr.Tether(sections, (0, 0, 0), fr.PointMass(5, (0, 0, -2), name="bob"), name="line")
        return model_of(line)

    settings = {"save_every": 0.25, "method": method, "tolerance": 1e-8}
    whole = fr.simulate(model(), 1, **settings)
    assert whole["line"].creep_strain[-1, :2].max() == 0 < whole["line"].creep_strain[-1, 2:].min()
    half = fr.simulate(model(), 0.5, output=tmp_path / "a.h5", **settings)
    again = fr.simulate(model(), 0.5, start=half.at(0.5), **settings)
    resumed = fr.simulate(model(), 1, output=tmp_path / "a.h5", resume=True, **settings)
    for run in again, resumed:
        assert run["line"].creep_strain[-1] == approx(whole["line"].creep_strain[-1], rel=1e-4)
        assert_allclose(run["bob"].position[-1], whole["bob"].position[-1], atol=1e-6)


@pytest.mark.parametrize(
    "cable", [tabled(axial_damping=3), rope(axial_damping=30, dynamic_ea_slope=20)]
)
def test_their_tangents_match(cable):
    assert_tangents_match(model_of(held(cable, 0.035)), shake=1e-4, step=1e-7, rtol=1e-5)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: fr.Cable.from_table([0.1, 0.1], [1, 2], 1), r"strains\[1\] is 0.1. Each must be"),
        (lambda: fr.Cable.from_table([0.1, 0.2], [2, 1], 1), r"tensions\[1\] is 1.0.*here 2"),
        (lambda: fr.Cable.from_table([0, 0.2], [5, 9], 1), r"strains\[0\] is 0.0"),
        (lambda: fr.Cable.from_table([0.1, 0.2], [1], 1), "one for each strain"),
        (lambda: fr.Cable.from_table([], [], 1), "at least one above zero"),
        (lambda: tabled(dynamic_ea=1e9), "from a table cannot be viscoelastic"),
        (lambda: rope(dynamic_ea=1e4), "more than the static ea, 10000 N"),
        (lambda: rope(dynamic_ea=None), "creep_damping is 20000, which does nothing"),
        (lambda: rope(creep_damping=0), "above zero"),
        (
            lambda: fr.Tether(rope(), fr.Winch((0, 0, 0), capacity=9, speed=0), (0, 0, -4)),
            "a Winch cannot feed a line of a viscoelastic cable",
        ),
    ],
)
def test_bad_cables_are_refused(make, message):
    with pytest.raises(fr.ModelError, match=message):
        make()


@pytest.mark.parametrize(
    "cable",
    [
        fr.Cable.from_table((0.01, 0.02, 0.05), (2e5, 6e5, 2.4e6), 21, axial_damping=1e6),
        fr.Cable(
            6e7, 21, dynamic_ea=9e7, dynamic_ea_slope=40, creep_damping=1e9, axial_damping=1e6
        ),
        fr.Cable(6e7, 21, dynamic_ea=1.5e8, creep_damping=2e9),
    ],
    ids=["table", "viscoelastic", "undamped"],
)
def test_a_leg_with_a_short_section_is_fused_and_agrees_with_the_implicit_method(cable):
    wire = fr.Cable(2e8, 20, axial_damping=1e6)
    top = fr.DrivenPoint((305 + 1.5 * (1 - sp.cos(fr.t)), 0, 0))
    model = model_of(line := fr.Tether([(cable, 250, 11), (wire, 50, 2)], (0, 0, 0), top))
    rest = fr.equilibrium(model)
    auto, implicit = (
        fr.simulate(model, 60, start=rest, save_every=1, method=method)
        for method in ("auto", "implicit")
    )
    assert auto.stats.reason.startswith("it cost less")  # so both methods were open to it
    explicit = fr.simulate(model, 60, start=rest, save_every=1, method="explicit")[line]
    size = implicit[line].tension.max()
    assert_allclose(explicit.tension, implicit[line].tension, atol=3e-3 * size)
    assert_allclose(explicit.peak_tension, implicit[line].peak_tension, rtol=3e-3)
    if cable.dynamic_ea:
        assert_allclose(explicit.creep_strain, implicit[line].creep_strain, rtol=1e-3)
