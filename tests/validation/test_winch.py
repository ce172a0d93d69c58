"""A winch pays out and reels in without load spikes, on both kinds of line."""

import tracemalloc

import numpy as np
import pytest
import sympy as sp
from scipy.integrate import solve_ivp

import femrigid as fr
from benchmarks.lowering import force_error, lowering
from benchmarks.wet_models import ramp

G = 9.81
WIRE = fr.Cable(1e6, 0.2, axial_damping=300)

pytestmark = pytest.mark.parametrize("kind", [fr.Tether, fr.LinkChain])


def hung(kind, winch, mass=50.0, length=20.0, segments=10):
    model = fr.Model(gravity=(0, 0, -G))
    load = fr.PointMass(mass, (0, 0, -length), name="load")
    model.add(kind(WIRE, winch, load, length=length, segments=segments, name="line"))
    return model


def from_rest(model, duration, **options):
    return fr.simulate(model, duration, start=fr.equilibrium(model), **options)


def every_step(model, duration, method, interval):
    """A run whose frames are so close that nearly every step ends on one."""
    result = from_rest(model, duration, save_every=interval, method=method)
    assert method != "implicit" or result.stats.steps < 1.1 * len(result.time)
    return result


@pytest.mark.explicit_refuses("constraints of LinkChain", kind=fr.LinkChain)
def test_bare_wire_pulls_with_the_weight_paid_out(kind, method, within):
    speed = 2 * (ramp(5) - ramp(5, start=20))
    model = fr.Model(gravity=(0, 0, -G))
    winch = fr.Winch((0, 0, 0), capacity=60, speed=speed)
    line = model.add(kind(WIRE, winch, path=[(0, 0, 0), (0, 0, -20)]))
    result = every_step(model, 27, method, 0.005)
    force, length = -result[line].start_force[:, 2], result[line].length
    within(abs(force[[0, -1]] / (39.24, 117.72) - 1).max(), 1e-3)
    gain = sp.lambdify(fr.t, speed.diff(fr.t))(result.time)
    within(abs(force / (0.2 * length * (G - gain)) - 1).max(), 0.01)


@pytest.mark.explicit_refuses("constraints of LinkChain", kind=fr.LinkChain)
def test_lowering_has_no_spike_when_a_segment_appears(kind, method, within):
    result = every_step(lowering(kind), 110, method, 0.01)
    within(force_error(result.time, -result["line"].start_force[:, 2]), 0.01)
    assert result["line"].stowed[[0, -1]].tolist() == [36, 0]


@pytest.mark.explicit_refuses("constraints of LinkChain", kind=fr.LinkChain)
def test_lowering_has_no_spike_in_long_steps_either(kind, method, within):
    """With one frame, the steps are as long as they may be; the peaks cover them all."""
    result = from_rest(lowering(kind), 110, save_every=110, method=method)
    within(abs(result["line"].peak_tension.max() / 17621.0 - 1), 0.01)
    result = from_rest(lowering(kind), 110, save_every=0.5, method=method)
    within(force_error(result.time, result["winch"].tension), 0.01)


@pytest.mark.explicit_refuses("constraints of LinkChain", kind=fr.LinkChain)
def test_reeled_pendulum_swings_wider(kind, method, within):
    down = np.array([np.sin(np.radians(5)), 0, -np.cos(np.radians(5))])
    model = fr.Model(gravity=(0, 0, -G))
    bob = fr.PointMass(10, 20 * down, -down)
    cable = fr.Cable(1e7, 1e-4, axial_damping=1e3)
    model.add(kind(cable, fr.Winch((0, 0, 0), capacity=20, speed=-1), bob))
    result = fr.simulate(model, 10, method=method)
    within(np.linalg.norm(result[bob].position[-1] - (-0.56262, 0, -9.98416)), 5e-3)

    def swing(t, y):
        return y[1], (2 * y[1] - G * np.sin(y[0])) / (20 - t)

    angle, rate = solve_ivp(swing, (0, 10), [np.radians(5), 0], t_eval=result.time, rtol=1e-9).y
    tension = 10 * (G * np.cos(angle) + (20 - result.time) * rate**2)
    # The tether starts unstretched, and rings at first.
    settled = result.time > 3
    force = np.linalg.norm(result[model["winch1"]].tension[settled, None], axis=1)
    within(abs(force / tension[settled] - 1).max(), 0.01)


