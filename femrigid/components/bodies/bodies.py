"""Bodies: free ones, driven ones, and the world."""

import os
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from femrigid import _checks as checks
from femrigid._checks import Checked
from femrigid._pickles import public
from femrigid.components.base import Attachment, Component
from femrigid.components.bodies.driven import driven_site, euler_turn, level_point, motion_table
from femrigid.components.bodies.inertia import inertia_of
from femrigid.components.bodies.kernels import MASS, ROTARY_INERTIA
from femrigid.components.bodies.points import first_inputs, first_value
from femrigid.components.bodies.rao import Rao
from femrigid.components.capabilities import Collider, Hull, Mass, Volume
from femrigid.components.context import BuildContext
from femrigid.components.signals.signals import vector_signal
from femrigid.engine.builder import Site
from femrigid.engine.frames import Frames
from femrigid.engine.system import UPRIGHT
from femrigid.errors import MeshError, ModelError
from femrigid.fem.properties import mass_properties
from femrigid.mesh import Mesh, load_mesh
from femrigid.results import fields
from femrigid.results.fields import FieldInfo
from femrigid.spatial import euler_angles, rigid_motion, rotation_matrix

BODY_FIELDS = {
    "position": fields.POSITION,
    "velocity": fields.VELOCITY,
    "orientation": FieldInfo("", "wxyz", "quaternion", restart=True),
    "angular_velocity": FieldInfo("rad/s", "xyz", restart=True),
    "center_of_mass": fields.LOCATION,
    "mass": FieldInfo("kg"),
    "inertia": FieldInfo("kg m^2"),
    "vertices": fields.LOCATION,
    "triangles": FieldInfo(),
    "first_position": fields.POSITION,
    "first_angles": FieldInfo("rad", restart=True),
}


def mesh_or_path(value: Any, what: str) -> Mesh:
    if isinstance(value, str | os.PathLike):
        return load_mesh(value)
    return checks.instance(Mesh, "a Mesh, or the path of a mesh file")(value, what)


class Frame:
    """Anything with axes of its own, to which joints attach."""

    mesh: Any = None
    _takes_no_joint = ""  # the remedy, if joints and torques must go elsewhere

    def point(self, where: ArrayLike | str = (0, 0, 0)) -> "BodyPoint":
        """An attachment at `where`: (3,), m, in the body's frame, or a node set of its mesh."""
        what = f"{getattr(self, 'label', self)}: point"
        if not isinstance(where, str):
            return BodyPoint(self, checks.vector(where, what))
        if self.mesh is None:
            raise checks.refuse(
                what, where, "A body without a mesh has no node sets: give (x, y, z)."
            )
        try:
            return BodyPoint(self, self.mesh.node_set_center(where))
        except MeshError as error:
            raise MeshError(f"{what}: {error}") from None

    def _site(self, context: BuildContext, offset: np.ndarray) -> Site:
        """The site at `offset` in this frame."""
        origin = context.parts(self)  # type: ignore[arg-type]
        return origin._replace(offset=tuple(origin.offset + offset))

    def _pose(self, context: BuildContext) -> tuple[np.ndarray, np.ndarray]:
        """The world position of the origin, and the rotation matrix, at t = 0."""
        raise NotImplementedError


def jointed(kind: Any, description: str) -> checks.Check:
    """The check of a body that a joint, a torque or a member acts on at one place."""

    def check(value: Any, what: str) -> Frame:
        if remedy := checks.instance(kind, description)(value, what)._takes_no_joint:
            raise checks.refuse(what, value, remedy)
        return value

    return check


class BodyPoint(Attachment):
    offset = Checked(checks.vector)

    def __init__(self, body: Frame, offset: np.ndarray) -> None:
        self._owner, self.offset = body, offset

    def __repr__(self) -> str:
        return f"{self._owner!r}.point({tuple(self.offset.tolist())})"

    def _site(self, context: BuildContext) -> Site:
        return self._owner._site(context, self.offset)

    def _described(self, context: BuildContext) -> np.ndarray:
        position, rotation = self._owner._pose(context)
        return position + rotation @ self.offset


