"""Checks of the records that users give."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid.errors import ModelError


def refuse_failure(value: Any, what: str) -> None:
    """A case that failed in `sweep` holds its exception."""
    if isinstance(value, BaseException):
        raise ModelError(
            f"{what} is a failed case: {type(value).__name__}: {value} Mend it and run it again: "
            "it may well be the worst case."
        ) from value


def numbers(values: Any, what: str, *, flat: bool = False) -> np.ndarray:
    """Finite numbers, with the samples along the first axis. If `flat`, that is the only one."""
    refuse_failure(values, what)
    if isinstance(values, Iterator) or type(values) is type({}.values()):
        values = list(values)
    is_list = isinstance(values, list | tuple) or getattr(values, "dtype", None) == "O"
    for k, value in enumerate(values) if is_list else ():
        refuse_failure(value, f"{what}[{k}]")
    try:
        if isinstance(values, Mapping) or np.asarray(values).dtype.kind not in "iufO":
            raise TypeError
        found: np.ndarray = np.ma.filled(np.ma.asarray(values, float), np.nan)
        if not found.ndim:
            raise TypeError
    except (TypeError, ValueError, OverflowError) as error:
        if isinstance(error, ModelError):  # from a damaged file
            raise
        raise checks.refuse(what, values, "Give a sequence of real numbers.") from None
    if flat and found.ndim > 1:
        raise ModelError(
            f"{what} has the shape {found.shape}. Give one record, such as tension[:, 0]."
        )
    if not (finite := np.isfinite(found)).all():
        index = tuple(np.argwhere(~finite)[0].tolist())
        place = ", ".join(map(str, index))
        raise checks.refuse(f"{what}[{place}]", found[index], "Give only finite numbers.")
    return found
