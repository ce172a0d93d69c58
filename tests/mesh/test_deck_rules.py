"""What the manuals of Abaqus, CalculiX, Nastran and Ansys allow, and what a deck leaves out."""

import numpy as np
import pytest
from pytest import approx

from femrigid import MeshError
from femrigid.errors import FemrigidWarning
from femrigid.fem.properties import mass_properties
from femrigid.mesh import load_mesh
from femrigid.mesh.cells import KINDS
from tests.mesh.solids import CUBE, assert_matches, boxes, saved

# Four nodes on each of five floors.
TOWER = np.vstack([CUBE[:4] + np.array([0, 0, z]) for z in range(5)])
NODES = "*Node\n" + "".join(f"{i}, {x}, {y}, {z}\n" for i, (x, y, z) in enumerate(TOWER, 1))
GRIDS = "".join(f"GRID,{i},,{x}.,{y}.,{z}.\n" for i, (x, y, z) in enumerate(TOWER, 1))
FLOOR = "".join(GRIDS.splitlines(keepends=True)[:4])
BRICK = "*Element, type=C3D8, elset=solid\n1, 1, 2, 3, 4, 5, 6, 7, 8\n"
CHEXA = "CHEXA,1,7,1,2,3,4,5,6\n,7,8\n"
CHEXAS = "".join(
    "CHEXA,{},7,{},{},{},{},{},{}\n,{},{}\n".format(k + 1, *range(4 * k + 1, 4 * k + 9))
    for k in range(4)
)


def tower(height):
    return boxes(((0, 0, 0), (1, 1, height), 1))


def fixed(*lines, width=8):
    rows = (line.split(",") for line in lines)
    return "".join(
        f"{head:8}" + "".join(f"{w:>{width}}" for w in rest) + "\n" for head, *rest in rows
    )


def test_abaqus_keywords_and_parameters_may_be_shortened(tmp_path):
    saved(tmp_path, "nodes.inc", NODES.removeprefix("*Node\n"))
    deck = "*Syst\n0, 0, 1\n*Node, N=all\n*Incl, I=nodes.inc\n*Elem, Ty=C3D8, Els=low\n"
    deck += "1, 1, 2, 3, 4, 5, 6, 7, 8\n*Nset, Ns=top,\n Gen\n5, 8\n*Solid Sec, El=low, Mat=steel\n"
    mesh = load_mesh(saved(tmp_path, "a.inp", deck))
    assert_matches(mesh, {"steel": 1}, boxes(((0, 0, 1), (1, 1, 2), 1)))
    assert mesh.node_set_center("top") == approx([0.5, 0.5, 2])


def test_spare_numbers_after_an_element_of_two_lines_are_ignored(tmp_path):
    points = KINDS["hexahedron20"].straight @ CUBE
    deck = "*Node\n" + "".join(f"{i}, {x}, {y}, {z}\n" for i, (x, y, z) in enumerate(points, 1))
    deck += f"*Element, type=C3D20\n1, {str([*range(1, 16)])[1:-1]},\n16, 17, 18, 19, 20, 0, 0\n"
    assert_matches(load_mesh(saved(tmp_path, "a.inp", deck)), 1, tower(1))


def test_calculix_parts_that_are_not_closed_number_through(tmp_path):
    deck = f"*Part, name=A\n{NODES}{BRICK}*Part, name=B\n*Element, type=C3D8\n"
    deck += "2, 5, 6, 7, 8, 9, 10, 11, 12\n*Step\n*End Step\n"
    assert_matches(load_mesh(saved(tmp_path, "a.inp", deck)), 1, tower(2))


REPLICATED = {
    "a card with its continuation": GRIDS + CHEXA + "=,*1,=,*4,*4,*4,*4,*4,*4\n,*4,*4\n=2\n",
    "numbered marks": GRIDS
    + "CHEXA,1,7,1,2,3,4,5,6,+A-1\n=(3),*(1),=,*(4),/////\n+A-1,7,8\n=,*(4),*(4)\n=(2)\n",
    "small fields": GRIDS
    + fixed("CHEXA,1,7,1,2,3,4,5,6", ",7,8", "=,*1,=,*4,*4,*4,*4,*4,*4", ",*(4),*(4)", "=(2)"),
    "large fields": CHEXAS
    + "".join(
        fixed(f"GRID*,{i},,{x}.,{y}.", "*,0.", "GRID*,*4,,=,=", "*,*1.", "=3", width=16)
        for i, (x, y, _) in enumerate(TOWER[:4], 1)
    ),
    "last values": CHEXAS + FLOOR.replace("\n", "\n=(4),*(4),,=,=,%(4.)\n"),
    "a name for the equals sign": CHEXAS + FLOOR.replace("\n", "\nGRID,*4,,=,=,*1.\n=3\n"),
    "blanks between fields": CHEXAS
    + FLOOR.replace("\n", "\n=, *(4) = = = *(10.-1) == $ up\n=(3)\n"),
}


