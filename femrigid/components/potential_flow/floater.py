"""One body of a `PotentialFlow`: where its data lie in a build, and its hydrostatics."""

import math
from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid.components.bodies.bodies import BodyPoint
from femrigid.components.capabilities import Hull, Mass, Volume
from femrigid.components.context import BuildContext
from femrigid.components.potential_flow.data import HydroData, by_body
from femrigid.components.potential_flow.kernels import HYDROSTATICS
from femrigid.components.water.ambient import Ambient
from femrigid.engine.builder import Instances
from femrigid.engine.frames import Frames
from femrigid.errors import ModelError
from femrigid.results import fields
from femrigid.spatial import rigid_map, rotation_matrix

LOAD_FIELDS = {"force": fields.FORCE, "torque": fields.TORQUE}
RESTORED = slice(2, 5)  # heave, roll and pitch
_STEEPEST = math.radians(30)  # at rest, beyond which linear hydrostatics mean little


def yaw_of(rotation: np.ndarray) -> float:
    """As `laws` takes it: the turn about z that remains after the least tilt."""
    return math.atan2(rotation[1, 0] - rotation[0, 1], rotation[0, 0] + rotation[1, 1])


class Loaded:
    """A point on a body that takes loads, and their sum about the body's origin."""

    def __init__(self, context: BuildContext, body: Any, offset: np.ndarray) -> None:
        self.site, self.offset = context.site(BodyPoint(body, offset)), offset
        self.nodes = context.builder.dependent(self.site), self.site.rotation
        self.torques: list[tuple[Instances, Any]] = []  # each with the rows that act here
        # A driven body has none, nor has an interface of a flexible one.
        self.mass: Any = next((x for x in context.of(body, Mass) if x.rotation >= 0), None)

    def own_inertia(self) -> np.ndarray:
        """The body's mass matrix `(6, 6)` about the point, in its own axes."""
        lever = rigid_map(-np.array(self.site.offset))
        return self.mass.mass * lever.T @ lever + np.pad(self.mass.inertia, (3, 0))

    def read(self, frames: Frames) -> tuple[np.ndarray, np.ndarray]:
        """The force and the torque `(frames, 3)`, in world axes."""
        force = frames.force[:, self.nodes[0], :3]
        torque = np.cross(rotation_matrix(frames.q[:, self.nodes[1]]) @ self.offset, force)
        for instances, rows in self.torques:
            torque += frames.output(instances)[:, rows, -3:].sum(axis=1)
        return force, torque


class Floater(Loaded):
    """Body number `index` of the data. Its loads act at the data's `center`."""

    def __init__(
        self,
        context: BuildContext,
        water: Ambient,
        data: HydroData,
        index: int,
        body: Any,
        origin: np.ndarray,
    ) -> None:
        count, self.label = data._count(context.builder.owner), context.label(body)
        self.center, centre = (
            by_body(x, count, (3,), "")[index] for x in (data.center, data.center_of_buoyancy)
        )
        super().__init__(context, body, origin + self.center)
        self._context, self._water, self._data, self.index = context, water, data, index
        self._owner, self.modes = context.builder.owner, slice(6 * index, 6 * index + 6)
        self.buoyancy_arm, self.level = centre - self.center, water.surface + self.center[2]
        position, rotation = body._pose(context)
        # The x, y and yaw at which the model puts it.
        self.pose = np.array([*(position + rotation @ self.offset)[:2], yaw_of(rotation)])

        shapes = context.of(body, Volume, Hull)
        self.has_own_buoyancy = any(isinstance(x, Hull) or x.volume for x in shapes)
        if data.volume is None and not self.has_own_buoyancy:
            raise ModelError(
                f"{self._owner}: the data have no volume, and {self.label} has no buoyancy of its "
                "own. Give load_hydro the volume that the hull displaces, or set data.volume."
            )
        volume = 0.0 if self.has_own_buoyancy else np.ravel(data.volume)[index]
        self.displaced = water.density * volume  # kg

    @property
    def frame_origin(self) -> complex:
        """The x + iy at which the model puts the data's origin."""
        return complex(*self.pose[:2]) - complex(*self.center[:2]) * np.exp(1j * self.pose[2])

    def inertia(self) -> np.ndarray:
        """`(6, 6)`, about `center`. A driven body counts as a ball of the water it displaces."""
        if self.mass is None:
            mass = self.displaced or abs(self._data.added_mass[:, :3, :3]).max(initial=0) or 1.0
            return mass * np.diag(np.repeat([1, 0.15 * (mass / self._water.density) ** (2 / 3)], 3))
        return self.own_inertia()

    def add_hydrostatics(self) -> None:
        if self.has_own_buoyancy:
            return
        data, builder, stiffness = self._data, self._context.builder, np.zeros((3, 3))
        if data.stiffness is not None:
            stiffness = data.stiffness[self.modes, self.modes][RESTORED, RESTORED]
            stiffness = (stiffness + stiffness.T) / 2 * self._water.density / data.density
        lacks = data.stiffness is None or (
            not stiffness[0, 0] and data._pierces_surface(self.index)
        )
        if self.mass and lacks:
            checks.warn(
                f"{self._owner}: the data have no hydrostatic stiffness for {self.label}, so its "
                "buoyancy stays the same at any draft. Set data.stiffness, or make the body by "
                "from_mesh."
            )
        lift = -builder.gravity[0, 2] * self.displaced
        parameters = self.level, lift, *self.buoyancy_arm[:2], *stiffness.ravel()
        self.torques.append((builder.add(HYDROSTATICS, self.nodes, parameters), slice(None)))
        if self.mass and lift > 0:
            self._watch(lift / stiffness[0, 0] if stiffness[0, 0] > 0 else math.inf)

    def _watch(self, draft: float) -> None:
        """Warn once of a pose that linear hydrostatics do not reach. `draft` is the mean one."""
        context, (point, turn), warned = self._context, self.nodes, False
        # Waves may lift it by their own height, and it may swing to twice the limits at rest.
        crest = math.sqrt(8 * (self._water.waves[:, 0] ** 2).sum())
        swing = 2 if context.regime == "motion" else 1

        def look(frames: Frames, *_: Any) -> bool:
            nonlocal warned
            heaves = frames.position(point)[:, 2] - self.level
            tilts = np.arccos(np.clip(rotation_matrix(frames.q[:, turn])[:, 2, 2], -1, 1))
            far = (abs(heaves) > swing * (draft + crest)) | (tilts > swing * _STEEPEST)
            if far.any() and not warned:
                warned, k = True, far.argmax()
                when = f"at t = {frames.time[k]:.6g} s" if context.regime == "motion" else "at rest"
                checks.warn(
                    f"{self._owner}: {when} {self.label} lies {abs(heaves[k]):.3g} m "
                    f"{'above' if heaves[k] > 0 else 'below'} the data's level pose, and tilts by "
                    f"{math.degrees(tilts[k]):.0f}°. The data do not hold there. Check its mass "
                    "and its centre of mass, the volume, and origin."
                )
            return False

        context.watchers.append(look)
        context.at_rest.append(lambda assembled: look(Frames.now(assembled)))