@pytest.mark.explicit_refuses("constraints of LinkChain", kind=fr.LinkChain)
def test_round_trips_return_length_and_mass(kind, method, within):
    winch = fr.Winch((0, 0, 0), capacity=40, speed=1.5 * sp.sin(sp.pi * fr.t / 10) ** 3)
    model = hung(kind, winch)
    run = fr.Simulation(model, start=fr.equilibrium(model), method=method, save_every=1e9)
    first, used = run.state, []
    tracemalloc.start()
    for _ in range(10):
        run.advance(10)
        assert run.state["line"].length == pytest.approx(20 + 20 / np.pi)
        run.advance(10)
        used.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    line = run.state["line"]
    within(abs(line.length - 20), 1e-8)
    assert line.stowed == first["line"].stowed
    within(abs(line.start_force[2] / (-G * (50 + 0.2 * 20)) - 1), 1e-3)
    within(abs(run.state["load"].position - first["load"].position).max(), 1e-4)
    assert used[-1] < used[1] + 50_000


def heaving(kind, **control):
    """A winch that heaves by a metre above a held load."""
    model = fr.Model(gravity=(0, 0, -G))
    ship = fr.DrivenPoint((0, 0, ramp(4) * sp.sin(2 * sp.pi * fr.t / 8)))
    winch = fr.Winch(ship, capacity=30, name="winch", **control)
    model.add(kind(WIRE, winch, (0, 0, -20), segments=20, name="line"))
    return model


@pytest.mark.explicit_refuses("constraints of LinkChain", kind=fr.LinkChain)
def test_constant_tension_holds_under_heave(kind, method, within):
    result = every_step(heaving(kind, tension=500), 24, method, 0.005)
    force = np.linalg.norm(result["line"].start_force, axis=1)
    within(abs(force / 500 - 1).max(), 2e-3)
    stretch = 1 + (500 - 0.2 * G * 10) / 1e6 * (kind is fr.Tether)
    gap = 20 + result["driven_point1"].position[:, 2]
    within(abs(result["line"].length * stretch - gap).max(), 1e-3)


@pytest.mark.explicit_refuses("constraints of LinkChain", kind=fr.LinkChain)
def test_a_brake_slips_at_its_limit(kind, method, within):
    result = fr.simulate(
        heaving(kind, speed=0, max_tension=500), 16, save_every=0.005, method=method
    )
    force, length = np.linalg.norm(result["line"].start_force, axis=1), result["line"].length
    within(abs(force.max() / 500 - 1), 0.01)
    assert np.diff(length).min() > -1e-6
    within(abs(length[-1] - 21), 0.02)


@pytest.mark.explicit_refuses("constraints of LinkChain", kind=fr.LinkChain)
def test_reeling_in_to_a_hundredth_keeps_the_step(kind, method, within):
    speed = -19.8 / 20 * (ramp(4) - ramp(4, start=20))
    model = hung(kind, fr.Winch((0, 0, 0), capacity=20, speed=speed), segments=20)
    result = from_rest(model, 24, save_every=0.12, method=method)
    within(abs(result["line"].length[-1] - 0.2), 1e-7)
    gain = sp.lambdify(fr.t, speed.diff(fr.t))(result.time)
    exact = (50 + 0.2 * result["line"].length) * (G - gain)
    within(abs(result["winch1"].tension / exact - 1).max(), 0.01)
    assert method != "implicit" or result.stats.steps < 500
