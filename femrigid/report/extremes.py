"""The extreme of a load, from its maxima in several realizations of one sea."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from femrigid import _checks as checks
from femrigid.report.records import numbers


@dataclass(frozen=True)
class Gumbel:
    """The distribution of the maximum in one run, in the unit of the maxima.

    Attributes
    ----------
    mean : the expected maximum.
    most_probable : the mode, which a run exceeds with a probability of 63 %.
    scale : √6 / π times the standard deviation.
    """

    mean: Any
    most_probable: Any
    scale: Any

    def quantile(self, p: ArrayLike) -> Any:
        """The value that a run stays below with the probability `p`, between 0 and 1."""
        refusal = "Give a probability between 0 and 1, such as 0.9."
        chance = checks.array(p, "quantile: p", (-1,) * np.ndim(p), refusal)
        if not ((chance > 0) & (chance < 1)).all():
            raise checks.refuse("quantile: p", p, refusal)
        return self.most_probable - np.multiply.outer(np.log(-np.log(chance)), self.scale)


def extreme(maxima: ArrayLike) -> Gumbel:
    """Fit a Gumbel distribution by its moments, with the standard deviation over n - 1.

    Parameters
    ----------
    maxima : (seeds,): one maximum from each run, as `sweep` gives them. With further axes, such as
        `(seeds, segments)`, each column is fitted alone. A failed case is refused.
    """
    values = numbers(maxima, "extreme: maxima")
    if len(values) < 2:
        raise checks.refuse("extreme: maxima", values, "Give two or more, one from each seed.")
    mean, scale = values.mean(axis=0), values.std(axis=0, ddof=1) * np.sqrt(6) / np.pi
    found = mean, mean - np.euler_gamma * scale, scale
    return Gumbel(*(x if x.ndim else float(x) for x in found))
