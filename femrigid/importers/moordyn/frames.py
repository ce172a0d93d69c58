"""The frames in which a MoorDyn file gives its coordinates."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from femrigid import _checks as checks
from femrigid.components.bodies.bodies import WORLD, Body, DrivenBody
from femrigid.components.bodies.driven import euler_turn
from femrigid.components.signals.compiler import sample
from femrigid.components.signals.signals import Input, Table, signal, vector_signal
from femrigid.errors import ModelError
from femrigid.importers.moordyn.tables import Tables
from femrigid.spatial import quaternion_product, rotation_matrix


class Pose(NamedTuple):
    position: np.ndarray = np.zeros(3)
    orientation: np.ndarray = np.array([1.0, 0, 0, 0])

    @property
    def axes(self) -> np.ndarray:
        return rotation_matrix(self.orientation)

    def point(self, where: ArrayLike) -> np.ndarray:
        return self.position + self.axes @ where

    def then(self, inner: "Pose") -> "Pose":
        """The pose of a frame that is given in this one."""
        turn = quaternion_product(self.orientation, inner.orientation)
        return Pose(self.point(inner.position), turn)


class Frame(NamedTuple):
    carrier: Any  # `WORLD`, or a body with nodes of its own
    local: Pose = Pose()  # in the carrier's frame
    world: Pose = Pose()  # at t = 0

    def then(self, inner: Pose) -> "Frame":
        return Frame(self.carrier, self.local.then(inner), self.world.then(inner))


def frame_of(body: Any) -> Frame:
    if not isinstance(body, DrivenBody):
        return Frame(body, world=Pose(body.position, body.orientation))
    values = sample((*body.position, *body.angles), 0.0, f"{body.label}: its motion")[0]
    return Frame(body, world=Pose(values[:3], euler_turn(values[3:], np.zeros(3))[0]))


def platforms_of(platform: Any, motion: Any, name: str) -> list[Body]:
    """Check the arguments of `load_moordyn` that say what carries the coupled things."""
    if motion is not None:
        if platform is not None:
            raise ModelError(
                "load_moordyn: platform and motion are both given. Give only one; a DrivenBody is "
                "a platform with a motion."
            )
        return [_driven(motion, name)]
    bodies = list(platform) if isinstance(platform, list | tuple) else [platform]
    if platform is None:
        return []
    if not bodies or not all(isinstance(x, Body) and hasattr(x, "position") for x in bodies):
        remedy = "Give a RigidBody or a DrivenBody, or a list with one for each turbine."
        raise checks.refuse("load_moordyn: platform", platform, remedy)
    return bodies


def _driven(motion: Any, name: str) -> DrivenBody:
    what = "load_moordyn: motion"
    if isinstance(motion, Table | Input):
        return DrivenBody(vector_signal(motion, what), name=name)
    try:
        parts = [] if isinstance(motion, str) else list(motion)
    except TypeError:
        parts = []
    if len(parts) not in (3, 6):
        remedy = "Give three signals (x, y, z), or six (x, y, z, roll, pitch, yaw)."
        raise checks.refuse(what, motion, remedy)
    signals = [signal(part, f"{what}[{k}]") for k, part in enumerate(parts)]
    return DrivenBody(signals[:3], angles=signals[3:] or (0, 0, 0), name=name)


def outer_frames(
    file: str, tables: Tables, platforms: list[Body], by_motion: bool
) -> dict[tuple[str, int], Frame]:
    """By the kind and the number of a `Holder`, for all but the file's own bodies."""
    frames = [frame_of(body) for body in platforms]
    found = {("turbine", k): frame for k, frame in enumerate(frames * (not by_motion), 1)}
    found |= dict.fromkeys([("free", 0), ("world", 0)], Frame(WORLD))
    if len(frames) < 2:
        found["coupled", 0] = frames[0] if frames else Frame(WORLD)
    for item in tables.held:
        kind, number, _ = item.holder
        if kind == "turbine" and (kind, number) not in found:
            raise item.row.error(
                f"it is on turbine {number}. Give load_moordyn a list of {number} or more bodies "
                "as platform, one for each turbine."
            )
        if kind == "coupled" and len(frames) > 1:
            raise item.row.error(
                f"it is coupled, but platform has {len(frames)} bodies. Say which, as Turbine1."
            )
    if frames and not any(item.holder.kind in ("coupled", "turbine") for item in tables.held):
        purpose = "motion to move" if by_motion else "the platform to carry"
        raise ModelError(f"{file} has no coupled point or body for {purpose}. Mark one as Coupled.")
    return found
