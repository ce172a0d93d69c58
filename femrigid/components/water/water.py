"""The water that a model stands in."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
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
from femrigid.components.signals.compiler import sample
from femrigid.components.signals.signals import Table, is_input, signal, vector_signal
from femrigid.components.water.ambient import Ambient, ambient
from femrigid.components.water.build import Immersion
from femrigid.components.water.current import GAUGE, Gauge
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
    "current": FieldInfo("m/s", "xyz"),
    "ramp": FieldInfo("s"),
    "waves": FieldInfo(),
    "superpose": FieldInfo(restart=True),
}


def _current(value: Any, what: str) -> Any:
    remedy = "Give three finite numbers or signals, or a Table over z with three columns."
    if isinstance(value, Table):
        if value.values.ndim != 2:
            raise checks.refuse(what, value, remedy)
        return value
    with suppress(ModelError):
        return checks.array(value, what, (3,), remedy)
    try:
        signals = vector_signal(value, what)
    except ModelError as error:
        if isinstance(value, list | tuple) and len(value) == 3:
            raise ModelError(f"{checks.refuse(what, value, remedy)} {error}") from None
        raise checks.refuse(what, value, remedy) from None
    return checks.vector(signals, what) if all(type(x) is float for x in signals) else signals


def _waves(value: Any, what: str) -> Any:
    kinds = "a RegularWave, a Jonswap or a WaveRecord"
    if not isinstance(value, list | tuple):
        return checks.instance(Waves | None, f"{kinds}, a list of those, or None")(value, what)
    return tuple(checks.instance(Waves, kinds)(x, f"{what}[{k}]") for k, x in enumerate(value))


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
    current : m/s, world axes: three signals, or a `Table` of such rows over world z, read in
        straight lines. Its rate of change is an acceleration of the water.
    current_scale : a signal that multiplies it.
    waves : a `RegularWave`, a `Jonswap` or a `WaveRecord`; or a list of those, which is summed. The
        current at the surface at t = 0 carries them, less any part that an `Input` sets.
    superpose : simply add the waves to the current, and take the water's acceleration at a fixed
        point, as MoorDyn does.
    """

    _stage = 2
    _is_water = True
    density = Checked(checks.positive)
    surface = Checked(checks.number)
    depth = Checked(checks.optional(checks.positive))
    current = Checked(_current)
    current_scale = Checked(signal, 1.0)
    waves = Checked(_waves)
    superpose = Checked(lambda value, what: bool(checks.flag(value, what)), False)
    # Whether a file has stated every volume and diameter, so that a zero is no oversight.
    _from_file = False

    def __init__(
        self,
        *,
        density: float = 1025,
        surface: float = 0,
        depth: float | None = None,
        current: Any = (0, 0, 0),
        current_scale: Any = 1,
        waves: Waves | Sequence[Waves] | None = None,
        superpose: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__(name)
        self.density, self.surface, self.depth = density, surface, depth
        self.current, self.waves, self.superpose = current, waves, superpose
        self.current_scale = current_scale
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
        sea = self._sea(self._model)
        return wave_elevation(sea.waves, sea.ramps, east, north, time)[()]

    @property
    def _trains(self) -> tuple[Waves, ...]:
        return (self.waves,) if isinstance(self.waves, Waves) else self.waves or ()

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
        if self._trains and (model.gravity[:2].any() or model.gravity[2] >= 0):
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
        # An input has no one value, and the sea must not change from one run to the next.
        signals = [0.0 if is_input(x) else x for x in (*current, self.current_scale)]
        *current, scale = sample(tuple(signals), 0.0, f"{self.label}: current and its scale")[0]
        depth, gravity = self._depth(model), self._gravity(model)
        return sea_state(self._trains, depth, gravity, np.multiply(scale, current), self.superpose)

    def _first_release_sea(self, context: BuildContext) -> SeaState | None:
        """The sea of the starting state, if these waves gave it under the law of femrigid 0.1.

        That superposed them, and took no depth from a floor. Its records lack `superpose`.
        """
        record = context.records.get(self)
        if record is None or "superpose" in record.constants or not self._trains:
            return None
        depth, gravity = self.depth or math.inf, self._gravity(context.model)
        sea = sea_state(self._trains, depth, gravity, (0, 0, 0), superposed=True)
        stored = record.constants.get("waves")
        same = np.shape(stored) == sea.waves.shape and np.allclose(stored, sea.waves, 1e-9, 1e-12)
        return sea if same else None

    def _implied(self) -> set[str]:
        # The first release stored MoorDyn's models without these.
        return {"_from_file", "superpose"} if self._from_file and self.superpose else set()

    def _ambient(self, context: BuildContext) -> Ambient:
        sea = self._first_release_sea(context) or self._sea(context.model)
        moving = context.regime == "motion" and self._trains
        if moving:
            self._note_lost_waves(context, sea)
        if not (moving and sea.waves[:, 0].any()):
            sea = sea._replace(waves=sea.waves[:0], ramps=sea.ramps[:0])
        return Ambient(context, self, sea)

    def _response(
        self, context: BuildContext, transfer: Callable[[np.ndarray], np.ndarray], mean: Any
    ) -> tuple[np.ndarray, np.ndarray] | None:
        """`add_response`, with the values that `transfer` gives the waves. None without waves."""
        from femrigid.components.water.response import add_response

        if not ((found := ambient(context)) and len(found.waves)):
            return None
        return add_response(context.builder, found.waves, found.ramps, transfer(found.waves), mean)

    def _build(self, context: BuildContext) -> Immersion:
        found = ambient(context)
        assert found is not None
        ramps = {train.ramp for train in self._trains}
        ramp = found.ramps if len(ramps) > 1 and len(found.waves) else max(ramps, default=0.0)
        constants = {"surface": self.surface, "ramp": ramp}
        if not self._first_release_sea(context):
            constants["superpose"] = int(self.superpose and bool(self._trains))
        context.report(self, "water", info=_FIELDS, waves=found.waves, **constants)
        immersion = Immersion(context, self, found)
        if len(found.current.signals):
            height, batch = [immersion.probes.surface], Gauge(current=found.current)
            gauge = context.builder.add(GAUGE, np.zeros((1, 0)), height, batch=batch)
            context.add_fields(self, lambda frames: {"current": frames.output(gauge)[:, 0]}, {})
        watch(context, self, found.waves[:, 0])
        return immersion

    def _note_lost_waves(self, context: BuildContext, sea: SeaState) -> None:
        """Warn of waves that the current blocks, and of those that would break."""
        if sea.blocked:
            omega = sea.waves[:, 3]
            kept = f"under {2 * np.pi / omega.max():.3g} s" if len(omega) else "at all"
            if len(omega) and (len(self._trains) > 1 or getattr(self._trains[0], "spreading", 0)):
                kept = "that are short and run against it"
            checks.warn(
                f"{context.label(self)}: the current of {sea.opposing:.3g} m/s against the waves "
                f"blocks {100 * sea.blocked:.3g} % of their energy, so there are no waves {kept}. "
                "Check their period and heading, or give superpose=True to add them to the current "
                "as they are."
            )
        height, period, heading = np.array([(*x._nominal(), x.heading) for x in self._trains]).T
        along = sea.current @ [np.cos(heading), np.sin(heading)]
        k = carried_wave_numbers(2 * np.pi / period, sea.depth, self._gravity(context.model), along)
        highest = _STEEPEST * 2 * np.pi / k * np.tanh(k * sea.depth)
        for i in np.flatnonzero(height > highest)[:1]:
            checks.warn(
                f"{context.label(self)}: waves of {period[i]:g} s break at a height of "
                f"{highest[i]:.3g} m, and these are {height[i]:g} m high. Check their height and "
                "period, and the depth."
            )
