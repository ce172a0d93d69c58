"""Files written by meshio and netCDF4, and containers typed here."""

import base64
import sys
import warnings

import h5py
import meshio
import numpy as np
import pytest
from pytest import approx

from femrigid import MeshError
from femrigid.mesh import Mesh, load_mesh
from femrigid.mesh.cells import KINDS
from tests.mesh.solids import (
    CORPUS,
    CUBE,
    QUADS,
    assert_matches,
    boxes,
    enclosed_volume,
    obj,
    saved,
)

BOX = Mesh.box((1, 1, 1))
POINTS = np.vstack([CUBE, BOX.points + np.array([1.5, 0.5, 0.5])])
TWO_CUBES = boxes(((0, 0, 0), (1, 1, 1), 8), ((1, 0, 0), (2, 1, 1), 1))
WRITERS = {
    "text.vtu": (meshio.vtu, {"binary": False}),
    "plain.vtu": (meshio.vtu, {"compression": None}),
    "zlib.vtu": (meshio.vtu, {"header_type": "UInt64"}),
    "lzma.vtu": (meshio.vtu, {"compression": "lzma"}),
    "42 text.vtk": (meshio.vtk, {"fmt_version": "4.2", "binary": False}),
    "42.vtk": (meshio.vtk, {"fmt_version": "4.2"}),
    "51 text.vtk": (meshio.vtk, {"binary": False}),
    "51.vtk": (meshio.vtk, {}),
    "text.mesh": (meshio.medit, {}),
    "binary.meshb": (meshio.medit, {}),
    "text.xdmf": (meshio.xdmf, {"data_format": "XML"}),
    "raw.xdmf": (meshio.xdmf, {"data_format": "Binary"}),
    "hdf.xdmf": (meshio.xdmf, {}),
}


def two_cubes():
    cells = [("hexahedron", [range(8)]), ("quad", QUADS[:1]), ("tetra", BOX.tets + 8)]
    arrays = {"material": [[3], [9], [4] * 6], "quality": [[0.5], [0.5], [0.25] * 6]}
    return meshio.Mesh(POINTS, cells, point_data={"u": POINTS}, cell_data=arrays)


@pytest.mark.parametrize("name", WRITERS)
def test_mixed_cells_keep_their_regions(name, tmp_path):
    module, options = WRITERS[name]
    module.write(str(tmp_path / name), two_cubes(), **options)
    assert_matches(load_mesh(tmp_path / name), {3: 8, 4: 1}, TWO_CUBES)


@pytest.mark.parametrize("binary", [False, True])
def test_ansys_cells_as_meshio_writes_them(binary, tmp_path):
    mesh = meshio.Mesh(POINTS, [("hexahedron", [range(8)]), ("tetra", BOX.tets + 8)])
    meshio.ansys.write(tmp_path / "a.msh", mesh, binary=binary)
    assert_matches(load_mesh(tmp_path / "a.msh"), 1, boxes(((0, 0, 0), (2, 1, 1), 1)))


def test_fluent_cells_are_rebuilt_from_their_faces(tmp_path):
    faces = {tuple(quad + 1): [1, 0] for quad in QUADS}
    for cell, tet in enumerate(BOX.tets + 9, 2):
        for face in KINDS["tetra"].faces:
            nodes = tuple(tet[list(face)])
            twin = next((key for key in faces if set(key) == set(nodes)), None)
            faces.setdefault(twin or nodes, [cell, 0])[1] = cell if twin else 0
    lines = [" ".join(f"{n:x}" for n in (len(key), *key, *cells)) for key, cells in faces.items()]
    text = '(0 "a (comment")\n(2 3)\n(10 (0 1 10 0 3))\n(12 (0 1 7 0))\n(13 (0 1 18 0))\n'
    text += "(10 (1 1 10 1 3)\n(\n" + "\n".join(" ".join(map(str, p)) for p in POINTS) + "))\n"
    text += "(13 (5 1 18 3 0)(\n" + "\n".join(lines) + "\n))\n"
    text += "(12 (2 1 1 1 4))\n(12 (a 2 7 1 0)(2 2 2 2 2 2))\n(39 (10 solid foam)())\n"
    assert_matches(load_mesh(saved(tmp_path, "a.msh", text)), {2: 8, "foam": 1}, TWO_CUBES)


