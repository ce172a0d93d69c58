"""The laws of a staggered Cosserat rod: points carry the mass, and segments the cross-sections."""

from typing import Any

import sympy as sp

from femrigid.symbolic.codegen.printer import function, module
from femrigid.symbolic.codegen.vectorized import looped_kernels
from femrigid.symbolic.law import FullLaw, Inputs
from femrigid.symbolic.mechanics import kinetic_energy, weight_energy

# Below this 1 - cos θ, so many terms of a series are exact to rounding, and a closed form is not.
_SMALL, _TERMS = sp.Rational(1, 100), 7


def _strain(axes: Any, spin: Any, chord: Any, slip: Any, rest: Any) -> tuple[sp.Matrix, sp.Matrix]:
    """Stretch and shear, and their rates: the chord in the cross-section's axes, less that at
    rest."""
    return axes.T * chord / rest - sp.Matrix([1, 0, 0]), axes.T * (slip - spin.cross(chord)) / rest


def rod_segment() -> str:
    """Stretch and shear. The static solver may add a `prestress` to the force that they give."""
    inputs = Inputs()
    a, b, section = inputs.point(), inputs.point(), inputs.rotation()
    rest, mass, ea, ga, ba, about_y, about_z = inputs.parameters("rest mass ea ga ba jy jz")
    axes, spin, chord = section.rotation, section.angular_velocity, b.position - a.position
    strain, rate = _strain(axes, spin, chord, b.velocity - a.velocity, rest)
    elastic = sp.diag(ea, ga, ga) * strain
    force = elastic + sp.Matrix([ba * rate[0], 0, 0]) + inputs.vector("prestress")
    pull, own_spin = axes * force, axes.T * spin
    rotary = own_spin.dot(sp.diag(about_y + about_z, about_y, about_z) * own_spin) / 2
    law = FullLaw(
        forces={a: pull, b: -pull},
        torques={section: chord.cross(pull)},
        stored=rest * strain.dot(elastic) / 2,
        kinetic=rotary + sum(kinetic_energy(end, mass / 2) for end in (a, b)),
        energy=sum(weight_energy(inputs, end, mass / 2) for end in (a, b)),
        outputs=[force[0]],
    )
    return looped_kernels("rod segment", inputs, law, compact=False)


def rod_strain() -> str:
    """The same strains and their rates, for the static solver. The axes come row by row."""
    axes = sp.Matrix(3, 3, sp.symbols("r:9"))
    spin, chord, slip = (sp.Matrix(sp.symbols(f"{x}_(x:z)")) for x in ("spin", "chord", "slip"))
    strain, rate = _strain(axes, spin, chord, slip, rest := sp.Symbol("rest"))
    arguments = [*axes, *spin, *chord, *slip, rest]
    return module(function("strains", arguments, [*strain, *rate]))


def _logarithm(turn: sp.Matrix) -> tuple[sp.Matrix, Any]:
    """The rotation vector φ of a rotation matrix, and a function for its Jacobian.

    Called with a further small turn about fixed axes, that gives the change of φ. With `sign` -1
    it applies the transpose.
    """
    sine = (
        sp.Matrix([turn[2, 1] - turn[1, 2], turn[0, 2] - turn[2, 0], turn[1, 0] - turn[0, 1]]) / 2
    )
    h = sp.Symbol("h")  # 1 - cos θ
    # θ / sin θ, and (1 - θ/2 cot θ/2) / sin² θ.
    ratio = sp.acos(1 - h) / sp.sqrt(h * (2 - h))
    series: Any = sum(
        (2 * h) ** n * sp.factorial(n) ** 2 / sp.factorial(2 * n + 1) for n in range(_TERMS + 1)
    )
    closed, near = ((x, (1 - x * (2 - h) / 2) / (h * (2 - h))) for x in (ratio, series))
    first, second = (
        sp.Piecewise((far, h >= _SMALL), (sp.horner(x.series(h, 0, _TERMS).removeO()), True)).subs(
            h, (3 - turn.trace()) / 2
        )
        for far, x in zip(closed, near, strict=True)
    )

    def jacobian(vector: sp.Matrix, sign: int = 1) -> sp.Matrix:
        across = sine.cross(vector)
        return vector - sign * first * across / 2 + second * sine.cross(across)

    return first * sine, jacobian


def rod_bend() -> str:
    """Twist and bending between two cross-sections: the rotation vector from one to the other.

    The first is fixed at an `offset` in the axes of its node, so that a clamp has the same law.
    """
    inputs = Inputs()
    a, b = inputs.rotation(), inputs.rotation()
    length, damping = inputs.parameters("length damping")
    stiffness, natural = sp.diag(*inputs.vector("stiffness")), inputs.vector("natural")
    axes = a.rotation * sp.Matrix.hstack(*(inputs.vector(f"offset{k}") for k in range(3)))
    turn, jacobian = _logarithm(axes.T * b.rotation)
    strain = turn / length - natural
    rate = jacobian(axes.T * (b.angular_velocity - a.angular_velocity)) / length
    moment = stiffness * strain + damping * rate
    torque = axes * jacobian(moment, -1)
    law = FullLaw(
        torques={a: torque, b: -torque},
        stored=length * strain.dot(stiffness * strain) / 2,
        outputs=[*moment, *torque, sp.sqrt(turn[1] ** 2 + turn[2] ** 2) / length],
    )
    return looped_kernels("rod bend", inputs, law, compact=False)


GENERATED = [rod_segment, rod_strain, rod_bend]
