"""The winch, as users describe it."""

from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid._checks import Checked
from femrigid._pickles import public
from femrigid.components.base import Component
from femrigid.components.context import BuildContext
from femrigid.components.lines.parts import Feeder, LineParts, not_a_winch
from femrigid.components.signals.signals import Column, Signal, Table, signal
from femrigid.components.winch.build import build_line, is_law
from femrigid.engine.builder import Site
from femrigid.errors import ModelError


def _force(value: Any, what: str) -> Signal:
    checked = signal(value, what)
    source = checked.source if isinstance(checked, Column) else None
    lowest = source.values.min() if isinstance(source, Table) else checked
    if isinstance(lowest, float) and lowest < 0:
        raise checks.refuse(what, value, "A cable cannot push: give no value below zero.")
    return checked


def _tension(value: Any, what: str) -> Any:
    if not is_law(value):
        return _force(value, what)
    from femrigid.components.winch.laws import tension_law

    try:
        tension_law(value)
    except ModelError as error:
        raise checks.refuse(what, value, str(error)) from error.__cause__
    return value


@public
class Winch(Component, Feeder):
    """The start of one line, which it pays out and reels in.

    The line's `length` is the part paid out at t = 0, and its `segments` divide that part. At
    either end of the cable the winch stops, with one warning, until it is driven the other way.

    Its results are `length` paid out in m, `speed` in m/s, `tension` in N where the cable leaves
    it, and `work`: the energy in J that it has put into the model.

    Parameters
    ----------
    at : the attachment that carries it, and the stowed cable.
    capacity : m, the whole line, paid out and stowed.
    speed : signal, m/s of unstretched cable. Positive pays out.
    tension : in place of `speed`: the tension in N that it holds. A signal, or a function of SymPy
        symbols, `lambda length, speed: ...`.
    max_tension : signal, N. Above it the winch slips, so `speed=0` makes a brake.
    """

    _massless = True
    at = Checked(not_a_winch)
    capacity = Checked(checks.positive)
    speed = Checked(checks.optional(signal))
    tension = Checked(checks.optional(_tension))
    max_tension = Checked(checks.optional(_force))

    def __init__(
        self,
        at: Any,
        *,
        capacity: float,
        speed: Signal = None,
        tension: Any = None,
        max_tension: Signal = None,
        name: str | None = None,
    ) -> None:
        super().__init__(name)
        self.at, self.capacity = at, capacity
        self.speed, self.tension, self.max_tension = speed, tension, max_tension
        self._check_control()

    def _check_control(self) -> None:
        if self.speed is None and self.tension is None:
            raise ModelError(
                f"{self.label}: it has no speed and no tension. Give one; speed=0 holds the line."
            )
        if self.speed is not None and self.tension is not None:
            raise ModelError(
                f"{self.label}: it has both a speed and a tension. Give only one; for a speed "
                "that gives way under load, give max_tension."
            )

    def _law_arguments(self) -> list[str]:
        return ["tension"] * is_law(self.tension)

    def _law_text(self) -> str:
        if not is_law(self.tension):
            return ""
        from femrigid.components.winch.laws import tension_expression

        law = tension_expression(self.tension)[0]
        # Another machine may round the last digits of a computed gain otherwise.
        return str(law.xreplace({x: x.evalf(12) for x in law.atoms() if x.is_Float}))

    def _check_holds(self, line: str, length: float) -> None:
        if length > self.capacity * (1 + 1e-9):
            raise ModelError(
                f"{line}: length is {length:g} m, but its winch holds {self.capacity:g} m. "
                "Raise capacity or shorten the line."
            )

    def _build(self, context: BuildContext) -> Site:
        self._check_control()
        lines = [part for part in context.model if _winds(part, self)]
        if len(lines) != 1:
            found = " and ".join(map(context.label, lines)) or "no line"
            raise ModelError(
                f"{context.label(self)}: it is the start of {found}. Give it exactly one line."
            )
        return context.site(self.at)

    def _build_line(self, context: BuildContext, line: Any) -> LineParts:
        return build_line(context, self, line)

    def _site(self, context: BuildContext) -> Site:
        raise ModelError(
            f"{context.builder.owner}: it is attached to {context.label(self)}, but a winch can "
            "only be the start of a line. For its mount, use winch.at."
        )

    def _described(self, context: BuildContext) -> np.ndarray:
        return self.at._described(context)


def _winds(part: Component, winch: Winch) -> bool:
    return part._starts_from == "line" and getattr(part, "start", None) is winch
