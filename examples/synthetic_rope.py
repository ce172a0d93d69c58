"""A synthetic rope, which stiffens as it stretches, catches a falling load."""

import sympy as sp

import femrigid as fr


@fr.element
def Rope(a, b, *, length, ea, hardening):
    strain = sp.Max((b.position - a.position).norm() / length - 1, 0)  # it never pushes
    return fr.Law(energy=ea * length * (strain**2 / 2 + hardening * strain**4 / 4))


model = fr.Model()
load = fr.PointMass(80, position=(0, 0, -6))
rope = model.add(Rope((0, 0, 0), load, length=10, ea=2e4, hardening=40))
result = fr.simulate(model, duration=3, save_every=0.002)
print(f"longest stretch {-result[load].position[:, 2].min() - 10:.2f} m")
print(f"peak force      {result[rope].force[:, 2].max():.0f} N")
