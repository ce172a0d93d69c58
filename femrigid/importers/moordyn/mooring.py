"""The components that the tables of a MoorDyn file describe."""

from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np

from femrigid import _checks as checks
from femrigid.components.base import Component
from femrigid.components.bodies.bodies import WORLD, DrivenBody, RigidBody
from femrigid.components.bodies.points import DrivenPoint, PointMass
from femrigid.components.floor.floor import Floor
from femrigid.components.joints.joints import BallJoint
from femrigid.components.lines.release import Release
from femrigid.components.loads.loads import Force
from femrigid.components.members.members import Member
from femrigid.components.rods.orientations import transported
from femrigid.importers.moordyn import tables
from femrigid.importers.moordyn.attachments import Holder, Place
from femrigid.importers.moordyn.damper import Damper
from femrigid.importers.moordyn.frames import Frame, Pose
from femrigid.importers.moordyn.lines import End, make_line
from femrigid.importers.moordyn.mounted import MountedBody, MountedPoint
from femrigid.importers.moordyn.rods import NEXT_TO_NOTHING, BendingJoint, MountedRod, RigidRod
from femrigid.spatial import euler_angles, quaternion_product

Part = TypeVar("Part", bound=Component)

_Z_TO_X = np.full(4, 0.5)  # the quaternion that turns z to x