@pytest.mark.parametrize("name", REPLICATED)
def test_nastran_replication_builds_the_tower(name, tmp_path):
    mesh = load_mesh(saved(tmp_path, "a.bdf", REPLICATED[name] + "ENDDATA\n"))
    assert_matches(mesh, {7: 1}, tower(4))


def test_nastran_free_fields_may_go_by_their_number(tmp_path):
    deck = GRIDS.replace("GRID,20,,0.,1.,4.", "Grid, 20 5) 1. 4.") + CHEXAS
    deck = deck.replace("5,6\n,7,8", "5,6 )+abc\n), 7 8")
    assert_matches(load_mesh(saved(tmp_path, "a.bdf", deck)), 1, tower(4))


def test_nastran_continuation_replicates_from_the_line_before(tmp_path):
    sets = "SET1,3,1,2,3,4\n,5,6,7,8\n,*4,*4,*4,*4\n=2\n"
    mesh = load_mesh(saved(tmp_path, "a.bdf", f"{GRIDS}{CHEXAS}{sets}"))
    assert len(mesh.node_sets["3"]) == 20


def test_grid_that_only_a_rigid_element_uses_is_no_sign_of_a_cut(tmp_path):
    deck = f"BEGIN BULK\n{GRIDS}GRID,99,,5.,5.,5.\nRBE2,50,99,123,1,2\n{CHEXAS}"
    assert_matches(load_mesh(saved(tmp_path, "a.bdf", deck)), 1, tower(4))


def archive(types, *elements, points=TOWER):
    deck = f"/PREP7\n{types}\nNBLOCK,6,SOLID\n(1i9,3e20.9e3)\n"
    deck += "".join(
        f"{i:9}" + "".join(f"{x:20.9E}" for x in p) + "\n" for i, p in enumerate(points, 1)
    )
    deck += "-1\nEBLOCK,19,SOLID\n(19i9)\n"
    for number, (kind, *nodes) in enumerate(elements, 1):
        row = [1, kind, 1, 1, 0, 0, 0, 0, len(nodes), 0, number, *nodes]
        deck += "".join("".join(f"{n:9}" for n in part) + "\n" for part in (row[:19], row[19:]))
    return deck + "-1\n"


@pytest.mark.parametrize(
    "types",
    [
        "ET,1,MESH200,10",
        "ET,1,200\nKEYOPT,1,1,10",
        "*set,tid,1\net,tid,185",
        f"ETBLOCK,1,1\n(2i9,19a9)\n{1:9}{200:9}{10:9}\n-1",
    ],
)
def test_ansys_type_may_be_set_in_several_ways(types, tmp_path):
    deck = archive(types, (1, *range(1, 9)))
    assert_matches(load_mesh(saved(tmp_path, "a.cdb", deck)), 1, tower(1))


@pytest.mark.parametrize(
    ("kind", "number", "count"),
    [
        *(("tetra10", 187, k) for k in range(4, 11)),
        *(("hexahedron20", 186, k) for k in range(8, 21)),
    ],
)
def test_ansys_solid_may_lack_its_last_mid_side_nodes(kind, number, count, tmp_path):
    corners, volume = (CUBE, 1) if number == 186 else (CUBE[[0, 1, 3, 4]], 1 / 6)
    deck = archive(
        f"ET,1,{number}", (1, *range(1, count + 1)), points=KINDS[kind].straight @ corners
    )
    found = mass_properties(load_mesh(saved(tmp_path, "a.cdb", deck)), 1)
    assert [found.volume, *found.center_of_mass] == approx([volume, *corners.mean(axis=0)])


