"""What a radiation and diffraction solver finds for a hull."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from femrigid import _checks as checks
from femrigid._checks import Checked
from femrigid._pickles import public
from femrigid.components.bodies.rao import Rao, periods_of
from femrigid.errors import ModelError

STANDARD_GRAVITY = 9.80665  # m/s², at which tables without units are scaled
_MATRICES = "added_mass", "damping"
_TABLES = "excitation", "drift", "motion"


def _square(*stack: int) -> checks.Check:
    def check(value: Any, what: str) -> np.ndarray:
        shape = "(periods, 6n, 6n)" if stack else "(6n, 6n)"
        remedy = f"Give finite numbers of the shape {shape}, for n bodies."
        found = checks.array(value, what, (*stack, -1, -1), remedy)
        if found.shape[-1] != found.shape[-2] or found.shape[-1] % 6 or not found.shape[-1]:
            raise ModelError(f"{what} has the shape {found.shape}. {remedy}")
        return found

    return check


def points_of(value: Any, what: str) -> np.ndarray:
    """One point, or a row for each body."""
    remedy = "Give three finite numbers, or a row of three for each body."
    try:
        return checks.array(value, what, (3,), remedy)
    except ModelError:
        return checks.array(value, what, (-1, 3), remedy)


def amounts_of(value: Any, what: str) -> Any:
    """One number that is not negative, or one for each body."""
    if not isinstance(value, list | tuple) and np.ndim(value) == 0:
        return checks.non_negative(value, what)
    remedy = "Give a number that is not negative, or one for each body."
    if (found := checks.array(value, what, (-1,), remedy)).min(initial=0) < 0:
        raise checks.refuse(what, value, remedy)
    return found


def by_body(value: Any, count: int, shape: tuple[int, ...], what: str) -> np.ndarray:
    """A row for each body. One point stands for all, but one amount does not."""
    if np.shape(value) == (count, *shape) or (np.shape(value) == shape and (shape or count == 1)):
        return np.broadcast_to(value, (count, *shape))
    remedy = "Give just one." if count == 1 else f"Give one for each of the {count} bodies."
    raise checks.refuse(what, value, remedy)


def _drift(value: Any, what: str) -> Any:
    if _table(value, what) is not None and value.values.imag.any():
        raise ModelError(f"{what} has complex values. A mean load is real: give the real part.")
    return value


_table = checks.optional(checks.instance(Rao, "a Rao or None"))


@public
class HydroData(checks.Settings):
    """The hydrodynamic coefficients of n bodies, in SI units. The arguments are its attributes.

    The data's frame has its origin on the still surface, and z up. Each body has six modes: surge,
    sway, heave, roll, pitch and yaw. In a matrix the load's mode comes first.

    Parameters
    ----------
    periods : (p,), s, in any order.
    added_mass, damping : (p, 6n, 6n).
    added_mass_infinite : (6n, 6n), at infinite frequency.
    stiffness : (6n, 6n), of buoyancy alone, without the weight's moment.
    excitation : a `Rao` of loads, in N/m and N·m/m.
    drift : a real `Rao` of mean loads, in N/m² and N·m/m².
    motion : a `Rao` in m/m and rad/m, for `DrivenBody.from_rao`.
    center : (3,) or (n, 3), m: the point whose motion the modes describe.
    volume : m³ that each body displaces.
    center_of_buoyancy : (3,) or (n, 3), m; by default `center`.
    density : kg/m³ of the water that all this holds for.
    """

    periods = Checked(periods_of)
    added_mass = Checked(_square(-1))
    damping = Checked(_square(-1))
    added_mass_infinite = Checked(checks.optional(_square()))
    stiffness = Checked(checks.optional(_square()))
    excitation = Checked(_table)
    drift = Checked(_drift)
    motion = Checked(_table)
    center = Checked(points_of)
    volume = Checked(checks.optional(amounts_of))
    density = Checked(checks.positive)

    def __init__(
        self,
        periods: ArrayLike,
        added_mass: ArrayLike,
        damping: ArrayLike,
        *,
        added_mass_infinite: ArrayLike | None = None,
        stiffness: ArrayLike | None = None,
        excitation: Rao | None = None,
        drift: Rao | None = None,
        motion: Rao | None = None,
        center: ArrayLike = (0, 0, 0),
        volume: ArrayLike | None = None,
        center_of_buoyancy: ArrayLike | None = None,
        density: float = 1025,
    ) -> None:
        self.periods, self.added_mass, self.damping = periods, added_mass, damping
        self.added_mass_infinite, self.stiffness = added_mass_infinite, stiffness
        self.excitation, self.drift, self.motion = excitation, drift, motion
        self.center, self.volume, self.density = center, volume, density
        self.center_of_buoyancy = center_of_buoyancy
        if (count := self._count("HydroData")) > 1:
            self.center = np.broadcast_to(self.center, (count, 3))

    @property
    def center_of_buoyancy(self) -> Any:
        """(3,) or (n, 3), m, in the data's frame. Until it is set, it is `center`."""
        return self.center if self._center_of_buoyancy is None else self._center_of_buoyancy

    @center_of_buoyancy.setter
    def center_of_buoyancy(self, value: Any) -> None:
        what = "HydroData: center_of_buoyancy"
        self._center_of_buoyancy = checks.optional(points_of)(value, what)
        checks.note_change()

    def __repr__(self) -> str:
        count = self.added_mass.shape[-1] // 6
        held = ", ".join(x for x in ("stiffness", *_TABLES) if getattr(self, x) is not None)
        return (
            f"<HydroData of {count} {'body' if count == 1 else 'bodies'} at {len(self.periods)} "
            f"periods{', with ' * bool(held)}{held}>"
        )

    def _settings_now(self) -> dict[str, Any]:
        return {**super()._settings_now(), "center_of_buoyancy": self._center_of_buoyancy}

    def _count(self, what: str) -> int:
        """The number of bodies, once all attributes are known to fit together."""
        size = self.added_mass.shape[-1]
        shapes: dict[str, Any] = dict.fromkeys(_MATRICES, (len(self.periods), size, size))
        shapes |= dict.fromkeys(("added_mass_infinite", "stiffness"), (size, size))
        for name, shape in shapes.items():
            if (value := getattr(self, name)) is not None and value.shape != shape:
                raise ModelError(
                    f"{what}: {name} has the shape {value.shape}, for {len(self.periods)} periods "
                    f"and {size} modes. Give {shape}."
                )
        for name in _TABLES:
            if (table := getattr(self, name)) and 6 * table._count(f"{what}: {name}") != size:
                raise ModelError(
                    f"{what}: {name} has {table.values.shape[2]} modes, but added_mass has {size}. "
                    "Give six for each body in both."
                )
        for name, shape in ("center", (3,)), ("center_of_buoyancy", (3,)), ("volume", ()):
            if (value := getattr(self, name)) is not None:
                by_body(value, size // 6, shape, f"{what}: {name}")
        return size // 6

    def _pierces_surface(self, body: int) -> bool:
        """Whether long waves lift a body as only a waterplane can: in phase, at any period."""
        if self.excitation is None or len(self.excitation.periods) < 2:
            return False
        longest = np.argsort(-self.excitation.periods)[:2]
        first, second = self.excitation.values[longest, 0, 6 * body + 2]
        return bool(first.real > 10 * abs(first.imag) and first.real > 0.9 * abs(second))
