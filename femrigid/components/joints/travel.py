"""Build what a hinge or a slider has along its axis, and read its travel, speed and effort."""

import math
from functools import partial
from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid.components.capabilities import Mass
from femrigid.components.contact.friction import MODES
from femrigid.components.contact.penalty import penalty
from femrigid.components.joints import efforts
from femrigid.components.joints.coupling import Coupling, normals
from femrigid.components.joints.turns import TURN_COUNT
from femrigid.engine.assembled import AssembledSystem
from femrigid.engine.builder import Instances
from femrigid.engine.frames import Frames
from femrigid.errors import ModelError
from femrigid.results import fields
from femrigid.results.fields import FieldInfo
from femrigid.spatial import cross, rotation_matrix

_GIVE = 1e-3  # rad or m: the most that a stop gives
# A stop is a contact of this thickness, or of this fraction of a range that is under 1 rad or m.
_THICKNESS = 5e-3
# Factors on that contact's law. A load may have a far longer lever than the joint's own body, and
# a joint that no weight brings back must not drift off its stop.
_HARDER, _MORE_DAMPED = 3.0, 1000.0


def field_info(turns: bool) -> dict[str, FieldInfo]:
    unit, effort = ("rad", "N m") if turns else ("m", "N")
    return {
        "angle": FieldInfo("rad", interpolation="angle"),
        "offset": fields.LENGTH,
        "travel": FieldInfo(unit, restart=True),
        "speed": FieldInfo(f"{unit}/s"),
        "effort": FieldInfo(effort),
        "friction_history": fields.HISTORY,
    }


