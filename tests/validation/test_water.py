import numpy as np
import pytest
import sympy as sp

import femrigid as fr
from benchmarks import wet_models
from benchmarks.models import reference
from benchmarks.wet_models import top_force

RHO, G = 1025, 9.80665


def miss(value, exact):
    return abs(value / exact - 1)


def test_surging_mooring_matches_moordyn(method, within):
    model = wet_models.surging_mooring(100)
    rest = fr.equilibrium(model)
    within(miss(top_force(rest), wet_models.MOORING_STATIC), 0.002)
    force = top_force(fr.simulate(model, 60, save_every=0.1, start=rest, method=method))[1:]
    within(wet_models.peak_and_rms_error(force, reference("surging_mooring")[:, 1]), 0.01)


def test_snap_load_follows_a_slack_wire(method, within):
    model = wet_models.snap_load()
    rest = fr.equilibrium(model)
    within(miss(top_force(rest), 40.08e3), 0.005)
    within(miss(rest["vehicle"].position[0], 145.2), 0.01)
    result = fr.simulate(model, 60, save_every=0.02, start=rest, method=method)
    assert result["line"].tension.min() == 0
    within(miss(top_force(result).max(), wet_models.SNAP_PEAK), 0.03)


def tank_chain_peak(ea, method):
    chain = fr.Cable(
        ea, 0.0818, diameter=3.654e-3, normal_drag=1.505, axial_drag=0.096, normal_added_mass=3.8
    )
    model = fr.Model()
    model.add(fr.Water(density=1000, depth=3))
    model.add(fr.Floor(-3, friction=0.3))
    angle, radius = 2 * sp.pi * fr.t / 1.25, 0.2 * wet_models.ramp(2.5)
    top = fr.DrivenPoint((32.554 + radius * sp.cos(angle), 0, 0.3 + radius * sp.sin(angle)))
    model.add(fr.Tether(chain, (0, 0, -3), top, length=33, segments=33, name="line"))
    result = fr.simulate(model, 10, save_every=0.005, start=fr.equilibrium(model), method=method)
    return top_force(result)[result.time > 5].max()


@pytest.mark.explicit_refuses("friction of Floor")
def test_tank_chain_matches_lindahls_experiment(method, within):
    """The undamped chain rings chaotically, so rounding alone moves one run's peak."""
    peaks = [tank_chain_peak(1e4 * (1 + 1e-12 * k), method) for k in range(5)]
    within(miss(np.median(peaks), 72.7), 0.08)


@pytest.mark.parametrize("kind", [fr.Tether, fr.LinkChain])
def test_towed_wire_is_straight_at_its_critical_angle(kind, within):
    model = fr.Model()
    model.add(fr.Water(current=(2.5, 0, 0)))
    wire = fr.Cable(2.5e7, 1.6, diameter=0.02)
    line = model.add(kind(wire, (0, 0, -1), path=[(0, 0, -1), (0, 0, -101)]))
    x, _, z = np.diff(fr.equilibrium(model)[line].nodes, axis=0).T
    within(abs(np.degrees(np.arctan2(-z, x)) - 22.81).max(), 0.005)


def floating_box(**options):
    model = fr.Model()
    model.add(fr.Water())
    return model, model.add(fr.RigidBody.from_mesh(fr.Mesh.box((2, 1, 0.5)), 512.5, **options))


def test_floating_box_has_its_draft_and_periods(within):
    model, box = floating_box(position=(0, 0, 2), orientation=(1, 0.1, 0.05, 0))
    modes = fr.modes(model)
    within(abs(fr.equilibrium(model)[box].position[2]), 1e-6)
    roll, _, heave = np.sort(1 / modes.frequencies)[::-1]
    within(miss(heave, 1.0032), 1e-4)
    within(miss(roll, 1.4187), 1e-4)


@pytest.mark.parametrize(
    ("start", "field", "column", "period"),
    [
        ({"position": (0, 0, 0.1)}, "position", 2, 1.0032),
        ({"orientation": (1, 0.002, 0, 0)}, "orientation", 1, 1.4187),
    ],
)
def test_floating_box_heaves_and_rolls(start, field, column, period, method, within):
    model, box = floating_box(**start)
    result = fr.simulate(model, 5, method=method)
    motion = getattr(result[box], field)[:, column]
    within(abs(motion / motion[0] - np.cos(2 * np.pi * result.time / period)).max(), 0.005)


def test_wave_force_on_a_taut_line(method, within):
    model = fr.Model()
    model.add(fr.Water(waves=fr.RegularWave(2, 10, ramp=10)))
    cable = fr.Cable(1e9, 10, diameter=0.1, normal_drag=0)
    line = model.add(fr.Tether(cable, (0, 0, -5), (0, 0, -55), length=49.95))
    result = fr.simulate(model, 30, start=fr.equilibrium(model), method=method)
    force = (result[line].start_force + result[line].end_force)[result.time > 10, 0]
    within(miss(np.ptp(force) / 2, 111.9), 0.02)


def test_irregular_sea_has_its_significant_height(within):
    hour = np.arange(0, 3600, 0.5)
    seas = [fr.Water(waves=fr.Jonswap(hs=3, tp=9, seed=seed)) for seed in (0, *range(20))]
    records = np.array([sea.elevation(0, 0, hour) for sea in seas])
    within(miss(4 * records.std(axis=1), 3).max(), 0.03)
    assert (records[0] == records[1]).all()
    assert abs(np.corrcoef(records[1], records[2])[0, 1]) < 0.4
