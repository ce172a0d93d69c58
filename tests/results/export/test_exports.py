import csv
from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import femrigid as fr
from tests.results import made


def table(path):
    with path.open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    assert len(set(header)) == len(header)
    return dict(zip(header, np.array(rows, float).T, strict=True))


def test_csv_has_a_named_column_for_every_number_with_all_its_digits(tmp_path):
    result = made.harbour()
    columns = table(fr.load_result(result.save(tmp_path / "a.h5")).to_csv(tmp_path / "a.csv"))
    assert_array_equal(columns["time"], [0, 0.5, 1, 1.5, 2])
    assert_array_equal(columns["energy.total"], 5)
    assert_array_equal(columns["hoist.tension[4]"], [4, 104, 204, 304, 404])
    assert_array_equal(columns["hoist.nodes[6].y"], 3)
    assert_array_equal(columns["box.orientation.w"], result["box"].orientation[:, 0])
    assert_array_equal(columns["new.grid[1][4]"], 1)
    assert len(columns) == 5 + sum(
        x[0].size for r in result.records.values() for x in r.fields.values()
    )


def test_three_tensions_are_not_taken_for_a_vector(tmp_path):
    line = made.line(np.zeros(3), np.ones((1, 3)), segments=3)
    assert "a.tension[2]" in table(
        made.result_of({"a": line}, np.zeros(1)).to_csv(tmp_path / "a.csv")
    )


def test_csv_rows_and_columns_can_be_chosen(tmp_path):
    choice = {"components": ["spring", "box"], "fields": "tension", "start": 0.4, "every": 2}
    columns = table(made.harbour().to_csv(tmp_path / "a.csv", **choice))
    assert {key: x.tolist() for key, x in columns.items()} == {
        "time": [0.5, 1.5],
        "spring.tension": [0, 10],
    }
    with pytest.raises(fr.ModelError, match=r"'tensoin'. Choose from: position"):
        made.harbour().to_csv(tmp_path / "b.csv", fields=["tensoin"])
    with pytest.raises(fr.ModelError, match="no frame lies from 3 to 2 s"):
        made.harbour().to_csv(tmp_path / "b.csv", start=3)


def test_names_stay_text_in_csv_cells(tmp_path):
    columns = table(made.awkward().to_csv(tmp_path / "a.csv"))
    for k, name in enumerate(made.AWKWARD):
        assert columns["'" * (name[0] == "=") + f"{name}.nodes[4].z"][0] == k
    assert not any(cell.lstrip()[0] in "=+-@" for cell in columns)


def test_no_export_replaces_a_stored_run(tmp_path):
    before = (path := made.harbour().save(tmp_path / "run.h5")).read_bytes()
    for export in made.harbour().to_csv, made.harbour().to_html:
        with pytest.raises(fr.ModelError, match="already exists"):
            export(path)
    assert path.read_bytes() == before


def pieces(collection):
    """Each piece's file by name and time, as VTK's own parser reads the list."""
    parser = pytest.importorskip("vtkmodules.vtkIOXMLParser", reason="needs VTK").vtkXMLDataParser()
    parser.SetFileName(str(collection))
    assert parser.Parse()
    listed = parser.GetRootElement().FindNestedElementWithName("Collection")
    items = map(listed.GetNestedElement, range(listed.GetNumberOfNestedElements()))
    return {
        (item.GetAttribute("name"), float(item.GetAttribute("timestep"))): collection.parent
        / item.GetAttribute("file")
        for item in items
    }


def grid(path):
    from vtkmodules.vtkIOXML import vtkXMLUnstructuredGridReader

    reader = vtkXMLUnstructuredGridReader()
    reader.SetFileName(str(path))
    reader.Update()
    return reader.GetOutput()


def test_vtk_reads_lines_surfaces_and_water_where_they_are(tmp_path):
    found = pieces(made.harbour().to_paraview(tmp_path / "view"))
    assert len(found) == 7 * 5 and all(grid(path).GetNumberOfCells() for path in found.values())

    hoist = grid(found["hoist", 1.5])
    assert [hoist.GetCellType(k) for k in range(hoist.GetNumberOfCells())] == [3] * 4
    assert_array_equal(hoist.GetCellData().GetArray("tension"), [302, 303, 304, 305])
    assert hoist.GetPoint(4) == (5.5, 3, -6)
    assert hoist.GetPointData().GetArray("velocity").GetNumberOfTuples() == 5
    # After a quarter turn the long side lies along y.
    assert_allclose(grid(found["box", 2.0]).GetBounds(), (5.6, 6.4, 2.4, 3.6, -6.2, -5.8))
    assert grid(found["buoy", 0.0]).GetPoint(0) == (-3, 5, 0)
    assert grid(found["bed", 1.0]).GetBounds()[4:] == (-10, -10)
    assert found["rock", 0.0] == found["rock", 2.0]
    x, y, z = np.array(grid(found["sea", 0.5]).GetPoints().GetData()).T
    assert_allclose(z, 0.5 * (0.5 * np.cos(0.6 * x - 1) + 0.2 * np.cos(0.9 * y - 0.5)), atol=1e-12)


def test_names_stay_text_in_xml_and_never_reach_a_file_name(tmp_path):
    collection = made.awkward().to_paraview(tmp_path / "view", end=0)
    names = [name.replace("\0", "\\x00").replace("\a", "\\x07") for name in made.AWKWARD]
    assert [item.get("name") for item in ElementTree.parse(collection).iter("DataSet")] == names
    assert {path.name for path in tmp_path.rglob("*.vtu")} == {f"{k}_000000.vtu" for k in range(14)}
    assert len(pieces(collection)) == 14


def test_a_second_export_leaves_no_stale_piece_and_spares_other_files(tmp_path):
    made.harbour().to_paraview(tmp_path)
    (mine := tmp_path / "result_pieces" / "mine.vtu").touch()
    made.harbour().to_paraview(tmp_path, every=9)
    assert len(list(tmp_path.rglob("*.vtu"))) == 8 and mine.exists()
