"""A line that slackens, snaps, buckles or is jerked."""

import numpy as np
import pytest

import femrigid as fr

G = 9.80665


def alone(line, **options):
    model = fr.Model(**options)
    model.add(line)
    return model


def test_a_slack_line_does_not_pull_however_well_damped(method):
    load = fr.PointMass(100, (8, 0, 0), (5, 0, 0))
    line = fr.Tether(fr.Cable(1e5, 0.01, axial_damping=1e4), (0, 0, 0), load, length=10, segments=1)
    result = fr.simulate(alone(line, gravity=(0, 0, 0)), 0.5, save_every=2e-4, method=method)
    slack = result[load].position[:, 0] < 10
    assert not result[line].tension[slack].any()
    assert result[load].velocity[slack, 0] == pytest.approx(5, abs=0.01)
    # The damper takes up the whole speed at once: BA v / l. The line turns taut at 0.4 s.
    assert result.at(0.4002)[line].tension[0] == pytest.approx(5e3, rel=0.02)


@pytest.mark.parametrize(
    ("length", "strain", "weight", "segments"),
    [(10, 1e-2, 0.2, 5), (88, 4e-4, 0.35, 1), (100, 1e-4, 0.5, 20), (16, 5e-3, 0.014, 10)],
)
def test_an_undamped_line_that_keeps_snapping_gains_no_energy(length, strain, weight, segments):
    bob, cable = (
        fr.PointMass(1, (0.3 * length, 0, -length / 2)),
        fr.Cable(G / strain, weight / length),
    )
    line = fr.Tether(cable, (0, 0, 0), bob, length=length, segments=segments)
    total = fr.simulate(alone(line), 100).energy.total
    assert (total - np.minimum.accumulate(total)).max() < 1e-3 * G * length / 2


@pytest.mark.parametrize(("ei", "length", "segments"), [(20, 10, 50), (200, 4, 20)])
def test_a_stiff_tether_hangs_as_a_chain_of_that_stiffness(ei, length, segments):
    hose = fr.Cable(ea=1e7, mass_per_length=1.5, diameter=0.05, ei=ei)
    lines = [
        kind(hose, (0, 0, 0), (2, 0, 0), length=length, segments=segments)
        for kind in (fr.Tether, fr.LinkChain)
    ]
    tether, chain = (fr.equilibrium(alone(line))[line].nodes for line in lines)
    assert abs(tether - chain).max() < 1e-4 * length


def test_a_segment_pushes_up_to_its_euler_load(method):
    euler, load = np.pi**2 * 50 / 2**2, fr.PointMass(100, (2, 0, 0), (-1, 0, 0))
    line = fr.Tether(fr.Cable(1e6, 0.01, axial_damping=10, ei=50), (0, 0, 0), load, segments=1)
    result = fr.simulate(alone(line, gravity=(0, 0, 0)), 0.5, method=method)
    assert result[line].tension[1:] == pytest.approx(-euler)
    assert result[load].velocity[-1, 0] == pytest.approx(-1 + 0.5 * euler / 100, abs=1e-3)
    assert np.ptp(result.energy.total) < 1e-3 * 50


def test_a_rigid_line_that_is_jerked_says_so():
    hook = fr.DrivenPoint(fr.Table((0, 1, 2), [(0, 0, 0), (0, 0, 0), (0, 0, 2)], smooth=False))
    rod = fr.DistanceJoint(hook, fr.PointMass(1000, (0, 0, -5)), name="rod")
    with pytest.warns(
        fr.FemrigidWarning, match="'rod' is rigid, and took an impulse.*Tether"
    ) as said:
        fr.simulate(alone(rod), 3)
    assert len(said) == 1


@pytest.mark.parametrize("segments", [4, 10])
def test_a_chain_that_snaps_taut_says_so(segments):
    load = fr.PointMass(20, (0.5, 0, -1))
    chain = fr.LinkChain(
        fr.Cable(1e6, 0.5), (0, 0, 0), load, length=2, segments=segments, name="chain"
    )
    with pytest.warns(fr.FemrigidWarning, match="'chain' is rigid, and took an impulse"):
        fr.simulate(alone(chain), 1.5)
