"""An element changes how the solvers work only by what it declares."""

from dataclasses import replace

import pytest
from numpy.testing import assert_array_equal

import femrigid as fr
from benchmarks import models, wet_models
from femrigid._numba.structs import Compiled
from femrigid.engine.system import OK, Batch, Element, System
from tests.extension import Built
from tests.validation.test_joints import double_four_bar


@Compiled
def count_steps(system: System, batch: Batch) -> int:
    batch.parameters[0, 0] += 1.0
    return OK


WATCHER = Element("watcher", check=count_steps)


def watched(model, element=WATCHER):
    def build(self, context):
        model._batch = context.builder.add(element, [0], [0.0]).batch

    model.add(Built(build))
    return model


@pytest.mark.parametrize(
    ("build", "method", "duration"),
    [
        (lambda: models.tethered_box(20), "implicit", 1),
        (lambda: models.tethered_box(20), "explicit", 1),
        (lambda: wet_models.surging_mooring(20), "auto", 40),
        (lambda: models.link_chain(10, 5), "auto", 1),
        (lambda: double_four_bar()[0], "auto", 3),
    ],
)
def test_a_check_that_never_objects_changes_no_bit(build, method, duration):
    models = build(), watched(build())
    plain, other = (fr.simulate(model, duration, method=method) for model in models)
    assert models[1]._batch.parameters[0, 0] > 10
    assert other.stats == plain.stats
    for first, second in (plain, other), map(fr.equilibrium, models):
        for name, record in first.records.items():
            for field, values in record.fields.items():
                assert_array_equal(second[name].fields[field], values)


def test_an_element_says_why_the_explicit_method_cannot_run_it():
    model = watched(models.tethered_box(20), replace(WATCHER, implicit_only=lambda _: "magnet"))
    with pytest.raises(fr.ModelError, match="cannot run the magnet of Built 'own'"):
        fr.simulate(model, 0.1, method="explicit")
    assert "the magnet of Built 'own'" in fr.simulate(model, 0.1).stats.reason


def test_a_nonsmooth_element_is_checked_at_every_explicit_step():
    for nonsmooth in False, True:
        model = watched(models.tethered_box(20), replace(WATCHER, nonsmooth=nonsmooth))
        steps = fr.simulate(model, 0.5, save_every=0.5, method="explicit").stats.steps
        assert (model._batch.parameters[0, 0] >= steps) == nonsmooth


def test_a_costly_element_favours_the_method_that_calls_it_less():
    def method(cost):
        model = watched(models.tethered_box(100), replace(WATCHER, cost=lambda _: cost))
        return fr.simulate(model, 3).stats.method

    assert (method(0.0), method(1e7)) == ("explicit", "implicit")
