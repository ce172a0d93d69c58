"""The formats that meshio and trimesh read, and what they would get wrong by themselves."""

import gzip
import json
import re
import shutil
import warnings
import zipfile
from base64 import b64decode
from contextlib import redirect_stderr, suppress
from io import StringIO

import h5py
import meshio
import numpy as np
import pytest
from pytest import approx

from femrigid import MeshError
from femrigid.errors import FemrigidWarning
from femrigid.fem.properties import mass_properties
from femrigid.mesh import Mesh, load_mesh
from tests.mesh.solids import CORPUS, CUBE, SAMPLES, assert_matches, boxes, faces_of, saved

BOX = Mesh.box((1, 1, 1))
UNIT = boxes(((0, 0, 0), (1, 1, 1), 1))
TWO_CUBES = boxes(((0, 0, 0), (1, 1, 1), 8), ((1, 0, 0), (2, 1, 1), 1))
BLOCK = boxes(((0, 0, 0), (1, 2, 3), 1))


def rows(array, first=None):
    """Lines of numbers, each after its id if `first` is given."""
    ids = [[]] * len(array) if first is None else np.arange(len(array))[:, None] + first
    return "".join(" ".join(map(str, [*i, *row])) + "\n" for i, row in zip(ids, array, strict=True))


def written(path, mesh, **options):
    with redirect_stderr(StringIO()), warnings.catch_warnings(action="ignore"):
        meshio.write(path, mesh, **options)
    return path


