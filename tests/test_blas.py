"""Eigenvalue problems run on one BLAS thread, and leave the user's setting as it was."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse.linalg
from threadpoolctl import threadpool_info, threadpool_limits

import femrigid as fr
from femrigid import _checks as checks
from femrigid._blas import on_one_blas_thread
from femrigid.fem.basis import reduce
from femrigid.fem.solid import Solid


def threads():
    return {x["num_threads"] for x in threadpool_info() if x["user_api"] == "blas"}


@pytest.fixture(autouse=True)
def two_threads():
    with threadpool_limits(2):
        if threads() != {2}:
            pytest.skip("this BLAS cannot be set to two threads")
        yield


def bar():
    return fr.Mesh.box((3, 0.2, 0.3), divisions=(12, 2, 2))


def test_the_modes_of_a_mesh_use_one_thread(monkeypatch):
    seen, solver = set(), scipy.sparse.linalg.eigsh

    def watched(*arguments, **options):
        seen.update(threads())
        return solver(*arguments, **options)

    monkeypatch.setattr(scipy.sparse.linalg, "eigsh", watched)
    fr.fem.modes(bar(), 2700, 7e10, 0.3, count=3)
    assert seen == {1}
    assert threads() == {2}


def test_a_basis_does_not_depend_on_the_number_of_threads():
    def tables():
        solid = Solid(bar(), 7e10, 0.3, 2700, "bar")
        return reduce(solid, [solid.patch("+x")[0]], 6).quadratic

    with threadpool_limits(1):
        alone = tables()
    np.testing.assert_array_equal(tables(), alone)


def test_the_setting_comes_back_after_an_error():
    with pytest.raises(fr.ModelError):
        fr.fem.modes(bar(), 2700, 7e10, 0.3, count=1000)
    assert threads() == {2}


def test_the_setting_comes_back_after_calls_that_overlap():
    entered, left = threading.Event(), threading.Event()

    @on_one_blas_thread
    def second():
        entered.set()
        assert left.wait(60)

    @on_one_blas_thread
    def first(pool):
        future = pool.submit(second)
        assert entered.wait(60)
        return future

    with ThreadPoolExecutor(1) as pool:
        future = first(pool)
        left.set()
    future.result()
    assert threads() == {2}


def test_a_warning_still_names_the_users_line():
    with pytest.warns(fr.FemrigidWarning) as caught:
        on_one_blas_thread(checks.warn)("flutter")
    assert caught[0].filename == __file__