def vtu_piece(shift, region, store):
    arrays = [
        ("Points", "Float32", "", (CUBE + shift).astype(">f4")),
        ("Cells", "Int32", "connectivity", np.array([0, 1, 3, 2, 4, 5, 7, 6], ">i4")),
        ("Cells", "Int32", "offsets", np.array([8], ">i4")),
        ("Cells", "UInt8", "types", np.array([11], "u1")),
        ("CellData", "Float64", "Body", np.array([region], ">f8")),
    ]
    text = "".join(
        f'<{tag}><DataArray type="{kind}" Name="{name}" '
        f"{store(values.nbytes.to_bytes(4) + values.tobytes())}</DataArray></{tag}>"
        for tag, kind, name, values in arrays
    )
    return f'<Piece NumberOfPoints="8" NumberOfCells="1">{text}</Piece>'


VTU = '<VTKFile byte_order="BigEndian"><UnstructuredGrid>{}</UnstructuredGrid>'


def test_vtu_pieces_in_raw_appended_data_join_up(tmp_path):
    raw = bytearray()

    def store(data):
        raw.extend(data)
        return f'format="appended" offset="{len(raw) - len(data)}">'

    empty = '<Piece NumberOfPoints="0" NumberOfCells="0"/>'
    text = VTU.format(vtu_piece(0, 1, store) + empty + vtu_piece((1, 0, 0), 2, store)).encode()
    text += b'<AppendedData encoding="raw">\n_' + raw + b"\n</AppendedData></VTKFile>"
    mesh = load_mesh(saved(tmp_path, "a.vtu", text))
    assert_matches(mesh, {1: 8, 2: 1}, TWO_CUBES)
    assert (len(mesh.points), len(mesh.surface()[1])) == (12, 20)


def test_parallel_vtu_joins_its_files(tmp_path):
    def store(data):
        return (
            f'format="binary">{(base64.b64encode(data[:4]) + base64.b64encode(data[4:])).decode()}'
        )

    for i in (0, 1):
        saved(tmp_path, f"{i}.vtu", VTU.format(vtu_piece((i, 0, 0), i, store)) + "</VTKFile>")
    index = '<PUnstructuredGrid><Piece Source="0.vtu"/><Piece Source="1.vtu"/></PUnstructuredGrid>'
    mesh = load_mesh(saved(tmp_path, "a.pvtu", f"<VTKFile>{index}</VTKFile>"))
    assert_matches(mesh, {0: 8, 1: 1}, TWO_CUBES)


def test_vtk_polygon_data_is_a_closed_surface(tmp_path):
    text = "# vtk DataFile Version 3.0\n\nASCII\nDATASET POLYDATA\nPOINTS 8 float\n"
    text += " ".join(map(str, CUBE.ravel())) + "\nPOLYGONS 6 30\n"
    text += " ".join(map(str, np.insert(QUADS, 0, 4, axis=1).ravel()))
    assert enclosed_volume(load_mesh(saved(tmp_path, "a.vtk", text))) == approx(1)


def test_xdmf_series_with_a_grid_of_tags(tmp_path):
    def item(values, kind):
        text, shape = " ".join(map(str, values.ravel())), " ".join(map(str, values.shape))
        return f'<DataItem Dimensions="{shape}" NumberType="{kind}">{text}</DataItem>'

    wedges = KINDS["wedge15"].straight @ CUBE[[[0, 1, 2, 4, 5, 6], [0, 2, 3, 4, 6, 7]]] / 10
    cells = (
        f'<Topology TopologyType="Wedge_15">{item(np.arange(30).reshape(2, 15), "Int")}</Topology>'
    )
    points = f'<Geometry GeometryType="XYZ">{item(wedges.reshape(-1, 3), "Float")}</Geometry>'
    tags = f'<Attribute Name="tags" Center="Cell">{item(np.array([5, 5]), "Int")}</Attribute>'
    series = f'<Grid CollectionType="Temporal">{f"<Grid>{cells}{points}</Grid>" * 2}</Grid>'
    text = f"<Xdmf><Domain>{series}<Grid>{cells}{tags}</Grid></Domain></Xdmf>"
    assert_matches(
        load_mesh(saved(tmp_path, "a.xdmf", text)), {5: 1}, boxes(([0] * 3, [0.1] * 3, 1))
    )


