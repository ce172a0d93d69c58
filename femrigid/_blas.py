"""Keep BLAS on one thread during an eigenvalue problem.

NumPy and SciPy each bring their own, whose idle threads spin. Between many small products the two
take the cores from each other, and the rounding would depend on the number of cores.
"""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")


@cache
def _libraries() -> Any:
    import scipy.linalg  # noqa: F401, which loads its BLAS
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def on_one_blas_thread(function: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
    """threadpoolctl's own decorator would take the blame for the function's warnings."""

    @wraps(function)
    def limited(*arguments: Arguments.args, **options: Arguments.kwargs) -> Value:
        with _libraries().limit(limits=1):
            return function(*arguments, **options)

    return limited
