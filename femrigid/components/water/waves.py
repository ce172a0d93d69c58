"""Linear waves: one regular train, an irregular sea of many, or a record."""

import numbers
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from femrigid import _checks as checks
from femrigid._checks import Checked
from femrigid._pickles import public

# A sea's waves lie between these multiples of the peak frequency, with 99.5 % of the energy.
_BAND = 0.6, 4.0
_WAVES = 160
MOST_WAVES = 100_000
_MOST_SAMPLES = 10_000_000
_DROPPED = 0.005**2  # of a record's energy
_GOLDEN = (5**0.5 - 1) / 2


class Spectrum(NamedTuple):
    """Waves in order of frequency."""

    amplitude: np.ndarray  # m
    omega: np.ndarray  # rad/s
    phase: np.ndarray  # rad, at `origin`
    turn: Any = 0.0  # rad from the heading
    origin: Any = (0.0, 0.0)  # m


def _seed(value: Any, what: str) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < 0:
        raise checks.refuse(what, value, "Give a whole number that is not negative.")
    return int(value)


def _gamma(value: Any, what: str) -> float:
    if checks.number(value, what) < 1:
        raise checks.refuse(what, value, "Give 1 or more; 1 is the Pierson-Moskowitz spectrum.")
    return float(value)


def _count(value: Any, what: str) -> int:
    if checks.count(value, what) > MOST_WAVES:
        raise checks.refuse(what, value, f"Give at most {MOST_WAVES:,}.")
    return int(value)


def _samples(value: Any, what: str) -> np.ndarray:
    remedy = f"Give a list of 4 to {_MOST_SAMPLES:,} finite numbers."
    samples = checks.array(value, what, (-1,), remedy)
    if not 4 <= len(samples) <= _MOST_SAMPLES:
        raise checks.refuse(what, samples[:9], remedy)
    return samples


def _times(value: Any, what: str) -> np.ndarray:
    times = _samples(value, what)
    if (back := np.flatnonzero(np.diff(times) <= 0)).size:
        remedy = f"Give times that rise; the one before is {times[back[0]]:g}."
        raise checks.refuse(f"{what}[{back[0] + 1}]", times[back[0] + 1], remedy)
    return times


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
    """Waves that travel toward `heading` and grow over `ramp` seconds."""

    name: str | None
    heading = Checked(checks.number)
    ramp = Checked(checks.non_negative)

    def __init__(self, heading: float, ramp: float, name: str | None) -> None:
        self.name = name
        self.heading, self.ramp = heading, ramp

    @property
    def label(self) -> str:
        return type(self).__name__ + ("" if self.name is None else f" {self.name!r}")

    def _spectrum(self) -> Spectrum:
        raise NotImplementedError

    def _nominal(self) -> tuple[float, float]:
        """The height in m and the period in s that the waves are known by."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return "<{}: {:g} m, {:g} s>".format(self.label, *self._nominal())


@public
class RegularWave(Waves):
    """A train of equal waves: a cos(k·x - ω t + phase), with a half the height.

    Parameters
    ----------
    height : m, from trough to crest.
    period : s, at a fixed point.
    heading : rad, the direction of travel, from +x toward +y.
    ramp : s. The height grows as (1 - cos(π t / ramp)) / 2 until then.
    phase : rad. With 0, a crest is at the origin at t = 0.
    """

    height = Checked(checks.non_negative)
    period = Checked(checks.positive)
    phase = Checked(checks.number, 0.0)

    def __init__(
        self,
        height: float,
        period: float,
        *,
        heading: float = 0,
        ramp: float = 0,
        phase: float = 0,
        name: str | None = None,
    ) -> None:
        super().__init__(heading, ramp, name)
        self.height, self.period, self.phase = height, period, phase

    def _spectrum(self) -> Spectrum:
        return Spectrum(*np.array([[self.height / 2], [2 * np.pi / self.period], [self.phase]]))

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
    spreading : n, for energy that goes as cosⁿ of the angle from `heading`, within ±π/2. With
        None the sea is long-crested.
    count : how many waves make up the sea. Each has a frequency and a direction of its own.
    """

    hs = Checked(checks.non_negative)
    tp = Checked(checks.positive)
    gamma = Checked(_gamma)
    seed = Checked(_seed)
    spreading = Checked(checks.optional(checks.non_negative), None)
    count = Checked(_count, _WAVES)

    def __init__(
        self,
        hs: float,
        tp: float,
        *,
        gamma: float = 3.3,
        heading: float = 0,
        seed: int = 0,
        ramp: float = 0,
        spreading: float | None = None,
        count: int = _WAVES,
        name: str | None = None,
    ) -> None:
        super().__init__(heading, ramp, name)
        self.hs, self.tp, self.gamma, self.seed = hs, tp, gamma, seed
        self.spreading, self.count = spreading, count

    def _spectrum(self) -> Spectrum:
        # NumPy keeps a bit generator's stream fixed for good, but not that of `Generator`.
        jitter, phase, shift = np.random.PCG64(self.seed).random_raw((3, self.count)) / 2.0**64
        edges = np.geomspace(*_BAND, self.count + 1)
        # Each wave stays near the middle of its band: two close ones would beat so slowly that
        # an hour's record missed `hs`.
        x = edges[:-1] + (0.3 + 0.4 * jitter) * np.diff(edges)
        peak = np.exp(-0.5 * ((x - 1) / np.where(x < 1, 0.07, 0.09)) ** 2)
        energy = x**-5 * np.exp(-1.25 * x**-4) * self.gamma**peak * np.diff(edges)
        amplitude = self.hs / 4 * np.sqrt(2 * energy / energy.sum())
        turn = 0.0 if self.spreading is None else _directions(energy, self.spreading, shift[0])
        return Spectrum(amplitude, 2 * np.pi / self.tp * x, 2 * np.pi * phase, turn)

    def _nominal(self) -> tuple[float, float]:
        return self.hs, self.tp


