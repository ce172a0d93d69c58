"""What a line is made of."""

import math
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from femrigid import _checks as checks
from femrigid._checks import Checked
from femrigid._pickles import public
from femrigid.errors import ModelError


def _one_or_two(value: Any, what: str) -> float | tuple[float, float]:
    if not isinstance(value, list | tuple) and np.ndim(value) == 0:
        return checks.non_negative(value, what)
    remedy = "Give one number, or two that are above zero: about the section's y and z."
    if (pair := checks.array(value, what, (2,), remedy)).min() <= 0:
        raise checks.refuse(what, value, remedy)
    return float(pair[0]), float(pair[1])


def _positive_or_infinite(value: Any, what: str) -> float:
    return value if isinstance(value, float) and value == math.inf else checks.positive(value, what)


@public
class Cable(checks.Settings):
    """The section of a rope, a wire or a chain.

    Parameters
    ----------
    ea : N, axial stiffness; of a viscoelastic rope, the static one.
    mass_per_length : kg/m, dry.
    axial_damping : N·s, BA: the tension per unit of strain rate.
    diameter : m, of the cylinder that displaces as much water as the line does.
    ei : N·m², bending stiffness. With it, a `Tether` also takes compression. For a `Rod` it may be
        a pair, about the section's y and z.
    gj : N·m², torsional stiffness. Only a `Rod` uses this and the next two.
    ga : N, shear stiffness; by default `ea`.
    bending_damping : N·m²·s, the moment per rate of curvature, and of twist.
    dynamic_ea : N, above `ea`: the stiffness under a quick load. It makes the rope viscoelastic.
    dynamic_ea_slope : what that gains for each N of mean tension.
    creep_damping : N·s, the damper of the slow part of the strain. If it is infinite, the rope has
        its static stiffness at rest and its dynamic stiffness in motion.
    normal_drag : drag coefficient across the line, on diameter × length.
    axial_drag : drag coefficient along it, on π × diameter × length.
    normal_added_mass, axial_added_mass : coefficients on the displaced mass.
    """

    name: str | None
    ea = Checked(checks.positive)
    mass_per_length = Checked(checks.positive)
    axial_damping = Checked(checks.non_negative)
    diameter = Checked(checks.non_negative)
    ei = Checked(_one_or_two)
    gj = Checked(checks.non_negative, 0.0)
    ga = Checked(checks.optional(checks.positive), None)
    bending_damping = Checked(checks.non_negative, 0.0)
    dynamic_ea = Checked(checks.optional(checks.positive), None)
    dynamic_ea_slope = Checked(checks.non_negative, 0.0)
    creep_damping = Checked(_positive_or_infinite, math.inf)
    normal_drag = Checked(checks.non_negative)
    axial_drag = Checked(checks.non_negative)
    normal_added_mass = Checked(checks.non_negative)
    axial_added_mass = Checked(checks.non_negative)
    # Rows of strain and tension over `ea`, from (0, 0). So a change of `ea` scales the table.
    _table: np.ndarray | None = None

    def __init__(
        self,
        ea: float,
        mass_per_length: float,
        *,
        axial_damping: float = 0,
        diameter: float = 0,
        ei: float | tuple[float, float] = 0,
        gj: float = 0,
        ga: float | None = None,
        bending_damping: float = 0,
        dynamic_ea: float | None = None,
        dynamic_ea_slope: float = 0,
        creep_damping: float = math.inf,
        normal_drag: float = 1.2,
        axial_drag: float = 0,
        normal_added_mass: float = 1,
        axial_added_mass: float = 0,
        name: str | None = None,
    ) -> None:
        self.name = name
        self.ea, self.mass_per_length = ea, mass_per_length
        self.axial_damping, self.diameter, self.ei = axial_damping, diameter, ei
        self.gj, self.ga, self.bending_damping = gj, ga, bending_damping
        self.dynamic_ea, self.dynamic_ea_slope = dynamic_ea, dynamic_ea_slope
        self.creep_damping = creep_damping
        self.normal_drag, self.axial_drag = normal_drag, axial_drag
        self.normal_added_mass, self.axial_added_mass = normal_added_mass, axial_added_mass
        self._check()

    @classmethod
    def from_material(
        cls, diameter: float, youngs_modulus: float, density: float, **options: Any
    ) -> Self:
        """A solid round section, of `diameter` in m, `youngs_modulus` in Pa and `density` in kg/m³.

        `options` are the keyword arguments of `Cable`. `ei` stays 0 unless it is among them.
        """
        label = _label(options.get("name"))
        area = math.pi / 4 * checks.positive(diameter, f"{label}: diameter") ** 2
        ea = area * checks.positive(youngs_modulus, f"{label}: youngs_modulus")
        mass_per_length = area * checks.positive(density, f"{label}: density")
        return cls(ea, mass_per_length, diameter=diameter, **options)

    @classmethod
    def from_table(
        cls, strains: ArrayLike, tensions: ArrayLike, mass_per_length: float, **options: Any
    ) -> Self:
        """A cable whose elastic tension is read from a table, in straight lines.

        `ea` is the steepest slope, and a change to it scales the table. Past the last row the last
        slope goes on, with a warning.

        Parameters
        ----------
        strains, tensions : (rows,), as fractions and in N. Both must rise; (0, 0) is implied.
        mass_per_length : kg/m, dry.
        options : the keyword arguments of `Cable`, but for `dynamic_ea`.
        """
        label, remedy = _label(options.get("name")), "Give a list of finite numbers."
        x = checks.array(strains, f"{label}: strains", (-1,), remedy)
        y = checks.array(tensions, f"{label}: tensions", x.shape, "Give one for each strain.")
        implied = not (len(x) and x[0] == y[0] == 0)
        table = np.pad(np.column_stack([x, y]), ((int(implied), 0), (0, 0)))
        if len(table) < 2:
            raise checks.refuse(f"{label}: strains", strains, "Give at least one above zero.")
        steps = np.diff(table, axis=0)
        for row, column in np.argwhere(steps <= 0)[:1]:
            what = f"{label}: {('strains', 'tensions')[column]}[{row + 1 - implied}]"
            remedy = f"Each must be above the one before, here {table[row, column]:g}."
            raise checks.refuse(what, table[row + 1, column], remedy)
        cable = cls((steps[:, 1] / steps[:, 0]).max(), mass_per_length, **options)
        cable._table = table / (1, cable.ea)
        cable._check()
        return cable

    @property
    def label(self) -> str:
        return _label(self.name)

    def __repr__(self) -> str:
        return f"<{self.label}: EA {self.ea:g} N, {self.mass_per_length:g} kg/m>"

    @property
    def _special_law(self) -> str:
        """For messages: how its tension differs from EA times the strain; "" if it does not."""
        if self._table is not None:
            return "a cable from a table"
        return "a viscoelastic cable" * bool(self.dynamic_ea)

    def _check(self) -> None:
        """The settings that depend on each other, and may be set one at a time."""
        what, dynamic = f"{self.label}: dynamic_ea", self.dynamic_ea
        if dynamic is None:
            if self.dynamic_ea_slope or self.creep_damping < math.inf:
                name = "dynamic_ea_slope" if self.dynamic_ea_slope else "creep_damping"
                raise ModelError(
                    f"{self.label}: {name} is {getattr(self, name):g}, which does nothing without "
                    "dynamic_ea. Give that too."
                )
        elif self._table is not None:
            raise checks.refuse(what, dynamic, "A cable from a table cannot be viscoelastic.")
        elif dynamic <= self.ea:
            raise checks.refuse(what, dynamic, f"Give more than the static ea, {self.ea:g} N.")


def _label(name: str | None) -> str:
    return "Cable" if name is None else f"Cable {name!r}"