@pytest.fixture
def netcdf():
    with warnings.catch_warnings(action="ignore"):
        return pytest.importorskip("netCDF4")  # its import may warn about NumPy's version


def exodus(netcdf, path, container):
    """One 20-node brick in Exodus's order: the upright edges come before the top ones."""
    nodes = [*range(12), *range(16, 20), *range(12, 16)]
    with netcdf.Dataset(path, "w", format=container) as file:
        for name, size in {"one": 1, "three": 3, "four": 4, "twenty": 20, "name": 33}.items():
            file.createDimension(name, size)
        for name, dimensions, values in [
            ("eb_prop1", ["one"], np.array([40], "i4")),
            ("eb_names", ["one", "name"], np.frombuffer(b"steel".ljust(33, b"\0"), "S1")),
            ("ns_names", ["one", "name"], np.frombuffer(b"lug".ljust(33, b"\0"), "S1")),
            ("node_ns1", ["four"], np.arange(5, 9, dtype="i4")),
            ("connect1", ["one", "twenty"], np.array(nodes, "i4") + 1),
            ("coord", ["three", "twenty"], (KINDS["hexahedron20"].straight @ CUBE).T),
        ]:
            file.createVariable(name, values.dtype, dimensions)[:] = values
        file["connect1"].elem_type = "hex20"
    return path


@pytest.mark.parametrize("container", ["NETCDF3_CLASSIC", "NETCDF3_64BIT_DATA", "NETCDF4"])
def test_exodus_in_each_container_whole_and_cut(netcdf, container, tmp_path):
    path = exodus(netcdf, tmp_path / "a.e", container)
    mesh = load_mesh(path)
    assert_matches(mesh, {"steel": 1, 40: 1}, boxes(((0, 0, 0), (1, 1, 1), 1)))
    assert mesh.node_set_center("lug") == approx([0.5, 0.5, 1])
    with pytest.raises(MeshError, match="cut off"):
        load_mesh(saved(tmp_path, "cut.e", path.read_bytes()[:-16]))


@pytest.mark.parametrize(
    ("module", "name", "extra"), [("netCDF4", "a.exo", "formats"), ("gmsh", "a.step", "cad")]
)
def test_missing_extra_gives_its_command(module, name, extra, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(MeshError, match=rf"pip install 'femrigid\[{extra}\]'"):
        load_mesh(saved(tmp_path, name, b"CDF\5\0"))


def test_hdf5_array_that_is_only_declared_is_refused(tmp_path):
    path = saved(tmp_path, "twomat.xdmf", (CORPUS / "made/twomat.xdmf").read_bytes())
    with h5py.File(tmp_path / "twomat.h5", "w") as file:
        for i in range(3):
            file.create_dataset(f"data{i}", (10**11, 4), "i8", chunks=(100, 4))
    with pytest.raises(MeshError, match="promises"):
        load_mesh(path)


def test_cells_that_a_reader_would_pass_over_are_refused(tmp_path):
    cubic_tets = np.array([1, 2, 3, 20, 3, 96, 32, 0, 54], "<i4").tobytes()
    with pytest.raises(MeshError, match="first or second order"):
        load_mesh(saved(tmp_path, "a.meshb", cubic_tets))
    with pytest.raises(MeshError, match="line 2: free-form"):
        load_mesh(
            saved(tmp_path, "a.obj", f"cstype bezier\nsurf 0 1 0 1 1 2 3 4\n{obj(CUBE[QUADS])}")
        )
