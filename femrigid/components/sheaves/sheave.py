"""The sheave, as users describe it."""

from typing import Any

from numpy.typing import ArrayLike

from femrigid import _checks as checks
from femrigid._checks import Checked
from femrigid._pickles import public
from femrigid.components.base import Attachment
from femrigid.components.context import BuildContext
from femrigid.components.lines.lines import Tether
from femrigid.components.lines.parts import Guide, LineParts, not_a_winch
from femrigid.components.lines.release import Release
from femrigid.components.sheaves.build import build_line, finish_line
from femrigid.errors import ModelError

_MOST_TURNS = 1000


def _carrier(value: Any, what: str) -> Attachment:
    if isinstance(value, Release):
        remedy = "A Release cannot carry a sheave. Hang the sheave's carrier from it by a line."
        raise checks.refuse(what, value, remedy)
    return not_a_winch(value, what)


def _turns(value: Any, what: str) -> int:
    if checks.non_negative(value, what) % 1 or value > _MOST_TURNS:
        raise checks.refuse(what, value, f"Give a whole number from 0 to {_MOST_TURNS}.")
    return int(value)


@public
class Sheave(Guide):
    """A pulley, a bollard, an eyelet or a trolley, for `Tether(..., sheaves=...)`.

    Its results are `force` (3,), N, world axes: all that the line puts on the carrier; `tension`
    (2,), N, where the rope meets it and leaves it; `length`, m of unstretched line from the start
    to the middle of the wrap; `speed`, m/s of unstretched rope that passes toward the end; `wrap`
    in rad; and `position` and `velocity` of its centre. With a radius, it also has its `axis`
    in world axes, and its `spin` about that in rad/s.

    Parameters
    ----------
    at : the attachment at its centre. Its mass belongs to that carrier.
    radius : m, to the rope's centre line. Zero makes an eyelet or a trolley.
    axis : (3,), world axes at t = 0; needed with a radius. From start to end, the line goes round
        it right-handed. It turns with a body, and otherwise keeps its direction.
    inertia : kg·m², about the axis. The rope turns it without slip.
    friction : Coulomb's coefficient. With it the sheave does not turn, and the rope sticks or
        slides by the capstan law.
    turns : whole turns of rope on it at the start, beyond the least wrap.
    """

    _stage, _massless = 3, True
    _starts_from = "sheave"
    at = Checked(_carrier)
    radius = Checked(checks.non_negative)
    axis = Checked(checks.optional(checks.direction))
    inertia = Checked(checks.non_negative)
    friction = Checked(checks.optional(checks.non_negative))
    turns = Checked(_turns)

    def __init__(
        self,
        at: Any,
        radius: float = 0,
        axis: ArrayLike | None = None,
        *,
        inertia: float = 0,
        friction: float | None = None,
        turns: int = 0,
        name: str | None = None,
    ) -> None:
        super().__init__(name)
        self.at, self.radius, self.axis = at, radius, axis
        self.inertia, self.friction, self.turns = inertia, friction, turns
        self._check()

    @property
    def _has_friction(self) -> bool:
        return bool(self.friction)

    def _check(self) -> None:
        if self.radius and self.axis is None:
            raise ModelError(
                f"{self.label}: radius is {self.radius:g} m, but it has no axis. Give the "
                "direction about which the line goes round it right-handed."
            )
        if self.inertia and self.friction is not None:
            raise ModelError(
                f"{self.label}: inertia is {self.inertia:g} kg·m² and friction is "
                f"{self.friction:g}. Give only one: with friction, a sheave does not turn."
            )
        for name in ("inertia", "turns") if not self.radius else ():
            if value := getattr(self, name):
                remedy = "An eyelet has none: give it a radius and an axis."
                raise checks.refuse(f"{self.label}: {name}", value, remedy)

    def _join(self, model: Any) -> None:
        self._check()

    def _check_line(self, line: Any) -> None:
        if not isinstance(line, Tether):
            raise ModelError(
                f"{line.label}: it cannot run over {self.label}. Only a Tether takes sheaves."
            )
        if kind := "sections" if line._sections else line.cable._special_law:
            raise ModelError(
                f"{line.label}: a line of {kind} cannot run over {self.label}. Let a plain line do "
                "so, and join the rest to that by a PointMass."
            )
        spans, given = len(line.sheaves) + 1, line.segments
        if len(given) != spans if isinstance(given, tuple) else (given or spans) < spans:
            remedy = f"It has {spans} spans: give at least that many, or a count for each."
            raise checks.refuse(f"{line.label}: segments", given, remedy)

    def _build_line(self, context: BuildContext, line: Any) -> LineParts:
        for sheave in line.sheaves:
            sheave._check()
            sheave._line(context)
        return build_line(context, line)

    def _build(self, context: BuildContext) -> None:
        if self is (line := self._line(context)).sheaves[0]:
            finish_line(context, line)

    def _line(self, context: BuildContext) -> Any:
        def lines_by_sheave() -> dict[Sheave, list[Any]]:
            found: dict[Sheave, list[Any]] = {}
            for part in context.model:
                for sheave in getattr(part, "sheaves", ()):
                    found.setdefault(sheave, []).append(part)
            return found

        if self not in context.model:
            raise ModelError(f"{self.label} is not in the model. Add it.")
        lines = context.shared(Sheave, lines_by_sheave).get(self, [])
        if len(lines) != 1:
            found = " and ".join(map(context.label, lines)) or "no line"
            raise ModelError(
                f"{context.label(self)}: it is a sheave of {found}. Give it exactly one line; "
                "several sheaves may share an attachment."
            )
        return lines[0]
