"""Steps of the explicit method beyond its limit."""

import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

import femrigid as fr
from benchmarks.wet_models import swell

EA, DENSITY = 1e7, 1.0
SPEED = (EA / DENSITY) ** 0.5


def cable(rest, damping=0.8, **options):
    """`damping` is the ratio of the fastest vibration, in segments of this length."""
    return fr.Cable(EA, DENSITY, axial_damping=damping * rest * DENSITY * SPEED, **options)


def steps_at_the_limit(duration, rest):
    return duration / (0.9 * rest / SPEED)


def model_of(*parts, **options):
    model = fr.Model(**options)
    for part in parts:
        model.add(part)
    return model


@pytest.mark.parametrize("save_every", [0.1, 0.001])
def test_a_heaving_line_follows_the_wave_equation_in_long_steps(save_every, within):
    length, mass, omega, amplitude = 500.0, 300.0, 2.5, 0.4
    # A quicker start would set the line ringing, which the theory leaves out.
    growth = (1 + sp.erf((fr.t - 7) / 2)) / 2
    top = fr.DrivenPoint((0, 0, amplitude * growth * sp.sin(omega * fr.t)))
    load = fr.PointMass(mass, (0, 0, -length))
    model = model_of(line := fr.Tether(rope := cable(5), top, load, segments=100))
    rest = fr.equilibrium(model)
    result = fr.simulate(model, 16, start=rest, method="explicit", save_every=save_every)

    stiffness = EA + 1j * omega * rope.axial_damping
    k = omega * np.sqrt(DENSITY / stiffness)
    phase = k * length + np.arctan(mass * omega**2 / (stiffness * k))
    late = result.time > 13
    force = (amplitude * stiffness * k * np.tan(phase) * np.exp(1j * omega * result.time)).imag
    found = result[line].start_force[:, 2] - rest[line].start_force[2]
    within(abs(found - force)[late].max() / abs(force).max(), 0.005)
    assert result.stats.steps < steps_at_the_limit(16, 5) / 3


def test_a_snap_between_long_steps_has_the_peak_of_theory(within):
    """A heavy load falls freely for a while, and then bounces as on a spring."""
    mass, length, drop = 5000.0, 20.0, 1.0
    load = fr.PointMass(mass, (0, 0, drop - length))
    line = fr.Tether(rope := cable(0.5), (0, 0, 0), load, length=length, segments=40)
    result = fr.simulate(model_of(line, gravity=(0, 0, -10)), 0.8, method="explicit")

    k, c = EA / length, rope.axial_damping / length
    roots, sag = np.roots([mass, c, k]), 10 * mass / k
    factors = np.linalg.solve([[1, 1], roots], [-sag, (20 * drop) ** 0.5])
    tension = k * sag + np.exp(np.outer(np.linspace(0, 0.3, 3000), roots)) @ (
        factors * (k + c * roots)
    )
    within(abs(result[line].peak_tension.max() / tension.real.max() - 1), 0.01)
    assert result.stats.steps < steps_at_the_limit(0.8, 0.5) / 2


@settings(max_examples=15)
@given(st.floats(0.2, 20), st.floats(0.01, 100), st.floats(0.2, 1), st.integers(8, 50))
def test_a_line_that_whips_and_snaps_gains_no_energy(damping, mass, reach, segments):
    tip = fr.PointMass(mass, (10 * reach, 0, 0))
    line = fr.Tether(cable(10 / segments, damping), (0, 0, 0), tip, length=10, segments=segments)
    energy = fr.simulate(model_of(line), 3, method="explicit").energy
    assert (energy.total - np.minimum.accumulate(energy.total)).max() < 1e-3 * energy.kinetic.max()


@pytest.mark.parametrize(("mass", "long"), [(0, False), (2000, True)])
def test_lines_that_meet_take_long_steps_only_at_a_heavy_point(mass, long, within):
    ring = fr.PointMass(mass, (0, 0, -10))
    tops = [(8 * np.cos(a) + swell(0.5, 5), 8 * np.sin(a), swell(0.3, 4)) for a in (0, 2.1, 4.2)]
    legs = [fr.Tether(cable(0.8), fr.DrivenPoint(top), ring, segments=16) for top in tops]
    line = fr.Tether(cable(0.8), ring, fr.PointMass(300, (0, 0, -22.8)), segments=16)
    rest = fr.equilibrium(model := model_of(*legs, line))
    result = fr.simulate(model, 5, start=rest, method="explicit")
    exact = fr.simulate(model, 5, start=rest, method="implicit", tolerance=1e-8)[legs[0]].tension
    within(abs(result[legs[0]].tension - exact).max() / exact.max(), 1e-3)
    assert result.stats.rejected_steps < result.stats.steps / 50
    assert (result.stats.steps < steps_at_the_limit(5, 0.8) / 2) == long


def test_the_forces_and_the_energy_of_a_frame_are_those_of_its_state(within):
    """They come from the step that ends there, and a new run finds them from the laws."""
    buoy = fr.RigidBody(500, (200,) * 3, position=(0, 0, -8), volume=2, drag_area=(1, 1, 1))
    rope = cable(1, diameter=0.03)
    line = fr.Tether(rope, (0, 0, -40), buoy.point((0, 0, -1)), segments=31)
    model = model_of(fr.Water(depth=40, waves=fr.RegularWave(3, 7), current=(0.5, 0, 0)), line)
    result = fr.simulate(model, 12, start=fr.equilibrium(model), save_every=1, method="explicit")
    for time in result.time[-4:]:
        stored = result.at(time)
        again = fr.Simulation(model, start=stored, method="implicit").state
        for field in "start_force", "end_force", "tension":
            miss = getattr(again[line], field) - getattr(stored[line], field)
            within(abs(miss).max() / result[line].tension.max(), 1e-4)
        within(abs(again.energy.total - stored.energy.total) / result.energy.kinetic.max(), 1e-6)
