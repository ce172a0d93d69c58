"""Abaqus, Nastran and Ansys decks, typed with their troubles in combination."""

import numpy as np
import pytest
from pytest import approx

from femrigid import MeshError
from femrigid.errors import FemrigidWarning
from femrigid.fem.properties import mass_properties
from femrigid.mesh import load_mesh
from tests.mesh.solids import CORPUS, CUBE, assert_matches, boxes, saved

BRICK = CUBE * (3, 2, 1)
NODES = "".join(f"{i}, {x}, {y}, {z}\n" for i, (x, y, z) in enumerate(BRICK, 1))
ELEMENT = "*Element, type=C3D8, elset=Body\n1, 1, 2, 3, 4, 5, 6, 7, 8\n"
GRIDS = "".join(f"GRID,{i},,{x}.,{y}.,{z}.\n" for i, (x, y, z) in enumerate(BRICK, 1))
CHEXA = "CHEXA,1,7,1,2,3,4,5,6\n,7,8\n"
ONE_BRICK = boxes(((0, 0, 0), (3, 2, 1), 1))


def test_abaqus_instances_take_sets_systems_and_includes_along(tmp_path):
    saved(tmp_path, "Sub Folder/Nodes.INC", "\ufeff" + NODES.replace("\n", "\r\n** ça\r\n"))
    saved(tmp_path, "Sub Folder/part.inc", "*NODE\n*include, input=nodes.inc\n" + ELEMENT.lower())
    deck = """*Heading
        a title with * and, commas
        *Part, name="Brick, big"
        *System
        0, 0, 1
        *Include, input="sub folder\\part.inc"
        *Nset, nset=lug
        7,
        *Solid Section, elset=BODY,
           material=Steel
        *End Part
        *Part, name=Unused
        *End Part
        *Assembly, name=A
        *Instance, name=Left, part="brick, BIG"
        *End Instance
        *Instance, name=Right, part="Brick, big"
        10., 0., 0.
        10., 0., 0., 10., 0., 1., 90.
        *End Instance
        *Node
        1, 5., , 9.
        *Nset, nset=Reference
        1
        *Element, type=CONN3D2
        1, Left.7, Right.7
        *Elset, elset=Heavy, instance=Right, generate
        1, 2000000000
        *Elset, elset=Light
        Left.Body
        *Nset, nset=Both
        Left.lug, Right.7
        *Nset, nset=Block, elset=Heavy
        *End Assembly
    """
    mesh = load_mesh(saved(tmp_path, "deck.inp", deck))
    expected = boxes(((0, 0, 1), (3, 2, 2), 1), ((8, 0, 1), (10, 3, 2), 5))
    for density in ({"HEAVY": 5, "light": 1}, {"Right": 5, "Left.Body": 1}):
        assert_matches(mesh, density, expected)
    for name in ("steel", "body", "Brick, big"):
        assert mass_properties(mesh, {name: 1}).mass == approx(12)
    assert mesh.node_set_center("Right.lug") == approx([8, 3, 2])
    assert mesh.node_set_center("Both") == approx([5.5, 2.5, 2])
    assert mesh.node_set_center("Block") == approx([9, 1.5, 1.5])
    assert mesh.node_set_center("reference") == approx([5, 0, 9])
    assert mesh.bounds[1, 2] == approx(2)
    with pytest.raises(MeshError, match=r"'Left\.lug', 'Right\.lug'"):
        mesh.node_set_center("lug")


def test_abaqus_instance_may_hold_its_own_mesh(tmp_path):
    deck = "*Part, name=P\n*End Part\n*Assembly, name=A\n*Instance, name=I, part=P\n1, 0, 0\n"
    deck += f"*Node\n{NODES}{ELEMENT}*End Instance\n*End Assembly\n"
    assert_matches(load_mesh(saved(tmp_path, "a.inp", deck)), 1, boxes(((1, 0, 0), (4, 2, 1), 1)))


def test_abaqus_systems_apply_until_reset(tmp_path):
    deck = """*System\n1, 1, 1, 1, 2, 1\n*Node, nset=turned\n11, 2, 0, 0
        *Node, nset=round, system=C\n12, 2, 90, 3
        *System\n*Node, nset=ball, system=S\n13, 2, 90, 30\n*Node\n"""
    mesh = load_mesh(saved(tmp_path, "a.inp", deck + NODES + ELEMENT))
    assert mesh.node_set_center("turned") == approx([1, 3, 1])
    assert mesh.node_set_center("round") == approx([-1, 1, 4])
    assert mesh.node_set_center("ball") == approx([0, np.sqrt(3), 1])
    assert_matches(mesh, 1, ONE_BRICK)


