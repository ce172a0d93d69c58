"""A moored hull through every analysis, a restart, a file, a sweep and the pictures."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx
from scipy.linalg import eigvalsh
from scipy.optimize import brentq

import femrigid as fr
from tests.components.potential_flow import made
from tests.components.potential_flow.made import MASS, OMEGA, RHO, G, afloat


def moored(hs=1.0, segments=5, **changes):
    data = made.data(drift=made.drift_table(), **changes)
    hull, sea = made.body(mesh=fr.Mesh.box((12, 8, 6))), fr.Jonswap(hs, 8, count=30, ramp=4)
    model = afloat(hull, data, sea, {"current": (0.2, 0, 0)}, follow=60)
    model.add(fr.HydroMatrices(hull.point(), quadratic_damping=[2e4] * 3 + [1e6] * 3, name="drag"))
    cable = fr.Cable(2e6, 8, axial_damping=2e5, diameter=0.05)
    for k, turn in enumerate(np.exp(2j * np.pi * np.arange(3) / 3)):
        out = np.array([turn.real, turn.imag, 0])
        ends = 60 * out - (0, 0, 30), hull.point(5 * out)
        model.add(fr.Tether(cable, *ends, length=62, segments=segments, name=f"line{k}"))
    return model


def table_mass(omega):
    columns = made.radiation(OMEGA).real.reshape(len(OMEGA), -1).T
    return np.reshape([np.interp(omega, OMEGA, x) for x in columns], (6, 6))


def test_each_mode_has_the_added_mass_of_its_own_frequency():
    mass, restoring = made.own_matrices()
    found = fr.modes(afloat(made.body()))

    def miss(omega, k):
        return np.sqrt(eigvalsh(restoring, mass + table_mass(omega))[k]) - omega

    exact = [brentq(miss, 0.1, 4, (k,)) for k in (3, 4, 5)]
    assert 2 * np.pi * found.frequencies == approx(exact, rel=1e-6)
    hull = found["hull"]
    shapes = np.hstack([hull.position + np.cross(hull.turn, made.CENTER), hull.turn])
    for omega, shape in zip(exact, shapes, strict=True):
        assert shape @ (mass + table_mass(omega)) @ shape == approx(1, rel=1e-5)
        assert shape @ restoring @ shape == approx(omega**2, rel=1e-5)


def test_a_constraint_leaves_one_mode():
    model = afloat(hull := made.body())
    model.add(fr.Slider(fr.WORLD, hull, (0, 0, 0), (0, 0, 1)))
    exact = brentq(lambda x: x**2 * (MASS + table_mass(x)[2, 2]) - 100 * RHO * G, 0.1, 4)
    assert 2 * np.pi * fr.modes(model).frequencies == approx([exact], rel=1e-6)


def test_a_large_model_has_the_modes_that_dense_matrices_give():
    model = moored(segments=18)
    sparse, dense = (fr.modes(model, count).frequencies[:12] for count in (12, 40))
    assert sparse == approx(dense, rel=1e-5)


def test_assemble_has_the_added_mass_at_infinite_frequency():
    data = made.data(center=made.CENTER_OF_MASS, added_mass_infinite=made.LIMIT)
    found = fr.assemble(afloat(made.body(), data)).mass.toarray()
    exact = np.diag([MASS] * 3 + [*made.MOMENTS]) + made.LIMIT
    assert_allclose(found, exact, atol=1e-3 * MASS * 16)


def test_it_stays_at_its_equilibrium_in_a_current(method):
    model = moored(hs=0)
    rest = fr.equilibrium(model)
    result = fr.simulate(model, 30, start=rest, method=method)
    assert rest["drag"].force[0] == approx(2e4 * 0.2**2, rel=0.01)
    assert abs(result["hull"].position - rest["hull"].position).max() < 1e-6
    assert_allclose(result["flow"].force[-1], rest["flow"].force, atol=1)


@pytest.mark.parametrize("time", [10, 10.7])
def test_a_run_in_two_halves_is_the_whole_run(time, method, tmp_path):
    whole = fr.simulate(moored(), 20, save_every=2, tolerance=1e-7, method=method)
    half = pickle.loads(pickle.dumps(fr.load_result(whole.save(tmp_path / "a.h5")).at(time)))
    rest = fr.simulate(moored(), 20 - time, start=half, tolerance=1e-7, method=method)
    assert_allclose(rest["hull"].position[-1], whole["hull"].position[-1], atol=1e-4)
    assert np.ptp(whole["hull"].position, axis=0).max() > 0.3


def test_a_hull_drifts_off_when_its_line_is_released(method):
    """The event lands a step, and the memory goes on through it."""
    model = moored()
    model["line0"].end = model.add(fr.Release(model["line0"].end, time=3.3))
    whole = fr.simulate(model, 12, save_every=2, method=method)
    exact = fr.simulate(model, 8, start=whole.at(4), tolerance=1e-7)
    assert [event.time for event in whole.events] == approx([3.3])
    assert_allclose(whole["hull"].position[-1], exact["hull"].position[-1], atol=2e-3)


def test_the_memory_outlasts_a_change_of_the_fit():
    whole = fr.simulate(moored(), 20, save_every=10)
    model = moored(added_mass_infinite=made.LIMIT)
    data = model["flow"].data
    data.periods, data.added_mass, data.damping = (
        x[::2] for x in (data.periods, data.added_mass, data.damping)
    )
    rest = fr.simulate(model, 10, start=whole.at(10))
    assert rest["flow"].poles.shape != whole["flow"].poles.shape or not np.allclose(
        rest["flow"].poles, whole["flow"].poles
    )
    assert_allclose(rest["hull"].position[-1], whole["hull"].position[-1], atol=5e-3)


def test_a_stored_run_resumes_to_the_bit_and_only_with_its_own_data(method, tmp_path):
    def advance(model, calls, **options):
        with fr.Simulation(model, save_every=1, method=method, **options) as run:
            for _ in range(calls):
                run.advance(4)
            return run.state

    whole, stored = advance(moored(), 3), {"output": tmp_path / "run.h5", "resume": True}
    advance(moored(), 1, **stored)
    resumed = advance(pickle.loads(pickle.dumps(moored())), 2, **stored)
    assert resumed.time == 12
    assert_array_equal(resumed["hull"].position, whole["hull"].position)
    assert_array_equal(resumed["flow"].force, whole["flow"].force)

    model = moored()
    table = model["flow"].data.excitation
    table.values = table.values * (1 + 2e-16)  # as another machine would round them
    advance(model, 0, **stored)
    table.values = table.values.conj()
    with pytest.raises(ValueError, match="PotentialFlow 'flow' has changed"):
        advance(model, 1, **stored)


def test_a_simulation_warns_of_a_change_to_the_data():
    run = fr.Simulation(model := moored())
    model["flow"].data.drift = None
    with pytest.warns(fr.FemrigidWarning, match="old value of HydroData: drift"):
        run.advance(0.1)


def test_data_can_be_the_cases_of_a_sweep(tmp_path):
    def draft(data):
        return -fr.equilibrium(afloat(made.body(), data))["hull"].position[2]

    level = RHO * G * np.diag([0, 0, 100, 900, 1500, 0])
    upright = {"stiffness": level, "center": (0.2, 0.3, -1)}
    cases = [made.data(**upright, volume=MASS / RHO - x) for x in (0, 10)]
    for _ in range(2):
        found = fr.sweep(draft, cases, output=tmp_path, workers=1)
        assert found == approx([0, 0.1], abs=1e-9)


def test_it_is_drawn_and_exported(tmp_path):
    model = moored()
    result = fr.simulate(model, 2, save_every=1)
    result.plot(tmp_path / "plot.png")
    fr.modes(model, 2).plot(tmp_path / "modes.png")
    result.to_paraview(tmp_path / "paraview")
    result.to_html(tmp_path / "page.html")
    assert result.animate(tmp_path / "run.gif", fps=1).exists()
    header = result.to_csv(tmp_path / "run.csv").read_text().partition("\n")[0]
    assert all(x in header for x in ("flow.force.x", "flow.drift[5]", "drag.torque.z"))
    assert "memory" not in header and "slow_pose" not in header
