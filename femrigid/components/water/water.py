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
from femrigid.components.floor.floor import Floor
from femrigid.components.model import Model
from femrigid.components.signals.signals import Table
from femrigid.components.water.build import Immersion
from femrigid.components.water.dispersion import SeaState, carried_wave_numbers, sea_state
from femrigid.components.water.watch import watch
from femrigid.components.water.waves import Waves
from femrigid.errors import ModelError
from femrigid.results import fields
from femrigid.results.fields import FieldInfo
from femrigid.results.geometry import wave_elevation

_STANDARD_GRAVITY = 9.80665
# Miche's limit: a wave breaks at a height of this many wavelengths, times tanh(k depth).
_STEEPEST = 0.142


_FIELDS = {
    "surface": fields.LENGTH,
    "ramp": FieldInfo("s"),
    "waves": FieldInfo(),
    "superpose": FieldInfo(restart=True),
}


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
    depth : m under that surface; by default down to the model's `Floor`, or else deep. It shapes
        the waves, and makes no `Floor`.
    current : (3,), m/s, world axes; or a `Table` of such rows over world z, read in straight lines.
    waves : a `RegularWave` or a `Jonswap`. The current at the surface carries them.
    superpose : simply add the waves to the current, and take the water's acceleration at a fixed
        point, as MoorDyn does.
    """

    _stage = 2
    _is_water = True
    density = Checked(checks.positive)
    surface = Checked(checks.number)
    depth = Checked(checks.optional(checks.positive))
    current = Checked(_current)
    waves = Checked(checks.optional(checks.instance(Waves, "a RegularWave, a Jonswap or None")))
    superpose = Checked(lambda value, what: bool(checks.flag(value, what)), False)
    # Whether a file has stated every volume and diameter, so that a zero is no oversight.
    _from_file = False

    def __init__(
        self,
        *,
        density: float = 1025,
        surface: float = 0,
        depth: float | None = None,
        current: ArrayLike | Table = (0, 0, 0),
        waves: Waves | None = None,
        superpose: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__(name)
        self.density, self.surface, self.depth = density, surface, depth
        self.current, self.waves, self.superpose = current, waves, superpose
        self._model: Model | None = None

    def elevation(self, x: ArrayLike, y: ArrayLike, t: ArrayLike) -> Any:
        """The height of the waves over `surface`, in m, at x and y in m and t in s.

        The arguments broadcast. Wavelengths follow the gravity and the `Floor` of the model that
        the water was last added to, or else 9.80665 m/s².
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
        return wave_elevation(self._sea(self._model).waves, ramp, east, north, time)[()]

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

    def _depth(self, model: Description | None) -> float:
        floors = (part.height for part in model or () if isinstance(part, Floor))
        above_floor = self.surface - next(floors, -math.inf)
        return self.depth or (above_floor if above_floor > 0 else math.inf)

    def _sea(self, model: Description | None) -> SeaState:
        current = self.current
        if isinstance(current, Table):
            current = [np.interp(self.surface, current.times, x) for x in current.values.T]
        depth, gravity = self._depth(model), self._gravity(model)
        return sea_state(self.waves, depth, gravity, current, self.superpose)

    def _first_release_sea(self, context: BuildContext) -> SeaState | None:
        """The sea of the starting state, if these waves gave it under the law of femrigid 0.1.

        That superposed them, and took no depth from a floor. Its records lack `superpose`.
        """
        record = context.records.get(self)
        if record is None or "superpose" in record.constants or self.waves is None:
            return None
        depth, gravity = self.depth or math.inf, self._gravity(context.model)
        sea = sea_state(self.waves, depth, gravity, (0, 0, 0), superposed=True)
        stored = record.constants.get("waves")
        same = np.shape(stored) == sea.waves.shape and np.allclose(stored, sea.waves, 1e-9, 1e-12)
        return sea if same else None

    def _implied(self) -> set[str]:
        # The first release stored MoorDyn's models without these.
        return {"_from_file", "superpose"} if self._from_file and self.superpose else set()

    def _build(self, context: BuildContext) -> Immersion:
        earlier = self._first_release_sea(context)
        sea = earlier or self._sea(context.model)
        moving = context.regime == "motion" and self.waves is not None
        if moving:
            self._note_lost_waves(context, sea)
        if not (moving and sea.waves[:, 0].any()):
            sea = sea._replace(waves=sea.waves[:0])
        constants = {"surface": self.surface, "ramp": self.waves.ramp if self.waves else 0.0}
        if not earlier:
            constants["superpose"] = int(self.superpose and self.waves is not None)
        context.report(self, "water", info=_FIELDS, waves=sea.waves, **constants)
        immersion = Immersion(context, self, sea)
        watch(context, self, sea.waves[:, 0])
        return immersion

    def _note_lost_waves(self, context: BuildContext, sea: SeaState) -> None:
        """Warn of waves that the current blocks, and of those that would break."""
        if sea.blocked:
            kept = f"under {2 * np.pi / sea.waves[-1, 3]:.3g} s" if len(sea.waves) else "at all"
            checks.warn(
                f"{context.label(self)}: the current of {-sea.current:.3g} m/s against the waves "
                f"blocks {100 * sea.blocked:.3g} % of their energy, so there are no waves {kept}. "
                "Check their period and heading, or give superpose=True to add them to the current "
                "as they are."
            )
        (height, period), gravity = self.waves._nominal(), self._gravity(context.model)
        (k,) = carried_wave_numbers(np.array([2 * np.pi / period]), sea.depth, gravity, sea.current)
        if height > (highest := _STEEPEST * 2 * np.pi / k * np.tanh(k * sea.depth)):
            checks.warn(
                f"{context.label(self)}: waves of {period:g} s break at a height of {highest:.3g} "
                f"m, and these are {height:g} m high. Check their height and period, and the depth."
            )
