"""Laws that need no reference, on random models with default settings.

FEMRIGID_EXAMPLES sets how many models of each family are tried against each law.
"""

import os

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.validation.random_models import FAMILIES, Sample

# A chain that snaps taut says so, and that is right.
pytestmark = pytest.mark.filterwarnings("ignore:.*took an impulse")

seeded = settings(
    max_examples=int(os.environ.get("FEMRIGID_EXAMPLES", "3")), deadline=None, derandomize=True
)
seeds, families = st.integers(0, 10**6), pytest.mark.parametrize("family", FAMILIES)
# In a model's own time. Soon after, a whipping line or a tumbling box is chaotic.
LONG, SHORT = 12.0, 1.5


def places(sample, result):
    """Of its loads, in its own axes and lengths."""
    found = [getattr(result[x], "center_of_mass", result[x].position) for x in sample.loads]
    return (np.array(found) - sample.origin) @ sample.axes / sample.length


def energy_gain(family, seed):
    sample = Sample(family, seed)
    energy = sample.run(LONG).energy
    total = energy.total - energy.work
    return (total - np.minimum.accumulate(total)).max() / sample.energy


def momentum_change(family, seed):
    sample = Sample(family, seed)
    result, (line,) = sample.run(LONG), sample.lines
    velocities = result[line].velocities
    total = (velocities[:, 1:] + velocities[:, :-1]).mean(axis=1) / 2
    total *= line.cable.mass_per_length * result[line].length[0]
    for load in sample.loads:
        record = result[load]
        total += load.mass * record.velocity
        if record.kind == "body":
            arm = record.center_of_mass - record.position
            total += load.mass * np.cross(record.angular_velocity, arm)
    return np.ptp(total, axis=0).max() / (sample.mass * sample.length / sample.time)


def change_when_moved(family, seed):
    plain, moved = Sample(family, seed), Sample(family, seed, (70, -30, 11), 2.0, reverse=True)
    return abs(places(plain, plain.run(SHORT)) - places(moved, moved.run(SHORT))).max()


def error(family, seed):
    sample = Sample(family, seed)
    return abs(
        places(sample, sample.run(SHORT)) - places(sample, sample.run(SHORT, tolerance=1e-8))
    ).max()


def jolt(family, seed):
    """From a frame: the change of place soon after, and the rise of the peak tension."""
    sample = Sample(family, seed)
    whole = sample.run(3.0, save_every=0.1 * sample.time)
    rest = sample.run(0.2, save_every=0.1 * sample.time, start=whole.at(whole.time[-3]))
    weight = sample.energy / sample.length
    peaks = [
        rest[x].peak_tension.max() / max(whole[x].peak_tension.max(), weight) for x in sample.lines
    ]
    return abs(places(sample, whole)[:, -3:] - places(sample, rest)).max(), max(
        peaks, default=0
    ) - 1


@seeded
@given(seed=seeds)
def test_a_driven_mooring_runs(seed):
    assert Sample("mooring", seed).run(3 * LONG).complete


@pytest.mark.parametrize("family", sorted(set(FAMILIES) - {"mooring"}))
@seeded
@given(seed=seeds)
def test_it_runs_and_gains_no_energy(family, seed):
    assert energy_gain(family, seed) < 2e-3


@seeded
@given(seed=seeds)
def test_a_free_model_keeps_its_momentum(seed):
    assert momentum_change("free", seed) < 1e-4


@families
@seeded
@given(seed=seeds)
def test_place_heading_and_order_do_not_matter(family, seed):
    assert change_when_moved(family, seed) < 0.01


@families
@seeded
@given(seed=seeds)
def test_it_agrees_with_a_tight_run(family, seed):
    assert error(family, seed) < 0.01


@families
@seeded
@given(seed=seeds)
def test_it_goes_on_from_a_frame_without_a_jolt(family, seed):
    place, peak = jolt(family, seed)
    assert place < 1e-3
    assert peak < 0.05
