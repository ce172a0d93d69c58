"""What a line is made of."""

import math
from typing import Any, Self

from femrigid import _checks as checks
from femrigid._checks import Checked
from femrigid._pickles import public


@public
class Cable(checks.Settings):
    """The section of a rope, a wire or a chain.

    Parameters
    ----------
    ea : N, axial stiffness.
    mass_per_length : kg/m, dry.
    axial_damping : N·s, BA: the tension per unit of strain rate.
    diameter : m, of the cylinder that displaces as much water as the line does.
    ei : N·m², bending stiffness. With it, a `Tether` also takes compression.
    normal_drag : drag coefficient across the line, on diameter × length.
    axial_drag : drag coefficient along it, on π × diameter × length.
    normal_added_mass, axial_added_mass : coefficients on the displaced mass.
    """

    name: str | None
    ea = Checked(checks.positive)
    mass_per_length = Checked(checks.positive)
    axial_damping = Checked(checks.non_negative)
    diameter = Checked(checks.non_negative)
    ei = Checked(checks.non_negative)
    normal_drag = Checked(checks.non_negative)
    axial_drag = Checked(checks.non_negative)
    normal_added_mass = Checked(checks.non_negative)
    axial_added_mass = Checked(checks.non_negative)

    def __init__(
        self,
        ea: float,
        mass_per_length: float,
        *,
        axial_damping: float = 0,
        diameter: float = 0,
        ei: float = 0,
        normal_drag: float = 1.2,
        axial_drag: float = 0,
        normal_added_mass: float = 1,
        axial_added_mass: float = 0,
        name: str | None = None,
    ) -> None:
        self.name = name
        self.ea, self.mass_per_length = ea, mass_per_length
        self.axial_damping, self.diameter, self.ei = axial_damping, diameter, ei
        self.normal_drag, self.axial_drag = normal_drag, axial_drag
        self.normal_added_mass, self.axial_added_mass = normal_added_mass, axial_added_mass

    @classmethod
    def from_material(
        cls, diameter: float, youngs_modulus: float, density: float, **options: Any
    ) -> Self:
        """A solid round section, from m, Pa and kg/m³. `ei` stays 0 unless it is in `options`."""
        label = _label(options.get("name"))
        area = math.pi / 4 * checks.positive(diameter, f"{label}: diameter") ** 2
        ea = area * checks.positive(youngs_modulus, f"{label}: youngs_modulus")
        mass_per_length = area * checks.positive(density, f"{label}: density")
        return cls(ea, mass_per_length, diameter=diameter, **options)

    @property
    def label(self) -> str:
        return _label(self.name)

    def __repr__(self) -> str:
        return f"<{self.label}: EA {self.ea:g} N, {self.mass_per_length:g} kg/m>"


def _label(name: str | None) -> str:
    return "Cable" if name is None else f"Cable {name!r}"
