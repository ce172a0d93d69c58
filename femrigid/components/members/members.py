"""A slender member of a body in water."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from femrigid import _checks as checks
from femrigid._checks import Checked
from femrigid._pickles import public
from femrigid.components.base import Component
from femrigid.components.bodies.bodies import WORLD, Body, jointed
from femrigid.components.context import BuildContext
from femrigid.components.members.build import cylinder, draw_on_body, immerse
from femrigid.components.water.ambient import ambient
from femrigid.engine.frames import Frames
from femrigid.errors import ModelError
from femrigid.results import fields
from femrigid.results.fields import FieldInfo

_FIELDS = {
    "force": fields.FORCE,
    "torque": fields.TORQUE,
    "peak_force": FieldInfo("N"),
    "vertices": FieldInfo("m", "xyz", internal=True),
    "triangles": FieldInfo(internal=True),
}


def _per_end(value: Any, what: str) -> np.ndarray:
    remedy = "Give one number, or two for the start and the end; finite and not negative."
    both = checks.array([value] * 2 if np.isscalar(value) else value, what, (2,), remedy)
    if both.min() < 0:
        raise checks.refuse(what, value, remedy)
    return both


@public
class Member(Component):
    """A massless, sealed cylinder on a body, wet up to the moving surface.

    It feels the water's pressure, and drag, added mass and slamming by Morison's equation. Its
    results are `force` in N and `torque` in N·m: the whole load, in world axes, about the body's
    origin. `peak_force` `(1,)` is the greatest size of that force, between frames too.

    Parameters
    ----------
    body : a `RigidBody`; or a `DrivenBody` or `WORLD`, which it does not move.
    start, end : (3,), m, the centres of its ends in the body's frame.
    diameter : m.
    normal_drag : Cd across it, on diameter × length.
    normal_added_mass : Ca across it, on its volume.
    end_drag : Cd along it, on the area of an end. One value, or two for the start and the end.
    end_added_mass : Ca along it, on the volume of a hemisphere on an end; likewise. A thin disc
        has 2/π on each face.
    slam : Cs at the first instant of entry, on diameter × length. Campbell and Weynberg's is 5.15.
    drag_only : keep just drag and slamming, where a mesh or a `PotentialFlow` gives the rest.
    """

    _massless = True
    body = Checked(jointed(Body | type(WORLD), "a RigidBody, a DrivenBody or WORLD"))
    start = Checked(checks.vector)
    end = Checked(checks.vector)
    diameter = Checked(checks.positive)
    normal_drag = Checked(checks.non_negative)
    normal_added_mass = Checked(checks.non_negative)
    end_drag = Checked(_per_end)
    end_added_mass = Checked(_per_end)
    slam = Checked(checks.non_negative)
    drag_only = Checked(lambda value, what: bool(checks.flag(value, what)))

    def __init__(
        self,
        body: Any,
        start: ArrayLike,
        end: ArrayLike,
        diameter: float,
        *,
        normal_drag: float = 1.2,
        normal_added_mass: float = 1,
        end_drag: ArrayLike = 0,
        end_added_mass: ArrayLike = 0,
        slam: float = 0,
        drag_only: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__(name)
        self.body, self.start, self.end, self.diameter = body, start, end, diameter
        self.normal_drag, self.normal_added_mass = normal_drag, normal_added_mass
        self.end_drag, self.end_added_mass = end_drag, end_added_mass
        self.slam, self.drag_only = slam, drag_only
        self._check_length(self.label)

    def _check_length(self, label: str) -> None:
        if np.linalg.norm(self.end - self.start) <= 1e-9 * self.diameter:
            raise ModelError(
                f"{label}: start and end are both at {tuple(self.start.tolist())}, so it has no "
                "axis. Move one; give a disc its thickness."
            )

    def _wetted(self) -> list[Any]:
        return [] if self.drag_only else [self.body]

    def _build(self, context: BuildContext) -> None:
        self._check_length(context.label(self))
        site, water, loads = self.body._site(context, self.start), ambient(context), None
        if water:
            loads = immerse(context, self, site, water)
        else:
            checks.warn(
                f"{context.label(self)} does nothing, because the model has no water. Add a Water."
            )

        def read(frames: Frames) -> dict[str, np.ndarray]:
            found = frames.output(loads)[:, 0] if loads else np.zeros((len(frames.time), 7))
            return {"force": found[:, 1:4], "torque": found[:, 4:]}

        peaks = {"peak_force": loads} if loads else {}
        if self.body is WORLD:
            vertices, triangles = cylinder(self)
            context.report(
                self, "obstacle", read, _FIELDS, peaks, vertices=vertices, triangles=triangles
            )
            return
        context.report(self, "load", read, _FIELDS, peaks)
        drawn = context.shared(Member, lambda: _drawn(context)).get(self.body, [None])
        if drawn[0] is self:
            draw_on_body(context, drawn)


def _drawn(context: BuildContext) -> dict[Any, list[Member]]:
    """The members of each body, less those that its mesh shows already."""
    found: dict[Any, list[Member]] = {}
    for part in context.model:
        if isinstance(part, Member) and not (part.drag_only and part.body.mesh is not None):
            found.setdefault(part.body, []).append(part)
    return found
