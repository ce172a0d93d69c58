"""Tables of a response to waves, over period and heading."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from femrigid import _checks as checks
from femrigid._checks import Checked
from femrigid._pickles import public
from femrigid.errors import ModelError

TURN = 2 * np.pi
SAME_HEADING = 1e-3  # rad
_SAME_PERIOD = 1e-4  # files round theirs to five digits
_MOST_LOST = 0.01  # of a sea's energy


def periods_of(value: Any, what: str) -> np.ndarray:
    remedy = "Give a list of different periods above zero, in s."
    periods = checks.array(value, what, (-1,), remedy)
    if (periods <= 0).any() or len(np.unique(periods)) < len(periods):
        raise checks.refuse(what, value, remedy)
    return periods


def headings_of(value: Any, what: str) -> np.ndarray:
    headings = checks.array(value, what, (-1,), "Give a list of finite angles, in rad.")
    if not len(headings) or abs(headings).max() > TURN + SAME_HEADING:
        raise checks.refuse(what, value, "Give one or more angles within ±2π: in rad, not degrees.")
    return headings


def _values(value: Any, what: str) -> np.ndarray:
    remedy = "Give finite numbers, of the shape (periods, headings, 6 for each body)."
    try:
        given = np.asarray(value)
        parts = [checks.array(x, what, (-1, -1, -1), remedy) for x in (given.real, given.imag)]
    except ValueError:
        raise checks.refuse(what, value, remedy) from None
    values = parts[0] + 1j * parts[1] if np.iscomplexobj(given) else parts[0]
    values.flags.writeable = False
    return values


def interpolated(x: np.ndarray, knots: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Rows of `values` in straight lines between `knots`, in any order. The end rows are held."""
    order = np.argsort(knots)
    low, high, fraction = _between(x, knots[order])
    fraction = np.reshape(fraction, np.shape(x) + (1,) * (values.ndim - 1))
    return (1 - fraction) * values[order[low]] + fraction * values[order[high]]


def _between(x: np.ndarray, knots: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    place = np.interp(x, knots, np.arange(len(knots)))
    low = place.astype(int)
    return low, np.minimum(low + 1, len(knots) - 1), place - low


@public
class Rao(checks.Settings):
    """A load or a motion for each metre of wave amplitude, over period and heading.

    A value X means Re(X a exp(i(k·x₀ + phase − ωt))), with x₀ at the origin of the data's frame.
    So arg X is a lag. Real and imaginary parts are read in straight lines, over ω and round the
    circle. The longest period's value is held.

    Parameters
    ----------
    periods : (p,), s, in any order.
    headings : (h,), rad: the directions of travel, from the data's +x toward +y.
    values : (p, h, 6n), complex, in SI units: surge, sway, heave, roll, pitch and yaw of n bodies.
    """

    periods = Checked(periods_of)
    headings = Checked(headings_of)
    values = Checked(_values)

    def __init__(self, periods: ArrayLike, headings: ArrayLike, values: ArrayLike) -> None:
        self.periods, self.headings, self.values = periods, headings, values
        self._count("Rao")

    def __repr__(self) -> str:
        return "<Rao of {} periods, {} headings and {} modes>".format(*self.values.shape)

    def _count(self, what: str) -> int:
        """The number of bodies, once the three arrays are known to fit."""
        shape, wanted = self.values.shape, (len(self.periods), len(self.headings))
        if shape[:2] != wanted or shape[2] % 6 or not self.values.size:
            raise ModelError(
                f"{what}: values has the shape {shape}, for {wanted[0]} periods and {wanted[1]} "
                "headings. Give (periods, headings, 6 for each body), none of them 0."
            )
        return shape[2] // 6

    def _arc(self) -> tuple[np.ndarray, np.ndarray]:
        """The rising angles that the table covers, and the column of each.

        It goes all round if it lists a whole turn, or if the gap that closes the circle is under
        half a turn and no wider than another. The last angle is then the first, a turn later.
        """
        columns = np.argsort(self.headings % TURN, kind="stable")
        angles = self.headings[columns] % TURN
        distinct = np.diff(angles, append=angles[0] + TURN) > SAME_HEADING
        angles, columns = angles[distinct], columns[distinct]
        gaps = np.diff(angles, append=angles[0] + TURN)
        # The arc starts at the least heading given, unless half a turn is empty somewhere else.
        before = int(abs(np.exp(1j * angles) - np.exp(1j * self.headings.min())).argmin()) - 1
        if gaps.max() > max(np.pi, gaps[before]) + SAME_HEADING:
            before = int(gaps.argmax())
        gaps, columns = np.roll(gaps, -before - 1), np.roll(columns, -before - 1)
        angles = self.headings[columns[0]] + np.cumsum([0, *gaps])
        widest = min(np.pi - SAME_HEADING, gaps[:-1].max(initial=0) + SAME_HEADING)
        if np.ptp(self.headings) > TURN - SAME_HEADING:
            widest = np.pi + SAME_HEADING
        if gaps[-1] < widest:
            return angles, np.append(columns, columns[0])
        return angles[:-1], columns

    def _at(
        self, omega: np.ndarray, heading: np.ndarray, what: str, remedy: str, hold: bool = False
    ) -> np.ndarray:
        """`(..., 6n)` at frequencies and headings that broadcast.

        Beyond the shortest period it is zero, unless `hold`. `remedy` is for a heading outside.
        """
        angles, columns = self._arc()
        middle = (angles[0] + angles[-1]) / 2
        heading = middle + (heading - middle + np.pi) % TURN - np.pi
        if (beyond := abs(heading - middle) - (angles[-1] - middle)).max() > SAME_HEADING:
            raise self._outside(what, heading.flat[beyond.argmax()], remedy)
        rows = np.argsort(-self.periods)
        slow, fast, up = _between(omega, TURN / self.periods[rows])
        left, right, across = _between(heading, angles)
        found = sum(
            (by_omega * by_heading)[..., None] * self.values[rows[i], columns[j]]
            for i, by_omega in ((slow, 1 - up), (fast, up))
            for j, by_heading in ((left, 1 - across), (right, across))
        )
        return found * (hold | ~self._is_beyond(omega))[..., None]

    def _outside(self, what: str, heading: float, remedy: str) -> ModelError:
        first, last = (f"{np.degrees(angle):.4g}°" for angle in self._arc()[0][[0, -1]])
        covered = f"only {first}" if first == last else f"{first} to {last}"
        heading = np.degrees(np.angle(np.exp(1j * heading)))
        return ModelError(
            f"{what}: the waves' heading is {heading:.4g}° from the data's +x, but the table "
            f"covers {covered}. {remedy}"
        )

    def _is_beyond(self, omega: np.ndarray) -> np.ndarray:
        return omega * self.periods.min() > TURN * (1 + _SAME_PERIOD)

    def _note_short_waves(self, amplitude: np.ndarray, omega: np.ndarray, what: str) -> bool:
        """Warn of a sea that has much energy beyond the table, and tell whether it has."""
        lost = (amplitude[self._is_beyond(omega)] ** 2).sum() / (amplitude**2).sum()
        if lost > _MOST_LOST:
            checks.warn(
                f"{what}: {100 * lost:.3g} % of the sea's energy lies beyond the table, whose "
                f"shortest period is {self.periods.min():.4g} s. Add periods down to "
                f"{TURN / omega.max():.3g} s."
            )
        return bool(lost > _MOST_LOST)
