"""The forms of XDMF, in combination."""

import numpy as np
import pytest

from femrigid import MeshError
from femrigid.mesh import load_mesh
from tests.mesh.solids import CUBE, QUADS, assert_matches, boxes, saved

UNIT = boxes(((0, 0, 0), (1, 1, 1), 1))


def item(values, more=""):
    values = np.asarray(values)
    text, shape = " ".join(map(str, values.ravel())), " ".join(map(str, values.shape))
    return f'<DataItem Dimensions="{shape}" NumberType="Int" {more}>{text}</DataItem>'


def document(grids):
    return f'<Xdmf xmlns:xi="http://www.w3.org/2001/XInclude"><Domain>{grids}</Domain></Xdmf>'


POINTS = f"<Geometry>{item(CUBE)}</Geometry>"
BRICK = f'<Topology Type="Hexahedron">{item([range(8)])}</Topology>'
TAGS = f'<Attribute Name="material" Center="CELL">{item([4])}</Attribute>'
SHUFFLE = [1, 2, 0, 3, 4, 5, 6, 7]
GRIDS = {
    "mixed cells counted from 1": f'<Topology Type="MIXED" BaseOffset="1">'
    f"{item([4, 1, 2, 3, 9, *range(1, 9)])}</Topology>{POINTS}",
    "an order of its own": f'<Topology Type="Hexahedron" Order="2 0 1 3 4 5 6 7">'
    f"{item([SHUFFLE])}</Topology>{POINTS}",
    "no list of nodes": f'<Topology Type="Hexahedron" NumberOfElements="1"/>{POINTS}',
    "closed faces": f'<Topology Type="Quadrilateral">{item(QUADS)}</Topology>{POINTS}',
    "a slab with strides": f'{BRICK}<Geometry><DataItem ItemType="HyperSlab" Dimensions="8 3">'
    f"{item([[1, 0], [2, 1], [8, 3]])}{item(np.stack([9 * CUBE, CUBE], 1).reshape(-1, 3))}"
    "</DataItem></Geometry>",
    "a reference": item(CUBE, 'Name="xyz"') + f"{BRICK}<Geometry>"
    '<DataItem Reference="XML">/Xdmf/Domain/Grid/DataItem[@Name="xyz"]</DataItem></Geometry>',
}


@pytest.mark.parametrize("name", GRIDS)
def test_form_of_a_grid(name, tmp_path):
    path = saved(tmp_path, "a.xmf", document(f"<Grid>{GRIDS[name]}</Grid>"))
    assert_matches(load_mesh(path), 1, UNIT)


def test_tags_may_point_at_a_mesh_in_another_file(tmp_path):
    CUBE.astype(">i2").tofile(saved(tmp_path, "parts/points.bin", b""))
    raw = '<DataItem Dimensions="24" DataType="Short" Format="binary" Endian="BIG">'
    raw += "points.bin</DataItem>"
    mesh = f'<Grid Name="m">{BRICK}<Geometry>{raw}</Geometry></Grid>'
    saved(tmp_path, "parts/Mesh.xmf", document(mesh))
    pointer = "xpointer(//Grid[@Name='m']/*[self::Topology or self::Geometry])"
    text = document(f'<Grid><xi:include href="parts/mesh.xmf" xpointer="{pointer}"/>{TAGS}</Grid>')
    assert_matches(load_mesh(saved(tmp_path, "a.xdmf", text)), {4: 1}, UNIT)


@pytest.mark.parametrize(
    ("grid", "cause"),
    [
        ('<xi:include xpointer="xpointer(/Xdmf/Domain/Grid)"/>', "includes itself"),
        ('<xi:include xpointer="xpointer(/Xdmf/Domain/Grid/*)"/>', "loop"),
        ('<xi:include href="gone.xml"/>', "'gone.xml', which is missing"),
        (
            f'\n<Topology Type="Hexahedron" BaseOffset="1">{item([range(8)])}</Topology>{POINTS}',
            "line 2: .*node 0",
        ),
        (f'<Topology Type="3DSMesh" Dimensions="2 2 2"/>{POINTS}', "'3dsmesh' cells"),
    ],
)
def test_bad_grid_is_refused(grid, cause, tmp_path):
    with pytest.raises(MeshError, match=cause):
        load_mesh(saved(tmp_path, "a.xdmf", document(f"<Grid>{grid}</Grid>")))
