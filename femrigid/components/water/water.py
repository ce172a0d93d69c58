"""The water that a model stands in."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from femrigid import _checks as checks
from femrigid._checks import Checked
from femrigid._pickles import public
from femrigid.components.base import Component, Field
from femrigid.components.context import BuildContext, Description
from femrigid.components.model import Model
from femrigid.components.signals.signals import Table
from femrigid.components.water.build import Immersion
from femrigid.components.water.waves import Waves, wave_numbers
from femrigid.errors import ModelError
from femrigid.results import fields
from femrigid.results.fields import FieldInfo
from femrigid.results.geometry import wave_elevation

_STANDARD_GRAVITY = 9.80665
# Miche's limit: a wave breaks at a height of this many wavelengths, times tanh(k depth).
_STEEPEST = 0.142


_FIELDS = {"surface": fields.LENGTH, "ramp": FieldInfo("s"), "waves": FieldInfo()}


def _current(value: Any, what: str) -> Any:
    remedy = "Give three finite numbers, or a Table over z with three columns."
    if not isinstance(value, Table):
        return checks.array(value, what, (3,), remedy)
    if value.values.ndim != 2:
        raise checks.refuse(what, value, remedy)
    return value


@public
class Water(Component):
    """Water, which acts on every line, point mass and rigid body of its model.

    It gives buoyancy, drag, added mass and the inertia force of waves. A run uses the values that
    its attributes have when the run is set up.

    Parameters
    ----------
    density : kg/m³.
    surface : m, the z of the still surface.
    depth : m under that surface; deep by default. It shapes the waves, and makes no `Floor`.
    current : (3,), m/s, world axes; or a `Table` of such rows over world z, read in straight lines.
    waves : a `RegularWave` or a `Jonswap`.
    """

    _stage = 2
    _is_water = True
    density = Checked(checks.positive)
    surface = Checked(checks.number)
    depth = Checked(checks.optional(checks.positive))
    current = Checked(_current)
    waves = Checked(checks.optional(checks.instance(Waves, "a RegularWave, a Jonswap or None")))

    def __init__(
        self,
        *,
        density: float = 1025,
        surface: float = 0,
        depth: float | None = None,
        current: ArrayLike | Table = (0, 0, 0),
        waves: Waves | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(name)
        self.density, self.surface, self.depth = density, surface, depth
        self.current, self.waves = current, waves
        self._model: Model | None = None

    def elevation(self, x: ArrayLike, y: ArrayLike, t: ArrayLike) -> Any:
        """The height of the waves over `surface`, in m, at x and y in m and t in s.

        The arguments broadcast. Wavelengths follow the gravity of the model that the water was
        last added to, or else 9.80665 m/s².
        """
        remedy = "Give finite numbers, or arrays of them that broadcast."
        try:
            points = np.broadcast_arrays(*(np.asarray(value) for value in (x, y, t)))
        except ValueError:
            raise ModelError(f"{self.label}: x, y and t do not fit together. {remedy}") from None
        east, north, time = (
            checks.array(value, f"{self.label}: {name}", value.shape, remedy)
            for name, value in zip("xyt", points, strict=True)
        )
        ramp = self.waves.ramp if self.waves else 0.0
        return wave_elevation(self._components(self._model), ramp, east, north, time)[()]

    def _join(self, model: Model) -> None:
        if model.water is not None:
            raise ModelError(
                f"{self.label}: the model already has {model.water.label}, and takes only one. "
                "Change model.water instead."
            )
        self._model = model

    def _gravity(self, model: Description | None) -> float:
        """m/s² toward -z."""
        if model is None:
            return _STANDARD_GRAVITY
        if isinstance(model.gravity, Field):
            raise ModelError(
                f"{self.label}: its surface is level, but the model has "
                f"{type(model.gravity).__name__}. Give the model a uniform gravity."
            )
        if self.waves is not None and (model.gravity[:2].any() or model.gravity[2] >= 0):
            remedy = "Waves need a gravity that points along -z."
            raise checks.refuse(f"{self.label}: the model's gravity", model.gravity, remedy)
        return -float(model.gravity[2])

    def _components(self, model: Description | None) -> np.ndarray:
        """Rows of amplitude, kx, ky, angular frequency and phase."""
        gravity = self._gravity(model)
        if self.waves is None:
            return np.zeros((0, 5))
        amplitude, omega, phase = self.waves._spectrum()
        k, heading = wave_numbers(omega, self.depth or math.inf, gravity), self.waves.heading
        return np.column_stack([amplitude, k * np.cos(heading), k * np.sin(heading), omega, phase])

    def _build(self, context: BuildContext) -> Immersion:
        components = self._components(context.model)
        if context.regime != "motion" or not components[:, 0].any():
            components = components[:0]
        else:
            self._note_breaking(context)
        ramp = self.waves.ramp if self.waves else 0.0
        context.report(
            self, "water", info=_FIELDS, surface=self.surface, ramp=ramp, waves=components
        )
        return Immersion(context, self, components)

    def _note_breaking(self, context: BuildContext) -> None:
        (height, period), depth = self.waves._nominal(), self.depth or math.inf
        (k,) = wave_numbers(np.array([2 * np.pi / period]), depth, self._gravity(context.model))
        if height > (highest := _STEEPEST * 2 * np.pi / k * np.tanh(k * depth)):
            checks.warn(
                f"{context.label(self)}: waves of {period:g} s break at a height of {highest:.3g} "
                f"m, and these are {height:g} m high. Check their height and period, and the depth."
            )
