"""Lines over sheaves, against closed forms and equations in one unknown."""

import numpy as np
import pytest
import sympy as sp

import femrigid as fr
from tests.components.sheaves.rigs import (
    OVER,
    UNDER,
    atwood,
    crossings,
    from_rest,
    ramp,
    rigged,
    rope,
    tackle,
)

LOAD_TOLERANCE = 0.01  # to which the default steps follow the tension of any line


def miss(found, expected):
    return abs(np.divide(found, expected) - 1).max()


def jolt(result, since=0.5):
    """The most that any step's tension exceeds that of both frames beside it, as a fraction of the
    greatest. A rope that starts unstretched rings at first."""
    line, late = result["line"], result.time[1:] > since
    beside = np.maximum(line.tension[:-1], line.tension[1:])[late]
    return (line.fields["interval_peak_tension"][1:][late] - beside).max() / beside.max()


def test_an_atwood_machine_turns_its_sheave(within):
    result = fr.simulate(atwood(inertia=0.08), 1)
    within(jolt(result), LOAD_TOLERANCE)
    sheave = result.at(1)["sheave"]
    within(miss(sheave.speed, 1.962), 0.005)
    within(miss(sheave.tension, (35.32, 39.24)), 0.005)
    within(abs(sheave.force - (0, 0, -74.56)).max() / 74.56, 0.005)
    within(miss(sheave.wrap, np.pi), 0.005)


def test_a_heavy_rope_runs_off_its_sheave_ever_faster(within):
    result = fr.simulate(atwood(1, 1, rope(2), radius=0.1, drops=(4.5, 5.5)), 1.5)
    within(jolt(result), LOAD_TOLERANCE)
    expected = -5 - 0.5 * np.cosh(1.31686 * result.time)
    within(abs(result["second"].position[:, 2] - expected).max(), 5e-3)


def test_four_falls_share_the_load_and_bounce_as_four_springs(within):
    model = tackle()
    within(miss(fr.equilibrium(model)["line"].tension, 2452.5), 0.005)
    modes = fr.modes(model, 8)
    bounce = abs(modes["block"].position[:, 2]).argmax()
    within(miss(modes.frequencies[bounce], 6.956), 0.005)


def test_a_tackle_lifts_a_quarter_of_what_is_reeled_in(within):
    result = from_rest(tackle(speed=-2 * ramp(2)), 6)
    within(jolt(result, 0), LOAD_TOLERANCE)
    heights = result["block"].position[:, 2]
    within(abs(heights[-1] - heights[0] - 2.5), 5e-3)


def moving_pulley():
    hook, weight = fr.PointMass(30, (0.2, 0, -4), name="hook"), fr.PointMass(10, (0.8, 0, -6))
    sheaves = (
        fr.Sheave(hook, 0.2, UNDER, inertia=0.1),
        fr.Sheave((0.6, 0, 0), 0.2, OVER, inertia=0.1),
    )
    return rigged(rope(1), (0, 0, 0), weight, *sheaves)


def test_a_moving_pulley_keeps_its_energy(within):
    result = fr.simulate(moving_pulley(), 1.5)
    within(miss(-4 - result["hook"].position[-1, 2], 0.6363), 0.005)
    within(miss(result.energy.kinetic[-1], 53.29), 0.005)
    within(jolt(result), LOAD_TOLERANCE)
    within(np.ptp(result.energy.total), 0.1)


@pytest.mark.parametrize(("speed", "frequency"), [(5, 0.375), (0, 0.5)])
def test_a_running_rope_rings_slower(within, speed, frequency):
    pluck = sp.Piecewise(
        (0.01 * sp.sin(sp.pi * (fr.t - 12)) ** 2, abs(fr.t - 12.5) < 0.5), (0, True)
    )
    winch = fr.Winch((-1, 0, 0), capacity=250, speed=speed * ramp(10))
    eyelets = fr.Sheave(fr.DrivenPoint((0, pluck, 0))), fr.Sheave((10, 0, 0))
    end = fr.PointMass(1, (12, 0, 0))
    model = rigged(rope(1), winch, end, *eyelets, gravity=0, segments=(2, 40, 10))
    model.add(fr.Force(end, (100, 0, 0)))
    result = fr.simulate(model, 35, save_every=0.02)
    within(jolt(result), LOAD_TOLERANCE)
    late = result.time > 13
    across = result["line"].nodes[late, 3 + 20, 1]
    spectrum = abs(np.fft.rfft(across * np.hanning(len(across)), 2**17))
    found = np.fft.rfftfreq(2**17, 0.02)[spectrum.argmax()]
    within(miss(found, frequency), 0.01)


def test_a_trolley_swings_on_an_ellipse(within):
    load = fr.PointMass(50, (-3, 0, -2.4), name="load")
    model = rigged(rope(), (-4, 0, 0), (4, 0, 0), fr.Sheave(load, name="trolley"), length=10)
    result = fr.simulate(model, 12, save_every=0.005)
    x, _, z = result["load"].position.T
    within(abs(z + 3 * np.sqrt(1 - x**2 / 25)).max(), 2e-3)
    within(jolt(result), LOAD_TOLERANCE)
    first, second = crossings(result.time, x)[:2]
    within(miss(second - first, 5.571), 0.005)
    bottom = result.at(first)
    within(miss(np.linalg.norm(bottom["load"].velocity), 3.431), 0.005)
    within(miss(bottom["trolley"].tension, 467.6), 0.005)


def hanging_tail(length):
    path = [(0, 0, 0), (10, 0, 0), (10, 0, 10 - length)]
    eyelet = fr.Sheave((10, 0, 0), name="eyelet")
    return rigged(rope(1), (0, 0, 0), None, eyelet, path=path, segments=(40, 10))


def test_a_hanging_tail_holds_up_a_span(within):
    rest = fr.equilibrium(hanging_tail(30))
    within(miss(30 - rest["eyelet"].length, 19.887), 0.002)
    within(miss(-rest["line"].nodes[:41, 2].min(), 0.6536), 0.002)
    within(miss(rest["eyelet"].tension, 195.09), 0.002)


def test_too_short_a_tail_holds_nothing():
    assert fr.equilibrium(hanging_tail(19.45)).residual < 1e-6
    with pytest.raises(fr.SolverError, match=r"no equilibrium.*run out between Sheave 'eyelet'"):
        fr.equilibrium(hanging_tail(19.3))
