import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy.optimize import brentq

import femrigid as fr
from femrigid.spatial import rigid_map
from tests.components.potential_flow import made
from tests.components.potential_flow.made import G
from tests.importers.hydro import files
from tests.importers.hydro.files import MODES, OMEGA, capytaine, netcdf

DOFS = "influenced_dof", "radiating_dof"


@pytest.fixture(params=[3, 4], ids=lambda version: f"NetCDF {version}")
def load(request, tmp_path):
    def write_and_load(variables, **options):
        return fr.load_hydro(netcdf(tmp_path / "hull.nc", variables, request.param), **options)

    return write_and_load


def along(variables, axis, change):
    """With a function of each array that has this dimension, which comes first."""
    changed = dict(variables)
    for name, (axes, values) in variables.items():
        if axis in axes:
            k = axes.index(axis)
            changed[name] = axes, np.moveaxis(change(np.moveaxis(np.array(values), k, 0)), 0, k)
    return changed


def assert_is_whole(data):
    assert_allclose(data.periods[::-1], files.PERIODS)
    assert_allclose(data.added_mass[::-1], files.ADDED)
    assert_allclose(data.damping[::-1], files.DAMPING)
    assert_allclose(data.excitation.values[::-1], files.EXCITATION)
    assert_allclose(data.stiffness, made.stiffness(), atol=1e-6)
    assert data.density == 1010


def test_dimensions_and_their_entries_go_by_name(load):
    assert_is_whole(load(variables := capytaine()))
    for axis in "omega", "complex", *DOFS:
        variables = along(variables, axis, lambda x: np.roll(x, 1, axis=0))
    assert_is_whole(data := load(variables, center=(0, 0, -2), volume=9, density=5))
    assert data.volume == 9 and data.center.tolist() == [0, 0, -2]


@pytest.mark.parametrize("name", ["period", "freq", "wavenumber", "wavelength"])
def test_frequencies_may_come_in_any_of_its_measures(name, load):
    k = np.array([brentq(lambda k, x=x: G * k * np.tanh(20 * k) - x**2, 0, 9) for x in OMEGA])
    measures = {"period": files.PERIODS, "freq": 1 / files.PERIODS, "wavenumber": k}
    variables = {
        key: (tuple(name if x == "omega" else x for x in axes), values)
        for key, (axes, values) in capytaine().items()
        if key != "omega"
    }
    variables[name] = (name,), measures.get(name, 2 * np.pi / k)
    assert_is_whole(load(variables | {"water_depth": ((), 20.0)}))


def test_zero_and_infinite_frequency_have_no_forces(load):
    variables = along(capytaine(), "omega", lambda x: np.concatenate([x[:1], x, x[-1:]]))
    variables["omega"][1][[0, -1]] = 0, np.inf
    variables["excitation_force"][1][:, :, [0, -1]] = np.nan
    assert_is_whole(data := load(variables))
    assert_allclose(data.added_mass_infinite, files.ADDED[-1])


def with_weight(variables):
    """As version 3 has it."""
    center, arm, mass = np.array([1.0, 0, -1]), np.array([0.3, 0.2, -2]), 3e5
    points = {"rotation_center": center, "center_of_mass": center + arm}
    points["center_of_buoyancy"] = 1.0, 0, -3
    return variables | {
        **{name: (("space_coordinate",), x) for name, x in points.items()},
        "disp_mass": ((), 404e3),
        "inertia_matrix": (DOFS, mass * rigid_map(arm).T @ rigid_map(arm)),
        "hydrostatic_stiffness": (DOFS, made.stiffness() + files.weight_stiffness(mass, arm)),
    }


def test_the_files_own_weight_is_taken_out(load):
    assert_is_whole(data := load(variables := with_weight(capytaine())))
    assert data.volume == approx(400) and data.center_of_buoyancy.tolist() == [1, 0, -3]
    with pytest.warns(fr.FemrigidWarning, match=r"modes about \[1.0, 0.0, -1.0\], so center is"):
        assert_is_whole(load(variables, center=(0, 0, 0)))
    del variables["inertia_matrix"]
    assert_is_whole(load(variables, mass=3e5))
    with pytest.raises(fr.ModelError, match="give both mass and center_of_mass"):
        load(variables)


@pytest.mark.parametrize("kept", [[2], [2, 4], [0, 2, 4]])
def test_a_mode_that_was_not_solved_for_is_zero(kept, load):
    variables = with_weight(capytaine())
    for axis in DOFS:
        variables = along(variables, axis, lambda x: x[kept])
    data, mask = load(variables), np.isin(range(6), kept)
    assert_allclose(data.added_mass[::-1], files.ADDED * np.outer(mask, mask))
    assert_allclose(data.stiffness, made.stiffness() * np.outer(mask, mask), atol=1e-6)


def test_bodies_keep_the_order_of_the_file(load):
    variables = capytaine()
    for axis in DOFS:
        variables = along(variables, axis, lambda x: x[[2, 4]])
        variables[axis] = (axis,), ["spar__Heave", "float__Heave"]
    data = load(variables)
    assert_allclose(data.damping[::-1][:, [2, 8]][..., [2, 8]], files.DAMPING[:, 2:5:2, 2:5:2])
    assert data.excitation.values.shape[2] == 12


def spoilt():
    added = files.ADDED.copy()
    added[3, 1, 1] = np.nan
    return capytaine() | {"added_mass": (("omega", *DOFS), added)}


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"rho": ((), 1.0)}, "it has no influenced_dof"),
        ({k: x for k, x in capytaine().items() if k != "rho"}, "it has no rho"),
        (spoilt(), "added_mass is not finite in row 3, at ω = 1.25"),
        (capytaine() | {"forward_speed": ((), 2.0)}, "forward_speed is not 0"),
        (capytaine() | {"rho": (("rho",), [1e3, 1025])}, "2 values of rho. Select one"),
        (capytaine() | {"omega": (("omega",), OMEGA.round())}, "negative, repeated or NaN"),
        (capytaine() | {DOFS[1]: (DOFS[1:], [*MODES[:5], "bend"])}, "mode 'bend' is not one"),
        (capytaine() | {"wave_direction": (("wave_direction",), files.DEGREES)}, "not degrees"),
        (capytaine() | {"rho": ((), -1.0)}, "density is -1"),
    ],
)
def test_an_inconsistent_file_is_named(variables, message, load):
    with pytest.raises(fr.ModelError, match=rf"hull\.nc: .*{message}"):
        load(variables)


@pytest.mark.parametrize("version", [3, 4])
def test_a_file_that_is_cut_off_or_of_another_kind_is_refused(version, tmp_path):
    whole = (path := netcdf(tmp_path / "hull.nc", capytaine(), version)).read_bytes()
    for size in np.linspace(0, len(whole) - 1, 25).astype(int):
        path.write_bytes(whole[:size])
        with pytest.raises(fr.ModelError, match=r"hull\.nc .*(cut off|not a NetCDF file)"):
            fr.load_hydro(path)
    with pytest.raises(fr.ModelError, match=r"gone\.nc cannot be read"):
        fr.load_hydro(tmp_path / "gone.nc")
