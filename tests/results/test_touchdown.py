import pickle

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose, assert_array_equal

import femrigid as fr
from tests.analysis import runs
from tests.analysis.catenaries import moored, solved
from tests.stored.test_format1 import FOLDER

CHAIN = fr.Cable(7.5e8, 113.35, axial_damping=1e7, diameter=0.0766)
WHOLE, SEGMENT = [(CHAIN, 835.35)], 835.35 / 20


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("kind", [fr.Tether, fr.LinkChain])
def test_it_lies_where_the_catenary_has_it(kind, reverse):
    whole = WHOLE if kind is fr.Tether else [(fr.Cable(1e18, 113.35, diameter=0.0766), 835.35)]
    for pull in np.linspace(6e5, 1.85e6, 6):
        span, laid, _ = solved(whole, pull, 186)
        line = fr.equilibrium(moored(whole, span, 186, kind=kind, reverse=reverse))["line"]
        assert line.laid_length == pytest.approx(laid, abs=0.03 * SEGMENT)
        exact = laid * (1 + pull / whole[0][0].ea), 0, 0
        assert_allclose(line.touchdown, exact, atol=0.03 * SEGMENT)


@pytest.mark.parametrize("pull", [2.1e6, 9e6])
def test_a_line_that_lifts_its_anchor_has_none(pull):
    line = fr.equilibrium(moored(WHOLE, solved(WHOLE, pull, 186)[0], 186))["line"]
    assert line.laid_length == 0 and np.isnan(line.touchdown).all()


@pytest.mark.parametrize("floor", [None, -2.7])
def test_a_line_that_sags_toward_the_floor_has_none(floor):
    model = fr.Model()
    line = model.add(fr.Tether(CHAIN, (0, 0, 0), (8, 0, 0), length=10, segments=10))
    if floor:
        model.add(fr.Floor(floor))
    result = fr.simulate(model, 0.01, start=fr.equilibrium(model))[line]
    assert result.laid_length.shape == (201,) and not result.laid_length.any()
    assert result.touchdown.shape == (201, 3) and np.isnan(result.touchdown).all()


def test_of_two_touchdowns_the_last_counts_and_a_line_that_never_rises_gives_its_end():
    model = fr.Model()
    model.add(fr.Floor(0))
    sagging = model.add(fr.Tether(CHAIN, (-40, 0, 10), (40, 0, 10), length=90, segments=60))
    lying = model.add(fr.Tether(CHAIN, (0, 5, 0), (30, 5, 0)))
    rest = fr.equilibrium(model)
    assert_allclose(rest[sagging].touchdown, (rest[sagging].laid_length / 2, 0, 0), atol=0.01)
    assert rest[sagging].laid_length > 20 and rest[lying].laid_length == pytest.approx(30)
    assert_allclose(rest[lying].touchdown, (30, 5, 0), atol=1e-9)


def test_on_a_slope_it_is_that_of_much_shorter_segments():
    floor = fr.Floor.from_grid([-100, 900], [-50, 50], [[-5, -5], [45, 45]])
    coarse, fine = (
        fr.equilibrium(moored(WHOLE, 790, 226, segments=count, floor=floor))["line"]
        for count in (20, 400)
    )
    clear = fine.nodes[:, 2] > 0.05 * fine.nodes[:, 0] + 1e-6
    assert coarse.laid_length == pytest.approx(clear.argmax() * SEGMENT / 20, abs=0.1 * SEGMENT)
    assert coarse.touchdown[2] == pytest.approx(0.05 * coarse.touchdown[0])


def test_it_moves_smoothly_and_is_the_same_in_a_file_and_a_pickle(tmp_path):
    model = moored(WHOLE, 797, 186)
    model["top"].position = 797 + 4 * (1 - sp.cos(2 * sp.pi * fr.t / 15)), 0, 186
    result = fr.simulate(model, 30, save_every=0.01, start=fr.equilibrium(model))
    line = result["line"]
    assert np.ptp(line.laid_length) > 2 * SEGMENT
    for values in line.laid_length, line.touchdown:
        assert abs(np.diff(values, axis=0)).max() < 0.05 * SEGMENT
    stored = fr.load_result(result.save(tmp_path / "run.h5"))
    for copy in stored["line"], pickle.loads(pickle.dumps(line)), stored.window(0, 30)["line"]:
        assert_array_equal(copy.touchdown, line.touchdown)
    assert stored.at(result.time[700])["line"].laid_length == line.laid_length[700]
    assert stored.statistics("line", "laid_length").maximum == line.laid_length.max()


def test_what_a_winch_has_stowed_does_not_count():
    result = runs.RUNS["hoist"]()
    line, rests = result["line"], result["line"].rest_lengths
    lies = (line.nodes[:, :-1, 2] < -4) & (line.nodes[:, 1:, 2] < -4)
    assert line.laid_length.max() > 0.3 and line.laid_length[0] == 0
    assert (abs(line.laid_length - (rests * lies).sum(axis=1)) < 2 * rests.max()).all()


def test_a_run_that_the_first_release_stored_has_it():
    line = fr.load_result(FOLDER / "rough_mooring.h5")["tether1"]
    segment, lying = line.length[0] / 9, (line.nodes[:, 1:, 2] <= -10).sum(axis=1)
    assert lying.all() and (abs(line.laid_length - segment * lying) < segment).all()
