import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy.interpolate import CubicSpline, PPoly

import femrigid as fr
from tests.stored.models import model_of


def curve(times, values):
    return PPoly(fr.Table(times, values)._pieces(0)[1:-1, 1:5].T, times)


def excess(times, values):
    """How far each piece leaves the range of its two samples."""
    times, values = np.array(times, float), np.array(values, float)
    found = curve(times, values)(np.linspace(times[:-1], times[1:], 101))
    low, high = np.minimum(values[:-1], values[1:]), np.maximum(values[:-1], values[1:])
    return np.maximum(low - found, found - high).max(axis=0)


@pytest.mark.parametrize(
    ("times", "values"),
    [
        ((0, 10, 11, 30, 31, 60), (0, 0, 0.5, 0.5, 0, 0)),
        ((0, 1, 30, 31), (0, 1, 1, 0)),
        ((0, 1, 2, 30, 31, 32), (0, 0.8, 1, 1.0001, 0.8, 0)),
        (range(6), (0, 1, 2, 2, 1, 0)),
        (range(7), (0, 0, 0, 1, 0, 0, 0)),
        ((0, 10, 11, 30, 40), (0, 0, 1, 0, 0)),
        ((0, 1, 30), (0, 1, 0)),
        (range(5), (0, 0.1, 1, 3, 6)),
    ],
)
def test_ramps_plateaus_and_spikes_stay_between_their_samples(times, values):
    assert excess(times, values).max() < 1e-14


def test_any_samples_that_never_fall_give_a_curve_that_never_does():
    random = np.random.default_rng(0)
    for count in random.integers(3, 12, 100):
        times = np.cumsum(10 ** random.uniform(-2, 1, count))
        values = np.cumsum(10 ** random.uniform(-2, 1, count) * (random.random(count) < 0.7))
        assert curve(times, values)(np.linspace(times[:-1], times[1:], 101), 1).min() > -1e-9


@pytest.mark.parametrize("samples", [9, 10, 12, 20, 100])
def test_a_sampled_sine_is_the_plain_spline(samples):
    times, between = (np.linspace(0, 6 * np.pi, count) for count in (3 * samples + 1, 999))
    for phase in 0, *np.linspace(0.01, 6.3, 50):
        values = np.sin(times + phase)
        assert_allclose(
            curve(times, values)(between), CubicSpline(times, values)(between), 0, 1e-12
        )


def test_a_winch_that_is_told_to_pay_out_does_not_reel_in():
    speed = fr.Table((0, 10, 11, 30, 31, 60), (0, 0, 0.5, 0.5, 0, 0))
    winch, wire = (
        fr.Winch((0, 0, 0), capacity=100, speed=speed),
        fr.Cable(2e6, 0.3, axial_damping=2e3),
    )
    line = fr.Tether(wire, winch, fr.PointMass(100, (0, 0, -40)), segment_length=5)
    drum = fr.simulate(model_of(line), 60)[winch]
    assert (drum.speed.min(), drum.speed.max()) == approx((0, 0.5), abs=1e-6)
    assert drum.length[-1] == approx(50, abs=1e-3)


@pytest.mark.parametrize("method", ["implicit", "explicit"])
@pytest.mark.parametrize(("rise", "fall"), [(0.01, 0.01), (1, 0.001), (0.001, 1)])
def test_a_spike_of_one_sample_gives_its_impulse_in_few_steps(rise, fall, method):
    times = np.r_[np.linspace(0, 611, 5000), 611 + rise, np.linspace(611 + rise + fall, 1000, 5000)]
    blow = fr.Table(times, 1000 * (np.arange(len(times)) == 5000))
    puck = fr.PointMass(2, (0, 0, 0))
    model = model_of(fr.Force(puck, (blow, 0, 0)), gravity=(0, 0, 0))
    result = fr.simulate(model, 1000, save_every=1000, method=method)
    # A cubic with level ends has the area of a triangle.
    assert result[puck].velocity[-1, 0] == approx(1000 * (rise + fall) / 2 / 2, rel=1e-3)
    assert result.stats.steps < len(times) / 5


def test_a_table_takes_new_samples_and_checks_them():
    table, puck = fr.Table((0, 1), (1, 1)), fr.PointMass(1, (0, 0, 0))
    model = model_of(fr.Force(puck, (table, 0, 0)))
    table.values = [3, 3, 3]
    with pytest.raises(fr.ModelError, match="Give 2 finite numbers"):
        fr.simulate(model, 1)
    with pytest.raises(fr.ModelError, match="number of its columns"):
        table.values = np.eye(3)
    table.times = [0, 1, 2]
    assert fr.simulate(model, 1)[puck].velocity[-1, 0] == approx(3)
