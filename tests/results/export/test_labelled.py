import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import femrigid as fr
from tests.analysis import runs
from tests.results import made
from tests.stored.test_format1 import FOLDER


def rod():
    model = fr.Model()
    cable = fr.Cable(1e5, 0.1, ei=1, gj=1)
    model.add(fr.Rod(cable, fr.Clamp((0, 0, 0)), path=[(0, 0, 0), (1, 0, 0)], segments=3))
    return fr.simulate(model, 0.01, save_every=0.005)


RESULTS = {
    "hoist": lambda: fr.simulate(runs.hoist(), 0.1, save_every=0.02),
    "rod": rod,
    "old": lambda: fr.load_result(FOLDER / "linkage.h5"),
    "names": made.awkward,
}


@pytest.mark.parametrize("name", RESULTS)
def test_a_data_frame_is_the_csv_read_back(name, tmp_path):
    pandas, result = pytest.importorskip("pandas"), RESULTS[name]()
    first = [x for x in result if result[x].fields][:2]
    for options in {}, {"components": first}:
        path = result.to_csv(tmp_path / "a.csv", **options)
        read = pandas.read_csv(path, index_col="time", float_precision="round_trip")
        found = result.to_pandas(**options)
        # pandas reads a name only up to a null.
        found.columns = [column.split("\0")[0] for column in found.columns]
        kept = ~found.columns.duplicated(keep=False)
        pandas.testing.assert_frame_equal(found.loc[:, kept], read.loc[:, kept], check_exact=True)


def test_derived_fields_and_peaks_come_where_they_are_named(tmp_path):
    pytest.importorskip("pandas")
    result = fr.load_result(runs.RUNS["hoist"]().save(tmp_path / "a.h5")).window(2, 4)
    table = result.to_pandas(fields=["laid_length", "touchdown", "interval_peak_tension"])
    assert_array_equal(table["line.laid_length"], result["line"].laid_length)
    assert_array_equal(table["line.touchdown.y"], result["line"].touchdown[:, 1])
    assert table.filter(like="interval").max().max() == result["line"].peak_tension.max()
    assert not result.to_pandas().filter(regex="laid|interval").size
    with pytest.raises(fr.ModelError, match="to_pandas: a field is 'tensoin'"):
        result.to_pandas(fields="tensoin")


@pytest.mark.filterwarnings("ignore:numpy.ndarray size changed")  # as netCDF4 is imported
@pytest.mark.parametrize("name", ["hoist", "rod", "old"])
def test_a_dataset_survives_netcdf(name, tmp_path):
    xarray, result = pytest.importorskip("xarray"), RESULTS[name]()
    for component, record in result.records.items():
        found = result.to_xarray(component)
        found.to_netcdf(tmp_path / "a.nc")
        xarray.testing.assert_identical(xarray.load_dataset(tmp_path / "a.nc"), found)
        assert set(record._exported()) <= set(found) <= set(dir(record))
        assert ("touchdown" in found) == (component == "line")
        for field, values in found.items():
            assert_array_equal(values, getattr(record, field))
            assert values.units == (record.info(field).unit or "1")


def test_dimensions_are_named_even_where_their_lengths_agree():
    pytest.importorskip("xarray")
    found = rod().to_xarray("rod1")
    assert found.nodes.dims == ("time", "node", "xyz") and found.tension.dims == ("time", "segment")
    assert found.orientations.dims == ("time", "segment", "wxyz")
    assert found.start_force.dims == ("time", "xyz") and found.torque.dims == ("time", "node")
    assert np.allclose(found.nodes.sel(time=0, xyz="x"), found.node_distance)


@pytest.mark.parametrize(("library", "arguments"), [("pandas", ()), ("xarray", ("hoist",))])
def test_without_the_extra_the_error_says_how_to_get_it(library, arguments, monkeypatch):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(fr.FemrigidError, match=rf"needs {library}.*pip install \"\.\[tables\]\""):
        getattr(made.harbour(), f"to_{library}")(*arguments)
