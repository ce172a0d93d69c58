"""Linear models and sensitivities, against closed forms."""

import numpy as np
import pytest
from pytest import approx
from scipy.linalg import solve_continuous_are

import femrigid as fr
from tests.extension import model_of

G, ORIGIN = 9.80665, (0, 0, 0)
DOWN = (0, 0, -G)


def test_a_cart_balances_a_pole(within):
    push, cart = fr.Input(0), fr.RigidBody(1, (1, 1, 1))
    pole = fr.RigidBody(0.2, (0.02, 0.02, 0.001), position=(0, 0, 0.5))
    rail = fr.Slider(fr.WORLD, cart, ORIGIN, (1, 0, 0), effort=push)
    model = model_of(rail, pivot := fr.Hinge(cart, pole, ORIGIN, (0, 1, 0)), gravity=DOWN)
    plant = fr.linearize(model, [push], [(rail, "travel"), (pivot, "travel")])
    within(abs(np.sort(plant.poles) - (-3.98782, 0, 0, 3.98782)).max(), 1e-5)
    within(abs(plant.response([1]).ravel() - (-0.023142, 0.024401)).max(), 1e-6)

    gain = plant.B.T @ solve_continuous_are(plant.A, plant.B, plant.C.T @ plant.C, 0.01) / 0.01
    run = fr.Simulation(model)
    push.value = 5
    run.advance(0.1)
    assert abs(run.state[pivot].travel) > 0.02
    for _ in range(400):
        push.value = -(gain @ plant.deviation(run.state))[0]
        run.advance(0.02)
    assert abs(run.state[pivot].travel) < 1e-4 and abs(run.state[rail].travel) < 1e-4


def test_a_hovering_quadrotor_has_only_the_swing_of_its_load(within):
    craft = fr.RigidBody(1.5, (0.02, 0.02, 0.04), position=(0, 0, 2))
    cord = fr.DistanceJoint(craft.point((0, 0, -0.05)), fr.PointMass(0.5, (0, 0, 0.95)))
    thrust = fr.Force(craft.point(), (0, 0, 2 * G), frame="body")
    poles = fr.linearize(model_of(cord, thrust, gravity=DOWN)).poles
    assert len(poles) == 16
    within(abs(np.sort(poles[12:] * 1j) - np.repeat([-5.09380, 5.09380], 2)).max(), 1e-5)
    within(abs(poles[:12]).max(), 0.01)


def test_a_sleeping_top_precesses_and_nutates(within):
    top = fr.RigidBody(1, (0.01, 0.01, 0.02), position=(0, 0, 0.1), angular_velocity=(0, 0, 100))
    poles = fr.linearize(model_of(fr.BallJoint(fr.WORLD, top, ORIGIN), gravity=DOWN)).poles
    within(abs(poles[:4] - 1j * np.array([0, 0, -0.492761, 0.492761])).max(), 1e-6)
    within(abs(poles[4:] - (-99.5072j, 99.5072j)).max(), 1e-4)


def test_a_circular_orbit_has_the_equations_of_clohessy_and_wiltshire(within):
    mu, radius, thrust = 3.986004418e14, 6778137, fr.Input(ORIGIN)
    n = np.sqrt(mu / radius**3)
    craft = fr.PointMass(2, (radius, 0, 0), (0, n * radius, 0))
    model = model_of(fr.Force(craft, thrust), gravity=fr.CentralGravity(mu))
    plant = fr.linearize(model, [thrust], [(craft, "position")], spin=(0, 0, n))
    within(abs(np.sort(plant.poles * 1j / n) - (-1, -1, 0, 0, 1, 1)).max(), 1e-6)
    s = 2j * np.pi * 1e-4
    hill = [[s**2 - 3 * n**2, -2 * n * s, 0], [2 * n * s, s**2, 0], [0, 0, s**2 + n**2]]
    assert plant.response([1e-4])[0] == approx(np.linalg.inv(hill) / 2, rel=1e-7, abs=1e-3)


def test_a_load_follows_the_heave_of_its_top(within):
    heave, load = fr.Input(0), fr.PointMass(200, (0, 0, -100))
    line = fr.Tether(
        fr.Cable(1e6, 1, axial_damping=2e3), fr.DrivenPoint((0, 0, heave)), load, segments=50
    )
    model, f = model_of(line, gravity=DOWN), np.array([0.5, 1, 5])
    plant = fr.linearize(model, [heave], [(load, "position", 2)], state=fr.equilibrium(model))
    found = -((2 * np.pi * f) ** 2) * plant.response(f).ravel()
    within(abs(abs(found) / (1.3212, 14.013, 0.8190) - 1).max(), 0.005)
    within(abs(np.angle(found[1], deg=True) / -8.85 - 1), 0.005)


def test_a_stiffer_rope_stretches_less(within):
    def build(ea):
        load = fr.PointMass(20, (0, 0, -10), name="load")
        return model_of(fr.Tether(fr.Cable(ea, 0.1), ORIGIN, load), gravity=DOWN)

    found = fr.sensitivity(build, {"ea": 1e5}, lambda state: state["load"].position[2])
    within(abs(found.derivatives["ea"] / 2.01036e-7 - 1), 1e-5)


def oscillator(stiffness, mass=2.0):
    bob = fr.PointMass(mass, (1, 0, 0), (1, 0, 0), name="bob")
    return model_of(fr.Spring(ORIGIN, bob, stiffness), gravity=ORIGIN)


def test_an_oscillator_shifts_its_phase_with_its_stiffness(within, method):
    found = fr.sensitivity(
        oscillator,
        {"stiffness": 50},
        lambda run: run["bob"].position[-1, 0],
        duration=10,
        method=method,
    )
    within(abs(found.derivatives["stiffness"] / 0.097021 - 1), 1e-3)


def test_its_motion_cannot_tell_mass_from_stiffness():
    data, guess = 1 + np.sin(5 * np.linspace(0, 2, 201)) / 5, {"stiffness": 45, "mass": 2.1}
    with pytest.warns(fr.FemrigidWarning, match="cannot tell stiffness and mass apart"):
        best = fr.fit(oscillator, guess, lambda run: run["bob"].position[:, 0], data, duration=2)
    assert best.errors == {"stiffness": np.inf, "mass": np.inf}
    assert best.parameters["stiffness"] / best.parameters["mass"] == approx(25, rel=1e-5)