@pytest.mark.parametrize(
    ("deck", "cause"),
    [
        ("*Include, input=a.inp\n", r"a\.inp, line 1: .*loop"),
        ("\n*Include, input=gone.inp\n", r"line 2: .*'gone\.inp'"),
        (f"*Node\n{NODES}{ELEMENT[:-2]}9", "line 11: .*node 9"),
        (f"*Node\n{NODES}{ELEMENT}2, 1, 2\n3, 1, 2, 3, 4, 5, 6, 7, 8\n", "line 12: .*8 nodes"),
        (f"*Node\n{NODES}{ELEMENT}*Nset, nset=a, in=b\n1\n", "line 12: IN could mean INPUT or"),
        (f"*Part, name=P\n*Node\n{NODES}9, 5, 5, 5\n{ELEMENT}", "cut off.* such as 9"),
        (f"*Node\n{NODES}9, <width>, 0, 0\n{ELEMENT}", "line 10: .*<width>"),
        (f"*Node\n{NODES}{ELEMENT}*Elgen\n1, 5\n", "line 12: .*ELGEN"),
        (f"*Node\n{NODES}{ELEMENT}*Elset, elset=a\nb\n", "line 12: .*'b'"),
        (f"*Node\n{NODES}*Element, type=S4\n1, 1, 2, 3, 4\n", "no volume"),
    ],
)
def test_bad_abaqus_deck_is_refused_at_its_line(deck, cause, tmp_path):
    with pytest.raises(MeshError, match=cause):
        load_mesh(saved(tmp_path, "a.inp", deck))


def test_includes_that_multiply_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("femrigid.mesh.formats.includes._MOST_FILES", 200)
    for level in range(30):
        saved(tmp_path, f"{level}.inp", f"*Include, input={level + 1}.inp\n" * 2)
    saved(tmp_path, "30.inp", "** the end\n")
    with pytest.raises(MeshError, match="includes go beyond"):
        load_mesh(tmp_path / "0.inp")


def test_flat_deck_cut_within_an_id_or_into_a_ragged_solid_is_refused(tmp_path):
    text = (CORPUS / "made/twomat_gmsh.inp").read_text()
    text = text[: text.index("*ELSET")].rstrip()
    assert mass_properties(load_mesh(saved(tmp_path, "a.inp", text)), 1).volume > 0
    with pytest.raises(MeshError, match="cut off"):
        load_mesh(saved(tmp_path, "a.inp", text[:-1]))
    with pytest.raises(MeshError, match="cut off"):
        load_mesh(saved(tmp_path, "a.inp", "\n".join(text.splitlines()[:-60]) + "\n"))


def test_nastran_frames_nest_in_any_order_and_any_field_format(tmp_path):
    saved(tmp_path, "grids.blk", GRIDS.lower())
    deck = (
        "SOL 101\nCEND\nTITLE = GRID, with commas\nBEGIN BULK\n"
        "CHEXA\t1\t7\t1\t2\t3\t4\t5\t6\t+H1 $ its second line comes later\n"
        "GRDSET,,2\n"
        # System 2 is shifted along x of system 1, whose x axis is the basic y.
        "CORD2R,2,1,5.,0.,0.,5.,0.,1.\n,6.,0.,0.\n"
        "+H1\t7\t8\n"
        f"CORD2R* {1:16}{'':16}{'0.':>16}{'0.':>16}\n"
        f"*       {'0.':>16}{'0.':>16}{'0.':>16}{'1.':>16}\n"
        f"*       {'0.':>16}{'10.-1':>16}\n"
        "include 'gri\n   ds.blk'\n"
        "CORD2C,3,,0.,0.,0.,0.,0.,1.,+\n+,1.,0.,0.\nGRID,20,3,2.,90.,4.\n"
        "CORD2S,4,,0.,0.,0.,0.,0.,1.,+\n+,1.,0.,0.\nGRID*,21,4,2.,60.\n*,90.\n"
        "CORD1R,5,1,5,2\nGRID,22,5,1.,0.,0.\n"
        "SET1,1,20\nSET1,2,21\nSET1,3,22\nSET1,4,1,THRU,8\n"
        '$HMNAME PROP    7"steel" 5\nENDDATA\n'
    )
    mesh = load_mesh(saved(tmp_path, "a.bdf", deck))
    assert_matches(mesh, {"steel": 1}, boxes(((-2, 5, 0), (0, 8, 1), 1)))
    centres = [mesh.node_set_center(number) for number in (1, 2, 3, 4)]
    assert np.array(centres) == approx(
        np.array([(0, 2, 4), (0, 3**0.5, 1), (0, 6, 0), (-1, 6.5, 0.5)])
    )