class _World(Frame):
    def __repr__(self) -> str:
        return "WORLD"

    def __reduce__(self) -> str:
        return "WORLD"

    def _site(self, context: BuildContext, offset: np.ndarray) -> Site:
        return Site(int(context.builder.points([context.local(offset)], free=False)[0]), UPRIGHT)

    def _pose(self, context: BuildContext) -> tuple[np.ndarray, np.ndarray]:
        return np.zeros(3), np.eye(3)


WORLD = _World()
WORLD.__module__ = "femrigid"  # where a pickle finds it


class Body(Component, Frame):
    """Its build step gives the `Site` of its frame's origin, on a point at its centre of mass."""

    _massless = True
    mesh = Checked(checks.optional(mesh_or_path))

    def _cannot_touch(self) -> str | None:
        return "It has no shape. Give it a mesh." if self.mesh is None else None

    def _report(self, context: BuildContext, origin: Site, **constants: Any) -> None:
        point, turn, centred = origin.point, origin.rotation, not any(origin.offset)

        def arm(frames: Frames) -> np.ndarray:
            return rotation_matrix(frames.q[:, turn]) @ origin.offset

        def position(frames: Frames) -> np.ndarray:
            return frames.position(point) if centred else frames.position(point) + arm(frames)

        def velocity(frames: Frames) -> np.ndarray:
            own = frames.velocity(point)
            return own if centred else rigid_motion(own, frames.v[:, turn, :3], arm(frames))

        read = {
            "position": position,
            "velocity": velocity,
            "orientation": lambda frames: frames.q[:, turn],
            "angular_velocity": lambda frames: frames.v[:, turn, :3],
            "center_of_mass": lambda frames: frames.position(point),
        }
        context.declare(self, Collider(origin, mesh=self.mesh))
        if self.mesh is not None:
            constants["vertices"], constants["triangles"] = self.mesh.surface()
        context.report(self, "body", read, BODY_FIELDS, **constants)


