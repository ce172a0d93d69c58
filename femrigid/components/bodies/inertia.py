"""The check of an inertia tensor."""

from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid.errors import ModelError


def inertia_of(value: Any, what: str) -> np.ndarray:
    remedy = "Give three moments, or a symmetric 3 × 3 matrix, in kg·m²."
    try:
        tensor = np.diag(checks.array(value, what, (3,), remedy))
    except ModelError:
        tensor = checks.array(value, what, (3, 3), remedy)
    if abs(tensor - tensor.T).max() > 1e-6 * abs(tensor).max():
        raise checks.refuse(what, value, remedy)
    least, middle, most = np.linalg.eigvalsh(tensor)
    # The margin lets a thin plate through whose moments were rounded to three digits.
    if least <= 1e-15 * most or most > 1.005 * (least + middle):
        remedy = (
            f"No body has the principal moments {least:g}, {middle:g} and {most:g}: each must "
            "be above zero, and at most the sum of the other two."
        )
        raise checks.refuse(what, value, remedy)
    return checks.array((tensor + tensor.T) / 2, what, (3, 3), remedy)
