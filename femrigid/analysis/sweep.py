"""One function over many cases, side by side."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from contextlib import closing, nullcontext
from itertools import islice
from typing import Any

from femrigid import _checks as checks
from femrigid.analysis import workers as pools
from femrigid.analysis.progress import progress_bar
from femrigid.analysis.sweep_cache import SweepCache
from femrigid.errors import ModelError
from femrigid.results.files import PathLike, as_path

MAX_CASES = 10_000_000
_LAYOUT = "{l_bar}{bar}| {n}/{total} cases [{elapsed}<{remaining}]"


def sweep(
    function: Callable[[Any], Any],
    cases: Iterable[Any],
    *,
    executor: Executor | None = None,
    output: PathLike | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> list[Any]:
    """`function(case)` for each case, as a list in order. A failed case holds its exception.

    Parameters
    ----------
    executor : any `concurrent.futures` executor, or a Dask `Client`. It is left running. By
        default the cases run in local processes, which also take lambdas and notebook functions.
    output : a folder that keeps each case's value. A later call matches cases by value, and runs
        only those that are new or that failed; or all, if the function's code or data has changed.
    workers : how many local processes; by default one for each core.
    progress : whether to show a bar; by default, only on a terminal.
    """
    if not callable(function):
        raise checks.refuse("sweep: function", function, "Give a function that takes one case.")
    if isinstance(cases, str | bytes | Mapping) or not isinstance(cases, Iterable):
        raise checks.refuse("sweep: cases", cases, "Give a list, with one item for each case.")
    if executor is not None and workers is not None:
        raise ModelError(f"sweep: workers is {workers}, but there is an executor. Give only one.")
    if executor is not None and not hasattr(executor, "submit"):
        raise checks.refuse("sweep: executor", executor, "Give a concurrent.futures executor.")
    count = checks.optional(checks.count)(workers, "sweep: workers")

    if len(cases := list(islice(cases, MAX_CASES + 1))) > MAX_CASES:
        raise ModelError(f"sweep: there are more than {MAX_CASES:,} cases, the limit. Give fewer.")
    cache = (
        None if output is None else SweepCache(as_path(output, "sweep: output"), function, cases)
    )
    values = cache.finished() if cache else {}
    left = {index: case for index, case in enumerate(cases) if index not in values}
    if executor is None:
        outcomes = pools.run_locally(function, left, count)
    else:
        outcomes = pools.run_on(executor, function, left)
    with (
        closing(cache) if cache else nullcontext(),
        closing(outcomes),
        progress_bar(progress, len(cases), len(values), _LAYOUT) as show,
    ):
        for index, value in outcomes:
            values[index] = value
            if cache and not isinstance(value, BaseException):
                cache.keep(index, value)
            show(len(values))
    if cache:
        cache.report()
    return [values[index] for index in range(len(cases))]
