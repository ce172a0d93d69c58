"""Linear waves: one regular train, or an irregular sea of many."""

import numbers
from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid._checks import Checked
from femrigid._pickles import public

# A sea's waves lie between these multiples of the peak frequency, with 99.5 % of the energy.
_BAND = 0.6, 4.0
_WAVES = 160


def _seed(value: Any, what: str) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < 0:
        raise checks.refuse(what, value, "Give a whole number that is not negative.")
    return int(value)


def _gamma(value: Any, what: str) -> float:
    if checks.number(value, what) < 1:
        raise checks.refuse(what, value, "Give 1 or more; 1 is the Pierson-Moskowitz spectrum.")
    return float(value)


def wave_numbers(omega: np.ndarray, depth: float, gravity: float) -> np.ndarray:
    """The roots k of ω² = g k tanh(k depth), in rad/m."""
    deep = omega**2 / gravity
    if np.isinf(depth):
        return deep
    target = deep * depth
    x = target / np.sqrt(np.tanh(target))  # within 5 %, so Newton's method needs few steps
    for _ in range(5):
        tanh = np.tanh(x)
        x -= (x * tanh - target) / (tanh + x * (1 - tanh**2))
    return x / depth


class Waves(checks.Settings):
    """Long-crested waves that travel toward `heading` and grow over `ramp` seconds."""

    name: str | None
    heading = Checked(checks.number)
    ramp = Checked(checks.non_negative)

    def __init__(self, heading: float, ramp: float, name: str | None) -> None:
        self.name = name
        self.heading, self.ramp = heading, ramp

    @property
    def label(self) -> str:
        return type(self).__name__ + ("" if self.name is None else f" {self.name!r}")

    def _spectrum(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Amplitudes in m, rising angular frequencies in rad/s, and phases in rad."""
        raise NotImplementedError

    def _nominal(self) -> tuple[float, float]:
        """The height in m and the period in s that the waves are known by."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return "<{}: {:g} m, {:g} s>".format(self.label, *self._nominal())


@public
class RegularWave(Waves):
    """A train of equal waves, with a crest at the origin at t = 0.

    Parameters
    ----------
    height : m, from trough to crest.
    period : s, at a fixed point.
    heading : rad, the direction of travel, from +x toward +y.
    ramp : s. The height grows as (1 - cos(π t / ramp)) / 2 until then.
    """

    height = Checked(checks.non_negative)
    period = Checked(checks.positive)

    def __init__(
        self,
        height: float,
        period: float,
        *,
        heading: float = 0,
        ramp: float = 0,
        name: str | None = None,
    ) -> None:
        super().__init__(heading, ramp, name)
        self.height, self.period = height, period

    def _spectrum(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return np.array([self.height / 2]), np.array([2 * np.pi / self.period]), np.zeros(1)

    def _nominal(self) -> tuple[float, float]:
        return self.height, self.period


@public
class Jonswap(Waves):
    """An irregular sea with the JONSWAP spectrum. It does not repeat.

    Parameters
    ----------
    hs : m, the significant height: four standard deviations of the elevation.
    tp : s, the period at the spectrum's peak.
    gamma : how much that peak is raised; 1 gives the Pierson-Moskowitz spectrum.
    heading, ramp : as for `RegularWave`.
    seed : a whole number. One seed always gives one sea.
    """

    hs = Checked(checks.non_negative)
    tp = Checked(checks.positive)
    gamma = Checked(_gamma)
    seed = Checked(_seed)

    def __init__(
        self,
        hs: float,
        tp: float,
        *,
        gamma: float = 3.3,
        heading: float = 0,
        seed: int = 0,
        ramp: float = 0,
        name: str | None = None,
    ) -> None:
        super().__init__(heading, ramp, name)
        self.hs, self.tp, self.gamma, self.seed = hs, tp, gamma, seed

    def _spectrum(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        # NumPy keeps a bit generator's stream fixed for good, but not that of `Generator`.
        jitter, phase = np.random.PCG64(self.seed).random_raw((2, _WAVES)) / 2.0**64
        edges = np.geomspace(*_BAND, _WAVES + 1)
        # Each wave stays near the middle of its band: two close ones would beat so slowly that
        # an hour's record missed `hs`.
        x = edges[:-1] + (0.3 + 0.4 * jitter) * np.diff(edges)
        peak = np.exp(-0.5 * ((x - 1) / np.where(x < 1, 0.07, 0.09)) ** 2)
        energy = x**-5 * np.exp(-1.25 * x**-4) * self.gamma**peak * np.diff(edges)
        amplitude = self.hs / 4 * np.sqrt(2 * energy / energy.sum())
        return amplitude, 2 * np.pi / self.tp * x, 2 * np.pi * phase

    def _nominal(self) -> tuple[float, float]:
        return self.hs, self.tp