@pytest.mark.parametrize(
    "element",
    [
        "CHEXA,1,7,1,2,3,4,5,6,7,8\n",
        "CHEXA,1,7,1,2,3,4,+\n+,5,6,7,8\n",
        "CHEXA*,1,7,1,2,*A\n*A,3,4,5,6\n*,7,8\n",
        "CHEXA,1,7,1,2,3,4,5,6,\n,7,8,9\nGRID,9,,1.5,0.,0.\n",
        "CHEXA          1       7       1       2       3       4       5       600000010\n,7,8\n",
    ],
)
def test_nastran_continuations(element, tmp_path):
    assert_matches(load_mesh(saved(tmp_path, "a.nas", GRIDS + element)), {7: 1}, ONE_BRICK)


@pytest.mark.parametrize(
    ("deck", "cause"),
    [
        ("BEGIN BULK\n", "no volume"),
        (f"BEGIN BULK\n{GRIDS}GRID,9,,5.,5.,5.\n{CHEXA}", "cut off.* such as 9.*ENDDATA"),
        (f"BEGIN BULK\n{CHEXA}{GRIDS[:-2]}", "line 11: .*cut off within this GRID"),
        (f"$ Created by Gmsh\n{GRIDS}{CHEXA}", "ENDDATA is missing"),
        (f"{GRIDS}{CHEXA}GRID,9,,0.,0.,0.\n=,*1,==\n=99999999\n", "line 13: .*over 2,000,000"),
        (f"{GRIDS}{CHEXA}PSOLID,7,STEEL\nGRID,9,*1,0.,0.,0.\n", r"line 12: .*\*1"),
        (f"{GRIDS}CHEXA,1,7,1,2,3,4,5,6\n", "line 9: .*8 to 20 nodes"),
        (f"{GRIDS}CTETRA,1,7,1,2,3,5,6,7,+A\n", "line 9: .*4 to 10 nodes"),
        (f"{GRIDS}{CHEXA}GRID,9,4,0.,0.,0.\n", "line 11: coordinate system 4"),
        (f"GRDSET,,1\nCORD2R,1,1,0.,0.,0.,0.,0.,1.\n,1.\n{GRIDS}{CHEXA}", "line 2: .*loop"),
        (f"{GRIDS}{CHEXA}GRID,9,,1.x,0.,0.\n", r"line 11: .*1\.X"),
        (f"{GRIDS}{CHEXA}CTETRA 1 7 1 2 3 5\n", "line 11: .*columns"),
        ("BEGIN BULK\nGRID*,1,,0.,0.\n! height\n*,2.\n", r"line 3: '! HEIGHT' is no card"),
        ("INCLUDE 'a.bdf'\n", "line 1: .*loop"),
    ],
)
def test_bad_nastran_deck_is_refused_at_its_line(deck, cause, tmp_path):
    with pytest.raises(MeshError, match=cause):
        load_mesh(saved(tmp_path, "a.bdf", deck))


def test_ansys_archive_with_collapsed_bricks_and_a_shell(tmp_path):
    def row(*numbers):
        return "".join(f"{number:9d}" for number in numbers) + "\n"

    deck = "/PREP7\nET,1,185\nET,2,SHELL181\nNBLOCK,6,SOLID,8,8\n(3i9,6e21.13e3)\n"
    for i, point in enumerate(BRICK, 1):
        deck += row(i, 0, 0)[:-1] + "".join(f"{x:21.13E}" for x in np.trim_zeros(point, "b")) + "\n"
    deck += "N,R5.3,LOC,-1,\nEBLOCK,19,SOLID,3,3\n(19i9)\n"
    deck += row(4, 1, 1, 1, 0, 0, 0, 0, 8, 0, 1, 1, 2, 3, 3, 5, 6, 7, 7)
    deck += row(4, 1, 1, 1, 0, 0, 0, 0, 8, 0, 2, 1, 3, 4, 4, 5, 7, 8, 8)
    deck += row(4, 2, 1, 1, 0, 0, 0, 0, 4, 0, 3, 1, 2, 3, 8) + row(-1)
    deck += (
        "CMBLOCK,TOP     ,NODE,2\n(8i9)\n" + row(5, -8) + "CMBLOCK,ALL,ELEM,2\n(8i9)\n" + row(1, 2)
    )
    with pytest.warns(FemrigidWarning, match="left out.*: 1 SHELL181"):
        mesh = load_mesh(saved(tmp_path, "a.cdb", deck))
    assert_matches(mesh, {4: 1, "all": 1}, ONE_BRICK)
    assert mesh.node_set_center("top") == approx([1.5, 1, 1])
    assert len(mesh.surface()[1]) == 12
