"""The air that a model moves through."""

from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid._checks import Checked
from femrigid._pickles import public
from femrigid.components.air.build import Exposure
from femrigid.components.base import Component
from femrigid.components.context import BuildContext
from femrigid.components.model import Model
from femrigid.components.signals.signals import Table, vector_signal
from femrigid.errors import ModelError

_DENSEST = 1e5  # kg/m³: under the bound in the law


def _density(value: Any, what: str) -> float | Table:
    values = value.values if isinstance(value, Table) else np.array([checks.positive(value, what)])
    if values.ndim != 1 or not 0 < values.min() <= values.max() <= _DENSEST:
        remedy = "Give kg/m³, above zero and up to 1e5: a number, or a Table with one column."
        raise checks.refuse(what, value, remedy)
    return value if isinstance(value, Table) else float(value)


@public
class Atmosphere(Component):
    """Air, which drags on every line, point mass and rigid body that is out of the water.

    It takes the laws and the coefficients of `Water`: a cable's `diameter`, `normal_drag` and
    `axial_drag`, and the `drag_area` and `angular_drag` of the rest. It gives no lift, buoyancy or
    added mass. The altitude h is z; under `CentralGravity` it is r - radius, and the air turns with
    the planet.

    Parameters
    ----------
    density : kg/m³; or a `Table` over h in m, whose logarithm is read in straight lines, also
        beyond its ends.
    scale_height : m. The density is then `density` · exp(-(h - `altitude`) / `scale_height`).
    altitude : m.
    wind : vector signal, m/s, world axes.
    """

    _stage = 2
    _is_air = _perturbs_orbit = True
    density = Checked(_density)
    scale_height = Checked(checks.optional(checks.positive))
    altitude = Checked(checks.number)
    wind = Checked(vector_signal)

    def __init__(
        self,
        density: float | Table = 1.225,
        *,
        scale_height: float | None = None,
        altitude: float = 0,
        wind: Any = (0, 0, 0),
        name: str | None = None,
    ) -> None:
        super().__init__(name)
        self.density, self.scale_height, self.altitude = density, scale_height, altitude
        self.wind = wind
        self._layers(self.label)

    def _join(self, model: Model) -> None:
        for other in (part for part in model if isinstance(part, Atmosphere)):
            raise ModelError(
                f"{self.label}: the model already has {other.label}, and takes only one. Change "
                "that one."
            )

    def _layers(self, label: str) -> tuple[np.ndarray, np.ndarray]:
        """`InAir.floors` and `InAir.layers`."""
        if not isinstance(table := self.density, Table):
            if self.altitude and self.scale_height is None:
                remedy = "It does nothing without a scale_height. Give that too."
                raise checks.refuse(f"{label}: altitude", self.altitude, remedy)
            slope = -1 / (self.scale_height or np.inf)
            return np.zeros(0), np.array([[np.log(table) - slope * self.altitude, slope]])
        if self.scale_height or self.altitude:
            raise ModelError(
                f"{label}: its density is a Table, which leaves nothing to scale_height and "
                "altitude. Leave those out."
            )
        _density(table, f"{label}: density")
        heights, logarithms = table.times, np.log(table.values)
        slopes = np.diff(logarithms) / np.diff(heights) if len(heights) > 1 else np.zeros(1)
        intercepts = (logarithms - np.append(slopes, 0)[: len(heights)] * heights)[: len(slopes)]
        return heights[1:-1], np.column_stack([intercepts, slopes])

    def _build(self, context: BuildContext) -> None:
        label, planet = context.label(self), {}
        if not context.uniform:
            gravity = context.model.gravity
            if gravity.radius is None:
                raise ModelError(
                    f"{label}: its altitudes are measured from the planet's surface, but "
                    f"{gravity!r} has no radius. Give it one, or use CentralGravity.earth()."
                )
            planet = {"radius": gravity.radius, "spin": gravity.spin}
        floors, layers = self._layers(label)
        wind = context.signals(self.wind, "wind")
        if not Exposure(context, wind, floors=floors, layers=layers, **planet).loads:
            checks.warn(f"{label} acts on nothing. Give a cable a diameter, or a mass a drag_area.")
        elif getattr(context.model, "wind", None) and self.wind == (0.0, 0.0, 0.0):
            checks.warn(
                f"{label} is still, though the model has a Wind, which only a WindDrag feels. Give "
                "the Atmosphere a wind too."
            )