class Mooring:
    """The bodies come first, because the seabed may depend on where their points are.

    `frames` has those that are not the file's own bodies.
    """

    def __init__(
        self, found: tables.Tables, frames: dict[tuple[str, int], Frame], prefix: str
    ) -> None:
        self.components: list[Component] = []
        self._tables, self._frames, self._prefix = found, frames, prefix
        self._ends: dict[Place, End] = {}
        for k, body in enumerate(found.bodies, 1):
            with body.row.blamed():
                frames["body", k] = self._body(k, body)

    def places(self) -> np.ndarray:
        """`(points, 3)`, in the world. Until `finish`, z is NaN for one on the seabed."""
        places = np.zeros((len(self._tables.points), 3))
        for place, point in zip(places, self._tables.points, strict=True):
            place[:] = self._frame(point.holder).world.point(np.nan_to_num(point.position))
            place[2] += 0 * point.position[2]
        return places

    def finish(self, ground: Floor, wet: bool) -> None:
        found = self._tables
        for k, rod in enumerate(found.rods, 1):
            with rod.row.blamed():
                self._rod(k, rod, wet) if rod.segments else self._joint(k, rod)
        for k, point in enumerate(found.points, 1):
            with point.row.blamed():
                self._point(k, point, ground)
        releases, lines = dict(self._releases()), []
        for k, line in enumerate(found.lines, 1):
            ends = [releases.get((k, place), self._ends[place]) for place in line.ends]
            with line.row.blamed():
                lines.append(self._add(make_line(line, ends, ground, self._name("line", k))))
        for k, rod in enumerate(found.rods, 1):
            if not rod.segments:
                self._pass_bending(k, rod, lines)
        for k, load in enumerate(found.loads, 1):
            self._load(k, load)

    def _name(self, kind: str, number: int, suffix: str = "") -> str:
        return f"{self._prefix}{kind}{number}{suffix}"

    def _add(self, component: Part) -> Part:
        self.components.append(component)
        return component

    def _frame(self, holder: Holder) -> Frame:
        return self._frames[holder.kind, holder.number]

    def _moving(self, body: RigidBody, holder: Holder, frame: Frame) -> Frame:
        """Add a body that is free or pinned. `frame` is where the file puts it."""
        self._add(body)
        if holder.pinned:
            self._add(BallJoint(frame.carrier, body, frame.world.position, name=f"{body.name}_pin"))
        return Frame(body, world=frame.world)

    def _held(self, frame: Frame, name: str) -> Frame:
        """Add a massless body that is fixed in a frame."""
        if frame.carrier is not WORLD:
            self._add(MountedBody(frame.carrier, *frame.local, name))
            return frame
        angles = euler_angles(frame.world.orientation)
        body = self._add(DrivenBody(frame.world.position, angles=angles, name=name))
        return Frame(body, world=frame.world)

    def _body(self, number: int, body: tables.Body) -> Frame:
        name = self._name("body", number)
        frame = self._frame(body.holder).then(Pose(body.position, body.orientation))
        if not body.holder.moves_alone:
            return self._held(frame, name)
        mass, centre = body.mass or NEXT_TO_NOTHING, body.center_of_mass
        rods = [x for x in self._tables.rods if x.holder == ("body", number, False) and x.length]
        if rods and not (body.mass or body.volume):
            centre = rods[0].position + rods[0].chord / 2  # where its weight turns nothing
        # The rods that it carries give it inertia, and its size.
        least = NEXT_TO_NOTHING * max((x.length**2 for x in rods), default=mass)
        inertia = np.where(body.inertia > 0, body.inertia, least)
        if not (rods or (body.mass and body.inertia.all())):
            checks.warn(
                f"{body.row.place}: {name} is free, but its Mass or its I is 0. It is given "
                f"{mass:g} kg and {'|'.join(f'{moment:g}' for moment in inertia)} kg·m²."
            )
        free = RigidBody(
            mass,
            inertia,
            center_of_mass=centre,
            position=frame.world.position,
            orientation=frame.world.orientation,
            volume=body.volume,
            drag_area=body.drag[0],
            angular_drag=body.drag[1],
            added_mass_coefficient=body.added_mass,
            name=name,
        )
        free._submerged = True
        return self._moving(free, body.holder, frame)

    def _rod_frame(self, rod: tables.Rod) -> Frame:
        """Its origin is end A, and its z points to end B."""
        if not rod.chord.any():
            return self._frame(rod.holder).then(Pose(rod.position))
        along_x = transported(rod.chord[None] / np.linalg.norm(rod.chord), None)[0]
        return self._frame(rod.holder).then(
            Pose(rod.position, quaternion_product(along_x, _Z_TO_X))
        )

    def _rod(self, number: int, rod: tables.Rod, wet: bool) -> None:
        name, frame, kind = self._name("rod", number), self._rod_frame(rod), rod.type
        mass = kind.mass_per_length * rod.length or NEXT_TO_NOTHING
        sizes = mass, rod.length, kind.diameter, rod.segments
        if rod.holder.moves_alone:
            body = RigidRod(*sizes, **frame.world._asdict(), name=name)
            frame = self._moving(body, rod.holder, frame)
        elif frame.carrier is WORLD:
            frame = self._held(frame, name)
        else:
            self._add(MountedRod(frame.carrier, *sizes, **frame.local._asdict(), name=name))
        self._note_rod(number, rod, frame)
        if wet and kind.diameter:
            ends = frame.local.position, frame.local.point((0, 0, rod.length))
            options: Any = {"name": f"{name}_member", **kind.coefficients}
            self._add(Member(frame.carrier, *ends, kind.diameter, **options))

    def _note_rod(self, number: int, rod: tables.Rod, frame: Frame) -> None:
        self._frames["rod", number] = frame
        for end, z, sign in ("a", 0.0, -1), ("b", rod.length, 1):
            at = frame.carrier.point(frame.local.point((0, 0, z)))
            leaves = sign * frame.world.axes[:, 2]
            self._ends[Place("rod", number, end)] = End(at, frame.world.point((0, 0, z)), leaves)

    def _joint(self, number: int, rod: tables.Rod) -> None:
        """A rod of no segments."""
        name, frame = self._name("rod", number), self._rod_frame(rod)
        if not rod.holder.moves_alone:
            self._note_rod(number, rod, self._held(frame, name))
            return
        joint = self._add(self._particle(rod.holder, rod.position, 0.0, {}, name))
        for end in "ab":
            self._ends[Place("rod", number, end)] = End(joint, frame.world.position)

    def _stiff_ends(self, place: Place) -> list[tuple[int, int]]:
        """The index of each line with EI that ends at a place, with 0 for its A and -1 for B."""
        lines = [(k, x) for k, x in enumerate(self._tables.lines) if x.type.section["ei"]]
        return [(k, end) for k, line in lines for end in (0, -1) if line.ends[end] == place]

    def _pass_bending(self, number: int, rod: tables.Rod, lines: list[Any]) -> None:
        at_a, at_b = (self._stiff_ends(Place("rod", number, end)) for end in "ab")
        if not rod.holder.moves_alone:
            if (at_a or at_b) and not rod.chord.any():
                raise rod.row.error("it clamps a line along A to B, but they are one. Move B.")
        elif len(at_a) > 1 or len(at_b) > 1:
            raise rod.row.lacking(
                "two lines with EI on one end of a rod of 0 segments that can turn",
                "Put one on end A and one on end B, or give the rod a length.",
            )
        elif at_a and at_b:
            (first, i), (second, j) = *at_a, *at_b
            name = self._name("rod", number, "_bending")
            self._add(BendingJoint(lines[first], lines[second], (i, j), name))

    def _particle(
        self, holder: Holder, position: np.ndarray, mass: float, water: Any, name: str
    ) -> PointMass | DrivenPoint:
        frame = self._frame(holder)
        if holder.kind == "free":
            return PointMass(mass, position, **water, name=name)
        if holder.kind == "body":
            # A body is mounted in the file's pose, which a platform then moves.
            body = self._tables.bodies[holder.number - 1]
            drawn = Pose(body.position, body.orientation).point(position)
            at = self._component("body", holder.number).point(position)
            return MountedPoint(at, mass, drawn, **water, name=name)
        if frame.carrier is WORLD:
            return DrivenPoint(position, name=name)
        return MountedPoint(frame.carrier.point(position), 0, position, name=name)

    def _component(self, kind: str, number: int) -> Any:
        return next(part for part in self.components if part.name == self._name(kind, number))

    def _point(self, number: int, point: tables.Point, ground: Floor) -> None:
        world, position = self._frame(point.holder).world, point.position
        if np.isnan(position[2]):
            if self._frame(point.holder).carrier is not WORLD:
                raise checks.refuse("Z", "seabed", "The point is on the platform. Give its Z.")
            position[2] = ground.height_at(position[0], position[1])
        name = self._name("point", number)
        added = self._add(self._particle(point.holder, position, point.mass, point.water, name))
        self._ends[Place("point", number)] = End(added, world.point(position))
        if any(point.force):
            self._add(Force(added, point.force, name=self._name("force", number)))

    def _releases(self) -> Iterator[tuple[tuple[int, Place], End]]:
        """By the ID of a line and the place of its end."""
        rows: dict[tuple[int, Place], tables.Failure] = {}
        for k, failure in enumerate(self._tables.failures, 1):
            end, place = self._ends[failure.place], failure.place
            stiff = {index + 1 for index, _ in self._stiff_ends(place) if place.kind == "rod"}
            if stiff & set(failure.lines):
                raise failure.row.lacking(
                    "the failure of a line with EI at the end of a rod",
                    "Let the line end on a point, or set its EI to 0.",
                )
            limits = {"time": failure.time, "max_tension": failure.tension}
            release = self._add(Release(end.at, **limits, name=self._name("failure", k)))
            for line in failure.lines:
                if (first := rows.setdefault((line, place), failure)) is not failure:
                    raise failure.row.error(
                        f"this end of line {line} is in the row on line {first.row.line} too. "
                        "Give one row both the time and the tension."
                    )
                yield (line, place), End(release, end.position)

    def _load(self, number: int, load: tables.Load) -> None:
        kind, index, _ = load.place
        force, options = load.force, {}
        if (kind, index) not in self._frames:  # a point, or a joint
            at = self._ends[load.place._replace(end="a" * (kind == "rod"))].at
            if kind == "rod" and (np.ptp(load.linear) or np.ptp(load.quadratic)):
                raise load.row.error("a rod of 0 segments that can turn has no axis. Give one B.")
        else:
            carrier, local, _ = self._frames[kind, index]
            at = carrier.point(local.position)
            if kind == "rod":
                rod = self._tables.rods[index - 1]
                options = {"chord": rod.length * local.axes[:, 2], "segments": rod.segments}
            if kind == "rod" or load.own_axes:
                options["axes"] = local.axes
            force = local.axes @ force if load.own_axes else force
        name = self._name("load", number)
        if force.any():
            self._add(Force(at, force, frame="body" if load.own_axes else "world", name=name))
        if load.linear.any() or load.quadratic.any():
            self._add(Damper(at, load.linear, load.quadratic, f"{name}_damper", **options))
