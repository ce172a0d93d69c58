"""How femrigid compiles: one set of numba options, and a decorator for each use of a function."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
from llvmlite import ir
from numba.extending import intrinsic

from femrigid._numba.cache import disk_cache, stamped

Function = TypeVar("Function", bound=Callable[..., Any])

# Fused multiply-add only. Full fast-math would assume away the NaN that we must detect.
OPTIONS: dict[str, Any] = {"fastmath": {"contract", "nsz"}, "error_model": "numpy"}


def inline(function: Function) -> Function:
    """Compile a small helper into its compiled callers. It must not allocate."""
    return numba.njit(forceinline=True, **_helper_options())(function)


def part(function: Function) -> Function:
    """Paste a large helper into its one caller. On its own, all that it calls would be optimised
    once more."""
    return numba.njit(inline="always", **_helper_options())(function)


def routine(function: Function) -> Function:
    """Compile a larger helper that only compiled code calls. It must not allocate."""
    return numba.njit(**_helper_options())(function)


def cached(function: Function) -> Function:
    """Compile a function that Python calls, on first use, and keep it on disk."""
    compiled = numba.njit(nogil=True, **OPTIONS)(stamped(function))
    compiled._cache = disk_cache(function)
    return compiled


@intrinsic
def select(_: Any, test: Any, ahead: Any, behind: Any) -> Any:
    """`ahead` where `test >= 0`, else `behind`, without a branch: for numbers or SIMD lanes."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        def lanes(value: Any) -> Any:
            kind = values[0].type
            if value.type == kind:
                return value
            spread = kind(None)
            for lane in range(kind.count):
                spread = builder.insert_element(spread, value, ir.IntType(32)(lane))
            return spread

        behind = builder.fcmp_ordered("<", values[0], values[0].type(None))
        return builder.select(behind, lanes(values[2]), lanes(values[1]))

    return test(test, ahead, behind), emit


def _helper_options() -> dict[str, Any]:
    return {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False, **OPTIONS}
