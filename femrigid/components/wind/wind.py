"""The wind over a model, and the areas that it pushes on."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from femrigid import _checks as checks
from femrigid._checks import Checked
from femrigid._pickles import public
from femrigid.components.base import Component, attachment
from femrigid.components.context import BuildContext
from femrigid.components.model import Model
from femrigid.components.signals.signals import vector_signal
from femrigid.components.wind.kernels import WIND_DRAG
from femrigid.engine.builder import Instances
from femrigid.engine.frames import Frames
from femrigid.engine.system import UPRIGHT
from femrigid.errors import ModelError
from femrigid.results import fields
from femrigid.results.fields import FieldInfo

_FIELDS = {"force": fields.FORCE, "wind": FieldInfo("m/s", "xyz")}


def _shear(value: Any, what: str) -> float:
    if not 0 <= checks.number(value, what) <= 1:
        raise checks.refuse(what, value, "Give an exponent from 0 to 1; 0.14 is usual at sea.")
    return float(value)


@public
class Wind(Component):
    """The model's wind: `velocity` times (z / `height`) ^ `shear`. It acts through `WindDrag`.

    z is over the water's still surface, or over 0 without water. No wind blows below that.

    Parameters
    ----------
    velocity : vector signal, m/s, world axes, at `height`.
    density : kg/m³, of the air.
    height : m.
    shear : the exponent of the profile, from 0 to 1.
    """

    _massless = True
    _is_wind = True
    velocity = Checked(vector_signal)
    density = Checked(checks.positive)
    height = Checked(checks.positive)
    shear = Checked(_shear)

    def __init__(
        self,
        velocity: Any,
        *,
        density: float = 1.225,
        height: float = 10,
        shear: float = 0,
        name: str | None = None,
    ) -> None:
        super().__init__(name)
        self.velocity, self.density, self.height, self.shear = velocity, density, height, shear

    def _join(self, model: Model) -> None:
        if model.wind is not None:
            raise ModelError(
                f"{self.label}: the model already has {model.wind.label}, and takes only one. "
                "Change model.wind instead."
            )

    def _build(self, context: BuildContext) -> list[int]:
        """Gives the rows of its signals."""
        if not context.uniform:
            raise ModelError(
                f"{context.label(self)}: it blows over level ground, but the model has "
                f"{type(context.model.gravity).__name__}. Give the model a uniform gravity."
            )
        if not any(isinstance(part, WindDrag) for part in context.model):
            checks.warn(
                f"{context.label(self)} does nothing: lines and bodies feel it only through a "
                "WindDrag. Add one."
            )
        return context.signals(self.velocity, "velocity")


@public
class WindDrag(Component):
    """The force ½ ρ `drag_area` |u| u on an attachment, with u the wind less its own velocity.

    It is zero under the water's still surface. Its results are `force` in N, and the `wind` there
    in m/s, both in world axes.

    Parameters
    ----------
    at : an attachment.
    drag_area : m², Cd·A; one value, or on a body three along its axes.
    """

    _massless = True
    at = Checked(attachment)
    drag_area = Checked(checks.per_axis)

    def __init__(self, at: Any, drag_area: ArrayLike, *, name: str | None = None) -> None:
        super().__init__(name)
        self.at, self.drag_area = at, drag_area

    def _build(self, context: BuildContext) -> None:
        drag = self._add(context)

        def read(frames: Frames) -> dict[str, np.ndarray]:
            found = frames.output(drag)[:, 0] if drag else np.zeros((len(frames.time), 6))
            return {"force": found[:, :3], "wind": found[:, 3:]}

        context.report(self, "load", read, _FIELDS)

    def _add(self, context: BuildContext) -> Instances | None:
        site, label = context.site(self.at), context.label(self)
        if site.rotation < 0 and np.ptp(self.drag_area):
            remedy = f"Give one value: {self.at!r} is not on a body, so it has no axes."
            raise checks.refuse(f"{label}: drag_area", self.drag_area, remedy)
        if not (winds := context.all(Wind)):
            checks.warn(
                f"{label} does nothing, because the model has no wind. Add a Wind; for still air, "
                "Wind((0, 0, 0))."
            )
            return None
        (wind, signals), *_ = winds
        water = next((part for part in context.model if getattr(part, "_is_water", False)), None)
        profile = water.surface if water else 0.0, wind.height, wind.shear, water is not None
        nodes = context.builder.dependent(site), max(site.rotation, UPRIGHT)
        parameters = [*wind.density / 2 * self.drag_area, *profile]
        return context.builder.add(WIND_DRAG, nodes, parameters, signals)