def _directions(energy: np.ndarray, power: float, shift: float) -> np.ndarray:
    """Angles in rad that give each wave its own share of the spreading function.

    The golden ratio sends neighbours in frequency far apart, so that every band is spread too.
    """
    from scipy.special import betaincinv

    order = np.argsort((shift + _GOLDEN * np.arange(len(energy))) % 1)
    quantiles = np.empty(len(energy))
    quantiles[order] = (np.cumsum(energy[order]) - energy[order] / 2) / energy.sum()
    # Under cosⁿ, (1 + sin) / 2 has a beta distribution.
    return np.arcsin(2 * betaincinv((power + 1) / 2, (power + 1) / 2, quantiles.clip(0, 1)) - 1)


@public
class WaveRecord(Waves):
    """A long-crested sea with a given elevation at one place, less its mean.

    It repeats, one interval after the last sample. It is a sum of waves, without those that
    together hold 0.5 % of its root mean square.

    Parameters
    ----------
    times : (n,), s, rising, on the run's clock. Uneven ones are resampled by a cubic spline.
    elevations : (n,), m.
    position : (2,), m, the x and y of the gauge.
    heading, ramp : as for `RegularWave`.
    """

    times = Checked(_times)
    elevations = Checked(_samples)
    position = Checked(lambda x, what: checks.array(x, what, (2,), "Give a finite x and y."))

    def __init__(
        self,
        times: ArrayLike,
        elevations: ArrayLike,
        *,
        position: ArrayLike = (0, 0),
        heading: float = 0,
        ramp: float = 0,
        name: str | None = None,
    ) -> None:
        super().__init__(heading, ramp, name)
        self.times, self.elevations, self.position = times, elevations, position
        period, gaps = self._nominal()[1], np.diff(self.times)
        if gaps.max() > max(period / 4, 1.5 * np.median(gaps)):
            checks.warn(
                f"{self.label}: it has no sample for {gaps.max():g} s after t = "
                f"{self.times[gaps.argmax()]:g} s, so the waves there are a guess. Fill the gap."
            )

    def _even(self) -> tuple[float, np.ndarray]:
        """The interval in s, and elevations that far apart."""
        times, values = self.times, self.elevations
        if len(values) != len(times):
            remedy = f"Give one for each of its {len(times)} times."
            raise checks.refuse(f"{self.label}: the number of elevations", len(values), remedy)
        count = min(round(np.ptp(times) / np.median(np.diff(times))) + 1, 4 * len(times))
        even, interval = np.linspace(times[0], times[-1], count, retstep=True)
        if count != len(times) or abs(even - times).max() > 1e-6 * interval:
            from scipy.interpolate import CubicSpline

            values = CubicSpline(times, values)(even)
        return float(interval), values

    def _spectrum(self) -> Spectrum:
        interval, values = self._even()
        terms = np.fft.rfft(values - values[0])[1:] / len(values)
        terms[: (len(values) - 1) // 2] *= 2  # the Nyquist frequency has no mirror image
        omega = 2 * np.pi * np.fft.rfftfreq(len(values), interval)[1:]
        energy = abs(terms) ** 2
        # Half is spent on the shortest waves, which set the step, and half on the weakest.
        allowed = _DROPPED / 2 * energy.sum()
        kept = np.flatnonzero(np.cumsum(energy[::-1])[::-1] > allowed)
        kept = kept[np.argsort(energy[kept], kind="stable")]
        kept = np.sort(kept[np.cumsum(energy[kept]) > allowed])
        if len(kept) > MOST_WAVES:
            remedy = f"The limit is {MOST_WAVES:,}. Shorten the record, or filter out its noise."
            raise checks.refuse(f"{self.label}: the number of its waves", len(kept), remedy)
        phase = (omega * self.times[0] - np.angle(terms)) % (2 * np.pi)
        return Spectrum(abs(terms[kept]), omega[kept], phase[kept], origin=self.position)

    def _nominal(self) -> tuple[float, float]:
        amplitude, omega, *_ = self._spectrum()
        if not len(omega):
            return 0.0, float(np.ptp(self.times))
        energy = amplitude**2
        return (8 * energy.sum()) ** 0.5, 2 * np.pi * np.average(1 / omega, weights=energy)
