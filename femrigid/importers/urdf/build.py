"""From a URDF file to a model."""

import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from femrigid import _checks as checks
from femrigid.components.bodies.bodies import WORLD, Body, RigidBody
from femrigid.components.bodies.massless import MasslessBody
from femrigid.components.joints.joints import Hinge, Slider, Weld
from femrigid.components.model import Model
from femrigid.errors import ModelError
from femrigid.importers.urdf.document import read_document
from femrigid.importers.urdf.shapes import link_mesh
from femrigid.importers.urdf.tree import Joint, Link, read_tree
from femrigid.mesh import load_mesh
from femrigid.mesh.mesh import listing

# A point mass or a thin rod gets this radius of gyration, as a fraction of the robot's size.
_LEAST_GYRATION = 1e-3


def load_urdf(
    path: str | os.PathLike[str], *, floating: bool = False, pose: Mapping[str, float] | None = None
) -> Model:
    """Read a robot's URDF file. Its root link's frame is the world's.

    Bodies and joints have the file's names; a joint named as a link gets `_joint` after it. A
    body's frame is its link's, and its mesh is the union of the link's collision shapes. Revolute
    and continuous joints become hinges, prismatic ones sliders and fixed ones welds, with the range
    of their `limit`, and the damping and friction of their `dynamics`.

    Parameters
    ----------
    floating : leave the root free. Else it is welded to `WORLD`.
    pose : rad or m, by joint name: the travel that each starts at; by default 0.

    Raises
    ------
    ModelError : for a file that cannot be used. It names the line, and the link or the joint.
    """
    checks.instance(str | os.PathLike, "the path of a URDF file")(path, "load_urdf: path")
    checks.flag(floating, "load_urdf: floating")
    root, joints = read_tree(read_document(Path(os.path.expanduser(path))))
    links = [root, *(joint.child for joint in joints)]
    taken = {link.name for link in links} | {joint.name for joint in joints}
    clashes = {link.name for link in links} & {joint.name for joint in joints}
    names = {x: _unused(f"{x.name}_joint", taken) if x.name in clashes else x.name for x in joints}
    settings = {joint: joint.settings() for joint in joints if joint.type != "fixed"}
    travels = _travels(pose, settings, names)
    poses = {root: (np.zeros(3), Rotation.identity())}
    for joint in joints:
        poses[joint.child] = joint.moved(poses[joint.parent], travels.get(joint, 0.0))

    model, bodies = Model(), _bodies(root, joints, poses)
    for body in bodies.values():
        model.add(body)
    if not floating:
        model.add(Weld(WORLD, bodies[root], name=_unused(f"{root.name}_weld", taken)))
    for joint in joints:
        ends, (place, turn) = (bodies[joint.parent], bodies[joint.child]), poses[joint.child]
        if joint.type == "fixed":
            model.add(Weld(*ends, name=names[joint]))
            continue
        kind, axis = Slider if joint.type == "prismatic" else Hinge, turn.apply(joint.axis)
        with joint.tag.blamed():
            options = {"initial": travels[joint], "name": names[joint], **settings[joint]}
            model.add(kind(*ends, place, axis, **options))
    return model


def _unused(name: str, taken: set[str]) -> str:
    while name in taken:
        name += "_"
    taken.add(name)
    return name


def _travels(pose: Any, moving: dict[Joint, Any], names: dict[Joint, str]) -> dict[Joint, float]:
    if not isinstance(pose := {} if pose is None else pose, Mapping):
        raise checks.refuse("load_urdf: pose", pose, "Give a dict from joint names to travels.")
    known = {name: joint for joint in moving for name in (joint.name, names[joint])}
    travels = dict.fromkeys(moving, 0.0)
    for name, value in pose.items():
        if name not in known:
            remedy = f"The joints that move are: {listing(x.name for x in moving) or 'none'}."
            raise checks.refuse("load_urdf: a name in pose", name, remedy)
        travels[known[name]] = checks.number(value, f"load_urdf: pose[{name!r}]")
    limited = ((joint, found["limits"]) for joint, found in moving.items() if "limits" in found)
    nearest = {joint: float(np.clip(travels[joint], *limits)) for joint, limits in limited}
    if outside := [joint for joint, travel in nearest.items() if travel != travels[joint]]:
        first, within = outside[0], {joint.name: nearest[joint] for joint in outside[:20]}
        lower, upper = moving[first]["limits"]
        raise first.tag.error(
            f"it would start at {travels[first]:g}, outside its limits of {lower:g} to {upper:g}. "
            f"Give a pose within them, such as pose={within}."
        )
    return travels


def _bodies(root: Link, joints: list[Joint], poses: dict[Link, Any]) -> dict[Link, Body]:
    places = [x for link, (at, turn) in poses.items() for x in (at, at + turn.apply(link.centre))]
    size = float(np.linalg.norm(np.ptp(places, axis=0))) or 1.0
    # The heaviest link among each and all that it carries.
    heaviest = {link: link for link in poses}
    for joint in reversed(joints):
        pair = heaviest[joint.parent], heaviest[joint.child]
        heaviest[joint.parent] = max(pair, key=lambda link: link.mass)
    if not heaviest[root].mass:
        raise ModelError(f"{root.tag.file}: no link has a mass. Give each an <inertial>.")
    idle = [x for x in joints if x.type != "fixed" and not heaviest[x.child].mass]
    for joint in joints:
        if not heaviest[joint.child].mass:
            heaviest[joint.child] = heaviest[joint.parent]
    if idle:
        checks.warn(
            f"{root.tag.file}: nothing with mass is beyond {listing(x.name for x in idle)}, so no "
            "load decides how that moves. Give its links an <inertial>, or the joint a drive."
        )

    bodies: dict[Link, Body] = {}
    load = cache(load_mesh)
    for link, (place, turn) in poses.items():
        frame: Any = {"position": place, "orientation": np.roll(turn.as_quat(), 1)}
        frame |= {"mesh": link_mesh(link.tag, load), "name": link.name}
        if link.mass:
            with link.tag.blamed():
                inertia = _thickened(link, size)
                bodies[link] = RigidBody(link.mass, inertia, center_of_mass=link.centre, **frame)
        else:
            bodies[link] = MasslessBody((heaviest[link].mass, size / 10), **frame)
    return bodies


def _thickened(link: Link, size: float) -> np.ndarray:
    """Its inertia. A point mass and a thin rod are possible, but need some about every axis."""
    moments, axes = np.linalg.eigh(link.inertia)
    least = min(link.mass * (_LEAST_GYRATION * size) ** 2, 1e-6 * moments[2] or np.inf)
    is_thin = abs(moments[0]) <= 1e-15 * moments[2] and moments[2] <= 1.005 * moments[1]
    return (axes * np.maximum(moments, least)) @ axes.T if is_thin else link.inertia
