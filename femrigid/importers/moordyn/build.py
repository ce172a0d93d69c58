"""From the tables and options of a MoorDyn file to a model."""

import math
import os
from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid.components.bodies.bodies import Body, DrivenBody, RigidBody
from femrigid.components.bodies.points import DrivenPoint, PointMass
from femrigid.components.floor.floor import Floor
from femrigid.components.lines.cable import Cable
from femrigid.components.lines.lines import Tether
from femrigid.components.loads.loads import Force
from femrigid.components.model import Model
from femrigid.components.signals.signals import Input, Table, signal, vector_signal
from femrigid.components.water.water import Water
from femrigid.errors import ModelError
from femrigid.importers.moordyn import tables
from femrigid.importers.moordyn.mounted import MountedBody, MountedPoint
from femrigid.importers.moordyn.options import Options, read_options
from femrigid.importers.moordyn.text import read_sections
from femrigid.spatial import euler_angles, rotation_matrix

_GRAVITY = {1: 9.8, 2: 9.80665}  # m/s², by version
# No mooring is drawn with this strain; a length or a position is most likely wrong.
_OVERSTRETCHED = 0.1
# What a free body gets for a mass in kg, or a squared radius of gyration in m², of zero.
_NEXT_TO_NOTHING = 1e-6


def load_moordyn(
    path: str | os.PathLike[str], *, depth: float | None = None, motion: Any = None
) -> Model:
    """A model of a MoorDyn v1 or v2 input file, in still water.

    Its components are named `line1`, `point1`, `body1` and so on, as the file numbers them, with
    `water` and `seabed`. A line starts at its end A. Nothing is settled: to begin as MoorDyn does,
    give `simulate` the start `equilibrium(model)`.

    Parameters
    ----------
    path : the file.
    depth : m, in place of the file's. The seabed is never above the file's lowest point.
    motion : signals (x, y, z) in m, or (x, y, z, roll, pitch, yaw) in m and rad. They move a
        `DrivenBody` named `platform`, which carries all coupled points and bodies. When they are
        zero, its frame is the world's.

    Raises
    ------
    ModelError : for a row that cannot be read, or a feature that femrigid lacks.
    """
    checks.instance(str | os.PathLike, "the path of a MoorDyn file")(path, "load_moordyn: path")
    depth = checks.optional(checks.positive)(depth, "load_moordyn: depth")
    platform = None if motion is None else _platform(motion)
    file, sections = os.fspath(path), read_sections(path)
    found, options = tables.read_tables(file, sections), read_options(sections["options"])
    roles = [body.role for body in found.bodies] + [point.holder for point in found.points]
    if platform and "coupled" not in roles:
        raise ModelError(
            f"{file} has no coupled point or body for motion to move. Mark one as Coupled."
        )

    gravity = _GRAVITY[found.version] if options.gravity is None else options.gravity
    model = Model(gravity=(0, 0, -gravity))
    places = np.array([_place(point, found.bodies) for point in found.points])
    _add_sea(model, options, _seabed(file, depth or options.depth, places[:, 2]))
    bodies = [_body(body, f"body{k}", platform) for k, body in enumerate(found.bodies, 1)]
    for body in bodies:
        model.add(body)
    for k, (point, place) in enumerate(zip(found.points, places, strict=True), 1):
        with point.row.blamed():
            added = model.add(_point(point, f"point{k}", place, bodies, platform))
        if any(point.force):
            model.add(Force(added, point.force, name=f"force{k}"))
    for k, line in enumerate(found.lines, 1):
        with line.row.blamed():
            tether = model.add(_line(line, f"line{k}", model))
        _note_overstretch(line, tether, math.dist(*places[line.ends]))
    return model


def _platform(motion: Any) -> DrivenBody:
    what = "load_moordyn: motion"
    if isinstance(motion, Table | Input):
        return DrivenBody(vector_signal(motion, what), name="platform")
    try:
        parts = [] if isinstance(motion, str) else list(motion)
    except TypeError:
        parts = []
    if len(parts) not in (3, 6):
        remedy = "Give three signals (x, y, z), or six (x, y, z, roll, pitch, yaw)."
        raise checks.refuse(what, motion, remedy)
    signals = [signal(part, f"{what}[{k}]") for k, part in enumerate(parts)]
    return DrivenBody(signals[:3], angles=signals[3:] or (0, 0, 0), name="platform")