@public
class RigidBody(Body):
    """A body with six degrees of freedom.

    Its results are `position` and `velocity` of its frame's origin, `orientation`,
    `angular_velocity` and `center_of_mass`, all in world axes, and its roll, pitch and yaw as
    `angles`, in rad.

    Parameters
    ----------
    mass : kg.
    inertia : (3,) or (3, 3), kg·m², about the centre of mass, in body axes; products negative.
    center_of_mass : (3,), m, in the body's frame.
    position, velocity : (3,), m and m/s, of the frame's origin, in world axes.
    orientation : quaternion (w, x, y, z) from body axes to world axes. It is normalised.
    angular_velocity : (3,), rad/s, world axes.
    mesh : a `Mesh` or a path, in the body's frame, for its shape and contact only.
    volume : m³ of water that it displaces when under water.
    center_of_buoyancy : (3,), m, in the body's frame; by default the centre of mass, or for
        `from_mesh` without a `volume`, the centre of the mesh's part that is under water.
    drag_area : m², Cd·A; one value, or three along body axes.
    added_mass_coefficient : added mass over displaced mass; one value, or three along body axes.
    angular_drag : m⁵; the torque is -ρ · angular_drag · |ω| ω / 2. One value, or three.
    """

    _massless, _load_order = False, 2
    _starts_from = "body"
    _densities: Any = None  # by region, if `from_mesh` was given those
    mass = Checked(checks.positive)
    inertia = Checked(inertia_of)
    center_of_mass = Checked(checks.vector)
    position = Checked(checks.vector)
    orientation = Checked(checks.quaternion)
    velocity = Checked(checks.vector)
    angular_velocity = Checked(checks.vector)
    volume = Checked(checks.optional(checks.non_negative))
    center_of_buoyancy = Checked(checks.optional(checks.vector))
    drag_area = Checked(checks.per_axis)
    added_mass_coefficient = Checked(checks.per_axis)
    angular_drag = Checked(checks.per_axis)
    # MoorDyn's body: always under water, with its drag and added mass at its origin.
    _submerged = False

    def __init__(
        self,
        mass: float,
        inertia: ArrayLike,
        *,
        center_of_mass: ArrayLike = (0, 0, 0),
        position: ArrayLike = (0, 0, 0),
        orientation: ArrayLike = (1, 0, 0, 0),
        velocity: ArrayLike = (0, 0, 0),
        angular_velocity: ArrayLike = (0, 0, 0),
        mesh: Mesh | str | os.PathLike[str] | None = None,
        volume: float | None = None,
        center_of_buoyancy: ArrayLike | None = None,
        drag_area: ArrayLike = 0,
        added_mass_coefficient: ArrayLike = 0,
        angular_drag: ArrayLike = 0,
        name: str | None = None,
    ) -> None:
        super().__init__(name)
        self.mass, self.inertia, self.center_of_mass = mass, inertia, center_of_mass
        self.position, self.orientation = position, orientation
        self.velocity, self.angular_velocity = velocity, angular_velocity
        self.mesh, self.volume, self.center_of_buoyancy = mesh, volume, center_of_buoyancy
        self.drag_area, self.angular_drag = drag_area, angular_drag
        self.added_mass_coefficient = added_mass_coefficient
        self._solid = False  # whether the mesh displaces water, and gave the inertia

    def __setattr__(self, name: str, value: Any) -> None:
        follows = vars(self).get("_solid") and "_own_inertia" not in vars(self)
        before = vars(self).get("mass")
        super().__setattr__(name, value)
        if follows and name == "mass":
            super().__setattr__("inertia", self.inertia * (self.mass / before))
        elif follows and name == "inertia":
            self._own_inertia = True

    def _implied(self) -> set[str]:
        # The first release stored none. They change no run, or follow from a file.
        return {"_own_inertia", "_submerged", "_densities"}

    @classmethod
    def from_mesh(
        cls,
        mesh: Mesh | str | os.PathLike[str],
        density: Any = None,
        *,
        mass: float | None = None,
        **options: Any,
    ) -> Self:
        """A body with the mass properties of a mesh. The body's frame is the mesh's.

        Its inertia follows a later change of `mass`, until `inertia` is set itself.

        Parameters
        ----------
        mesh : a `Mesh`, or a path for `load_mesh`. It gives the buoyancy, unless `volume`
            is given. Sealed cavities stay dry, and so does a hold until its rim goes under. Drag
            and added mass are spread over its wet volume.
        density : kg/m³; one number, or a dict from region to density.
        mass : kg, spread evenly, in place of a density.
        options : the keyword arguments of `RigidBody`.
        """
        name = options.get("name")
        label = cls.__name__ + ("" if name is None else f" {name!r}")
        if (density is None) == (mass is None):
            raise ModelError(f"{label}: density is {density} and mass is {mass}. Give exactly one.")
        solid = mesh_or_path(mesh, f"{label}: mesh")
        if mass is not None:
            density = checks.positive(mass, f"{label}: mass") / mass_properties(solid, 1.0).volume
        elif not hasattr(density, "keys"):
            density = checks.positive(density, f"{label}: density")
        found = mass_properties(solid, density)
        options = {"center_of_mass": found.center_of_mass, **options}
        body = cls(mass or found.mass, found.inertia, mesh=solid, **options)
        body._solid = True
        if hasattr(density, "keys"):
            body._densities = dict(density)
        return body

    def _build(self, context: BuildContext) -> Site:
        builder = context.builder
        position, velocity, orientation, spin = (
            context.start(self, name, getattr(self, name))
            for name in ("position", "velocity", "orientation", "angular_velocity")
        )
        orientation = checks.quaternion(orientation, f"{builder.owner}: orientation")
        spin = spin * (context.regime == "motion")
        arm = rotation_matrix(orientation) @ self.center_of_mass
        gyration = np.sqrt(self.inertia.trace() / (2 * self.mass))
        (point,) = builder.points(
            [context.local(position) + arm],
            rigid_motion(context.local_velocity(velocity), spin, arm),
            size=10 * gyration,
        )
        rotation = builder.rotation(orientation, spin)
        builder.add(MASS, [point], [self.mass])
        builder.add(
            ROTARY_INERTIA, [rotation], self.inertia[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]]
        )
        origin = Site(int(point), rotation, tuple(-self.center_of_mass))
        context.declare(
            self, Mass(origin.point, self.mass, rotation, self.inertia), self._in_water(origin)
        )
        self._report(context, origin, mass=self.mass, inertia=self.inertia)
        return origin

    def _in_water(self, origin: Site) -> Hull | Volume:
        resistance = self.drag_area, self.added_mass_coefficient, self.angular_drag
        given = self.center_of_buoyancy
        if self._solid and self.volume is None and self.mesh is not None:
            return Hull(origin, self.mesh, given, *resistance)
        if self._submerged and given is None:
            return Volume(origin, self.volume or 0.0, 0.0, *resistance, submerged=True)
        offset = np.zeros(3) if given is None else given - self.center_of_mass
        return Volume(origin._replace(offset=tuple(offset)), self.volume or 0.0, 0.0, *resistance)

    def _pose(self, context: BuildContext) -> tuple[np.ndarray, np.ndarray]:
        return self.position, rotation_matrix(self.orientation)


