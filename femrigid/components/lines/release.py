"""An attachment that lets go of its lines: a hook, a weak link, or the place of a failure."""

import math
from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid._checks import Checked
from femrigid._pickles import public
from femrigid.components.base import Attachment, Component
from femrigid.components.capabilities import Segments
from femrigid.components.context import BuildContext
from femrigid.components.lines.parts import not_a_winch
from femrigid.components.lines.trigger import RELEASE, TIME_TOLERANCE, Trigger
from femrigid.engine.assembled import AssembledSystem
from femrigid.engine.builder import Site
from femrigid.engine.frames import Frames
from femrigid.errors import ModelError
from femrigid.results import fields
from femrigid.results.fields import FieldInfo

_FIELDS = {
    "position": fields.LOCATION,
    "velocity": FieldInfo("m/s", "xyz"),
    "force": fields.FORCE,
    "released": FieldInfo(interpolation="step", restart=True),
    "released_at": fields.HISTORY,
}


def _mount(value: Any, what: str) -> Attachment:
    if isinstance(value, Release):
        raise checks.refuse(what, value, "Give one Release both a time and a max_tension instead.")
    return not_a_winch(value, what)


@public
class Release(Component, Attachment):
    """An attachment for the ends of lines, which lets go of its mount for good.

    Lines that share it stay joined to each other. `equilibrium` and `modes` hold it shut.

    Its results are `position` and `velocity`; `force` (3,), N, world axes, on its mount;
    `released`; and the scalar `release_time`, s, which is NaN while it holds.

    Parameters
    ----------
    at : the attachment that it is mounted on.
    time : s. It lets go then.
    max_tension : N. It lets go once the size of any one line's force on it reaches this.
    """

    _massless = True
    at = Checked(_mount)
    time = Checked(checks.optional(checks.number))
    max_tension = Checked(checks.optional(checks.positive))

    def __init__(
        self,
        at: Any,
        *,
        time: float | None = None,
        max_tension: float | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(name)
        self.at, self.time, self.max_tension = at, time, max_tension

    def _site(self, context: BuildContext) -> Site:
        return context.parts(self)

    def _described(self, context: BuildContext) -> np.ndarray:
        return self.at._described(context)

    def _build(self, context: BuildContext) -> Site:
        # What holds on to it is known by this very object, which is equal to the mount's site.
        site = Site(*context.site(self.at))
        hook = _Hook(time=math.inf if self.time is None else self.time, accepted_time=-math.inf)
        hook.max_tension, hook.node = self.max_tension or math.inf, context.builder.dependent(site)
        outputs = context.builder.add(RELEASE, [hook.node], batch=hook)
        context.before_pattern.insert(0, lambda assembled: self._begin(context, hook, site))

        def read(frames: Frames) -> dict[str, np.ndarray]:
            released, since = frames.output(outputs)[:, 0].T
            return {
                "position": frames.position(hook.node),
                "velocity": frames.velocity(hook.node),
                "force": frames.force[:, hook.held, :3].sum(axis=1) * (1 - released[:, None]),
                "released": released,
                "released_at": since,
            }

        context.report(self, "point", read, _FIELDS)
        return site

    def _begin(self, context: BuildContext, hook: "_Hook", site: Site) -> None:
        builder, label = context.builder, context.label(self)
        hook.held = [node for node, x in builder.sites.items() if x is site and node != hook.node]
        lines = [line for _, line in context.having(Segments)]
        if any(line.winch and line.winch.mount in hook.held for line in lines):
            raise ModelError(f"{label} cannot carry a Winch. Put it at the other end of the line.")
        hook.ends = [node for line in lines for node in line.nodes[[0, -1]] if node in hook.held]
        if not len(hook.ends):
            raise ModelError(f"{label} holds no line. Make it the start or the end of one.")
        builder.range_of(hook.node).size = min(builder.range_of(end).size for end in hook.ends)
        record = context.records.get(self)
        if record is not None and np.any(record.fields.get("released", 0)):
            system = context.assembled.system
            system.q[hook.node], system.v[hook.node] = builder.start(hook.ends[0])
            hook.let_go(context.assembled, float(record.released_at))
            context.assembled.build_pattern()


class _Hook(Trigger):
    def on_event(self, assembled: AssembledSystem, row: int, column: int) -> str | None:
        if self.outputs[0, 0]:
            return None
        now = assembled.system.time
        on_time = abs(now - self.time) <= TIME_TOLERANCE * (1 + abs(now))
        self.let_go(assembled, self.time if on_time else now)
        return "release"

    def let_go(self, assembled: AssembledSystem, time: float) -> None:
        assembled.release(self.node)
        assembled.reattach(self.held, self.node)
        self.outputs[0] = 1.0, time
