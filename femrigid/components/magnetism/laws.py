"""The field of a dipole that turns with its planet, and what it does to a conductor."""

from typing import Any

import sympy as sp

from femrigid.symbolic.codegen.printer import function, lane_kernels, module
from femrigid.symbolic.law import FullLaw, Inputs, t


def flux_density(moment: sp.Matrix, turn: Any, position: sp.Matrix, distance: Any) -> sp.Matrix:
    """T. `moment` is in T·m³ and the planet's axes; `turn` is its angle's cosine and sine."""
    cosine, sine = turn
    turned = sp.Matrix([[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]]) * moment
    up = position / distance
    return (3 * turned.dot(up) * up - turned) / distance**3


def dipole_field() -> str:
    """Arithmetic alone, so that NumPy can run it too."""
    arguments = sp.symbols("mx my mz cosine sine x y z distance", real=True)
    moment, place = sp.Matrix(arguments[:3]), sp.Matrix(arguments[5:8])
    return module(
        function("field", arguments, flux_density(moment, arguments[3:5], place, arguments[8]))
    )


def conductor() -> str:
    """I Δx × B at the middle of a segment, half on each end; and its emf."""
    inputs = Inputs()
    a, b = inputs.point(), inputs.point()
    (share, out, spin), moment = inputs.parameters("share out spin"), inputs.vector("moment")
    middle, chord = (a.position + b.position) / 2, b.position - a.position
    turn = sp.cos(spin * t), sp.sin(spin * t)
    field = flux_density(moment, turn, middle, sp.sqrt(middle.dot(middle)))
    force = share * inputs.signal("current") * chord.cross(field)
    velocity = (a.velocity + b.velocity) / 2 - sp.Matrix([0, 0, spin]).cross(middle)
    outputs = [*force, out * velocity.cross(field).dot(chord)]
    law = FullLaw(forces={a: force / 2, b: force / 2}, outputs=outputs)
    return lane_kernels("current in a segment", inputs, law)


GENERATED = [dipole_field, conductor]
