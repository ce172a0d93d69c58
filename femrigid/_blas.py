"""Keep BLAS on one thread during an eigenvalue problem.

NumPy and SciPy each bring their own, whose idle threads spin. Between many small products the two
take the cores from each other, and the rounding would depend on the number of cores.
"""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")

# The limit holds for the whole process, so only the last caller to leave may lift it.
_lock, _limit = threading.Lock(), ExitStack()
_callers = 0


@cache
def _libraries() -> Any:
    import scipy.linalg  # noqa: F401, which loads its BLAS
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def on_one_blas_thread(function: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
    """Not by `contextmanager`, whose frame would take the blame for the function's warnings."""

    @wraps(function)
    def limited(*arguments: Arguments.args, **options: Arguments.kwargs) -> Value:
        global _callers
        with _lock:
            if not _callers:
                _limit.enter_context(_libraries().limit(limits=1))
            _callers += 1
        try:
            return function(*arguments, **options)
        finally:
            with _lock:
                _callers -= 1
                if not _callers:
                    _limit.close()

    return limited
