"""Refuse Python's tests of a symbol's value, which SymPy answers from its form.

`gear - 1 == 1` is False and `bool(gear - 1)` is True, whatever `gear` will be. A law that holds
one would give a wrong force. Any operation gives a plain SymPy object, so no subclass of `Symbol`
can see such a test: SymPy's own classes must, for as long as the user's function runs.
"""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from numbers import Number
from typing import Any

import sympy as sp

# Their tests are about an expression's form, and must go on working.
_LIBRARIES = {"sympy", "mpmath", "femrigid", "numpy", *sys.stdlib_module_names}
_KINDS = sp.Symbol, sp.Integer, sp.Float, sp.Matrix, sp.ImmutableMatrix
_ONE_AT_A_TIME = threading.RLock()


@contextmanager
def value_tests_refused() -> Iterator[None]:
    """Within the block, `==`, `!=` and `if` on symbols raise `TypeError` in this thread."""
    owners = dict.fromkeys(owner for kind in _KINDS for owner in kind.__mro__[:-1])
    with _ONE_AT_A_TIME, ExitStack() as undo:
        for owner in owners:
            for name in vars(owner).keys() & {"__eq__", "__ne__"}:
                undo.callback(setattr, owner, name, original := vars(owner)[name])
                setattr(owner, name, _comparison(original, name == "__eq__"))
        if "__bool__" not in vars(sp.Expr):
            undo.callback(delattr, sp.Expr, "__bool__")
            sp.Expr.__bool__ = _truth()
        yield


def _comparison(original: Callable[..., Any], if_same: bool) -> Callable[..., Any]:
    thread = threading.get_ident()

    def compare(self: Any, other: Any) -> Any:
        answer = original(self, other)
        # The same form has the same value, so that answer holds.
        if answer is not if_same and _is_users_test(thread) and _is_open(self, other):
            raise TypeError(f"cannot determine the truth value of {'==' if if_same else '!='}")
        return answer

    return compare


def _truth() -> Callable[[Any], bool]:
    thread = threading.get_ident()

    def test(self: Any) -> bool:
        if _is_users_test(thread) and self.free_symbols:
            raise TypeError("cannot determine the truth value of an expression")
        return True

    return test


def _is_users_test(thread: int) -> bool:
    package = (sys._getframe(2).f_globals.get("__name__") or "").partition(".")[0]
    return package not in _LIBRARIES and threading.get_ident() == thread


def _is_open(*sides: Any) -> bool:
    """Whether the answer depends on what the symbols will be."""
    kinds = Number, sp.Basic, sp.MatrixBase, tuple, list
    return all(isinstance(side, kinds) or hasattr(side, "__array__") for side in sides) and any(
        getattr(side, "free_symbols", None) for side in sides
    )