class Travel:
    """The free motion of one hinge or slider."""

    def __init__(self, joint: Any, coupling: Coupling) -> None:
        self._joint, self._coupling, self._context = joint, coupling, coupling.context
        # A result must not follow a later change to the joint.
        self._axis, self._initial, self._limits = joint.axis, joint.initial, joint.limits
        self._label, self._marks = self._context.label(joint), normals(joint.axis)
        self._count: Instances | None = None
        self._friction: Instances | None = None
        last_angle = self._count_turns() if joint._turns else 0
        free = joint._drive is None
        # A drive overcomes friction and stops, and the whole effort is the same without them.
        friction = joint.friction * bool(MODES[self._context.regime]) * free
        stopped = free and self._limits is not None
        if joint.effort is not None or joint.stiffness or joint.damping or friction or stopped:
            self._add_effort(last_angle, friction, stopped)
        if self._limits and not free:
            self._context.watchers.append(self._note_overrun)

    def read(self, frames: Frames, force: np.ndarray, torque: np.ndarray) -> dict[str, np.ndarray]:
        a, b = self._coupling.a, self._coupling.b
        axis, zero, quarter = a.turned(frames, self._axis, *self._marks)
        if self._count:
            spoke, last = b.turned(frames, self._marks[0])[0], frames.output(self._count)[:, 0, 0]
            angle = np.arctan2(np.vecdot(spoke, quarter), np.vecdot(spoke, zero))
            moved = angle + math.tau * np.round((last - angle) / math.tau)
            found, first, second, load = {"angle": angle}, a.rotation, b.rotation, torque
        else:
            moved = np.vecdot(axis, (frames.q[:, b.point] - frames.q[:, a.point])[:, :3])
            found, first, second, load = {"offset": moved}, a.point, b.point, force
        found["travel"] = self._initial + moved
        found["speed"] = np.vecdot(axis, (frames.v[:, second] - frames.v[:, first])[:, :3])
        found["effort"] = np.vecdot(axis, load)
        if self._friction:
            found["friction_history"] = frames.output(self._friction)[:, 0, -1:]
        return found

    def _count_turns(self) -> int:
        """Returns the row of `System.signals` that holds the last angle."""
        context, joint, coupling = self._context, self._joint, self._coupling
        angle = 0.0 if joint.angle is None else context.sample([joint.angle], "angle")[0, 0]
        if hasattr(context.records.get(joint), "travel"):
            angle = float(context.start(joint, "travel", np.zeros(()))) - self._initial
        (row,) = context.builder.signal_rows([angle])
        nodes = coupling.a.rotation, coupling.b.rotation
        count = context.builder.add(TURN_COUNT, nodes, coupling.dial(self._axis), [row])

        def begin(assembled: AssembledSystem) -> None:
            assembled.system.signals[row, 1], count.batch.outputs[count.rows] = context.time, angle

        self._count = count
        context.before_pattern.insert(0, begin)
        return int(row)

    def _add_effort(self, last_angle: int, friction: float, stopped: bool) -> None:
        context, joint, coupling = self._context, self._joint, self._coupling
        a, b, turns = coupling.a, coupling.b, joint._turns
        nodes = [a.rotation, b.rotation] if turns else [a.point, b.point]
        row = np.zeros(efforts.COLUMNS)
        row[: efforts.STOP] = (
            *coupling.dial(self._axis),
            *(turns, self._initial, joint.stiffness, joint.damping, friction),
            MODES[context.regime],
            *(self._limits if stopped else (-math.inf, math.inf)),
            *(nodes if turns else (context.builder.sites[node].point for node in nodes)),
        )
        if stopped:
            row[efforts.STOP : efforts.STATE] = self._stop_law()
        row[efforts.STATE] = context.history(joint, "friction_history", 1)[0]
        row[efforts.TRAVEL] = math.nan
        signals = (
            *context.signals([0.0 if joint.effort is None else joint.effort], "effort"),
            *context.signals([joint.rest], "rest"),
            last_angle,
        )
        element = efforts.STOPPED_EFFORT if stopped else efforts.EFFORT
        part = context.builder.add(element, [*nodes, a.rotation], row, signals)
        coupling.torques.append(part)
        self._friction = part if friction else None
        context.afterwards.append(partial(self._begin, part))

    def _begin(self, part: Instances, assembled: AssembledSystem) -> None:
        row = part.batch.parameters[part.rows.start]
        if math.isnan(row[efforts.TRAVEL]):  # one call serves the whole batch
            assembled.place()
            efforts.commit(assembled.system, part.batch)
        travel, lower, upper = row[[efforts.TRAVEL, efforts.LOWER, efforts.UPPER]]
        if not lower - _GIVE < travel < upper + _GIVE:
            remedy = f"Start within its limits, {lower:g} to {upper:g}, or widen them."
            raise checks.refuse(f"{self._label}: travel in the starting state", travel, remedy)

    def _stop_law(self) -> tuple[float, ...]:
        """That of a contact on the lighter body; for a hinge, at its radius of gyration."""
        context, joint = self._context, self._joint
        bodies = (body for body in (joint.a, joint.b) if body in context.model)
        own = [mass for body in bodies for mass in context.of(body, Mass) if mass.mass]
        masses = own or [mass for _, mass in context.having(Mass) if mass.mass]
        if not masses:
            raise ModelError(f"{self._label}: it has limits, but no body has mass. Give one some.")
        levers = [(x.mass, self._gyration(x) if joint._turns else 1.0) for x in masses]
        mass, lever = min(levers, key=lambda pair: pair[0] * pair[1] ** 2)
        thickness = _THICKNESS * np.clip(self._limits[1] - self._limits[0], 1e-3, 1.0)
        law = penalty(context, mass, thickness * lever)
        return (
            law.stiffness * lever**2,
            law.damping * lever * _MORE_DAMPED,
            law.stage_depth / lever,
            law.ratio * _HARDER,
        )

    def _gyration(self, mass: Mass) -> float:
        """m: a body's radius of gyration about the axis."""
        context, builder, a = self._context, self._context.builder, self._coupling.a
        axis = rotation_matrix(builder.start(a.rotation)[0]) @ a.fixed(self._axis)[0]
        arm = builder.start(mass.point)[0, :3] - context.motion(builder.sites[a.point])[0]
        square = np.sum(cross(axis, arm) ** 2)
        if mass.inertia is not None:
            own = axis @ rotation_matrix(builder.start(mass.rotation)[0])
            square += own @ mass.inertia @ own / mass.mass
        return math.sqrt(square) or 1.0

    def _note_overrun(self, frames: Frames, _: np.ndarray) -> None:
        none, (lower, upper) = np.zeros(3), self._limits
        travel = self.read(frames, none, none)["travel"]
        if (beyond := (travel < lower - _GIVE) | (travel > upper + _GIVE)).any():
            self._context.watchers.remove(self._note_overrun)
            checks.warn(
                f"{self._label} is driven to a travel of {travel[beyond][0]:.4g} at t = "
                f"{frames.time[beyond][0]:g} s, past its limits of {lower:g} to {upper:g}. No stop "
                "holds a drive: keep its signal within them."
            )