def _place(point: tables.Point, bodies: list[tables.Body]) -> np.ndarray:
    """Where the file puts a point, in the world."""
    if not isinstance(point.holder, int):
        return np.array(point.position)
    body = bodies[point.holder]
    return body.position + rotation_matrix(body.orientation) @ point.position


def _seabed(file: str, depth: float, heights: np.ndarray) -> float:
    """The depth, once the seabed is lowered to the lowest point, as MoorDyn does."""
    lowest = -float(heights.min())
    where = f"{lowest:g} m, the depth of point{heights.argmin() + 1}" if lowest > 0 else "z = 0"
    if not depth:
        checks.warn(
            f"{file} gives no water depth, so the seabed is put at {where}. Give depth= to "
            "load_moordyn, or the option WtrDpth."
        )
    elif lowest > depth * (1 + 1e-9):
        checks.warn(f"{file}: the seabed is lowered from {depth:g} m to {where}.")
    return max(depth, lowest)


def _add_sea(model: Model, options: Options, depth: float) -> None:
    if options.density:
        water = Water(density=options.density, depth=depth or None, superpose=True, name="water")
        model.add(water)._from_file = True
    if options.stiffness:
        bed = {"stiffness": options.stiffness, "damping": options.damping}
        model.add(Floor(-depth, friction=options.friction, **bed, name="seabed"))


def _body(body: tables.Body, name: str, platform: DrivenBody | None) -> Body:
    if body.role == "coupled" and platform:
        return MountedBody(platform, body.position, body.orientation, name)
    if body.role != "free":
        return DrivenBody(body.position, angles=euler_angles(body.orientation), name=name)
    mass = body.mass or _NEXT_TO_NOTHING
    inertia = np.where(body.inertia > 0, body.inertia, _NEXT_TO_NOTHING * mass)
    if not (body.mass and body.inertia.all()):
        checks.warn(
            f"{body.row.place}: {name} is free, but its Mass or its I is 0. It is given {mass:g} "
            f"kg and {'|'.join(f'{moment:g}' for moment in inertia)} kg·m²."
        )
    with body.row.blamed():
        return RigidBody(
            mass,
            inertia,
            center_of_mass=body.center_of_mass,
            position=body.position,
            orientation=body.orientation,
            volume=body.volume,
            drag_area=body.drag[0],
            angular_drag=body.drag[1],
            added_mass_coefficient=body.added_mass,
            name=name,
        )


def _point(
    point: tables.Point,
    name: str,
    place: np.ndarray,
    bodies: list[Body],
    platform: DrivenBody | None,
) -> PointMass | DrivenPoint:
    if isinstance(point.holder, int):
        at = bodies[point.holder].point(point.position)
        return MountedPoint(at, point.mass, place, **point.water, name=name)
    if point.holder == "coupled" and platform:
        return MountedPoint(platform.point(place), 0, place, name=name)
    if point.holder == "free":
        return PointMass(point.mass, place, **point.water, name=name)
    return DrivenPoint(place, name=name)


def _line(line: tables.Line, name: str, model: Model) -> Tether:
    section, damping = line.type.section, line.type.damping
    length = checks.positive(line.length, "UnstrLen")
    if damping < 0:
        damping *= -length / line.segments * math.sqrt(section["ea"] * section["mass_per_length"])
    cable = Cable(**section, axial_damping=damping, name=line.type.row.word("TypeName"))
    start, end = (model[f"point{index + 1}"] for index in line.ends)
    return Tether(cable, start, end, length=length, segments=line.segments, name=name)


def _note_overstretch(line: tables.Line, tether: Tether, gap: float) -> None:
    if (strain := gap / line.length - 1) > _OVERSTRETCHED:
        checks.warn(
            f"{line.row.place}: {tether.name} starts stretched from {line.length:g} m to "
            f"{gap:g} m, which takes {tether.cable.ea * strain:.3g} N. Check its length and its "
            "ends."
        )