@pytest.mark.parametrize(
    "name", ["a.h5m", "a.hmf", "a.cgns", "a.xml", "a.vol.gz", "a.dato", "a.b8.ugrid", "a.med"]
)
def test_further_extensions_of_meshio(name, tmp_path, capfd):
    path = written(tmp_path / name, meshio.Mesh(BOX.points + 0.5, [("tetra", BOX.tets)]))
    assert_matches(load_mesh(path), 1, UNIT)
    with pytest.raises(MeshError, match=f"{name}.*cut off"):
        load_mesh(saved(tmp_path, name, path.read_bytes()[: path.stat().st_size * 2 // 3]))
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("suffix", ["vol", "su2", "mdpa", "avs", "tec", "post", "off", "lb8.ugrid"])
def test_file_that_is_cut_anywhere_is_refused_or_still_right(suffix, tmp_path):
    data = (SAMPLES / f"block.{suffix}").read_bytes()
    loaded = 0
    for size in [*range(0, len(data), 17), len(data)]:
        with suppress(MeshError):
            assert_matches(load_mesh(saved(tmp_path, f"a.{suffix}", data[:size])), 1, BLOCK)
            loaded += 1
    assert 1 <= loaded < 12


def test_failure_within_meshio_names_the_line(tmp_path):
    text = (SAMPLES / "block.f3grid").read_text().replace("Z T4 3 1 4 8 7", "Z T4 3 1  4 8 77")
    with pytest.raises(MeshError, match=r"a\.f3grid, line 15: .*FLAC3D.*77"):
        load_mesh(saved(tmp_path, "a.f3grid", text))


def test_packed_text_may_come_from_windows(tmp_path):
    text = (SAMPLES / "block.post").read_text().replace("\n", "\r\n")
    path = saved(tmp_path, "A.POST.GZ", gzip.compress(text.encode("utf-16")))
    assert_matches(load_mesh(path), 1, BLOCK)


def test_flac3d_groups_count_through_all_blocks(tmp_path):
    points = np.vstack([CUBE, BOX.points + np.array([1.5, 0.5, 0.5])])
    text = re.sub(r"(?m)^(?=.)", "G ", rows(points, 1)) + "Z B8 1 1 2 4 5 3 8 6 7\n"
    text += re.sub(r"(?m)^(?=.)", "Z T4 ", rows(BOX.tets + 9, 2)) + "F Q4 1 5 6 7 8\n"
    text += 'ZGROUP "hard rock" SLOT 1\n1\nZGROUP "soil"\n2 3 4\n5 6 7\nFGROUP "top" SLOT 1\n1\n'
    path = saved(tmp_path, "a.f3grid", text.replace('"soil"', '"soil" SLOT 1'))
    assert_matches(
        Mesh.from_meshio(meshio.flac3d.read(path)), {"hard rock": 8, "soil": 1}, TWO_CUBES
    )
    mesh = load_mesh(saved(tmp_path, "a.f3grid", text))
    assert_matches(mesh, {"hard rock": 8, "soil": 1}, TWO_CUBES)
    assert mesh.node_set_center("top") == approx([0.5, 0.5, 1])


@pytest.mark.parametrize("name", ["a.tec", "a.dat"])
def test_every_zone_of_a_tecplot_file_counts(name, tmp_path):
    text = 'TITLE = "two cubes"\nVARIABLES = "X [m]"\n"Y [m]"\n"Z [m]"\n'
    for title, shift, time in [("Steel", 0, 0), ("Foam", 1, 0), ("Later", 5, 1)]:
        text += f'ZONE T="{title}"\n STRANDID=0, SOLUTIONTIME={time}\n'
        text += " Nodes=8, Elements=1, ZONETYPE=FEBrick\n"
        text += " DATAPACKING=POINT\n DT=(DOUBLE DOUBLE DOUBLE )\n"
        text += rows(CUBE + np.array([shift, 0, 0])) + "1 2 3 4 5 6 7 8\n"
    mesh = load_mesh(saved(tmp_path, name, text))
    assert_matches(mesh, {"Steel": 8, 2: 1}, TWO_CUBES)
    assert len(mesh.points) == 12


def test_kratos_elements_go_by_their_own_names_and_any_ids(tmp_path):
    ids = np.array([70, 10, 30, 20, 80, 60, 50, 40])
    nodes = [[i, *point] for i, point in zip(ids, BOX.points + 0.5, strict=True)]
    text = f"Begin Nodes // of a cube\n{rows(nodes)}"
    text += "End Nodes\nBegin Elements SmallDisplacementElement3D4N\n"
    text += rows(np.insert(ids[BOX.tets], 0, 3, axis=1), 1) + "End Elements\n"
    text += "Begin Elements ShellThinElement3D4N\n7 1 70 10 30 40\nEnd Elements\n"
    text += "Begin Conditions SurfaceLoadCondition3D4N\n1 0 70 10 30 60\nEnd Conditions\n"
    with pytest.warns(FemrigidWarning, match="1 ShellThinElement3D4N"):
        assert_matches(load_mesh(saved(tmp_path, "a.mdpa", text)), {3: 1}, UNIT)


def test_netgen_keeps_its_materials_among_sections_that_meshio_lacks(tmp_path):
    text = (SAMPLES / "block.vol").read_text()
    text = (
        text[: text.index("endmesh")]
        + "materials\n1\n1 steel\nface_transparencies\n1\n1 1\nendmesh\n"
    )
    assert_matches(load_mesh(saved(tmp_path, "a.vol", text)), {"steel": 1}, BLOCK)


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("block.su2", "NELEM= 6", "NELEM= 7", "SU2|promises 7"),
        ("block.su2", "NDIME", "NELEM= 0\nNDIME", "2 zones"),
        ("block.post", "$COOR", "$COOR CYL", "local system"),
        ("two_instances.dae", 'meter="1"', 'meter="0"', "unit"),
        ("two_instances.dae", "instance_geometry", "instance_controller", "skinned"),
        ("two_instances.gltf", '"attributes"', '"mode": 6, "attributes"', "fans"),
    ],
)
def test_what_a_library_would_misread_is_refused(name, old, new, cause, tmp_path):
    text = (SAMPLES / name).read_text()
    assert old in text
    with pytest.raises(MeshError, match=f"{name}.*({cause})"):
        load_mesh(saved(tmp_path, name, text.replace(old, new)))


@pytest.mark.parametrize(("module", "suffix"), [(meshio.gmsh, "msh"), (meshio.vtu, "vtu")])
def test_third_order_cell_that_meshio_has_read(module, suffix):
    """A tet under the shear z + x³."""
    found = mass_properties(Mesh.from_meshio(module.read(SAMPLES / f"third_order.{suffix}")), 1)
    assert [found.volume, *found.center_of_mass] == approx([1 / 6, 1 / 4, 1 / 4, 1 / 4 + 1 / 20])


def test_ugrid_text_keeps_double_precision(tmp_path):
    text = f"8 0 0 6 0 0 0\n{rows(BOX.points + 1000.1)}{rows(BOX.tets + 1)}"
    assert_matches(
        load_mesh(saved(tmp_path, "a.ugrid", text)), 1, boxes(([999.6] * 3, [1000.6] * 3, 1)), 1e-8
    )


def test_wkt_with_exponents_is_read_and_a_cut_one_is_refused(tmp_path):
    rings = faces_of((0, 0, 0), (1, 1, 1))[:, [0, 1, 2, 0]] * 1e-5
    text = ", ".join(f"(({', '.join(rows(ring).splitlines())}))" for ring in rings)
    assert_matches(load_mesh(saved(tmp_path, "a.wkt", f"TIN ({text})"), 1e5), 1, UNIT)
    with pytest.raises(MeshError, match="cut off"):
        load_mesh(saved(tmp_path, "a.wkt", f"TIN ({text}"))


def test_med_keeps_node_groups_and_accents_beside_a_broken_field(tmp_path):
    mesh = meshio.Mesh(
        BOX.points + 0.5,
        [("tetra", BOX.tets)],
        point_data={"point_tags": np.arange(8) // 7},
        cell_data={"cell_tags": [np.array([-1, -1, -1, -2, -2, -2])]},
    )
    mesh.point_tags, mesh.cell_tags = {1: ["lug"]}, {-1: ["name"]}
    with h5py.File(written(tmp_path / "a.med", mesh), "r+") as file:
        (family,) = file["FAS/mesh/ELEME"].values()
        family["GRO/NOM"][0] = np.frombuffer("Träger".encode().ljust(80, b"\0"), np.int8)
        file["FAS/mesh/ELEME"].create_group("no groups").attrs["NUM"] = -2
        file.require_group("CHA").create_group("empty/step/MAI.XYZ")
    found = load_mesh(tmp_path / "a.med")
    assert list(found.regions) == ["-2", "Träger"]
    assert found.node_set_center("lug") == approx([1, 1, 1])


def test_med_array_that_is_only_declared_is_refused(tmp_path):
    with h5py.File(shutil.copy(CORPUS / "made/twomat.med", tmp_path / "a.med"), "r+") as file:
        file.create_dataset("vast", (10**11,), "i8", chunks=(100,))
    with pytest.raises(MeshError, match="promises"):
        load_mesh(tmp_path / "a.med")


def volume(path, scale=None):
    return mass_properties(load_mesh(path, scale), 1).volume


def changed_3mf(folder, old, new):
    with (
        zipfile.ZipFile(SAMPLES / "two_instances_mm.3mf") as source,
        zipfile.ZipFile(folder / "a.3mf", "w") as copy,
    ):
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(old.encode(), new.encode()))
    return folder / "a.3mf"


@pytest.mark.parametrize(
    ("unit", "metres"), [('unit="inch"', 0.0254), ('unit="micron"', 1e-6), ("", 1e-3)]
)
def test_3mf_comes_in_its_unit_unless_a_scale_is_given(unit, metres, tmp_path):
    path = changed_3mf(tmp_path, 'unit="millimeter"', unit)
    assert volume(path) == approx(3e9 * metres**3, abs=0, rel=1e-12)
    assert volume(path, 1e-3) == approx(3)


def test_3mf_that_places_a_missing_object_is_refused(tmp_path):
    with pytest.raises(MeshError, match="object 9 is placed"):
        load_mesh(changed_3mf(tmp_path, "</build>", '<item objectid="9"/></build>'))


def test_dae_comes_in_its_unit_and_needs_no_textures(tmp_path):
    text = (SAMPLES / "two_instances.dae").read_text().replace('meter="1"', 'meter="0.01"')
    looks = '<library_materials><material id="m"><instance_effect url="#gone"/></material>'
    text = text.replace("<library_geometries>", f"{looks}</library_materials><library_geometries>")
    assert volume(saved(tmp_path, "a.dae", text)) == approx(3e-6)
    assert volume(tmp_path / "a.dae", 1) == approx(3)


def test_dae_with_a_broken_instance_is_refused(tmp_path):
    before, _, after = (SAMPLES / "two_instances.dae").read_text().rpartition("#cube")
    with pytest.raises(MeshError, match=r"DAE.*#gone"):
        load_mesh(saved(tmp_path, "a.dae", f"{before}#gone{after}"))


def test_gltf_finds_its_buffer_beside_it(tmp_path):
    header = json.loads((SAMPLES / "two_instances.gltf").read_text())
    for i, buffer in enumerate(header["buffers"]):
        saved(tmp_path, f"My Part {i}.BIN", b64decode(buffer["uri"].partition(",")[2]))
        buffer["uri"] = f"my%20part%20{i}.bin"
    assert volume(saved(tmp_path, "a.gltf", json.dumps(header))) == approx(3)
    (tmp_path / "My Part 0.BIN").unlink()
    with pytest.raises(MeshError, match=r"'my part 0\.bin', which is missing"):
        load_mesh(tmp_path / "a.gltf")


@pytest.mark.parametrize("name", ["KHR_draco_mesh_compression", "EXT_mesh_gpu_instancing"])
def test_gltf_extension_that_holds_geometry_is_refused(name, tmp_path):
    header = json.loads((SAMPLES / "two_instances.gltf").read_text())
    header |= {"extensionsUsed": [name], "extensionsRequired": [name]}
    with pytest.raises(MeshError, match=name):
        load_mesh(saved(tmp_path, "a.gltf", json.dumps(header)))
