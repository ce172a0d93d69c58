import numpy as np
import sympy as sp
from scipy.integrate import solve_ivp

import femrigid as fr


def exact(rates, start, times):
    span = times[0], times[-1]
    return solve_ivp(rates, span, start, t_eval=times, method="DOP853", rtol=1e-12, atol=1e-12).y


def test_duffing_spring(method, within):
    @fr.element
    def Duffing(a, b, *, k, k3, rest):
        stretch = (b.position - a.position).norm() - rest
        return fr.Law(energy=k * stretch**2 / 2 + k3 * stretch**4 / 4)

    model, bob = fr.Model(gravity=(0, 0, 0)), fr.PointMass(2, (1.3, 0, 0))
    model.add(Duffing((0, 0, 0), bob, k=100, k3=4e3, rest=1))
    result = fr.simulate(model, 3, method=method)
    x = exact(lambda t, y: (y[1], -50 * y[0] - 2e3 * y[0] ** 3), (0.3, 0), result.time)[0]
    within(abs(result[bob].position[:, 0] - 1 - x).max() / 0.3, 2e-3)
    within(abs(result.energy.total / (50 * 0.3**2 + 1e3 * 0.3**4) - 1).max(), 1e-3)


def test_quadratic_damper_from_rest(method, within):
    @fr.element
    def Drag(a, *, c):
        return fr.Law(dissipation=c * a.velocity.norm() ** 3 / 3)

    model, bob = fr.Model(gravity=(0, 0, -10)), fr.PointMass(2, (0, 0, 0))
    model.add(Drag(bob, c=0.5 + 0.2 * sp.sin(3 * fr.t)))
    result = fr.simulate(model, 5, method=method)
    rates = lambda t, y: (y[1], -10 - (0.25 + 0.1 * np.sin(3 * t)) * y[1] * abs(y[1]))  # noqa: E731
    within(abs(result[bob].position[:, 2] - exact(rates, (0, 0), result.time)[0]).max(), 1e-3)


def test_bead_on_a_parabola(within):
    @fr.element
    def Wire(bead, *, c):
        x, y, z = bead.position
        return fr.Law(constraints=[z - c * x**2, y])

    model, bead = fr.Model(gravity=(0, 0, -10)), fr.PointMass(1, (1, 0, 0.5))
    model.add(Wire(bead, c=0.5))
    result = fr.simulate(model, 10)
    rates = lambda t, y: (y[1], -y[0] * (10 + y[1] ** 2) / (1 + y[0] ** 2))  # noqa: E731
    x, _, z = result[bead].position.T
    within(abs(x - exact(rates, (1, 0), result.time)[0]).max(), 1e-3)
    within(abs(z - x**2 / 2).max(), 1e-8)
