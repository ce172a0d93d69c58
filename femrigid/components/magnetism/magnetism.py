"""The field, and the lines that carry a current."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from femrigid import _checks as checks
from femrigid._checks import Checked
from femrigid._pickles import public
from femrigid.components.base import Component
from femrigid.components.capabilities import Segments
from femrigid.components.context import BuildContext, Description
from femrigid.components.gravity.gravity import CentralGravity
from femrigid.components.lines.lines import Line
from femrigid.components.magnetism.kernels import CONDUCTOR, Conductor
from femrigid.components.model import Model
from femrigid.components.signals.signals import Signal, Table, signal
from femrigid.engine.frames import Frames
from femrigid.errors import ModelError
from femrigid.generated import dipole_field
from femrigid.results import fields
from femrigid.results.fields import FieldInfo

_STRONGEST = 0.1  # T: over a hundred times Jupiter's
_FIELDS = {"force": fields.FORCE, "emf": FieldInfo("V")}


def _coefficient(value: Any, what: str) -> float:
    if abs(checks.number(value, what)) > _STRONGEST:
        raise checks.refuse(what, value, "Give it in tesla: a table's nT times 1e-9.")
    return float(value)


@public
class MagneticDipole(Component):
    """The magnetic field of the model's `CentralGravity`: a dipole that turns with the planet.

    Parameters
    ----------
    g10, g11, h11 : T, its Gauss coefficients; by default those of IGRF-14 for 2025.
    radius : m, that the coefficients refer to.
    """

    _stage = 2
    g10 = Checked(_coefficient)
    g11 = Checked(_coefficient)
    h11 = Checked(_coefficient)
    radius = Checked(checks.positive)

    def __init__(
        self,
        g10: float = -29350.0e-9,
        g11: float = -1410.3e-9,
        h11: float = 4545.5e-9,
        *,
        radius: float = 6371.2e3,
        name: str | None = None,
    ) -> None:
        super().__init__(name)
        self.g10, self.g11, self.h11, self.radius = g10, g11, h11, radius
        self._model: Model | None = None

    def field(self, position: ArrayLike, t: ArrayLike = 0.0) -> np.ndarray:
        """The flux density `(..., 3)` in T at `position` `(..., 3)` in m, and at `t` in s.

        The arguments broadcast, and vectors are in world axes. The spin is that of the model that
        the dipole was last added to.
        """
        remedy = "Give finite positions (..., 3) off the centre, and times that broadcast."
        try:
            shape = np.broadcast_shapes(np.shape(position)[:-1], np.shape(t))
        except ValueError:
            raise ModelError(f"{self.label}: position and t do not fit. {remedy}") from None
        what = f"{self.label}: position"
        places = checks.array(position, what, (*np.shape(position)[:-1], 3), remedy)
        times = checks.array(t, f"{self.label}: t", np.shape(t), remedy)
        if not (distance := np.linalg.norm(places, axis=-1)).all():
            raise checks.refuse(what, position, remedy)
        if self._model is None and times.any() and (self.g11 or self.h11):
            raise ModelError(
                f"{self.label}: it turns with a planet, but is in no model. Add it to one first."
            )
        angle = np.broadcast_to(times * (self._spin(self._model) if self._model else 0.0), shape)
        arguments = *self._moment, np.cos(angle), np.sin(angle), *np.moveaxis(places, -1, 0)
        return np.stack(dipole_field.field.py_func(*arguments, distance), axis=-1)  # type: ignore[attr-defined]

    @property
    def _moment(self) -> np.ndarray:
        return np.array([self.g11, self.h11, self.g10]) * self.radius**3

    def _spin(self, model: Description) -> float:
        if not isinstance(model.gravity, CentralGravity):
            raise ModelError(
                f"{self.label}: it belongs to a planet, but the model's gravity is uniform. Give "
                "the model a CentralGravity."
            )
        return model.gravity.spin

    def _join(self, model: Model) -> None:
        for other in (part for part in model if isinstance(part, MagneticDipole)):
            raise ModelError(
                f"{self.label}: the model already has {other.label}, and takes only one. Change "
                "that one."
            )
        self._model = model

    def _build(self, context: BuildContext) -> list[float]:
        return [self._spin(context.model), *self._moment]


def _profile(value: Any, what: str) -> Table:
    if not (isinstance(value, Table) and value.values.ndim == 1):
        raise checks.refuse(what, value, "Give a Table with one column, over 0 to 1.")
    if value.times[0] < 0 or value.times[-1] > 1 + 1e-9:
        raise checks.refuse(what, value, "Give its places as fractions of the line, from 0 to 1.")
    return value


@public
class ElectricCurrent(Component):
    """A current along a line, in the field of the model's `MagneticDipole`.

    Its results are `force` (3,), N, world axes: the sum of I Δx × B; and `emf`, V: what the motion
    through the field induces from the line's start to its end.

    Parameters
    ----------
    line : a line. Only what is paid out carries the current.
    value : signal, A, positive from the start to the end.
    profile : a `Table` over 0 to 1 along the paid-out line, that multiplies `value`.
    """

    _stage = 2
    _perturbs_orbit = True
    line = Checked(checks.instance(Line, "a line, such as a Tether"))
    value = Checked(signal)
    profile = Checked(checks.optional(_profile))

    def __init__(
        self, line: Line, value: Signal, *, profile: Table | None = None, name: str | None = None
    ) -> None:
        super().__init__(name)
        self.line, self.value, self.profile = line, value, profile

    def _build(self, context: BuildContext) -> None:
        if not (dipoles := context.all(MagneticDipole)):
            raise ModelError(
                f"{context.label(self)}: the model has no magnetic field for it to push against. "
                "Add a MagneticDipole."
            )
        sections = context.of(self.line, Segments)
        rests = np.concatenate([section.rests for section in sections])
        (current,) = context.signals([self.value], "value")
        profile = _profile(self.profile or Table([0], [1]), f"{context.label(self)}: profile")
        segments = context.builder.add(
            CONDUCTOR,
            np.concatenate([section.pairs for section in sections]),
            [0, 0, *dipoles[0][1]],
            np.column_stack([np.full_like(rests, current), rests]),
            batch=Conductor(pieces=profile._pieces(0)),
        )

        def read(frames: Frames) -> dict[str, np.ndarray]:
            total = frames.output(segments).sum(axis=1)
            return {"force": total[:, :3], "emf": total[:, 3]}

        context.report(self, "current", read, _FIELDS)
