"""Springs, forces and torques."""

from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid._checks import Checked
from femrigid._pickles import public
from femrigid.components.base import Component, attachment
from femrigid.components.bodies.bodies import Body, jointed
from femrigid.components.context import BuildContext
from femrigid.components.loads.kernels import FORCE, SPRING, TORQUE
from femrigid.components.signals.signals import vector_signal
from femrigid.engine.builder import Instances
from femrigid.engine.frames import Frames
from femrigid.engine.system import UPRIGHT
from femrigid.errors import ModelError
from femrigid.results import fields
from femrigid.results.fields import FieldInfo

_FIELDS = {
    "tension": fields.TENSION,
    "length": fields.LENGTH,
    "force": fields.FORCE,
    "torque": fields.TORQUE,
    "nodes": fields.LOCATION,
    "velocities": FieldInfo("m/s", "xyz"),
    "rest_length": FieldInfo("m", restart=True),
    "peak_tension": fields.TENSION,
}


class Strut(Component):
    """Something massless that pushes and pulls along the line between two attachments."""

    _massless = True
    start = Checked(attachment)
    end = Checked(attachment)
    length: Any

    def _build(self, context: BuildContext) -> None:
        sites = [context.site(self.start), context.site(self.end)]
        if sites[0] == sites[1]:
            raise ModelError(f"{context.label(self)}: both ends are {self.start!r}. Move one.")
        gap = float(np.linalg.norm(context.motion(sites[1])[0] - context.motion(sites[0])[0]))
        length = self.length
        if length is None:
            length = float(getattr(context.records.get(self), "rest_length", gap))
        for site in sites:
            context.builder.judge_by(site, max(gap, length))
        nodes = [context.builder.dependent(site) for site in sites]
        strut, ends = self._add(context, nodes, length, gap), slice(nodes[0], nodes[1] + 1)

        def read(frames: Frames) -> dict[str, np.ndarray]:
            tension, length = frames.output(strut)[:, 0].T
            return {
                "tension": tension,
                "length": length,
                "force": frames.force[:, nodes[1], :3],
                "nodes": frames.position(ends),
                "velocities": frames.velocity(ends),
            }

        context.report(self, "strut", read, _FIELDS, {"peak_tension": strut}, rest_length=length)

    def _add(self, context: BuildContext, nodes: list[int], length: float, gap: float) -> Instances:
        raise NotImplementedError


@public
class Spring(Strut):
    """A massless spring and damper that pushes and pulls.

    Its results are `tension` in N, `length` in m, `force` on its end, `nodes` and
    `velocities` of its two ends, `rest_length` and `peak_tension`.

    Parameters
    ----------
    start, end : attachments.
    stiffness : N/m.
    damping : N·s/m.
    length : m, at rest; by default the distance between the ends at t = 0.
    """

    stiffness = Checked(checks.non_negative)
    damping = Checked(checks.non_negative)
    length = Checked(checks.optional(checks.non_negative))

    def __init__(
        self,
        start: Any,
        end: Any,
        stiffness: float,
        *,
        damping: float = 0,
        length: float | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(name)
        self.start, self.end, self.length = start, end, length
        self.stiffness, self.damping = stiffness, damping

    def _add(self, context: BuildContext, nodes: list[int], length: float, gap: float) -> Instances:
        if gap == 0 < length:
            raise ModelError(
                f"{context.label(self)}: length is {length:g} m, but its ends are at the same "
                "place, so it has no direction to push in. Move one end."
            )
        return context.builder.add(
            SPRING, nodes, [length, self.stiffness, self.damping], monitored=()
        )


class _Load(Component):
    _massless = True
    value = Checked(vector_signal)
    frame = Checked(checks.one_of("world", "body"))

    def _add(
        self, context: BuildContext, element: Any, node: int, rotation: int, field: str
    ) -> None:
        axes = rotation if self.frame == "body" else UPRIGHT
        load = context.builder.add(
            element, [node, axes], signals=context.signals(self.value, "value")
        )
        context.report(self, "load", lambda frames: {field: frames.output(load)[:, 0]}, _FIELDS)


@public
class Force(_Load):
    """A force on an attachment. Its result is `force`, in world axes.

    Parameters
    ----------
    at : an attachment.
    value : vector signal, N.
    frame : "world", or "body" for a force that turns with the body, as a thruster's does.
    """

    at = Checked(attachment)

    def __init__(
        self, at: Any, value: Any, *, frame: str = "world", name: str | None = None
    ) -> None:
        super().__init__(name)
        self.at, self.value, self.frame = at, value, frame

    def _build(self, context: BuildContext) -> None:
        site = context.site(self.at)
        if self.frame == "body" and site.rotation < 0:
            raise ModelError(
                f"{context.label(self)}: frame is 'body', but {self.at!r} is not on a body. "
                "Attach it with body.point(...), or use frame='world'."
            )
        self._add(context, FORCE, context.builder.dependent(site), site.rotation, "force")


@public
class Torque(_Load):
    """A torque on a body. Its result is `torque`, in world axes.

    Parameters
    ----------
    body : a body.
    value : vector signal, N·m.
    frame : "world", or "body" for a torque that turns with the body.
    """

    body = Checked(jointed(Body, "a RigidBody"))

    def __init__(
        self, body: Body, value: Any, *, frame: str = "world", name: str | None = None
    ) -> None:
        super().__init__(name)
        self.body, self.value, self.frame = body, value, frame

    def _build(self, context: BuildContext) -> None:
        rotation = context.parts(self.body).rotation
        self._add(context, TORQUE, rotation, rotation, "torque")