@public
class DrivenBody(Body):
    """A ship or a platform that follows signals, whatever pulls on it.

    Its results are a body's, with `force` in N and `torque` in N·m: all that acts on it and on what
    rides on it, in world axes, about its origin.

    Parameters
    ----------
    position : vector signal, m, world axes.
    angles : vector signal (roll, pitch, yaw), rad: R = Rz(yaw) Ry(pitch) Rx(roll).
    mesh : a `Mesh` or a path, in the body's frame, for its shape and contact.
    """

    position = Checked(vector_signal)
    angles = Checked(vector_signal)
    rao = Checked(checks.optional(motion_table), None)
    phase_origin = Checked(level_point, (0.0, 0.0))

    def __init__(
        self,
        position: Any,
        *,
        angles: Any = (0, 0, 0),
        mesh: Mesh | str | os.PathLike[str] | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(name)
        self.position, self.angles, self.mesh = position, angles, mesh

    @classmethod
    def from_rao(
        cls,
        rao: Rao,
        *,
        position: ArrayLike = (0, 0, 0),
        heading: float = 0,
        phase_origin: ArrayLike = (0, 0),
        mesh: Mesh | str | os.PathLike[str] | None = None,
        name: str | None = None,
    ) -> Self:
        """A vessel that moves with the model's waves. At rest it is at its mean pose.

        Parameters
        ----------
        rao : a `Rao` of its origin's motion, in m/m and rad/m, along its mean axes.
        position : (3,), m, world axes: the mean place of its origin.
        heading : rad, of its x axis, from the world's +x toward +y.
        phase_origin : (2,), m, in its mean axes: where the wave is that the phases refer to.
        mesh : as for any `DrivenBody`.
        """
        body = cls((0, 0, 0), mesh=mesh, name=name)
        body.rao, body.phase_origin = motion_table(rao, f"{body.label}: rao"), phase_origin
        body.position = checks.vector(position, f"{body.label}: position")
        body.angles = 0, 0, checks.number(heading, f"{body.label}: heading")
        return body

    def _build(self, context: BuildContext) -> Site:
        site = driven_site(context, self)
        self._report(context, site, **first_inputs(context, self, "position", "angles"))
        read = {
            "force": lambda frames: frames.force[:, site.point, :3],
            "torque": lambda frames: frames.force[:, site.rotation, :3],
        }
        context.add_fields(self, read, {"force": fields.FORCE, "torque": fields.TORQUE})
        return site

    def _pose(self, context: BuildContext) -> tuple[np.ndarray, np.ndarray]:
        orientation, _ = euler_turn(first_value(context, self, "angles"), np.zeros(3))
        return first_value(context, self, "position"), rotation_matrix(orientation)

    def _motions(self, record: Any) -> list[tuple[Any, float, bool]]:
        values = *record.position, *euler_angles(record.orientation)
        return [(x, values[k], k >= 3) for k, x in enumerate((*self.position, *self.angles))]