def test_ansys_tet_may_be_written_as_a_collapsed_brick(tmp_path):
    deck = archive("ET,1,285", (1, 1, 2, 4, 4, 5, 5, 5, 5))
    assert mass_properties(load_mesh(saved(tmp_path, "a.cdb", deck)), 1).volume == approx(1 / 6)


def test_mesh200_under_a_real_solid_counts_once(tmp_path):
    deck = archive(
        "ET,1,186\nET,2,200,10", (1, *range(1, 9), 0), (2, *range(1, 9)), (2, *range(5, 13))
    )
    assert_matches(load_mesh(saved(tmp_path, "a.cdb", deck)), 1, tower(2))


LEFT_OUT = {
    "mass.inp": (f"{NODES}{BRICK}*Element, type=MASS\n2, 4\n3, 5\n", "2 MASS"),
    "beam.inp": (f"{NODES}{BRICK}*Element, type=B31\n2, 4, 12\n", "1 B31"),
    "truss.inp": (
        f"{NODES}{BRICK}*Element, type=T3D2, elset=a\n2, 4, 12\n*Element, type=T3D2\n3, 1, 2\n"
        "*Solid Section, elset=a, material=m\n",
        "1 T3D2",
    ),
    "unknown.inp": (f"{NODES}{BRICK}*Element, type=U1\n2, 5, 6, 7, 8, 9, 10, 11, 12\n", "1 U1"),
    "paint.inp": (
        f"{NODES}{BRICK}*Nonstructural Mass, elset=solid\n2.\n",
        r"1 \*NONSTRUCTURAL MASS",
    ),
    "assembly.inp": (
        f"*Part, name=P\n{NODES}{BRICK}*End Part\n*Assembly, name=A\n*Instance, name=I, part=P\n"
        "*End Instance\n*Element, type=ROTARYI\n1, I.3\n*End Assembly\n",
        "1 ROTARYI",
    ),
    "mass.bdf": (f"{GRIDS}{CHEXA}CONM2,2,1,,500.\n=,*1,*1,==\n", "2 CONM2"),
    "skin.bdf": (
        f"{GRIDS}{CHEXA}CQUAD4,2,1,1,2,3,4\nCELAS1,3,1,1\nCBAR,4,1,1,9\n",
        "1 CQUAD4, 1 CBAR",
    ),
    "gmsh.bdf": (
        f"$ Created by Gmsh\n{GRIDS}{CHEXA}CTRIA3,2,1,1,2,3\nPSHELL,1,1,.1\nENDDATA",
        "1 CTRIA3",
    ),
    "unknown.bdf": (f"{GRIDS}{CHEXA}CIHEX2,2,1,5,6\n", "1 CIHEX2"),
    "mass.cdb": (
        archive("ET,1,185\nET,2,21\nET,3,14", (1, *range(1, 9)), (2, 9), (3, 1, 9)),
        "1 MASS21",
    ),
    "unknown.cdb": (
        archive("ET,1,185\nET,2,195", (1, *range(1, 9)), (2, *range(5, 13))),
        "1 of type 195",
    ),
    "short rows.cdb": (
        archive("ET,1,185\nET,2,188\nET,3,174", (1, *range(1, 9)))
        + "EBLOCK,10,,,2\n(15i9)\n"
        + "".join(f"{n:9}" for n in (2, 2, 1, 1, 0, 1, 9))
        + "\n"
        + "".join(f"{n:9}" for n in (3, 3, 1, 1, 0, 1, 2, 3, 4))
        + "\n-1\n",
        "1 BEAM188",
    ),
    "typed.cdb": (archive("ET,1,185", (1, *range(1, 9))) + "EN,2,9\n", "1 of E or EN commands"),
}


@pytest.mark.parametrize("name", LEFT_OUT)
def test_elements_that_may_have_mass_are_named(name, tmp_path):
    deck, named = LEFT_OUT[name]
    with pytest.warns(FemrigidWarning, match=rf"{name}: .*add no mass: {named}\. ") as caught:
        mesh = load_mesh(saved(tmp_path, name, deck))
    assert [warning.filename for warning in caught] == [__file__]
    assert_matches(mesh, 1, tower(1))


def test_deck_of_shells_alone_is_refused_by_their_type(tmp_path):
    with pytest.raises(MeshError, match="no solid cells, only 1 S4R"):
        load_mesh(saved(tmp_path, "a.inp", f"{NODES}*Element, type=S4R\n1, 1, 2, 3, 4\n"))
