"""From a mesh to panels, which needs no Capytaine, and on to coefficients."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose
from pytest import approx

import femrigid as fr
from femrigid.components.water.hull_mesh import outer_surface
from femrigid.importers.hydro import panels
from femrigid.mesh.polygons import area_vectors
from tests.components.potential_flow.made import RHO, G, afloat, harmonic

BOX = fr.Mesh.box((12, 6, 5))


def wet(mesh, origin=(0, 0, 0)):
    return panels.wet_triangles(*outer_surface(mesh, np.array(origin, float), None))


def halves(quadrilaterals):
    return np.concatenate([quadrilaterals[:, :3], quadrilaterals[:, [0, 2, 3]]])


@pytest.fixture
def loaded(tmp_path):
    def load(shape):
        shape.export(tmp_path / "hull.stl")
        return fr.load_mesh(tmp_path / "hull.stl")

    return load


def test_hydrostatics_are_exact_about_any_origin():
    volume, centre, stiffness = panels.hydrostatics(wet(BOX, (1, -2, 0.5)))
    assert volume == approx(216) and centre == approx([-1, 2, -1.5])
    rises, exact = np.array([1, 2, 1]), np.zeros((6, 6))
    exact[2:5, 2:5] = 72 * np.outer(rises, rises) + np.diag([0, 216 - 324, 864 - 324])
    exact[3:5, 5] = 216, -432
    assert_allclose(stiffness, exact, atol=1e-9)


@pytest.mark.parametrize("shape", ["box", "moonpool", "tilted", "sunk"])
def test_panels_and_lid_cover_the_wet_surface_and_the_waterplane(shape, loaded):
    tilt = trimesh.transformations.rotation_matrix(0.4, (1, 2, 0))
    mesh = {
        "moonpool": lambda: loaded(trimesh.creation.annulus(2, 5, 4, sections=12)),
        "tilted": lambda: loaded(trimesh.creation.box((12, 6, 5), tilt)),
    }.get(shape, lambda: BOX)()
    surface = wet(mesh, (0, 0, 9 * (shape == "sunk")))
    hull, lid = panels.hull_panels(surface, 0.9), panels.lid_panels(surface, 0.9)
    for found, exact in zip(*map(panels.hydrostatics, (halves(hull), surface)), strict=True):
        assert_allclose(found, exact, rtol=1e-4, atol=1e-4 * np.abs(exact).max())
    assert np.linalg.norm(hull - np.roll(hull, 1, axis=1), axis=2).max() < 0.9 * 2**0.5
    assert hull[..., 2].max() <= 0 and not lid[..., 2].any()
    waterplane = panels.hydrostatics(surface)[2][2, 2]
    assert -area_vectors(halves(lid))[:, 2].sum() == approx(waterplane, rel=0.05, abs=1e-9)


def test_the_inside_of_an_open_boat_is_dry(loaded):
    hold = trimesh.creation.box(bounds=[(-5, -2, -2), (5, 2, 3)])
    boat = loaded(trimesh.creation.box((12, 6, 5)).difference(hold))
    assert panels.hydrostatics(wet(boat))[0] == approx(180)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mesh": 3}, "mesh is 3"),
        ({"periods": []}, "0 periods"),
        ({"periods": [0, 5]}, "periods above zero"),
        ({"periods": np.arange(1, 20_000)}, "at most 100,000"),
        ({"headings": [0, 90]}, "in rad, not degrees"),
        ({"origin": (0, 0, -3)}, "so it is dry. Raise origin"),
        ({"depth": 2}, r"depth is 2.0. Give more than the hull's draft of 2\.5"),
        ({"density": 0}, "density is 0"),
        ({"periods": [0.3]}, "the limit is 8,000. Leave out the shortest periods"),
        ({"panel_size": 1e-9}, "the limit is 8,000"),
        ({"output": "hull.1"}, r"End it in \.nc"),
    ],
)
def test_bad_input_is_refused_before_the_work(options, message, monkeypatch):
    monkeypatch.setitem(sys.modules, "capytaine", None)
    with pytest.raises(fr.ModelError, match=f"solve_hydro: .*{message}"):
        fr.solve_hydro(**({"mesh": BOX, "periods": [5]} | options))


@pytest.mark.parametrize("module", [None, SimpleNamespace(__version__="2.3.1")])
def test_the_extra_is_named_where_it_is_missing_or_old(module, monkeypatch):
    monkeypatch.setitem(sys.modules, "capytaine", module)
    with pytest.raises(fr.ModelError, match=r"needs Capytaine.*\[hydro\]"):
        fr.solve_hydro(BOX, [5])


@pytest.mark.slow
class TestWithCapytaine:
    """Its first use tabulates a Green function."""

    @pytest.fixture(autouse=True)
    def _installed(self):
        pytest.importorskip("capytaine", reason="needs the extra hydro")

    def test_damping_and_excitation_obey_haskinds_relation_and_the_file_keeps_all(self, tmp_path):
        omega, headings = np.array([1.6, 1.0]), np.radians(np.arange(0, 360, 30))
        options = {"headings": headings, "origin": (1, 0.5, 0), "output": tmp_path / "box.nc"}
        data = fr.solve_hydro(BOX, 2 * np.pi / omega, **options)
        squares = (abs(data.excitation.values) ** 2).mean(axis=1)
        haskind = omega[:, None] ** 3 / (2 * RHO * G**3) * squares
        assert_allclose(data.damping.diagonal(0, 1, 2), haskind, rtol=0.05)
        stored = fr.load_hydro(options["output"])
        for name in "added_mass", "damping", "added_mass_infinite", "stiffness", "volume":
            assert_allclose(getattr(stored, name), getattr(data, name), rtol=1e-12)
        assert_allclose(stored.excitation.values, data.excitation.values, rtol=1e-12)

    def test_a_mesh_rides_long_waves_wherever_its_origin_is(self):
        origin, waves = (2, 1, 0.5), fr.RegularWave(0.002, 25, ramp=50)
        data = fr.solve_hydro(BOX, [3, 4, 6, 10, 25], origin=origin, panel_size=1.5)
        place = {"position": (-2, -1, -0.5), "center_of_mass": (0, 0, -1)}
        hull = fr.RigidBody(216 * RHO, (9e5, 3e6, 3e6), **place)
        result = fr.simulate(afloat(hull, data, waves, origin=origin), 200, save_every=1)
        found = harmonic(result.time, result[hull].position, 2 * np.pi / 25) / 0.001
        lag = np.exp(-2j * result["water1"].waves[0, 1])
        assert found / lag == approx([1j, 0, 1], abs=0.02)

    def test_the_lid_takes_the_irregular_frequency_away(self):
        """That of a box is ω² = g k coth(k draft), with k = π √(1 / length² + 1 / beam²)."""
        k = np.pi * np.hypot(1 / 12, 1 / 6)
        omega = np.sqrt(G * k / np.tanh(2.5 * k)) * np.array([1.03, 1, 0.97])
        low, middle, high = fr.solve_hydro(BOX, 2 * np.pi / omega).added_mass[:, 2, 2]
        assert middle == approx((low + high) / 2, rel=2e-3) and low == approx(high, rel=0.02)

    def test_coarse_panels_earn_a_warning(self):
        with pytest.warns(fr.FemrigidWarning, match="panel_size is 4 m, and the shortest waves"):
            fr.solve_hydro(BOX, [3], panel_size=4)
