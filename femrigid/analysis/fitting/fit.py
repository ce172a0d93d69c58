"""The parameters with which a model comes closest to measurements."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from femrigid import _checks as checks
from femrigid._pickles import public
from femrigid.analysis.fitting.study import STEP, Difference, Point, Study, quietly
from femrigid.analysis.progress import progress_bar
from femrigid.components.model import Model
from femrigid.errors import ModelError, SolverError
from femrigid.results.state import State

_MOST_TRIALS = 100
# A fit is done when the next step is within this many standard errors, or this much of each value.
_SETTLED, _EXACT = 1e-3, 1e-8
# The same for one that gets no further, which may be for the noise of the runs.
_NEARLY_SETTLED, _NEARLY_EXACT = 0.3, 1e-4
_APART = 1e-4  # the least singular value of a Jacobian whose columns have unit length
_LAYOUT = "fit: {percentage:3.0f}%|{bar}| [{elapsed}]"


@public
@dataclass(frozen=True)
class Fit:
    """What `fit` gives.

    Attributes
    ----------
    parameters, errors : by name, the best values and their standard errors.
    covariance : (n, n), in the order of the parameters.
    residuals : measure less data, shaped as the data and in their unit.
    model : built with the best values.
    """

    parameters: dict[str, float]
    errors: dict[str, float]
    covariance: np.ndarray = field(repr=False)
    residuals: np.ndarray = field(repr=False)
    model: Model = field(repr=False)


def fit(
    build: Callable[..., Model],
    parameters: Mapping[str, float],
    measure: Callable[[Any], Any],
    data: ArrayLike,
    *,
    sigma: ArrayLike | None = None,
    bounds: Mapping[str, tuple[float, float]] | None = None,
    duration: float | None = None,
    start: State | Callable[[Model], State] | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Fit:
    """Least squares of (measure - data) / sigma, from the first guess in `parameters`.

    It finds the nearest minimum, so the guess must put an oscillation within a quarter period of
    the data. Parameters that the data cannot tell apart get infinite errors, and a warning. The
    other arguments are those of `sensitivity`.

    Parameters
    ----------
    data : shaped as the measure.
    sigma : the standard deviation of the data's noise: one number, or an array that broadcasts to
        them. Without it, the noise is estimated from the residuals.
    bounds : `(lower, upper)` by name. Either may be infinite.

    Raises
    ------
    SolverError : if it does not converge. The message has the best values so far.
    """
    study = Study("fit", build, parameters, measure, duration, start, options)
    with progress_bar(progress, 1, 0, _LAYOUT) as show:
        return _Search(study, data, sigma, bounds, show).finish()


class _Done(Exception):
    pass


class _Search:
    """x are the parameters over their first values."""

    def __init__(
        self, study: Study, data: Any, sigma: Any, bounds: Any, show: Callable[[float], object]
    ) -> None:
        self._study, self._show, self._names = study, show, list(study.parameters)
        self._bounds = _checked_bounds(bounds, study.parameters)
        first = np.array([*study.parameters.values()])
        widths = np.nan_to_num(np.diff(self._bounds)[:, 0], posinf=1.0)
        self._scales = np.where(first == 0, widths, abs(first))
        self._x, self._failure, self._first_step = first / self._scales, "", 0.0
        self._best = self._trial = self._point(self._x)
        shape = self._best.value.shape
        remedy = f"Give finite numbers of the measure's shape, {shape}. Leave gaps out of both."
        self._data = checks.array(data, "fit: data", shape, remedy)
        self._sigma, self._knows_noise = _checked_sigma(sigma, shape), sigma is not None
        if not self._data.size:
            raise checks.refuse("fit: data", data, "Give at least one number.")
        # So that the solver's own tolerances depend on no unit.
        self._unit = float(np.linalg.norm(self._misses(self._best))) or 1.0

    def _point(self, x: np.ndarray) -> Point:
        values = np.clip(x * self._scales, *self._bounds.T)
        # A value that comes near zero keeps a step that can be felt.
        sizes = np.maximum(abs(values), 1e-2 * self._scales)
        named = (dict(zip(self._names, x.tolist(), strict=True)) for x in (values, sizes))
        return Point(self._study, *named)

    def _misses(self, point: Point) -> np.ndarray:
        return np.ravel((point.value - self._data) / self._sigma)

    def _residuals(self, x: np.ndarray) -> np.ndarray:
        if not np.array_equal(x, self._x):
            try:
                with quietly() as held:
                    self._trial, self._x = self._point(x), x.copy()
                self._trial.warnings = [str(warning.message) for warning in held]
                if self._trial.value.shape != self._data.shape:
                    raise ModelError(f"the measure has the shape {self._trial.value.shape}.")
            except (ModelError, SolverError) as error:
                # The solver then shortens its step.
                self._failure, self._x = f" The last trial that failed said: {error}", x * np.nan
                return np.full(self._data.size, np.inf)
        return self._misses(self._trial) / self._unit

    def _jacobian(self, x: np.ndarray) -> np.ndarray:
        """It is asked for at each better point."""
        self._residuals(x)
        point = self._best = self._trial
        pairs = zip(self._names, self._bounds, strict=True)
        self._differences = [point.difference(name, STEP, bounds) for name, bounds in pairs]
        self._analyse([found.derivative for found in self._differences])
        remaining = self._remaining(_SETTLED, _EXACT)
        self._first_step = max(self._first_step, remaining)
        if remaining <= 1:
            raise _Done
        self._show(max(0.0, 1 - math.log(remaining) / math.log(self._first_step)))
        return self._matrix * self._scales / self._unit

    def _analyse(self, derivatives: list[np.ndarray]) -> None:
        """The Jacobian, without what is only noise; the covariance; and the next step."""
        point, misses = self._best, self._misses(self._best)
        felt = [_is_felt(found, point.noise) for found in self._differences]
        matrix = np.column_stack([np.ravel(x / self._sigma) for x in derivatives]) * felt
        lengths = np.linalg.norm(matrix, axis=0)
        lengths[lengths == 0] = 1.0
        left, sizes, right = np.linalg.svd(matrix / lengths, full_matrices=False)
        rank = np.count_nonzero(sizes > _APART)
        left, sizes, right = left[:, :rank], sizes[:rank], right[:rank]
        self._matrix = (left * sizes) @ right * lengths
        self._blind = 1 - (right**2).sum(axis=0) > 1e-4
        self._spare: int = len(misses) - int(rank)
        variance = 1.0 if self._knows_noise else misses @ misses / max(1, self._spare)
        root = right.T / sizes / lengths[:, None]
        self._covariance = variance * root @ root.T
        values, slopes = np.array([*point.parameters.values()]), self._matrix.T @ misses
        gaps = np.where(slopes > 0, values - self._bounds[:, 0], self._bounds[:, 1] - values)
        self._pinned = gaps <= _EXACT * self._scales
        free = self._matrix / lengths * ~self._pinned
        self._step = np.linalg.lstsq(free, -misses, _APART / 10)[0] / lengths

    def _remaining(self, in_errors: float, in_values: float) -> float:
        """The next step, as a multiple of what counts as none."""
        sizes = np.maximum(np.abs([*self._best.parameters.values()]), 1e-2 * self._scales)
        errors = np.sqrt(self._covariance.diagonal()) * (self._knows_noise or self._spare > 0)
        return float((abs(self._step) / (in_errors * errors + in_values * sizes)).max())

    def finish(self) -> Fit:
        from scipy.optimize import least_squares

        first, limits = self._best, self._bounds.T / self._scales
        with suppress(_Done), np.errstate(all="ignore"):
            settings: Any = {"ftol": None, "gtol": None, "xtol": _EXACT, "max_nfev": _MOST_TRIALS}
            least_squares(self._residuals, self._x, self._jacobian, limits, "dogbox", **settings)
        best = self._best
        if self._remaining(_NEARLY_SETTLED, _NEARLY_EXACT) > 1:
            values = ", ".join(f"{name}={x:.6g}" for name, x in best.parameters.items())
            raise SolverError(
                f"fit does not converge: it gets to {values}, which is no minimum. Give a better "
                f"first guess, bounds, or a measure that is smooth.{self._failure}"
            )
        for message in () if best is first else best.warnings:
            checks.warn(message)
        entries = zip(self._names, self._differences, self._bounds, strict=True)
        self._analyse([best.checked(*entry) for entry in entries])
        self._show(1.0)
        covariance = self._final_covariance()
        errors = dict(zip(self._names, np.sqrt(covariance.diagonal()).tolist(), strict=True))
        return Fit(best.parameters, errors, covariance, best.value - self._data, best.model)

    def _final_covariance(self) -> np.ndarray:
        """With the warnings about it."""
        blind, names, misses = self._blind.copy(), np.array(self._names), self._misses(self._best)
        if blind.any():
            listed = " and ".join(names[blind])
            checks.warn(
                f"fit: the data cannot tell {listed} apart, so their errors are infinite. Fix one, "
                "or measure something else too."
                if blind.sum() > 1
                else f"fit: the data say nothing of {listed}, so its error is infinite. Fix it."
            )
        elif not (self._knows_noise or self._spare):
            blind[:] = True
            checks.warn(
                "fit: no data are left to estimate the noise from. Give sigma, or more data."
            )
        for name in names[self._pinned & ~blind]:
            checks.warn(f"fit: {name} ends on one of its bounds, where its error means little.")
        # Over five standard deviations of χ², and over twice the noise.
        excess = misses @ misses / max(1, self._spare)
        if self._knows_noise and excess > max(4, 1 + 5 * math.sqrt(2 / max(1, self._spare))):
            checks.warn(
                f"fit: the residuals are {math.sqrt(excess):.3g} times sigma, so the errors are "
                "too small. The model does not fit the data, or this is not the deepest minimum."
            )
        return np.where(np.outer(blind, blind), np.inf, self._covariance * np.outer(~blind, ~blind))


def _is_felt(found: Difference, noise: float) -> bool:
    return bool(abs(found.up - found.down).max() > noise)


def _checked_bounds(bounds: Any, parameters: dict[str, float]) -> np.ndarray:
    found = dict.fromkeys(parameters, (-math.inf, math.inf))
    if not isinstance(bounds := {} if bounds is None else bounds, Mapping):
        raise checks.refuse("fit: bounds", bounds, "Give a dict from names to (lower, upper).")
    for name, pair in bounds.items():
        if name not in parameters:
            raise checks.refuse("fit: a name in bounds", name, f"Give one of {[*parameters]}.")
        lower, upper = found[name] = checks.interval(pair, what := f"fit: bounds[{name!r}]")
        if not lower <= parameters[name] <= upper:
            raise checks.refuse(
                what, pair, f"They must hold the first guess, {parameters[name]:g}."
            )
    return np.array([*found.values()])


def _checked_sigma(sigma: Any, shape: tuple[int, ...]) -> np.ndarray:
    remedy = f"Give a number above zero, or an array of them that broadcasts to {shape}."
    with suppress(ValueError):
        values = np.broadcast_to(1.0 if sigma is None else sigma, shape)
        if (checked := checks.array(values, "fit: sigma", shape, remedy)).min(initial=1) > 0:
            return checked
    raise checks.refuse("fit: sigma", sigma, remedy)
